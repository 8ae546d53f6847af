"""One pass over the rows for a linear model: the triangular R with RᵀR = AᵀA, where A = [terms, y].

Cholesky's method gets R from the sums of products, and is quick, but loses twice as many digits as
the terms are alike. Where that matters, and on small tables, R comes from Householder's QR.
"""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any, TypeVar

import numpy as np

from chalklearn.compute import Workers
from chalklearn.compute.lanes import BYTES, padded
from chalklearn.features.factors import (
    COLLINEAR,
    WELL_CONDITIONED,
    cholesky,
    is_well_conditioned,
    lengths,
    probes,
    solved,
    squared,
    trapezium,
)
from chalklearn.features.kernels.sums import LINES, add_rows
from chalklearn.features.ranges import Ranges
from chalklearn.features.terms import Terms
from chalklearn.features.wide import is_wide
from chalklearn.language import ChalkError, say
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows

R = TypeVar("R")

SMALL = 2**17  # cells
TASK_CELLS = 2**21
HEIGHT = 48  # rows in a block


def is_large(matrix: Array) -> bool:
    return len(matrix) * (matrix.shape[1] + 2) > SMALL


def factor_of(terms: Terms, rows: Rows, y_origin: float, workers: Workers) -> tuple[Array, Ranges]:
    """The cells must be finite or gaps. A wide table's factor has only a line for each row."""
    count, size = len(rows.target), len(terms) + 1
    is_short = is_wide(len(terms), count, terms.degree)
    if is_short or count * size <= SMALL:
        factor = trapezium(_block(terms, rows, y_origin, slice(None)))
        ranges = Ranges.of(rows.matrix)
    else:
        sums, ranges = _sums(terms, rows, y_origin, workers)
        found = _from_sums(sums, terms, rows, y_origin)
        factor = _from_rows(terms, rows, y_origin, workers) if found is None else found
    if not np.isfinite(factor).all():
        raise ChalkError("features.overflow")
    return factor if is_short else squared(factor), ranges


def _block(terms: Terms, rows: Rows, y_origin: float, part: slice) -> Array:
    """Some rows of A, each times the root of its weight."""
    values = terms.dense(rows.matrix[part], 1)
    values[:, -1] = rows.target[part] - y_origin
    if rows.weight is not None:
        values *= np.sqrt(rows.weight[part, None])
    return values


def _in_tasks(
    job: Callable[[list[slice]], R], terms: Terms, rows: Rows, workers: Workers
) -> list[R]:
    """Each job gets some blocks of rows: the same for any number of threads."""
    stretches, size = terms.stretches(len(rows.target)), len(terms) + 1
    step = max(TASK_CELLS // (size * stretches[0].stop), 1) * max(size // 256, 1) ** 2
    tasks = [stretches[at : at + step] for at in range(0, len(stretches), step)]
    task = say("features.summing") if len(tasks) > 8 else None
    return workers.map(job, tasks, task)


def _sums(terms: Terms, rows: Rows, y_origin: float, workers: Workers) -> tuple[Array, Ranges]:
    """AᵀA. The 0/1 terms of a column with many categories are never written out."""
    is_coded = terms.has_many_levels
    written, coded = terms.only(~is_coded), terms.only(is_coded)

    def products(parts: list[slice]) -> tuple[Any, Any, Any, Array]:
        own, across, among, ends = 0.0, 0.0, 0.0, list[Array]()
        for part in parts:
            values = _block(written, rows, y_origin, part)
            ends += Ranges.of(np.asfortranarray(rows.matrix[part]))
            with np.errstate(all="ignore"):
                own += values.T @ values
            if coded.indicators:
                ones = coded.indicators.sparse(rows.matrix[part], len(coded))
                if rows.weight is not None:
                    ones.data *= np.sqrt(rows.weight[part]).repeat(np.diff(ones.indptr))
                across, among = across + ones.T @ values, among + ones.T @ ones
        return own, across, among, np.array(ends)

    *totals, ends = zip(*_in_tasks(products, written, rows, workers), strict=True)
    with np.errstate(all="ignore"):
        own, across, among = (reduce(add, parts) for parts in totals)
    ranges = Ranges.of(np.concatenate(ends))
    if not len(coded):
        return own, ranges
    first, second = np.flatnonzero(np.append(~is_coded, True)), np.flatnonzero(is_coded)
    sums, among = np.zeros((len(terms) + 1,) * 2), among.tocoo()
    sums[first[:, None], first], sums[second[among.row], second[among.col]] = own, among.data
    sums[second[:, None], first] = sums[first, second[:, None]] = across
    return sums, ranges


def _from_rows(terms: Terms, rows: Rows, y_origin: float, workers: Workers) -> Array:
    size = len(terms) + 1

    def factored(parts: list[slice]) -> Array:
        factor, step = np.zeros((0, size)), max(4 * size // (parts[0].stop - parts[0].start), 1)
        for at in range(0, len(parts), step):
            blocks = (_block(terms, rows, y_origin, part) for part in parts[at : at + step])
            factor = trapezium(np.vstack([factor, *blocks]))
        return factor

    factors = _in_tasks(factored, terms, rows, workers)
    return factors[0] if len(factors) == 1 else trapezium(np.vstack(factors))


def plain_factor(
    terms: Terms, rows: Rows, y_origin: float, workers: Workers
) -> tuple[Array, Ranges] | None:
    """The same for a large table whose terms are its columns, reading it once where it lies.

    None unless that works: every cell is finite, and the columns are not too alike.
    """
    (count, columns), y = rows.matrix.shape, np.ascontiguousarray(rows.target, np.float64)
    if not add_rows.expect(rows.matrix.size * 8e-9):
        add_rows.tier(rows.matrix.size * 8e-9)
        return None
    job, lanes = add_rows.tier(0), padded(columns)
    origin = np.concatenate([terms.origin, np.zeros(lanes - columns), [y_origin]])
    step, last = TASK_CELLS // 2 // columns + 1, count - lanes
    pitch = 0 if rows.matrix.flags.c_contiguous else count
    flat = rows.matrix.ravel("F" if pitch else "C")

    def products(part: slice) -> tuple[Array, Array, Array]:
        breadth = padded(columns + 1 + LINES)
        sums, block = _aligned(breadth, breadth), _aligned(HEIGHT, breadth)
        low, high = np.full(lanes, np.inf), np.full(lanes, -np.inf)
        cells, target = flat[part.start * (1 if pitch else columns) :], y[part]
        if part.stop > last and not pitch:
            cells = np.append(cells, np.zeros(lanes))
        cells.flags.writeable = target.flags.writeable = False  # one kind of array to compile for
        job(cells, pitch, columns, target, origin, block, sums, low, high)
        return sums[: columns + 2, : columns + 2], low[:columns], high[:columns]

    parts = [slice(at, min(at + step, last)) for at in range(0, last, step)]
    parts.append(slice(max(last, 0), count))
    sums, lows, highs = zip(*workers.map(products, parts), strict=True)
    order, units = np.r_[columns + 1, : columns + 1], np.r_[1, terms.unit, 1]
    with np.errstate(all="ignore"):
        total = np.tril(np.sum(sums, axis=0))
        total = (total + np.tril(total, -1).T)[np.ix_(order, order)] / units / units[:, None]
    ranges = Ranges(np.min(lows, axis=0), np.max(highs, axis=0))
    if not (
        (terms.unit > 1e-100) & ((total.diagonal()[1:-1] > 0) | (ranges.low == ranges.high))
    ).all():
        return None
    factor = _from_sums(total, terms, rows, y_origin)
    return None if factor is None else (factor, ranges)


def _aligned(lines: int, breadth: int) -> Array:
    """Zeros that start on a line of the processor's cache, so that no lanes lie across two."""
    room = np.zeros(lines * breadth + BYTES // 8)
    start = -room.ctypes.data % BYTES // 8
    return room[start : start + lines * breadth].reshape(lines, breadth)


def _from_sums(sums: Array, terms: Terms, rows: Rows, y_origin: float) -> Array | None:
    """None if that would lose too many digits. `sums` is overwritten.

    The sums cannot tell a column that follows from the earlier ones from one that nearly does, so
    what is left of those, and of y, is measured on the rows.
    """
    sizes = np.sqrt(sums.diagonal())
    if not np.isfinite(sizes).all():
        return None
    units = np.where(sizes > 0, sizes, 1.0)  # a column that never varies is all zeros
    sums /= units
    sums /= units[:, None]
    factor, follows = cholesky(sums)
    rest, is_used = factor[-1, -1], np.append(~follows[:-1], False)
    others = np.flatnonzero(~is_used)
    factor[others, others] = 1  # for the while, so that it can be solved
    if not is_well_conditioned(factor, is_used):
        return None

    def left_of(mixture: Array) -> Array:
        """The length of what the used columns do not give, of each mixture of the others."""
        weights = solved(factor, mixture) / units[:, None]
        left = terms.project(rows.matrix, weights[:-1])
        left += (rows.target - y_origin)[:, None] * weights[-1]
        return lengths(left if rows.weight is None else left * np.sqrt(rows.weight[:, None]))

    if (is_doubted := np.append(follows[:-1] & (sizes[:-1] > 0), False)).any():
        variation = np.sqrt(np.maximum(1 - factor[0] ** 2, 1e-8))
        if left_of(probes(len(sums)) * (is_doubted / variation)[:, None]).max() > COLLINEAR:
            return None
    if rest**2 < WELL_CONDITIONED:  # so near a fit that the difference is rounding
        (rest,) = left_of(np.eye(len(sums), 1, 1 - len(sums)))
    factor[others, others], factor[-1, -1] = 0, rest
    factor *= units
    return factor
