"""Sorting each column once, into the streams that the grower reads (see kernels/layout.py)."""

import numpy as np

from chalklearn.compute import Workers
from chalklearn.language import say
from chalklearn.trees.kernels.grouping import counting_sort
from chalklearn.trees.kernels.layout import (
    CLASS_SHIFT,
    GAP,
    RANK_SHIFT,
    ROW_MASK,
    Array,
    Columns,
)
from chalklearn.trees.merging import FEWEST_ROWS, repeats

# J48 does not cut between values this close. In a column that spans less than NARROW, that would
# hide nearly every cut just because of the column's units, so there we do.
J48_STEP = 1e-5
NARROW = 1e-3

MOST_LEVELS = 8_000  # up to this many distinct values, counting is quicker than sorting
BLOCK_CELLS = 30_000  # a block of rows stays in the cache while its columns are copied out


def is_narrow(lowest: float, highest: float) -> bool:
    return float(highest) - float(lowest) < NARROW


def sorted_streams(
    matrix: Array, classes: Array | None, columns: Columns, min_step: float, workers: Workers
) -> tuple[Array, Array, bool]:
    """The streams, the `near` table of `Growth`, and whether there are any gaps."""
    rows, count = matrix.shape
    keys = np.empty((count + 1, rows), np.int64)
    keys[-1] = np.arange(rows)
    if classes is not None:
        keys[-1] |= classes << CLASS_SHIFT
    near = np.zeros((count, rows if min_step else 0), np.uint16)
    values = keys[:-1].view(np.float64)  # each stream holds its column until it is sorted
    places = np.argsort(columns.column)
    block = max(64, BLOCK_CELLS // count) if matrix.flags.c_contiguous else rows

    def copy(share: tuple[int, int]) -> None:
        for start in range(*share, block):
            end = min(start + block, share[1])
            values[places, start:end] = matrix[start:end].T

    def sort(s: int) -> bool:
        stream = keys[s]
        levels = _by_counting(values[s], keys[-1], stream)
        levels = _by_sorting(values[s], keys[-1], stream) if levels is None else levels
        known = np.searchsorted(levels, np.inf)
        gaps = stream[np.searchsorted(stream, known << RANK_SHIFT) :]
        gaps |= GAP << RANK_SHIFT
        levels = levels[:known]
        if columns.n_categories[s] and known and levels[-1] != known - 1:
            cells = stream[: rows - len(gaps)]  # some categories are absent, so ranks are not codes
            cells += (levels.astype(np.int64) - np.arange(known))[cells >> RANK_SHIFT] << RANK_SHIFT
        if min_step and known and not is_narrow(levels[0], levels[-1]):
            close = np.flatnonzero(levels[:-1] + min_step >= levels[1:])
            within = np.searchsorted(levels, levels[close] + min_step, "right") - close - 1
            near[s, close] = np.minimum(within, 65_535)  # values so many ranks apart may be cut
        return len(gaps) > 0

    workers.map(copy, workers.shares(rows))
    return keys, near, any(workers.map(sort, range(count), say("trees.sorting")))


def _by_counting(values: Array, keys: Array, stream: Array) -> Array | None:
    """Fills the stream and returns the distinct values, gaps last, if they are few."""
    most = min(MOST_LEVELS, len(values) // 4)
    found = len(values) >= FEWEST_ROWS and repeats(values[:, None], np.empty(0, np.int64), most)
    if not found:
        return None
    group, firsts = found
    levels, ranks = np.unique(values[firsts], return_inverse=True)
    cursor = np.zeros(len(levels) + 1, np.int64)
    counting_sort.tier(2e-6 * len(values))(group, ranks, cursor, keys, stream)
    return levels


def _by_sorting(values: Array, keys: Array, stream: Array) -> Array:
    """As `_by_counting`, for any column; several times faster than `np.argsort`.

    Sorting integers is vectorised, so each value's leading bits and its row are sorted as one
    integer. The rare values that differ only in later bits are put right by a merge sort,
    which is quick on an array that is nearly in order.
    """
    values += 0.0  # -0.0 becomes 0.0
    np.fmin(values, np.inf, out=values)  # and a gap ∞
    bits, mask = values.view(np.int64), (1 << len(values).bit_length()) - 1
    order = bits >> 63  # negative floats count the other way, so flip them
    order &= np.iinfo(np.int64).max
    order ^= bits
    order &= ~mask
    order |= keys & ROW_MASK
    order.sort()
    order &= mask
    values = values.take(order)
    if (values[1:] < values[:-1]).any():
        mended = np.argsort(values, kind="stable")
        order, values = order.take(mended), values.take(mended)
    is_new = np.append(True, values[1:] != values[:-1])
    stream[:] = is_new
    stream[0] = 0
    np.cumsum(stream, out=stream)
    stream <<= RANK_SHIFT
    stream |= keys.take(order)
    return values if is_new.all() else values[is_new]
