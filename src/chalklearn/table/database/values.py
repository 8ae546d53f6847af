"""The objects that a driver returns, as columns."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import polars as pl

from chalklearn.table.numbers import cast_numbers
from chalklearn.table.spelling import as_text, label_value

_PLAIN: dict[type, pl.DataType] = {
    **{str: pl.String(), float: pl.Float64(), bool: pl.Boolean()},
    **{date: pl.Date(), bytes: pl.Binary()},
}
_BYTES = {bytes, bytearray, memoryview}


def as_column(cells: Sequence[Any]) -> pl.Series:
    """Some rows of a column. SQLite lets one column hold cells of any types: they become text."""
    types = set(map(type, cells)) - {NoneType}
    if not types:
        return pl.Series(values=cells)
    if len(types) == 1 and (dtype := _PLAIN.get(next(iter(types)))):
        return pl.Series(values=cells, dtype=dtype)
    if types == {int}:
        whole = pl.Series(values=cells, dtype=pl.Int64, strict=False)
        return whole if whole.null_count() == cells.count(None) else _texts(cells)
    if types == {int, float}:
        return pl.Series(values=cells, dtype=pl.Float64, strict=False)
    if types == {Decimal}:
        return _decimals(cells)
    if types == {datetime}:
        return _moments(cells)
    if types == {timedelta}:
        return pl.Series(values=[None if c is None else c.total_seconds() for c in cells])
    if types <= _BYTES:
        return as_column([None if cell is None else bytes(cell) for cell in cells])
    return _texts(cells)


def joined(parts: Sequence[pl.Series]) -> pl.Series:
    """The whole column, of a type that holds all of its parts."""
    types = {part.dtype for part in parts} - {pl.Null()}
    if types == {pl.Int64(), pl.Float64()}:
        return pl.concat([part.cast(pl.Float64) for part in parts], rechunk=True)
    if len(types) == 1:
        return pl.concat([part.cast(next(iter(types))) for part in parts], rechunk=True)
    return pl.concat([as_text(printable(part)) for part in parts], rechunk=True)


def size(column: pl.Series) -> int:
    """Its bytes. Polars leaves out of its estimate the 16 with which it finds each text."""
    return int(column.estimated_size()) + 16 * len(column) * (
        column.dtype in (pl.String, pl.Binary)
    )


def printable(column: pl.Series) -> pl.Series:
    """Bytes in hexadecimal, and anything else as it is."""
    return column.bin.encode("hex") if column.dtype == pl.Binary else column


def as_switch(column: pl.Series) -> pl.Series:
    """True and false, for a database that declares them but stores 1 and 0."""
    is_binary = column.dtype == pl.Int64 and column.is_between(0, 1).all()
    return column.cast(pl.Boolean) if is_binary else column


def _decimals(cells: Sequence[Decimal | None]) -> pl.Series:
    """Whole numbers too long for 64 bits stay text, as a float would lose their last digits."""
    text = pl.Series(values=[None if cell is None else str(cell) for cell in cells])
    numbers = cast_numbers(text)
    is_long = numbers.dtype != pl.Int64 and text.str.contains(r"^-?\d+$").all()
    return text if is_long else numbers


def _moments(cells: Sequence[datetime | None]) -> pl.Series:
    """A time with a zone is moved to UTC."""
    if next(filter(None, cells)).tzinfo:
        cells = [cell and cell.astimezone(UTC).replace(tzinfo=None) for cell in cells]
    return pl.Series(values=cells, dtype=pl.Datetime("us"))


def _texts(cells: Sequence[Any]) -> pl.Series:
    return pl.Series(values=[None if c is None else _text(c) for c in cells], dtype=pl.String)


def _text(cell: Any) -> str:
    if isinstance(cell, dict | list | bool):  # JSON, and arrays
        return json.dumps(cell, ensure_ascii=False, default=str)
    return bytes(cell).hex() if type(cell) in _BYTES else label_value(cell)
