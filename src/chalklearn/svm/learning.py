"""From rows and a recipe to fitted machines."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from chalklearn.compute import Workers
from chalklearn.estimator import Rows
from chalklearn.features.design import Design
from chalklearn.svm.contest import Contest
from chalklearn.svm.descent import STEP_SECONDS
from chalklearn.svm.dual import Dual
from chalklearn.svm.kernels.smo import advance
from chalklearn.svm.kernels.tiles import add_sums
from chalklearn.svm.machines import Machines
from chalklearn.svm.points import Points
from chalklearn.svm.solver import Inseparable, Settings, Solution, solve
from chalklearn.svm.sums import PYTHON_SECONDS
from chalklearn.table.intake import Array

MOST_SHOWN = 45  # machines in a full working. More are not solved to every digit.
SPREAD = 500  # steps in a job. With fewer it is mostly Python, where threads take turns.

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

    def weights(self, recipe: Recipe, rows: Array | slice = slice(None)) -> Array:
        """What multiplies C."""
        y = self.y[rows]
        weight = np.ones(len(y)) if self.rows.weight is None else self.rows.weight[rows]
        return weight * recipe.class_weight[y] if recipe.contest.classes else weight

    def dual(self, recipe: Recipe, machine: int) -> Dual:
        """One machine's problem. Its `rows` are places in this table."""
        first, second = recipe.contest.sides[machine]
        rows: Any = slice(None)
        if recipe.contest.has_votes:
            rows = np.sort(np.concatenate([self._members[first], self._members[second or 0]]))
        weight = self.weights(recipe, rows)
        places = np.arange(len(self.y)) if isinstance(rows, slice) else rows
        if not weight.all():
            rows = places = places[weight > 0]
        y, high = self.y[rows], recipe.C * weight[weight > 0]
        low = -high
        if recipe.contest.classes:
            y = np.where(y == first, 1.0, -1.0)
            low[y > 0], high[y < 0] = 0.0, 0.0
        return Dual.start(self.points[rows], places, y, low, high, recipe.epsilon)

    @cached_property
    def _members(self) -> defaultdict[int, Array]:
        """The rows of each class."""
        parts = np.split(np.argsort(self.y, kind="stable"), np.cumsum(np.bincount(self.y)))
        return defaultdict(lambda: parts[-1], enumerate(parts))


def learn(
    table: Table, recipe: Recipe, workers: Workers, report: Report
) -> tuple[Machines, Outcome]:
    """Raises Inseparable, with the machine's number, where a hard margin has no solution."""
    contest, count = recipe.contest, len(recipe.contest.sides)
    settings = recipe.settings._replace(is_fine=recipe.settings.is_fine and count <= MOST_SHOWN)

    def one(machine: int, workers: Workers, report: Report) -> tuple[Array, Solution]:
        dual = table.dual(recipe, machine)
        try:
            found = solve(dual, settings, workers, report)
        except Inseparable:
            raise Inseparable(machine) from None
        return dual.rows[found.beta != 0], found._replace(beta=found.beta[found.beta != 0])

    steps = len(table.y) * (contest.classes - 1 if contest.classes > 2 else 1)
    if not settings.similarity.is_linear:
        add_sums.expect(steps * len(table.y) / max(contest.classes, 2) * PYTHON_SECONDS)
    rows, solutions = zip(*share_out(one, range(count), steps, workers, report), strict=True)
    used = np.flatnonzero(np.bincount(np.concatenate(rows)))
    if contest.classes:
        used = used[np.argsort(table.y[used], kind="stable")]
    place = np.zeros(len(table.y), np.int64)
    place[used] = np.arange(len(used))
    beta = np.zeros((contest.classes - 1 if contest.has_votes else count, len(used)))
    for machine, found in enumerate(solutions):
        line: int | Array = machine
        if contest.has_votes:  # a class's lines are its rivals, in order
            first, second = contest.sides[machine]
            line = np.where(found.beta > 0, (second or 0) - 1, first)
        beta[line, place[rows[machine]]] = found.beta

    def each(name: str) -> Array:
        return np.array([getattr(found, name) for found in solutions])

    support = table.rows.take(used)._replace(weight=None)
    machines = Machines(
        table.design, settings.similarity, contest, support, beta, each("intercept")
    )
    return machines, Outcome(*map(each, Outcome._fields))


def part_of(report: Report, done: int, count: int) -> Report:
    """For the next of `count` equal jobs."""
    return lambda share: report((done + share) / count)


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
    is_compiled, is_large = advance.expect(steps * STEP_SECONDS), steps >= SPREAD * len(numbered)
    is_spread = is_compiled and is_large and len(numbered) >= 3 * workers.count > 3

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
