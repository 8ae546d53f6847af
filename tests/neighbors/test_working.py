"""What a working shows must add up to what the model computed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from neighbors.support import METRICS, WAYS, golf, tables
from pytest import approx
from working_support import check, exact, result_of, rows_of

import chalklearn as ck
from chalklearn.working import Field, Line, Points

STEPS = ["distances", "sort", "take", "count", "decide"]


@settings(max_examples=120)
@given(
    tables(extreme=False),
    st.sampled_from([ck.KNNClassifier, ck.KNNRegressor]),
    st.sampled_from(METRICS),
    st.sampled_from(WAYS),
    st.sampled_from(["uniform", "distance"]),
    st.booleans(),
    st.sampled_from([1, 2, 4, 30, "auto"]),
)
def test_every_working_adds_up(compiled, table, cls, metric, way, weights, scale, k):
    X, queries, categorical = table
    X, queries = (np.where(rows > 1e9, rows - 1.699e9, rows) for rows in (X, queries))
    y, k = np.arange(len(X)) % 3, k if k == "auto" else min(k, len(X))
    model = cls(k, weights=weights, scale=scale, categorical=categorical, **metric, **way).fit(X, y)
    if X.shape[1] != 2:  # their regions are tested below
        check(model.explain_fit(X, y, full=scale))
    working = model.explain_prediction(queries[0], full=scale)
    check(working)
    assert [block.id for block in working.blocks[-5:]] == STEPS
    assert float(exact(working.blocks[0].text.values["answer"])) == model.predict(queries[:1])[0]
    distances, rows = model.kneighbors(queries[:1])
    lines = [rows_of(working, "sort.table")[i] for i in working.find("sort.table").marked]
    assert [line[1] - 1 for line in lines] == rows[0, : len(lines)].tolist()
    assert [line[-1] for line in lines] == approx(distances[0, : len(lines)], abs=1e-12)
    if way["algorithm"] == "kd_tree" and scale:
        assert rows_of(working, "search.steps")[-1][-1] == approx(distances[0, -1], abs=1e-12)


def test_the_five_steps_on_a_mixed_row():
    X, y = golf()
    row = {"outlook": "fog", "temperature": 70, "humidity": None, "windy": True}
    working = ck.KNNClassifier(3).fit(X, y).explain_prediction(row)
    # 5 sunny, 4 overcast and 5 rainy days make 65 unlike pairs of 91.
    outlook, temperature, _, windy = rows_of(working, "distances.pair")
    assert outlook == ["outlook", "new category", "rain", None, None, approx((65 / 91) ** 0.5)]
    assert temperature[-1] == approx(1 / X["temperature"].std(ddof=0)) and windy[-1] == 0
    assert rows_of(working, "count.votes") == [["no", "14, 6", 2], ["yes", "12", 1]]
    assert result_of(working, "count.class-0") == approx(2 / 3)
    for words in (
        "“fog” in column “outlook”",
        "Row 11 is just as near as row 6",
        "typical difference",
    ):
        assert words in working.to_text("en")
    assert "第 11 行与第 6 行距离相同" in working.to_text("zh")


@pytest.mark.parametrize(
    ("parameters", "X", "query", "words"),
    [
        ({"n_neighbors": 2}, [0, 10], 9, "These classes tie in the vote: b, a"),
        ({"n_neighbors": 1, "scale": False}, [0.1, 0.3], 0.2, "but for the computer's rounding"),
        ({"n_neighbors": 2, "scale": False}, [0.1, 0.3], 0.2, "Rows 2 and 1 look equally far"),
        ({"n_neighbors": 2, "weights": "distance"}, [0, 10], 0, "each row at distance 0 weighs 1"),
        ({"n_neighbors": 1, "metric": "cosine", "scale": False}, [1, 2], 0, "has no direction"),
    ],
)
def test_special_cases_are_said(parameters, X, query, words):
    working = ck.KNNClassifier(**parameters).fit({"x": X}, ["a", "b"]).explain_prediction([query])
    check(working)
    assert words in working.to_text("en")


def test_regions_and_curves_are_the_models_answers(compiled):
    table = ck.datasets.load("iris", "en")
    X, y = table[:, :2], table[:, -1]
    model = ck.KNNClassifier().fit(X, y)
    field = model.describe().find("regions.plot").layers[0]
    places = np.stack(np.meshgrid(field.x, field.y), axis=-1).reshape(-1, 2)
    assert isinstance(field, Field) and len(set(np.ravel(field.colours))) == 3
    assert (model.classes_[np.ravel(field.colours)] == model.predict(places)).all()
    model = ck.KNNRegressor().fit(X[:, :1], X[:, 1])
    curve = model.describe().find("curve.plot").layers[-1]
    assert curve.y == model.predict(np.c_[curve.x]).tolist()


@pytest.mark.parametrize("p", [1, 2, np.inf])
def test_the_picture_rings_the_neighbours_and_outlines_their_reach(p):
    X = np.random.default_rng(0).normal(size=(500, 2)) * [1, 100]
    model = ck.KNNClassifier(p=p).fit(X, X[:, 0] > 0)
    layers = model.explain_prediction([0.1, 5]).find("neighbours.plot").layers
    marks = {layer.mark: layer for layer in layers if isinstance(layer, Points)}
    (distances,), (rows,) = model.kneighbors([[0.1, 5]])
    assert marks["ring"].names == (rows + 1).tolist() and marks["ring"].x == X[rows, 0].tolist()
    assert (marks["star"].x, marks["star"].y) == ([0.1], [5])
    (outline,) = (layer for layer in layers if isinstance(layer, Line))
    steps = (np.c_[outline.x, outline.y] - [0.1, 5]) / X.std(axis=0)
    assert np.linalg.norm(steps, p, axis=1) == approx(distances[-1])


def test_of_many_columns_the_telling_two_are_drawn():
    X = np.random.default_rng(0).normal(size=(300, 30))
    working = ck.KNNRegressor().fit(X, X[:, 7] + X[:, 21]).explain_prediction(np.zeros(30))
    plot = working.find("neighbours.plot")
    assert (plot.x.label, plot.y.label) == ("x7", "x21")
    assert "The first 20 of 30 columns" in working.to_text("en")


@pytest.mark.parametrize("leaf_size", [None, 1])
def test_a_large_tree_shows_its_first_steps(leaf_size, compiled):
    X = np.random.default_rng(0).normal(size=(5_000, 5))
    model = ck.KNNRegressor(20, algorithm="kd_tree", leaf_size=leaf_size).fit(X, X[:, 0])
    splits = rows_of(model.explain_fit(X, X[:, 0]), "kd-tree.splits")
    assert len(splits) == 15 and splits[0][1] == 5_000
    name, value = splits[0][-3].split(" < ")
    assert abs(np.sum(X[:, int(name[1])] < float(value)) - splits[1][1]) <= 1
    brief, whole = (model.explain_prediction([0] * 5, full=full) for full in (False, True))
    assert len(rows_of(brief, "search.steps")) == 40 < len(rows_of(whole, "search.steps"))


def test_the_pictures_can_be_drawn():
    X = np.random.default_rng(0).integers(0, 9, (12, 2))
    model = ck.KNNClassifier("auto", algorithm="kd_tree").fit(X, X[:, 0] > 4)
    assert model.explain_fit(X, X[:, 0] > 4).to_html("zh").count("<figure") >= 4
    assert model.explain_prediction([3, 3]).to_html("en").count("<figure") >= 3
