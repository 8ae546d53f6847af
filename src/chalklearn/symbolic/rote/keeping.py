"""The two decisions of a rote memory: whether an answer still holds, and whether to store one."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

from chalklearn.files import PathLike
from chalklearn.language import ChalkError
from chalklearn.symbolic.rote.codec import TooLarge, decode, digest, encode
from chalklearn.symbolic.rote.costs import Costs
from chalklearn.symbolic.rote.questions import Question, label
from chalklearn.symbolic.rote.records import Answer, Event, Kind
from chalklearn.symbolic.rote.shelf import Shelf

MOST_BYTES = 500_000_000  # of one answer; SQLite takes twice that
OVERHEAD = 250  # bytes for an answer's digests, times and places in the indexes
CLOCK_SLACK = 2.0  # an answer from further in the future than this is of unknown age

# When the first of the answers expires that the function now running has used.
_deadline: ContextVar[list[float] | None] = ContextVar("deadline", default=None)


class Setting(NamedTuple):
    """The environment at the moment of a question. `tick` is the stopwatch at that moment."""

    now: float
    tick: float
    max_age: float | None
    version: bytes
    version_text: str

    @classmethod
    def current(cls, max_age: float | None, common: Any, own: Any = None) -> "Setting":
        """The versions are the memory's and the function's."""
        now, tick = time.time(), time.perf_counter()
        versions = [version() if callable(version) else version for version in (common, own)]
        try:
            digests = b"".join(digest(version, minds_order=False) for version in versions)
        except ChalkError as error:
            raise ChalkError("symbolic.rote_bad_version", reason=error.message) from None
        text = ", ".join(label(version) for version in versions if version is not None)
        return cls(now, tick, max_age, digests, text or "None")

    def end(self, stored: float, expires: float | None = None) -> float:
        by_age = math.inf if self.max_age is None else stored + self.max_age
        return by_age if expires is None else min(by_age, expires)

    def objection(self, answer: Answer, code: bytes) -> tuple[Kind, Any, Any] | None:
        """Why the answer is stale, with the two values that the journal keeps."""
        if answer.version != self.version:
            return Kind.VERSION, answer.version_text, self.version_text
        if answer.code != code:
            return Kind.CHANGED, None, None
        end, age = self.end(answer.stored, answer.expires), self.now - answer.stored
        if end <= self.now or (end < math.inf and age < -CLOCK_SLACK):
            return Kind.OLD, age, end - answer.stored
        return None


class Computation:
    """A function's run: how long it took, and until when all the answers that it used hold."""

    seconds: float
    expires: float


@contextmanager
def computing(setting: Setting) -> Iterator[Computation]:
    token = _deadline.set(deadline := [setting.end(setting.now)])
    run, start = Computation(), time.perf_counter()
    try:
        yield run
    finally:
        run.seconds, run.expires = time.perf_counter() - start, deadline[0]
        _deadline.reset(token)
        _rely_until(run.expires)


def _rely_until(end: float) -> None:
    if deadline := _deadline.get():
        deadline[0] = min(deadline[0], end)


class Keeper:
    def __init__(self, path: PathLike) -> None:
        self.shelf, self.costs = Shelf(path), Costs()
        self.latest: list[Event] = []  # of the question that was last finished

    def look_up(
        self, question: Question, setting: Setting, is_noted: bool = True
    ) -> tuple[Event, Any]:
        """The value counts only if the event is a hit."""
        start, value = time.perf_counter(), None
        found = self.shelf.find(question.slot)
        self.costs.reading.measured(time.perf_counter() - start, found[0].size if found else 0)
        outcome: tuple[Kind, Any, Any] = Kind.MISS, None, None
        if found:
            answer, data = found
            objection = setting.objection(answer, question.code)
            outcome = objection or (Kind.DAMAGED, None, None)
            if data and not objection:
                with suppress(ValueError):
                    value = decode(data)
                    outcome = Kind.HIT, answer.seconds, time.perf_counter() - setting.tick
                    _rely_until(setting.end(answer.stored, answer.expires))
        event = Event(setting.now, question.name, question.inputs, *outcome)
        if is_noted:
            self.latest = [event]
            self.shelf.note(event, question.slot if event.is_hit else None)
        return event, value

    def tell(
        self, question: Question, setting: Setting, key: Any, value: Any, seconds: float | None
    ) -> bool:
        (written, key_size), (data, size) = _encoded(key), _encoded(value)
        end = setting.end(setting.now)
        answer = _answer(question, setting, value, end, seconds, key_size + size)
        if answer.size > (limit := self._largest()):
            raise ChalkError("symbolic.rote_too_large", size=answer.size, limit=limit)
        event = Event(setting.now, "", answer.inputs, Kind.TOLD)
        forgotten = self.shelf.put(answer, written, data, event)
        self.latest = [event, *forgotten]
        return not forgotten or self.shelf.find(answer.slot) is not None

    def offer(
        self,
        question: Question,
        setting: Setting,
        value: Any,
        run: Computation,
        excuse: Kind | None,
    ) -> list[Event]:
        """Stores a computed answer if one recall would repay that, or if there is an `excuse`."""
        start = time.perf_counter()
        try:
            data, size = _encoded(value)
        except ChalkError as error:
            raise ChalkError(
                "symbolic.rote_bad_answer", name=question.name, reason=error.message
            ) from None
        answer = _answer(question, setting, value, run.expires, run.seconds, size)
        keeping = self.costs.of_keeping(answer.size, time.perf_counter() - start)
        kind = Kind.PAYS if run.seconds > keeping else excuse or Kind.CHEAP
        if kind != Kind.CHEAP and answer.size > self._largest():
            kind = Kind.LARGE
        event = Event(time.time(), question.name, question.inputs, kind, run.seconds, keeping)
        if kind in (Kind.CHEAP, Kind.LARGE):
            self.shelf.note(event)
            return [event]
        start = time.perf_counter()
        forgotten = self.shelf.put(answer, None, data, event)
        self.costs.writing.measured(time.perf_counter() - start, answer.size)
        return [event, *forgotten]

    def _largest(self) -> int:
        return min(self.shelf.state().max_bytes, MOST_BYTES)


def _encoded(value: Any) -> tuple[bytes, int]:
    """The bytes and their number. One too large to store has none, and the least it would take."""
    try:
        data = encode(value, MOST_BYTES)
    except TooLarge as large:
        return b"", large.size
    return data, len(data)


def _answer(
    question: Question, setting: Setting, value: Any, end: float, seconds: float | None, size: int
) -> Answer:
    shown, expires = label(value), end if end < math.inf else None
    size += OVERHEAD + len(question.inputs) + len(shown)
    version = setting.version, setting.version_text
    return Answer(*question, shown, *version, setting.now, expires, seconds, size)
