"""The kind and the values of a column of text."""

from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chalklearn.language import ChalkError
from chalklearn.table.kinds import parse_column, stray_cell

DAY = date(2026, 3, 4)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def parse(cells, kind=None):
    return parse_column(pl.Series("x", cells, dtype=pl.String), kind)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2 ", "+3", "-4"], [1, 2, 3, -4]),
        (["1", "NA", "N/A", "null", "-", "", "?", "#N/A", "无"], [1] + [None] * 8),
        (["1"] * 150 + ["1.5"], [1.0] * 150 + [1.5]),
        (["1.5", "NaN", "1e-3", ".5"], [1.5, None, 0.001, 0.5]),
        (["1,234.5", "6,200"], [1234.5, 6200.0]),
        (["1.234,5", "6,200", "1.000"], [1234.5, 6.2, 1000.0]),
        (["1 234,5", "1\xa0000"], [1234.5, 1000.0]),
        (["1,200,000"], [1200000]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["12%", "7%", "0.5 %"], [0.12, 0.07, 0.005]),
        (["¥1,200", "￥30", "-¥5", "8元"], [1200, 30, -5, 8]),
        (["１２", "－３"], [12, -3]),
        (["(7.5)", "2-", "−3", "4"], [-7.5, -2.0, -3.0, 4.0]),
        (["05", "1.5"], [5.0, 1.5]),
        (["2026-03-04", "2026/3/4", "2026年3月4日", "2026.3.4", "NA"], [DAY] * 4 + [None]),
        (["4 Mar 2026", "March 4, 2026", "04-Mar-26"], [DAY] * 3),
        (["4/3/2026", "31/1/2026"], [DAY, date(2026, 1, 31)]),
        (["3/4/2026", "1/31/2026"], [DAY, date(2026, 1, 31)]),
        (["2026-03-04 00:00:00"], [datetime(2026, 3, 4)]),
        (["2026/3/4 2:30 PM", "2026/3/4"], [datetime(2026, 3, 4, 14, 30), datetime(2026, 3, 4)]),
        (["2026-03-04T10:00:00+08:00"], [datetime(2026, 3, 4, 2)]),
    ],
)
def test_numbers_and_dates(cells, values):
    parsed = parse(cells).to_list()
    assert parsed == values
    assert list(map(type, parsed)) == list(map(type, values))


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "EU"],
        ["None", "mild"],
        ["-", "+"],
        ["007", "07", "7"],
        ["110101199003070011", None, "110101199003070012"],
        ["11010119900307001X", *(f"11010119900307002{i}" for i in range(9))],
        ["1" * 25, "3"],
        ["2", "3", "4", "5more"],
        ["1班", "2班"],
        ["①", "②", "10²"],
        ["(1)", "(2)"],
        ["1.2.10", "1.3.11"],
        ["10-19", "20-29"],
        ["Yes", "yes"],
        [None, None],
    ],
)
def test_text_stays_as_written(cells):
    assert parse(cells).dtype == pl.String
    assert parse(cells).to_list() == cells


def test_some_cells_are_missing_among_categories_too():
    assert parse([" a ", "", "?", "#N/A", "N/A"]).to_list() == ["a", None, None, None, "N/A"]


@pytest.mark.parametrize(
    ("cells", "kind", "said"),
    [
        ([*map(str, range(99)), "12 kg"], None, "“x”.*row 100.*“12 kg”"),
        (["1", "2"] * 49 + ["1", "1O.5"], None, "row 100.*“1O.5”"),
        (["1.5", "oops", "2.5"], None, "row 2.*“oops”"),
        (["1.5", "2.5", "3,5"], None, "row 3.*“3,5”"),
        (["2026-01-01", "2026-02-30", "2026-01-02"], None, "dates.*row 2"),
        (["2026-01-01", "0000-01-01", "2026-01-02"], None, "dates.*row 2"),
        (["6,200"], None, "read_table and decimal="),
        (["3/4/2026", "5/6/2026"], None, "read_table and date_order="),
        (["1.5", "inf"], None, "row 2 is infinite"),
        (["1", "1e999"], None, "row 2 is infinite"),
        (["tall"], "numeric", "row 1.*“tall”. Correct it, or replace it with None"),
        (["45306"], "date", "dates.*“45306”"),
    ],
)
def test_errors_name_the_cell(cells, kind, said):
    with pytest.raises(ChalkError, match=said):
        parse(cells, kind)


def test_a_given_kind_holds_with_no_evidence():
    assert parse([None, "NA"], "numeric").dtype.is_numeric()
    assert parse([""], "date").dtype == pl.Date
    assert parse(["007"], "numeric").to_list() == [7]


def test_stray_cell():
    assert stray_cell(pl.Series(["1", "2", "12 kg", "3", "4", "NA"])) == "12 kg"
    assert stray_cell(pl.Series(["1", "2", "NA"])) is None
    assert stray_cell(pl.Series(["2", "4", "more"])) is None


@quick
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_grouped_numbers_come_back(cents, marks):
    cells = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    assert parse(cells).to_list() == [c / 100 for c in cents]


@quick
@given(
    st.lists(st.dates(date(1000, 1, 1))),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_dates_come_back(days, pattern):
    days = [*days, date(2026, 1, 31)]
    assert parse([day.strftime(pattern) for day in days]).to_list() == days
