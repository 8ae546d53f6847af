"""Rounding for display: as few digits as keep every shown comparison true."""

import math

from chalklearn.language.values import Number

MOST_DIGITS = 17  # enough to tell any two float64 apart
TYPED_DIGITS = 4  # beyond the fewest that are shown


def number_text(number: Number) -> str:
    """The number in ASCII, such as `0.381`, `77.5`, `1.2e-07` or `42.9%`."""
    scale = 100 if number.style == "percent" else 1
    value = float(number.value) * scale + 0.0  # adding zero turns -0.0 into 0.0
    if not math.isfinite(value):
        return str(value)
    exponent = math.floor(math.log10(abs(value))) if value else 0
    fewest = {
        "plain": max(5 - exponent, 0) if exponent < 15 else 5 - exponent,
        "score": (3 if exponent >= -3 else 1 - exponent) if exponent < 15 else 5 - exponent,
        "percent": 1,
    }[number.style]
    others = [float(other) * scale for other in number.apart if other != number.value]
    for decimals in range(fewest, max(fewest, MOST_DIGITS - exponent) + 1):
        shown = _rounded(value, decimals)
        high_enough = number.at_least is None or shown >= number.at_least * scale
        if not high_enough and _rounded(value, fewest + TYPED_DIGITS) != value:
            # Not a value that someone typed, whose digits would be worth showing: round it up.
            shown = _rounded(shown + 10.0**-decimals, decimals)
            high_enough = value < shown and not any(value < other <= shown for other in others)
        if high_enough and all(_rounded(other, decimals) != shown for other in others):
            break
    if number.style == "percent":
        return f"{shown:.{decimals}f}%"
    if number.style == "plain" or not -5 <= exponent < 15:
        return repr(shown).removesuffix(".0")
    return f"{shown:.{decimals}f}"


def _rounded(value: float, decimals: int) -> float:
    try:
        return round(value, decimals) + 0.0
    except OverflowError:  # it would round up past the largest float
        return value
