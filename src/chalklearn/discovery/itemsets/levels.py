"""Apriori: the frequent sets of k items come from those of k − 1, by joining, pruning and counting.

For closed sets it is A-Close. A set that has the same count as one of
its subsets is in the same baskets, so it is not extended. Those that remain are generators, and
each closed set is what the baskets of some generator have in common.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from math import comb
from typing import NamedTuple

import numpy as np

from chalklearn.discovery.itemsets.counting import Counter
from chalklearn.discovery.itemsets.kernels.joins import Known, join_sets
from chalklearn.discovery.itemsets.settings import Limits
from chalklearn.language import ChalkError, Message, say
from chalklearn.progress import progress
from chalklearn.table.intake import Array

RECORDED = 2_000  # the first candidates of each level are kept for the working
JOINS_AT_ONCE = 2**17
JOINS_PER_SET = 500  # of the budget
PER_SUBSET = 1.5e-6  # seconds in plain Python


class OverBudget(ChalkError):
    """The thresholds let through more than was allowed for."""


class Trail(NamedTuple):
    """Candidates. A pruned one has a count of −1, and lacks the subset without item `lacking`."""

    items: Array
    lacking: Array
    counts: Array


@dataclass
class Level:
    """Sets of one size, as sorted rows of ascending ranks.

    `subsets[r, p]` is where row r without its item p stands in the level below.
    """

    items: Array
    subsets: Array
    counts: Array
    joined: int = 0
    counted: int = 0
    frequent: int = 0  # more than the rows, where only generators are kept
    trail: Trail | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def size(self) -> int:
        return self.items.shape[1]

    @cached_property
    def firsts(self) -> Array:
        """For each row of the level below, where the sets that begin with it start; and the end."""
        return np.bincount(self.subsets[:, -1] + 1, minlength=self.subsets.max() + 2).cumsum()

    def keys(self) -> Array:
        return key(self.subsets[:, -1], self.items[:, -1])


def key(prefix: Array, last: Array) -> Array:
    """One ascending number for each set: the row of all but its last item, then that item."""
    return prefix.astype(np.int64) << 32 | last


def climb(counter: Counter, counts: Array, total: int, least: int, limits: Limits) -> list[Level]:
    """Level k is at index k. The last is empty, unless `max_length` ended the search."""
    nothing = np.empty((1, 0), np.int32)
    levels = [Level(nothing, nothing, np.array([total])), _singles(counter, counts, total, limits)]
    while True:
        _check_budget(levels, least, limits)
        if len(levels[-1]) < 2 or levels[-1].size == limits.max_length:
            return levels
        room = limits.max_sets - sum(map(len, levels[1:]))
        levels.append(_next(levels[-1], counter, least, limits, room))


def _singles(counter: Counter, counts: Array, total: int, limits: Limits) -> Level:
    own = counts[counter.items]
    ranks = np.arange(len(own), dtype=np.int32)
    if limits.closed:  # of items that are always together, one generates all that the others would
        firsts = {sha256(counter.bits[rank]).digest(): rank for rank in ranks[own < total][::-1]}
        ranks = np.array(sorted(firsts.values()), np.int32)
    subsets = np.zeros((len(ranks), 1), np.int32)
    return Level(ranks[:, None], subsets, own[ranks], len(counts), len(counts), len(own))


class _Batch(NamedTuple):
    """Candidates that were counted, and how many were. Rare ones may be left out of the arrays."""

    items: Array
    subsets: Array
    counts: Array
    counted: int
    done: float


def _next(below: Level, counter: Counter, least: int, limits: Limits, room: int) -> Level:
    prefixes = below.subsets[:, -1]
    partners = below.firsts[1:].take(prefixes) - np.arange(1, len(below) + 1)
    joined, size = int(partners.sum()), below.size + 1
    is_tallied = size == 2 and counter.is_sparse()
    if joined > JOINS_PER_SET * limits.max_sets and not is_tallied:
        raise _too_many(say("discovery.items_joins", count=joined, size=size), least, limits)
    trails: list[Trail] = []
    batches = (_tallied if is_tallied else _intersected)(below, partners, counter, least, trails)
    kept, counted, frequent = [], 0, 0
    for batch in batches:
        keep = batch.counts >= least
        counted, frequent = counted + batch.counted, frequent + int(keep.sum())
        if limits.closed:
            keep &= batch.counts < below.counts[batch.subsets].min(axis=1)
        rows = np.flatnonzero(keep)
        kept.append([part.take(rows, axis=0) for part in batch[:3]])
        if (room := room - len(rows)) < 0:
            raise _too_many(say("discovery.items_reached", size=size), least, limits)
        progress(say("discovery.items_counting", size=size), batch.done)
    items, subsets, counts = map(np.concatenate, zip(*kept, strict=True))
    trail = Trail(*map(np.concatenate, zip(*trails, strict=True)))
    return Level(items, subsets, counts, joined, counted, frequent, trail)


def _joins(partners: Array, most: int) -> Iterator[tuple[Array, Array, float]]:
    """Pairs of rows that differ only in their last item, about `most` at a time."""
    ends, first = np.cumsum(partners), 0
    while first < len(partners):
        begun = ends[first] - partners[first]
        last = max(first + 1, int(ends.searchsorted(begun + most, "right")))
        rows, each = np.arange(first, last), partners[first:last]
        offsets = np.repeat(rows + 1 - (ends[first:last] - each), each)
        done = (ends[last - 1] + 1) / (ends[-1] + 1)
        yield np.repeat(rows, each), np.arange(begun, ends[last - 1]) + offsets, done
        first = last


def _united(below: Level, left: Array, right: Array) -> Array:
    return np.column_stack([below.items.take(left, axis=0), below.items[right, -1]])


def _intersected(
    below: Level, partners: Array, counter: Counter, least: int, trails: list[Trail]
) -> Iterator[_Batch]:
    known = Known(below.items, np.ascontiguousarray(below.subsets), below.firsts)
    for left, right, done in _joins(partners, JOINS_AT_ONCE):
        items, subsets = np.empty((2, len(left), below.size + 1), np.int32)
        lacking, job = np.empty(len(left), np.int64), join_sets.tier(items.size * PER_SUBSET)
        alive = job(known, left, right, np.zeros(below.size, np.int64), items, subsets, lacking)
        items, subsets = items[:alive], subsets[:alive]
        counts = counter.count(items, below.counts[subsets[:, -1]])
        if most := RECORDED - sum(len(trail.items) for trail in trails):
            lacking = lacking[:most].copy()
            every, counted = np.full(len(lacking), -1), np.flatnonzero(lacking < 0)
            every[counted] = counts[: len(counted)]
            trails.append(Trail(_united(below, left[:most], right[:most]), lacking, every))
        yield _Batch(items, subsets, counts, alive, done)


def _tallied(
    below: Level, partners: Array, counter: Counter, least: int, trails: list[Trail]
) -> Iterator[_Batch]:
    """The pairs, all counted in a pass over the baskets. None can be pruned."""
    ranks, size = below.items[:, 0], len(counter.items)
    rows = np.full(size, -1, np.int32)
    rows[ranks] = np.arange(len(ranks))
    first = _united(below, *next(_joins(partners, RECORDED))[:2])[:RECORDED]
    trails.append(trail := Trail(first, np.full(len(first), -1), np.zeros(len(first), np.int64)))
    for low, table in counter.pair_tables():
        high = low + len(table)
        here = (low <= first[:, 0]) & (first[:, 0] < high)
        trail.counts[here] = table[first[here, 0] - low, first[here, 1]]
        pairs = np.column_stack(np.divmod(np.flatnonzero(table >= least) + low * size, size))
        pairs = pairs[(rows[pairs] >= 0).all(axis=1)].astype(np.int32)
        counts = table[pairs[:, 0] - low, pairs[:, 1]].astype(np.int64)
        counted = int(partners[(low <= ranks) & (ranks < high)].sum())
        yield _Batch(pairs, rows[pairs[:, ::-1]], counts, counted, high / size)


def _check_budget(levels: list[Level], least: int, limits: Limits) -> None:
    """Items that are in all of a set's baskets make one long frequent set with it, and all the
    subsets of that are frequent. So most hopeless searches are known for such at once.
    """
    below, level = levels[-2:]
    if len(level) > limits.max_sets:
        raise _too_many(say("discovery.items_reached", size=level.size), least, limits)
    is_alike = below.counts.take(level.subsets) == level.counts[:, None]
    alike = level.subsets.compress(is_alike.ravel())
    longest = below.size + int(np.bincount(alike).max()) if len(alike) else 0
    sizes = range(1, min(longest, limits.max_length or longest, 64) + 1)
    if sum(comb(longest, size) for size in sizes) > limits.max_sets:
        raise _too_many(say("discovery.items_long_set", size=longest), least, limits)


def _too_many(cause: Message, least: int, limits: Limits) -> OverBudget:
    advice = say("discovery.items_fewer" if limits.closed else "discovery.items_fewer_or_closed")
    return OverBudget(
        "discovery.items_budget", least=least, limit=limits.max_sets, cause=cause, advice=advice
    )
