"""Telling a file's format from its first bytes, since programs often export under a wrong name."""

import re
from pathlib import Path

import polars as pl

from chalklearn.language import ChalkError, say
from chalklearn.table.delimited import Request, read_delimited
from chalklearn.table.kinds import data_row
from chalklearn.table.source import Log, RawTable
from chalklearn.table.text import decode

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = (b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"Rar!", b"7z\xbc", b"{\\rtf")
_ARFF = re.compile(rb"(?i)\s*(?:%[^\r\n]*[\r\n]\s*)*@relation\s")
_MARKUP = re.compile(rb"(?i)\s*(<(\?xml|!doctype|html|table|meta|head|style|div)\b|MIME-Version:)")
_JSON = re.compile(rb'\s*(\[\s*[\[{]|\{\s*")')


def read_source(path: Path, request: Request) -> RawTable:
    try:
        if path.exists() and not path.is_file():
            raise ChalkError("not_a_file", path=str(path))
        with path.open("rb") as file:
            start = file.read(65_536)
        if start.startswith(_WORKBOOKS):
            from chalklearn.table.workbook import read_workbook

            return read_workbook(path.read_bytes(), request.options, request.expected)
        if request.options.sheet is not None:
            raise ChalkError("table.no_sheets", path=str(path))
        return _read_single_table(path, start, request)
    except FileNotFoundError:
        raise ChalkError("table.no_file", path=str(path)) from None
    except OSError as error:
        reason = error.strerror or str(error)
        raise ChalkError("table.cannot_read", path=str(path), reason=reason) from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ChalkError("table.damaged", reason=str(error).partition("\n")[0]) from error


def _read_single_table(path: Path, start: bytes, request: Request) -> RawTable:
    # Without byte-order marks and zero bytes, the ASCII in UTF-16 can be matched too.
    ascii_start = start.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    if start.startswith(b"PAR1\x15"):
        return _read_parquet(path)
    if _ARFF.match(ascii_start) or (
        path.suffix.lower() == ".arff" and ascii_start.lstrip().startswith((b"%", b"@"))
    ):
        from chalklearn.table.arff import read_arff

        log = Log()
        return read_arff(decode(path.read_bytes(), request.options.encoding, log), log)
    if _MARKUP.match(ascii_start):
        raise ChalkError("table.web_page")
    if start.startswith(_NOT_TABLES) or _JSON.match(ascii_start):
        raise ChalkError("table.not_a_table")
    return read_delimited(path, request)


def _read_parquet(path: Path) -> RawTable:
    with path.open("rb") as file:
        frame = pl.read_parquet(file)
    if frame.is_empty():
        raise ChalkError("table.empty_file")
    log = Log([say("table.format", format="Parquet")])
    return RawTable(frame, lambda _, index: data_row(index), lambda: frame, log, declared=True)
