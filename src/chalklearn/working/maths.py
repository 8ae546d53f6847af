"""Formulas as small trees, so that one formula can be shown as text, LaTeX or MathML.

Anything that is not a `Math` is a value: a number, a message, or the user's own text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from chalklearn.language import Value, is_negative

MOST_TERMS = 12


@dataclass(frozen=True)
class Math:
    kind: Literal[
        "var", "name", "op", "row", "group", "abs", "norm", "frac", "sub", "sup", "sqrt", "sum"
    ]
    parts: tuple["Expr", ...]


Expr: TypeAlias = Math | Value


def var(letter: str) -> Math:
    """A variable, in italics: D, p, α."""
    return Math("var", (letter,))


def name(word: str) -> Math:
    """The name of a function, upright: Gain, log."""
    return Math("name", (word,))


def op(sign: str) -> Math:
    """An operator or a punctuation mark, as its Unicode character: + − × · / = ≤ < > ≥ , ⋯"""
    return Math("op", (sign,))


def row(*parts: Expr) -> Math:
    return Math("row", parts)


def group(*parts: Expr) -> Math:
    """Round brackets."""
    return Math("group", (row(*parts),))


def size(part: Expr) -> Math:
    """Vertical bars: |D|."""
    return Math("abs", (part,))


def norm(part: Expr) -> Math:
    """Double bars: ‖w‖."""
    return Math("norm", (part,))


def signed(number: Value) -> Expr:
    """The number, in brackets if it is negative: (−2) × 3."""
    return group(number) if is_negative(number) else number


def frac(top: Expr, bottom: Expr) -> Math:
    return Math("frac", (top, bottom))


def sub(base: Expr, index: Expr) -> Math:
    return Math("sub", (base, index))


def sup(base: Expr, power: Expr) -> Math:
    return Math("sup", (base, power))


def sqrt(*parts: Expr) -> Math:
    return Math("sqrt", (row(*parts),))


def sigma(index: Expr, *body: Expr) -> Math:
    """A sum over `index`."""
    return Math("sum", (index, row(*body)))


def joined(sign: str, terms: Iterable[Expr]) -> Math:
    """The terms with an operator between each two."""
    return row(*[part for term in terms for part in (op(sign), term)][1:])


def added(terms: Sequence[Expr]) -> Math:
    """The sum of the terms, with dots for those after the first twelve."""
    return joined("+", [*terms[:MOST_TERMS], *[op("⋯")] * (len(terms) > MOST_TERMS)])


def call(function: str, *arguments: Expr) -> Math:
    """A function of one letter, such as K, is in italics like a variable."""
    return row((var if len(function) == 1 else name)(function), group(joined(",", arguments)))


def log2(argument: Expr) -> Math:
    return row(sub(name("log"), 2), argument)
