"""The ways in which a fit can fail, each with what to do about it."""

import numpy as np

from chalklearn.formulas.evaluation import first_undefined
from chalklearn.formulas.tree import Node
from chalklearn.language import ChalkError, Message, Value, listing, quantity, say
from chalklearn.regression.curve.curve import Curve
from chalklearn.regression.curve.inputs import Inputs, equalities
from chalklearn.regression.curve.problem import Point, Problem
from chalklearn.regression.curve.solvers import GRADIENT_SOLVERS, Solver
from chalklearn.regression.curve.starts import GIVEN, Start
from chalklearn.table.intake import Array

SOLVER_NAMES = {
    "lm": say("regression.curve_lm"),
    "gauss_newton": say("regression.curve_gauss_newton"),
    "newton": say("regression.curve_newton"),
    "batch": say("regression.curve_batch"),
    "stochastic": say("regression.curve_stochastic"),
}
TOO_LARGE = say("regression.curve_too_large")
REASONS = {
    **dict.fromkeys(("ln", "log10", "log2"), say("regression.curve_bad_log")),
    **dict.fromkeys(("arcsin", "arccos"), say("regression.curve_bad_arc")),
    "sqrt": say("regression.curve_bad_root"),
    "/": say("regression.curve_bad_division"),
    "^": say("regression.curve_bad_power"),
}
HUGE = 1e250  # close to the end of float64
INVOLVED = 1e-4  # a parameter's least share in a direction along which the curve does not change


def undefined(curve: Curve, inputs: Inputs, x: Array, theta: Array, row: int) -> ChalkError:
    """For a row, with the variables `x`, on which the formula has no value."""
    part = first_undefined(curve.formula, curve.named(x, theta))
    reason: Value = REASONS.get(part.kind, TOO_LARGE)
    return ChalkError(
        "regression.curve_undefined",
        row=row,
        cells=_cells(inputs, x),
        reason=listing([reason, *_blamed(curve, part, theta)], "space"),
    )


def bad_start(problem: Problem, inputs: Inputs, numbers: Array, start: Start) -> ChalkError:
    """Why `problem.at(start.theta)` is None."""
    curve, theta = problem.curve, start.theta
    is_finite = np.isfinite(curve.expand(problem.x, theta))
    for i in np.flatnonzero(~is_finite[-1])[:1]:
        error = undefined(curve, inputs, problem.x[:, i], theta, int(numbers[i]))
        part = first_undefined(curve.formula, curve.named(problem.x[:, i], theta))
        advice = say("regression.curve_mend_row")
        if part.names & set(curve.parameters):
            advice = _about_start(start)
        return ChalkError("regression.curve_no_start", why=error.message, advice=advice)
    why: Value = say("regression.curve_far_start", values=_values(curve, theta))
    for j, i in np.argwhere(~is_finite)[:1]:
        facts = {"row": int(numbers[i]), "cells": _cells(inputs, problem.x[:, i])}
        part = first_undefined(curve.slopes[j], curve.named(problem.x[:, i], theta))
        why = say("regression.curve_no_slope", name=curve.parameters[j], **facts)
        why = listing([why, REASONS.get(part.kind, TOO_LARGE)], "space")
    return ChalkError("regression.curve_no_start", why=why, advice=_about_start(start))


def check_ending(solver: Solver, start: Start) -> None:
    """Raises unless the solver stands at a minimum that settles every parameter."""
    curve, settings, point = solver.problem.curve, solver.settings, solver.point
    name, values = SOLVER_NAMES[settings.solver], _values(curve, point.theta)
    if solver.ending == "converged":
        return _check_settled(solver.problem, point, start)
    if solver.ending == "diverged":
        rate = quantity(settings.rate)
        raise ChalkError("regression.curve_diverged", solver=name, rate=rate, step=solver.count + 1)
    advice = [_about_start(start), say("regression.curve_runaway")]
    if point.lengths.max() > HUGE or np.abs(point.theta).max() > HUGE:
        advice = [TOO_LARGE]
    elif settings.solver != "lm":
        is_slow = settings.solver in GRADIENT_SOLVERS
        advice = [say("regression.curve_narrow")] * is_slow + [say("regression.curve_use_lm")]
    advice += [say("regression.curve_more_steps")] * (solver.ending == "unfinished")
    raise ChalkError(
        "regression.curve_not_converged",
        solver=name,
        steps=solver.count,
        values=values,
        advice=listing(advice, "space"),
    )


def _check_settled(problem: Problem, point: Point, start: Start) -> None:
    # If a is 0 but for rounding, the b of a·exp(b·x) is not settled by anything.
    is_nothing = np.abs(point.theta * point.lengths) < 100 * point.noise
    pairs = zip(problem.curve.parameters, problem.curve.slopes, strict=True)
    is_factor = [name not in slope.names for name, slope in pairs]
    if is_nothing.any():
        point = problem.at(np.where(is_nothing & is_factor, 0.0, point.theta)) or point
    names, values = np.array(problem.curve.parameters), _values(problem.curve, point.theta)
    _, sizes, directions = point.axes
    if idle := names[point.lengths == 0].tolist():
        facts = {"names": listing(idle), "values": values, "advice": _about_start(start)}
        raise ChalkError("regression.curve_no_effect", **facts)
    if tied := names[(np.abs(directions[sizes == 0]) > INVOLVED).any(axis=0)].tolist():
        raise ChalkError("regression.curve_tied", names=listing(tied))


def _about_start(start: Start) -> Message:
    if (start.sources == GIVEN).any():
        return say("regression.curve_other_start")
    return say("regression.curve_give_start")


def _blamed(curve: Curve, part: Node, theta: Array) -> list[Value]:
    places = [j for j, name in enumerate(curve.parameters) if name in part.names]
    values = equalities([curve.parameters[j] for j in places], list(map(quantity, theta[places])))
    return [say("regression.curve_with_values", values=values)] if places else []


def _values(curve: Curve, theta: Array) -> Value:
    return equalities(curve.parameters, list(map(quantity, theta)))


def _cells(inputs: Inputs, x: Array) -> Value:
    return equalities([column.name for column in inputs.columns], inputs.cells(x))
