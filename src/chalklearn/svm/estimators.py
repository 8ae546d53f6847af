"""Support vector machines (Cortes and Vapnik, 1995). The parameters are listed in docs/svm.md."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from chalklearn.language import ChalkError, say
from chalklearn.svm.base import SVMEstimator
from chalklearn.svm.chances import chances
from chalklearn.svm.contest import Contest
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows

MOST_PAIRED_CLASSES = 300  # one against one, that is 44,850 machines


def _has_probabilities(model: "SVMClassifier") -> bool:
    is_fitted = model.__sklearn_is_fitted__()
    if not (model.fitted_.slopes is not None if is_fitted else model.probability):
        raise AttributeError("Probabilities need a model fitted with probability=True.")
    return True


class SVMClassifier(ClassifierMixin, SVMEstimator):  # type: ignore[misc]
    """The widest margin between classes. `C=float("inf")` makes it a hard margin."""

    _title = say("svm.classifier")

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Mapping[str, float] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        class_weight: Mapping[Any, float] | str | None = None,
        multi_class: str = "ovo",
        decision_function_shape: str = "ovr",
        probability: bool = False,
        scale: bool = True,
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        cv: Any = 5,
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def predict(self, X: Any) -> Array:
        codes = self._model.machines.classify(self._matrix(X), self._order, self.n_jobs)
        return self.classes_[codes]

    def decision_function(self, X: Any) -> Array:
        """For two classes f(x), positive for the second. For more, a score for each class, or with
        `decision_function_shape="ovo"` the value of each machine.
        """
        machines, matrix = self._model.machines, self._matrix(X)
        if machines.contest.has_votes and self.decision_function_shape == "ovr":
            return machines.values(matrix, self.n_jobs, machines.contest.scores)
        values = machines.values(matrix, self.n_jobs)
        return values[:, 0] if machines.contest.classes == 2 else values

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """In the order of `classes_`. The likeliest class is always the predicted one."""
        machines, slopes, order = self._model.machines, self._model.slopes, self._order
        assert slopes is not None
        return machines.values(
            self._matrix(X), self.n_jobs, lambda f: chances(machines.contest, f, slopes, order)
        )

    @property
    def class_weight_(self) -> Array:
        return self._model.recipe.class_weight

    @property
    def _order(self) -> Array:
        assert self.heading_.classes
        return self.heading_.classes.order

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_choice("multi_class", ("ovo", "ovr"))
        self._check_choice("decision_function_shape", ("ovr", "ovo"))
        self._check_switches("probability")

    def _task(self, heading: Heading, rows: Rows) -> tuple[Contest, float, Array, float]:
        contest = Contest(len(heading.labels), self.multi_class == "ovo")
        if contest.is_pairwise and contest.classes > MOST_PAIRED_CLASSES:
            raise ChalkError("svm.too_many_pairs", count=contest.classes, limit=MOST_PAIRED_CLASSES)
        totals = np.bincount(rows.target, rows.weight, contest.classes)
        return contest, float(self.C), heading.class_factors(self.class_weight, totals), 0.0


class SVMRegressor(RegressorMixin, SVMEstimator):  # type: ignore[misc]
    """The flattest function that stays within `epsilon` of most rows. Unless `scale=False`,
    `epsilon` is in standard deviations of the target.
    """

    _title = say("svm.regressor")

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: str | Mapping[str, float] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        scale: bool = True,
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        cv: Any = 5,
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def predict(self, X: Any) -> Array:
        model = self._model
        return model.machines.values(self._matrix(X), self.n_jobs)[:, 0] * model.unit + model.origin

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._check_number("epsilon", 0, 1e100)

    def _task(self, heading: Heading, rows: Rows) -> tuple[Contest, float, Array, float]:
        return Contest(0, False), float(self.C), np.ones(0), float(self.epsilon)
