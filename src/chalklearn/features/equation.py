"""A linear equation in the user's names and units, and a row's value term by term."""

import math

import numpy as np

from chalklearn.features.terms import CONSTANT, Term, Terms
from chalklearn.language import Number, Value, denoised, listing, quantity, say
from chalklearn.table.intake import Array
from chalklearn.working import Block, Sentence, Table
from chalklearn.working.maths import MOST_TERMS, Expr, combination

MOST_LINES = 20
NOISE = 1e-11


def coefficients(terms: Terms, weights: Array, size: float | None = None) -> Array:
    """For every term, in the user's units, with zero for what is only rounding beside `size`."""
    size = np.abs(weights).max(initial=0) if size is None else size
    raw = terms.to_units @ np.where(np.abs(weights) > NOISE * size, weights, 0.0)
    return np.where(
        np.abs(raw) > NOISE / 100 * (np.abs(terms.to_units) @ np.abs(weights)), raw, 0.0
    )


def shown_coefficients(terms: Terms, raw: Array, size: float) -> list[Number]:
    """Terms that nearly cancel, as with years, get the digits that keep their sum right. `size` is
    how much the sum varies.
    """
    typical = np.abs(terms.raw(terms.fill[None])[0])
    return [
        quantity(value, [value + size / 2000 / term] if term and math.isfinite(term) else [])
        for value, term in zip(raw.tolist(), typical.tolist(), strict=True)
    ]


def equation(terms: Terms, raw: Array, size: float = 1.0, full: bool = False) -> Expr:
    """1.5 × year + 2 × [region = north] − 3, from `coefficients`."""
    numbers = dict(zip(terms.every, shown_coefficients(terms, raw, size), strict=True))
    constant = numbers.pop(CONSTANT, 0.0)
    parts = [(number, _body(terms, term)) for term, number in numbers.items()]
    return combination(parts, constant, most=len(parts) if full else MOST_TERMS)


def reading(terms: Terms) -> list[Block]:
    """How to read the equation, if it needs saying."""
    return [Sentence(say("features.brackets"))] * any(t.code is not None for t in terms.every)


def term_by_term(
    id: str,
    terms: Terms,
    raw: Array,
    row: Array,
    total: Value,
    size: float = 1.0,
    full: bool = False,
) -> list[Block]:
    """`row` is a matrix of one line, and `total` the value that the model computed for it."""
    values, numbers = terms.raw(row)[0], shown_coefficients(terms, raw, size)
    used = [k for k, term in enumerate(terms.every) if raw[k] and (values[k] or term.code is None)]
    used.sort(key=lambda k: terms.every[k] == CONSTANT)
    limit, parts = len(used) if full or len(used) <= MOST_LINES + 1 else MOST_LINES, raw * values
    lines: list[list[Value]] = [
        [
            terms.name(terms.every[k]),
            numbers[k],
            quantity(values[k], [values[k] + size / 2000 / raw[k]]),
            quantity(parts[k], [parts[k] + size / 2000]),
        ]
        for k in used[:limit]
    ]
    if others := used[limit:]:
        rest = quantity(denoised(parts[others].sum(), NOISE * size))
        lines.append([say("features.more_terms", count=len(others)), None, None, rest])
    lines.append([say("features.total"), None, None, total])
    header = [say("features.term"), say("features.coefficient"), say("features.value")]
    said: list[Value] = [say("features.since")] * any(
        c.kind == "date" for c in terms.schema.columns
    )
    gaps = np.flatnonzero(np.isnan(row[0])).tolist()
    if names := [terms.schema.names[j] for j in gaps if not _has_gap_level(terms, j)]:
        said.append(say("features.row_filled", names=listing(names, limit=MOST_LINES)))
    table = Table(id, [*header, say("features.product")], lines, marked=[len(lines) - 1])
    return [*map(Sentence, said), table]


def _has_gap_level(terms: Terms, j: int) -> bool:
    return terms.schema.columns[j].kind == "categorical" and bool(terms.gaps[j])


def _body(terms: Terms, term: Term) -> Value:
    name = terms.name(term)
    return name if term.code is None else say("features.indicator", name=name)
