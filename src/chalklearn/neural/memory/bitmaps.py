"""Bitmaps typed as text.

A blank line, or a name with a colon, starts the next bitmap. Where the text has a mark for "off",
every pixel is typed, and spaces or commas only stand between them. Where it has none, a space is a
pixel that is off, and rows may end early.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from chalklearn.language import ChalkError, Value, say
from chalklearn.neural.memory.patterns import MOST_CELLS, Item, Shape, check_size
from chalklearn.table.intake import Array

ON, OFF, UNKNOWN = "#1X*@+■█●⬛", ".0O-_□░○⬜", "?"
MARKS = frozenset(ON + OFF + UNKNOWN)
SEPARATORS = " \t,;[]"
MOST_CHARACTERS = 5 * MOST_CELLS

# What an input method or a word processor makes of a mark, and what comes unseen with pasted text.
_LOOKALIKES = str.maketrans("xo×。·−–—、", "XOX..---,", "\ufeff\u200b\u200e\u200f\ufe0f")
_DECIMALS = re.compile(r"(?<![^\s,;\[+-])([01])\.0*(?=[\s,;\]]|$)")
_NO_SEPARATORS = str.maketrans("", "", SEPARATORS)
_BYTES = str.maketrans(dict.fromkeys(ON, 2) | dict.fromkeys(OFF + " ", 0) | {UNKNOWN: 1})
_ALL_TYPED = frozenset(OFF + "1+,;")
_RUN_TOGETHER = re.compile(f"[^{re.escape(SEPARATORS)}]{{2}}")


class Line(NamedTuple):
    number: int
    typed: str
    plain: str  # with one character for each pixel, in its usual form

    @classmethod
    def of(cls, number: int, typed: str) -> "Line":
        plain = unicodedata.normalize("NFKC", typed).translate(_LOOKALIKES).rstrip()
        if re.search(r"[\s,;]", plain.strip()) and not re.search(r"(?<![01])\.", plain):
            plain = _DECIMALS.sub(r"\1", plain)
        return cls(number, typed.strip().strip("\ufeff"), re.sub(r"([+-])1", _signed, plain))

    @property
    def marks(self) -> str:
        return self.plain.translate(_NO_SEPARATORS)


@dataclass
class Drawing:
    start: int
    name: str | None = None
    lines: list[Line] = field(default_factory=list)


def read_bitmaps(text: str, known: Shape | None, owner: str | None = None) -> list[Item]:
    """Each bitmap in the text. For probes, `known` is the memory's shape.

    A text that is one entry of a list or a dict has an `owner`, which messages name.
    """
    if len(text) > MOST_CHARACTERS:
        raise ChalkError("neural.memory_too_large", limit=MOST_CELLS)
    reader = _Reader(owner)
    drawings = reader.drawings(text)
    used = {sign for drawing in drawings for line in drawing.lines for sign in set(line.plain)}
    is_open = not used & _ALL_TYPED
    items = [reader.item(drawing, is_open) for drawing in drawings]
    if known and len(known) == 1:
        return [row for item in items for row in _as_rows(item, known[0])]
    if not (known or owner) and len(items) == 1 and "1" in used:
        only = items[0]
        if only.name is None and only.pixels.ndim == 2:
            raise ChalkError("neural.memory_rows_or_bitmap", place=only.place)
    return items


def _signed(found: re.Match[str]) -> str:
    return "-" if found[1] == "-" else "1"


def _as_rows(item: Item, size: int) -> list[Item]:
    """For a memory of rows, each line of that length is a probe."""
    if item.pixels.ndim == 2 and item.pixels.shape[1] == size:
        return [item._replace(pixels=row) for row in item.pixels]
    return [item]


@dataclass(frozen=True)
class _Reader:
    owner: str | None

    def place(self, line: int) -> Value:
        if self.owner is None:
            return say("neural.memory_at_line", line=line)
        return say("neural.memory_at_line_of", line=line, name=self.owner)

    def drawings(self, text: str) -> list[Drawing]:
        drawings: list[Drawing] = []
        for drawing in _paragraphs(text):
            if drawing.name is None and _is_name(drawing.lines[0], drawing.lines[1:]):
                drawing.name = drawing.lines.pop(0).typed.removeprefix("# ")
            if drawings and not drawings[-1].lines and drawing.name is None:
                drawings[-1].lines = drawing.lines  # a blank line under its name
            else:
                drawings.append(drawing)
        for drawing in drawings:
            if not drawing.lines:
                place, name = self.place(drawing.start), (drawing.name or "")[:40]
                raise ChalkError("neural.memory_name_alone", place=place, name=name)
        unnamed = [drawing for drawing in drawings if drawing.name is None]
        if 0 < len(unnamed) < len(drawings):
            raise ChalkError("neural.memory_no_name", place=self.place(unnamed[0].start))
        return drawings

    def item(self, drawing: Drawing, is_open: bool) -> Item:
        lines = drawing.lines
        rows = [self._row(line, is_open) for line in lines]
        self._check_marks(lines, rows)
        widths = np.array([len(row) for row in rows])
        width = int(widths.max() if is_open else np.bincount(widths[::-1][:50]).argmax())
        if not is_open and (widths != width).any():
            odd = int(np.argmax(widths != width))
            place = self.place(lines[odd].number)
            raise ChalkError("neural.memory_ragged", place=place, has=len(rows[odd]), needs=width)
        check_size(1, len(rows) * width, are_probes=True)
        codes = "".join(row.ljust(width) for row in rows).translate(_BYTES).encode()
        pixels: Array = np.frombuffer(codes, np.int8).reshape(len(rows), width) - 1
        place = self.place(drawing.start)
        return Item(pixels[0] if len(rows) == 1 else pixels, place, drawing.name, is_open)

    def _row(self, line: Line, is_open: bool) -> str:
        row = line.plain if is_open else line.marks
        if strange := set(row) - MARKS - {" "}:
            sign = min(strange, key=row.index)
            raise ChalkError("neural.memory_bad_mark", place=self.place(line.number), mark=sign)
        inner = line.plain.strip(SEPARATORS)
        if not is_open and len(inner) > len(row) and _RUN_TOGETHER.search(inner):
            raise ChalkError("neural.memory_gap", place=self.place(line.number))
        return row

    def _check_marks(self, lines: list[Line], rows: list[str]) -> None:
        """Two marks for "off" may be meant as off and on, as in a drawing of O and dots."""
        for kind in (ON, OFF):
            found: dict[str, None] = {}
            for line, row in zip(lines, rows, strict=True):
                found |= dict.fromkeys(sign for sign in kind if sign in row)
                if len(found) > 1:
                    first, second, *_ = found
                    place = self.place(line.number)
                    raise ChalkError("neural.memory_two_marks", place=place, a=first, b=second)


def _paragraphs(text: str) -> Iterator[Drawing]:
    """Runs of lines. Pixels may follow a name on its own line: `A: 1 0 1`."""
    drawing: Drawing | None = None
    for number, typed in enumerate(re.split("\r\n|[\r\n\u2028]", text), 1):
        name, colon, rest = typed.replace("：", ":").rpartition(":")
        line = Line.of(number, rest.lstrip() if colon else rest)
        if drawing and (colon or not line.marks):
            yield drawing
            drawing = None
        if colon:
            drawing = Drawing(number, typed[: len(name)].strip().strip("\ufeff"))
        if line.marks:
            drawing = drawing or Drawing(number)
            drawing.lines.append(line)
    if drawing:
        yield drawing


def _is_name(line: Line, below: list[Line]) -> bool:
    """Whether a first line with no colon is clearly not a row of the bitmap below it."""
    marks = line.marks
    used = MARKS.intersection("".join(row.marks for row in below)) if below else MARKS
    shared = sum(sign in used for sign in marks)
    is_as_wide = bool(below) and len(marks) == len(below[0].marks)
    if MARKS.issuperset(marks):  # X, O, 0 and 1 are names too, over a bitmap in other marks
        return marks.isalnum() and not shared and not is_as_wide
    return 2 * shared <= len(marks) and not (shared and is_as_wide)
