"""Dots, rings and stars. Sizes are in points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.lines import Line2D

from chalklearn.working.plots import Layer, Points
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.shades import by_shade

LARGEST_DOT, STAR = 7.5, 16.0
DOTS = 2.0  # their place in the order of drawing; lines are at 3


def dot_size(layers: Sequence[Layer]) -> float:
    count = sum(len(each.x) for each in layers if isinstance(each, Points) and each.mark == "dot")
    return LARGEST_DOT if count <= 100 else 5.5 if count <= 600 else 4


def mark_size(points: Points, dot: float) -> float:
    return {"dot": dot, "ring": 1.5 * dot + 3, "star": STAR}[points.mark]


def draw_points(
    axes: Axes, points: Points, dot: float, scale: ScalarMappable, order: float = DOTS
) -> Artist:
    """Returns their sign for the legend."""
    x, y = np.asarray(points.x, float), np.asarray(points.y, float)
    look = _look(points, dot)
    # A point on the very edge is shown whole.
    look.update(clip_on=False, in_layout=False, zorder=order)
    if points.mark == "star":
        axes.plot(x, y, **look)[0].set_zorder(4)
    elif points.mark == "ring":
        look["zorder"] += 0.1
        # A pale outline shows the ink against a dark shade.
        axes.plot(x, y, **look)[0].set(markeredgecolor="white", markeredgewidth=2, alpha=0.6)
        axes.plot(x, y, **look)
    elif points.values is None:
        axes.plot(x, y, **look)
    else:
        for shade, chosen in by_shade(points.values, scale):
            look |= {"markerfacecolor": shade, "markeredgecolor": style.rim(shade)}
            axes.plot(x[chosen], y[chosen], **look)
    return Line2D([], [], **_look(points, LARGEST_DOT))


def _look(points: Points, dot: float) -> dict[str, Any]:
    look = style.marker_style(points.colour, mark_size(points, dot))
    hollow = {"markerfacecolor": "none", "markeredgecolor": style.INK}
    if points.mark == "star":
        return look | {"marker": "*", "markerfacecolor": style.INK, "markeredgewidth": 0.9}
    if points.mark == "ring":
        return look | hollow | {"marker": "o", "markeredgewidth": 0.4 + dot / 10}
    return look if points.values is None else look | hollow
