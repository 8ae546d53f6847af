"""Fields and contours: a grid traced as outlines, so that it stays sharp and small."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from chalklearn.working.plots import Contour, Field
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.shades import SHADES

SIDE = 400.0  # outlines are traced on a square of about the size, in points, that they are shown at
STRAIGHT = 0.15  # a corner nearer than this to a straight line is left out
BLUR = 1.3  # in cells
MOST_CORNERS = 14_000  # about 200 KB of SVG
FEWEST_LINES = 40
# A field with too many corners takes every nth shade, and then every nth line of its grid.
ECONOMIES = ((1, 1), (2, 1), (4, 1), (4, 2), (6, 3))

Grid = NDArray[np.float64]


def draw_field(axes: Axes, field: Field, scale: ScalarMappable) -> None:
    is_classes = field.values is None
    cells = field.colours if is_classes else field.values
    if cells is None or not _has_area(field):
        return
    grid = np.asarray(cells, float)
    for shade_step, line_step in ECONOMIES:
        columns, rows = _every(line_step, len(field.x)), _every(line_step, len(field.y))
        x, y, z = _square(field.x)[columns], _square(field.y)[rows], grid[np.ix_(rows, columns)]
        areas = list(_classes(x, y, z) if is_classes else _bands(x, y, z, scale, shade_step))
        if sum(len(path) for _, path in areas) <= MOST_CORNERS:
            break
    look = {"edgecolor": "white", "linewidth": 0.7 if is_classes else 0, "zorder": 1}
    _place(axes, field, [PathPatch(path, facecolor=face, **look) for face, path in areas])


def draw_contour(axes: Axes, contour: Contour, on_shades: bool) -> Artist | None:
    """Returns its sign for the legend, or None if the grid reaches none of the levels."""
    if not _has_area(contour):
        return None
    tracer = _tracer(_square(contour.x), _square(contour.y), np.asarray(contour.values, float))
    paths = [_path(*tracer.lines(level)) for level in contour.levels if np.isfinite(level)]
    paths = [path for path in paths if len(path)]
    look = style.line_style(None, contour.dashed, contour.dashed or len(paths) > 2, on_shades)
    _place(axes, contour, [PathPatch(path, fill=False, **look) for path in paths])
    return Line2D([], [], **look) if paths else None


def _classes(x: Grid, y: Grid, classes: Grid) -> Iterator[tuple[str, Path]]:
    """Blurring takes the steps out of a border. Each place of the grid keeps its own side of it,
    so an island of one cell is not lost.
    """
    for index in np.unique(classes):
        inside = classes == index
        depth = abs(gaussian_filter(inside.astype(float), BLUR, mode="nearest") - 0.5) + 0.01
        tracer = _tracer(x, y, np.where(inside, depth, -depth))
        yield style.tint(int(index)), _path(*tracer.filled(0, np.inf))


def _bands(
    x: Grid, y: Grid, values: Grid, scale: ScalarMappable, step: int
) -> Iterator[tuple[str, Path]]:
    """Each shade covers all that is above its lower end, so no hairline shows between two."""
    shades = np.ma.filled(scale.norm(values), np.nan) * SHADES
    known = shades[np.isfinite(shades)]
    if not len(known):
        return
    first, last = (min(int(end), SHADES - 1) // step * step for end in (known.min(), known.max()))
    tracer = _tracer(x, y, shades)
    for shade in range(first, last + 1, step):
        path = _path(*tracer.filled(-1 if shade == first else shade, np.inf))
        yield to_hex(scale.cmap(shade + step // 2)), path


def _tracer(x: Grid, y: Grid, z: Grid) -> Any:
    """Places with no finite value are left blank."""
    kind = "ChunkCombinedCode"
    return contour_generator(x, y, np.ma.masked_invalid(z), line_type=kind, fill_type=kind)


def _path(corners: list[Any], codes: list[Any]) -> Path:
    if corners[0] is None:
        return Path(np.empty((0, 2)))
    path = Path(corners[0], codes[0])
    path.simplify_threshold = STRAIGHT
    return Path.make_compound_path(path.cleaned(simplify=True))


def _place(axes: Axes, layer: Field | Contour, patches: Sequence[PathPatch]) -> None:
    """The axes end where the grid does."""
    (left, right), (bottom, top) = (layer.x[0], layer.x[-1]), (layer.y[0], layer.y[-1])
    to_data = Affine2D().scale((right - left) / SIDE, (top - bottom) / SIDE).translate(left, bottom)
    for patch in patches:
        patch.set(transform=to_data + axes.transData, snap=False, in_layout=False)
        patch.sticky_edges.x[:], patch.sticky_edges.y[:] = [left, right], [bottom, top]
        axes.add_artist(patch)
    axes.update_datalim([(left, bottom), (right, top)])


def _has_area(layer: Field | Contour) -> bool:
    return all(len(places) > 1 and places[0] < places[-1] for places in (layer.x, layer.y))


def _square(places: Sequence[float]) -> Grid:
    return (np.asarray(places, float) - places[0]) / (places[-1] - places[0]) * SIDE


def _every(step: int, count: int) -> NDArray[np.int64]:
    shown = min(count, max(count // step, FEWEST_LINES))
    return np.linspace(0, count - 1, shown).round().astype(np.int64)
