"""CSV and its relatives.

Python's `csv` module reads whatever a person may have typed. A large file is first offered to
Polars, which is many times quicker but takes only regular files.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import BinaryIO

import polars as pl

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.table import dates, gaps, guard, numbers
from chalklearn.table.body import find_body, text_grid
from chalklearn.table.header import ROWS_SEARCHED, Header, find_header
from chalklearn.table.names import match_column
from chalklearn.table.options import ReadOptions
from chalklearn.table.prescan import Prescan, prescan
from chalklearn.table.separators import find_separator
from chalklearn.table.source import Log, RawTable, at_cell
from chalklearn.table.text import decode, is_binary

LARGE = 200_000  # bytes
MOST_PADDING = 20_000_000  # cells that short rows lack; one long line can stand for any number

_HINT = re.compile(r'"?sep=(.)"?[,;]*(?=[\r\n])', re.IGNORECASE)
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})")
_REAL = re.compile(r"-?[0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?")


class _Irregular(Exception):
    """Polars would not read this file as the `csv` module does."""


_NOT_FOR_POLARS = (_Irregular, ChalkError, UnicodeError, OSError, pl.exceptions.PolarsError)


@dataclass(frozen=True)
class Request:
    """`expected` are names that the header probably has, and `as_text` those not to convert.

    `usual` are the conventions to fall back on.
    """

    options: ReadOptions
    expected: Sequence[str]
    as_text: Sequence[str]
    usual: Sequence[str] = ()


def read_delimited(path: Path, request: Request) -> RawTable:
    large = path.stat().st_size > LARGE
    if large and request.options.encoding is None:
        # Polars checks as it goes that the file is UTF-8, which spares a pass over it.
        with suppress(*_NOT_FOR_POLARS):
            return _read_regular(path, request, Log([say("table.encoding", encoding="UTF-8")]))
    log = Log()
    data = path.read_bytes()
    text = decode(data, request.options.encoding, log)
    if large and ((utf8 := text.encode(errors="replace")) != data or request.options.encoding):
        with suppress(*_NOT_FOR_POLARS):
            return _read_regular(utf8, request, Log([*log.notes], [*log.notices]))
    return _read_any(text, request, log)


def _read_any(text: str, request: Request, log: Log) -> RawTable:
    separator = separator_of(text, request.options, log)
    records = list(records_of(io.StringIO(text, newline=""), separator))
    header = header_of(records, request, log)
    width = width_of(records, header)
    first = header.first_data_row
    grid, short = grid_of(records[first - 1 :], first, header, width)
    body = find_body(unguard(grid) if "'" in text or '="' in text else grid, header, log)
    if short := body.rows.filter(body.rows.is_in(short)).to_list():
        log.notice(say("table.short_rows", count=len(short), rows=listing(short, limit=6)))
    return RawTable(body.frame, body.place, lambda: body.frame, log, assume_point=separator != ";")


def grid_of(
    rows: Sequence[Sequence[str]], first: int, header: Header, width: int
) -> tuple[pl.DataFrame, list[int]]:
    """The rows, numbered from `first`, as columns of text; and the numbers of the short ones."""
    if width * len(rows) - sum(map(len, rows)) > MOST_PADDING:
        raise ChalkError("table.too_ragged", width=width, limit=MOST_PADDING)
    short = []
    for number, record in enumerate(rows, first):
        for position, cell in enumerate(record[width:], width + 1):
            if gaps.trim(cell):
                place = at_cell(number, position)
                raise ChalkError("table.long_row", place=place, value=cell[:60], width=width)
        if len(record) < max(header.names, default=0) and any(map(gaps.trim, record)):
            short.append(number)
    padded = zip_longest([""] * width, *rows, fillvalue="")
    return text_grid(column[1:] for column in islice(padded, width)), short


def _read_regular(data: Path | bytes, request: Request, log: Log) -> RawTable:
    with io.TextIOWrapper(_opened(data), encoding="utf-8-sig", newline="") as file:
        start = file.read(LARGE)
        separator = separator_of(start, request.options, log)
        if is_binary(start) or separator == " " or not separator.isascii():
            raise _Irregular
        file.seek(0)
        top = list(islice(records_of(file, separator), 2 * ROWS_SEARCHED))
    header = header_of(top, request, log)
    keys = [str(position) for position in range(1, width_of(top, header) + 1)]
    sample = top[header.first_data_row - 1 :]
    dtypes = _plain_columns(sample, header, request, separator)
    has_whole = pl.Int64 in dtypes.values()

    @cache
    def scanned() -> Prescan:
        with _opened(data) as stream:
            return prescan(stream, separator, seek_zeros=has_whole)

    if has_whole and scanned().zeros:
        dtypes = {key: dtype for key, dtype in dtypes.items() if dtype != pl.Int64}

    def read(dtypes: dict[str, pl.DataType]) -> pl.DataFrame:
        # Among nothing but numbers, a quotation mark further down fails the read by itself.
        quoted = '"' in start or (len(dtypes) < len(keys) and scanned().quotes)
        grid = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_rows=header.first_data_row - 1,
            schema=dict.fromkeys(keys, pl.String()) | dtypes,
            quote_char='"' if quoted else None,
            glob=False,
        )
        # Polars does not take a quotation mark that follows a space as one.
        if quoted and columns_starting(grid, ' "'):
            raise _Irregular
        return unguard(grid) if quoted else grid

    try:
        grid = read(dtypes)
    except pl.exceptions.ComputeError:  # further down, a column holds more than its top showed
        grid = read({})
    if any(map(numbers.has_long_numbers, grid)):
        grid = read({})
    body = find_body(grid, header, log)

    def cells() -> pl.DataFrame:
        written = read({})[body.rows - header.first_data_row]
        return pl.DataFrame([written[str(at)].alias(name) for name, at in body.positions.items()])

    real = [at - 1 for name, at in body.positions.items() if body.frame[name].dtype.is_float()]
    point = any(numbers.proves_point(row[at]) for row in sample for at in real if at < len(row))
    return RawTable(
        body.frame, body.place, cells, log, assume_point=separator != ";", proves_point=point
    )


def _opened(data: Path | bytes) -> BinaryIO:
    return data.open("rb") if isinstance(data, Path) else io.BytesIO(data)


def _plain_columns(
    sample: Sequence[Sequence[str]], header: Header, request: Request, separator: str
) -> dict[str, pl.DataType]:
    """The columns that start with nothing but plain numbers. Polars can convert as it reads."""
    columns = list(zip_longest(*sample, fillvalue=""))
    names = [header.name(position) for position in range(1, len(columns) + 1)]
    as_text = {match_column(name, names) for name in request.as_text}
    commas = request.options.decimal == "," or any(
        "," in cell and numbers.looks_numeric(cell) for record in sample for cell in record
    )
    dtypes: dict[str, pl.DataType] = {}
    for position, column in enumerate(columns, 1):
        cells = list(filter(None, column))
        if not cells or header.name(position) in as_text or all(map(dates.is_dotted_month, cells)):
            continue
        if all(map(_WHOLE.fullmatch, cells)):
            dtypes[str(position)] = pl.Int64()
        elif not commas and all(map(_REAL.fullmatch, cells)):
            point = (
                separator != ";" and "," not in request.usual and any("." in cell for cell in cells)
            )
            if point or any(map(numbers.proves_point, cells)):
                dtypes[str(position)] = pl.Float64()
    return dtypes


def separator_of(text: str, options: ReadOptions, log: Log) -> str:
    hint = _HINT.match(text)
    separator = options.separator or (hint[1] if hint else find_separator(text))
    shown: dict[str, Value] = {"\t": say("table.tab"), " ": say("table.space")}
    log.note(say("table.separator", separator=shown.get(separator, f"“{separator}”")))
    return separator


def records_of(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[list[str]]:
    """Each row's cells. The line `sep=;`, which is meant for Excel, counts as an empty row."""
    numbered = enumerate(lines, first)
    hinted = ("" if at == 1 and _HINT.match(line) else line for at, line in numbered)
    reader = csv.reader(hinted, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for record in reader:
            yield record
            line = reader.line_num + first
    except csv.Error:
        raise ChalkError("table.bad_quotes", line=line, limit=csv.field_size_limit()) from None


def header_of(records: Sequence[Sequence[str]], request: Request, log: Log) -> Header:
    header = find_header(records, request.options, request.expected, log)
    names = unguard(text_grid([header.names.values()])).to_series()
    return replace(header, names=dict(zip(header.names, names, strict=True)))


def width_of(records: Sequence[Sequence[str]], header: Header) -> int:
    """The most cells that a row may have."""
    if not header.row:
        return max(map(len, records))
    return max(len(records[header.row - 1]), *header.names)


def unguard(grid: pl.DataFrame) -> pl.DataFrame:
    marked = columns_starting(grid, "'", "=")
    return grid.with_columns(guard.unguarded(pl.col(marked))) if marked else grid


def columns_starting(grid: pl.DataFrame, *signs: str) -> list[str]:
    """The columns in which some text starts with one of these."""
    text = pl.col(pl.String)
    found = (grid.select(text.str.starts_with(sign).any()) for sign in signs)
    return list({column.name for columns in found for column in columns if column[0]})
