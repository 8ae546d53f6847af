"""If-then rules over the cells of a row."""

import json
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NamedTuple, TypeAlias

import polars as pl

from chalklearn.language import Message, Value, listing, say
from chalklearn.symbolic.instruction.cells import KINDS, Cell, cell_of, key_of, shown, text_of

Sign: TypeAlias = Literal["=", "≠", "<", "≤", ">", "≥"]
Row: TypeAlias = Mapping[str, Cell]  # a gap has no entry
ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
MOST_VALUES_SHOWN = 12


class Condition(NamedTuple):
    """With = or ≠ there may be several values: the cell is one of them, or none of them."""

    column: str
    sign: Sign
    values: tuple[Cell, ...]

    def holds(self, cell: Cell | None) -> bool | None:
        """None if the cell is a gap, or cannot be compared."""
        if cell is None:
            return None
        if self.sign not in ORDERS:
            return (key_of(cell) in map(key_of, self.values)) == (self.sign == "=")
        limit = self.values[0]
        return bool(ORDERS[self.sign](cell, limit)) if type(cell) is type(limit) else None

    def covers(self, table: pl.DataFrame) -> pl.Expr:
        """`holds` for every row at once; null counts as not holding."""
        if self.column not in table.columns:
            return pl.lit(False)
        cells, dtype, limit = (
            pl.nth(table.columns.index(self.column)),
            table[self.column].dtype,
            self.values[0],
        )
        if self.sign in ORDERS:
            is_alike = dtype.to_python() is type(limit)
            return ORDERS[self.sign](cells, pl.lit(limit)) if is_alike else pl.lit(False)
        passing = [cell for cell in table[self.column].unique() if self.holds(cell)]
        return cells.is_in(pl.Series(passing, dtype=dtype).implode())

    def words(self, cell: Cell | None = None) -> Message:
        """With enough digits to see on which side `cell` falls."""
        values = [shown(value, cell) for value in self.values]
        if len(values) == 1:
            return say("symbolic.told_test", name=self.column, sign=self.sign, value=values[0])
        sign, value = "∈" if self.sign == "=" else "∉", listing(values, "set", MOST_VALUES_SHOWN)
        return say("symbolic.told_test", name=self.column, sign=sign, value=value)


Conjunction: TypeAlias = tuple[Condition, ...]


@dataclass(frozen=True)
class Rule:
    """It applies to a row that meets all the conditions of any one of its `alternatives`."""

    alternatives: tuple[Conjunction, ...]
    answer: Cell

    @property
    def conditions(self) -> list[Condition]:
        return list(dict.fromkeys(c for conditions in self.alternatives for c in conditions))

    def applies(self, row: Row) -> bool | None:
        """None if that depends on a cell that the row lacks."""
        verdict: bool | None = False
        for conditions in self.alternatives:
            verdicts = {c.holds(row.get(c.column)) for c in conditions}
            if False not in verdicts:
                if None not in verdicts:
                    return True
                verdict = None
        return verdict

    def covers(self, table: pl.DataFrame) -> pl.Series:
        everywhere = pl.repeat(True, len(table))
        each = (
            reduce(operator.and_, (c.covers(table) for c in conditions), everywhere)
            for conditions in self.alternatives
        )
        return table.select(reduce(operator.or_, each).fill_null(False)).to_series()

    def changed(self, change: Callable[[Condition], Condition]) -> "Rule":
        return replace(self, alternatives=tuple(tuple(map(change, c)) for c in self.alternatives))

    def words(self, target: str) -> Message:
        answer = shown(self.answer)
        if not self.conditions:
            return say("symbolic.told_otherwise", target=target, answer=answer)
        parts: list[Value] = [
            listing([c.words() for c in each], "and") for each in self.alternatives
        ]
        if len(parts) > 1:
            parts = [
                say("symbolic.told_bracketed", part=part) if len(each) > 1 else part
                for part, each in zip(parts, self.alternatives, strict=True)
            ]
        conditions = listing(parts, "or")
        return say("symbolic.told_rule", conditions=conditions, target=target, answer=answer)

    def to_json(self) -> str:
        """Part of the knowledge base's format."""
        alternatives = [
            [[c.column, c.sign, [_stored(value) for value in c.values]] for c in conditions]
            for conditions in self.alternatives
        ]
        return json.dumps({"if": alternatives, "then": _stored(self.answer)}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Rule":
        stored = json.loads(text)
        alternatives = tuple(
            tuple(
                Condition(column, sign, tuple(cell_of(*value) for value in values))
                for column, sign, values in conditions
            )
            for conditions in stored["if"]
        )
        return cls(alternatives, cell_of(*stored["then"]))


def _stored(cell: Cell) -> tuple[str, str]:
    return text_of(cell), KINDS[type(cell)]
