"""The loss and its gradient with no Hessian, in coordinates that make the bowl nearly round."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chalklearn.compute import Workers
from chalklearn.regression.logistic.large.table import Part, Table
from chalklearn.table.intake import Array

# Rows that a model is sure of add little curvature, so it ends well below that of the shares alone.
FLATTENING = 0.3
HELD_CELLS = 2**22  # of the parts' gradients, before they are added up


class Value(NamedTuple):
    loss: float
    gradient: Array


class Objective:
    """A point is flat: for each of the table's coordinates, a number for each class. As in
    scikit-learn, two classes share one equation, and more have one each.

    Each number is its weight times the root of the curvature that is expected along it.
    """

    def __init__(self, table: Table, C: float, workers: Workers) -> None:
        self.table, self.workers, self.classes = table, workers, len(table.shares)
        shares = table.shares[int(self.classes == 2) :]
        self._pulls = table.is_penalised[:, None] / C
        curvature = FLATTENING * shares * (1 - shares) * table.squares[:, None] + self._pulls
        self._units = np.divide(1, np.sqrt(curvature), out=curvature * 0, where=curvature > 0)

    @property
    def size(self) -> int:
        return int(self._units.size)

    def at(self, point: Array) -> Value:
        weights = self._weights(point)
        own = self.table.uncentred(weights)
        parts, step = self.table.parts, max(HELD_CELLS // self.size, self.workers.count)
        total, losses = np.zeros_like(own), []
        for at in range(0, len(parts), step):
            for each in self.workers.map(
                partial(self._measure, weights=own), parts[at : at + step]
            ):
                total += each.gradient
                losses.append(each.loss)
        gradient = self.table.centred(total) + self._pulls * weights
        loss = math.fsum(losses) + self.penalty(point)
        return Value(loss, (gradient * self._units).ravel())

    def penalty(self, point: Array) -> float:
        return float(np.sum(self._pulls * self._weights(point) ** 2)) / 2

    def largest_change(self, move: Array) -> float:
        """How far this move shifts the log-odds of any two classes in any row."""
        return max(float(np.ptp(scores, axis=0).max()) for _, scores in self._every_score(move))

    def is_all_right(self, point: Array) -> bool:
        """Whether each row's own class has the highest score, and no other has."""
        return all(
            np.count_nonzero(scores >= scores.take(part.own) - 1e-6) == len(part.own)
            for part, scores in self._every_score(point)
        )

    def log_odds(self, point: Array, reference: int) -> Array:
        """(classes − 1) × terms, against the reference class."""
        weights = self.table.of_terms(self.table.uncentred(self._weights(point))).T
        weights = np.vstack([weights * 0, weights]) if self.classes == 2 else weights
        return np.delete(weights - weights[reference], reference, axis=0)

    def _weights(self, point: Array) -> Array:
        return np.asarray(point.reshape(self._units.shape) * self._units)

    def _every_score(self, point: Array) -> Iterator[tuple[Part, Array]]:
        weights = self.table.uncentred(self._weights(point))
        return ((part, self._scores(part, weights)) for part in self.table.parts)

    def _scores(self, part: Part, weights: Array) -> Array:
        """Classes × rows."""
        scores, count = np.zeros((self.classes, len(part.own))), len(part.dense)
        own = scores[self.classes == 2 :]
        np.matmul(weights[:count].T, part.dense, out=own)
        if len(weights) > count:
            own += (part.sparse @ weights[count:]).T
        return scores

    def _measure(self, part: Part, weights: Array) -> Value:
        """−Σ w·ln p(own class), and Σ w·(p − y)·z."""
        cells: Any = self._scores(part, weights)
        cells -= cells.max(axis=0)
        behind = cells.take(part.own)
        sums = np.exp(cells, out=cells).sum(axis=0)
        cells *= part.weight / sums
        cells.reshape(-1)[part.own] -= part.weight
        errors = cells[self.classes == 2 :].T
        gradient = part.dense @ errors
        if len(weights) > len(gradient):
            gradient = np.vstack([gradient, part.turned @ errors])
        return Value(float(part.weight @ (np.log(sums) - behind)), gradient)
