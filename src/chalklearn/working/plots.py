"""A plot as data: layers on one pair of axes.

`colour` numbers a class or a series, the same in every figure and tree of a Working.
A layer with a `label` appears in the legend.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from chalklearn.language import Value, listing, say

MOST_POINTS = 1_000


@dataclass(frozen=True)
class Axis:
    """With `ticks`, position i is labelled ticks[i]. A "date" is days since 1970-01-01."""

    label: Value
    scale: Literal["linear", "log", "date"] = "linear"
    ticks: Sequence[Value] | None = None


@dataclass(frozen=True)
class Points:
    """With `values` in place of a colour, each point is shaded on the plot's colour scale."""

    x: Sequence[float]
    y: Sequence[float]
    colour: int = 0
    label: Value = None
    values: Sequence[float] | None = None


@dataclass(frozen=True)
class Line:
    x: Sequence[float]
    y: Sequence[float]
    colour: int = 0
    label: Value = None


@dataclass(frozen=True)
class Guide:
    """A dashed line across the plot, where `axis` has the value `at`."""

    axis: Literal["x", "y"]
    at: float
    label: Value = None


@dataclass(frozen=True)
class Bars:
    """Horizontal bars, the first at the top, named by the ticks of the y axis."""

    lengths: Sequence[float]


@dataclass(frozen=True)
class Regions:
    """Rectangles (left, right, bottom, top), each with a class's colour or else a value."""

    boxes: Sequence[tuple[float, float, float, float]]
    colours: Sequence[int] | None = None
    values: Sequence[float] | None = None


Layer: TypeAlias = Points | Line | Guide | Bars | Regions


@dataclass(frozen=True)
class Plot:
    """`shade` labels the colour scale, where layers have values."""

    id: str
    caption: Value
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    shade: Value = None


def evenly(count: int) -> list[int]:
    """The indices of as many rows as are worth drawing, spread over all of them."""
    shown = min(count, MOST_POINTS)
    return [i * count // shown for i in range(shown)]


def sampled(caption: Value, shown: int, count: int) -> Value:
    """The caption, saying so if only some of the rows are drawn."""
    some = say("working.some_points", shown=shown, count=count)
    return listing([caption, some], "space") if shown < count else caption
