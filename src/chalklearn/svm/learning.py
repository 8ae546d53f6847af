"""From rows and a recipe to fitted machines."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from chalklearn.compute import Workers
from chalklearn.estimator import Rows
from chalklearn.features.design import Design
from chalklearn.svm.contest import Contest
from chalklearn.svm.dual import STEP_SECONDS, Dual
from chalklearn.svm.kernels.smo import advance
from chalklearn.svm.kernels.tiles import add_sums
from chalklearn.svm.machines import Machines
from chalklearn.svm.points import Points
from chalklearn.svm.solver import Inseparable, Settings, Solver
from chalklearn.svm.sums import PYTHON_SECONDS
from chalklearn.table.intake import Array

R = TypeVar("R")
T = TypeVar("T")
Report = Callable[[float], None]  # is given the share done, and may raise to stop the work


class Recipe(NamedTuple):
    """`class_weight` has a factor of C for each class; `epsilon` is 0 for classes."""

    settings: Settings
    contest: Contest
    C: float
    class_weight: Array
    epsilon: float


class Outcome(NamedTuple):
    """How the solving of each machine ended."""

    steps: Array
    conflict: Array
    converged: Array


@dataclass(frozen=True)
class Table:
    """Rows ready to learn from. `y` has their class indices, or their scaled targets."""

    design: Design
    rows: Rows
    points: Points
    y: Array

    def take(self, rows: Array) -> "Table":
        return Table(self.design, self.rows.take(rows), self.points[rows], self.y[rows])

    def weights(self, recipe: Recipe) -> Array:
        weight = np.ones(len(self.y)) if self.rows.weight is None else self.rows.weight
        return weight * recipe.class_weight[self.y] if recipe.contest.classes else weight

    def dual(self, recipe: Recipe, machine: int) -> Dual:
        """One machine's problem. Its `rows` are places in this table."""
        weight, y = self.weights(recipe), self.y
        is_used = weight > 0
        if recipe.contest.classes:
            first, second = recipe.contest.sides[machine]
            is_used &= second is None or (y == first) | (y == second)
            y = np.where(y == first, 1.0, -1.0)
        rows = np.flatnonzero(is_used)
        points = self.points if is_used.all() else self.points[rows]
        y, high = y[rows], recipe.C * weight[rows]
        low = -high
        if recipe.contest.classes:
            low[y > 0], high[y < 0] = 0.0, 0.0
        return Dual.start(points, rows, y, low, high, recipe.epsilon)


def learn(
    table: Table, recipe: Recipe, workers: Workers, report: Report
) -> tuple[Machines, Outcome]:
    """Raises Inseparable, with the machine's number, where a hard margin has no solution."""
    contest = recipe.contest

    def solve(machine: int, workers: Workers, report: Report) -> tuple[Array, Array, list[float]]:
        dual = table.dual(recipe, machine)
        if not len(dual):  # neither class has a row in this fold
            return dual.rows, dual.m.beta, [0.0, 0, 0.0, True]
        try:
            found = Solver(dual, recipe.settings, workers, report).solve()
        except Inseparable:
            raise Inseparable(machine) from None
        used = np.flatnonzero(found.beta)
        steps = found.steps + sum(done.steps for done in found.rounds)
        facts = [found.intercept, steps, found.conflict, found.converged]
        return dual.rows[used], found.beta[used], facts

    count = len(contest.sides)
    steps = len(table.y) * (contest.classes - 1 if contest.classes > 2 else 1)
    if not recipe.settings.similarity.is_linear:
        add_sums.expect(steps * len(table.y) / max(contest.classes, 2) * PYTHON_SECONDS)
    solved = share_out(solve, range(count), steps, workers, report)
    used = np.flatnonzero(np.bincount(np.concatenate([rows for rows, _, _ in solved])))
    if contest.classes:
        used = used[np.argsort(table.y[used], kind="stable")]
    place = np.zeros(len(table.y), np.int64)
    place[used] = np.arange(len(used))
    beta = np.zeros((contest.classes - 1 if contest.has_votes else count, len(used)))
    for machine, (rows, values, _) in enumerate(solved):
        line: int | Array = machine
        if contest.has_votes:  # a class's lines are its rivals, in order
            first, second = contest.sides[machine]
            line = np.where(values > 0, (second or 0) - 1, first)
        beta[line, place[rows]] = values
    intercept, *ended = np.array([facts for _, _, facts in solved], float).T.copy()
    similarity, support = recipe.settings.similarity, table.rows.take(used)._replace(weight=None)
    machines = Machines(table.design, similarity, contest, support, beta, intercept)
    return machines, Outcome(ended[0].astype(np.int64), ended[1], ended[2] > 0)


def share_out(
    job: Callable[[T, Workers, Report], R],
    items: Iterable[T],
    steps: float,
    workers: Workers,
    report: Report,
) -> list[R]:
    """Many jobs get a thread each, and a few get all the threads in turn. `steps` is about how many
    SMO will take in all.
    """
    numbered = list(enumerate(items))
    shares, total = [0.0] * len(numbered), [0.0]
    is_spread = len(numbered) >= 3 * workers.count > 3 and advance.expect(steps * STEP_SECONDS)

    def run(entry: tuple[int, T]) -> R:
        place, item = entry

        def tell(done: float) -> None:
            if workers.stopped:
                raise InterruptedError
            total[0] += done - shares[place]
            shares[place] = done
            report(min(total[0] / len(shares), 0.99))

        result = job(item, Workers(1) if is_spread else workers, tell)
        tell(1.0)
        return result

    return workers.map(run, numbered) if is_spread else list(map(run, numbered))
