"""Items that were typed into one cell or line: `milk, bread`, `I1 I2`, `{牛奶、面包}`."""

import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets, from_column
from chalklearn.language import Value, say
from chalklearn.table import gaps
from chalklearn.table.options import SEPARATOR_NAMES

# Marks that one typist mixes. A tie goes to the earlier, since a name may well have a comma in it.
FAMILIES = ("\n", "\t", "|", ";；", ",，、")
SAMPLE = 2_000
BRACKETS = ((r"\[", r"\]"), ("{", "}"), ("(（", ")）"), ("【", "】"), ("<〈", ">〉"))
# A list may hold brackets of its own kind, one deep. `(a), (b)` is no list.
LIST = "|".join(f"[{a}](?:[^{a}{b}]|[{a}][^{a}{b}]*[{b}])*[{b}]" for a, b in BRACKETS)
QUOTED = r"""(?s)^['"](.*)['"]$"""


def marks_in(cells: pl.Series) -> tuple[str, float]:
    """The marks that part the most cells, and in what share of the cells they are."""
    sample = gaps.trimmed(cells.drop_nulls().gather_every(len(cells) // SAMPLE + 1))
    found = {marks: int(sample.str.contains_any(list(marks)).sum()) for marks in FAMILIES}
    best = max(found, key=found.__getitem__)
    if found[best] <= (spaced := int(sample.str.contains(r"\s").sum())) / 10:
        return " ", spaced / max(1, len(sample))
    return best, found[best] / len(sample)


def shown(separator: str) -> Value:
    names = {" ": say("table.space"), "\t": say("table.tab"), "\n": say("discovery.items_newline")}
    return names.get(separator, f"“{separator}”")


def split(cells: pl.Series, separator: str | None, keep_case: bool) -> tuple[Baskets, Value]:
    """A basket for each cell, and the separator as it is to be shown."""
    cells = gaps.trimmed(cells.fill_null(""))
    is_bracketed = cells.str.contains(f"^(?:{LIST})?$").all()
    if is_bracketed:
        cells = cells.str.slice(1).str.head(-1)
    if separator:
        separator = SEPARATOR_NAMES.get(separator.lower(), separator)
    else:
        marks = marks_in(cells)[0]
        separator = max(marks, key=lambda mark: cells.str.contains(mark, literal=True).sum())
        if len(marks) > 1:
            cells = cells.str.replace_all(f"[{marks}]", separator)
    if separator == " ":
        cells = cells.str.replace_all(r"\s+", " ")
    lists = cells.str.split(separator)
    items = lists.explode()
    if is_bracketed:  # a list as Python prints it
        items = gaps.trimmed(items).str.replace(QUOTED, "$1")
    return from_column(lists.list.len().to_numpy(), items, keep_case), shown(separator)
