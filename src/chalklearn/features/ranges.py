"""The range of each column in training. Beyond it, a fitted line or curve is only a guess."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from chalklearn.language import Value, quantity, say
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema
from chalklearn.working import Block, Sentence

MOST_NOTICES = 5


class Ranges(NamedTuple):
    """NaN for a column that had no value."""

    low: Array
    high: Array

    @classmethod
    def of(cls, matrix: Array) -> "Ranges":
        return cls(np.fmin.reduce(matrix, axis=0), np.fmax.reduce(matrix, axis=0))

    def joined(self, other: "Ranges") -> "Ranges":
        return Ranges(np.fmin(self.low, other.low), np.fmax(self.high, other.high))

    def outside(self, schema: Schema, matrix: Array) -> Array:
        """For each cell, whether it is a number or a date beyond its column's range."""
        has_range = [column.kind in ("numeric", "date") for column in schema.columns]
        return ((matrix < self.low) | (matrix > self.high)) & has_range

    def notices(self, schema: Schema, row: Array) -> list[Block]:
        """For the working of a prediction; `row` is a matrix of one line."""
        blocks: list[Block] = []
        for j in np.flatnonzero(self.outside(schema, row)[0])[:MOST_NOTICES]:
            column, cells = schema.columns[j], [row[0, j], self.low[j], self.high[j]]
            shown: list[Value] = [
                column.decode(cell) if column.kind == "date" else quantity(cell, cells)
                for cell in cells
            ]
            facts = dict(zip(("value", "low", "high"), shown, strict=True))
            blocks.append(Sentence(say("features.outside", name=column.name, **facts), "notice"))
        return blocks

    def to_arrays(self) -> dict[str, Array]:
        return {"range_low": self.low, "range_high": self.high}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], columns: int) -> "Ranges":
        ends = np.array([arrays["range_low"], arrays["range_high"]], np.float64)
        if ends.shape != (2, columns) or np.isinf(ends).any():
            raise ValueError("the ranges do not match the columns")
        return cls(*ends)
