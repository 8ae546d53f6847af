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
from chalklearn.table.source import Log, Source

_DAMAGE = (
    *(calamine.CalamineError, BadZipFile, zlib.error, ParseError),
    *(LookupError, ValueError, OSError, EOFError, RuntimeError),
)
_EXACT = 2**53  # up to here, a float64 holds every whole number


@dataclass(frozen=True)
class _Sheet:
    rows: list[list[Any]]  # from A1, with "" for an empty cell
    merges: Sequence[sheet_xml.Merge]


def read_workbook(data: bytes, options: ReadOptions, expected: Sequence[str]) -> Source:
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
    return Source(frame, body.place, lambda: frame, log)


def _load_sheet(data: bytes, wanted: str | int | None, log: Log) -> _Sheet:
    """The sheet asked for, or else the first that is visible and not empty."""
    archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    ods_merges = None
    if archive is not None:
        sheet_xml.check_unzipped_size(archive)
        if "content.xml" in archive.namelist():
            ods_merges = sheet_xml.inspect_ods(archive)
        elif "xl/workbook.xml" not in archive.namelist():
            raise ChalkError("table.not_a_table")
    form = "xls" if archive is None else "xlsx" if ods_merges is None else "ods"
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    visible = [
        about.name
        for about in book.sheets_metadata
        if about.typ == calamine.SheetTypeEnum.WorkSheet
        and about.visible == calamine.SheetVisibleEnum.Visible
    ]
    candidates = visible if wanted is None else [_find_sheet(wanted, book.sheet_names)]
    for at, name in enumerate(candidates):
        if archive and form == "xlsx" and (count := sheet_xml.inspect_xlsx(archive, name)):
            log.notice(say("table.uncalculated", count=count))
        sheet = book.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        if any(cell != "" for row in rows for cell in row):
            log.note(say("table.sheet", format=form, sheet=name))
            if others := candidates[at + 1 :]:
                log.notice(say("table.other_sheets", sheet=name, others=listing(others, limit=10)))
            return _Sheet(
                rows, sheet.merged_cell_ranges if ods_merges is None else ods_merges[name]
            )
    others = [name for name in book.sheet_names if name not in candidates]
    if others:
        raise ChalkError("table.empty_sheet", others=listing(others, limit=10))
    raise ChalkError("table.empty_file")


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
