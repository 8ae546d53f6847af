"""Evidence on whether the model's shape suits its rows. Each p allows for all that were tried."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import Literal, NamedTuple

import numpy as np
from scipy import linalg, special

from chalklearn.features.listing import CONSTANT, Term
from chalklearn.features.terms import Terms
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows

MOST_CELLS = 2_000_000
MOST_COLUMNS, MOST_PAIRS, WORST_ROWS = 50, 100, 20
FEWEST_FOR_WAVES = 20


class Addition(NamedTuple):
    """A term that the model lacks, as a product. `gain` is the share of y's variation in it."""

    kind: Literal["power", "pair", "constant"]
    factors: tuple[Term, ...]
    gain: float
    p: float


class Wave(NamedTuple):
    """How alike each residual is to the next, with the rows in the order of a column."""

    term: Term
    correlation: float
    p: float


class Outlier(NamedTuple):
    """The row that the others predict worst, and its studentised residual."""

    row: int
    t: float
    p: float


class Pivot(NamedTuple):
    row: int
    leverage: float


class Evidence(NamedTuple):
    """With too few rows, or an exact fit, there is only the count of `rows`."""

    rows: int
    addition: Addition | None = None
    wave: Wave | None = None
    outlier: Outlier | None = None
    pivot: Pivot | None = None


class _Fit(NamedTuple):
    """Least squares on weighted rows. The columns of `basis` are orthonormal."""

    basis: Array
    roots: Array
    y: Array
    errors: Array
    leverage: Array
    spare: int  # degrees of freedom, with one more term


def examine(terms: Terms, weights: Array, rows: Rows) -> Evidence:
    """Of very many rows, it takes evenly spaced ones and those that `weights` fit worst."""
    count, most = len(rows.target), max(MOST_CELLS // (len(terms) + 20), 2 * len(terms))
    if count > most:
        misses = np.abs(rows.target - terms.project(rows.matrix, weights))
        is_far = misses > 6 * np.sqrt(np.mean(misses**2))  # a fair sample would have none such
        worst = np.flatnonzero(is_far)[np.argsort(-misses[is_far])[:WORST_ROWS]]
        rows = rows.take(np.union1d(np.arange(most) * count // most, worst))
    count, cells = len(rows.target), terms.dense(rows.matrix)
    roots = np.ones(count) if rows.weight is None else np.sqrt(rows.weight / rows.weight.max())
    basis, upper, _ = linalg.qr(cells * roots[:, None], mode="economic", pivoting=True)
    basis = basis[:, np.abs(upper.diagonal()) > 1e-13 * abs(upper[0, 0])]
    y = (rows.target - np.average(rows.target, weights=roots**2) * terms.has_constant) * roots
    y = y / (np.abs(y).max() or 1)
    errors = y - basis @ (basis.T @ y)
    fit = _Fit(basis, roots, y, errors, (basis**2).sum(axis=1), count - basis.shape[1] - 1)
    if fit.spare < 1 or not errors @ errors > 1e-23 * (y @ y):
        return Evidence(count)
    plain = [(t, cells[:, k]) for k, t in enumerate(terms.items) if len(t.columns) == 1]
    tried = list(filter(None, (_try(fit, *each) for each in _candidates(terms, plain, count))))
    best = max(
        tried, key=lambda each: (each.kind == "constant" and each.p < 1e-3, each.gain), default=None
    )
    # A row that is alone in its category fits itself, and says nothing of the shape.
    is_alone = np.zeros(count, bool)
    for codes in np.nan_to_num(rows.matrix[:, terms.schema.category_counts > 0].T, nan=-1):
        _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
        is_alone |= counts[places] == 1
    pivot = int((fit.leverage * ~is_alone).argmax())
    return Evidence(
        count,
        best and best._replace(p=min(best.p * len(tried), 1.0)),
        _wave(fit, [(t, values) for t, values in plain if t.code is None][:MOST_COLUMNS]),
        _outlier(fit, rows.numbers),
        Pivot(int(rows.numbers[pivot]), min(float(fit.leverage[pivot]), 1.0)),
    )


def _candidates(
    terms: Terms, plain: list[tuple[Term, Array]], count: int
) -> Iterator[tuple[Literal["power", "pair", "constant"], tuple[Term, ...], Array]]:
    if not terms.has_constant:
        yield "constant", (CONSTANT,), np.ones(count)
    for term, values in [each for each in plain if each[0].code is None][:MOST_COLUMNS]:
        for power in (terms.degree + 1, terms.degree + 2):
            yield "power", (Term(term.columns * power),), values**power
    pairs = ((a, b) for a, b in combinations(plain, 2) if a[0].columns != b[0].columns)
    for (first, a), (second, b) in islice(pairs, MOST_PAIRS):
        yield "pair", (first, second), a * b


def _try(
    fit: _Fit, kind: Literal["power", "pair", "constant"], factors: tuple[Term, ...], values: Array
) -> Addition | None:
    """The t test takes every error to have one spread. So that a spread which grows is not taken
    for a bend, the p is the larger of that test's and one that allows for it (HC4).
    """
    values = values * fit.roots / (np.abs(values).max() or 1)
    new = values - fit.basis @ (fit.basis.T @ values)
    if not new @ new > 1e-16 * (values @ values):
        return None
    new /= np.linalg.norm(new)
    along = float(new @ fit.errors)
    left = fit.errors - along * new
    leverage = np.minimum(fit.leverage + new**2, 1 - 1e-6)
    robust = (new * left) ** 2 / (1 - leverage) ** np.clip(leverage / leverage.mean(), 2, 4)
    variance = max(left @ left / fit.spare, robust.sum() * (len(new) >= FEWEST_FOR_WAVES), 1e-300)
    p = special.fdtrc(1, fit.spare, min(along**2 / variance, 1e300))
    return Addition(kind, factors, along**2 / float(fit.y @ fit.y), float(p))


def _wave(fit: _Fit, columns: list[tuple[Term, Array]]) -> Wave | None:
    """In ranks, so that a few large residuals count for little. Equal values are taken in a
    random order, since the file's own may follow the target.
    """
    count = len(fit.y)
    if count < FEWEST_FOR_WAVES or not columns:
        return None
    shuffled = np.random.RandomState(0).permutation(count)
    ranks = np.argsort(np.argsort(fit.errors[shuffled].round(12), kind="stable")) - (count - 1) / 2
    waves = []
    for term, values in columns:
        along = ranks[np.argsort(values[shuffled], kind="stable")]
        alike = float(along[1:] @ along[:-1] / (along @ along))
        waves.append(Wave(term, alike, min(len(columns) * special.ndtr(-alike * count**0.5), 1.0)))
    return max(waves, key=lambda wave: wave.correlation)


def _outlier(fit: _Fit, numbers: Array) -> Outlier:
    freedom = 1 - fit.leverage
    gains = fit.errors**2 / np.maximum(freedom, 1e-9) * (freedom > 1e-9)
    worst, sse = int(gains.argmax()), float(fit.errors @ fit.errors)
    rest = sse - gains[worst]
    t = float(np.sqrt(gains[worst] * fit.spare / rest)) if rest > 1e-12 * sse else np.inf
    return Outlier(int(numbers[worst]), t, min(2 * len(gains) * special.stdtr(fit.spare, -t), 1.0))
