"""Stage 4, rules: the best rule for each set of columns, on the mined rows.

Every rule with one or two conditions on the coarse bins is counted, so a pair of columns is found
even if neither matters alone. The best are then refined.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chalklearn.language import say
from chalklearn.progress import progress
from chalklearn.symbolic.rules.conditions import ABOVE, AT_MOST, EQUAL, Test, Tests
from chalklearn.table.intake import Array
from chalklearn.workflow.discovering.ground import LEAST_ROWS, Ground
from chalklearn.workflow.discovering.refining import lengthened, refined
from chalklearn.workflow.discovering.tallies import Bits, Count, Tally, least_z, news

MOST_LEVELS = 25  # of a column of categories: the commonest
MOST_PAIRED = 330  # conditions that are tried in pairs
WORK = 1.5e11  # rows × conditions³ / 2: a few seconds of matrix products
MOST_KEPT = 150  # rules of one condition, and as many of two
OFF_TARGET = 0.5  # the weight of a finding that is not about the target


class Search(NamedTuple):
    """`links[a, b]` is the φ of the best rule between two columns, or 0 if it may be chance."""

    rules: list[Tests]
    tried: int
    links: Array


class _Items:
    """The tests of some columns, then one more for each column: that it has no gap."""

    def __init__(self, tests: dict[int, list[Test]], bits: Bits, work: float) -> None:
        self.tests = [test for own in tests.values() for test in own]
        self.columns = np.array([test.column for test in self.tests])
        self.ends = np.cumsum([0, *map(len, tests.values())])
        self.known = len(self.tests) + np.repeat(np.arange(len(tests)), np.diff(self.ends))
        packed = np.array([*map(bits.of, self.tests), *map(bits.known, tests)])
        rows = min(len(bits.matrix), max(5_000, int(work)))
        flags = np.unpackbits(packed.view(np.uint8), axis=1, count=rows)
        self.flags = np.ascontiguousarray(flags.T, np.float32)

    def best(self, worth: Array, first: int = 0) -> Array:
        """The most for each pair of columns. The rows of `worth` begin at item `first`."""
        starts = self.ends[:-1]
        by_row = np.maximum.reduceat(worth, starts[starts >= first] - first, axis=0)
        return np.maximum.reduceat(by_row, starts, axis=1)


def search(ground: Ground) -> Search:
    bits, count = Bits(ground.matrix[ground.mined]), len(ground.names)
    tests = {j: own for j in range(count) if (own := _tests(ground, j, bits))}
    if len(tests) < 2:
        return Search([], 0, np.zeros((count, count)))
    size = sum(map(len, tests.values()))
    singles, links = _singles(ground, _Items(tests, bits, WORK / size**2 / 4))
    paired = _worth_pairing(tests, links, ground.target)
    width = sum(map(len, paired.values()))
    pairs = _pairs(ground, _Items(paired, bits, 2 * WORK / width**3)) if len(paired) > 2 else []
    found: dict[frozenset[int], Tests] = {}
    every = [test for own in tests.values() for test in own]
    for rule in (*singles, *pairs):
        found[frozenset(test.column for test in rule)] = refined(ground, bits, rule)
    for rule in pairs[:20]:
        if longer := lengthened(ground, bits, rule, every):
            found.setdefault(frozenset(test.column for test in longer), longer)
    return Search(list(found.values()), size**2 + width**3 // 2 * (len(paired) > 2), links)


def _tests(ground: Ground, j: int, bits: Bits) -> list[Test]:
    if not ground.schema.columns[j].categories:
        return [Test(j, sign, cut) for cut in ground.cuts(j) for sign in (AT_MOST, ABOVE)]
    cells = bits.matrix[:, j]
    counts = np.bincount(cells[~np.isnan(cells)].astype(int))
    common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    return [Test(j, EQUAL, float(code)) for code in common if counts[code] >= LEAST_ROWS]


def _weights(ground: Ground, items: _Items) -> tuple[Array, Array]:
    """Of each item as a condition and as an outcome. The target is never a condition."""
    counts = items.flags.sum(axis=0)
    rarity = news(counts[: len(items.tests)] / np.maximum(counts[items.known], 1))
    if ground.target is None:
        return np.ones(len(rarity)), rarity
    is_target = items.columns == ground.target
    return 1.0 - is_target, rarity * np.where(is_target, 1.0, OFF_TARGET)


def _singles(ground: Ground, items: _Items) -> tuple[list[Tests], Array]:
    size, known = len(items.tests), items.known
    both = (items.flags.T @ items.flags).astype(float)
    everyone = Count(both[np.ix_(known, known)], both[known, :size])
    tally = Tally(everyone, Count(both[:size, known], both[:size, :size]), [everyone])
    z = tally.z() * (items.columns[:, None] != items.columns)
    strength = tally.strength()
    columns, links = items.columns[items.ends[:-1]], np.zeros((len(ground.names),) * 2)
    links[np.ix_(columns, columns)] = items.best(strength * (z > least_z(size**2) + 2))
    # φ is the same both ways round. Rather a word as the condition, and the rarer outcome.
    is_word = np.array([test.sign == EQUAL for test in items.tests])
    taste = 1e-3 * is_word[:, None] + 1e-6 * tally.own.hits / np.maximum(tally.own.rows, 1)
    taste -= 1e-5 * tally.own.hits / np.maximum(everyone.rows, 1)
    worth = (strength + taste) * (z > least_z(size**2)) * np.outer(*_weights(ground, items))
    found = [(value, (items.tests[i], items.tests[k])) for value, i, k in _winners(items, worth)]
    return _best(found), links


def _winners(items: _Items, worth: Array, first: int = 0) -> Iterator[tuple[float, int, int]]:
    """The best cell of each of the best blocks."""
    best, starts = items.best(worth, first), items.ends[items.ends >= first]
    for place in np.argsort(-best, axis=None, kind="stable")[: 2 * MOST_KEPT]:
        a, b = divmod(int(place), best.shape[1])
        if best[a, b] <= 0:
            return
        block = worth[starts[a] - first : starts[a + 1] - first, items.ends[b] : items.ends[b + 1]]
        i, k = divmod(int(block.argmax()), block.shape[1])
        yield float(best[a, b]), starts[a] + i, items.ends[b] + k


def _best(found: Sequence[tuple[float, Tests]]) -> list[Tests]:
    """One rule for each set of columns."""
    chosen: dict[frozenset[int], Tests] = {}
    for _, rule in sorted(found, key=lambda pair: -pair[0]):
        chosen.setdefault(frozenset(test.column for test in rule), rule)
    return list(chosen.values())[:MOST_KEPT]


def _worth_pairing(
    tests: dict[int, list[Test]], links: Array, target: int | None
) -> dict[int, list[Test]]:
    """In a wide table: the target, and the columns that say most about it or about another."""
    interest = links.max(axis=1) if target is None else links[target] + links.max(axis=1) / 10
    order = sorted(tests, key=lambda j: (j != target, -interest[j]))
    fits = np.cumsum([len(tests[j]) for j in order]) <= MOST_PAIRED
    return {j: tests[j] for j in sorted(np.array(order)[fits].tolist())}


def _pairs(ground: Ground, items: _Items) -> list[Tests]:
    """For a first condition, one matrix product counts every second one with every outcome."""
    size, known, flags, found = len(items.tests), items.known, items.flags, []
    as_condition, as_outcome = _weights(ground, items)
    bar, whole = least_z(size**3 / 2), (flags.T @ flags).astype(float)
    for start, later in pairwise(items.ends[:-1]):
        progress(say("workflow.kdd_mining_rules"), 1 - (1 - start / size) ** 2)
        if not as_condition[start]:
            continue
        has = flags[:, known[start]] > 0
        wide = whole if has.all() else (flags[has].T @ flags[has]).astype(float)
        second = known[later:]
        everyone = Count(wide[np.ix_(second, known)], wide[second, :size])
        without_first = Count(wide[later:size, known], wide[later:size, :size])
        is_third = (items.columns[later:, None] != items.columns) & (
            items.columns != items.columns[start]
        )
        weights = np.outer(as_condition[later:], as_outcome) * is_third
        worths = []
        for i in range(start, later):
            rows = flags[flags[:, i] > 0]
            part = (rows[:, later:].T @ rows).astype(float)
            own = Count(part[: size - later, known], part[: size - later, :size])
            without_second = Count(part[np.ix_(second - later, known)], part[second - later, :size])
            tally = Tally(everyone, own, [without_first, without_second])
            worths.append(tally.strength() * (tally.z() > bar) * weights)
        firsts = np.argmax(worths, axis=0)
        for value, j, k in _winners(items, np.max(worths, axis=0), later):
            found.append(
                (value, tuple(items.tests[n] for n in (start + firsts[j - later, k], j, k)))
            )
    progress(say("workflow.kdd_mining_rules"), 1)
    return _best(found)
