"""A fitted linear model, what can be said of its fit, and its form in a model file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special
from scipy.linalg import lapack, solve_triangular

from chalklearn.estimator import Rows
from chalklearn.features.equation import coefficients
from chalklearn.features.moments import Statistics, Summary
from chalklearn.features.ranges import Ranges
from chalklearn.features.stored import take
from chalklearn.features.terms import Terms
from chalklearn.language import ChalkError
from chalklearn.regression.inference import Inference, multiplier
from chalklearn.regression.linear.descent import Descent
from chalklearn.regression.linear.refining import refined
from chalklearn.regression.linear.settings import SOLVERS, Settings, penalised
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema

ALWAYS_REFINED, MOST_REFINED = 2**13, 2**21  # cells; between them, only if the terms are alike
EXACT = 1e-15  # errors this small beside the target's own size are its rounding
NEARLY_EXACT = 1e-12  # and beside its variation, the rounding of the columns that it was made from


@dataclass(frozen=True)
class Line:
    """`weights` are for the kept terms as the model computes them, and `raw` for every term in the
    user's units. `sse` is the weighted sum of squared errors.
    """

    settings: Settings
    statistics: Statistics
    summary: Summary
    weights: Array
    raw: Array
    sse: float
    steps: int
    converged: bool

    @classmethod
    def fit(cls, statistics: Statistics, settings: Settings, rows: Rows | None) -> "Line":
        """Without the rows, the solution is not refined, and the solver must not need them."""
        summary = statistics.summary(settings.intercept, keeps_collinear=settings.alpha > 0)
        terms, factor = summary.terms, penalised(summary, settings)
        if not len(terms):
            raise ChalkError("regression.no_terms")
        better, steps, converged = None, 1, True
        if settings.solver == "least_squares":
            upper = factor[:-1, :-1]
            weights = solve_triangular(upper, factor[:-1, -1], check_finite=False)
            if rows and not settings.alpha and _needs_refining(upper, len(rows.target)):
                better = refined(terms, upper, weights, rows)
        else:
            descent = Descent(summary, settings, rows)
            descent.run()
            weights = descent.bowl.basis @ descent.theta
            steps, converged = descent.count, descent.converged
        with np.errstate(all="ignore"):
            errors = summary.factor @ np.append(weights, -1)
            weights, raw, sse = better or (
                weights,
                terms.to_units @ weights,
                float(errors @ errors),
            )
        if not np.isfinite([*raw, sse]).all():
            raise ChalkError("features.overflow")
        rounding = EXACT * np.hypot.reduce(summary.factor[:, -1]) * (1 if better else 100)
        variation = np.hypot.reduce(summary.factor[terms.has_constant :, -1])
        sse = sse if math.sqrt(sse) > max(rounding, NEARLY_EXACT * variation) else 0.0
        return cls(settings, statistics, summary, weights, raw, sse, steps, converged)

    @property
    def terms(self) -> Terms:
        return self.summary.terms

    @cached_property
    def total(self) -> float:
        """The sum of squares about the mean; with no intercept, about zero."""
        column = self.summary.factor[:, -1].copy()
        total = float(column[self.terms.has_constant :] @ column[self.terms.has_constant :])
        return total if math.sqrt(total) > EXACT * np.hypot.reduce(column) else 0.0

    @cached_property
    def freedom(self) -> float:
        """Rows, less the parameters. With a penalty, each counts for less than one."""
        used: float = len(self.terms)
        if self.settings.alpha:
            used = float(((self.summary.factor[:-1, :-1] @ self._inverse) ** 2).sum())
        return self.summary.count - used

    @property
    def variance(self) -> float:
        """Of the error in a row of weight 1."""
        return self.sse / self.freedom if self.freedom > 1e-6 else math.nan

    @property
    def r2(self) -> float:
        return 1 - self.sse / self.total if self.total else math.nan

    @property
    def adjusted_r2(self) -> float:
        rows = self.summary.count - self.terms.has_constant
        return 1 - self.variance * rows / self.total if self.total else math.nan

    @property
    def has_tests(self) -> bool:
        """They are for least squares itself, with rows to spare."""
        return self.converged and not self.settings.alpha and self.freedom > 0

    @cached_property
    def f_test(self) -> tuple[float, float]:
        """F and its p, for the claim that every coefficient but the intercept is 0."""
        count = len(self.terms) - self.terms.has_constant
        if not (self.has_tests and count and self.total):
            return math.nan, math.nan
        f = max(self.total - self.sse, 0) / count / self.variance if self.sse else math.inf
        return f, float(special.fdtrc(count, self.freedom, f))

    @cached_property
    def inference(self) -> Inference:
        """For every term."""
        errors = np.full(len(self.raw), math.nan)
        if self.has_tests:
            lengths = np.hypot.reduce(self.terms.to_units @ self._inverse, axis=1, initial=0)
            errors = np.where(lengths > 0, lengths * math.sqrt(self.variance), errors)
        return Inference(self.raw, errors, self.freedom)

    @property
    def size(self) -> float:
        """How much the target varies."""
        return math.sqrt(self.total / self.summary.weight) or abs(float(self.weights[0])) or 1.0

    @cached_property
    def shown_raw(self) -> Array:
        """With zero for what is only rounding."""
        return np.where(coefficients(self.terms, self.weights, self.size) != 0, self.raw, 0.0)

    @property
    def shown_inference(self) -> Inference:
        return Inference(self.shown_raw, self.inference.errors, self.freedom)

    def is_of(self, rows: Rows) -> bool:
        """Whether these rows have the count, the ranges and the sums that the model learned."""
        summary, weight = self.summary, 1.0 if rows.weight is None else rows.weight
        if len(rows.target) != summary.count:
            return False
        errors = rows.target - self.terms.project(rows.matrix, self.weights)
        column = summary.factor[:, -1]
        ones = np.ones(len(errors))
        found = np.array(
            [np.hypot.reduce(np.sqrt(weight) * v) for v in (errors, rows.target, ones)]
        )
        learned = np.array(
            [math.sqrt(self.sse), np.hypot.reduce(column), math.sqrt(summary.weight)]
        )
        is_near = np.abs(found - learned) <= 1e-7 * learned + [1e-9 * learned[1], 0, 0]
        return bool(is_near.all()) and np.array_equal(Ranges.of(rows.matrix), summary.ranges, True)

    def predict(self, matrix: Array) -> Array:
        values = self.terms.project(matrix, self.weights)
        if not np.isfinite(values).all():
            raise ChalkError("features.overflow")
        return values

    def leverage(self, matrix: Array) -> Array:
        """xᵀ(XᵀX)⁻¹x, in units of a row of average weight."""
        parts = (self.terms.dense(matrix[part]) for part in self.terms.stretches(len(matrix)))
        squares = np.concatenate([((cells @ self._inverse) ** 2).sum(axis=1) for cells in parts])
        return squares * self.summary.weight / self.summary.count

    @property
    def noise(self) -> float:
        """The standard deviation of the error in a row of average weight."""
        return math.sqrt(self.variance * self.summary.count / self.summary.weight)

    def reach(self, matrix: Array, confidence: float, is_new_row: bool) -> Array:
        """Half the interval for a new row's value, or for the mean of such rows."""
        if math.isnan(self.variance):
            raise ChalkError("regression.no_interval")
        spread = self.noise * np.sqrt(is_new_row + self.leverage(matrix))
        return multiplier(confidence, self.freedom) * spread

    @cached_property
    def _inverse(self) -> Array:
        upper = penalised(self.summary, self.settings)[:-1, :-1]
        return solve_triangular(upper, np.eye(len(upper)), check_finite=False)

    def to_arrays(self) -> dict[str, Array]:
        found = {
            name: getattr(self, name) for name in ("weights", "raw", "sse", "steps", "converged")
        }
        found |= {f"setting_{name}": value or 0 for name, value in self.settings._asdict().items()}
        arrays = {name: np.asarray(value) for name, value in found.items()}
        arrays |= self.terms.to_arrays() | {"factor": self.summary.factor}
        return arrays | self.statistics.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], schema: Schema) -> "Line":
        """Raises ValueError or LookupError unless they make a model."""
        given = {name: arrays[f"setting_{name}"].item() for name in Settings._fields}
        optional = ("learning_rate", "max_iter", "tol", "batch_size")
        settings = Settings._make((v or None) if k in optional else v for k, v in given.items())
        statistics, terms = (
            Statistics.from_arrays(schema, arrays),
            Terms.from_arrays(schema, arrays),
        )
        size, weight = len(terms), float(statistics.factor[0, 0] ** 2)
        factor, weights = take(arrays, "factor", size + 1, size + 1), take(arrays, "weights", size)
        raw, sse = take(arrays, "raw", len(terms.every)), take(arrays, "sse", least=0)
        if settings.solver not in SOLVERS or not settings.alpha >= 0:
            raise ValueError("the settings are not a model's")
        summary = Summary(terms, factor, statistics.count, weight, statistics.ranges)
        ended = int(arrays["steps"]), bool(arrays["converged"])
        return cls(settings, statistics, summary, weights, raw, float(sse), *ended)


def _needs_refining(upper: Array, rows: int) -> bool:
    cells = rows * len(upper)
    if not ALWAYS_REFINED < cells <= MOST_REFINED:
        return cells <= ALWAYS_REFINED
    return bool(lapack.dtrcon(upper / np.hypot.reduce(upper, axis=0))[0] < 1e-4)
