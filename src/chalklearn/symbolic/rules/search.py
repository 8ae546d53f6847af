"""The next condition of a rule: every candidate's FOIL gain, and the winner."""

import math
from typing import NamedTuple

import numpy as np

from chalklearn.symbolic.rules.conditions import ABOVE, EQUAL, Test, threshold
from chalklearn.symbolic.rules.examples import GAP, Examples, Sample, Tally
from chalklearn.table.intake import Array

TIE = 1e-9  # gains that differ by less than this share of the positive weight differ by rounding
SPARSE = 6  # with so many levels for each cell, sorting the cells is quicker than counting


class Choice(NamedTuple):
    """A condition, what the rule covers with it, and its gain."""

    test: Test
    covered: Tally
    gain: float


class Scope(NamedTuple):
    """The columns to search, and for each the levels between which it may be cut."""

    columns: Array
    lowest: Array | None = None
    highest: Array | None = None


def foil_gain(p: Array, n: Array, before: Tally, least: float) -> Array:
    """p (log₂ p/(p + n) − log₂ P/(P + N)), or −∞ where p is under `least`."""
    enough = p >= least * (1 - TIE)
    p = np.where(enough, p, 1.0)
    gain = p * (np.log2(p / (p + np.maximum(n, 0))) - math.log2(before.p / (before.p + before.n)))
    return np.where(enough, gain, -np.inf)


class Candidates:
    """Two conditions for each value that the sample has in each column: up to it, and above it.
    For a category, the first is that it is equal, and the second covers nothing.

    `column` and `level` have one entry a value. `p`, `n` and `gain` have two, side by side, so
    the candidates stand in the order in which they win ties.
    """

    def __init__(
        self, examples: Examples, sample: Sample, before: Tally, least: float, scope: Scope
    ) -> None:
        self._examples, self._sample, self._before = examples, sample, before
        self._tie = TIE * before.p
        place, self.level, weights = _weights_by_value(examples, sample, scope)
        self.column = scope.columns[place]
        running = np.zeros((2, len(place) + 1))
        weights.cumsum(axis=1, out=running[:, 1:])
        edges = running[:, place.searchsorted(np.arange(len(scope.columns) + 1))]
        covered = np.empty((2, len(place), 2))
        is_category = examples.is_categorical[self.column]
        up_to = running[:, 1:] - edges.take(place, axis=1)
        covered[:, :, 0] = np.where(is_category, weights, up_to)
        covered[:, :, 1] = np.where(is_category, 0, edges.take(place + 1, axis=1) - running[:, 1:])
        self.n, self.p = covered.reshape(2, -1)
        self.gain = foil_gain(self.p, self.n, before, least)

    def winner(self) -> Choice | None:
        """The first of the greatest gain, if any gains."""
        if not len(self.gain) or self.gain.max() <= self._tie:
            return None
        return self._choice(self._first_best(0, len(self.gain)))

    def leaders(self, count: int) -> list[Choice]:
        """The best few, the winner first. A column of numbers offers its best cut of each sign."""
        offered: list[int] = []
        for j in np.unique(self.column):
            start, end = (2 * self.column.searchsorted([j, j + 1])).tolist()
            if self._examples.is_categorical[j]:
                offered += range(start, end, 2)
            else:
                offered += sorted(self._first_best(start + sign, end, 2) for sign in (0, 1))
        left, chosen = np.array(offered, int), list[Choice]()
        narrows = self.p[left] + self.n[left] < sum(self._before) - self._tie / 2
        left = left[narrows & (self.gain[left] > -np.inf)]
        while len(left) and len(chosen) < count:
            best = np.argmax(self.gain[left] >= self.gain[left].max() - self._tie)
            chosen.append(self._choice(int(left[best])))
            left = np.delete(left, best)
        return chosen

    def _first_best(self, start: int, end: int, step: int = 1) -> int:
        gains = self.gain[start:end:step]
        return start + step * int((gains >= gains.max() - self._tie).argmax())

    def _choice(self, index: int) -> Choice:
        examples, (entry, sign) = self._examples, divmod(index, 2)
        j = int(self.column[entry])
        value = float(examples.values[j][self.level[entry]])
        if examples.is_categorical[j]:
            sign = EQUAL
        else:
            cells = examples.cells[j][self._sample.rows]
            higher = cells[cells > value]
            if len(higher):
                value = float(cells[cells <= value].max())
                value = threshold(examples.schema.columns[j], value, float(higher.min()))
            elif sign != ABOVE:  # it shuts out only the gaps
                value = float(examples.values[j][-1])
        covered = Tally(float(self.p[index]), max(float(self.n[index]), 0.0))
        return Choice(Test(j, sign, value), covered, float(self.gain[index]))


def _weights_by_value(
    examples: Examples, sample: Sample, scope: Scope
) -> tuple[Array, Array, Array]:
    """For each value in the sample: its column's place in the scope, its level, and in an array
    of the shape (2, values) its negative and its positive weight.

    All the columns are counted in one pass, each in its own stretch of slots. A column's first
    slot is for its gaps. Values beyond the scope count as the nearest within it.
    """
    if scope.lowest is None or scope.highest is None:
        levels = examples.levels.take(sample.rows, axis=1)
        sizes, skipped = examples.n_levels, np.zeros_like(scope.columns)
    else:
        levels = np.array([examples.levels[j][sample.rows] for j in scope.columns])
        skipped = scope.lowest - 1
        sizes = scope.highest - skipped + 1
        within = np.clip(levels - skipped[:, None], 1, sizes[:, None] - 1)
        levels = within * (levels != GAP)
    starts = sizes.cumsum() - sizes
    slots, count = levels + starts[:, None], int(sizes.sum())
    found = None
    if count > SPARSE * slots.size:
        found, slots = np.unique(slots, return_inverse=True)
        count = len(found)
    slots += count * sample.is_positive
    repeated = np.concatenate([sample.weight] * len(slots))
    weights = np.bincount(slots.ravel(), repeated, 2 * count).reshape(2, count)
    used = (weights[0] + weights[1] > 0).nonzero()[0]
    found = used if found is None else found[used]
    place = starts.searchsorted(found, "right") - 1
    level = found - starts[place]
    known = (level != GAP).nonzero()[0]
    place = place[known]
    return place, level[known] + skipped[place], weights.take(used[known], axis=1)
