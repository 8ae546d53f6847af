"""One piece of a comparison: tune a learner on a fold's training rows, and answer for the rest."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, Message, say
from chalklearn.progress import Listener, listening
from chalklearn.table.intake import Array
from chalklearn.workflow.building import copy_for
from chalklearn.workflow.comparing.planning import Entrant, Plan
from chalklearn.workflow.compiling import COMPILING, spare_compiler
from chalklearn.workflow.scoring import answers_for

SILENCE = 0.8  # seconds with no progress that are put down to the compiler, once it is at work


class Job(NamedTuple):
    """With no `fold`, it only tunes, on all the stage's rows. It is stopped after `seconds`."""

    entrant: Entrant
    stage: int
    fold: int | None
    seconds: float
    is_compiling: bool


class Result(NamedTuple):
    """A job that ran out of time has neither `parameters` nor an `error`.

    `compiling` is the time that went to the compiler, besides `seconds`; None if it has not run.
    """

    seconds: float
    parameters: dict[str, Any] | None = None
    answers: Array | None = None
    parts: int | None = None
    error: Message | None = None
    compiling: float | None = None

    @property
    def is_late(self) -> bool:
        return self.parameters is None and self.error is None


class _Stopped(BaseException):
    """The time is up, or with a cause, the user has cancelled. Neither is the learner's failure."""


class _Watch(Listener):
    """Stops a fit whose time is up. A trial's notices are not about the user's model."""

    def __init__(self, job: Job, relay: Callable[[Message | None], None] | None) -> None:
        self.compiling = 0.0 if job.is_compiling else None
        self._limit, self._relay = job.seconds, relay or (lambda _: None)
        self._start = self._last = time.monotonic()

    def seconds(self) -> float:
        now = time.monotonic()
        if self.compiling is not None and now - self._last > SILENCE:
            self.compiling += now - self._last
        self._last = now
        return now - self._start - (self.compiling or 0.0)

    def notice(self, message: Message) -> None:
        if message == COMPILING:
            self.compiling = self.compiling or 0.0
            self._relay(message)

    def progress(self, task: Message, done: float) -> None:
        self.check(done < 1)

    def check(self, has_more: bool = True) -> None:
        try:
            self._relay(None)
        except Exception as error:
            raise _Stopped from error
        if self.seconds() > self._limit and has_more:
            raise _Stopped from None


def run_job(plan: Plan, job: Job, relay: Callable[[Message | None], None] | None = None) -> Result:
    """`relay` is called often, with None or a notice for the user. It may raise to cancel."""
    watch = _Watch(job, relay)
    try:
        with listening(watch), np.errstate(all="ignore"):
            result = spare_compiler(partial(_trial, plan, job, watch), plan.shape)
    except _Stopped as stop:
        if stop.__cause__:
            raise stop.__cause__ from None
        result = Result(0)
    except Exception as error:  # whatever is wrong with one learner, the rest go on
        result = Result(0, error=failure(error))
    seconds = watch.seconds()
    return result._replace(seconds=seconds, compiling=watch.compiling)


def failure(error: BaseException) -> Message:
    if isinstance(error, ChalkError):
        return error.message
    return say("workflow.compare_crashed", kind=type(error).__name__, text=str(error)[:300])


def _trial(plan: Plan, job: Job, watch: _Watch) -> Result:
    rows = plan.training(job.fold, job.stage)
    parameters = _tuned(plan, job.entrant, rows, watch)
    if job.fold is None:
        return Result(0, parameters)
    watch.check()
    estimator, count = job.entrant.estimator(**parameters), job.entrant.learner.parts
    model, answers = _fit_and_answer(plan, estimator, rows, plan.folds[job.fold][1])
    return Result(0, parameters, answers, count(model) if count and model is not None else None)


def _tuned(plan: Plan, entrant: Entrant, rows: Array, watch: _Watch) -> dict[str, Any]:
    """The candidate with the best mean score in folds of these rows; the first, in a tie."""
    candidates, metric, truth = entrant.candidates, plan.metric, plan.problem.coded[0]
    best, best_score = candidates[0], None
    folds = plan.inner_folds(rows) if len(candidates) > 1 else []
    for candidate in candidates if folds else []:
        scores = []
        try:
            for train, test in folds:
                watch.check()
                answers = _fit_and_answer(plan, entrant.estimator(**candidate), train, test)[1]
                scores.append(metric.measure(truth[test], answers))
        except ChalkError:  # these rows are too few for this setting
            continue
        if best_score is None or metric.lead(float(np.mean(scores)), best_score) > 0:
            best, best_score = candidate, float(np.mean(scores))
    return best


def _fit_and_answer(
    plan: Plan, estimator: Estimator, train: Array, test: Array
) -> tuple[Estimator | None, Array]:
    problem, truth = plan.problem, plan.problem.coded[0]
    if np.ptp(truth[train]) == 0:  # there is one answer, and nothing to learn
        return None, np.full(len(test), truth[train[0]])
    model = copy_for(estimator, problem, train).fit(*problem.part(train))
    answers = answers_for(model, problem, test)
    if not np.isfinite(plan.metric.measure(truth[test], answers)):
        raise ChalkError("workflow.compare_not_finite")
    return model, answers
