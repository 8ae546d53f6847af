"""The rows under a header, less what is not data: empty rows and columns, footnotes, totals."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.table import gaps
from chalklearn.table.footer import without_footer
from chalklearn.table.header import Header, check_unique
from chalklearn.table.source import Log, at_cell

ROW = "row"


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
    used = [c.name for c in grid if int(c.name) in header.names or not is_blank(c).all()]
    if not used or grid.is_empty():
        raise ChalkError("table.no_rows", row=header.row)
    grid = grid[used].with_row_index(ROW, header.first_data_row)
    grid = _without_empty_rows(grid, log)
    grid = _without_repeated_header(grid, header, log)
    grid = without_footer(grid, log)
    if grid.is_empty():
        raise ChalkError("table.no_rows", row=header.row)
    positions = name_columns(used, header, log)
    frame = pl.DataFrame([grid[str(at)].alias(name) for name, at in positions.items()])
    return Body(frame, grid[ROW], positions)


def name_columns(used: Iterable[str], header: Header, log: Log) -> dict[str, int]:
    """Each of these columns of a grid: its name → its number in the file."""
    names = {int(key): header.name(int(key)) for key in used}
    check_unique(names, header.row)
    # A first column with no name is the row number that pandas and R write.
    unnamed = [name for position, name in list(names.items())[1:] if position not in header.names]
    if header.row and unnamed:
        log.notice(say("table.unnamed_columns", names=listing(unnamed, limit=6)))
    return {name: position for position, name in names.items()}


def is_blank(cells: pl.Series) -> pl.Series:
    """A ruled line counts as blank."""
    if cells.dtype != pl.String:
        return cells.is_null()
    return gaps.trimmed(cells).fill_null("").str.contains(f"^(?:{gaps.RULE.pattern})?$")


def empty_rows(grid: pl.DataFrame) -> pl.Series:
    """Their numbers, which the grid has in its first column."""
    empty = grid
    # Numbers are quicker to test than text, and one full column settles the matter.
    for column in sorted(grid.get_columns()[1:], key=lambda column: column.dtype == pl.String):
        blank = is_blank(empty[column.name])
        if not blank.any():
            return grid[ROW].clear()
        empty = empty if blank.all() else empty.filter(blank)
    return empty[ROW]


def _without_empty_rows(grid: pl.DataFrame, log: Log) -> pl.DataFrame:
    if (empty := empty_rows(grid)).is_empty():
        return grid
    grid = grid.filter(~pl.col(ROW).is_in(empty.implode()))
    between = empty.filter(empty < (grid[ROW].last() or 0)).to_list()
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
    rows = grid[ROW].filter(again).to_list()
    log.notice(say("table.repeated_header", count=len(rows), rows=listing(rows, limit=6)))
    return grid.filter(~again)
