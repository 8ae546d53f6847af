"""From the parts that the threads grew to one tree, with its thresholds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chalklearn.compute import Workers
from chalklearn.trees.kernels.layout import Array, Nodes
from chalklearn.trees.tree import Tree, breadth_first, first_children

POWERS_OF_TEN = np.array([float(10**n) for n in range(23)])  # all that float64 holds exactly


class Part(NamedTuple):
    """Subtrees, roots first, and the nodes of the first part whose places the roots take."""

    places: Sequence[int]
    nodes: Nodes
    threshold: Array
    subsets: Array


def finished_part(places: Sequence[int], nodes: Nodes, subsets: Array, matrix: Array) -> Part:
    """Puts values in place of the rows beside each cut. Beyond the last value there is ∞."""
    threshold = np.where(nodes.n_children, nodes.low, np.nan)
    cuts = (threshold == threshold).nonzero()[0]
    rows = np.array([nodes.low.take(cuts), nodes.high.take(cuts)], np.intp)
    low, high = np.fmin(matrix[rows, nodes.column.take(cuts)], np.inf) + 0.0
    nodes.low[cuts], nodes.high[cuts] = low, high
    threshold[cuts] = midpoints(low, high)
    return Part(places, nodes, threshold, subsets)


def join_parts(parts: Sequence[Part], class_order: Array, workers: Workers) -> Tree:
    """Breadth-first order makes the result the same however the work was shared."""
    stands_for = np.arange(sum(len(part.threshold) for part in parts))
    n_nodes, n_bytes = len(parts[0].threshold), len(parts[0].subsets)
    for places, nodes, threshold, subsets in parts[1:]:
        stands_for.put(places, n_nodes + np.arange(len(places)))
        nodes.child[:] += n_nodes
        if n_bytes:
            nodes.subset[nodes.subset >= 0] += n_bytes
        n_nodes, n_bytes = n_nodes + len(threshold), n_bytes + len(subsets)

    pieces = list(zip(*((*part.nodes, part.threshold) for part in parts), strict=True))
    n_children, child = map(_joined, pieces[:2])
    order = breadth_first(child, n_children, stands_for)
    del child, n_children, stands_for
    *fields, threshold = workers.map(lambda each: _joined(each).take(order, axis=0), pieces)
    nodes = Nodes._make(fields)
    nodes.child[:] = first_children(nodes.n_children)
    number = np.arange(1, len(order) + 1, dtype=np.int32)
    return Tree(nodes, threshold, number, np.concatenate([p.subsets for p in parts]), class_order)


def _joined(arrays: Sequence[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def midpoints(low: Array, high: Array) -> Array:
    """Half-way as a person would type it: (0.002 + 0.003) / 2 is 0.0025, not 0.00249…96.

    Each is at least `low` and below `high`, even where those are neighbouring floats.
    """
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        bits = np.frexp(np.maximum(np.abs(low), np.abs(high)))[1]
        scale = POWERS_OF_TEN.take(13 - bits * 3 // 10, mode="clip")  # about 13 digits are kept
        typed = np.rint(middle * scale) / scale
        is_noise = np.abs(typed - middle) < (high - low) * 1e-6
        middle = np.where(is_noise, typed, middle)
    return np.where((low <= middle) & (middle < high) | np.isinf(high), middle, low)
