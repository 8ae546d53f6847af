"""Scores on rows that a model did not learn from, beside a baseline.

They are a few sums. Importing `sklearn.metrics` for them would be a third of a small run.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chalklearn.estimator import Estimator
from chalklearn.language import Number, Value, percent, say, score
from chalklearn.table.intake import Array, Source
from chalklearn.table.spelling import label_value
from chalklearn.table.target import encode_classes
from chalklearn.workflow.preparing import Problem
from chalklearn.working import Axis, Block, Guide, Plot, Points, Section, Sentence, Table
from chalklearn.working.plots import evenly, sampled

MOST_CLASSES = 20  # in the confusion matrix and the table of classes
ROUNDING = 1e-11  # of the target's range


@dataclass(frozen=True)
class Trial:
    """The true values, the model's answers, and the answers of the majority class or the mean.

    For classes, each is an index into `labels`.
    """

    truth: Array
    answers: Array
    baseline: Array
    labels: Array | None
    folds: int = 0  # 0 for a single set of held-out rows

    @property
    def scores(self) -> dict[str, Any]:
        """In plain JSON values."""
        found: dict[str, Any] = {
            "method": "cross_validation" if self.folds else "holdout",
            "folds": self.folds or None,
            "rows": len(self.truth),
            **self.headline(self.answers),
            "baseline": self.headline(self.baseline),
        }
        if self.labels is None:
            return found
        size = len(self.labels) + 1  # the first is -1, for a class that the model never saw
        pairs = np.ravel_multi_index((self.truth + 1, self.answers + 1), (size, size))
        counts = np.bincount(pairs, minlength=size**2).reshape(size, size)
        confusion, rows, predicted = counts[1:, 1:], counts[1:].sum(1), counts[:, 1:].sum(0)
        right = confusion.diagonal()
        # 0/0 is NaN, and then None: a class that was never predicted has no precision.
        with np.errstate(invalid="ignore"):
            by_class = right / predicted, right / rows, 2 * right / (rows + predicted), rows
        found["classes"] = [
            {
                "label": label,
                "precision": _known(p),
                "recall": _known(r),
                "f1": _known(f),
                "rows": int(n),
            }
            for label, p, r, f, n in zip(self.labels.tolist(), *by_class, strict=True)
        ]
        found["confusion"] = confusion.tolist()
        return found

    def headline(self, answers: Array) -> dict[str, Any]:
        if self.labels is not None:
            return {"accuracy": float(np.mean(self.truth == answers))}
        errors, varies = self.truth - answers, np.ptp(self.truth) > 0
        squared = np.mean(errors**2)
        return {
            "rmse": float(np.sqrt(squared)),
            "mae": float(np.abs(errors).mean()),
            "r2": float(1 - squared / self.truth.var()) if varies else None,
        }


def answers_for(
    estimator: Estimator, problem: Problem, rows: Array, X: Source | None = None
) -> Array:
    """Its predictions, coded as the target is. An error that is only rounding is none.

    A caller that has gathered these rows already gives them as `X`.
    """
    truth, labels = problem.coded
    answers = estimator.predict(X or problem.part(rows)[0])
    if labels is not None:
        return encode_classes(answers, labels)
    is_exact = np.abs(answers - truth[rows]) <= ROUNDING * max(np.ptp(truth), abs(truth[0]) / 100)
    return np.where(is_exact, truth[rows], answers)


def usual_answers(learned: Array, labels: Array | None, count: int) -> Array:
    """The baseline's: the mean, or the commonest class."""
    return np.full(count, learned.mean() if labels is None else np.bincount(learned).argmax())


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def score_section(target: str, test: Trial | None, others: dict[str, Trial]) -> Section:
    """`others` has the trials on the "train" and "validation" rows, where there are any."""
    if test is None:
        blocks: list[Block] = [Sentence(say("workflow.no_score"), "notice"), _table(None, others)]
        return Section("score", say("workflow.how_good"), blocks)
    scores = test.scores
    where = (
        say("workflow.in_folds", folds=test.folds)
        if test.folds
        else say("workflow.on_test", rows=len(test.truth))
    )
    if test.labels is None:
        pair = {"ours": Number(scores["rmse"]), "theirs": Number(scores["baseline"]["rmse"])}
        verdict, details = say("workflow.rmse_is", where=where, **pair), [_residuals(target, test)]
    else:
        pair = {
            "ours": percent(scores["accuracy"]),
            "theirs": percent(scores["baseline"]["accuracy"]),
        }
        verdict, details = say("workflow.accuracy_is", where=where, **pair), _by_class(scores)
    blocks = [Sentence(verdict, "result")]
    key, sign = ("rmse", -1) if test.labels is None else ("accuracy", 1)
    if sign * scores[key] <= sign * scores["baseline"][key]:
        blocks.append(Sentence(say("workflow.no_better"), "notice"))
    return Section("score", say("workflow.how_good"), [*blocks, _table(test, others), *details])


def _table(test: Trial | None, others: dict[str, Trial]) -> Table:
    names = {"train": say("workflow.train"), "validation": say("workflow.validation")}
    lines = [(names[name], trial, trial.answers) for name, trial in others.items()]
    if test:
        folded = say("workflow.cross_validated", folds=test.folds)
        baseline = say("workflow.mean") if test.labels is None else say("workflow.majority")
        lines.append((folded if test.folds else say("workflow.test"), test, test.answers))
        lines.append((baseline, test, test.baseline))
    header: list[Value] = [say("workflow.scored_on"), say("workflow.rows")]
    if (test or others["train"]).labels is None:
        header += [say("workflow.rmse"), say("workflow.mae"), "R²"]
    else:
        header.append(say("workflow.accuracy"))
    body = [[name, len(t.truth), *_cells(t.headline(answers))] for name, t, answers in lines]
    return Table("score.table", header, body, marked=[len(others)] if test else [])


def _cells(scores: dict[str, Any]) -> list[Value]:
    if "accuracy" in scores:
        return [percent(scores["accuracy"])]
    r2 = None if scores["r2"] is None else score(round(scores["r2"], 9))
    return [scores["rmse"], scores["mae"], r2]


def _by_class(scores: dict[str, Any]) -> list[Block]:
    classes, confusion = scores["classes"], scores["confusion"]
    shown = sorted(sorted(range(len(classes)), key=lambda c: -classes[c]["rows"])[:MOST_CLASSES])
    labels = {c: label_value(classes[c]["label"]) for c in shown}
    matrix = [[labels[c], *(confusion[c][d] for d in shown)] for c in shown]
    header = [say("workflow.class"), say("workflow.rows"), say("workflow.precision")]
    body = [
        [
            labels[c],
            classes[c]["rows"],
            *(
                None if (s := classes[c][k]) is None else percent(s)
                for k in ("precision", "recall", "f1")
            ),
        ]
        for c in shown
    ]
    blocks: list[Block] = [
        Table(
            "score.confusion",
            [say("workflow.true_class"), *labels.values()],
            matrix,
            say("workflow.confusion"),
        ),
        Table(
            "score.classes", [*header, say("workflow.recall"), "F1"], body, say("workflow.by_class")
        ),
    ]
    if len(shown) < len(classes):
        blocks.append(
            Sentence(say("workflow.largest_classes", shown=len(shown), count=len(classes)))
        )
    return blocks


def _residuals(target: str, test: Trial) -> Block:
    count = len(test.truth)
    shown = evenly(count)
    points = Points(test.answers[shown].tolist(), (test.truth - test.answers)[shown].tolist())
    x, y = Axis(say("workflow.predicted", name=target)), Axis(say("workflow.residual"))
    caption = sampled(say("workflow.residuals"), len(shown), count)
    return Plot("score.residuals", caption, x, y, [points, Guide("y", 0.0)])
