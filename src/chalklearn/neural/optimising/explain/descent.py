"""The first steps of the network, and then each stage of its descent."""

from collections.abc import Sequence

import numpy as np

from chalklearn.language import Value, denoised, quantity, say
from chalklearn.neural.optimising.checks import NEARLY_ZERO
from chalklearn.neural.optimising.explain.energy import E, written_out
from chalklearn.neural.optimising.network import Stage
from chalklearn.neural.optimising.problem import Array, Problem
from chalklearn.neural.optimising.runs import Run
from chalklearn.neural.optimising.search import assignments
from chalklearn.working import Axis, Block, Formula, Line, Plot, Section, Sentence, Table

FIRST_STEPS = 7
MOST_COLUMNS = 3  # variables in the table of steps
MOST_LINES = 8


def first_steps_section(problem: Problem, stage: Stage) -> Section:
    network, first = stage.network, stage.steps[0]
    numbers = written_out(network, [quantity(value) for value in first.values])
    blocks: list[Block] = [
        Sentence(say("neural.program_start", place=assignments(problem, first.x))),
        Formula("start-energy", E, None, numbers, quantity(first.energy)),
    ]
    if len(stage.steps) == 1:
        blocks.append(Sentence(say("neural.program_starts_at_rest")))
        return Section("first-steps", say("neural.program_first_steps"), blocks)
    names = problem.names[:MOST_COLUMNS]
    header: list[Value] = [say("neural.program_step"), "Δt", *names]
    header += [*(say("neural.program_force", name=name) for name in names), "E"]
    header += [say("neural.program_firing")] * (len(problem.rows) > 1)
    rows = []
    for number, step in enumerate(stage.steps[: FIRST_STEPS + 1]):
        firing = ", ".join(str(i + 1) for i in np.flatnonzero(np.abs(step.outputs) > NEARLY_ZERO))
        cells: list[Value] = [number, quantity(step.time_step)]
        cells += _cleaned(step.x, network.units)[:MOST_COLUMNS]
        cells += _cleaned(step.force, np.ones(len(step.x)))[:MOST_COLUMNS]
        cells += [quantity(denoised(step.energy, NEARLY_ZERO)), firing]
        rows.append(cells[: len(header)])
    caption = say("neural.program_some_variables", count=MOST_COLUMNS)
    blocks += [
        Sentence(say("neural.program_stepping")),
        Table("step-table", header, rows, caption if names != problem.names else None),
    ]
    return Section("first-steps", say("neural.program_first_steps"), blocks)


def descent_section(problem: Problem, run: Run, more: Sequence[Block]) -> Section:
    has_constraints, rows = len(problem.rows) > 1, []
    for number, stage in enumerate(run.stages, 1):
        values, sizes = stage.last.point.values, stage.network.sizes
        broken = problem.broken(values)
        worst = broken[broken > NEARLY_ZERO * sizes[1:]].max(initial=0)
        objective = denoised(problem.sign * values[0], NEARLY_ZERO * min(sizes[0], 1))
        cells: list[Value] = [number, len(stage.steps) - 1, quantity(objective)]
        rows.append(cells + [quantity(stage.network.gain), quantity(worst)] * has_constraints)
    header = [
        say("neural.program_stage"),
        say("neural.program_step_count"),
        say("neural.program_objective"),
        *[say("neural.program_gain"), say("neural.program_worst")] * has_constraints,
    ]
    blocks: list[Block] = [Sentence(say("neural.program_stages"))] * has_constraints
    blocks.append(Table("stages", header, rows))
    blocks += [Sentence(say("neural.program_nudged", stage=stage)) for stage in run.nudged]
    if any(len(stage.steps) > 1 for stage in run.stages):
        blocks += [_energy_plot(run), *[_values_plot(problem, run)] * (len(problem.names) != 2)]
    return Section("descent", say("neural.program_descent"), [*blocks, *more])


def _cleaned(values: Array, units: Array) -> list[Value]:
    pairs = zip(values, units, strict=True)
    return [quantity(denoised(value, NEARLY_ZERO * unit)) for value, unit in pairs]


def _energy_plot(run: Run) -> Plot:
    """Each stage has an energy function of its own, and so a piece of the line."""
    x: list[float] = []
    y: list[float] = []
    done = 0
    for stage in run.stages:
        if stage.ending != "far":
            x += [*range(done, done + len(stage.steps)), np.nan]
            y += [*(step.energy * stage.network.sizes[0] for step in stage.steps), np.nan]
        done += len(stage.steps) - 1
    axes = Axis(say("neural.program_step")), Axis(say("neural.program_energy_axis"))
    return Plot("energy-plot", say("neural.program_energy_plot"), *axes, [Line(x, y)])


def path_of(run: Run) -> Array:
    """Every place that the network passed, but for stages that ran away and were taken again."""
    kept = [stage for stage in run.stages if stage.ending != "far"]
    return np.array([step.x for stage in kept for step in stage.steps])


def _values_plot(problem: Problem, run: Run) -> Plot:
    path = path_of(run)
    lines = [
        Line(list(range(len(path))), path[:, j].tolist(), j, name)
        for j, name in enumerate(problem.names[:MOST_LINES])
    ]
    axes = Axis(say("neural.program_step")), Axis(say("neural.program_value"))
    return Plot("values-plot", say("neural.program_values_plot", count=len(lines)), *axes, lines)
