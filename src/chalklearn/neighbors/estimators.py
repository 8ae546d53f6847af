"""k nearest neighbours, for classes and for numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from chalklearn.compute import count_threads
from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, say
from chalklearn.neighbors import storage
from chalklearn.neighbors.choosing import with_best_k
from chalklearn.neighbors.index import Index
from chalklearn.neighbors.kernels.layout import COSINE, Array
from chalklearn.neighbors.memory import Memory, without_own
from chalklearn.neighbors.metric import LEAST_POWER, Metric
from chalklearn.working import Working
from chalklearn.working.plots import Layer

POWERS = {
    "minkowski": None,
    **dict.fromkeys(("euclidean", "l2"), 2.0),
    **dict.fromkeys(("manhattan", "cityblock", "l1"), 1.0),
    **dict.fromkeys(("chebyshev", "infinity"), math.inf),
    "cosine": COSINE,
}


class KNNEstimator(Estimator):
    """The parameters are listed once, in docs/neighbors.md."""

    _holds_rows = True
    memory_: Memory

    def __init__(
        self,
        n_neighbors: int | str = 5,
        *,
        weights: str | None = "uniform",
        metric: str = "minkowski",
        p: float = 2,
        scale: bool = True,
        algorithm: str = "auto",
        leaf_size: int | None = None,
        categorical: Any = None,
        keep_case: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any) -> Self:
        """Keeps a copy of the rows, and chooses k if `n_neighbors` is "auto"."""
        self._check_parameters()
        heading, rows = self._learn_table(X, y, None)
        is_auto = self.n_neighbors == "auto"
        power = POWERS[self.metric]
        metric = Metric(
            np.array(rows.matrix, order="C"),
            heading.schema.category_counts,
            self.p if power is None else power,
            self.scale,
        )
        memory = Memory(
            Index(metric, self.algorithm, self.leaf_size),
            rows.target.copy(),
            rows.numbers,
            len(heading.labels),
            self.weights == "distance",
            1 if is_auto else _checked_k(self.n_neighbors, len(rows.target)),
        )
        self.memory_ = with_best_k(memory, self.n_jobs) if is_auto else memory
        return self._remember(heading, rows)

    @property
    def n_neighbors_(self) -> int:
        """The k in use."""
        return self._memory().k

    @property
    def n_samples_fit_(self) -> int:
        return len(self._memory().target)

    def predict(self, X: Any) -> Array:
        answers = self._memory().predict(self._matrix(X), self.n_jobs)
        return self.classes_.take(answers) if self.memory_.classes else answers

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """The distances and the positions of each row's nearest training rows, nearest first.

        With no `X`, those of each training row, which is then not its own neighbour.
        """
        memory, count = self._memory(), self.n_samples_fit_
        k = _checked_k(memory.k if n_neighbors is None else n_neighbors, count)
        if X is not None:
            found = memory.neighbours(self._matrix(X), k, self.n_jobs)
        elif k == count:
            raise ChalkError("neighbors.too_few_others", k=k, others=count - 1)
        else:
            found = memory.neighbours(memory.metric.matrix, k + 1, self.n_jobs)
            found = without_own(found, np.arange(count))
        rows = found.rows.astype(np.int64)
        return (found.distances, rows) if return_distance else rows

    def describe(self, *, full: bool = False) -> Working:
        """How the model answers, and a picture of its answers if it has one or two columns.

        `full` adds the stored rows.
        """
        from chalklearn.neighbors.explain.model import describe

        blocks = describe(self._fitted(), self.memory_, self.n_jobs, full)
        return Working(say("neighbors.title"), blocks)

    def explain_fit(
        self, X: Any, y: Any, *, full: bool = False, row_numbers: Sequence[int] | None = None
    ) -> Working:
        """The model, its scaling, the choice of k and the kd-tree, for the table given to `fit`.

        `full` shows every column and k, and more nodes. `row_numbers` names the rows, where they
        were taken from a larger table.
        """
        from chalklearn.neighbors.explain.model import describe, steps

        heading = self._fitted()
        rows, memory = self._encode_rows(heading, X, y), self.memory_
        self._check_same_table(rows)
        if row_numbers is not None:
            memory = replace(memory, numbers=rows.named(row_numbers).numbers)
        blocks = [*describe(heading, memory, self.n_jobs, full), steps(heading, memory, full)]
        return Working(say("neighbors.title"), blocks)

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """Distances, sorting, the nearest k, their votes or mean, and the answer."""
        from chalklearn.neighbors.explain.prediction import explain_prediction

        return explain_prediction(self._fitted(), self.memory_, *self._one_row(row), full)

    def _marks(self, canvas: Any, query: Array | None) -> list[Layer]:
        from chalklearn.neighbors.explain.pictures import neighbour_layers

        return [] if query is None else neighbour_layers(self.memory_, canvas, query)

    def _memory(self) -> Memory:
        self._fitted()
        return self.memory_

    def _chosen(self) -> dict[str, Any]:
        return {"n_neighbors": self.n_neighbors_}

    def _name_rows(self, numbers: Array) -> None:
        self.memory_ = replace(self.memory_, numbers=np.array(numbers, np.int64))

    def _check_parameters(self) -> None:
        if not (isinstance(self.n_neighbors, str) and self.n_neighbors == "auto"):
            _checked_k(self.n_neighbors, math.inf)
        for name in ("weights", "metric"):
            if callable(getattr(self, name)):
                raise ChalkError("neighbors.no_functions", name=name)
        self._check_choice("weights", ("uniform", "distance", None))
        self._check_choice("metric", POWERS)
        if self.metric == "minkowski":
            self._check_number("p", LEAST_POWER)
        self._check_search()
        self._check_switches("scale", "keep_case")

    def _check_search(self) -> None:
        self._check_choice("algorithm", ("auto", "kd_tree", "brute"))
        self._check_number("leaf_size", 1, whole=True, optional=True)
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        if self.n_jobs is not None:
            count_threads(self.n_jobs)

    def _arrays(self) -> dict[str, Array]:
        return storage.to_arrays(self.memory_)

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self._check_search()
        self.memory_ = storage.from_arrays(arrays, self.heading_, self.algorithm, self.leaf_size)


class KNNClassifier(ClassifierMixin, KNNEstimator):  # type: ignore[misc]
    """The k nearest training rows vote. A tied vote goes to the class with the nearest row."""

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, in the order of `classes_`.

        The winner of a tie is ahead by a part in 10¹², so the largest is always the prediction.
        """
        return self._memory().probabilities(self._matrix(X), self.n_jobs)


class KNNRegressor(RegressorMixin, KNNEstimator):  # type: ignore[misc]
    """The mean of the k nearest training rows' targets."""


def _checked_k(k: Any, rows: float) -> int:
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise ChalkError("neighbors.bad_k", value=str(k))
    if int(k) > rows:
        raise ChalkError("neighbors.too_few_rows", k=int(k), rows=int(rows))
    return int(k)
