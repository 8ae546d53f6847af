"""Finding the column names among the first rows of a sheet or a text file.

The evidence is the same that a person uses: a title is narrower than the table, and a name is
text that stands above numbers or dates. Rows and columns are numbered from 1.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.table import gaps
from chalklearn.table.dates import looks_like_date
from chalklearn.table.names import match_column
from chalklearn.table.numbers import looks_numeric
from chalklearn.table.options import ReadOptions
from chalklearn.table.source import Log, cell_name

ROWS_SEARCHED = 50
_ROWS_JUDGED = 12  # from their middle, clear of any title, to see what each column holds

_YEAR = re.compile(r"(19|20)\d\d")
_DETAIL = re.compile(r"#.*[:：].*|.*[:：]")  # as in "Exported:" or "# Source: ..."
_UNIT = re.compile(
    r"[(\[（].*[)\]）]|[%‰$¥￥€£℃]|°[CF]?|[kcmµ]?[mgsl](/\w+|[23²³])?|h|min|years?|days?|USD|EUR"
    r"|[万亿]?元|[千毫厘]?[米克升]|公[斤里]|[岁分秒天年人个件次吨]|小时|分钟",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    """The name of each column that has one, their row (0 if none), and where the data start."""

    names: dict[int, str]
    row: int
    first_data_row: int

    def name(self, column: int) -> str:
        return self.names.get(column, f"column_{column}")


@dataclass(frozen=True)
class _Row:
    number: int
    cells: dict[int, str]  # only those that are not blank

    def shown(self) -> Value:
        return listing([text[:60] for text in self.cells.values()], limit=6)


def find_header(
    records: Iterable[Sequence[str]], options: ReadOptions, expected: Sequence[str], log: Log
) -> Header:
    """The header of a file's rows. `expected` are names that it probably holds."""
    numbered = (
        _Row(number, {i: text for i, cell in enumerate(record, 1) if (text := gaps.trim(cell))})
        for number, record in enumerate(records, 1)
    )
    filled = (row for row in numbered if not all(map(gaps.RULE.fullmatch, row.cells.values())))
    rows = list(islice(filled, ROWS_SEARCHED + (options.header_row or 0)))
    if not rows:
        raise ChalkError("table.empty_file")
    if options.header_row == 0:
        return Header({}, 0, rows[0].number)
    top = _Top(rows, options.missing)
    if options.header_row is not None:
        return top.header_at(top.index_of(options.header_row), log)
    at = top.likeliest_header()
    named = top.row_naming(expected, at)
    if named is not None:
        return top.header_at(named, log)
    nameless = len(expected) > 1 and all(re.fullmatch(r"column_\d+", name) for name in expected)
    if nameless or top.is_data(at):
        if not top.could_head(at - 1):
            _report_titles(rows[:at], log)
            log.notice(say("table.no_header", row=rows[at].number))
            return Header({}, 0, rows[at].number)
        at -= 1
    header = top.header_at(at, log)
    if any(_shape(name) != "text" for name in header.names.values()):
        log.notice(say("table.numbers_as_names", row=header.row, cells=rows[at].shown()))
    # Columns that the user has spoken for may hold anything.
    if not (options.use or options.ignore or options.categorical) and top.is_more_names(at + 1):
        below = rows[at + 1]
        raise ChalkError("table.second_header", row=below.number, cells=below.shown())
    return header


class _Top:
    """The first rows that are not empty. Methods take an index into them."""

    def __init__(self, rows: list[_Row], missing: Sequence[str]) -> None:
        self.rows = rows
        self.gaps = gaps.MARKERS.union(gaps.ALWAYS, missing)
        widths = sorted(len(row.cells) for row in rows)
        self.width = widths[-2 if len(rows) > 2 else -1]  # one overlong row does not count
        shapes: dict[int, Counter[str]] = defaultdict(Counter)
        for row in rows[len(rows) // 2 :][:_ROWS_JUDGED]:
            for column, text in row.cells.items():
                if text not in self.gaps:
                    shapes[column][_shape(text)] += 1
        # Column → the usual shape of its cells, for the columns of numbers and dates.
        self.measured = {
            column: max(("number", "year", "date"), key=counts.__getitem__)
            for column, counts in shapes.items()
            if 2 * counts["text"] <= counts.total()
        }

    def index_of(self, number: int) -> int:
        for at, row in enumerate(self.rows):
            if row.number == number:
                return at
        raise ChalkError("table.header_row_empty", row=number)

    def likeliest_header(self) -> int:
        last = len(self.rows) - 1
        return next((at for at in range(last) if not self.is_above_header(at)), last)

    def row_naming(self, expected: Sequence[str], likeliest: int) -> int | None:
        """The likeliest row if it has an expected name, or else one that has half of them."""
        some = expected[:20]

        def found(at: int) -> int:
            cells = list(self.rows[at].cells.values())
            return sum(match_column(name, cells) is not None for name in some)

        if found(likeliest):
            return likeliest
        best = max(range(len(self.rows)), key=found)
        return best if some and 2 * found(best) >= len(some) else None

    def is_above_header(self, at: int) -> bool:
        """A title, a detail of the export, or the names of groups of columns."""
        row, below = self.rows[at], self.rows[at + 1]
        texts = list(row.cells.values())
        if 2 * len(texts) <= self.width:
            return True
        if _DETAIL.fullmatch(texts[0]) and not all(map(_DETAIL.fullmatch, texts)):
            return True
        set_apart = below.number > row.number + 1
        if self.is_text_over_values(at + 1):
            spans = any(column > min(row.cells) for column in below.cells.keys() - row.cells.keys())
            return spans or (not self.is_units(at + 1) and (set_apart or _repeats(row)))
        labelled = all(re.search("[:：]", text) for text in texts)  # as in "Class: 1A"
        return (set_apart or labelled) and len(texts) < len(below.cells)

    def could_head(self, at: int) -> bool:
        """Whether a row that seemed a title will do as a header, since data come next."""
        if at < 0:
            return False
        row = self.rows[at]
        adjacent = self.rows[at + 1].number == row.number + 1
        return (adjacent or len(row.cells) > 1) and not self.is_data(at)

    def shapes_over_values(self, at: int) -> dict[int, str]:
        """The shape of what a row holds in each column of numbers or dates."""
        cells = self.rows[at].cells if at < len(self.rows) else {}
        return {
            column: _shape(text)
            for column, text in cells.items()
            if column in self.measured and text not in self.gaps
        }

    def is_text_over_values(self, at: int) -> bool:
        return set(self.shapes_over_values(at).values()) == {"text"}

    def is_data(self, at: int) -> bool:
        """Whether the row is like those under it. Years above amounts are names, not data."""
        shapes = self.shapes_over_values(at)
        if shapes:
            alike = (shape in ("number", self.measured[i]) for i, shape in shapes.items())
            return "text" not in shapes.values() and any(alike)
        return 2 * self.recurring(at) > len(self.rows[at].cells)

    def recurring(self, at: int) -> int:
        """How many of a row's cells are met again in their columns, as categories are."""
        cells = self.rows[at].cells
        others = [row.cells for row in self.rows[at + 1 :] if row.cells != cells]
        return sum(any(row.get(i) == text for row in others) for i, text in cells.items())

    def is_more_names(self, at: int) -> bool:
        if len(self.shapes_over_values(at)) < 2 or not self.is_text_over_values(at):
            return False
        again = self.rows[at].cells == self.rows[at - 1].cells
        return not (again or self.is_units(at) or self.recurring(at))

    def is_units(self, at: int) -> bool:
        cells = self.rows[at].cells if at < len(self.rows) else {}
        over_values_only = cells.keys() <= self.measured.keys()
        partial = over_values_only and len(cells) < len(self.rows[at - 1].cells)
        if not self.is_text_over_values(at):
            return partial and set(cells.values()) == {"-"}  # a dash stands for "no unit"
        if all(_UNIT.fullmatch(text) or text in self.gaps for text in cells.values()):
            return True
        return partial and len(cells) > 1

    def header_at(self, at: int, log: Log) -> Header:
        row, titles = self.rows[at], self.rows[:at]
        names = row.cells
        if titles:
            names = _under_groups(titles[-1], row)
            if names != row.cells or _merged_down(titles[-1], row):
                report = log.note if names == row.cells else log.notice
                report(say("table.two_row_header", upper=titles.pop().number, lower=row.number))
        _report_titles(titles, log)
        log.note(say("table.header_found", row=row.number))
        last = row
        if self.is_units(at + 1):
            last = self.rows[at + 1]
            log.notice(say("table.units_row", row=last.number, cells=last.shown()))
        # A name that was wrapped in its cell could not be typed on a command line.
        names = {column: " ".join(normalize("NFC", name).split()) for column, name in names.items()}
        names = {column: name for column, name in names.items() if name}
        check_unique(names, row.number)
        return Header(names, row.number, last.number + 1)


def check_unique(names: dict[int, str], row: int) -> None:
    seen: dict[str, int] = {}
    for column, name in sorted(names.items()):
        if seen.setdefault(name, column) != column:
            first, second = cell_name(row, seen[name]), cell_name(row, column)
            raise ChalkError("table.same_header", name=name, first=first, second=second)


def _shape(cell: str) -> str:
    if looks_numeric(cell):
        return "year" if _YEAR.fullmatch(cell) else "number"
    return "date" if looks_like_date(cell) else "text"


def _repeats(row: _Row) -> bool:
    return len(set(row.cells.values())) < len(row.cells)


def _merged_down(upper: _Row, lower: _Row) -> bool:
    """Whether some name fills both rows, which makes the upper one a part of the header."""
    return upper.number + 1 == lower.number and bool(upper.cells.items() & lower.cells.items())


def _under_groups(upper: _Row, lower: _Row) -> dict[int, str]:
    """The lower names. The row above supplies those that are blank, and tells twins apart."""
    if len(upper.cells) < 2 or upper.number + 1 != lower.number:
        return lower.cells
    counts = Counter(lower.cells.values())
    names, group = {}, ""
    for column in sorted(upper.cells.keys() | lower.cells.keys()):
        group = upper.cells.get(column, group)
        name = lower.cells.get(column, group)
        names[column] = f"{group} {name}" if counts[name] > 1 else name
    return names


def _report_titles(titles: Sequence[_Row], log: Log) -> None:
    for row in titles:
        # One cell is surely a title, but several might have been the names or data.
        report = log.note if len(row.cells) == 1 else log.notice
        report(say("table.title_row", row=row.number, cells=row.shown()))
