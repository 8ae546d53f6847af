"""Brute force in blocks: every row is screened for every query, and no distance matrix is kept.

Rows are taken in a scattered order. In a sorted table each row would be nearer than the last, and
all of them would pass the screen.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from chalklearn.neighbors.kernels.layout import LANES, QUICK_POWERS, TILE, Array, Search
from chalklearn.neighbors.kernels.preparing import lay_tiles
from chalklearn.neighbors.kernels.products import GROUP, Grid, levels, multiply, round_to_grid
from chalklearn.neighbors.kernels.screening import sweep
from chalklearn.neighbors.sketching import Crew, aligned_zeros, scattered

BLOCK = 128  # queries that share each load of rows from memory
CALL_CELLS = 3 * 10**8  # few enough for a short call, even if every row passes the screen
SAMPLE = 1_000  # rows that place the edge of the grid

# (first query, number of queries, start, end) → the number of rows that passed the screen
Block = Callable[[int, int, int, int], int]


class Brute:
    def __init__(self, rows: Array) -> None:
        self.order = rows[scattered(len(rows))]

    def search(self, search: Search, crew: Crew, advance: Callable[[float], None]) -> int:
        """Fills `search.found`, and returns the number of exact distances that it took."""
        (queries, columns), count = search.sketches.shape, len(self.order)
        block = min(BLOCK, -(-queries // (crew.count * GROUP)) * GROUP)
        is_quick = search.space.power in QUICK_POWERS
        step = -(-CALL_CELLS // (block * (columns + 8) * (1 if is_quick else 16)) // TILE) * TILE
        screen = self._screen(search, crew)

        def answer(first: int) -> int:
            size, offers = min(block, queries - first), 0
            for start in range(0, count, step):
                if not crew.stopped:
                    end = min(start + step, count)
                    offers += screen(first, size, start, end)
                    advance(size * (end - start) / count)
            return offers

        return sum(crew.map(answer, range(0, queries, block)))

    def _screen(self, search: Search, crew: Crew) -> Block:
        raise NotImplementedError


class Tiles(Brute):
    """Differences in float32: for any distance, with categories and gaps."""

    def __init__(self, sketches: Array, rows: Array, crew: Crew) -> None:
        super().__init__(rows)
        self.cells = aligned_zeros(len(rows) * sketches.shape[1] + TILE, np.float32)
        lay = partial(crew.tier(lay_tiles), sketches, self.order)
        crew.by_rows(lambda start, end: lay(start, end, self.cells), len(rows), sketches.shape[1])

    def _screen(self, search: Search, crew: Crew) -> Block:
        run = partial(crew.tier(sweep), search, self.cells, self.order)
        return lambda first, size, start, end: run(first, first + size, start, end)


class Products(Brute):
    """Products in int16, two or three times as quick: for sums over plain numbers."""

    def __init__(self, sketches: Array, rows: Array, norm: float, crew: Crew) -> None:
        super().__init__(rows)
        sizes = np.sort(np.abs(sketches[self.order[:SAMPLE]]).max(axis=1))
        edge = 1.5 * float(sizes[len(sizes) * 99 // 100])  # so that an outlier costs no digits
        steps = levels(sketches.shape[1]) / max(edge, 1e-6)
        self.grid = _on_grid(sketches, self.order, norm, steps, LANES, crew)

    def _screen(self, search: Search, crew: Crew) -> Block:
        every = np.arange(len(search.sketches), dtype=np.int32)
        queries = _on_grid(search.sketches, every, search.lens.norm, self.grid.steps, GROUP, crew)
        run = partial(crew.tier(multiply), search, self.grid, self.order, queries)
        return lambda first, size, start, end: run(
            first, np.empty(size + -size % GROUP, np.int32), start, end
        )


def _on_grid(
    sketches: Array, order: Array, norm: float, steps: float, size: int, crew: Crew
) -> Grid:
    """In panels of `size` rows."""
    columns, count = sketches.shape[1], -(-len(order) // size)
    pairs = aligned_zeros(count * ((columns + 1) // 2) * size, np.int32)
    panels = pairs.view(np.int16).reshape(count, -1, size, 2)
    halves, run = aligned_zeros(count * size, np.int32), crew.tier(round_to_grid)

    def fill(start: int, end: int) -> None:
        edge = levels(columns)
        run(sketches, order[start:end], norm, steps, edge, panels[start // size :], halves[start:])

    crew.by_rows(fill, len(order), columns)
    return Grid(pairs, halves, steps)
