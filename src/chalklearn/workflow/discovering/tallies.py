"""The counts behind a rule, and what they make it worth. Every function broadcasts."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from chalklearn.symbolic.rules.conditions import Test
from chalklearn.table.intake import Array
from chalklearn.workflow.discovering.ground import LEAST_ROWS

BETTER = (
    1.15  # how much stronger than its parents a rule must be, to be credited with its whole effect
)


class Count(NamedTuple):
    """Some rows, and how many of them have the outcome."""

    rows: Any
    hits: Any

    @property
    def share(self) -> Any:
        return self.hits / np.maximum(self.rows, 1)


class Tally(NamedTuple):
    """Among the rows with no gap in the rule's columns: `everyone`, those that it covers, and those
    that each of its `parents` covers. A parent is the rule without one condition.
    """

    everyone: Count
    own: Count
    parents: Sequence[Count]

    def z(self) -> Any:
        """By how many standard errors its least needed condition raises the outcome's share."""
        each = (phi(self.own, parent) * np.sqrt(parent.rows) for parent in self.parents)
        return np.where(self.own.hits >= LEAST_ROWS, reduce(np.minimum, each), 0.0)

    def strength(self) -> Any:
        """Its φ; or only what its least needed condition adds, if a parent is about as strong."""
        whole = phi(self.own, self.everyone)
        rival = reduce(np.maximum, (phi(parent, self.everyone) for parent in self.parents))
        added = self.z() / np.sqrt(np.maximum(self.everyone.rows, 1))
        return np.where(whole > BETTER * rival, whole, np.minimum(whole, added))


def phi(part: Count, whole: Count) -> Any:
    """The correlation between being in the part and having the outcome.

    It is the gap between the two shares, times √(c(1 − c) / b(1 − b)) for a coverage c and a base
    share b: an effect, weighted by how many rows it concerns.
    """
    spread = part.rows * (whole.rows - part.rows) * 1.0 * whole.hits * (whole.rows - whole.hits)
    excess = part.hits * 1.0 * whole.rows - part.rows * 1.0 * whole.hits
    return excess / np.sqrt(np.maximum(spread, 1))


def least_z(tried: float) -> float:
    """A little under the largest z that so many rules would reach by chance. The held-out rows
    decide; this only spares them rules that have no hope.
    """
    return max(2.5, float(np.sqrt(2 * np.log(tried))) - 1.5)


def news(base: Any) -> Any:
    """The weight of an outcome with this share of all rows: a usual one says less than a rare."""
    return np.sqrt(np.minimum(1, 2 - 2 * base))


class Bits:
    """For each test, the rows that pass it, 64 to a word."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = np.asfortranarray(matrix)
        self._found: dict[Test | int, Array] = {}

    def of(self, test: Test) -> Array:
        if test not in self._found:
            self._found[test] = _packed(test.passes(self.matrix[:, test.column]))
        return self._found[test]

    def known(self, column: int) -> Array:
        if column not in self._found:
            self._found[column] = _packed(~np.isnan(self.matrix[:, column]))
        return self._found[column]

    def tally(self, places: Sequence[Test | Sequence[Test]]) -> Tally:
        """The last place is the outcome. A place may hold a list of tests, to try each there."""
        masks, knowns = [], []
        for place in places:
            tests = [place] if isinstance(place, Test) else place
            masks.append(np.array([self.of(test) for test in tests]))
            knowns.append(np.array([self.known(test.column) for test in tests]))
        *conditions, outcome = masks
        known = reduce(np.bitwise_and, knowns)

        def count(parts: Sequence[Array]) -> Count:
            rows = reduce(np.bitwise_and, parts, known)
            return Count(
                *(np.bitwise_count(each).sum(-1, np.int64) for each in (rows, rows & outcome))
            )

        parents = [count(conditions[:j] + conditions[j + 1 :]) for j in range(len(conditions))]
        return Tally(count([]), count(conditions), parents)


def _packed(flags: Array) -> Array:
    return np.packbits(np.pad(flags, (0, -len(flags) % 64))).view(np.uint64)
