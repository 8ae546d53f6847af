"""Least squares of one column on a few others, setting aside the few rows that are far off."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from chalklearn.table.intake import Array

EXACT = 1e-12  # of the variance: what single precision, or seven written digits, leave unexplained
OUTLIER_SHARE = 0.1
FEWEST_FOR_OUTLIER = 8  # rows; among fewer, one that is off cannot be told from noise
LEAST_MISS, LEAST_EXACT_MISS = 3e-3, 1e-5  # in standard deviations: less is rounding, no outlier
ROUNDS = 4


@dataclass(frozen=True)
class Space:
    """Rows × columns, as they are or as ln |x|, each centred and scaled. NaN is a gap.

    A `wild` cell lies far outside the bulk of its column. It may still obey a law.
    """

    is_log: bool
    cells: Array
    scale: Array
    wild: Array

    @classmethod
    def of(cls, matrix: Array, is_log: bool) -> "Space":
        values = np.log(np.abs(np.where(matrix == 0, np.nan, matrix))) if is_log else matrix
        cells, scale = np.empty(values.shape, order="F"), np.ones(values.shape[1])
        wild = np.zeros(values.shape, bool, order="F")
        for j, column in enumerate(values.T):
            known = np.sort(column[~np.isnan(column)]) if np.isfinite(column).any() else np.zeros(1)
            tail = most_outliers(len(known))
            low, high = known[tail], known[-1 - tail]
            scale[j] = (high - low) or (known[-1] - known[0]) or 1.0
            cells[:, j] = np.clip((column - known[len(known) // 2]) / scale[j], -1e60, 1e60)
            wild[:, j] = (column < low - 1.5 * (high - low)) | (column > high + 1.5 * (high - low))
        return cls(is_log, cells, scale, wild)

    def is_tame(self, rows: Array, columns: Sequence[int]) -> Array:
        return ~np.asarray(self.wild[:, list(columns)].any(axis=1))[rows]

    @cached_property
    def tame(self) -> Array:
        return np.where(self.wild, np.nan, self.cells)


@dataclass(frozen=True)
class Fit:
    """`rows` are those that were fitted, and `outliers` those set aside. Shares are of variance.

    `slopes` are in the units of the space. `without[i]` is the share that the same rows leave
    unexplained without `others[i]`. A row that misses by more than `cut` is an outlier.
    """

    target: int
    others: tuple[int, ...]
    rows: Array
    outliers: Array
    slopes: Array
    spreads: Array  # of the columns, on those rows
    residuals: Array
    unexplained: float
    without: Array
    cut: float

    @property
    def columns(self) -> tuple[int, ...]:
        return (*self.others, self.target)

    @property
    def freedom(self) -> int:
        return len(self.rows) - len(self.others) - 1


def most_outliers(rows: int) -> int:
    return max(int(OUTLIER_SHARE * rows), int(rows >= FEWEST_FOR_OUTLIER))


def fit(space: Space, target: int, others: tuple[int, ...]) -> Fit | None:
    """On the rows with no gap in these columns. None if they are too few, or do not vary."""
    columns = [*others, target]
    block = space.cells[:, columns]
    rows = np.flatnonzero(~np.isnan(block.sum(axis=1)))
    if len(rows) < len(others) + 3:
        return None
    design, y = np.vstack([np.ones(len(rows)), block[rows, :-1].T]), block[rows, -1]
    is_kept, cut = _inliers(design, y, space.is_tame(rows, columns))
    x, y = design[1:, is_kept], y[is_kept]
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean()
    sizes, total = np.linalg.norm(x, axis=1), y @ y
    if total < 1e-20 or (sizes < 1e-10).any():
        return None
    x /= sizes[:, None]
    inverse = np.linalg.inv(x @ x.T + 1e-14 * np.eye(len(x)))
    slopes = inverse @ (x @ y)
    slopes += inverse @ (x @ (y - slopes @ x))  # wins back the digits lost in squaring
    residuals = y - slopes @ x
    unexplained = max(float(residuals @ residuals / total), EXACT)
    without = unexplained + slopes**2 / np.abs(inverse.diagonal()) / total
    kept, outliers = rows[is_kept], rows[~is_kept]
    line = slopes / sizes, np.append(sizes, np.sqrt(total)), residuals
    return Fit(target, others, kept, outliers, *line, unexplained, without, cut)


def _inliers(design: Array, y: Array, is_tame: Array) -> tuple[Array, float]:
    """Least trimmed squares: fit, keep the nine rows in ten that are nearest, and fit again.

    It starts from all the rows and from the tame ones, as a wild row pulls the line to itself.
    Every row within noise of the better line is then taken back.
    """
    count, size = len(y), len(design)
    keep = max(count - most_outliers(count), min(count, size + 3))
    is_all = np.ones(count, bool)
    if keep == count:
        return is_all, np.inf
    best, misses = np.inf, y
    for is_kept in [is_all, *[is_tame] * bool(size < is_tame.sum() < count)]:
        error = np.inf
        for _ in range(ROUNDS):
            part = design * is_kept
            weights = np.linalg.lstsq(part @ design.T, part @ y, rcond=1e-14)[0]
            miss = np.abs(y - weights @ design)
            is_kept = miss <= np.partition(miss, keep - 1)[keep - 1]
            before, error = error, float(np.mean(miss[is_kept] ** 2))
            if error > 0.9 * before or miss.max() < 1e-9:
                break
        if error < best - 1e-18:
            best, misses = error, miss
    edge = np.partition(misses, keep - 1)[keep - 1]
    spread = y[misses <= edge].std()
    # The nearest nine tenths of normal errors have 0.79 of their standard deviation.
    noise = np.sqrt(best * keep / (keep - size)) / 0.79
    least = LEAST_EXACT_MISS if best <= EXACT * spread**2 else LEAST_MISS
    cut = float(max(noise * -stdtrit(keep - size, 5e-4 / count), least * spread, edge))
    return misses <= cut, cut
