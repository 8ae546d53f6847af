"""Sorting each column once, into the streams that the grower reads (see kernels/layout.py)."""

import numpy as np

from chalklearn.trees.kernels.layout import CLASS_SHIFT, GAP, RANK_SHIFT, ROW_MASK, Array

# J48 does not cut between values this close. In a column that spans less than NARROW, that would
# hide nearly every cut just because of the column's units, so there we do.
J48_STEP = 1e-5
NARROW = 1e-3


def is_narrow(lowest: float, highest: float) -> bool:
    return float(highest) - float(lowest) < NARROW


def row_keys(classes: Array | None, rows: int) -> Array:
    """Each row's key without a rank."""
    keys = np.arange(rows)
    return keys if classes is None else keys | classes.astype(np.int64) << CLASS_SHIFT


def sort_stream(
    column: Array, is_category: bool, keys: Array, min_step: float, stream: Array
) -> tuple[bool, int]:
    """Fills `stream`. Returns whether there are gaps, and the column's `near_ranks`."""
    values = column + 0.0  # a contiguous copy in which -0.0 is 0.0
    gaps = np.isnan(values)
    n_gaps = int(np.count_nonzero(gaps))
    if is_category:
        values[gaps] = GAP
        np.left_shift(values.astype(np.int64), RANK_SHIFT, out=stream)
        stream |= keys
        stream.sort()
        return n_gaps > 0, 0

    if n_gaps:
        values[gaps] = np.inf
    order, values = _sorted(values, keys, stream)
    is_new = values[1:] != values[:-1]
    stream[0] = 0
    np.cumsum(is_new, out=stream[1:])
    known = len(values) - n_gaps
    stream[known:] = GAP
    stream <<= RANK_SHIFT
    stream |= keys[order]
    if not min_step or not known or is_narrow(values[0], values[known - 1]):
        return n_gaps > 0, 0
    return n_gaps > 0, _near_ranks(values[:known][np.append(True, is_new[: known - 1])], min_step)


def _sorted(values: Array, keys: Array, scratch: Array) -> tuple[Array, Array]:
    """A stable argsort, and the sorted values, several times faster than `np.argsort`.

    Sorting integers is vectorised, so each value's leading bits and its row are sorted as one
    integer. The rare values that differ only in later bits are put right by a merge sort,
    which is quick on an array that is nearly in order.
    """
    bits = values.view(np.int64)
    mask = (1 << len(values).bit_length()) - 1
    np.right_shift(bits, 63, out=scratch)  # negative floats count the other way, so flip them
    scratch &= np.iinfo(np.int64).max
    scratch ^= bits
    scratch &= ~mask
    scratch |= keys & ROW_MASK
    scratch.sort()
    order = scratch & mask
    values = values[order]
    if (values[1:] < values[:-1]).any():
        mended = np.argsort(values, kind="stable")
        return order[mended], values[mended]
    return order, values


def _near_ranks(distinct: Array, min_step: float) -> int:
    """A number of ranks such that values any further apart differ by more than `min_step`."""
    apart = 1
    while (distinct[:-apart] + min_step >= distinct[apart:]).any():
        apart *= 2
    return apart - 1
