"""Working on several numbers at once, in a loop that reads the same in both tiers.

    count = width(x, len(x))
    for at in range(0, len(x), count):
        store(y, at, a * load(x, at, count) + load(y, at, count))

Compiled, `count` numbers fill 64 bytes of the processor's vector registers. In plain Python they
are the whole stretch, so the loop runs once, at NumPy's speed. Lanes take + - * / abs and
comparisons, with each other or with a number, and masks take & and |. Lanes of whole numbers take
+ - & |, comparisons and `…_pairs`. `where`, `larger`, `smaller` and `anywhere` take numbers too.

Arrays are contiguous and one-dimensional. Nothing checks their ends: a stretch must be a whole
number of steps long, which `padded` gives. Each lane is rounded as one number would be, so the
tiers agree to the bit, except in `fma`. No lane may be NaN in `larger`, `smaller` and their like.
"""

from typing import Any, TypeAlias

import numpy as np

Lanes: TypeAlias = Any
BYTES = 64


def padded(length: int, dtype: Any = np.float64) -> int:
    step = BYTES // np.dtype(dtype).itemsize
    return -(-length // step) * step


def width(array: Any, length: int) -> int:
    """How many of the array's numbers to take at a time, over a stretch of `length`."""
    return max(length, 1)


def load(array: Any, at: Any, count: int) -> Lanes:
    return array[at : at + count].copy()


def store(array: Any, at: Any, lanes: Lanes) -> None:
    array[at : at + len(lanes)] = lanes


def prefetch(array: Any, at: Any) -> None:
    """Asks for a place to be brought into the processor's cache. It may lie beyond the end."""


def spread(array: Any, value: Any) -> Lanes:
    """The value in every lane, in the array's type."""
    return array.dtype.type(value)


def places(array: Any, at: Any, count: int) -> Lanes:
    """at, at + 1, and so on, in the array's type."""
    return np.arange(at, at + count, dtype=array.dtype)


def fma(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """a·b + c, rounded once if the processor can. For estimates, where the last bit may differ."""
    return a * b + c


def add_pairs(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """c + a₀·b₀ + a₁·b₁, where each int32 lane of a and b holds two int16.

    That is twice as many products to an instruction as float32 gives, and none is rounded.
    """
    return c + (_pairs(a).astype(np.int32) * _pairs(b)).sum(axis=1, dtype=np.int32)


def smaller_pairs(a: Lanes, b: Lanes) -> Lanes:
    """(min(a₀, b₀), min(a₁, b₁)), for the same pairs of int16."""
    return np.minimum(*np.broadcast_arrays(_pairs(a), _pairs(b))).ravel().view(np.int32)


def _pairs(lanes: Lanes) -> Any:
    return np.atleast_1d(lanes).view(np.int16).reshape(-1, 2)


def anywhere(mask: Lanes) -> bool:
    return bool(mask.any() if isinstance(mask, np.ndarray) else mask)


def where(mask: Lanes, a: Lanes, b: Lanes) -> Lanes:
    return np.where(mask, a, b)


def larger(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def largest(lanes: Lanes) -> Any:
    return lanes.max()


def smallest(lanes: Lanes) -> Any:
    return lanes.min()


def bits(mask: Lanes) -> int:
    """The mask as a whole number, with lane 0 as its lowest bit."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def lowest_bit(number: int) -> int:
    """The place of the lowest bit that is set. `number & (number - 1)` clears it."""
    return (number & -number).bit_length() - 1


def power_of_two(shifted: Lanes) -> Lanes:
    """Moves each number's last bits into the place of its exponent. See powers.py."""
    whole = shifted.view(f"i{shifted.itemsize}")
    return (whole << np.finfo(shifted.dtype).nmant).view(shifted.dtype)
