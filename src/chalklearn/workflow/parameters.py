"""An estimator's parameters as JSON, and back.

JSON has no infinity, and its keys are text. What it cannot hold is an object with one key:
{"$float": "inf"}, or {"$pairs": [[0, 1], [1, 5]]} for the dict {0: 1, 1: 5}.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from chalklearn.estimator import Estimator
from chalklearn.table.spelling import label_value


def plain_parameters(model: Estimator) -> dict[str, Any]:
    return {name: _plain(value) for name, value in model.get_params().items()}


def chosen_parameters(model: Estimator) -> dict[str, Any]:
    return {name: _plain(value) for name, value in model._chosen().items()}


def restored(value: Any) -> Any:
    """The parameters, or one of them, from what `plain_parameters` gave."""
    match value:
        case {"$float": text}:
            return float(text)
        case {"$pairs": pairs}:
            return {restored(key): restored(item) for key, item in pairs}
        case dict():
            return {key: restored(item) for key, item in value.items()}
        case list():
            return [restored(item) for item in value]
    return value


def _plain(value: Any) -> Any:
    """An object such as a splitter or a RandomState has done its work, and is stored as None."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, str) or not np.iterable(value):
        return value if isinstance(value, str | int | float) else None
    if isinstance(value, Mapping):
        pairs = [[_key(key), _plain(item)] for key, item in value.items()]
        is_object = all(isinstance(key, str) and not key.startswith("$") for key, _ in pairs)
        return dict(pairs) if is_object else {"$pairs": pairs}
    items = [_plain(item) for item in value]
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def _key(key: Any) -> Any:
    """A class of another type, such as a date, is stored by its name."""
    key = key.item() if isinstance(key, np.generic) else key
    return _plain(key) if isinstance(key, str | int | float) else label_value(key)
