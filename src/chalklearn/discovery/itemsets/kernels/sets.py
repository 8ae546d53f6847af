"""Counting and closing itemsets. `bits[i]` has a bit for each basket that holds item i.

A set's cover is the AND of its items' bits. Sets come sorted, so each shares its first items with
the one before: `covers[d]` keeps the cover of the first d, and `covers[0]` is every basket.
"""

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.bitsets import count_bits, count_common, intersect
from chalklearn.table.intake import Array


@inlined
def _cover(bits: Array, sets: Array, row: int, depth: int, covers: Array) -> bool:
    """Brings `covers` up to date for the first `depth` items of a row. False if it was already."""
    same = 0
    while row and same < depth and sets[row, same] == sets[row - 1, same]:
        same += 1
    for place in range(same, depth):
        intersect(covers[place], bits[sets[row, place]], covers[place + 1])
    return same < depth or row == 0


@inlined
def _filled(cover: Array, places: Array, words: Array) -> int:
    """Lists the words that are not zero, with no branch to mispredict."""
    size = 0
    for at in range(len(cover)):
        places[unsigned(size)], words[unsigned(size)] = at, cover[at]
        size += 1 if cover[at] else 0
    return size


@Kernel
def count_sets(
    bits: Array,
    sets: Array,
    is_thin: Array,
    shifts: Array,
    covers: Array,
    places: Array,
    words: Array,
    counts: Array,
) -> None:
    """counts[r] = the number of baskets that hold all of `sets[r]`.

    Where `is_thin`, the set without its last item is in few baskets, and only the words that
    hold one of them are looked at. Only then may a bit of word w stand for 2^shifts[w] baskets.
    """
    depth, size = sets.shape[1] - 1, -1
    for row in range(len(sets)):
        if _cover(bits, sets, row, depth, covers):
            size = _filled(covers[depth], places, words) if is_thin[row] else -1
        last = bits[sets[row, depth]]
        if size < 0:
            counts[row] = count_common(covers[depth], last)
        else:
            total = 0
            for at in range(size):
                place = unsigned(places[at])
                total += count_bits(words[at] & last[place]) << (int(shifts[place]) & 63)
            counts[row] = total


@Kernel
def close_sets(
    bits: Array, sets: Array, covers: Array, places: Array, words: Array, closures: Array
) -> None:
    """closures[r, i] = whether item i is in every basket that holds all of `sets[r]`."""
    depth = sets.shape[1]
    for row in range(len(sets)):
        _cover(bits, sets, row, depth, covers)
        size = _filled(covers[depth], places, words)
        for item in range(len(bits)):
            at = 0
            while at < size and not words[at] & ~bits[item, unsigned(places[at])]:
                at += 1
            closures[row, item] = at == size
