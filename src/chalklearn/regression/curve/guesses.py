"""Random values for parameters, of the sizes that the data and the formula suggest."""

import numpy as np

from chalklearn.formulas.derivatives import derivative
from chalklearn.formulas.evaluation import Program
from chalklearn.formulas.tree import in_order
from chalklearn.regression.curve.problem import Problem
from chalklearn.table.intake import Array

WAVES = ("sin", "cos", "tan")


class Guesser:
    """Draws the `searched` parameters. `rows` is the size of the table that `sample` is from."""

    def __init__(
        self, sample: Problem, searched: list[int], rows: int, random: np.random.Generator
    ) -> None:
        self.sample, self.searched, self.rows, self.random = sample, searched, rows, random
        curve = sample.curve
        nodes = in_order([curve.formula])
        in_waves = {name for each in nodes if each.kind in WAVES for name in each.names}
        self.waves = [j for j in searched if curve.parameters[j] in in_waves]
        solved = {name for j, name in enumerate(curve.parameters) if j not in searched}
        # Each sum that has a parameter on one side alone, and is linear in it.
        self.balances = [
            (j, Program([own, other, slope]))
            for each in nodes
            if each.kind in ("+", "-") and not each.names & solved
            for own, other in (each.parts, each.parts[::-1])
            for j in searched
            if (name := curve.parameters[j]) in own.names - other.names
            and name not in (slope := derivative(own, name)).names
        ]

    def draw(self, theta: Array, chosen: Array) -> Array:
        """`theta` has a column for each guess. The cells that are `chosen` get new values."""
        theta, count = theta.copy(), theta.shape[1]
        for j in self.searched:
            theta[j] = np.where(chosen[j], self._values(count, j in self.waves), theta[j])
        # A sum matters where its sides are of one size: x₀ in x − x₀, K in K + x, a in 1 + a·eᵇˣ.
        for j, program in self.balances:
            without = np.where(np.arange(len(theta))[:, None] == j, 0.0, theta)
            own, other, slope = program(self.sample.curve.named(self.between_rows(count), without))
            moved = (self._signs(count) * other - own) / slope
            is_taken = chosen[j] & np.isfinite(moved) & (self.random.random(count) < 0.6)
            theta[j] = np.where(is_taken, moved, theta[j])
        return theta

    def between_rows(self, count: int) -> Array:
        x = self.sample.x
        first, second = x[:, self.random.integers(x.shape[1], size=(2, count))].swapaxes(0, 1)
        return first + (second - first) * self.random.random(count)

    def _values(self, count: int, is_wave: bool) -> Array:
        random, x = self.random, self.sample.x
        variable = random.integers(len(x), size=count)
        span, size = np.ptp(x, axis=1)[variable], np.abs(x).max(axis=1)[variable]
        span, height = np.where(span > 0, span, 1.0), np.abs(self.sample.y).max()
        one = np.ones(count)
        scales = [one, one, one, span, span / 10, 1 / span, 1 / span, 10 / span, span**-2, span**2]
        scales += [size, 1 / size, one * height, one / height, size / height]
        values = self._one_of(scales) * 10 ** random.normal(0, 0.6, count) * self._signs(count)
        if not is_wave:
            return values
        # Up to half a cycle for each row, as a frequency, an angular frequency or a period.
        most = max(self.rows / 2, 1)
        cycles = self._one_of([most ** random.random(count), min(most, 200) * random.random(count)])
        rate = cycles / span
        return self._one_of([values, rate, 2 * np.pi * rate, 2 * np.pi * rate, 1 / rate, 1 / rate])

    def _one_of(self, choices: list[Array]) -> Array:
        count = len(choices[0])
        return np.array(choices)[self.random.integers(len(choices), size=count), np.arange(count)]

    def _signs(self, count: int) -> Array:
        return np.where(self.random.random(count) < 0.6, 1.0, -1.0)
