"""Storing what is told, derived from a theory, or verified by analogy; and taking pieces back."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.progress import notice, progress
from chalklearn.symbolic.instruction.binding import bind
from chalklearn.symbolic.instruction.checking import Checks, check
from chalklearn.symbolic.instruction.examples import Examples, agrees
from chalklearn.symbolic.instruction.parser import parse_rule
from chalklearn.symbolic.instruction.regions import shared_row
from chalklearn.symbolic.instruction.rules import Rule
from chalklearn.workflow.knowledge import kinds, pieces
from chalklearn.workflow.knowledge.cases import restate
from chalklearn.workflow.knowledge.pieces import Piece, PieceKind
from chalklearn.workflow.knowledge.store import Store, storable, to_json

MOST_RULES = 1_000
MOST_RETRACTED = 10_000_000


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


def keep_findings(
    store: Store,
    findings: Sequence[tuple[Mapping[str, Any], Rule | None]],
    source: str | None,
) -> list[int]:
    """Each finding, and the rule that comes with it, unless that contradicts a told one."""
    origin, numbers = store.new_origin("discover", source), []
    for finding, rule in findings:
        content = to_json(finding)
        numbers.append(store.find("finding", content) or store.add("finding", origin, content))
        if rule is None:
            continue
        earlier = {p.number: p.rule for p in pieces.of_kind(store, "told") if p.verb == "tell"}
        clashes = (
            number
            for number, other in earlier.items()
            if not agrees(rule.answer, other.answer) and shared_row(rule, other) is not None
        )
        if clash := next(clashes, None):
            notice(say("workflow.kb_finding_clashes", number=numbers[-1], rule=clash))
        else:
            content = rule.to_json()
            numbers.append(store.find("told", content) or store.add("told", origin, content))
    _check_room(len(pieces.taught(store)))
    return numbers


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


def numbers_of(given: object) -> Iterable[int]:
    """Of a number, a piece, text such as #7 or 7-12, or several of those."""
    if isinstance(given, Piece):
        return [given.number]
    if isinstance(given, Integral) and not isinstance(given, bool):
        return [int(given)]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return [number for each in given for number in numbers_of(each)]
    found = re.fullmatch(r"#?(\d{1,15})(?: ?[-–~] ?#?(\d{1,15}))?", str(given))
    numbers = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not 0 < len(numbers) <= MOST_RETRACTED:
        raise ChalkError("workflow.kb_bad_number", value=str(given))
    return numbers


def from_source(store: Store, source: str) -> list[int]:
    query = "SELECT number FROM knowledge JOIN origins USING (origin) WHERE source = ?"
    source = storable(source) or ""
    if found := store.all(query, source):
        return [number for (number,) in found]
    names = store.all("SELECT DISTINCT source FROM origins WHERE source IS NOT NULL")
    hint = suggestion(source, [name for (name,) in names]) if names else None
    raise ChalkError("workflow.kb_no_source", source=source, hint=hint)


def retract(store: Store, numbers: Collection[int]) -> list[Piece]:
    """The pieces as they were."""
    found = pieces.numbered(store, numbers)
    if lacking := sorted(set(numbers) - {piece.number for piece in found}):
        raise ChalkError(
            "workflow.kb_no_piece", numbers=listing([f"#{n}" for n in lacking], limit=10)
        )
    pieces.remove(store, numbers)
    store.all("DELETE FROM origins WHERE origin NOT IN (SELECT origin FROM knowledge)")
    if cases := [piece for piece in found if piece.kind == "case"]:
        old = store.state  # which `found` keeps
        store.state = state = replace(old, cases=old.cases - len(cases))
        had_words = kinds.with_words(store)
        present = restate(store)
        state.columns = {name: kind for name, kind in old.columns.items() if name in present}
        for name in had_words:
            kinds.reconsider(name, store)
        if not state.cases:
            state.answer_type, state.has_seen_table = None, False
    return found
