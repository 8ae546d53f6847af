"""What a run of the workflow gives: the model, its scores, and a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from chalklearn.estimator import Estimator
from chalklearn.language import Message, Value, listing, say
from chalklearn.table.intake import Array
from chalklearn.workflow.parameters import chosen_parameters, plain_parameters
from chalklearn.workflow.preparing import Problem
from chalklearn.workflow.registry import report_options
from chalklearn.workflow.scoring import Trial, score_section
from chalklearn.working import Block, Section, Sentence, Working


class Parts(NamedTuple):
    """Places in the problem's rows, and a sentence on how they were chosen."""

    train: Array
    validation: Array
    test: Array
    how: Value


@dataclass(frozen=True, repr=False)
class Outcome:
    """`model` is the fitted estimator; `summary()` and `report()` tell the rest."""

    model: Estimator
    _name: str
    _problem: Problem
    _parts: Parts
    _fit_arguments: dict[str, Any]
    _test: Trial | None
    _others: dict[str, Trial]
    _task_inferred: bool

    def summary(self) -> dict[str, Any]:
        """In plain JSON values. The scores on unseen rows are under "test", if there are any."""
        problem = self._problem
        return {
            "model": self._name,
            "parameters": plain_parameters(self.model),
            "chosen": chosen_parameters(self.model),
            **self._statistics(),
            "task": problem.task,
            "target": problem.y.name,
            "features": problem.X.columns,
            "identifiers": problem.identifiers,
            "rows": {
                "train": len(self._parts.train),
                "validation": len(self._parts.validation),
                "test": len(self._parts.test),
                "without_target": problem.size - len(problem.rows),
            },
            **{name: trial.headline(trial.answers) for name, trial in self._others.items()},
            "test": self._test and self._test.scores,
        }

    def report(self, *, steps: bool = True, **options: Any) -> Working:
        """The data, the model, its scores, and with `steps` how it was learned.

        `options`, such as `full=True`, go to the model's `explain_fit` or `describe`.
        """
        problem, train = self._problem, self._parts.train
        options = report_options(self._name, "explain_fit" if steps else "describe", **options)
        if steps:
            options |= self._fit_arguments | {"row_numbers": problem.rows[train] + 1}
            working = self.model.explain_fit(*problem.part(train), **options)
        else:
            working = self.model.describe(**options)
            review = self.model._review(*problem.part(train), problem.rows[train] + 1)
            working = Working(working.title, [*working.blocks, *review])
        learning = [b for b in working.blocks if isinstance(b, Section) and b.id == "steps"]
        model = [block for block in working.blocks if not any(block is b for b in learning)]
        scores = score_section(problem.y.name, self._test, self._others)
        title = say("workflow.title", model=working.title, target=problem.y.name)
        return Working(title, [self._data_section(), *model, scores, *learning])

    def _statistics(self) -> dict[str, Any]:
        return {"summary": self.model.summary()} if hasattr(self.model, "summary") else {}

    def _data_section(self) -> Section:
        problem, parts, labels = self._problem, self._parts, self._problem.coded[1]
        task = say("workflow.regress", name=problem.y.name)
        if labels is not None:
            task = say("workflow.classify", name=problem.y.name, count=len(labels))
        sentences: Sequence[Message] = [task]
        if self._task_inferred and problem.y.dtype.is_numeric():
            sentences = [task, say("workflow.task_inferred")]
        names = listing(list(problem.X.columns), limit=20)
        size = say(
            "workflow.size", rows=len(problem.rows), count=len(problem.X.columns), names=names
        )
        counts = {name: len(getattr(parts, name)) for name in ("train", "validation", "test")}
        split = [say("workflow.parts", **counts)] if len(parts.train) < len(problem.rows) else []
        blocks: list[Block] = [
            Sentence(listing([*sentences, size], "space")),
            *(Sentence(message, "notice") for message in problem.notices),
            Sentence(listing([parts.how, *split], "space")),
        ]
        return Section("data", say("workflow.data"), blocks)

    def __repr__(self) -> str:
        scores = self._test.headline(self._test.answers) if self._test else "no score"
        return f"<Outcome: {self.model!r}, {scores}>"
