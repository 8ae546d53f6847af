"""Files with a basket to a line. They are no tables: lines differ in length, and the first is
usually a basket like the rest.
"""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets, from_lists
from chalklearn.discovery.itemsets.forms import (
    BASKET_NAMES,
    ITEM_NAME,
    Layout,
    look_like_baskets,
)
from chalklearn.discovery.itemsets.joining import SAMPLE, marks_in, shown, split
from chalklearn.discovery.itemsets.titles import (
    MOST_TITLES,
    Row,
    count_titles,
    is_strange,
    reads_as_title,
)
from chalklearn.files import PathLike
from chalklearn.language import ChalkError, Message, Value, say
from chalklearn.table import gaps
from chalklearn.table.formats import SQLITE, START, format_of, reading
from chalklearn.table.options import ReadOptions
from chalklearn.table.source import Log, RawTable
from chalklearn.table.spelling import as_text
from chalklearn.table.text import decode

LONGEST_TITLE = 1_000
_LABEL = re.compile(r"\s*([^\s,;，、:：]+)\s*[:：]\s*")  # T100: milk, bread
_COMMENT = re.compile(r"# +[^\W\d]")  # as an export starts; #1 and #travel may be items
_SEPARATOR_HINT = re.compile(r'(?i)"?sep=(.)"?[,;]*')
_SERIAL = re.compile(r"(\D*)(\d+)\D?")
# A header with one of these is beyond doubt, whereas `books` or `ticket` might have been bought.
_PLAIN_NAME = re.compile(
    r"(?i)(item(set)?s?|products?|goods|(.*[\W_]|t)?id|商品|物品|项[目集]?|.*号)|.*\d"
)


def from_file(path: PathLike, options: ReadOptions, layout: Layout) -> Baskets | ReadOptions:
    """The file's baskets or, if it is better read as a table, the options for that."""
    is_told = layout.form == "rows"
    names_columns = layout.basket or layout.item or options.use or options.ignore
    if names_columns or layout.form not in ("auto", "rows", "joined"):
        return options
    content = _content(path, options, log := Log())
    if content is None:
        return options
    separator: Value = None
    if isinstance(content, str):
        lines = ["" if line.startswith("```") else line for line in content.splitlines()]
        if options.header_row is None:
            for at, comment in enumerate(list(takewhile(_COMMENT.match, lines))):
                lines[at] = ""
                log.notice(say("discovery.items_comment", line=at + 1, text=comment[:60]))
        titles = _titles(_first_rows(lines, options, layout), options)
        lines[: len(titles)] = [""] * len(titles)
        lines, mark = _unlabelled(lines, options, layout)
        top, separator = _records(lines[:SAMPLE], mark), shown(mark) if mark else None
    else:
        titles = _titles(content[:SAMPLE], options)
        content[: len(titles)] = [[]] * len(titles)
        top = content[:SAMPLE]
    skipped, has_header = _heading(top, options)
    body = [row for row in top[skipped:] if any(row)]
    has_labels = _has_labels(body, top[skipped - 1] if has_header else None)
    sample = [row[has_labels:] for row in body]
    is_joined = not any(any(row[1:]) for row in sample)
    may_be_even = has_header or _recurs(sample)
    if not body or not (is_told or _are_baskets(sample, is_joined, may_be_even)):
        # The comma of a title would make it the header of a table with two columns.
        is_misleading = has_header and any(sum(map(bool, row)) == 2 for row in titles)
        return replace(options, header_row=skipped) if is_misleading else options
    every = _records(lines, mark) if isinstance(content, str) else content
    rows = [row[has_labels:] for row in every[skipped:] if any(row)]
    if options.missing:
        rows = [[cell for cell in row if cell not in options.missing] for row in rows]
    if is_joined and not any(any(row[1:]) for row in rows):
        cells = pl.Series([row[0] if row else "" for row in rows], dtype=pl.String)
        baskets, separator = split(cells, layout.item_separator, layout.keep_case)
    else:
        baskets = from_lists(rows, layout.keep_case)
    notes = [say("discovery.items_form_rows")]
    if separator:
        notes = [say("discovery.items_form_lines", separator=separator)]
    notes += [say("discovery.items_labels", label=body[0][0])] * has_labels
    notes += [say("discovery.items_heading", count=skipped)] * (skipped > 0)
    if options.header_row is None:
        log.notices += _skipped([*titles, *top[len(titles) : skipped]], has_header)
    if not has_header and options.header_row != 0:
        log.notices += _doubts(baskets, top, skipped, is_joined)
    return baskets.noting(*notes, notices=log.notices)


def _content(name: PathLike, options: ReadOptions, log: Log) -> str | list[Row] | None:
    """A text file's text, or a workbook's rows. Anything else is for the reader of tables."""
    if not os.path.isfile(name) or options.table or options.query:  # noqa: PTH113  never raises
        return None
    with reading(path := Path(name)):
        with path.open("rb") as file:
            start = file.read(START)
        found = format_of(path, start)
        if found == "workbook":
            from chalklearn.table.workbook import read_workbook

            sheet = read_workbook(path.read_bytes(), replace(options, header_row=0), ())
            log.notices += sheet.log.notices
            return _sheet_rows(sheet)
        if found != "delimited" or start.startswith(SQLITE) or options.sheet is not None:
            return None
        return decode(path.read_bytes(), options.encoding, log)


def _sheet_rows(sheet: RawTable) -> list[Row]:
    """With the empty ones near the top put back, so that rows have the numbers that users see."""
    cells = pl.DataFrame([gaps.trimmed(as_text(c).fill_null("")) for c in sheet.columns])
    rows = list(map(list, cells.rows()))
    top: list[Row] = []
    for at, row in enumerate(rows[:SAMPLE]):
        place: Any = sheet.place(cells.columns[0], at)
        top += [*[[]] * (place.values["row"] - 1 - len(top)), row]
    return top + rows[SAMPLE:]


def _first_rows(lines: list[str], options: ReadOptions, layout: Layout) -> list[Row]:
    """A row for each line, however its quotes are paired."""
    top = lines[:SAMPLE]
    _, mark = _unlabelled(top, options, layout)
    if top and _SEPARATOR_HINT.fullmatch(top[0]):
        return []
    rows = (csv.reader([line[:LONGEST_TITLE]], delimiter=mark or "\0") for line in top)
    return [list(map(gaps.trim, next(row))) for row in rows]


def _titles(rows: list[Row], options: ReadOptions) -> list[Row]:
    return rows[: count_titles(rows, _is_header)] if options.header_row is None else []


def _unlabelled(lines: list[str], options: ReadOptions, layout: Layout) -> tuple[list[str], str]:
    """The lines, with any colon after a basket's label made a separator; and the separator.

    It is empty if there is none but spaces, which `split` deals with.
    """
    sample = [re.sub(r'"[^"]*"', "", line) for line in lines[:SAMPLE] if line.strip()]
    labels = [found[1] for line in sample if (found := _LABEL.match(line))]
    if len(set(labels)) == len(labels) >= max(2, len(sample) - 1) and not options.separator:
        quoted = (_LABEL.sub('\\1\t"', line.replace('"', '""'), 1) for line in lines)
        return [line + '"' * ('\t"' in line) for line in quoted], "\t"
    if options.separator:
        return lines, options.separator
    if lines and (hint := _SEPARATOR_HINT.fullmatch(lines[0])):
        return ["", *lines[1:]], hint[1]
    firsts = Counter(found[0] for line in sample if (found := re.search(r"[,;\t|，；、]", line)))
    is_listed = all(line.strip()[:1] in ("[", "{", "(") for line in sample)
    if not firsts or is_listed or marks_in(pl.Series(sample, dtype=pl.String))[0] == " ":
        return lines, ""
    mark = max(firsts, key=lambda mark: (sum(mark in line for line in sample), firsts[mark]))
    return lines, "" if mark in "，；、" or mark == layout.item_separator else mark


def _records(lines: Iterable[str], separator: str) -> list[Row]:
    ended = (f"{line}\n" for line in lines)  # or the two lines of a quoted item would run together
    reader = csv.reader(ended, delimiter=separator or "\0", skipinitialspace=True, strict=True)
    try:
        rows = list(reader)
    except csv.Error:
        line, limit = reader.line_num, csv.field_size_limit()
        raise ChalkError("table.bad_quotes", line=line, limit=limit) from None
    for row in rows[:SAMPLE]:
        row[:] = map(gaps.trim, row)
    return rows


def _heading(rows: Sequence[Row], options: ReadOptions) -> tuple[int, bool]:
    """How many rows stand above the baskets, and whether the last is known to name the columns."""
    if options.header_row is not None:
        is_there = 0 < options.header_row <= len(rows)
        return options.header_row, is_there and _is_header(rows[options.header_row - 1])
    uses = Counter(cell for row in rows for cell in row)
    for at, row in enumerate(rows[: 2 * MOST_TITLES]):
        cells = [cell for cell in row if cell]
        if any(uses[cell] > 1 for cell in cells):
            break
        if cells and _is_header(cells):
            if len(cells) == 1 and not is_strange(row, rows[at + 1 :]):
                break  # `books`, above `books pens`
            return at + 1, True
    return 0, False


def _is_header(row: Row) -> bool:
    """`tid, items` or `item 1, item 2, …`, whatever parts the words."""
    words = [word for cell in row for word in re.split("[，、；]", cell) if word]
    if len(words) == 1 and not is_heading(words[0]):
        words = words[0].split()
    stems = [re.sub(r"[\W_]*\d+$", "", word) for word in words]
    is_numbered = len(stems) > 2 and set(stems[1:]) <= {"V", "X", "column", "Column", "列"}
    is_counted = len(words) > 2 and words == [str(at) for at in range(len(words))]
    return bool(words) and (is_numbered or is_counted or all(map(is_heading, stems)))


def is_heading(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (ITEM_NAME, *BASKET_NAMES))


def _has_labels(rows: Sequence[Row], header: Row | None) -> bool:
    """Whether each row starts with a name of its own, which is no item."""
    firsts = [row[0] for row in rows]
    if len(set(firsts)) < len(firsts) or not any(any(row[1:]) for row in rows):
        return False
    if header is not None:
        return not header[0] or any(name.fullmatch(header[0]) for name in BASKET_NAMES)
    serials = [found for first in firsts if (found := _SERIAL.fullmatch(first))]
    is_serial = len(serials) == len(firsts) > 2 and len({found[1] for found in serials}) == 1
    if is_serial and len(firsts) > 4:
        numbers = [int(found[2]) for found in serials]
        if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
            return True
    is_apart = set(firsts).isdisjoint(cell for row in rows for cell in row[1:])
    return is_apart and (is_serial or len(firsts) > 10)


def _recurs(rows: Sequence[Row]) -> bool:
    """Whether the first row is like the others, and so no header. A lone cell is neither."""
    rows = list(dropwhile(lambda row: sum(map(bool, row)) < 2, rows)) or rows
    later = {cell for row in rows[1:] for cell in row}
    first = [cell for cell in rows[0] if cell] if rows else []
    return 2 * sum(cell in later for cell in first) > len(first)


def _are_baskets(rows: Sequence[Row], is_joined: bool, may_be_even: bool) -> bool:
    if is_joined:
        return True
    lengths = {len(row) for row in rows}
    if max(lengths) == 2 and all(map(all, rows)) and len(lengths) == 1:
        return False  # pairs are far more often (order, item)
    # A few baskets may have no item in two columns. A table's first row would be full, and new.
    is_few = len(rows) < (20 if len(lengths) > 1 else 4)
    if is_few and _recurs(rows) and all(len({*row} - {""}) == sum(map(bool, row)) for row in rows):
        return True
    if any(re.fullmatch(r"-?\d*\.\d+", cell) for row in rows[:50] for cell in row):
        return False
    is_ragged = len({sum(map(bool, row)) for row in rows[1:]}) > 1
    return look_like_baskets(rows if is_ragged else rows[not may_be_even :], may_be_even)


def _skipped(rows: Sequence[Row], has_header: bool) -> list[Message]:
    """A notice for each row above the baskets, unless it plainly names the columns."""
    if has_header and any(map(_PLAIN_NAME.fullmatch, [*rows[-1], *" ".join(rows[-1]).split()[:1]])):
        rows = rows[:-1]
    filled = ((line, row) for line, row in enumerate(rows, 1) if any(row))
    return [say("discovery.items_skipped_line", line=line, text=_text(row)) for line, row in filled]


def _doubts(baskets: Baskets, top: Sequence[Row], skipped: int, is_joined: bool) -> list[Message]:
    """A first line whose items are in no other may be a title or a header.

    Where spaces part the items, a title may well have an item among its words.
    """
    first, others = baskets.codes[: baskets.starts[1]], baskets.codes[baskets.starts[1] :]
    at = next(at for at, row in enumerate(top) if at >= skipped and any(row))
    is_new = not pl.Series(first).is_in(pl.Series(others).unique().implode()).any()
    is_prose = is_joined and len(first) > 2 and _is_prose(top[at], top[at + 1 :])
    if len(baskets) < 2 or not (is_new or is_prose or reads_as_title(top[at])):
        return []
    return [say("discovery.items_first_line", line=at + 1, text=_text(top[at]))]


def _is_prose(row: Row, below: Sequence[Row]) -> bool:
    return not re.fullmatch(r"[\d\s]*", "".join(row)) and is_strange(row, below)


def _text(row: Row) -> str:
    return ", ".join(filter(None, row))[:60]
