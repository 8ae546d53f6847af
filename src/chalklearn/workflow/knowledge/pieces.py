"""Pieces of knowledge, with their records and where they came from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, TypeAlias, get_args

from chalklearn.language import (
    LANGUAGES,
    Message,
    Translated,
    Value,
    resolve_language,
    say,
    to_words,
)
from chalklearn.symbolic.instruction.cells import cell_of, shown
from chalklearn.symbolic.instruction.explain import row_words
from chalklearn.symbolic.instruction.rules import Rule
from chalklearn.table.names import match_column
from chalklearn.workflow.knowledge.cases import row_of
from chalklearn.workflow.knowledge.store import State, Store, Verb

PieceKind: TypeAlias = Literal["case", "told", "derived", "induced", "fact", "reference", "finding"]
PIECE_KINDS: tuple[PieceKind, ...] = get_args(PieceKind)
LEAST_MISSES = 3  # before a rule can be set aside

_QUERY = (
    "SELECT number, kind, content, answer, place, covered, errors, hits, misses, is_retracted,"
    " verb, source, detail, time FROM knowledge JOIN origins USING (origin)"
)


@dataclass(frozen=True, repr=False)
class Piece:
    """A case, rule or fact. `hits` and `misses` count the feedback for and against a rule.

    It came by `verb` at `time`, from `source` if one was named. `place` is a case's row there, or
    an induced rule's place in its list. `detail` is the rule as it was typed, or the theory or
    analogy behind it. An induced rule had `errors` among the cases that it `covered`.
    """

    number: int
    kind: PieceKind
    content: str
    answer: str | None
    place: int | None
    covered: int | None
    errors: float | None
    hits: int
    misses: int
    is_retracted: bool
    verb: Verb
    source: str | None
    detail: str | None
    time: str
    state: State

    @property
    def rule(self) -> Rule:
        """Of a told or induced piece."""
        return _rule(self.content, tuple(self.state.columns))

    @property
    def status(self) -> Literal["active", "set_aside", "unreliable", "retracted"]:
        if self.is_retracted:
            return "retracted"
        if self.misses >= LEAST_MISSES and self.misses > self.hits:
            return "set_aside"
        is_poor = self.errors is not None and 2 * self.errors >= (self.covered or 0)
        return "unreliable" if is_poor else "active"

    def words(self) -> Value:
        target = self.state.target
        if self.kind in ("told", "induced"):
            return self.rule.words(target)
        if self.kind == "finding":
            stored = json.loads(self.content)
            return Translated({lang: stored[lang] for lang in LANGUAGES})
        if self.answer is None:
            return self.content
        answer = shown(cell_of(self.answer, self.state.columns[target]))
        row = row_words(row_of(self.content, self.state))
        return say("workflow.kb_case", row=row, target=target, answer=answer)

    def origin_words(self) -> Message:
        how = {
            "observe": say("workflow.kb_from_observe"),
            "feedback": say("workflow.kb_from_feedback"),
            "tell": say("workflow.kb_from_tell"),
            "derive": say("workflow.kb_from_derive"),
            "discover": say("workflow.kb_from_discover"),
            "analogize": say("workflow.kb_from_analogize"),
        }.get(self.verb)
        how = how or say("workflow.kb_from_induce", **json.loads(self.detail or "{}"))
        if self.source:
            how = say("workflow.kb_from_source", how=how, source=self.source)
        if self.kind == "case" and self.place:
            how = say("workflow.kb_from_row", how=how, row=self.place)
        local = datetime.fromisoformat(self.time).astimezone()
        return say("workflow.kb_from_when", how=how, time=f"{local:%Y-%m-%d %H:%M}")

    def to_text(self, lang: str | None = None) -> str:
        return to_words(self.words(), resolve_language(lang))

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        keys = (
            "number",
            "kind",
            "status",
            "hits",
            "misses",
            "verb",
            "source",
            "place",
            "detail",
            "time",
        )
        return {"text": self.to_text(lang)} | {key: getattr(self, key) for key in keys}

    def __repr__(self) -> str:
        return f"#{self.number} {self.to_text()}"


@lru_cache(maxsize=2**13)
def _rule(content: str, columns: tuple[str, ...]) -> Rule:
    """A rule that was told before any table may spell a column in another case."""
    rule = Rule.from_json(content)
    return rule.changed(lambda c: c._replace(column=match_column(c.column, columns) or c.column))


def of_kind(store: Store, kind: PieceKind, limit: int | None = None) -> list[Piece]:
    """Induced rules in the order in which they are tried, and the others as they came."""
    order = "place IS NULL, place" if kind == "induced" else "number"
    query = f"{_QUERY} WHERE kind = ? ORDER BY {order} LIMIT ?"
    return _pieces(store, query, kind, -1 if limit is None else limit)


def numbered(store: Store, numbers: Iterable[int]) -> list[Piece]:
    query = f"{_QUERY} WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number"
    return _pieces(store, query, json.dumps(list(numbers)))


def counts(store: Store) -> dict[PieceKind, int]:
    found = dict(store.all("SELECT kind, count(*) FROM knowledge GROUP BY kind"))
    return {kind: found.get(kind, 0) for kind in PIECE_KINDS}


def tested_columns(rules: Iterable[Piece]) -> list[str]:
    """The columns that told and derived rules look at."""
    names: list[str] = []
    for piece in rules:
        if piece.kind == "told":
            names += (condition.column for condition in piece.rule.conditions)
        else:
            from chalklearn.symbolic.logic.rows import columns_of

            names += sorted(columns_of(piece.content))
    return list(dict.fromkeys(names))


def taught(store: Store) -> list[Piece]:
    """The told and the derived rules."""
    return _pieces(store, f"{_QUERY} WHERE kind IN ('told', 'derived') ORDER BY number")


def reinstate(store: Store, number: int) -> None:
    """A rule that was set aside and is given or found again starts a new record."""
    if numbered(store, [number])[0].status == "set_aside":
        store.all("UPDATE knowledge SET hits = 0, misses = 0 WHERE number = ?", number)
        store.all("UPDATE trials SET used = NULL WHERE used = ?", number)


def count_feedback(store: Store, number: int | None, is_right: bool, times: int = 1) -> None:
    store.all(
        "UPDATE knowledge SET hits = hits + ?, misses = misses + ?"
        " WHERE number = ? AND kind != 'case'",
        *(times * is_right, times * (not is_right), number),
    )


def remove(store: Store, numbers: Iterable[int]) -> None:
    """An induced rule is only marked, so that relearning does not bring it back.

    Removed feedback no longer counts for or against a rule.
    """
    chosen, values = "number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers))
    for used, is_right in store.all(f"SELECT used, is_right FROM trials WHERE {chosen}", values):
        count_feedback(store, used, is_right, -1)
    store.all(f"DELETE FROM trials WHERE {chosen}", values)
    store.all(f"DELETE FROM knowledge WHERE {chosen} AND kind != 'induced'", values)
    store.all(f"UPDATE knowledge SET is_retracted = 1 WHERE {chosen}", values)


def _pieces(store: Store, query: str, *values: Any) -> list[Piece]:
    return [Piece(*row, state=store.state) for row in store.all(query, *values)]  # type: ignore[misc]
