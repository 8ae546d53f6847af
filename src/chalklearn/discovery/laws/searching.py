"""Which columns belong together. A product of powers is a sum of logarithms, so one search serves
both: take each column in turn, add whichever column its remainder trends with, and then drop every
column that is not needed.
"""

from collections.abc import Iterator
from functools import cache
from math import log

import numpy as np

from chalklearn.discovery.laws.chance import log_p, rough_chance
from chalklearn.discovery.laws.fitting import EXACT, Fit, Space, fit
from chalklearn.table.intake import Array

LEAST_GAIN = 0.04  # of the remainder, for a column to be tried: one of 25 equal parts of a sum
# A column stays if it explains this much of what is left without it. The less is left, the more is
# asked: a close law is not improved by a tail of small corrections.
NEEDS = ((1e-5, 0.99), (1e-2, 0.8), (np.inf, 0.3))
NEED_CHANCE = 0.01
PATIENCE = 3  # steps that may pass with no better fit
PROMISING = 0.5  # unexplained


class Search:
    def __init__(self, space: Space, most_columns: int) -> None:
        self.space, self.width = space, space.cells.shape[1]
        self.most_others = min(most_columns - 1, max(len(space.cells) // 2, 1))
        self._fit = cache(lambda target, others: fit(space, target, others))
        self._candidates = [
            (np.nan_to_num(cells), np.isfinite(cells).astype(float))
            for cells in (space.tame, space.cells)
        ]

    def fit(self, target: int, others: tuple[int, ...]) -> Fit | None:
        return self._fit(target, tuple(sorted(others)))

    def fits(self) -> Iterator[list[Fit]]:
        """For each column, the best fits with no needless column: one from each start."""
        for target, trio in enumerate(best_trios(self.space.tame)):
            found = [self.pruned(self._grown(target, ()))]
            is_settled = found[0] and (
                found[0].unexplained <= EXACT or {*trio} <= {*found[0].others}
            )
            if trio and not is_settled and self.most_others > 1:
                start = self.pruned(self.fit(target, trio), self.most_others)
                found.append(start and self.pruned(self._grown(target, start.others)))
            yield [each for each in found if each and each.unexplained < PROMISING]

    def _grown(self, target: int, others: tuple[int, ...]) -> Fit | None:
        """The least likely to be chance, of the fits along the way."""
        current = self.fit(target, others)
        best, waited = current if others else None, 0
        while current and len(current.others) < self.most_others and waited < PATIENCE:
            if (column := self._trending(current)) is None:
                break
            current = self.fit(target, (*current.others, column))
            waited += 1
            if current and (best is None or self._chance(current) < self._chance(best)):
                best, waited = current, 0
        return best

    def _chance(self, found: Fit) -> float:
        return rough_chance(found, self.width)

    def _trending(self, current: Fit) -> int | None:
        """The column that best explains the remainder, or else the rows that were set aside."""
        tame, raw = self._candidates
        trials = [(current.rows, tame)] * (current.unexplained > EXACT)
        if len(current.outliers) or (trials and self.space.wild.any()):
            trials.append((np.concatenate([current.rows, current.outliers]), raw))
        for rows, (cells, is_known) in trials:
            chosen = self.space.cells[:, current.columns][rows]
            gain, freedom = gains(chosen, cells[rows], is_known[rows])
            gain[list(current.columns)] = 0
            evidence = -freedom * np.log1p(-gain) * (gain >= LEAST_GAIN)
            if evidence.max() > 0:
                return int(np.argmax(evidence >= evidence.max() * (1 - 1e-9)))
        return None

    def pruned(self, current: Fit | None, most: int | None = None) -> Fit | None:
        """Without its needless columns, and with at most `most` others."""
        while current and len(current.others) > 1:
            weakest = int(np.argmin(current.without))
            others = current.others[:weakest] + current.others[weakest + 1 :]
            smaller, without = self.fit(current.target, others), current.without[weakest]
            left = current.unexplained / without
            is_needed = (
                1 - left >= least_need(without)
                and log_p(left, 1, current.freedom) < log(NEED_CHANCE / (self.width - len(others)))
                and (smaller is None or self._chance(current) < self._chance(smaller))
            )
            if is_needed and len(current.others) <= (most or self.most_others):
                break
            current = smaller
        return current


def least_need(without: float) -> float:
    return next(need for below, need in NEEDS if without < below)


def gains(chosen: Array, cells: Array, is_known: Array) -> tuple[Array, Array]:
    """For each column of `cells`, the share of the remainder that it would explain, which is its
    squared partial correlation with the last of `chosen`, and the degrees of freedom left.

    Each column is judged on the rows where it is known; its gaps hold 0.
    """
    basis = np.linalg.qr(np.column_stack([np.ones(len(chosen)), chosen]))[0]
    size, counts = basis.shape[1], is_known.sum(axis=0)
    gram = np.tile(np.eye(size), (cells.shape[1], 1, 1))
    for j in np.flatnonzero(counts < len(chosen)):
        absent = basis[is_known[:, j] == 0]
        gram[j] -= absent.T @ absent
    cross, squares = cells.T @ basis, np.einsum("ij,ij->j", cells, cells)
    sides = np.stack([gram[:, :-1, -1], cross[:, :-1]], axis=2)
    solved = np.linalg.solve(gram[:, :-1, :-1] + 1e-13 * np.eye(size - 1), sides)
    known = sides.transpose(0, 2, 1) @ solved
    yy, xx = gram[:, -1, -1] - known[:, 0, 0], squares - known[:, 1, 1]
    xy, freedom = cross[:, -1] - known[:, 0, 1], counts - size
    is_usable = (freedom >= 2) & (xx > 1e-11 * squares) & (yy > 1e-11)
    gain = np.divide(xy**2, xx * yy, out=np.zeros(len(xy)), where=is_usable)
    return np.minimum(gain, 1 - EXACT), freedom


def best_trios(cells: Array) -> list[tuple[int, ...]]:
    """For each column, the three others that explain it best, if they explain half of it.

    Adding one column at a time misses columns that matter only together, and with few rows takes
    a lucky stranger first. So every three are tried, on the correlations alone.
    """
    is_known, width = np.isfinite(cells), cells.shape[1]
    means = np.nansum(cells, axis=0) / np.maximum(is_known.sum(axis=0), 1)
    centred = np.where(is_known, cells - means, 0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    correlations, every = centred.T @ centred, np.arange(width)
    least, trios = np.full(width, PROMISING), np.full((width, 3), -1)
    if width == 3:
        return [(1, 2), (0, 2), (0, 1)]

    def given(covariance: Array, column: Array) -> Array:
        """The covariances that are left when each `column` in turn is held fixed."""
        along = covariance[column] / np.sqrt(np.maximum(covariance[column, column], 1e-9))[:, None]
        return covariance - along[:, :, None] * along[:, None, :]

    for first in range(width - 2):
        seconds = every[first + 1 :]
        partial = given(given(correlations, every[[first]])[0], seconds)
        variance = partial[:, every, every]
        left = variance[:, None, :] - partial**2 / np.maximum(variance, 1e-9)[:, :, None]
        left[:, every, every] = left[:, :, first] = np.inf  # seconds × thirds × targets
        left[np.arange(len(seconds)), :, seconds] = np.inf
        left[every <= seconds[:, None]] = np.inf
        left = left.reshape(-1, width)
        place = left.argmin(axis=0)
        for target in np.flatnonzero(left[place, every] < least):
            second, third = divmod(place[target], width)
            least[target], trios[target] = (
                left[place[target], target],
                (first, seconds[second], third),
            )
    varies = correlations.diagonal() > 0
    return [tuple(t) if t[0] >= 0 and varies[j] else () for j, t in enumerate(trios.tolist())]
