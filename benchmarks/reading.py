"""Reading a clean CSV file of about 100 MB, against `pandas.read_csv`."""

import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from chalklearn.table.reader import read_table

MUST = 1.0
RUNS = 5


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


def rows() -> Iterator[tuple[str, str, float, float, float]]:
    """The work, the peer, its seconds, our seconds, and the ratio that we must reach."""
    for work, make in (("numbers", numeric_table), ("numbers, categories and dates", mixed_table)):
        with tempfile.TemporaryDirectory() as folder:
            path, table = Path(folder) / "table.csv", make()
            table.write_csv(path)
            days = [name for name, dtype in table.schema.items() if dtype == pl.Date]
            peer = partial(pd.read_csv, path, parse_dates=days or None)
            ours = partial(read_table, path)
            assert_same(ours(), peer())
            peer_seconds, our_seconds = best_times(peer, ours)
            label = f"Reading a {path.stat().st_size / 1e6:.0f} MB CSV of {work}"
        yield label, "pandas.read_csv", peer_seconds, our_seconds, MUST


def assert_same(ours: pl.DataFrame, theirs: pd.DataFrame) -> None:
    assert ours.columns == list(theirs.columns)
    for column in ours:
        expected = theirs[column.name].to_numpy()
        if column.dtype == pl.Float64:  # pandas' default parser may be out in the last bit
            np.testing.assert_allclose(column.to_numpy(), expected, rtol=1e-14)
        else:
            assert (column.to_numpy() == expected).all()


def best_times(*jobs: Callable[[], object]) -> list[float]:
    """The least time of each job. They take turns, so that a busy spell slows them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(RUNS):
        for at, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[at] = min(best[at], time.perf_counter() - start)
    return best


if __name__ == "__main__":
    for work, peer, theirs, ours, _ in rows():
        print(f"{work}: {peer} {theirs:.2f} s, chalklearn {ours:.2f} s, {theirs / ours:.2f}x")
