"""Matrix products inside kernels. Numba's own `np.dot` needs the memory manager that they lack."""

from typing import Any

import numpy as np


def multiply(a: Any, b: Any, out: Any, keep: float) -> None:
    """out = a @ b + keep·out, where `keep` is 0 or 1.

    All three are float32, or all float64, and none is empty. `a` and `out` are in C order, and
    `b` in either. Both tiers make the same call to SciPy's BLAS, so they agree to the bit.
    """
    from scipy.linalg import blas

    # BLAS reads by columns, so it sees each matrix turned, and is asked for bᵀaᵀ.
    gemm, gemv = (blas.sgemm, blas.sgemv) if a.itemsize == 4 else (blas.dgemm, blas.dgemv)
    if b.shape[1] == 1:
        gemv(1.0, a.T, b[:, 0], keep, out[:, 0], trans=1, overwrite_y=True)
    elif b.flags.c_contiguous:
        gemm(1.0, b.T, a.T, keep, out.T, overwrite_c=True)
    else:
        gemm(1.0, b, a.T, keep, out.T, trans_a=1, overwrite_c=True)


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
        if a.layout + out.layout != "CC" or b.layout == "A" or not a.dtype == b.dtype == out.dtype:
            return None
        letter, real = ("s", np.float32) if a.dtype == types.float32 else ("d", np.float64)
        gemm, gemv = fortran(f"{letter}gemm"), fortran(f"{letter}gemv")
        plain, turned, by_rows = np.uint8(ord("N")), np.uint8(ord("T")), b.layout == "C"

        def call(a, b, out, keep):  # type: ignore[no-untyped-def]
            rows, inner, columns = np.int32(len(a)), np.int32(len(b)), np.int32(b.shape[1])
            one, kept, step = real(1), real(keep), np.int32(1)
            if columns == 1:
                gemv((turned, inner, rows, one, a, inner, b, step, kept, out, step))
            else:
                form, stride = (plain, columns) if by_rows else (turned, inner)
                sizes = (form, plain, columns, rows, inner)
                gemm((*sizes, one, b, stride, a, inner, kept, out, columns))

        return call
