"""Giving each item of Python's lists a number. With many baskets, this is most of the work."""

import operator
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from chalklearn.discovery.itemsets.kernels.baskets import number_lists
from chalklearn.language import ChalkError
from chalklearn.table.intake import Array

PLAIN = {list, tuple, set, frozenset}
PER_ITEM = 2e-7  # seconds in plain Python
RECENT = 2**15  # items that the kernel remembers
BASKETS_AT_ONCE = 2**15


def is_gap(value: Any) -> bool:
    is_plain = isinstance(value, str | int | list)
    return not is_plain and str(value) in ("None", "nan", "<NA>", "NaT")


def listed(basket: Any) -> Collection[Any]:
    if type(basket) in PLAIN:
        return basket
    if isinstance(basket, np.ndarray) and basket.ndim:
        return basket.tolist()
    if isinstance(basket, dict):  # item → quantity
        return [item for item, amount in basket.items() if amount]
    if isinstance(basket, Iterable) and not isinstance(basket, str | bytes | np.ndarray):
        return list(basket)
    if is_gap(basket):
        return []
    raise ChalkError("discovery.items_not_baskets", value=str(basket)[:60])


def numbered(lists: list[Any]) -> tuple[Array, Array, list[Any]]:
    """Each basket's length, the numbers of all their items, and the item behind each number."""
    numbers: dict[Any, int] = defaultdict(count().__next__)
    sample = [basket for basket in lists[:: len(lists) // 100 + 1] if type(basket) in PLAIN]
    size = len(lists) * sum(map(len, sample)) // max(1, len(sample))
    if size and number_lists.expect(size * PER_ITEM):
        is_whole = all(type(item) is int for basket in sample for item in basket)
        if not all(type(basket) is list for basket in sample):
            lists = [list(listed(basket)) for basket in lists]
        return *_compiled(lists, numbers, size, is_whole), list(numbers)
    return *_plain(lists, numbers), list(numbers)


def _plain(lists: list[Any], numbers: dict[Any, int]) -> tuple[Array, Array]:
    lists = lists if set(map(type, lists)) <= PLAIN else [*map(listed, lists)]
    flat: list[Any] = reduce(operator.iadd, lists, [])
    try:
        codes = np.fromiter(map(numbers.__getitem__, flat), np.int32, len(flat))
    except TypeError:
        odd = next((item for item in flat if item.__hash__ is None), "")
        raise ChalkError("discovery.items_nested", item=str(odd)[:60]) from None
    return np.fromiter(map(len, lists), np.int64, len(lists)), codes


def _compiled(
    lists: list[Any], numbers: dict[Any, int], size: int, is_whole: bool
) -> tuple[Array, Array]:
    """The kernel takes the baskets of known items, and hands any other back. While those come
    thick, Python takes ever more at a time.
    """
    job, recent = number_lists.tier(0), np.zeros((RECENT, 3), np.intp)
    starts, codes = np.zeros(len(lists) + 1, np.int64), np.empty(size + size // 4, np.int32)
    at, stride = 0, 16
    while at < len(lists):
        begun, last = at, min(at + BASKETS_AT_ONCE, len(lists))
        at = job(id(lists), at, last, id(numbers), is_whole, recent, starts, codes)
        if at < last:
            stride = min(2 * stride, BASKETS_AT_ONCE) if at - begun < 16 else max(1, stride // 2)
            lengths, own = _plain(lists[at : at + stride], numbers)
            start, end = starts[at], starts[at] + len(own)
            if end > len(codes):
                codes = np.concatenate([codes[:start], np.empty(end + len(own), np.int32)])
            codes[start:end] = own
            starts[at + 1 : at + 1 + len(lengths)] = start + np.cumsum(lengths)
            at += len(lengths)
    return np.diff(starts), codes[: starts[-1]]
