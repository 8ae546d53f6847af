"""A decision tree of any depth, as expressions that are only a few levels deep.

SQLite stops at about twenty nested CASEs. So the largest branch of each test is not nested, but
continues the list of its parent's WHENs. Any other has at most half of the leaves, which keeps
both the nesting and the recursion here within log₂(leaves).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chalklearn.language import ChalkError
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.trees.tree import TIE, Tree
from chalklearn.workflow.sql.answers import class_values, likeliest
from chalklearn.workflow.sql.dialects import chained
from chalklearn.workflow.sql.inputs import Inputs, block, check_length, gathered

MOST_LEAVES = 20_000
MOST_SHARING_LEAVES = 5_000  # with fractional rows, each leaf is also a term of a sum
MOST_NESTING = 8
PARTS = 16  # a sum over the leaves is divided into at least so many smaller sums


@dataclass(frozen=True)
class Range:
    """What a path asks of one column, and the share of a row that follows it if that is a gap."""

    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] | None = None
    share: float = 1.0


class TreeWriter:
    def __init__(self, tree: Tree, heading: Heading, inputs: Inputs) -> None:
        self.tree, self.heading, self.inputs, self.dialect = tree, heading, inputs, inputs.dialect
        self.leaves = tree.over_leaves(tree.is_leaf)
        self.shares_gaps = (tree.nodes.gap_branch[~tree.is_leaf] < 0).any()
        limit = MOST_SHARING_LEAVES if self.shares_gaps else MOST_LEAVES
        if (count := int(self.leaves[0])) > limit:
            raise ChalkError("workflow.sql_many_leaves", count=count, limit=limit)
        self._parts: dict[int, list[tuple[int, list[str], list[str]]]] = {}

    def prediction(self) -> str:
        """The way down gives NULL at a gap that has to be shared. Only then are shares summed."""
        tree = self.tree
        if not self.shares_gaps:
            return self._descent(0, 0)
        scores = (self._share(0, tree.over_leaves(each * tree.is_leaf)) for each in tree.outputs.T)
        blended = likeliest(scores, self.heading, tree.class_order, self.dialect, TIE)
        return block("COALESCE(", [f"{self._descent(0, 0)},", blended], ")")

    @cached_property
    def _answers(self) -> list[str]:
        if self.tree.is_regression:
            return list(map(self.dialect.number, self.tree.answers))
        values = class_values(self.heading, self.dialect)
        return [values[answer] for answer in self.tree.answers]

    def _descent(self, top: int, nesting: int) -> str:
        """The answer of the leaf that a row reaches from `top`."""
        if self.tree.is_leaf[top]:
            return self._answers[top]
        return block("CASE", self._whens(top, nesting), "END")

    def _whens(self, top: int, nesting: int) -> Iterator[str]:
        # Past the limit, even the smaller branches stay in the list, behind their tests.
        stack: list[tuple[int, list[str]]] = [(top, [])]
        while stack:
            node, way = stack.pop()
            if self.tree.is_leaf[node] or (way and nesting < MOST_NESTING):
                start = f"WHEN {' AND '.join(way)} THEN" if way else "ELSE"
                yield f"{start} {self._descent(node, nesting + 1)}"
                continue
            if self.tree.nodes.gap_branch[node] < 0:
                is_gap = f"{self.inputs[self._column(node)]} IS NULL"
                yield f"WHEN {' AND '.join([*way, is_gap])} THEN NULL"
            *others, largest = sorted(self.tree.children(node), key=self.leaves.__getitem__)
            stack.append((largest, way))
            stack += [(child, [*way, self._takes(child)]) for child in reversed(others)]

    def _takes(self, child: int) -> str:
        """Whether a row at its parent goes to this node."""
        node = self.tree.parent[child]
        j, step = self._column(node), self._narrowed(Range(), child)
        test = self._within(j, step)
        has_gaps = self.tree.nodes.gap_branch[node] == child - self.tree.nodes.child[node]
        return f"({test} OR {self.inputs[j]} IS NULL)" if has_gaps else test

    def _share(self, top: int, below: Array) -> str:
        """Σ over the leaves under `top`: the share of the row that gets there × its share of one
        class. `below` has that class's shares, summed over the leaves under each node.
        """
        if self.tree.is_leaf[top]:
            return self.dialect.number(below[top])
        return chained(gathered(self._addends(top, below)), "\n+ ") or self.dialect.number(0)

    def _addends(self, top: int, below: Array) -> Iterator[str]:
        for node, tests, factors in self._parts_of(top):
            if below[node]:
                inner = self._share(node, below)
                inner = inner if self.tree.is_leaf[node] else block("(", [inner], ")")
                product = chained([*factors, inner], " * ")
                yield f"CASE WHEN {chained(tests, ' AND ')} THEN {product} ELSE 0 END"

    def _parts_of(self, top: int) -> list[tuple[int, list[str], list[str]]]:
        """The first nodes under `top` that are small enough, each with the tests of whether any of
        a row gets there, and the factors of how much. A column has one of each, however often
        the path asks about it.
        """
        if top in self._parts:
            return self._parts[top]
        parts = self._parts[top] = []
        length = 0
        stack: list[tuple[int, dict[int, Range]]] = [(top, {})]
        while stack:
            node, asked = stack.pop()
            if self.tree.is_leaf[node] or self.leaves[node] * PARTS <= self.leaves[top]:
                false = self.dialect.truths[False]
                tests = [f"({self._within(j, r)}) IS NOT {false}" for j, r in asked.items()]
                check_length(length := length + sum(map(len, tests)))
                parts.append((node, tests, [self._factor(j, r) for j, r in asked.items()]))
                continue
            j = self._column(node)
            for child in reversed(self.tree.children(node)):
                stack.append((child, asked | {j: self._narrowed(asked.get(j, Range()), child)}))
        return parts

    def _factor(self, j: int, asked: Range) -> str:
        share = self.dialect.number(asked.share)
        return f"CASE WHEN {self.inputs[j]} IS NULL THEN {share} ELSE 1 END"

    def _column(self, node: int) -> int:
        return int(self.tree.nodes.column[node])

    def _narrowed(self, asked: Range, child: int) -> Range:
        """With the test that leads to `child`."""
        tree, nodes = self.tree, self.tree.nodes
        node = int(tree.parent[child])
        branch, threshold = child - nodes.child[node], float(tree.threshold[node])
        if nodes.gap_branch[node] < 0:
            share = nodes.weight[child] / nodes.weight[node]
        else:
            share = nodes.gap_branch[node] == branch
        asked = replace(asked, share=asked.share * float(share))
        if threshold == threshold:
            if branch:
                return replace(asked, low=max(asked.low, threshold))
            return replace(asked, high=min(asked.high, threshold))
        codes = frozenset({int(branch)})
        if nodes.subset[node] >= 0:
            count = len(self.heading.schema.columns[self._column(node)].categories)
            sides = np.unpackbits(
                tree.subsets[nodes.subset[node] :], count=count, bitorder="little"
            )
            codes = frozenset(np.flatnonzero(sides == branch).tolist())
        return replace(asked, codes=codes if asked.codes is None else codes & asked.codes)

    def _within(self, j: int, asked: Range) -> str:
        """True, false, or NULL for a gap."""
        value, threshold = self.inputs[j], self.dialect.threshold
        if asked.codes:
            return self.inputs.among(j, sorted(asked.codes))
        if asked.codes is not None or asked.low == math.inf:
            return f"{value} <> {value}"
        tests = [f"{value} > {threshold(asked.low)}"] if asked.low > -math.inf else []
        tests += [f"{value} <= {threshold(asked.high)}"] if asked.high < math.inf else []
        return " AND ".join(tests) or f"{value} = {value}"
