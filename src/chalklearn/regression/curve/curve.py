"""A formula with its names sorted out: its values and exact derivatives on rows."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from chalklearn.formulas.derivatives import derivative
from chalklearn.formulas.evaluation import Program
from chalklearn.formulas.parser import parse
from chalklearn.formulas.tree import Node
from chalklearn.table.intake import Array


class Curve:
    """f(x; θ). `x` has a line for each variable, and `theta` one for each parameter.

    Their other axes broadcast, so one call can try many θ on many rows.
    """

    def __init__(self, text: str, variables: Sequence[str], parameters: Sequence[str]) -> None:
        self.text, self.variables, self.parameters = text, tuple(variables), tuple(parameters)
        self.formula = parse(text, self.variables).right
        if sorted(self.formula.names) != sorted([*variables, *parameters]):
            raise ValueError("the names do not match the formula")
        self.slopes = [derivative(self.formula, name) for name in parameters]
        self._value, self._first = Program([self.formula]), Program([self.formula, *self.slopes])

    def __reduce__(self) -> tuple[Any, ...]:
        return Curve, (self.text, self.variables, self.parameters)

    def named(self, x: Any, theta: Any) -> dict[str, Any]:
        return dict(zip(self.variables + self.parameters, [*x, *theta], strict=True))

    def value(self, x: Array, theta: Any) -> Array:
        return self._value(self.named(x, theta))[0]

    def expand(self, x: Array, theta: Array) -> Array:
        """∂f/∂θ₁, …, ∂f/∂θₚ and then f itself, along the first axis."""
        values = self.named(x, theta)
        value, *slopes = self._first(values)
        lines = np.empty((len(slopes) + 1, *np.shape(value)))
        for j, line in enumerate([*slopes, value]):
            lines[j] = line
        if not np.isfinite(lines).all():
            for j, line in enumerate(self._first(values, limits=True)[1:]):
                lines[j] = line
        return lines

    def bending(self, x: Array, theta: Array, factor: Array) -> Array:
        """Σᵢ factorᵢ · ∂²f(xᵢ)/∂θⱼ∂θₖ, the part of the Hessian that Gauss-Newton leaves out."""
        total = np.zeros((len(theta), len(theta)))
        lines = self._second(self.named(x, theta), limits=True)
        for (j, k), line in zip(self.second_slopes, lines, strict=True):
            total[j, k] = total[k, j] = np.sum(factor * line)
        return total

    @cached_property
    def second_slopes(self) -> dict[tuple[int, int], Node]:
        """Those that are not zero, for j ≤ k."""
        pairs = combinations_with_replacement(range(len(self.parameters)), 2)
        every = {(j, k): derivative(self.slopes[j], self.parameters[k]) for j, k in pairs}
        return {pair: slope for pair, slope in every.items() if not slope.equals(0)}

    @cached_property
    def _second(self) -> Program:
        return Program(list(self.second_slopes.values()))

    def linear_among(self, free: Sequence[int]) -> list[int]:
        """Some of these parameters, such that f is a linear function of them all together."""
        chosen: list[int] = []
        for j in free:
            if not self.slopes[j].names & {self.parameters[k] for k in [*chosen, j]}:
                chosen.append(j)
        return chosen
