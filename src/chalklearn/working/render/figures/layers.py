"""Drawing each kind of layer on a pair of axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from chalklearn.language import score
from chalklearn.working.plots import Band, Bars, Contour, Field, Guide, Layer, Line, Points, Regions
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.grids import draw_contour, draw_field
from chalklearn.working.render.figures.lettering import text_style
from chalklearn.working.render.figures.points import dot_size, draw_points
from chalklearn.working.render.figures.shades import by_shade, is_shaded
from chalklearn.working.render.wording import words

DASHES = ("dashed", "dotted", "dashdot")


def draw_layers(
    axes: Axes, layers: Sequence[Layer], scale: ScalarMappable, lang: str
) -> list[tuple[Artist, str]]:
    """Draws them, and returns the entries of the legend."""
    dot, has_field = dot_size(layers), any(isinstance(layer, Field) for layer in layers)
    on_shades = is_shaded([layer for layer in layers if not isinstance(layer, Points)])
    entries: list[tuple[Artist, str]] = []
    guides = 0
    for layer in layers:
        sign: Artist | None = None
        match layer:
            case Bars():
                _bars(axes, layer, lang)
            case Regions():
                _regions(axes, layer, scale)
            case Field():
                draw_field(axes, layer, scale)
            case Contour():
                sign = draw_contour(axes, layer, on_shades)
            case Points():
                sign = draw_points(axes, layer, dot, scale)
            case Line(x, y, colour, _, dashed, thin):
                line = Line2D(x, y, **style.line_style(colour, dashed, thin, on_shades))
                # A line that leaves a field is cut at its edge, and does not widen the axes.
                sign = axes.add_artist(line) if has_field else axes.add_line(line)
            case Band(x, low, high, colour):
                look = {"facecolor": style.colour(colour), "alpha": 0.2, "linewidth": 0}
                sign = axes.fill_between(x, low, high, zorder=1.5, **look)  # type: ignore[arg-type]
            case Guide(axis, at):
                draw = axes.axvline if axis == "x" else axes.axhline
                dashes = DASHES[guides % len(DASHES)]
                sign = draw(at, color=style.INK, linewidth=1.1, linestyle=dashes, zorder=3)
                guides += 1
        if sign is not None and (label := getattr(layer, "label", None)) is not None:
            entries.append((sign, words(label, lang)))
    return entries


def _regions(axes: Axes, regions: Regions, scale: ScalarMappable) -> None:
    boxes = np.asarray(regions.boxes, float).reshape(-1, 4)
    corners = boxes[:, [[0, 2], [1, 2], [1, 3], [0, 3]]]
    if regions.values is not None:
        groups = list(by_shade(regions.values, scale))
    else:
        colours = np.zeros(len(boxes), int) if regions.colours is None else regions.colours
        groups = [(style.tint(index), np.equal(colours, index)) for index in np.unique(colours)]
    # White borders show each box, but thousands of them would hide the colours.
    border = 0.8 if len(boxes) <= 150 else 0
    for face, chosen in groups:
        path = Path.make_compound_path_from_polys(corners[chosen])
        patch = PathPatch(path, facecolor=face, edgecolor="white", linewidth=border, zorder=1)
        patch.sticky_edges.x[:] = [boxes[:, 0].min(), boxes[:, 1].max()]
        patch.sticky_edges.y[:] = [boxes[:, 2].min(), boxes[:, 3].max()]
        axes.add_artist(patch)
    axes.update_datalim(corners.reshape(-1, 2))


def _bars(axes: Axes, bars: Bars, lang: str) -> None:
    lengths = np.nan_to_num(np.asarray(bars.lengths, float), posinf=0, neginf=0)
    drawn = axes.barh(range(len(lengths)), lengths, height=0.62, color=style.colour(0))
    labels = [words(n if isinstance(n, int) else score(n), lang) for n in bars.lengths]
    axes.bar_label(drawn, labels, padding=4, **text_style(10, style.QUIET))
    axes.margins(x=0.16)
