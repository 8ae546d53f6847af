"""What SQLite and MySQL declare about a column, and their drivers do not act on."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl
from sqlalchemy import Connection

from chalklearn.table.database.values import as_switch
from chalklearn.table.kinds import glance

_TEXT = re.compile("CHAR|CLOB|TEXT")  # SQLite's own rule for what is stored as text
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
_TINY, _TIMESTAMP, _DATE, _DATETIME, _BIT = 1, 7, 10, 12, 16  # MySQL's codes for types
_MOMENT = "%Y-%m-%d %H:%M:%S%.f"


def sqlite_types(connection: Connection, query: str) -> list[str]:
    """Each column's declared type. A view in memory is the only way to ask this of a query."""
    view = "chalklearn_columns"
    connection.exec_driver_sql(f"CREATE TEMP VIEW {view} AS {query}")
    return [row[2].upper() for row in connection.exec_driver_sql(f"PRAGMA temp.table_info({view})")]


def from_sqlite(
    columns: Sequence[pl.Series], types: Sequence[str]
) -> tuple[list[pl.Series], set[str]]:
    """The columns, and the names of those whose text is to be read as a file's would be.

    SQLite keeps dates as text. And a table with nothing but text is how it imports a CSV file.
    """
    is_imported = all(declared == "TEXT" for declared in types)
    typed, undeclared = [], set()
    for column, declared in zip(columns, types, strict=True):
        if column.dtype == pl.String:
            top = [cell for cell in glance(column) if cell]
            is_dated = bool(top) and all(map(_ISO_DATE.fullmatch, top))
            if is_imported or is_dated or not _TEXT.search(declared):
                undeclared.add(column.name)
            column = _moments(column) if is_dated else column
        typed.append(as_switch(column) if declared.startswith("BOOL") else column)
    return typed, undeclared


def _moments(text: pl.Series) -> pl.Series:
    """The quick way for times as programs write them. Other text is left to the general rules."""
    if not text.str.contains(":", literal=True).all():
        return text
    plain = text.str.replace("T", " ", literal=True).str.strip_suffix("Z")
    moments = plain.str.to_datetime(_MOMENT, time_unit="us", strict=False)
    return moments if moments.null_count() == text.null_count() else text


def from_mysql(column: pl.Series, description: Sequence[Any]) -> pl.Series:
    """BOOLEAN is TINYINT(1), BIT comes as bytes, and the date 0000-00-00, a gap, as text."""
    code, width = description[1], description[3]
    if code == _DATE and column.dtype == pl.String:
        return column.str.to_date("%Y-%m-%d", strict=False)
    if code in (_TIMESTAMP, _DATETIME) and column.dtype == pl.String:
        return column.str.to_datetime(_MOMENT, time_unit="us", strict=False)
    if code == _BIT and column.dtype == pl.Binary:
        column = column.bin.encode("hex").str.to_integer(base=16, dtype=pl.UInt64)
        column = column.cast(pl.Int64) if width == 1 else column
    return as_switch(column) if code in (_TINY, _BIT) and width == 1 else column
