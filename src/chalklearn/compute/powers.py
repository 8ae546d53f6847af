"""2ˣ on lanes. NumPy's and the C library's exponentials take one number at a time."""

from typing import Any

import numpy as np

from chalklearn.compute.lanes import Lanes, larger
from chalklearn.compute.tiers import inlined

# Polynomials through 2ʳ at 0 and at the Chebyshev points of −½ ≤ r ≤ ½, from the constant upward.
SINGLE = (1.0, 0.6931471805599453, 0.2402234903802036, 0.05550381013796457)
SINGLE_HIGH = (0.009666368515385448, 0.0013381302537320797)
DOUBLE = (1.0, 0.6931471805599462, 0.24022650695910075, 0.05550410866465167)
DOUBLE_MIDDLE = (
    0.009618129107618665,
    0.0013333558200794592,
    0.00015403530424776529,
    1.5252672924850737e-05,
)
DOUBLE_HIGH = (1.3215451633221434e-06, 1.0205905413765595e-07, 7.070977866508139e-09)
# Adding this rounds to a whole number, and leaves it in the last bits as an exponent is written.
SINGLE_WHOLE, DOUBLE_WHOLE = 1.5 * 2**23 + 127, 1.5 * 2**52 + 1023


@inlined
def exp2(x: Lanes, is_single: bool) -> Lanes:
    """2ˣ for x < 100, to 3 parts in 10⁷ in float32 and 1 part in 10¹⁵ in float64.

    With x = n + r, 2ˣ = 2ⁿ·2ʳ. The polynomial's terms are added in pairs, so that few wait for
    each other. The result stops falling at 2⁻⁶⁰ or 2⁻⁵⁰⁰, which keeps its products clear of
    subnormal numbers: some processors take a hundred times longer over those.
    """
    x, whole = (
        larger(x, -60.0 if is_single else -500.0),
        SINGLE_WHOLE if is_single else DOUBLE_WHOLE,
    )
    shifted = x + whole
    r = x - (shifted - whole)
    r2 = r * r
    r4 = r2 * r2
    if is_single:
        near = _cubic(SINGLE, r, r2) + r4 * (SINGLE_HIGH[0] + r * SINGLE_HIGH[1])
    else:
        high = DOUBLE_HIGH[0] + r * DOUBLE_HIGH[1] + r2 * DOUBLE_HIGH[2]
        near = _cubic(DOUBLE, r, r2) + r4 * (_cubic(DOUBLE_MIDDLE, r, r2) + r4 * high)
    return near * as_exponent(shifted)


@inlined
def _cubic(c: tuple[float, float, float, float], r: Lanes, r2: Lanes) -> Lanes:
    return (c[0] + r * c[1]) + r2 * (c[2] + r * c[3])


def as_exponent(shifted: Lanes) -> Lanes:
    """Moves each number's last bits into the place of its exponent."""
    whole = shifted.view(f"i{shifted.itemsize}")
    return (whole << np.finfo(shifted.dtype).nmant).view(shifted.dtype)


def register() -> None:
    from llvmlite import ir

    from chalklearn.compute.vectors import _define

    def write(w: Any) -> Any:
        (vector,), size = w.values, w.result.element.bitwidth
        whole = ir.VectorType(ir.IntType(size), vector.type.count)
        places = whole([{32: 23, 64: 52}[size]] * whole.count)
        return w.builder.bitcast(
            w.builder.shl(w.builder.bitcast(vector, whole), places), vector.type
        )

    _define(as_exponent, lambda shifted: shifted, write)
