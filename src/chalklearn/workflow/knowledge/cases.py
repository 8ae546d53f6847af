"""The remembered cases: storing them, finding one by its cells, and all of them as a table."""

import json
from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

import polars as pl

from chalklearn.symbolic.instruction.cells import Cell, cell_of, key_of, text_of
from chalklearn.symbolic.instruction.examples import Examples
from chalklearn.symbolic.instruction.rules import Row
from chalklearn.table import gaps
from chalklearn.table.kinds import Kind
from chalklearn.workflow.knowledge.store import State, Store, to_json

ENOUGH_FOR_COLUMNS = 10  # cases, after which no more columns are expected
RECALLED = 5  # of the cases with the same cells, the latest so many are shown


class Case(NamedTuple):
    place: int | None  # its row in the table that it came from
    row: Row
    answer: Cell


class Recalled(NamedTuple):
    """The cases with the cells of a row. `answers` counts those that came with the latest."""

    number: int
    answers: dict[Cell, int]
    latest: list[tuple[int, Cell]]


def _texts(row: Row) -> dict[str, str]:
    return {name: text_of(row[name]) for name in sorted(row)}


def _key(content: str) -> bytes:
    return blake2b(content.encode(), digest_size=16).digest()


def _keyed(
    texts: Mapping[str, str], identifiers: Collection[str]
) -> tuple[str, bytes, bytes | None]:
    """The short key leaves out the identifiers, for a row that is asked without them."""
    content = to_json(texts)
    short = {name: text for name, text in texts.items() if name not in identifiers}
    return content, _key(content), _key(to_json(short)) if identifiers and short else None


def add_cases(store: Store, origin: int, cases: Iterable[Case]) -> range:
    """Their numbers."""
    state = store.state
    added = store.connection.executemany(
        "INSERT INTO knowledge (kind, origin, place, answer, content, key, short_key)"
        " VALUES ('case', ?, ?, ?, ?, ?, ?)",
        (
            (origin, place, text_of(answer), *_keyed(_texts(row), state.identifiers))
            for place, row, answer in cases
        ),
    ).rowcount
    state.cases += added
    state.unindexed += added
    state.unlearned += added
    last = store.last_number()
    return range(last - added + 1, last + 1)


def count_repeats(store: Store, numbers: range) -> int:
    """How many of these cases have the cells of an earlier one."""
    query = (
        "SELECT count(*) FROM knowledge new WHERE number >= ? AND EXISTS"
        " (SELECT 1 FROM knowledge WHERE key = new.key AND origin < new.origin)"
    )
    return int(store.one(query, numbers.start)[0])


def recall(store: Store, row: Row) -> Recalled | None:
    state = store.state
    is_short = state.identifiers and not any(name in row for name in state.identifiers)
    match, key = "short_key = ?" if is_short else "key = ?", _key(to_json(_texts(row)))
    latest = store.all(
        f"SELECT origin, number, answer FROM knowledge WHERE {match} ORDER BY origin DESC LIMIT ?",
        *(key, RECALLED),
    )
    if not latest:
        return None
    counts = store.all(
        f"SELECT count(*), max(number), answer FROM knowledge WHERE {match} AND origin = ?"
        " GROUP BY answer",
        *(key, latest[0][0]),
    )
    counts.sort(reverse=True)
    kind = state.columns[state.target]
    answers = {cell_of(answer, kind): count for count, _, answer in counts}
    return Recalled(counts[0][1], answers, [(n, cell_of(a, kind)) for _, n, a in latest])


def row_of(content: str, state: State) -> dict[str, Cell]:
    texts = json.loads(content)
    return {
        name: cell_of(texts[name], kind) for name, kind in state.columns.items() if name in texts
    }


def restate(store: Store, recast: str | None = None) -> set[str]:
    """Makes keys and words agree with the cases and their kinds. Returns the columns in use.

    `recast` is a column whose kind has just changed, so that its 2.50 may now be 2.5.
    """
    state, words, present, changed = store.state, set[tuple[str, str]](), set[str](), []
    query = "SELECT number, answer, content, key, short_key FROM knowledge WHERE kind = 'case'"
    for number, answer, *keyed in store.connection.execute(query):
        texts = {
            name: text
            for name, text in json.loads(keyed[0]).items()
            if text not in gaps.MARKERS or state.columns[name] == "categorical"
        }
        texts[state.target] = answer
        if recast is not None and recast in texts:
            texts[recast] = text_of(cell_of(texts[recast], state.columns[recast]))
        now = texts.pop(state.target), *_keyed(texts, state.identifiers)
        if now != (answer, *keyed):
            changed.append((*now, number))
        texts[state.target] = now[0]
        present.update(texts)
        words.update(pair for pair in texts.items() if state.columns[pair[0]] == "categorical")
    update = "UPDATE knowledge SET answer = ?, content = ?, key = ?, short_key = ? WHERE number = ?"
    store.connection.executemany(update, changed)
    store.all("DELETE FROM words")
    entries = ((name, key_of(word), word) for name, word in sorted(words))
    store.connection.executemany("INSERT OR IGNORE INTO words VALUES (?, ?, ?)", entries)
    state.epoch += 1
    return present


class Cases:
    """The cases as a table. It reads from the file only those that it does not yet have."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._epoch, self._table, self._numbers = -1, pl.DataFrame(), pl.Series(dtype=pl.Int64)

    def table(self, store: Store) -> pl.DataFrame:
        return self.examples(store).table

    def examples(self, store: Store) -> Examples:
        state = store.state
        if self._epoch != state.epoch:
            self.forget()
            self._epoch = state.epoch
        query = "SELECT number, content, answer FROM knowledge WHERE kind = 'case' AND number > ?"
        if new := store.all(query + " ORDER BY number", self._numbers.max() or 0):
            numbers, contents, answers = zip(*new, strict=True)
            fields = pl.Struct(dict.fromkeys(state.columns, pl.String))
            texts = pl.Series(contents).str.json_decode(fields).struct.unnest()
            columns = texts.to_dict() | {state.target: pl.Series(answers)}
            part = pl.DataFrame(
                {name: _typed(columns[name], kind) for name, kind in state.columns.items()}
            )
            self._table = pl.concat([self._table, part], how="diagonal", rechunk=True)
            self._numbers = pl.concat([self._numbers, pl.Series(numbers)], rechunk=True)
        is_whole = state.has_seen_table or state.cases >= ENOUGH_FOR_COLUMNS
        return Examples(state.target, self._table, self._numbers, is_whole, state.leeway)


def _typed(texts: pl.Series, kind: Kind) -> pl.Series:
    if kind == "date":
        return pl.Series([text and cell_of(text, kind) for text in texts], dtype=pl.Datetime("us"))
    return texts.cast(pl.Float64) if kind == "numeric" else texts
