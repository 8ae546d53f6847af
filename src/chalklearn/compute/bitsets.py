"""Sets of rows as bits, 64 to a uint64 word.

In plain Python each operation is one pass of NumPy. Compiled, it is a loop on the processor's own
instruction for counting bits, which LLVM turns into vector code.
"""

from typing import Any

import numpy as np


def count_bits(word: Any) -> int:
    return int(word).bit_count()


def count_common(a: Any, b: Any) -> int:
    """How many bits are set in both arrays."""
    return int(np.bitwise_count(a & b).sum())


def intersect(a: Any, b: Any, out: Any) -> None:
    np.bitwise_and(a, b, out=out)


def register(options: Any) -> None:
    from numba import types
    from numba.extending import intrinsic, overload

    def popcount(_: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(*values)

    ones: Any = intrinsic(popcount)

    def common(a, b):  # type: ignore[no-untyped-def]
        total = 0
        for at in range(len(a)):
            total += ones(a[at] & b[at])
        return total

    def both(a, b, out):  # type: ignore[no-untyped-def]
        for at in range(len(a)):
            out[at] = a[at] & b[at]

    overload(count_bits, jit_options=options)(lambda word: lambda word: ones(word))
    overload(count_common, jit_options=options)(lambda a, b: common)
    overload(intersect, jit_options=options)(lambda a, b, out: both)
