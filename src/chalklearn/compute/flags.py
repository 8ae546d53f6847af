"""From flags to the places where they are set, inside a kernel."""

from typing import Any

from chalklearn.compute.lanes import bits, load, lowest_bit, width
from chalklearn.compute.tiers import inlined, unsigned


@inlined
def flagged(flags: Any, size: int, offset: int, out: Any) -> int:
    """Lists the places whose flags are set, plus `offset`, and returns their count.

    Listing them in the loop that tests them would make each test wait for the one before.
    `flags` is int16, and `padded`.
    """
    found, count = 0, width(flags, size)
    for at in range(0, size, count):
        mask = bits(load(flags, at, count) > 0)
        while mask and at + lowest_bit(mask) < size:
            out[unsigned(found)] = offset + at + lowest_bit(mask)
            found, mask = found + 1, mask & (mask - 1)
    return found
