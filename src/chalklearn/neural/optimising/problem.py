"""A program in standard form: minimise f(x), with each gᵢ(x) ≤ 0 or gᵢ(x) = 0."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from chalklearn.formulas.derivatives import derivative
from chalklearn.formulas.evaluation import Program
from chalklearn.formulas.tree import Node, in_order, minus, negative, node
from chalklearn.neural.optimising.statements import Constraint, Statement, shortened

Array: TypeAlias = np.ndarray[Any, Any]

ROUNDING = 1e-14  # of a sum, as a share of the sizes of its terms
VANISHED = 1e-100


class Point(NamedTuple):
    """All that is known at x. Row 0 is the objective, and row i is constraint i.

    `bulk` and `slope_bulk` are the values and slopes with every term made positive: the size
    against which their rounding is judged. Shapes: (rows,), (rows, n) and (rows, n, n).
    """

    x: Array
    values: Array
    bulk: Array
    slopes: Array
    slope_bulk: Array
    curvatures: Array

    @property
    def is_defined(self) -> bool:
        return all(np.isfinite(each).all() for each in self)


class Problem:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.names = statement, statement.names
        constraints = statement.constraints
        self.sign = -1.0 if statement.is_maximum else 1.0
        objective = negative(statement.objective) if statement.is_maximum else statement.objective
        self.rows = [objective, *map(_standard, constraints)]
        self.texts = [shortened(statement.text), *(shortened(each.text) for each in constraints)]
        self.is_equality = np.array([each.relation == "=" for each in constraints], bool)
        self.degrees = np.array(_fold(self.rows, _degree))
        slopes = self._derivatives({(i,): row for i, row in enumerate(self.rows)})
        curvatures = self._derivatives(slopes)
        self._slopes = list(slopes.values())
        bulks = [_fold(nodes, _bulk) for nodes in (self.rows, self._slopes)]
        parts = [self.rows, bulks[0], self._slopes, bulks[1], list(curvatures.values())]
        self._everything = Program([each for part in parts for each in part])
        self._ends = np.cumsum([len(part) for part in parts])[:-1]
        self._slope_places = tuple(np.array(list(slopes), int).reshape(-1, 2).T)
        self._curvature_places = tuple(np.array(list(curvatures), int).reshape(-1, 3).T)
        self._values = Program(self.rows)

    def _derivatives(self, known: dict[tuple[int, ...], Node]) -> dict[tuple[int, ...], Node]:
        return {
            (*place, j): derivative(formula, name)
            for place, formula in known.items()
            for j, name in enumerate(self.names)
            if name in formula.names
        }

    def at(self, x: Array) -> Point:
        flat = np.array(self._everything(dict(zip(self.names, x, strict=True))))
        values, bulk, *sparse = np.split(flat, self._ends)
        shape = (len(self.rows), len(x))
        slopes, slope_bulk, curvatures = (
            np.zeros(shape),
            np.zeros(shape),
            np.zeros((*shape, len(x))),
        )
        slopes[self._slope_places], slope_bulk[self._slope_places] = sparse[:2]
        curvatures[self._curvature_places] = sparse[2]
        # x itself is rounded, which moves each value by its slope.
        with np.errstate(all="ignore"):
            bulk = np.maximum(bulk, np.abs(slopes) @ np.abs(x))
            slope_bulk = np.maximum(slope_bulk, np.abs(curvatures) @ np.abs(x))
        return Point(x, values, bulk, slopes, slope_bulk, curvatures)

    def values(self, x: Array) -> Array:
        """Every row at many places: (..., n) gives (..., rows)."""
        found = self._values(dict(zip(self.names, np.moveaxis(x, -1, 0), strict=True)))
        return np.stack([np.broadcast_to(each, x.shape[:-1]) for each in found], axis=-1)

    def broken(self, values: Array) -> Array:
        """By how much each constraint is broken, from the values of all the rows."""
        return np.where(self.is_equality, np.abs(values[..., 1:]), np.maximum(values[..., 1:], 0))

    def has_faded(self, x: Array) -> bool:
        """Whether the objective is so far into an exponential's tail that its slope is lost."""
        tails = np.array(self._tails(dict(zip(self.names, x, strict=True))))
        if not (np.abs(tails) < VANISHED).any():
            return False
        slopes = np.abs(self.at(x).slope_bulk[0])
        names = frozenset().union(*(each.names for each in self._tail_nodes))
        return any(slopes[self.names.index(name)] < VANISHED**0.8 for name in names)

    @cached_property
    def _tail_nodes(self) -> list[Node]:
        own = self._slopes[: int((self._slope_places[0] == 0).sum())]
        one = node("number", value=1.0)
        return [
            node("/", one, part) if part.kind == "cosh" else part
            for part in in_order(own)
            if part.kind in ("exp", "cosh") or (part.kind == "^" and part.parts[1].names)
        ]

    @cached_property
    def _tails(self) -> Program:
        return Program(self._tail_nodes)

    @cached_property
    def numbers(self) -> Array:
        """The numbers that were typed, and 1."""
        typed = {part.value for part in in_order(self.rows) if part.kind == "number"}
        return np.array(sorted((typed | {1.0}) - {0.0}))

    @property
    def is_quadratic(self) -> bool:
        """At most quadratic in its objective, and linear in its constraints."""
        return bool(self.degrees[0] <= 2 and (self.degrees[1:] <= 1).all())

    @property
    def kind(self) -> str:
        if (self.degrees <= 1).all():
            return "linear"
        return "quadratic" if self.is_quadratic else "nonlinear"

    @cached_property
    def convex_rows(self) -> Array:
        """The rows that are proved convex: linear ones, and quadratics that never curve down."""
        curvatures = self.at(np.ones(len(self.names))).curvatures
        may_curve = (self.degrees == 2) & ~np.append(False, self.is_equality)
        curves_up = [
            may and is_upward(each) for may, each in zip(may_curve, curvatures, strict=True)
        ]
        return (self.degrees <= 1) | np.array(curves_up, bool)

    @property
    def is_convex(self) -> bool:
        return bool(self.convex_rows.all())


def is_upward(curvature: Array) -> bool:
    """Whether no direction curves down by more than rounding, in whatever units."""
    diagonal = np.diag(curvature)
    if (diagonal < 0).any() or curvature[diagonal == 0].any():
        return False
    lengths = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    return bool(np.linalg.eigvalsh(curvature / lengths / lengths[:, None])[0] > -10 * ROUNDING)


def _standard(constraint: Constraint) -> Node:
    left, right = constraint.left, constraint.right
    return minus(right, left) if constraint.relation in ">≥" else minus(left, right)


def _fold(formulas: Sequence[Node], rule: Callable[[Node, list[Any]], Any]) -> list[Any]:
    done: dict[Node, Any] = {}
    for part in in_order(formulas):
        done[part] = rule(part, [done[each] for each in part.parts])
    return [done[each] for each in formulas]


def _degree(whole: Node, inner: list[float]) -> float:
    """As a polynomial; infinite if it is not one."""
    if not whole.names or whole.kind == "symbol":
        return len(whole.names)
    if whole.kind in ("+", "-", "neg") or (whole.kind == "/" and not inner[1]):
        return max(inner)
    if whole.kind == "*":
        return sum(inner)
    if whole.kind == "^" and (power := whole.parts[1]).kind == "number" and power.value % 1 == 0:
        return inner[0] * power.value if power.value else 0
    return np.inf


def _bulk(whole: Node, inner: list[Node]) -> Node:
    match whole.kind:
        case "number":
            return whole
        case "neg":
            return inner[0]
        case "+" | "-":
            return node("+", *inner)
        case "*":
            return node("*", *inner)
        case "/":
            return node("/", inner[0], node("abs", whole.parts[1]))
    return node("abs", whole)
