"""What a worker runs. The scheduler imports this too, so it imports next to nothing."""

import pickle
from functools import lru_cache
from typing import Any, NamedTuple

from chalklearn.language import ChalkError, Message
from chalklearn.progress import Listener, listening


class Failure(NamedTuple):
    """A user's mistake, which goes home as an answer rather than into the worker's log."""

    message: Message


class Collector(Listener):
    def __init__(self) -> None:
        self.notices: list[Message] = []

    def notice(self, message: Message) -> None:
        self.notices.append(message)


def perform(job: bytes, item: bytes, *held: tuple[Any, list[Message]]) -> tuple[Any, list[Message]]:
    """The job's answer for an item and any earlier answers, and the notices that it gave."""
    earlier = [answer for answer, _ in held]
    for answer in earlier:
        if isinstance(answer, Failure):
            return answer, []
    with listening(heard := Collector()):
        try:
            return _unpacked(job)(pickle.loads(item), *earlier), heard.notices
        except ChalkError as error:
            return Failure(error.message), []


@lru_cache(maxsize=2)
def _unpacked(job: bytes) -> Any:
    """A model is loaded once, not for each part."""
    return pickle.loads(job)
