"""Simple exponents and coefficients, where the data allow them.

Each number is fixed in turn and the rest are fitted again, so the printed law is itself a fit.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import exp, floor, log, log10
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from chalklearn.table.intake import Array

CONFIDENCE, MOST_ERRORS = 0.997, 4.0  # a margin is this interval, but at most so many errors wide
MOST_TOP, MOST_BOTTOM = 9, 4  # of an exponent's fraction
MOST_SHIFT = 0.01  # of a coefficient, to make it a short decimal: 0.00209 is not 0.002
CONSTANT = -1  # its place among the coefficients


class Estimate(NamedTuple):
    """`reach` is how much larger in size the true value may be: noise in a column flattens its
    slope, by about the share that is unexplained.
    """

    value: float
    error: float
    margin: float
    reach: float = 0.0

    def allows(self, number: float) -> bool:
        is_beyond = (number - self.value) * self.value > 0
        return abs(number - self.value) <= self.margin + self.reach * is_beyond


class Trial(NamedTuple):
    """One of BACON's terms: the target over each column to its power in `powers`.

    `slope` is that of its logarithm against that of `column`, with later columns held fixed.
    """

    column: int
    powers: dict[int, Fraction | float]
    slope: float
    is_flat: bool


class Choice(NamedTuple):
    """A number as it was fitted, and as the law has it."""

    place: int
    estimate: Estimate
    chosen: float
    is_simple: bool


@dataclass
class Equation:
    """y = x · coefficients + constant, with the numbers that have been chosen so far."""

    x: Array
    y: Array

    def __post_init__(self) -> None:
        self.choices: dict[int, Choice] = {}

    @property
    def slopes(self) -> list[float]:
        return [self.choices[j].chosen for j in range(self.x.shape[1])]

    def estimate(self, place: int) -> Estimate:
        """Its error is the larger of the usual one and White's, which allows uneven noise."""
        fixed = {j: choice.chosen for j, choice in self.choices.items()}
        free = [j for j in range(self.x.shape[1]) if j not in fixed]
        y = self.y - sum(b * (1 if j == CONSTANT else self.x[:, j]) for j, b in fixed.items())
        x, count, has_constant = self.x[:, free], len(y), CONSTANT not in fixed
        centre, level = x.mean(axis=0) * has_constant, y.mean() * has_constant
        sizes = np.abs(x - centre).max(axis=0)
        solver = np.linalg.pinv((x - centre) / sizes) / sizes[:, None]
        slopes = solver @ (y - level)
        unit = np.abs(self.y).max()  # so that no square overflows
        residuals = (y - level - (x - centre) @ slopes) / unit
        if place == CONSTANT:
            weights, value = 1 / count - centre @ solver, level - centre @ slopes
        else:
            weights, value = solver[free.index(place)], slopes[free.index(place)]
        freedom, top = count - len(free) - has_constant, np.abs(weights).max()
        squares = (weights / top) ** 2
        spread = max(squares.sum() * np.mean(residuals**2), squares @ residuals**2)
        noise = np.sqrt(spread * count / freedom) + 1e-13 * np.sqrt(squares.sum() * count)
        error = float(noise * top * unit)
        margin = error * min(stdtrit(freedom, (1 + CONFIDENCE) / 2), MOST_ERRORS)
        reach = abs(value) * np.mean(residuals**2) / np.var(self.y / unit) * (place != CONSTANT)
        return Estimate(float(value), error, float(margin), float(reach))

    def choose(self, place: int, estimate: Estimate, simple: float | None) -> None:
        chosen = rounded(estimate) if simple is None else simple
        self.choices[place] = Choice(place, estimate, chosen, simple is not None)


def settle_sum(equation: Equation) -> None:
    """Round coefficients first, then no constant, and then whatever is left."""
    places = range(equation.x.shape[1])
    for place in places:
        if simple := round_number(estimate := equation.estimate(place)):
            equation.choose(place, estimate, simple)
    if (estimate := equation.estimate(CONSTANT)).allows(0):
        equation.choose(CONSTANT, estimate, 0.0)
    for place in (*places, CONSTANT):
        if place not in equation.choices:
            estimate = equation.estimate(place)
            equation.choose(place, estimate, round_number(estimate))


def settle_product(equation: Equation, order: list[int]) -> tuple[list[Trial], Choice]:
    """For an equation of logarithms: the terms that were tried, and the constant factor."""
    trials: list[Trial] = []
    powers: dict[int, Fraction | float] = {}
    for place in order:
        estimate = equation.estimate(place)
        for power in mediants(estimate):
            is_flat = bool(power) and estimate.allows(float(power))
            trials.append(Trial(place, powers | {place: power}, estimate.value - power, is_flat))
        equation.choose(place, estimate, float(power) if is_flat else None)
        powers[place] = power if is_flat else equation.choices[place].chosen
        if not is_flat:
            trials.append(Trial(place, dict(powers), estimate.value - powers[place], True))
    value, error, margin, _ = equation.estimate(CONSTANT)
    factor = exp(min(max(value, -700), 700))
    estimate = Estimate(factor, factor * error, factor * margin)
    simple = round_number(estimate)
    choice = Choice(CONSTANT, estimate, simple or rounded(estimate), bool(simple))
    equation.choices[CONSTANT] = choice._replace(chosen=log(choice.chosen))
    return trials, choice


def mediants(estimate: Estimate) -> list[Fraction]:
    """BACON's rule, as exponents. Of y and x that rise together, take y / x. Then keep multiplying
    the last term that rose with x by the last that fell, until a term does neither.

    For y^q / x^p that adds the p's and the q's, so it reaches the simplest fraction first.
    """
    sign, low, high = 1 if estimate.value > 0 else -1, (0, 1), (1, 0)
    tried = [Fraction(0)]
    while (top := low[0] + high[0]) <= MOST_TOP and (bottom := low[1] + high[1]) <= MOST_BOTTOM:
        tried.append(Fraction(sign * top, bottom))
        if estimate.allows(float(tried[-1])):
            break
        low, high = (
            ((top, bottom), high) if top / bottom < abs(estimate.value) else (low, (top, bottom))
        )
    return tried


def round_number(estimate: Estimate) -> float | None:
    """The allowed number with the fewest digits, if hitting one so short is unlikely to be luck."""
    if not estimate.value:
        return None
    first = -floor(log10(abs(estimate.value)))
    for decimals in range(first - 1, first + 6):
        number = round(estimate.value, decimals)
        luck = 2 if abs(number) == 1 else 10
        if number and estimate.allows(number):
            is_half = abs(number) < 10 and number % 1 == 0.5
            step = 0.5 if is_half else min(10.0**-decimals, abs(number))
            if number % 0.5 and abs(number / estimate.value - 1) > MOST_SHIFT:
                return None
            return number if step >= luck * estimate.margin + estimate.reach else None
    return None


def rounded(estimate: Estimate) -> float:
    """To the digits that the data can tell, but at least three."""
    shortened = (float(f"{estimate.value:.{digits}g}") for digits in range(3, 7))
    near = (n for n in shortened if abs(n - estimate.value) <= estimate.error / 4)
    return next(near, estimate.value)
