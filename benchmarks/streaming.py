"""`chalklearn predict` on ten million rows: its time against a pandas script, and its memory."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
import polars as pl
import psutil
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from timing import Row

import chalklearn as ck

ROWS = int(os.environ.get("STREAMING_ROWS", 10_000_000))
MOST_BYTES = 10**9
BLOCK = 500_000

# pandas needs pyarrow for Parquet, which is not among our packages; Polars reads and writes for it.
SCRIPT = """
import sys, joblib, pandas as pd
model, data, out = joblib.load(sys.argv[1]), *sys.argv[2:]
if data.endswith(".csv"):
    for at, chunk in enumerate(pd.read_csv(data, chunksize=200_000)):
        chunk["predicted_price"] = model.predict(chunk)
        chunk.to_csv(out, mode="a", header=not at, index=False)
else:
    import polars as pl
    for at, chunk in enumerate(pl.scan_parquet(data).collect_batches(chunk_size=200_000)):
        answers = model.predict(pd.DataFrame({c.name: c.to_numpy() for c in chunk}))
        chunk.with_columns(predicted_price=answers).write_parquet(f"{out}.{at}")
"""


def flats(start: int, count: int) -> pl.DataFrame:
    random = np.random.default_rng(start)
    towns = pl.Series(["Leeds", "York", "Hull", "Bath", "Derby"])
    return pl.DataFrame(
        {
            "id": np.arange(start, start + count),
            "area": random.uniform(30, 150, count).round(1),
            "age": random.integers(0, 60, count),
            "floor": random.integers(0, 20, count),
            "distance": random.uniform(0, 30, count).round(2),
            "town": towns.gather(random.integers(0, 5, count)),
        }
    )


def measured(*arguments: object) -> tuple[float, int]:
    """The seconds and the peak resident bytes of a Python process, looked at every 10 ms."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):  # on Windows, a virtual environment's Python starts another
            family = [process, *process.children()] if os.name == "nt" else [process]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.01)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        folder, X = Path(name), flats(0, 20_000).drop("id")
        y = (2 * X["area"] - X["age"] + 30 * (X["town"] == "York").cast(int)).alias("price")
        ck.save(ck.LinearRegression().fit(X, y), folder / "ours")
        coder = make_column_transformer((OneHotEncoder(), ["town"]), ("passthrough", X.columns[:4]))
        peer = make_pipeline(coder, LinearRegression())
        joblib.dump(peer.fit(pd.DataFrame(X.to_dict(as_series=False)), y), folder / "theirs")
        table = pl.concat(flats(at, min(BLOCK, ROWS - at)) for at in range(0, ROWS, BLOCK))
        table.write_csv(folder / "in.csv")
        table.write_parquet(folder / "in.parquet")
        del table
        for suffix, peer_name in (("csv", "pandas"), ("parquet", "Polars + pandas")):
            data, out, theirs = (folder / f"{stem}.{suffix}" for stem in ("in", "out", "peer"))
            ours = measured("-m", "chalklearn", "predict", folder / "ours", data, "--out", out)
            other = measured("-c", SCRIPT, folder / "theirs", data, theirs)
            written = (pl.scan_csv if suffix == "csv" else pl.scan_parquet)(out)
            last = written.select(pl.len(), pl.col("predicted_price").last()).collect().row(0)
            end = written.tail(1).collect().to_dict(as_series=False)
            np.testing.assert_allclose(last, (ROWS, peer.predict(pd.DataFrame(end))[0]))
            assert ours[1] < MOST_BYTES, f"{suffix}: {ours[1] / 1e6:.0f} MB"
            work = f"predict, {ROWS:,} × 6, {suffix} to {suffix}, in {ours[1] / 1e6:.0f} MB"
            label = f"{peer_name} + scikit-learn in chunks, in {other[1] / 1e6:.0f} MB"
            yield Row(work, label, other[0], ours[0], 1)
