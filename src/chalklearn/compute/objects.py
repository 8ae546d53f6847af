"""Reading Python's own lists from compiled code, through the stable C API.

Where the input is a million small objects, any pass over them in Python costs more than the work
that follows. An object is its address, `id(object)`, and must be kept alive by the caller. These
exist only in compiled code, and must stand between `take_lock` and `release_lock`, which hold the
GIL. A call that fails gives 0 for an object or −1 for a number, and `clear_error` must follow.
"""

from collections.abc import Callable
from typing import Any

_CALLS: list[tuple[Callable[..., int], str, str]] = []


def _declared(name: str, form: str) -> Callable[..., int]:
    """`form` has the result's type and then the arguments': pointer, size, int or void."""

    def call(*arguments: int) -> int:
        raise NotImplementedError(f"{name} is for compiled code.")

    _CALLS.append((call, name, form))
    return call


take_lock = _declared("PyGILState_Ensure", "i")
release_lock = _declared("PyGILState_Release", "vi")
clear_error = _declared("PyErr_Clear", "v")
list_length = _declared("PyList_Size", "sp")
list_item = _declared("PyList_GetItem", "pps")
dict_item = _declared("PyDict_GetItem", "ppp")  # sets no error
hash_of = _declared("PyObject_Hash", "sp")
compare_text = _declared("PyUnicode_Compare", "ipp")  # 0 if equal
whole_number = _declared("PyLong_AsSsize_t", "sp")


def register() -> None:
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils
    from numba.extending import lower_builtin, type_callable

    kinds = {"p": cgutils.voidptr_t, "s": cgutils.intp_t, "i": ir.IntType(32), "v": ir.VoidType()}

    def define(call: Any, name: str, form: str) -> None:
        def typer() -> Any:
            return types.intp

        typers = typer, lambda a: types.intp, lambda a, b: types.intp
        type_callable(call)(lambda _: typers[len(form) - 1])

        def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result, *wanted = (kinds[letter] for letter in form)
            function = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(result, wanted), name
            )
            given = [
                (builder.inttoptr if letter == "p" else builder.trunc)(
                    context.cast(builder, value, kind, types.intp), kinds[letter]
                )
                for value, kind, letter in zip(values, signature.args, form[1:], strict=True)
            ]
            answer = builder.call(function, given)
            if form[0] == "v":
                return cgutils.intp_t(0)
            return (builder.ptrtoint if form[0] == "p" else builder.sext)(answer, cgutils.intp_t)

        lower_builtin(call, types.VarArg(types.Any))(write)

    for each in _CALLS:
        define(*each)
