"""Rows as the solver holds them, and the two products of a linear model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from chalklearn.features.design import Design
from chalklearn.features.scaling import BLOCK_CELLS
from chalklearn.table.intake import Array


@dataclass(frozen=True)
class Points:
    """Each row of `numbers` has its scaled cells, then 1, then ‖x‖². `codes` has its categories.

    A weight vector w has a place for each cell, and then for each code of each categorical column.
    """

    numbers: Array
    codes: Array
    code_counts: Array

    @classmethod
    def of(cls, design: Design, matrix: Array) -> "Points":
        numbers = np.empty((len(matrix), len(design.numeric) + 2))
        step = BLOCK_CELLS // numbers.shape[1] + 1
        for at in range(0, len(matrix), step):
            block = numbers[at : at + step]
            cells = block[:, :-2]
            design.write_numbers(matrix[at : at + step], cells)
            block[:, -2] = 1
            block[:, -1] = np.einsum("ij,ij->i", cells, cells) + len(design.categorical)
        return cls(numbers, design.codes(matrix), design.code_counts)

    @classmethod
    def plain(cls, cells: Array) -> "Points":
        numbers = np.column_stack([cells, np.ones(len(cells)), (cells**2).sum(axis=1)])
        return cls(numbers, np.empty((len(cells), 0)), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> "Points":
        return Points(self.numbers[rows], self.codes[rows], self.code_counts)

    @property
    def cells(self) -> Array:
        return self.numbers[:, :-2]

    @property
    def norms(self) -> Array:
        return self.numbers[:, -1]

    @property
    def width(self) -> int:
        """The length of w."""
        return int(self.cells.shape[1] + self.code_counts.sum())

    def as_type(self, dtype: Any) -> "Points":
        numbers, codes = (part.astype(dtype, copy=False) for part in (self.numbers, self.codes))
        return Points(numbers, codes, self.code_counts)

    @cached_property
    def indicators(self) -> Any:
        """The 0/1 columns of the categories."""
        places = (self.codes + np.cumsum(self.code_counts) - self.code_counts).astype(np.int64)
        starts = np.arange(len(self) + 1) * len(self.code_counts)
        shape = (len(self), self.code_counts.sum())
        return sparse.csr_array((np.ones(places.size), places.ravel(), starts), shape)

    def dense(self) -> Array:
        return np.hstack([self.cells, self.indicators.toarray()])

    def combine(self, beta: Array) -> Array:
        """w = Σ βᵢxᵢ; or one w for each column of `beta`."""
        w = self.cells.T @ beta
        return np.concatenate([w, self.indicators.T @ beta]) if len(self.code_counts) else w

    def project(self, w: Array) -> Array:
        """w·x for each row."""
        count = self.cells.shape[1]
        values = self.cells @ w[:count]
        return values + self.indicators @ w[count:] if len(self.code_counts) else values
