"""The settings that both solvers take."""

import numpy as np

from chalklearn.language import check_number

MOST_RESTARTS = 1_000


def generator(random_state: int | None) -> np.random.Generator:
    _check_whole("random_state", random_state, 2**32 - 1)
    return np.random.default_rng(random_state)


def check_restarts(restarts: int | None) -> None:
    _check_whole("restarts", restarts, MOST_RESTARTS)


def _check_whole(name: str, value: object, most: int) -> None:
    if value is not None:
        check_number(name, value, 0, most, whole=True)
