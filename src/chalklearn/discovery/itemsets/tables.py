"""From a table in each form to baskets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets, from_column, tidied
from chalklearn.discovery.itemsets.forms import ABSENT, PRESENT, Layout, Plan, plan
from chalklearn.discovery.itemsets.joining import split
from chalklearn.language import ChalkError, listing, say
from chalklearn.table import gaps
from chalklearn.table.intake import Array
from chalklearn.table.kinds import data_row
from chalklearn.table.spelling import as_text, commonest_spellings

FEW_VALUES = 5  # numbers with no more values than this are not cut into ranges


def from_table(frame: pl.DataFrame, layout: Layout) -> Baskets:
    chosen = plan(frame, layout)
    readers = {"rows": _rows, "joined": _joined, "long": _long, "onehot": _ticks, "table": _values}
    if chosen.form != "joined":
        for name in (*chosen.keys, *chosen.columns):
            if frame[name].dtype.is_nested():
                raise ChalkError("discovery.items_list_column", name=name)
    baskets = readers[chosen.form](frame, chosen, layout)
    used = {*chosen.columns, *(chosen.keys if chosen.form == "long" else ())}
    if unused := [name for name in frame.columns if name not in used]:
        note = say("discovery.items_unused", names=listing(unused, limit=10))
        return replace(baskets, notes=[*baskets.notes, note])
    return baskets


def _rows(frame: pl.DataFrame, chosen: Plan, layout: Layout) -> Baskets:
    cells = pl.DataFrame([as_text(frame[name]) for name in chosen.columns])
    items = cells.select(pl.concat_list(pl.all())).to_series().explode()
    baskets = from_column(np.full(len(frame), cells.width), items, layout.keep_case)
    return baskets.noting(say("discovery.items_form_rows"))


def _joined(frame: pl.DataFrame, chosen: Plan, layout: Layout) -> Baskets:
    column = frame[chosen.columns[0]]
    if column.dtype in (pl.List, pl.Array):
        lists = column.arr.to_list() if column.dtype == pl.Array else column
        lengths = lists.list.len().fill_null(0)
        baskets = from_column(
            lengths.to_numpy(), lists.filter(lengths > 0).explode(), layout.keep_case
        )
        return baskets.noting(say("discovery.items_form_lists", name=column.name))
    baskets, separator = split(as_text(column), layout.item_separator, layout.keep_case)
    return baskets.noting(say("discovery.items_form_joined", name=column.name, separator=separator))


def _long(frame: pl.DataFrame, chosen: Plan, layout: Layout) -> Baskets:
    keys = [_tidy(frame[name]).alias(str(at)) for at, name in enumerate(chosen.keys)]
    pairs = pl.DataFrame([*keys, frame[chosen.columns[0]].alias("item")])
    named = pairs.drop_nulls([key.name for key in keys])
    if named.is_empty():
        raise ChalkError("discovery.items_none")
    groups = named.group_by(key.name for key in keys).agg("item")
    lists = groups.sort(key.name for key in keys)["item"]
    baskets = from_column(lists.list.len().to_numpy(), lists.explode(), layout.keep_case)
    note = say("discovery.items_form_long", basket=listing(chosen.keys), item=chosen.columns[0])
    lost = len(pairs) - len(named)
    return baskets.noting(note, notices=[say("discovery.items_no_basket", count=lost)] * (lost > 0))


def _tidy(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None)
    return gaps.tidy(column) if column.dtype == pl.String else column


def _ticks(frame: pl.DataFrame, chosen: Plan, layout: Layout) -> Baskets:
    rows = [_ticked(frame[name]) for name in chosen.columns]
    baskets = np.concatenate(rows)
    codes = np.repeat(np.arange(len(rows)), list(map(len, rows)))[baskets.argsort(kind="stable")]
    found = tidied(np.bincount(baskets, minlength=len(frame)), codes, chosen.columns, True)
    return found.noting(say("discovery.items_form_onehot"))


def _ticked(column: pl.Series) -> Array:
    """The rows that have the column's item."""
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return (column.cast(pl.Float64).fill_nan(None) > 0).arg_true().to_numpy()
    words = gaps.tidy(as_text(column)).str.to_lowercase()
    amounts = words.cast(pl.Float64, strict=False).fill_nan(None)
    if len(odd := (~words.is_in([*PRESENT, *ABSENT]) & amounts.is_null()).arg_true()):
        place, value = data_row(odd[0]), as_text(column)[odd[0]][:60]
        raise ChalkError("discovery.items_not_tick", name=column.name, place=place, value=value)
    return (words.is_in(PRESENT) | (amounts > 0)).arg_true().to_numpy()


def _values(frame: pl.DataFrame, chosen: Plan, layout: Layout) -> Baskets:
    codes = np.empty((len(frame), len(chosen.columns)), np.int32)
    names: list[str | None] = [None]
    binned = []
    for at, name in enumerate(chosen.columns):
        column = _tidy(frame[name])
        is_quantity = column.dtype.is_numeric() or column.dtype.is_temporal()
        if is_quantity and column.drop_nulls().n_unique() > max(FEW_VALUES, layout.bins):
            own, labels = _ranges(column, layout.bins)
            binned.append(name)
        else:
            own, labels = _categories(column, layout.keep_case)
        codes[:, at] = np.where(own < 0, 0, own + len(names))
        names += labels
    notes = [say("discovery.items_form_table")]
    if binned:
        notes.append(say("discovery.items_binned", names=listing(binned, limit=10), n=layout.bins))
    lengths = np.full(len(frame), len(chosen.columns))
    return tidied(lengths, codes.ravel(), names, True).noting(*notes)


def _categories(column: pl.Series, keep_case: bool) -> tuple[Array, Sequence[str]]:
    """Each row's place among the labels, or −1."""
    text = gaps.tidy(as_text(column)).alias("value")
    usual = commonest_spellings(dict(text.drop_nulls().value_counts().rows()), keep_case)
    places = {value: at for at, value in enumerate(dict.fromkeys(usual.values()))}
    numbers = {spelling: places[value] for spelling, value in usual.items()}
    codes = text.replace_strict(numbers, default=-1, return_dtype=pl.Int32).fill_null(-1)
    return codes.to_numpy(), [f"{column.name} = {value}" for value in places]


def _ranges(column: pl.Series, bins: int) -> tuple[Array, Sequence[str]]:
    """Ranges of about equally many rows. Each ends at a value that occurs, so labels are exact."""
    values, name = column.drop_nulls().sort(), column.name
    bins = min(bins, len(values))
    ends = values.gather([-(-len(values) * part // bins) - 1 for part in range(1, bins)])
    below_top = values.filter(values < values[-1]).tail(1)  # a cut at the top would part nothing
    cuts = pl.concat([ends.filter(ends < values[-1]), below_top[: int(ends[-1] == values[-1])]])
    cuts = cuts.unique().sort()
    codes = np.where(column.is_null(), -1, cuts.search_sorted(column).to_numpy().astype(np.int64))
    texts = as_text(cuts).to_list()
    between = [f"{low} < {name} ≤ {high}" for low, high in pairwise(texts)]
    return codes, [f"{name} ≤ {texts[0]}", *between, f"{name} > {texts[-1]}"]
