"""Excel, WPS and LibreOffice workbooks: xlsx, xls and ods."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import polars as pl
import python_calamine as calamine

from chalklearn.language import ChalkError, listing, say, suggestion
from chalklearn.table import sheet_xml
from chalklearn.table.body import find_body, text_grid
from chalklearn.table.dates import days_if_whole
from chalklearn.table.header import find_header
from chalklearn.table.names import match_column
from chalklearn.table.options import ReadOptions
from chalklearn.table.source import Log, RawTable

_DAMAGE = (
    *(calamine.CalamineError, BadZipFile, zlib.error, ParseError),
    *(LookupError, ValueError, OSError, EOFError, RuntimeError),
)
_EXACT = 2**53  # up to here, a float64 holds every whole number


@dataclass(frozen=True)
class _Sheet:
    name: str
    rows: list[list[Any]]  # from A1, with "" for an empty cell
    merges: Sequence[sheet_xml.Merge]
    uncalculated: int  # formulas that were saved with no result


def read_workbook(data: bytes, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    log = Log()
    try:
        sheet = _load_sheet(data, options.sheet, log)
    except ChalkError:
        raise
    except calamine.PasswordError:
        raise ChalkError("table.password") from None
    except _DAMAGE as error:
        raise ChalkError("table.damaged", reason=str(error)) from error
    _fill_down(sheet)
    header = find_header((list(map(_text, row)) for row in sheet.rows), options, expected, log)
    _fill_across(sheet, header.first_data_row - 1, header.names)
    under = sheet.rows[header.first_data_row - 1 :]
    body = find_body(
        text_grid(map(_text, cells) for cells in zip(*under, strict=True)), header, log
    )
    if merged := sum(end[0] >= header.first_data_row - 1 for _, end in sheet.merges):
        log.note(say("table.merged_cells", count=merged))
    kept = [sheet.rows[number - 1] for number in body.rows]
    frame = pl.DataFrame(
        [
            _typed([row[position - 1] for row in kept], body.frame[name])
            for name, position in body.positions.items()
        ]
    )
    return RawTable(frame, body.place, lambda: frame, log)


class _Book:
    """A workbook whose sheets are checked for size before they are loaded."""

    def __init__(self, data: bytes) -> None:
        self.format = "xls"
        if data.startswith(b"PK"):
            self.archive = ZipFile(io.BytesIO(data))
            sheet_xml.check_unzipped_size(self.archive)
            if "content.xml" in self.archive.namelist():
                self.format, self.ods_merges = "ods", sheet_xml.inspect_ods(self.archive)
            elif "xl/workbook.xml" in self.archive.namelist():
                self.format = "xlsx"
            else:
                raise ChalkError("table.not_a_table")
        self.book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))

    def filled_sheets(self) -> dict[str, bool]:
        """The name of each worksheet that is not empty → whether it is visible."""
        return {
            about.name: about.visible == calamine.SheetVisibleEnum.Visible
            for about in self.book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet and self._has_cells(about.name)
        }

    def _has_cells(self, name: str) -> bool:
        if self.format == "xlsx":
            return sheet_xml.has_cells(sheet_xml.xlsx_sheet(self.archive, name))
        return self.book.get_sheet_by_name(name, load_merged_cells=False).height > 0

    def load(self, name: str) -> _Sheet:
        uncalculated = 0
        if self.format == "xlsx":
            uncalculated = sheet_xml.inspect_xlsx(sheet_xml.xlsx_sheet(self.archive, name), name)
        sheet = self.book.get_sheet_by_name(name, load_merged_cells=self.format != "ods")
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        merges = self.ods_merges[name] if self.format == "ods" else sheet.merged_cell_ranges
        return _Sheet(name, rows, merges, uncalculated)


def _load_sheet(data: bytes, wanted: str | int | None, log: Log) -> _Sheet:
    """The sheet asked for, or else the first visible one that holds more than prose."""
    book = _Book(data)
    filled = book.filled_sheets()
    if wanted is None:
        names = [name for name, visible in filled.items() if visible]
    else:
        names = [name for name in [_find_sheet(wanted, book.book.sheet_names)] if name in filled]
    if not filled:
        raise ChalkError("table.empty_file")
    if not names:
        raise ChalkError("table.empty_sheet", others=listing(list(filled), limit=10))
    sheet = next(filter(_holds_table, map(book.load, names)), None) or book.load(names[0])
    log.note(say("table.sheet", format=book.format, sheet=sheet.name))
    if others := [name for name in names if name != sheet.name]:
        log.notice(say("table.other_sheets", sheet=sheet.name, others=listing(others, limit=10)))
    if sheet.uncalculated:
        log.notice(say("table.uncalculated", count=sheet.uncalculated))
    return sheet


def _holds_table(sheet: _Sheet) -> bool:
    """False of a cover or a page of instructions, which has one text to a row."""
    filled = ([cell for cell in row if cell != ""] for row in sheet.rows)
    return any(len(row) > 1 or not isinstance(row[0], str) for row in filled if row)


def _find_sheet(wanted: str | int, names: Sequence[str]) -> str:
    """A text is first tried as a name, since sheets are often called 2025 or 3."""
    typed = str(wanted)
    if isinstance(wanted, str) and (name := match_column(typed, names)) is not None:
        return name
    if typed.isdecimal() and 1 <= int(typed) <= len(names):
        return names[int(typed) - 1]
    if typed in names:
        return typed
    raise ChalkError("table.no_sheet", sheet=typed, hint=suggestion(typed, names))


def _fill_down(sheet: _Sheet) -> None:
    """Repeat each merged value in the rows that it covers."""
    for (top, left), (bottom, _) in sheet.merges:
        for row in sheet.rows[top + 1 : bottom + 1]:
            row[left : left + 1] = sheet.rows[top][left : left + 1]


def _fill_across(sheet: _Sheet, first_row: int, named: dict[int, str]) -> None:
    """Repeat merged data in the named columns that they cover, but not a footnote."""
    for (top, left), (bottom, right) in sheet.merges:
        for row in sheet.rows[max(top, first_row) : bottom + 1]:
            if right > left and sum(cell != "" for cell in row) > 1:
                for column in range(left + 1, min(right + 1, len(row))):
                    if column + 1 in named:
                        row[column] = row[left]


def _text(value: object) -> str:
    """The cell much as Excel would save it in a CSV file."""
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float():
            return repr(value).removesuffix(".0")
        case time():
            return value.isoformat().removesuffix(":00")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case calamine.CellError():
            return value.value
        case _:
            return str(value)


def _typed(values: Sequence[Any], text: pl.Series) -> pl.Series:
    """The column as numbers or dates if the workbook stores nothing else in it, or else `text`."""
    types = {type(value) for value in values if value != ""}
    if types and types <= {int, float}:
        real = text.cast(pl.Float64)
        whole = all(value % 1 == 0 and abs(value) < _EXACT for value in values if value != "")
        return real.cast(pl.Int64) if whole else real
    if types and types <= {date, datetime}:
        moments = [datetime.fromisoformat(cell) if cell else None for cell in text]
        return days_if_whole(pl.Series(text.name, moments))
    return text
