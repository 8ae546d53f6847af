"""What the two SVM estimators share. The parameters are listed once, in docs/svm.md."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from chalklearn.compute import Workers, count_threads, one_blas_thread
from chalklearn.estimator import Estimator
from chalklearn.features.design import Design
from chalklearn.holdout import fold_rows
from chalklearn.language import ChalkError, Message, say
from chalklearn.progress import progress, unfinished
from chalklearn.svm.chances import fit_slopes
from chalklearn.svm.choosing import Folds, choose
from chalklearn.svm.contest import Contest
from chalklearn.svm.fitted import Fitted, make_table, target_scale
from chalklearn.svm.kernels.tiles import POLY, RBF, SIGMOID
from chalklearn.svm.learning import Report, learn
from chalklearn.svm.remarks import inseparable, not_converged
from chalklearn.svm.similarity import MOST_DEGREE, Similarity, kernel_weights, usual_gamma
from chalklearn.svm.solver import Inseparable, Settings
from chalklearn.svm.table import Recipe, Table
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows
from chalklearn.working import Working
from chalklearn.working.plots import Layer

MOST_KERNEL_ROWS = 1_000_000  # the time of a curved kernel grows as the square of the rows


class SVMEstimator(Estimator):
    _title: ClassVar[Message]
    _holds_rows = True
    fitted_: Fitted

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row's weight multiplies its C."""
        self._check_parameters()
        heading, rows = self._learn_table(X, y, sample_weight)
        weighted, is_auto = rows.with_weight(), self._is_auto()
        weights = kernel_weights("rbf" if is_auto else self.kernel)
        if (
            any(weights[curve] for curve in (POLY, RBF, SIGMOID))
            and len(weighted.target) > MOST_KERNEL_ROWS
        ):
            raise ChalkError("svm.too_many_rows", rows=len(rows.target), limit=MOST_KERNEL_ROWS)
        with one_blas_thread(), Workers(count_threads(self.n_jobs)) as workers:
            may_shift = is_auto or not (weights[POLY] or weights[SIGMOID])
            matrix, weight = weighted.matrix, weighted.weight
            design = Design.learn(heading.schema, matrix, weight, self.scale, may_shift)
            origin, unit = target_scale(weighted, self.scale and not heading.classes)
            table = make_table(design, weighted, origin, unit)
            recipe, choice, slopes = self._recipe(heading, table, weights), None, None
            wants_slopes, seed = getattr(self, "probability", False), self._draw_seed()
            folds = self._folds(heading, rows, seed) if is_auto or wants_slopes else []
            if is_auto:
                fixed = self.C != 1, not isinstance(self.gamma, str)
                with _reporting(say("svm.choosing")) as report:
                    recipe, choice = choose(table, recipe, folds, fixed, seed, workers, report)
            try:
                with _reporting(say("svm.fitting")) as report:
                    machines, outcome = learn(table, recipe, workers, report)
                if wants_slopes:
                    with _reporting(say("svm.calibrating")) as report:
                        slopes = fit_slopes(table, recipe, folds, workers, report)
            except Inseparable as error:
                raise inseparable(heading, recipe, self.scale, *error.args) from None
        indices, count = machines.support.numbers - 1, len(rows.target)
        fitted = Fitted(machines, recipe, outcome, indices, count, origin, unit, slopes, choice)
        if remark := not_converged(fitted):
            if np.isinf(recipe.C) and not recipe.settings.max_steps:
                raise ChalkError("svm.no_hard_margin", steps=int(outcome.steps.max()))
            unfinished(remark)
        self.fitted_ = fitted
        return self._remember(heading, rows)

    @property
    def support_(self) -> Array:
        """The places of the support vectors in the training table, class by class."""
        return self._model.indices

    @property
    def support_vectors_(self) -> Array:
        """In the user's units. A category is its code, and a gap is NaN."""
        return self._model.machines.support.matrix

    @property
    def n_support_(self) -> Array:
        machines = self._model.machines
        if not machines.contest.classes:
            return np.array([len(self.support_)])
        return np.bincount(machines.support.target, minlength=machines.contest.classes)

    @property
    def dual_coef_(self) -> Array:
        """yᵢαᵢ, laid out as in scikit-learn; for regression, αᵢ − αᵢ* in the target's unit."""
        return self._model.machines.beta * self._model.unit

    @property
    def coef_(self) -> Array:
        """With the linear kernel, w in the user's units. A category has a weight of its own."""
        if not self._model.machines.similarity.is_linear:
            raise AttributeError("coef_ is only available with the linear kernel.")
        return self._model.line()[0]

    @property
    def intercept_(self) -> Array:
        model = self._model
        if model.machines.similarity.is_linear:
            return model.line()[1]
        return model.machines.intercept * model.unit + model.origin

    @property
    def kernel_(self) -> str:
        return self._model.machines.similarity.name

    @property
    def C_(self) -> float:
        return self._model.recipe.C

    @property
    def gamma_(self) -> float:
        return self._model.machines.similarity.gamma

    @property
    def n_iter_(self) -> Array:
        return self._model.outcome.steps

    @property
    def converged_(self) -> bool:
        return bool(self._model.outcome.converged.all())

    def describe(self, *, full: bool = False) -> Working:
        """The kernel, the decision function and the support vectors."""
        from chalklearn.svm.explain.model import describe

        return Working(self._title, describe(self._fitted(), self.fitted_, None, full))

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

        `full` shows more steps, rows and machines. `row_numbers` names the rows, where they were
        taken from a larger table.
        """
        from chalklearn.svm.explain.model import describe
        from chalklearn.svm.explain.steps import steps

        heading, model = self._fitted(), self.fitted_
        rows = self._encode_rows(heading, X, y, sample_weight)
        self._check_same_table(rows)
        rows = rows.named(row_numbers)
        model = model.named(rows.numbers)
        table = model.table(rows.with_weight())
        with one_blas_thread():
            blocks = describe(heading, model, table, full)
            return Working(self._title, [*blocks, steps(heading, model, table, self.n_jobs, full)])

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """What each support vector adds to one row's value, and the votes."""
        from chalklearn.svm.explain.prediction import explain_row

        return explain_row(self._fitted(), self.fitted_, *self._one_row(row), full)

    def _ground(self, canvas: Any) -> list[Layer]:
        from chalklearn.svm.explain.picture import answer_layers

        return answer_layers(self.fitted_, canvas, most=72)[0]

    def _marks(self, canvas: Any, query: Array | None) -> list[Layer]:
        from chalklearn.svm.explain.picture import rings

        x, y = map(np.array, canvas.at(canvas.drawn))
        numbers = canvas.rows.numbers[canvas.drawn]
        return rings(x, y, np.isin(numbers, self.fitted_.machines.support.numbers))

    @property
    def _model(self) -> Fitted:
        self._fitted()
        return self.fitted_

    def _is_auto(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel.lower() == "auto"

    def _check_parameters(self) -> None:
        self._check_positive("C")
        self._check_positive("tol", 1.0)
        self._check_positive("cache_size", 2.0**30)
        if isinstance(self.gamma, str):
            self._check_choice("gamma", ("scale", "auto"))
        else:
            self._check_positive("gamma", 1e200)
        self._check_number("degree", 1, MOST_DEGREE, whole=True)
        self._check_number("coef0", -1e9, 1e9)
        if self.max_iter != -1:
            self._check_number("max_iter", 1, whole=True, optional=True)
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        self._check_switches("scale", "keep_case")
        self._check_cv()

    def _folds(self, heading: Heading, rows: Rows, seed: int) -> Folds:
        """As places among the rows that have weight."""
        folds, kept = self._given_folds(rows), rows.with_weight()
        if isinstance(folds, int):
            return fold_rows(kept.target if heading.classes else kept.numbers * 0, folds, seed)
        places = partial(np.isin, kept.numbers)
        return [(places(train).nonzero()[0], places(test).nonzero()[0]) for train, test in folds]

    def _recipe(self, heading: Heading, table: Table, weights: tuple[float, ...]) -> Recipe:
        gamma = self.gamma
        if gamma == "scale":
            gamma = usual_gamma(table.points, table.rows.weight)
        elif gamma == "auto":
            gamma = 1 / len(heading.schema.columns)
        similarity = Similarity(weights, float(gamma), int(self.degree), float(self.coef0))
        steps = None if self.max_iter in (None, -1) else int(min(self.max_iter, 2**62))
        settings = Settings(similarity, float(self.tol), steps, self.cache_size * 2.0**20)
        return Recipe(settings, *self._task(heading, table.rows))

    def _task(self, heading: Heading, rows: Rows) -> tuple[Contest, float, Array, float]:
        """The rest of the recipe."""
        raise NotImplementedError

    def _chosen(self) -> dict[str, Any]:
        return {"kernel": self.kernel_, "C": self.C_, "gamma": self.gamma_}

    def _name_rows(self, numbers: Array) -> None:
        self.fitted_ = self.fitted_.named(numbers)

    def _arrays(self) -> dict[str, Array]:
        return self.fitted_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.fitted_ = Fitted.from_arrays(arrays, self.heading_)


@contextmanager
def _reporting(name: Message) -> Iterator[Report]:
    yield partial(progress, name)
    progress(name, 1.0)
