"""The rows under a header, less what is not data: empty rows and columns, footnotes, totals."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.table import gaps
from chalklearn.table.header import Header, check_unique
from chalklearn.table.kinds import survey
from chalklearn.table.numbers import looks_numeric
from chalklearn.table.source import Log, at_cell

_ROW = "row"
_FOOTNOTE = re.compile(
    r"(?i)(notes?|sources?|remarks?|注|备注|说明|(数据|资料)?来源|(制表|填表|审核)人?)\s*\d*[:：]"
    r"|[*#]\s|```"
)
_SUMS = (
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "合计",
    "总计",
    "小计",
    "总和",
    "汇总",
)
_MEANS = ("average", "mean", "平均", "平均值", "平均分", "均值")


@dataclass(frozen=True)
class Body:
    """Named columns, with the number in the file of each row and of each column."""

    frame: pl.DataFrame
    rows: pl.Series
    positions: dict[str, int]

    def place(self, column: str, index: int) -> Value:
        return at_cell(self.rows[index], self.positions[column])


def text_grid(columns: Iterable[Iterable[str]]) -> pl.DataFrame:
    """Columns of text under their numbers, as `find_body` takes them."""
    return pl.DataFrame(
        [
            pl.Series(str(position), [cell or None for cell in cells], dtype=pl.String)
            for position, cells in enumerate(columns, 1)
        ]
    )


def find_body(grid: pl.DataFrame, header: Header, log: Log) -> Body:
    """The data in `grid`, whose columns are named 1, 2, … and which starts under the header."""
    used = [c.name for c in grid if int(c.name) in header.names or not _is_blank(c).all()]
    if not used or grid.is_empty():
        raise ChalkError("table.no_rows", row=header.row)
    grid = grid[used].with_row_index(_ROW, header.first_data_row)
    grid = _without_empty_rows(grid, log)
    grid = _without_repeated_header(grid, header, log)
    grid = _without_footer(grid, log)
    if grid.is_empty():
        raise ChalkError("table.no_rows", row=header.row)
    _mention_totals(grid, log)
    names = {int(key): header.name(int(key)) for key in used}
    check_unique(names, header.row)
    # A first column with no name is the row number that pandas and R write.
    unnamed = [name for position, name in list(names.items())[1:] if position not in header.names]
    if header.row and unnamed:
        log.notice(say("table.unnamed_columns", names=listing(unnamed, limit=6)))
    positions = {name: position for position, name in names.items()}
    frame = pl.DataFrame([grid[str(at)].alias(name) for name, at in positions.items()])
    return Body(frame, grid[_ROW], positions)


def _is_blank(cells: pl.Series) -> pl.Series:
    return gaps.trimmed(cells).fill_null("") == "" if cells.dtype == pl.String else cells.is_null()


def _without_empty_rows(grid: pl.DataFrame, log: Log) -> pl.DataFrame:
    empty = grid
    # Numbers are quicker to test than text, and one full column settles the matter.
    for column in sorted(grid.get_columns()[1:], key=lambda column: column.dtype == pl.String):
        blank = _is_blank(empty[column.name])
        if not blank.any():
            return grid
        empty = empty if blank.all() else empty.filter(blank)
    grid = grid.filter(~pl.col(_ROW).is_in(empty[_ROW].implode()))
    between = empty[_ROW].filter(empty[_ROW] < (grid[_ROW].last() or 0)).to_list()
    if between:
        # In a table of one column, an empty row may have been meant as a missing value.
        report = log.notice if grid.width == 2 else log.note
        report(say("table.empty_rows", count=len(between), rows=listing(between, limit=6)))
    return grid


def _without_repeated_header(grid: pl.DataFrame, header: Header, log: Log) -> pl.DataFrame:
    """Files that were pasted together have the names again further down."""
    named = [grid[str(position)] for position in header.names]
    if len(named) < 2 or any(column.dtype != pl.String for column in named):
        return grid
    again = pl.Series([True])
    for column, name in zip(named, header.names.values(), strict=True):
        again = column.eq_missing(name) & again
        if not again.any():
            return grid
    if any(header.names[int(column.name)] in column.filter(~again) for column in named):
        return grid  # a name is also one of its column's categories
    rows = grid[_ROW].filter(again).to_list()
    log.notice(say("table.repeated_header", count=len(rows), rows=listing(rows, limit=6)))
    return grid.filter(~again)


def _without_footer(grid: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Take footnotes and totals off the end, from the last row up."""
    height = grid.height
    while height > 1:
        number, *values = grid.row(height - 1)
        cells = {
            key: text
            for key, value in zip(grid.columns[1:], values, strict=True)
            if value is not None and (text := gaps.trim(str(value)))
        }
        first = next(iter(cells.values()))
        if len(cells) == 1 < len(values) and _FOOTNOTE.match(first):
            log.notice(say("table.footnote_row", row=number, text=first[:60]))
        elif _label(first) in _SUMS + _MEANS and _sums_up(grid.head(height), cells):
            log.notice(say("table.totals_row", row=number, text=first))
        else:
            break
        height -= 1
    return grid.head(height)


def _label(cell: str) -> str:
    return re.sub(r"(?<![a-z])\s+|[:：]$", "", cell.lower())


def _sums_up(grid: pl.DataFrame, last: dict[str, str]) -> bool:
    """Whether the last row's figures follow from those above. "Total" alone may be a firm."""
    key, label = next(iter(last.items()))
    labels = grid[key].cast(pl.String)
    if labels.eq_missing(labels[-1]).sum() > 1 and _label(label) in _MEANS:
        return False  # "average" is one of this column's categories
    data = grid.head(-1).filter(~_is_summary(labels.head(-1)))
    agree = []
    for key in filter(lambda key: looks_numeric(last[key]), last):
        column = survey(pl.concat([data[key], grid[key].tail(1)]).cast(pl.String), "numeric")
        values = column.readings[column.conventions[0]]
        if column.distinct is not None:
            values = column.cells.replace_strict(column.distinct, values, default=None)
        *above, claimed = values.drop_nulls().to_list() or [0]
        if above:
            figure = sum(above) / (len(above) if _label(label) in _MEANS else 1)
            # The figure may have been rounded to the digits that it shows.
            rounding = 0.5 * 10 ** -len(str(claimed).partition(".")[2])
            agree.append(math.isclose(claimed, figure, abs_tol=rounding))
    return any(agree) and 2 * sum(agree) >= len(agree)


def _is_summary(cells: pl.Series, labels: Iterable[str] = _SUMS + _MEANS) -> pl.Series:
    spaced = ((word, word.title(), word.upper(), " ".join(word)) for word in labels)
    spellings = [text + end for texts in spaced for text in texts for end in ("", ":", "：")]
    return cells.is_in(spellings).fill_null(False)


def _mention_totals(grid: pl.DataFrame, log: Log) -> None:
    """Rows that call themselves totals, but were not shown to be, stay; the user decides."""
    first = grid.to_series(1)
    if first.dtype != pl.String:
        return
    suspect = _is_summary(first, _SUMS)
    means = _is_summary(first, _MEANS)
    if means[-1] and means.sum() == 1:
        suspect |= means
    if rows := grid[_ROW].filter(suspect).to_list():
        shown, label = listing(rows, limit=6), first.filter(suspect)[0]
        log.notice(say("table.totals_kept", count=len(rows), rows=shown, text=label))
