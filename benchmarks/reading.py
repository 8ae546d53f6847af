"""Reading a clean CSV file of about 100 MB, against `pandas.read_csv`."""

import tempfile
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from timing import Row, best_times

from chalklearn.table.reader import read_table

MUST = 1.0


def numeric_table() -> pl.DataFrame:
    return pl.DataFrame(np.random.default_rng(0).normal(size=(530_000, 20)).round(6))


def mixed_table() -> pl.DataFrame:
    random, count = np.random.default_rng(0), 1_100_000
    words = pl.Series(["north", "south", "east", "west", "centre", "overseas"])
    first_day = (date(2020, 1, 1) - date(1970, 1, 1)).days
    columns = {"day": pl.Series(first_day + random.integers(0, 2000, count)).cast(pl.Date)}
    for i in range(4):
        columns[f"region{i}"] = words[random.integers(0, len(words), count)]
        columns[f"amount{i}"] = pl.Series(random.normal(500, 200, count).round(4))
        columns[f"count{i}"] = pl.Series(random.integers(0, 5000, count))
    return pl.DataFrame(columns)


def rows() -> Iterator[Row]:
    for work, make in (("numbers", numeric_table), ("numbers, categories and dates", mixed_table)):
        with tempfile.TemporaryDirectory() as folder:
            path, table = Path(folder) / "table.csv", make()
            table.write_csv(path)
            days = [name for name, dtype in table.schema.items() if dtype == pl.Date]
            peer = partial(pd.read_csv, path, parse_dates=days or None)
            ours = partial(read_table, path)
            assert_same(ours(), peer())
            peer_seconds, our_seconds = best_times(peer, ours, runs=15)
            label = f"Reading a {path.stat().st_size / 1e6:.0f} MB CSV of {work}"
        yield Row(label, "pandas", peer_seconds, our_seconds, MUST)


def assert_same(ours: pl.DataFrame, theirs: pd.DataFrame) -> None:
    assert ours.columns == list(theirs.columns)
    for column in ours:
        expected = theirs[column.name].to_numpy()
        if column.dtype == pl.Float64:  # pandas' default parser may be out in the last bit
            np.testing.assert_allclose(column.to_numpy(), expected, rtol=1e-14)
        else:
            assert (column.to_numpy() == expected).all()
