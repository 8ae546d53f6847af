"""The colours and marker shapes that all figures share."""

from typing import Any

from matplotlib.colors import to_hex, to_rgb
from matplotlib.patheffects import withStroke

POINTS_PER_INCH = 72

INK = "#1d2329"
QUIET = "#505a64"
RULE = "#8a949e"
PALE = "#e3e7eb"

# Okabe and Ito's colours for colour-blind readers, then three of Paul Tol's.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bb1e"),
    *("#332288", "#882255", "#777777"),
)
# Ten colours and seven shapes come round together only after seventy classes.
MARKERS = ("o", "s", "^", "D", "v", "P", "X")


def colour(index: int) -> str:
    """The colour of a class. The second ten are darker, and the third ten lighter."""
    turn, place = divmod(index, len(COLOURS))
    towards, amount = (("black", 0.0), ("black", 0.45), ("white", 0.4))[turn % 3]
    return mixed(COLOURS[place], towards, amount)


def marker_style(index: int, size: float) -> dict[str, Any]:
    """Properties for a Matplotlib Line2D that draws the points of a class."""
    return {
        "linestyle": "none",
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": size,
        "markerfacecolor": colour(index),
        "markeredgecolor": "white",
        "markeredgewidth": size / 12,
    }


def line_style(index: int | None, dashed: bool, thin: bool, on_shades: bool) -> dict[str, Any]:
    """Properties for a line in a class's colour, or with None in ink."""
    width = 1 if thin else 1.6 if index is None else 2
    outline = withStroke(linewidth=width + 1.4, foreground="white", alpha=0.6)
    return {
        "color": INK if index is None else colour(index),
        "linewidth": width,
        "path_effects": [outline] if on_shades else [],
        "linestyle": (0, (4, 2.5)) if dashed else "solid",
        "zorder": 3,
    }


def rim(face: str) -> str:
    """An edge that shows a point against a region of nearly its own shade."""
    red, green, blue = to_rgb(face)
    return INK if 0.3 * red + 0.6 * green + 0.1 * blue > 0.35 else PALE


def tint(index: int) -> str:
    """A class's colour, pale enough to lie behind text and points."""
    return mixed(colour(index), "white", 0.76)


def mixed(first: str, second: str, amount: float) -> str:
    red, green, blue = (
        one + amount * (other - one)
        for one, other in zip(to_rgb(first), to_rgb(second), strict=True)
    )
    return to_hex((red, green, blue))
