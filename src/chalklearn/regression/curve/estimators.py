"""CurveFit. Its parameters are listed in docs/curves.md."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from chalklearn.compute import one_blas_thread
from chalklearn.estimator import Estimator
from chalklearn.formulas.parser import parse
from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.progress import notice
from chalklearn.regression.curve.binding import bind
from chalklearn.regression.curve.curve import Curve
from chalklearn.regression.curve.failures import undefined
from chalklearn.regression.curve.fitted import Fitted
from chalklearn.regression.curve.inputs import (
    as_table,
    declared_columns,
    narrowed,
    refuse_categories,
    usable,
)
from chalklearn.regression.curve.learning import learn
from chalklearn.regression.curve.solvers import GRADIENT_SOLVERS, SOLVERS, Settings, usual_settings
from chalklearn.regression.inference import multiplier
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows
from chalklearn.table.target import target_name
from chalklearn.working import Working
from chalklearn.working.frames import stepped

TITLE = say("regression.curve_title")


class CurveFit(RegressorMixin, Estimator):  # type: ignore[misc]
    """Fits a typed formula, such as `a*exp(b*x)+c`, by least squares.

    Names that are columns are its variables, and the rest are its parameters. `start` may give
    first values for some or all of them; the others are found from the data.
    """

    fitted_: Fitted

    def __init__(
        self,
        formula: str | None = None,
        start: Mapping[str, float] | Sequence[float] | None = None,
        *,
        solver: str = "lm",
        max_iter: int | None = None,
        tol: float | None = None,
        learning_rate: float | str = "auto",
        random_state: Any = 0,
        categorical: Any = None,
        keep_case: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row's weight multiplies its squared residual: 1/σ², if its error σ is known."""
        settings, source = self._settings(), as_table(X)
        columns = {column.name: column for column in declared_columns(source, self.categorical)}
        declared = self.start if isinstance(self.start, Mapping) else ()
        parsed = parse(self.formula, columns)
        variables, parameters = bind(parsed, list(columns), target_name(y), declared)
        given, used = self._given(parameters), list(dict.fromkeys(variables.values()))
        plain = copy(self).set_params(categorical=None)  # it may name columns that are not used
        heading, rows = plain._learn_table(narrowed(source, used), y, sample_weight)
        schema = heading.schema
        places = [schema.names.index(name) for name in variables.values()]
        for j in places:
            refuse_categories(columns[schema.names[j]])
            refuse_categories(schema.columns[j])
        curve = Curve(self.formula, list(variables), parameters)
        with one_blas_thread():
            self.fitted_ = learn(curve, schema, places, rows, given, settings)
        if self.fitted_.r2 < 0:
            notice(say("regression.curve_poor"))
        return self._remember(heading, rows)

    def predict(self, X: Any) -> Array:
        """A gap counts as the column's mean. A row where the formula has no value is an error."""
        return self._values(self._x(X))

    def predict_interval(self, X: Any, confidence: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper ends of the range in which each new row is expected."""
        model, x = self._model, self._x(X)
        reach = multiplier(confidence, model.freedom) * model.row_errors(x)
        values = self._values(x)
        return values - reach, values + reach

    def outside_range(self, X: Any) -> Array:
        """For each row, whether a variable lies beyond what it was in training."""
        inputs = self._model.inputs
        cells = inputs.used_cells(self._matrix(as_table(X)))
        return np.asarray(inputs.ranges.outside(inputs.schema, cells).any(axis=1))

    def confidence_intervals(self, confidence: float = 0.95) -> dict[str, list[float]]:
        """The lower and upper end for each parameter."""
        return self._by_name(self._model.inference.intervals(confidence))

    @property
    def params_(self) -> dict[str, float]:
        return self._by_name(self._model.theta)

    @property
    def standard_errors_(self) -> dict[str, float]:
        return self._by_name(self._model.inference.errors)

    @property
    def p_values_(self) -> dict[str, float]:
        return self._by_name(self._model.inference.p_values)

    @property
    def start_(self) -> dict[str, float]:
        return self._by_name(self._model.start.theta)

    @property
    def covariance_(self) -> Array:
        """In the order of `params_`."""
        with np.errstate(over="ignore"):
            return self._model.factor @ self._model.factor.T

    @property
    def sse_(self) -> float:
        return self._model.sse

    @property
    def r2_(self) -> float:
        return self._model.r2

    @property
    def n_iter_(self) -> int:
        return self._model.steps

    def describe(self, *, full: bool = False) -> Working:
        """The equation, its parameters with their errors, and how well it fits."""
        from chalklearn.regression.curve.explain.model import describe

        return Working(TITLE, describe(self._model, self.heading_, None, full))

    def explain_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The model, and how it was learned from the table that `fit` was given.

        `full` shows more steps and rows. `row_numbers` names the rows, where they were taken from
        a larger table.
        """
        from chalklearn.regression.curve.explain.model import describe
        from chalklearn.regression.curve.explain.steps import steps

        model, heading = self._model, self.heading_
        rows = self._training_rows(X, y, sample_weight, row_numbers)
        with one_blas_thread(), np.errstate(all="ignore"):
            blocks = describe(model, heading, rows, full)
            return Working(TITLE, [*blocks, steps(model, heading, rows, full)])

    def explain_steps(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """Frames in which each of the solver's steps moves the curve."""
        from chalklearn.regression.curve.explain.frames import frames

        rows = self._training_rows(X, y, sample_weight, row_numbers)
        with one_blas_thread(), np.errstate(all="ignore"):
            return stepped(TITLE, frames(self._model, self.heading_, rows))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The formula with one row's numbers put in, and the interval around its answer."""
        from chalklearn.regression.curve.explain.prediction import explain_row

        matrix, _ = self._one_row([row] if np.isscalar(row) else row)
        (answer,) = self._values(self._model.inputs.x(matrix))
        return explain_row(self._model, self.heading_, matrix, answer)

    def _training_rows(self, X: Any, y: Any, sample_weight: Any, row_numbers: Any) -> Rows:
        model, heading = self._model, self.heading_
        rows = self._encode_rows(heading, as_table(X), y, sample_weight)
        self._check_same_table(rows)
        return usable(rows.named(row_numbers), model.inputs.places)[0]

    @property
    def _model(self) -> Fitted:
        self._fitted()
        return self.fitted_

    def _by_name(self, values: Array) -> dict[str, Any]:
        return dict(zip(self._model.curve.parameters, values.tolist(), strict=True))

    def _x(self, X: Any) -> Array:
        inputs, matrix = self._model.inputs, self._matrix(as_table(X))
        if gaps := sum(int(np.isnan(matrix[:, j]).sum()) for j in set(inputs.places)):
            notice(say("regression.curve_filled", count=gaps))
        return inputs.x(matrix)

    def _values(self, x: Array) -> Array:
        model = self._model
        values = model.values(x)
        for i in np.flatnonzero(~np.isfinite(values))[:1]:
            raise undefined(model.curve, model.inputs, x[:, i], model.theta, int(i) + 1)
        return values

    def _settings(self) -> Settings:
        if not (isinstance(self.formula, str) and self.formula.strip()):
            raise ChalkError("regression.curve_no_formula")
        self._check_choice("solver", SOLVERS)
        self._check_number("max_iter", 1, 10**9, whole=True, optional=True)
        self._check_switches("keep_case")
        if self.tol is not None:
            self._check_positive("tol", 0.1)
        usual, rate = usual_settings(self.solver, self._draw_seed()), 0.0
        if not (isinstance(self.learning_rate, str) and self.learning_rate == "auto"):
            self._check_positive("learning_rate", 1e9)
            rate = float(self.learning_rate) * (self.solver in GRADIENT_SOLVERS)
        most, tol = int(self.max_iter or usual.max_iter), float(self.tol or usual.tol)
        return usual._replace(max_iter=most, tol=tol, rate=rate)

    def _given(self, names: list[str]) -> dict[str, float]:
        """`start` by name. A list has a value for every parameter, in the formula's order."""
        start = {} if self.start is None else self.start
        error = ChalkError("regression.curve_bad_start", value=str(start), names=listing(names))
        if not isinstance(start, Mapping):
            values = list(start) if np.iterable(start) else [start]
            if len(values) != len(names):
                raise error
            start = dict(zip(names, values, strict=True))
        for name, value in start.items():
            if name not in names:
                hint = suggestion(str(name), names)
                raise ChalkError("regression.curve_no_such_parameter", name=str(name), hint=hint)
            if isinstance(value, bool) or not (isinstance(value, Real) and math.isfinite(value)):
                raise error
        return {name: float(value) for name, value in start.items()}

    def _arrays(self) -> dict[str, Array]:
        return self.fitted_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.fitted_ = Fitted.from_arrays(arrays, self.heading_.schema)
