"""What a case base says about one new row."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from chalklearn.symbolic.cases import reasoning
from chalklearn.symbolic.cases.library import Library
from chalklearn.symbolic.cases.queries import Query
from chalklearn.table.intake import Array
from chalklearn.working import Working


class Solution:
    """`value` is the best guess, to be relied on only if `is_supported`; `status` says why.

    `cases` are the positions of the selected cases, the most similar first, and `similarity` is
    that of the first. `reliability` is the share of the nearby cases that the same method gets
    right, or None if too few could be tried.
    """

    def __init__(self, library: Library, query: Query, numbers: Sequence[Any] | Array) -> None:
        self.library, self.query = library, query
        self.transfer = found = reasoning.transfer(library, query.cells)
        self.trials = trials = reasoning.try_nearby(library, found) if found else None
        self.status: reasoning.Status = "no_columns"
        self.similarity, self.reliability = 0.0, None
        self.cases: list[int] = []
        self.names: list[Any] = []  # of the recalled cases
        if found and trials:
            self.status = reasoning.judge(library, query.cells, found, trials)
            self.similarity = float(1 - found.distances[0])
            self.reliability = float(trials.is_right.mean()) if len(trials.ranks) else None
            self.cases = found.recalled[found.shares > 0].tolist()
            self.names = [_plain(numbers[case]) for case in found.recalled.tolist()]
        self.answer = found.answer if found else reasoning.usual_answer(library)
        classes = library.heading.classes
        self.value: Any = _plain(classes.labels[int(self.answer)]) if classes else self.answer

    @property
    def is_supported(self) -> bool:
        return self.status in reasoning.SUPPORTED

    @cached_property
    def working(self) -> Working:
        """The five steps."""
        return self.explain()

    def explain(self, *, full: bool = False) -> Working:
        from chalklearn.symbolic.cases.explain.steps import explain_solution

        return explain_solution(self, full)

    def to_dict(self) -> dict[str, Any]:
        """Here the cases are called as in the working."""
        keys = "value", "is_supported", "status", "similarity", "reliability"
        return {key: getattr(self, key) for key in keys} | {"cases": self.names[: len(self.cases)]}

    def __repr__(self) -> str:
        return f"<Solution {self.value!r}: {self.status}, similarity {self.similarity:.3f}>"


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value
