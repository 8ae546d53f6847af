"""Screening 64 rows at a time in float32, so that few have to be measured exactly."""

import numpy as np

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.lanes import (
    Lanes,
    anywhere,
    bits,
    fma,
    larger,
    load,
    lowest_bit,
    places,
    smaller,
    smallest,
    spread,
    where,
)
from chalklearn.neighbors.kernels.keeping import limit, offer
from chalklearn.neighbors.kernels.layout import (
    CATEGORY,
    LANES,
    PLAIN,
    TILE,
    WITH_GAPS,
    Array,
    Lens,
    Search,
)

Sums = tuple[Lanes, Lanes, Lanes, Lanes]


@inlined
def screen(
    search: Search, query: int, most: np.float32, cells: Array, order: Array, start: int, end: int
) -> int:
    """Offers those of `order[start:end]` that may be among the k nearest, and counts them.

    Their sketches lie column by column from `cells[start × s]`. The nearest goes first: each
    offer may lower the limit `most`, and so spare the rest.
    """
    size, offers = end - start, 0
    sketch = search.sketches[unsigned(query)]
    lens, ends = search.lens, kinds_end(search, query)
    for first in range(0, size, TILE):
        at = start * len(sketch) + first
        if lens.norm == 2:  # a constant argument gives each norm a loop of its own
            a, b, c, d = _sums(lens, 2.0, ends, sketch, cells, at, size)
        elif lens.norm == 1:
            a, b, c, d = _sums(lens, 1.0, ends, sketch, cells, at, size)
        else:
            a, b, c, d = _sums(lens, np.inf, ends, sketch, cells, at, size)
        if size - first < TILE:  # the last lanes ran on into the next column
            beyond = places(cells, 0, LANES) - (size - first)
            a, b = where(beyond < 0, a, np.inf), where(beyond < -LANES, b, np.inf)
            c, d = where(beyond < -2 * LANES, c, np.inf), where(beyond < -3 * LANES, d, np.inf)
        least = smaller(smaller(a, b), smaller(c, d))
        while anywhere(least <= most):
            best = smallest(least)
            chosen = bits(a == best) | bits(b == best) << LANES
            chosen |= bits(c == best) << 2 * LANES | bits(d == best) << 3 * LANES
            a, b = where(a == best, np.inf, a), where(b == best, np.inf, b)
            c, d = where(c == best, np.inf, c), where(d == best, np.inf, d)
            least = smaller(smaller(a, b), smaller(c, d))
            while chosen:
                offer(search, query, order[unsigned(start + first + lowest_bit(chosen))])
                chosen &= chosen - 1
                offers += 1
            most = limit(search, query)
    return offers


@inlined
def kinds_end(search: Search, query: int) -> tuple[int, int]:
    """Where the plain columns end, and the categories. A query's own gap may be in any column."""
    return (0, 0) if search.has_gaps[unsigned(query)] else (search.lens.plain, search.lens.whole)


@inlined
def _sums(
    lens: Lens, norm: float, ends: tuple[int, int], sketch: Array, cells: Array, at: int, step: int
) -> Sums:
    """Σ (qⱼ − xⱼ)², Σ |qⱼ − xⱼ| or max |qⱼ − xⱼ| for 64 rows, in sums that stay in registers."""
    zero = spread(cells, 0)
    sums = zero, zero, zero, zero
    for j in range(ends[0]):
        sums = _with_column(sums, lens, norm, PLAIN, sketch, unsigned(j), cells, at + j * step)
    for j in range(ends[0], ends[1]):
        sums = _with_column(sums, lens, norm, CATEGORY, sketch, unsigned(j), cells, at + j * step)
    for j in range(ends[1], len(sketch)):
        sums = _with_column(sums, lens, norm, WITH_GAPS, sketch, unsigned(j), cells, at + j * step)
    return sums


@inlined
def _with_column(
    sums: Sums, lens: Lens, norm: float, kind: int, sketch: Array, j: int, cells: Array, at: int
) -> Sums:
    cell, gap, cap = sketch[j], lens.gap[j], lens.cap[j]
    return (
        _added(sums[0], cell - load(cells, at, LANES), norm, kind, gap, cap),
        _added(sums[1], cell - load(cells, at + LANES, LANES), norm, kind, gap, cap),
        _added(sums[2], cell - load(cells, at + 2 * LANES, LANES), norm, kind, gap, cap),
        _added(sums[3], cell - load(cells, at + 3 * LANES, LANES), norm, kind, gap, cap),
    )


@inlined
def _added(total: Lanes, step: Lanes, norm: float, kind: int, gap: float, cap: float) -> Lanes:
    if kind != PLAIN:
        far = smaller(abs(step), cap)
        step = where(step == step, far, gap) if kind == WITH_GAPS else far
    if norm == 2:
        return fma(step, step, total)
    return total + abs(step) if norm == 1 else larger(total, abs(step))


@Kernel
def sweep(
    search: Search, cells: Array, order: Array, first: int, last: int, start: int, end: int
) -> int:
    """Brute force: `order[start:end]` for the queries `first:last`. Returns the number of offers.

    Each query sees a tile while that is in the processor's nearest cache.
    """
    offers = 0
    for at in range(start, end, TILE):
        for query in range(first, last):
            most = limit(search, query)
            offers += screen(search, query, most, cells, order, at, min(at + TILE, end))
    return offers
