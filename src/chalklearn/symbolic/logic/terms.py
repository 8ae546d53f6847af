"""Terms and clauses, and how they are written as Prolog text.

An atom is a `str`, and a number an `int` or a `float`. A list is a chain of `Struct`s, so a term
may be thousands of levels deep, and nothing here recurses.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.operators import ARGUMENT, HIGHEST, INFIX, PREFIX, RESERVED

NIL, CONS = "[]", "[|]"
# Shared parts let twenty steps build a term that takes a million symbols to write.
MOST_SYMBOLS = 500_000
ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t"}


class Var:
    """A variable, equal only to itself. While a proof binds it, `value` is what it stands for."""

    __slots__ = ("name", "value")

    def __init__(self, name: str = "_") -> None:
        self.name = name
        self.value: Term | None = None

    def __repr__(self) -> str:
        return self.name


class Struct:
    """`name(args…)`. Two are equal when Prolog's `==` holds, so `f(1)` is not `f(1.0)`."""

    __slots__ = ("args", "name")

    def __init__(self, name: str, args: "tuple[Term, ...]") -> None:
        self.name, self.args = name, args

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and spelling(self) == spelling(other)

    def __hash__(self) -> int:
        return hash(spelling(self))

    def __repr__(self) -> str:
        return to_text(self)


Term: TypeAlias = Var | Struct | str | int | float
Predicate: TypeAlias = tuple[str, int]  # name and arity


@dataclass(frozen=True, repr=False)
class Clause:
    """`head :- body`, or a fact if the body is empty. `str` gives its Prolog text."""

    head: Struct | str
    body: tuple[Term, ...] = ()
    line: int = field(default=0, compare=False)

    def __repr__(self) -> str:
        head = to_text(self.head, ARGUMENT, operand=True)
        body = ", ".join(to_text(goal, ARGUMENT, operand=True) for goal in self.body)
        return f"{head} :- {body}." if body else f"{head}."


def resolve(term: Term) -> Term:
    """What a bound variable stands for; any other term is itself."""
    while type(term) is Var and term.value is not None:
        term = term.value
    return term


def predicate(goal: Struct | str) -> Predicate:
    return (goal, 0) if isinstance(goal, str) else (goal.name, len(goal.args))


def arguments(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Struct) else ()


def is_a(term: Term, name: str, arity: int) -> bool:
    return isinstance(term, Struct) and term.name == name and len(term.args) == arity


def subterms(*terms: Term) -> Iterator[Term]:
    """Each term and all its parts, in the order in which they are written."""
    pending = list(reversed(terms))
    for _ in range(MOST_SYMBOLS):
        if not pending:
            return
        yield (term := resolve(pending.pop()))
        if type(term) is Struct:
            pending += term.args[::-1]
    raise ChalkError("symbolic.logic_term_too_large", limit=MOST_SYMBOLS)


def variables(*terms: Term) -> list[Var]:
    """The unbound variables, each once, in the order in which they are written."""
    return list(dict.fromkeys(part for part in subterms(*terms) if type(part) is Var))


def spelling(term: Term) -> tuple[object, ...]:
    """A flat key that two terms share only if they are identical."""
    return tuple(
        predicate(part) if type(part) is Struct else part.hex() if type(part) is float else part
        for part in subterms(term)
    )


def substitute(term: Term, replace: Callable[[Var], Term] = lambda variable: variable) -> Term:
    """A copy with every binding put in, and `replace(v)` for each unbound variable."""
    parts = [replace(part) if type(part) is Var else predicate(part) if type(part) is Struct
             else part for part in subterms(term)]  # fmt: skip
    built: list[Term] = []
    for part in reversed(parts):
        if isinstance(part, tuple):
            part = Struct(part[0], tuple([built.pop() for _ in range(part[1])]))
        built.append(part)
    return built[0]


def make_list(items: Sequence[Term], tail: Term = NIL) -> Term:
    for item in reversed(items):
        tail = Struct(CONS, (item, tail))
    return tail


def split_list(term: Term) -> tuple[list[Term], Term]:
    """The items, and what follows them: NIL, if the term is a proper list."""
    items = []
    while is_a(term := resolve(term), CONS, 2):
        item, term = arguments(term)
        items.append(item)
    return items, term


def operands(term: Term, operator: str = ",") -> list[Term]:
    """`a, b, c` as three terms, however it is bracketed."""
    found, pending = [], [term]
    while pending:
        if is_a(term := resolve(pending.pop()), operator, 2):
            pending += arguments(term)[::-1]
        else:
            found.append(term)
    return found


def joined(terms: Sequence[Term], operator: str = ",") -> Term:
    """The reverse of `operands`."""
    whole = terms[-1] if terms else "true"
    for term in reversed(terms[:-1]):
        whole = Struct(operator, (term, whole))
    return whole


def atom_text(name: str) -> str:
    """The atom, in quotes if Prolog would read it as anything else."""
    is_word = re.fullmatch(r"\w+", name) and name.isidentifier()
    if is_word and unicodedata.category(name[0]) in ("Ll", "Lo"):
        if unicodedata.is_normalized("NFKC", name):  # full-width letters would be read as ASCII
            return name
    elif name in (NIL, "!"):
        return name
    signs = (ESCAPES.get(c) or (c if c.isprintable() else f"\\x{ord(c):x}\\") for c in name)
    return f"'{''.join(signs)}'"


def predicate_text(key: Predicate) -> str:
    return f"{key[0] if key[0] in INFIX else atom_text(key[0])}/{key[1]}"


def to_text(term: Term, priority: int = HIGHEST, operand: bool = False) -> str:
    """Text that SWI-Prolog, or `read_term`, reads back as the same term."""
    written: list[str] = []
    pending: list[_Piece] = [(substitute(term), priority, operand)]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            written.append(piece)
        else:
            pending += reversed(_pieces(*piece))
    return "".join(written)


_Piece: TypeAlias = str | tuple[Term, int, bool]  # finished text, or the arguments of `_pieces`


def _pieces(term: Term, room: int, is_operand: bool) -> list[_Piece]:
    if isinstance(term, str):
        is_operator = term in INFIX or term in PREFIX or term in RESERVED
        return [f"({atom_text(term)})" if is_operand and is_operator else atom_text(term)]
    if isinstance(term, Var):
        return [term.name]
    if not isinstance(term, Struct):
        text = re.sub(r"^(-?\d+)e", r"\1.0e", repr(term))
        return [f"({text})" if text[0] == "-" and room < INFIX["^"].priority else text]
    name, args = term.name, term.args
    pieces: list[_Piece]
    if is_a(term, CONS, 2):
        items, tail = split_list(term)
        rest: list[_Piece] = [] if tail == NIL else ["|", (tail, ARGUMENT, False)]
        return ["[", *_between_commas(items), *rest, "]"]
    if len(args) == 2 and name in INFIX:
        priority, left, right = INFIX[name]
        pieces = [(args[0], left, True), ", " if name == "," else f" {name} "]
        pieces.append((args[1], right, True))
    elif is_a(term, "\\+", 1) or (is_a(term, "-", 1) and isinstance(args[0], Var)):
        priority, _, right = PREFIX[name]
        pieces = [name if name == "-" else f"{name} ", (args[0], right, True)]
    else:
        return [name if name in ("-", "+") else atom_text(name), "(", *_between_commas(args), ")"]
    return ["(", *pieces, ")"] if priority > room else pieces


def _between_commas(terms: Iterable[Term]) -> list[_Piece]:
    pieces: list[_Piece] = []
    for term in terms:
        pieces += [", ", (term, ARGUMENT, False)]
    return pieces[1:]
