"""Whatever a user passes as baskets."""

import os
from collections.abc import Callable, Iterable, Mapping, Set, Sized
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets, from_lists, tidied
from chalklearn.discovery.itemsets.forms import ITEM_NAME, Layout
from chalklearn.discovery.itemsets.headings import is_heading
from chalklearn.discovery.itemsets.joining import SAMPLE, split
from chalklearn.discovery.itemsets.lines import from_file
from chalklearn.discovery.itemsets.numbering import PLAIN, is_gap, listed
from chalklearn.discovery.itemsets.tables import from_table
from chalklearn.files import PathLike
from chalklearn.language import ChalkError, say
from chalklearn.progress import notice
from chalklearn.table.intake import as_series, as_source
from chalklearn.table.reader import LoadedTable, ReadOptions, load_table

MOST_COLUMNS = 1_000  # a dict with more keys names baskets


def as_baskets(given: Any, layout: Layout) -> Baskets:
    if isinstance(given, str | os.PathLike):
        given = from_source(given, ReadOptions(), layout, partial(_read, given))
    baskets = given if isinstance(given, Baskets) else _from_memory(given, layout)
    if len(baskets.codes) <= len(baskets) and np.diff(baskets.starts).max() == 1:
        baskets = baskets.noting(notices=[say("discovery.items_all_single")])
    for message in baskets.notices:
        notice(message)
    return baskets


def from_source(
    name: PathLike,
    options: ReadOptions,
    layout: Layout,
    read: Callable[[ReadOptions], LoadedTable],
) -> Baskets:
    """A file of baskets, or else the table that `read` gives.

    Orders and products have codes, which may be numbers in most rows and `C5361` in a few. The
    reader refuses such a mixture, so a column with such a name is read again as text.
    """
    if isinstance(found := from_file(name, options, layout), Baskets):
        return found
    options = found
    keys = [layout.basket] if isinstance(layout.basket, str) else layout.basket or ()
    codes = [*options.categorical, *keys, *filter(None, [layout.item])]
    while True:
        try:  # spellings are merged later, in the same way for every form
            table = read(replace(options, keep_case=True, categorical=codes))
        except ChalkError as error:
            column = str(error.message.values.get("column"))
            if column in codes or not is_heading(column):
                raise
            codes.append(column)
        else:
            return from_table(table.frame, layout)


def _read(path: PathLike, options: ReadOptions) -> LoadedTable:
    table = load_table(path, options)
    for message in table.notices:
        notice(message)
    return table


def _from_memory(given: Any, layout: Layout) -> Baskets:
    if hasattr(given, "tocsr"):  # a sparse matrix of SciPy's
        ticks = (given > 0).tocsr()
        baskets = tidied(np.diff(ticks.indptr), ticks.indices, range(ticks.shape[1]), True)
        return baskets.noting(say("discovery.items_form_onehot"))
    if isinstance(given, pl.Series):
        return from_table(given.to_frame(), layout)
    if isinstance(given, pl.LazyFrame) or nw.dependencies.is_into_dataframe(given):
        return from_table(_frame(given), layout)
    if isinstance(given, Mapping):
        if _asks_for_table(layout) or (layout.form == "auto" and _are_columns(given)):
            return from_table(_frame(given), layout)
        given = given.values()
    elif isinstance(given, np.ndarray) and given.ndim == 2 and given.size:
        is_ticks = given.dtype.kind in "biuf" and np.isin(given, (0, 1)).all()
        if given.dtype.kind == "f" or is_ticks or _asks_for_table(layout):
            return from_table(_frame(given), layout)
    if not isinstance(given, Iterable):
        raise ChalkError("discovery.items_not_baskets", value=str(given)[:60])
    rows = given if isinstance(given, list) else list(given)
    if rows and (_are_records(rows) or _asks_for_table(layout)):
        return from_table(_frame(rows), layout)
    return _from_rows(rows, layout)


def _asks_for_table(layout: Layout) -> bool:
    return layout.form in ("long", "onehot", "table") or bool(layout.item or layout.basket)


def _are_columns(given: Mapping[Any, Any]) -> bool:
    """A dict names baskets, unless its lists are equally long and mostly repeat themselves."""
    parts = list(given.values())
    if not all(isinstance(part, Sized) and not isinstance(part, str | Set) for part in parts):
        return False
    if len(set(map(len, parts))) != 1 or len(parts) > MOST_COLUMNS:
        return False
    is_named = any(ITEM_NAME.fullmatch(name) for name in given if isinstance(name, str))
    return is_named or 2 * sum(len({*map(str, part)}) < len(part) for part in parts) >= len(parts)


def _are_records(rows: list[Any]) -> bool:
    """Dicts are a table's rows, unless they give the quantities of different items."""
    top = rows[:SAMPLE]
    if not all(isinstance(row, Mapping) for row in top):
        return False
    are_amounts = all(isinstance(cell, Real) for row in top for cell in row.values())
    return not are_amounts or len(set(map(frozenset, top))) == 1


def _from_rows(rows: list[Any], layout: Layout) -> Baskets:
    if rows and all(isinstance(row, str) or is_gap(row) for row in rows):
        cells = pl.Series([None if is_gap(row) else str(row) for row in rows], dtype=pl.String)
        baskets, separator = split(cells, layout.item_separator, layout.keep_case)
        return baskets.noting(say("discovery.items_form_lines", separator=separator))
    baskets = from_lists(rows, layout.keep_case)
    is_even = len(baskets.codes) == len(rows) * baskets.starts[1] > 2 * len(rows)
    if layout.form == "auto" and is_even and set(baskets.names[:3]) == {0, 1}:
        return from_table(_frame(rows), layout)  # ticks, and not the items 0 and 1 again and again
    return baskets


def _frame(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    source = as_source(table)
    names = source.names or [f"column_{at + 1}" for at in range(source.shape[1])]
    if {"itemset", "count", "support"} <= set(names):
        raise ChalkError("discovery.items_derived")
    columns = []
    for at, name in enumerate(names):
        cells = source.cells(at)
        if isinstance(cells, pl.Series) and cells.dtype.is_nested():
            columns.append(cells.alias(name))
        elif type(next(filterfalse(is_gap, cells), None)) in (*PLAIN, np.ndarray):
            lists = [as_series(list(listed(cell)), "") for cell in cells]
            columns.append(pl.Series(name, lists))
        else:
            columns.append(source.column(at, name, infer=True))
    return pl.DataFrame(columns)
