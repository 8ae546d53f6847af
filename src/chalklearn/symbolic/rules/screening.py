"""On a large table, ruling out most columns and cuts before the exact search.

Each column's values are gathered into a few bins. A cut at the edge of a bin has a known gain,
and the best of those is a floor. A cut inside a bin can at best take all of the bin's positives
and none of its negatives, which gives a ceiling. Only where the ceiling reaches the floor can the
winner lie, so screening changes the time and never the rules.
"""

from functools import cached_property

import numpy as np

from chalklearn.compute import Kernel, unsigned
from chalklearn.symbolic.rules.examples import GAP, Examples, Sample, Tally
from chalklearn.symbolic.rules.search import TIE, Scope, foil_gain
from chalklearn.table.intake import Array

BINS = 128  # the first is for gaps
FEWEST_ROWS = 600  # fewer are searched sooner than they are screened
SECONDS_A_CELL = 6e-8  # of the exact search
SEARCHES = 100  # of the whole table, as a low guess at the work of a fit


@Kernel
def fill_bins(bins: Array, rows: Array, weight: Array, is_positive: Array, totals: Array) -> None:
    """Adds each row's weight to totals[is positive, column, bin]. `bins` is (rows, columns)."""
    for i in range(len(rows)):
        row, kind, amount = unsigned(rows[i]), 1 if is_positive[i] else 0, weight[i]
        for j in range(bins.shape[1]):
            totals[unsigned(kind), unsigned(j), bins[row, unsigned(j)]] += amount


class Screen:
    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self.everything = Scope(np.arange(len(examples.levels)))
        if seconds := self._saving(len(examples.target)):
            fill_bins.expect(SEARCHES * seconds)

    def scope(self, sample: Sample, before: Tally, least: float) -> Scope:
        """Where the best condition may be. Everywhere, until the kernel is worth compiling."""
        examples, seconds = self._examples, self._saving(len(sample.rows))
        if not seconds or not (fill := fill_bins.tier(seconds)).is_compiled:
            return self.everything
        bins, firsts = self._bins
        totals = np.zeros((2, len(examples.levels), BINS))
        fill(bins, *sample, totals)
        own = totals[:, :, 1:]
        is_category = examples.is_categorical[:, None]
        rising = own.cumsum(axis=2)
        falling = rising[:, :, -1:] - rising + own
        n, p = np.where(is_category, own, np.stack([rising, falling])).swapaxes(0, 1)
        is_mixed = np.diff(firsts[:, 1:]) > 1
        at_edges = foil_gain(p, n, before, least)
        floor = np.where(is_category & is_mixed, 0, at_edges).max(initial=0)
        ceiling = foil_gain(p, n - own[0] * is_mixed, before, least).max(axis=0)
        is_open = ceiling >= floor - 4 * TIE * before.p
        columns = is_open.any(axis=1).nonzero()[0]
        if not len(columns):
            return self.everything
        is_open = (is_open | is_category)[columns]
        low, high = 1 + is_open.argmax(axis=1), BINS - is_open[:, ::-1].argmax(axis=1)
        # One more level on each side stands for all that lie beyond.
        last = np.maximum(examples.n_levels[columns] - 1, 1)
        lowest = np.clip(firsts[columns, low] - 1, 1, last)
        return Scope(columns, lowest, np.clip(firsts[columns, high], 1, last))

    def _saving(self, rows: int) -> float:
        """The seconds that screening may save on so many rows; 0 where it is not worth trying."""
        return SECONDS_A_CELL * rows * len(self._examples.levels) * (rows >= FEWEST_ROWS)

    @cached_property
    def _bins(self) -> tuple[Array, Array]:
        """Each cell's bin, (rows, columns); and each bin's first level, (columns, BINS + 1)."""
        examples = self._examples
        bins = np.empty(examples.levels.shape[::-1], np.uint8)
        firsts = np.empty((len(examples.levels), BINS + 1), np.int64)
        for j, count in enumerate(examples.n_levels.tolist()):
            bin_of = 1 + (np.arange(count) - 1) * (BINS - 1) // max(count - 1, BINS - 1)
            bin_of[GAP] = 0
            bins[:, j], firsts[j] = bin_of[examples.levels[j]], bin_of.searchsorted(range(BINS + 1))
        return bins, firsts
