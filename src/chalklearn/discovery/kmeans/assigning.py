"""Giving each row to its nearest centre, and what can be added up from that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from chalklearn.compute import Workers
from chalklearn.discovery.kmeans.coded import Coded
from chalklearn.table.intake import Array

TIE = 1e-10  # squared distances that differ by less than this share are equal but for rounding
BLOCK_CELLS = 2**17


def squared_distances(some: Array, others: Array | Coded) -> Array:
    """Some × others: Σ (x − μ)², from the differences themselves, so that no digit is lost."""
    if isinstance(others, Coded):
        return others.squares(some, others.costs(some))
    return np.asarray(cdist(some, others, "sqeuclidean"))


def nearest(squares: Array) -> Array:
    """From centres × points, each point's nearest centre. A tie goes to the first."""
    # The largest of falling ranks is several times as fast to find as `argmax` down a column.
    ranks = np.arange(len(squares), 0, -1, dtype=np.int16)[:, None]
    is_least = squares <= squares.min(axis=0) * (1 + TIE)
    return np.asarray(len(squares) - (is_least * ranks).max(axis=0))


@dataclass(frozen=True)
class Statistics:
    """For each cluster, its rows' count, weight and weighted sum. They add up over sets of rows."""

    counts: Array
    weights: Array
    sums: Array

    def __add__(self, other: "Statistics") -> "Statistics":
        counts, weights = self.counts + other.counts, self.weights + other.weights
        return Statistics(counts, weights, self.sums + other.sums)

    def means(self, centres: Array) -> Array:
        """A cluster with no rows keeps its centre."""
        has_rows = np.minimum(self.counts, self.weights) > 0
        return np.divide(self.sums, self.weights[:, None], centres.copy(), where=has_rows[:, None])


@dataclass(frozen=True)
class Review:
    """The statistics, and for each cluster its weighted sum of squared distances, its farthest
    point, and that one's squared distance (`reach`). These too add up over sets of rows.
    """

    statistics: Statistics
    errors: Array
    farthest: Array
    reach: Array

    def __add__(self, other: "Review") -> "Review":
        is_theirs = other.reach > self.reach
        return Review(
            self.statistics + other.statistics,
            self.errors + other.errors,
            np.where(is_theirs[:, None], other.farthest, self.farthest),
            np.maximum(self.reach, other.reach),
        )


class Assigner:
    """Points, measured against every centre in every round. `labels` are those of the last one."""

    labels: Array

    def __init__(self, points: Any, weight: Array | None, workers: Workers | None = None) -> None:
        self.points, self.weight, self._workers = points, weight, workers or Workers(1)

    def fresh(self) -> Self:
        """The same points, for another start, perhaps on another thread."""
        return type(self)(self.points, self.weight)

    def assign(self, centres: Array) -> Array:
        squares = self._squares(centres)
        found = self._workers.map(lambda rows: nearest(squares(rows)), self._blocks(len(centres)))
        self.labels = np.concatenate([np.empty(0, np.int32), *found], dtype=np.int32)
        return self.labels

    def statistics(self, centres: Array) -> Statistics:
        labels, weight, count = self.assign(centres), self.weight, len(centres)
        counts = np.bincount(labels, minlength=count)
        weights = counts * 1.0 if weight is None else np.bincount(labels, weight, count)
        return Statistics(counts, weights, self._sums(count))

    def review(self, centres: Array) -> Review:
        return Review(self.statistics(centres), *self.errors(centres))

    def errors(self, centres: Array) -> tuple[Array, Array, Array]:
        """The last three parts of a `Review`, with every row left in the cluster that it has."""
        labels, squares = self.labels, self._own_squares(centres)
        reach, farthest = np.zeros(len(centres)), centres.copy()
        np.maximum.at(reach, labels, squares)
        far = np.flatnonzero(squares == reach[labels])
        clusters, first = np.unique(labels[far], return_index=True)
        farthest[clusters] = self.points[far[first]]
        weighted = squares if self.weight is None else squares * self.weight
        return np.bincount(labels, weighted, len(centres)), farthest, reach

    def _squares(self, centres: Array) -> Callable[[slice], Array]:
        return lambda rows: squared_distances(centres, self.points[rows])

    def _sums(self, count: int) -> Array:
        """The points, multiplied by a matrix with each one's weight in its cluster's line."""
        size = len(self.points)
        weight = np.ones(size) if self.weight is None else self.weight
        cells = weight, self.labels, np.arange(size + 1, dtype=np.int32)
        return np.asarray(sparse.csc_array(cells, (count, size)) @ self.points)

    def _own_squares(self, centres: Array) -> Array:
        squares = np.empty(len(self.points))
        for rows in self._blocks(centres.shape[1]):
            apart = self.points[rows] - centres.take(self.labels[rows], 0)
            np.einsum("ij,ij->i", apart, apart, out=squares[rows])
        return squares

    def _blocks(self, width: int) -> list[slice]:
        step = max(BLOCK_CELLS // width, 64)
        return [slice(at, at + step) for at in range(0, len(self.points), step)]


class CodedAssigner(Assigner):
    points: Coded

    def _squares(self, centres: Array) -> Callable[[slice], Array]:
        costs = self.points.costs(centres)
        return lambda rows: self.points.take(rows).squares(centres, costs)

    def _sums(self, count: int) -> Array:
        return self.points.sums(self.labels, self.weight, count)

    def _own_squares(self, centres: Array) -> Array:
        return self.points.own_squares(centres, self.labels)
