"""From neighbours to an answer. Predicting, choosing k and explaining all ask here."""

from typing import NamedTuple

import numpy as np

from chalklearn.neighbors.kernels.layout import Array

TIE = 1e-13  # of the winning vote: sums of weights this close differ by rounding alone
NUDGE = 1e-12  # of a tied probability, which goes to the winner so that it is the largest


class Ballot(NamedTuple):
    """For m queries with k neighbours each, nearest first."""

    weights: Array  # (m, k)
    votes: Array  # (m, classes): the sum of each class's weights
    winner: Array  # (m,)

    @property
    def tied(self) -> Array:
        """(m, classes): the classes that have the most votes."""
        return self.votes >= self.votes.max(axis=1, keepdims=True) * (1 - TIE)

    @property
    def probabilities(self) -> Array:
        shares = self.votes / self.weights.sum(axis=1, keepdims=True)
        given = shares * NUDGE * self.tied
        queries = np.arange(len(shares))
        given[queries, self.winner] = 0
        shares -= given
        shares[queries, self.winner] += given.sum(axis=1)
        return shares


def weigh(distances: Array, by_distance: bool) -> Array:
    """1 for each; or 1/d, times the nearest d so that none overflows.

    If the nearest is at distance 0, the rows there weigh 1 and all others 0.
    """
    weights = np.ones(distances.shape)
    if by_distance:
        np.divide(distances[:, :1], distances, out=weights, where=distances > distances[:, :1])
    return weights


def vote(classes: Array, weights: Array, count: int) -> Ballot:
    """The class with the most weight wins; of several, the one with the nearest neighbour."""
    queries = np.arange(len(classes))
    cells = classes + queries[:, None] * count
    votes = np.bincount(cells.ravel(), weights.ravel(), len(classes) * count)
    support = votes.take(cells.T)  # k lines of m: NumPy is quick along the longer axis
    first = (support >= support.max(axis=0) * (1 - TIE)).argmax(axis=0)
    return Ballot(weights, votes.reshape(-1, count), classes[queries, first])


def average(values: Array, weights: Array) -> Array:
    """Σ w·y / Σ w, taken about the nearest value so that equal values give just that value."""
    nearest = values[:, :1]
    return nearest[:, 0] + ((values - nearest) * weights).sum(axis=1) / weights.sum(axis=1)
