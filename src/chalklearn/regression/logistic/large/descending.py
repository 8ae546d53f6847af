"""SciPy's L-BFGS on our own gradient: when it stops, and what is done if it never would."""

import math
from typing import Any, NamedTuple

import numpy as np

from chalklearn.compute import Workers
from chalklearn.features.ranges import Ranges
from chalklearn.language import ChalkError, say
from chalklearn.progress import progress
from chalklearn.regression.logistic.fitted import Fitted
from chalklearn.regression.logistic.large.choosing import Large
from chalklearn.regression.logistic.large.objective import Objective
from chalklearn.regression.logistic.large.table import Table
from chalklearn.regression.logistic.large.trail import (
    ALL_RIGHT,
    GROWING,
    HELD_C,
    ROUND,
    Hold,
    Trail,
)
from chalklearn.regression.logistic.learning import LONG
from chalklearn.regression.logistic.problem import Recipe
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows

MOST_STEPS = 10_000
STALLED = 1e-7  # of the loss: a round that gains less, and is still long
TASK = say("regression.logistic_large_fitting")


class Ending(NamedTuple):
    point: Array
    trail: Trail
    converged: bool


def fit_large(large: Large, rows: Rows, recipe: Recipe, totals: Array, workers: Workers) -> Fitted:
    terms, hold = large
    if not len(terms):
        raise ChalkError("regression.logistic_no_terms")
    while True:
        C = HELD_C if hold.reason else recipe.C
        table = Table(terms, rows, recipe, math.isfinite(C))
        objective = Objective(table, C, workers)
        point, trail, converged = _descend(objective, recipe, watches=math.isinf(C))
        if not trail.hold.reason:
            break
        hold = trail.hold
    progress(TASK, 1.0)
    weights = objective.log_odds(point, recipe.reference)
    fit = objective.penalty(point) - float(trail.losses[-1])
    found = weights, np.full_like(weights, np.nan), totals * recipe.factors, fit
    ending = len(trail.losses) - 1, converged, trail._replace(hold=hold)
    return Fitted(recipe, table.terms, Ranges.of(rows.matrix), None, *found, *ending)


def _descend(objective: Objective, recipe: Recipe, watches: bool) -> Ending:
    """From zero, until a round of steps has moved no log-odds by more than `tol`. If it `watches`
    for separation and sees it, the trail has a reason to hold the coefficients.
    """
    from scipy.optimize import minimize

    last, hold = np.zeros(objective.size), Hold()
    losses, changes = [objective.at(last).loss], list[float]()

    def after_step(intermediate_result: Any) -> None:
        nonlocal last, hold
        losses.append(float(intermediate_result.fun))
        progress(TASK, 1 - 0.99 ** len(losses))
        if (len(losses) - 1) % ROUND:
            return
        point = intermediate_result.x.copy()
        changes.append(objective.largest_change(point - last))
        last, gain = point, losses[-1 - ROUND] - losses[-1]
        if watches and objective.is_all_right(point):
            hold = Hold(ALL_RIGHT)
        elif watches and changes[-1] > LONG and gain < STALLED * losses[-1]:
            hold = Hold(GROWING)
        if hold.reason or changes[-1] <= recipe.tol:
            raise StopIteration

    most = recipe.max_iter or MOST_STEPS
    limits = {"maxiter": min(most, 2**30), "maxfun": 2**30, "maxls": 50, "ftol": 0, "gtol": 0}
    end = minimize(
        objective.at, last, method="L-BFGS-B", jac=True, callback=after_step, options=limits
    )
    # It also ends where no step can lower the loss by more than rounding.
    converged = len(losses) <= most or bool(changes and changes[-1] <= recipe.tol)
    if watches and not hold.reason:
        if objective.is_all_right(end.x):
            hold = Hold(ALL_RIGHT)
        elif not (converged or recipe.max_iter):
            hold = Hold(GROWING)
    return Ending(end.x, Trail(np.array(losses), np.array(changes), hold), converged)
