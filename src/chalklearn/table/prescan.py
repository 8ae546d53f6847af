"""One quick pass over a large text file, for what rules out the fastest ways to parse it."""

from typing import IO, NamedTuple

_BLOCK = 2**17  # bytes; small enough to stay in the processor's cache


class Prescan(NamedTuple):
    """`quotes`: the file has a quotation mark or an apostrophe. `zeros`: it may have a code such
    as `007`, which would leave no trace once read as a number."""

    quotes: bool
    zeros: bool


def prescan(file: IO[bytes], separator: str, seek_zeros: bool) -> Prescan:
    quotes = zeros = False
    overlap = b"\n"
    while block := file.read(_BLOCK):
        quotes = quotes or b'"' in block or b"'" in block
        if seek_zeros and not zeros:
            zeros = _has_leading_zero(overlap + block, separator)
            overlap = block[-2:]
    return Prescan(quotes, zeros)


def _has_leading_zero(block: bytes, separator: str) -> bool:
    """Whether a zero at the start of a cell is followed by a digit."""
    import numpy as np

    codes = np.frombuffer(block, np.uint8)
    before, zero, after = codes[:-2], codes[1:-1], codes[2:]
    # Line ends, tabs, spaces, quotes and the comma all come before "-" in ASCII.
    starts = before < ord("-")
    if separator >= "-":
        starts |= before == ord(separator)
    # Unsigned bytes wrap around, so one comparison finds the ten digits.
    return bool((starts & (zero == ord("0")) & (after - ord("0") < 10)).any())
