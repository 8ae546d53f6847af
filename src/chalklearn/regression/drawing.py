"""The pictures that every regression has."""

from collections.abc import Sequence

import numpy as np

from chalklearn.language import Value, say
from chalklearn.table.intake import Array
from chalklearn.working import Axis, Guide, Line, Plot, Points
from chalklearn.working.plots import evenly, sampled


def residual_plot(id: str, target: str, fitted: Array, residuals: Array, count: int) -> Plot:
    """`count` is the number of training rows, of which these may be a sample already."""
    shown = evenly(len(fitted))
    points = Points(fitted[shown].tolist(), residuals[shown].tolist())
    axes = Axis(say("regression.fitted", name=target)), Axis(say("regression.residual"))
    caption = sampled(say("regression.residual_plot"), len(shown), count)
    return Plot(id, caption, *axes, [points, Guide("y", 0.0)])


def loss_plot(
    id: str, steps: Sequence[float], losses: Sequence[float], step: Value, loss: Value
) -> Plot:
    """`step` and `loss` label the axes. A loss that falls a hundredfold gets a log scale."""
    shown = sorted({*evenly(len(losses)), len(losses) - 1})
    x, y = np.asarray(steps, float)[shown], np.asarray(losses, float)[shown]
    is_steep = y.max() > 100 * y.min() >= 0
    y = np.maximum(y, y.max() * 1e-12) if is_steep else y
    dots = [Points(x.tolist(), y.tolist())] * (len(shown) <= 40)
    axes = Axis(step), Axis(loss, "log" if is_steep else "linear")
    return Plot(id, say("regression.loss_plot"), *axes, [Line(x.tolist(), y.tolist()), *dots])
