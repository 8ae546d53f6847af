"""All that a linear model needs to know of its rows, in a form that can be merged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from chalklearn.compute import Workers, count_threads, one_blas_thread
from chalklearn.estimator import Rows
from chalklearn.features.gram import SMALL, factor_of, plain_factor, triangle
from chalklearn.features.ranges import Ranges
from chalklearn.features.scaling import Scaling
from chalklearn.features.terms import CONSTANT, Term, Terms, expand, list_terms, rounded
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema

SAMPLE = 512  # rows, from which an origin and a unit are taken
# A term is collinear if the part of it that the earlier terms do not give is below this share of
# its own variation, or of the size of its raw values, which were rounded when they were stored.
COLLINEAR, ROUNDING = 1e-10, 4e-16


@dataclass(frozen=True)
class Summary:
    """`factor` is the upper triangular R with RᵀR = AᵀWA, where A is `terms.dense(X)` and then y.

    So least squares is R[:-1, :-1]·w = R[:-1, -1], and its sum of squared errors is R[-1, -1]².
    With a constant, R[1:, 1:] is the same for the centred columns. `count` is the number of rows,
    and `weight` the sum of their weights.
    """

    terms: Terms
    factor: Array
    count: int
    weight: float
    ranges: Ranges

    @property
    def spreads(self) -> Array:
        """The standard deviation of each kept term and of y, or with no constant their root mean
        square. It is 1 for the constant, and for any that does not vary.
        """
        below = self.factor[self.terms.has_constant :]
        spreads = np.hypot.reduce(below, axis=0, initial=0) / np.sqrt(self.weight)
        sizes = np.hypot.reduce(self.factor, axis=0) / np.sqrt(self.weight)
        return np.where(spreads > 1e-15 * sizes, spreads, 1.0)


def summarise(
    schema: Schema,
    rows: Rows,
    *,
    degree: int = 1,
    intercept: bool = True,
    keeps_collinear: bool = False,
    n_jobs: int | None = None,
) -> Summary:
    """Refuses infinite cells. The rows must all have some weight. `keeps_collinear` is for a model
    with a penalty; its factor may then be singular.
    """
    return Statistics.of(schema, rows, degree, n_jobs, False).summary(intercept, keeps_collinear)


@dataclass(frozen=True)
class Statistics:
    """The factor of [terms, y − `y_origin`], with a constant and with nothing left out.

    At degree 1, a column of numbers with gaps also has a term that is 1 in each gap. With it, the
    gaps can be filled again when more rows have changed the mean.
    """

    terms: Terms
    factor: Array
    y_origin: float
    count: int
    ranges: Ranges

    @classmethod
    def of(
        cls,
        schema: Schema,
        rows: Rows,
        degree: int,
        n_jobs: int | None,
        is_mergeable: bool = True,
        fill: Array | None = None,
    ) -> "Statistics":
        """`fill` is that of the rows that these will be merged with."""
        matrix, step = rows.matrix, len(rows.matrix) // SAMPLE + 1
        sample, y_origin = matrix[::step], float(np.median(rows.target[::step]))
        none = np.zeros(matrix.shape[1], np.int64)
        threads = count_threads(n_jobs) if matrix.size > SMALL else 1
        with one_blas_thread(), Workers(threads) as workers:
            is_plain = degree == 1 and rows.weight is None and np.isfinite(sample).all()
            if is_plain and all(column.kind != "categorical" for column in schema.columns):
                rough = Scaling.learn(sample, True)
                origin, unit = _frame(schema, rough.mean, rough.spread, rough.varies)
                terms = _terms(schema, [[]] * len(none), 1, origin, unit, origin, none, False)
                if found := plain_factor(terms, rows, y_origin, workers):
                    return cls(terms, found[0], y_origin, len(matrix), found[1])
            schema.refuse_infinite(matrix)
            scaling = Scaling.learn(matrix, True, rows.weight)
            levels = [
                np.flatnonzero(np.bincount(np.fmin(cells, len(c.categories)).astype(np.int64)))
                if c.kind == "categorical"
                else none[:0]
                for c, cells in zip(schema.columns, matrix.T, strict=True)
            ]
            fill = scaling.mean if fill is None or degree == 1 else fill
            frame = _frame(schema, scaling.mean, scaling.spread, scaling.varies)
            facts = *frame, fill, scaling.gaps, is_mergeable
            terms = _terms(schema, [codes.tolist() for codes in levels], degree, *facts)
            factor, ranges = factor_of(terms, rows, y_origin, workers)
        return cls(terms, factor, y_origin, len(matrix), ranges)

    def summary(self, intercept: bool, keeps_collinear: bool) -> Summary:
        own, weight = self.terms, float(self.factor[0, 0] ** 2)
        every = [term for term in own.every if not self._is_gap(term)]
        terms = replace(own, fill=self._column_means())
        if not intercept:  # nothing may be shifted, and one column's reference needs a term
            every, reference = every[1:], own.reference.copy()
            for j in np.flatnonzero(reference >= 0)[:1].tolist():
                every.append(Term((j,), int(reference[j])))
                every.sort(key=lambda t: (len(t.columns), t.columns, t.code or 0))
                reference[j] = -1
            terms = replace(terms, origin=own.origin * 0, reference=reference)
        terms = replace(terms, every=tuple(every), kept=np.arange(len(every)))
        with one_blas_thread():
            columns = self._rewritten(terms, 0.0, None)
            means = columns[0, :-1] / self.factor[0, 0]
            factor, kept = triangle(columns), terms.kept
            if not keeps_collinear:
                factor, kept = _independent(factor, self._roundings(terms, factor), intercept)
        terms = replace(terms, kept=kept, means=means[kept])
        return Summary(terms, factor, self.count, weight, self.ranges)

    def merged(self, other: "Statistics", schema: Schema) -> "Statistics":
        """`schema` has the categories of both."""
        parts, own = (self, other), self.terms
        places = [schema.places(part.terms.schema) for part in parts]
        levels: list[set[int]] = [set() for _ in schema.columns]
        for part, moved in zip(parts, places, strict=True):
            references = [Term((j,), code) for j, code in enumerate(part.terms.reference)]
            for columns, code in [*part.terms.every, *references]:
                if code is not None and code >= 0:
                    levels[columns[0]].add(int(moved[columns[0]][code]))
        ranges = self.ranges.joined(other.ranges)
        low, high = np.nan_to_num(ranges)
        frame = _frame(schema, low / 2 + high / 2, high / 4 - low / 4, low < high)
        fill = np.where(own.gaps == self.count, other.terms.fill, own.fill)
        degree, gaps = max(own.degree, other.terms.degree), own.gaps + other.terms.gaps
        terms = _terms(schema, list(map(sorted, levels)), degree, *frame, fill, gaps, True)
        with one_blas_thread():
            both = [
                p._rewritten(terms, self.y_origin, m) for p, m in zip(parts, places, strict=True)
            ]
            factor = triangle(np.vstack(both))
        return Statistics(terms, factor, self.y_origin, self.count + other.count, ranges)

    def recentred(self) -> "Statistics":
        """About the origin that `of` would have chosen for all the rows.

        A penalty on standardised powers depends on the point that they are taken about.
        """
        own, column = self.terms, dict(zip(self.terms.every, self.factor.T, strict=False))
        if own.degree == 1:
            return self
        zero, (low, high) = np.zeros(len(self.factor)), self.ranges
        lines = np.array([column.get(Term((j,)), zero) for j in range(len(own.fill))])
        lines *= own.unit[:, None] / self.factor[0, 0]
        known = np.maximum(self.count - own.gaps, 1) / self.count
        spread = np.hypot.reduce(lines[:, 1:], axis=1) / np.sqrt(known)
        means = np.where(low < high, own.origin + lines[:, 0], own.fill)
        origin, unit = _frame(own.schema, means, spread, low < high)
        terms = replace(own, origin=origin, unit=unit)
        with one_blas_thread():
            factor = triangle(self._rewritten(terms, self.y_origin, None))
        return replace(self, terms=terms, factor=factor)

    def to_arrays(self) -> dict[str, Array]:
        facts = {"factor": self.factor, "y_origin": self.y_origin, "count": self.count}
        found = {f"sums_{name}": np.asarray(value) for name, value in facts.items()}
        return found | self.terms.to_arrays("sums_terms") | self.ranges.to_arrays()

    @classmethod
    def from_arrays(cls, schema: Schema, arrays: Mapping[str, Array]) -> "Statistics":
        terms = Terms.from_arrays(schema, arrays, "sums_terms")
        factor, origin = arrays["sums_factor"].astype(np.float64), float(arrays["sums_y_origin"])
        is_whole = factor.shape == (len(terms.every) + 1,) * 2 and not terms.left_out
        if not (is_whole and terms.has_constant and np.isfinite(factor + origin).all()):
            raise ValueError("the sums do not match the terms")
        if not factor[0, 0] or int(arrays["sums_count"]) < 1:
            raise ValueError("the sums are of no rows")
        ranges = Ranges.from_arrays(arrays, len(schema.columns))
        return cls(terms, factor, origin, int(arrays["sums_count"]), ranges)

    def _is_gap(self, term: Term) -> bool:
        return (
            term.code is not None
            and self.terms.schema.columns[term.columns[0]].kind != "categorical"
        )

    def _column_means(self) -> Array:
        """Of the cells that have a value. Above degree 1, the fill cannot be changed."""
        terms, fill = self.terms, self.terms.fill.copy()
        means = dict(zip(terms.every, self.factor[0] / self.factor[0, 0], strict=False))
        for j in range(len(fill) * (terms.degree == 1)):
            share = means.get(Term((j,), 0), 0.0)
            if Term((j,)) in means and terms.gaps[j] < self.count and share < 1:
                mean = terms.origin[j] + means[Term((j,))] * terms.unit[j]
                fill[j] += (mean - fill[j]) / (1 - share)
        return fill

    def _rewritten(self, terms: Terms, y_origin: float, moved: Sequence[Array] | None) -> Array:
        """The factor's columns for other terms, each of which is a sum of these. `moved` says
        where each code of each column now stands.
        """
        own, zero = self.terms, np.zeros(len(self.factor))
        column = dict(zip(own.every, self.factor.T, strict=False))
        constant, coded = column[CONSTANT], dict[Term, Array]()
        for j, reference in enumerate(own.reference.tolist()):
            if reference >= 0:
                others = (v for term, v in column.items() if term.columns == (j,))
                column[Term((j,), reference)] = constant - sum(others, zero)
        for (columns, code), values in column.items():
            if code is not None:
                coded[Term(columns, int(moved[columns[0]][code]) if moved else code)] = values
        is_empty, lines = own.gaps == self.count, []
        # x = origin + unit·z, except in a column with no values, where it is the new fill.
        origin, unit = np.where(is_empty, terms.fill, own.origin), own.unit * ~is_empty
        for term in terms.every:
            if term.code is not None:
                lines.append(coded.get(term, zero))
                continue
            if len(term.columns) == 1:
                (j,) = term.columns
                refill = (terms.fill[j] - own.fill[j]) * (not is_empty[j])
                shares = np.array([origin[j] - terms.origin[j], unit[j], refill]) / terms.unit[j]
                line = shares @ [constant, column.get(term, zero), coded.get(Term((j,), 0), zero)]
            else:
                parts = expand(term, origin - terms.origin, unit, terms.unit)
                line = sum((rounded(factor) * column[part] for part, factor in parts), zero)
            lines.append(line)
        return np.column_stack([*lines, self.factor[:, -1] + (self.y_origin - y_origin) * constant])

    def _roundings(self, terms: Terms, factor: Array) -> Array:
        """For each term, the length of the error that storing its values may have made."""
        size = np.nan_to_num(np.fmax(*np.abs(self.ranges)) / terms.unit) * abs(self.factor[0, 0])
        raw = [max(size[list(t.columns)], default=0) * (t.code is None) for t in terms.every]
        return ROUNDING * np.maximum(raw, 40 * np.hypot.reduce(factor[:, :-1], axis=0))


def _frame(schema: Schema, middle: Array, spread: Array, varies: Array) -> tuple[Array, Array]:
    """An origin with few digits, so that subtracting is often exact; and a unit."""
    is_number = schema.category_counts == 0
    unit = np.where(is_number & varies, np.ldexp(0.5, np.frexp(spread)[1]), 1.0)
    return np.where(varies, np.round(middle / unit * 4) / 4 * unit, middle) * is_number, unit


def _terms(
    schema: Schema,
    levels: list[list[int]],
    degree: int,
    origin: Array,
    unit: Array,
    fill: Array,
    gaps: Array,
    is_mergeable: bool,
) -> Terms:
    """The first of each column's `levels` is its reference."""
    kinds = [column.kind == "categorical" for column in schema.columns]
    reference = np.array(
        [codes[0] if kind else -1 for codes, kind in zip(levels, kinds, strict=True)]
    )
    every = list_terms(schema, [codes[1:] for codes in levels], degree)
    if is_mergeable and degree == 1:
        every += [Term((j,), 0) for j, kind in enumerate(kinds) if gaps[j] and not kind]
    kept, means = np.arange(len(every)), np.zeros(len(every))
    return Terms(schema, tuple(every), kept, origin, unit, fill, gaps, reference, means)


def _independent(factor: Array, roundings: Array, has_constant: bool) -> tuple[Array, Array]:
    """The factor without the terms that follow from earlier ones, and the places of the rest."""
    variation = np.hypot.reduce(factor[has_constant:, :-1], axis=0, initial=0)
    kept, least = np.arange(len(roundings)), np.maximum(COLLINEAR * variation, roundings)
    while True:
        is_weak = np.abs(factor.diagonal()[:-1]) <= least[kept]
        if len(kept) and not is_weak.any():
            # A small difference of large terms carries their rounding too.
            is_weak = roundings[kept] @ np.abs(lapack.dtrtri(factor[:-1, :-1])[0]) >= 1
        if not is_weak.any():
            return factor, kept
        first = int(is_weak.argmax())
        is_kept = np.hypot.reduce(factor[first:, :-1], axis=0) > least[kept]
        is_kept[:first], is_kept[first] = True, False
        factor, kept = factor[:, np.append(is_kept, True)], kept[is_kept]
        corner = triangle(factor[first:, first:])
        factor = np.vstack([factor[:first], np.pad(corner, ((0, 0), (first, 0)))])
