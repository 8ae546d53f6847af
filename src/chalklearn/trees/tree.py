"""A finished tree: flat arrays in breadth-first order, and what follows from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from chalklearn.trees.kernels.layout import PRUNED, Array, Nodes
from chalklearn.trees.kernels.routing import Routes

DTYPES = Nodes._make(["i4", "i4", "i4", "f8", "f8", "i4", "i1", "?", "i1", "f8", "f8", "f8"])
TIE = 1e-9  # class shares this close are equal


def blank_nodes(count: int, classes: int) -> Nodes:
    nodes = Nodes(*(np.zeros(count, dtype) for dtype in DTYPES))
    return nodes._replace(value=np.zeros((count, classes)))


def lengthened(array: Array, length: int) -> Array:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def likeliest(shares: Array, class_order: Array) -> Array:
    """For each row of class shares, the class with the most; a tie goes by `class_order`."""
    ordered = shares[:, class_order]
    return class_order[np.argmax(ordered >= ordered.max(axis=1, keepdims=True) - TIE, axis=1)]


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root. `number` names each node as in the grown tree, from 1, whatever is
    pruned later. `threshold` is NaN for a test of categories, and ∞ where only gaps go right.
    """

    nodes: Nodes
    threshold: Array
    number: Array
    subsets: Array
    class_order: Array

    def __len__(self) -> int:
        return len(self.number)

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out what is cached: the two views in `routes` would come apart."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def is_regression(self) -> bool:
        return len(self.class_order) == 0

    @cached_property
    def is_leaf(self) -> Array:
        return self.nodes.n_children == 0

    @cached_property
    def parent(self) -> Array:
        return np.append(-1, np.repeat(np.arange(len(self)), self.nodes.n_children))

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes of each depth."""
        levels = [slice(0, 1)]
        while (end := levels[-1].stop) < len(self):
            levels.append(slice(end, end + int(self.nodes.n_children[levels[-1]].sum())))
        return levels

    @cached_property
    def outputs(self) -> Array:
        """Each node's class shares, or its mean. A branch with no rows has its parent's."""
        if self.is_regression:
            return self.nodes.value
        source = np.where(self.nodes.weight > 0, np.arange(len(self)), self.parent)
        return self.nodes.value[source] / self.nodes.weight[source, None]

    @cached_property
    def answers(self) -> Array:
        """Each node's class, or its mean."""
        if self.is_regression:
            return self.outputs[:, 0]
        return likeliest(self.outputs, self.class_order)

    @cached_property
    def errors(self) -> Array:
        """Each node's training errors as a leaf: the weight outside its class."""
        others = np.arange(len(self.class_order)) != self.answers[:, None]
        return np.sum(self.nodes.value, axis=1, where=others)

    @cached_property
    def routes(self) -> Routes:
        return self.new_routes()

    def new_routes(self) -> Routes:
        nodes = self.nodes
        limits = np.empty((len(self), 2))
        links = limits.view(np.int32)
        limits[:, 0] = np.where(self.is_leaf, np.inf, self.threshold)
        links[:, 2] = np.where(self.is_leaf, 0, nodes.column)
        links[:, 3] = np.where(self.is_leaf, np.arange(len(self), dtype=np.int32), nodes.child)
        rest = nodes.n_children, nodes.subset, nodes.gap_branch, self.subsets, nodes.weight
        return Routes(limits.ravel(), links.ravel(), *(np.array(array) for array in rest))

    def children(self, node: int) -> range:
        child = int(self.nodes.child[node])
        return range(child, child + int(self.nodes.n_children[node]))

    def path(self, node: int) -> list[int]:
        """From the root to the node."""
        path = [node]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def depth_first(self) -> Iterator[int]:
        stack = [0]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(self.children(node)))

    def over_children(self, values: Array, level: slice = slice(None)) -> tuple[Array, Array]:
        """The inner nodes of a level (or of the tree), and the sum of each one's children."""
        inner = np.flatnonzero(~self.is_leaf[level]) + (level.start or 0)
        if not len(inner):
            return inner, values[:0]
        end = self.children(inner[-1]).stop
        return inner, np.add.reduceat(values[:end], self.nodes.child[inner])

    def over_leaves(self, values: Array) -> Array:
        """For each node, the sum of the values of the leaves under it."""
        sums = np.array(values, np.float64)
        for level in reversed(self.levels):
            inner, below = self.over_children(sums, level)
            sums[inner] = below
        return sums

    def importances(self, columns: int) -> Array:
        """Each column's share of the drop in weight × impurity, over all the tests."""
        mass = self.nodes.weight * self.nodes.impurity
        inner, below = self.over_children(mass)
        drops = np.bincount(self.nodes.column[inner], np.maximum(mass[inner] - below, 0), columns)
        return drops / (drops.sum() or 1.0)

    def same_as(self, other: "Tree") -> bool:
        """Whether both have the same tests in the same places."""
        return (
            np.array_equal(self.number, other.number)
            and np.array_equal(self.routes.links, other.routes.links)
            and np.array_equal(self.answers, other.answers)
        )

    def survivors(self, cut: Array) -> Array:
        """Which nodes are under no node that is `cut`."""
        alive = np.ones(len(self), bool)
        for level in self.levels[1:]:
            parents = self.parent[level]
            alive[level] = alive[parents] & ~cut[parents]
        return alive

    def pruned(self, cut: Array) -> "Tree":
        """The tree with a leaf in place of each node that is `cut`."""
        cut = cut & ~self.is_leaf
        nodes = self.nodes._replace(
            n_children=np.where(cut, 0, self.nodes.n_children),
            stop=np.where(cut, np.int8(PRUNED), self.nodes.stop),
        )
        return replace(self, nodes=nodes).tidied()

    def tidied(self) -> "Tree":
        """Just the nodes that the root leads to, in breadth-first order."""
        order = breadth_first(self.nodes.child, self.nodes.n_children)
        nodes = relinked(Nodes(*(array[order] for array in self.nodes)))
        return replace(
            self, nodes=nodes, threshold=self.threshold[order], number=self.number[order]
        )


def first_children(n_children: Array) -> Array:
    """In breadth-first order, the children come in the order of their parents."""
    return np.cumsum(n_children, dtype=np.int32) - n_children + np.int32(1)


def relinked(nodes: Nodes) -> Nodes:
    return nodes._replace(child=first_children(nodes.n_children))


def breadth_first(child: Array, n_children: Array, stands_for: Array | None = None) -> Array:
    """The nodes that node 0 leads to. `stands_for` maps each to the one that takes its place."""
    levels = []
    level = np.zeros(1, np.intp)
    while len(level):
        level = level if stands_for is None else stands_for.take(level)
        levels.append(level)
        counts = n_children.take(level)
        level = np.repeat(child.take(level) - (np.cumsum(counts) - counts), counts)
        level += np.arange(len(level))
    return np.concatenate(levels)
