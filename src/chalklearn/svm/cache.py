"""The kernel cache: rows of the kernel matrix, within a bound. The longest unused go first."""

import numpy as np

from chalklearn.compute import Workers
from chalklearn.svm.points import Points
from chalklearn.svm.similarity import Similarity
from chalklearn.svm.sums import KernelRows
from chalklearn.table.intake import Array

PANEL = 512  # columns. A thread computes, stores and sums one panel while it is at hand.


class RowCache:
    def __init__(self, similarity: Similarity, points: Points, capacity: int) -> None:
        dtype = points.numbers.dtype
        parts = [points[at : at + PANEL] for at in range(0, len(points), PANEL)]
        self._points, self._round = points, 0
        self._compute = [KernelRows(similarity, part, dtype) for part in parts]
        self._panels = np.empty((len(parts), capacity, PANEL), dtype)
        self._place = np.full(len(points) + 1, -1)  # of each row; the last stands for no row
        self._owner = np.full(capacity, len(points))
        self._last_use = np.zeros(capacity, np.int64)

    @staticmethod
    def capacity(points: Points, size: float) -> int:
        """How many rows fit in `size` bytes."""
        row = -(-len(points) // PANEL) * PANEL * points.numbers.itemsize
        return int(min(size / row, len(points)))

    def sums(self, rows: Array, beta: Array, workers: Workers) -> Array:
        """Σ βⱼK(x, row j) for every point x. The rows must fit in the cache together."""
        self._round += 1
        is_new = self._place[rows] < 0
        self._last_use[self._place[rows[~is_new]]] = self._round
        new, beta = rows[is_new], beta.astype(self._panels.dtype)
        free = np.argsort(self._last_use, kind="stable")[: len(new)]
        self._place[self._owner[free]] = -1
        self._place[new], self._owner[free], self._last_use[free] = free, new, self._round
        points, places = self._points[new], self._place[rows]

        def add(number: int) -> Array:
            values = self._compute[number](points)
            panel = self._panels[number, :, : values.shape[1]]
            panel[free] = values
            return beta @ panel[places]

        return np.concatenate(workers.map(add, range(len(self._panels))))[: len(self._points)]
