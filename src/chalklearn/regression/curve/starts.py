"""Start values from the data.

Parameters that enter linearly need no guess: for any values of the others, least squares gives
them (variable projection). The others are drawn at random, and the best draws are moved downhill,
all at once. Here θ is a matrix with a column for each guess.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from chalklearn.language import say
from chalklearn.progress import progress
from chalklearn.regression.curve.guesses import Guesser
from chalklearn.regression.curve.problem import Problem
from chalklearn.regression.curve.solvers import begin, usual_settings
from chalklearn.table.intake import Array

SAMPLE_ROWS = 400
DRAWS, KEPT = 600, 12  # in a round, for each parameter that is searched
MOST_SEARCHED = 6  # more than these get no more draws
MOST_ROUNDS = 8
CELLS = 2**15  # guesses × rows at a time
RIDGE = 1e-13  # keeps the equations of a hopeless guess solvable
GIVEN, SOLVED, SEARCHED = range(3)


class Start(NamedTuple):
    """`sources` has GIVEN, SOLVED or SEARCHED for each parameter. `tries` counts the guesses."""

    theta: Array
    sources: Array
    tries: int


def find_start(problem: Problem, given: Mapping[str, float], seed: int) -> Start:
    names, count = problem.curve.parameters, len(problem.y)
    theta = np.array([given.get(name, 1.0) for name in names], float)
    free = [j for j, name in enumerate(names) if name not in given]
    sources = np.full(len(names), GIVEN)
    if not free:
        return Start(theta, sources, 0)
    random = np.random.default_rng(seed)
    rows = random.choice(count, min(count, SAMPLE_ROWS), replace=False)
    # The formula must have a value at the ends of each column too.
    rows = np.unique(np.r_[rows, problem.x.argmin(axis=1), problem.x.argmax(axis=1)])
    search = _Search(problem.take(rows), free)
    sources[search.solved], sources[search.searched] = SOLVED, SEARCHED
    tries = 0
    if search.searched:
        theta, tries = search.best(theta, Guesser(search.sample, search.searched, count, random))
    return Start(search.rounded(theta), sources, tries)


class _Search:
    def __init__(self, sample: Problem, free: list[int]) -> None:
        self.sample, self.free = sample, free
        self.solved = sample.curve.linear_among(free)
        self.searched = [j for j in free if j not in self.solved]
        self.total = sample.total_squares()

    def best(self, theta: Array, guesser: Guesser) -> tuple[Array, int]:
        """After the first round, most guesses keep a part of the best so far: one peak of two."""
        effort = min(len(self.searched), MOST_SEARCHED)
        least, tries, idle = np.inf, 0, 0
        found, errors = theta[:, None], np.array([np.inf])
        for done in range(MOST_ROUNDS):
            progress(say("regression.curve_searching"), done / MOST_ROUNDS)
            count = DRAWS * (effort + 2 * bool(guesser.waves))
            share = guesser.random.choice([0.3, 0.5, 1.0], count) if done and effort > 2 else 1.0
            chosen = guesser.random.random((len(theta), count)) < share
            chosen[guesser.random.choice(self.searched, count), np.arange(count)] = True
            guesses, sse = self.completed(guesser.draw(np.tile(theta[:, None], count), chosen))
            guesses, sse = self.improved(guesses[:, _promising(sse, KEPT * effort)], 15)
            guesses, sse = self.improved(guesses[:, np.argsort(sse)[:KEPT]], 60)
            found, errors = np.hstack([found, guesses]), np.r_[errors, sse]
            theta, tries = found[:, errors.argmin()], tries + count
            idle = idle + 1 if np.isfinite(least) and self._is_as_good(least, errors.min()) else 0
            least = errors.min()
            if self._is_as_good(least, 0) or (np.isfinite(least) and idle >= effort // 2):
                break
        progress(say("regression.curve_searching"), 1.0)
        if np.isfinite(least):
            theta = self._plainest(found[:, self._is_as_good(errors, least)], least, guesser)
        return theta, tries

    def completed(self, theta: Array) -> tuple[Array, Array]:
        """The guesses with their linear parameters solved, and the SSE of each."""
        theta, sse = theta.copy(), np.empty(theta.shape[1])
        theta[self.solved] = 0
        for part, lines in self._lines(theta):
            residuals = lines[-1]
            if self.solved:
                theta[self.solved, part] = found = _solutions(lines[self.solved], residuals, 0.0)
                residuals = residuals - np.einsum("jkn,jk->kn", lines[self.solved], found)
            sse[part] = np.einsum("kn,kn->k", residuals, residuals)
        return theta, np.where(np.isfinite(sse), sse, np.inf)

    def improved(self, theta: Array, steps: int) -> tuple[Array, Array]:
        """Levenberg-Marquardt on every guess, with the linear parameters solved after each step."""
        theta, sse = self.completed(theta)
        damping, is_damped = np.full(len(sse), 1e-3), np.isin(self.free, self.searched)
        moving = np.flatnonzero(np.isfinite(sse))
        for _ in range(steps):
            if not len(moving):
                break
            tried = theta[:, moving]
            for part, lines in self._lines(tried):
                added = np.outer(damping[moving[part]], is_damped)
                tried[self.free, part] += _solutions(lines[self.free], lines[-1], added)
            tried, errors = self.completed(tried)
            is_better = errors < sse[moving]
            is_settled = np.abs(errors - sse[moving]) <= 1e-10 * errors + 1e-24 * self.total
            theta[:, moving[is_better]] = tried[:, is_better]
            sse[moving[is_better]] = errors[is_better]
            damping[moving] *= np.where(is_better, 0.1, 10.0)
            moving = moving[~(is_settled & np.isfinite(errors))]
        return theta, sse

    def rounded(self, theta: Array) -> Array:
        """To the fewest digits from which the solver soon comes back: a start to follow by hand."""
        exact, (least,) = self.completed(theta[:, None])
        for digits in (2, 3, 4, 6, 9):
            short = self._cut(self.completed(self._cut(exact, digits))[0], digits)[:, 0]
            point = self.sample.at(short)
            if point and point.sse <= least + self.total / 10 + point.rounding:
                solver = begin(self.sample, point, usual_settings("lm")._replace(max_iter=20))
                *_, end = point, *(step.point for step in solver.steps())
                slack = (np.sqrt(self.total) / 1_000 + 1e4 * end.noise) / end.units
                if self._is_as_good(end.sse - end.rounding, least) and np.allclose(
                    end.theta, exact.T, 0.01, slack
                ):
                    return short
        return exact[:, 0] if np.isfinite(least) else theta

    def _plainest(self, theta: Array, least: float, guesser: Guesser) -> Array:
        """Of equally good fits, one that waves least between the rows, with few negative numbers.

        σ and −σ are the same bell, and a phase is the same after a whole turn.
        """
        for j in self.searched:
            twins = [theta.copy() for _ in range(5)]
            twins[1][j] *= -1
            twins[2][self.searched] *= -1
            twins[3][j] %= 2 * np.pi
            twins[4][j] = (theta[j] + np.pi) % (2 * np.pi)
            theta, sse = self.completed(np.hstack(twins if j in guesser.waves else twins[:2]))
            theta = theta[:, self._is_as_good(sse, max(least, sse.min()))]
            x = guesser.between_rows(SAMPLE_ROWS)
            values = self.sample.curve.value(x[:, x[0].argsort()], theta[..., None])
            travel = np.nan_to_num(np.abs(np.diff(values)).sum(axis=1), nan=np.inf)
            keys = np.abs(theta).sum(axis=0), (theta < 0).sum(axis=0), travel > 1.01 * travel.min()
            theta = theta[:, np.lexsort(keys)[:KEPT]]
        return theta[:, 0]

    def _is_as_good(self, sse: Array | float, least: float) -> Array:
        return np.less_equal(sse, least * (1 + 1e-6) + 1e-18 * self.total)

    def _cut(self, theta: Array, digits: int) -> Array:
        """A value whose effect is lost beside the others' becomes 0."""
        theta, point = theta.copy(), self.sample.at(theta[:, 0])
        for j in self.free:
            is_nothing = point and abs(theta[j, 0]) * point.units[j] < 1e4 * point.noise
            theta[j] = 0 if is_nothing else float(f"{theta[j, 0]:.{digits}g}")
        return theta

    def _lines(self, theta: Array) -> Iterator[tuple[slice, Array]]:
        step = max(CELLS // len(self.sample.y), 1)
        for at in range(0, theta.shape[1], step):
            yield slice(at, at + step), self.sample.lines(theta[:, at : at + step, None])


def _promising(sse: Array, count: int) -> Array:
    """The best guesses, and others from all over the best fifth, which may lie in other valleys.

    Many guesses are the same flat line, or the last round's best: one of each is enough.
    """
    _, distinct = np.unique(np.round(np.log(sse), 3), return_index=True)
    fifth = len(sse) // 5
    return np.union1d(distinct[: count // 2], distinct[: fifth : 2 * fifth // count])


def _solutions(slopes: Array, residuals: Array, damping: Array | float) -> Array:
    """Damped least squares for each guess. `slopes` is parameters × guesses × rows."""
    peaks = np.abs(slopes).max(axis=2)
    peaks[peaks == 0] = 1
    slopes = (slopes / peaks[..., None]).swapaxes(0, 1)
    normal, right = slopes @ slopes.swapaxes(1, 2), slopes @ residuals[..., None]
    diagonal = np.arange(len(peaks))
    squares = np.maximum(normal[:, diagonal, diagonal], 1)
    normal[:, diagonal, diagonal] += squares * (damping + RIDGE)
    is_broken = ~np.isfinite(normal).all(axis=(1, 2))
    normal[is_broken], right[is_broken] = np.eye(len(peaks)), np.nan
    return np.linalg.solve(normal, right)[..., 0].T / peaks
