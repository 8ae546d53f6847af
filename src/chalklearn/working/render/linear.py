"""Formulas as one line of Unicode: −Σₖ pₖ log₂ pₖ."""

from chalklearn.working.maths import Expr, Math, group
from chalklearn.working.render.formula import (
    base,
    flat,
    is_call,
    is_prefix,
    is_unit,
    kind,
    sign,
    value_text,
)

SCRIPTS = {
    "_": dict(
        zip("0123456789+−=,aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
    ),
    "^": dict(zip("0123456789+−ijkmnptvT*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱʲᵏᵐⁿᵖᵗᵛᵀ*", strict=True)),
}


def linear(expr: Expr, lang: str) -> str:
    if not isinstance(expr, Math):
        return value_text(expr, lang)
    match expr.kind, expr.parts:
        case "group", (inside,):
            return f"({linear(inside, lang)})"
        case "abs", (inside,):
            return f"|{linear(inside, lang)}|"
        case "norm", (inside,):
            return f"‖{linear(inside, lang)}‖"
        case "frac", (top, bottom):
            return f"{_unit(top, lang)}/{_unit(bottom, lang)}"
        case "sub", (body, index):
            return linear(base(body), lang) + _script("_", index, lang)
        case "sup", (body, power):
            return linear(base(body), lang) + _script("^", power, lang)
        case "sqrt", (inside,):
            return f"√({linear(inside, lang)})"
        case "sum", (index, body):
            return f"Σ{_script('_', index, lang)} {linear(body, lang)}"
        case "var" | "name" | "op", (symbol,):
            return linear(symbol, lang)
        case _:
            return _row(flat(expr), lang)


def _row(parts: list[Expr], lang: str) -> str:
    parts = [group(part) if _is_unclear(parts, i) else part for i, part in enumerate(parts)]
    return "".join(_space(parts, i) + linear(part, lang) for i, part in enumerate(parts))


def _is_unclear(parts: list[Expr], index: int) -> bool:
    """Whether this is a fraction that needs brackets: log₂ 8/17 might be (log₂ 8)/17."""
    before = index > 0 and sign(parts[index - 1]) in ("", "/", "÷")
    after = index + 1 < len(parts) and not sign(parts[index + 1])
    return kind(parts[index]) == "frac" and (before or after)


def _space(parts: list[Expr], index: int) -> str:
    if index == 0:
        return ""
    left, right = parts[index - 1], parts[index]
    touching = is_prefix(parts, index - 1) or is_call(left, right) or sign(right) == ","
    return "" if touching else " "


def _unit(expr: Expr, lang: str) -> str:
    text = linear(expr, lang)
    is_phrase = kind(expr) == "value" and " " in text
    return text if is_unit(expr) and not is_phrase else f"({text})"


def _script(mark: str, expr: Expr, lang: str) -> str:
    """Small characters if Unicode has them all, and otherwise `_` or `^`."""
    text = linear(expr, lang).replace(" ", "")
    if all(character in SCRIPTS[mark] for character in text):
        return "".join(SCRIPTS[mark][character] for character in text)
    return mark + _unit(expr, lang)
