"""Judging where the network stopped, in the problem's own units and apart from its energy."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chalklearn.formulas.evaluation import Program
from chalklearn.neural.optimising.network import Stage
from chalklearn.neural.optimising.problem import ROUNDING, Array, Point, Problem

# Each is a share of the sizes of the terms that are compared.
MET = 1e-11
BALANCED = 1e-7
PARALLEL = 1e-11
LOWER = 1e-9

NEARLY_ZERO = 1e-9  # of a unit
TIDY_DIGITS = 10
PROBE_GAIN = 1e4
PROBE_LENGTHS = (1e-4, 1e-3, 1e-2, 1e-1)
PROBES = 60


class Verdict(NamedTuple):
    """A constraint as it was typed. `price` is the objective's slope by the right side."""

    text: str
    left: float
    right: float
    tight: bool
    price: float


class Optimum(NamedTuple):
    """A point that meets Karush, Kuhn and Tucker's conditions: `leftover` = ∇f + Σ μᵢ ∇gᵢ is 0
    but for rounding, and only constraints that are `tight` have a multiplier μ.
    """

    point: Point
    multipliers: Array
    tight: Array
    leftover: Array

    def verdicts(self, problem: Problem) -> list[Verdict]:
        values = dict(zip(problem.names, self.point.x, strict=True))
        found = []
        for i, each in enumerate(problem.statement.constraints):
            left, right = map(float, Program([each.left, each.right])(values))
            price = problem.sign * self.multipliers[i] * (1 if each.relation in ">≥" else -1)
            found.append(Verdict(each.text, left, right, bool(self.tight[i]), float(price + 0.0)))
        return found


def feasible_near(stage: Stage) -> Iterator[Point]:
    """The stage's end if it meets every constraint; before that, the same without its last
    digits of rounding, so that 1.9999999999998 is given as 2 where 2 passes every check.
    """
    problem, x = stage.network.problem, stage.last.point.x
    zeroed = np.where(np.abs(x) < NEARLY_ZERO * stage.network.units, 0.0, x)
    rounded = np.array([float(f"{each:.{TIDY_DIGITS}g}") for each in zeroed])
    for each in dict.fromkeys(map(tuple, (rounded, zeroed, x))):
        point = problem.at(np.array(each))
        if point.is_defined and (problem.broken(point.values) <= MET * point.bulk[1:]).all():
            yield point


def optimum_of(stage: Stage) -> Optimum | None:
    """The constraint neurons' outputs are the multipliers."""
    for point in feasible_near(stage):
        tight = np.abs(point.values[1:]) <= MET * point.bulk[1:]
        allowed = BALANCED * np.abs(point.slopes) + 10 * ROUNDING * point.slope_bulk
        for multipliers in _multipliers(stage, point, tight, allowed[0]):
            weights = np.append(1.0, multipliers)
            leftover = weights @ point.slopes
            if (np.abs(leftover) <= np.abs(weights) @ allowed).all():
                return Optimum(point, weights[1:], tight, leftover)
    return None


def _multipliers(stage: Stage, point: Point, tight: Array, allowed: Array) -> Iterator[Array]:
    """On a very flat floor the multipliers are smaller than the rounding in the outputs. They are
    then found from the slopes.
    """
    network, outputs = stage.network, stage.last.outputs
    for least in (NEARLY_ZERO, 0.0):
        kept = np.where(tight & (np.abs(outputs) > least), outputs, 0.0)
        yield kept * network.sizes[0] / network.sizes[1:]
    if stage.ending == "rest" and tight.any() and (np.abs(outputs) < NEARLY_ZERO).all():
        slopes = point.slopes / np.maximum(allowed, ROUNDING * allowed.max() + 1e-100)
        if np.isfinite(slopes).all():
            found = np.linalg.lstsq((slopes[1:] * tight[:, None]).T, -slopes[0], rcond=None)[0]
            yield tight * np.where(network.problem.is_equality, found, np.maximum(found, 0))


def lower_neighbour(stage: Stage, optimum: Optimum, random: np.random.Generator) -> Point | None:
    """A place nearby with less energy, if the network rests on a saddle, a top or a terrace.

    Forces balance there too. The energy is tried along each axis of its curvature, and in random
    directions. The gain is high, so that breaking a constraint does not pass for a gain.
    """
    network, point = stage.network, optimum.point
    biases = optimum.multipliers * network.sizes[1:] / network.sizes[0]
    network = replace(network, gain=max(network.gain, PROBE_GAIN), biases=biases)
    state, n = network.state(point), len(point.x)
    axes = np.linalg.eigh(network.stiffness(state))[1].T
    drawn = random.normal(size=(PROBES, n)) / np.sqrt(n)
    ways = np.vstack([axes, -axes, np.eye(n), -np.eye(n), drawn, np.abs(drawn)]) * network.units
    for length in PROBE_LENGTHS:
        values = network.problem.values(point.x + length * ways)
        energies = np.nan_to_num(network.energy(values), nan=np.inf)
        # A little outside a constraint the energy can be lower at any gain, by about 1/K.
        outside = (network.problem.broken(values) / network.sizes[1:]).sum(axis=1)
        energies += length * outside
        best = int(energies.argmin())
        if energies[best] < state.energy - 100 * state.noise - length * NEARLY_ZERO**1.2:
            found = network.problem.at(point.x + length * ways[best])
            if found.is_defined:
                return found
    return _along_the_floor(network.problem, point, point.x + PROBE_LENGTHS[-1] * ways)


def _along_the_floor(problem: Problem, point: Point, places: Array) -> Point | None:
    """A valley's floor may fall by less than the rounding that its steep sides put in the energy,
    as in 1/x + (y − x)². The objective itself still shows the fall.
    """
    values = problem.values(places)
    is_feasible = (problem.broken(values) <= MET * point.bulk[1:]).all(axis=1)
    for place in places[is_feasible & (values[:, 0] < point.values[0] - LOWER * point.bulk[0])]:
        if (found := problem.at(place)).is_defined:
            return found
    return None


def endless_way(stage: Stage) -> Array | None:
    """For linear constraints and a quadratic objective: a step along which no constraint ever
    tightens and the objective falls for ever. With a feasible point, it proves there is no minimum.
    """
    problem, units, first = stage.network.problem, stage.network.units, stage.steps[0]
    point = problem.at(np.zeros(len(units)))
    for before, after in zip([first, *stage.steps], stage.steps, strict=False):
        way = after.x - before.x
        way = np.where(np.abs(way / units) > NEARLY_ZERO * np.abs(way / units).max(), way, 0.0)
        if way.any() and _is_endless(problem, point, way):
            return way
    return None


def _is_endless(problem: Problem, origin: Point, way: Array) -> bool:
    rates, blur = origin.slopes @ way, PARALLEL * np.abs(origin.slopes) @ np.abs(way)
    if (problem.broken(rates) > blur[1:]).any():
        return False
    curvature = origin.curvatures[0]
    bend, bend_blur = curvature @ way, PARALLEL * np.abs(curvature) @ np.abs(way)
    is_straight = (np.abs(bend) <= bend_blur).all()
    return bool(rates[0] < -100 * blur[0] if is_straight else bend @ way < -bend_blur @ np.abs(way))
