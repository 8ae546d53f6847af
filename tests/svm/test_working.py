"""The working is whole, adds up, and shows what the model computed."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.datasets import make_circles, make_classification, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from tree_support import book, tables
from working_support import check, result_of, rows_of

import chalklearn as ck
from chalklearn.working import Points

KERNELS = ["linear", "rbf", "poly", "sigmoid", "0.5*rbf+0.5*poly+2*linear", "0.5*linear"]


@pytest.mark.parametrize("cls", [ck.SVMClassifier, ck.SVMRegressor])
@settings(max_examples=40)
@given(tables(), st.sampled_from(KERNELS), st.booleans(), st.booleans())
def test_every_working_is_whole(cls, table, kernel, is_scaled, full):
    X, y = table[:2]
    model = cls(kernel=kernel, scale=is_scaled, coef0=-0.5 * full).fit(*table)
    check(model.explain_fit(*table, full=full), tolerance=1e-3)
    check(model.describe(full=full))
    working = model.explain_prediction(X[0], full=full)
    check(working)
    assert working.blocks[0].text.values["answer"] is not None and len(y)


def test_the_steps_shown_are_steps_of_smo():
    """Each line is redone from the lines above it, with the textbook's formulas."""
    X, y = make_moons(40, noise=0.3, random_state=0)
    model = ck.SVMClassifier(C=2, gamma=0.5).fit(X, y)
    gram, y, alpha = rbf_kernel(scale(X), gamma=0.5), 2 * y - 1, np.zeros(40)
    lines = rows_of(model.explain_fit(X, (y + 1) // 2, full=True), "smo.table")
    assert len(lines) == min(model.n_iter_[0], 200) > 20
    for _, i, j, error_i, error_j, eta, _, new_i, new_j in lines:
        i, j, errors = i - 1, j - 1, gram @ (alpha * y) - y
        assert (error_i, error_j, eta) == approx(
            (errors[i], errors[j], 2 - 2 * gram[i, j]), abs=1e-7
        )
        total = alpha[j] + alpha[i] * y[i] * y[j]
        low, high = (total - 2, total) if y[i] == y[j] else (total, total + 2)
        wished = alpha[j] + y[j] * (errors[i] - errors[j]) / eta
        assert new_j == approx(np.clip(wished, max(low, 0), min(high, 2)), abs=1e-7)
        alpha[i], alpha[j] = new_i, new_j
        assert alpha @ y == approx(0, abs=1e-7)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_contributions_add_up_to_the_value(kernel):
    X, y = make_classification(200, 25, random_state=0)
    model = ck.SVMClassifier(kernel=kernel, probability=True).fit(X, y)
    working, value = model.explain_prediction(X[7]), model.decision_function(X[7:8])[0]
    check(working)
    b = model.fitted_.machines.intercept[0]
    assert sum(row[-1] for row in rows_of(working, "sum.table")) + b == approx(value)
    assert result_of(working, "answer.chance") == model.predict_proba(X[7:8])[0, 1]
    if kernel == "linear":
        assert sum(row[-1] for row in rows_of(working, "sum.columns")[:-1]) == approx(value)


def test_the_votes_are_shown():
    X, y = book("iris", "en")
    model = ck.SVMClassifier(decision_function_shape="ovo", probability=True).fit(X, y)
    working = model.explain_prediction(X[100])
    check(working)
    duels = rows_of(working, "answer.duels")
    assert [row[2] for row in duels] == approx(model.decision_function(X[100])[0])
    assert [row[3] for row in duels] == ["versicolor", "virginica", "virginica"]
    assert rows_of(working, "answer.votes") == [["virginica", 2], ["versicolor", 1], ["setosa", 0]]
    rest = ck.SVMClassifier(multi_class="ovr").fit(X, y)
    values = dict(rows_of(rest.explain_prediction(X[100]), "answer.values"))
    assert [values[label] for label in rest.classes_] == approx(rest.decision_function(X[100])[0])


def test_a_new_category_is_missing_and_said_to_be():
    X, y = book("golf", "en")
    model, row = ck.SVMClassifier().fit(X, y), X.row(0, named=True)
    new, gap = (model.decision_function([row | {"outlook": v}]) for v in ("fog", None))
    assert new == gap
    assert "“fog”" in model.explain_prediction(row | {"outlook": "fog"}).to_text("en")


@pytest.mark.parametrize(
    ("table", "height"),
    [
        (([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]), "x0 × x1"),
        (make_circles(100, noise=0.05, factor=0.4, random_state=0), "x0² + x1²"),
        (make_moons(100, noise=0.05, random_state=0), "f(x) − b"),
    ],
)
def test_the_lifted_plane_separates_the_points_drawn(table, height):
    plot = ck.SVMClassifier(C=100).fit(*table).explain_fit(*table).find("model.lifted")
    plane, first, second, *_ = plot.layers
    assert plot.z.label == height
    for points, sign in ((first, -1), (second, 1)):
        assert (
            sign * (np.dot(plane.normal, [points.x, points.y, points.z]) + plane.offset) > 0
        ).all()


def test_support_vectors_are_ringed():
    X, y = make_moons(60, noise=0.2, random_state=0)
    model = ck.SVMClassifier().fit(X, y)
    layers = model.explain_fit(X, y).find("model.plot").layers
    (rings,) = (layer for layer in layers if isinstance(layer, Points) and layer.mark == "ring")
    assert sorted(rings.x) == sorted(X[model.support_, 0])


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_large_table_has_a_short_working(kernel):
    X, y = make_classification(3000, 30, random_state=0)
    working = ck.SVMClassifier(kernel=kernel).fit(X, y).explain_fit(X, y)
    check(working)
    assert len(working.to_text("en")) < 15_000
    assert working.find("smo.newton" if kernel == "linear" else "smo.table").rows
    summary = rows_of(working, "kkt.summary")
    assert sum(row[3] for row in summary) == sum(row[4] for row in summary) == 3000


def test_the_check_fails_where_the_solver_stopped_short():
    X, y = book("watermelon_3.0")
    with pytest.warns(UserWarning):
        model = ck.SVMClassifier(max_iter=2).fit(X, y)
    assert "miss their conditions" in model.explain_fit(X, y).to_text("en")


def test_rows_keep_the_numbers_of_the_file(tmp_path):
    table = ck.datasets.load("iris", lang="en")
    outcome = ck.fit_table(table, "species", model="svm", parameters={"kernel": "auto"})
    check(outcome.report())
    ck.save(outcome.model, tmp_path / "m.chalk")
    for number, *cells, _ in rows_of(ck.load(tmp_path / "m.chalk").describe(), "support.table"):
        assert tuple(cells) == table.row(number - 1)


def test_another_table_is_refused():
    X, y = book("golf", "en")
    with pytest.raises(ck.ChalkError, match="not the table"):
        ck.SVMClassifier(C=math.inf).fit(X, y).explain_fit(X.reverse(), y)
