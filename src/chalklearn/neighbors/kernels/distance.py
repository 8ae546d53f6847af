"""The exact distance between two rows. Every search ends here, so all give the same bits.

`query` and `row` are indices. Compiled code passes one of each. Plain Python may pass arrays of
them, and the same lines then measure every pair at once.
"""

from typing import Any

import numpy as np

from chalklearn.compute import helper, inlined
from chalklearn.compute.lanes import anywhere, larger, smaller, where
from chalklearn.neighbors.kernels.layout import COSINE, Array, Space

# A sum of powers between these has neither overflowed nor lost digits to underflow.
SAFE_LOW, SAFE_HIGH = 1e-280, 1e280
PARALLEL = 1e-28  # rows of length 1 with a smaller sum of squares differ by rounding alone
RIGHT_ANGLE = 1e-14  # and a sum this near to 2 is a right angle, so that all such rows tie


@inlined
def apart(space: Space, queries: Array, query: Any, row: Any, j: int) -> Any:
    """How far two rows differ in column j.

    Subtracting comes before scaling, so equal differences stay equal at any offset. Categories
    are whole numbers, so a mismatch is min(|a − b|, 1).
    """
    difference = abs(queries[query, j] - space.rows[row, j]) * space.factor[j]
    is_gap = np.isnan(difference)
    if anywhere(is_gap):
        difference = where(is_gap, space.gap[j], difference)
    return smaller(difference, 1.0) if space.is_category[j] else difference


@inlined
def distance(space: Space, queries: Array, query: Any, row: Any) -> Any:
    """(Σ |aⱼ − bⱼ|ᵖ)^(1/p), added from the first column to the last.

    Where the powers leave float64's range, the sum is taken again in units of the largest
    difference, as `hypot` does.
    """
    if space.power == COSINE:
        return cosine(space, queries, query, row)
    total = _powers(space, queries, query, row, space.power)
    if space.power == 1 or space.power == np.inf:
        return total
    is_unsafe = (total < SAFE_LOW) | (total > SAFE_HIGH)
    result = _root(total, space.power)
    if anywhere(is_unsafe):
        result = where(is_unsafe, _in_larger_units(space, queries, query, row), result)
    return result


@inlined
def _powers(space: Space, queries: Array, query: Any, row: Any, power: float) -> Any:
    total = 0.0
    for j in range(len(space.factor)):
        total = _added(total, apart(space, queries, query, row, j), power)
    return total


@helper
def _in_larger_units(space: Space, queries: Array, query: Any, row: Any) -> Any:
    largest = _powers(space, queries, query, row, np.inf)
    is_usable = (largest > 0) & (largest < np.inf)
    unit, total = where(is_usable, largest, 1.0), 0.0
    for j in range(len(space.factor)):
        total = _added(total, apart(space, queries, query, row, j) / unit, space.power)
    return _root(total, space.power) * unit


@inlined
def _added(total: Any, difference: Any, power: float) -> Any:
    """`float_power` is the C library's `pow` in both tiers, where NumPy's `power` is not."""
    if power == 2:
        return total + difference * difference
    if power == 1:
        return total + difference
    if power == np.inf:
        return larger(total, difference)
    return total + np.float_power(difference, power)


@inlined
def _root(total: Any, power: float) -> Any:
    return np.sqrt(total) if power == 2 else np.float_power(total, 1 / power)


@inlined
def cosine(space: Space, queries: Array, query: Any, row: Any) -> Any:
    """1 − cos θ = ½‖u − v‖² for rows of length 1, which loses no digits at small angles.

    Each category is an axis of its own, on which the row has the length in its last column.
    That column is 0 for a row of zeros, which has no direction and is 1 from every row.
    """
    last, total = len(space.factor), 0.0
    ours, theirs = queries[query, last], space.rows[row, last]
    for j in range(last):
        a, b = queries[query, j], space.rows[row, j]
        if space.is_category[j]:
            same = (ours - theirs) * (ours - theirs)
            total = total + where(a == b, same, ours * ours + theirs * theirs)
        else:
            total = total + (a - b) * (a - b)
    return where(
        (ours > 0) & (theirs > 0) & (abs(total - 2) > RIGHT_ANGLE),
        where(total < PARALLEL, 0.0, total / 2),
        1.0,
    )
