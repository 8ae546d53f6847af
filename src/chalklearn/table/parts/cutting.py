"""One pass over a text file, to find its encoding and its header, and where its rows end."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from chalklearn.language import ChalkError, say
from chalklearn.progress import progress
from chalklearn.table.delimited import LARGE, Request, header_of, records_of, separator_of, width_of
from chalklearn.table.header import ROWS_SEARCHED
from chalklearn.table.parts.part import File
from chalklearn.table.parts.text import Layout, TextPart
from chalklearn.table.source import Log
from chalklearn.table.text import ENCODINGS, decode, is_binary, likeliest_encoding

TOP = 2**21  # bytes in which the header is sought
LONGEST_ROW = 2**25  # characters; beyond them, a quotation mark was surely left open

_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')


class _Undecodable(Exception):
    """`around` is the bytes near the fault."""

    def __init__(self, line: int, around: bytes) -> None:
        self.line, self.around = line, around


def cut(file: File, request: Request, size: int) -> tuple[list[TextPart], Log]:
    """Parts of about `size` bytes. The file is UTF-8 until some line of it shows otherwise."""
    given = request.options.encoding
    with file.path.open("rb") as stream:
        start = stream.read(4)
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    codec, sample, tried = given or ("utf_16" if is_wide else "utf_8"), b"", set()
    while True:
        log = Log()
        try:
            decode(sample, None if sample else codec, log)  # for its refusals and its notes
            return list(_parts(file, _exact(codec, start), request, size, log)), log
        except _Undecodable as fault:
            tried.add(codec)
            sample += fault.around
            if given or is_wide or (codec := likeliest_encoding(sample)) in tried:
                name = ENCODINGS.get(codec, codec)
                raise ChalkError("table.wrong_encoding", encoding=name, line=fault.line) from None


def _exact(codec: str, start: bytes) -> str:
    """A codec that can start in the middle of the file, where there is no byte-order mark."""
    try:
        "".encode(codec)
    except LookupError:
        raise ChalkError("table.unknown_encoding", encoding=codec) from None
    name = codecs.lookup(codec).name.removesuffix("-sig")
    if name not in ("utf-16", "utf-32"):
        return name
    return f"{name}-be" if start.startswith("\ufeff".encode(f"{name}-be")) else f"{name}-le"


def _parts(file: File, codec: str, request: Request, size: int, log: Log) -> Iterator[TextPart]:
    layout, start, line = _top(file, codec, request, log)
    decoder, row, text = codecs.getincrementaldecoder(codec)(), layout.header.first_data_row, ""
    with file.path.open("rb") as stream:
        stream.seek(start)
        while start < file.size:
            if size < file.size:
                progress(say("table.parts_cutting"), start / file.size)
            block = stream.read(size)
            is_last = not block or stream.tell() >= file.size
            text += _decoded(decoder, block, is_last, line + _breaks(text))
            end, inner = whole_rows(text, layout.separator, is_last or len(text) > LONGEST_ROW)
            rest, lines = text[end:], _breaks(text[:end])
            stop = stream.tell() - len(decoder.getstate()[0]) - len(rest.encode(codec))
            if end:
                count = lines - inner + (text[end - 1] not in "\r\n")
                yield TextPart(file, row, count, layout, start, stop, line)
                row, line = row + count, line + lines
            start, text = file.size if is_last else stop, rest
    if size < file.size:
        progress(say("table.parts_cutting"), 1)


def _top(file: File, codec: str, request: Request, log: Log) -> tuple[Layout, int, int]:
    """The layout, and the byte and the line at which the data start."""
    with file.path.open("rb") as stream:
        data = stream.read(TOP)
    marked = _decoded(codecs.getincrementaldecoder(codec)(), data, len(data) == file.size, 1)
    text = marked.lstrip("\ufeff")
    if is_binary(text):
        raise ChalkError("table.not_text")
    separator = separator_of(text, request.options, log)
    end, _ = whole_rows(text, separator, len(data) == file.size)
    lines = io.StringIO(text[:end] or text, newline="")
    most = 20 * ROWS_SEARCHED + (request.options.header_row or 0)
    top = list(islice(records_of(lines, separator), most))
    header = header_of(top, request, log)
    lines.seek(0)
    list(islice(records_of(lines, separator), header.first_data_row - 1))
    above = marked[: len(marked) - len(text) + lines.tell()]
    layout = Layout(codec, separator, header, width_of(top, header))
    is_regular = file.size > LARGE and separator != " " and separator.isascii()
    return replace(layout, is_regular=is_regular), len(above.encode(codec)), _breaks(above) + 1


def _decoded(decoder: codecs.IncrementalDecoder, block: bytes, is_last: bool, line: int) -> str:
    try:
        return decoder.decode(block, is_last)
    except UnicodeDecodeError as error:
        data, at = bytes(error.object), error.start
        end = data.find(b"\n", at + 2**16) + 1 or data.rfind(b"\n", at) + 1 or len(data)
        around = data[data.rfind(b"\n", 0, at) + 1 : end]
        if not (is_last or around.endswith(b"\n")):  # the block may end within a character
            around = re.sub(rb"[^\0-/]{1,200}\Z", b"", around[:-1]) or around
        raise _Undecodable(line + data.count(b"\n", 0, at), around + b"\n") from None


def whole_rows(text: str, separator: str, is_all: bool) -> tuple[int, int]:
    """Where the last whole row ends, and how many line breaks before that are inside cells.

    As in the `csv` module, a quotation mark opens a cell only at its start, or after spaces.
    """
    # A last CR may be half of a CRLF.
    end = len(text) if is_all else _line_start(text, len(text) - text.endswith("\r"))
    spans: list[tuple[int, int]] = []
    at = 0 if '"' in text else end
    while (at := _passed(text, separator, at, end)) < end:
        before = at
        while before and text[before - 1] == " " != separator:
            before -= 1
        if before and text[before - 1] not in f"{separator}\r\n":
            at += 1
        elif cell := _QUOTED.match(text, at, end):
            spans.append(cell.span())
            at = cell.end()
        elif is_all:
            break
        else:  # the cell closes further on, so its row is left for the next part
            end = _line_start(text, at)
            while spans and spans[-1][1] > end:
                end = _line_start(text, spans.pop()[0])
            break
    return end, sum(_breaks(text[left:right]) for left, right in spans)


def _passed(text: str, separator: str, at: int, end: int) -> int:
    """The next quotation mark that may open a cell of several lines, or else `end`."""
    found = _plain(separator).match(text, min(at, end), end)
    return found.end() if found else end


@cache
def _plain(separator: str) -> re.Pattern[str]:
    starts = rf"{re.escape(separator)}\r\n"
    one_line = rf'(?<![^{starts}])"[^"\r\n]*+(?:""[^"\r\n]*+)*+"'
    return re.compile(rf'(?:[^"]++|{one_line}|(?<=[^{starts} ])")*+')


def _line_start(text: str, before: int) -> int:
    feed = text.rfind("\n", 0, before)
    return max(feed, text.rfind("\r", feed + 1, before)) + 1


def _breaks(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
