"""The file of a rote memory, and the records in it. Its format is described in docs/rote.md."""

from enum import StrEnum
from typing import NamedTuple

from chalklearn.language import say
from chalklearn.symbolic.database import Layout

FORMAT_1 = (
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY, slot BLOB NOT NULL UNIQUE, name TEXT NOT NULL,
        inputs TEXT NOT NULL, code BLOB NOT NULL, answer TEXT NOT NULL, version BLOB NOT NULL,
        version_text TEXT NOT NULL, stored REAL NOT NULL, expires REAL, seconds REAL,
        size INTEGER NOT NULL, hits INTEGER NOT NULL, used REAL NOT NULL,
        priority REAL NOT NULL)""",
    "CREATE INDEX by_priority ON answers (priority, used)",
    "CREATE INDEX by_expiry ON answers (expires) WHERE expires IS NOT NULL",
    # Apart, so that counting a hit does not write a large value again.
    """CREATE TABLE contents (
        id INTEGER PRIMARY KEY, key BLOB, checksum INTEGER NOT NULL, value BLOB NOT NULL)""",
    """CREATE TABLE state (
        entries INTEGER, bytes INTEGER, max_entries INTEGER, max_bytes INTEGER, floor REAL,
        changes INTEGER)""",
    "INSERT INTO state VALUES (0, 0, NULL, 1000000000, 0, 0)",
    """CREATE TRIGGER added AFTER INSERT ON answers BEGIN
        UPDATE state SET entries = entries + 1, bytes = bytes + new.size,
            changes = changes + (new.name = '');
    END""",
    """CREATE TRIGGER removed AFTER DELETE ON answers BEGIN
        UPDATE state SET entries = entries - 1, bytes = bytes - old.size,
            changes = changes + (old.name = '');
        DELETE FROM contents WHERE id = old.id;
    END""",
    """CREATE TABLE journal (
        id INTEGER PRIMARY KEY, at REAL, name TEXT, inputs TEXT, kind TEXT, first, second)""",
    """CREATE TABLE totals (
        name TEXT, kind TEXT, count INTEGER, first REAL, second REAL, PRIMARY KEY (name, kind)
    ) WITHOUT ROWID""",
)
LAYOUT = Layout(say("symbolic.rote_file"), 0x43485254, [FORMAT_1], is_cache=True)  # "CHRT"


class Kind(StrEnum):
    """What happened, and what the event's `first` and `second` then hold."""

    HIT = "hit"  # seconds that computing took, and that recalling took
    MISS = "miss"
    OLD = "old"  # its age, and the age allowed
    VERSION = "version"  # the version then, and now
    CHANGED = "changed"
    DAMAGED = "damaged"
    TOLD = "told"
    TRIAL = "trial"  # this and the next four: seconds to compute, and to store and recall
    ALWAYS = "always"
    PAYS = "pays"
    CHEAP = "cheap"
    LARGE = "large"
    EVICTED = "evicted"  # seconds to compute, and size
    DISPLACED = "displaced"  # an answer with no known cost
    PRUNED = "pruned"
    ASKED = "asked"


STALE = (Kind.OLD, Kind.VERSION, Kind.CHANGED, Kind.DAMAGED)
COMPUTED = (Kind.TRIAL, Kind.ALWAYS, Kind.PAYS, Kind.CHEAP, Kind.LARGE)
GROUPS = {
    "hits": (Kind.HIT,),
    "misses": (Kind.MISS,),
    "stale": STALE,
    "stored": (Kind.TOLD, Kind.TRIAL, Kind.ALWAYS, Kind.PAYS),
    "declined": (Kind.CHEAP, Kind.LARGE),
    "forgotten": (Kind.EVICTED, Kind.DISPLACED, Kind.PRUNED, Kind.ASKED),
}


class Event(NamedTuple):
    at: float
    name: str
    inputs: str
    kind: str
    first: float | str | None = None
    second: float | str | None = None

    @property
    def is_hit(self) -> bool:
        return self.kind == Kind.HIT


class Answer(NamedTuple):
    """A row of `answers`. `inputs` and `answer` are short spellings, for the working."""

    slot: bytes
    name: str
    inputs: str
    code: bytes
    answer: str
    version: bytes
    version_text: str
    stored: float
    expires: float | None
    seconds: float | None
    size: int
    hits: int = 0


class State(NamedTuple):
    """`floor` is the priority of the last answer evicted. `changes` counts those to keys."""

    entries: int
    bytes: int
    max_entries: int | None
    max_bytes: int
    floor: float
    changes: int

    @property
    def is_over(self) -> bool:
        return self.bytes > self.max_bytes or self.entries > (self.max_entries or self.entries)


class Total(NamedTuple):
    """The events of one kind for one function, with the sums of their numbers."""

    name: str
    kind: str
    events: int
    first: float
    second: float
