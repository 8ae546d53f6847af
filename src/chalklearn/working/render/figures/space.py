"""A plot in three dimensions, drawn in parallel projection on flat axes whose unit is the point."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.patches import Polygon
from matplotlib.transforms import Bbox

from chalklearn.working.plots import Axis, Layer, Plane, Points
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.camera import (
    CORNERS,
    FEW,
    Camera,
    Places,
    best_camera,
    cut_cube,
)
from chalklearn.working.render.figures.lettering import (
    LABEL_SIZE,
    TICK_SIZE,
    block_size,
    shortened,
    text_style,
)
from chalklearn.working.render.figures.points import DOTS, dot_size, draw_points
from chalklearn.working.render.figures.ticks import ticks
from chalklearn.working.render.wording import words

TICK_WIDTH = 75.0
BEHIND, PLANES = DOTS - 0.5, DOTS - 0.25
PLANE_FACE = (0.42, 0.47, 0.53, 0.3)


class Scene(NamedTuple):
    """What was drawn: the legend's entries, the points as they lie on the paper, and the height."""

    entries: list[tuple[Artist, str]]
    points: list[Points]
    height: float


def draw_space(
    axes: Axes,
    three: Sequence[Axis],
    layers: Sequence[Layer],
    scale: ScalarMappable,
    width: float,
    lang: str,
) -> Scene:
    clouds = {
        index: np.column_stack([layer.x, layer.y, layer.z]).astype(float)
        for index, layer in enumerate(layers)
        if isinstance(layer, Points) and layer.z is not None
    }
    every = np.vstack([np.empty((0, 3)), *clouds.values()])
    every = every[np.isfinite(every).all(axis=1)]
    low, high = np.transpose([_limits(axis, every[:, k]) for k, axis in enumerate(three)])
    cuts = {
        index: cut
        for index, layer in enumerate(layers)
        if isinstance(layer, Plane)
        and (cut := cut_cube(layer.normal * (high - low), low @ layer.normal + layer.offset))
    }
    every = (every - low) / (high - low)
    box = _Box(axes, best_camera(every, list(cuts.values())), width * 0.52)
    box.walls()
    for k, axis in enumerate(three):
        marks = ticks(axis, low[k], high[k], 5 if k == 2 else 4, lang)
        shares = {(place - low[k]) / (high[k] - low[k]): text for place, text in marks.items()}
        box.axis(k, shares, words(axis.label, lang))
    box.drop_lines(np.unique(every, axis=0))

    entries, flat, dot = [], [], dot_size(layers)
    for index, layer in enumerate(layers):
        sign: Artist
        if isinstance(layer, Plane) and index in cuts:
            look = {"facecolor": PLANE_FACE, "edgecolor": style.QUIET, "linewidth": 0.9}
            sign = box.polygon(cuts[index].outline, zorder=PLANES, **look)
        elif isinstance(layer, Points) and index in clouds:
            places = (clouds[index] - low) / (high - low)
            places[~np.isfinite(places)] = np.nan
            x, y = box.flat(places).T
            flat.append(replace(layer, x=x.tolist(), y=y.tolist()))
            behind = np.zeros(len(x), bool)
            for cut in cuts.values():
                behind |= box.camera.behind(cut, places)
            for order, chosen in ((BEHIND, behind), (DOTS, ~behind)):
                some = replace(flat[-1], x=np.where(chosen, x, np.nan).tolist())
                sign = draw_points(axes, some, dot, scale, order)
        else:
            continue
        if layer.label is not None:
            entries.append((sign, words(layer.label, lang)))
    return Scene(entries, flat, box.frame(width))


def _limits(axis: Axis, values: Places) -> tuple[float, float]:
    if axis.ticks:
        return -0.5, len(axis.ticks) - 0.5
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    margin = (high - low) / 10 or max(0.5, abs(low) / 1e6)
    return low - margin, high + margin


class _Box:
    """The unit cube on the paper: its floor and far walls, and the writing around it."""

    def __init__(self, axes: Axes, camera: Camera, side: float) -> None:
        self.axes, self.camera, self.side = axes, camera, side
        self.near = (camera.out > 0).astype(float)  # the corner nearest to the reader
        self.written: list[Bbox] = []

    def flat(self, places: Any) -> Places:
        return self.camera.flat(np.asarray(places, float)) * self.side

    def polygon(self, corners: Places, **look: Any) -> Artist:
        return self.axes.add_patch(Polygon(self.flat(corners), **look))

    def line(self, places: Any, **look: Any) -> None:
        self.axes.plot(*self.flat(places).T, **look)

    def walls(self) -> None:
        for k, face in enumerate(("#fafbfc", "#fafbfc", "#f3f5f7")):
            corners = CORNERS[CORNERS[:, k] != self.near[k]][[0, 1, 3, 2]]
            self.polygon(corners, facecolor=face, edgecolor=style.RULE, linewidth=0.5, zorder=0)

    def axis(self, k: int, marks: dict[float, str], label: str) -> None:
        """x and y are marked along the floor's near edges, and z up the leftmost edge."""
        far = 1 - self.near
        start = self.near * [1, 1, 0]
        if k == 2:
            start = CORNERS[np.argmin(self.flat(CORNERS)[:, 0])] * [1, 1, 0]
        along, before = np.eye(3)[k], len(self.written)
        start = start * (1 - along)
        ends = self.flat([start, start + along])
        outward = np.array([-1, 0] if k == 2 else [np.sign(ends[:, 0].sum()) * 0.4, -1])
        for share, text in marks.items():
            # The line runs over both of the faces that this axis lies in.
            bend = far * (1 - along) + share * along
            first, second = (np.where(np.arange(3) == j, self.near, bend) for j in {0, 1, 2} - {k})
            self.line([first, bend, second], color=style.PALE, linewidth=0.6, zorder=0.5)
            lines = shortened(text, TICK_SIZE, TICK_WIDTH, 1)
            half = np.divide(block_size(lines, TICK_SIZE), 2)
            middle = self.flat(start + share * along) + outward * (half + 3)
            room = Bbox([middle - half - (2, 0), middle + half + (2, 0)])
            if not room.count_overlaps(self.written):
                self._write(lines, middle, half, text_style(TICK_SIZE, style.QUIET))
        own = Bbox.union([Bbox(np.sort(ends, axis=0)), *self.written[before:]])
        lines = shortened(label, LABEL_SIZE, float(np.hypot(*(ends[1] - ends[0]))) - 8, 3)
        half, middle = np.divide(block_size(lines, LABEL_SIZE), 2), ends.mean(axis=0)
        if k == 2:
            half, middle[0] = half[::-1], own.xmin - half[1] - 5
        else:
            middle[1] = own.ymin - half[1] - 2
        self._write(lines, middle, half, text_style(LABEL_SIZE) | {"rotation": 90 * (k == 2)})

    def drop_lines(self, places: Places) -> None:
        """Where the points are few, a line down to the floor shows where each one is."""
        for place in places if len(places) <= FEW else ():
            look = {"color": style.RULE, "linewidth": 0.7, "linestyle": (0, (2, 2)), "zorder": 1}
            self.line([place * [1, 1, 0], place], marker="o", markersize=2, markevery=[0], **look)

    def frame(self, width: float) -> float:
        """Fits the axes around all that was drawn, and returns their height."""
        corners = self.flat(CORNERS)
        cube = Bbox([corners.min(axis=0), corners.max(axis=0)])
        whole = Bbox.union([cube, *self.written]).padded(4)
        spare = max(width - whole.width, 0) / 2
        self.axes.set(xlim=(whole.xmin - spare, whole.xmax + spare), ylim=whole.intervaly)
        self.axes.set_axis_off()
        return whole.height

    def _write(self, lines: list[str], middle: Places, half: Places, look: dict[str, Any]) -> None:
        self.written.append(Bbox([middle - half, middle + half]))
        x, y = middle
        self.axes.text(x, y, "\n".join(lines), ha="center", va="center", in_layout=False, **look)
