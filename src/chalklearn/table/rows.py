"""A table's rows as the arrays that a learner works on."""

import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from chalklearn.language import ChalkError
from chalklearn.table.intake import Array
from chalklearn.table.target import (
    encode_weights,
)

FINGERPRINT_ROWS = 2_000


class Rows(NamedTuple):
    """Rows as arrays. `target` holds class indices or numbers; no `weight` means 1 for each."""

    matrix: Array
    target: Array
    weight: Array | None
    numbers: Array  # what the user calls each row, from 1

    @property
    def total_weight(self) -> float:
        return float(len(self.target) if self.weight is None else self.weight.sum())

    def take(self, rows: Array) -> "Rows":
        weight = None if self.weight is None else self.weight[rows]
        return Rows(self.matrix[rows], self.target[rows], weight, self.numbers[rows])

    def named(self, numbers: Any) -> "Rows":
        """Under the numbers that they have in a larger table, if the user gave any."""
        if numbers is None:
            return self
        numbers = np.array(numbers)
        if numbers.shape != self.numbers.shape:
            raise ChalkError("row_number_count", has=numbers.size, rows=len(self.numbers))
        return self._replace(numbers=numbers)

    def with_weight(self) -> "Rows":
        """Without the rows that weigh nothing."""
        weight = self.weight
        return self if weight is None or weight.all() else self.take(np.flatnonzero(weight))

    def as_counts(self) -> "Rows":
        """For a learner whose weights count as rows. Those that weigh nothing are left out, and
        weights that average under 1, such as boosting's, are scaled to average 1.
        """
        rows = self.with_weight()
        if rows.weight is None:
            return rows
        weight = rows.weight / min(1.0, rows.weight.mean())
        return rows._replace(weight=None if (weight == 1).all() else weight)


def rows_of(matrix: Array, target: Array, sample_weight: Any) -> Rows:
    if len(matrix) != len(target):
        raise ChalkError("unequal_lengths", rows=len(matrix), targets=len(target))
    weight = encode_weights(sample_weight, len(matrix))
    return Rows(matrix, target, weight, np.arange(1, len(matrix) + 1))


def fingerprint_of(tables: Iterable[Rows | None]) -> int:
    """A checksum against mistakes, the same in either memory order.

    The sum of all the bits changes with any one cell, and a sample of rows with their order.
    Hashing every byte would take as long as fitting some models.
    """
    checksum = 0
    for rows in filter(None, tables):
        for array in (rows.matrix, rows.target, rows.weight):
            if array is not None:
                total = array.view(np.uint64).sum(dtype=np.uint64)
                sample = array[:: len(array) // FINGERPRINT_ROWS + 1]
                checksum = zlib.crc32(total.tobytes() + sample.tobytes(), checksum)
    return checksum
