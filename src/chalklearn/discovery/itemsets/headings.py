"""The header above a file's baskets, and the notices about lines that may or may not be one."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets
from chalklearn.discovery.itemsets.forms import BASKET_NAMES, ITEM_NAME
from chalklearn.discovery.itemsets.titles import MOST_TITLES, Row, is_strange, reads_as_title
from chalklearn.language import Message, say
from chalklearn.table.options import ReadOptions

# A header with one of these is beyond doubt, whereas `books` or `ticket` might have been bought.
_PLAIN_NAME = re.compile(
    r"(?i)(item(set)?s?|products?|goods|(.*[\W_]|t)?id|商品|物品|项[目集]?|.*号)|.*\d"
)


def heading_of(rows: Sequence[Row], options: ReadOptions) -> tuple[int, bool]:
    """How many rows stand above the baskets, and whether the last is known to name the columns."""
    if options.header_row is not None:
        is_there = 0 < options.header_row <= len(rows)
        return options.header_row, is_there and is_header(rows[options.header_row - 1])
    uses = Counter(cell for row in rows for cell in row)
    for at, row in enumerate(rows[: 2 * MOST_TITLES]):
        cells = [cell for cell in row if cell]
        if any(uses[cell] > 1 for cell in cells):
            break
        if cells and is_header(cells):
            if len(cells) == 1 and not is_strange(row, rows[at + 1 :]):
                break  # `books`, above `books pens`
            return at + 1, True
    return 0, False


def is_header(row: Row) -> bool:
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


def skipped_notices(rows: Sequence[Row], has_header: bool) -> list[Message]:
    """A notice for each row above the baskets, unless it plainly names the columns."""
    if has_header and any(map(_PLAIN_NAME.fullmatch, [*rows[-1], *_first_word(rows[-1])])):
        rows = rows[:-1]
    filled = ((line, row) for line, row in enumerate(rows, 1) if any(row))
    return [say("discovery.items_skipped_line", line=line, text=_text(row)) for line, row in filled]


def _first_word(row: Row) -> list[str]:
    return re.findall(r"[^\s,;，、:：]+", " ".join(row))[:1]


def doubts(baskets: Baskets, top: Sequence[Row], skipped: int, is_joined: bool) -> list[Message]:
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
    return ", ".join(filter(str.strip, row))[:60]
