"""Keeping a query's k nearest rows, and how far away a nearer one could still be.

A few are kept in order. Many are kept in a heap, whose root is the last place, and are put in order
at the end. Either way the last place has the farthest.
"""

import math

import numpy as np

from chalklearn.compute import helper, inlined, unsigned
from chalklearn.neighbors.kernels.distance import distance
from chalklearn.neighbors.kernels.layout import COSINE, Array, Search

ROUNDING = 2.0**-23  # twice the most that one float32 operation is off by, relative to its result
LISTED = 48  # the most neighbours that are kept in order
FARTHEST = 3e38  # finite in float32, and above any distance between sketches


@inlined
def offer(search: Search, query: int, row: int) -> None:
    """Measures a row exactly, and inserts it and its twins wherever they are near enough."""
    distances, rows = search.found.distances[unsigned(query)], search.found.rows[unsigned(query)]
    far = distance(search.space, search.queries, unsigned(query), unsigned(row))
    last = unsigned(len(rows) - 1)
    while row >= 0 and (far < distances[last] or (far == distances[last] and row < rows[last])):
        if len(rows) > LISTED:
            _sink(distances, rows, far, row)
        else:
            place = len(rows) - 1
            while place > 0:
                before = unsigned(place - 1)
                if distances[before] < far or (distances[before] == far and rows[before] < row):
                    break
                distances[unsigned(place)], rows[unsigned(place)] = distances[before], rows[before]
                place -= 1
            distances[unsigned(place)], rows[unsigned(place)] = far, row
        row = search.twins[unsigned(row)] if len(search.twins) else -1


@helper
def _sink(distances: Array, rows: Array, far: float, row: int) -> None:
    """Puts a row in place of the heap's root. Counting from the end, place p is no nearer than
    places 2p and 2p + 1.
    """
    end, place = len(rows), 1
    while 2 * place <= end:
        left, right = unsigned(end - 2 * place), unsigned(end - min(2 * place + 1, end))
        child = 2 * place + _is_beyond(distances[right], rows[right], distances[left], rows[left])
        at, to = unsigned(end - child), unsigned(end - place)
        if not _is_beyond(distances[at], rows[at], far, row):
            break
        distances[to], rows[to], place = distances[at], rows[at], child
    distances[unsigned(end - place)], rows[unsigned(end - place)] = far, row


@inlined
def _is_beyond(far: float, row: int, other_far: float, other_row: int) -> bool:
    return (far > other_far) | ((far == other_far) & (row > other_row))


@inlined
def radius(search: Search, query: int) -> float:
    """The distance of the k-th row so far, in the sketch's units."""
    far = search.found.distances[unsigned(query), unsigned(search.found.distances.shape[1] - 1)]
    return (math.sqrt(2 * far) if search.space.power == COSINE else far) * search.lens.unit


@inlined
def reach(search: Search, query: int) -> float:
    """No column of a sketch differs by more than this, if its row is among the k nearest."""
    columns, margin = search.sketches.shape[1], search.margins[unsigned(query)]
    return radius(search, query) * (1 + ROUNDING * (columns + 8)) + margin


@inlined
def limit(search: Search, query: int) -> np.float32:
    """The same for the sum over a sketch's columns: of squares, under the Euclidean norm."""
    far = reach(search, query) * search.lens.widening
    return np.float32(min(far * far if search.lens.norm == 2 else far, FARTHEST))
