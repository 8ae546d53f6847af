"""What the four tree estimators share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin

from chalklearn.compute import count_threads
from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, Message, listing, suggestion
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows
from chalklearn.table.spelling import label_value
from chalklearn.trees import storage
from chalklearn.trees.cost_complexity import CostComplexity
from chalklearn.trees.growth import Plan
from chalklearn.trees.kernels.layout import Columns, Settings
from chalklearn.trees.learning import Lesson, Recipe, learn
from chalklearn.trees.prediction import look_up, predict, predict_shares
from chalklearn.trees.tree import Tree
from chalklearn.working import Working
from chalklearn.working.frames import stepped
from chalklearn.working.plots import Layer

if TYPE_CHECKING:
    from chalklearn.trees.rules import Rule

# With gaps, ever smaller fractions of rows would be split apart without end. A minority of less
# than this share of the lightest row is left alone. Whole rows are never affected.
NEGLIGIBLE = 0.1
# C4.5 leaves a column out of its average gain if it has this many categories for each row.
MANY_CATEGORIES = 0.3


class TreeEstimator(Estimator):
    """The parameters are listed once, in docs/trees.md."""

    _title: ClassVar[Message]
    _prunings: ClassVar[Sequence[str | None]] = (None, "pre", "rep", "pep", "error", "ccp")
    tree_: Tree

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Grows and prunes the tree. Pruning that needs held-out rows uses `X_val` and `y_val`."""
        self._check_parameters()
        heading, rows = self._learn_table(X, y, sample_weight)
        validation = self._validation(heading, X_val, y_val)
        seed = self._draw_seed()
        lesson = learn(self._recipe(heading, rows, seed), rows.as_counts(), validation)
        last = lesson.stages[-1] if lesson.stages else None
        self.tree_, self.seed_ = lesson.tree, seed
        self.ccp_alpha_ = last.alpha if isinstance(last, CostComplexity) else 0.0
        return self._remember(heading, rows, validation)

    def predict(self, X: Any) -> Array:
        matrix, classes = self._matrix(X), self.heading_.classes
        return predict(self.tree_, matrix, self.n_jobs, classes.labels if classes else None)

    def apply(self, X: Any) -> Array:
        """The number of each row's leaf; or of the node where a gap divides the row."""
        matrix = self._matrix(X)
        return look_up(self.tree_, matrix, self.tree_.number, self.n_jobs)[0]

    def get_n_leaves(self) -> int:
        """Branches with no rows count, as in the books."""
        self._fitted()
        return int(self.tree_.is_leaf.sum())

    def get_depth(self) -> int:
        self._fitted()
        return len(self.tree_.levels) - 1

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the impurity that the tree's tests remove."""
        columns = self.n_features_in_
        return self.tree_.importances(columns)

    def rules(self) -> "list[Rule]":
        """One if-then rule for each leaf, from left to right."""
        from chalklearn.trees.rules import rules

        return rules(self._fitted(), self.tree_)

    def describe(self, *, full: bool = False) -> Working:
        """The tree, its rules and its features' importance. `full` unfolds a large tree."""
        from chalklearn.trees.explain.model import describe

        return Working(self._title, describe(self._fitted(), self.tree_, None, full))

    def explain_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        nodes: Sequence[int] | None = None,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The tree, and how it was learned from the table that `fit` was given.

        A large tree shows its first nodes: `nodes` asks for others by number, and `full` for
        all. `row_numbers` names the rows, where they were taken from a larger table.
        """
        from chalklearn.trees.explain.model import describe
        from chalklearn.trees.explain.steps import steps

        heading = self._fitted()
        recipe, lesson = self._learn_again(X, y, sample_weight, X_val, y_val, row_numbers)
        blocks = describe(heading, self.tree_, lesson.rows, full)
        return Working(self._title, [*blocks, steps(heading, recipe, lesson, nodes, full)])

    def explain_steps(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """Frames in which the tree gains a split at a time, and is then pruned."""
        from chalklearn.trees.explain.frames import frames

        recipe, lesson = self._learn_again(X, y, sample_weight, X_val, y_val, row_numbers)
        return stepped(self._title, frames(self.heading_, recipe, lesson))

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The path of one row, drawn on the tree. `full` unfolds a large tree."""
        from chalklearn.trees.explain.path import explain_path

        return explain_path(self._fitted(), self.tree_, *self._one_row(row), full)

    def _learn_again(
        self, X: Any, y: Any, sample_weight: Any, X_val: Any, y_val: Any, row_numbers: Any
    ) -> tuple[Recipe, Lesson]:
        heading = self._fitted()
        rows = self._encode_rows(heading, X, y, sample_weight)
        validation = self._validation(heading, X_val, y_val)
        self._check_same_table(rows, validation)
        self._check_parameters()
        recipe = self._recipe(heading, rows, self.seed_)
        lesson = learn(recipe, rows.as_counts(), validation)
        if not lesson.tree.same_as(self.tree_):
            raise ChalkError("trees.parameters_changed")
        numbers = rows.named(row_numbers).numbers[lesson.rows.numbers - 1]
        return recipe, replace(lesson, rows=lesson.rows.named(numbers))

    def _ground(self, canvas: Any) -> list[Layer]:
        from chalklearn.trees.explain.regions import leaf_layer

        return [leaf_layer(canvas, self.tree_)]

    def _settings(self, heading: Heading, rows: Rows) -> Settings:
        """What is particular to the algorithm."""
        raise NotImplementedError

    def _corrections(self) -> set[str]:
        return set()

    def _check_parameters(self) -> None:
        if self.pruning in ("pep", "error") and self.pruning not in self._prunings:
            raise ChalkError("trees.classes_only", pruning=self.pruning)
        self._check_choice("pruning", self._prunings)
        self._check_number("max_depth", 0, whole=True, optional=True)
        for name, least in (("min_samples_split", 2), ("min_samples_leaf", 1)):
            value = getattr(self, name)
            if not (isinstance(value, float) and 0 < value <= 1):
                self._check_number(name, least, whole=True, optional=least == 1)
        for name in ("min_gain", "min_impurity_decrease", "ccp_alpha"):
            self._check_number(name, 0)
        self._check_number("validation_fraction", 0.01, 0.99)
        self._check_cv()
        self._check_number("n_jobs", -1024, whole=True, optional=True)
        self._check_switches("prune_ties", "keep_case")
        if "error" in self._prunings:
            self._check_number("confidence", 1e-9, 0.5)
        if self.ccp_alpha and self.pruning not in (None, "ccp"):
            raise ChalkError("trees.two_prunings", pruning=self.pruning)

    def _chosen(self) -> dict[str, Any]:
        return {"ccp_alpha": self.ccp_alpha_}

    def _validation_share(self) -> float:
        self._check_parameters()
        return self.validation_fraction if self.pruning in ("pre", "rep") else 0.0

    def _validation(self, heading: Heading, X_val: Any, y_val: Any) -> Rows | None:
        rows = super()._validation(heading, X_val, y_val)
        if rows and heading.classes and (rows.target < 0).all():
            raise ChalkError("trees.other_classes", classes=listing(heading.labels, limit=10))
        return rows

    def _recipe(self, heading: Heading, rows: Rows, seed: int) -> Recipe:
        pruning = "ccp" if self.ccp_alpha else self.pruning
        return Recipe(
            plan_for=partial(self._plan, heading),
            stratified=heading.classes is not None,
            at_values="threshold" in self._corrections(),
            collapse="collapse" in self._corrections(),
            pruning=pruning,
            alpha=float(self.ccp_alpha),
            confidence=getattr(self, "confidence", 0.0),
            ties_cut=bool(self.prune_ties),
            folds=self._given_folds(rows) if pruning == "ccp" else 0,
            validation_fraction=self.validation_fraction,
            random_state=seed,
        )

    def _plan(self, heading: Heading, rows: Rows) -> Plan:
        columns, class_order = self._tie_order(heading)
        settings = self._settings(heading, rows)
        lightest = 1.0 if rows.weight is None else float(rows.weight.min())
        settings = settings._replace(
            max_depth=2**31 if self.max_depth is None else int(min(self.max_depth, 2**31)),
            min_split=self._size("min_samples_split", rows),
            min_gain=float(self.min_gain),
            min_decrease=float(self.min_impurity_decrease * rows.total_weight),
            negligible=0.0 if settings.min_weight else NEGLIGIBLE * lightest,
        )
        counts = heading.schema.category_counts[columns]
        in_average = counts < MANY_CATEGORIES * rows.total_weight
        streams = Columns(columns, counts, in_average | ~in_average.any())
        return Plan(settings, streams, class_order, count_threads(self.n_jobs))

    def _size(self, name: str, rows: Rows, default: int = 1) -> int:
        """A number of rows, which the user may give as a share of the table."""
        value = getattr(self, name) or default
        return math.ceil(value * len(rows.target)) if isinstance(value, float) else int(value)

    def _tie_order(self, heading: Heading) -> tuple[Array, Array]:
        """The columns and the classes, each with those in `prefer` first."""
        classes = heading.classes.order.tolist() if heading.classes else []
        if self.prefer is None:
            return np.arange(len(heading.schema.columns)), np.array(classes, np.int64)
        given = self.prefer
        given = sorted(given, key=str) if isinstance(given, set | frozenset) else given
        prefer = [label_value(name) for name in ([given] if np.isscalar(given) else given)]
        names, labels = heading.schema.names, heading.labels
        for name in prefer:
            if name not in names and name not in labels:
                hint = suggestion(str(name), [*names, *map(str, labels)])
                raise ChalkError("trees.unknown_preference", name=name, hint=hint)

        def preferred_first(order: Sequence[int], called: Sequence[Any]) -> Array:
            first = [called.index(name) for name in prefer if name in called]
            return np.array(list(dict.fromkeys([*first, *order])), np.int64)

        return preferred_first(range(len(names)), names), preferred_first(classes, labels)

    def _arrays(self) -> dict[str, Array]:
        extra = {"seed": np.array(self.seed_), "ccp_alpha": np.array(self.ccp_alpha_)}
        return storage.to_arrays(self.tree_) | extra

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.tree_ = storage.from_arrays(arrays, self.heading_)
        self.seed_, self.ccp_alpha_ = int(arrays["seed"]), float(arrays["ccp_alpha"])


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the leaf's training weight, in the order of `classes_`."""
        matrix = self._matrix(X)
        return predict_shares(self.tree_, matrix, self.n_jobs)
