"""Drawing a layered network. Lengths are in points, and y runs down the page."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from chalklearn.language import quantity, say
from chalklearn.working.blocks import Network, NetworkLayer
from chalklearn.working.maths import row
from chalklearn.working.render.figures import style
from chalklearn.working.render.figures.lettering import (
    LINE_HEIGHT,
    block_size,
    shortened,
    text_style,
)
from chalklearn.working.render.linear import linear
from chalklearn.working.render.wording import words

RADIUS, SIZE, SMALL = 14.0, 11.0, 9.5
STRIDE, NAME_WIDTH, MARGIN = 200.0, 130.0, 45.0
# Weights are written on the lines between two layers that are no larger than this.
MOST_FAN, MOST_LABELS = 4, 16
POSITIVE, NEGATIVE = style.colour(0), style.colour(5)
BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.92}


def draw_network(network: Network, lang: str) -> Figure:
    layers = network.layers
    names = [
        [shortened(words(unit.name, lang), SIZE, NAME_WIDTH, 3) for unit in layer.units]
        for layer in (layers[0], layers[-1])
    ]
    left, right = (max(block_size(lines, SIZE)[0] for lines in side) + MARGIN for side in names)
    notes = max(len(unit.notes) for layer in layers for unit in layer.units)
    is_labelled = any(_has_labels(layer) for layer in layers[1:])
    gap = max(2 * RADIUS + 16 + notes * SMALL * LINE_HEIGHT, 82 * is_labelled)
    stride = STRIDE if is_labelled or len(layers) < 4 else 0.7 * STRIDE
    height = gap * max(len(layer.units) + 0.6 * bool(layer.more) for layer in layers) + 40
    width = left + stride * (len(layers) - 1) + right
    figure = Figure(figsize=(width / style.POINTS_PER_INCH, height / style.POINTS_PER_INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    places = []
    for k, layer in enumerate(layers):
        count = len(layer.units)
        ys = (height + 22) / 2 + gap * (np.arange(count) - (count - 1 + 0.6 * bool(layer.more)) / 2)
        places.append(np.column_stack([np.full(count, left + k * stride), ys]))
        _draw_layer(axes, layer, places[-1], gap, lang)
    for layer, (below, above) in zip(layers[1:], pairwise(places), strict=True):
        _draw_weights(axes, layer, below, above, lang)
    for side, centres, way in zip(names, (places[0], places[-1]), (-1, 1), strict=True):
        for lines, (x, y) in zip(side, centres, strict=True):
            x, edge = x + way * (RADIUS + 6), "right" if way < 0 else "left"
            axes.text(x, y, "\n".join(lines), ha=edge, va="center", **text_style(SIZE))
    return figure


def _has_labels(layer: NetworkLayer) -> bool:
    return min(np.shape(layer.weights)) <= MOST_FAN and np.size(layer.weights) <= MOST_LABELS


def _write(axes: Axes, x: float, y: float, text: str, size: float, colour: str) -> None:
    axes.text(x, y, text, ha="center", va="center", bbox=BACKING, **text_style(size, colour))


def _draw_layer(
    axes: Axes, layer: NetworkLayer, centres: np.ndarray, gap: float, lang: str
) -> None:
    _write(axes, centres[0, 0], 12, words(layer.title, lang), SIZE, style.QUIET)
    for unit, (x, y) in zip(layer.units, centres, strict=True):
        axes.add_patch(Circle((x, y), RADIUS, facecolor="white", edgecolor=style.INK, zorder=2.5))
        axes.text(x, y, words(unit.label, lang), ha="center", va="center", **text_style(SIZE))
        for line, note in enumerate(unit.notes):
            under = y + RADIUS + 3 + (line + 0.5) * SMALL * LINE_HEIGHT
            _write(axes, x, under, linear(note, lang), SMALL, style.INK)
    if layer.more:
        text = words(say("working.more_units", count=layer.more), lang)
        _write(axes, centres[-1, 0], centres[-1, 1] + 0.85 * gap, text, SMALL, style.QUIET)


def _draw_weights(
    axes: Axes, layer: NetworkLayer, below: np.ndarray, above: np.ndarray, lang: str
) -> None:
    """With m units on the smaller side, labels 1/(m + 1) of the way to it are evenly spaced."""
    weights = np.asarray(layer.weights, float)
    pairs = list(np.ndindex(weights.shape))
    colours = [POSITIVE if weights[pair] >= 0 else NEGATIVE for pair in pairs]
    widths = 0.4 + 2 * np.abs(weights.ravel()) / (np.abs(weights).max() or 1)
    lines = [(below[i], above[j]) for i, j in pairs]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=widths, alpha=0.7))
    if not _has_labels(layer):
        return
    share = 1 / (max(min(weights.shape), 2) + 1)
    share = share if len(above) <= len(below) else 1 - share
    for pair, (start, end) in zip(pairs, lines, strict=True):
        text = linear(row(quantity(float(f"{weights[pair]:.3g}"))), lang)
        _write(axes, *(start + share * (end - start)), text, SMALL, style.INK)  # type: ignore[call-arg]
