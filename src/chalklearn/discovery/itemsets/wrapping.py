"""What people type around a basket's items: `T1: {tea, milk}`, `2. tea, milk`, `['tea', 'milk']`.

A spreadsheet may have cut such a line at its commas, so it is matched across its cells.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from chalklearn.discovery.itemsets.joining import BRACKETS, LIST, QUOTED, SAMPLE
from chalklearn.discovery.itemsets.titles import Row

CUT = "\x1f"  # stands between cells, and is white space to a pattern
NO_LABEL = " "  # keeps the row of an empty basket from being an empty row
_OPENERS = "".join(opener for opener, _ in BRACKETS)
_LISTED = re.compile(rf"(?P<label>[^,;\t{CUT}{_OPENERS}]*+)[\s,;]*+(?P<items>{LIST})[\s,;]*")
_NAMED = re.compile(r"(?s)(?P<label>[^\s,;，、:：]+)(?<!\dT\d\d) *[:：]\s*(?P<items>.*)")
_NUMBERED = re.compile(
    r"(?s)(?P<label>(?P<stem>[^\s\d,;]*)(?P<number>\d{1,18})(?:[.．、)）](?!\d)|(?= )|$))"
    r"\s*(?P<items>.*)"
)


class Wrapping(NamedTuple):
    """`is_headed`: the first row has no brackets where the others have, so it is no basket."""

    pattern: re.Pattern[str]
    is_headed: bool

    def removed(self, rows: Sequence[Row]) -> list[Row]:
        """Each row as its label and then its items. Items in one cell keep their brackets."""
        parts = [self._parts(_line(row)) for row in rows]
        if self.pattern is _LISTED and any(CUT in items for _, items in parts):
            return [[label, *map(_bare, items[1:-1].split(CUT))] for label, items in parts]
        return [[label, *items.split(CUT)] for label, items in parts]

    def _parts(self, line: str) -> tuple[str, str]:
        if found := self.pattern.fullmatch(line):
            return found["label"].rstrip(" :：，") or NO_LABEL, found["items"]
        return "", f"[{line}]" if line and self.pattern is _LISTED else line


def wrapping_of(rows: Sequence[Row]) -> Wrapping | None:
    """What all the rows have, but for one at most."""
    lines = list(filter(None, map(_line, rows[:SAMPLE])))
    for pattern, is_sure in ((_LISTED, _are_lists), (_NAMED, _are_apart), (_NUMBERED, _count_up)):
        found = list(filter(None, map(pattern.fullmatch, lines)))
        if len(found) < max(min(2, len(lines)), len(lines) - 1, 1) or not is_sure(found):
            continue
        is_headed = not pattern.fullmatch(lines[0])
        if pattern is _LISTED:
            return Wrapping(pattern, is_headed)
        return None if is_headed and _is_table(lines) else Wrapping(pattern, False)
    return None


def _line(row: Row) -> str:
    return CUT.join(filter(None, map(str.strip, row)))


def _bare(item: str) -> str:
    return re.sub(QUOTED, r"\1", item.strip())


def _are_lists(found: Sequence[re.Match[str]]) -> bool:
    """`milk (1 litre)` is an item."""
    several = rf"[,;|，；、\t{CUT}]|^[\[{{].* "
    has_labels = any(each["label"] for each in found)
    return not has_labels or any(re.search(several, each["items"]) for each in found)


def _are_apart(found: Sequence[re.Match[str]]) -> bool:
    return len({each["label"] for each in found}) == len(found) > 1


def _count_up(found: Sequence[re.Match[str]]) -> bool:
    """A few bare numbers may do so by chance."""
    steps = {(each["stem"], int(each["number"]) - at) for at, each in enumerate(found)}
    has_items = 2 * sum(bool(each["items"]) for each in found) > len(found)
    return len(steps) == 1 and has_items and len(found) > (4 if found[0]["label"].isdigit() else 2)


def _is_table(lines: Sequence[str]) -> bool:
    """Most rows are as wide as the first, which has several cells."""
    header, *widths = (len(re.findall(f"[,;\t{CUT}]", line)) for line in lines)
    return header > 0 and 2 * widths.count(header) > len(widths)
