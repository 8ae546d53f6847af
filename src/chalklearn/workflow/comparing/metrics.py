"""The scores by which learners are compared."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chalklearn.language import ChalkError, Message, Number, listing, percent, say, suggestion
from chalklearn.table.intake import Array
from chalklearn.workflow.screening import Task

TIE = 1e-9  # scores that differ by this share of their size differ by rounding


class Metric(NamedTuple):
    """`measure` takes the truth and the answers, and `usual` gives the best constant answer."""

    name: str
    task: Task
    words: Message
    in_sentence: Message
    measure: Callable[[Array, Array], float]
    usual: Callable[[Array], float]
    baseline: Message

    @property
    def sign(self) -> int:
        """1 if more is better, and −1 for an error."""
        return 1 if self.task == "classify" else -1

    def lead(self, score: float, other: float) -> float:
        """By how much the first is better."""
        is_tie = abs(score - other) <= TIE * max(abs(score), abs(other))
        return 0.0 if is_tie else self.sign * (score - other)

    def shown(self, score: float) -> Number:
        return percent(score) if self.task == "classify" else Number(float(score))


def _accuracy(truth: Array, answers: Array) -> float:
    return float(np.mean(truth == answers))


def _mean_recall(truth: Array, answers: Array) -> float:
    rows, right = np.bincount(truth), np.bincount(truth, truth == answers)
    return float(np.mean(right[rows > 0] / rows[rows > 0]))


def _rmse(truth: Array, answers: Array) -> float:
    return float(np.sqrt(np.mean((truth - answers) ** 2)))


def _mae(truth: Array, answers: Array) -> float:
    return float(np.mean(np.abs(truth - answers)))


def _commonest(truth: Array) -> int:
    return int(np.bincount(truth).argmax())


BALANCED = "balanced_accuracy"
_ACCURACY = say("workflow.accuracy"), say("workflow.compare_of_accuracy")
_RECALL = say("workflow.compare_balanced"), say("workflow.compare_of_balanced")
_RMSE = say("workflow.rmse"), say("workflow.rmse")
_MAE = say("workflow.mae"), say("workflow.compare_of_mae")
_COMMONEST = _commonest, say("workflow.compare_commonest")
METRICS = (  # the first for each task is its default
    Metric("accuracy", "classify", *_ACCURACY, _accuracy, *_COMMONEST),
    Metric(BALANCED, "classify", *_RECALL, _mean_recall, *_COMMONEST),
    Metric("rmse", "regress", *_RMSE, _rmse, np.mean, say("workflow.compare_mean")),
    Metric("mae", "regress", *_MAE, _mae, np.median, say("workflow.compare_median")),
)


def find_metric(name: str | None, task: Task) -> Metric:
    able = {metric.name: metric for metric in METRICS if metric.task == task}
    key = next(iter(able)) if name is None else str(name).strip().lower().replace("-", "_")
    if key in able:
        return able[key]
    if any(key == metric.name for metric in METRICS):
        raise ChalkError("workflow.compare_other_task", name=key, able=listing(list(able), "or"))
    raise ChalkError("bad_choice", name="metric", value=str(name), hint=suggestion(key, list(able)))
