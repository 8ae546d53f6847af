"""Brute force as a matrix product in whole numbers, with the test built in.

Sketches are rounded to a grid of int16, on which these tests are exact:

    ‖q − x‖² ≤ r²       is   Σ qⱼ·xⱼ − Σ xⱼ²/2  ≥  (Σ qⱼ² − r²)/2
    Σ |qⱼ − xⱼ| ≤ r     is   Σ min(qⱼ, xⱼ) − Σ xⱼ/2  ≥  (Σ qⱼ − r)/2

r is the radius, plus the farthest that rounding has moved a row, plus the same for a query. Moving
a cell beyond the grid to its edge only brings rows nearer, as does letting several categories share
one of the grid's columns.
"""

import math
from typing import NamedTuple

import numpy as np

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.lanes import (
    Lanes,
    add_pairs,
    anywhere,
    bits,
    larger,
    load,
    lowest_bit,
    smaller,
    smaller_pairs,
    spread,
)
from chalklearn.neighbors.kernels.keeping import offer, radius
from chalklearn.neighbors.kernels.layout import LANES, Array, Lens, Search

GROUP = 4  # queries that share each load of 16 rows
ONES = 0x0001_0001  # a pair
NEVER = 2**30  # a threshold that no product reaches


class Plan(NamedTuple):
    """Column j of the grid comes from column source[j] of the sketch.

    A number is multiplied by `steps`. A category gives height[j] if its code is slot[j] modulo
    period[j], and otherwise 0.
    """

    source: Array
    period: Array  # 0 for a number
    slot: Array
    height: Array
    steps: float  # to one unit of the sketch
    edge: int


class Grid(NamedTuple):
    """Rows on the grid, in panels of 16 (or 4, for queries). A pair is two columns in an int32."""

    pairs: Array  # (panels × pairs × rows of a panel,) int32
    halves: Array  # (panels × rows of a panel,) int32: −⌊Σ xⱼ²/2⌋ or −⌊Σ xⱼ/2⌋
    columns: int
    steps: float
    blur: float  # the most steps that rounding has moved a row by


def levels(columns: int) -> int:
    """Steps from the centre to the edge, such that 3/2 · s · levels² is below NEVER."""
    return int(math.sqrt(NEVER / 1.6 / columns))


@Kernel
def round_to_grid(
    sketches: Array, order: Array, lens: Lens, plan: Plan, panels: Array, halves: Array
) -> float:
    """Fills `panels`, int16 of shape (panels, pairs, rows of a panel, 2), and `halves`.

    Returns the farthest that a row was moved, squared under the Euclidean norm.
    """
    size, edge, most = panels.shape[2], float(plan.edge), 0.0
    for place in range(len(order)):
        sketch, panel, lane = sketches[order[place]], panels[place // size], unsigned(place % size)
        total, moved = 0, 0.0
        for j in range(len(plan.source)):
            value = np.float64(sketch[unsigned(plan.source[j])])
            if plan.period[j]:
                value = plan.height[j] * (int(value / lens.unit) % plan.period[j] == plan.slot[j])
            value = smaller(larger(value * plan.steps, -edge), edge)
            cell, error = int(np.rint(value)), abs(value - np.rint(value))
            panel[unsigned(j >> 1), lane, unsigned(j & 1)] = cell
            total += cell * cell if lens.norm == 2 else cell
            moved += error * error if lens.norm == 2 else error
        halves[place], most = -(total // 2), max(most, moved)
    return most


@Kernel
def multiply(
    search: Search,
    rows: Grid,
    order: Array,
    queries: Grid,
    first: int,
    thresholds: Array,
    start: int,
    end: int,
) -> int:
    """Screens `order[start:end]` for a block of queries, and returns the number of offers.

    The block begins at `first`, with a query for each of `thresholds`. The products of 4 queries
    and 16 rows stay in registers until they are tested, so no matrix of them is ever written.
    """
    pairs, offers = (rows.columns + 1) // 2, 0
    for i in range(len(thresholds)):
        is_query = first + i < len(search.sketches)
        thresholds[i] = _threshold(search, rows, queries, first + i) if is_query else NEVER
    for at in range(start, end, LANES):
        i = 0
        while True:
            if search.lens.norm == 2:  # a constant argument gives each norm a loop of its own
                i, passed = _next_passing(2.0, rows, at, queries, first, thresholds, i, pairs)
            else:
                i, passed = _next_passing(1.0, rows, at, queries, first, thresholds, i, pairs)
            if not passed:
                break
            while passed:
                bit = lowest_bit(passed)
                passed &= passed - 1
                which, place = i + bit // LANES, at + bit % LANES
                if place < end:
                    offer(search, first + which, order[unsigned(place)])
                    thresholds[unsigned(which)] = _threshold(search, rows, queries, first + which)
                    offers += 1
            i += GROUP
    return offers


@inlined
def _next_passing(
    norm: float,
    rows: Grid,
    at: int,
    queries: Grid,
    first: int,
    thresholds: Array,
    start: int,
    pairs: int,
) -> tuple[int, int]:
    """The next group of queries for which a row of the panel passes, and a bit for each pass."""
    for i in range(start, len(thresholds), GROUP):
        halves = load(rows.halves, at, LANES)
        a, b = halves - thresholds[unsigned(i)], halves - thresholds[unsigned(i + 1)]
        c, d = halves - thresholds[unsigned(i + 2)], halves - thresholds[unsigned(i + 3)]
        theirs, ours = at * pairs, (first + i) * pairs
        for _ in range(pairs):
            x = load(rows.pairs, theirs, LANES)
            a = _added(norm, x, spread(thresholds, queries.pairs[unsigned(ours)]), a)
            b = _added(norm, x, spread(thresholds, queries.pairs[unsigned(ours + 1)]), b)
            c = _added(norm, x, spread(thresholds, queries.pairs[unsigned(ours + 2)]), c)
            d = _added(norm, x, spread(thresholds, queries.pairs[unsigned(ours + 3)]), d)
            theirs, ours = theirs + LANES, ours + GROUP
        if anywhere((a & b & c & d) >= 0):  # the sign bit survives only if all four have it
            passed = bits(a >= 0) | bits(b >= 0) << LANES
            return i, passed | bits(c >= 0) << 2 * LANES | bits(d >= 0) << 3 * LANES
    return 0, 0


@inlined
def _added(norm: float, x: Lanes, q: Lanes, total: Lanes) -> Lanes:
    if norm == 2:
        return add_pairs(x, q, total)
    return add_pairs(smaller_pairs(x, q), np.int32(ONES), total)


@inlined
def _threshold(search: Search, rows: Grid, queries: Grid, query: int) -> int:
    """Just under the right side of the test."""
    far = radius(search, query) * search.lens.widening * rows.steps * (1 + 1e-9)
    far += rows.blur + queries.blur
    far = far * far if search.lens.norm == 2 else far
    return int(max(-float(queries.halves[unsigned(query)]) - far / 2 - 2, -NEVER))
