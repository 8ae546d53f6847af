"""2ˣ on lanes. NumPy's and the C library's exponentials take one number at a time."""

from chalklearn.compute.lanes import Lanes, fma, larger, power_of_two
from chalklearn.compute.tiers import inlined

# Polynomials through 2ʳ at 0 and at the Chebyshev points of −½ ≤ r ≤ ½, from r's own term upward.
S1, S2, S3 = 0.6931471805599453, 0.2402234903802036, 0.05550381013796457
S4, S5 = 0.009666368515385448, 0.0013381302537320797
D1, D2, D3 = 0.6931471805599462, 0.24022650695910075, 0.05550410866465167
D4, D5, D6 = 0.009618129107618665, 0.0013333558200794592, 0.00015403530424776529
D7, D8, D9 = 1.5252672924850737e-05, 1.3215451633221434e-06, 1.0205905413765595e-07
D10 = 7.070977866508139e-09
# Adding this rounds to a whole number, and leaves it in the last bits as an exponent is written.
SINGLE_WHOLE, DOUBLE_WHOLE = 1.5 * 2**23 + 127, 1.5 * 2**52 + 1023


@inlined
def exp2(x: Lanes, is_single: bool, is_fused: bool) -> Lanes:
    """2ˣ for x < 100, to 4 parts in 10⁷ in float32 and 1 part in 10¹⁵ in float64.

    With x = n + r, 2ˣ = 2ⁿ·2ʳ. The polynomial's odd and even terms are summed side by side, so that
    neither waits for the other. `is_fused` uses `fma`. The result stops falling at 2⁻⁶⁰ or 2⁻⁵⁰⁰,
    to keep clear of subnormal numbers, which some processors take a hundred times longer over.
    """
    x = larger(x, -60.0 if is_single else -500.0)
    whole = SINGLE_WHOLE if is_single else DOUBLE_WHOLE
    shifted = x + whole
    r = x - (shifted - whole)
    r2 = r * r
    if is_single:
        even, odd = _step(r2, S4, S2, is_fused), _step(r2, S5, S3, is_fused)
    else:
        even, odd = _step(r2, D10, D8, is_fused), _step(r2, D9, D7, is_fused)
        even, odd = _step(r2, even, D6, is_fused), _step(r2, odd, D5, is_fused)
        even, odd = _step(r2, even, D4, is_fused), _step(r2, odd, D3, is_fused)
        even = _step(r2, even, D2, is_fused)
    even, odd = _step(r2, even, 1.0, is_fused), _step(r2, odd, S1 if is_single else D1, is_fused)
    return _step(r, odd, even, is_fused) * power_of_two(shifted)


@inlined
def _step(a: Lanes, b: Lanes, c: Lanes, is_fused: bool) -> Lanes:
    return fma(a, b, c) if is_fused else a * b + c
