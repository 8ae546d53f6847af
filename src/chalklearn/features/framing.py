"""From a table to its terms: the categories that it has, and each column's origin and unit."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from chalklearn.features.listing import Term, TermList, list_terms
from chalklearn.features.scaling import Scaling
from chalklearn.features.terms import Terms
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema

FIRST_ROWS = 4_096


def learn_terms(
    schema: Schema,
    matrix: Array,
    weight: Array | None,
    degree: int,
    limit: int,
    fill: Array | None = None,
    has_gap_terms: bool = False,
) -> Terms:
    """Refuses infinite cells, and more than `limit` terms. A gap is its column's mean, or above
    degree 1 the `fill`, if that is given.
    """
    schema.refuse_infinite(matrix)
    scaling = Scaling.learn(matrix, True, weight)
    levels = {
        j: _levels(matrix[:, j], len(column.categories), scaling.gaps[j] > 0)
        for j, column in enumerate(schema.columns)
        if column.kind == "categorical"
    }
    fill = scaling.mean if fill is None or degree == 1 else fill
    scales = frame(schema, scaling.mean, scaling.spread, scaling.varies)
    return framed_terms(schema, levels, degree, limit, *scales, fill, scaling.gaps, has_gap_terms)


def _levels(cells: Array, count: int, has_gaps: bool) -> Array:
    """The codes that occur, where a gap's is `count`. The first rows often have them all."""
    for some in (cells[:FIRST_ROWS], cells):
        levels = np.bincount(np.fmin(some, count).astype(np.int64)).nonzero()[0]
        if len(levels) == count + has_gaps or len(some) == len(cells):
            break
    return levels


def frame(schema: Schema, middle: Array, spread: Array, varies: Array) -> tuple[Array, Array]:
    """An origin with few digits, so that subtracting is often exact; and a unit."""
    is_number = schema.category_counts == 0
    unit = np.where(is_number & varies, np.ldexp(0.5, np.frexp(spread)[1]), 1.0)
    return np.where(varies, np.rint(middle / unit * 4) / 4 * unit, middle) * is_number, unit


def framed_terms(
    schema: Schema,
    levels: Mapping[int, Array],
    degree: int,
    limit: int,
    origin: Array,
    unit: Array,
    fill: Array,
    gaps: Array,
    has_gap_terms: bool,
) -> Terms:
    """`levels` has the codes of each column of categories, of which the first is its reference."""
    reference = np.full(len(origin), -1)
    for j, codes in levels.items():
        reference[j] = codes[0]
    every = list_terms(schema, {j: codes[1:] for j, codes in levels.items()}, degree, limit)
    if has_gap_terms and degree == 1 and gaps.any():
        more = TermList.of(
            (Term((j,), 0) for j in np.flatnonzero(gaps).tolist() if j not in levels), 1
        )
        every = TermList(np.vstack([every.table, more.table]))
    kept, means = np.arange(len(every)), np.zeros(len(every))
    return Terms(schema, every, kept, origin, unit, fill, gaps, reference, means)


def without_constant(terms: Terms) -> Terms:
    """Nothing may then be shifted, and one column's reference needs a term."""
    every, reference = terms.every[1:], terms.reference.copy()
    for j in np.flatnonzero(reference >= 0)[:1].tolist():
        listed = [*every, Term((j,), int(reference[j]))]
        listed.sort(key=lambda term: (len(term.columns), term.columns, term.code or 0))
        every, reference[j] = TermList.of(listed, terms.degree), -1
    kept, means, origin = np.arange(len(every)), np.zeros(len(every)), terms.origin * 0
    return replace(terms, every=every, kept=kept, means=means, origin=origin, reference=reference)
