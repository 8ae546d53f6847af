"""Notices and progress, sent to whoever listens: the log by default, or a terminal or page."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from chalklearn.language import Message, resolve_language, to_words


class Listener:
    """Logs notices and ignores progress. An interface overrides both."""

    def notice(self, message: Message) -> None:
        logging.getLogger("chalklearn").warning("%s", to_words(message, resolve_language(None)))

    def progress(self, task: Message, done: float) -> None:
        """`done` runs from 0 to 1. Raising here cancels the work."""


_listener: ContextVar[Listener] = ContextVar("listener", default=Listener())  # noqa: B039


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def notice(message: Message) -> None:
    _listener.get().notice(message)


def progress(task: Message, done: float) -> None:
    _listener.get().progress(task, done)
