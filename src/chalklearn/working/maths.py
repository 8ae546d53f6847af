"""Formulas as small trees, so that one formula can be shown as text, LaTeX or MathML.

Anything that is not a `Math` is a value: a number, a message, or the user's own text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from chalklearn.language import Number, Value, is_negative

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


def combination(
    terms: Iterable[tuple[float | Number, Expr]],
    constant: float | Number = 0.0,
    is_whole: bool = True,
    most: int = MOST_TERMS,
) -> Math:
    """2a − b + 3, with dots where it is too long or not whole. Terms of weight 0 are left out."""

    def parted(weight: float | Number) -> tuple[Math, Number]:
        number = weight if isinstance(weight, Number) else Number(float(weight))
        sign = -1 if number.value < 0 else 1
        apart = tuple(sign * other for other in number.apart)
        return op("+−"[sign < 0]), Number(sign * number.value, number.style, apart)

    every = [(*parted(weight), body) for weight, body in terms]
    every = [term for term in every if term[1].value]
    parts: list[Expr] = []
    for sign, weight, body in every[:most]:
        times = [op("×")] * (not isinstance(body, Math))  # before a column's name
        parts += [sign, weight, *times, body] if abs(weight.value - 1) > 1e-12 else [sign, body]
    parts += [op("+"), op("⋯")] * (len(every) > most or not is_whole)
    if parted(constant)[1].value or not parts:
        parts += parted(constant)
    return row(*parts[parts[0] == op("+") :])


def call(function: str, *arguments: Expr) -> Math:
    """A function of one letter, such as K, is in italics like a variable."""
    return row((var if len(function) == 1 else name)(function), group(joined(",", arguments)))


def log2(argument: Expr) -> Math:
    return row(sub(name("log"), 2), argument)
