"""The cells of a row as the model takes them: what the reader and the schema do, in SQL.

The table is `t`. Layer `c` has each cell as a number, as days, or as trimmed text, and layer `x`
has it as the model knows it: a number, a category's own spelling or its rank, or NULL for a gap.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import polars as pl

from chalklearn.language import ChalkError
from chalklearn.table import gaps
from chalklearn.table.coding import TRUTHS, Column
from chalklearn.table.dates import iso_dates
from chalklearn.table.numbers import cast_numbers
from chalklearn.table.schema import Schema
from chalklearn.table.spelling import HALF_WIDTH, plain_spelling
from chalklearn.workflow.sql.dialects import Dialect, case

# Ends a subquery that is to be computed once for each row, and not copied to wherever it is used.
ONCE = "LIMIT 1 OFFSET 0"

MOST_CHARACTERS = 16_000_000  # at four bytes each, what a MySQL server takes by default
MOST_WITH_SLIPS = 200  # categories; a slip of every kind makes the lists up to ten times as long

_FRACTION = re.compile(r"-?\d+\.\d*[1-9]")
_FULL_WIDTH = {half: full for full, half in HALF_WIDTH.items()}
_FULL_WIDTH_MARKS = {half: full for half, full in _FULL_WIDTH.items() if not chr(half).isalnum()}
_SPACES = ("  ", "\t", "\n", "\r\n", "\xa0", "\u3000")


class Inputs:
    """Hands out the SQL for each column, and in the end reads those that were asked for."""

    def __init__(self, schema: Schema, dialect: Dialect) -> None:
        self.schema, self.dialect = schema, dialect
        self._used: set[int] = set()

    def __getitem__(self, j: int) -> str:
        self._used.add(j)
        return f"x.{self.dialect.name(self.schema.columns[j].name)}"

    def category(self, j: int, code: int) -> str:
        return self.dialect.string(self.schema.columns[j].categories[code])

    def among(self, j: int, codes: Sequence[int]) -> str:
        names = ", ".join(self.category(j, code) for code in codes)
        return f"{self[j]} = {names}" if len(codes) == 1 else f"{self[j]} IN ({names})"

    def source(self) -> str:
        """The FROM clause that gives `x`. It has no row, and the prediction is then NULL, if a
        cell is text such as `1,2` or `3/4/26`, which only a whole column could settle.
        """
        columns, dialect = [self.schema.columns[j] for j in sorted(self._used)], self.dialect
        if not columns:
            return ""
        cells, values, strays, length = [], [], [], 0
        for column in columns:
            name = dialect.name(column.name)
            cell, read = f"t.{name}", f"c.{name}"
            if column.kind in ("numeric", "date"):
                convert = dialect.amount if column.kind == "numeric" else dialect.days
                cells.append(f"{convert(cell)} AS {name}")
                values.append(f"{self._unmarked(column, read)} AS {name}")
                strays.append(f"WHEN {read} IS NULL AND {dialect.has_digits(cell)} THEN 0")
            else:
                cells.append(f"{dialect.trimmed(dialect.text(cell), 'b.blanks')} AS {name}")
                values.append(f"{self._known(column, cell, read)} AS {name}")
            check_length(length := length + len(cells[-1]) + len(values[-1]))
        blanks = f"FROM (SELECT {dialect.blanks} AS blanks) AS b" * (len(strays) < len(columns))
        check = block("WHERE CASE", [*strays, "ELSE 1"], "END = 1") if strays else ""
        return layer(values, "\n".join(filter(None, [layer(cells, blanks, "c"), check])), "x")

    def _unmarked(self, column: Column, number: str) -> str:
        """NULL where the number is one that the user declared missing, such as -999."""
        markers = [pl.Series([text]) for text in self.schema.markers]
        read = map(iso_dates if column.kind == "date" else cast_numbers, markers)
        found = (column.encode(cells)[0] for cells in read if cells is not None)
        marks = [self.dialect.threshold(mark) for mark in found if abs(mark) < float("inf")]
        return case(number, [(mark, "NULL") for mark in marks], number)

    def _known(self, column: Column, cell: str, text: str) -> str:
        """The category that a text stands for. The schema is asked about each likely spelling."""
        dialect, absent = self.dialect, {*gaps.ALWAYS, *self.schema.markers}
        spelled: dict[int, list[str]] = {}
        padded: list[tuple[str, str]] = []
        fractions: list[tuple[str, str]] = []

        def value(code: int) -> str:
            return dialect.string(column.categories[code]) if is_named else str(code)

        is_named = column.kind == "categorical"
        for spelling in _spellings(column.categories):
            if spelling in absent or (code := column.code(spelling)) is None:
                continue
            spelled.setdefault(code, []).append(dialect.string(spelling))
            if spelling.lstrip("-").isdecimal() and column.code(f"{spelling}.000") == code:
                padded.append((dialect.string(f"{spelling}."), value(code)))
            elif _FRACTION.fullmatch(spelling):
                fractions.append((dialect.string(spelling), value(code)))
        lines = [
            f"WHEN {text} IN ({', '.join(spellings)}) THEN {value(code)}"
            for code, spellings in sorted(spelled.items())
        ]
        if not lines:
            return "NULL"
        # 3.00 is the code 3. And 0.50 is 0.5 if it is a number, but not if it is text.
        bare = dialect.without_zeros(text)
        if fractions and (is_decimal := dialect.is_decimal(cell)):
            found = case(bare, fractions + padded)
            lines.append(f"WHEN {is_decimal} AND {text} LIKE '_%._%' THEN {found}")
        if padded:
            lines.append(f"WHEN {bare} <> {text} THEN {case(bare, padded)}")
        known = dialect.interpreted(block("CASE", lines, "END"))
        return dialect.exact(known) if is_named else known


def _spellings(categories: Sequence[str]) -> list[str]:
    """The likely texts, with nothing around them, that `Column.code` takes for one of these."""
    found = []
    for category in categories:
        bare = gaps.trim(category.strip())
        for word in filter(None, (bare, plain_spelling(bare), TRUTHS.get(bare.lower()))):
            lower = word.lower()
            for text in (word, lower, lower.upper(), lower.title(), lower.capitalize()):
                found += [text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))]
    if len(categories) <= MOST_WITH_SLIPS:
        found += [slip for text in dict.fromkeys(found) for slip in _slips(text)]
    return list(dict.fromkeys(found))


def _slips(text: str) -> list[str]:
    """The text with one of the things that `plain_spelling` takes away."""
    wide = [text.translate(_FULL_WIDTH), text.translate(_FULL_WIDTH_MARKS)]
    return [f"{text}.", f"{text}。", *wide, *(text.replace(" ", space) for space in _SPACES)]


def check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise ChalkError("workflow.sql_too_long", limit=MOST_CHARACTERS)


def gathered(pieces: Iterable[str]) -> list[str]:
    """Pieces of the query. Once they are too long together, no more of them are written."""
    found, length = [], 0
    for piece in pieces:
        check_length(length := length + len(piece))
        found.append(piece)
    return found


def indented(sql: str) -> str:
    """Only our own line ends count: `name` and `string` leave none in users' text."""
    return "  " + sql.replace("\n", "\n  ")


def block(opening: str, lines: Iterable[str], closing: str) -> str:
    return "\n".join([opening, *map(indented, gathered(lines)), closing])


def select(columns: Sequence[str], source: str) -> str:
    return block("SELECT", [",\n".join(columns)], source).rstrip()


def layer(columns: Sequence[str], source: str, alias: str) -> str:
    """A FROM clause of one row."""
    return block("FROM (", [select(columns, source), ONCE], f") AS {alias}")
