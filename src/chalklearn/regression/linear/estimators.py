"""Linear regression. The parameters are listed in docs/linear.md."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if

from chalklearn.compute import one_blas_thread
from chalklearn.estimator import Estimator
from chalklearn.features.listing import MOST_DEGREE
from chalklearn.features.moments import Statistics
from chalklearn.language import ChalkError, say, to_words
from chalklearn.progress import notice, unfinished
from chalklearn.regression.linear.line import Line
from chalklearn.regression.linear.settings import SOLVERS, Settings
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows
from chalklearn.working import Block, Working
from chalklearn.working.frames import stepped


def _needs_no_rows(model: "LinearRegression") -> bool:
    if model.solver in ("stochastic", "minibatch"):
        raise AttributeError("A stochastic solver needs all the rows at once. Choose another.")
    return True


class LinearRegression(RegressorMixin, Estimator):  # type: ignore[misc]
    """The line, plane or polynomial with the least sum of squared errors."""

    line_: Line

    def __init__(
        self,
        *,
        degree: int = 1,
        alpha: float = 0.0,
        fit_intercept: bool = True,
        solver: str = "least_squares",
        scale: bool = True,
        learning_rate: float | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        batch_size: int | None = None,
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings = self._settings()
        heading, rows = self._learn_table(X, y, sample_weight, is_checked=False)
        weighted = rows.with_weight()
        with one_blas_thread():
            statistics = Statistics.of(heading.schema, weighted, settings.degree, self.n_jobs)
            self._solve(heading, statistics, settings, weighted)
        for remark in self.line_.remarks():
            notice(remark)
        return self

    @available_if(_needs_no_rows)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Adds rows to those learned so far. They may bring new categories."""
        settings = self._settings()
        heading, rows, moves = self._learn_part(X, y, sample_weight)
        earlier = self._statistics(settings.degree) if moves else None
        fill, rows = earlier.terms.fill if earlier else None, rows.with_weight()
        found = Statistics.of(heading.schema, rows, settings.degree, self.n_jobs, fill=fill)
        found = earlier.merged(found, heading.schema).recentred() if earlier else found
        return self._solve(heading, found, settings, None)

    @available_if(_needs_no_rows)  # type: ignore[untyped-decorator]
    def merge(self, other: "LinearRegression") -> Self:
        """Adds the rows that another model has learned, as if it had seen them itself."""
        if not isinstance(other, LinearRegression):
            raise ChalkError("regression.merge_what", name=type(other).__name__)
        settings, heading = self._settings(), self._fitted().joined(other._fitted())
        ours, theirs = (model._statistics(settings.degree) for model in (self, other))
        return self._solve(heading, ours.merged(theirs, heading.schema).recentred(), settings, None)

    def predict(self, X: Any) -> Array:
        return self._line.predict(self._matrix(X))

    def predict_interval(
        self, X: Any, confidence: float = 0.95, *, mean: bool = False
    ) -> tuple[Array, Array]:
        """Where a new row's value should lie; or with `mean`, the mean of many such rows."""
        line, matrix = self._line, self._matrix(X)
        values, reach = line.predict(matrix), line.reach(matrix, confidence, not mean)
        return values - reach, values + reach

    def outside_range(self, X: Any) -> Array:
        """Whether each row has a number beyond the range of its column in training."""
        cells = self._line.statistics.ranges.outside(self.heading_.schema, self._matrix(X))
        return np.asarray(cells.any(axis=1))

    @property
    def coef_(self) -> Array:
        """In the user's units, in the order of `terms_`. It is 0 for a term that was left out."""
        return self._line.raw[self._line.terms.has_constant :]

    @property
    def intercept_(self) -> float:
        return float(self._line.raw[0]) if self._line.terms.has_constant else 0.0

    @property
    def terms_(self) -> list[str]:
        terms = self._line.terms
        return [to_words(terms.name(term), "en") for term in terms.every[terms.has_constant :]]

    @property
    def n_iter_(self) -> int:
        return self._line.steps

    @property
    def converged_(self) -> bool:
        return self._line.converged

    def summary(self, confidence: float = 0.95) -> dict[str, Any]:
        """The statistics of the fit, in plain JSON values. One that does not exist is None."""
        line = self._line
        facts = {"r2": line.r2, "adjusted_r2": line.adjusted_r2, "f": line.f_test[0]}
        facts |= {"f_p": line.f_test[1], "sse": line.sse, "residual_sd": math.sqrt(line.variance)}
        names = [to_words(line.terms.name(term), "en") for term in line.terms.every]
        return {
            "terms": line.inference.records(names, confidence),
            "rows": line.summary.count,
            "freedom": line.freedom,
            **{name: value if math.isfinite(value) else None for name, value in facts.items()},
        }

    def describe(self, *, full: bool = False) -> Working:
        """The equation, how sure its coefficients are, and how well it fits."""
        from chalklearn.regression.linear.explain.model import describe

        return Working(say("regression.linear"), describe(self._fitted(), self.line_, None, full))

    def explain_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The model, whether a line suits the rows, and how it was found from them.

        `row_numbers` names the rows, where they were taken from a larger table.
        """
        from chalklearn.regression.linear.explain.model import describe
        from chalklearn.regression.linear.explain.steps import steps

        heading, line = self._fitted(), self.line_
        rows = self._training_rows(X, y, sample_weight, row_numbers)
        with one_blas_thread():
            blocks = [*describe(heading, line, rows, full), steps(heading, line, rows, full)]
        return Working(say("regression.linear"), blocks)

    def explain_steps(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """Frames in which the line descends; for least squares, the parts of the calculation."""
        from chalklearn.regression.linear.explain.frames import frames

        if self._line.settings.solver == "least_squares":
            return super().explain_steps(X, y, sample_weight, row_numbers=row_numbers)
        rows = self._training_rows(X, y, sample_weight, row_numbers)
        with one_blas_thread():
            return stepped(say("regression.linear"), frames(self.heading_, self.line_, rows))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The row's value term by term, and its prediction interval."""
        from chalklearn.regression.linear.explain.prediction import explain_row

        return explain_row(self._fitted(), self.line_, *self._one_row(row), full)

    @property
    def _line(self) -> Line:
        self._fitted()
        return self.line_

    def _training_rows(self, X: Any, y: Any, sample_weight: Any, row_numbers: Any) -> Rows:
        heading, line = self._fitted(), self.line_
        rows = self._encode_rows(heading, X, y, sample_weight)
        rows = rows.named(row_numbers).with_weight()
        self._check_same_table(rows if line.settings.reads_rows else None)
        if not line.is_of(rows):
            raise ChalkError("other_table")
        return rows

    def _review(self, X: Any, y: Any, row_numbers: Array) -> list[Block]:
        from chalklearn.regression.linear.explain.linearity import linearity

        rows = self._encode_rows(self.heading_, X, y)._replace(numbers=row_numbers)
        return [linearity(self.heading_, self.line_, rows)]

    def _sums(self, heading: Heading, rows: Rows, means: Array) -> Statistics:
        if (settings := self._settings()).reads_rows:
            raise ChalkError("workflow.parts_solver", solver=self.solver)
        return Statistics.of(heading.schema, rows, settings.degree, self.n_jobs, fill=means)

    def _add_sums(self, heading: Heading, first: Statistics, second: Statistics) -> Statistics:
        return first.merged(second, heading.schema)

    def _fit_sums(self, heading: Heading, sums: Statistics) -> Self:
        self._solve(heading, sums.recentred(), self._settings(), None)
        for remark in self.line_.remarks():
            notice(remark)
        return self

    def _statistics(self, degree: int) -> Statistics:
        if self._line.settings.degree != degree:
            raise ChalkError("regression.other_degree", was=self.line_.settings.degree, now=degree)
        return self.line_.statistics

    def _solve(
        self, heading: Heading, statistics: Statistics, settings: Settings, rows: Rows | None
    ) -> Self:
        with one_blas_thread():
            self.line_ = Line.fit(statistics, settings, rows)
        if not self.line_.converged:
            unfinished(say("regression.not_converged", steps=self.line_.steps))
        # The statistics identify the table. Only the stochastic solvers depend on its order too.
        return self._remember(heading, rows if settings.reads_rows else None)

    def _settings(self) -> Settings:
        self._check_choice("solver", SOLVERS)
        self._check_number("degree", 1, MOST_DEGREE, whole=True)
        self._check_number("alpha", 0, 1e100)
        for name in ("learning_rate", "tol"):
            if getattr(self, name) is not None:
                self._check_positive(name, 1e100)
        for name in ("max_iter", "batch_size"):
            self._check_number(name, 1, 2**62, whole=True, optional=True)
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        self._check_switches("fit_intercept", "scale", "keep_case")
        shape = int(self.degree), bool(self.fit_intercept), float(self.alpha), bool(self.scale)
        limits = self.learning_rate, self.max_iter, self.tol, self.batch_size
        return Settings(self.solver, *shape, *limits, self._draw_seed())

    def _arrays(self) -> dict[str, Array]:
        return self.line_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.line_ = Line.from_arrays(arrays, self.heading_.schema)
