"""Whatever a user passes as a table, as either a matrix of numbers or a list of typed columns."""

import sys
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from chalklearn.language import ChalkError
from chalklearn.table.kinds import parse_column
from chalklearn.table.spelling import as_text

Array: TypeAlias = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Source:
    """A frame or a two-dimensional array. `names` is None unless its columns are named by text."""

    data: Any
    names: list[str] | None

    @property
    def shape(self) -> tuple[int, int]:
        return self.data.shape

    def numbers(self, positions: Sequence[int]) -> Array | None:
        """These columns as float64, if all hold plain numbers. A float64 array is not copied."""
        data = self.data
        if list(positions) != list(range(self.shape[1])):
            data = data.iloc[:, positions] if is_pandas(data) else data[:, positions]
        if isinstance(data, np.ndarray):
            return np.asarray(data, np.float64) if data.dtype.kind in "iuf" else None
        if is_pandas(data):
            plain = all(dtype.kind in "iuf" for dtype in data.dtypes)
            return data.to_numpy(np.float64, na_value=np.nan) if plain else None
        plain = all(dtype.is_integer() or dtype.is_float() for dtype in data.dtypes)
        return np.asarray(data.to_numpy(), np.float64) if plain else None

    def column(self, position: int, name: str) -> pl.Series:
        data = self.data
        return as_series(data.iloc[:, position] if is_pandas(data) else data[:, position], name)

    def pick(self, rows: Array, names: Sequence[str]) -> Any:
        """Part of a named frame, as a frame of the same kind."""
        part = self.data[list(names)]
        if len(rows) == len(part):
            return part
        return part.iloc[rows] if is_pandas(part) else part[rows]

    def is_ordered(self, position: int) -> bool:
        """Only pandas can say that categories have a rank, and not just a listed order."""
        dtype = self.data.dtypes.iloc[position] if is_pandas(self.data) else None
        return bool(getattr(dtype, "ordered", False))


def is_pandas(data: object) -> bool:
    return nw.dependencies.is_pandas_dataframe(data) or nw.dependencies.is_pandas_series(data)


def as_source(table: Any) -> Source:
    """Frames, dicts of columns, arrays, and lists of rows or of dicts."""
    if isinstance(table, np.ndarray) and table.ndim == 2 and table.dtype.kind == "f" and table.size:
        return Source(np.asarray(table), None)
    if isinstance(table, list | tuple) and table and isinstance(table[0], Mapping):
        keys = dict.fromkeys(key for row in table for key in row)
        table = {key: [row.get(key) for row in table] for key in keys}
    if isinstance(table, Mapping) and not hasattr(table, "toarray"):  # some sparse arrays are dicts
        columns = [as_series(cells, str(name)) for name, cells in table.items()]
        _check_lengths(columns)
        table = pl.DataFrame(columns)
    if not (isinstance(table, pl.DataFrame) or nw.dependencies.is_pandas_dataframe(table)):
        if isinstance(table, pl.LazyFrame):
            table = table.collect()
        elif nw.dependencies.is_into_dataframe(table):
            table = nw.from_native(table, eager_only=True).to_polars()
        else:
            return Source(_as_array(table), None)
    names = list(table.columns)
    if not all(table.shape):
        raise ChalkError("table.nothing_to_use", rows=table.shape[0], columns=table.shape[1])
    if len(set(names)) < len(names):
        raise ChalkError("table.same_name", name=str(max(names, key=names.count)))
    return Source(table, names if all(isinstance(name, str) for name in names) else None)


def _check_lengths(parts: Sequence[Sized]) -> None:
    if len(lengths := set(map(len, parts))) > 1:
        raise ChalkError("table.ragged", shortest=min(lengths), longest=max(lengths))


def _as_array(table: Any) -> Array:
    from sklearn.utils import check_array

    if isinstance(table, list | tuple):
        _check_lengths([row for row in table if isinstance(row, list | tuple)])
        array = np.asarray(table)
        # NumPy would turn the numbers in ["sunny", 85] into text.
        table = np.asarray(table, object) if array.dtype.kind in "US" else array
    return check_array(table, dtype=None, ensure_all_finite=False)


def as_one_row(row: Any) -> Source:
    """A table of one row, from such a table or from a dict, a Series or a flat sequence."""
    if nw.dependencies.is_pandas_series(row):
        row = row.to_dict() if all(isinstance(name, str) for name in row.index) else row.tolist()
    if isinstance(row, Mapping):
        row = [row]
    elif isinstance(row, np.ndarray):
        row = np.atleast_2d(row)
    elif isinstance(row, list | tuple) and not any(isinstance(x, list | tuple | dict) for x in row):
        row = [row]
    source = as_source(row)
    if source.shape[0] != 1:
        raise ChalkError("table.one_row", rows=source.shape[0])
    return source


def as_series(cells: Any, name: str) -> pl.Series:
    """One column as Polars holds it, with neither pandas nor pyarrow needed."""
    if isinstance(cells, pl.Series):
        return cells.alias(name)
    if is_pandas(cells):
        if cells.dtype.name == "category":
            labels = as_text(as_series(cells.cat.categories.to_series(), name))
            codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
            return labels.cast(pl.Enum(labels)).gather(codes)
        if cells.dtype.kind == "M":
            return pl.Series(name, cells.dt.tz_localize(None).to_numpy("datetime64[us]"))
        if cells.dtype.kind in "iuf" and not (cells.dtype.kind != "f" and cells.hasnans):
            return pl.Series(name, cells.to_numpy())
        cells = cells.to_numpy(object, na_value=None)
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "US":
        # An array of text has no other way to hold a column of numbers.
        return parse_column(pl.Series(name, cells.astype(str)))
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
        return pl.Series(name, cells.astype("datetime64[us]"))
    if isinstance(cells, np.ndarray) and cells.dtype.kind != "O":
        return pl.Series(name, cells)
    return _from_objects(list(cells), name)


def _from_objects(cells: list[Any], name: str) -> pl.Series:
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return pl.Series(name, cells, pl.String)
    pandas = sys.modules.get("pandas")
    gaps = (None, pandas.NA, pandas.NaT) if pandas else (None,)
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    cells = [None if any(c is gap for gap in gaps) or c != c else c for c in cells]
    types = set(map(type, cells)) - {type(None)}
    if types in ({bool}, {date}) or all(issubclass(kind, datetime) for kind in types):
        return pl.Series(name, cells)
    if types == {int} and all(abs(cell or 0) < 2**63 for cell in cells):
        return pl.Series(name, cells, pl.Int64)
    if all(issubclass(kind, Real | Decimal) for kind in types):
        return pl.Series(
            name, [None if cell is None else float(cell) for cell in cells], pl.Float64
        )
    text = pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)
    # Numbers or dates mixed with text follow the rules for a file: "?" is a gap, "12 kg" an error.
    mixed = types != {str} and all(issubclass(kind, str | Real | date) for kind in types)
    return parse_column(text) if mixed else text.cast(pl.Categorical) if types - {str} else text
