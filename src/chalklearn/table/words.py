"""A column of text as its distinct words, and which of them each row has.

Each word is then looked at once, as a Python string. A call into Polars or pandas costs as much as
a few hundred cells do, so a short column makes none.
"""

import sys
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import polars as pl

FEW_CELLS = 500


class Words(NamedTuple):
    """A gap's place is -1. `is_declared` says that the column's type lists the texts, in order."""

    texts: list[str]
    places: np.ndarray[Any, Any]
    is_declared: bool = False

    def counts(self) -> dict[str, int]:
        counts = np.bincount(np.add(self.places, 1, dtype=np.intp), minlength=len(self.texts) + 1)
        return dict(zip(self.texts, counts[1:].tolist(), strict=True))


def words_of(cells: Any) -> Words | None:
    """For a Series or an array that holds only text and gaps."""
    if isinstance(cells, pl.Series):
        return _from_polars(cells)
    dtype: Any = getattr(cells, "dtype", None)
    if getattr(dtype, "kind", None) != "O" or cells.ndim != 1:
        return None
    if dtype.name == "category":
        texts = dtype.categories.tolist()
        return Words(texts, cells.array.codes, True) if _are_texts(texts) else None
    with suppress(TypeError):  # a cell that cannot be hashed is refused later
        if len(cells) <= FEW_CELLS:
            return _from_list(cells.tolist())
        if getattr(dtype, "storage", "python") != "python":  # Arrow's strings are no objects
            places, found = cells.factorize()
            return Words(found.tolist(), places) if _are_texts(found) else None
        return _from_objects(np.asarray(getattr(cells, "array", cells)))
    return None


def is_gap(cell: Any) -> bool:
    """None, NaN, NaT, a masked cell, or pandas's NA."""
    if isinstance(cell, (float, datetime, np.generic)):
        return bool(cell != cell)
    if isinstance(cell, Decimal):
        return cell.is_nan()
    pandas = sys.modules.get("pandas")
    return cell is None or cell is np.ma.masked or (pandas is not None and cell is pandas.NA)


def _are_texts(cells: Any) -> bool:
    return all(type(cell) is str for cell in cells)


def _from_list(cells: list[Any]) -> Words | None:
    place, texts = dict.fromkeys(cells, -1), list[str]()
    for cell in place:
        if type(cell) is str:
            place[cell] = len(texts)
            texts.append(cell)
        elif not is_gap(cell):
            return None
    return Words(texts, np.fromiter(map(place.__getitem__, cells), np.intp, len(cells)))


def _from_objects(cells: np.ndarray[Any, Any]) -> Words | None:
    """A reader makes few strings and repeats them, and their addresses are the quicker to tell
    apart. The bytes of an array of objects are those addresses.
    """
    pandas = sys.modules.get("pandas")
    if pandas is None or len(set(map(id, cells[:FEW_CELLS]))) > FEW_CELLS * 0.9:
        return _from_list(cells.tolist())
    places, addresses = pandas.factorize(np.frombuffer(cells.tobytes(), np.intp))
    rows = np.empty(len(addresses), np.intp)
    rows[places] = np.arange(len(cells))
    found = _from_list(cells[rows].tolist())
    if found and len(found.texts) < len(rows):
        places = found.places.take(places)
    return found and Words(found.texts, places)


def _from_polars(cells: pl.Series) -> Words | None:
    dtype = cells.dtype
    if isinstance(dtype, pl.Enum):
        return Words(dtype.categories.to_list(), _places(cells), True)
    if not isinstance(dtype, pl.String | pl.Categorical):
        return None
    if len(cells) <= FEW_CELLS:
        return _from_list(cells.to_list())
    found = cells.alias("text").unique().drop_nulls()
    if dtype == pl.String:
        return Words(found.to_list(), _places(cells.alias("text").cast(pl.Enum(found))))
    codes = _places(found)  # those of a Categorical are shared by the whole process
    place = np.full(int(codes.max(initial=0)) + 2, -1)
    place[codes] = np.arange(len(codes))
    return Words(found.to_list(), place.take(_places(cells)))


def _places(cells: pl.Series) -> np.ndarray[Any, Any]:
    codes = cells.alias("text").to_physical()
    return (codes.cast(pl.Int64).fill_null(-1) if codes.has_nulls() else codes).to_numpy()
