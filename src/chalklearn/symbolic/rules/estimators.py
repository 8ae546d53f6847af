"""An ordered list of if-then rules. The parameters are listed in docs/rules.md."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, say
from chalklearn.symbolic.rules.conditions import Rule
from chalklearn.symbolic.rules.learning import learn
from chalklearn.symbolic.rules.model import RuleList
from chalklearn.symbolic.rules.records import Recipe
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows
from chalklearn.working import Working

FEW_ROWS = 50  # with fewer, a third is too few to prune on and too many to spare
MOST_ROUNDS = 100


class RuleClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Sequential covering with pruning: RIPPER (Cohen, 1995). The first rule that a row passes
    gives its answer, and a gap passes no condition.
    """

    _title = say("symbolic.rules_title")
    list_: RuleList

    def __init__(
        self,
        *,
        pruning: str | None = "auto",
        n_optimizations: int = 2,
        min_samples_rule: float = 2,
        max_conditions: int | None = None,
        max_rules: int | None = None,
        class_weight: Any = None,
        categorical: Collection[Any] | None = None,
        keep_case: bool = False,
        random_state: Any = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        heading, given = self._learn_table(X, y, sample_weight)
        (rows, totals), seed = self._weighted(heading, given), self._draw_seed()
        self.list_, self.seed_ = learn(heading, rows, totals, self._recipe(rows, seed)).model, seed
        return self._remember(heading, given)

    def predict(self, X: Any) -> Array:
        matrix = self._matrix(X)
        return self.classes_[self.list_.answers][self.list_.apply(matrix)]

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the rule's training weight, in the order of `classes_`."""
        matrix = self._matrix(X)
        return self.list_.shares[self.list_.apply(matrix)]

    def apply(self, X: Any) -> Array:
        """The index in `rules()` of the rule that answers for each row."""
        matrix = self._matrix(X)
        return self.list_.apply(matrix)

    def rules(self) -> list[Rule]:
        """The rules in the order in which they are tried, ending in the default rule."""
        heading = self._fitted()
        return self.list_.rules(heading)

    def describe(self, *, full: bool = False) -> Working:
        """The rules. `full` shows all of a long list."""
        from chalklearn.symbolic.rules.explain.model import describe

        return Working(self._title, describe(self._fitted(), self.list_, None, full))

    def explain_fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        full: bool = False,
        row_numbers: Sequence[int] | None = None,
    ) -> Working:
        """The rules, and how they were learned from the table that `fit` was given.

        The first rules are worked in detail, or with `full` all of them. `row_numbers` names the
        rows, where they were taken from a larger table.
        """
        from chalklearn.symbolic.rules.explain.model import describe
        from chalklearn.symbolic.rules.explain.steps import detailed_rules, steps

        heading = self._fitted()
        given = self._encode_rows(heading, X, y, sample_weight)
        self._check_same_table(given)
        self._check_parameters()
        given = given.named(row_numbers)
        rows, totals = self._weighted(heading, given)
        recipe = self._recipe(rows, self.seed_)._replace(detailed=detailed_rules(full))
        lesson = learn(heading, rows, totals, recipe)
        if not lesson.model.same_as(self.list_):
            raise ChalkError("symbolic.rules_parameters_changed")
        blocks = describe(heading, self.list_, rows, full)
        return Working(self._title, [*blocks, steps(heading, lesson, rows, full)])

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The rule that one row passes, and why it fails each earlier one."""
        from chalklearn.symbolic.rules.explain.prediction import explain_prediction

        return explain_prediction(self._fitted(), self.list_, *self._one_row(row), full)

    def _check_parameters(self) -> None:
        self._check_choice("pruning", ("auto", "holdout", "length", None))
        self._check_number("n_optimizations", 0, MOST_ROUNDS, whole=True)
        if not (isinstance(self.min_samples_rule, float) and 0 < self.min_samples_rule < 1):
            self._check_number("min_samples_rule", 1, whole=True)
        for name in ("max_conditions", "max_rules"):
            self._check_number(name, 1, whole=True, optional=True)
        self._check_switches("keep_case")

    def _weighted(self, heading: Heading, rows: Rows) -> tuple[Rows, Array]:
        """The rows with `class_weight`, and each class's weight without it. It moves weight between
        the classes, and adds no evidence to the whole.
        """
        rows = rows.as_counts()
        totals = np.bincount(rows.target, rows.weight, len(heading.labels))
        if self.class_weight is None:
            return rows, totals
        factors = heading.class_factors(self.class_weight, totals)
        weight = (factors * totals.sum() / (factors @ totals))[rows.target]
        weight = weight if rows.weight is None else weight * rows.weight
        return rows._replace(weight=weight).with_weight(), totals

    def _recipe(self, rows: Rows, seed: int) -> Recipe:
        pruning, least = self.pruning, self.min_samples_rule
        if pruning == "auto":
            pruning = "length" if round(rows.total_weight) < FEW_ROWS else "holdout"
        least = float(least * rows.total_weight if least < 1 else least)
        limits = self.max_conditions, self.max_rules
        return Recipe(pruning, int(self.n_optimizations), least, *limits, seed)

    def _arrays(self) -> dict[str, Array]:
        return self.list_.to_arrays() | {"seed": np.array(self.seed_)}

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.list_, self.seed_ = RuleList.from_arrays(arrays, self.heading_), int(arrays["seed"])
