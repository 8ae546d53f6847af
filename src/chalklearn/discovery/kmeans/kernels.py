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
from chalklearn.compute.flags import flagged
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
    """For one thread: one tile, and a BLOCK of each of the rest. The `waiting` rows are screened,
    and `unsettled` has the places among them of those that moved or are in doubt.
    """

    flags: Array
    waiting: Array
    unsettled: Array
    winners: Array
    leads: Array
    tile: Array


@Kernel
def pack(rows: Tiled, units: Array, start: int, end: int) -> None:
    """Fills the tiles of the rows from `start`, which begins a tile, to `end`."""
    for first in range(start, end, TILE):
        _pack(rows.points, first, end, units, rows.tiles, first * (rows.points.shape[1] + 1))


@inlined
def _pack(matrix: Array, first: int, end: int, units: Array, tiles: Array, at: int) -> None:
    """One tile. `units` has each column's middle, and the factor that gives the tiles' unit."""
    d = matrix.shape[1]
    for j in range(d):
        middle, factor = units[0, j], units[1, j]
        for lane in range(TILE):
            cell = matrix[unsigned(min(first + lane, end - 1)), j]
            tiles[unsigned(at + j * TILE + lane)] = (cell - middle) * factor
    count, norm = width(tiles, TILE), spread(tiles, 0)
    for j in range(d):
        x = load(tiles, at + j * TILE, count)
        norm = fma(x, x, norm)
    store(tiles, at + d * TILE, norm)


@Kernel
def glance(
    matrix: Array, units: Array, coarse: Array, labels: Array, room: Room, start: int, end: int
) -> None:
    """The second test alone, on rows that are seen once. Where it cannot tell, as with a gap or a
    huge number, the label is −1.
    """
    for first in range(start, end, TILE):
        _pack(matrix, first, end, units, room.tile, 0)
        _screen(room.tile, 0, matrix.shape[1], coarse, room, 0)
        for lane in range(min(TILE, end - first)):
            labels[unsigned(first + lane)] = int(room.winners[lane]) if room.leads[lane] > 0 else -1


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
                is_due = limits[unsigned(i)] <= centres.drift[unsigned(labels[unsigned(i)])]
                room.flags[unsigned(i - block)] = is_due
                count += is_due
        # Gathering a row costs about as much as measuring it against a dozen centres.
        is_whole = count * (len(centres.exact) + 12) >= (stop - block) * len(centres.exact)
        is_whole = is_whole and 3 * count >= stop - block
        count = stop - block if is_whole else flagged(room.flags, stop - block, block, waiting)
        for first in range(0, count, TILE):
            if is_whole:
                _screen(tiles, (block + first) * (d + 1), d, centres.coarse, room, first)
            else:
                for lane in range(min(TILE, count - first)):
                    i = waiting[unsigned(first + lane)]
                    at = (i & -TILE) * (d + 1) + (i & (TILE - 1))
                    for j in range(d + 1):
                        tile[unsigned(j * TILE + lane)] = tiles[unsigned(at + j * TILE)]
                _screen(tile, 0, d, centres.coarse, room, first)
        for place in range(count):
            i = unsigned(block + place if is_whole else waiting[place])
            label, lead = int(room.winners[place]), room.leads[place]
            limits[i] = centres.drift[unsigned(label)] + lead
            room.flags[place] = (label != labels[i]) | (not lead > 0)
        for at in range(flagged(room.flags, count, 0, room.unsettled)):
            place = room.unsettled[at]
            i = unsigned(block + place if is_whole else waiting[unsigned(place)])
            label = int(room.winners[unsigned(place)])
            if not room.leads[unsigned(place)] > 0:
                label, limits[i] = _nearest(rows.points, i, centres.exact), -1.0
            if label != labels[i] and len(sums):
                _move(rows, i, labels[i], label, sums)
            labels[i] = label


@inlined
def _screen(tiles: Array, at: int, d: int, coarse: Array, room: Room, to: int) -> None:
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
    store(room.winners, to, winner)
    store(room.leads, to, where(upper < HUGE, root(lower) - root(upper), 0.0))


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
