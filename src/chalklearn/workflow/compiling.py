"""Keeping the compiler out of a small table's way.

A kernel is compiled once it has run for some seconds as plain Python. The hundreds of fits of a
comparison add up to that, though compiling every learner takes far longer than they do.
"""

from collections.abc import Callable
from typing import TypeVar

from chalklearn.compute import without_compiling
from chalklearn.language import say

R = TypeVar("R")

SMALL, SMALL_ROWS = 20_000, 1_000  # cells, and rows
COMPILING = say("compute.compiling")


def spare_compiler(work: Callable[[], R], shape: tuple[int, int]) -> R:
    if shape[0] * shape[1] > SMALL or shape[0] >= SMALL_ROWS:
        return work()
    with without_compiling():
        return work()
