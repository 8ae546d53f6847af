"""Brute force in blocks: every row is screened for every query, and no distance matrix is kept.

Rows are taken in a scattered order. In a sorted table each row would be nearer than the last, and
all of them would pass the screen.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from chalklearn.neighbors.kernels.layout import LANES, QUICK_POWERS, TILE, Array, Lens, Search
from chalklearn.neighbors.kernels.preparing import lay_tiles
from chalklearn.neighbors.kernels.products import GROUP, Grid, Plan, levels, multiply, round_to_grid
from chalklearn.neighbors.kernels.screening import sweep
from chalklearn.neighbors.sketching import Crew, aligned_zeros, scattered, slots_of

BLOCK = 128  # queries that share each load of rows from memory
CALL_CELLS = 3 * 10**8  # few enough for a short call, even if every row passes the screen
SLOTS = 8  # the most columns of the grid for one column of categories
SAMPLE = 1_000  # rows that place the edge of the grid
OUTSIDE, MOST_OUTSIDE = 1.2, 0.04  # times the edge; the share of queries that may be so far out

# (first query, number of queries, start, end) → the number of rows that passed the screen
Block = Callable[[int, int, int, int], int]


class Brute:
    def __init__(self, rows: Array) -> None:
        self.order = rows[scattered(len(rows))]

    def search(self, search: Search, crew: Crew, advance: Callable[[float], None]) -> int:
        """Fills `search.found`, and returns the number of exact distances that it took."""
        (queries, columns), count = search.sketches.shape, len(self.order)
        blocks = -(-queries // (crew.count * BLOCK)) * crew.count  # as many for each thread
        block = -(-queries // (blocks * GROUP)) * GROUP
        is_quick = search.space.power in QUICK_POWERS
        step = -(-CALL_CELLS // (block * (columns + 8) * (1 if is_quick else 32)) // TILE) * TILE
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
    """Products in int16, two or three times as quick: for sums over rows with no gaps."""

    def __init__(
        self, sketches: Array, rows: Array, lens: Lens, categories: Array, crew: Crew
    ) -> None:
        """`categories` counts those of each of the sketch's columns."""
        super().__init__(rows)
        source, slot = slots_of(grid_widths(categories))
        period = np.minimum(categories, SLOTS)[source]
        # A mismatch differs in two columns of the grid; or in the one, if there are two categories.
        height = np.where(period > 0, lens.cap[source], 0.0) / np.where(period > 2, 2, 1) ** (
            1 / lens.norm
        )
        sample = np.abs(sketches[self.order[:SAMPLE], : lens.plain]).max(axis=1, initial=0)
        usual = np.sort(sample)[len(sample) * 99 // 100]  # so that an outlier costs no digits
        edge = levels(len(source))
        steps = edge / max(1.1 * float(usual), float(height.max()), 1e-6)
        self.plan = Plan(source, period, slot, height, steps, edge)
        self.grid = self._on_grid(sketches, self.order, lens, LANES, crew)

    def covers(self, search: Search) -> bool:
        """Whether few queries lie beyond the grid. For one that does, most rows pass the screen."""
        cells = search.sketches[:: len(search.sketches) // SAMPLE + 1, : search.lens.plain]
        is_outside = np.abs(cells) > OUTSIDE * self.plan.edge / self.plan.steps
        return bool(np.count_nonzero(is_outside.any(axis=1)) <= MOST_OUTSIDE * len(cells) + 4)

    def _screen(self, search: Search, crew: Crew) -> Block:
        every = np.arange(len(search.sketches), dtype=np.int32)
        queries = self._on_grid(search.sketches, every, search.lens, GROUP, crew)
        run = partial(crew.tier(multiply), search, self.grid, self.order, queries)
        return lambda first, size, start, end: run(
            first, np.empty(size + -size % GROUP, np.int32), start, end
        )

    def _on_grid(self, sketches: Array, order: Array, lens: Lens, size: int, crew: Crew) -> Grid:
        """In panels of `size` rows."""
        columns, count = len(self.plan.source), -(-len(order) // size)
        pairs = aligned_zeros(count * ((columns + 1) // 2) * size, np.int32)
        panels = pairs.view(np.int16).reshape(count, -1, size, 2)
        halves, run = aligned_zeros(count * size, np.int32), crew.tier(round_to_grid)

        def fill(start: int, end: int) -> float:
            return run(
                sketches, order[start:end], lens, self.plan, panels[start // size :], halves[start:]
            )

        # The sketch's own rounding is under a hundredth of a step in each column.
        moved = max(crew.by_rows(fill, len(order), columns))
        blur = moved ** (1 / lens.norm) + 0.01 * columns ** (1 / lens.norm)
        return Grid(pairs, halves, columns, self.plan.steps, float(blur))


def grid_widths(categories: Array) -> Array:
    """How many of the grid's columns each column takes, given its number of categories."""
    return np.where(categories > 2, np.minimum(categories, SLOTS), 1)
