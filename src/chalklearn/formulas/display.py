"""A typed formula as a working shows it, with the brackets that its meaning needs."""

from collections.abc import Mapping

from chalklearn.formulas.tree import Node
from chalklearn.language import Number, is_negative, quantity
from chalklearn.working import maths
from chalklearn.working.maths import Expr, Math, frac, group, op, row, sub, sup, var

SUMS = ("+", "-")
LOG_BASES = {"log10": 10, "log2": 2}


def shown(formula: Node, values: Mapping[str, Expr] | None = None) -> Expr:
    """`values` stand in for some of the symbols: numbers, or the names of columns."""
    values = values or {}
    kind, parts = formula.kind, formula.parts
    if kind == "symbol":
        return values[formula.name] if formula.name in values else letter(formula.name)
    if kind == "number":
        return var(formula.name) if formula.name else quantity(formula.value)
    u, *others = inner = [shown(part, values) for part in parts]
    if kind in SUMS:
        v, sign = _bracketed(others[0], parts[1].kind in SUMS), kind
        if (positive := _without_minus(v)) is not None:
            v, sign = positive, "+" if kind == "-" else "-"
        return row(u, op("+" if sign == "+" else "−"), v)
    if kind == "neg":
        return row(op("−"), _bracketed(u, parts[0].kind in SUMS or _has_minus(u)))
    if kind == "*":
        v = _bracketed(others[0], parts[1].kind in SUMS or _has_minus(others[0]))
        return row(_bracketed(u, parts[0].kind in SUMS), op("·"), v)
    if kind == "/":
        return frac(u, others[0])
    if kind == "^":
        return sup(_bracketed(u, bool(parts[0].parts) or _has_minus(u)), others[0])
    if kind in LOG_BASES:
        return row(sub(maths.name("log"), LOG_BASES[kind]), group(u))
    if kind in ("sqrt", "abs"):
        return maths.sqrt(u) if kind == "sqrt" else maths.size(u)
    return maths.call(kind, *inner)


def letter(name: str) -> Expr:
    """A single letter is in italics, and a word is the user's own text."""
    return var(name) if len(name) == 1 and ord(name) < 0x400 and name.isalpha() else name


def _bracketed(expr: Expr, is_needed: bool) -> Expr:
    return group(expr) if is_needed else expr


def _has_minus(expr: Expr) -> bool:
    return _without_minus(expr) is not None


def _without_minus(expr: Expr) -> Expr:
    """What follows its leading minus sign, or None if it has none."""
    if not isinstance(expr, Math):
        if not is_negative(expr):
            return None
        number = expr if isinstance(expr, Number) else quantity(expr)  # type: ignore[arg-type]
        return quantity(-number.value, [-other for other in number.apart])
    if expr.kind != "row":
        return None
    first, *rest = expr.parts
    if first == op("−"):
        return row(*rest)
    positive = _without_minus(first)
    return None if positive is None else row(positive, *rest)
