"""The version space of conjunctions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, listing, say
from chalklearn.progress import notice, without_notices
from chalklearn.symbolic.concepts.conditions import learn_conditions
from chalklearn.symbolic.concepts.hierarchies import read_hierarchies
from chalklearn.symbolic.concepts.labels import two_classes
from chalklearn.symbolic.concepts.learning import Examples, contradiction, eliminate, most_specific
from chalklearn.symbolic.concepts.model import Model
from chalklearn.symbolic.concepts.planning import Experiment, best_of
from chalklearn.symbolic.concepts.space import Space
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array, as_source
from chalklearn.table.rows import Rows
from chalklearn.table.target import encode_classes
from chalklearn.working import Working

MOST_COLUMNS = 1_000
MOST_LISTED = 100_000


class VersionSpace(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Every conjunction of `column = value` that covers the positive examples and no negative one,
    held as its most specific and most general members. See docs/version-spaces.md.
    """

    model_: Model
    _holds_rows = True

    def __init__(
        self,
        *,
        positive: Any = None,
        hierarchies: Any = None,
        algorithm: str = "candidate-elimination",
        max_boundary: int = 10_000,
        keep_case: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, *, row_numbers: Sequence[int] | None = None) -> Self:
        """`row_numbers` say what to call the rows in a message; 1, 2, 3, … by default."""
        heading, rows, examples, positive = self._examples(X, y, row_numbers)
        specific, limit = most_specific(examples), self._limit
        if limit:
            space = Space.of(eliminate(examples, specific, limit))
        else:
            space = Space(examples.conditions, specific, [], [])
            if clash := contradiction(examples, specific):
                notice(say("symbolic.concept_find_s_wrong", reason=clash))
        positives = int(examples.is_positive.sum())
        self.model_ = Model(space, positive, positives, len(examples.rows) - positives, limit)
        return self._remember(heading, rows)

    @property
    def specific_(self) -> list[dict[str, object]]:
        """S, which is Find-S's answer. With no positive example it is ∅: None in every column."""
        space = self._model.space
        roots = range(space.conditions.width)
        return [space.conditions.named(roots if space.specific is None else space.specific)]

    @property
    def general_(self) -> list[dict[str, object]]:
        """G, shortest first."""
        if not self._model.limit:
            raise AttributeError("Find-S has no general boundary.")
        return list(map(self._space.conditions.named, self._space.general)) or self.specific_

    @property
    def n_hypotheses_(self) -> int:
        """The size of the version space; 1 for Find-S."""
        return self._model.voters

    @property
    def positive_(self) -> Any:
        return self.classes_[self._model.positive]

    def hypotheses(self) -> list[dict[str, object]]:
        """The whole version space, most specific first."""
        space = self._space
        if space.size > MOST_LISTED:
            raise ChalkError("symbolic.concept_too_many", count=space.size, limit=MOST_LISTED)
        empty = self.specific_ if space.specific is None else []
        return [*empty, *map(space.conditions.named, space.members())]

    def votes(self, X: Any) -> Array:
        """For each row, how many of the `n_hypotheses_` cover it."""
        return self._model.votes(self._rows(X))

    def predict(self, X: Any) -> Array:
        """The majority. A tie is not the concept, and a notice says so."""
        votes = self.votes(X)
        if len(tied := np.flatnonzero(2 * votes == self.n_hypotheses_)):
            rows, answer = (tied + 1).tolist(), self.heading_.labels[1 - self._model.positive]
            shown = listing(rows, limit=5)
            notice(say("symbolic.concept_tied_rows", rows=shown, count=len(rows), answer=answer))
        return self.classes_.take(self._model.winners(votes))

    def predict_proba(self, X: Any) -> Array:
        """The share of the hypotheses that vote for each class."""
        votes, voters = self.votes(X), self.n_hypotheses_
        shares = np.column_stack([(voters - votes) / voters, votes / voters]).astype(float)
        return shares if self._model.positive else shares[:, ::-1]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy in telling the concept from all other classes."""
        is_right = (self._model.winners(self.votes(X)) == self._model.positive) == (
            encode_classes(y, self.classes_) == self._model.positive
        )
        return float(np.average(is_right, weights=sample_weight))

    def plan_experiment(self, among: Any = None) -> Experiment | None:
        """The instance that best halves the space: of all instances, or `among` a table's rows.

        None if the hypotheses agree on every one.
        """
        space = self._space
        found = self._model.experiment if among is None else best_of(space, self._rows(among))
        if found is None:
            return None
        row = space.conditions.named(found.row.tolist())
        return Experiment(row, found.yes, space.size - found.yes, found.is_best, found.place)

    def describe(self, *, full: bool = False) -> Working:
        """S and G, the space between them, and the best experiment."""
        from chalklearn.symbolic.concepts.explain.model import describe

        return describe(self._model, self.heading_, full)

    def explain_fit(
        self, X: Any, y: Any, *, full: bool = False, row_numbers: Sequence[int] | None = None
    ) -> Working:
        """The model, and S and G after each example."""
        from chalklearn.symbolic.concepts.explain.steps import steps

        model = self._model
        with without_notices():
            heading, rows, examples, _ = self._examples(X, y, row_numbers)
        self._check_same_table(rows)
        if heading.schema.columns != self.heading_.schema.columns:
            raise ChalkError("other_table")
        described = self.describe(full=full)
        return replace(described, blocks=[*described.blocks, *steps(examples, model.limit, full)])

    def explain_attempt(
        self, X: Any, y: Any, *, full: bool = False, row_numbers: Sequence[int] | None = None
    ) -> Working:
        """The steps alone, with no need of `fit`: they show where a version space becomes empty."""
        from chalklearn.symbolic.concepts.explain.steps import steps

        examples = self._examples(X, y, row_numbers)[2]
        return Working(say("symbolic.concept_title"), steps(examples, self._limit, full))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """How the hypotheses vote on one row."""
        from chalklearn.symbolic.concepts.explain.prediction import explain_row

        matrix, unseen = self._one_row(row)
        return explain_row(self._model, self.heading_, matrix, unseen, full)

    def explain_votes(self, X: Any, *, full: bool = False) -> Working:
        """The votes on each row, and which row is most worth asking about."""
        from chalklearn.symbolic.concepts.explain.prediction import explain_rows

        return explain_rows(self._model, self._fitted(), self._rows(X), full)

    @property
    def _model(self) -> Model:
        self._fitted()
        return self.model_

    @property
    def _limit(self) -> int | None:
        return None if self.algorithm == "find-s" else int(self.max_boundary)

    @property
    def _space(self) -> Space:
        if not self._model.limit:
            raise ChalkError("symbolic.concept_no_space")
        return self.model_.space

    def _rows(self, X: Any) -> Array:
        return self._model.space.conditions.rows(self._matrix(X))

    def _examples(
        self, X: Any, y: Any, numbers: Sequence[int] | None
    ) -> tuple[Heading, Rows, Examples, int]:
        """The last is the index of the positive class."""
        self._check_choice("algorithm", ("candidate-elimination", "find-s"))
        self._check_number("max_boundary", 1, 10**7, whole=True)
        self._check_switches("keep_case")
        source = as_source(X)
        if source.shape[1] > MOST_COLUMNS:
            raise ChalkError("symbolic.concept_too_wide", count=source.shape[1], limit=MOST_COLUMNS)
        names = source.names or [f"x{j}" for j in range(source.shape[1])]
        links = read_hierarchies(self.hierarchies, names)
        self.categorical = list(links)  # numbers in a hierarchy are names
        heading, rows = self._learn_table(source, y, None, is_part=True)
        conditions = learn_conditions(heading.schema, rows.matrix, links)
        two, name = two_classes(replace(heading, schema=conditions.schema), self.positive)
        is_positive = np.array([label == name for label in heading.labels])[rows.target]
        called = rows.named(numbers).numbers
        examples = Examples(conditions, conditions.rows(rows.matrix), is_positive, called)
        return two, rows, examples, two.labels.index(name)

    def _arrays(self) -> dict[str, Array]:
        return self.model_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.model_ = Model.from_arrays(arrays, self.heading_)
