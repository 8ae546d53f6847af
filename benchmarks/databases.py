"""Reading a million rows from SQLite, against pandas."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from timing import Row, best_times

import chalklearn as ck

TABLE = "CREATE TABLE orders (id INTEGER, price REAL, count INTEGER, shop TEXT, day DATE)"
FILL = """INSERT INTO orders
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
SELECT i, i * 7919 % 10007 / 100.0, NULLIF(i % 9, 0), 'shop ' || (i % 40),
       DATE(2460000.5 + i % 700) FROM n"""


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "shop.db"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"{TABLE}; {FILL};")
            times = best_times(
                lambda: pd.read_sql("SELECT * FROM orders", connection, parse_dates=["day"]),
                lambda: ck.read_table(path),
                runs=3,
            )
    yield Row("Read 1,000,000 × 5 from SQLite", "pandas.read_sql", *times, 1)
