"""The known examples, against which a rule is checked."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from chalklearn.symbolic.instruction.cells import KINDS, Cell, key_of
from chalklearn.symbolic.instruction.rules import Rule
from chalklearn.table.kinds import Kind


class Trial(NamedTuple):
    """How many examples a rule covers, and the numbers of those with another answer."""

    covered: int
    against: list[int]


@dataclass(frozen=True)
class Examples:
    """`numbers` name the rows of `table`, which has a column for each that is known.

    `is_whole` says that no more columns are expected. `leeway` is how far an answer that is a
    quantity may be out and still be right.
    """

    target: str
    table: pl.DataFrame
    numbers: pl.Series
    is_whole: bool = False
    leeway: float = 0.0

    def kind(self, name: str) -> Kind | None:
        return KINDS[self.table[name].dtype.to_python()] if name in self.table.columns else None

    def words(self, name: str) -> list[str]:
        """The values of a column of text."""
        return self.table[name].drop_nulls().unique().sort().to_list()

    def trial(self, rule: Rule) -> Trial:
        if self.table.is_empty():
            return Trial(0, [])
        covered = rule.covers(self.table)
        answers = self.table[self.target].filter(covered)
        wrong = [a for a in answers.unique() if not agrees(rule.answer, a, self.leeway)]
        is_wrong = answers.is_in(pl.Series(wrong, dtype=answers.dtype).implode())
        return Trial(len(answers), self.numbers.filter(covered).filter(is_wrong).to_list())


def agrees(given: Cell, truth: Cell, leeway: float = 0.0) -> bool:
    if isinstance(given, float) and isinstance(truth, float):
        return abs(given - truth) <= leeway + 1e-9 * abs(truth) * bool(given % 1 or truth % 1)
    return key_of(given) == key_of(truth)
