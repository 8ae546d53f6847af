"""The column to predict, and the rows' weights, as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from chalklearn.language import ChalkError
from chalklearn.table.intake import Array, as_series, is_pandas
from chalklearn.table.names import literal_name
from chalklearn.table.spelling import as_text, label_value
from chalklearn.table.words import Words, words_of

LARGEST_TARGET = 1e100  # its square, summed over the rows, must stay finite


@dataclass(frozen=True)
class Classes:
    """`labels` are sorted, as scikit-learn's metrics expect. `order` lists their indices in the
    order in which they win ties, and `declared` counts those without a row too.
    """

    labels: Array
    order: Array
    declared: int


def target_name(y: Any) -> str:
    name = next(iter(y.columns), None) if hasattr(y, "columns") else getattr(y, "name", None)
    return literal_name(name) if isinstance(name, str) and name else "y"


def learn_classes(y: Any) -> tuple[Classes, Array]:
    """The classes, and each row's index among them."""
    if words := words_of(y):
        labels, codes = _from_words(words, y)
    else:
        values = _flat(y)
        if values.dtype.kind in "OT":
            column = as_series(values, target_name(y))
            if column.dtype == pl.String:
                classes, codes = learn_classes(column)
                return _in_declared_order(classes.labels, y), codes
            _refuse_gaps(column.is_null().to_numpy(), y)
            values = column.to_numpy()
        if values.dtype.kind == "U":
            _refuse_gaps(np.strings.strip(values) == "", y)
        if values.dtype.kind in "Mm":
            _refuse_gaps(np.isnat(values), y)
        if values.dtype.kind == "f":
            _refuse_gaps(~np.isfinite(values), y)
            if (values % 1).any():
                raise ChalkError("table.continuous_target", name=target_name(y))
        labels, codes = _distinct(values)
    return _in_declared_order(labels, y), codes.astype(np.int64, copy=False)


def _from_words(words: Words, y: Any) -> tuple[Array, Array]:
    labels = sorted(text for text, count in words.counts().items() if count and text.strip())
    index = {label: code for code, label in enumerate(labels)}
    codes = np.array([*(index.get(text, -1) for text in words.texts), -1]).take(words.places)
    _refuse_gaps(codes < 0, y)
    return np.array(labels, object), codes


def joined_classes(first: Classes, second: Classes) -> Classes:
    """The classes of both. A declared order is kept, with any new classes after it."""
    known = set(map(label_value, first.labels))
    new = second.labels[[label_value(label) not in known for label in second.labels]]
    if not len(new):
        return first
    if (first.labels.dtype.kind in "OU") != (new.dtype.kind in "OU"):
        raise ChalkError("table.other_kind", name="y")
    labels = np.unique(np.concatenate([first.labels, new]))
    order = np.arange(len(labels))
    if (np.diff(first.order) < 0).any() or (np.diff(second.order) < 0).any():
        declared = np.concatenate([first.labels[first.order], second.labels[second.order]])
        order = np.array(list(dict.fromkeys(np.searchsorted(labels, declared).tolist())))
    return Classes(labels, order, max(first.declared, len(labels)))


def _distinct(values: Array) -> tuple[Array, Array]:
    """`np.unique` with its inverse. Small whole numbers, the usual classes, are just counted."""
    if values.dtype.kind in "iub" and len(values) and 0 <= values.min() <= values.max() < 2**16:
        codes = values.astype(np.int64)
        present = np.bincount(codes) > 0
        labels = np.flatnonzero(present).astype(values.dtype)
        return labels, codes if present.all() else (np.cumsum(present) - 1).take(codes)
    labels = np.unique(values)
    return labels, np.searchsorted(labels, values)


def encode_classes(y: Any, labels: Array) -> Array:
    """Each row's index among known classes; -1, which is never right, for any other."""
    classes, codes = learn_classes(y)
    index = {label_value(label): code for code, label in enumerate(labels)}
    return np.array([index.get(label_value(label), -1) for label in classes.labels])[codes]


def encode_numbers(y: Any) -> Array:
    values = _flat(y)
    try:
        if values.dtype.kind in "Mm":
            raise TypeError
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise ChalkError("table.target_not_numbers", name=target_name(y)) from None
    except OverflowError:
        raise ChalkError("table.target_too_large", name=target_name(y)) from None
    _refuse_gaps(~np.isfinite(values), y)
    if np.abs(values).max(initial=0) > LARGEST_TARGET:
        raise ChalkError("table.target_too_large", name=target_name(y))
    return values


def encode_weights(sample_weight: Any, rows: int) -> Array | None:
    """None if every row weighs 1."""
    if sample_weight is None:
        return None
    try:
        weights = _as_array(sample_weight, "sample_weight")
        if weights.dtype.kind in "cMm":
            raise TypeError
        weights = weights.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise ChalkError("table.bad_weights", rows=rows) from None
    weights = np.full(rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (rows,) or not ((weights >= 0) & (weights < LARGEST_TARGET)).all():
        raise ChalkError("table.bad_weights", rows=rows)
    if not weights.any():
        raise ChalkError("table.zero_weights")
    return None if (weights == 1).all() else weights


def _flat(y: Any) -> Array:
    from sklearn.utils import column_or_1d

    name = target_name(y)
    values = _as_array(y, name)
    if values.dtype.kind == "U" and isinstance(y, list | tuple) and any(v != v for v in y):
        values = np.asarray(y, object)  # NumPy would make a class called "nan"
    if values.dtype.kind == "c":
        raise ChalkError("table.complex", name=name)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)) or values.dtype.kind == "V":
        raise ChalkError("table.target_shape", name=name, shape=str(values.shape))
    return values if values.ndim == 1 else column_or_1d(values, warn=True)


def _as_array(cells: Any, name: str) -> Array:
    if isinstance(cells, pl.DataFrame):
        return np.column_stack([_as_array(column, name) for column in cells])
    if isinstance(cells, pl.Series):
        return as_series(cells, name).to_numpy()
    try:
        return np.asarray(cells)
    except ValueError:  # some cells are lists
        return np.fromiter(cells, object)


def _refuse_gaps(gaps: Array, y: Any) -> None:
    if gaps.any():
        count, row = int(gaps.sum()), int(gaps.argmax()) + 1
        raise ChalkError("table.target_gaps", name=target_name(y), count=count, row=row)


def _in_declared_order(labels: Array, y: Any) -> Classes:
    dtype = getattr(y, "dtype", None)
    if is_pandas(y) and getattr(dtype, "name", None) == "category":
        dtype = as_series(y, "y").dtype
    if not isinstance(dtype, pl.Enum):
        return Classes(labels, np.arange(len(labels)), len(labels))
    places = as_text(as_series(labels.tolist(), "y")).cast(dtype).to_physical().to_numpy()
    return Classes(labels, np.argsort(places), len(dtype.categories))
