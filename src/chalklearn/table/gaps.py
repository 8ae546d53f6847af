"""Which cells are missing."""

import re
from collections.abc import Sequence

import polars as pl

ALWAYS = ("", "?", "？", "#N/A")

# "NA" may be North America and "None" a level of pain, so these count only among numbers or dates.
_WORDS = ("na", "n/a", "n.a.", "nan", "NaN", "NaT", "null", "none", "nil", "missing", "<na>", "\\N")
_SIGNS = ("-", "--", "---", "–", "—", "——", "－", "/", ".", "..", "...", "…")
_CHINESE = ("无", "空", "缺", "缺失", "暂无", "未知")
FORMULA_ERRORS = frozenset({"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})
MARKERS = FORMULA_ERRORS.union(
    _SIGNS, _CHINESE, *((word, word.upper(), word.title()) for word in _WORDS)
)
# A ruled line, as under the names in Markdown. `--`, `-+` and `+++` may be ratings.
RULE = re.compile(r"(?:\+?(?:---|===)|:-[-:]|--:)[-=:+ ]*")

# White space, and the invisible characters that come with text pasted from a web page.
PADDING = " \t\r\n\v\f\0\xa0\u2002\u2003\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def trim(cell: str) -> str:
    return cell.strip(PADDING)


def trimmed(text: pl.Series) -> pl.Series:
    return text.str.strip_chars(PADDING)


def is_untidy(text: pl.Series) -> bool:
    """Whether `tidy` has anything to do."""
    always = "|".join(map(re.escape, ALWAYS))
    return text.str.contains(f"^[{PADDING}]|[{PADDING}]$|^({always})$").any()


def tidy(text: pl.Series, missing: Sequence[str] = ()) -> pl.Series:
    """The cells trimmed, and null where they are missing whatever the column's kind."""
    cell = pl.first().str.strip_chars(PADDING)
    return text.to_frame().select(pl.when(~cell.is_in([*ALWAYS, *missing])).then(cell)).to_series()


def without_markers(cells: pl.Series) -> tuple[pl.Series, list[str]]:
    """The cells with `NA` and the like made null, and the markers that were met."""
    marked = cells.is_in(list(MARKERS))
    if not marked.any():
        return cells, []
    return cells.set(marked.fill_null(False), None), sorted(cells.filter(marked).unique())
