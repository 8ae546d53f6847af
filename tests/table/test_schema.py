"""Every kind of table goes through the one schema to the same matrix."""

import logging
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from chalklearn import ChalkError
from chalklearn.table.intake import as_one_row, as_source
from chalklearn.table.schema import Schema
from chalklearn.table.target import encode_numbers, learn_classes

NAN = np.nan
COLUMNS = {
    "sky": ["sun", "rain", None],
    "heat": [30, None, 12],
    "wet": [True, False, None],
    "day": [date(1970, 1, 2), None, date(2026, 3, 4)],
}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
MATRIX = [[1, 30, 1, 1], [0, NAN, 0, NAN], [NAN, 12, NAN, 20516]]
FORMS = {
    "dict": COLUMNS,
    "rows": ROWS,
    "dicts": [dict(zip(COLUMNS, row, strict=True)) for row in ROWS],
    "objects": np.array(ROWS, object),
    "polars": pl.DataFrame(COLUMNS),
    "lazy": pl.LazyFrame(COLUMNS),
    "pandas": pd.DataFrame(COLUMNS),
    "nullable": pd.DataFrame(COLUMNS).convert_dtypes().astype({"day": "datetime64[s]"}),
    "category": pd.DataFrame(COLUMNS).astype({"sky": "category"}),
}


def encoded(train, other=None, **options):
    return Schema.learn(as_source(train), **options).encode(
        as_source(train if other is None else other)
    )


@pytest.mark.parametrize("train", FORMS)
def test_any_form_can_be_learned_and_any_other_predicted(train):
    for other in FORMS.values():
        assert_array_equal(encoded(FORMS[train], other), MATRIX)


def test_one_row_in_any_form():
    schema = Schema.learn(as_source(COLUMNS))
    for row in (
        ROWS[0],
        FORMS["dicts"][0],
        FORMS["polars"][0],
        FORMS["pandas"].iloc[0],
        FORMS["objects"][0],
    ):
        assert_array_equal(schema.encode(as_one_row(row)), MATRIX[:1])
    with pytest.raises(ChalkError, match="not 3"):
        as_one_row(FORMS["polars"])


@pytest.mark.parametrize("order", "CF")
def test_a_float64_array_is_not_copied(order):
    X = np.ones((3, 2), order=order)
    assert np.shares_memory(encoded(X), X)


def test_columns_are_matched_by_name_and_categories_by_text():
    train = {"sky": ["cloud", "rain", "sun"], "heat": [1, 2, 3]}
    other = {"extra": ["a", "b"], "Heat ": [5, 6], "sky": [" SUN ", "rain"]}
    assert_array_equal(encoded(train, other), [[2, 5], [1, 6]])
    with pytest.raises(ChalkError, match="lacks: heat"):
        encoded(train, {"sky": ["sun"], "hot": [1]})
    with pytest.raises(ChalkError, match="lacks: A"):
        encoded({"a": [1], "A": [2]}, {"a": [1]})


def test_spellings_in_a_frame_merge_but_genotypes_do_not(caplog):
    X = {"word": ["Yes", "yes", " YES ", "yes"], "gene": ["AA", "Aa", "aa", "?"]}
    with caplog.at_level(logging.WARNING):
        assert_array_equal(encoded(X), [[0, 0], [0, 1], [0, 2], [0, NAN]])
    assert "“Yes” → “yes”" in caplog.text
    assert_array_equal(encoded(X, keep_case=True)[:, 0], [1, 2, 0, 2])


@pytest.mark.parametrize("categorical", ["code", ["code"], [0], [-1], [True]])
def test_integer_codes(categorical):
    matrix = encoded({"code": [10, 2, 2]}, {"code": [2.0, 10.0, 3.0]}, categorical=categorical)
    assert_array_equal(matrix[:, 0], [0, 1, NAN])


def test_a_stray_cell_never_makes_a_hundred_categories():
    numbers = [i + 0.5 for i in range(99)]
    for cells in ([*numbers, "12 kg"], [*map(str, numbers), "12 kg"]):
        with pytest.raises(ChalkError, match="12 kg"):
            encoded(pd.DataFrame({"weight": cells}))
    assert_array_equal(encoded({"weight": [1.5, "?", "2"]})[:, 0], [1.5, NAN, 2])


def test_an_array_of_text_gives_back_its_numbers():
    assert_array_equal(encoded(np.array([["sun", 10], ["rain", 9.5]])), [[1, 10], [0, 9.5]])


@pytest.mark.parametrize(
    ("train", "other", "words"),
    [
        ({"x": [1.0, np.inf]}, None, "infinite value in row 2"),
        ({"x": [1, 2]}, {"x": ["one"]}, "one"),
        ({"x": [date(2026, 1, 1)]}, {"x": [3]}, "held dates"),
        (pl.DataFrame({"x": [[1], [2]]}), None, "List"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), None, "Two columns"),
        ({"x": [1, 2], "z": [1]}, None, "differ in length"),
        ([[1, 2], [3]], None, "differ in length"),
        ({"x": [f"t{i}" for i in range(50_001)]}, None, "50001 categories"),
    ],
)
def test_bad_tables_are_named(train, other, words):
    with pytest.raises(ChalkError, match=words):
        encoded(train, other)


@pytest.mark.parametrize(
    "y",
    [
        ["a", None, "b"],
        ["a", NAN, "b"],
        [1, NAN, 0],
        pl.Series([1, None, 0]),
        pl.Series([True, None, False]),
        pd.Series(["a", None, "b"]),
        pd.Series([1, None, 0], dtype="Int64"),
        ["a", "", "b"],
    ],
)
def test_a_gap_in_the_target_is_never_a_class(y):
    with pytest.raises(ChalkError, match="first in row 2"):
        learn_classes(y)


def test_a_target_of_words_is_no_quantity():
    with pytest.raises(ChalkError, match="must hold numbers"):
        encode_numbers(["a", "b"])


def test_true_is_1_and_1_is_1_point_0():
    assert_array_equal(encoded({"a": [False, True]}, {"a": [1.0, 0.0]})[:, 0], [1, 0])
    codes = encoded({"a": [0.0, -0.0, 1.0]}, {"a": ["0", "1.0", "TRUE"]}, categorical="a")
    assert_array_equal(codes[:, 0], [0, 1, 1])


def test_a_column_of_nothing_but_new_categories_is_remarked_on(caplog):
    encoded({"a": ["x", "y"]}, {"a": ["z"] * 20})
    assert "No value in column “a” was seen" in caplog.text


@pytest.mark.parametrize("dtype", [str, object])
def test_a_rows_encoding_does_not_depend_on_its_batch(dtype):
    X = np.array([[cell] for cell in [1.0, "2.50", "5%", "None", *"ABCDE"]], dtype)
    assert_array_equal([encoded(X, X[i : i + 1])[0] for i in range(len(X))], encoded(X))
    assert not np.isnan(encoded(X)).any()


def test_years_are_column_names():
    X = pd.DataFrame([[1, 2]], columns=[2020, 2021])
    assert_array_equal(encoded(X, X[[2021, 2020]]), [[1, 2]])


@pytest.mark.parametrize(
    ("train", "other", "expected"),
    [
        (pd.DataFrame({"t": pd.to_timedelta([60, None], unit="s")}), None, [60, NAN]),
        (np.array([[1], [2]], "m8[m]"), None, [60, 120]),
        (np.ma.masked_equal([[1], [-9]], -9), None, [1, NAN]),
        (pd.DataFrame({"c": pd.Categorical(["a", "?"])}), None, [0, NAN]),
        (pd.DataFrame({"t": pd.to_datetime(["1970-01-02 08:00+08:00"])}), None, [1]),
        (pl.DataFrame({"n": pl.Series([1, 2], dtype=pl.Int128)}), None, [1, 2]),
        ({"empty": [None, None]}, {"empty": ["text"]}, [NAN]),
    ],
)
def test_less_usual_columns(train, other, expected):
    assert_array_equal(encoded(train, other)[:, 0], expected)


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
@pytest.mark.parametrize("odd", ["b", 1, True, None])
def test_a_long_pandas_column_is_read_as_a_short_one_is(dtype, odd):
    short = pd.DataFrame({"a": pd.Series(["a", None, "Yes", "yes", "1", odd], dtype=dtype)})
    sources = as_source(short), as_source(pd.concat([short] * 300))
    few, many = (Schema.learn(source) for source in sources)
    assert few == many
    np.testing.assert_array_equal(many.encode(sources[1])[:6], few.encode(sources[0]))


def test_codes_that_are_floats_keep_their_gaps_and_signed_zeros():
    source = as_source(np.array([[0.0], [-0.0], [np.nan], [2.5]]))
    np.testing.assert_array_equal(Schema.learn(source, [0]).encode(source)[:, 0], [0, 0, np.nan, 1])


def test_a_table_may_be_an_iterator_of_rows():
    source = as_source({"x": x, "word": word} for x, word in [(1, "a"), (2, "b")])
    assert (source.names, source.shape) == (["x", "word"], (2, 2))
