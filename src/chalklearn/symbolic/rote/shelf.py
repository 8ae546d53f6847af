"""Reading, writing and forgetting answers in the file.

When the file is full, the answer of lowest priority goes. Whenever an answer is stored or recalled,

    priority = floor + (hits + 1) × seconds to compute ÷ bytes,

and the floor rises to the priority of each answer that goes. So what is no longer used sinks to the
bottom in the end, however much it once cost. This is known as greedy-dual-size-frequency.
"""

import atexit
import math
import os
import sqlite3
import weakref
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chalklearn.files import PathLike
from chalklearn.language import ChalkError
from chalklearn.symbolic.database import Database
from chalklearn.symbolic.rote.records import LAYOUT, Answer, Event, Kind, State, Total

JOURNAL_LENGTH = 1_000
MOST_WAITING, WAITING_SECONDS = 200, 1.0
FIELDS = ", ".join(Answer._fields)
RANKING = """UPDATE answers SET hits = hits + :hit, used = :at,
    priority = coalesce((SELECT floor FROM state) + (hits + :hit + 1) * seconds / size, 9e999)
    WHERE slot = :slot"""
ADDING_UP = """INSERT INTO totals VALUES (?, ?, 1, ?, ?) ON CONFLICT (name, kind) DO UPDATE SET
    count = count + 1, first = first + excluded.first,
    second = second + excluded.second"""


class Shelf:
    """An answer is written at once. Events wait for the next write, so a hit need not write."""

    def __init__(self, path: PathLike) -> None:
        self.database = Database(path, LAYOUT)
        self._waiting: deque[tuple[Event, bytes | None]] = deque()
        self._written = -math.inf
        _SHELVES.add(self)

    def find(self, slot: bytes) -> tuple[Answer, bytes | None] | None:
        """The value is None if it fails its checksum."""
        query = f"SELECT {FIELDS}, checksum, value FROM answers JOIN contents USING (id)"
        for *fields, checksum, value in self._select(f"{query} WHERE slot = ?", slot):
            return Answer(*fields), value if zlib.crc32(value) == checksum else None
        return None

    def put(self, answer: Answer, key: bytes | None, value: bytes, event: Event) -> list[Event]:
        """Returns the events of the answers forgotten to make room, which may include this one."""
        with self._writing() as file:
            file.execute("DELETE FROM answers WHERE slot = ?", [answer.slot])
            marks = "?, " * len(answer)
            adding = f"INSERT INTO answers ({FIELDS}, used, priority) VALUES ({marks}0, 0)"
            id = file.execute(adding, answer).lastrowid
            contents = id, key, zlib.crc32(value), value
            file.execute("INSERT INTO contents VALUES (?, ?, ?, ?)", contents)
            file.execute(RANKING, {"hit": 0, "at": event.at, "slot": answer.slot})
            _record(file, event)
            return self._make_room(file, event.at)

    def note(self, event: Event, hit: bytes | None = None) -> None:
        self._waiting.append((event, hit))
        if len(self._waiting) >= MOST_WAITING or abs(event.at - self._written) > WAITING_SECONDS:
            self._written = event.at
            self.flush()

    def flush(self) -> None:
        """A file that can only be read still answers, and its events are dropped."""
        if self._waiting:
            try:
                with self._writing():
                    pass
            except ChalkError:
                self._waiting.clear()

    def limit(self, max_entries: int | None, max_bytes: int | None, now: float) -> None:
        with self._writing() as file:
            file.execute(
                "UPDATE state SET max_entries = nullif(coalesce(?, max_entries), 0),"
                " max_bytes = coalesce(?, max_bytes)",
                (max_entries, max_bytes),
            )
            self._make_room(file, now)

    def forget(self, slot: bytes, now: float) -> bool:
        with self._writing() as file:
            return bool(_remove(file, Kind.ASKED, now, "slot = ?", slot))

    def prune(self, now: float, oldest: float, version: bytes) -> int:
        """`version` is the digest of the memory's own version, or empty to keep any."""
        stale = "expires <= ? OR stored <= ? OR (? AND substr(version, 1, 32) != ?)"
        with self._writing() as file:
            return len(_remove(file, Kind.PRUNED, now, stale, now, oldest, bool(version), version))

    def clear(self, name: str | None) -> int:
        """The journal and the totals go too."""
        with self._writing() as file:
            for table in ("journal", "totals", "answers"):
                done = file.execute(f"DELETE FROM {table} WHERE name = coalesce(?, name)", [name])
            return done.rowcount

    def state(self) -> State:
        return State(*self._select("SELECT * FROM state")[0])

    def keys(self) -> list[bytes]:
        query = "SELECT key FROM contents WHERE key IS NOT NULL ORDER BY id"
        return [key for (key,) in self._select(query)]

    def answers(self, name: str | None, most: int) -> list[Answer]:
        """Those that would be forgotten last come first."""
        query = f"SELECT {FIELDS} FROM answers WHERE name = coalesce(?, name)"
        rows = self._select(f"{query} ORDER BY priority DESC, used DESC LIMIT ?", name, most)
        return list(map(Answer._make, rows))

    def counts(self) -> dict[str, int]:
        return dict(self._select("SELECT name, count(*) FROM answers GROUP BY name"))

    def events(self, name: str | None) -> list[Event]:
        self.flush()
        query = "SELECT * FROM journal WHERE name = coalesce(?, name) ORDER BY id"
        return [Event(*row[1:]) for row in self._select(query, name)]

    def totals(self, name: str | None) -> list[Total]:
        self.flush()
        rows = self._select("SELECT * FROM totals WHERE name = coalesce(?, name)", name)
        return list(map(Total._make, rows))

    def _select(self, query: str, *values: object) -> list[Any]:
        with self.database.reading() as file:
            return file.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self.database.writing() as file:
            while self._waiting:
                event, hit = self._waiting.popleft()
                _record(file, event)
                if hit:
                    file.execute(RANKING, {"hit": 1, "at": event.at, "slot": hit})
            yield file
            last = "(SELECT max(id) FROM journal)"
            file.execute(f"DELETE FROM journal WHERE id <= {last} - ?", [JOURNAL_LENGTH])

    def _make_room(self, file: sqlite3.Connection, now: float) -> list[Event]:
        if not self.state().is_over:
            return []
        events = _remove(file, Kind.PRUNED, now, "expires <= ?", now)
        while self.state().is_over:
            id, name, inputs, seconds, size, priority = file.execute(
                "SELECT id, name, inputs, seconds, size, priority FROM answers"
                " ORDER BY priority, used, id LIMIT 1"
            ).fetchone()
            file.execute("DELETE FROM answers WHERE id = ?", [id])
            kind = Kind.DISPLACED if seconds is None else Kind.EVICTED
            events.append(Event(now, name, inputs, kind, seconds, size))
            _record(file, events[-1])
            if seconds is not None:
                file.execute("UPDATE state SET floor = max(floor, ?)", [priority])
        return events


def _record(file: sqlite3.Connection, event: Event) -> None:
    file.execute("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?)", event)
    numbers = [value if isinstance(value, float) else 0.0 for value in (event.first, event.second)]
    file.execute(ADDING_UP, (event.name, event.kind, *numbers))


def _remove(
    file: sqlite3.Connection, kind: Kind, now: float, where: str, *values: object
) -> list[Event]:
    found = file.execute(f"SELECT name, inputs FROM answers WHERE {where}", values)
    events = [Event(now, name, inputs, kind) for name, inputs in found]
    for event in events:
        _record(file, event)
    file.execute(f"DELETE FROM answers WHERE {where}", values)
    return events


_SHELVES: "weakref.WeakSet[Shelf]" = weakref.WeakSet()


@atexit.register
def _flush_all() -> None:
    for shelf in list(_SHELVES):
        shelf.flush()


def _leave_events_to_the_parent() -> None:
    for shelf in _SHELVES:
        shelf._waiting.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_events_to_the_parent)
