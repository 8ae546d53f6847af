"""A part of a table: where its rows are, so that any process that sees the file can read them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

import polars as pl

from chalklearn.language import ChalkError, Message, Value, say
from chalklearn.table.formats import reading

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Each(Protocol):
    """Like `map`, but perhaps on other machines, and showing the progress of a `task`."""

    def __call__(
        self, function: Callable[[Item], Answer], items: Sequence[Item], task: Message
    ) -> Iterator[Answer]: ...


@dataclass(frozen=True)
class File:
    """`label` names it in messages, and is None if it is the table's only file.

    `keys` are the columns that folders such as `year=2024` above it stand for.
    """

    path: Path
    size: int
    label: str | None = None
    keys: tuple[tuple[str, str | None], ...] = ()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong inside is put into words that name the file."""
        try:
            with reading(self.path):
                if self.path.stat().st_size != self.size:
                    raise ChalkError("table.parts_changed", path=str(self.path))
                yield
        except ChalkError as error:
            if self.label is None or "path" in error.message.values:
                raise
            raise ChalkError("table.parts_in", path=self.label, message=error.message) from error


@dataclass(frozen=True)
class Part:
    """It starts at the row that its file numbers `first`, and has `count` rows, data or not."""

    file: File
    first: int
    count: int

    def read(self) -> tuple[pl.DataFrame, pl.Series]:
        """The rows of data as they were written, and the number of each in the file."""
        with self.file.reading():
            cells, rows = self._read()
        keys = [(name, text) for name, text in self.file.keys if name not in cells.columns]
        return cells.with_columns(pl.lit(t, pl.String).alias(name) for name, t in keys), rows

    def place(self, column: str, row: int) -> Value:
        """Where a user finds a cell, given the number of its row."""
        place, label = self._place(column, row), self.file.label
        return place if label is None else say("table.parts_at", place=place, path=label)

    def _read(self) -> tuple[pl.DataFrame, pl.Series]:
        raise NotImplementedError

    def _place(self, column: str, row: int) -> Value:
        return say("table.at_row", row=row)
