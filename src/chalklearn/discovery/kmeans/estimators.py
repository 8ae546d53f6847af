"""k-means clustering."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin, TransformerMixin

from chalklearn.compute import Workers, count_threads
from chalklearn.discovery.kmeans.assigning import squared_distances
from chalklearn.discovery.kmeans.bounded import assigner
from chalklearn.discovery.kmeans.given import given_centres, start_places
from chalklearn.discovery.kmeans.learning import Plan, learn
from chalklearn.discovery.kmeans.lloyd import Limits
from chalklearn.discovery.kmeans.model import Model
from chalklearn.discovery.kmeans.parts import Space, Table, Whole
from chalklearn.discovery.kmeans.recording import Recording, record
from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, say, to_words
from chalklearn.progress import unfinished
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array, as_source
from chalklearn.table.rows import Rows
from chalklearn.table.schema import Schema
from chalklearn.table.target import encode_weights
from chalklearn.working import Working
from chalklearn.working.frames import stepped

MOST_CLUSTERS, MOST_TRIED, MOST_RESTARTS = 10_000, 100, 10_000
RESTARTS = 10
FEW_ROWS = 2_000  # these are not worth a thread
ANSWER = "cluster"


class KMeans(ClusterMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Finds k centres that make the sum of squared distances from each row to its nearest centre
    small. `n_clusters="auto"` chooses k by silhouette. See docs/kmeans.md for the parameters.
    """

    model_: Model
    labels_: Array

    def __init__(
        self,
        n_clusters: int | str = 8,
        *,
        init: Any = "k-means++",
        start_rows: Sequence[int] | None = None,
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        max_clusters: int = 10,
        scale: bool = True,
        categorical: Any = None,
        keep_case: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """A row of weight 2 counts as two rows. `y` is not used."""
        self._check_parameters()
        heading, rows = self._learn_rows(X, sample_weight, ANSWER)
        kept = rows.with_weight()
        with self._workers(len(rows.matrix)) as workers:
            table = Whole(kept.matrix, kept.weight, workers)
            model = self._learn(heading.schema, table, workers, rows)
            if kept is rows:
                self.labels_ = table.part(model.space).rows(len(model.centres)).labels
            else:
                self.labels_ = model.predict(rows.matrix, workers)
        self.model_ = model
        return self._remember(heading, rows)

    def fit_parts(self, schema: Schema, table: Table) -> Self:
        """Learns from rows that are kept in parts, as parts.py describes. Sets no `labels_`."""
        self._check_parameters()
        with Workers(count_threads(self.n_jobs)) as workers:
            self.model_ = self._learn(schema, table, workers)
        self.__dict__.pop("labels_", None)
        return self._remember(Heading(schema, ANSWER, None))

    def predict(self, X: Any) -> Array:
        """The number, from 0, of each row's nearest centre. A tie goes to the lower number."""
        model, source = self._model, as_source(X)
        self._check_width(self.heading_.schema, source)
        matrix = self.heading_.schema.encode(source, is_checked=False)
        with self._workers(len(matrix)) as workers:
            return model.predict(matrix, workers)

    def transform(self, X: Any) -> Array:
        """Rows × clusters: the distance to each centre, in standardised units if `scale` is on."""
        model = self._model
        return np.sqrt(squared_distances(model.centres, model.points(self._matrix(X))).T, order="C")

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the sum of squared distances to the nearest centres."""
        model, matrix = self._model, self._matrix(X)
        weight = encode_weights(sample_weight, len(matrix))
        with self._workers(len(matrix)) as workers:
            points = model.points(matrix, workers)
            rows = assigner(model.space, points, weight, workers, len(model.centres), 1)
            return -float(rows.review(model.centres).errors.sum())

    @property
    def cluster_centers_(self) -> Array:
        """Clusters × `center_names_`: means in the user's units, and each category's share."""
        return self._model.space.in_units(self._model.centres)

    @property
    def center_names_(self) -> list[str]:
        design = self._model.space.design
        return [to_words(design.name(term), "en") for term in design.terms]

    @property
    def cluster_sizes_(self) -> Array:
        """The weight of each cluster's training rows: their count, if they had no weights."""
        return self._model.sizes

    @property
    def n_clusters_(self) -> int:
        return len(self._model.centres)

    @property
    def silhouettes_(self) -> dict[int, float]:
        """For each k that `n_clusters="auto"` tried."""
        return {int(k): silhouette for k, _, silhouette in self._model.choices.tolist()}

    @property
    def inertia_(self) -> float:
        return self._model.inertia

    @property
    def n_iter_(self) -> int:
        return self._model.rounds

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"kmeans{c}" for c in range(self.n_clusters_)], object)

    def describe(self, *, full: bool = False) -> Working:
        """Each cluster in words, and the centres."""
        from chalklearn.discovery.kmeans.explain.model import describe

        return Working(say("discovery.km_title"), [describe(self._model, full)])

    def explain_fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The clusters, how k and the start were chosen, and the rounds."""
        from chalklearn.discovery.kmeans.explain.steps import steps

        found, start_rows = self._record(X, sample_weight, row_numbers, full)
        picture, learning = steps(found, start_rows, full)
        blocks = [*self.describe(full=full).blocks, picture, learning]
        return Working(say("discovery.km_title"), blocks)

    def explain_steps(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """Frames in which the rows join their nearest centres, and then the centres move."""
        from chalklearn.discovery.kmeans.explain.frames import frames

        found, start_rows = self._record(X, sample_weight, row_numbers, True)
        return stepped(say("discovery.km_title"), frames(found, start_rows))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The row's distance to each centre, and the columns that decided."""
        from chalklearn.discovery.kmeans.explain.prediction import explain_row

        return explain_row(self._model, self.heading_, *self._one_row(row), full)

    @property
    def _model(self) -> Model:
        self._fitted()
        return self.model_

    def _record(
        self, X: Any, sample_weight: Any, row_numbers: Any, full: bool
    ) -> tuple[Recording, list[int]]:
        """The learning again, and the numbers of any rows that the user named to start from."""
        model, source = self._model, as_source(X)
        rows = self._encode_rows(self.heading_, source, np.zeros(source.shape[0]), sample_weight)
        if self.fingerprint_:  # one that learned from parts has none
            self._check_same_table(rows)
        self._check_parameters()
        start = model.given if len(model.given) else self._start(model.space, rows.matrix)
        plan = self._plan(model.space, len(rows.with_weight().matrix), start, model.seed)
        rows = rows.named(row_numbers)
        named: Any = (
            [] if self.start_rows is None else start_places(self.start_rows, len(rows.matrix))
        )
        with self._workers(len(rows.matrix)) as workers:
            found = record(model, rows.with_weight(), plan, workers, full)
        return found, rows.numbers[named].tolist()

    def _workers(self, rows: int) -> Workers:
        return Workers(count_threads(self.n_jobs) if rows > FEW_ROWS or self.n_jobs == 0 else 1)

    def _learn(
        self, schema: Schema, table: Table, workers: Workers, rows: Rows | None = None
    ) -> Model:
        """`rows` are the table's together with those that weigh nothing, which have numbers too."""
        moments = table.moments()
        space, size = Space.of(schema, moments, bool(self.scale)), moments.rows
        encode: Callable[[Any], Array] = lambda X: self._encode(schema, as_source(X))  # noqa: E731
        if not isinstance(self.init, str):
            start: Array | None = given_centres(self.init, space, encode)
        elif rows is None and self.start_rows is not None:
            places = start_places(self.start_rows, size)
            start = space.points(table.take(np.sort(places))[0])[places.argsort().argsort()]
        else:
            start = None if rows is None else self._start(space, rows.matrix)
        plan = self._plan(space, size, start, self._draw_seed())
        model = learn(table, size, space, plan, workers)[0]
        if (found := int(np.count_nonzero(model.sizes))) < len(model.sizes):
            unfinished(say("discovery.km_fewer", found=found, count=len(model.sizes)))
        elif not model.is_settled:
            unfinished(say("discovery.km_unsettled", count=model.rounds))
        return model if isinstance(self.init, str) else replace(model, given=np.array(start))

    def _start(self, space: Space, matrix: Array) -> Array | None:
        if self.start_rows is None:
            return None
        return space.points(matrix[start_places(self.start_rows, len(matrix))])

    def _plan(self, space: Space, size: int, start: Array | None, seed: int) -> Plan:
        is_chosen = isinstance(self.n_clusters, str)
        count = int(self.max_clusters if is_chosen else self.n_clusters)
        if start is not None:
            if not is_chosen and len(start) != count:
                raise ChalkError("discovery.km_start_count", given=len(start), count=count)
            is_chosen, count = False, len(start)
        if size < (1 if is_chosen else count):
            raise ChalkError("discovery.km_few_rows", count=count, rows=size)
        restarts = RESTARTS if isinstance(self.n_init, str) else int(self.n_init)
        limits = Limits(int(self.max_iter), float(self.tol) * space.variance)
        is_spread = start is None and self.init == "k-means++"
        return Plan(count, is_chosen, start, is_spread, restarts, limits, seed)

    def _check_parameters(self) -> None:
        for name, most in (("n_clusters", MOST_CLUSTERS), ("n_init", MOST_RESTARTS)):
            if isinstance(getattr(self, name), str):
                self._check_choice(name, ["auto"])
            else:
                self._check_number(name, 1, most, whole=True)
        if isinstance(self.init, str):
            self._check_choice("init", ["k-means++", "random"])
        elif self.start_rows is not None:
            raise ChalkError("discovery.km_two_starts")
        self._check_number("max_iter", 1, whole=True)
        self._check_number("tol", 0, 1e100)
        self._check_number("max_clusters", 2, MOST_TRIED, whole=True)
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        self._check_switches("scale", "keep_case")

    def _chosen(self) -> dict[str, Any]:
        return {"n_clusters": self.n_clusters_}

    def _arrays(self) -> dict[str, Array]:
        return self.model_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.model_ = Model.from_arrays(arrays, self.heading_.schema)
