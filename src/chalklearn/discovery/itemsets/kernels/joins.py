"""Apriori's join and prune: a candidate is kept only if each of its subsets is frequent."""

from typing import NamedTuple

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.table.intake import Array


class Known(NamedTuple):
    """The `items` and `subsets` of a level. Its rows from `firsts[p]` to `firsts[p + 1]` are
    those that add one last item to row p of the level below.
    """

    items: Array
    subsets: Array
    firsts: Array


@inlined
def _find(known: Known, prefix: int, last: int, guess: int) -> int:
    """The row that adds `last` to `prefix`, or −1. It is found by halving, unless it is `guess`."""
    low, high = known.firsts[unsigned(prefix)], known.firsts[unsigned(prefix + 1)]
    row, column = guess if low <= guess < high else low, unsigned(known.items.shape[1] - 1)
    while low < high:
        item = known.items[unsigned(row), column]
        if item == last:
            return row
        low, high = (row + 1, high) if item < last else (low, row)
        row = (low + high) >> 1
    return -1


@Kernel
def join_sets(
    known: Known,
    left: Array,
    right: Array,
    guesses: Array,
    items: Array,
    subsets: Array,
    lacking: Array,
) -> int:
    """Candidate c is row `left[c]` with the last item of row `right[c]`. It is pruned if its subset
    without item `lacking[c]` is not known. The others have −1 there, and fill the first rows of
    `items` and `subsets`. Returns how many those are.
    """
    size, alive = known.items.shape[1], 0
    for c in range(len(left)):
        row, out = unsigned(left[c]), unsigned(alive)
        last, lacking[c] = known.items[unsigned(right[c]), size - 1], -1
        for place in range(size - 1):
            found = _find(known, known.subsets[row, place], last, guesses[place])
            if found < 0:
                lacking[c] = place
                break
            subsets[out, place], guesses[place] = found, found + 1
        if lacking[c] < 0:
            for place in range(size):
                items[out, place] = known.items[row, place]
            items[out, size], subsets[out, size - 1], subsets[out, size] = last, right[c], left[c]
            alive += 1
    return alive
