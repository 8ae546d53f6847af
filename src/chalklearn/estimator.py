"""The scikit-learn contract, once: how every estimator takes its tables and keeps its state."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self, get_args

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metaestimators import available_if

from chalklearn.language import ChalkError, check_number, suggestion
from chalklearn.table.coding import Column, Kind
from chalklearn.table.heading import MOST_CLASSES, Heading, Moves
from chalklearn.table.intake import Array, Source, as_one_row, as_source
from chalklearn.table.names import written_name
from chalklearn.table.rows import Rows, fingerprint_of, rows_of
from chalklearn.table.schema import Schema
from chalklearn.table.spelling import label_value
from chalklearn.table.target import (
    Classes,
    encode_classes,
    encode_numbers,
    learn_classes,
    target_name,
)
from chalklearn.working import Block, Working
from chalklearn.working.frames import from_sections
from chalklearn.working.plots import Layer

MOST_ROWS = 60_000_000


class Estimator(BaseEstimator):  # type: ignore[misc]
    """A learner has `categorical` and `keep_case` among its parameters, and ends `fit` with
    `_remember`. Beyond `fit` and `predict`, the workflow uses the methods here that raise.
    """

    heading_: Heading
    _holds_rows: ClassVar[bool] = False  # whether its model file has rows of the training table

    def describe(self, *, full: bool = False) -> Working:
        """The fitted model as a person reads it."""
        raise NotImplementedError

    def explain_prediction(self, row: Any, *, full: bool = False) -> Working:
        """Why one row gets its answer."""
        raise NotImplementedError

    def explain_steps(self, *args: Any, **options: Any) -> Working:
        """The learning as frames: each top-level section is a step, with its pictures first and
        then its arithmetic. It takes the table that `fit` was given, as `explain_fit` does.
        """
        return from_sections(self.explain_fit(*args, **options))

    @available_if(lambda model: model.predict_proba)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of `predict_proba`, for the models that have it."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _ground(self, canvas: Any) -> list[Layer] | None:
        """Its answers on a `Canvas` of all its columns, if it has better than a grid of them."""
        return None

    def _marks(self, canvas: Any, query: Array | None) -> list[Layer]:
        """What to draw over the rows of that canvas, such as rings around those that decide."""
        return []

    def _name_rows(self, numbers: Array) -> None:
        """After `fit`: the number of each training row in the file that it was taken from."""

    def _review(self, X: Any, y: Any, row_numbers: Array) -> list[Block]:
        """What the training rows say against the model, for a report that has no steps."""
        return []

    def _chosen(self) -> dict[str, Any]:
        """The values in use, for the parameters that `fit` may choose."""
        return {}

    def _validation_share(self) -> float:
        """The share of its rows that `fit` has to hold out if it is given no validation rows."""
        return 0.0

    def _arrays(self) -> dict[str, Array]:
        """What was learned, for the model file. No array may hold objects."""
        raise NotImplementedError

    def _restore(self, arrays: Mapping[str, Array]) -> None:
        """Takes back `_arrays()`, raising ValueError if they do not make a model."""
        raise NotImplementedError

    def _keep_parameters(self, arguments: Mapping[str, Any]) -> None:
        """For `__init__`, given its `locals()`: each parameter is kept under its own name."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "heading_" in self.__dict__

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted().schema.columns)

    @property
    def feature_names_in_(self) -> Array:
        if not self._fitted().schema.named:
            raise AttributeError("The model was fitted on columns with no names.")
        return np.array([*map(written_name, self.heading_.schema.names)], object)

    @property
    def classes_(self) -> Array:
        classes = self._fitted().classes
        if classes is None:
            raise AttributeError("A regressor has no classes.")
        return classes.labels

    def _fitted(self) -> Heading:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.heading_

    def _learn_table(
        self, X: Any, y: Any, sample_weight: Any, *, is_checked: bool = True, is_part: bool = False
    ) -> tuple[Heading, Rows]:
        """See `Schema.encode` for `is_checked`. A part of a table may have a single class."""
        if y is None:
            raise ChalkError("no_target", model=type(self).__name__)
        source = as_source(X)
        if source.shape[0] > MOST_ROWS:
            raise ChalkError("too_many_rows", rows=source.shape[0], limit=MOST_ROWS)
        schema = Schema.learn(source, self.categorical, self.keep_case)
        name = target_name(y)
        classes, target = learn_classes(y) if is_classifier(self) else (None, encode_numbers(y))
        rows = rows_of(schema.encode(source, is_checked), target, sample_weight)
        if classes and len(classes.labels) == 1 and not is_part:
            raise ChalkError("one_class", name=name, label=label_value(classes.labels[0]))
        if classes and len(classes.labels) > MOST_CLASSES:
            count = len(classes.labels)
            raise ChalkError("too_many_classes", name=name, count=count, limit=MOST_CLASSES)
        return Heading(schema, name, classes), rows

    def _learn_rows(self, X: Any, sample_weight: Any, answer: str) -> tuple[Heading, Rows]:
        """For a learner with no target. `answer` names what it predicts, and `target` is zeros."""
        source = as_source(X)
        heading, rows = self._learn_table(source, np.zeros(source.shape[0]), sample_weight)
        return replace(heading, target=answer), rows

    def _learn_part(
        self, X: Any, y: Any, sample_weight: Any, classes: Any = None
    ) -> tuple[Heading, Rows, Moves | None]:
        """For `partial_fit`: the heading with the part's new categories and classes, and with any
        `classes` that are still to come; the part's rows; and, unless it is the first part, where
        the earlier categories and classes now stand.
        """
        if y is None or not self.__sklearn_is_fitted__():
            heading, earlier = self._learn_table(X, y, sample_weight, is_part=True)[0], None
        else:
            earlier, X = self.heading_, as_source(X)
            self._check_width(earlier.schema, X)
            found = learn_classes(y)[0] if earlier.classes else None
            heading = earlier.joined(Heading(earlier.schema.grown(X, self.keep_case), "", found))
        if classes is not None and heading.classes:
            heading = heading.joined(replace(heading, classes=learn_classes(classes)[0]))
        rows = self._encode_rows(heading, X, y, sample_weight)
        return heading, rows, heading.moves(earlier) if earlier else None

    def _encode_rows(self, heading: Heading, X: Any, y: Any, sample_weight: Any = None) -> Rows:
        """More rows for a table that has been learned, such as validation rows."""
        classes = heading.classes
        target = encode_classes(y, classes.labels) if classes else encode_numbers(y)
        return rows_of(self._encode(heading.schema, as_source(X)), target, sample_weight)

    def _validation(self, heading: Heading, X_val: Any, y_val: Any) -> Rows | None:
        if (X_val is None) != (y_val is None):
            raise ChalkError("half_validation")
        return None if X_val is None else self._encode_rows(heading, X_val, y_val)

    def _matrix(self, X: Any) -> Array:
        """Rows to predict for."""
        return self._encode(self._fitted().schema, as_source(X))

    def _one_row(self, row: Any) -> tuple[Array, dict[str, list[str]]]:
        """A row to explain, and its categories that training never saw."""
        source = as_one_row(row)
        return self._matrix(source), self.heading_.schema.unseen(source)

    def _encode(self, schema: Schema, source: Source) -> Array:
        self._check_width(schema, source)
        return schema.encode(source)

    def _check_width(self, schema: Schema, source: Source) -> None:
        has, needs = source.shape[1], len(schema.columns)
        if has != needs and not (schema.named and source.names):
            raise ChalkError("column_count", has=has, needs=needs, model=type(self).__name__)

    def _remember(self, heading: Heading, *tables: Rows | None, fingerprint: Any = None) -> Self:
        """A model that can tell its table in another way gives no tables, or a `fingerprint`."""
        self.heading_ = heading
        self.fingerprint_ = fingerprint_of(tables) if fingerprint is None else fingerprint
        return self

    def _check_same_table(self, *tables: Rows | None) -> None:
        if fingerprint_of(tables) != self.fingerprint_:
            raise ChalkError("other_table")

    def _state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The fitted model as JSON values and arrays."""
        heading, arrays = self._fitted(), self._arrays()
        facts = {"schema": heading.schema.to_facts(), "target": heading.target, "classes": None}
        if classes := heading.classes:
            as_objects = classes.labels.dtype == object
            arrays["labels"] = classes.labels.astype(str) if as_objects else classes.labels
            facts["classes"] = {
                "as_objects": as_objects,
                "order": classes.order.tolist(),
                "declared": classes.declared,
            }
        return facts | {"fingerprint": self.fingerprint_}, arrays

    def _set_state(self, facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        stored, classes = facts["schema"], None
        columns = [Column(**c | {"categories": tuple(c["categories"])}) for c in stored["columns"]]
        reading = tuple(stored["markers"]), tuple(stored["conventions"])
        texts = (text for c in columns for text in (c.name, *c.categories))
        are_texts = all(isinstance(text, str) for text in (*texts, *reading[0], *reading[1]))
        if not are_texts or any(column.kind not in get_args(Kind) for column in columns):
            raise ValueError("a column is not as a table has it")
        schema = Schema(tuple(columns), stored["named"], *reading)
        if is_classifier(self):
            found = facts["classes"]
            labels = arrays["labels"].astype(object) if found["as_objects"] else arrays["labels"]
            classes = Classes(labels, np.array(found["order"]), int(found["declared"]))
            if sorted(classes.order) != list(range(len(labels))):
                raise ValueError("the classes do not match their order")
        self.heading_ = Heading(schema, str(facts["target"]), classes)
        self.fingerprint_ = facts["fingerprint"]
        self._restore(arrays)
        return self

    def _draw_seed(self) -> int:
        """One whole number for a fit, so that its explanation can make the same draws again."""
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        self._check_number("random_state", 0, 2**32 - 1, whole=True)
        return int(self.random_state)

    def _check_choice(self, name: str, choices: Iterable[str | None]) -> None:
        value, choices = getattr(self, name), list(choices)
        if not (value is None or isinstance(value, str)) or value not in choices:
            hint = suggestion(str(value), [str(choice) for choice in choices])
            raise ChalkError("bad_choice", name=name, value=str(value), hint=hint)

    def _check_number(
        self,
        name: str,
        least: float,
        most: float = np.inf,
        *,
        whole: bool = False,
        optional: bool = False,
    ) -> None:
        if not (optional and getattr(self, name) is None):
            check_number(name, getattr(self, name), least, most, whole=whole)

    def _check_positive(self, name: str, most: float = np.inf) -> None:
        value: Any = getattr(self, name)
        if isinstance(value, bool) or not (isinstance(value, Real) and float(value) > 0):
            raise ChalkError("not_positive", name=name, value=str(value))
        self._check_number(name, 0, most)

    def _check_cv(self) -> None:
        if isinstance(self.cv, str) or not (np.iterable(self.cv) or hasattr(self.cv, "split")):
            self._check_number("cv", 2, whole=True, optional=True)

    def _given_folds(self, rows: Rows) -> int | list[tuple[Array, Array]]:
        """How many folds `cv` asks for; or its own folds, as the `numbers` of their rows."""
        cv: Any = 5 if self.cv is None else self.cv
        if isinstance(cv, int | np.integer):
            return int(cv)
        splits = cv.split(rows.matrix, rows.target) if hasattr(cv, "split") else cv
        return [(rows.numbers[train], rows.numbers[test]) for train, test in splits]

    def _check_switches(self, *names: str) -> None:
        for name in names:
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise ChalkError("not_a_switch", name=name, value=str(getattr(self, name)))
