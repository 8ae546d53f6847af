"""The starts that a user gives: rows by their numbers, or centres in the user's own units."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from typing import Any

import numpy as np

from chalklearn.discovery.kmeans.space import Space
from chalklearn.features.design import LARGEST
from chalklearn.language import ChalkError
from chalklearn.table.intake import Array


def start_places(start_rows: Any, size: int) -> Array:
    """Row numbers count from 1, as in a working."""
    numbers: list[Any] = list(start_rows) if np.iterable(start_rows) else [start_rows]
    if not numbers or not all(type(n) is not bool and isinstance(n, Integral) for n in numbers):
        raise ChalkError("discovery.km_bad_rows", value=str(start_rows))
    seen = set()
    for number in map(int, numbers):
        if not 1 <= number <= size:
            raise ChalkError("discovery.km_no_row", row=number, count=size)
        if number in seen:
            raise ChalkError("discovery.km_row_twice", row=number)
        seen.add(number)
    return np.array(numbers, np.int64) - 1


def given_centres(init: Any, space: Space, encode: Callable[[Any], Array]) -> Array:
    """`init` is a table with the training columns, or is laid out as `cluster_centers_` is."""
    shape: tuple[int, ...] = ()
    with suppress(ValueError, TypeError):
        shape = getattr(init, "shape", None) or np.shape(np.array(init, object))
    columns = len(space.design.schema.columns)
    is_named = hasattr(init, "columns") and space.design.schema.named
    if len(shape) != 2 or not shape[0] or not (is_named or shape[1] in (columns, space.width)):
        raise ChalkError("discovery.km_bad_init", count=columns)
    if not is_named and shape[1] == space.width:
        with suppress(ValueError, TypeError):
            centres = space.from_units(np.array(init, float, order="C"))
            if (np.abs(centres) < LARGEST).all():
                return centres
    if is_named or shape[1] == columns:
        return space.points(encode(init))
    raise ChalkError("discovery.km_bad_init", count=columns)
