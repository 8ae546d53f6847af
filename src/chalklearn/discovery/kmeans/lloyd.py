"""Lloyd's rounds: each row goes to its nearest centre, and each centre to the mean of its rows."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from chalklearn.discovery.kmeans.assigning import Review, Statistics
from chalklearn.table.intake import Array

NOISE = 1e-24  # of a centre's own squared length: a squared distance that is only rounding


class Rowset(Protocol):
    """Rows, wherever they are kept."""

    def statistics(self, centres: Array, /) -> Statistics: ...

    def review(self, centres: Array, /) -> Review: ...


class Limits(NamedTuple):
    """The rounds end after so many, or when the squared moves add up to `shift` or less."""

    rounds: int
    shift: float


class Round(NamedTuple):
    """`refilled` has the clusters that won no row, and whose centres were put on far rows."""

    number: int
    before: Array
    statistics: Statistics
    after: Array
    refilled: list[int]
    shift: float
    is_settled: bool


def rounds(rows: Rowset, centres: Array, limits: Limits) -> Iterator[Round]:
    for number in range(1, limits.rounds + 1):
        statistics = rows.statistics(centres)
        after = statistics.means(centres)
        refilled = [] if statistics.counts.all() else _refill(rows.review(centres), after)
        shift = float(np.square(after - centres).sum())
        is_settled = shift <= limits.shift and not refilled
        yield Round(number, centres, statistics, after, refilled, shift, is_settled)
        if is_settled:
            return
        centres = after


def _refill(review: Review, centres: Array) -> list[int]:
    """Each empty cluster takes the farthest row of another, the farthest of those first."""
    noise = NOISE * np.square(centres).sum(axis=1)
    is_apart = (review.reach > noise) & (np.square(review.farthest - centres).sum(axis=1) > noise)
    donors = [c for c in np.argsort(-review.reach, kind="stable") if is_apart[c]]
    empty = np.flatnonzero(review.statistics.counts == 0)[: len(donors)]
    centres[empty] = review.farthest[donors[: len(empty)]]
    return list(empty.tolist())
