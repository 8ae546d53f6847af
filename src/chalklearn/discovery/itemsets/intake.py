"""Whatever a user passes as baskets."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from chalklearn.discovery.itemsets.baskets import Baskets, from_lists, tidied
from chalklearn.discovery.itemsets.forms import Layout
from chalklearn.discovery.itemsets.joining import split
from chalklearn.discovery.itemsets.numbering import PLAIN, is_gap, listed
from chalklearn.discovery.itemsets.tables import from_table
from chalklearn.language import ChalkError, say
from chalklearn.progress import notice
from chalklearn.table.intake import as_series, as_source, is_pandas


def as_baskets(given: Any, layout: Layout) -> Baskets:
    if isinstance(given, str | os.PathLike):
        given = _from_path(given, layout)
    baskets = given if isinstance(given, Baskets) else _from_memory(given, layout)
    for message in baskets.notices:
        notice(message)
    return baskets


def _from_path(path: Any, layout: Layout) -> Baskets | pl.DataFrame:
    from chalklearn.discovery.itemsets.lines import from_file
    from chalklearn.table.reader import ReadOptions, read_table

    baskets = from_file(path, ReadOptions(), layout)
    return read_table(path, keep_case=layout.keep_case) if baskets is None else baskets


def _from_memory(given: Any, layout: Layout) -> Baskets:
    if hasattr(given, "tocsr"):  # a sparse matrix of SciPy's
        ticks = (given > 0).tocsr()
        baskets = tidied(np.diff(ticks.indptr), ticks.indices, range(ticks.shape[1]), True)
        return baskets.noting(say("discovery.items_form_onehot"))
    if isinstance(given, pl.Series):
        return from_table(given.to_frame(), layout)
    if isinstance(given, pl.LazyFrame) or nw.dependencies.is_into_dataframe(given):
        return from_table(_frame(given), layout)
    if isinstance(given, Mapping):  # names of baskets, unless columns are spoken of
        if _asks_for_table(layout):
            return from_table(_frame(given), layout)
        given = given.values()
    elif isinstance(given, np.ndarray) and given.ndim == 2 and given.size:
        is_ticks = given.dtype.kind in "biuf" and np.isin(given, (0, 1)).all()
        if given.dtype.kind == "f" or is_ticks or _asks_for_table(layout):
            return from_table(_frame(given), layout)
    if not isinstance(given, Iterable):
        raise ChalkError("discovery.items_not_baskets", value=str(given)[:60])
    rows = given if isinstance(given, list) else list(given)
    if rows and (isinstance(rows[0], Mapping) or _asks_for_table(layout)):
        return from_table(_frame(rows), layout)
    return _from_rows(rows, layout)


def _asks_for_table(layout: Layout) -> bool:
    return layout.form in ("long", "onehot", "table") or bool(layout.item or layout.basket)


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
        cells = table.iloc[:, at] if is_pandas(table) else None
        if cells is not None and type(cells.iloc[0]) in (*PLAIN, np.ndarray):
            lists = [as_series(list(listed(cell)), "") for cell in cells]
            columns.append(pl.Series(name, lists))
        else:
            columns.append(source.column(at, name, infer=True))
    return pl.DataFrame(columns)
