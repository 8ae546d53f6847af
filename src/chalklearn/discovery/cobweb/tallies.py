"""What a concept knows of its rows, and category utility.

A tally is one vector: the number of rows; a count for each category; and for each numeric column
its number of known cells, their mean, and their sum of squared deviations. A row is a tally of one.
Every function takes tallies stacked in any shape, with the vector last.
"""

from collections.abc import Sequence
from math import pi, sqrt

import numpy as np

from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema

BELL = 1 / (2 * sqrt(pi))  # the integral of the squared normal density


class Layout:
    """Where each column stands in a tally. Dates and ordered categories count as numbers."""

    def __init__(self, schema: Schema) -> None:
        widths = schema.category_counts
        self.schema = schema
        self.categorical, self.numeric = np.flatnonzero(widths), np.flatnonzero(widths == 0)
        self.widths = widths[self.categorical]
        self.starts = np.cumsum(self.widths) - self.widths  # among the counts
        first, each = 1 + int(widths.sum()), len(self.numeric)
        self.counts = slice(1, first)
        self.known, self.means, self.squares = (
            slice(first + i * each, first + (i + 1) * each) for i in range(3)
        )
        self.size = first + 3 * each

    def of_rows(self, matrix: Array) -> Array:
        """A tally for each row."""
        tallies, codes = np.zeros((len(matrix), self.size)), matrix[:, self.categorical]
        rows, columns = np.nonzero(~np.isnan(codes))
        tallies[:, 0] = tallies[
            rows, 1 + self.starts[columns] + codes[rows, columns].astype(int)
        ] = 1
        tallies[:, self.known] = ~np.isnan(matrix[:, self.numeric])
        tallies[:, self.means] = np.nan_to_num(matrix[:, self.numeric])
        return tallies

    def of_table(self, matrix: Array) -> Array:
        """One tally for all the rows."""
        parts: list[Sequence[float] | Array] = [[len(matrix)]]
        for j, width in zip(self.categorical, self.widths, strict=True):
            parts.append(np.bincount(matrix[~np.isnan(matrix[:, j]), j].astype(int), None, width))
        moments = np.zeros((3, len(self.numeric)))
        for place, j in enumerate(self.numeric):
            if len(cells := matrix[~np.isnan(matrix[:, j]), j]):
                mean = cells[0] + (cells - cells[0]).mean()  # exact for a constant column
                moments[:, place] = len(cells), mean, np.sum((cells - mean) ** 2)
        return np.concatenate([*parts, *moments])

    def added(self, a: Array, b: Array) -> Array:
        """The tally of both. Means and squares are joined by Chan's rule, which loses no digits."""
        both = a + b
        share = b[..., self.known] / np.maximum(both[..., self.known], 1)
        step = b[..., self.means] - a[..., self.means]
        both[..., self.means] = a[..., self.means] + share * step
        both[..., self.squares] += step * share * a[..., self.known] * step
        return both

    def deviations(self, tallies: Array) -> Array:
        return np.sqrt(tallies[..., self.squares] / np.maximum(tallies[..., self.known], 1))

    def counts_of(self, tally: Array, column: int) -> Array:
        place = int(np.searchsorted(self.categorical, column))
        return tally[..., 1 + self.starts[place] : 1 + self.starts[place] + self.widths[place]]

    def moved(self, tallies: Array, earlier: "Layout") -> Array:
        """Tallies of an earlier layout in this one, which may have more categories."""
        moved = np.zeros((len(tallies), self.size))
        moved[:, 0] = tallies[:, 0]
        places = self.schema.places(earlier.schema)
        for j in earlier.categorical.tolist():
            self.counts_of(moved, j)[:, places[j][:-1]] = earlier.counts_of(tallies, j)
        _, ours, theirs = np.intersect1d(self.numeric, earlier.numeric, return_indices=True)
        for part in ("known", "means", "squares"):
            moved[:, getattr(self, part)][:, ours] = tallies[:, getattr(earlier, part)][:, theirs]
        return moved


class Scorer:
    """G, the number of a concept's cells that one could expect to guess from the concept alone.

    A column with m known cells gives m × Σ P(value)² if it has categories. A numeric column gives
    m / (2√π σ), as in CLASSIT, with σ in `units` and at least `acuity`.

    CLASSIT takes max(σ, acuity). A large concept that is tighter than that can then take in a far
    row for nothing, and does. With `smooth`, √(σ² + acuity²) makes every row pay for its distance.
    """

    def __init__(self, layout: Layout, units: Array, acuity: float, smooth: bool) -> None:
        self.layout, self.units, self.acuity, self.smooth = layout, units, acuity, smooth

    def by_column(self, tallies: Array) -> Array:
        """For the categorical columns, and then the numeric ones."""
        layout, parts = self.layout, []
        if len(layout.categorical):
            counts = tallies[..., layout.counts]
            known = np.maximum(np.add.reduceat(counts, layout.starts, axis=-1), 1)
            parts.append(np.add.reduceat(counts * counts, layout.starts, axis=-1) / known)
        if len(layout.numeric):
            floor = np.hypot if self.smooth else np.maximum
            spread = floor(layout.deviations(tallies) / self.units, self.acuity)
            parts.append(BELL * tallies[..., layout.known] / spread)
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)

    def __call__(self, tallies: Array) -> Array:
        return self.by_column(tallies).sum(axis=-1)


def utility(parts: Sequence[float], whole: float, rows: float) -> float:
    """Category utility, from the G of each of K classes and of all their `rows` together.

    With no gaps, (Σ G(Cₖ) − G(C)) / (K n) is Fisher's Σ P(Cₖ) [ΣΣ P(v | Cₖ)² − ΣΣ P(v)²] / K.
    """
    return (sum(parts) - whole) / (len(parts) * rows)


def first_best(values: Array, size: float | Array) -> Array:
    """Along the last axis. Values within rounding of the best tie, where `size` is their scale."""
    return np.argmax(values >= values.max(axis=-1, keepdims=True) - 1e-11 * size, axis=-1)
