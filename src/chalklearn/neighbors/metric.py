"""How two rows are compared: the scaling, categories, gaps, and the choice of distance."""

from functools import cached_property
from typing import Any

import numpy as np

from chalklearn.features.scaling import Scaling
from chalklearn.neighbors.kernels.distance import distance
from chalklearn.neighbors.kernels.layout import COSINE, Array, Found, Space

BLOCK_PAIRS = 2**15  # a block of distances stays in the processor's cache
LEAST_POWER = 0.1  # below it, a p-th root soon overflows


class Metric:
    """The training rows and their distance. `power` is Minkowski's p, or COSINE."""

    def __init__(
        self, matrix: Array, categories: Array, power: float, scale: bool | Scaling
    ) -> None:
        self.matrix, self.categories, self.power = frozen(matrix), categories, float(power)
        self.is_category = np.array(categories > 0)
        self.is_scaled = scale.on if isinstance(scale, Scaling) else bool(scale)
        if isinstance(scale, Scaling):
            self.scaling = scale
        self._mean_distances: dict[int, float] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Metric, (self.matrix, self.categories, self.power, self.scaling)

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.learn(self.matrix, self.is_scaled)

    @cached_property
    def factor(self) -> Array:
        if not self.is_scaled:
            return np.ones(len(self.is_category))
        # A column that never varied has no unit to measure a new value in, and counts for nothing.
        return np.where(self.is_category, 1.0, self.scaling.varies / self.scaling.spread)

    @cached_property
    def has_gaps(self) -> Array:
        return columns_with_gaps(self.matrix)

    @cached_property
    def rows(self) -> Array:
        return self.place(self.matrix)

    def place(self, matrix: Array) -> Array:
        """Rows as the kernels take them. Only the cosine changes any cell."""
        return frozen(self._directions(matrix) if self.power == COSINE else matrix)

    def space(self, queries: Array) -> Space:
        """For placed queries. A gap's distance takes a sort, so it is found only where needed."""
        gap = np.zeros(len(self.factor))
        if self.power != COSINE:
            for j in np.flatnonzero(self.has_gaps | columns_with_gaps(queries)).tolist():
                gap[j] = self.mean_distance(j)
        return Space(self.rows, self.factor, self.is_category, gap, self.power)

    def mean_distance(self, j: int) -> float:
        """Between two training rows that have a value in column j; 0 if there are no two.

        The step from the i-th smallest of n values to the next lies between i·(n − i) pairs.
        """
        if j not in self._mean_distances:
            cells = self.matrix[:, j]
            cells = cells[~np.isnan(cells)]
            pairs = max(len(cells) * (len(cells) - 1), 1)
            if self.is_category[j]:
                sizes = np.bincount(cells.astype(np.int64))
                mean = (sizes * (len(cells) - sizes)).sum() / pairs
            else:
                below = np.arange(1.0, len(cells))
                steps = np.diff(np.sort(cells) / 2) * self.factor[j]
                mean = 4 * float((steps * (below * (len(cells) - below) / pairs)).sum())
            self._mean_distances[j] = float(mean)
        return self._mean_distances[j]

    def vectors(self, matrix: Array) -> Array:
        """The numbers whose angle the cosine measures: a gap is the mean, and a category 1."""
        if self.is_scaled:
            with np.errstate(over="ignore"):
                cells = np.nan_to_num((matrix / 2 - self.scaling.mean / 2) * self.factor * 2)
        elif columns_with_gaps(matrix).any():
            cells = np.where(np.isnan(matrix), self.scaling.mean, matrix)
        else:
            cells = matrix
        if self.has_gaps.any():  # a column that training never had a value for says nothing
            cells = np.where(self.scaling.gaps == len(self.matrix), 0.0, cells)
        return np.where(self.is_category, 1.0, cells) if self.is_category.any() else cells

    def _directions(self, matrix: Array) -> Array:
        """Rows of length 1. Dividing by the largest cell first keeps the squares in range."""
        columns = matrix.shape[1]
        placed, step = np.empty((len(matrix), columns + 1)), max(BLOCK_PAIRS // columns, 1)
        for at in range(0, len(matrix), step):
            block, result = np.ascontiguousarray(matrix[at : at + step]), placed[at : at + step]
            with np.errstate(all="ignore"):
                cells = self.vectors(block)
                largest = np.abs(cells).max(axis=1, keepdims=True)
                cells = cells / np.where(largest > 0, largest, 1)
                length = np.sqrt((cells * cells).sum(axis=1, keepdims=True))
                np.divide(cells, np.maximum(length, 1), out=result[:, :-1])
            result[:, -1] = largest[:, 0] > 0
            for j in np.flatnonzero(self.is_category):
                result[:, -1], result[:, j] = result[:, j], block[:, j]
        return placed

    def distances(self, queries: Array) -> Array:
        """From each of a few placed queries to every training row."""
        space, count = self.space(queries), len(self.matrix)
        result, step = np.empty((len(queries), count)), max(BLOCK_PAIRS // len(queries), 1)
        which = np.arange(len(queries))[:, None]
        with np.errstate(all="ignore"):
            for at in range(0, count, step):
                rows = np.arange(at, min(at + step, count))
                result[:, at : at + step] = distance(space, queries, which, rows)
        return result


def nearest(distances: Array, k: int) -> Found:
    """The k smallest of each line, in order. Of equal distances the earlier row comes first."""
    edge = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
    chosen = distances <= edge
    if np.count_nonzero(chosen) > k * len(distances):
        nearer, tied = distances < edge, distances == edge
        room = k - np.count_nonzero(nearer, axis=1, keepdims=True)
        chosen = nearer | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= room))
    places = np.flatnonzero(chosen).reshape(-1, k)
    places = np.take_along_axis(places, distances.take(places).argsort(axis=1, kind="stable"), 1)
    return Found(distances.take(places), places % distances.shape[1])


def columns_with_gaps(matrix: Array) -> Array:
    if np.isnan(matrix.max(initial=0)):  # the usual answer, at a fraction of the cost
        return np.asarray(np.isnan(matrix).any(axis=0))
    return np.zeros(matrix.shape[1], bool)


def frozen(array: Array) -> Array:
    """Contiguous and read-only, so that kernels are compiled for one kind of array."""
    view = np.require(array, requirements=["C", "A", "E"]).view()
    view.flags.writeable = False
    return view
