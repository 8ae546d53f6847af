"""Prolog text as people type it, into clauses and terms. A mistake gives its line and column."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

from lark import UnexpectedInput, UnexpectedToken

from chalklearn.language import ChalkError, say
from chalklearn.symbolic.logic.grammar import COMMENT, QUOTED, Mistake, parser
from chalklearn.symbolic.logic.terms import (
    CONS,
    NIL,
    Clause,
    Predicate,
    Struct,
    Term,
    Var,
    arguments,
    is_a,
    operands,
    predicate,
    split_list,
    substitute,
    to_text,
)

MOST_CHARACTERS = 5_000_000
# One character for one, so that columns stay true. Quoted text keeps its own.
PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
PLAIN |= str.maketrans("、【】《》−–—×·÷∧\u3000\xa0\ufeff\u200b\x1a", ",[]<>---**/,     ")
KEPT = re.compile(f"({QUOTED}|{COMMENT})")
DECLARATIONS = ("dynamic", "discontiguous")
HARMLESS = (("encoding", 1), ("style_check", 1), ("module", 2))


class Source(NamedTuple):
    """`declared` holds the predicates named by `:- dynamic`, which need have no clause."""

    clauses: list[Clause]
    declared: list[Predicate]


def read_clauses(text: str) -> list[Clause]:
    """The facts and rules, in order. The last one may lack its full stop."""
    return read_source(text).clauses


def read_source(text: str) -> Source:
    source = Source([], [])
    with _located(text) as lines:
        for term, at in _terms(lines.text):
            if is_a(term, ":-", 1):
                source.declared.extend(_declared(arguments(term)[0], at))
            else:
                source.clauses.append(_clause(term, at, lines.number(at)))
    return source


def read_term(text: str) -> Term:
    """One term, with or without `?-` before it and a full stop after it."""
    with _located(text) as lines:
        terms = _terms(lines.text)
        if len(terms) != 1:
            raise Mistake(terms[1][1] if terms else 0, say("symbolic.logic_one_term"))
    term = terms[0][0]
    return arguments(term)[0] if is_a(term, "?-", 1) else term


class _Lines:
    def __init__(self, text: str) -> None:
        self.text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
        self.starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def number(self, at: int) -> int:
        return bisect_right(self.starts, at)


@contextmanager
def _located(text: str) -> Iterator[_Lines]:
    if len(text) > MOST_CHARACTERS:
        raise ChalkError("symbolic.logic_text_too_long", limit=MOST_CHARACTERS)
    lines = _Lines(text)
    try:
        yield lines
    except Mistake as mistake:
        line = lines.number(mistake.at)
        column = mistake.at - lines.starts[line - 1] + 1
        raise ChalkError(
            "symbolic.logic_syntax", line=line, column=column, problem=mistake.problem
        ) from None


def _terms(text: str) -> list[tuple[Term, int]]:
    parts = KEPT.split(text)
    parts[::2] = [part.translate(PLAIN) for part in parts[::2]]
    for index in range(0, len(parts), 2):
        if "/*" in parts[index]:
            at = sum(map(len, parts[:index])) + parts[index].index("/*")
            raise Mistake(at, say("symbolic.logic_open_comment"))
    plain = "".join(parts)
    try:
        found = cast(list[tuple[Term, int]], parser().parse(plain))
    except UnexpectedInput as error:
        raise _diagnosis(error, plain) from None
    return [(_shared(term), at) for term, at in found]


def _shared(term: Term) -> Term:
    """Within a clause, one name is one variable. Each `_` is its own."""
    named: dict[str, Var] = {}
    return substitute(term, lambda v: v if v.name == "_" else named.setdefault(v.name, v))


def _diagnosis(error: UnexpectedInput, text: str) -> Mistake:
    """Lark says where it stopped. What is open there, and what came before, say why."""
    is_over = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    at = len(text) if is_over else error.pos_in_stream or 0
    before = KEPT.sub(lambda m: ("x" if m[0][0] in "'\"‘“" else " ") * len(m[0]), text[:at])
    before = before.rstrip()
    found = match[0][:30] if (match := re.match(r"\w+|.", text[at:])) else ""
    if found and found in "'\"‘’“”" and not re.match(QUOTED, text[at:]):
        return Mistake(at, say("symbolic.logic_open_quote"))
    if not re.search(r"[\w)\]!]$", before):
        if is_over:
            return Mistake(len(before), say("symbolic.logic_ends_early"))
        return Mistake(at, say("symbolic.logic_needs_term", found=found))
    opened = []
    for bracket in re.finditer(r"[()\[\]]", before):
        if bracket[0] in "([":
            opened.append(bracket)
        elif opened:
            opened.pop()
    if opened and found in ("", ".", "。", ")", "]"):
        return Mistake(opened[-1].start(), say("symbolic.logic_unclosed", bracket=opened[-1][0]))
    if found in (")", "]"):
        return Mistake(at, say("symbolic.logic_unopened", bracket=found))
    if not opened and "\n" in text[len(before) : at]:
        return Mistake(len(before), say("symbolic.logic_needs_stop"))
    return Mistake(at, say("symbolic.logic_needs_operator", found=found))


def _clause(term: Term, at: int, line: int) -> Clause:
    if is_a(term, "?-", 1):
        raise Mistake(at, say("symbolic.logic_query"))
    head, *body = arguments(term) if is_a(term, ":-", 2) else (term,)
    if is_a(head, ",", 2):
        raise Mistake(at, say("symbolic.logic_comma_in_head"))
    if not isinstance(head, Struct | str) or is_a(head, CONS, 2) or head == NIL:
        raise Mistake(at, say("symbolic.logic_bad_head", head=to_text(head)[:60]))
    return Clause(head, tuple(operands(body[0])) if body else (), line)


def _declared(directive: Term, at: int) -> list[Predicate]:
    """Directives are never run. Those that could change what a clause means are refused."""
    if isinstance(directive, Struct):
        if predicate(directive) in HARMLESS or to_text(directive) == "use_module(library(lists))":
            return []
        if directive.name in DECLARATIONS:
            parts = [part for argument in directive.args for part in operands(argument)]
            named = [item for part in parts for item in split_list(part)[0] or [part]]
            pairs = [arguments(item) if is_a(item, "/", 2) else (0, 0) for item in named]
            keys = [(n, a) for n, a in pairs if isinstance(n, str) and isinstance(a, int)]
            if len(keys) == len(named):
                return keys if directive.name == "dynamic" else []
    raise Mistake(at, say("symbolic.logic_directive", directive=to_text(directive)[:60]))
