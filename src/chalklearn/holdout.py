"""Choosing rows to hold out. Unlike scikit-learn's splitters, these accept a class of one row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from chalklearn.table.intake import Array


def split_rows(strata: Array, shares: Sequence[float], random_state: Any) -> list[Array]:
    """Row indices for each share, each part having every stratum in proportion.

    Each stratum's rows are spread evenly along a line, which is then cut. Every stratum has a
    row in the first part, so that a model is taught every class.
    """
    order = _shuffled_by_stratum(strata, random_state)
    _, starts, sizes = np.unique(strata[order], return_index=True, return_counts=True)
    rank = np.arange(len(order)) - np.repeat(starts, sizes)
    place = np.where(rank == 0, 0.0, (rank + 0.5) / np.repeat(sizes, sizes))
    order = order[np.argsort(place, kind="stable")]
    ends = np.round(np.cumsum(shares) / np.sum(shares) * len(order)).astype(int)
    return [np.sort(part) for part in np.split(order, np.maximum(ends[:-1], len(sizes)))]


def fold_rows(strata: Array, folds: int, random_state: Any) -> list[tuple[Array, Array]]:
    """(training, held-out) row indices for each fold; fewer folds if there are fewer rows."""
    folds = min(folds, len(strata))
    fold = np.empty(len(strata), int)
    fold[_shuffled_by_stratum(strata, random_state)] = np.arange(len(strata)) % folds
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds)]


def _shuffled_by_stratum(strata: Array, random_state: Any) -> Array:
    shuffled = check_random_state(random_state).permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]
