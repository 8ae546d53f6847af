"""Winning back the digits that rounding took from a least-squares solution.

The residuals r and their products Aᵀr are computed with pairs of floats, a value and its rounding
error, which together hold about 32 digits (Dekker, 1971). Solving RᵀR·δ = Aᵀr then corrects w.
"""

from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import cho_solve

from chalklearn.estimator import Rows
from chalklearn.features.terms import Terms, rounded
from chalklearn.table.intake import Array

Pair: TypeAlias = tuple[Any, Any]
MOST_ROUNDS = 6


def refined(
    terms: Terms, upper: Array, weights: Array, rows: Rows
) -> tuple[Array, Array, float] | None:
    """The weights, the coefficients in the user's units, and the sum of squared errors.

    None if the corrections do not shrink, or the numbers are too large for pairs.
    """
    with np.errstate(all="ignore"):
        cells, y = _exact_terms(terms, rows.matrix), (rows.target, 0.0)
        w, last, sse = (weights, np.zeros_like(weights)), np.inf, 0.0
        for _ in range(MOST_ROUNDS):
            high, low = _total(_times((cells[0].T, cells[1].T), (w[0][:, None], w[1][:, None])))
            errors = _plus(y, (-high, -low))
            pulls = errors if rows.weight is None else _times(errors, (rows.weight, 0.0))
            slope = _total(_times(cells, (pulls[0][:, None], pulls[1][:, None])))[0]
            change = cho_solve((upper, False), slope, check_finite=False)
            size = float(np.abs(change).max())
            if not size < last:
                return None
            w, sse = _plus(w, (change, 0.0)), max(float(pulls[0] @ errors[0] - slope @ change), 0)
            if size <= 1e-14 * np.abs(w[0]).max():
                break
            last = size
    raw = [Fraction(0)] * len(terms.every)
    for row, column, factor in terms.expansion():
        raw[row] += factor * (Fraction(w[0][column]) + Fraction(w[1][column]))
    return w[0], np.array(list(map(rounded, raw))), sse


def _exact_terms(terms: Terms, matrix: Array) -> Pair:
    high = terms.dense(matrix)
    low = np.zeros_like(high)
    z = _sum(np.where(np.isnan(matrix), terms.fill, matrix), -terms.origin)
    z = z[0] / terms.unit, z[1] / terms.unit
    for place, (columns, code) in enumerate(terms.items):
        if code is None and columns:
            value = z[0][:, columns[0]], z[1][:, columns[0]]
            for j in columns[1:]:
                value = _times(value, (z[0][:, j], z[1][:, j]))
            high[:, place], low[:, place] = value
    return high, low


def _sum(a: Any, b: Any) -> Pair:
    """a + b, and exactly what its rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _plus(a: Pair, b: Pair) -> Pair:
    total, lost = _sum(a[0], b[0])
    return _sum(total, lost + a[1] + b[1])


def _times(a: Pair, b: Pair) -> Pair:
    """Halves of 26 bits multiply exactly."""
    (a1, a2), (b1, b2), product = _halves(a[0]), _halves(b[0]), a[0] * b[0]
    lost = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    return product, lost + (a[0] * b[1] + a[1] * b[0])


def _halves(a: Any) -> Pair:
    wide = a * (2.0**27 + 1)
    high = wide - (wide - a)
    return high, a - high


def _total(pairs: Pair) -> Pair:
    """Over the first axis, by adding one half to the other."""
    high, low = pairs
    rest = low.sum(axis=0)
    while len(high) > 1:
        half = len(high) // 2
        folded, lost = _sum(high[:half], high[half : 2 * half])
        high, rest = np.concatenate([folded, high[2 * half :]]), rest + lost.sum(axis=0)
    return _sum(high[0], rest)
