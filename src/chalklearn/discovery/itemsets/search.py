"""One search for frequent sets, with all that it found on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from chalklearn.compute import Workers, count_threads
from chalklearn.discovery.itemsets.baskets import Baskets
from chalklearn.discovery.itemsets.counting import MOST_CELLS, Counter, item_counts
from chalklearn.discovery.itemsets.levels import RECORDED, Level, OverBudget, climb, key
from chalklearn.discovery.itemsets.settings import Limits, counts_to_try, least_count
from chalklearn.language import Message, say
from chalklearn.progress import progress
from chalklearn.table.intake import Array

FIRST_BASKETS = 10
MANY_ITEMS = 50_000  # in all baskets; with fewer, threads are not worth starting


class Sets(NamedTuple):
    """Sets of one size, as rows of ranks."""

    items: Array
    counts: Array


@dataclass(frozen=True)
class Search:
    """The item of rank r is `names[spots[r]]`. `every_item` and `item_counts` have the rare too.

    `closures` pairs the first generators with the closed sets that they gave.
    """

    total: int
    least: int
    limits: Limits
    levels: Sequence[Level]
    sets: Sequence[Sets]
    closures: Sequence[tuple[Array, Array, int]]
    names: pl.Series
    spots: Array
    is_rarest_first: bool
    every_item: Sequence[Any]
    item_counts: Array
    first_baskets: Sequence[Sequence[Any]]
    notes: Sequence[Message]
    is_chosen: bool = False

    def __len__(self) -> int:
        return sum(len(sets.counts) for sets in self.sets)

    def lists(self, items: Array) -> pl.Series:
        """Rows of ranks as lists of names, each in order of name."""
        if not items.size:
            return pl.Series([], dtype=pl.List(self.names.dtype))
        spots = np.sort(self.spots.take(items), axis=1)
        return self.names[spots.ravel()].reshape(items.shape).cast(pl.List(self.names.dtype))

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The smaller sets first, and among those of a size the commoner."""
        lists, ordered = [], []
        for items, counts in self.sets:
            # With its row in the low bits, a plain sort keeps ties in order, and is quicker.
            order = np.sort(key(-counts, np.arange(len(counts)))) & (2**32 - 1)
            lists.append(self.lists(items.take(order, axis=0)))
            ordered.append(counts[order])
        counts = np.concatenate(ordered)
        sizes = np.array([sets.items.shape[1] for sets in self.sets], np.int64)
        columns = {
            "itemset": pl.concat(lists),
            "size": sizes.repeat([len(part) for part in ordered]),
            "count": counts,
            "support": counts / self.total,
        }
        return pl.DataFrame(columns)


def search(
    baskets: Baskets,
    min_support: Any,
    limits: Limits,
    n_jobs: int | None,
    is_enough: Callable[[Search], bool],
) -> Search:
    """With no `min_support`, it is lowered until the search `is_enough` or would be over budget."""
    is_chosen = min_support is None
    tried = counts_to_try(len(baskets)) if is_chosen else [least_count(min_support, len(baskets))]
    counts, found = item_counts(baskets), None
    is_large = len(baskets.codes) > MANY_ITEMS or n_jobs is not None
    with Workers(count_threads(n_jobs) if is_large else 1) as workers:
        for least in tried:
            try:
                lower = _search(baskets, counts, least, limits, workers)
                if is_chosen and is_enough(lower):
                    return replace(lower, is_chosen=True)
            except OverBudget:
                if found is None or not len(found):
                    raise
                break
            found = lower
    assert found is not None
    return replace(found, is_chosen=is_chosen)


def _search(
    baskets: Baskets, counts: Array, least: int, limits: Limits, workers: Workers
) -> Search:
    counter = Counter(baskets, counts, least, workers)
    levels = climb(counter, counts, len(baskets), least, limits)
    sets = [Sets(level.items, level.counts) for level in levels[1:]]
    closures: list[tuple[Array, Array, int]] = []
    if limits.closed and len(counter.items):
        sets, closures = _closed(levels, counter, limits)
    kind = pl.String if isinstance(baskets.names[0], str) else pl.Int64
    starts = baskets.starts[: FIRST_BASKETS + 1]
    first = np.split(baskets.codes[: starts[-1]], starts[1:-1])
    return Search(
        *(len(baskets), least, limits, levels, sets, closures),
        names=pl.Series(counter.names, dtype=kind),
        spots=counter.spots.astype(np.uint32),
        is_rarest_first=counter.is_rarest_first,
        every_item=baskets.names,
        item_counts=counts,
        first_baskets=[[baskets.names[at] for at in dict.fromkeys(codes)] for codes in first],
        notes=[*baskets.notes, *baskets.notices],
    )


def _closed(
    levels: Sequence[Level], counter: Counter, limits: Limits
) -> tuple[list[Sets], list[tuple[Array, Array, int]]]:
    """The closure of each generator. Several generators may have the same one."""
    by_size: dict[int, list[Array]] = {1: [np.empty((0, 2), np.int64)]}
    shown: list[tuple[Array, Array, int]] = []
    step, done = max(1, min(2**16, MOST_CELLS // len(counter.items))), 0
    for level in levels:
        for at in range(0, len(level), step):
            items, counts = level.items[at : at + step], level.counts[at : at + step]
            closures = counter.closures(items)
            for row in range(min(len(items), RECORDED - len(shown))):
                shown.append((items[row], np.flatnonzero(closures[row]), int(counts[row])))
            sizes = np.count_nonzero(closures, axis=1)
            for size in np.unique(sizes).tolist():
                if 0 < size <= (limits.max_length or size):
                    rows = sizes == size
                    members = np.flatnonzero(closures[rows]).reshape(-1, size) % closures.shape[1]
                    by_size.setdefault(size, []).append(np.column_stack([members, counts[rows]]))
            done += len(items)
            progress(say("discovery.items_closing"), done / sum(map(len, levels)))
    distinct = (_distinct(np.concatenate(by_size[size])) for size in sorted(by_size))
    return [Sets(rows[:, :-1], rows[:, -1]) for rows in distinct], shown


def _distinct(rows: Array) -> Array:
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]
