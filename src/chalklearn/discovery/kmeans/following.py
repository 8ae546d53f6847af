"""Bringing the kernels' `Centres` up to date, between two rounds.

There are few numbers, but no thread can start until they are ready.
"""

import math

import numpy as np

from chalklearn.compute import Kernel
from chalklearn.discovery.kmeans.kernels import GROUP, HUGE, Centres
from chalklearn.table.intake import Array

FARTHEST = 1e15  # in the tiles' unit, so that no square overflows in float32


def at_rest(centres: Array) -> Centres:
    """For `follow` to fill. The centres that only pad the last group can never win."""
    count, width = centres.shape
    coarse = np.zeros((-(-count // GROUP), width + 1, GROUP), np.float32)
    coarse[:, -1] = HUGE
    return Centres(np.array(centres, order="C"), coarse.ravel(), np.zeros(count))


@Kernel
def follow(centres: Centres, new: Array, middle: Array, factor: float) -> None:
    """Moves the centres to `new`. A row may lose its own centre's move and the largest other."""
    (count, d), drift = new.shape, centres.drift
    first, largest, second = 0, 0.0, 0.0
    for c in range(count):
        at, square, norm = c // GROUP * GROUP * (d + 1) + c % GROUP, 0.0, 0.0
        for j in range(d):
            square += (new[c, j] - centres.exact[c, j]) ** 2
            near = min(max((new[c, j] - middle[j]) * factor, -FARTHEST), FARTHEST)
            centres.exact[c, j], centres.coarse[at + j * GROUP] = new[c, j], -2 * near
            norm += near * near
        centres.coarse[at + d * GROUP] = norm
        move = math.sqrt(square) * factor * (1 + 1e-6)
        drift[c] += move + drift[c] * 2.0**-50  # so that rounding never loses a move
        first, second = c if move > largest else first, max(second, min(move, largest))
        largest = max(move, largest)
    for c in range(count):
        drift[c] += second if c == first else largest
