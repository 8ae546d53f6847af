"""Cells of any type as a column that Polars holds, or else an error that names the column."""

from collections.abc import Hashable
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from chalklearn.language import ChalkError
from chalklearn.table.kinds import parse_column
from chalklearn.table.spelling import label_value
from chalklearn.table.words import is_gap


def from_polars(cells: pl.Series, infer: bool) -> pl.Series:
    dtype = cells.dtype
    if dtype.is_nested() or isinstance(dtype, pl.Binary):
        raise ChalkError("table.unusable_column", name=cells.name, kind=str(dtype))
    if isinstance(dtype, pl.Object):
        return from_objects(cells.to_list(), cells.name, infer)
    if isinstance(dtype, pl.Int128 | pl.UInt128):  # which NumPy lacks
        return _from_digits(cells.cast(pl.String), infer)
    return cells


def from_array(cells: np.ndarray[Any, Any], name: str, infer: bool) -> pl.Series:
    kind = cells.dtype.kind
    if kind == "c":
        raise ChalkError("table.complex", name=name)
    if kind == "V" or cells.ndim != 1:
        raise ChalkError("table.unusable_column", name=name, kind="ndarray")
    if kind in "OT":
        return from_objects(cells.tolist(), name, infer)
    if kind in "US":
        text = pl.Series(name, np.strings.decode(cells) if kind == "S" else cells)
        return parse_column(text) if infer else text
    if kind in "Mm":
        return pl.Series(name, cells.astype(f"{kind}8[us]"))
    return pl.Series(name, cells.astype(np.float64) if cells.dtype == np.longdouble else cells)


def from_objects(cells: list[Any], name: str, infer: bool) -> pl.Series:
    """A value of no known sort, such as a tuple or an interval, is a category named as printed."""
    if set(map(type, cells)) <= {str, type(None)}:
        return pl.Series(name, cells, pl.String)
    cells = [_from_numpy(cell) if isinstance(cell, np.generic) else cell for cell in cells]
    cells = [None if is_gap(cell) else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}

    def all_are(kinds: Any) -> bool:
        return all(issubclass(kind, kinds) for kind in types)

    if types in ({bool}, {date}, {str}) or all_are(datetime) or all_are(timedelta):
        return pl.Series(name, cells)
    if types == {int} and all(abs(cell or 0) < 2**63 for cell in cells):
        return pl.Series(name, cells, pl.Int64)
    if types != {int} and all_are(Real | Decimal):
        return pl.Series(name, [None if c is None else float(c) for c in cells], pl.Float64)
    if unusable := set(filter(_is_unusable, types)):
        row, kind = next((i, type(c)) for i, c in enumerate(cells, 1) if type(c) in unusable)
        if issubclass(kind, complex):
            raise ChalkError("table.complex", name=name)
        raise ChalkError("table.unusable_cell", name=name, row=row, kind=kind.__name__)
    text = pl.Series(name, [None if c is None else label_value(c) for c in cells], pl.String)
    if types == {int}:
        return _from_digits(text, infer)
    if not all_are(str | Real | date):
        return text.cast(pl.Categorical)
    return parse_column(text) if infer else text


def _from_numpy(cell: np.generic) -> Any:
    """`item` alone would turn a time in nanoseconds into a count of them."""
    return (cell.astype(f"{kind}8[us]") if (kind := cell.dtype.kind) in "Mm" else cell).item()


def _is_unusable(kind: Any) -> bool:
    """Containers such as lists and arrays, and objects that print only their address."""
    is_nameless = kind.__repr__ is object.__repr__ and kind.__str__ is object.__str__
    return is_nameless or issubclass(kind, complex) or not issubclass(kind, Hashable)


def _from_digits(text: pl.Series, infer: bool) -> pl.Series:
    """Whole numbers beyond 64 bits are rounded as quantities, but keep every digit as codes."""
    whole = text.cast(pl.Int64, strict=False)
    if whole.null_count() == text.null_count():
        return whole
    return text.cast(pl.Float64) if infer else text
