"""A pattern that was mined, with the evidence on which it is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from chalklearn.language import Message, resolve_language, to_words
from chalklearn.symbolic.rules.conditions import Test
from chalklearn.table.intake import Array
from chalklearn.working import Block

Kind: TypeAlias = Literal["rule", "cluster", "law", "model"]
Verdict: TypeAlias = Literal["reported", "chance", "weak", "implied", "known", "beyond_limit"]


@dataclass(repr=False, eq=False)
class Finding:
    """Every figure is from the held-out rows.

    `p` is the chance of evidence this strong if there were no pattern, and `corrected_p` allows for
    all the patterns that were tested. `strength` runs from 0 to 1, and grows with both the effect
    and the `coverage`. `evidence` makes the picture and the table, with ids from a prefix.
    """

    kind: Kind
    columns: list[str]
    sentence: Message
    p: float
    strength: float
    coverage: float
    evidence: Callable[[str], list[Block]]
    figures: dict[str, Any] = field(default_factory=dict)
    tests: Sequence[Test] = ()  # a rule's conditions, and last its outcome
    labels: Array | None = None  # the cluster of each held-out row
    fit: Array | None = None  # for each held-out row, the actual value and a law's
    corrected_p: float = 1.0
    usefulness: float = 0.0
    verdict: Verdict = "chance"
    reason: Message | None = None  # why it is not novel

    @property
    def text(self) -> str:
        return self.to_text()

    def to_text(self, lang: str | None = None) -> str:
        return to_words(self.sentence, resolve_language(lang))

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        head = {"kind": self.kind, "columns": self.columns, "text": self.to_text(lang)}
        keys = "p", "corrected_p", "strength", "coverage", "usefulness"
        return head | {key: float(getattr(self, key)) for key in keys} | self.figures

    def __repr__(self) -> str:
        return f"<{self.kind}: {self.text}>"
