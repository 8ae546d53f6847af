"""Counting and closing itemsets. `bits[i]` has a bit for each basket that holds item i.

A set's cover is the AND of its items' bits. Sets come sorted, so each shares its first items with
the one before, and the covers of those are kept.
"""

from typing import NamedTuple

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.bitsets import count_bits, count_common, intersect
from chalklearn.table.intake import Array


class Covers(NamedTuple):
    """Row d is the cover of a set's first d items, so row 0 is every basket.

    It is `whole`, or thin: just its `sizes[d]` `words` that are not zero, and their `places`.
    """

    whole: Array
    words: Array
    places: Array
    sizes: Array


@inlined
def _shared(sets: Array, row: int, depth: int) -> int:
    """How many of its first `depth` items a row has in common with the one before."""
    same = 0
    while row and same < depth and sets[row, same] == sets[row - 1, same]:
        same += 1
    return same


@inlined
def _narrow(covers: Covers, depth: int, item: Array) -> None:
    """The next thin cover. Every word is written, so that there is no branch to mispredict."""
    words, places, size = covers.words, covers.places, 0
    for at in range(covers.sizes[depth]):
        place = places[depth, at]
        word = words[depth, at] & item[unsigned(place)]
        words[depth + 1, unsigned(size)], places[depth + 1, unsigned(size)] = word, place
        size += 1 if word else 0
    covers.sizes[depth + 1] = size


@Kernel
def count_sets(
    bits: Array, sets: Array, is_thin: Array, shifts: Array, covers: Covers, counts: Array
) -> None:
    """counts[r] = the number of baskets that hold all of `sets[r]`.

    Where `is_thin`, the set without its last item is in few baskets, and only the words that
    hold one of them are looked at. Only then may a bit of word w stand for 2^shifts[w] baskets.
    """
    depth, whole, thin = sets.shape[1] - 1, 0, 0  # the last two: how deep each kind is up to date
    for row in range(len(sets)):
        same, last = _shared(sets, row, depth), bits[sets[row, depth]]
        whole, thin = min(whole, same), min(thin, same)
        if is_thin[row]:
            for step in range(thin, depth):
                _narrow(covers, step, bits[sets[row, step]])
            words, places, thin, total = covers.words[depth], covers.places[depth], depth, 0
            for at in range(covers.sizes[depth]):
                place = unsigned(places[at])
                total += count_bits(words[at] & last[place]) << (int(shifts[place]) & 63)
            counts[row] = total
        else:
            for step in range(whole, depth):
                intersect(covers.whole[step], bits[sets[row, step]], covers.whole[step + 1])
            counts[row], whole = count_common(covers.whole[depth], last), depth


@Kernel
def close_sets(bits: Array, sets: Array, covers: Covers, closures: Array) -> None:
    """closures[r, i] = whether item i is in every basket that holds all of `sets[r]`."""
    depth = sets.shape[1]
    for row in range(len(sets)):
        for step in range(_shared(sets, row, depth), depth):
            _narrow(covers, step, bits[sets[row, step]])
        words, places, size = covers.words[depth], covers.places[depth], covers.sizes[depth]
        for item in range(len(bits)):
            at = 0
            while at < size and not words[at] & ~bits[item, unsigned(places[at])]:
                at += 1
            closures[row, item] = at == size
