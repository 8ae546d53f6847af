"""Sketches: float32 copies of rows, quick to compare and never farther apart than the rows are."""

import math
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from chalklearn.compute import Kernel, Workers
from chalklearn.neighbors.kernels.keeping import ROUNDING
from chalklearn.neighbors.kernels.layout import CATEGORY, COSINE, WITH_GAPS, Array, Lens, Space
from chalklearn.neighbors.kernels.preparing import EDGE, SLOTS, Recipe, draw_sketches, link_twins
from chalklearn.neighbors.metric import Metric

P = ParamSpec("P")
R = TypeVar("R")

SAMPLE = 256  # rows that place the centre and the unit
UNDERFLOW = 1e-12  # far above anything that underflow can add to a sketch's distance
CALL_CELLS = 2**18  # a call of a kernel that only copies


class Crew(Workers):
    """The threads and the tier of one search, whose kernels are compiled together or not at all."""

    def __init__(self, count: int, is_compiled: bool) -> None:
        super().__init__(count if is_compiled else 1)
        self.is_compiled = is_compiled

    def tier(self, kernel: Kernel[P, R]) -> Callable[P, R]:
        return kernel.tier(math.inf) if self.is_compiled else kernel.python

    def by_rows(self, work: Callable[[int, int], R], rows: int, columns: int) -> list[R]:
        """Calls `work(start, end)` on short stretches of rows, which begin at multiples of 64."""
        step = -(-CALL_CELLS // columns // 64) * 64
        return self.map(lambda start: work(start, min(start + step, rows)), range(0, rows, step))


class Sketcher:
    """Centres the rows on their median, and picks a unit in which most cells are near 1.

    Neither affects an answer. They decide how many digits a sketch keeps, so how well it screens.
    """

    def __init__(self, metric: Metric) -> None:
        self.metric, is_cosine = metric, metric.power == COSINE
        slots = np.minimum(metric.categories, SLOTS) * is_cosine
        source, slot = slots_of(np.maximum(slots, 1))
        slot[slots[source] == 0] = -1
        self.kinds = np.zeros(len(source), int)
        if not is_cosine:
            kinds = np.where(metric.has_gaps, WITH_GAPS, CATEGORY * metric.is_category)
            source = kinds.argsort(kind="stable")
            self.kinds = kinds[source]
        factor = np.ones(len(source)) if is_cosine else metric.factor[source]

        sample = np.sort(metric.rows[scattered(len(metric.rows), SAMPLE)][:, source], axis=0)
        middle = np.count_nonzero(~np.isnan(sample), axis=0) // 2
        centre = np.nan_to_num(sample[middle, np.arange(len(source))])
        centre[metric.is_category[source]] = 0
        sizes = np.abs(sample / 2 - centre / 2) * factor
        sizes = sizes[sizes > 0]
        typical = np.partition(sizes, len(sizes) // 2)[len(sizes) // 2] if len(sizes) else 1.0
        self.unit = 1.0 if is_cosine else 2.0 ** min(max(-math.frexp(typical)[1], -990), 990)
        is_direct = bool((source == np.arange(len(source))).all() and (slot < 0).all())
        self.recipe = Recipe(source, centre, np.minimum(factor * self.unit, 1e307), slot, is_direct)
        self.columns = len(source)
        self.categories = metric.categories[source] * (not is_cosine)  # of each of those columns

    def draw(self, rows: Array, crew: Crew) -> Array:
        sketches, draw = np.empty((len(rows), self.columns), np.float32), crew.tier(draw_sketches)
        crew.by_rows(lambda a, b: draw(rows[a:b], self.recipe, sketches[a:b]), *sketches.shape)
        return sketches

    def lens(self, space: Space) -> Lens:
        """Over s columns, ‖x‖ᵣ ≤ ‖x‖ₚ if r ≥ p, and otherwise ‖x‖ᵣ ≤ s^(1/r − 1/p) ‖x‖ₚ."""
        norm, source = quick_norm(space.power), self.recipe.source
        plain, whole = self.kinds.searchsorted([CATEGORY, WITH_GAPS]).tolist()
        is_cosine = space.power == COSINE
        cap = np.where(self.categories > 0, min(self.unit, EDGE), np.inf)
        gap = np.minimum(space.gap[source] * self.unit, EDGE).astype(np.float32)
        widening = 1.0 if is_cosine else self.columns ** max(1 / norm - 1 / space.power, 0.0)
        return Lens(plain, whole, cap.astype(np.float32), gap, self.unit, norm, widening)


def margins(sketches: Array) -> tuple[Array, Array]:
    """What rounding can add to the distance from each query, however small; and which have gaps.

    Each cell is off by at most 2⁻²⁴ of itself, and a row near the query has cells of the query's
    size. The part that grows with the distance is in `reach`.
    """
    sizes = np.einsum("ij->i", np.abs(sketches), dtype=np.float64)
    has_gaps = np.isnan(sizes)
    sizes[has_gaps] = np.nansum(np.abs(sketches[has_gaps]), axis=1)
    return 2 * ROUNDING * sizes + UNDERFLOW, has_gaps


def aligned_zeros(count: int, dtype: type) -> Array:
    """Beginning at a multiple of 64 bytes, so that no load of lanes straddles two cache lines."""
    size = np.dtype(dtype).itemsize
    room: Array = np.zeros(count + 64 // size, dtype)
    return room[-room.ctypes.data % 64 // size :][:count]


def slots_of(widths: Array) -> tuple[Array, Array]:
    """If column j becomes widths[j] columns: the source of each, and its place among them."""
    source = np.repeat(np.arange(len(widths)), widths)
    return source, np.arange(len(source)) - source.searchsorted(source)


def quick_norm(power: float) -> float:
    """Of the norms that need no `pow`, the one that is most like the model's own."""
    return 2.0 if power == COSINE or 1.4 < power < 5 else 1.0 if power < 2 else math.inf


def find_twins(rows: Array, crew: Crew) -> tuple[Array, Array]:
    """For each row the next that equals it, and the rows that are the first of their kind.

    A random sample of 4√n rows has a pair of twins if there are enough to slow a search down.
    If it has none, none are looked for.
    """
    count, words = len(rows), rows.view(np.int32)
    sample = np.unique(np.random.default_rng(0).integers(0, count, 4 * math.isqrt(count)))
    if len(np.unique(rows[sample].view(f"V{rows[0].nbytes}"))) == len(sample):
        return np.empty(0, np.int32), np.arange(count, dtype=np.int32)
    table = np.full(1 << (count * 3 // 2).bit_length(), -1, np.int32)
    twins, link, step = np.empty(count, np.int32), crew.tier(link_twins), CALL_CELLS
    for start in reversed(range(0, count, step)):
        link(words, start, min(start + step, count), table, twins)
    is_first = np.zeros(count + 1, bool)
    is_first[table] = True  # an empty place, −1, marks the spare cell
    return twins, np.flatnonzero(is_first[:-1]).astype(np.int32)


def scattered(count: int, most: int | None = None) -> Array:
    """`range(count)` in an order whose every beginning is spread evenly over the whole.

    The steps are the golden section of the count, and share no factor with it.
    """
    step = max(round(count * 0.6180339887), 1)
    while math.gcd(step, count) > 1:
        step += 1
    return np.arange(count if most is None else min(count, most)) * step % count
