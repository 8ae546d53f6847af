"""Title lines above the baskets. A basket can be as short as a title, so shape is no evidence."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

Row = list[str]
MOST_TITLES = 5
MOST_PHRASES = 3
_MARKS = re.compile(r"[,;\t|，；、]")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What a title says and an item seldom does: what the file is, or when it is from.
_TITLE = re.compile(
    r"(?i)\b(sales|reports?|export(ed)?|transactions|baskets|orders|purchases|receipts|dataset)\b"
    rf"|\bdata$|\b({_MONTH})[a-z]*\.? (\d\d?,? )?20\d\d\b|[a-z].*\b20\d\d[-/.]\d\d?\b"
    r"|(记录|数据|数据集|清单|明细|报表|统计|列表)表?(?!\w)|20\d\d ?年|[:：]$"
)


def count_titles(rows: Sequence[Row], is_header: Callable[[Row], bool]) -> int:
    """How many of the first rows are titles, or the empty rows between them.

    A title's items are in no basket, and it reads like a title or is set off by an empty row.
    """
    filled = [at for at, row in enumerate(rows) if any(row)]
    count = 0
    for place, at in enumerate(filled[:-1][:MOST_TITLES]):
        row, later = rows[at], filled[place + 1 :]
        below = [rows[each] for each in later]
        if _may_name_columns(row, below, is_header) or not is_strange(row, below):
            break
        is_set_off = later[0] > at + 1 and later[-1] - later[0] < 1.5 * (len(later) - 1)
        if is_set_off or reads_as_title(row):
            count = at + 1
    return count


def reads_as_title(row: Row) -> bool:
    text = ", ".join(filter(None, row))
    is_phrase = not text.isascii() or " " in text or text.endswith(":")
    return is_phrase and len(_phrases(row)) <= MOST_PHRASES and bool(_TITLE.search(text))


def is_strange(row: Row, below: Sequence[Row]) -> bool:
    """Whether no row below has any of its phrases, nor as items half of its words."""
    runs = [each for each, _ in groupby(below)]
    others = runs[runs[:1] == [row] :]  # a cell that is merged downwards repeats itself
    known = {phrase for each in others for phrase in _phrases(each)}
    if sum(len(_phrases(each)) == 1 for each in others) > 0.9 * len(others):  # parted by spaces
        known = {word for phrase in known for word in phrase.split()}
    phrases = _phrases(row)
    words = [word for phrase in phrases for word in phrase.split()]
    return known.isdisjoint(phrases) and 2 * sum(word in known for word in words) <= len(words)


def _phrases(row: Row) -> list[str]:
    parts = (part.strip(" \"'[]{}()").lower() for cell in row for part in _MARKS.split(cell))
    return [part for part in parts if part]


def _may_name_columns(row: Row, below: Sequence[Row], is_header: Callable[[Row], bool]) -> bool:
    """`day, sales` is no title above rows that are all as wide."""
    cells = [cell for cell in row if cell]
    if len(cells) == 1:
        return len(cells[0].split()) < 3 and is_header(cells) and not _TITLE.search(cells[0])
    if is_header(cells):
        return True
    is_even = sum(len(each) - len(cells) in (0, 1) for each in below) >= 0.9 * len(below)
    return is_even and len(row) == len(below[-1]) and not is_header(below[0])
