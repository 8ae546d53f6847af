"""Drawing each kind of layer on a pair of axes."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from chalklearn.language import score
from chalklearn.working.plots import Bars, Guide, Layer, Line, Points, Regions
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.lettering import text_style
from chalklearn.working.render.wording import words

# Things of one shade are drawn together, and so there are few shades. Below fifty, Matplotlib
# also keeps the colour bar as shapes and not as an image.
SHADES = 48
DASHES = ("dashed", "dotted", "dashdot")


def colour_scale(layers: Sequence[Layer]) -> ScalarMappable:
    """One scale for all the layers that have values."""
    values = np.concatenate([[], *(each for each in map(layer_values, layers) if each is not None)])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    spare = 0 if low < high else max(abs(low) / 10, 0.5)
    shades = colormaps["viridis"].resampled(SHADES)
    return ScalarMappable(Normalize(low - spare, high + spare), shades)


def layer_values(layer: Layer) -> Sequence[float] | None:
    return layer.values if isinstance(layer, Points | Regions) else None


def draw_layers(
    axes: Axes, layers: Sequence[Layer], scale: ScalarMappable, lang: str
) -> list[tuple[Artist, str]]:
    """Draws them, and returns the entries of the legend."""
    count = sum(len(layer.x) for layer in layers if isinstance(layer, Points))
    size = 7.5 if count <= 100 else 5.5 if count <= 600 else 4
    entries: list[tuple[Artist, str]] = []
    guides = 0
    for layer in layers:
        match layer:
            case Bars():
                _bars(axes, layer, lang)
                continue
            case Regions():
                _regions(axes, layer, scale)
                continue
            case Points():
                artist = _points(axes, layer, size, scale)
            case Line(x, y, colour):
                (artist,) = axes.plot(x, y, color=style.colour(colour or 0), linewidth=2, zorder=3)
            case Guide(axis, at):
                draw = axes.axvline if axis == "x" else axes.axhline
                dashes = DASHES[guides % len(DASHES)]
                artist = draw(at, color=style.INK, linewidth=1.1, linestyle=dashes, zorder=3)
                guides += 1
        if layer.label is not None:
            entries.append((artist, words(layer.label, lang)))
    return entries


def _points(axes: Axes, points: Points, size: float, scale: ScalarMappable) -> Artist:
    x, y = np.asarray(points.x, float), np.asarray(points.y, float)
    look = style.marker_style(points.colour, size)
    look.update(clip_on=False, in_layout=False)  # a point on the very edge is shown whole
    if points.values is None:
        return axes.plot(x, y, **look)[0]
    # A dark rim shows a point against a region of nearly its own shade.
    look |= {"markerfacecolor": "none", "markeredgecolor": style.INK}
    for shade, chosen in _by_shade(points.values, scale):
        axes.plot(x[chosen], y[chosen], **look)[0].set_markerfacecolor(shade)
    return axes.plot([], [], **look)[0]


def _regions(axes: Axes, regions: Regions, scale: ScalarMappable) -> None:
    boxes = np.asarray(regions.boxes, float).reshape(-1, 4)
    corners = boxes[:, [[0, 2], [1, 2], [1, 3], [0, 3]]]
    if regions.values is not None:
        groups = list(_by_shade(regions.values, scale))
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


def _by_shade(
    values: Sequence[float], scale: ScalarMappable
) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each colour in use, and which of the values have it."""
    colours = scale.to_rgba(np.asarray(values, float))
    for colour in np.unique(colours, axis=0):
        yield to_hex(colour) if colour[3] else style.PALE, (colours == colour).all(axis=1)
