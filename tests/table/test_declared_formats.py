"""ARFF and Parquet, which declare the kinds of their columns."""

from datetime import date, datetime, time
from decimal import Decimal

import polars as pl
import pytest

HEAD = """% A comment, with an odd ' quote
@RELATION 'a test'

@attribute 'the sky' {sunny, 'light rain', snow, '?'}  % snow is never used
@attribute heat REAL
@attribute note string
@attribute day date "dd/MM/yyyy"
@data
"""


def test_dense_and_sparse_rows(desk):
    rows = """'light rain', 1.5, 'it\\'s 5%, {ok}', 04/03/2026
    % between rows
    ?,?,"007",?
    {0 '?', 1 2, 3 "31/01/2026"}
    {}
    """
    frame = desk.load(HEAD + rows, name="named wrongly.txt").frame
    assert frame.schema["the sky"] == pl.Enum(["sunny", "light rain", "snow", "?"])
    assert frame.rows() == [
        ("light rain", 1.5, "it's 5%, {ok}", date(2026, 3, 4)),
        (None, None, "007", None),
        ("?", 2.0, None, date(2026, 1, 31)),
        ("sunny", 0.0, None, None),
    ]


def test_nominals_that_look_like_numbers_and_iso_dates(desk):
    text = "@relation r\n@attribute 级{2,1}\n@attribute t date\n@data\n1,2026-03-04T14:30:00\n"
    frame = desk.load(text.encode("utf-16"), name="t.arff").frame
    assert frame.schema["级"] == pl.Enum(["2", "1"])
    assert frame.rows() == [("1", datetime(2026, 3, 4, 14, 30))]
    assert desk.columns(text, kinds={"级": "numeric"}) == {"级": [1]}
    assert desk.columns(text, missing="1")["级"] == [None]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "fog,1,x,?", "Line 9 has “fog”"),
        (HEAD + "sunny,hot,x,?", "Line 9 has “hot”"),
        (HEAD + "sunny,1,x,2026-03-04", "Line 9 has “2026-03-04”"),
        (HEAD + "sunny,Infinity,x,?", "line 9 is infinite"),
        (HEAD + "sunny,1", "Line 9 has 2 values"),
        (HEAD + "sunny,1,'x,?", "Line 9 is not valid"),
        (HEAD + "{9 1}", "Line 9 is not valid"),
        (HEAD + "sunny,1,x,?,{2}", "weight"),
        (HEAD, "no rows"),
        (HEAD.replace("REAL", "relational"), "Line 5"),
        (HEAD.replace("note", "heat"), "Line 6 declares “heat” a second time"),
    ],
)
def test_arff_errors(desk, text, said):
    assert said in desk.error(text, name="t.arff")


def test_parquet_types(desk, tmp_path):
    pl.DataFrame(
        {
            "small": pl.Series([1, None], dtype=pl.UInt8),
            "huge": pl.Series([2**64 - 1, 1], dtype=pl.UInt64),
            "real": pl.Series([0.5, float("nan")], dtype=pl.Float32),
            "money": [Decimal("1.25"), Decimal("2.50")],
            "flag": [True, False],
            "digits": ["1", ""],
            "clock": [time(8, 30), None],
            "day": [date(2026, 3, 4), None],
            "lists": [[1], [2]],
        }
    ).write_parquet(path := tmp_path / "[a].parquet")
    assert '--ignore "lists"' in desk.error(path)
    table = desk.load(path, ignore="lists")
    assert table.frame.rows() == [
        (1, "18446744073709551615", 0.5, 1.25, "true", "1", "08:30:00", date(2026, 3, 4)),
        (None, "1", None, 2.5, "false", None, None, None),
    ]
    assert table.frame.dtypes[:4] == [pl.Int64, pl.String, pl.Float64, pl.Float64]
    assert table.cells.width == 9
