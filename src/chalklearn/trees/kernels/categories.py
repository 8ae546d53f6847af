"""The best test on a column of categories: a branch for each, or the best subset.

A subset is named by a candidate's CUT and VARIANT. If VARIANT is -1, CUT has a bit for each
group that goes left. Otherwise the groups are ordered by their mean of tally number VARIANT,
and the first CUT of them go left.
"""

from chalklearn.compute import helper, inlined
from chalklearn.trees.kernels.impurity import halves_purity, note, purity, x_log_x
from chalklearn.trees.kernels.layout import (
    CONSTANT,
    CUT,
    GAIN,
    GAP,
    KNOWN,
    N_TRACED,
    RANK_SHIFT,
    SPLIT_INFO,
    STATUS,
    UNDERSIZED,
    USABLE,
    VARIANT,
    Array,
    Bench,
    Growth,
)
from chalklearn.trees.kernels.tallies import count, rows_among, run_end

MOST_GROUPS_TO_TRY_ALL = 13  # 4,095 subsets: the months and a gap
FEW_GROUPS = 4  # so few that the books list every subset


@inlined
def gather(g: Growth, bench: Bench, stream: Array) -> int:
    """Tallies each category that is present as a group, gaps last. Returns how many there are."""
    groups, start = 0, 0
    while start < len(stream):
        keys = stream[start : run_end(stream, start)]
        tally = bench.group_tally[groups]
        bench.group_weight[groups] = count(keys, g.row_weight, g.row_amount, tally)
        bench.group_rank[groups] = keys[0] >> RANK_SHIFT
        bench.group_rows[groups] = rows_among(keys, g.copies, g.settings.min_leaf)
        groups, start = groups + 1, start + len(keys)
    return groups


@inlined
def score_categories(
    g: Growth, bench: Bench, node: int, s: int, stream: Array, tolerance: float
) -> None:
    """Fills candidate `s`."""
    groups = gather(g, bench, stream)
    if g.settings.multiway and bench.group_rank[groups - 1] == GAP:
        groups -= 1
    known, rows = 0.0, 0
    for c in range(len(bench.total)):
        bench.total[c] = 0.0
    for j in range(groups):
        move(bench.group_tally[j], bench.total, 1)
        known, rows = known + bench.group_weight[j], rows + bench.group_rows[j]
    g.candidates[s, KNOWN] = known
    g.candidates[s, STATUS] = UNDERSIZED if groups > 1 else CONSTANT
    if g.settings.multiway:
        score_branches(g, bench, g.nodes.weight[node], g.candidates[s], groups, tolerance)
    else:
        score_subsets(g, bench, s, rows, groups, tolerance)


@inlined
def move(tally: Array, into: Array, sign: int) -> None:
    for c in range(len(into)):
        into[c] += sign * tally[c]


@inlined
def score_branches(
    g: Growth, bench: Bench, weight: float, found: Array, groups: int, tolerance: float
) -> None:
    """Gain = ρ × the drop in entropy on the known rows, ρ being their share of the weight.

    The split information is the entropy of the branch weights, with the gaps as one more branch.
    """
    settings, known = g.settings, found[KNOWN]
    after, parts, heavy = 0.0, x_log_x(weight - known), 0
    for j in range(groups):
        if bench.group_rows[j] < settings.min_leaf:
            return
        heavy += bench.group_weight[j] >= settings.min_weight - tolerance
        after += purity(settings.criterion, bench.group_tally[j], bench.group_weight[j])
        parts += x_log_x(bench.group_weight[j])
    if heavy >= 2:
        found[STATUS] = USABLE
        found[GAIN] = (after - purity(settings.criterion, bench.total, known)) / weight
        found[SPLIT_INFO] = (x_log_x(weight) - parts) / weight


@inlined
def score_subsets(
    g: Growth, bench: Bench, s: int, rows: int, groups: int, tolerance: float
) -> None:
    """For a mean or two classes, the best subset is a run of the groups in order of their means
    (Breiman et al., 1984). Otherwise every subset is tried or, with too many groups for that,
    the runs in order of each class's share.
    """
    settings, found, left, total = g.settings, g.candidates[s], bench.left, bench.total
    weight = found[KNOWN]
    before = purity(settings.criterion, total, weight)
    runs_suffice = len(total) <= 2 and settings.min_leaf == 1
    try_all = groups <= (FEW_GROUPS if runs_suffice else MOST_GROUPS_TO_TRY_ALL)
    for variant in range(-1 if try_all else 0, 0 if try_all else len(total)):
        if len(total) == 2 and variant == 1:  # the same runs as for class 0, from the other end
            break
        if len(total) > 2 and not try_all and total[variant] == 0.0:
            continue
        if not try_all:
            order_groups(bench, groups, variant)
        left_weight, left_rows = 0.0, 0
        for c in range(len(left)):
            left[c] = 0.0
        for cut in range(1, 1 << (groups - 1) if try_all else groups):
            j = 0 if try_all else bench.order[cut - 1]
            while True:  # counting up in binary clears the low bits, then sets one
                sign = -1 if try_all and not cut >> j & 1 else 1
                move(bench.group_tally[j], left, sign)
                left_weight += sign * bench.group_weight[j]
                left_rows += sign * bench.group_rows[j]
                if sign > 0:
                    break
                j += 1
            if min(left_rows, rows - left_rows) < settings.min_leaf:
                continue
            after = halves_purity(settings.criterion, left, left_weight, total, weight, bench.terms)
            gain = (after - before) / weight
            if g.state[N_TRACED] < len(g.trace):
                g.state[N_TRACED] = note(g.trace, g.state[N_TRACED], s, gain, cut, variant)
            if found[STATUS] != USABLE or gain > found[GAIN] + tolerance:
                found[STATUS], found[GAIN], found[CUT], found[VARIANT] = USABLE, gain, cut, variant


@helper
def order_groups(bench: Bench, groups: int, variant: int) -> None:
    """Shell sort, since a kernel may not allocate. Equal means keep the categories' order."""
    order, tally, weight = bench.order, bench.group_tally, bench.group_weight
    for j in range(groups):
        order[j] = j
    step = groups
    while step > 1:
        step = max(1, step * 4 // 11)
        for i in range(step, groups):
            j, at = order[i], i
            mean = tally[j, variant] / weight[j]
            while at >= step:
                other = order[at - step]
                other_mean = tally[other, variant] / weight[other]
                if other_mean < mean or (other_mean == mean and other < j):
                    break
                order[at] = other
                at -= step
            order[at] = j


@inlined
def choose_groups(bench: Bench, groups: int, cut: int, variant: int) -> None:
    """Sets `bench.group_left` for the subset that a candidate names."""
    if variant >= 0:
        order_groups(bench, groups, variant)
    for j in range(groups):
        if variant >= 0:
            bench.group_left[bench.order[j]] = j < cut
        else:
            bench.group_left[j] = cut >> j & 1 == 1
