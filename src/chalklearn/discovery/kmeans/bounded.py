"""Driving the kernels: the state that lets a round skip most rows of a large table."""

from typing import Self

import numpy as np

from chalklearn.compute import Workers
from chalklearn.discovery.kmeans import kernels
from chalklearn.discovery.kmeans.assigning import Assigner, CodedAssigner, Statistics
from chalklearn.discovery.kmeans.coded import Coded
from chalklearn.discovery.kmeans.following import at_rest, follow
from chalklearn.discovery.kmeans.kernels import BLOCK, TILE, Room, Tiled
from chalklearn.discovery.kmeans.passes import compiled
from chalklearn.discovery.kmeans.space import Space
from chalklearn.features.standardising import frozen
from chalklearn.table.intake import Array

CHUNK_ROWS = 32 * BLOCK  # fewer do not repay waking a thread
USUAL_CHUNKS, MOST_CHUNKS = 16, 64
CHUNK_PRODUCTS = 2**25


class Bounded(Assigner):
    """Each chunk of rows has its own sums. The chunks depend on the table's shape alone, so the
    number of threads changes no digit.
    """

    def __init__(self, rows: Tiled, middle: Array, factor: float, workers: Workers) -> None:
        super().__init__(rows.points, rows.weight if len(rows.weight) else None, workers)
        self._rows, self._middle, self._factor = rows, middle, factor
        self._summed = 0  # clusters whose sums can be carried into the next round
        self._follow, self._advance = follow.tier(np.inf), kernels.advance.tier(np.inf)

    @classmethod
    def of(cls, space: Space, points: Array, weight: Array | None, workers: Workers) -> Self:
        count, width = points.shape
        tiles = np.empty(-(-count // TILE) * TILE * (width + 1), np.float32)
        weight = np.empty(0) if weight is None else np.array(weight, float)
        rows, pack = Tiled(points, weight, tiles), kernels.pack.tier(np.inf)
        factor = _factor(space)
        units = np.array([space.middle, np.full(width, factor)])
        workers.map(lambda span: pack(rows, units, *span), _chunks(count, width))
        return cls(rows, space.middle, factor, workers)

    def fresh(self) -> Self:
        return type(self)(self._rows, self._middle, self._factor, Workers(1))

    def assign(self, centres: Array) -> Array:
        self._begin(centres, 0)
        self._round(centres)
        return self.labels

    def statistics(self, centres: Array) -> Statistics:
        if len(centres) != self._summed:
            self._begin(centres, len(centres))
        self._round(centres)
        total = self._totals.sum(axis=0) if len(self._totals) > 1 else self._totals[0].copy()
        return Statistics(total[:, -1].astype(np.int64), total[:, -2], total[:, :-2])

    def errors(self, centres: Array) -> tuple[Array, Array, Array]:
        measure, centres = kernels.measure.tier(np.inf), np.array(centres, order="C")

        def work(span: tuple[int, int]) -> Array:
            found = np.zeros((len(centres), 3))
            measure(self._rows, centres, self.labels, found, *span)
            return found

        found = np.array(self._workers.map(work, self._spans))
        _, reach, rows = found[found[:, :, 1].argmax(axis=0), np.arange(len(centres))].T
        farthest = np.where(reach[:, None] > 0, self.points[rows.astype(np.intp)], centres)
        return found[:, :, 0].sum(axis=0), farthest, reach

    def _begin(self, centres: Array, summed: int) -> None:
        (count, width), size = centres.shape, len(self.points)
        self.labels, self._limits = np.full(size, -1, np.int32), np.empty(size)
        self._centres, self._summed = at_rest(centres), summed
        self._spans = _chunks(size, count * width)
        self._totals = np.zeros((len(self._spans), summed, width + 2))
        self._rooms = [_room(width) for _ in self._spans]

    def _round(self, centres: Array) -> None:
        self._follow(self._centres, np.array(centres, order="C"), self._middle, self._factor)
        shared = self._rows, self._centres, self.labels, self._limits

        def work(chunk: int) -> None:
            self._advance(*shared, self._totals[chunk], self._rooms[chunk], *self._spans[chunk])

        if len(self._spans) == 1:
            work(0)
        else:
            self._workers.map(work, range(len(self._spans)))


def glanced(space: Space, matrix: Array, centres: Array, workers: Workers) -> Array | None:
    """Labels straight from a large table of numbers, with −1 for the rows that need more care."""
    (size, width), count = matrix.shape, len(centres)
    if not size or len(space.design.categorical):
        return None
    if not (job := compiled(kernels.glance, size, _seconds(size, width, count))):
        return None
    (origin, spread, _), factor = space.units, _factor(space)
    units = np.array([origin + space.middle * space.design.scaling.spread, factor / spread])
    labels, ready = np.empty(size, np.int32), at_rest(centres)
    follow.tier(np.inf)(ready, ready.exact, space.middle, factor)
    shared = frozen(matrix), units, ready.coarse, labels
    workers.map(lambda span: job(*shared, _room(width), *span), _chunks(size, count * width))
    return labels


def _factor(space: Space) -> float:
    """From the space's unit to the tiles'."""
    return 1 / max(float(np.sqrt(space.variance)), 1e-100)


def _room(width: int) -> Room:
    places, found = np.zeros((2, BLOCK), np.int64), np.zeros((2, BLOCK), np.float32)
    return Room(
        np.zeros(BLOCK, np.int16),
        places[0],
        places[1],
        found[0],
        found[1],
        np.zeros(TILE * (width + 1), np.float32),
    )


def _seconds(size: int, width: int, count: int) -> float:
    """What a round would take NumPy."""
    return size * (count * (width + 8) * 0.4 + width * 4) * 1e-9


def _chunks(rows: int, products: int) -> list[tuple[int, int]]:
    """Stretches of whole blocks, for rows that each take so many multiplications."""
    count = max(min(rows // CHUNK_ROWS, USUAL_CHUNKS), rows * products // CHUNK_PRODUCTS, 1)
    count = min(count + count % 2 * (count > 1), MOST_CHUNKS)
    step = -(-rows // (count * BLOCK)) * BLOCK
    return [(at, min(at + step, rows)) for at in range(0, rows, step)]


def assigner(
    space: Space,
    points: Array | Coded,
    weight: Array | None,
    workers: Workers,
    count: int,
    rounds: int,
) -> Assigner:
    """The way that suits about so many `rounds` with `count` centres."""
    if isinstance(points, Coded):
        return CodedAssigner(points, weight, workers)
    size, width = points.shape
    if size and compiled(kernels.advance, size, rounds * _seconds(size, width, count)):
        return Bounded.of(space, points, weight, workers)
    return Assigner(points, weight, workers)
