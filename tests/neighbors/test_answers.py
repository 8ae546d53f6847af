"""Votes, means and the choice of k, against the textbook, scikit-learn and known traps."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from neighbors.support import WAYS, golf, tables
from pytest import approx
from sklearn import neighbors as peers
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from working_support import rows_of

import chalklearn as ck
from chalklearn.neighbors import choosing


def test_li_hang_example_3_2(tier):
    X, y = [(2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2)], list("abcdef")
    model = ck.KNNClassifier(1, scale=False, algorithm="kd_tree").fit(X, y)
    lines = model.explain_fit(X, y).to_text("en").splitlines()
    drawn = [line.split("  (#")[0].strip() for line in lines if "(#" in line]
    assert drawn == [
        "(7, 2)",
        "├─ left → (5, 4)",
        "│  ├─ left → (2, 3)",
        "│  └─ right → (4, 7)",
        "└─ right → (9, 6)",
        "└─ left → (8, 1)",
    ]
    steps = rows_of(model.explain_prediction([3, 4.5]), "search.steps")
    measured = [point for _, _, point, action, _ in steps if action.startswith("Measure")]
    assert measured == ["(4, 7)", "(5, 4)", "(2, 3)", "(7, 2)"]
    assert steps[-1][3] == "The split is 4 away. Skip the other side."
    distances, rows = model.kneighbors([[3, 4.5]])
    assert (distances.item(), rows.item()) == (approx(1.8028, abs=5e-5), 0)


def test_a_tied_vote_goes_to_the_nearer_class_and_equal_distances_to_the_earlier_row():
    for labels in (["a", "b"], ["b", "a"]):
        model, queries = ck.KNNClassifier(2).fit([[0], [10]], labels), [[9], [1], [5]]
        expected, chances = [labels[1], labels[0], labels[0]], model.predict_proba(queries)
        assert model.predict(queries).tolist() == expected
        assert model.classes_[chances.argmax(axis=1)].tolist() == expected
        assert chances == approx(0.5, abs=1e-11)


def test_weights_that_tie_but_for_rounding_are_tied():
    # 1/3 = 1/4 + 1/12, and 1/6 = 1/10 + 1/15
    for X in ([[3], [4], [12]], [[6], [10], [15]], [[20], [36], [45]]):
        model = ck.KNNClassifier(3, weights="distance", scale=False).fit(X, ["z", "a", "a"])
        assert model.predict([[0]]) == ["z"] and model.predict_proba([[0]]).argmax() == 1


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (0, 2.0**664), (0, 2.0**-664)])
def test_distances_are_exact_at_any_offset_and_scale(way, offset, unit, tier):
    X = offset + unit * np.array([[0.0, 0], [1, 0], [2, 0], [3, 4]])
    model = ck.KNNRegressor(4, scale=False, **way).fit(X, np.arange(4))
    assert (model.kneighbors(X[:1])[0] / unit).tolist() == [[0, 1, 2, 5]]


def test_one_huge_cell_does_not_blur_the_rest(tier):
    X = [[3e-200], [1e200], [1e-200], [-1.7e308]]
    model = ck.KNNRegressor(2, weights="distance", scale=False).fit(X, [3, 9, 1, 9])
    assert model.kneighbors([[0]])[0].tolist() == [[1e-200, 3e-200]]
    assert model.predict([[0], [1.7e308]]) == approx([1.5, 6])


def test_parallel_rows_are_at_cosine_distance_zero(tier):
    X = np.array([0.1, 0.7, 0.3]) * np.arange(1, 21)[:, None]
    model = ck.KNNRegressor(20, metric="cosine", scale=False).fit(X, X[:, 0])
    distances, rows = model.kneighbors(X[6:7])
    assert not distances.any() and rows[0].tolist() == list(range(20))


def test_rows_at_distance_zero_share_the_answer():
    X = [[1], [1], [1], [2]]
    assert ck.KNNRegressor(4, weights="distance").fit(X, [1, 2, 6, 99]).predict([[1]]) == [3]
    model = ck.KNNClassifier(4, weights="distance").fit(X, list("abba"))
    assert model.predict_proba([[1]])[0] == approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
def test_scikit_learn_agrees_where_nothing_ties(weights, metric, tier):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(340, 4)) * [1, 50, 1e-3, 7] + [0, 100, 5, 0]
    X, queries, y = table[:300], table[300:], rng.integers(0, 3, 300)
    common = {"weights": weights, "metric": metric, "p": 3}
    ours = ck.KNNClassifier(7, **common).fit(X, y)
    theirs = make_pipeline(StandardScaler(), peers.KNeighborsClassifier(7, **common)).fit(X, y)
    assert ours.predict_proba(queries) == approx(theirs.predict_proba(queries), abs=1e-8)
    ours = ck.KNNRegressor(scale=False, **common | {"metric": metric.replace("cosine", "l1")})
    theirs = peers.KNeighborsRegressor(**common | {"metric": ours.metric})
    assert ours.fit(X, y).predict(queries) == approx(theirs.fit(X, y).predict(queries))
    assert (ours.kneighbors(return_distance=False) == theirs.kneighbors()[1]).all()


@given(tables(), st.sampled_from(["uniform", "distance"]), st.integers(1, 8))
def test_the_likeliest_class_is_the_prediction(table, weights, k):
    X, queries, categorical = table
    model = ck.KNNClassifier(min(k, len(X)), weights=weights, categorical=categorical)
    chances = model.fit(X, np.arange(len(X)) % 3).predict_proba(queries)
    assert (chances.argmax(axis=1) == model.predict(queries)).all()
    assert chances.sum(axis=1) == approx(1, abs=1e-14)


def test_categories_ranks_dates_and_gaps():
    X = pd.DataFrame(
        {
            "town": ["a", "b", "b"],
            "size": pd.Categorical(["S", "L", "M"], ["S", "M", "L"], ordered=True),
            "day": [date(2026, 1, 1), date(2026, 1, 4), date(2026, 1, 7)],
        }
    )
    model = ck.KNNRegressor(3, metric="manhattan", scale=False).fit(X, [0, 1, 2])
    assert model.kneighbors(X[:1])[0].tolist() == [[0, 1 + 2 + 3, 1 + 1 + 6]]
    # Two of the three pairs of towns differ, and the days are 3, 3 and 6 apart.
    query = [{"day": None, "town": "new", "size": "S"}]
    assert model.kneighbors(query)[0][0] == approx(2 / 3 + 4 + np.array([0, 1, 2]))


def test_defaults_do_well_on_a_raw_table():
    rng = np.random.default_rng(0)
    income, rate = rng.normal(5e4, 2e4, 900), rng.normal(0.05, 0.01, 900)
    region = rng.choice(["north", "south", "east"], 900)
    y = (rate > 0.05) ^ (region == "south")
    X = pd.DataFrame({"income": income, "rate": rate, "region": region})
    X = X.mask(rng.random(X.shape) < 0.03)
    assert ck.KNNClassifier().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.88
    assert ck.KNNClassifier(scale=False).fit(X[:600], y[:600]).score(X[600:], y[600:]) < 0.65


@pytest.mark.parametrize("cls", [ck.KNNClassifier, ck.KNNRegressor])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_auto_equals_leaving_each_row_out_in_earnest(cls, weights, tier):
    rng = np.random.default_rng(1)
    X = rng.integers(0, 3, (16, 2))  # many twins
    y = (X.sum(axis=1) + rng.integers(0, 2, 16)) // 2
    model = cls("auto", weights=weights, scale=False).fit(X, y)

    def error(answers):
        return (
            np.mean(answers != y) if cls is ck.KNNClassifier else np.mean((answers - y) ** 2) ** 0.5
        )

    each = [cls(k, weights=weights, scale=False) for k in range(1, 11)]
    left_out = [error(cross_val_predict(one, X, y, cv=LeaveOneOut())) for one in each]
    training = [error(one.fit(X, y).predict(X)) for one in each]
    shown = np.array(rows_of(model.explain_fit(X, y), "choice.table"))
    assert shown == approx(np.c_[1:11, left_out, training])
    assert model.n_neighbors_ == np.argmin(np.round(left_out, 9)) + 1
    assert (model.predict(X) == each[model.n_neighbors_ - 1].predict(X)).all()


def test_auto_smooths_noise_and_says_when_it_sampled(compiled, monkeypatch):
    monkeypatch.setattr(choosing, "MOST_QUERIES", 500)
    rng = np.random.default_rng(0)
    X = np.sort(rng.uniform(0, 30, (2_000, 1)), axis=0)
    y = np.sin(X[:, 0]) + rng.normal(size=2_000)
    model = ck.KNNRegressor("auto").fit(X, y)
    assert 20 < model.n_neighbors_ < 150
    assert "A random 500 of the 2000 rows" in model.explain_fit(X, y).to_text("en")


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_auto_on_the_smallest_tables(rows):
    X, y = golf()[0][:rows], np.arange(rows)
    model = ck.KNNRegressor("auto").fit(X, y)
    assert model.n_neighbors_ <= max(rows - 1, 1) and "k = " in model.explain_fit(X, y).to_text(
        "en"
    )


@pytest.mark.parametrize("p", [1, 2, 3])
def test_rows_that_are_all_gaps_are_nobodys_neighbours(p):
    X = np.random.default_rng(0).normal(size=(700, 100))
    X[:5] = np.nan
    assert ck.KNNClassifier(p=p).fit(X[:600], np.arange(600) % 2).kneighbors(X[600:])[1].min() >= 5


def test_rows_at_right_angles_tie(tier):
    model = ck.KNNClassifier(1, metric="cosine", scale=False)
    assert model.fit([[1, 2, 0, 0], [1, 1, 0, 0]], ["a", "b"]).predict([[0, 0, 1, 2]]) == "a"


@pytest.mark.parametrize("holdout", [True, False])
def test_the_workflow_shuffles_a_sorted_table_of_repeats(holdout):
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 2, (2, 6000))
    y = np.where(rng.random(6000) < 0.8, a, 1 - a)
    table = pl.DataFrame({"a": a, "b": b, "y": y}).sort("y")
    outcome = ck.fit_table(table, "y", model="knn", holdout=holdout)
    assert min(outcome.summary()[part]["accuracy"] for part in ("train", "test")) > 0.75
    assert outcome.summary()["chosen"] == {"n_neighbors": outcome.model.n_neighbors_}
    assert "shuffled" in outcome.report().to_text("en")


@given(st.integers(0, 999), st.sampled_from([0, 1.7e9]), st.sampled_from([1e-170, 0.1, 1, 1e170]))
def test_the_matrix_product_loses_no_neighbour(seed, offset, unit):
    X = np.random.default_rng(seed).integers(0, 6, (220, 4)) * float(unit) + offset
    X[0] += 1e6 * unit * (seed % 2)  # the origin of the product, far from all the rest
    metric = ck.KNNRegressor(scale=seed % 3 > 0).fit(X[:200], np.zeros(200)).memory_.metric
    distances = metric.distances(X[200:])
    assert (metric.nearest(X[200:], 7).rows == distances.argsort(kind="stable")[:, :7]).all()
