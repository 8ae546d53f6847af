"""C4.5's error-based pruning, with subtree raising (Quinlan, 1993).

From the leaves up, each node compares three estimates of its errors on new rows: as a leaf, as
it stands, and with its heaviest branch raised into its place. The last needs the training rows,
which are kept in stretches of `rows` and `weights`, one for each node on the way down.
"""

import math
from typing import NamedTuple

from chalklearn.compute import Kernel, helper, inlined
from chalklearn.trees.kernels.layout import Array, Cells
from chalklearn.trees.kernels.routing import Routes, branch_of

SLACK = 0.1  # errors by which a simpler tree may be worse and still be taken
EQUAL = 1e-6  # J48 takes weights this close to be equal

LEAF, KEPT, CUT, RAISED = range(4)
# The columns of the log. SOURCE and HEAVIEST are nodes of the tree as it was grown.
VERDICT, SOURCE, WEIGHT, ERRORS, AS_LEAF, AS_IT_IS, AS_RAISED, HEAVIEST = range(8)
# The columns of `spans`: a node's rows, where free space began when it was dealt, and its stage.
START, END, FREE, OPENED = range(4)


class Raising(NamedTuple):
    routes: Routes  # a copy, which the pruning changes
    cells: Cells
    classes: Array  # (rows,)
    confidence: float
    z: float  # the normal quantile at 1 − confidence
    whole_rows: bool  # no row is ever shared among branches
    tally: Array  # (nodes, classes)
    source: Array  # (nodes,) the grown node whose test it now has
    estimate: Array  # (nodes,) estimated errors of the pruned subtree
    spans: Array  # (nodes, 4)
    stack: Array  # (nodes,)
    rows: Array  # (places,)
    weights: Array
    branch: Array  # (places,) scratch
    cursor: Array  # (branches,) scratch
    shares: Array
    scratch: Array  # (classes,)
    log: Array
    state: Array  # the height of the stack, and the length of the log


@helper
def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """N × the upper confidence limit of the error rate, for a leaf of N rows with E errors."""
    if weight < EQUAL:
        return 0.0
    if errors < 1.0:  # exact for no errors, and a straight line from there to one error
        none = weight * (1.0 - confidence ** (1.0 / weight))
        return errors + none + errors * (added_errors(weight, 1.0, z) - none)
    return errors + added_errors(weight, errors, z)


@inlined
def added_errors(n: float, errors: float, z: float) -> float:
    """Wilson's limit, with a continuity correction of one half."""
    if errors + 0.5 >= n:
        return max(n - errors, 0.0)
    f = (errors + 0.5) / n
    spread = z * math.sqrt(f * (1.0 - f) / n + z * z / (4.0 * n * n))
    return n * (f + z * z / (2.0 * n) + spread) / (1.0 + z * z / n) - errors


@inlined
def add_rows(r: Raising, node: int, tally: Array) -> tuple[float, float]:
    """Adds the node's rows to a tally. Returns the tally's weight and its errors as a leaf."""
    for i in range(r.spans[node, START], r.spans[node, END]):
        tally[r.classes[r.rows[i]]] += r.weights[i]
    weight, heaviest = 0.0, 0.0
    for c in range(len(tally)):
        weight += tally[c]
        heaviest = max(heaviest, tally[c])
    return weight, weight - heaviest


@helper
def deal(r: Raising, node: int) -> bool:
    """Gives each child a stretch of the node's rows. False if there is no room.

    Whole rows are put back in the node's own stretch. Shared rows need new space, and their
    shares are worked out afresh from the rows at hand.
    """
    start, end, free = r.spans[node, START], r.spans[node, END], r.spans[node, FREE]
    child, branches = int(r.routes.links[4 * node + 3]), r.routes.n_children[node]
    at = int(r.routes.links[4 * node + 2]) * r.cells.column_step
    for b in range(branches):
        r.cursor[b], r.shares[b] = 0, 0.0
    for i in range(start, end):
        r.branch[i] = branch_of(r.routes, node, r.cells.values[at + r.rows[i] * r.cells.row_step])
    gaps, known = 0, 0.0
    for i in range(start, end):
        if r.branch[i] < 0:
            gaps += 1
        else:
            r.cursor[r.branch[i]] += 1
            r.shares[r.branch[i]] += r.weights[i]
            known += r.weights[i]
    top = free
    for b in range(branches):
        r.shares[b] = r.shares[b] / known if known > 0.0 else 1.0 / branches
        size = r.cursor[b] + (gaps if r.shares[b] > 0.0 else 0)
        r.cursor[b] = top
        top += size
    if top > len(r.rows):
        return False

    shift = 0 if gaps else start - free
    for b in range(branches):
        span = r.spans[child + b]
        span[START] = r.cursor[b] + shift
        span[END] = (r.cursor[b + 1] if b + 1 < branches else top) + shift
        span[FREE], span[OPENED] = top if gaps else free, 0
    for i in range(start, end):
        shared = r.branch[i] < 0
        for b in range(0 if shared else r.branch[i], branches if shared else r.branch[i] + 1):
            if not shared or r.shares[b] > 0.0:
                r.rows[r.cursor[b]] = r.rows[i]
                r.weights[r.cursor[b]] = r.weights[i] * (r.shares[b] if shared else 1.0)
                r.cursor[b] += 1
    if not gaps:
        for i in range(free, top):
            r.rows[i + shift], r.weights[i + shift] = r.rows[i], r.weights[i]
    return True


@inlined
def errors_if_raised(r: Raising, node: int, heaviest: int) -> float:
    """The estimate for a child's subtree with all of the node's rows; -1 if there is no room.

    Whole rows that are in the subtree already stay in their leaves, so only the others are sent.
    """
    start, end, free = r.spans[node, START], r.spans[node, END], r.spans[node, FREE]
    if free + end - start > len(r.rows):
        return -1.0
    skip_from, skip_to = r.spans[heaviest, START], r.spans[heaviest, END]
    top = free
    for i in range(start, end):
        if not (r.whole_rows and skip_from <= i < skip_to):
            r.rows[top], r.weights[top] = r.rows[i], r.weights[i]
            top += 1
    r.spans[heaviest, START], r.spans[heaviest, END], r.spans[heaviest, FREE] = free, top, top
    total, height = 0.0, r.state[0] + 1
    r.stack[height - 1] = heaviest
    while height > r.state[0] and total >= 0.0:
        height -= 1
        below = r.stack[height]
        if r.spans[below, START] == r.spans[below, END]:
            total += r.estimate[below] if r.whole_rows else 0.0
        elif r.routes.n_children[below] == 0:
            for c in range(len(r.scratch)):
                r.scratch[c] = r.tally[below, c] if r.whole_rows else 0.0
            weight, errors = add_rows(r, below, r.scratch)
            total += estimated_errors(weight, errors, r.confidence, r.z)
        elif deal(r, below):
            for b in range(r.routes.n_children[below]):
                r.stack[height] = r.routes.links[4 * below + 3] + b
                height += 1
        else:
            total = -1.0
    r.spans[heaviest, START], r.spans[heaviest, END] = skip_from, skip_to
    return total


@Kernel
def prune_by_error(r: Raising, budget: int) -> bool:
    """Prunes until the stack is empty or `budget` rows are handled. False if it needs room."""
    routes, state = r.routes, r.state
    while state[0] > 0 and budget > 0:
        if state[1] == len(r.log):
            return False
        node = r.stack[state[0] - 1]
        child, branches = int(routes.links[4 * node + 3]), routes.n_children[node]
        budget -= r.spans[node, END] - r.spans[node, START]
        if branches and not r.spans[node, OPENED]:
            if not deal(r, node):
                return False
            r.spans[node, OPENED] = 1
            for b in range(branches):
                r.stack[state[0]] = child + branches - 1 - b
                state[0] += 1
            continue

        as_it_is, heaviest = 0.0, child
        for c in range(r.tally.shape[1]):
            r.tally[node, c] = 0.0
        weight, errors = add_rows(r, node, r.tally[node])
        routes.weight[node] = weight
        as_leaf = estimated_errors(weight, errors, r.confidence, r.z)
        as_raised, verdict = as_leaf, LEAF
        if branches:
            for other in range(child, child + branches):
                as_it_is += r.estimate[other]
                if routes.weight[other] > routes.weight[heaviest] - EQUAL:  # the last on a tie
                    heaviest = other
            if routes.n_children[heaviest]:
                as_raised = errors_if_raised(r, node, heaviest)
            if as_raised < 0.0:
                return False
            verdict = KEPT
            if as_leaf < min(as_it_is, as_raised) + SLACK + EQUAL:
                verdict = CUT
            elif as_raised < as_it_is + SLACK + EQUAL:
                verdict = RAISED

        entry = r.log[state[1]]
        state[1] += 1
        entry[VERDICT], entry[SOURCE], entry[HEAVIEST] = verdict, r.source[node], r.source[heaviest]
        entry[WEIGHT], entry[ERRORS] = weight, errors
        entry[AS_LEAF], entry[AS_IT_IS], entry[AS_RAISED] = as_leaf, as_it_is, as_raised
        if verdict == RAISED:  # it takes the child's test and children, and is pruned again
            routes.limits[2 * node] = routes.limits[2 * heaviest]
            routes.links[4 * node + 2] = routes.links[4 * heaviest + 2]
            routes.links[4 * node + 3] = routes.links[4 * heaviest + 3]
            routes.n_children[node] = routes.n_children[heaviest]
            routes.subset[node] = routes.subset[heaviest]
            routes.gap_branch[node] = routes.gap_branch[heaviest]
            r.source[node], r.spans[node, OPENED] = r.source[heaviest], 0
            continue
        if verdict == CUT:
            routes.n_children[node] = 0
        r.estimate[node] = as_it_is if verdict == KEPT else as_leaf
        state[0] -= 1
    return True
