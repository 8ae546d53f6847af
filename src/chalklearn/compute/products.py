"""Matrix products inside kernels. Numba's own `np.dot` needs the memory manager that they lack."""

from functools import cache
from typing import Any

import numpy as np


def multiply(a: Any, b: Any, out: Any, keep: float) -> None:
    """out = a @ b + keep·out, where `keep` is 0 or 1.

    All three are float32, or all float64, and none is empty. `out` is in C order, and the others
    in either. Both tiers make the same call to SciPy's BLAS, so they agree to the bit.
    """
    # BLAS reads by columns, so it sees each matrix turned, and is asked for bᵀaᵀ.
    gemm, gemv = _routines(a.itemsize)
    left, turn = (a.T, 0) if a.flags.c_contiguous else (a, 1)
    if b.shape[1] == 1:
        gemv(1.0, left, b[:, 0], keep, out[:, 0], trans=1 - turn, overwrite_y=True)
    elif b.flags.c_contiguous:
        gemm(1.0, b.T, left, keep, out.T, trans_b=turn, overwrite_c=True)
    else:
        gemm(1.0, b, left, keep, out.T, trans_a=1, trans_b=turn, overwrite_c=True)


@cache
def _routines(itemsize: int) -> tuple[Any, Any]:
    from scipy.linalg import blas

    return (blas.sgemm, blas.sgemv) if itemsize == 4 else (blas.dgemm, blas.dgemv)


def register(options: Any) -> None:
    from llvmlite import binding, ir
    from numba import types
    from numba.core import cgutils
    from numba.extending import get_cython_function_address, intrinsic, overload

    for name in ("sgemm", "dgemm", "sgemv", "dgemv"):
        address = get_cython_function_address("scipy.linalg.cython_blas", name)
        binding.add_symbol(f"chalklearn_{name}", address)

    def fortran(name: str) -> Any:
        """A routine that takes a tuple of numbers and arrays, each by its address."""

        def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            addresses, items = [], cgutils.unpack_tuple(builder, values[0])
            for kind, value in zip(signature.args[0], items, strict=True):
                if isinstance(kind, types.Array):
                    address = context.make_array(kind)(context, builder, value).data
                else:
                    address = cgutils.alloca_once_value(builder, value)
                addresses.append(builder.bitcast(address, cgutils.voidptr_t))
            form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(addresses))
            routine = cgutils.get_or_insert_function(builder.module, form, f"chalklearn_{name}")
            builder.call(routine, addresses)
            return context.get_dummy_value()

        return intrinsic(lambda _, arguments: (types.none(arguments), write))

    @overload(multiply, jit_options=options, strict=False)
    def compiled(a: Any, b: Any, out: Any, keep: Any) -> Any:
        if out.layout != "C" or "A" in a.layout + b.layout or not a.dtype == b.dtype == out.dtype:
            return None
        letter, real = ("s", np.float32) if a.dtype == types.float32 else ("d", np.float64)
        gemm, gemv = fortran(f"{letter}gemm"), fortran(f"{letter}gemv")
        plain, turned = np.uint8(ord("N")), np.uint8(ord("T"))
        a_by_rows, b_by_rows = a.layout == "C", b.layout == "C"

        def call(a, b, out, keep):  # type: ignore[no-untyped-def]
            rows, inner, columns = np.int32(len(a)), np.int32(len(b)), np.int32(b.shape[1])
            one, kept, step = real(1), real(keep), np.int32(1)
            by_rows = a_by_rows or rows == 1 or inner == 1
            a_form, a_stride = (plain, inner) if by_rows else (turned, rows)
            if columns == 1:
                form, other = (turned, rows) if by_rows else (plain, inner)
                gemv((form, a_stride, other, one, a, a_stride, b, step, kept, out, step))
            else:
                form, stride = (plain, columns) if b_by_rows else (turned, inner)
                sizes = (form, a_form, columns, rows, inner)
                gemm((*sizes, one, b, stride, a, a_stride, kept, out, columns))

        return call
