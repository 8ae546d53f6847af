"""What the workings of both models share: limits, and the normal curve."""

import math
from collections.abc import Sequence

import numpy as np

from chalklearn.language import Value, listing, say
from chalklearn.table.intake import Array
from chalklearn.working import Block, Sentence
from chalklearn.working.maths import op

MOST_LINES, MOST_LINES_IN_FULL = 20, 2_000
PLUS, MINUS, TIMES, BAR = op("+"), op("−"), op("×"), op("|")
BELL = np.linspace(-4, 4, 81)  # standard deviations at which a normal curve is drawn


def line_limit(full: bool) -> int:
    return MOST_LINES_IN_FULL if full else MOST_LINES


def left_out(shown: int, count: int) -> list[Block]:
    return [Sentence(say("bayes.some_lines", shown=shown, count=count))] * (shown < count)


def paragraph(said: Sequence[Value]) -> list[Block]:
    return [Sentence(listing(said, "space"))] * bool(said)


def bell(mean: float, deviation: float, low: float, high: float) -> tuple[Array, Array]:
    """A normal density from `low` to `high`, with enough places near its peak however narrow."""
    x = np.union1d(np.linspace(low, high, 81), (mean + deviation * BELL).clip(low, high))
    z = ((x - mean) / deviation).clip(-40, 40)
    return x, np.exp(-z * z / 2) / (deviation * math.sqrt(2 * math.pi))
