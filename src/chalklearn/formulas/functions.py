"""The functions that a formula may call, each with its derivative."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from chalklearn.formulas.tree import (
    ONE,
    TWO,
    ZERO,
    Node,
    minus,
    negative,
    node,
    number,
    over,
    plus,
    power,
    times,
)

PI = node("number", value=math.pi, name="π")


class Function(NamedTuple):
    """`slopes` has, for each argument, the derivative by it as a function of all of them."""

    compute: Callable[..., Any]
    slopes: tuple[Callable[..., Node], ...]


def _erf(u: Any) -> Any:
    from scipy.special import erf

    return erf(u)


def _square(u: Node) -> Node:
    return power(u, TWO)


def _arcsine_slope(u: Node) -> Node:
    return over(ONE, node("sqrt", minus(ONE, _square(u))))


def _bell(u: Node) -> Node:
    return over(times(TWO, node("exp", negative(_square(u)))), node("sqrt", PI))


def _is_above(u: Node, v: Node) -> Node:
    """1 where u > v, 0 where u < v, and a half at the corner."""
    return over(plus(ONE, node("sign", minus(u, v))), TWO)


def _is_below(u: Node, v: Node) -> Node:
    return _is_above(v, u)


def _of_one(compute: Callable[..., Any], slope: Callable[[Node], Node]) -> Function:
    return Function(compute, (slope,))


FUNCTIONS = {
    "exp": _of_one(np.exp, lambda u: node("exp", u)),
    "ln": _of_one(np.log, lambda u: over(ONE, u)),
    "log10": _of_one(np.log10, lambda u: over(ONE, times(u, node("ln", number(10))))),
    "log2": _of_one(np.log2, lambda u: over(ONE, times(u, node("ln", TWO)))),
    "sqrt": _of_one(np.sqrt, lambda u: over(ONE, times(TWO, node("sqrt", u)))),
    "abs": _of_one(np.abs, lambda u: node("sign", u)),
    "sign": _of_one(np.sign, lambda u: ZERO),
    "sin": _of_one(np.sin, lambda u: node("cos", u)),
    "cos": _of_one(np.cos, lambda u: negative(node("sin", u))),
    "tan": _of_one(np.tan, lambda u: over(ONE, _square(node("cos", u)))),
    "arcsin": _of_one(np.arcsin, _arcsine_slope),
    "arccos": _of_one(np.arccos, lambda u: negative(_arcsine_slope(u))),
    "arctan": _of_one(np.arctan, lambda u: over(ONE, plus(ONE, _square(u)))),
    "sinh": _of_one(np.sinh, lambda u: node("cosh", u)),
    "cosh": _of_one(np.cosh, lambda u: node("sinh", u)),
    "tanh": _of_one(np.tanh, lambda u: over(ONE, _square(node("cosh", u)))),
    "erf": _of_one(_erf, _bell),
    "max": Function(np.maximum, (_is_above, _is_below)),
    "min": Function(np.minimum, (_is_below, _is_above)),
}
SYNONYMS = {"log": "ln", "lg": "log10", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}


def function_named(typed: str) -> str | None:
    """Its key in FUNCTIONS. Case does not matter: spreadsheets write EXP."""
    name = SYNONYMS.get(typed.lower(), typed.lower())
    return name if name in FUNCTIONS else None
