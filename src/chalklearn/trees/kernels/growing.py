"""The one grower: take a node from the stack, describe it, score the columns, split, deal."""

from chalklearn.compute import Kernel, inlined
from chalklearn.trees.kernels.layout import (
    DEAL_END,
    DEAL_START,
    GAIN,
    HEIGHT,
    LOW_GAIN,
    N_BRANCHES,
    N_BYTES,
    N_NODES,
    NO_TEST,
    NOT_STOPPED,
    WINNER,
    Bench,
    Growth,
)
from chalklearn.trees.kernels.selection import choose, describe, score_streams, tie_tolerance
from chalklearn.trees.kernels.splitting import deal_streams, plan_split

DESCRIBE, SCORE, SPLIT, DEAL = 1, 2, 4, 8
EVERY_PHASE = 15


@Kernel
def advance(g: Growth, bench: Bench, phases: int, first: int, last: int, budget: int) -> bool:
    """Grows until the stack is empty or `budget` rows have been handled.

    Given fewer than EVERY_PHASE, it does just those for the top node. That is how threads share
    the streams [first, last) of a large node, and how a recording looks between the phases.
    Returns False, with the node still on the stack, if an array is too short for its split.
    """
    state, nodes = g.state, g.nodes
    while state[HEIGHT] > 0 and budget > 0:
        top = g.stack[state[HEIGHT] - 1]
        node, start, end, depth = top[0], top[1], top[2], top[3]
        budget -= end - start if phases == EVERY_PHASE else budget
        if phases & DESCRIBE:
            nodes.n_children[node], nodes.subset[node] = 0, -1
            nodes.stop[node] = describe(g, node, start, end, depth)
            if nodes.stop[node] != NOT_STOPPED:
                state[HEIGHT] -= 1
                continue
        if phases & SCORE:
            score_streams(g, bench, node, start, end, first, min(last, len(g.candidates)))
        if phases & SPLIT and not split(g, bench, node, start, end, depth):
            return False
        if phases & DEAL and state[N_BRANCHES] > 0:
            depth = g.stack[state[HEIGHT] - 1, 3]  # the children's
            # Children at the greatest depth, or of one row each, need just the list of rows.
            all_leaves = depth >= g.settings.max_depth or g.offsets[state[N_BRANCHES]] == 2
            lowest = max(first, len(g.keys) - 1) if all_leaves else first
            deal_streams(
                g, bench, state[DEAL_START], state[DEAL_END], state[N_BRANCHES], lowest, last
            )
    return True


@inlined
def split(g: Growth, bench: Bench, node: int, start: int, end: int, depth: int) -> bool:
    """Replaces the top of the stack by the children of the winning test, if there is one.

    The last child ends up on top. Its stretch is the last in use, so shared rows can always
    spill over the end of the stretch being split.
    """
    settings, state, nodes = g.settings, g.state, g.nodes
    tolerance = tie_tolerance(settings, nodes.impurity[node])
    s = choose(settings, g.columns, g.candidates, tolerance)
    state[WINNER], state[N_BRANCHES] = s, 0
    least = max(settings.min_gain, settings.min_decrease / nodes.weight[node])
    if s < 0 or (least > 0.0 and g.candidates[s, GAIN] < least - tolerance):
        nodes.stop[node] = NO_TEST if s < 0 else LOW_GAIN
        state[HEIGHT] -= 1
        return True

    most = len(g.shares)
    if max(state[N_NODES] - len(nodes.stop), state[HEIGHT] - len(g.stack)) + most > 0:
        return False
    if state[N_BYTES] + most > len(g.subsets):
        return False
    branches = plan_split(g, bench, node, s, g.keys[s, start:end])
    if start + g.offsets[branches] > g.keys.shape[1]:
        return False

    if nodes.subset[node] >= 0:
        state[N_BYTES] += (g.columns.n_categories[s] + 7) // 8
    nodes.child[node], nodes.n_children[node] = state[N_NODES], branches
    for b in range(branches):
        entry = g.stack[state[HEIGHT] - 1 + b]
        entry[0], entry[3] = state[N_NODES] + b, depth + 1
        entry[1], entry[2] = start + g.offsets[b], start + g.offsets[b + 1]
    state[HEIGHT] += branches - 1
    state[N_NODES] += branches
    state[N_BRANCHES], state[DEAL_START], state[DEAL_END] = branches, start, end
    return True
