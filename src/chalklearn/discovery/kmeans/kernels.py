"""A round of k-means on a large table. It finds the same nearest centres as assigning.py, by three
tests of rising cost:

1. A row whose nearest centre led the next by s cannot change cluster until its own centre's moves
   and the largest moves of the others add up to s (Hamerly's bounds, folded into one number).
2. The other rows are measured in float32, sixteen at a time, as ‖x‖² + ‖μ‖² − 2x·μ.
3. Where rounding could have put the two nearest in the wrong order, the row is measured in float64.

The sums change only for the rows that moved.
"""

from typing import NamedTuple

import numpy as np

from chalklearn.compute import Kernel, helper, inlined, unsigned
from chalklearn.compute.lanes import fma, larger, load, root, smaller, spread, store, where, width
from chalklearn.discovery.kmeans.assigning import TIE
from chalklearn.table.intake import Array

TILE = 16  # rows that are measured together
GROUP = 4  # centres that are measured together
BLOCK = 1024  # rows whose bounds are tested together
HUGE, TINY = 1e20, 1e-30  # squared distances in float32 are trusted between these


class Tiled(NamedTuple):
    """`points` is rows × d. `tiles` holds them again in float32, centred and in a unit near their
    spread: for each TILE rows, d stretches of one coordinate and a last one of ‖x‖².
    """

    points: Array
    weight: Array  # empty if every row weighs 1
    tiles: Array


class Centres(NamedTuple):
    """`exact` is k × d. For each GROUP of centres, `coarse` has d stretches of −2μ and a last one
    of ‖μ‖², in the tiles' unit. `drift` is how much of a lead each cluster's rows may have lost
    since the first round.
    """

    exact: Array
    coarse: Array
    drift: Array


class Room(NamedTuple):
    """For one thread: BLOCK row numbers, one tile, and a tile's winners and then their leads."""

    waiting: Array
    tile: Array
    found: Array


@Kernel
def pack(rows: Tiled, middle: Array, factor: float, start: int, end: int) -> None:
    """Fills the tiles of the rows from `start`, which begins a tile, to `end`."""
    points, tiles, d = rows.points, rows.tiles, rows.points.shape[1]
    for first in range(start, end, TILE):
        at = first * (d + 1)
        for lane in range(TILE):
            i = unsigned(min(first + lane, end - 1))
            for j in range(d):
                tiles[unsigned(at + j * TILE + lane)] = (points[i, j] - middle[j]) * factor
        count, norm = width(tiles, TILE), spread(tiles, 0)
        for j in range(d):
            x = load(tiles, at + j * TILE, count)
            norm = fma(x, x, norm)
        store(tiles, at + d * TILE, norm)


@Kernel
def advance(
    rows: Tiled,
    centres: Centres,
    labels: Array,
    limits: Array,
    sums: Array,
    room: Room,
    start: int,
    end: int,
) -> None:
    """Gives the rows from `start` to `end` their nearest centres.

    A row keeps its label while its cluster's drift is under its limit; before the first round the
    label is −1. `sums` is k × (d + 2): weighted sums, weight and count. It may be empty.
    """
    tiles, waiting, tile, d = rows.tiles, room.waiting, room.tile, rows.points.shape[1]
    for block in range(start, end, BLOCK):
        stop, count = min(block + BLOCK, end), 0
        if labels[block] < 0:
            count = stop - block
        else:
            for i in range(block, stop):
                waiting[unsigned(count)] = i
                count += limits[unsigned(i)] <= centres.drift[unsigned(labels[unsigned(i)])]
        # Gathering a row costs about as much as measuring it against a dozen centres.
        is_whole = count * (len(centres.exact) + 12) >= (stop - block) * len(centres.exact)
        is_whole = is_whole and 3 * count >= stop - block
        count = stop - block if is_whole else count
        for first in range(0, count, TILE):
            size = min(TILE, count - first)
            if is_whole:
                _screen(tiles, (block + first) * (d + 1), d, centres.coarse, room.found)
            else:
                for lane in range(size):
                    i = waiting[unsigned(first + lane)]
                    at = (i & -TILE) * (d + 1) + (i & (TILE - 1))
                    for j in range(d + 1):
                        tile[unsigned(j * TILE + lane)] = tiles[unsigned(at + j * TILE)]
                _screen(tile, 0, d, centres.coarse, room.found)
            for lane in range(size):
                i = unsigned(block + first + lane if is_whole else waiting[unsigned(first + lane)])
                label, lead = int(room.found[lane]), room.found[TILE + lane]
                if lead > 0:
                    limits[i] = centres.drift[unsigned(label)] + lead
                else:
                    label, limits[i] = _nearest(rows.points, i, centres.exact), -1.0
                if label != labels[i]:
                    if len(sums):
                        _move(rows, i, labels[i], label, sums)
                    labels[i] = label


@inlined
def _screen(tiles: Array, at: int, d: int, coarse: Array, found: Array) -> None:
    """For one tile, each row's nearest centre and the least that it can lead the next one by.

    Rounding changes a squared distance r² by at most ε(‖x‖ + ‖μ‖)². As ‖μ‖ ≤ ‖x‖ + r, that is
    under ε(8‖x‖² + 2r²), however far away the other centres are.
    """
    count = width(tiles, TILE)
    best, second, winner = spread(tiles, HUGE), spread(tiles, HUGE), spread(tiles, 0)
    for group in range(len(coarse) // (GROUP * (d + 1))):
        base = group * GROUP * (d + 1)
        last = base + d * GROUP
        a, b = spread(tiles, coarse[unsigned(last)]), spread(tiles, coarse[unsigned(last + 1)])
        c, e = spread(tiles, coarse[unsigned(last + 2)]), spread(tiles, coarse[unsigned(last + 3)])
        for j in range(d):
            x, place = load(tiles, at + j * TILE, count), base + j * GROUP
            a = fma(x, coarse[unsigned(place)], a)
            b = fma(x, coarse[unsigned(place + 1)], b)
            c = fma(x, coarse[unsigned(place + 2)], c)
            e = fma(x, coarse[unsigned(place + 3)], e)
        best, second, winner = _rank(a, group * GROUP, best, second, winner)
        best, second, winner = _rank(b, group * GROUP + 1, best, second, winner)
        best, second, winner = _rank(c, group * GROUP + 2, best, second, winner)
        best, second, winner = _rank(e, group * GROUP + 3, best, second, winner)
    norm, error = load(tiles, at + d * TILE, count), (d + 8) * 2.0**-24
    doubt = norm * (8 * error) + TINY
    upper = (best + norm) * (1 + 3 * error) + doubt
    lower = (second + norm) * (1 - 3 * error) - doubt
    store(found, 0, winner)
    store(found, TILE, where(upper < HUGE, root(lower) - root(upper), 0.0))


@inlined
def _rank(
    new: Array, label: int, best: Array, second: Array, winner: Array
) -> tuple[Array, Array, Array]:
    return smaller(new, best), smaller(larger(new, best), second), where(new < best, label, winner)


@helper
def _nearest(points: Array, i: int, centres: Array) -> int:
    """Backwards, so that the last centre found within a tie of the least is the first of them."""
    least, label = np.inf, 0
    for c in range(len(centres) - 1, -1, -1):
        square = _square(points, i, centres, c)
        least = min(least, square)
        if square <= least * (1 + TIE):
            label = c
    return label


@inlined
def _square(points: Array, i: int, centres: Array, c: int) -> float:
    total = 0.0
    for j in range(points.shape[1]):
        apart = points[i, j] - centres[unsigned(c), j]
        total += apart * apart
    return total


@inlined
def _move(rows: Tiled, i: int, old: int, new: int, sums: Array) -> None:
    weight = rows.weight[i] if len(rows.weight) else 1.0
    if old >= 0:
        _add(rows.points, i, -weight, -1.0, sums, unsigned(old))
    _add(rows.points, i, weight, 1.0, sums, unsigned(new))


@inlined
def _add(points: Array, i: int, weight: float, count: float, sums: Array, c: int) -> None:
    d = points.shape[1]
    for j in range(d):
        sums[c, j] += weight * points[i, j]
    sums[c, d] += weight
    sums[c, d + 1] += count


@Kernel
def measure(rows: Tiled, centres: Array, labels: Array, out: Array, start: int, end: int) -> None:
    """`out` is k × 3: each cluster's weighted squared error, its largest, and that one's row."""
    for place in range(start, end):
        i = unsigned(place)
        c = unsigned(labels[i])
        square = _square(rows.points, i, centres, c)
        out[c, 0] += square * (rows.weight[i] if len(rows.weight) else 1.0)
        if square > out[c, 1]:
            out[c, 1], out[c, 2] = square, place
