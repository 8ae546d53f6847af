"""Simple terms in which a column may be linear, as °C is in P × V.

A constant term, or noise near zero, bends the logarithms, so the search among them cannot settle
such a law. It gives hints, and where it sees nothing the shortest terms are all tried.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from chalklearn.discovery.laws.fitting import Space
from chalklearn.discovery.laws.law import Powers, product
from chalklearn.discovery.laws.searching import least_need
from chalklearn.table.intake import Array

SCALES = (1, 2, 3, 0.5, 1.5, -1, -2, -0.5)  # of a term's smallest exponent
PAIRS = ((1.0, 1.0), (1.0, -1.0), (-1.0, 1.0))
MOST_POWER = 4
SCANNED_ROWS, SHOWN_LINES = 300, 5
LEAST_R2 = 0.8


class Line(NamedTuple):
    """A term that was tried against the target, and the R² of their straight line."""

    powers: Powers
    r2: float


def by_ratios(y: Array, exponents: Powers, cells: Mapping[str, Array]) -> Iterator[Line]:
    """The simple terms whose exponents have about the same ratios as these fitted ones."""
    ratios = np.array(list(exponents.values()))
    ratios /= ratios[np.argmin(np.abs(ratios))]
    seen = [[1.0]]  # a lone column is a sum, which is searched already
    for scale in SCALES:
        step = 1 if scale % 1 == 0 else 0.5
        powers = (np.round(ratios * scale / step) * step).tolist()
        if powers not in seen and np.abs(powers).max() <= MOST_POWER and len(y) > 2:
            seen.append(powers)
            term = product(named := dict(zip(exponents, powers, strict=True)), cells)
            r2 = np.corrcoef(term / np.abs(term).max(), y / np.abs(y).max())[0, 1] ** 2
            if np.isfinite(r2):
                yield Line(named, float(r2))


def by_scanning(matrix: Array, space: Space, names: list[str], most: int) -> dict[int, list[Line]]:
    """For each column, the best powers of one other column and products or ratios of two, if
    they are close and beat every shorter term. A term has `most` columns at most.
    """
    stride = -(-len(matrix) // SCANNED_ROWS)
    tame = np.where(space.wild, np.nan, matrix)[::stride]
    tame = tame / np.fmax.reduce(np.abs(tame), axis=0)
    cells = dict(zip(names, tame.T, strict=True))
    terms: list[Powers] = [{name: float(power)} for power in SCALES for name in names]
    singles = len(terms)
    if most > 1:
        terms += [{a: p, b: q} for a, b in combinations(names, 2) for p, q in PAIRS]
    scores = _squared_correlations(np.array([product(term, cells) for term in terms]), tame.T)
    for k, term in enumerate(terms):
        scores[k, [names.index(name) for name in term]] = 0
    found = {}
    for j, r2 in enumerate(scores.T):
        left, plain = 1 - r2[:singles].max(), 1 - r2[: len(names)].max()
        order = np.argsort(-r2.round(12), kind="stable")
        if 1 - r2[order[0]] > left * (1 - least_need(left)) or left < 1e-12:
            order = order[order < singles]
        if r2[order[0]] >= LEAST_R2 and 1 - r2[order[0]] < plain * (1 - least_need(1)):
            found[j] = [Line(terms[k], float(r2[k])) for k in order[:SHOWN_LINES]]
    return found


def _squared_correlations(a: Array, b: Array) -> Array:
    """Of each row of `a` with each of `b`, where both are known; 0 with too few such places."""
    (a, in_a), (b, in_b) = _centred(a), _centred(b)
    count, sum_a, sum_b = in_a @ in_b.T, a @ in_b.T, in_a @ b.T
    aa, bb = (a * a) @ in_b.T - sum_a**2 / count, in_a @ (b * b).T - sum_b**2 / count
    r2 = (a @ b.T - sum_a * sum_b / count) ** 2 / (aa * bb)
    is_enough = (count >= np.maximum(in_b.sum(axis=1) / 2, 4)) & (aa > 1e-20) & (bb > 1e-20)
    return np.where(is_enough & np.isfinite(r2), np.minimum(r2, 1), 0)


def _centred(values: Array) -> tuple[Array, Array]:
    is_known = np.isfinite(values)
    values = np.where(is_known, values, 0)
    means = values.sum(axis=1) / np.maximum(is_known.sum(axis=1), 1)
    return (values - means[:, None]) * is_known, is_known.astype(float)
