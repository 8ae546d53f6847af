"""A rare type of cell either works or is refused by name, wherever it comes in."""

from datetime import time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import chalklearn as ck
from chalklearn import ChalkError

BITS = [0, 1] * 4
CLASSES = list("ab" * 4)


def objects(first, second):
    return pd.Series([first, second] * 4, dtype=object)


def table(cells):
    if isinstance(cells, pl.Series):
        return pl.DataFrame({"odd": cells})
    return pd.DataFrame({"odd": cells}) if isinstance(cells, pd.Series) else {"odd": cells}


NUMBERS = {
    **{str(t): pl.Series(BITS).cast(t) for t in (pl.Int128, pl.UInt128, pl.Float16)},
    **{t: pd.Series(BITS).astype(t) for t in ("Int64", "Float32", "Sparse[float]", "float16")},
    **{f"NumPy {t}": np.array(BITS, t) for t in ("longdouble", ">f8", ">i4")},
    "Decimal": pl.Series(BITS).cast(pl.Decimal(9, 2)),
    "Decimal objects": objects(Decimal(0), Decimal(1)),
    "Object": pl.Series(BITS, dtype=pl.Object),
}
OTHERS = {
    "Duration": pl.Series([timedelta(days) for days in BITS]),
    "Time": pl.Series([time(hour) for hour in BITS]),
    "Period": pd.Series([pd.Period("2026-01") + months for months in BITS]),
    "Interval": pd.Series([pd.Interval(low, low + 1) for low in BITS]),
    "StringDType": np.array(CLASSES, "T"),
    "UTF-8": np.array(["晴".encode(), "雨".encode()] * 4),
    "bytes": objects(b"\xff", b"a"),
    "tuples": objects((1, 2), (2, 1)),
}
REFUSED = {
    "arrays": (objects("a", np.ones(2)), "Row 2 of column .* ndarray"),
    "lists": (objects([1], [2]), "Row 1 of column .* list"),
    "dicts": (objects(1, {"a": 1}), "Row 2 of column .* dict"),
    "Series": (objects(1, pd.Series([1, 2])), "Row 2 of column .* Series"),
    "nameless": (objects(object(), object()), "Row 1 of column .* object"),
    "complex": (pd.Series([1j, 2j] * 4), "holds complex numbers"),
    "too long": (objects(timedelta(0), timedelta.max), "out of range"),
    "Struct": (pl.Series([{"a": bit} for bit in BITS]), "holds Struct"),
    "List": (pl.Series([[bit] for bit in BITS]), "holds List"),
    "Binary": (pl.Series([b"\xff", b"a"] * 4), "holds Binary"),
}


@pytest.mark.parametrize("cells", NUMBERS.values(), ids=NUMBERS)
def test_rare_numbers_are_numbers(cells):
    line = ck.LinearRegression().fit(table(cells), [3, 5] * 4)
    np.testing.assert_allclose(line.predict({"odd": [2]}), [7])
    for learner in (ck.CARTClassifier, ck.CARTRegressor):
        assert_array_equal(learner().fit(table(BITS), cells).predict(table(cells)), BITS)
    weighed = ck.CARTRegressor().fit(table([0] * 8), [3, 5] * 4, sample_weight=cells)
    assert weighed.predict(table([0])) == [5]


@pytest.mark.parametrize("cells", OTHERS.values(), ids=OTHERS)
def test_other_values_tell_rows_apart(cells, tmp_path):
    X = table(cells)
    assert list(ck.CARTClassifier().fit(X, CLASSES).predict(X)) == CLASSES
    ck.save(ck.CARTClassifier().fit(X, cells), tmp_path / "m.chalk")
    first, second, third = ck.load(tmp_path / "m.chalk").predict(X)[:3]
    assert first == third != second


@pytest.mark.parametrize(("cells", "words"), REFUSED.values(), ids=REFUSED)
def test_what_is_no_value_is_refused_by_name(cells, words):
    X, tree = table(cells), ck.CARTClassifier()
    with pytest.raises(ChalkError, match=words) as caught:
        tree.fit(X, CLASSES)
    assert "“odd”" in caught.value.to_text("zh")
    for known in (BITS, CLASSES):
        with pytest.raises(ChalkError, match=words):
            tree.fit(table(known), CLASSES).predict(X)
    with pytest.raises(ChalkError, match=words):
        ck.fit_table({"odd": cells, "y": CLASSES}, "y")
    with pytest.raises(ChalkError, match=words):
        tree.fit(table(BITS), cells)
    with pytest.raises(ChalkError, match="“y”"):
        ck.CARTRegressor().fit(table(BITS), cells)
    with pytest.raises(ChalkError, match="sample_weight"):
        tree.fit(table(BITS), CLASSES, sample_weight=cells)


@pytest.mark.parametrize("dtype", [pl.Int128, pl.Object])
def test_codes_beyond_64_bits_keep_every_digit(dtype):
    cells = pl.Series([2**100 + bit for bit in BITS], dtype=dtype)
    tree = ck.CARTClassifier(categorical="odd").fit(table(cells), cells)
    assert [int(label) for label in tree.predict(table(cells))] == cells.to_list()


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ([[1, np.ones(2)], [2, np.ones(2)]], [0, 1], "Row 1 of column “x1”"),
        ([[[1], [2]], [[3], [4]]], [0, 1], "Row 1 of column “x0”"),
        ([np.ones(2), np.ones(3)], [0, 1], "from 2 to 3"),
        ([[1, 2], 3], [0, 1], "from 1 to 2"),
        ({"sky": "up"}, [0, 1], "“sky” has a single value"),
        ({"heat": 30}, [0], "“heat” has a single value"),
        ({"n": [1, 10**400]}, [0, 1], "row 2 is infinite"),
        ({"n": np.array([b"\xff", b"a"])}, [0, 1], "not valid Unicode"),
        ([[1], [2]], [[0, 1], [1, 0]], r"its shape is \(2, 2\)"),
        ([[1], [2]], np.array(["2026-01-01", "NaT"], "M8[D]"), "first in row 2"),
    ],
)
def test_odd_shapes_and_sizes(X, y, words):
    with pytest.raises(ChalkError, match=words):
        ck.CARTClassifier().fit(X, y)


def test_a_time_of_day_is_not_taken_for_a_number():
    with pytest.raises(ChalkError, match="dates or times here"):
        ck.CARTClassifier().fit(table(BITS), CLASSES).predict(table(OTHERS["Time"]))
