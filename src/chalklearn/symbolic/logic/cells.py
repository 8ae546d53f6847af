"""A table's cells as Prolog terms, spelled as a theory or a rule spells them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral, Real
from typing import cast

from chalklearn.symbolic.logic.arithmetic import FUNCTIONS
from chalklearn.symbolic.logic.builtins import BUILTINS, IS
from chalklearn.symbolic.logic.program import calls
from chalklearn.symbolic.logic.terms import (
    NIL,
    Clause,
    Struct,
    Term,
    Var,
    arguments,
    predicate,
    split_list,
    subterms,
)
from chalklearn.table.spelling import spelling_key

LARGEST_WHOLE = 2**53
MATCHING = {("=", 2), ("\\=", 2), ("==", 2), ("\\==", 2), ("member", 2), ("memberchk", 2)}
key_of = lru_cache(maxsize=2**14)(spelling_key)


@dataclass
class Spellings:
    """One spelling for each value and each column: the first that is met."""

    words: dict[str, str] = field(default_factory=lambda: {"true": "true", "false": "false"})
    names: dict[str, str] = field(default_factory=dict)

    def copy(self) -> "Spellings":
        return Spellings(dict(self.words), dict(self.names))

    def word(self, text: str) -> str:
        return self.words.setdefault(key_of(text), text.strip())

    def name(self, text: str) -> str:
        return self.names.setdefault(key_of(text), text.strip())

    def cell(self, cell: object) -> str | int | float | None:
        """None for an empty cell. 3.0 is 3, since a table does not tell them apart."""
        if isinstance(cell, Real) and not isinstance(cell, bool):
            if isinstance(cell, Integral):
                return int(cell)
            return _plain_number(float(cell)) if math.isfinite(cell) else None
        text = "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
        return self.word(text) if text.strip() else None

    def clause(self, clause: Clause) -> Clause:
        head, *body = map(self._term, (clause.head, *clause.body))
        return Clause(cast(Struct, head), tuple(body), clause.line)

    def _term(self, term: Term) -> Term:
        parts = [self.word(p) if isinstance(p, str) else p for p in subterms(term)]
        built: list[Term] = []
        for part in reversed(parts):
            if isinstance(part, Struct):
                args = [built.pop() for _ in part.args]
                if predicate(part) not in FUNCTIONS and predicate(part) != IS:
                    args = [_plain_number(a) if isinstance(a, float) else a for a in args]
                part = Struct(self.name(part.name) if len(args) == 1 else part.name, tuple(args))
            built.append(part)
        return built[0]


def _plain_number(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < LARGEST_WHOLE else number


def kind_of(value: Term) -> str:
    if isinstance(value, str):
        return "switch" if key_of(value) in ("true", "false") else "text"
    return "number"


def column_kinds(body: Sequence[Term]) -> dict[str, set[str]]:
    """Each column that the conditions read, and the kinds of constant that it is matched with."""
    goals = [goal for goal in calls(body) if isinstance(goal, Struct)]
    matched: dict[Var, set[str]] = {}
    for goal in goals:
        if predicate(goal) in MATCHING:
            for one, other in (goal.args, goal.args[::-1]):
                if isinstance(one, Var):
                    matched.setdefault(one, set()).update(_kinds([other, *split_list(other)[0]]))
    kinds: dict[str, set[str]] = {}
    for goal in goals:
        if len(goal.args) == 1 and predicate(goal) not in BUILTINS:
            (value,) = arguments(goal)
            found = matched.get(value, ()) if isinstance(value, Var) else _kinds([value])
            kinds.setdefault(goal.name, set()).update(found)
    return kinds


def _kinds(terms: Iterable[Term]) -> set[str]:
    return {kind_of(term) for term in terms if isinstance(term, str | int | float) and term != NIL}
