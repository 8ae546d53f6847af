"""Computing formulas on NumPy arrays."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from chalklearn.formulas.functions import FUNCTIONS
from chalklearn.formulas.tree import Node, in_order

PLAIN: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    **{name: function.compute for name, function in FUNCTIONS.items()},
}
LIMITS: dict[str, Callable[..., Any]] = PLAIN | {
    "*": lambda u, v: np.where((u == 0) | (v == 0), 0.0, u * v),
    "/": lambda u, v: np.where((u == 0) | np.isinf(v), 0.0, u / v),
}


class Program:
    """Several formulas as one list of operations, in which shared parts are computed once."""

    def __init__(self, formulas: Sequence[Node]) -> None:
        nodes = in_order(formulas)
        place = {each: i for i, each in enumerate(nodes)}
        self._numbers: list[Any] = [np.float64(each.value) for each in nodes]
        self._symbols = [(place[each], each.name) for each in nodes if each.kind == "symbol"]
        self._operations = [
            (place[each], each.kind, [place[part] for part in each.parts])
            for each in nodes
            if each.parts
        ]
        self._results = [place[formula] for formula in formulas]

    def __call__(self, values: Mapping[str, Any], *, limits: bool = False) -> list[Any]:
        """Each formula's value, given NumPy numbers or arrays that broadcast together.

        Where a formula has no value the result is NaN or infinite, with no warning. With `limits`,
        0·∞, 0/0 and ∞/∞ are 0. That is for derivatives: xᵇ·ln x tends to 0 as x does.
        """
        slots, rules = self._numbers.copy(), LIMITS if limits else PLAIN
        for place, name in self._symbols:
            slots[place] = values[name]
        with np.errstate(all="ignore"):
            for place, kind, parts in self._operations:
                slots[place] = rules[kind](*[slots[part] for part in parts])
        return [slots[place] for place in self._results]


def first_undefined(formula: Node, values: Mapping[str, Any]) -> Node:
    """The innermost part that is to blame, for one row on which the formula has no value."""
    nodes = in_order([formula])
    is_finite = dict(zip(nodes, map(np.isfinite, Program(nodes)(values)), strict=True))
    while broken := [part for part in formula.parts if not is_finite[part]]:
        formula = broken[0]
    return formula
