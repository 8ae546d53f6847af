"""Fisher's algorithm: each row goes down the hierarchy, and at each concept the operator with the
highest category utility is applied.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from chalklearn.discovery.cobweb.tallies import Scorer, first_best, utility
from chalklearn.table.intake import Array

Operator = Literal["add", "create", "merge", "split"]
NAMED_ROWS = 5


@dataclass(eq=False)
class Concept:
    """`rows` has the numbers of its first few rows, by which a working names it."""

    tally: Array
    rows: tuple[int, ...] = ()
    children: list["Concept"] = field(default_factory=list)

    def copy(self) -> "Concept":
        """As it is now, without its children."""
        return Concept(self.tally, self.rows)


class Option(NamedTuple):
    """An operator, the places of the children that it acts on, and the G of each class after."""

    operator: Operator
    places: tuple[int, ...]
    parts: list[float]
    utility: float


class Step(NamedTuple):
    """One choice, at a concept as it was before the row came. `whole` is its G with the row.

    A leaf has one option, to divide. If it does not, `chosen` is None and the row just joins it.
    """

    row: int
    depth: int
    concept: Concept
    children: list[Concept]
    whole: float
    options: list[Option]
    chosen: int | None


@dataclass
class Grower:
    score: Scorer
    max_depth: int | None
    record: Callable[[Step], None] | None = None

    def insert(self, root: Concept, tally: Array, number: int) -> None:
        row, node, depth = Concept(tally, (number,)), root, 0
        if not root.tally[0]:
            root.tally, root.rows = row.tally, row.rows
            return
        while True:
            after = self._joined(node, row)
            if depth == self.max_depth:  # a merge above may have pushed its children too deep
                node.children, following = [], None
            elif node.children:
                following = self._place(node, after, row, depth)
            else:
                following = self._divide(node, after, row, depth)
            node.tally, node.rows = after.tally, after.rows
            if following is None:
                return
            node, depth = following, depth + 1

    def _joined(self, a: Concept, b: Concept) -> Concept:
        rows = tuple(sorted(a.rows + b.rows)[:NAMED_ROWS])
        return Concept(self.score.layout.added(a.tally, b.tally), rows)

    def _divide(self, leaf: Concept, after: Concept, row: Concept, depth: int) -> Concept | None:
        """A leaf and a row that differs from it become two children."""
        *parts, whole = self.score(np.array([leaf.tally, row.tally, after.tally])).tolist()
        option = Option("create", (), parts, utility(parts, whole, after.tally[0]))
        differs = sum(parts) - whole > 1e-11 * whole
        self._note(leaf, row, depth, whole, [option], 0 if differs else None)
        if differs:
            leaf.children = [leaf.copy(), row]
        return None

    def _place(self, node: Concept, after: Concept, row: Concept, depth: int) -> Concept | None:
        """Applies the best operator, and gives the child that the row goes on to, if any."""
        while True:
            whole, options = self._options(node.children, after, row)
            utilities = np.array([option.utility for option in options])
            chosen = int(first_best(utilities, whole / after.tally[0]))
            self._note(node, row, depth, whole, options, chosen)
            operator, places, *_ = options[chosen]
            children = node.children
            if operator == "add":
                return children[places[0]]
            if operator == "create":
                children.append(row)
                return None
            if operator == "merge":
                first, second = sorted(places)
                merged = self._joined(children[first], children[second])
                merged.children = [children[first], children.pop(second)]
                children[first] = merged
                return merged
            children[places[0] : places[0] + 1] = children[places[0]].children

    def _options(
        self, children: list[Concept], after: Concept, row: Concept
    ) -> tuple[float, list[Option]]:
        """In the order in which they win ties: add to each child, create, merge, split."""
        added, count = self.score.layout.added, len(children)
        stack = np.array([child.tally for child in children])
        grown = added(stack, row.tally)
        scores = self.score(np.vstack([stack, grown, row.tally, after.tally])).tolist()
        now, then, (alone, whole) = scores[:count], scores[count:-2], scores[-2:]
        classes: list[tuple[Operator, tuple[int, ...], list[float]]] = [
            ("add", (k,), [*now[:k], then[k], *now[k + 1 :]]) for k in range(count)
        ]
        classes.append(("create", (), [*now, alone]))
        gains = np.subtract(then, now)
        best = int(first_best(gains, whole))
        if count > 2:  # merging the only two would change nothing
            second = int(first_best(np.where(np.arange(count) == best, -np.inf, gains), whole))
            rest = [g for k, g in enumerate(now) if k not in (best, second)]
            merged = float(self.score(added(grown[best], stack[second])))
            classes.append(("merge", (best, second), [merged, *rest]))
        if below := children[best].children:
            lower = np.array([child.tally for child in below])
            low_now, low_then = self.score(np.array([lower, added(lower, row.tally)])).tolist()
            now, then = (
                [*a[:best], *b, *a[best + 1 :]] for a, b in ((now, low_now), (then, low_then))
            )
            host = int(first_best(np.subtract(then, now), whole))
            classes.append(("split", (best,), [*now[:host], then[host], *now[host + 1 :]]))
        rows = float(after.tally[0])
        return whole, [Option(*each, utility(each[2], whole, rows)) for each in classes]

    def _note(
        self,
        node: Concept,
        row: Concept,
        depth: int,
        whole: float,
        options: list[Option],
        chosen: int | None,
    ) -> None:
        if self.record:
            children = [child.copy() for child in node.children]
            self.record(Step(row.rows[0], depth, node.copy(), children, whole, options, chosen))
