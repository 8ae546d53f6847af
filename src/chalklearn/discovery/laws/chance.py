"""How likely it is that unrelated columns would fit as well, given all that the search could try.

Chances are natural logarithms, since those of real laws are too small for a float.
"""

from math import lgamma, log

import numpy as np
from scipy.special import betainc, betaln, gammaln
from scipy.stats import rankdata

from chalklearn.discovery.laws.fitting import EXACT, Fit, Space
from chalklearn.table.intake import Array

FORMS = 2  # sums and products
MOST_EXTREMES = 5
SKEWED = 0.4  # of its variance, at most, is left to a column without its extremes
FEWEST_RANKS = 10
CLUMP_GAP, TIGHT_CLUMPS = 0.2, 0.05  # of a column's range; of its variance


def log_p(unexplained: float, added: int, freedom: int) -> float:
    """The F test: that `added` columns of noise would leave only this share unexplained."""
    if freedom < 1 or not unexplained < 1:
        return 0.0
    a, b, share = freedom / 2, added / 2, max(unexplained, EXACT)
    if (p := betainc(a, b, share)) > 1e-300:
        return log(p)
    return float(a * log(share) + (b - 1) * log(1 - share) - log(a) - betaln(a, b))


def log_choices(count: int, chosen: int) -> float:
    return lgamma(count + 1) - lgamma(chosen + 1) - lgamma(count - chosen + 1)


def rough_chance(fit: Fit, width: int) -> float:
    """The F test, times the ways to choose the columns from `width` and the rows set aside."""
    return log_p(fit.unexplained, len(fit.others), fit.freedom) + _tries(fit, width)


def chance(fit: Fit, space: Space, columns: Array, width: int) -> float:
    """The worst of several tests, since the F test alone trusts the columns to be normal.

    `columns` has the cells of the law's own columns, which `fit` may know only as one term.
    """
    y, size = space.cells[fit.rows, fit.target], columns.shape[1] - 1
    count, fitted = len(y), y - fit.residuals
    cells, unexplained = columns[fit.rows], fit.unexplained
    if (cells % 1 == 0).all():  # whole numbers cannot miss by a little, so they often hit exactly
        unexplained = max(unexplained, 1 / 12 / cells.var(axis=0).max())
    tests = [log_p(unexplained, size, count - size - 1), _by_shuffling(cells)]
    # Two skewed columns fit well whenever their largest values happen to share a row.
    central = count - min(count // 5, MOST_EXTREMES)
    rows = np.argsort(np.abs(y - np.median(y)), kind="stable")[:central]
    if y[rows].var() < SKEWED * y.var():
        tests.append(log_p(_unshared(y[rows], fitted[rows]), size, central - size - 1))
    tests.append(_within_clumps(y, fit.unexplained, size))
    if count >= FEWEST_RANKS:
        ranks = rankdata(y), rankdata(fitted.round(9))
        tests.append(log_p(_unshared(*ranks), size, count - size - 1))
    return min(max(tests) + _tries(fit, width, size + 1), 0.0)


def _tries(fit: Fit, width: int, size: int = 0) -> float:
    """Laws of two columns get half of the allowed chance, those of three a quarter, and so on."""
    size, aside = size or len(fit.columns), len(fit.outliers)
    sets = log_choices(width, size) + log(FORMS) + min(size - 1, width - 2) * log(2)
    return sets + log_choices(len(fit.rows) + aside, aside)


def _unshared(a: Array, b: Array) -> float:
    a, b = a - a.mean(), b - b.mean()
    sizes = (a @ a) * (b @ b)
    return float(1 - (a @ b) ** 2 / sizes) if sizes > 1e-40 else 1.0


def _within_clumps(y: Array, unexplained: float, size: int) -> float:
    """Columns in clumps fit well whenever the clumps coincide. So this is the chance of that,
    times the chance of the fit inside the clumps.
    """
    y = np.sort(y)
    clumps = np.split(y, np.flatnonzero(np.diff(y) > CLUMP_GAP * np.ptp(y)) + 1)
    within = sum(clump.var() * len(clump) for clump in clumps) / (y.var() * len(y))
    if not EXACT < within < TIGHT_CLUMPS:
        return -np.inf
    inside = log_p(unexplained / within, size, len(y) - size - len(clumps))
    return inside - _ways(np.array([len(clump) for clump in clumps])) + size * log(3)


def _ways(counts: Array) -> float:
    """The logarithm of the number of orders of a column with these ties."""
    return float(gammaln(counts.sum() + 1) - gammaln(counts + 1).sum())


def _by_shuffling(columns: Array) -> float:
    """Counts and codes can line up exactly by luck: once in as many ways as they can be shuffled.

    Measured values cannot, so one column of those lifts this limit.
    """
    ways = []
    for column in columns.T:
        values, counts = np.unique(column, return_counts=True)
        steps = np.diff(values)
        if len(values) > 0.75 * len(column) and steps.max() > 2.001 * steps.min():
            return -np.inf
        ways.append(_ways(counts))
    return -max(ways)
