"""Impurity and gain, from tallies.

A tally is each class's weight, or for regression the one sum Σ w·(y − mean of the node).
All three criteria have a *purity* P that adds up over branches, such that

    gain = (Σ P(branch) − P(all)) / weight of the node.

For Gini and squared error P = Σ c² / n, and for entropy P = Σ c·log₂ c − n·log₂ n,
where c runs over the tally and n is the weight.
"""

import math

from chalklearn.compute import helper, inlined
from chalklearn.trees.kernels.layout import (
    ENTROPY,
    Array,
)


@inlined
def x_log_x(x: float) -> float:
    """x·log₂ x, which tends to 0 at 0. A difference of sums may be a hair below 0."""
    return x * math.log2(x) if x > 0.0 else 0.0


@helper
def purity(criterion: int, tally: Array, weight: float) -> float:
    total = 0.0
    for c in range(len(tally)):
        total += x_log_x(tally[c]) if criterion == ENTROPY else tally[c] * tally[c]
    if criterion == ENTROPY:
        return total - x_log_x(weight)
    return total / weight if weight > 0.0 else 0.0


@inlined
def halves_purity(
    criterion: int, left: Array, left_weight: float, total: Array, weight: float, right: Array
) -> float:
    """P(left) + P(the rest). `right` is scratch space."""
    for c in range(len(left)):
        right[c] = total[c] - left[c]
    return purity(criterion, left, left_weight) + purity(criterion, right, weight - left_weight)


@helper
def class_impurity(criterion: int, tally: Array, weight: float) -> float:
    """Entropy −Σ p·log₂ p, or Gini Σ p·(1 − p), which is 1 − Σ p²."""
    total = 0.0
    for c in range(len(tally)):
        if tally[c] > 0.0:
            p = tally[c] / weight
            total += -x_log_x(p) if criterion == ENTROPY else p * (1.0 - p)
    return max(total, 0.0)


@inlined
def note(trace: Array, at: int, stream: int, gain: float, cut: int, variant: int) -> int:
    """Records one test that was tried, and returns the new length of the trace."""
    trace[at, 0] = stream
    trace[at, 1] = gain
    trace[at, 2] = cut
    trace[at, 3] = variant
    return at + 1
