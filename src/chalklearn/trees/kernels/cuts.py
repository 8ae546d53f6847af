"""The best cut of a numeric column. Cut i lies between places i and i + 1 of the node's stream.

A candidate's VARIANT is the side that its gaps were given: 0 left, 1 right.
"""

import math

from chalklearn.compute import inlined, unsigned
from chalklearn.trees.kernels.impurity import count, halves_purity, note, purity, x_log_x
from chalklearn.trees.kernels.layout import (
    BEATEN,
    CLASS_MASK,
    CLASS_SHIFT,
    CUT,
    ENTROPY,
    GAIN,
    GAP,
    KNOWN,
    N_CUTS,
    N_TRACED,
    PENALISED,
    PENALTY,
    RANK_SHIFT,
    ROW_MASK,
    SPLIT_INFO,
    SQUARED,
    STATUS,
    UNDERSIZED,
    USABLE,
    VARIANT,
    Array,
    Bench,
    Growth,
)

MOST_MIN_WEIGHT = 25.0  # C4.5 never asks for more than this on each side of a cut


@inlined
def score_cuts(
    g: Growth, bench: Bench, node: int, s: int, stream: Array, floor: float, tolerance: float
) -> None:
    """Fills candidate `s`. Gains of `floor` or less cannot win, and are passed over."""
    settings, found = g.settings, g.candidates[s]
    left, total = bench.left, bench.total
    unit = len(g.weights) == 0
    weight = g.nodes.weight[node]
    known = len(stream)
    while stream[known - 1] >> RANK_SHIFT == GAP:
        known -= 1
    gaps = len(stream) - known
    gap_weight = count(stream[known:], unit, g.row_weight, g.row_amount, left)
    # Fractional rows are left out of the measure. Otherwise gaps are tried on each side.
    sided = gaps > 0 and not settings.multiway
    measured = weight if sided else weight - gap_weight
    for c in range(len(total)):
        total[c] = 0.0 if settings.criterion == SQUARED else g.nodes.value[node, c]
        total[c] -= 0.0 if sided else left[c]

    found[STATUS] = UNDERSIZED
    first, last = settings.min_leaf - 1, known - settings.min_leaf
    if settings.min_weight > 0.0:
        least = max(settings.min_weight, min(settings.min_share * measured, MOST_MIN_WEIGHT))
        first = places_weighing(g, stream[:known], least - tolerance) - 1
        last = known - places_weighing(g, stream[:known][::-1], least - tolerance)
    best, best_cut, best_side = floor, -1, 1
    for side in range(0 if sided else 1, 2):
        if sided and side == 0:
            first, last = settings.min_leaf - 1 - gaps, known - settings.min_leaf
        else:
            gap_weight = 0.0
            for c in range(len(left)):
                left[c] = 0.0
            if sided:  # the last cut parts the known values from the gaps
                first, last = settings.min_leaf - 1, min(known, len(stream) - settings.min_leaf)
        gain, cut = sweep(
            g, bench, node, s, stream, first, last, gap_weight, measured, side, floor, tolerance
        )
        lower = cut < best_cut and gain >= best - tolerance
        if cut >= 0 and (best_cut < 0 or gain > best + tolerance or lower):
            best, best_cut, best_side = gain, cut, side
    if best_cut < 0:
        found[STATUS] = BEATEN if floor > -math.inf else UNDERSIZED
        return

    found[STATUS], found[GAIN], found[KNOWN] = USABLE, best, measured
    found[CUT], found[VARIANT] = best_cut, best_side
    if settings.by_ratio:
        below = count(stream[: best_cut + 1], unit, g.row_weight, g.row_amount, left)
        parts = x_log_x(below) + x_log_x(measured - below) + x_log_x(weight - measured)
        found[SPLIT_INFO] = (x_log_x(weight) - parts) / weight
    if settings.penalty:
        cuts = 0
        for i in range(first, last):
            cuts += is_cut(g, s, stream[i], stream[i + 1])
        found[N_CUTS], found[PENALTY] = cuts, math.log2(cuts) / weight
        found[GAIN] -= found[PENALTY]
        if found[GAIN] < tolerance:
            found[STATUS] = PENALISED


@inlined
def places_weighing(g: Growth, keys: Array, least: float) -> int:
    """How many of the first keys it takes to reach a weight; all of them if they do not."""
    weight = 0.0
    for i in range(len(keys)):
        weight += g.row_weight[keys[i] & ROW_MASK] if len(g.weights) else 1.0
        if weight >= least:
            return i + 1
    return len(keys)


@inlined
def is_cut(g: Growth, s: int, key: int, next_key: int) -> bool:
    """Whether two neighbours differ, and by more than the least step where there is one."""
    apart = (next_key >> RANK_SHIFT) - (key >> RANK_SHIFT)
    near = g.columns.near_ranks[s]
    if near > 0 and 0 < apart <= near:
        values, step = g.cells.values, g.cells.row_step
        at = g.columns.column[s] * g.cells.column_step
        low, high = values[at + (key & ROW_MASK) * step], values[at + (next_key & ROW_MASK) * step]
        return bool(low + g.settings.min_step < high)
    return apart > 0


@inlined
def sweep(
    g: Growth,
    bench: Bench,
    node: int,
    s: int,
    stream: Array,
    first: int,
    last: int,
    left_weight: float,
    measured: float,
    side: int,
    floor: float,
    tolerance: float,
) -> tuple[float, int]:
    """The (gain, cut) of the best of cuts [first, last); the cut is -1 if none is above `floor`.

    Rows move one at a time from the right to `bench.left`, and each move changes only one class's
    term of the purity (see impurity.py). The gain × the node's weight is top / bottom, which is
    compared without dividing.

    Squared error needs just one running sum, d = Σ w·(y − mean) on the left: top / bottom =
    d²·n / (n_left·n_right). Gini on two classes is twice the squared error of a 0/1 target.
    """
    criterion, weight = g.settings.criterion, g.nodes.weight[node]
    left, total, terms, table = bench.left, bench.total, bench.terms, g.n_log_n
    row_weight, row_amount = g.row_weight, g.row_amount
    unit, tracing = len(g.weights) == 0, len(g.trace) > 0
    two_gini = criterion != ENTROPY and len(total) == 2 and unit
    before = purity(criterion, total, measured)
    mean, scale, a, b = 0.0, measured, 0.0, 0.0
    if two_gini:
        mean, scale = total[1] / measured, 2.0 * measured
        a = left[1] - mean * left_weight
    elif criterion == SQUARED:
        a = left[0]
    else:
        for c in range(len(total)):
            if criterion == ENTROPY:
                terms[c] = x_log_x(left[c]) + x_log_x(total[c] - left[c])
                a += terms[c]
            else:
                a += left[c] * left[c]
                b += (total[c] - left[c]) * (total[c] - left[c])

    best, best_cut = floor, -1
    bar = floor * weight
    for i in range(last):
        key = stream[i]
        c = (key >> CLASS_SHIFT) & CLASS_MASK
        w = 1.0 if unit else row_weight[key & ROW_MASK]
        left_weight += w
        right_weight = measured - left_weight
        bottom = left_weight * right_weight
        if two_gini or criterion == SQUARED:
            a += c - mean if two_gini else row_amount[key & ROW_MASK]
            top = a * a * scale
        elif criterion == ENTROPY:
            left[c] += w
            if unit:
                term = table[unsigned(int(left[c]))] + table[unsigned(int(total[c] - left[c]))]
                sides = table[unsigned(int(left_weight))] + table[unsigned(int(right_weight))]
            else:
                term = x_log_x(left[c]) + x_log_x(total[c] - left[c])
                sides = x_log_x(left_weight) + x_log_x(right_weight)
            a += term - terms[c]
            terms[c] = term
            top, bottom = a - sides - before, 1.0
        else:
            a += w * (2.0 * left[c] + w)
            b -= w * (2.0 * (total[c] - left[c]) - w)
            left[c] += w
            top = a * right_weight + b * left_weight - before * bottom

        if top > bar * bottom and i >= first and is_cut(g, s, key, stream[i + 1]):
            if right_weight <= 1e-12 * measured:  # lost in the rounding of the sum
                break
            gain = top / bottom / weight
            if not unit and criterion != ENTROPY and criterion != SQUARED:
                # b is a small difference of large sums when the right side is light.
                after = halves_purity(criterion, left, left_weight, total, measured, terms)
                gain = (after - before) / weight
            if tracing:
                g.state[N_TRACED] = note(g.trace, g.state[N_TRACED], s, gain, i, side)
            if best_cut < 0 or gain > best + tolerance:
                best, best_cut = gain, i
                bar = bar if tracing else (gain + 0.5 * tolerance) * weight
    return best, best_cut
