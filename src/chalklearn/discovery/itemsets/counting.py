"""The frequent items' baskets as bits, and the questions that Apriori asks of them."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from chalklearn.compute import Workers
from chalklearn.discovery.itemsets.baskets import Baskets
from chalklearn.discovery.itemsets.kernels.baskets import (
    QUEUED,
    count_items,
    count_pairs,
    count_repeats,
    set_bits,
)
from chalklearn.discovery.itemsets.kernels.sets import Covers, close_sets, count_sets
from chalklearn.language import ChalkError
from chalklearn.table.intake import Array

MOST_GIGABYTES = 2
MOST_CELLS = 2**24  # of a table of pairs or of closures, at one time
FOLDING = 5  # equal baskets are counted together if each stands so many times, on average
MOST_TABLES = 4  # each thread that tallies pairs has its own
WORDS_AT_ONCE = 2**22  # a few milliseconds, between chances to report progress or to stop
FEW_WORDS = 2**19  # not worth handing to another thread
FEW_ITEMS, FEW_BASKETS = 30, 1_000  # up to here, items are joined in order of name, as in a book
# Seconds in plain Python.
PER_ITEM, PER_PAIR, PER_SET, PER_WORD = 6e-7, 8e-7, 6e-6, 3e-9


def item_counts(baskets: Baskets) -> Array:
    counts, last_seen = np.zeros(len(baskets.names), np.int64), np.full(len(baskets.names), -1)
    count_items.tier(len(baskets.codes) * PER_ITEM)(
        baskets.starts, baskets.codes, last_seen, counts
    )
    return counts


def natural(name: Any) -> Any:
    """A key that sorts I2 before I10."""
    if not isinstance(name, str):
        return name
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name


def folded(baskets: Baskets) -> tuple[Array, Array]:
    """The basket behind each bit, or −1; and for each word, log₂ of how many baskets a bit is.

    The rows of an ordinary table repeat. One that stands 13 times gets three bits, in words that
    count 8, 4 and 1.
    """
    total, most = len(baskets), len(baskets) // FOLDING
    parts = [np.arange(total)]
    if total > FEW_BASKETS:
        slots, weights = np.zeros(4 << most.bit_length(), np.int32), np.zeros(total, np.int32)
        job = count_repeats.tier(len(baskets.codes) * PER_ITEM)
        if job(baskets.starts, baskets.codes, slots, weights, most) <= most:
            firsts = np.flatnonzero(weights > 0)
            weights = weights[firsts]
            powers = range(int(weights.max()).bit_length())
            parts = [firsts.compress(weights & (1 << power) > 0) for power in powers]
    parts = [np.append(part, np.full(-len(part) % 64, -1)) for part in parts]
    shifts = np.repeat(np.arange(len(parts), dtype=np.uint8), [len(part) // 64 for part in parts])
    return np.concatenate(parts), shifts


class Counter:
    """Items are known by rank. Rarest first keeps the joins few and the covers thin."""

    def __init__(self, baskets: Baskets, counts: Array, least: int, workers: Workers) -> None:
        self._baskets, self._workers = baskets, workers
        frequent = np.flatnonzero(counts >= least).tolist()
        by_name = np.array(sorted(frequent, key=lambda at: natural(baskets.names[at])), np.intp)
        self.is_rarest_first = len(frequent) > FEW_ITEMS or len(baskets) > FEW_BASKETS
        # Rank → the item's place in order of name; and → its number in the baskets.
        self.spots = np.argsort(counts[by_name] * self.is_rarest_first, kind="stable")
        self.items = by_name[self.spots]
        self.names = [baskets.names[at] for at in by_name]
        self._ranks = np.full(len(counts), -1, np.int32)
        self._ranks[self.items] = np.arange(len(frequent))
        self._order, self._shifts = folded(baskets)
        self._words, self._is_folded = len(self._shifts), bool(self._shifts.any())
        self._everyone = np.packbits(self._order >= 0, bitorder="little").view("<u8")
        self._kept = counts[self.items].sum() / len(baskets.codes)

    @cached_property
    def bits(self) -> Array:
        baskets, total = self._baskets, len(self._baskets)
        if len(self.items) * self._words * 8 > MOST_GIGABYTES * 2**30:
            raise ChalkError(
                "discovery.items_memory", items=len(self.items), total=total, limit=MOST_GIGABYTES
            )
        bits = np.zeros((len(self.items), self._words), np.uint64)
        job = set_bits.tier(len(baskets.codes) * PER_ITEM)

        def fill(words: tuple[int, int]) -> None:
            first, last = (64 * word for word in words)
            job(baskets.starts, baskets.codes, self._ranks, self._order, bits, first, last)

        self._workers.map(fill, self._workers.shares(self._words))
        return bits

    @cached_property
    def _pairs_met(self) -> float:
        sizes = np.diff(self._baskets.starts)
        return float(sizes @ sizes * self._kept**2) / 2

    def is_sparse(self) -> bool:
        """Whether to tally the pairs that occur. One costs about as much as four words."""
        return 4 * self._pairs_met < len(self.items) ** 2 / 2 * (self._words + 100)

    def pair_tables(self) -> Iterator[tuple[int, Array]]:
        """(low, table), where `table[a − low, b]` counts the baskets with the items a < b."""
        size = len(self.items)
        step = max(1, MOST_CELLS // size)
        for low in range(0, size, step):
            yield low, self._pair_table(low, min(step, size - low))

    def _pair_table(self, low: int, rows: int) -> Array:
        size, baskets = len(self.items), self._baskets
        job = count_pairs.tier(self._pairs_met * PER_PAIR + len(baskets.codes) * PER_SET)
        threads = min(self._workers.count, MOST_TABLES) if job.is_compiled else 1
        cells = (rows + 1) * size
        tables: list[tuple[Array, Array]] = [
            (np.zeros(cells, np.uint8), np.zeros(cells, np.int32)) for _ in range(threads)
        ]
        parts = max(threads, int(self._pairs_met) // (8 * WORDS_AT_ONCE))

        def tally(part: int) -> None:
            first, last = (len(baskets) * at // parts for at in (part, part + 1))
            room, table = np.full((3, size + 2 * QUEUED), -1, np.int32), tables.pop()
            starts = baskets.starts[first : last + 1]
            job(starts, baskets.codes, self._ranks, low, size, *table, room)
            tables.append(table)

        with Workers(threads) as workers:
            workers.map(tally, range(parts))
        total = tables[0][1]
        for part in (tables[0][0], *chain(*tables[1:])):
            total += part
        return total.reshape(-1, size)[:rows]

    def count(self, sets: Array, before: Array) -> Array:
        """The baskets that hold each set. `before` is that count without the set's last item."""
        counts = np.empty(len(sets), np.int64)
        if not len(sets):
            return counts
        bits, per_word = self.bits, PER_PAIR if self._is_folded else PER_WORD
        job = count_sets.tier(len(sets) * (PER_SET + self._words * per_word))
        is_thin = (2 * before < self._words) & job.is_compiled | self._is_folded

        def run(part: slice) -> None:
            job(bits, sets[part], is_thin[part], self._shifts, self._room(sets), counts[part])

        self._each(run, len(sets), self._words + 16, job.is_compiled)
        return counts

    def closures(self, sets: Array) -> Array:
        """For each set and item, whether the item is in all of the set's baskets."""
        bits, closures = self.bits, np.empty((len(sets), len(self.items)), bool)
        cost = len(self.items) + self._words * (sets.shape[1] + 1)
        job = close_sets.tier(len(sets) * cost * PER_ITEM)

        def run(part: slice) -> None:
            job(bits, sets[part], self._room(sets), closures[part])

        self._each(run, len(sets), cost, job.is_compiled)
        return closures

    def _room(self, sets: Array) -> Covers:
        shape = sets.shape[1] + 1, self._words
        (whole, words), places = np.empty((2, *shape), np.uint64), np.empty(shape, np.int32)
        whole[0], words[0], places[0] = self._everyone, self._everyone, np.arange(self._words)
        return Covers(whole, words, places, np.full(shape[0], self._words))

    def _each(self, run: Any, length: int, cost: int, in_threads: bool) -> None:
        share = max(length // (2 * self._workers.count) + 1, FEW_WORDS // cost)
        step = max(1, min(share, WORDS_AT_ONCE // cost))
        parts = [slice(at, at + step) for at in range(0, length, step)]
        if in_threads:
            self._workers.map(run, parts)
        else:
            for part in parts:
                run(part)
