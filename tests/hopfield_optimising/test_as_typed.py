"""Problems and tables as they are copied from books: read as meant, or refused."""

import polars as pl
import pytest
from pytest import approx

import chalklearn as ck
from chalklearn import ChalkError, hopfield_solve
from chalklearn.neural.optimising.cities import read_cities


@pytest.mark.parametrize(
    ("problem", "objective"),
    [
        ("max 3x + 2y\n1. x + y <= 4\n2. x <= 3\n3. y >= 0", 11),
        ("max 3x + 2y\n1) x + y <= 4\n2.x <= 3\n(3)y >= 0", 11),
        ("max x\n2.5x <= 5\n1.e1 >= x", 2),
        ("maxz=2x1+3x2；x1+2x2≤8；x1，x2非负", 16),
        ("max 3x + 2y; x + y <= 4; x, y nonnegative", 12),
        ("max 2x1 + 3x2; x1 + 2x2 <= 8; x1 >= 0, x2无约束; x2 >= -1", 17),
        ("max a + b - c - d; 1 <= a, b, c, d <= 5", 8),
        ("max a - b - c; 5 >= a, b, c >= 1", 3),
        ("max 桌子; 桌子 <= 2椅子; 椅子 <= 3", 6),
        ("max x; x <= 2e1", 20),
    ],
)
def test_read_as_meant(problem, objective):
    assert hopfield_solve(problem).objective == approx(objective)


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("min x + y; x >= 4 kg; y >= 2 kg", "“kg” looks like a unit"),
        ("min x; x >= 4g", "“g” looks like a unit"),
        ("min x; x >= 4 (protein)", "“protein” looks like a unit"),
        ("min x; x >= 4万", "“万” looks like a unit"),
        ("min (x1 + 1)^2 + (x2 + 1)^2; xj >= 0", "“xj” is not in the objective"),
        ("min (x + 1)^2; X >= 0", "“X” is not in the objective"),
        ("max 2e1 + 3e2; e1 + e2 <= 4; e1, e2 >= 0", r"Write 2\*e1"),
        ("max xyz; x + y + z = 3", r"x\*y\*z"),
        ("max x + y; x, y = 0或1", "whole numbers"),
        ("max x - y; 10 >= x, y >= 0", "not clear"),
    ],
)
def test_what_would_be_misread_is_refused(problem, words):
    with pytest.raises(ChalkError, match=words):
        hopfield_solve(problem)


def test_a_flat_floor_on_a_constraint():
    """Hock and Schittkowski's problem 26."""
    problem = "min (x-y)^2 + (y-z)^4; (1 + y^2)*x + z^4 = 3"
    found = hopfield_solve(problem, start={"x": -2.6, "y": 2, "z": 2})
    assert found.values == approx({"x": 1, "y": 1, "z": 1}, abs=1e-5)


@pytest.mark.parametrize(
    "names", [("city_lat", "city_lon"), ("城市纬度", "城市经度"), ("南纬", "西经")]
)
def test_latitude_and_longitude_inside_longer_names(names):
    table = pl.DataFrame([[40, 51, 33], [74, 0, 100]], schema=names, orient="col")
    assert read_cities(table, None).form == "globe"


def test_an_axis_is_taken_once():
    table = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 1, 0], "x_old": [9, 4, 0, 7]})
    assert read_cities(table, None).axes == ["x", "y"]


@pytest.mark.parametrize(
    ("rows", "names", "words"),
    [
        ([[None, 1, 2, 3], [1, 0, 5, 6], [2, 5, 0, 7], [3, 6, 7, 0]], "abcd", "cities' numbers"),
        ([[3, 2, 3, 4], [2, 3, 40, 5], [9, 4, 5, 6], [4, 5, 6, 7]], "abcd", "two columns"),
        ([["A", 1, 0, 2], ["B", 0, 1, 4], ["C", 4, 2, 0]], ["city", "B", "A", "Cc"], "“Cc”"),
    ],
)
def test_a_square_table_that_would_be_misread(rows, names, words):
    table = pl.DataFrame(rows, schema=list(names), orient="row")
    with pytest.raises(ChalkError, match=words):
        read_cities(table, "distances" if "city" in names else None)


def test_what_could_mean_two_things_is_refused():
    with pytest.raises(ck.ChalkError, match="bullet"):
        ck.hopfield_solve("min x + y\n- x + y >= 1\n- x <= 3")
    with pytest.raises(ck.ChalkError, match="no road"):
        ck.hopfield_tour([[0, 0, 2, 3], [0, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
    with pytest.raises(ck.ChalkError, match="two columns of coordinates"):
        ck.hopfield_tour({"city": list("abc"), "lat": [30, 31, 40], "pop": [9, 24, 21]})
