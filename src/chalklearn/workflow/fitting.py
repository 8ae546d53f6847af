"""Split, fit and score: the same for every learner."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from chalklearn.estimator import Estimator
from chalklearn.holdout import fold_rows, split_rows
from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.progress import notice, progress, without_notices
from chalklearn.table.intake import Array, as_source
from chalklearn.table.names import find_column
from chalklearn.table.spelling import label_value
from chalklearn.table.target import encode_classes
from chalklearn.workflow.outcome import Outcome, Parts
from chalklearn.workflow.parameters import plain_parameters
from chalklearn.workflow.preparing import Problem, prepare
from chalklearn.workflow.registry import (
    DEFAULT_MODEL,
    DEFAULT_PARAMETERS,
    LEARNERS,
    estimator_class,
    find_learner,
)
from chalklearn.workflow.scoring import Trial
from chalklearn.workflow.screening import Task

SMALL = 50  # a table with fewer rows is learned whole
ALIKE = 0.3  # the correlation of one row's target with the next that counts as sorted
ROUNDING = 1e-11  # of the target's range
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
) -> Outcome:
    """What `chalklearn fit` does: leaves out identifiers, splits the rows, fits and scores.

    Args:
        table: A frame with named columns, the target among them.
        model: A name such as "id3". None gives CART with cost-complexity pruning.
        parameters: For the model's estimator. The case of a name does not matter.
        task: "classify" or "regress"; None to go by the target.
        split: The shares of training, validation and test rows; or of training and test rows.
        holdout: False to learn from every row, and score by cross-validation.
        validation_rows: The rows to validate on, numbered from 1. The rest are learned from.
        keep: Columns to use even if they look like identifiers.
        seed: Decides which rows are held out.
    """
    defaults = DEFAULT_PARAMETERS if model is None else find_learner(model).defaults
    if task not in (None, "classify", "regress"):
        hint = suggestion(str(task), ["classify", "regress"])
        raise ChalkError("bad_choice", name="task", value=str(task), hint=hint)
    if (split is not None) + (not holdout) + (validation_rows is not None) > 1:
        raise ChalkError("workflow.one_way_to_split")
    parameters = {**defaults, **(parameters or {})}
    model, source = model or DEFAULT_MODEL, as_source(table)
    kept = [find_column(name, source.names or []) for name in keep]
    lowered = {k.lower(): v for k, v in parameters.items()}
    formula = str(lowered.get("formula", "")).casefold()  # a column that it names is wanted
    kept += [name for name in source.names or [] if name and name.casefold() in formula]
    problem = prepare(source, target, task, kept, lowered, bool(LEARNERS[model].classifier))
    for message in problem.notices:
        notice(message)

    estimator = _estimator(model, problem, parameters)
    parts = _parts(problem, split, holdout, validation_rows, seed)
    if not len(parts.validation) and (share := estimator._validation_share()):
        train, validation = split_rows(problem.strata[parts.train], (1 - share, share), seed)
        how = parts.how if len(parts.test) else say("workflow.scored_by_folds")
        how = listing([how, say("workflow.needs_validation")], "space")
        parts = Parts(parts.train[train], parts.train[validation], parts.test, how)
    order = np.arange(len(problem.rows))
    if LEARNERS[model].minds_order and _is_sorted_with_repeats(problem):
        order = np.random.RandomState(seed).permutation(order)
        how = listing([parts.how, say("workflow.shuffled")], "space")
        parts = parts._replace(train=_arranged(parts.train, order), how=how)
    arguments = _validation_arguments(estimator, problem, parts)
    estimator.fit(*problem.part(parts.train), **arguments)
    estimator._name_rows(problem.rows[parts.train] + 1)
    others = {
        name: _trial(estimator, problem, parts.train, rows)
        for name, rows in (("train", parts.train), ("validation", parts.validation))
        if len(rows)
    }
    test: Trial | None
    if len(parts.test):
        test = _trial(estimator, problem, parts.train, parts.test)
    else:
        test = _cross_validated(estimator, problem, order, seed)
    if test is None:
        notice(say("workflow.no_score"))
    return Outcome(estimator, model, problem, parts, arguments, test, others, task is None)


def _estimator(model: str, problem: Problem, parameters: dict[str, Any]) -> Estimator:
    learner = LEARNERS[model]
    name = learner.classifier if problem.task == "classify" else learner.regressor
    if name is None and problem.task == "classify":
        models = listing([key for key, other in LEARNERS.items() if other.classifier], "or")
        raise ChalkError("workflow.cannot_classify", model=model, name=problem.y.name, able=models)
    if name is None:
        able = [key for key, other in LEARNERS.items() if other.regressor]
        models = listing(able, "or")
        raise ChalkError("workflow.cannot_regress", model=model, name=problem.y.name, able=models)
    cls = estimator_class(name)
    known = list(inspect.signature(cls).parameters)
    spelling = {key.lower(): key for key in known}
    parameters = {spelling.get(key.lower(), key): value for key, value in parameters.items()}
    for key in parameters.keys() - set(known):
        raise ChalkError("workflow.no_parameter", model=name, name=key, hint=suggestion(key, known))
    return cls(**parameters)


def _parts(
    problem: Problem,
    split: Sequence[float] | None,
    holdout: bool,
    validation_rows: Sequence[int] | None,
    seed: int,
) -> Parts:
    everything, nothing = np.arange(len(problem.rows)), np.arange(0)
    if seed not in range(2**32):
        raise ChalkError("workflow.bad_seed", seed=str(seed))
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


def _validation_arguments(estimator: Estimator, problem: Problem, parts: Parts) -> dict[str, Any]:
    """The validation rows, for a learner that makes choices on them."""
    if not len(parts.validation) or "X_val" not in inspect.signature(estimator.fit).parameters:
        return {}
    return dict(zip(("X_val", "y_val"), problem.part(parts.validation), strict=True))


def _trial(estimator: Estimator, problem: Problem, learned: Array, scored: Array) -> Trial:
    truth, labels = problem.coded
    answers = estimator.predict(problem.part(scored)[0])
    if labels is None:  # an error that is only rounding is none
        is_exact = np.abs(answers - truth[scored]) <= ROUNDING * max(
            np.ptp(truth), abs(truth[0]) / 100
        )
        answers = np.where(is_exact, truth[scored], answers)
    else:
        answers = encode_classes(answers, labels)
    return Trial(truth[scored], answers, _baseline(truth[learned], labels, len(scored)), labels)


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
        absent = truth[:0] if labels is None else np.delete(labels, truth[train])
        fold = _without_classes(estimator, {label_value(label) for label in absent})
        with without_notices():
            try:
                fold.fit(*problem.part(_arranged(train, order)))
            except ChalkError:
                return None
            answers[test] = _trial(fold, problem, train, test).answers
    return Trial(truth, answers, _baseline(truth, labels, len(truth)), labels, len(folds))


def _without_classes(estimator: Estimator, absent: set[str]) -> Estimator:
    """An unfitted copy, whose parameters do not name the classes that a fold lacks."""
    fold = clone(estimator)
    if absent and getattr(fold, "prefer", None) is not None:
        names = np.ravel(plain_parameters(fold)["prefer"])
        fold.prefer = [name for name in names if label_value(name) not in absent]
    for name in ("class_weight", "priors"):
        if isinstance(weights := getattr(fold, name, None), Mapping):
            setattr(fold, name, {c: w for c, w in weights.items() if label_value(c) not in absent})
    return fold


def _baseline(learned: Array, labels: Array | None, count: int) -> Array:
    return np.full(count, learned.mean() if labels is None else np.bincount(learned).argmax())
