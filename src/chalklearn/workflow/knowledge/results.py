"""What the verbs that change a knowledge base return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from chalklearn.symbolic.instruction.checking import Checks
from chalklearn.workflow.knowledge.answering import Answer
from chalklearn.working import Working


@dataclass(frozen=True, repr=False)
class Change:
    """`numbers` are those of the pieces that were stored, or retracted."""

    numbers: Sequence[int]
    explain: Callable[[], Working]

    @cached_property
    def working(self) -> Working:
        return self.explain()

    @property
    def number(self) -> int | None:
        """The first of them."""
        return next(iter(self.numbers), None)

    def to_dict(self) -> dict[str, Any]:
        return {"numbers": list(self.numbers)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.numbers}>"


@dataclass(frozen=True, repr=False)
class Told(Change):
    """`checks` has an entry for each rule that was told. The lists hold numbers of other pieces."""

    checks: Sequence[Checks]

    @property
    def contradicts(self) -> list[int]:
        return sorted({o.number for each in self.checks for o in each.overlaps if not o.agrees})

    @property
    def implied_by(self) -> list[int]:
        return sorted({number for each in self.checks for number in each.implied_by})

    @property
    def counterexamples(self) -> list[int]:
        return sorted({number for each in self.checks for number in each.trial.against})

    def to_dict(self) -> dict[str, Any]:
        keys = "contradicts", "implied_by", "counterexamples"
        return super().to_dict() | {key: getattr(self, key) for key in keys}


@dataclass(frozen=True, repr=False)
class Feedback(Change):
    """`before` is the answer that the system gave, or would have given, until now."""

    before: Answer
    was_right: bool
    relearned: bool

    def to_dict(self) -> dict[str, Any]:
        about = {"was_right": self.was_right, "relearned": self.relearned}
        return super().to_dict() | {"before": self.before.to_dict()} | about
