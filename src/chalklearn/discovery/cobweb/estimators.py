"""Cobweb: incremental concept formation."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from chalklearn.discovery.cobweb.learning import Plan, learn
from chalklearn.discovery.cobweb.model import Model
from chalklearn.discovery.cobweb.tallies import utility
from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, say
from chalklearn.table.intake import Array, as_source
from chalklearn.working import Working

ANSWER = "cluster"


class Cobweb(ClusterMixin, Estimator):  # type: ignore[misc]
    """Sorts rows, one at a time, into a hierarchy of concepts that make their cells easy to guess.
    Its leaves are the clusters. See docs/cobweb.md for the parameters.
    """

    model_: Model
    labels_: Array
    _holds_rows = True  # a concept of one row is that row

    def __init__(
        self,
        *,
        acuity: float = 0.25,
        smooth: bool = True,
        cutoff: float = 0.35,
        max_depth: int | None = 5,
        max_rows: int | None = 5_000,
        shuffle: bool = True,
        scale: bool = True,
        categorical: Any = None,
        keep_case: bool = False,
        random_state: Any = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` is not used."""
        plan = self._plan()
        heading, rows = self._learn_rows(X, None, ANSWER)
        self.model_ = learn(heading.schema, rows, plan)
        self.labels_ = self.model_.labels(rows.matrix)
        return self._remember(heading, rows)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Adds more rows, which may bring new categories. `labels_` is then of these rows, and the
        clusters may be numbered anew.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        plan, source = self._plan(), as_source(X)
        heading, rows, _ = self._learn_part(source, np.zeros(source.shape[0]), None)
        self.model_ = learn(heading.schema, rows, plan, self.model_)
        self.labels_ = self.model_.labels(rows.matrix)
        return self._remember(heading)

    def predict(self, X: Any) -> Array:
        """The number, from 0, of the leaf that each row comes to. The hierarchy does not change."""
        return self._model.labels(self._matrix(X))

    @property
    def n_clusters_(self) -> int:
        return len(self._model.kept.leaves)

    @property
    def cluster_sizes_(self) -> Array:
        kept = self._model.kept
        return kept.tallies[kept.leaves, 0].astype(np.int64)

    @property
    def category_utility_(self) -> float:
        """Of the division at the root; 0 if there is none."""
        kept, scores = self._model.kept, self._model.score(self._model.kept.tallies)
        return float(
            utility(scores[kept.children[0] or [0]].tolist(), scores[0], kept.tallies[0, 0])
        )

    def describe(self, *, full: bool = False) -> Working:
        """The hierarchy, and each concept in words."""
        from chalklearn.discovery.cobweb.explain.concepts import describe

        return Working(say("discovery.cobweb"), [describe(self._model, full)])

    def explain_fit(
        self, X: Any, y: Any = None, *, full: bool = False, row_numbers: Sequence[int] | None = None
    ) -> Working:
        """The hierarchy, and the category utility of each choice as the first rows came."""
        from chalklearn.discovery.cobweb.explain.steps import Recorder, steps

        model, source = self._model, as_source(X)
        if not self.fingerprint_:
            raise ChalkError("discovery.cobweb_in_parts")
        rows = self._encode_rows(self.heading_, source, np.zeros(source.shape[0]))
        self._check_same_table(rows)
        rows = rows.named(row_numbers)
        plan, recorder = self._plan(model.seed), Recorder(full)
        again = learn(self.heading_.schema, rows, plan, watcher=recorder).to_arrays()
        if not all(
            array.shape == again[name].shape and np.allclose(array, again[name])
            for name, array in model.to_arrays().items()
        ):
            raise ChalkError("discovery.cobweb_changed")
        blocks = [*self.describe(full=full).blocks, steps(model, rows, plan, recorder)]
        return Working(say("discovery.cobweb"), blocks)

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The row's way down, and what it would add to each concept along it."""
        from chalklearn.discovery.cobweb.explain.prediction import explain_row

        return explain_row(self._model, self.heading_, *self._one_row(row), full)

    @property
    def _model(self) -> Model:
        self._fitted()
        return self.model_

    def _plan(self, seed: int | None = None) -> Plan:
        self._check_positive("acuity", 1e100)
        self._check_number("acuity", 1e-100)
        self._check_number("cutoff", 0, 1e100)
        self._check_number("max_depth", 1, whole=True, optional=True)
        self._check_number("max_rows", 2, whole=True, optional=True)
        self._check_switches("shuffle", "scale", "smooth", "keep_case")
        limits = float(self.acuity), float(self.cutoff), self.max_depth, self.max_rows
        seed = self._draw_seed() if seed is None else seed
        return Plan(*limits, bool(self.shuffle), bool(self.scale), bool(self.smooth), seed)

    def _arrays(self) -> dict[str, Array]:
        return self.model_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.model_ = Model.from_arrays(arrays, self.heading_.schema)
