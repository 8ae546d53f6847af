"""The sets of columns in which clusters are sought. Columns that vary alone would only blur."""

import numpy as np
from scipy import stats
from scipy.sparse.csgraph import connected_components

from chalklearn.table.intake import Array
from chalklearn.workflow.discovering.ground import Ground

LEAST_LINK = 0.2  # φ between two columns that are clustered together
MOST_COLUMNS, MOST_SETS, MOST_PAIRS = 8, 8, 6
BINNED_ROWS = 5_000
QUARTILES = (0.25, 0.5, 0.75)
CHANCE = 0.01  # that any two unrelated columns are taken to hang together


def subspaces(ground: Ground, links: Array) -> list[list[int]]:
    """Each set of measures that hang together, and then the closest pairs."""
    measures = np.array([j for j in ground.measures if j != ground.target], int)
    if len(measures) < 2:
        return []
    among = np.maximum(links[np.ix_(measures, measures)], _dependence(ground, measures))
    among = np.where(among >= LEAST_LINK, among, 0)
    count, parts = connected_components(among, directed=False)
    sets = [np.flatnonzero(parts == part) for part in range(count)]
    sets = sorted((each for each in sets if len(each) > 1), key=lambda each: -among[each].max())
    found = [
        np.sort(members[np.argsort(-among[members].sum(axis=1), kind="stable")[:MOST_COLUMNS]])
        for members in sets[:MOST_SETS]
    ]
    pairs = sorted(zip(*np.nonzero(np.triu(among)), strict=True), key=lambda pair: -among[pair])
    distinct = dict.fromkeys(tuple(each) for each in [*map(list, found), *pairs[:MOST_PAIRS]])
    return [measures[list(each)].tolist() for each in distinct]


def _dependence(ground: Ground, measures: Array) -> Array:
    """Cramér's V between the quarters of each two columns, or 0 if it may be chance.

    It sees what one threshold on each column does not, such as three groups in a triangle.
    """
    cells, size = ground.matrix[ground.mined[:BINNED_ROWS]], len(measures)
    quarters = [
        np.where(np.isnan(cells[:, j]), -1, np.searchsorted(ground.cuts(j, QUARTILES), cells[:, j]))
        for j in measures
    ]
    flags = np.hstack([each[:, None] == np.arange(4) for each in quarters]).astype(np.float32)
    counts = (flags.T @ flags).astype(float).reshape(size, 4, size, 4)
    rows = np.maximum(counts.sum((1, 3)), 1)
    expected = counts.sum(1, keepdims=True) * counts.sum(3, keepdims=True) / rows[:, None, :, None]
    chi2 = ((counts - expected) ** 2 / np.maximum(expected, 1)).sum((1, 3))
    is_real = (chi2 > stats.chi2.isf(2 * CHANCE / size**2, 9)) & ~np.eye(size, dtype=bool)
    return np.where(is_real, np.sqrt(chi2 / rows / 3), 0)
