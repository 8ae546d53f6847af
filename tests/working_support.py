"""Reading a working, and the checks that every working must pass."""

import json
import math
import re

import numpy as np
from pytest import approx

from chalklearn.language import LANGUAGES, Number, to_words
from chalklearn.working import Formula, Sentence, Table
from chalklearn.working.blocks import walk
from chalklearn.working.maths import Math

NOISE = re.compile(r"(?=\d+\.\d)[\d.]{14,}|\de-1[3-9]\b")
FUNCTIONS = {
    **{"exp": np.exp, "tanh": np.tanh, "sign": np.sign, "abs": abs, "ln": np.log},
    **{"max": lambda *terms: np.max(terms), "min": lambda *terms: np.min(terms)},
}
OPERATIONS = {"frac": np.divide, "sup": np.power, "sqrt": np.sqrt, "group": float, "abs": abs}


def exact(cell):
    if isinstance(cell, Number):
        return cell.value
    return cell if cell is None or isinstance(cell, str | int | float) else to_words(cell, "en")


def rows_of(working, id):
    return [[exact(cell) for cell in row] for row in working.find(id).rows]


def result_of(working, id):
    return exact(working.find(id).result)


def arithmetic(expr):
    """The value of the numbers in a formula; NaN if dots stand for some of them.

    Neighbours with no operator between them are multiplied. A norm is that of a list: ‖(3, 4)‖.
    """
    if not isinstance(expr, Math):
        return float(exact(expr))
    if expr.kind in OPERATIONS:
        return float(OPERATIONS[expr.kind](*map(arithmetic, expr.parts)))
    if expr.kind == "norm":
        return math.hypot(*_arguments(expr.parts[0]))
    if _sign(expr) == "⋯":
        return math.nan
    assert expr.kind == "row", f"{expr} is not a number"
    total, term, sign = 0.0, None, "×"
    parts = _opened(expr)
    while parts:
        part = parts.pop(0)
        if _sign(part) not in ("", "⋯"):
            sign = _sign(part)
            continue
        if _kind(part) == "name":
            value = float(FUNCTIONS[part.parts[0]](*_arguments(parts.pop(0))))
        elif _kind(part) == "sub":
            value = math.log(arithmetic(parts.pop(0)), part.parts[1])
        else:
            value = arithmetic(part)
        if sign in "+−":
            total, term = total + (term or 0.0), value if sign == "+" else -value
        else:
            assert sign in "×·/", f"{sign} is not arithmetic"
            term = value if term is None else term / value if sign == "/" else term * value
        sign = "×"
    return total + (term or 0.0)


def _kind(expr):
    return getattr(expr, "kind", "")


def _sign(expr):
    return expr.parts[0] if _kind(expr) == "op" else ""


def _opened(expr):
    """A row's parts as the reader sees them, with no invisible brackets around inner rows."""
    if _kind(expr) == "row":
        return [inner for part in expr.parts for inner in _opened(part)]
    return [] if expr is None else [expr]


def _arguments(expr):
    arguments = [[]]
    for part in _opened(expr.parts[0] if _kind(expr) == "group" else expr):
        if _sign(part) == ",":
            arguments.append([])
        else:
            arguments[-1].append(part)
    return [arithmetic(Math("row", tuple(parts))) for parts in arguments]


def check(working, tolerance=2e-6):
    """Ids are unique, tables are whole, formulas add up, and no rounding noise is shown."""
    blocks = list(walk(working.blocks))
    ids = [block.id for block in blocks if not isinstance(block, Sentence)]
    assert len(ids) == len(set(ids)), sorted(id for id in ids if ids.count(id) > 1)
    for block in blocks:
        if isinstance(block, Table):
            assert {len(row) for row in block.rows} == {len(block.header)}, block.id
        if isinstance(block, Formula) and None not in (block.numbers, block.result):
            value, result = arithmetic(block.numbers), exact(block.result)
            agrees = value == approx(result, rel=1e-12, abs=tolerance)
            assert agrees or _is_cut_short(block.numbers), f"{block.id}: {value} is not {result}"
    for lang in LANGUAGES:
        noise = NOISE.search(working.to_text(lang))
        assert not noise, noise.string[max(noise.start() - 80, 0) : noise.end() + 20]
    json.dumps(working.to_dict(), allow_nan=False)


def _is_cut_short(expr):
    return _sign(expr) == "⋯" or (isinstance(expr, Math) and any(map(_is_cut_short, expr.parts)))
