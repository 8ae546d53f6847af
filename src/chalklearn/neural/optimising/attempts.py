"""Running the tour's network several times, and keeping the shortest tour that it ends in."""

from typing import NamedTuple

import numpy as np

from chalklearn.language import ChalkError, say
from chalklearn.neural.optimising.annealing import PENALTY, Trace, anneal, order_of, weights_for
from chalklearn.neural.optimising.cities import Cities
from chalklearn.progress import progress
from chalklearn.table.intake import Array

RESTARTS = 15
AT_ONCE = 16
STRICTER = (1, 2, 4)  # A and C are multiplied by the next while no run has ended in a tour


class Best(NamedTuple):
    """`lengths` has each run's, or None where it was no tour. `trace` is of run `chosen` alone.

    `order` starts at the first city of the table.
    """

    lengths: list[float | None]
    chosen: int
    trace: Trace
    order: Array
    legs: Array


def best_of(cities: Cities, runs: int, random: np.random.Generator) -> Best:
    lengths: list[float | None] = []
    best: Best | None = None
    task = say("neural.tour_searching")
    for factor in STRICTER:
        weights = weights_for(cities.distances, factor * PENALTY)
        for done in range(0, runs, AT_ONCE):
            count = min(AT_ONCE, runs - done)

            def report(share: float, done: int = done, count: int = count) -> None:
                progress(task, (done + share * count) / runs)

            trace = anneal(weights, count, random, report)
            for run, outputs in enumerate(trace.outputs[-1]):
                if (order := order_of(outputs)) is None:
                    lengths.append(None)
                    continue
                order = _from_first_city(cities, order)
                legs = cities.distances[order, np.roll(order, -1)]
                if best is None or legs.sum() < best.legs.sum() * (1 - 1e-12):
                    own = trace._replace(outputs=trace.outputs[:, run], terms=trace.terms[:, run])
                    best = Best(lengths, len(lengths), own, order, legs)
                lengths.append(float(legs.sum()))
        progress(task, 1.0)
        if best:
            return best
    raise ChalkError("neural.tour_none_valid", count=len(lengths))


def _from_first_city(cities: Cities, order: Array) -> Array:
    """The same ring. Where direction makes no difference, it leaves for the earlier neighbour."""
    order = np.roll(order, -int(order.argmin()))
    is_reversed = cities.is_symmetric and order[-1] < order[1]
    return np.roll(order[::-1], 1) if is_reversed else order
