"""The best cut of a numeric column. Cut i lies between places i and i + 1 of the node's stream.

A candidate's VARIANT is the side that its gaps were given: 0 left, 1 right.
"""

import math

from chalklearn.compute import inlined, unsigned
from chalklearn.trees.kernels.impurity import halves_purity, note, purity, x_log_x
from chalklearn.trees.kernels.layout import (
    BEATEN,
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
from chalklearn.trees.kernels.sweeps import both_sides, sweep_entropy, sweep_gini, sweep_sum
from chalklearn.trees.kernels.tallies import count, places_reaching, rows_among, run_end

MOST_MIN_WEIGHT = 25.0  # C4.5 never asks for more than this on each side of a cut


@inlined
def score_cuts(
    g: Growth, bench: Bench, node: int, s: int, stream: Array, floor: float, tolerance: float
) -> None:
    """Fills candidate `s`. Gains of `floor` or less cannot win, and are passed over."""
    settings, found = g.settings, g.candidates[s]
    left, total = bench.left, bench.total
    weight = g.nodes.weight[node]
    known = len(stream)
    while stream[known - 1] >> RANK_SHIFT == GAP:
        known -= 1
    gap_weight = 0.0
    for c in range(len(total)):
        total[c], left[c] = 0.0 if settings.criterion == SQUARED else g.nodes.value[node, c], 0.0
    if known < len(stream):
        gap_weight = count(stream[known:], g.row_weight, g.row_amount, left)
    # Fractional rows are left out of the measure. Otherwise gaps are tried on each side.
    sided = known < len(stream) and not settings.multiway
    measured = weight if sided else weight - gap_weight
    if known < len(stream) and not sided:
        for c in range(len(total)):
            total[c] -= left[c]

    sizes, least, spare = g.copies, float(settings.min_leaf), 0.0
    if settings.min_weight > 0.0:
        least = max(settings.min_weight, min(settings.min_share * measured, MOST_MIN_WEIGHT))
        sizes, least = g.row_weight, least - tolerance
    if sided:
        spare = rows_among(stream[known:], sizes, least)
    best, best_cut, best_side, first, last = floor, -1, 1, 0, 0
    for side in range(0 if sided else 1, 2):
        # Gaps count toward the size of their side. On the right, they may be all of it.
        first, last = 0, known if sided and side else known - 1
        if settings.min_leaf > 1 or settings.min_weight > 0.0:
            first = places_reaching(stream[:known], sizes, least - (0.0 if side else spare)) - 1
            first = max(first, 0)
            last = known - places_reaching(stream[:known][::-1], sizes, least - side * spare)
        if side and known < len(stream):
            gap_weight = 0.0
            for c in range(len(left)):
                left[c] = 0.0
        gain, cut = best_cut_of(
            g, bench, s, stream, first, last, gap_weight, measured, weight, side, floor, tolerance
        )
        lower = cut < best_cut and gain >= best - tolerance
        if cut >= 0 and (best_cut < 0 or gain > best + tolerance or lower):
            best, best_cut, best_side = gain, cut, side
    if best_cut < 0:
        found[STATUS] = BEATEN if floor > -math.inf else UNDERSIZED
        return

    found[STATUS], found[GAIN], found[KNOWN] = USABLE, best, measured
    found[CUT], found[VARIANT] = best_cut, best_side
    if settings.penalty:
        cuts = 0
        for i in range(first, last):
            cuts += is_cut(g.near[s], stream, i)
        found[N_CUTS], found[PENALTY] = cuts, math.log2(cuts) / weight
        found[GAIN] -= found[PENALTY]
        if found[GAIN] < tolerance:
            found[STATUS] = PENALISED
            return
    if settings.by_ratio:
        below = count(stream[: best_cut + 1], g.row_weight, g.row_amount, left)
        parts = x_log_x(below) + x_log_x(measured - below) + x_log_x(weight - measured)
        found[SPLIT_INFO] = (x_log_x(weight) - parts) / weight


@inlined
def is_cut(near: Array, stream: Array, i: int) -> bool:
    """Whether two neighbours differ, and by more than the least step where there is one."""
    rank = stream[unsigned(i)] >> RANK_SHIFT
    apart = (stream[unsigned(i + 1)] >> RANK_SHIFT) - rank
    return bool(apart > (near[unsigned(rank)] if len(near) else 0))


@inlined
def best_cut_of(
    g: Growth,
    bench: Bench,
    s: int,
    stream: Array,
    first: int,
    last: int,
    n_left: float,
    n: float,
    weight: float,
    side: int,
    floor: float,
    tolerance: float,
) -> tuple[float, int]:
    """The (gain, cut) of the best of cuts [first, last); the cut is -1 if none is above `floor`.

    `bench.left` and `n_left` hold what starts on the left, of `bench.total` and `n`.
    """
    criterion, row_weight, table = g.settings.criterion, g.row_weight, g.n_log_n
    left, total, terms = bench.left, bench.total, bench.terms
    tracing, best, best_cut, bar = len(g.trace) > 0, floor, -1, floor * weight
    if first >= last:
        return best, best_cut
    # Where values repeat a lot, it is quicker to move a whole run and measure afresh.
    ranks = (stream[last - 1] >> RANK_SHIFT) - (stream[0] >> RANK_SHIFT) + 1
    by_runs = ranks * (12 + len(total)) < last
    by_class = criterion != ENTROPY and len(total) == 2
    before, mean, a, b, commonest = 0.0, 0.0, 0.0, 0.0, 0
    if by_class:
        mean = total[1] / n
        a = left[1] - mean * n_left
    elif criterion == SQUARED:
        a = left[0]
    elif criterion == ENTROPY:
        for c in range(len(total)):
            terms[c] = both_sides(left[c], total[c], table)
            a += terms[c]
            commonest = c if total[c] > total[commonest] else commonest
            before += both_sides(0.0, total[c], table)
        before -= both_sides(0.0, n, table)
    else:
        for c in range(len(total)):
            a += left[c] * left[c]
            b += (total[c] - left[c]) * (total[c] - left[c])
    if criterion != ENTROPY and (by_runs or len(total) > 2):
        before = purity(criterion, total, n)

    i, factor = -1, 2.0 * n if by_class else n
    while True:
        afresh, rise = by_runs, 0.0
        if by_runs:
            end = run_end(stream, i + 1)
            n_left += count(stream[i + 1 : end], row_weight, g.row_amount, terms)
            for c in range(len(left)):
                left[c] += terms[c]
            i = end - 1
        elif criterion == ENTROPY:
            i, n_left, a, after = sweep_entropy(
                stream,
                i + 1,
                last,
                bar + before,
                n,
                n_left,
                a,
                left,
                total,
                terms,
                row_weight,
                table,
                commonest,
            )
            rise = after - before
        elif len(total) <= 2:
            i, n_left, a = sweep_sum(
                stream,
                i + 1,
                last,
                bar / factor,
                n,
                n_left,
                a,
                mean,
                row_weight,
                g.row_amount,
                by_class,
            )
        else:
            i, n_left, a, b = sweep_gini(
                stream, i + 1, last, bar + before, n, n_left, a, b, left, total, row_weight
            )
            afresh = len(row_weight) > 0  # b is then a small difference of large, rounded sums
        if i >= last or n - n_left <= 1e-14 * n:  # or the right side is lost in the rounding
            return best, best_cut
        if i < first or not is_cut(g.near[s], stream, i):
            continue
        if afresh:
            rise = halves_purity(criterion, left, n_left, total, n, terms) - before
        elif criterion != ENTROPY:
            top = a * a * factor if len(total) <= 2 else a * (n - n_left) + b * n_left
            rise = top / (n_left * (n - n_left)) - before
        gain = rise / weight
        if tracing:
            g.state[N_TRACED] = note(g.trace, g.state[N_TRACED], s, gain, i, side)
        if gain > (best + tolerance if best_cut >= 0 else floor):
            best, best_cut = gain, i
            bar = bar if tracing else (gain + 0.5 * tolerance) * weight
