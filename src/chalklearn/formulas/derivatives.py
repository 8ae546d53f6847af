"""Exact derivatives, by the rules of a first course in calculus."""

from functools import reduce

from chalklearn.formulas.functions import FUNCTIONS
from chalklearn.formulas.tree import (
    ONE,
    TWO,
    ZERO,
    Node,
    in_order,
    minus,
    negative,
    node,
    over,
    plus,
    power,
    times,
)


def derivative(formula: Node, name: str) -> Node:
    """∂formula/∂name. It is the number 0 if the formula does not depend on the name."""
    slopes: dict[Node, Node] = {}
    for part in in_order([formula]):
        inner = [slopes[each] for each in part.parts]
        slopes[part] = _rule(part, inner) if name in part.names else ZERO
    return slopes[formula]


def _rule(whole: Node, inner: list[Node]) -> Node:
    """`inner` has the derivatives of its parts."""
    match whole.kind, whole.parts, inner:
        case "symbol", _, _:
            return ONE
        case "neg", _, [du]:
            return negative(du)
        case "+", _, [du, dv]:
            return plus(du, dv)
        case "-", _, [du, dv]:
            return minus(du, dv)
        case "*", (u, v), [du, dv]:
            return plus(times(du, v), times(u, dv))
        case "/", (u, v), [du, dv]:
            return minus(over(du, v), over(times(u, dv), power(v, TWO)))
        case "^", (u, v), [du, dv]:
            by_base = times(times(v, power(u, minus(v, ONE))), du)
            return plus(by_base, times(times(whole, node("ln", u)), dv))
    outer = (slope(*whole.parts) for slope in FUNCTIONS[whole.kind].slopes)
    return reduce(plus, map(times, inner, outer))
