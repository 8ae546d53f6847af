"""A program of two variables as a map: the feasible region, the contours and the network's path."""

from itertools import pairwise

import numpy as np

from chalklearn.language import say
from chalklearn.neural.optimising.explain.descent import path_of
from chalklearn.neural.optimising.problem import Array, Problem
from chalklearn.neural.optimising.runs import Run
from chalklearn.working import Axis, Band, Contour, Line, Plot, Points
from chalklearn.working.plots import Layer

GRID = 70
FINE_GRID = 400
LEVELS = 8
MARGIN = 0.3


def landscape(problem: Problem, run: Run) -> list[Plot]:
    if len(problem.names) != 2:
        return []
    path = path_of(run)
    low, high = _window(problem, path, run.stages[-1].network.units)
    x, y, values = _grid(problem, low, high, GRID)
    layers: list[Layer] = [*_region(problem, low, high)]

    def contour(row: int, levels: list[float], dashed: bool, is_named: bool) -> Contour:
        heights = np.nan_to_num(values[..., row], nan=np.nan, posinf=np.nan, neginf=np.nan)
        label = say("neural.program_contours" if dashed else "neural.program_edges")
        return Contour(x, y, heights.tolist(), levels, dashed, label if is_named else None)

    known = values[..., 0][np.isfinite(values[..., 0])]
    shares = np.linspace(0.03, 0.95, LEVELS)
    levels = np.unique(np.quantile(known, shares)).tolist() if len(known) else []
    layers.append(contour(0, levels, True, True))
    seen = [
        i for i in range(1, len(problem.rows)) if len({*np.sign(values[..., i]).flat} & {-1, 1}) > 1
    ]
    layers += [contour(i, [0.0], False, i == seen[0]) for i in seen]
    across, up = path.T.tolist()
    end = run.point.x.tolist()
    layers += [
        Line(across, up, 1, say("neural.program_path")),
        Points(across[:1], up[:1], label=say("neural.program_start_mark"), mark="ring"),
        Points(end[:1], end[1:], label=say("neural.program_answer"), mark="star"),
    ]
    axes = Axis(problem.names[0]), Axis(problem.names[1])
    return [Plot("landscape", say("neural.program_landscape"), *axes, layers)]


def _grid(
    problem: Problem, low: Array, high: Array, count: int
) -> tuple[list[float], list[float], Array]:
    x, y = np.linspace(low, high, count).T
    return x.tolist(), y.tolist(), problem.values(np.stack(np.meshgrid(x, y), axis=-1))


def _is_inside(problem: Problem, values: Array) -> Array:
    return np.asarray((values[..., 1:][..., ~problem.is_equality] <= 0).all(axis=-1))


def _window(problem: Problem, path: Array, units: Array) -> tuple[Array, Array]:
    """Around the path, and around the whole feasible region if that is not much larger."""
    low, high = path.min(axis=0), path.max(axis=0)
    span = np.maximum(high - low, units * max(((high - low) / units).max() / 2, 0.5))
    x, y, values = _grid(problem, low - 3 * span, high + 3 * span, 2 * GRID)
    rows, columns = np.nonzero(_is_inside(problem, values))
    if len(rows) and min(*rows, *columns) > 0 and max(*rows, *columns) < len(x) - 1:
        low = np.minimum(low, [x[columns.min()], y[rows.min()]])
        high = np.maximum(high, [x[columns.max()], y[rows.max()]])
    margin = MARGIN * np.maximum(high - low, span)
    return low - margin, high + margin


def _region(problem: Problem, low: Array, high: Array) -> list[Band]:
    """A band for the lowest stretch of each column of the grid, another for the next, and so on."""
    if problem.is_equality.all():
        return []
    x, y, values = _grid(problem, low, high, FINE_GRID)
    inside = np.pad(_is_inside(problem, values), ((1, 1), (0, 0)))
    ends = [np.flatnonzero(np.diff(column)).reshape(-1, 2) for column in inside.T]
    key = "neural.program_inequalities" if problem.is_equality.any() else "neural.program_region"
    bands: list[Band] = []
    # Where the number of stretches changes, they must not be joined across the gap between them.
    for count in sorted({len(each) for each in ends} - {0})[:4]:
        # Each band reaches one column into the next, or a white seam would show.
        own = [b if len(b) == count and len(a) else a for b, a in pairwise([ends[0], *ends])]
        own = [a if len(a) == count else b for a, b in zip(ends, own, strict=True)]
        for k in range(count):
            bottom = [y[each[k, 0]] if len(each) == count else np.nan for each in own]
            top = [y[each[k, 1] - 1] if len(each) == count else np.nan for each in own]
            bands.append(Band(x, bottom, top, 0, None if bands else say(key)))
    return bands
