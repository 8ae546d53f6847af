"""Solving a dual problem of any size.

A small one is a kernel matrix and SMO. A large one takes rounds: SMO on a working set of the rows
in most conflict, then one pass that updates every residual. Once many rows are settled, the rest
are solved as a smaller problem (shrinking), and all are checked again.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chalklearn.compute import Workers
from chalklearn.language import ChalkError
from chalklearn.svm import newton
from chalklearn.svm.cache import RowCache
from chalklearn.svm.dual import Dual, Smo
from chalklearn.svm.kernels.smo import Step
from chalklearn.svm.points import Points
from chalklearn.svm.similarity import Similarity
from chalklearn.svm.sums import Expansion, work
from chalklearn.table.intake import Array

WHOLE = 1024  # rows, up to which the whole kernel matrix is computed at once
WORKING_SET = 512
SHRINK = 0.7  # the share of rows still in play at which the rest are set aside
WORTH_CACHING = 64  # multiplications for one value. Fewer take less time than reading it back.
STEPS_IN_A_CALL = 2_000
BY_HAND = 200  # rows, up to which the multipliers get all the digits that a textbook prints
FINE = 1e-12
PRECISION = 2.0**-52
ROUGH_REACH = 1e4  # beyond this, float32 is not worth trying
SPOT_CHECKS = 128


class Settings(NamedTuple):
    similarity: Similarity
    tolerance: float
    max_steps: int | None  # None leaves the limit to the size of the problem
    cache_bytes: float
    is_fine: bool = True


class Solution(NamedTuple):
    """`steps` are SMO's, and `rounds` those of Newton's method."""

    beta: Array
    intercept: float
    conflict: float
    converged: bool
    steps: int
    rounds: list[newton.Round]


class Move(NamedTuple):
    """A step of SMO as the working shows it. `rows` are i and j in the table, `beta` has their
    multipliers after the step, and `values` has Kᵢᵢ, Kⱼⱼ and Kᵢⱼ.
    """

    step: Step
    rows: Array
    beta: Array
    values: Array


class Inseparable(Exception):
    """A hard margin has no solution, or none that float64 can tell from none."""


class Solver:
    """For one problem. `report` is given the share done, often, and may raise to stop the work."""

    def __init__(
        self, dual: Dual, settings: Settings, workers: Workers, report: Callable[[float], None]
    ) -> None:
        self.dual, self.y = dual, dual.m.residual.copy()
        self.settings, self.similarity = settings, settings.similarity
        self.workers, self.report = workers, report
        self.steps, self.done, self.sigma = 0, 0.0, 0.0
        self.rounds: list[newton.Round] = []
        self.moves: list[Move] = []
        self.watched = 0  # so many of the first steps are taken singly, and kept in `moves`
        self.most_steps = self.limit = settings.max_steps or max(30_000, 1_000 * len(dual))
        self.reach = float(self.similarity.reach(dual.points.norms.max()))
        self.is_hard = bool(np.isinf(dual.m.high - dual.m.low).any())
        if not self.reach < 1e100:
            raise ChalkError("svm.overflow")

    def solve(self) -> Solution:
        dual, tolerance = self.dual, max(self.settings.tolerance, FINE)
        if self.similarity.is_linear and dual.points.width <= max(len(dual), WHOLE):
            self._linear(tolerance)
        elif len(dual) > WHOLE and self.reach < ROUGH_REACH and not self.is_hard:
            self._roughly(tolerance)
        patience = max(100, len(dual))
        while self.is_hard and self.steps < self.most_steps and dual.conflict() > tolerance:
            self._at_most(patience, tolerance)
            self._stretch()
            patience += patience // 2
        self._descend(dual, tolerance)
        if self.settings.is_fine and len(dual) <= BY_HAND and dual.conflict() <= tolerance:
            self._refine()
        conflict = max(dual.conflict(), 0.0)
        converged = conflict <= tolerance and self._noise() <= max(tolerance, 1e-3)
        return Solution(dual.m.beta, dual.intercept(), conflict, converged, self.steps, self.rounds)

    def _descend(self, dual: Dual, tolerance: float) -> None:
        """Until no two rows conflict by more than `tolerance`, or the steps are used up."""
        rows, cache = np.arange(0), None
        # Newton's rounds are cheap; and they prove a hard margin impossible only on all the rows.
        shrink = SHRINK if not self.sigma else 0 if self.is_hard else SHRINK / 3
        capacity = RowCache.capacity(dual.points, self.settings.cache_bytes)
        is_cached = capacity >= WORKING_SET + 2 and work(dual.points, 1) >= WORTH_CACHING
        while self.steps < self.limit:
            needs, allows = dual.demands()
            top, bottom = needs.max(), allows.min()
            if not top - bottom > tolerance:
                return
            if len(dual) <= WHOLE and not self.sigma:
                self._smo(dual, tolerance, self.limit)
                return
            is_in_play = (needs >= bottom) | (allows <= top)
            in_play = int(np.count_nonzero(is_in_play))
            self._tell(in_play, top - bottom)
            is_held = cache and in_play < capacity  # their rows are at hand already
            if in_play < shrink * len(dual) and not is_held:
                cache = None
                self._shrunk(dual, is_in_play, tolerance)
            elif self.sigma:
                self._newton(dual)
            else:
                rows = _working_set(needs, allows, rows)
                part = dual.part(rows)
                last = min(self.limit, self.steps + 10 * len(rows))
                self._smo(part, max(tolerance, (top - bottom) / 8), last)
                change = part.m.beta - dual.m.beta[rows]
                dual.move(rows, part.m.beta)
                if is_cached and not self.similarity.is_linear:
                    cache = cache or RowCache(self.similarity, dual.points, capacity)
                    sums = cache.sums(rows[change != 0], change[change != 0], self.workers)
                else:
                    sums = self._sums(dual.points, part.points, change)
                dual.m.residual[:] -= sums

    def _shrunk(self, dual: Dual, is_in_play: Array, tolerance: float) -> None:
        rows = np.flatnonzero(is_in_play)
        part = dual.part(rows)
        self._descend(part, tolerance)
        change = part.m.beta - dual.m.beta[rows]
        dual.move(rows, part.m.beta)
        # A linear sum costs less than copying the other rows would.
        others = slice(None) if self.similarity.is_linear else np.flatnonzero(~is_in_play)
        dual.m.residual[others] -= self._sums(dual.points[others], part.points, change)
        dual.m.residual[rows] = part.m.residual

    def _smo(self, dual: Dual, tolerance: float, last: int) -> None:
        run, conflict = Smo(dual, self.similarity, self.workers), math.inf
        while self.steps < last and conflict > tolerance:
            is_watched = self.steps < self.watched
            steps = 1 if is_watched else min(last - self.steps, STEPS_IN_A_CALL)
            done, conflict, step = run.advance(tolerance, steps)
            self.steps += done
            if is_watched and done:
                pair = [step.i, step.j]
                values = run.gram[[*pair, step.i], [*pair, step.j]]
                self.moves.append(Move(step, dual.rows[pair], run.m.beta[pair], values))
            self.report(self.done)
        run.hand_back()

    def _at_most(self, steps: int, tolerance: float) -> None:
        self.limit = min(self.most_steps, self.steps + steps)
        self._descend(self.dual, tolerance)
        self.limit = self.most_steps

    def _roughly(self, tolerance: float) -> None:
        """With kernel values in float32, as LIBSVM stores them. The residuals nearest the margin
        are then checked in float64, and if they have drifted, all are computed again.
        """
        dual = self.dual
        self._descend(replace(dual, points=dual.points.as_type(np.float32)), 0.9 * tolerance)
        near = np.argpartition(np.abs(dual.m.residual - dual.intercept()), SPOT_CHECKS)
        rows = np.append(near[:SPOT_CHECKS], dual.points.norms.argmax())
        exact = self.y[rows] - self._sums(dual.points[rows], dual.points, dual.m.beta)
        if np.abs(exact - dual.m.residual[rows]).max() > tolerance / 30:
            self._recompute()

    def _linear(self, tolerance: float) -> None:
        """SMO if it is quick, and otherwise Newton's method."""
        dual = self.dual
        if len(dual) <= WHOLE:
            self._at_most(100 + len(dual), tolerance)
        room = float(np.mean(np.minimum(dual.m.high - dual.m.low, 1e100)))
        self.sigma = min(room, 100 / max(float(dual.points.norms.mean()), 1e-100))
        self._descend(dual, tolerance)
        self.sigma = 0.0

    def _newton(self, dual: Dual) -> None:
        """One round. If Newton's method can do no more, SMO takes over."""
        weight = self.similarity.weights[0]
        done = newton.improve(dual, weight, self.sigma, lambda: self.report(self.done))
        self.rounds += [done] if done else []
        if self.is_hard:
            self._stretch()
        is_spent = not done or len(self.rounds) >= 60 or self._noise() > 1
        self.sigma = 0.0 if is_spent else min(self.sigma * 8, 1e14 / max(self.reach, 1e-100))

    def _stretch(self) -> None:
        """With a hard margin, all the multipliers can grow together: by gain / ‖w‖² is best. On
        rows that cannot be separated, they then soon pass any size that a margin could need.
        """
        dual, beta = self.dual, self.dual.m.beta
        gain = beta @ self.y - dual.epsilon * np.abs(beta).sum()
        length = beta @ (self.y - dual.m.residual)
        if gain > 0 and gain * self._noise() >= 1e-3 * length:
            raise Inseparable
        if gain > 2 * length > 0:
            dual.move(slice(None), beta * (gain / length))
            self._recompute()

    def _refine(self) -> None:
        """Goes on to every digit, if that comes quickly, and then clears what is only rounding."""
        dual = self.dual
        trial = dual.part(np.arange(len(dual)))
        fine = max(FINE * max(1.0, np.abs(self.y).max()), 8 * self._noise())
        self._smo(trial, fine, min(self.most_steps, self.steps + STEPS_IN_A_CALL))
        if trial.conflict() <= dual.conflict():
            dual.move(slice(None), trial.m.beta)
            dual.m.residual[:] = trial.m.residual
        beta = dual.m.beta
        for bound in (0.0, dual.m.low, dual.m.high):
            beta = np.where(np.abs(beta - bound) * self.reach < 100 * FINE, bound, beta)
        if np.abs(beta - dual.m.beta).sum() < 1e-6 * np.abs(beta).max():
            dual.move(slice(None), beta)

    def _recompute(self) -> None:
        dual = self.dual
        dual.m.residual[:] = self.y - self._sums(dual.points, dual.points, dual.m.beta)

    def _sums(self, points: Points, centres: Points, beta: Array) -> Array:
        used = slice(None) if self.similarity.is_linear else np.flatnonzero(beta)
        sums = Expansion(self.similarity, centres[used], beta[used, None], points.numbers.dtype)
        return sums.on_threads(points, self.workers, lambda: self.report(self.done))[:, 0]

    def _noise(self) -> float:
        """How much rounding there may be in a residual."""
        return PRECISION * self.reach * float(np.abs(self.dual.m.beta).sum())

    def _tell(self, in_play: int, conflict: float) -> None:
        """A guess at the share done, from the rows that are settled and the conflict left."""
        closed = math.log(2 / conflict) / math.log(2 / min(self.settings.tolerance, 1))
        grown = self.steps / (self.steps + len(self.dual) / 4)
        share = 0.5 * grown + 0.2 * (1 - in_play / len(self.dual)) + 0.3 * min(max(closed, 0), 1)
        self.done = max(self.done, min(share, 0.99))
        self.report(self.done)


def _working_set(needs: Array, allows: Array, last: Array) -> Array:
    """Rows that need a high b, and rows that allow only a low one.

    The very worst are often neighbours, of which a few do for all, so most are taken evenly from a
    wider choice. The free rows of the last set stay, or the rounds would zigzag.
    """
    kept = last[needs[last] == allows[last]][: WORKING_SET * 5 // 8]
    count, middle = (WORKING_SET - len(kept)) // 2, (needs.max() + allows.min()) / 2
    worst, chosen = count // 3, []
    for scores in (middle - needs, allows - middle):
        choice = np.flatnonzero(scores <= 0.4 * scores.min())
        if len(choice) <= count:
            chosen.append(np.argpartition(scores, min(count, len(scores) - 1))[:count])
        else:
            chosen.append(choice[np.argpartition(scores[choice], worst)[:worst]])
            chosen.append(choice[np.arange(count - worst) * len(choice) // (count - worst)])
    rows = np.concatenate([*chosen, kept])
    return rows[np.sort(np.unique(rows, return_index=True)[1])]
