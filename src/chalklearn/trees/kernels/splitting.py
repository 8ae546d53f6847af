"""Carrying out a split: marking each row with its branch, then dealing out every stream.

A row's mark is its branch + 1, or SHARED for a gap that goes down every branch with rows.
With two branches, bit 0 of a mark then means "goes left" and bit 1 "goes right".
"""

import math

from chalklearn.compute import helper, inlined, unsigned
from chalklearn.trees.kernels.categories import choose_groups, gather
from chalklearn.trees.kernels.layout import (
    CUT,
    GAP,
    N_BYTES,
    RANK_SHIFT,
    ROW_MASK,
    VARIANT,
    Array,
    Bench,
    Growth,
)
from chalklearn.trees.kernels.tallies import run_end

SHARED = 0xFFFF


@inlined
def mark(g: Growth, keys: Array, branch: int) -> None:
    """Sends these rows down a branch, counting them in `offsets` and their weight in `shares`."""
    weight = 0.0 if len(g.weights) else float(len(keys))
    for i in range(len(keys)):
        g.row_branch[keys[i] & ROW_MASK] = branch + 1
        if len(g.weights):
            weight += g.row_weight[keys[i] & ROW_MASK]
    g.offsets[branch + 1] += len(keys)
    g.shares[branch] += weight


@inlined
def plan_split(g: Growth, bench: Bench, node: int, s: int, stream: Array) -> int:
    """Writes the test of candidate `s` into the node, and fills `row_branch`, `offsets` and
    `shares`. Returns the number of branches.
    """
    nodes, multiway, categories = g.nodes, g.settings.multiway, g.columns.n_categories[s]
    cut, variant = int(g.candidates[s, CUT]), int(g.candidates[s, VARIANT])
    branches = categories if categories and multiway else 2
    g.offsets[0] = 0
    for b in range(branches):
        g.offsets[b + 1], g.shares[b] = 0, 0.0
    known = len(stream)
    while stream[known - 1] >> RANK_SHIFT == GAP:
        known -= 1
    gaps = len(stream) - known

    nodes.column[node], nodes.had_gaps[node], nodes.subset[node] = g.columns.column[s], gaps > 0, -1
    groups, gap_branch = 2, variant
    if categories:
        nodes.low[node] = nodes.high[node] = math.nan
        groups = gather(g, bench, stream)
        if not multiway:
            choose_groups(bench, groups, cut, variant)
            gap_branch = 0 if bench.group_left[groups - 1] else 1
        groups -= 1 if gaps else 0
    else:
        # Just the rows: fetching their values one at a time would keep the processor waiting.
        nodes.low[node], nodes.high[node] = stream[cut] & ROW_MASK, stream[cut + 1] & ROW_MASK
    start = 0
    for j in range(groups + (1 if gaps and not multiway else 0)):
        if j == groups:
            end, branch = len(stream), gap_branch
        elif categories:
            end = run_end(stream, start)
            branch = bench.group_rank[j] if multiway else 0 if bench.group_left[j] else 1
        else:
            end, branch = known if j else cut + 1, j
        mark(g, stream[start:end], branch)
        start = end

    if multiway:
        gap_branch = -1
        for i in range(known, len(stream)):
            g.row_branch[stream[i] & ROW_MASK] = SHARED
    elif not gaps:  # the heavier side, and the left if they differ by rounding alone
        gap_branch = 1 if g.shares[1] > g.shares[0] * (1.0 + 1e-10) else 0
    nodes.gap_branch[node] = gap_branch
    if categories and not multiway:
        nodes.subset[node] = g.state[N_BYTES]
        bits = g.subsets[g.state[N_BYTES] : g.state[N_BYTES] + (categories + 7) // 8]
        write_subset(bench, groups, gap_branch, bits)

    known_weight = 0.0
    for b in range(branches):
        known_weight += g.shares[b]
    for b in range(branches):
        g.shares[b] /= known_weight
        g.offsets[b + 1] += g.offsets[b] + (gaps if multiway and g.offsets[b + 1] else 0)
    return int(branches)


@inlined
def write_subset(bench: Bench, groups: int, gap_branch: int, bits: Array) -> None:
    """Sets a bit for each category that goes right. One that the node lacks goes where gaps go."""
    for i in range(len(bits)):
        bits[i] = 0xFF * gap_branch
    for j in range(groups):
        if bench.group_left[j] == (gap_branch == 1):
            bits[bench.group_rank[j] >> 3] ^= 1 << (bench.group_rank[j] & 7)


@inlined
def deal_streams(
    g: Growth, bench: Bench, start: int, end: int, branches: int, first: int, last: int
) -> None:
    """Reorders streams [first, last) so that each branch has its own stretch, still sorted."""
    offsets = g.offsets[: branches + 1]
    rows, dealt = end - start, offsets[branches]
    for s in range(first, last):
        stream = g.keys[s, start : start + dealt]
        is_row_list = s == len(g.keys) - 1
        if not is_row_list and stream[0] >> RANK_SHIFT == stream[rows - 1] >> RANK_SHIFT:
            for i in range(rows, dealt):  # it stays constant, and only its rank is read again
                stream[i] = stream[0]
        elif branches == 2 and not (is_row_list and len(g.weights)):
            deal_in_two(stream, rows, offsets[1], g.row_branch, bench.spare_keys)
        else:
            weights = g.weights[start : start + (dealt if is_row_list else 0)]
            deal_in_many(stream, weights, rows, offsets, g.shares, g.row_branch, bench)


@inlined
def deal_in_two(stream: Array, rows: int, n_left: int, marks: Array, spare: Array) -> None:
    """Each key is written to both sides, and only the cursors depend on its mark. A test of the
    mark would be guessed wrong half the time, which costs more than the extra write.
    """
    left, right = 0, 0
    for i in range(rows):
        key = stream[i]
        goes = int(marks[key & ROW_MASK])
        stream[unsigned(left)] = key
        spare[unsigned(right)] = key
        left += goes & 1
        right += goes >> 1 & 1
    tail = stream[n_left:]
    for i in range(len(tail)):
        tail[i] = spare[i]


@helper
def deal_in_many(
    stream: Array,
    weights: Array,
    rows: int,
    offsets: Array,
    shares: Array,
    marks: Array,
    bench: Bench,
) -> None:
    """Deals the weights too, unless that array is empty. A shared row's weight is divided."""
    cursor, filled, n_filled = bench.order, bench.group_rank, 0
    for b in range(len(offsets) - 1):
        cursor[b] = offsets[b]
        if offsets[b + 1] > offsets[b]:
            filled[n_filled] = b
            n_filled += 1
    for i in range(rows):
        goes = int(marks[stream[i] & ROW_MASK])
        for j in range(n_filled if goes == SHARED else 1):
            b = unsigned(filled[j] if goes == SHARED else goes - 1)
            at = unsigned(cursor[b])
            cursor[b] += 1
            bench.spare_keys[at] = stream[i]
            if len(weights):
                bench.spare_weights[at] = weights[i] * (shares[b] if goes == SHARED else 1.0)
    for i in range(len(stream)):
        stream[i] = bench.spare_keys[i]
    for i in range(len(weights)):
        weights[i] = bench.spare_weights[i]
