"""Formulas as LaTeX that GitHub, KaTeX and MathJax all read."""

import re
from collections.abc import Sequence

from chalklearn.language import Value
from chalklearn.working.blocks import Formula
from chalklearn.working.maths import Expr, Math
from chalklearn.working.render.formula import (
    base,
    flat,
    is_tall,
    length,
    needs_space,
    script,
    sides,
    terms,
    value_text,
)
from chalklearn.working.render.wording import is_number

LINE_LENGTH = 30  # the symbols and numbers after which a line takes no further term

SIGNS = {
    **{"−": "-", "×": r"\times", "·": r"\cdot", "±": r"\pm", "⋯": r"\cdots", "…": r"\ldots"},
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in"},
    **{"(": r"\Big(", ")": r"\Big)"},
    **{sign: sign for sign in "+/=<>,"},
}
# The engines disagree about escapes inside \text{}, so these characters are written outside it.
# Braces keep Markdown's own signs from forming a tag or a link where formulas are not understood.
SPECIAL = {
    **{sign: "\\" + sign for sign in "#$%&_"},
    **{sign: "{" + sign + "}" for sign in "<>[]"},
    **{"{": r"\lbrace{}", "}": r"\rbrace{}", "\\": r"\backslash{}", "*": r"{\ast}"},
    **{"^": r"\hat{\ }", "`": r"\grave{\ }", "~": r"{\sim}"},
}
AT_SPECIAL = re.compile(f"([{re.escape(''.join(SPECIAL))}])")


def aligned(formula: Formula, lang: str) -> str:
    """The formula with one step on each line, and a long step on several."""
    name, *steps = sides(formula)
    lines = []
    for step in steps:
        lines.append("&=")
        used = 0
        for term in terms(step):
            if used > LINE_LENGTH:
                lines.append(r"&\quad {}")
                used = 0
            lines[-1] += f" {_row(term, lang)}"
            used += sum(map(length, term))
    # In braces, a name that begins with a sign cannot be taken for a Markdown list.
    body = f"{{{latex(name, lang)}}} " + " \\\\\n".join(lines)
    return f"\\begin{{aligned}}\n{body.rstrip()}\n\\end{{aligned}}"


def latex(expr: Expr, lang: str) -> str:
    if not isinstance(expr, Math):
        return _value(expr, lang)
    match expr.kind, expr.parts:
        case "var", (str(letter),) if letter.isalnum():
            return letter
        case "name", (str(word),) if word.isalnum() and word.isascii():
            return rf"\mathrm{{{word}}}"  # GitHub does not allow \operatorname
        case "op", (str(sign),) if sign in SIGNS:
            return SIGNS[sign]
        case "group", (inside,) if is_tall(inside):
            return rf"\left({latex(inside, lang)}\right)"
        case "group", (inside,):
            return f"({latex(inside, lang)})"
        case "abs", (inside,):
            return rf"\left\lvert {latex(inside, lang)}\right\rvert"
        case "norm", (inside,):
            return rf"\left\lVert {latex(inside, lang)}\right\rVert"
        case "frac", (top, bottom):
            return rf"\frac{{{latex(top, lang)}}}{{{latex(bottom, lang)}}}"
        case "sub", (body, index):
            return f"{_base(body, lang)}_{{{latex(index, lang)}}}"
        case "sup", (Math(kind="sub") as indexed, power):
            return f"{latex(indexed, lang)}^{{{latex(script(power), lang)}}}"
        case "sup", (body, power):
            return f"{_base(body, lang)}^{{{latex(script(power), lang)}}}"
        case "sqrt", (inside,):
            return rf"\sqrt{{{latex(inside, lang)}}}"
        case "sum", (index, body):
            return rf"\sum_{{{latex(index, lang)}}} {latex(body, lang)}"
        case _:
            return _row(flat(expr) if expr.kind == "row" else expr.parts, lang)


def _row(parts: Sequence[Expr], lang: str) -> str:
    return " ".join(
        (r"\thinspace " if index and needs_space(parts[index - 1], part) else "")
        + latex(part, lang)
        for index, part in enumerate(parts)
    )


def _base(expr: Expr, lang: str) -> str:
    """What carries an index. Braces keep that from meeting another index."""
    text = latex(base(expr), lang)
    return text if isinstance(expr, Math) and expr.kind in ("var", "name") else f"{{{text}}}"


def _value(value: Value, lang: str) -> str:
    text = value_text(value, lang)
    if is_number(value) and re.fullmatch(r"−?[\d.]+%?", text):
        return text.replace("−", "-").replace("%", r"\%")
    pieces = filter(None, AT_SPECIAL.split(text))
    return "".join(SPECIAL.get(piece, rf"\text{{{piece}}}") for piece in pieces) or "{}"
