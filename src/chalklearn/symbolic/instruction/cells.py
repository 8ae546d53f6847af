"""Single cells, as rules test them and a knowledge base keeps them."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from numbers import Real
from typing import TypeAlias

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, Number, Value
from chalklearn.table import dates, gaps, numbers
from chalklearn.table.kinds import Kind, data_row, parse_column
from chalklearn.table.spelling import label_value, spelling_key

Cell: TypeAlias = str | float | datetime
KINDS: dict[type, Kind] = {str: "categorical", float: "numeric", datetime: "date"}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,30})?")
_WHOLE = re.compile(r"(-?[0-9]+)\.0+")


def text_of(cell: Cell) -> str:
    """Exact: `cell_of` gives the cell back."""
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return label_value(cell)


def cell_of(text: str, kind: Kind) -> Cell:
    if kind == "categorical":
        return text
    return float(text) if kind == "numeric" else datetime.fromisoformat(text)


def key_of(cell: Cell) -> str:
    """Equal for `Yes` and `yes`, and for 3 and `3.0`."""
    return _word_key(cell) if isinstance(cell, str) else text_of(cell)


@lru_cache(maxsize=2**14)
def _word_key(text: str) -> str:
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else spelling_key(text)


def shown(cell: Cell | None, *apart: Cell | None) -> Value:
    """A number gets the digits that tell it from each of `apart`."""
    if isinstance(cell, float):
        if cell % 1 == 0 and abs(cell) < 2**53:
            return int(cell)
        return Number(cell, apart=tuple(x for x in apart if isinstance(x, float) and x != cell))
    return cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell


def misspelt(typed: str, known: Iterable[str]) -> str | None:
    """The known word that this one is probably a slip for. x1 is no slip for x2, and the first
    letter is seldom mistyped, so neither is height for weight.
    """
    letters = re.sub(r"\d", "", typed.casefold())
    others = {
        word.casefold(): word
        for word in known
        if word[:1].casefold() == typed[:1].casefold()
        and re.sub(r"\d", "", word.casefold()) != letters
    }
    return next((others[w] for w in get_close_matches(typed.casefold(), others, 1, 0.82)), None)


def plain_cells(name: str, values: Iterable[object]) -> list[Cell | None]:
    """Whatever Python objects a column holds, with text left as text."""
    cells = [v if type(v) is float and v == v else _plain(name, v) for v in values]
    for infinity in (math.inf, -math.inf):
        if infinity in cells:
            raise ChalkError("table.infinite", column=name, place=data_row(cells.index(infinity)))
    return cells


def _plain(name: str, value: object) -> Cell | None:
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic):
        value = float(str(value)) if isinstance(value, np.float32) else value.item()
    if isinstance(value, str):
        return None if (text := gaps.trim(value)) in gaps.ALWAYS else _encodable(name, text)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and abs(value) > 2**53:  # a code, which a float would change
        return str(value)
    if isinstance(value, Real | Decimal):
        return float(value) if value == value else None
    if isinstance(value, datetime):
        moment = value.astimezone(UTC) if value.tzinfo else value
        return datetime.combine(moment.date(), moment.time())
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, time | timedelta):
        return value.total_seconds() if isinstance(value, timedelta) else value.isoformat()
    raise ChalkError("table.unusable_column", name=name, kind=type(value).__name__)


def _encodable(name: str, text: str) -> str:
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise ChalkError("symbolic.told_not_text", name=name)
    return text


def is_plain_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text))


def is_word(cell: Cell | None) -> bool:
    """Text that is no number, no date, and no sign for a gap among them."""
    return isinstance(cell, str) and _is_word(cell)


@lru_cache(maxsize=2**14)
def _is_word(text: str) -> bool:
    return not (text in gaps.MARKERS or numbers.looks_numeric(text) or dates.looks_like_date(text))


def read_cells(name: str, cells: Sequence[Cell | None], kind: Kind | None) -> list[Cell | None]:
    """The cells as one kind: that given, or else the one that they would have in a file."""
    present = {KINDS[type(cell)] for cell in cells if cell is not None}
    if not present or (present == {kind} if kind else present in ({"numeric"}, {"date"})):
        return list(cells)
    texts = [None if cell is None else text_of(cell) for cell in cells]
    distinct = set(filter(None, texts))
    if kind == "categorical" or (kind is None and all(map(is_word, distinct))):
        return list(texts)
    if kind != "date" and all(map(is_plain_number, distinct)):
        return [None if text is None else float(text) for text in texts]
    return plain_cells(name, parse_column(pl.Series(name, texts, pl.String), kind))


def read_cell(name: str, value: object, kind: Kind | None = None) -> Cell | None:
    return read_cells(name, plain_cells(name, [value]), kind)[0]
