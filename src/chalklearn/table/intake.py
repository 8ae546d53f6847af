"""Whatever a user passes as a table, as either a matrix of numbers or a list of typed columns."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from chalklearn.language import ChalkError
from chalklearn.language.passwords import without_password
from chalklearn.table.cells import from_array, from_objects, from_polars
from chalklearn.table.names import literal_name
from chalklearn.table.spelling import as_text
from chalklearn.table.words import Words, words_of

Array: TypeAlias = np.ndarray[Any, Any]
SHORT_ROWS, MANY_ROWS = 50, 20_000
PLAIN_TYPES = {pl.Float64, pl.Float32, pl.Int8, pl.Int16, pl.Int32, pl.Int64}
PLAIN_TYPES |= {pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64}
TEXT_TYPES = ("object", "str", "string")  # as pandas names them


@dataclass(frozen=True)
class Source:
    """A frame, a two-dimensional array, or a dict of columns by position; with or without `names`.

    `ordered` has the positions of categories with a rank, which Polars cannot declare.
    """

    data: Any
    names: list[str] | None
    ordered: frozenset[int] = frozenset()
    _words: dict[int, Words | None] = field(default_factory=dict, init=False)

    @property
    def shape(self) -> tuple[int, int]:
        data = self.data
        return (len(data[0]), len(data)) if isinstance(data, dict) else data.shape

    @cached_property
    def plain(self) -> list[bool]:
        """For each column, whether its type is one of plain numbers."""
        data = self.data
        if isinstance(data, pl.DataFrame):
            return [type(dtype) in PLAIN_TYPES for dtype in data.dtypes]
        if isinstance(data, dict | np.ndarray):
            return [isinstance(data, np.ndarray) and data.dtype.kind in "iuf"] * self.shape[1]
        return [dtype.kind in "iuf" for dtype in self._types]

    @cached_property
    def ranked(self) -> frozenset[int]:
        """`ordered`, with those that a pandas frame declares."""
        types = enumerate(self._types) if is_pandas(self.data) else ()
        return self.ordered | {j for j, dtype in types if getattr(dtype, "ordered", False)}

    @cached_property
    def _types(self) -> list[Any]:
        return self.data.dtypes.tolist()

    @cached_property
    def _grid(self) -> Array | None:
        """The cells of a short pandas frame, which takes longer to give them column by column."""
        is_short = is_pandas(self.data) and len(self.data) <= SHORT_ROWS
        return self.data.to_numpy(object) if is_short else None

    def numbers(self, positions: Sequence[int]) -> Array | None:
        """These columns as float64, if all hold plain numbers. A float64 array is not copied."""
        data, is_whole = self.data, list(positions) == list(range(self.shape[1]))
        if isinstance(data, np.ndarray):
            data = data if is_whole else data[:, positions]
            return np.asarray(data, np.float64) if data.dtype.kind in "iuf" else None
        if not all(map(self.plain.__getitem__, positions)):
            return None
        if isinstance(data, pl.DataFrame):
            if is_whole and len(data) > MANY_ROWS and set(data.dtypes) == {pl.Float64}:
                return data.to_numpy()
            matrix = np.empty((len(data), len(positions)), order="F")
            self.fill(matrix, range(len(positions)), positions)
            return matrix
        if not is_whole and self._grid is not None:
            with suppress(TypeError):  # pandas's own NA is no number
                return self._grid[:, positions].astype(np.float64)
        data = data if is_whole else data.take(positions, axis=1)
        return data.to_numpy(np.float64, na_value=np.nan)

    def fill(self, matrix: Array, places: Sequence[int], positions: Sequence[int]) -> None:
        """Writes columns of plain numbers into these `places` of a matrix."""
        data = self.data
        if isinstance(data, pl.DataFrame):
            columns = data.get_columns()
            for place, position in zip(places, positions, strict=True):
                matrix[:, place] = columns[position].to_numpy()
        elif len(data) > MANY_ROWS:  # with no copy of them all in between
            for place, position in zip(places, positions, strict=True):
                matrix[:, place : place + 1] = self.numbers([position])
        elif places:
            matrix[:, places] = self.numbers(positions)

    def starts_with_gap(self) -> Array:
        """For each column, whether it is of plain numbers and its first cell is missing."""
        found, plain = np.zeros((1, self.shape[1])), np.flatnonzero(self.plain).tolist()
        if plain and not isinstance(self.data, np.ndarray):
            Source(self.data.head(1), None).fill(found, plain, plain)
        return np.isnan(found[0])

    def column(self, position: int, name: str, infer: bool = False) -> pl.Series:
        """See `as_series`."""
        if is_pandas(self.data) and (found := self.words(position)):
            texts = as_series([*found.texts, None], name)
            texts = texts.cast(pl.Enum(found.texts)) if found.is_declared else texts
            return texts.gather(found.places)
        return as_series(self.cells(position), name, infer)

    def words(self, position: int) -> Words | None:
        """For a column that holds only text and gaps."""
        if position not in self._words:
            is_short = self._grid is not None and self._types[position].name in TEXT_TYPES
            cells = self._grid[:, position] if is_short else self.cells(position)  # type: ignore[index]
            self._words[position] = words_of(cells)
        return self._words[position]

    def cells(self, position: int) -> Any:
        """A column as the user's table has it."""
        data = self.data
        if isinstance(data, pl.DataFrame):
            return data.to_series(position)
        if isinstance(data, dict):
            return data[position]
        return data[:, position] if isinstance(data, np.ndarray) else data.iloc[:, position]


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
        for name, cells in table.items():
            if isinstance(cells, str) or not (isinstance(cells, Sized) and np.iterable(cells)):
                raise ChalkError("table.not_a_column", name=str(name))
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
    return Source(table, _names(table.columns))


def _names(labels: Iterable[Any]) -> list[str] | None:
    """Years are names as good as any, but 0, 1, 2, … are how pandas says that there are none."""
    labels = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    names = [literal_name(str(label)) for label in labels]
    if len(set(names)) < len(names):
        raise ChalkError("table.same_name", name=Counter(names).most_common(1)[0][0])
    return None if labels == list(range(len(labels))) else names


def _check_lengths(parts: Sequence[Sized]) -> None:
    if len(lengths := set(map(len, parts))) > 1:
        raise ChalkError("table.ragged", shortest=min(lengths), longest=max(lengths))


def _as_array(table: Any) -> Array:
    from sklearn.utils import check_array

    if isinstance(table, list | tuple):
        table = _from_rows(table)
    if isinstance(table, np.ndarray) and table.dtype.kind == "c":
        raise ChalkError("table.complex", name="X")
    return check_array(table, dtype=None, ensure_all_finite=False)


def _from_rows(table: Sequence[Any]) -> Array:
    """NumPy alone would make text of the 85 in ["sunny", 85], and look inside a cell's list."""
    rows = [row for row in table if isinstance(row, list | tuple) or getattr(row, "shape", None)]
    _check_lengths(rows)
    with suppress(ValueError):
        array = np.asarray(table)
        if array.ndim <= 2:
            return np.asarray(table, object) if array.dtype.kind in "US" else array
    if len(rows) < len(table):
        raise ChalkError("table.ragged", shortest=1, longest=len(rows[0]) if rows else 1)
    return np.stack([np.fromiter(row, object) for row in rows])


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
    try:
        if nw.dependencies.is_pandas_series(cells):
            cells = _from_pandas(cells, name)
        if isinstance(cells, pl.Series):
            return from_polars(cells.alias(name), infer)
        if isinstance(cells, np.ndarray):
            return from_array(cells, name, infer)
        return from_objects(list(cells), name, infer)
    except (ArithmeticError, UnicodeError, pl.exceptions.InvalidOperationError) as error:
        reason = str(error).partition("\n")[0]
        raise ChalkError("table.unconvertible", name=name, reason=reason) from error


def _from_pandas(cells: Any, name: str) -> Any:
    if cells.dtype.name == "category":
        labels = as_text(as_series(cells.cat.categories.to_series(), name))
        codes = pl.Series(cells.cat.codes.to_numpy()).replace(-1, None)
        return labels.cast(pl.Enum(labels.unique(maintain_order=True))).gather(codes)
    if cells.dtype.kind in "Mm":  # a time with a zone comes out in UTC
        return cells.to_numpy(f"{cells.dtype.kind}8[us]")
    if cells.dtype.kind == "f" or (cells.dtype.kind in "iu" and not cells.hasnans):
        return cells.to_numpy()
    return cells.to_numpy(object, na_value=None)
