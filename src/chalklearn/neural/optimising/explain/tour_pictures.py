"""The tour on its map, the energy's terms, and the outputs as they sharpen."""

import numpy as np

from chalklearn.language import say, score
from chalklearn.neural.optimising.annealing import Trace
from chalklearn.neural.optimising.cities import Cities
from chalklearn.table.intake import Array
from chalklearn.working import Axis, Line, Plot, Points, Regions

SHARPNESS = (0.1, 0.5)  # of the way from the first outputs to the last


def route(cities: Cities, order: Array) -> list[Plot]:
    """Cities with no coordinates are laid out by classical scaling."""
    axes, aspect = [Axis(name) for name in cities.axes[:2]], 1.0
    places, caption = cities.places, say("neural.tour_map")
    if cities.form == "table":
        squares = ((cities.distances + cities.distances.T) / 2) ** 2
        centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
        spreads, ways = np.linalg.eigh(-centred / 2)
        places = (ways * np.sqrt(np.maximum(spreads, 0)))[:, ::-1]
        axes, caption = [Axis(None), Axis(None)], say("neural.tour_sketch")
    elif cities.form == "globe":
        aspect = 1 / max(float(np.cos(np.radians(places[:, 1].mean()))), 0.2)
    x, y = places[:, :2].T
    ring = np.append(order, order[0])
    layers = (
        Line(x[ring].tolist(), y[ring].tolist()),
        Points(x.tolist(), y.tolist(), 1, names=cities.names),
    )
    return [Plot("tour", caption, axes[0], axes[1], layers, aspect=aspect)]


def energy(trace: Trace) -> Plot:
    stages = list(range(len(trace.terms)))
    names = say("neural.tour_once"), say("neural.tour_length_term"), say("neural.tour_undecided")
    lines = [Line(stages, trace.terms.sum(axis=1).tolist(), None, "E")]
    lines += [Line(stages, trace.terms[:, k].tolist(), k, name) for k, name in enumerate(names)]
    axes = Axis(say("neural.program_stage")), Axis(say("neural.tour_energy_axis"))
    return Plot("energy-plot", say("neural.tour_energy_plot"), *axes, lines)


def sharpening(cities: Cities, trace: Trace) -> list[Plot]:
    """The stages at which the outputs first pass each sharpness, and the last."""
    n = len(cities.names)
    peaks = trace.outputs.max(axis=2).mean(axis=1)
    shares = (peaks - peaks[0]) / (peaks[-1] - peaks[0])
    stages = {int(np.argmax(shares >= share)) for share in SHARPNESS} | {len(peaks) - 1}
    boxes = [(i - 0.5, i + 0.5, x - 0.5, x + 0.5) for x in range(n) for i in range(n)]
    across = Axis(say("neural.tour_position"), ticks=range(1, n + 1))
    up = Axis(say("neural.tour_city"), ticks=cities.names[::-1])
    return [
        Plot(
            f"outputs-{number}",
            say("neural.tour_outputs", stage=stage, gain=score(trace.gains[stage])),
            across,
            up,
            [Regions(boxes, values=trace.outputs[stage, ::-1].ravel().tolist())],
            shade="V",
        )
        for number, stage in enumerate(sorted(stages), 1)
    ]
