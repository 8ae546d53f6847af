"""What people type around a basket's items: `T1: {tea, milk}`, `2. tea, milk`, `['tea', 'milk']`.

A spreadsheet may have cut such a line at its commas, so it is matched across its cells.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from chalklearn.discovery.itemsets.joining import BRACKETS, LIST, QUOTED, SAMPLE
from chalklearn.discovery.itemsets.titles import Row

CUT = "\x1f"  # stands between cells, and is white space to a pattern
NO_LABEL = " "  # keeps the row of an empty basket from being an empty row
_OPENERS = "".join(opener for opener, _ in BRACKETS)
_LISTED = re.compile(rf"(?P<label>[^,;\t{CUT}{_OPENERS}]*+)[\s,;]*+(?P<items>{LIST})[\s,;]*")
_WORD = r"[^\s,;，、:：]++"
_REST = r"\s*(?P<items>(?s:.*))"
# The colon of a time has no space after it, and so may not follow several words or an ISO date.
_NAMED = re.compile(
    rf"(?P<label>{_WORD}(?<!\dT\d\d)|{_WORD}(?: {_WORD}){{1,3}}(?=: |:$|：)) *[:：]{_REST}"
)
_NUMBERED = re.compile(
    rf"(?P<label>(?P<stem>[^\d,;\t{CUT}]{{0,20}})(?P<number>\d{{1,18}}))"
    rf"(?:[.．、)）](?!\d)|[ \u3000\xa0]+(?:[-–—=] )?|$){_REST}"
)
_BULLETED = re.compile(rf"(?P<label>)(?:[-–*] |[•·●]){_REST}")
_ENDINGS = ".。;；"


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
            return found["label"].rstrip(" :：，=") or NO_LABEL, found["items"]
        return "", f"[{line}]" if line and self.pattern is _LISTED else line


def wrapping_of(rows: Sequence[Row]) -> Wrapping | None:
    """What all the rows have, but for one at most."""
    lines = list(filter(None, map(_line, rows[:SAMPLE])))
    tests = {_LISTED: _are_lists, _NAMED: _are_apart, _NUMBERED: _count_up, _BULLETED: all}
    for pattern, is_sure in tests.items():
        found = list(filter(None, map(pattern.fullmatch, lines)))
        if len(found) < max(min(2, len(lines)), len(lines) - 1, 1) or not is_sure(found):
            continue
        is_headed = not pattern.fullmatch(lines[0])
        if pattern is _LISTED:
            return Wrapping(pattern, is_headed)
        return None if is_headed and _is_table(lines) else Wrapping(pattern, False)
    return None


def without_endings(rows: list[Row]) -> list[Row]:
    """If every basket ends with a full stop or a semicolon, that is no part of its last item."""
    filled = (row for row in rows if any(row))
    if not all(_line(row).endswith(tuple(_ENDINGS)) for row in filled):
        return rows
    return [_line(row).rstrip(_ENDINGS).split(CUT) for row in rows]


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
    """In equal steps. A few may do so by chance if they are bare numbers, or if the items are
    like them, as in `I1 I4`.
    """
    stem, numbers = found[0]["stem"], [int(each["number"]) for each in found]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if len(steps) != 1 or min(steps) < 1 or any(each["stem"] != stem for each in found):
        return False
    items = [each["items"] for each in found if each["items"]]
    is_alike = any(re.match(rf"{re.escape(stem)}\d", each) for each in items)
    is_bare = not stem and found[0].string[found[0].end("label") :][:1].isspace()
    return 2 * len(items) > len(found) > (4 if is_alike or is_bare else 2)


def _is_table(lines: Sequence[str]) -> bool:
    """Most rows are as wide as the first, which has several cells."""
    header, *widths = (len(re.findall(f"[,;\t{CUT}]", line)) for line in lines)
    return header > 0 and 2 * widths.count(header) > len(widths)
