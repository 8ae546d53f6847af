"""Logistic regression. The parameters are listed in docs/logistic.md."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin

from chalklearn.compute import Workers, count_threads, one_blas_thread
from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, say, to_words
from chalklearn.progress import notice, unfinished
from chalklearn.regression.logistic.fitted import Fitted
from chalklearn.regression.logistic.large.choosing import choose
from chalklearn.regression.logistic.learning import Course, learn
from chalklearn.regression.logistic.problem import SOLVERS, Recipe
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows
from chalklearn.working import Working
from chalklearn.working.frames import stepped
from chalklearn.working.plots import Layer

TITLE = say("regression.logistic_title")
LOOSEST = 0.1  # a step must be well short of ½ to prove that the likelihood has a maximum


class LogisticRegression(ClassifierMixin, Estimator):  # type: ignore[misc]
    """The likeliest coefficients, by Newton's method or, if they are many, by L-BFGS. There is no
    penalty unless `C` is finite, or the classes are separated, when none are likeliest.
    """

    fitted_: Fitted

    def __init__(
        self,
        *,
        C: float = float("inf"),
        fit_intercept: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
        reference_class: Any = None,
        scale: bool = True,
        solver: str = "auto",
        tol: float = 1e-3,
        max_iter: int | None = None,
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of weight 3 counts as three rows."""
        self._check_parameters()
        heading, rows = self._learn_table(X, y, sample_weight, is_checked=False)
        weighted = rows.with_weight()
        totals = np.bincount(weighted.target, weighted.weight, len(heading.labels))
        recipe = self._recipe(heading, totals)
        with one_blas_thread(), Workers(count_threads(self.n_jobs)) as workers:
            if large := choose(heading, weighted, recipe):
                from chalklearn.regression.logistic.large.descending import fit_large

                model = fit_large(large, weighted, recipe, totals, workers)
            else:
                model = Fitted.of(learn(heading, weighted, recipe, workers), totals)
        for remark in model.terms.remarks() + model.remarks(heading):
            notice(remark)
        if not model.converged:
            unfinished(model.unsettled)
        self.fitted_ = model
        return self._remember(heading, rows)

    def predict(self, X: Any) -> Array:
        return self.classes_.take(self._model.likeliest(self._matrix(X), self.heading_))

    def decision_function(self, X: Any) -> Array:
        """For two classes, the log-odds of the second. For more, scores that sum to zero."""
        return np.squeeze(_as_in_sklearn(self._scores(X).T).T, 1 if len(self.classes_) == 2 else ())

    def predict_proba(self, X: Any) -> Array:
        """In the order of `classes_`."""
        return softmax(self._scores(X), axis=1)

    def predict_log_proba(self, X: Any) -> Array:
        return log_softmax(self._scores(X), axis=1)

    @property
    def coef_(self) -> Array:
        """In the user's units, with a column for each of `terms_`."""
        return self._coefficients()[:, self._model.terms.has_constant :]

    @property
    def intercept_(self) -> Array:
        return self._coefficients()[:, 0] * self._model.terms.has_constant

    @property
    def terms_(self) -> list[str]:
        terms = self._model.terms
        return [to_words(terms.name(term), "en") for term in terms.every[terms.has_constant :]]

    @property
    def reference_class_(self) -> Any:
        return self.classes_[self._model.recipe.reference]

    @property
    def estimates_(self) -> Array:
        """Log-odds against the reference: a row for each other class, with the intercept first."""
        return self._model.inference.estimates

    @property
    def odds_ratios_(self) -> Array:
        """exp(`estimates_`), without the intercept."""
        with np.errstate(over="ignore"):
            return np.exp(self.estimates_[:, self._model.terms.has_constant :])

    @property
    def standard_errors_(self) -> Array:
        return self._model.errors

    @property
    def z_values_(self) -> Array:
        return self._model.inference.statistics

    @property
    def p_values_(self) -> Array:
        return self._model.inference.p_values

    def confidence_intervals(self, confidence: float = 0.95) -> Array:
        """For each of `estimates_`, the lower and the upper end."""
        return self._model.inference.intervals(confidence)

    @property
    def log_likelihood_(self) -> float:
        return self._model.log_likelihood

    @property
    def null_log_likelihood_(self) -> float:
        return self._model.null_log_likelihood

    @property
    def pseudo_r2_(self) -> float:
        return self._model.pseudo_r2

    @property
    def lr_statistic_(self) -> float:
        return self._model.ratio_test[0]

    @property
    def lr_p_value_(self) -> float:
        return self._model.ratio_test[2]

    @property
    def separated_(self) -> bool:
        return self._model.is_separated

    @property
    def C_(self) -> float:
        return self._model.C

    @property
    def n_iter_(self) -> Array:
        return np.array([self._model.steps])

    @property
    def converged_(self) -> bool:
        return self._model.converged

    def summary(self, confidence: float = 0.95) -> dict[str, Any]:
        """The statistics of the fit, in plain JSON values. One that does not exist is None."""
        return self._model.summary(self.heading_, confidence)

    def describe(self, *, full: bool = False) -> Working:
        """The equation, its estimates and odds ratios, and how well it fits."""
        from chalklearn.regression.logistic.explain.model import describe

        return Working(TITLE, describe(self._fitted(), self.fitted_, None, full))

    def explain_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The model, and the solver's steps on the table that `fit` was given.

        `full` shows more rows, terms and classes. `row_numbers` names the rows, where they were
        taken from a larger table.
        """
        from chalklearn.regression.logistic.explain.large import large_steps
        from chalklearn.regression.logistic.explain.model import describe
        from chalklearn.regression.logistic.explain.steps import steps

        heading, model = self._fitted(), self.fitted_
        rows = self._training_rows(X, y, sample_weight, row_numbers)
        if model.trail:
            shown = large_steps(model, model.trail, rows, full)
        else:
            with self._learned_again(rows) as course:
                shown = steps(heading, course, rows, full)
        return Working(TITLE, [*describe(heading, model, rows, full), shown])

    def explain_steps(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """Frames in which each of Newton's steps moves the curve or the boundary."""
        from chalklearn.regression.logistic.explain.frames import frames

        if self._model.trail:
            return super().explain_steps(X, y, sample_weight, row_numbers=row_numbers)
        rows = self._training_rows(X, y, sample_weight, row_numbers)
        with self._learned_again(rows) as course:
            return stepped(TITLE, frames(self.heading_, self.fitted_, course, rows))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """One row's score term by term, its odds and its probability."""
        from chalklearn.regression.logistic.explain.prediction import explain_row

        return explain_row(self._fitted(), self.fitted_, *self._one_row(row), full)

    def _training_rows(self, X: Any, y: Any, sample_weight: Any, row_numbers: Any) -> Rows:
        rows = self._encode_rows(self._fitted(), X, y, sample_weight)
        self._check_same_table(rows)
        return rows.named(row_numbers).with_weight()

    @contextmanager
    def _learned_again(self, rows: Rows) -> Iterator[Course]:
        with one_blas_thread(), Workers(count_threads(self.n_jobs)) as workers:
            yield learn(self.heading_, rows, self.fitted_.recipe, workers)

    def _ground(self, canvas: Any) -> list[Layer] | None:
        from chalklearn.regression.logistic.explain.picture import region_layers

        return region_layers(canvas, self.fitted_) if len(canvas.spans) == 2 else None

    @property
    def _model(self) -> Fitted:
        self._fitted()
        return self.fitted_

    def _scores(self, X: Any) -> Array:
        return self._model.scores(self._matrix(X))

    def _coefficients(self) -> Array:
        return _as_in_sklearn(np.insert(self.estimates_, self._model.recipe.reference, 0, axis=0))

    def _check_parameters(self) -> None:
        self._check_positive("C")
        self._check_number("C", 1e-100)
        self._check_positive("tol", LOOSEST)
        self._check_choice("solver", SOLVERS)
        self._check_number("max_iter", 1, whole=True, optional=True)
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        self._check_switches("fit_intercept", "scale", "keep_case")

    def _recipe(self, heading: Heading, totals: Array) -> Recipe:
        factors, reference = heading.class_factors(self.class_weight, totals), 0
        for k in np.flatnonzero(totals * factors == 0):
            raise ChalkError("regression.logistic_weightless", label=heading.labels[k])
        if self.reference_class is not None:
            reference = heading.class_named(self.reference_class, "reference_class")
        switches = bool(self.fit_intercept), bool(self.scale)
        limits = float(self.tol), int(min(self.max_iter or 0, 2**62))
        return Recipe(float(self.C), *switches, *limits, reference, factors, self.solver)

    def _chosen(self) -> dict[str, Any]:
        return {"C": self.C_}

    def _arrays(self) -> dict[str, Array]:
        return self.fitted_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.fitted_ = Fitted.from_arrays(arrays, self.heading_)


def _as_in_sklearn(by_class: Array) -> Array:
    """One row for two classes; for more, rows that sum to zero."""
    return by_class[1:] - by_class[0] if len(by_class) == 2 else by_class - by_class.mean(axis=0)
