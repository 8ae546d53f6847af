"""Small names beside points, each where it covers least. Lengths are in points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from chalklearn.working.plots import Layer, Points
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.lettering import shortened, text_style, text_width
from chalklearn.working.render.figures.points import dot_size, mark_size
from chalklearn.working.render.wording import words

SIZE, WIDEST = 9.0, 90.0
HEIGHT = SIZE + 3
MOST_NAMES = 200
SIDES = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
BACKING = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.65}


def has_names(layers: Sequence[Layer]) -> bool:
    return any(isinstance(layer, Points) and layer.names is not None for layer in layers)


def draw_names(axes: Axes, layers: Sequence[Layer], lang: str) -> None:
    """For axes that have their final size. A name that would cover another name, a named point
    or the edge is left out. Stars have the first choice.
    """
    dot, to_points = dot_size(layers), style.POINTS_PER_INCH / axes.figure.dpi
    marks = [
        (
            place,
            mark_size(layer, dot) / 2,
            "" if layer.names is None else words(layer.names[i], lang),
        )
        for layer in sorted(
            (layer for layer in layers if isinstance(layer, Points)), key=lambda p: p.mark != "star"
        )
        for i, place in enumerate(zip(layer.x, layer.y, strict=True))
        if np.isfinite(place).all()
    ]
    if not marks:
        return
    centres = axes.transData.transform([place for place, _, _ in marks]) * to_points
    radii = np.array([radius for _, radius, _ in marks])
    is_named = np.array([bool(name) for _, _, name in marks])
    frame = Bbox(axes.bbox.get_points() * to_points)
    taken: list[Bbox] = []
    for index in np.flatnonzero(is_named)[:MOST_NAMES]:
        place, _, name = marks[index]
        text = "".join(shortened(name, SIZE, WIDEST, 1))
        centre, half = centres[index], np.array([text_width(text, SIZE) + 3, HEIGHT]) / 2
        reach = radii[(centres == centre).all(axis=1)].max() + 0.5  # clear of a ring around it
        options = []
        for side in SIDES:
            middle = centre + side * (half + reach / np.hypot(*side))
            box = Bbox([middle - half, middle + half])
            covered = np.hypot(*np.maximum(abs(centres - middle) - half, 0).T) < radii
            is_inside = frame.contains(*box.min) and frame.contains(*box.max)
            if is_inside and not covered[is_named].any() and not box.count_overlaps(taken):
                options.append((covered.sum(), middle, box))
        if options:
            _, middle, box = min(options, key=lambda option: option[0])
            taken.append(box)
            look = text_style(SIZE)
            look.update(ha="center", va="center", bbox=BACKING, zorder=5)
            axes.annotate(text, place, tuple(middle - centre), textcoords="offset points", **look)
