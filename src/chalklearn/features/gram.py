"""One pass over the rows for a linear model: the triangular R with RᵀR = AᵀA, where A = [terms, y].

Cholesky's method gets R from the sums of products, and is quick, but loses twice as many digits as
the terms are alike. Where that matters, and on small tables, R comes from Householder's QR.
"""

import numpy as np
from scipy.linalg import lapack

from chalklearn.compute import Kernel, Workers, inlined, unsigned
from chalklearn.compute.lanes import fma, larger, load, padded, prefetch, smaller, store, width
from chalklearn.estimator import Rows
from chalklearn.features.ranges import Ranges
from chalklearn.features.terms import Terms
from chalklearn.language import ChalkError, say
from chalklearn.progress import progress
from chalklearn.table.intake import Array

SMALL = 2**17  # cells
WELL_CONDITIONED = 1e-6  # the least reciprocal condition number of the sums: ten digits are left
TASK_CELLS = 2**21
HEIGHT = 48  # rows in a block


@Kernel
def add_rows(
    cells: Array,
    columns: int,
    y: Array,
    origin: Array,
    block: Array,
    sums: Array,
    low: Array,
    high: Array,
) -> None:
    """Adds the products of [x − origin, y − its origin, 1] to the lower triangle of `sums`, and
    widens the ranges. `origin` has one for each column, and last that of y.

    `cells` is the flat matrix, with room to read a whole number of lanes from each row: what is
    read beyond a row's end is never used. `block` is room for some rows, as wide as `sums`.
    """
    (height, breadth), flat = block.shape, block.reshape(block.size)
    count = width(low, len(low))
    for start in range(0, len(y), height):
        rows = min(height, len(y) - start)
        for at in range(0, len(low), count):
            least, most = load(low, at, count), load(high, at, count)
            shift = load(origin, at, count)
            for i in range(rows):
                x = load(cells, (start + i) * columns + at, count)
                least, most = smaller(x, least), larger(x, most)
                store(flat, i * breadth + at, x - shift)
            store(low, at, least)
            store(high, at, most)
        for i in range(rows):
            block[i, columns], block[i, columns + 1] = y[start + i] - origin[-1], 1.0
        _add_products(block[:rows], columns + 2, sums, cells, (start + rows) * columns)


@inlined
def _add_products(block: Array, size: int, sums: Array, cells: Array, ahead: int) -> None:
    """Four lines of `sums` stay in registers while the rows go by. Meanwhile the next block is
    fetched from `cells`, so that reading the table and multiplying take place together.
    """
    count, end = width(sums[0], len(sums)), ahead + len(block) * size
    for at in range(0, size, count):
        for first in range(at, size, 4):
            j = unsigned(first)
            a, b = load(sums[j], at, count), load(sums[first + 1], at, count)
            c, d = load(sums[first + 2], at, count), load(sums[first + 3], at, count)
            step = 4 if ahead < end else 0
            for i in range(len(block)):
                row = block[unsigned(i)]
                x = load(row, at, count)
                a, b = fma(x, row[j], a), fma(x, row[j + unsigned(1)], b)
                c, d = fma(x, row[j + unsigned(2)], c), fma(x, row[j + unsigned(3)], d)
                prefetch(cells, ahead)
                ahead += step
            store(sums[j], at, a)
            store(sums[first + 1], at, b)
            store(sums[first + 2], at, c)
            store(sums[first + 3], at, d)


def factor_of(terms: Terms, rows: Rows, y_origin: float, workers: Workers) -> tuple[Array, Ranges]:
    """The cells must be finite or gaps."""
    stretches, size = terms.stretches(len(rows.target)), len(terms) + 1

    def block(part: slice) -> Array:
        values = terms.dense(rows.matrix[part], 1)
        values[:, -1] = rows.target[part] - y_origin
        return values if rows.weight is None else values * np.sqrt(rows.weight[part, None])

    def products(parts: list[slice]) -> tuple[Array, Ranges]:
        with np.errstate(all="ignore"):
            sums = sum(values.T @ values for values in map(block, parts))
        ends = [end for part in parts for end in Ranges.of(np.asfortranarray(rows.matrix[part]))]
        return np.asarray(sums), Ranges.of(np.array(ends))

    def factored(parts: list[slice]) -> Array:
        factor, step = np.zeros((0, size)), max(2 * size // (parts[0].stop - parts[0].start), 1)
        for at in range(0, len(parts), step):
            factor = triangle(np.vstack([factor, *map(block, parts[at : at + step])]))
        return factor

    step = max(TASK_CELLS // (size * stretches[0].stop), 1) * max(size // 256, 1) ** 2
    tasks = [stretches[at : at + step] for at in range(0, len(stretches), step)]
    task = say("features.summing") if len(tasks) > 8 else None
    factor = None
    if len(rows.target) * size <= SMALL:
        ranges = Ranges.of(rows.matrix)
    else:
        sums, ends = zip(*workers.map(products, tasks, task), strict=True)
        ranges = Ranges.of(np.concatenate(ends))
        factor = _cholesky(np.sum(sums, axis=0), terms, rows, y_origin)
    if factor is None:
        factor = triangle(np.vstack(workers.map(factored, tasks, task)))
    if task:
        progress(task, 1.0)
    if not np.isfinite(factor).all():
        raise ChalkError("features.overflow")
    return factor, ranges


def plain_factor(
    terms: Terms, rows: Rows, y_origin: float, workers: Workers
) -> tuple[Array, Ranges] | None:
    """The same for a large table whose terms are its columns, reading it once where it lies.

    None unless that works: every cell is finite, and the columns are not too alike.
    """
    (count, columns), y = rows.matrix.shape, np.ascontiguousarray(rows.target, np.float64)
    if count * (columns + 2) <= SMALL or not add_rows.expect(rows.matrix.size * 8e-9):
        add_rows.tier(rows.matrix.size * 8e-9)
        return None
    job, lanes = add_rows.tier(0), padded(columns)
    origin = np.concatenate([terms.origin, np.zeros(lanes - columns), [y_origin]])
    step, last = TASK_CELLS // 2 // columns + 1, count - lanes

    def products(part: slice) -> tuple[Array, Array, Array]:
        sums, block = np.zeros((padded(columns + 2),) * 2), np.zeros((HEIGHT, padded(columns + 2)))
        low, high = np.full(lanes, np.inf), np.full(lanes, -np.inf)
        pieces = [part]
        if not rows.matrix.flags.c_contiguous:
            pieces = [
                slice(at, min(at + 1024, part.stop)) for at in range(part.start, part.stop, 1024)
            ]
        for piece in pieces:
            cells = rows.matrix[piece.start : piece.stop + lanes].ravel()
            cells = np.append(cells, np.zeros(lanes)) if piece.stop > last else cells.view()
            target = y[piece].view()
            cells.flags.writeable = target.flags.writeable = (
                False  # one kind of array to compile for
            )
            job(cells, columns, target, origin, block, sums, low, high)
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
    factor = _cholesky(total, terms, rows, y_origin)
    return None if factor is None else (factor, ranges)


def triangle(matrix: Array) -> Array:
    """R, square, with rows of zeros if the matrix is short."""
    size = matrix.shape[1]
    factor = np.linalg.qr(matrix, mode="r") if matrix.size else np.zeros((0, size))
    return np.vstack([factor, np.zeros((size - len(factor), size))])


def _cholesky(sums: Array, terms: Terms, rows: Rows, y_origin: float) -> Array | None:
    if not np.isfinite(sums).all():
        return None
    used = np.flatnonzero(sums.diagonal()[:-1] > 0)  # a column that never varies is all zeros
    lengths = np.sqrt(sums.diagonal()[used])
    scaled = sums[np.ix_(used, used)] / lengths / lengths[:, None]
    upper, failed = lapack.dpotrf(scaled)
    if failed or lapack.dpocon(upper, np.abs(scaled).sum(axis=0).max())[0] < WELL_CONDITIONED:
        return None
    upper = upper * lengths
    along = lapack.dtrtrs(upper, sums[used, -1], trans=1)[0]
    squares = sums[-1, -1] - along @ along
    if squares < WELL_CONDITIONED * sums[-1, -1]:  # so near a fit that the difference is rounding
        weights = np.zeros(len(terms))
        weights[used] = lapack.dtrtrs(upper, along)[0]
        errors = rows.target - y_origin - terms.project(rows.matrix, weights)
        squares = errors @ (errors if rows.weight is None else errors * rows.weight)
    factor = np.zeros_like(sums)
    factor[np.ix_(used, used)], factor[used, -1], factor[-1, -1] = upper, along, np.sqrt(squares)
    return factor
