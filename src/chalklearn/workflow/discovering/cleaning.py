"""Stage 2: spellings, repeated rows, outliers and gaps. Each change is counted, on a copy."""

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from chalklearn.table import gaps
from chalklearn.table.intake import Array
from chalklearn.table.spelling import commonest_spellings
from chalklearn.workflow.screening import is_identifier, is_key

FENCE = 5.0  # interquartile ranges beyond a quartile: for a normal column, 7.4 deviations
WIDER = 2.44  # a normal column's middle 90% over its middle half, which ties can make too narrow
LOG_FENCE = 6.0  # steps like that from the 75th to the 95th percentile, on a log scale
MOST_OUTLIERS = 0.01  # more than this share are a tail or a group, and no slips
MOST_APART = 0.05  # unless they all lie twice as far out, as a code such as 9999 does
CHANCE_REPEATS = 0.05  # the share of the repeats that chance may explain, if they are copies
LEAST_DISTINCT = 0.25  # of the rows. With fewer, repeating is what the table's rows do.
NEAR_COLUMNS = 3
MOST_SPELLINGS = 50_000  # distinct texts in a column that is searched for them


@dataclass
class Changes:
    """Of one column. A value outside `fences` is an outlier, and `fill` stands in for a gap."""

    respelt: int = 0
    spellings: dict[str, str] = field(default_factory=dict)
    outliers: int = 0
    fences: tuple[float, float] = (-np.inf, np.inf)
    gaps: int = 0
    fill: Any = None


@dataclass(frozen=True)
class Cleaned:
    """`observed` has one spelling of each word and no copied rows, but still its gaps and outliers.

    `repeats` counts the rows that equal an earlier one. They were removed if `are_copies`.
    """

    observed: pl.DataFrame
    changes: dict[str, Changes]
    repeats: int
    are_copies: bool

    def tamed(self, name: str) -> pl.Series:
        """A column with its outliers as gaps."""
        column, changes = self.observed[name].alias("x"), self.changes[name]
        if not changes.outliers:
            return column
        return column.set(~column.is_between(*changes.fences).fill_null(True), None)

    @cached_property
    def filled(self) -> pl.DataFrame:
        tamed = ((name, self.tamed(name), each.fill) for name, each in self.changes.items())
        return pl.DataFrame({n: c if fill is None else c.fill_null(fill) for n, c, fill in tamed})


def clean(table: pl.DataFrame, target: str | None, keep_case: bool) -> Cleaned:
    """The target is never filled in: that would be to invent answers. Nor is a column that is
    mostly empty, such as one of comments: its outliers become gaps.
    """
    changes = {name: Changes() for name in table.columns}
    # Polars takes a name such as ^a$ for a pattern, so the work is done under plain ones.
    columns = [_one_spelling(c.alias("x"), changes[c.name], keep_case) for c in table]
    plain = pl.DataFrame([column.alias(str(j)) for j, column in enumerate(columns)])
    table, distinct = (
        pl.DataFrame(dict(zip(changes, frame, strict=True)))
        for frame in (plain, plain.unique(maintain_order=True))
    )
    repeats = len(table) - len(distinct)
    are_copies = repeats > 0 and _tells_rows_apart(distinct, len(table))
    cleaned = Cleaned(distinct if are_copies else table, changes, repeats, are_copies)
    for column in cleaned.observed:
        own = changes[column.name]
        if column.name == target or is_identifier(column):
            continue
        if column.dtype.is_numeric():
            own.fences, own.outliers = _fences(
                column.alias("x").drop_nulls().cast(pl.Float64).to_numpy()
            )
        if column.count() < len(column) / 2:
            continue
        own.gaps = column.null_count()
        if own.gaps + own.outliers:
            own.fill = usual(cleaned.tamed(column.name))
    return cleaned


def usual(column: pl.Series) -> Any:
    """The median, as a value that the column has; or the commonest word."""
    known = column.alias("x").drop_nulls()
    if known.dtype.is_numeric() or known.dtype.is_temporal():
        return known.sort()[(len(known) - 1) // 2]
    return known.mode().sort()[0]


def _one_spelling(column: pl.Series, changes: Changes, keep_case: bool) -> pl.Series:
    """Words that differ in case, width or spacing alone become the commonest of them."""
    if column.dtype.is_float():
        return column.fill_nan(None)
    if column.dtype not in (pl.String, pl.Categorical) or column.n_unique() > MOST_SPELLINGS:
        return column
    text = column.cast(pl.String)
    counts: dict[str, int] = dict(text.alias("text").drop_nulls().value_counts().rows())
    plain = {word: _plain(word) for word in counts}
    totals: dict[str, int] = {}
    for word, count in counts.items():
        totals[plain[word]] = totals.get(plain[word], 0) + count
    key, chosen = commonest_spellings(totals, keep_case), dict[str, str]()
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        if plain[word] in gaps.ALWAYS:
            text = text.set((text == word).fill_null(False), None)
        elif (usual := chosen.setdefault(key[plain[word]], gaps.trim(word))) != word:
            changes.spellings[word] = usual
            changes.respelt += counts[word]
    return text.replace(changes.spellings) if changes.spellings else text


def _plain(word: str) -> str:
    narrow = (unicodedata.normalize("NFKC", c) if "！" <= c <= "～" else c for c in word)
    return " ".join(gaps.trim("".join(narrow)).split())


def _tells_rows_apart(distinct: pl.DataFrame, rows: int) -> bool:
    """Whether two different records would hardly ever be equal. In a table of sex, class and
    survival they often are, and those rows are not copies.
    """
    keys = (
        is_key(c, len(c), c.count(), c.drop_nulls().n_unique())
        for c in filter(is_identifier, distinct)
    )
    if len(distinct) > rows / 2 and any(keys):
        return True
    agree = np.array([((c.alias("x").unique_counts() / len(c)) ** 2).sum() for c in distinct])
    chance = rows**2 / 2 * agree.prod()
    # Where columns go together, rows that differ in just one of them show the chance better.
    for j in np.argsort(agree)[: min(NEAR_COLUMNS, len(agree) - 1)]:
        others = pl.DataFrame({str(k): c for k, c in enumerate(distinct) if k != j})
        sizes = others.group_by(pl.all()).len()["len"].cast(pl.Float64).to_numpy()
        chance = max(chance, np.sum(sizes * (sizes - 1) / 2) * agree[j])
    return bool(
        len(distinct) >= LEAST_DISTINCT * rows and chance < CHANCE_REPEATS * (rows - len(distinct))
    )


def _fences(values: Array) -> tuple[tuple[float, float], int]:
    """Far outside the quartiles, and for a column of amounts far outside on a log scale too."""
    none = (-np.inf, np.inf), 0
    if not len(values):
        return none
    low, high = np.quantile(values, [0.25, 0.75])
    bottom, top = (
        np.quantile(values, 0.05, method="higher"),
        np.quantile(values, 0.95, method="lower"),
    )
    reach = FENCE * max(high - low, (top - bottom) / WIDER)
    least, most = low - reach, high + reach
    if low >= 0 and high > 0 and np.mean(values < 0) <= MOST_APART:
        most = max(most, high * min(top / high, 1e6) ** LOG_FENCE)
    outside = values[(values < least) | (values > most)]
    is_apart = ((outside < 2 * least - low) | (outside > 2 * most - high)).all()
    limit = max((MOST_APART if is_apart else MOST_OUTLIERS) * len(values), len(values) >= 20)
    is_few = 0 < len(outside) <= limit
    return ((float(least), float(most)), len(outside)) if is_few and low < high else none
