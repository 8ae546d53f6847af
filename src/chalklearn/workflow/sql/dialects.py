"""How each database writes a value, and reads a cell as text, a number or a date."""

import math
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from typing import ClassVar

from chalklearn.language import ChalkError
from chalklearn.table.database.quoting import System, quoted
from chalklearn.table.gaps import PADDING

LINE_IN_NAME = "\0"  # stands for a line end in a name until the SQL has been indented
SHORT = 2_000  # characters of an expression
GROUP = 50  # operands at a time, since SQLite limits an expression's depth and a call's arguments
# What the reader and the schema take off the ends of a category.
BLANKS = sorted({*map(ord, PADDING), *(c for c in range(0x3001) if chr(c).isspace())} - {0})

_PLAIN_NUMBER = "^[[:space:]]*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?[[:space:]]*$"


class Dialect:
    """Every method takes and returns SQL, except that `name`, `string` and `number` take values.

    `text`, `amount` and `days` give NULL for a cell that they cannot read.
    """

    system: ClassVar[System]
    greatest: ClassVar[str] = "GREATEST"
    blanks: ClassVar[str]  # for `trimmed`
    truths: ClassVar[tuple[str, str]] = "FALSE", "TRUE"

    def name(self, *parts: str) -> str:
        return quoted(map(_storable, parts), self.system).replace("\n", LINE_IN_NAME)

    def string(self, text: str) -> str:
        """Characters that an editor or a terminal might change are written as codes."""
        if _storable(text).isprintable() and "\\" not in text:
            return "'" + text.replace("'", "''") + "'"
        return self._coded(text)

    def number(self, value: float) -> str:
        """A 64-bit float, and never a decimal or a whole number, whose arithmetic differs."""
        return repr(float(value))

    def threshold(self, value: float) -> str:
        """A number that a cell may equal, so that even its last bit matters."""
        return self.number(value)

    def largest(self, parts: Sequence[str]) -> str:
        while len(parts) > 1:
            groups = _groups(parts)
            parts = [f"{self.greatest}({', '.join(g)})" if len(g) > 1 else g[0] for g in groups]
        return parts[0]

    def interpreted(self, expression: str) -> str:
        """An expression that may be too long to be worth compiling."""
        return expression

    def exact(self, text: str) -> str:
        """Text that is compared character for character, whatever the collation."""
        return text

    def text(self, cell: str) -> str:
        raise NotImplementedError

    def trimmed(self, text: str, blanks: str) -> str:
        raise NotImplementedError

    def without_zeros(self, text: str) -> str:
        return f"RTRIM({text}, '0')"

    def is_decimal(self, cell: str) -> str | None:
        """Whether the cell is a number that may be written with zeros at its end."""
        return None

    def has_digits(self, cell: str) -> str:
        """Zeros do not count, as in `#DIV/0!` and `0000-00-00`."""
        raise NotImplementedError

    def amount(self, cell: str) -> str:
        raise NotImplementedError

    def days(self, cell: str) -> str:
        """Whole milliseconds since 1970, divided into days, as the schema has them."""
        raise NotImplementedError

    def _coded(self, text: str) -> str:
        raise NotImplementedError


class SQLite(Dialect):
    system, greatest = "sqlite", "MAX"
    truths = "0", "1"  # here the words would mean a column, if one had such a name
    blanks = f"CHAR({', '.join(map(str, BLANKS))})"

    def threshold(self, value: float) -> str:
        """SQLite may misread the last bit of a decimal, but not a ratio of whole numbers."""
        if _is_read_exactly(value):
            return self.number(value)
        fraction, exponent = math.frexp(value)
        sign, powers = " / " if exponent < 53 else " * ", divmod(abs(exponent - 53), 62)
        factors = [2**62] * powers[0] + [2 ** powers[1]]
        return f"({int(fraction * 2**53)} * 1.0{''.join(sign + str(f) for f in factors)})"

    def text(self, cell: str) -> str:
        return cell

    def trimmed(self, text: str, blanks: str) -> str:
        return f"TRIM({text}, {blanks})"  # which also sheds the column's collation

    def has_digits(self, cell: str) -> str:
        return f"{cell} GLOB '*[1-9]*'"

    def amount(self, cell: str) -> str:
        # The comparison converts text that is a whole well-formed number, and no other.
        return f"CASE WHEN CAST({cell} AS NUMERIC) = {cell} THEN CAST({cell} AS REAL) END"

    def days(self, cell: str) -> str:
        # JULIANDAY would round the digits beyond milliseconds, and take any number for a day.
        cut = f"SUBSTR({cell}, 1, 23) || LTRIM(SUBSTR({cell}, 24), '0123456789')"
        moment = (
            f"CASE WHEN SUBSTR({cell}, 20) GLOB '.[0-9][0-9][0-9]*' THEN {cut} "
            f"WHEN {cell} GLOB '????-??-??*' THEN {cell} END"
        )
        return f"ROUND((JULIANDAY({moment}) - 2440587.5) * 86400000) / 86400000.0"

    def _coded(self, text: str) -> str:
        runs = re.findall(r"(?s)[^\\]{1,50}|\\", text)
        parts = [
            self.string(run)
            if run.isprintable() and run != "\\"
            else f"CHAR({', '.join(str(ord(letter)) for letter in run)})"
            for run in runs
        ]
        return f"({chained(parts, ' || ')})"


class PostgreSQL(Dialect):
    system = "postgresql"
    blanks = "E'" + "".join(f"\\u{code:04x}" for code in BLANKS) + "'"

    def number(self, value: float) -> str:
        return f"{float(value)!r}::float8"

    def threshold(self, value: float) -> str:
        return repr(float(value))  # the cell beside it is a float

    def interpreted(self, expression: str) -> str:
        """For a large table, PostgreSQL compiles the query to machine code. With a tree of a
        hundred leaves that takes minutes, and cannot be cancelled. But it leaves alone a VALUES of
        several rows, and prepares such a row only once if the row has a subquery.
        """
        if len(expression) < SHORT:
            return expression
        rows = f"VALUES (CASE WHEN 1 IN (SELECT 1) THEN\n{expression}\nEND), (NULL)"
        return f"(SELECT value FROM ({rows}) AS no_jit (value) WHERE value IS NOT NULL)"

    def text(self, cell: str) -> str:
        return f'{cell}::text COLLATE "C"'

    def trimmed(self, text: str, blanks: str) -> str:
        return f"BTRIM({text}, {blanks})"

    def is_decimal(self, cell: str) -> str:
        return f"pg_typeof({cell}) = 'numeric'::regtype"

    def has_digits(self, cell: str) -> str:
        return f"{self.text(cell)} ~ '[1-9]'"

    def amount(self, cell: str) -> str:
        # By way of text, a 32-bit 0.1 is 0.1 as for the reader, and not 0.10000000149.
        return (
            f"CASE WHEN pg_typeof({cell}) IN ('int4', 'int8', 'float4', 'float8', 'numeric') "
            f"THEN NULLIF({cell}::text::float8, 'NaN') "
            f"WHEN {self.text(cell)} ~ '{_PLAIN_NUMBER}' THEN {cell}::text::float8 "
            f"WHEN {cell}::text = 'true' THEN 1 WHEN {cell}::text = 'false' THEN 0 END"
        )

    def days(self, cell: str) -> str:
        milliseconds = f"FLOOR(EXTRACT(EPOCH FROM {cell})::numeric * 1000)"
        return f"CASE WHEN ISFINITE({cell}) THEN {milliseconds}::float8 / 86400000 END"

    def _coded(self, text: str) -> str:
        letters = (c if c.isprintable() and c not in "\\'" else f"\\U{ord(c):08x}" for c in text)
        return f"E'{''.join(letters)}'"


class MySQL(Dialect):
    system = "mysql"
    _blank = f"[{''.join(map(chr, BLANKS))}]+"
    blanks = f"_utf8mb4 X'{f'^{_blank}|{_blank}$'.encode().hex()}'"

    def number(self, value: float) -> str:
        text = repr(float(value))
        return text if "e" in text else f"{text}e0"

    def exact(self, text: str) -> str:
        return f"CONVERT({text} USING utf8mb4) COLLATE utf8mb4_0900_bin"

    def text(self, cell: str) -> str:
        return self.exact(cell)

    def trimmed(self, text: str, blanks: str) -> str:
        return f"REGEXP_REPLACE({text}, {blanks}, '')"

    def without_zeros(self, text: str) -> str:
        return f"TRIM(TRAILING '0' FROM {text})"

    def is_decimal(self, cell: str) -> str:
        return f"CHARSET({cell}) = 'binary'"

    def has_digits(self, cell: str) -> str:
        return f"{self.text(cell)} REGEXP '[1-9]'"

    def amount(self, cell: str) -> str:
        text = self.text(cell)
        return f"CASE WHEN {text} REGEXP '{_PLAIN_NUMBER}' THEN CAST({text} AS DOUBLE) END"

    def days(self, cell: str) -> str:
        micro = f"TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {cell})"
        return f"FLOOR({micro} * 0.001) / 86400000e0"

    def _coded(self, text: str) -> str:
        """What a backslash means in quotes depends on the server's `sql_mode`."""
        return f"_utf8mb4 X'{text.encode().hex()}'"


DIALECTS = {dialect.system: dialect for dialect in (SQLite(), PostgreSQL(), MySQL())}


def chained(parts: Sequence[str], operator: str) -> str:
    """`a + b + c`, with brackets that keep a long chain shallow."""
    while len(parts) > GROUP:
        parts = [f"({operator.join(group)})" for group in _groups(parts)]
    return operator.join(parts)


def case(subject: str, branches: Iterable[tuple[str, str]], otherwise: str | None = None) -> str:
    """`CASE subject WHEN a THEN b … END` on one line."""
    whens = "".join(f" WHEN {when} THEN {then}" for when, then in branches)
    if not whens:
        return otherwise or "NULL"
    return f"CASE {subject}".rstrip() + whens + (f" ELSE {otherwise}" if otherwise else "") + " END"


def _groups(parts: Sequence[str]) -> list[Sequence[str]]:
    return [parts[at : at + GROUP] for at in range(0, len(parts), GROUP)]


def _storable(text: str) -> str:
    if re.search("[\0\ud800-\udfff]", text):
        raise ChalkError("workflow.sql_bad_character", text=ascii(text))
    return text


@lru_cache(maxsize=2**12)
def _is_read_exactly(value: float) -> bool:
    if float(f"{value:.15g}") != value:  # with more digits, it depends on how SQLite was built
        return False
    with closing(sqlite3.connect(":memory:")) as connection:
        return bool(connection.execute(f"SELECT {float(value)!r} = ?", [value]).fetchone()[0])
