"""From rows and a recipe to fitted machines."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from chalklearn.compute import Kernel, Workers
from chalklearn.svm.batches import Batches
from chalklearn.svm.kernels.duels import advance_each
from chalklearn.svm.kernels.smo import STEP_SECONDS, advance
from chalklearn.svm.kernels.tiles import add_sums, fill
from chalklearn.svm.machines import Machines
from chalklearn.svm.solver import Inseparable, Solution, solve
from chalklearn.svm.sums import PYTHON_SECONDS
from chalklearn.svm.table import Recipe, Table
from chalklearn.table.intake import Array

MOST_SHOWN = 45  # machines in a full working. More are not solved to every digit.
REGRESSION_STEPS = 5  # for each row, where two classes take about one
LONG = 1.0  # seconds of plain SMO. A machine that takes so long has thousands of rows.
SPREAD = 500  # steps in a job. With fewer it is mostly Python, where threads take turns.

R = TypeVar("R")
T = TypeVar("T")
Report = Callable[[float], None]  # is given the share done, and may raise to stop the work


class Outcome(NamedTuple):
    """How the solving of each machine ended."""

    steps: Array
    conflict: Array
    converged: Array


class _Part(NamedTuple):
    """Of some machines: how each ended, and each β that is not 0, with its machine and its row."""

    machines: Array
    intercept: Array
    steps: Array
    conflict: Array
    converged: Array
    owners: Array
    rows: Array
    beta: Array

    @classmethod
    def of(cls, machines: Any, rows: Array, found: Solution) -> "_Part":
        facts = machines, found.intercept, found.steps, found.conflict, found.converged
        used = found.beta != 0
        owners = np.repeat(machines, used.sum(axis=-1))
        return cls._make([*map(np.atleast_1d, facts), owners, rows[used], found.beta[used]])


def learn(
    table: Table, recipe: Recipe, workers: Workers, report: Report
) -> tuple[Machines, Outcome]:
    """Raises Inseparable, with the machine's number, where a hard margin has no solution."""
    contest, count = recipe.contest, len(recipe.contest.sides)
    if count > MOST_SHOWN:
        recipe = recipe._replace(settings=recipe.settings._replace(is_fine=False))
    settings, plan = recipe.settings, Batches(table, recipe)

    def some(machines: Any, workers: Workers, report: Report) -> _Part:
        if not isinstance(machines, int):
            return _Part.of(machines, *plan.solve(machines, workers, report))
        dual = table.dual(recipe, machines)
        try:
            return _Part.of(machines, dual.rows, solve(dual, settings, workers, report))
        except Inseparable:
            raise Inseparable(machines) from None

    steps = len(table.y) * (contest.classes - 1 if contest.classes > 2 else 1)
    if plan.alone and not settings.similarity.is_linear:
        add_sums.expect(steps * len(table.y) / max(contest.classes, 2) * PYTHON_SECONDS)
        steps *= 1 if contest.classes else REGRESSION_STEPS
        if count == 1 and steps * STEP_SECONDS > LONG:
            _compile_together()
    kernel: Kernel[..., Any] = advance if len(plan.alone) > count / 2 else advance_each
    parts = share_out(some, [*plan.alone, *plan.batches], steps, workers, report, kernel)
    found = parts[0] if len(parts) == 1 else _Part(*map(np.concatenate, zip(*parts, strict=True)))
    used = np.flatnonzero(np.bincount(found.rows))
    if contest.classes:
        used = used[np.argsort(table.y[used], kind="stable")]
    place, lines = np.zeros(len(table.y), np.int64), found.owners
    place[used] = np.arange(len(used))
    if contest.has_votes:  # a class's lines are its rivals, in order
        first, second = contest.pairs[found.owners].T
        lines = np.where(found.beta > 0, second - 1, first)
    beta = np.zeros((contest.classes - 1 if contest.has_votes else count, len(used)))
    beta[lines, place[found.rows]] = found.beta
    support, order = table.rows.take(used)._replace(weight=None), found.machines.argsort()
    intercept = found.intercept[order]
    machines = Machines(table.design, settings.similarity, contest, support, beta, intercept)
    return machines, Outcome(found.steps[order], found.conflict[order], found.converged[order])


def _compile_together() -> None:
    """The time is shared among three kernels, so none would earn the compiler by itself."""
    kernels: list[Kernel[..., Any]] = [advance, fill, add_sums]
    for kernel in kernels:
        kernel.expect(np.inf)


def part_of(report: Report, done: int, count: int) -> Report:
    """For the next of `count` equal jobs."""
    return lambda share: report((done + share) / count)


def share_out(
    job: Callable[[T, Workers, Report], R],
    items: Iterable[T],
    steps: float,
    workers: Workers,
    report: Report,
    kernel: Kernel[..., Any] = advance,
) -> list[R]:
    """Many jobs get a thread each, and a few get all the threads in turn. `steps` is about how many
    SMO will take in all, mostly in `kernel`.
    """
    numbered = list(enumerate(items))
    shares, total = [0.0] * len(numbered), [0.0]
    is_compiled, is_large = kernel.expect(steps * STEP_SECONDS), steps >= SPREAD * len(numbered)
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
