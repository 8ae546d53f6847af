"""Whatever a user passes as a table, as either a matrix of numbers or a list of typed columns."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from chalklearn.language import ChalkError
from chalklearn.language.passwords import without_password
from chalklearn.table.kinds import parse_column
from chalklearn.table.spelling import as_text, label_value

Array: TypeAlias = np.ndarray[Any, Any]
MANY_CELLS = 1_000


@dataclass(frozen=True)
class Source:
    """A frame, a two-dimensional array, or a dict of columns by position; with or without `names`.

    `ordered` has the positions of categories with a rank, which only pandas can declare.
    """

    data: Any
    names: list[str] | None
    ordered: frozenset[int] = frozenset()
    _words: dict[int, tuple[pl.Series, Array] | None] = field(default_factory=dict, init=False)

    @property
    def shape(self) -> tuple[int, int]:
        data = self.data
        return (len(data[0]), len(data)) if isinstance(data, dict) else data.shape

    def numbers(self, positions: Sequence[int]) -> Array | None:
        """These columns as float64, if all hold plain numbers. A float64 array is not copied."""
        data = self.data
        if isinstance(data, dict):
            return None
        if list(positions) != list(range(self.shape[1])):
            data = data.iloc[:, positions] if is_pandas(data) else data[:, positions]
        if isinstance(data, np.ndarray):
            return np.asarray(data, np.float64) if data.dtype.kind in "iuf" else None
        if is_pandas(data):
            plain = all(dtype.kind in "iuf" for dtype in data.dtypes)
            return data.to_numpy(np.float64, na_value=np.nan) if plain else None
        plain = all(dtype.is_integer() or dtype.is_float() for dtype in data.dtypes)
        return data.cast(pl.Float64).to_numpy() if plain else None

    def column(self, position: int, name: str, infer: bool = False) -> pl.Series:
        """See `as_series`."""
        data = self.data
        if isinstance(data, dict):
            return as_series(data[position], name, infer)
        if found := self.words(position):
            return found[0].alias(name).gather(found[1])
        cells = data.iloc[:, position] if is_pandas(data) else data[:, position]
        return as_series(cells, name, infer)

    def words(self, position: int) -> tuple[pl.Series, Array] | None:
        """For a long pandas column of text or categories: its distinct words and then a gap, and
        which of them each row has. Each word is then converted only once.
        """
        if position not in self._words and is_pandas(self.data) and len(self.data) > MANY_CELLS:
            cells, self._words[position] = self.data.iloc[:, position], None
            if cells.dtype.name == "category":
                codes = [*range(len(cells.cat.categories)), -1]
                each = type(cells)(type(cells.array).from_codes(codes, dtype=cells.dtype))
                self._words[position] = as_series(each, ""), cells.cat.codes.to_numpy()
            elif cells.dtype.kind == "O":
                with suppress(TypeError):  # a cell that cannot be hashed is refused later
                    places, words = cells.factorize()
                    if all(type(word) is str for word in words):
                        self._words[position] = pl.Series([*words, None], dtype=pl.String), places
        return self._words.get(position)


def is_pandas(data: object) -> bool:
    return nw.dependencies.is_pandas_dataframe(data) or nw.dependencies.is_pandas_series(data)


def as_source(table: Any) -> Source:
    """Frames, dicts of columns, arrays, and lists of rows or of dicts."""
    if isinstance(table, Source):
        return table
    if isinstance(table, np.ma.MaskedArray):
        table = np.ma.filled(table.astype(float if table.dtype.kind in "iuf" else object), np.nan)
    if isinstance(table, np.ndarray) and table.ndim == 2 and table.dtype.kind == "f" and table.size:
        return Source(np.asarray(table), None)
    if isinstance(table, str | os.PathLike):
        raise ChalkError("table.path_for_table", path=without_password(str(table)))
    if isinstance(table, Iterator):  # such as a csv.DictReader
        table = list(table)
    if isinstance(table, list | tuple) and table and isinstance(table[0], Mapping):
        keys = dict.fromkeys(key for row in table for key in row)
        table = {key: [row.get(key) for row in table] for key in keys}
    if isinstance(table, Mapping) and not hasattr(table, "toarray"):  # some sparse arrays are dicts
        _check_lengths(list(table.values()))
        size = len(next(iter(table.values()), ()))
        if not size:
            raise ChalkError("table.nothing_to_use", rows=0, columns=len(table))
        return Source(dict(enumerate(table.values())), _names(map(str, table)))
    if not (isinstance(table, pl.DataFrame) or nw.dependencies.is_pandas_dataframe(table)):
        if isinstance(table, pl.LazyFrame):
            table = table.collect()
        elif nw.dependencies.is_into_dataframe(table):
            table = nw.from_native(table, eager_only=True).to_polars()
        else:
            return Source(_as_array(table), None)
    if not all(table.shape):
        raise ChalkError("table.nothing_to_use", rows=table.shape[0], columns=table.shape[1])
    ranked = [getattr(dtype, "ordered", False) for dtype in table.dtypes]
    return Source(table, _names(table.columns), frozenset(np.flatnonzero(ranked).tolist()))


def _names(labels: Iterable[Any]) -> list[str] | None:
    """Years are names as good as any, but 0, 1, 2, … are how pandas says that there are none."""
    labels = list(labels)
    names = [str(label) for label in labels]
    if len(set(names)) < len(names):
        raise ChalkError("table.same_name", name=Counter(names).most_common(1)[0][0])
    return None if labels == list(range(len(labels))) else names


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
        row = row.to_dict() if _names(row.index) else row.tolist()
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


def as_series(cells: Any, name: str, infer: bool = False) -> pl.Series:
    """One column as Polars holds it, with neither pandas nor pyarrow needed.

    Numbers may come mixed with text, or in an array of text. When a column is learned, `infer` lets
    the rules for a file decide what it holds. Later it stays text, for the schema to read.
    """
    if isinstance(cells, pl.Series):
        return cells.alias(name)
    if is_pandas(cells):
        if cells.dtype.name == "category":
            labels = as_text(as_series(cells.cat.categories.to_series(), name))
            codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
            return labels.cast(pl.Enum(labels.unique(maintain_order=True))).gather(codes)
        if cells.dtype.kind in "Mm":  # a time with a zone comes out in UTC
            cells = cells.to_numpy(f"{cells.dtype.kind}8[us]")
        elif cells.dtype.kind == "f" or (cells.dtype.kind in "iu" and not cells.hasnans):
            cells = cells.to_numpy()
        else:
            cells = cells.to_numpy(object, na_value=None)
    kind = cells.dtype.kind if isinstance(cells, np.ndarray) else "O"
    if kind in "US":
        text = pl.Series(name, cells.astype(str))
        return parse_column(text) if infer else text
    if kind == "O":
        return _from_objects(list(cells), name, infer)
    return pl.Series(name, cells.astype(f"{kind}8[us]") if kind in "Mm" else cells)


def _from_objects(cells: list[Any], name: str, infer: bool) -> pl.Series:
    if set(map(type, cells)) <= {str, type(None)}:
        return pl.Series(name, cells, pl.String)
    pandas = sys.modules.get("pandas")
    gaps = (None, pandas.NA, pandas.NaT) if pandas else (None,)
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    cells = [None if any(c is gap for gap in gaps) or c != c else c for c in cells]
    types = set(map(type, cells)) - {type(None)}

    def all_are(kinds: Any) -> bool:
        return all(issubclass(kind, kinds) for kind in types)

    if types in ({bool}, {date}, {str}) or all_are(datetime) or all_are(timedelta):
        return pl.Series(name, cells)
    if types == {int} and all(abs(cell or 0) < 2**63 for cell in cells):
        return pl.Series(name, cells, pl.Int64)
    if all_are(Real | Decimal):
        return pl.Series(name, [None if c is None else float(c) for c in cells], pl.Float64)
    text = pl.Series(name, [None if c is None else label_value(c) for c in cells], pl.String)
    if not all_are(str | Real | date):
        return text.cast(pl.Categorical)
    return parse_column(text) if infer else text
