"""Keeping the compiler out of a small table's way.

A kernel is compiled once it has run for some seconds as plain Python. The hundreds of fits of a
comparison add up to that, though compiling every learner takes far longer than they do.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import TypeVar

from chalklearn.language import Message, say
from chalklearn.progress import Listener, listening, notice, progress, unfinished

R = TypeVar("R")

TINY = 1_500  # cells; even loading compiled code would take longer
SMALL, SMALL_ROWS = 20_000, 1_000
TIER = "CHALKLEARN_TIER"
COMPILING = say("compute.compiling")

_lock = threading.Lock()
_holders: list[None] = []  # one for each job that holds the process to plain Python


def spare_compiler(work: Callable[[], R], shape: tuple[int, int]) -> R:
    """For a small table, `work` may use what was compiled earlier. Where it would have to wait
    for more, it starts again in plain Python.
    """
    cells = shape[0] * shape[1]
    if cells > SMALL or shape[0] >= SMALL_ROWS:
        return work()
    if cells > TINY and os.environ.get(TIER) != "compiled":
        with suppress(_WouldCompile), listening(_Impatient()):
            return work()
    with _plain_python():
        return work()


class _WouldCompile(BaseException):
    """No `except Exception` on its way out is to take it for a failure."""


class _Impatient(Listener):
    """Passes on all but the notice that comes before compiling."""

    def __init__(self) -> None:
        self._outer = copy_context()

    def notice(self, message: Message) -> None:
        if message == COMPILING:
            raise _WouldCompile
        self._outer.copy().run(notice, message)

    def unfinished(self, message: Message) -> None:
        self._outer.copy().run(unfinished, message)

    def progress(self, task: Message, done: float) -> None:
        self._outer.copy().run(progress, task, done)


@contextmanager
def _plain_python() -> Iterator[None]:
    """The setting is the whole process's, so the first job makes it and the last one lifts it.
    A setting of the user's own stands.
    """
    with _lock:
        if is_ours := bool(_holders) or TIER not in os.environ:
            _holders.append(None)
            os.environ[TIER] = "python"
    try:
        yield
    finally:
        with _lock:
            if is_ours:
                _holders.pop()
                if not _holders:
                    del os.environ[TIER]
