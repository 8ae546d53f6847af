"""Tours: their lengths against brute force, and the tables that they are read from."""

from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from chalklearn import ChalkError, datasets, hopfield_tour
from chalklearn.neural.optimising import annealing
from chalklearn.neural.optimising.cities import read_cities
from chalklearn.progress import Listener, listening

TEN = datasets.load("ten_cities")
PLACES = {"A": (0, 0), "B": (3, 4), "C": (0, 4), "D": (3, 0)}
APART = [[0, 5, 4, 3], [5, 0, 3, 4], [4, 3, 0, 5], [3, 4, 5, 0]]
X, Y = np.transpose(list(PLACES.values())).tolist()
NAMES = list(PLACES)


def distances_of(places):
    return np.linalg.norm(places[:, None] - places, axis=2)


def every_length(distances):
    tours = np.array([(0, *rest) for rest in permutations(range(1, len(distances)))])
    return distances[tours, np.roll(tours, -1, axis=1)].sum(axis=1)


def test_the_ten_cities():
    tours = [hopfield_tour(TEN, random_state=seed) for seed in range(10)]
    assert all(sorted(tour.cities) == list("ABCDEFGHIJ") for tour in tours)
    assert sum(tour.length < 1.05 * 2.6907 for tour in tours) >= 9
    assert ("".join(tours[0].cities), tours[0].length) == ("ACBJIHGFED", approx(2.690671))


@settings(max_examples=12)
@given(st.integers(0, 2**32 - 1), st.integers(3, 8), st.sampled_from(range(4)))
def test_small_maps_against_brute_force(seed, count, shape):
    places = np.random.default_rng(seed).random((count, 2))
    places[:, 1] *= shape != 1  # in a line
    places[0] = {2: places[1], 3: (30, 30)}.get(shape, places[0])  # twice over, or remote
    tour, distances = hopfield_tour(places), distances_of(places)
    assert sorted(tour.order) == list(range(count))
    assert tour.length == approx(distances[tour.order, np.roll(tour.order, -1)].sum())
    assert tour.length <= 1.05 * every_length(distances).min()


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_make_no_difference(unit):
    tour = hopfield_tour((TEN.drop("city").to_numpy() + 7) * unit, restarts=3)
    assert tour.length / unit == approx(2.690671)


def test_one_way_streets():
    distances = np.full((6, 6), 9.0)
    ring = [0, 4, 2, 5, 3, 1]
    distances[ring, np.roll(ring, -1)] = 1
    tour = hopfield_tour(distances)
    assert (tour.order, tour.length) == (ring, 6)


def test_cities_all_in_one_place():
    tour = hopfield_tour(np.ones((5, 2)))
    assert (sorted(tour.order), tour.length) == ([0, 1, 2, 3, 4], 0)


def test_the_networks_distances_rank_tours_as_the_real_ones_do():
    distances = np.random.default_rng(0).random((6, 6)) * (1 - np.eye(6))
    seen = every_length(annealing.weights_for(distances).lengths)
    assert np.corrcoef(seen, every_length(distances))[0, 1] == approx(1)


def test_the_slopes_are_those_of_the_energy():
    distances, outputs, way = np.random.default_rng(0).random((3, 5, 5))
    weights = annealing.weights_for(distances * (1 - np.eye(5)))
    low, high = (annealing.energy_terms(weights, 0.7, outputs + h * way).sum() for h in (-1, 1))
    assert (annealing.energy_slopes(weights, 0.7, outputs) * way).sum() == approx((high - low) / 2)


def test_an_invalid_tour_is_never_given(monkeypatch):
    monkeypatch.setattr(annealing, "LAST_GAIN", annealing.FIRST_GAIN)
    monkeypatch.setattr(annealing, "LAST_SELF_CONNECTION", 0)
    with pytest.raises(ChalkError, match="None of 3 runs"):
        hopfield_tour(TEN, restarts=0)


def test_progress_runs_up_to_one():
    heard = []

    class Ear(Listener):
        def progress(self, task, done):
            heard.append(done)

    with listening(Ear()):
        tour = hopfield_tour(PLACES, restarts=17)
    assert heard == sorted(heard) and heard[-1] == 1 and len(tour.run_lengths) == 18


@pytest.mark.parametrize(
    "table",
    [
        PLACES,
        {"city": NAMES, "x": X, "y": Y},
        {"序号": [1, 2, 3, 4], "城市": NAMES, "横坐标": X, "纵坐标": Y},
        {"x (km)": X, "people": [9, 8, 7, 6], "y (km)": Y, "town": NAMES},
        [{"name": name, "east": x, "north": y} for name, (x, y) in PLACES.items()],
        [(name, *place) for name, place in PLACES.items()],
        {name: {"x": x, "y": y} for name, (x, y) in PLACES.items()},
        pd.DataFrame({"x": X, "y": Y}, index=NAMES),
        pd.DataFrame(APART, index=NAMES, columns=NAMES),
        pd.DataFrame(APART, index=NAMES, columns=NAMES)[NAMES[::-1]],
        pl.DataFrame(APART, schema=NAMES, orient="row"),
        pl.DataFrame(np.tril(APART), schema=NAMES),
        dict(zip(NAMES, APART, strict=True)),
        {"A": {"B": 5, "C": 4, "D": 3}, "B": {"C": 3, "D": 4}, "C": {"D": 5}, "D": {}},
    ],
)
def test_the_forms_of_a_table(table):
    cities = read_cities(table, None)
    assert (cities.names, cities.distances.tolist()) == (NAMES, APART)


@pytest.mark.parametrize("table", [APART, np.column_stack([X, Y]), {"x": X, "y": Y}])
def test_cities_with_no_names_are_numbered(table):
    cities = read_cities(table, None)
    assert (cities.names, cities.distances.tolist()) == (["1", "2", "3", "4"], APART)


def test_latitude_and_longitude():
    tour = hopfield_tour({"place": ["a", "b", "pole"], "纬度": [0, 0, 90], "经度": [0, 90, 0]})
    assert tour.length == approx(3 * 10_007.5, abs=1)  # three quarters of a great circle


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (np.zeros((2, 2)), "2 cities"),
        (np.zeros((5000, 2)), "5000 cities.*3 to 60"),
        (42, "as a table"),
        ({"A": 1, "B": 2, "C": 3}, "as a table"),
        ("cities.csv", "read_table"),
        ({"city": list("ABCA"), "x": X, "y": Y}, "“A”.*more than once"),
        ({"city": ["A", None, "C", "D"], "x": X, "y": Y}, "row 2"),
        ({"city": NAMES, "x": [0, None, 1, 2], "y": Y}, "“B”.*“x”"),
        ({"city": NAMES, "x": [0, np.inf, 1, 2], "y": Y}, "“B”.*“x”"),
        ({"city": NAMES, "x": ["0", "3o", "1", "2"], "y": Y}, "3o"),
        ({"city": NAMES, "x": X}, "two columns"),
        ({"city": NAMES, "east": X, "north": Y, "people": [9, 8, 7, 6]}, "two columns"),
        ({"city": NAMES, "lat": [0, 116, 1, 2], "lon": Y}, "“B” is not on the globe"),
        (np.negative(APART), "from “1” to “2”"),
        (np.where(np.equal(APART, 5), np.nan, APART), "from “1” to “2”"),
    ],
)
def test_mistakes(table, words):
    with pytest.raises(ChalkError, match=words):
        hopfield_tour(table)


def test_the_kind_can_be_given():
    assert read_cities([[0, 3, 4], [3, 0, 5], [4, 5, 0]], None).form == "table"
    assert read_cities([[0, 3, 4], [3, 0, 5], [4, 5, 0]], "coordinates").form == "plane"
    with pytest.raises(ChalkError, match="10 cities and 2 such columns"):
        hopfield_tour(TEN, kind="distances")
