"""Case-based reasoning: a new row is answered by analogy with the rows of a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import ClassifierTags, RegressorTags, Tags

from chalklearn.estimator import Estimator
from chalklearn.language import ChalkError, say
from chalklearn.progress import notice, progress
from chalklearn.symbolic.cases import reasoning
from chalklearn.symbolic.cases.library import Library, Settings
from chalklearn.symbolic.cases.queries import Query, read_query, refuse_huge
from chalklearn.symbolic.cases.relevance import column_weights
from chalklearn.symbolic.cases.similarity import learn_scales
from chalklearn.symbolic.cases.solution import Solution
from chalklearn.table.intake import Array
from chalklearn.working import Working

MOST_SELECTED = 1_000
USUAL_TOLERANCE = 0.5  # standard deviations of the target
MANY_CLASSES = 10


class CaseBase(Estimator):
    """Recalls the cases most like a new row, carries their answers over, and tests the method on
    the cases nearby. `task` is "classify" or "regress". See docs/analogy.md for the parameters.
    """

    library_: Library
    _holds_rows = True

    def __init__(
        self,
        task: str = "classify",
        *,
        n_cases: int = 5,
        weights: Any = "auto",
        adapt: bool = True,
        min_similarity: float = 0.6,
        min_reliability: float = 0.6,
        tolerance: float | None = None,
        categorical: Any = None,
        keep_case: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any) -> Self:
        """One row is enough, and so is one class."""
        self._check_parameters()
        heading, rows = self._learn_table(X, y, None, is_part=True)
        matrix, answers = np.array(rows.matrix, order="F"), rows.target.copy()
        refuse_huge(matrix, heading.schema.names)
        count = len(heading.labels)
        is_numbers = heading.classes and heading.classes.labels.dtype.kind in "iuf"
        if is_numbers and count > max(MANY_CLASSES, len(answers) / 2):
            notice(say("symbolic.cases_perhaps_quantity", name=heading.target, count=count))
        weights = column_weights(self.weights, heading, matrix, answers)
        scales = learn_scales(matrix, heading.schema.category_counts, weights)
        tolerance = USUAL_TOLERANCE * answers.std() if self.tolerance is None else self.tolerance
        limits = float(self.min_similarity), float(self.min_reliability), float(tolerance)
        settings = Settings(int(self.n_cases), *limits, bool(self.adapt))
        self.library_ = Library(heading, matrix, answers, rows.numbers, scales, settings)
        return self._remember(heading, rows)

    def solve(self, row: Any, numbers: Sequence[Any] | Array | None = None) -> Solution:
        """The answer for one row, with the grounds for it. A dict may leave columns out.

        `numbers` has what each stored case is called in the working; by default 1, 2, 3, …
        """
        library = self._library
        if numbers is not None and len(numbers) != len(library.answers):
            cases = len(library.answers)
            raise ChalkError("symbolic.cases_numbers", given=len(numbers), count=cases)
        if isinstance(row, Mapping):
            query = read_query(self.heading_, row)
        else:
            matrix, unseen = self._one_row(row)
            query = Query(matrix[0].copy(), unseen, [])
        refuse_huge(query.cells, library.heading.schema.names)
        return Solution(library, query, library.numbers if numbers is None else numbers)

    def predict(self, X: Any) -> Array:
        """The best guess for every row, whether or not `solve` would stand by it."""
        library = self._library
        usual = reasoning.usual_answer(library)
        found = (reasoning.transfer(library, row) for row in self._each(X))
        answers = np.array([each.answer if each else usual for each in found])
        return self.classes_.take(answers.astype(int)) if library.heading.classes else answers

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, or R²."""
        from sklearn.metrics import accuracy_score, r2_score

        measure = accuracy_score if self._fitted().classes else r2_score
        return float(measure(y, self.predict(X), sample_weight=sample_weight))

    @property
    def weights_(self) -> dict[str, float]:
        """How much each column counts in a similarity. They add up to 1."""
        weights = self._library.scales.weights.tolist()
        return dict(zip(self.heading_.schema.names, weights, strict=True))

    def describe(self, *, full: bool = False) -> Working:
        """What is stored, and how cases are compared."""
        from chalklearn.symbolic.cases.explain.model import describe

        return describe(self._library, full)

    def explain_fit(self, X: Any, y: Any, *, full: bool = False) -> Working:
        """As `describe`: fitting only stores the cases and weighs the columns."""
        self._check_same_table(self._encode_rows(self._fitted(), X, y))
        return self.describe(full=full)

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """The five steps for one row."""
        return self.solve(row).explain(full=full)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if isinstance(self.task, str) and self.task == "regress":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    @property
    def _library(self) -> Library:
        self._fitted()
        return self.library_

    def _each(self, X: Any) -> Iterator[Array]:
        matrix = self._matrix(X)
        refuse_huge(matrix, self.heading_.schema.names)
        task = say("symbolic.cases_solving")
        for done, row in enumerate(matrix, 1):
            yield row.copy()
            progress(task, done / len(matrix))

    def _check_parameters(self) -> None:
        self._check_choice("task", ("classify", "regress"))
        self._check_number("n_cases", 1, MOST_SELECTED, whole=True)
        self._check_number("min_similarity", 0, 1)
        self._check_number("min_reliability", 0, 1)
        self._check_number("tolerance", 0, 1e100, optional=True)
        self._check_switches("adapt", "keep_case")

    def _name_rows(self, numbers: Array) -> None:
        self.library_.numbers = np.array(numbers, np.int64)

    def _arrays(self) -> dict[str, Array]:
        return self.library_.to_arrays()

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        self.library_ = Library.from_arrays(arrays, self.heading_)
