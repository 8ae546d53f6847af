"""The knowledge base's file. docs/learning-system.md describes the format."""

import json
import sqlite3
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

from chalklearn.language import say
from chalklearn.symbolic.database import Layout
from chalklearn.table.kinds import Kind
from chalklearn.workflow.screening import Task

FORMAT_1 = (
    "CREATE TABLE state (json TEXT NOT NULL)",
    "CREATE TABLE words (name TEXT, key TEXT, spelling TEXT NOT NULL, PRIMARY KEY (name, key))"
    " WITHOUT ROWID",
    "CREATE TABLE origins (origin INTEGER PRIMARY KEY AUTOINCREMENT, verb TEXT NOT NULL,"
    " source TEXT, detail TEXT, time TEXT NOT NULL)",
    "CREATE TABLE knowledge (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL,"
    " origin INTEGER NOT NULL, place INTEGER, content TEXT NOT NULL, answer TEXT,"
    " key BLOB, short_key BLOB, covered INTEGER, errors REAL,"
    " hits INTEGER NOT NULL DEFAULT 0, misses INTEGER NOT NULL DEFAULT 0,"
    " is_retracted INTEGER NOT NULL DEFAULT 0)",
    "CREATE INDEX by_kind ON knowledge (kind)",
    "CREATE INDEX by_key ON knowledge (key, origin, answer) WHERE key IS NOT NULL",
    "CREATE INDEX by_short_key ON knowledge (short_key, origin, answer)"
    " WHERE short_key IS NOT NULL",
    "CREATE TABLE trials (number INTEGER PRIMARY KEY, source TEXT NOT NULL, used INTEGER,"
    " is_right INTEGER NOT NULL, error REAL)",
)
LAYOUT = Layout(say("workflow.kb_file"), int.from_bytes(b"CHKB"), [FORMAT_1])

Verb: TypeAlias = Literal[
    "observe", "feedback", "tell", "derive", "induce", "analogize", "discover"
]


@dataclass
class State:
    """What the file knows of itself. A field that is added must have a default.

    `columns` are those that a case has, with the target. Cases up to the number `indexed` serve
    for analogy; `identifiers`, `is_quantity` and `leeway` were settled on those. `epoch` counts
    the times that stored cases were changed or removed.
    """

    target: str
    task: Task | None = None
    categorical: list[str] = field(default_factory=list)
    columns: dict[str, Kind] = field(default_factory=dict)
    answer_type: Literal["text", "truth", "number"] | None = None
    has_seen_table: bool = False
    cases: int = 0
    epoch: int = 0
    indexed: int = 0
    unindexed: int = 0
    identifiers: list[str] = field(default_factory=list)
    is_quantity: bool = False
    leeway: float = 0.0
    learned_from: int = 0
    unlearned: int = 0


class Store:
    """One transaction on the file. A writer changes `state`, and ends with `save_state`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        (self._stored,) = self.one("SELECT json FROM state")
        self.state = State(**json.loads(self._stored))

    @staticmethod
    def is_new(connection: sqlite3.Connection) -> bool:
        return not connection.execute("SELECT 1 FROM state").fetchone()

    @classmethod
    def start(cls, connection: sqlite3.Connection, target: str) -> None:
        if cls.is_new(connection):
            connection.execute("INSERT INTO state VALUES (?)", [to_json(asdict(State(target)))])

    def all(self, query: str, *values: Any) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def one(self, query: str, *values: Any) -> Any:
        return next(iter(self.all(query, *values)), None)

    def save_state(self) -> None:
        if (text := to_json(vars(self.state))) != self._stored:
            self.all("UPDATE state SET json = ?", text)

    def new_origin(self, verb: Verb, source: str | None = None, detail: str | None = None) -> int:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        query = "INSERT INTO origins (verb, source, detail, time) VALUES (?, ?, ?, ?)"
        texts = map(storable, (source, detail))
        return self.connection.execute(query, (verb, *texts, time)).lastrowid or 0

    def add(self, kind: str, origin: int, content: str) -> int:
        """The number of the new piece."""
        query = "INSERT INTO knowledge (kind, origin, content) VALUES (?, ?, ?)"
        return self.connection.execute(query, (kind, origin, content)).lastrowid or 0

    def find(self, kind: str, content: str) -> int | None:
        found = self.one(
            "SELECT number FROM knowledge WHERE kind = ? AND content = ?", kind, content
        )
        return found[0] if found else None

    def last_number(self) -> int:
        return int(self.one("SELECT coalesce(max(number), 0) FROM knowledge")[0])


def storable(name: object) -> str | None:
    """A source may be given as a path or a year, and a file's name may not be valid text."""
    return None if name is None else str(name).encode(errors="replace").decode()


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
