"""Planted laws come back as they were written, and unrelated columns give none."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import chalklearn as ck
from chalklearn.discovery.laws.choosing import follows
from chalklearn.discovery.laws.searching import best_trios, gains
from chalklearn.discovery.laws.simplifying import Estimate, round_number


def texts(table, *args, **options):
    return [str(law) for law in ck.find_laws(table, *args, **options)]


def strangers(rng, rows, count):
    draws = rng.normal, rng.lognormal, rng.uniform
    return {f"junk{j}": draws[j % 3](size=rows) for j in range(count)}


def gas(rng, rows, noise):
    n, T, V = rng.uniform(1, 3, rows), rng.uniform(250, 400, rows), rng.uniform(0.01, 0.05, rows)
    return {"P": 8.314 * n * T / V * rng.lognormal(0, noise, rows), "V": V, "n": n, "T": T}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_kepler_among_strangers(rng):
    planets = ck.datasets.load("planets", "en").with_columns(**strangers(rng, 8, 12))
    (law,) = ck.find_laws(planets)
    assert law.columns == ["semi_major_axis_au", "period_days"] and law.is_product
    assert law.terms[0].powers == {"semi_major_axis_au": 1.5} and not len(law.outliers)
    assert law.terms[0].coefficient == approx(365.256, rel=1e-4)  # the sidereal year


def test_ohm_from_a_noisy_current_and_from_five_rows(rng):
    V, R = rng.uniform(1, 12, 40), rng.uniform(10, 100, 40)
    table = {"V": V, "R": R, "I": V / R * rng.lognormal(0, 0.01, 40)}
    assert texts(table) == ["V = R × I"] and texts(table, "i") == ["I = V / R"]
    assert texts({"I": [1, 2, 3, 4, 5], "V": [2, 4, 6, 8, 10]}) == ["V = 2 × I"]


@pytest.mark.parametrize("rows", [15, 300])
def test_the_gas_law_with_noise_gaps_outliers_and_strangers(rng, rows):
    table = gas(rng, rows, 0.01) | strangers(rng, rows, 10)
    table["T"][1::13], table["P"][3], table["V"][20:22] = np.nan, 17.0, 9999
    assert [sorted(law.columns) for law in ck.find_laws(table)] == [["P", "T", "V", "n"]]
    (law,) = ck.find_laws(table, "P")
    assert law.terms[0].powers == {"V": -1, "n": 1, "T": 1}
    assert law.terms[0].coefficient == approx(8.314, rel=0.01)
    assert law.outliers.tolist() == [3, 20, 21][: 1 if rows == 15 else 3]
    assert law.rows == np.isfinite(table["T"]).sum() and law.error == approx(0.01, rel=0.5)


def test_the_gas_law_in_celsius_finds_absolute_zero(rng):
    table = gas(rng, 80, 0.001)
    (law,) = ck.find_laws(table | {"T": table["T"] - 273.15})
    assert law.terms[0].powers == {"P": 1, "V": 1, "n": -1} and not law.is_product
    assert law.intercept == approx(-273.15, abs=1)


@settings(max_examples=10)
@given(
    st.lists(
        st.sampled_from(["1", "2", "3", "-1", "-2", "1/2", "3/2", "-1/2", "1/3", "3/4"]),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([1, 0.5, -2, 6.674e-11, 3e8]),
    st.integers(0, 999),
)
def test_any_exact_product_comes_back(powers, factor, seed):
    rng = np.random.default_rng(seed)
    powers = {f"x{j}": float(Fraction(power)) for j, power in enumerate(powers)}
    table = {name: rng.lognormal(size=30) for name in powers}
    y = factor * np.prod([table[name] ** power for name, power in powers.items()], axis=0)
    (law,) = ck.find_laws(table | strangers(rng, 30, 2) | {"y": y}, "y")
    assert (law.terms[0].powers, law.terms[0].coefficient, law.intercept) == (powers, factor, 0)


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from([1, -1, 2, 0.5, 1.8, -2.54, 60]), min_size=1, max_size=5),
    st.sampled_from([0, 32, -273.15]),
    st.integers(0, 999),
)
def test_any_exact_sum_comes_back(weights, constant, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(5, 3, (len(weights), 40))
    table = {f"x{j}": column for j, column in enumerate(x)} | {"y": weights @ x + constant}
    (law,) = ck.find_laws(table | strangers(rng, 40, 2), "y")
    assert [term.coefficient for term in law.terms] == weights and law.intercept == constant


def test_factors_that_are_negative_or_zero(rng):
    x, y = rng.normal(size=200), rng.integers(-3, 4, 200)
    assert texts({"x": x, "y": y, "z": x * y}) == ["z = x × y"]
    assert texts({"x": x, "y": y, "z": x * y + rng.normal(0, 0.1, 200)}) == ["z = x × y"]
    assert texts({"z": 3 * x**2, "x": x}) == ["z = 3 × x^2"]
    assert texts({"x": x, "z": 2 - 3 * x**2}) == ["z = 2 − 3 × x^2"]
    assert texts({"x": x, "y": y, "z": 1 + x * y}) == ["z = x × y + 1"]
    assert texts({"x": x, "z": x * rng.choice([-1, 1], 200)}) == []  # only the sizes agree


def test_an_exponent_that_is_not_simple_stays_as_fitted(rng):
    mass = rng.lognormal(0, 2, 300)
    rate = 70 * mass**0.71 * rng.lognormal(0, 0.05, 300)
    (law,) = ck.find_laws({"mass": mass, "rate": rate})
    assert law.terms[0].powers["mass"] == approx(np.polyfit(*np.log([mass, rate]), 1)[0], abs=1e-3)
    assert law.r2 == approx(
        1 - np.mean(np.log(rate / law.predict({"mass": mass})) ** 2) / np.log(rate).var()
    )


def test_long_sums_and_a_part_that_is_mostly_zero(rng):
    months = {f"m{k}": rng.uniform(0, 9, 100) for k in range(12)}
    table = {"year": sum(months.values())} | months
    assert texts(table) == ["year = " + " + ".join(months)] and not texts(table, max_columns=4)
    price, fee = rng.uniform(5, 50, 200), rng.uniform(1, 9, 200) * (np.arange(200) % 16 == 0)
    assert texts({"price": price, "fee": fee, "total": price + fee}) == ["total = price + fee"]


def test_no_law_follows_from_others(rng):
    c, (count, price, cost) = rng.uniform(-20, 40, 50), rng.uniform(1, 9, (3, 50))
    assert texts({"C": c, "F": 1.8 * c + 32, "K": c + 273.15}) == [
        "K = C + 273.15",
        "F = 1.8 × C + 32",
    ]
    table = {"count": count, "price": price, "cost": cost, "in": count * price, "out": count * cost}
    found = texts(table | {"profit": table["in"] - table["out"]})
    assert found == ["in = count × price", "out = count × cost", "in = out + profit"]
    assert len(texts({"a": price, "b": cost, "sum": price + cost, "gap": price - cost})) == 2


@settings(max_examples=40)
@given(st.lists(st.sets(st.integers(0, 6), min_size=2, max_size=4), min_size=2, max_size=5))
def test_following_agrees_with_gaussian_elimination(sets):
    columns, *laws = sets
    rng = np.random.default_rng(0)
    matrix = np.array(
        [[rng.normal() * (j in law and j not in columns) for j in range(7)] for law in laws]
    )
    is_tied = np.linalg.matrix_rank(matrix) < len(laws)
    assert follows(columns, laws) == (is_tied or any(columns <= law for law in laws))


def remainder(x, y):
    design = np.column_stack([np.ones(len(y)), x])
    return np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)


def test_gains_and_trios_equal_brute_force(rng):
    cells = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 7)) + rng.normal(0, 0.3, (30, 7))
    for target, trio in enumerate(best_trios(cells)):
        trios = combinations([j for j in range(7) if j != target], 3)
        best = min(trios, key=lambda t: remainder(cells[:, t], cells[:, target]))
        left = remainder(cells[:, best], cells[:, target]) / (30 * cells[:, target].var())
        assert trio == (best if left < 0.5 else ())
    is_known = rng.random((30, 4)) < 0.8
    found = gains(cells[:, :3], cells[:, 3:] * is_known, is_known * 1.0)[0]
    for j, rows in enumerate(is_known.T):
        before, after = (
            remainder(cells[rows][:, c], cells[rows, 2]) for c in ([0, 1], [0, 1, 3 + j])
        )
        assert found[j] == approx(1 - after / before)


def test_unrelated_columns_give_nothing_even_on_few_rows(rng):
    draws = [
        lambda size: rng.normal(size=size),
        lambda size: rng.lognormal(0, 2, size),
        lambda size: rng.integers(0, 4, size),
        lambda size: rng.integers(1, 3, size) * 10 + rng.normal(0, 0.2, size),
        lambda size: rng.permuted(np.column_stack(list(gas(rng, size[0], 0).values())), axis=0),
    ]
    runs = [ck.find_laws(draw((n, 4)), min_r2=0.9) for draw in draws for n in (6, 8, 12, 30) * 2]
    assert sum(map(bool, runs)) <= 1


def test_a_large_table_is_sampled_and_every_row_is_checked(rng):
    a, b = rng.uniform(0, 100, (2, 50_000)).round(2)
    total = a + b
    total[[7, 43_210]] += 1
    (law,) = ck.find_laws(pl.DataFrame({"a": a, "b": b, "total": total}))
    assert (
        str(law) == "total = a + b" and law.outliers.tolist() == [7, 43_210] and law.rows == 50_000
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units(rng, unit):
    a, b = rng.uniform(1, 9, (2, 30)) * unit
    a[0] = np.inf
    assert texts({"a": a, "b": b, "c": a + b}) == ["c = a + b"]


def test_a_straight_line_is_bent_only_for_good_reason(rng):
    (law,) = ck.find_laws(ck.datasets.load("co2", "en"))
    assert law.terms[0].powers == {"year": 1}
    assert law.terms[0].coefficient == approx(1.53438, abs=0.01)
    a = rng.uniform(1, 9, 40)
    assert texts({"a": a, "d": 5 / a + 1 + rng.normal(0, 0.01, 40)}) == ["d = 5 / a + 1"]


def test_a_coefficient_is_not_moved_far_to_make_it_short():
    assert round_number(Estimate(0.00209, 0.00003, 0.0000999)) is None
    assert round_number(Estimate(0.002009, 0.00003, 0.0000999)) == 0.002
    assert round_number(Estimate(2.09, 0.03, 0.0999)) == 2
