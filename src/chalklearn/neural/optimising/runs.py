"""One run of the network from one start: stages of rising gain, until there is a verdict.

After each stage a constraint neuron's bias becomes its output. That is the method of multipliers,
by which the constraints come to hold exactly at a finite gain.
"""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from chalklearn.neural.optimising import checks
from chalklearn.neural.optimising.network import Network, Stage, descend
from chalklearn.neural.optimising.problem import Array, Point, Problem
from chalklearn.neural.optimising.units import power_of_ten, units_at

FIRST_GAIN = 10.0
USUAL_GAIN = 1e5  # beyond it, the gain rises only while the constraints are slow to be met
HIGHEST_GAIN = 1e12
FIRST_TIME_STEP = 0.05
MOST_STAGES = 24
MANY_WALLS = 15
FAR = 1e10  # units

Ending: TypeAlias = Literal["optimum", "infeasible", "endless", "faded", "walled", "unsettled"]


@dataclass
class Run:
    """`point` is where it ended, and `way` the direction in which an endless run was going.

    `nudged` has the stages that began with a push off a saddle.
    """

    ending: Ending
    point: Point
    stages: list[Stage] = field(default_factory=list)
    optimum: checks.Optimum | None = None
    way: Array | None = None
    nudged: list[int] = field(default_factory=list)


def run_from(problem: Problem, point: Point, least: Array, random: np.random.Generator) -> Run:
    """`least` has the variables' smallest units."""
    inside = _inside(problem, point, least)
    if inside.ending == "infeasible" and problem.convex_rows[1:].all():
        return inside
    run = Run("unsettled", point)
    far = np.maximum(FAR * np.maximum(least, np.abs(point.x)), 1e3 * problem.numbers.max())
    gain, time_step, multipliers = FIRST_GAIN, FIRST_TIME_STEP, np.zeros(len(problem.rows) - 1)
    broken, is_provable = np.inf, problem.is_quadratic and inside.ending == "optimum"
    for _ in range(MOST_STAGES):
        units, sizes = units_at(point, least)
        network = Network(problem, units, sizes, gain, multipliers * sizes[1:] / sizes[0])
        stage = descend(network, point, time_step, far)
        run.stages.append(stage)
        run.point, time_step = stage.last.point, 1.0
        if is_provable and (way := checks.endless_way(stage)) is not None:
            run.ending, run.way = "endless", way
            return run
        if problem.has_faded(run.point.x):
            run.ending = "faded" if any(checks.feasible_near(stage)) else "unsettled"
            return run
        if stage.ending == "far":
            if problem.is_quadratic and problem.is_convex:  # no proof yet that it is endless
                point, far = run.point, far * 1e3
                continue
            back = _inside(problem, run.point, least)
            if back.ending == "optimum" and _still_falls(problem, stage, back.point, least):
                return Run("endless", back.point, run.stages, way=back.point.x - point.x)
            # The objective outgrew the penalty. Again, from inside and with more gain.
            known = [each.point for each in (back, inside) if each.ending == "optimum"]
            known = [each for each in known if (np.abs(each.x) < far / 1e3).all()]
            point = min(known, key=lambda each: each.values[0], default=point)
            if (gain := gain * 100) > HIGHEST_GAIN:
                break
            continue
        point = run.point
        if optimum := checks.optimum_of(stage):
            lower = None if problem.is_convex else checks.lower_neighbour(stage, optimum, random)
            if lower is None:
                run.ending, run.point, run.optimum = "optimum", optimum.point, optimum
                return run
            point, multipliers = lower, optimum.multipliers
            run.nudged.append(len(run.stages))
            gain = min(gain * 10, USUAL_GAIN)
        elif stage.ending == "rest":
            multipliers = stage.last.outputs * sizes[0] / sizes[1:]
            before, broken = broken, (problem.broken(point.values) / sizes[1:]).max(initial=0)
            if gain < USUAL_GAIN or broken > max(before / 10, checks.MET):
                if gain >= HIGHEST_GAIN and broken > before / 1.1:
                    break
                gain = min(gain * 10, HIGHEST_GAIN)
            elif broken < checks.MET:  # at rest and yet not an optimum: some unit is too coarse
                gain, least = gain / 100, _finer(point, least)
        elif stage.walls < MANY_WALLS:
            time_step = stage.steps[-1].time_step or FIRST_TIME_STEP**4
        elif (gain := gain * 1e3) > HIGHEST_GAIN:  # a higher gain may have kept it from the wall
            break
    if sum(stage.walls for stage in run.stages) >= MANY_WALLS:
        run.ending = "walled"
    return inside if inside.ending == "infeasible" else run


def _inside(problem: Problem, point: Point, least: Array) -> Run:
    """The network without its objective, whose energy is 0 just where every constraint is met.

    If it rests with more, the constraints whose neurons still fire are in conflict.
    """
    run = Run("unsettled", point)
    for _ in range(6):
        units, sizes = units_at(run.point, least)
        network = Network(problem, units, sizes, 1.0, np.zeros(len(sizes) - 1), aim=0.0)
        stage = descend(network, run.point, 100.0, np.full(len(units), np.inf))
        run.stages, run.point = [stage], stage.last.point
        for found in checks.feasible_near(stage):
            return Run("optimum", found)
        if stage.walls >= MANY_WALLS:
            break
        if stage.ending == "rest":
            if np.abs(stage.last.outputs).max() > checks.NEARLY_ZERO:
                run.ending = "infeasible"
                break
            least = _finer(run.point, least)
    return run


def _finer(point: Point, least: Array) -> Array:
    return power_of_ten(np.clip(np.abs(point.x), least / 1e3, least))


def _still_falls(problem: Problem, stage: Stage, end: Point, least: Array) -> bool:
    """Whether the feasible point nearest to a runaway is far better than one on its way there."""
    lengths = np.array([np.abs(step.x / least).max() for step in stage.steps])
    earlier = np.flatnonzero(lengths <= lengths[-1] / 2)
    step = stage.steps[earlier[-1] if len(earlier) else 0]
    middle = _inside(problem, problem.at(step.x), least)
    fall = middle.point.values[0] - end.values[0]
    has_moved = np.abs(end.x / least).max() > 1.2 * np.abs(middle.point.x / least).max()
    return middle.ending == "optimum" and has_moved and fall > 1e-13 * abs(end.values[0])
