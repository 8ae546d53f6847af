"""What `find_body` decides for a whole file, decided from a look at each of its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import polars as pl

from chalklearn.language import Listing, Message, say
from chalklearn.table.body import ROW, empty_rows, is_blank, name_columns
from chalklearn.table.delimited import Request
from chalklearn.table.footer import FOOTER_ROWS, subtotal_rows, without_footer
from chalklearn.table.parts.cutting import cut
from chalklearn.table.parts.part import Each, File, Part
from chalklearn.table.parts.text import Irregular, TextPart, repeats_names
from chalklearn.table.source import Log

_SHOWN = 6


class Tally(NamedTuple):
    """How many there are of something, and the first few."""

    total: int
    first: list[Any]

    @classmethod
    def of(cls, items: Sequence[Any] | pl.Series) -> "Tally":
        return cls(len(items), list(items[:_SHOWN]))

    @classmethod
    def joined(cls, tallies: Sequence["Tally"]) -> "Tally":
        first = [item for tally in tallies for item in tally.first]
        return cls(sum(tally.total for tally in tallies), first[:_SHOWN])

    @property
    def listing(self) -> Listing:
        shown = tuple(self.first[: self.total])
        return Listing(shown, "comma", self.total - len(shown))


@dataclass(frozen=True)
class _Look:
    """`used` are the columns with a name or a cell, and `last` is the last row with a cell.

    `again` are the rows that repeat the header; `names_are_cells` if others have one of its names.
    """

    width: int
    used: list[int]
    last: int
    empty: Tally
    short: Tally
    again: Tally
    names_are_cells: bool
    subtotals: Tally


def text_parts(
    files: Sequence[File], request: Request, size: int, each: Each
) -> tuple[list[Part], dict[File, list[str]], dict[File, Log]]:
    """The parts, and the columns and the log of each file that has rows."""
    pieces, logs = [], {}
    for file in files:
        with file.reading():
            found, logs[file] = cut(file, request, size)
        pieces += found
    task = say("table.parts_looking")
    looks = list(each(_look, pieces, task))
    # One irregular part sends its whole file to the csv module, as it would if it were read whole.
    irregular = {part.file for part, look in zip(pieces, looks, strict=True) if look is None}
    again = [at for at, part in enumerate(pieces) if part.file in irregular]
    for at in again:
        pieces[at] = replace(pieces[at], layout=replace(pieces[at].layout, is_regular=False))
    for at, look in zip(again, each(_look, [pieces[at] for at in again], task), strict=True):
        looks[at] = look
    parts: list[Part] = []
    names = {}
    seen = [(part, look) for part, look in zip(pieces, looks, strict=True) if look]
    for file, group in groupby(seen, lambda pair: pair[0].file):
        if settled := _settled(list(group), logs[file]):
            parts += settled
            names[file] = list(settled[0].layout.positions)
    return parts, names, logs


def _look(part: TextPart) -> _Look | None:
    """None if the part is irregular."""
    try:
        with part.file.reading():
            grid, short = part.grid()
    except Irregular:
        return None
    header, width = part.layout.header, grid.width - 1
    used = [
        at for at in range(1, width + 1) if at in header.names or not is_blank(grid[str(at)]).all()
    ]
    grid = grid.select(ROW, *map(str, used))
    if len(empty := empty_rows(grid)):
        grid = grid.filter(~pl.col(ROW).is_in(empty.implode()))
    last, again, names_are_cells = grid[-1, ROW] if len(grid) else 0, empty.clear(), False
    if len(header.names) > 1:
        again = grid.filter(repeats_names(header))[ROW]
        grid = grid.filter(~repeats_names(header)) if len(again) else grid
        names_are_cells = any((grid[str(at)] == name).any() for at, name in header.names.items())
    short_data = grid[ROW].filter(grid[ROW].is_in(list({*short} - {*part.layout.footer})))
    subtotals = Tally.of(subtotal_rows(grid) if used else [])
    tallies = Tally.of(empty), Tally.of(short_data), Tally.of(again)
    return _Look(width, used, last, *tallies, names_are_cells, subtotals)


def _settled(seen: Sequence[tuple[TextPart, _Look]], log: Log) -> list[TextPart]:
    """The parts of one file that have rows, under its final layout."""
    final, layout = seen[-1][0], seen[0][0].layout
    empty = Tally.joined([look.empty for _, look in seen])
    if not (seen := [(part, look) for part, look in seen if look.last]):
        return []
    looks = [look for _, look in seen]
    used = sorted({at for look in looks for at in look.used})
    empty = empty._replace(total=empty.total - (final.first + final.count - 1 - looks[-1].last))
    if empty.total and len(used) == 1:
        log.notice(say("table.empty_rows", count=empty.total, rows=empty.listing))
    again = Tally.joined([look.again for look in looks])
    if skips := again.total > 0 and not any(look.names_are_cells for look in looks):
        log.notice(say("table.repeated_header", count=again.total, rows=again.listing))
    with final.file.reading():
        positions = name_columns(map(str, used), layout.header, log)
        width = max(look.width for look in looks)
        layout = replace(layout, width=width, positions=positions, skips_names=skips)
        parts = [replace(part, layout=layout) for part, _ in seen]
        layout = replace(layout, footer=_footer(parts, looks, log))
    parts = [replace(part, layout=layout) for part in parts]
    for at, part in enumerate(parts):  # a footnote is a short row, but is not one of the data
        if looks[at].short.total and layout.footer and looks[at].last >= min(layout.footer):
            looks[at] = _look(part) or looks[at]
    if (short := Tally.joined([look.short for look in looks])).total:
        log.notice(say("table.short_rows", count=short.total, rows=short.listing))
    return parts


def _footer(parts: Sequence[TextPart], looks: Sequence[_Look], log: Log) -> tuple[int, ...]:
    """The rows of the footer. The earlier parts are read only to check a row such as `Total`."""
    at, ends = len(parts), list[pl.DataFrame]()
    while at and sum(map(len, ends)) <= FOOTER_ROWS:
        at -= 1
        ends.insert(0, parts[at].body())

    def earlier() -> Iterator[pl.DataFrame]:
        return (part.body() for part in parts[:at])

    leftmost = min(parts[0].layout.positions.values())
    subtotals = Tally.joined([look.subtotals for look in looks[:at] if look.used[0] == leftmost])
    tail, told = pl.concat(ends), Log()
    kept = without_footer(tail, told, earlier, subtotals.first)[ROW]
    for message in told.notices:
        log.notice(_recounted(message, subtotals.total - len(subtotals.first)))
    return tuple(tail[ROW].filter(~tail[ROW].is_in(kept.implode())))


def _recounted(message: Message, more: int) -> Message:
    """The footer's rule was given only the first few subtotals."""
    rows = message.values.get("rows")
    if message.key != "table.totals_kept" or not isinstance(rows, Listing):
        return message
    rows = replace(rows, more=rows.more + more)
    return replace(
        message, values={**message.values, "rows": rows, "count": len(rows.items) + rows.more}
    )
