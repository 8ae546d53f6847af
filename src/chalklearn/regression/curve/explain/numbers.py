"""How a curve's numbers are shown: with the digits that matter, and no rounding noise."""

import numpy as np

from chalklearn.formulas.display import letter
from chalklearn.language import Number, Value, quantity
from chalklearn.regression.curve.fitted import Fitted
from chalklearn.table.intake import Array
from chalklearn.working.maths import Expr

NOISE = 1e-9  # of the largest number of its kind
UNSEEN = 1e-4  # of the target's spread: rounding a parameter may move the curve by this much
MOST_DIGITS = 12


def parameters(model: Fitted, theta: Array, lengths: Array | None = None) -> list[Number]:
    """Where terms cancel, as in a + b·year + c·year², six digits would not give the curve.

    `lengths` are those of J's columns at `theta`, if that is not the fitted one.
    """
    lengths = np.maximum(model.lengths if lengths is None else lengths, np.finfo(float).tiny)
    with np.errstate(all="ignore"):
        spreads = model.spread / lengths
    numbers = []
    for value, spread in zip(theta.tolist(), spreads.tolist(), strict=True):
        least = max(UNSEEN * spread, abs(value) * 10.0 ** (1 - MOST_DIGITS))
        apart = [value - least, value + least] * (least < abs(value) * 1e-5)
        numbers.append(quantity(0 if abs(value) < 100 * NOISE * spread < np.inf else value, apart))
    return numbers


def squares(model: Fitted, sse: float, apart: float | None = None) -> Number:
    """An SSE, with up to eight digits to tell it from another."""
    is_close = apart is None or abs(apart - sse) < 1e-7 * sse
    return quantity(0 if sse < 1e-12 * model.spread**2 else sse, [] if is_close else [apart or 0.0])


def is_exact(model: Fitted) -> bool:
    return squares(model, model.sse).value == 0


def cleaned(values: Array, size: float | None = None) -> list[Number]:
    """Those that are only noise beside `size`, or else beside the largest, are 0."""
    least = NOISE * (np.abs(values).max() if size is None else size)
    return [quantity(0 if abs(value) < least else value) for value in values]


def column_names(model: Fitted) -> dict[str, Expr]:
    """Each variable under its column's own name: in quotes, if it would read as several things."""
    pairs = zip(model.curve.variables, model.inputs.columns, strict=True)
    is_named = model.inputs.schema.named
    texts = {name: column.name if is_named else name for name, column in pairs}
    return {name: letter(t) if t.isidentifier() else f"“{t}”" for name, t in texts.items()}


def put_in(model: Fitted, numbers: list[Number], x: Array | None = None) -> dict[str, Expr]:
    """The parameters as numbers, and the variables too if there is a row."""
    values: dict[str, Expr] = column_names(model)
    if x is not None:
        values = dict(zip(model.curve.variables, map(quantity, x), strict=True))
    return values | dict(zip(model.curve.parameters, numbers, strict=True))


def small(value: float) -> Value:
    """A damping, which may fall to nothing that matters."""
    return "≈ 0" if 0 < value < NOISE else quantity(value)
