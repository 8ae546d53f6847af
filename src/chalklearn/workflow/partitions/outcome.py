"""What learning from parts gives: the model, its score, and a report."""

from dataclasses import dataclass
from typing import Any

from chalklearn.estimator import Estimator
from chalklearn.language import Message, listing, say
from chalklearn.workflow.parameters import chosen_parameters, plain_parameters
from chalklearn.workflow.scoring import Trial, score_section
from chalklearn.working import Block, Section, Sentence, Working


@dataclass(frozen=True)
class Spread:
    """How a table lay, and who read it. Of its `size` rows, `rows` have a target."""

    size: int
    rows: int
    files: int
    parts: int
    workers: int
    identifiers: list[str]
    notices: list[Message]


@dataclass(frozen=True, repr=False)
class PartsOutcome:
    """`model` is the fitted estimator; `summary()` and `report()` tell the rest."""

    model: Estimator
    _name: str
    _task: str
    _spread: Spread
    _test: Trial | None

    def summary(self) -> dict[str, Any]:
        """In plain JSON values, under the keys of `fit_table`'s summary where they apply."""
        model, spread = self.model, self._spread
        return {
            "model": self._name,
            "parameters": plain_parameters(model),
            "chosen": chosen_parameters(model),
            **({"summary": model.summary()} if hasattr(model, "summary") else {}),
            "task": self._task,
            "target": None if self._task == "cluster" else model.heading_.target,
            "features": list(model.heading_.schema.names),
            "identifiers": spread.identifiers,
            "rows": {"train": spread.rows, "without_target": spread.size - spread.rows},
            "parts": {"files": spread.files, "parts": spread.parts, "workers": spread.workers},
            "test": self._test and self._test.scores,
        }

    def report(self, *, full: bool = False) -> Working:
        """The data, the model and its score."""
        working, target = self.model.describe(full=full), self.model.heading_.target
        blocks = [self._data_section(), *working.blocks]
        if self._task == "cluster":
            return Working(working.title, blocks)
        scores = [score_section(target, self._test, {})] if self._test else []
        return Working(say("workflow.title", model=working.title, target=target), blocks + scores)

    def _data_section(self) -> Section:
        spread, heading = self._spread, self.model.heading_
        names, facts = heading.schema.names, list[Message]()
        if self._task == "regress":
            facts.append(say("workflow.regress", name=heading.target))
        elif self._task == "classify":
            facts.append(say("workflow.classify", name=heading.target, count=len(heading.labels)))
        shown = listing(list(names), limit=20)
        facts.append(say("workflow.size", rows=spread.rows, count=len(names), names=shown))
        who = say("workflow.parts_by_workers", count=spread.workers)
        who = who if spread.workers else say("workflow.parts_here")
        how = [say("workflow.parts_read", files=spread.files, parts=spread.parts, who=who)]
        if self._task == "cluster":
            how.append(say("workflow.parts_rounds"))
        else:
            how.append(say("workflow.parts_merged"))
            tested = self._test and say("workflow.parts_tested", count=len(self._test.truth))
            how.append(tested or say("workflow.parts_untested"))
        blocks: list[Block] = [
            Sentence(listing(facts, "space")),
            *(Sentence(message, "notice") for message in spread.notices),
            Sentence(listing(how, "space")),
        ]
        return Section("data", say("workflow.data"), blocks)

    def __repr__(self) -> str:
        return f"<PartsOutcome: {self.model!r}, {self._spread.rows} rows>"
