"""What stands under the data: footnotes, signatures, and rows such as `Total` and `最高分`.

A grid's first column holds the number of each row in the file.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from chalklearn.language import listing, say
from chalklearn.table import gaps
from chalklearn.table.kinds import survey
from chalklearn.table.numbers import MARKS, looks_numeric
from chalklearn.table.source import Log

FOOTER_ROWS = 30
_CAPTION = re.compile(
    r"(notes?|sources?|remarks?|注|备注|说明|(数据|资料)?来源"
    r"|(制表|填表|填报|审核|复核|审批|批准|负责|经办|录入|统计|打印)(人|员|单位|日期|时间)?"
    r"|(班主任|(任课)?[教老]师|校长|家长)(签[名字章])?|签[名字章]|日期"
    r"|(prepared|compiled|checked|reviewed|approved|signed) by|signed|signature|teacher|date"
    r")\s*\d*[:：]"
)
_MARKUP = re.compile(r"[*#]\s|```")
_SIGNERS = ("制表", "制表人", "填表人", "审核人", "prepared by")  # plain even with no colon

_SUMS = (
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "合计",
    "总计",
    "小计",
    "总和",
    "汇总",
)
_MEANS = ("average", "mean", "avg", "平均", "平均值", "平均分", "平均数", "均值", "均分")
_STANDARDS = ("及格", "不及格", "合格", "不合格", "优秀", "优良", "良好", "通过", "达标", "低分")
# Labels → the figures that such a row may give for a column.
_FORMULAS: dict[tuple[str, ...], Callable[[pl.Series], list[Any]]] = {
    (*_SUMS, "总分"): lambda values: [values.sum()],
    _MEANS: lambda values: [values.mean()],
    ("max", "maximum", "highest", "最高", "最高分", "最大值"): lambda values: [values.max()],
    ("min", "minimum", "lowest", "最低", "最低分", "最小值"): lambda values: [values.min()],
    ("median", "中位数"): lambda values: [values.median()],
    ("mode", "众数"): lambda values: values.mode().to_list(),
    ("count", "人数", "总人数", "参考人数", "实考人数", "应考人数", "计数"): (
        lambda values: [values.count(), len(values)]
    ),
    ("std", "sd", "stdev", "std dev", "standard deviation", "标准差"): (
        lambda values: [values.std(), values.std(ddof=0)]
    ),
    ("variance", "方差"): lambda values: [values.var(), values.var(ddof=0)],
    ("pass rate", "fail rate", "缺考人数", *(a + b for a in _STANDARDS for b in ("率", "人数"))): (
        lambda _: []  # the pass mark is not in the table
    ),
}
_SUMMARIES = {label: formula for labels, formula in _FORMULAS.items() for label in labels}
_FIRST_NAMES = ("max", "min")


@dataclass(frozen=True)
class _Row:
    index: int
    number: int
    cells: dict[str, str]  # only those that are not blank

    @property
    def key(self) -> str:
        return next(iter(self.cells))

    @property
    def text(self) -> str:
        return self.cells[self.key]

    @property
    def label(self) -> str:
        """`平均分` for `班级平均分：` and `平 均 分（分）`."""
        return re.sub(r"^(班级|全班|年级|class )|\s*[(（].*[)）]|[.:：]$", "", _folded(self.text))

    @property
    def figures(self) -> list[str]:
        return [key for key, text in self.cells.items() if looks_numeric(text)]

    @property
    def has_words(self) -> bool:
        others = set(self.cells.values()) - {self.text, *gaps.MARKERS, *gaps.ALWAYS}
        return not all(map(looks_numeric, others))


@dataclass(frozen=True)
class _Table:
    """`grid` has its last rows, and `earlier` reads any others again, a part at a time."""

    grid: pl.DataFrame
    earlier: Callable[[], Iterable[pl.DataFrame]]

    def parts(self, above: _Row | None = None) -> Iterator[pl.DataFrame]:
        yield from self.earlier()
        yield self.grid.head(above.index) if above else self.grid

    def data(self, first: _Row) -> Iterator[pl.DataFrame]:
        """What a footer that starts with this row would sum up."""
        return (part.filter(~_says(part[first.key], _SUMS + _MEANS)) for part in self.parts(first))


def without_footer(
    grid: pl.DataFrame,
    log: Log,
    earlier: Callable[[], Iterable[pl.DataFrame]] = tuple,
    subtotals: Iterable[tuple[int, str]] = (),
) -> pl.DataFrame:
    """The grid less its footer. Rows that may be summaries, but are not shown to be, stay.

    If the grid is only the end of a table, `earlier` gives the rest, which has these `subtotals`.
    """
    table = _Table(grid, earlier)
    notes: list[_Row] = []
    labelled: list[_Row] = []
    tail = _last_rows(grid)
    for row in reversed(tail):
        if _is_note(row, table):
            notes.insert(0, row)
        elif _is_labelled(row, table):
            labelled.insert(0, row)
        else:
            break
    starts = (at for at in range(len(labelled)) if _are_summaries(labelled[at:], table))
    if summaries := labelled[next(starts, len(labelled)) :]:
        rows = listing([row.number for row in summaries], limit=6)
        labels = listing([row.text for row in summaries], limit=6)
        log.notice(say("table.summary_rows", count=len(summaries), rows=rows, labels=labels))
    for row in notes:
        log.notice(say("table.footnote_row", row=row.number, text=row.text[:60]))
    if footer := notes + summaries:
        top = min(row.index for row in footer)
        kept = [row.index for row in labelled if row.index > top and row not in summaries]
        grid = pl.concat([grid.head(top), grid[kept]]) if kept else grid.head(top)
    doubtful = [
        row
        for row in tail
        if row not in footer
        and (row in labelled or (not _is_everyday(row.label) and _is_labelled(row, table)))
    ]
    _mention_kept(doubtful, [*subtotals, *subtotal_rows(grid)], log)
    return grid


def _last_rows(grid: pl.DataFrame) -> list[_Row]:
    start, keys = max(1, grid.height - FOOTER_ROWS), grid.columns[1:]
    rows = []
    for index, (number, *values) in enumerate(grid.slice(start).rows(), start):
        texts = ("" if value is None else gaps.trim(str(value)) for value in values)
        rows.append(_Row(index, number, {k: t for k, t in zip(keys, texts, strict=True) if t}))
    return rows


def _folded(cell: str) -> str:
    return re.sub(r"(?<![a-z])\s+", "", cell.lower())


def _is_everyday(label: str) -> bool:
    """Whether the label could as well be a name or a category: Total is a firm."""
    return label.isascii() and label.isalpha()


def _is_note(row: _Row, table: _Table) -> bool:
    """A footnote, or a line of signatures such as `制表人：李老师 … 审核：张主任`."""
    if table.grid.width == 2 or row.figures:
        return False
    captioned = bool(_CAPTION.match(_folded(row.text))) or row.label in _SIGNERS
    if len(row.cells) == 1:
        return captioned or bool(_MARKUP.match(row.text))
    if not captioned:
        return False
    above = (part[row.key].cast(pl.String) for part in table.parts(row))
    return sum(2 * (c.str.contains("[:：]") | (c == row.text)).sum() - len(c) for c in above) < 0


def _is_labelled(row: _Row, table: _Table) -> bool:
    """Whether the row starts like a summary, with a word that is not a category of its column."""
    if row.label not in _SUMMARIES:
        return False
    alike = ((part[row.key].cast(pl.String) == row.text).sum() for part in table.parts())
    return row.label in _SUMS or sum(alike) <= 1


def _are_summaries(rows: Sequence[_Row], table: _Table) -> bool:
    """Whether these last rows, from the very first of them, sum up those above."""
    first, *rest = rows
    if all(part.is_empty() for part in table.data(first)):
        return False
    blank = (key for key in table.grid.columns[1:] if key not in first.cells)
    unlike_data = any(not any(part[key].has_nulls() for part in table.data(first)) for key in blank)
    supported = unlike_data or any(_follows(row, first, table) for row in rest)
    if first.label in _FIRST_NAMES:
        return supported and not first.has_words and _follows(first, first, table)
    if supported and not first.has_words and not _is_everyday(first.label):
        return True
    return _follows(first, first, table)


def _follows(row: _Row, first: _Row, table: _Table) -> bool:
    """Whether at least half of the row's figures are what its label says of the data."""
    agree = []
    for key in row.figures:
        figure = table.grid[key].slice(row.index, 1)
        above, claimed = _numbers((part[key] for part in table.data(first)), figure)
        if above.count() and claimed is not None:
            # The figure may have been rounded to the digits that it shows.
            rounding = 0.5 * 10 ** -len(str(claimed).partition(".")[2])
            figures = (f for f in _SUMMARIES[row.label](above) if f is not None)
            agree.append(any(math.isclose(claimed, f, abs_tol=rounding) for f in figures))
    return any(agree) and 2 * sum(agree) >= len(agree)


def _numbers(parts: Iterable[pl.Series], figure: pl.Series) -> tuple[pl.Series, Any]:
    """A column and the figure under it, read with the decimal mark that suits the most of them."""
    read: dict[str, list[pl.Series]] = {mark: [] for mark in MARKS}
    unread = dict.fromkeys(MARKS, 0)
    for part in parts:
        column = survey(pl.concat([part, figure]).cast(pl.String), "numeric")
        for mark in MARKS:
            values = column.readings.get(mark)
            if values is None:  # plain numbers with a point
                values, unread[mark] = column.readings["."], unread[mark] + len(column.cells)
            elif column.distinct is not None:
                unread[mark] += values.null_count()
                values = column.cells.replace_strict(column.distinct, values, default=None)
            read[mark].append(values)
    best = read[min(MARKS, key=unread.__getitem__)]
    return pl.concat(values.head(-1).cast(pl.Float64) for values in best), best[-1][-1]


def _says(cells: pl.Series, labels: Iterable[str]) -> pl.Series:
    spaced = ((word, word.title(), word.upper(), " ".join(word)) for word in labels)
    spellings = [text + end for texts in spaced for text in texts for end in ("", ":", "：")]
    return cells.cast(pl.String).is_in(spellings).fill_null(False)


def subtotal_rows(grid: pl.DataFrame) -> list[tuple[int, str]]:
    """The number and first cell of each row that starts with a word such as `Total`."""
    first = grid.to_series(1)
    return grid[:, :2].filter(_says(first, _SUMS)).rows() if first.dtype == pl.String else []


def _mention_kept(doubtful: Iterable[_Row], subtotals: Iterable[tuple[int, str]], log: Log) -> None:
    """Point out these rows, and subtotals anywhere; the user decides."""
    texts = {row.number: row.text for row in doubtful} | dict(subtotals)
    if rows := sorted(texts):
        shown = listing(rows, limit=6)
        log.notice(say("table.totals_kept", count=len(rows), rows=shown, text=texts[rows[0]]))
