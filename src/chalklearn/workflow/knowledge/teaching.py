"""Storing what is told, derived from a theory, or verified by analogy; and taking pieces back."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.progress import progress
from chalklearn.symbolic.instruction.binding import bind
from chalklearn.symbolic.instruction.checking import Checks, check
from chalklearn.symbolic.instruction.examples import Examples
from chalklearn.symbolic.instruction.parser import parse_rule
from chalklearn.workflow.knowledge import pieces
from chalklearn.workflow.knowledge.cases import restate
from chalklearn.workflow.knowledge.pieces import Piece, PieceKind
from chalklearn.workflow.knowledge.store import Store

MOST_RULES = 1_000


def tell(
    store: Store, examples: Examples, texts: Sequence[tuple[int, str]], source: str | None
) -> list[tuple[int, Checks]]:
    """Each rule's number and checks. `texts` come with their line numbers."""
    taught = pieces.taught(store)
    earlier = {p.number: p.rule for p in taught if p.kind == "told"}
    named, told = pieces.tested_columns(taught), []
    _check_room(len(texts))
    for done, (line, text) in enumerate(texts, 1):
        try:
            rule = bind(parse_rule(text), examples, named)
            checks = check(rule, earlier, examples)
        except ChalkError as error:
            if len(texts) == 1:
                raise
            raise ChalkError("workflow.kb_in_line", line=line, message=error.message) from None
        number = checks.same_as
        if number is None:
            number = store.add(
                "told", store.new_origin("tell", source, text.strip()), rule.to_json()
            )
            earlier[number] = rule
            named += [condition.column for condition in rule.conditions]
        pieces.reinstate(store, number)
        told.append((number, checks))
        progress(say("workflow.kb_checking"), done / len(texts))
    _check_room(len(pieces.taught(store)))
    return told


def keep_derived(store: Store, rule: str, theory: str, source: str | None) -> int:
    number = store.find("derived", rule)
    number = number or store.add("derived", store.new_origin("derive", source, theory), rule)
    pieces.reinstate(store, number)
    _check_room(len(pieces.taught(store)))
    return number


def _check_room(rules: int) -> None:
    if rules > MOST_RULES:
        raise ChalkError("workflow.kb_too_many_rules", limit=MOST_RULES)


def keep_inferences(
    store: Store, inferences: Iterable[Any], detail: str, source: str | None
) -> list[int]:
    """A verified inference is a fact, and one that could not be tested a reference."""
    numbers, origin = [], store.new_origin("analogize", source, detail)
    for inference in inferences:
        text, status = inference.text, inference.status
        if status != "unverified":
            store.all("DELETE FROM knowledge WHERE kind = 'reference' AND content = ?", text)
        if status != "refuted":
            kind: PieceKind = "fact" if status == "verified" else "reference"
            known = store.find("fact", text) or store.find(kind, text)
            numbers.append(known or store.add(kind, origin, text))
    return numbers


def from_source(store: Store, source: str) -> list[int]:
    query = "SELECT number FROM knowledge JOIN origins USING (origin) WHERE source = ?"
    if found := store.all(query, source):
        return [number for (number,) in found]
    names = store.all("SELECT DISTINCT source FROM origins WHERE source IS NOT NULL")
    hint = suggestion(source, [name for (name,) in names]) if names else None
    raise ChalkError("workflow.kb_no_source", source=source, hint=hint)


def retract(store: Store, numbers: Collection[int]) -> list[Piece]:
    """An induced rule is only marked, so that relearning does not bring it back.

    Retracted feedback no longer counts for or against a rule.
    """
    found = pieces.numbered(store, numbers)
    if lacking := sorted(set(numbers) - {piece.number for piece in found}):
        raise ChalkError(
            "workflow.kb_no_piece", numbers=listing([f"#{n}" for n in lacking], limit=10)
        )
    chosen, values = "number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers))
    for used, is_right in store.all(f"SELECT used, is_right FROM trials WHERE {chosen}", values):
        pieces.count_feedback(store, used, is_right, -1)
    store.all(f"DELETE FROM trials WHERE {chosen}", values)
    store.all(f"DELETE FROM knowledge WHERE {chosen} AND kind != 'induced'", values)
    store.all(f"UPDATE knowledge SET is_retracted = 1 WHERE {chosen}", values)
    store.all("DELETE FROM origins WHERE origin NOT IN (SELECT origin FROM knowledge)")
    if cases := sum(piece.kind == "case" for piece in found):
        store.state = replace(store.state, cases=store.state.cases - cases)  # `found` keeps the old
        present = restate(store)
        store.state.columns = {n: kind for n, kind in store.state.columns.items() if n in present}
    return found
