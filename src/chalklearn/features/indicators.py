"""The 0/1 terms of a linear model, found from each row's codes without writing out the zeros."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chalklearn.features.listing import TermList
from chalklearn.table.intake import Array

NO_TERM, UNSEEN = -1, -2
FEW_UNSEEN = 3  # codes of a column: so many are quicker to compare with than to look up


class Indicators:
    """Each of `columns` has a slot for each of its codes. `lookup` has a slot's place among the
    kept terms, or NO_TERM, or UNSEEN for a code that training never saw.

    A column of numbers has codes only in the statistics that can be merged: 0 for a gap, and −1
    for a value.
    """

    def __init__(self, every: TermList, items: TermList, counts: Array, reference: Array) -> None:
        """`counts` has each column's number of categories."""
        self.places = np.flatnonzero(items.codes >= 0)
        self.columns, self.owners = np.unique(items.columns[self.places], return_inverse=True)
        self._counts = counts[self.columns]
        sizes = self._counts + 2
        self._zeros = sizes.cumsum() - sizes + 1  # the slot of each column's code 0
        zeros = np.zeros(len(counts), np.int64)
        zeros[self.columns] = self._zeros
        seen = every[(every.codes >= 0) & (zeros[every.columns] > 0)]
        self.lookup = np.full(sizes.sum(), UNSEEN)
        self.lookup[zeros[seen.columns] + seen.codes] = NO_TERM
        self.lookup[self._zeros - 1] = self.lookup[self._zeros + reference[self.columns]] = NO_TERM
        self.lookup[self._zeros[self.owners] + items.codes[self.places]] = self.places
        self._unseen = np.flatnonzero(self.lookup == UNSEEN)
        self._unseen_owners = np.searchsorted(self._zeros, self._unseen, "right") - 1
        self._own_codes = items.codes[self.places, None].astype(np.int32)
        self._unseen_codes = (self._unseen - self._zeros[self._unseen_owners])[:, None].astype(
            np.int32
        )
        self._numbers = np.flatnonzero(self._counts == 0)

    def slots(self, matrix: Array) -> Array:
        """Rows × `columns`."""
        return self._codes(matrix).T + self._zeros

    def write(self, matrix: Array, means: Array, out: Array) -> None:
        """Into their `places` of `out`, which is in Fortran order."""
        codes = self._codes(matrix)
        out.T[self.places] = codes[self.owners] == self._own_codes
        if len(self._unseen) <= FEW_UNSEEN * len(codes):
            owners = self._unseen_owners
            is_unseen = codes[owners] == self._unseen_codes
        else:
            owners = np.arange(len(codes))
            is_unseen = (self.lookup == UNSEEN)[codes + self._zeros[:, None]]
        for owner in np.unique(owners[is_unseen.any(axis=1)]):
            rows = is_unseen[owners == owner].any(axis=0)
            places = self.places[self.owners == owner]
            out[np.ix_(rows, places)] = means[places]

    def effects(self, weights: Array, means: Array) -> Array:
        """What each slot adds to a sum with these weights."""
        effects = np.concatenate([weights, np.zeros((2, *weights.shape[1:]))])[self.lookup]
        averages = np.zeros((len(self.columns), *weights.shape[1:]))
        np.add.at(averages, self.owners, (weights.T * means).T[self.places])
        effects[self._unseen] = averages[self._unseen_owners]
        return effects

    def effects_by_column(self, weights: Array, means: Array) -> Iterator[tuple[int, Array]]:
        """Each of `columns`, with the `effects` of its categories and then of a gap."""
        effects = self.effects(weights, means)
        for j, zero, count in zip(self.columns.tolist(), self._zeros, self._counts, strict=True):
            yield j, effects[zero : zero + count + 1]

    def sparse(self, matrix: Array, terms: int) -> Any:
        """Training rows × all the kept terms, as SciPy's compressed rows."""
        from scipy.sparse import csr_array

        found = self.lookup[self.slots(matrix)]
        has_term = found >= 0
        places, ends = found[has_term], np.append(0, has_term.sum(axis=1).cumsum())
        return csr_array((np.ones(len(places)), places, ends), (len(matrix), terms))

    def _codes(self, matrix: Array) -> Array:
        """`columns` × rows."""
        cells = matrix.T[self.columns]
        if len(self._numbers):
            cells[self._numbers] = cells[self._numbers] * 0 - 1
        if not (cells.max(axis=1, initial=0) <= self._counts).all():  # looking is the quicker
            np.fmin(cells, self._counts[:, None], out=cells)
        return cells.astype(np.int32)
