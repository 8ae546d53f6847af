"""The settings that both solvers take."""

from numbers import Integral

import numpy as np

from chalklearn.language import ChalkError, say

MOST_RESTARTS = 1_000


def generator(random_state: int | None) -> np.random.Generator:
    _check_whole("random_state", random_state, 2**32 - 1)
    return np.random.default_rng(random_state)


def check_restarts(restarts: int | None) -> None:
    _check_whole("restarts", restarts, MOST_RESTARTS)


def _check_whole(name: str, value: object, most: int) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if value is not None and not (is_whole and 0 <= value <= most):  # type: ignore[operator]
        kind = say("whole_number")
        raise ChalkError(
            "outside_range", name=name, value=str(value), kind=kind, least=0, most=most
        )
