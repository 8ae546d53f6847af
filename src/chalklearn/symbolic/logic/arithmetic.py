"""Prolog's arithmetic, with SWI-Prolog's choices between whole numbers and floats."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from chalklearn.language import Message, say
from chalklearn.symbolic.logic.grammar import MOST_DIGITS
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import Predicate, Struct, Term, Var, predicate, predicate_text

LARGEST = 10**MOST_DIGITS


class Incalculable(Exception):
    def __init__(self, problem: Message) -> None:
        self.problem = problem


def _divide(a: float, b: float) -> float:
    return a // b if type(a) is type(b) is int and a % b == 0 else a / b


def _quotient(a: int, b: int) -> int:
    """Rounds towards zero, where Python rounds down."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _power(a: float, b: float) -> float:
    if type(a) is type(b) is int and (b >= 0 or abs(a) == 1):
        if abs(a) > 1 and b * math.log10(abs(a)) > MOST_DIGITS:
            raise OverflowError
        return a ** abs(b)
    power = math.pow(a, b)
    return int(power) if b == 0 or (type(a) is int and a in (0, 1)) else power


def _round(a: float) -> int:
    """Halves go away from zero, where Python takes the even neighbour."""
    whole = math.trunc(a)
    return whole + (a - whole >= 0.5) - (a - whole <= -0.5)


def _whole(function: Callable[[int, int], float]) -> Callable[..., float]:
    return lambda a, b: function(operator.index(a), operator.index(b))


FUNCTIONS: dict[Predicate, Callable[..., float]] = {
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): _divide,
    ("//", 2): _whole(_quotient),
    ("div", 2): _whole(operator.floordiv),
    ("mod", 2): _whole(operator.mod),
    ("rem", 2): _whole(lambda a, b: a - b * _quotient(a, b)),
    ("gcd", 2): _whole(math.gcd),
    ("**", 2): _power,
    ("^", 2): _power,
    ("min", 2): lambda *pair: min(pair, key=lambda x: (x, isinstance(x, int))),
    ("max", 2): lambda *pair: max(pair, key=lambda x: (x, isinstance(x, float))),
    ("-", 1): operator.neg,
    ("+", 1): operator.pos,
    ("abs", 1): abs,
    ("sign", 1): lambda a: type(a)((a > 0) - (a < 0)),
    ("float", 1): float,
    ("round", 1): _round,
    ("integer", 1): _round,
    ("truncate", 1): math.trunc,
    ("floor", 1): math.floor,
    ("ceiling", 1): math.ceil,
    **{
        (name, 1): getattr(math, name)
        for name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos", "atan")
    },
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=<": operator.le,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}


def evaluate(parts: Sequence[Term]) -> float:
    """The value of an expression, given as `subterms` lists it."""
    values: list[float] = []
    for part in reversed(parts):
        if isinstance(part, int | float):
            values.append(part)
        elif isinstance(part, Var):
            raise Incalculable(say("symbolic.logic_no_value", name=part.name))
        elif isinstance(part, Struct):
            values.append(_applied(part, [values.pop() for _ in part.args]))
        elif part == "pi":
            values.append(math.pi)
        else:
            raise Incalculable(say("symbolic.logic_not_a_number", value=shown(part)))
    return values[0]


def _applied(expression: Struct, values: list[float]) -> float:
    if (key := predicate(expression)) not in FUNCTIONS:
        raise Incalculable(say("symbolic.logic_no_function", name=predicate_text(key)))
    try:
        value = FUNCTIONS[key](*values)
        if abs(value) < LARGEST:
            return value
        problem = "symbolic.logic_overflow"
    except OverflowError:
        problem = "symbolic.logic_overflow"
    except TypeError:
        problem = "symbolic.logic_needs_whole"
    except (ValueError, ZeroDivisionError):
        problem = "symbolic.logic_undefined"
    raise Incalculable(say(problem, expression=shown(Struct(expression.name, tuple(values)))))
