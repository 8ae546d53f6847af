"""Counting the rows in a stretch of a stream. An empty `row_weight` means that each weighs 1."""

import math

from chalklearn.compute import inlined, unsigned
from chalklearn.trees.kernels.layout import CLASS_MASK, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, Array


@inlined
def count(keys: Array, row_weight: Array, row_amount: Array, tally: Array) -> float:
    """Fills the tally of these rows, and returns their weight.

    Adding to memory makes each row wait for the last of its class. So a single sum is kept in
    a register, and so are up to nine counts, as 7-bit fields of one integer.
    """
    weighted, weight = len(row_weight) > 0, 0.0
    for c in range(len(tally)):
        tally[c] = 0.0
    if len(tally) == 1:
        amount = 0.0
        for i in range(len(keys)):
            amount += row_amount[keys[i] & ROW_MASK]
            if weighted:
                weight += row_weight[keys[i] & ROW_MASK]
        tally[0] = amount
    elif len(tally) <= 9 and not weighted:
        for start in range(0, len(keys), 112):  # too few rows to overflow a field
            block, fields = keys[start : start + 112], 0
            for i in range(len(block)):
                fields += 1 << 7 * ((block[i] >> CLASS_SHIFT) & 15)
            for c in range(len(tally)):
                tally[c] += (fields >> 7 * c) & 127
    else:
        for i in range(len(keys)):
            w = row_weight[keys[i] & ROW_MASK] if weighted else 1.0
            tally[(keys[i] >> CLASS_SHIFT) & CLASS_MASK] += w
            weight += w
    return weight if weighted else float(len(keys))


@inlined
def run_end(stream: Array, start: int) -> int:
    """The first place after `start` with another rank."""
    limit, end = stream[unsigned(start)] | (1 << RANK_SHIFT) - 1, start + 1
    while end + 16 < len(stream) and stream[unsigned(end + 16)] <= limit:
        end += 16
    while end < len(stream) and stream[unsigned(end)] <= limit:
        end += 1
    return end


@inlined
def places_reaching(keys: Array, sizes: Array, least: float) -> int:
    """How many of the first keys it takes for their rows' sizes to reach `least`; one more than
    there are if they never do. With no `sizes`, each is 1.
    """
    if len(sizes) == 0:
        return min(max(math.ceil(least), 0), len(keys) + 1)
    places, reached = 0, 0.0
    while reached < least and places <= len(keys):
        reached += sizes[keys[places] & ROW_MASK] if places < len(keys) else 0.0
        places += 1
    return places


@inlined
def rows_among(keys: Array, copies: Array, enough: float) -> float:
    """How many of the table's rows these keys stand for, counting no further than `enough`."""
    if len(copies) == 0 or len(keys) >= enough:
        return float(len(keys))
    rows = 0.0
    for i in range(len(keys)):
        rows += copies[keys[i] & ROW_MASK]
    return rows


@inlined
def moments(
    keys: Array, row_weight: Array, target: Array, spread: Array
) -> tuple[float, float, float, float]:
    """The weight, the mean, what rounding took from the mean, and the variance of the targets.

    Sums are taken from the first value, so that a large offset costs no digits, and equal
    values have a variance of exactly 0.
    """
    first = target[keys[0] & ROW_MASK]
    weight, shift, squares = 0.0, 0.0, 0.0
    for i in range(len(keys)):
        row = keys[i] & ROW_MASK
        w = row_weight[row] if len(row_weight) else 1.0
        weight += w
        shift += w * (target[row] - first)
    mean = first + shift / weight
    excess = shift / weight - (mean - first)
    for i in range(len(keys)):
        row = keys[i] & ROW_MASK
        deviation = target[row] - mean - excess
        square = deviation * deviation + (spread[row] if len(spread) else 0.0)
        squares += (row_weight[row] if len(row_weight) else 1.0) * square
    return weight, mean, excess, squares / weight
