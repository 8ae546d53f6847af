"""Reading the arrays of a model file, which may be damaged."""

from collections.abc import Mapping

import numpy as np

from chalklearn.table.intake import Array


def take(
    arrays: Mapping[str, Array], name: str, *shape: int, least: float = -np.inf, kind: type = float
) -> Array:
    """Raises ValueError or KeyError unless it has this shape, and finite numbers from `least`."""
    array: Array = arrays[name].astype(kind, casting="same_kind", order="C")
    if array.shape != shape or not (np.isfinite(array) & (array >= least)).all():
        raise ValueError(f"{name} does not fit the model")
    return array
