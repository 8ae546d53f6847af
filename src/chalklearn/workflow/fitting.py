"""Split, fit and score: the same for every learner."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from chalklearn.estimator import Estimator
from chalklearn.holdout import fold_rows, split_rows
from chalklearn.language import ChalkError, listing, say
from chalklearn.progress import notice, progress, without_notices
from chalklearn.table.intake import Array, Source
from chalklearn.workflow.building import build, copy_for
from chalklearn.workflow.comparing.comparison import Comparison, compare_on
from chalklearn.workflow.comparing.planning import Terms
from chalklearn.workflow.compiling import spare_compiler
from chalklearn.workflow.outcome import Outcome, Parts
from chalklearn.workflow.preparing import Problem, check_seed, pose
from chalklearn.workflow.registry import (
    AUTO,
    DEFAULT_MODEL,
    DEFAULT_PARAMETERS,
    LEARNERS,
    find_learner,
)
from chalklearn.workflow.scoring import Trial, answers_for, usual_answers
from chalklearn.workflow.screening import Task

SMALL = 50  # a table with fewer rows is learned whole
ALIKE = 0.3  # the correlation of one row's target with the next that counts as sorted
DEFAULT_SPLIT = (6, 2, 2)


def fit_table(
    table: Any,
    target: str,
    *,
    model: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    task: Task | None = None,
    split: Sequence[float] | None = None,
    holdout: bool = True,
    validation_rows: Sequence[int] | None = None,
    keep: Sequence[str] = (),
    seed: int = 0,
    budget: float | None = None,
    metric: str | None = None,
    cluster: str | None = None,
) -> Outcome:
    """What `chalklearn fit` does: leaves out identifiers, splits the rows, fits and scores.

    Args:
        table: A frame with named columns, the target among them.
        model: A name such as "id3". None gives CART with cost-complexity pruning, and
            "auto" what `compare` recommends on the training rows.
        parameters: For the model's estimator. The case of a name does not matter.
        task: "classify" or "regress"; None to go by the target.
        split: The shares of training, validation and test rows; or of training and test rows.
        holdout: False to learn from every row, and score by cross-validation.
        validation_rows: The rows to validate on, numbered from 1. The rest are learned from.
        keep: Columns to use even if they look like identifiers.
        seed: Decides which rows are held out.
        budget: For "auto", as in `compare`.
        metric: For "auto", as in `compare`.
        cluster: For "auto", as in `compare`.
    """
    if (split is not None) + (not holdout) + (validation_rows is not None) > 1:
        raise ChalkError("workflow.one_way_to_split")
    parameters = dict(parameters or {})
    if model == AUTO:
        problem = pose(table, target, task, keep, parameters)
        parts = _parts(problem, split, holdout, validation_rows, seed)
        terms = Terms(budget=budget, metric=metric, parameters=parameters, seed=seed)
        comparison = compare_on(problem.only(parts.train), terms, cluster)
        comparison = replace(comparison, _task_inferred=task is None)
        return _fit_recommended(comparison, problem, parts, seed, task is None)

    for name, value in (("budget", budget), ("metric", metric), ("cluster", cluster)):
        if value is not None:
            raise ChalkError("workflow.compare_only_auto", name=name)
    defaults = DEFAULT_PARAMETERS if model is None else find_learner(model, AUTO).defaults
    model, parameters = model or DEFAULT_MODEL, {**defaults, **parameters}
    problem = pose(table, target, task, keep, parameters, bool(LEARNERS[model].classifier))
    estimator = build(model, problem, parameters)
    parts = _parts(problem, split, holdout, validation_rows, seed)
    return _fit(estimator, model, problem, parts, seed, task is None)


def _fit_recommended(
    comparison: Comparison, problem: Problem, parts: Parts, seed: int, task_inferred: bool
) -> Outcome:
    chosen = comparison._winner()
    if chosen.rows < len(parts.train):
        notice(say("workflow.compare_fitting_all", model=chosen.name, rows=len(parts.train)))
    estimator = build(chosen.model, problem, chosen.parameters)
    work = partial(_fit, estimator, chosen.model, problem, parts, seed, task_inferred)
    return replace(spare_compiler(work, comparison._plan.shape), comparison=comparison)


def _fit(
    estimator: Estimator, model: str, problem: Problem, parts: Parts, seed: int, task_inferred: bool
) -> Outcome:
    if not len(parts.validation) and (share := estimator._validation_share()):
        kept, spared = split_rows(problem.strata[parts.train], (1 - share, share), seed)
        how = parts.how if len(parts.test) else say("workflow.scored_by_folds")
        how = listing([how, say("workflow.needs_validation")], "space")
        parts = Parts(parts.train[kept], parts.train[spared], parts.test, how)
    order = np.arange(len(problem.rows))
    if LEARNERS[model].minds_order and _is_sorted_with_repeats(problem):
        order = np.random.RandomState(seed).permutation(order)
        how = listing([parts.how, say("workflow.shuffled")], "space")
        parts = parts._replace(train=_arranged(parts.train, order), how=how)
    train, validation = problem.part(parts.train), problem.part(parts.validation)
    arguments = _validation_arguments(estimator, *validation)
    estimator.fit(*train, **arguments)
    estimator._name_rows(problem.rows[parts.train] + 1)
    others = {
        name: _trial(estimator, problem, parts.train, rows, X)
        for name, rows, (X, _) in (
            ("train", parts.train, train),
            ("validation", parts.validation, validation),
        )
        if len(rows)
    }
    test: Trial | None
    if len(parts.test):
        test = _trial(estimator, problem, parts.train, parts.test, problem.part(parts.test)[0])
    else:
        test = _cross_validated(estimator, problem, order, seed)
    if test is None:
        notice(say("workflow.no_score"))
    return Outcome(estimator, model, problem, parts, arguments, test, others, task_inferred)


def _parts(
    problem: Problem,
    split: Sequence[float] | None,
    holdout: bool,
    validation_rows: Sequence[int] | None,
    seed: int,
) -> Parts:
    everything, nothing = np.arange(len(problem.rows)), np.arange(0)
    check_seed(seed)
    if validation_rows is not None:
        for number in set(validation_rows) - set((problem.rows + 1).tolist()):
            raise ChalkError("workflow.no_such_row", row=str(number), count=problem.size)
        chosen = np.isin(problem.rows + 1, list(validation_rows))
        if chosen.all():
            raise ChalkError("workflow.all_rows_held_out")
        return Parts(everything[~chosen], everything[chosen], nothing, say("workflow.rows_chosen"))
    if not holdout:
        return Parts(everything, nothing, nothing, say("workflow.no_holdout"))
    if split is None and len(everything) < SMALL:
        return Parts(everything, nothing, nothing, say("workflow.learned_whole", limit=SMALL))
    shares = list(DEFAULT_SPLIT if split is None else split)
    shares = [shares[0], 0, shares[1]] if len(shares) == 2 else shares
    if len(shares) != 3 or not (
        shares[0] > 0 <= shares[1] and 0 < shares[2] <= sum(shares) < np.inf
    ):
        raise ChalkError("workflow.bad_split")
    train, validation, test = split_rows(problem.strata, shares, seed)
    if not len(test):
        raise ChalkError("workflow.no_test_rows", rows=len(everything))
    how = say("workflow.stratified") if problem.task == "classify" else say("workflow.at_random")
    return Parts(train, validation, test, how)


def _is_sorted_with_repeats(problem: Problem) -> bool:
    """Whether the earliest of many equal rows would not be a fair sample of them."""
    truth = problem.coded[0] - problem.coded[0].mean()
    is_sorted = len(truth) >= SMALL and truth[1:] @ truth[:-1] > ALIKE * (truth @ truth)
    return bool(is_sorted) and problem.X.n_unique() <= len(truth) / 2


def _arranged(rows: Array, order: Array) -> Array:
    return rows[np.argsort(order[rows], kind="stable")]


def _validation_arguments(estimator: Estimator, X: Source, y: pl.Series) -> dict[str, Any]:
    """The validation rows, for a learner that makes choices on them."""
    if not len(y) or "X_val" not in inspect.signature(estimator.fit).parameters:
        return {}
    return {"X_val": X, "y_val": y}


def _trial(
    estimator: Estimator, problem: Problem, learned: Array, scored: Array, X: Source
) -> Trial:
    """`X` has the rows `scored`."""
    truth, labels = problem.coded
    usual = usual_answers(truth[learned], labels, len(scored))
    return Trial(truth[scored], answers_for(estimator, problem, scored, X), usual, labels)


def _cross_validated(
    estimator: Estimator, problem: Problem, order: Array, seed: int
) -> Trial | None:
    """Each fold repeats all of the learning, its choice of pruning included. None if a fold's rows
    are too few for the settings: a score from the other folds, or other settings, would mislead.

    The baseline is the whole table's. That of each fold would be wrong on purpose: taking a row
    out of a small, balanced table puts its class in the minority.
    """
    truth, labels = problem.coded
    answers = np.empty_like(truth)
    folds = fold_rows(problem.strata, 10 if len(truth) < SMALL else 5, seed)
    for done, (train, test) in enumerate(folds):
        progress(say("workflow.cross_validating"), done / len(folds))
        if np.ptp(truth[train]) == 0:  # there is one answer, and nothing to learn
            answers[test] = truth[train[0]]
            continue
        fold = copy_for(estimator, problem, train)
        with without_notices():
            try:
                fold.fit(*problem.part(_arranged(train, order)))
            except ChalkError:
                return None
            answers[test] = answers_for(fold, problem, test)
    return Trial(truth, answers, usual_answers(truth, labels, len(truth)), labels, len(folds))
