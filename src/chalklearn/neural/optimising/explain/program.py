"""The answer to a program, its checks, and the working that leads to it."""

import numpy as np

from chalklearn.language import Value, denoised, listing, quantity, say
from chalklearn.neural.optimising.checks import BALANCED, MET
from chalklearn.neural.optimising.explain.descent import descent_section, first_steps_section
from chalklearn.neural.optimising.explain.energy import energy_section
from chalklearn.neural.optimising.explain.landscape import landscape
from chalklearn.neural.optimising.problem import ROUNDING, Point, Problem
from chalklearn.neural.optimising.search import Search
from chalklearn.working import Block, Section, Sentence, Table, Working

TITLES = {
    "linear": say("neural.program_title_linear"),
    "quadratic": say("neural.program_title_quadratic"),
    "nonlinear": say("neural.program_title_nonlinear"),
}
ENDINGS = {
    "infeasible": say("neural.program_run_infeasible"),
    "endless": say("neural.program_run_away"),
    "faded": say("neural.program_run_away"),
}


def summary(problem: Problem, found: Search) -> Working:
    return Working(TITLES[problem.kind], [*_answer(problem, found), *_constraints(problem, found)])


def working(problem: Problem, found: Search) -> Working:
    run = found.runs[found.chosen]
    steps = [
        energy_section(problem, run.stages[0].network),
        first_steps_section(problem, run.stages[0]),
        descent_section(problem, run, [*landscape(problem, run), *_runs(problem, found)]),
        Section("checks", say("neural.program_checks"), _checks(problem, found)),
    ]
    answer = Section("answer", say("neural.program_answer"), _answer(problem, found))
    return Working(
        TITLES[problem.kind], [answer, Section("steps", say("neural.program_steps"), steps)]
    )


def _objective(problem: Problem, point: Point) -> Value:
    return quantity(denoised(problem.sign * point.values[0], 10 * ROUNDING * point.bulk[0]))


def _answer(problem: Problem, found: Search) -> list[Block]:
    point, is_maximum = found.optimum.point, problem.statement.is_maximum
    extreme = say("neural.program_maximum" if is_maximum else "neural.program_minimum")
    key = "neural.program_best" if problem.is_convex else "neural.program_local_best"
    result = say(key, extreme=extreme, objective=problem.texts[0], value=_objective(problem, point))
    pairs = zip(problem.names, point.x, strict=True)
    rows: list[list[Value]] = [[name, quantity(value)] for name, value in pairs]
    blocks: list[Block] = [
        Sentence(result, "result"),
        Table("values", [say("neural.program_variable"), say("neural.program_value")], rows),
    ]
    if not problem.is_convex:
        blocks.append(Sentence(say("neural.program_is_local", count=len(found.runs)), "notice"))
    every = zip(problem.statement.constraints, problem.texts[1:], found.optimum.tight, strict=True)
    if edges := [text for each, text, tight in every if tight and each.relation in "<>"]:
        strict = say("neural.program_strict", constraints=listing(edges, "semicolon", limit=6))
        blocks.append(Sentence(strict, "notice"))
    return blocks


def _constraints(problem: Problem, found: Search) -> list[Block]:
    rows: list[list[Value]] = []
    for i, (_, left, right, tight, price) in enumerate(found.optimum.verdicts(problem), 1):
        left, right = (denoised(side, MET * found.optimum.point.bulk[i]) for side in (left, right))
        state = say("neural.program_tight" if tight else "neural.program_slack")
        sides = quantity(left, [] if tight else [right]), quantity(right, [] if tight else [left])
        rows.append([i, problem.texts[i], *sides, state, quantity(price)])
    header: list[Value] = [
        "i",
        say("neural.program_constraint"),
        say("neural.program_left"),
        say("neural.program_right"),
        say("neural.program_state"),
        say("neural.program_price"),
    ]
    caption = say("neural.program_constraints_hold")
    return [Table("constraints", header, rows, caption)] if rows else []


def _checks(problem: Problem, found: Search) -> list[Block]:
    point, multipliers, _, leftover = found.optimum
    rows: list[list[Value]] = []
    for j, name in enumerate(problem.names):
        slope = point.slopes[0, j]
        size = np.append(1, np.abs(multipliers)) @ point.slope_bulk[:, j]
        parts = (denoised(each, MET * size) for each in (slope, leftover[j] - slope))
        rows.append([name, *map(quantity, parts), quantity(denoised(leftover[j], BALANCED * size))])
    header: list[Value] = [
        say("neural.program_variable"),
        "∂f/∂x",
        "Σ μᵢ ∂gᵢ/∂x",
        say("neural.program_sum"),
    ]
    has_constraints = len(multipliers) > 0
    return [
        *_constraints(problem, found),
        Sentence(say("neural.program_balance" if has_constraints else "neural.program_level")),
        Table(
            "balance",
            header if has_constraints else header[:2],
            [row[: 2 + 2 * has_constraints] for row in rows],
        ),
        Sentence(
            say("neural.program_convex" if problem.is_convex else "neural.program_probed"), "result"
        ),
    ]


def _runs(problem: Problem, found: Search) -> list[Block]:
    if len(found.runs) == 1:
        return []
    rows: list[list[Value]] = [
        [number, _objective(problem, run.point)]
        if run.optimum
        else [number, ENDINGS.get(run.ending, say("neural.program_run_unsettled"))]
        for number, run in enumerate(found.runs, 1)
    ]
    header = [say("neural.program_run"), say("neural.program_objective")]
    return [Table("runs", header, rows, say("neural.program_runs"), [found.chosen])]
