"""A table whose parts differ, and a listener that keeps what it hears."""

import numpy as np
import polars as pl

from chalklearn.language import to_words
from chalklearn.progress import Listener


def flats(rows=1200, seed=0):
    """Its first quarter has no `age`; the last alone has the town Hull and the class auction."""
    random = np.random.default_rng(seed)
    area, age = random.uniform(30, 150, rows).round(1), random.integers(0, 60, rows)
    town = random.choice(["Leeds", "York", "北京"], rows).astype(object)
    town[-rows // 8 :] = "Hull"
    price = (2 * area - age + 30 * (town == "York") + random.normal(0, 9, rows)).round(2)
    sale = np.where(price > 150, "slow", "quick").astype(object)
    sale[-rows // 10 :] = "auction"
    frame = pl.DataFrame(
        {
            "flat_id": np.arange(rows) + 1000,
            "ref": [f"R{row}x" for row in range(rows)],
            "area": area,
            "age": age,
            "listed": pl.Series(random.integers(19_000, 20_000, rows)).cast(pl.Date),
            "town": town.tolist(),
            "price": price,
            "sale": sale.tolist(),
        }
    )
    row = pl.int_range(pl.len())
    return frame.with_columns(
        pl.when(row >= rows // 4, row % 11 > 0).then("age"),
        pl.when(row % 13 > 0).then("town"),
        pl.when(row % 17 > 0).then(pl.col("price", "sale")).name.keep(),
    )


def write_parts(frame, folder, suffix, count=4):
    folder.mkdir()
    for at, part in enumerate(frame.iter_slices(-(-len(frame) // count)), 8):
        (part.write_csv if suffix == "csv" else part.write_parquet)(folder / f"p{at}.{suffix}")
    return folder


class Heard(Listener):
    def __init__(self):
        self.notices = []

    def notice(self, message):
        if message.key != "compute.compiling":  # which depends on the cache
            self.notices.append(to_words(message, "en"))
