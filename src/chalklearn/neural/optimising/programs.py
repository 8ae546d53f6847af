"""Linear, quadratic and nonlinear programs, solved by a continuous Hopfield network."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from chalklearn.compute import one_blas_thread
from chalklearn.language import ChalkError
from chalklearn.neural.optimising.explain import program
from chalklearn.neural.optimising.problem import Problem
from chalklearn.neural.optimising.results import Result
from chalklearn.neural.optimising.search import Search, search
from chalklearn.neural.optimising.settings import check_restarts, generator
from chalklearn.neural.optimising.statements import read
from chalklearn.working import Working


class Solution(Result):
    """An optimum that has passed the checks of its constraints and of optimality.

    Attributes:
        values: Each variable's value.
        objective: The objective there.
        kind: "linear", "quadratic" or "nonlinear".
        is_global: Whether the problem is proved convex. If not, the optimum is a local one.
        constraints: For each, its "text", the values of its "left" and "right" sides, whether it
            is "tight", and its "price": the objective's change for each unit more on the right.
    """

    def __init__(self, problem: Problem, found: Search) -> None:
        self._problem, self._search = problem, found
        point = found.optimum.point
        self.values: dict[str, float] = dict(zip(problem.names, point.x.tolist(), strict=True))
        self.objective = float(problem.sign * point.values[0] + 0.0)
        self.kind = problem.kind
        self.is_global = problem.is_convex
        self.constraints = [each._asdict() for each in found.optimum.verdicts(problem)]

    def describe(self) -> Working:
        return program.summary(self._problem, self._search)

    @cached_property
    def working(self) -> Working:
        with np.errstate(all="ignore"):
            return program.working(self._problem, self._search)

    def to_dict(self) -> dict[str, Any]:
        names = ("values", "objective", "kind", "is_global", "constraints")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return (
            f"Solution(values={self.values}, objective={self.objective}, "
            f"is_global={self.is_global})"
        )


def hopfield_solve(
    problem: str | Iterable[str],
    constraints: str | Iterable[str] = (),
    *,
    start: Mapping[str, float] | None = None,
    restarts: int | None = None,
    random_state: int | None = 0,
) -> Solution:
    """Minimise or maximise a smooth formula under constraints.

        hopfield_solve("max 3*x + 5*y", ["x <= 4", "2*y <= 12", "3*x + 2*y <= 18", "x, y >= 0"])

    A variable may be negative unless a constraint says otherwise. An infeasible or unbounded
    problem, or one on which the network does not settle, raises `ChalkError`.

    Args:
        problem: The objective, after `max` or `min`. Constraints may follow, a line each.
        constraints: More constraints.
        start: Where some or all of the variables start.
        restarts: Further runs from random starts, for a problem that is not proved convex. The
            default is 8, or none if `start` is given.
        random_state: The seed of those starts.
    """
    check_restarts(restarts)
    random = generator(random_state)
    if not (start is None or isinstance(start, Mapping)):
        raise ChalkError("neural.program_start_form")
    parsed = Problem(read([*_lines(problem), *_lines(constraints)]))
    # A trial step may overflow or leave a formula's domain. It is then taken again, shorter.
    with one_blas_thread(), np.errstate(all="ignore"):
        return Solution(parsed, search(parsed, start, restarts, random))


def _lines(given: object) -> list[str]:
    lines = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(line, str) for line in lines):
        raise ChalkError("neural.program_not_text")
    return list(map(str, lines))
