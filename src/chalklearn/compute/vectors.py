"""What each operation of lanes.py is when compiled: an instruction on one of LLVM's vectors.

LLVM cuts a vector to fit whatever registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin as lower
from numba.extending import models, register_model
from numba.extending import type_callable as typed

from chalklearn.compute import lanes

ARITHMETIC = {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv, operator.itruediv),
    "and_": (operator.and_, operator.iand),
    "or_": (operator.or_, operator.ior),
}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
}
INDEX = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Vector({element}, {count})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        element = manager.lookup(kind.element).get_value_type()
        vector = ir.VectorType(element, kind.count)
        super().__init__(manager, kind, vector)  # type: ignore[no-untyped-call]


def _of(array: Any) -> Vector | None:
    if isinstance(array, types.Array) and array.ndim == 1 and array.layout == "C":
        return Vector(array.dtype, lanes.BYTES * 8 // array.dtype.bitwidth)
    return None


def _common(*kinds: Any) -> Vector | None:
    """The one vector type among numbers and vectors."""
    found = {kind for kind in kinds if not isinstance(kind, types.Number)}
    return found.pop() if len(found) == 1 and isinstance(next(iter(found)), Vector) else None


def _either(*kinds: Any) -> Any:
    """The same; or among numbers alone, the float that holds them all."""
    if all(isinstance(kind, types.Number) for kind in kinds):
        return types.float32 if set(kinds) == {types.float32} else types.float64
    return _common(*kinds)


def _mask(kind: Vector | None) -> Vector | None:
    return kind and Vector(types.boolean, kind.count)


class Writer:
    """Writes one call. `values` are its arguments, and `kinds` their Numba types."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = signature.args, signature.return_type

    def vector(self, place: int, kind: Any) -> Any:
        """An argument, spread over the lanes if it is a number."""
        if isinstance(self.kinds[place], Vector):
            return self.values[place]
        element = getattr(kind, "element", kind)
        value = self.context.cast(self.builder, self.values[place], self.kinds[place], element)
        if kind == element:
            return value
        empty = self.context.get_value_type(kind)(ir.Undefined)
        return self.shuffled(self.builder.insert_element(empty, value, INDEX(0)), [0] * kind.count)

    def vectors(self, first: int = 0) -> list[Any]:
        kind = _either(*self.kinds[first:])
        return [self.vector(place, kind) for place in range(first, len(self.values))]

    def shuffled(self, vector: Any, order: Any) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(INDEX, len(order))(order))

    def address(self) -> Any:
        array = self.context.make_array(self.kinds[0])(self.context, self.builder, self.values[0])
        at = self.context.cast(self.builder, self.values[1], self.kinds[1], types.intp)
        vector = self.context.get_value_type(_of(self.kinds[0]))
        return self.builder.bitcast(self.builder.gep(array.data, [at]), vector.as_pointer())

    def intrinsic(self, name: str) -> Any:
        vectors, kind = self.vectors(), self.result
        form = ir.FunctionType(vectors[0].type, [vector.type for vector in vectors])
        name = f"llvm.{name}.v{kind.count}f{kind.element.bitwidth}"
        function = cgutils.get_or_insert_function(self.builder.module, form, name)
        return self.builder.call(function, vectors)

    def compare(self, sign: str, a: Any, b: Any) -> Any:
        is_whole = isinstance(getattr(a.type, "element", a.type), ir.IntType)
        return (self.builder.icmp_signed if is_whole else self.builder.fcmp_ordered)(sign, a, b)

    def pick(self, sign: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.compare(sign, a, b), a, b)

    def add_pairs(self) -> Any:
        """LLVM knows this pattern as one instruction: pmaddwd on x86."""
        *factors, total = self.vectors()
        count = 2 * total.type.count
        products = self.builder.mul(
            *(self.builder.sext(half, ir.VectorType(INDEX, count)) for half in self.halves(factors))
        )
        pairs = (self.shuffled(products, list(range(first, count, 2))) for first in (0, 1))
        return self.builder.add(self.builder.add(*pairs), total)

    def smaller_pairs(self) -> Any:
        vectors = self.vectors()
        return self.builder.bitcast(self.pick("<", *self.halves(vectors)), vectors[0].type)

    def halves(self, vectors: Any) -> list[Any]:
        kind = ir.VectorType(ir.IntType(16), 2 * vectors[0].type.count)
        return [self.builder.bitcast(vector, kind) for vector in vectors]

    def anywhere(self) -> Any:
        is_mask = isinstance(self.kinds[0], Vector)
        return cgutils.is_not_null(self.builder, self.bits()) if is_mask else self.values[0]

    def extreme(self, sign: str) -> Any:
        vector = self.values[0]
        while half := vector.type.count // 2:
            halves = (self.shuffled(vector, list(range(at, at + half))) for at in (0, half))
            vector = self.pick(sign, *halves)
        return self.builder.extract_element(vector, INDEX(0))

    def prefetch(self) -> None:
        address = self.builder.bitcast(self.address(), cgutils.voidptr_t)
        form = ir.FunctionType(ir.VoidType(), [address.type, INDEX, INDEX, INDEX])
        function = cgutils.get_or_insert_function(self.builder.module, form, "llvm.prefetch.p0")
        self.builder.call(function, [address, INDEX(0), INDEX(2), INDEX(1)])  # data, to be read

    def places(self) -> Any:
        steps = self.context.get_value_type(self.result)(list(range(self.result.count)))
        return self.builder.fadd(self.vector(1, self.result), steps)

    def bits(self) -> Any:
        whole = self.builder.bitcast(self.values[0], ir.IntType(self.kinds[0].count))
        return self.builder.zext(whole, ir.IntType(64))

    def power_of_two(self) -> Any:
        (vector,), size = self.values, self.result.element.bitwidth
        whole = ir.VectorType(ir.IntType(size), vector.type.count)
        places = whole([{32: 23, 64: 52}[size]] * whole.count)
        moved = self.builder.shl(self.builder.bitcast(vector, whole), places)
        return self.builder.bitcast(moved, vector.type)


def _define(function: Any, result: Callable[..., Any], write: Callable[[Writer], Any]) -> None:
    """`result` takes the arguments' types, and gives None for any that are not for us."""
    typed(function)(lambda _: result)

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = write(Writer(context, builder, signature, values))
        return context.get_dummy_value() if signature.return_type is types.none else value

    if function.__module__ == lanes.__name__:
        lower(function, types.VarArg(types.Any))(lowered)
    elif result.__code__.co_argcount == 1:
        lower(function, Vector)(lowered)
    else:
        for pair in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower(function, *pair)(lowered)


def _define_operators() -> None:
    def arithmetic(name: str) -> Callable[[Writer], Any]:
        def write(w: Writer) -> Any:
            is_float = isinstance(w.result.element, types.Float)
            return getattr(w.builder, name if is_float else name.removeprefix("f"))(*w.vectors())

        return write

    def comparison(sign: str) -> Callable[[Writer], Any]:
        return lambda w: w.compare(sign, *w.vectors())

    for name, functions in ARITHMETIC.items():
        for function in functions:
            _define(function, lambda a, b: _common(a, b), arithmetic(name))
    for sign, function in COMPARISONS.items():
        _define(function, lambda a, b: _mask(_common(a, b)), comparison(sign))
    _define(operator.neg, lambda a: _common(a), lambda w: w.builder.fneg(*w.values))
    _define(abs, lambda a: _common(a), lambda w: w.intrinsic("fabs"))


def register() -> None:
    _define_operators()
    _define(
        lanes.width,
        lambda array, length: _of(array) and types.intp,
        lambda w: w.context.get_constant(types.intp, lanes.BYTES * 8 // w.kinds[0].dtype.bitwidth),
    )
    _define(
        lanes.load,
        lambda array, at, count: _of(array),
        lambda w: w.builder.load(w.address(), align=1),
    )
    _define(
        lanes.store,
        lambda array, at, values: types.none if _of(array) == values else None,
        lambda w: w.builder.store(w.values[2], w.address(), align=1),
    )
    _define(lanes.prefetch, lambda array, at: _of(array) and types.none, Writer.prefetch)
    _define(lanes.spread, lambda array, value: _of(array), lambda w: w.vector(1, w.result))
    _define(lanes.places, lambda array, at, count: _of(array), Writer.places)
    _define(lanes.fma, lambda a, b, c: _common(a, b, c), lambda w: w.intrinsic("fmuladd"))
    _define(
        lanes.where,
        lambda mask, a, b: _either(a, b),
        lambda w: w.builder.select(w.values[0], *w.vectors(1)),
    )
    _define(lanes.larger, lambda a, b: _either(a, b), lambda w: w.pick(">", *w.vectors()))
    _define(lanes.smaller, lambda a, b: _either(a, b), lambda w: w.pick("<", *w.vectors()))
    _define(lanes.root, lambda a: _common(a), lambda w: w.intrinsic("sqrt"))
    _define(lanes.largest, lambda values: values.element, lambda w: w.extreme(">"))
    _define(lanes.smallest, lambda values: values.element, lambda w: w.extreme("<"))
    _define(lanes.add_pairs, lambda a, b, c: _common(a, b, c), Writer.add_pairs)
    _define(lanes.smaller_pairs, lambda a, b: _common(a, b), Writer.smaller_pairs)
    _define(lanes.anywhere, lambda mask: types.boolean, Writer.anywhere)
    _define(lanes.bits, lambda mask: types.int64, Writer.bits)
    _define(
        lanes.lowest_bit,
        lambda number: number,
        lambda w: w.builder.cttz(w.values[0], cgutils.true_bit),
    )
    _define(lanes.power_of_two, lambda shifted: shifted, Writer.power_of_two)
