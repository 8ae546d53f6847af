"""The sequence of cost-complexity pruning (Breiman et al., 1984)."""

import math

from chalklearn.compute import Kernel, inlined
from chalklearn.trees.kernels.layout import Array

# The columns of `sums`: for the subtree under each node, as it now stands.
LEAVES, COST, LOSS, STRENGTH, WEAKEST = range(5)
# The columns of `steps`: the cut, the subtree that it removed, and the whole tree after it.
NODE, ALPHA, CUT_LEAVES, CUT_COST, TREE_LEAVES, TREE_COST, TREE_LOSS = range(7)


@Kernel
def weakest_links(
    child: Array,
    n_children: Array,
    parent: Array,
    cost: Array,
    loss: Array,
    sums: Array,
    steps: Array,
) -> int:
    """Cuts the weakest link again and again, down to the root. Returns the number of steps.

    A node's strength is g = (its cost as a leaf − its subtree's cost) / (leaves − 1). Each node
    knows the least g beneath it, so finding the weakest and mending the sums take one path each.
    Step 0 is the whole tree. `loss` is each node's held-out loss as a leaf.
    """
    for node in range(len(child) - 1, -1, -1):
        add_up(node, child[node], n_children[node], cost, loss, sums)
    count, node, alpha = 0, -1, 0.0
    while True:
        step = steps[count]
        step[NODE], step[ALPHA] = node, alpha
        step[TREE_LEAVES], step[TREE_COST] = sums[0, LEAVES], sums[0, COST]
        step[TREE_LOSS] = sums[0, LOSS]
        count += 1
        if sums[0, LEAVES] == 1:
            return count
        weakest = sums[0, WEAKEST]
        if weakest > alpha * (1.0 + 1e-9) + 1e-15 * cost[0]:  # else equal but for rounding
            alpha = weakest
        node = 0
        while sums[node, STRENGTH] > weakest:
            node = child[node]
            while sums[node, WEAKEST] > weakest:
                node += 1
        steps[count, CUT_LEAVES], steps[count, CUT_COST] = sums[node, LEAVES], sums[node, COST]
        above, branches = node, 0
        while above >= 0:
            add_up(above, child[above], branches, cost, loss, sums)
            above = parent[above]
            branches = n_children[above]


@inlined
def add_up(node: int, child: int, branches: int, cost: Array, loss: Array, sums: Array) -> None:
    leaves, below_cost, below_loss = 1.0, cost[node], loss[node]
    strength = weakest = math.inf
    if branches:
        leaves, below_cost, below_loss = 0.0, 0.0, 0.0
        for other in range(child, child + branches):
            leaves += sums[other, LEAVES]
            below_cost += sums[other, COST]
            below_loss += sums[other, LOSS]
            weakest = min(weakest, sums[other, WEAKEST])
        strength = (cost[node] - below_cost) / (leaves - 1.0)
    sums[node, LEAVES], sums[node, COST], sums[node, LOSS] = leaves, below_cost, below_loss
    sums[node, STRENGTH], sums[node, WEAKEST] = strength, min(weakest, strength)
