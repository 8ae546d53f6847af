"""The shape of a formula, as linear text, LaTeX and MathML all need it."""

from collections.abc import Iterator, Sequence

from chalklearn.language import Value, is_negative
from chalklearn.working.blocks import Formula
from chalklearn.working.maths import Expr, Math, group, op, row
from chalklearn.working.render.wording import words

# A term with more symbols and numbers than this may not fit across a phone.
LONG = 9


def sides(formula: Formula) -> list[Expr]:
    """The expressions that equals signs join."""
    every = (formula.name, formula.symbols, formula.numbers, formula.result)
    return [side for side in every if side is not None] or [""]


def kind(expr: Expr) -> str:
    return expr.kind if isinstance(expr, Math) else "value"


def sign(expr: Expr) -> str:
    """The character of an operator, or nothing for anything else."""
    return str(expr.parts[0]) if isinstance(expr, Math) and expr.kind == "op" else ""


def value_text(value: Value, lang: str) -> str:
    """A value in a formula, where a negative number has a true minus sign."""
    text = words(value, lang)
    return "−" + text[1:] if is_negative(value) else text


def flat(expr: Expr) -> list[Expr]:
    """The parts of a row, with inner rows opened and with brackets as in 3 − (−2)."""
    parts: list[Expr] = []
    for part in _opened(expr):
        follows = parts and sign(parts[-1]) in ("", "+", "−", "×", "·", "/")
        parts.append(group(part) if follows and is_negative(part) else part)
    return parts


def base(expr: Expr) -> Expr:
    """What carries a power or an index, in brackets if it would be misread without."""
    return expr if is_unit(expr) and not is_negative(expr) else group(expr)


def script(expr: Expr) -> Expr:
    """A power or an index. A fraction in one is written with a slash: 1/p."""
    if isinstance(expr, Math) and expr.kind == "frac" and all(map(is_unit, expr.parts)):
        return row(expr.parts[0], op("/"), expr.parts[1])
    return expr


def is_unit(expr: Expr) -> bool:
    """Whether it reads as one thing: a symbol, a number, a bracket or a function's value."""
    parts = flat(expr)
    if len(parts) == 2:
        return is_call(*parts)
    return len(parts) == 1 and kind(parts[0]) not in ("frac", "sum")


def is_call(function: Expr, argument: Expr) -> bool:
    return kind(function) in ("name", "var", "sub", "sup") and kind(argument) == "group"


def is_function(expr: Expr) -> bool:
    """Whether it is a function's name, such as log or log₂."""
    if isinstance(expr, Math) and expr.kind in ("sub", "sup"):
        return is_function(expr.parts[0])
    return kind(expr) == "name"


def is_prefix(parts: Sequence[Expr], index: int) -> bool:
    """Whether the operator at `index` has nothing on its left to work on, as in −x."""
    return sign(parts[index]) in ("+", "−", "±") and (
        index == 0 or sign(parts[index - 1]) not in ("", ")", "⋯", "…")
    )


def is_tall(expr: Expr) -> bool:
    if not isinstance(expr, Math):
        return False
    on_the_line = expr.parts[:1] if expr.kind in ("sub", "sup") else expr.parts
    return expr.kind in ("frac", "sum") or any(map(is_tall, on_the_line))


def needs_space(left: Expr, right: Expr) -> bool:
    """Names and words would run into their neighbours; operators bring their own space."""
    if sign(left) or sign(right) or is_call(left, right):
        return False
    return any(is_function(part) or kind(part) == "value" for part in (left, right))


def terms(expr: Expr) -> list[list[Expr]]:
    """The expression in runs that stay on one line. All but the first begin with an operator."""
    runs = []
    for term in _split(_long_brackets_opened(expr), ("+", "−")):
        is_long = sum(map(length, term)) > LONG
        runs += _split(term, ("×", "·")) if is_long else [term]
    return runs


def length(expr: Expr) -> int:
    """Roughly how many symbols wide it is."""
    if not isinstance(expr, Math):
        return 1
    lengths = [length(part) for part in expr.parts]
    return max(lengths) if expr.kind == "frac" else sum(lengths)


def _opened(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Math) and expr.kind == "row":
        for part in expr.parts:
            yield from _opened(part)
    elif expr is not None:
        yield expr


def _long_brackets_opened(expr: Expr) -> list[Expr]:
    parts: list[Expr] = []
    for part in flat(expr):
        if isinstance(part, Math) and part.kind == "group" and length(part) > LONG:
            parts += [op("("), *_long_brackets_opened(part.parts[0]), op(")")]
        else:
            parts.append(part)
    return parts


def _split(parts: Sequence[Expr], signs: tuple[str, ...]) -> list[list[Expr]]:
    runs: list[list[Expr]] = [[]]
    for index, part in enumerate(parts):
        if index and sign(part) in signs and not is_prefix(parts, index):
            runs.append([])
        runs[-1].append(part)
    return runs
