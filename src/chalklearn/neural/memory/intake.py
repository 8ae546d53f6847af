"""Whatever a user passes as patterns or probes: arrays, lists, dicts, frames and text."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from chalklearn.language import ChalkError, Value, say
from chalklearn.neural.memory.bitmaps import read_bitmaps
from chalklearn.neural.memory.patterns import Item, Patterns, Shape, check_size, stacked
from chalklearn.table.intake import Array, as_source

FILE_NAME = re.compile(r"[^\n]*\w\.(txt|csv|tsv|xlsx?|ods|parquet|chalk)", re.IGNORECASE)
PIXEL_WORDS = ("1", "0", "-1", "+1")


class Probes(NamedTuple):
    """`layout` is the shape in which they came, and in which their answers go back."""

    patterns: Patterns
    layout: Shape


def as_patterns(given: Any) -> Patterns:
    return _read(given, None).patterns


def as_probes(given: Any, stored: Patterns) -> Probes:
    """A frame with the columns of the stored patterns may have them in any order."""
    probes, layout = _read(given, stored.shape)
    if stored.columns and set(probes.columns) == set(stored.columns):
        place = {name: index for index, name in enumerate(probes.columns)}
        rows = probes.rows[:, [place[name] for name in stored.columns]]
        probes = replace(probes, rows=rows, columns=stored.columns)
    return Probes(probes, layout)


def _read(given: Any, known: Shape | None) -> Probes:
    if isinstance(given, Patterns):
        return Probes(given, (len(given.rows), *given.shape))
    if isinstance(given, os.PathLike) or (
        isinstance(given, str) and len(given) < 1_000 and FILE_NAME.fullmatch(given)
    ):
        raise ChalkError("neural.memory_path", path=str(given))
    if isinstance(given, pl.LazyFrame) or nw.dependencies.is_into_dataframe(given):
        return _from_frame(given, known)
    if known and _is_lines(given) and len(given) == known[0] and len(known) == 2:
        given = given if any("\n" in line for line in given) else "\n".join(given)
    if isinstance(given, str):
        found = stacked(read_bitmaps(given, known), known)
        count = len(found.rows)
        return Probes(found, found.shape if count == 1 else (count, *found.shape))
    if isinstance(given, Mapping):
        items = [_entry(value, str(name), known, str(name)) for name, value in given.items()]
    elif isinstance(given, list | tuple) and not _is_regular(given):
        items = [_entry(value, str(number), known) for number, value in enumerate(given, 1)]
    else:
        return _from_array(_numbers(given), known)
    found = stacked(items, known)
    return Probes(found, (len(items), *found.shape))


def _is_lines(given: Any) -> bool:
    is_list = isinstance(given, list | tuple)
    return is_list and bool(given) and all(isinstance(line, str) for line in given)


def _is_regular(given: Sequence[Any]) -> bool:
    """Whether a list is a block of numbers, and not patterns to be read one by one."""
    if _is_lines(given) or any(map(_is_lines, given)):
        return False
    try:
        return len({np.shape(entry) for entry in given}) < 2
    except ValueError:
        return False


def _entry(value: Any, owner: str, known: Shape | None, name: str | None = None) -> Item:
    place = say("neural.memory_at_pattern", name=owner)
    if isinstance(value, str) or _is_lines(value):
        items = read_bitmaps(value if isinstance(value, str) else "\n".join(value), known, owner)
        if len(items) != 1:
            raise ChalkError("neural.memory_not_one", place=place, count=len(items))
        return items[0]._replace(name=name or items[0].name)
    numbers = _numbers(value)
    if numbers.ndim not in (1, 2):
        raise ChalkError("neural.memory_not_patterns", kind=type(value).__name__)
    check_size(1, numbers.size, are_probes=True)
    return Item(_signs(numbers[None], [owner])[0], place, name)


def _numbers(given: Any) -> Array:
    if isinstance(given, np.ma.MaskedArray):
        given = np.ma.filled(given.astype(float), np.nan)
    try:
        array = np.asarray(given)
    except ValueError:
        raise ChalkError("neural.memory_ragged_array") from None
    if not 1 <= array.ndim <= 3 or array.dtype.kind not in "biufOU":
        raise ChalkError("neural.memory_not_patterns", kind=type(given).__name__)
    if not array.size:
        raise ChalkError("neural.memory_nothing")
    return array


def _from_array(
    array: Array,
    known: Shape | None,
    names: Sequence[str] | None = None,
    columns: Sequence[str] = (),
) -> Probes:
    """Two dimensions are a pattern in each row, unless they are one probe of the memory's size."""
    layout = array.shape
    if array.ndim == 1 or (known and _is_one_probe(array, known, bool(columns))):
        array, names, columns = array[None], None, ()
    check_size(len(array), array[0].size, known is not None)
    labels = names or [str(number) for number in range(1, len(array) + 1)]
    items = [
        Item(pixels, say("neural.memory_at_pattern", name=label), label)
        for pixels, label in zip(_signs(array, labels, columns), labels, strict=True)
    ]
    return Probes(replace(stacked(items, known), columns=tuple(columns)), layout)


def _is_one_probe(array: Array, known: Shape, is_frame: bool) -> bool:
    """For a memory of bitmaps, a grid of the wrong size is best refused as one bitmap."""
    if array.ndim != 2 or array.shape[1] == math.prod(known):
        return False
    return array.size == math.prod(known) or (len(known) == 2 and not is_frame)


def _signs(array: Array, names: Sequence[str], columns: Sequence[str] = ()) -> Array:
    """A stack of patterns in ±1, 1/0 or true/false as ±1, with 0 for NaN, None or "?"."""
    cells = array.reshape(len(array), -1)
    values = cells if cells.dtype.kind in "biuf" else np.vectorize(_number, [float])(cells)

    def first(found: Array) -> dict[str, Value]:
        row, pixel = divmod(int(found.argmax()), cells.shape[1])
        place = say("neural.memory_at_pixel", name=names[row], pixel=pixel + 1)
        if columns:
            place = say("neural.memory_at_cell", row=row + 1, column=columns[pixel])
        return {"place": place, "value": str(cells[row, pixel]).removesuffix(".0")[:40]}

    on, zero, minus = values == 1, values == 0, values == -1
    if (strange := ~(on | zero | minus | np.isnan(values))).any():
        if columns:
            raise ChalkError("neural.memory_bad_cell", **first(strange))
        raise ChalkError("neural.memory_bad_value", **first(strange))
    if zero.any() and minus.any():
        raise ChalkError("neural.memory_zero_and_minus", **first(zero))
    return (on.astype(np.int8) - (zero | minus)).reshape(array.shape)


def _number(cell: Any) -> float:
    """Infinity, which no pixel is, for a cell that is not a number."""
    if cell is None or (isinstance(cell, str) and cell.strip() in ("?", "？")):
        return math.nan
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return math.inf


def _from_frame(frame: Any, known: Shape | None) -> Probes:
    """A row is a pattern. A column of text at either end, or a pandas index of text, names them."""
    source = as_source(frame)
    count, width = source.shape
    check_size(count, width - 1, known is not None)
    columns = source.names or [str(number) for number in range(1, width + 1)]
    index = list(frame.index) if nw.dependencies.is_pandas_dataframe(frame) else []
    names = index if _is_lines(index) else None
    places = list(range(width))
    for end in (0, width - 1) if width > 1 else ():
        if _has_names(column := source.column(end, columns[end])):
            names = [name or str(row) for row, name in enumerate(column.cast(pl.String), 1)]
            places.remove(end)
            break
    array = source.numbers(places)
    if array is None:
        array = np.column_stack([_cells(source.column(at, columns[at])) for at in places])
    return _from_array(array, known, names, [columns[at] for at in places])


def _has_names(column: pl.Series) -> bool:
    """Text that is mostly 1, 0 and −1 is a column of pixels with a slip in it."""
    if column.dtype == pl.String:
        return 2 * column.is_in(PIXEL_WORDS).sum() < column.count()
    return column.dtype in (pl.Categorical, pl.Enum)


def _cells(column: pl.Series) -> Array:
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64).to_numpy()
    return np.fromiter(column.to_list(), object)
