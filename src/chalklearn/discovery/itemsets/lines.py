"""Files with a basket to a line. They are no tables: lines differ in length, and the first is
usually a basket like the rest.
"""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Any

import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets, from_lists
from chalklearn.discovery.itemsets.forms import (
    BASKET_NAMES,
    Layout,
    look_like_baskets,
)
from chalklearn.discovery.itemsets.headings import doubts, heading_of, is_header, skipped_notices
from chalklearn.discovery.itemsets.joining import SAMPLE, marks_in, shown, split
from chalklearn.discovery.itemsets.tables import from_table
from chalklearn.discovery.itemsets.titles import (
    Row,
    count_titles,
)
from chalklearn.discovery.itemsets.wrapping import without_endings, wrapping_of
from chalklearn.files import PathLike
from chalklearn.language import ChalkError, Value, say
from chalklearn.table import gaps
from chalklearn.table.formats import SQLITE, START, format_of, reading
from chalklearn.table.options import ReadOptions
from chalklearn.table.source import Log, RawTable
from chalklearn.table.spelling import as_text
from chalklearn.table.text import decode

LONGEST_TITLE = 1_000
_COMMENT = re.compile(r"# +[^\W\d]")  # as an export starts; #1 and #travel may be items
_SEPARATOR_HINT = re.compile(r'(?i)"?sep=(.)"?[,;]*')
_FRACTION = re.compile(r"-?\d*\.\d+")
_SERIAL = re.compile(r"(\D*)(\d+)\D?")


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
        lines = ["" if _is_markup(line) else line for line in content.splitlines()]
        if options.header_row is None:
            for at, comment in enumerate(list(takewhile(_COMMENT.match, lines))):
                lines[at] = ""
                log.notice(say("discovery.items_comment", line=at + 1, text=comment[:60]))
        titles = _titles(_first_rows(lines, options, layout), options)
        lines[: len(titles)] = [""] * len(titles)
        lines, mark = _separated(lines, options, layout)
        top, separator = _records(lines[:SAMPLE], mark), shown(mark) if mark else None
    else:
        titles = _titles(content[:SAMPLE], options)
        content[: len(titles)] = [[]] * len(titles)
        top = content[:SAMPLE]
    skipped, has_header = heading_of(top, options)
    if wrapping := wrapping_of(top[skipped:]):
        if wrapping.is_headed and not has_header and options.header_row is None:
            skipped = next(at for at in range(skipped, len(top)) if any(top[at])) + 1
        top[skipped:] = wrapping.removed(top[skipped:])
    body = [row for row in top[skipped:] if any(row)]
    has_labels = bool(wrapping) or _has_labels(body, top[skipped - 1] if has_header else None)
    sample = [row[has_labels:] for row in body]
    is_joined = not any(any(row[1:]) for row in sample)
    may_be_even = has_header or _recurs(sample)
    is_sure = is_told or bool(wrapping)
    if options.header_row is None:
        log.notices += skipped_notices([*titles, *top[len(titles) : skipped]], has_header)

    def every() -> list[Row]:
        rows = (_records(lines, mark) if isinstance(content, str) else content)[skipped:]
        return [row for row in (wrapping.removed(rows) if wrapping else rows) if any(row)]

    if not body or not (is_sure or _are_baskets(sample, is_joined, may_be_even)):
        if titles and not has_header and _are_orders(body) and _are_orders(pairs := every()):
            known = [[None if cell in options.missing else cell for cell in r[:2]] for r in pairs]
            frame = pl.DataFrame(known, ["column_1", "column_2"], orient="row")
            return from_table(frame, layout).noting(notices=log.notices)
        # The comma of a title would make it the header of a table with two columns.
        is_misleading = has_header and any(sum(map(bool, row)) == 2 for row in titles)
        return replace(options, header_row=skipped) if is_misleading else options
    rows = without_endings([row[has_labels:] for row in every()])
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
    if label := has_labels and body[0][0].strip():
        notes.append(say("discovery.items_labels", label=label))
    notes += [say("discovery.items_heading", count=skipped)] * (skipped > 0)
    if not has_header and options.header_row != 0:
        log.notices += doubts(baskets, top, skipped, is_joined)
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


def _is_markup(line: str) -> bool:
    return line.startswith("```") or bool(gaps.RULE.fullmatch(line.strip()))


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
    _, mark = _separated(top, options, layout)
    if top and _SEPARATOR_HINT.fullmatch(top[0]):
        return []
    rows = (csv.reader([line[:LONGEST_TITLE]], delimiter=mark or "\0") for line in top)
    return [list(map(gaps.trim, next(row))) for row in rows]


def _titles(rows: list[Row], options: ReadOptions) -> list[Row]:
    return rows[: count_titles(rows, is_header)] if options.header_row is None else []


def _separated(lines: list[str], options: ReadOptions, layout: Layout) -> tuple[list[str], str]:
    """The lines without any that names the separator, and the separator.

    It is empty if the lines are to stay whole, for `split` to deal with.
    """
    if options.separator:
        return lines, options.separator
    if lines and (hint := _SEPARATOR_HINT.fullmatch(lines[0])):
        return ["", *lines[1:]], hint[1]
    if wrapping_of([[line] for line in lines[options.header_row or 0 : SAMPLE]]):
        return lines, ""
    sample = [re.sub(r'"[^"]*"', "", line) for line in lines[:SAMPLE] if line.strip()]
    firsts = Counter(found[0] for line in sample if (found := re.search(r"[,;\t|，；、]", line)))
    if not firsts or marks_in(pl.Series(sample, dtype=pl.String))[0] == " ":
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


def _are_orders(rows: Sequence[Row]) -> bool:
    """Whether they are an order and an item each, with an order's rows together and no header."""
    if not rows or any(len(row) < 2 or any(row[2:]) or _FRACTION.fullmatch(row[1]) for row in rows):
        return False
    runs = [order for order, _ in groupby(row[0] for row in rows)]
    has_no_header = any(row[0] == rows[0][0] or row[1] == rows[0][1] for row in rows[1:])
    return has_no_header and len(set(runs)) == len(runs) < len(rows)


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
    if any(_FRACTION.fullmatch(cell) for row in rows[:50] for cell in row):
        return False
    is_ragged = len({sum(map(bool, row)) for row in rows[1:]}) > 1
    return look_like_baskets(rows if is_ragged else rows[not may_be_even :], may_be_even)
