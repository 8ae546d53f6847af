"""Li Hang's examples (统计学习方法, chapter 7), and the faults that other tools have had."""

import math

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVR
from working_support import check, result_of, rows_of

import chalklearn as ck

HARD = {"kernel": "linear", "C": math.inf, "scale": False}
EXAMPLE = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
EXERCISE = [[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]], [1, 1, 1, -1, -1]
XOR = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
MILLIONS = (
    1e6 * np.array([(1, 3), (2, 1), (3, 4), (4, 1), (5, 5), (6, 9), (7, 2), (8, 6)]),
    [0, 1, 0, 0, 1, 0, 1, 1],
)


@pytest.mark.parametrize(
    ("table", "w", "b", "alpha"),
    [(EXAMPLE, [0.5, 0.5], -2, [0.25, 0, 0.25]), (EXERCISE, [-1, 2], -2, [0.5, 0, 2, 0, 2.5])],
)
def test_a_hard_margin(table, w, b, alpha, tier):
    model = ck.SVMClassifier(**HARD).fit(*table)
    assert model.coef_[0] == approx(w, abs=1e-9) and model.intercept_[0] == approx(b, abs=1e-9)
    assert sorted(model.support_) == np.flatnonzero(alpha).tolist()
    working = model.explain_fit(*table)
    check(working)
    assert [row[2] for row in rows_of(working, "kkt.table")] == approx(alpha, abs=1e-9)
    assert result_of(working, "plane.margin") == approx(2 / math.hypot(*w))
    assert result_of(working, "plane.b") == approx(b)


def test_the_dual_problem_is_the_books():
    working = ck.SVMClassifier(**HARD).fit(*EXAMPLE).explain_fit(*EXAMPLE)
    text = " ".join(working.to_text("en").split())
    assert "(18 α₁² + 25 α₂² + 2 α₃² + 42 α₁ α₂ − 12 α₁ α₃ − 14 α₂ α₃) − α₁ − α₂ − α₃" in text
    assert "α₁ + α₂ − α₃ = 0" in text
    assert result_of(working, "plane.norm") ** 2 / 2 == approx(1 / 4)


def test_a_row_on_the_boundary_goes_to_the_first_class():
    assert ck.SVMClassifier(**HARD).fit(*EXAMPLE).predict([[2, 2], [0.1, 3.9]]).tolist() == [-1, -1]
    y = pl.Series(["b", "b", "a"], dtype=pl.Enum(["b", "a"]))
    assert ck.SVMClassifier(**HARD).fit(EXAMPLE[0], y).predict([[2, 2]]).tolist() == ["b"]


def test_xor_with_a_quadratic_kernel(tier):
    """Haykin's example: every α is 1/8, and f(x) = −x₁x₂."""
    X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-1, 1, 1, -1]
    model = ck.SVMClassifier(**HARD | {"kernel": "poly"}, degree=2, gamma=1, coef0=1).fit(X, y)
    assert np.abs(model.dual_coef_[0]) == approx([1 / 8] * 4)
    assert model.decision_function([[2, 3], [-0.5, 4]]) == approx([-6, 2])


def test_columns_in_millions_take_a_few_steps(tier):
    model = ck.SVMClassifier(kernel="linear").fit(*MILLIONS)
    small = ck.SVMClassifier(kernel="linear").fit(MILLIONS[0] / 1e6, MILLIONS[1])
    assert model.converged_ and model.n_iter_[0] < 100
    assert model.coef_ * 1e6 == approx(small.coef_)
    assert (MILLIONS[0] @ model.coef_[0] + model.intercept_) == approx(
        model.decision_function(MILLIONS[0])
    )


def test_unscaled_millions_stop_and_say_so(tier):
    with pytest.warns(ConvergenceWarning, match="did not converge.*scale=True"):
        model = ck.SVMClassifier(kernel="linear", scale=False).fit(*MILLIONS)
    assert not model.converged_ and "did not converge" in model.describe().to_text("en")


def test_the_likeliest_class_is_the_predicted_one(tier):
    X = [[1], [2], [3], [4]]
    model = ck.SVMClassifier(probability=True).fit(X, [0, 0, 1, 1])
    assert (
        model.predict_proba(X).argmax(axis=1).tolist() == model.predict(X).tolist() == [0, 0, 1, 1]
    )


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_timestamps_without_scaling(kernel):
    x, y = np.arange(6.0)[:, None], [0, 0, 0, 1, 1, 1]
    near, far = (ck.SVMClassifier(kernel=kernel, scale=False).fit(x + t, y) for t in (0, 1.7e9))
    assert far.decision_function(x + 1.7e9) == approx(near.decision_function(x), abs=1e-9)


def overlapping(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 3))
    return X, X[:, 0] + rng.normal(size=rows) / 3 > 0


@pytest.mark.parametrize(
    ("table", "kernel"),
    [
        (XOR, "linear"),
        (overlapping(100), "linear"),
        (overlapping(100), "poly"),
        (overlapping(5000), "linear"),
        (([[0], [1], [1], [2]], [0, 0, 1, 1]), "rbf"),
    ],
)
def test_a_hard_margin_on_rows_that_cannot_be_separated(table, kernel):
    with pytest.raises(ck.ChalkError, match=r"no boundary separates .* C=1"):
        ck.SVMClassifier(kernel=kernel, C=math.inf).fit(*table)


def test_the_inseparable_pair_is_named():
    iris = ck.datasets.load("iris", lang="en")
    with pytest.raises(ck.ChalkError, match="“versicolor” from “virginica”"):
        ck.SVMClassifier(**HARD).fit(iris[:, :4], iris[:, 4])


def test_a_hard_tube():
    x = np.arange(5.0)[:, None]
    model = ck.SVMRegressor(**HARD, epsilon=1).fit(x, 2 * x[:, 0])
    assert (model.coef_[0, 0], model.intercept_[0]) == approx((1.5, 1))  # from (0, 1) to (4, 7)
    with pytest.raises(ck.ChalkError, match="no function stays that near"):
        ck.SVMRegressor(**HARD, epsilon=1).fit(x, x[:, 0] ** 3)


def raw_table(rows=400):
    rng = np.random.default_rng(0)
    income, rate = rng.normal(5e4, 1e4, rows), rng.normal(0.03, 0.01, rows)
    region = rng.choice(["north", "south", "west"], rows)
    y = (income - 5e4) / 1e4 + (rate - 0.03) / 0.01 + 2 * (region == "south") - 0.7
    X = pl.DataFrame({"income": income, "rate": rate, "region": region, "noise": rng.random(rows)})
    return X.select(pl.when(pl.Series(rng.random(rows) > 0.03)).then(c) for c in X.columns), y


def test_defaults_do_well_on_a_raw_table():
    X, y = raw_table()
    assert cross_val_score(ck.SVMClassifier(), X, y > 0).mean() > 0.9
    assert cross_val_score(ck.SVMRegressor(), X, 1e6 * y + 1e7).mean() > 0.9


def test_a_constant_target_needs_no_support_vectors():
    model = ck.SVMRegressor().fit([[1], [2], [3]], [7.5] * 3)
    assert model.predict([[9]]).tolist() == [7.5] and not len(model.support_)
    check(model.explain_fit([[1], [2], [3]], [7.5] * 3)), check(model.explain_prediction([9]))


@pytest.mark.parametrize("column", [[2020.0, 2020.0], [math.nan, math.nan], [0.3, 0.1 + 0.2]])
@pytest.mark.parametrize("model", [ck.SVMClassifier(), ck.KNNClassifier(weights="distance")])
def test_a_column_that_never_varied_plays_no_part(model, column):
    X, y = overlapping(100)
    expected = model.fit(X[:60], y[:60]).predict(X[60:])
    model.fit(np.c_[X[:60], column * 30], y[:60])
    assert (model.predict(np.c_[X[60:], np.full(40, 1e4)]) == expected).all()


def test_problems_on_which_smo_crawls_are_solved_in_few_steps(tier):
    x = np.arange(10.0)[:, None]
    hard = ck.SVMClassifier(C=math.inf).fit(x, np.arange(10) % 2)
    assert (np.abs(hard.decision_function(x)) > 0.999).all() and hard.n_iter_[0] < 5000
    x = np.linspace(0, 6, 100)[:, None]
    y = np.sin(x[:, 0]) + np.random.default_rng(0).normal(0, 0.2, 100)
    ours = ck.SVMRegressor(C=1e4, gamma=0.3, scale=False).fit(x, y)
    assert ours.converged_ and ours.n_iter_[0] < 5000
    assert ours.predict(x) == approx(SVR(C=1e4, gamma=0.3, tol=1e-4).fit(x, y).predict(x), abs=0.02)
    check(ours.explain_fit(x, y), tolerance=1e-3)


def test_probabilities_take_weights_that_are_shares_or_zero():
    X, y = overlapping(150)
    plain = ck.SVMClassifier(probability=True).fit(X, y)
    shares = ck.SVMClassifier(probability=True, C=150).fit(X, y, np.full(150, 1 / 150))
    assert shares.predict_proba(X) == approx(plain.predict_proba(X), abs=1e-6)
    without = ck.SVMClassifier(probability=True, class_weight={2: 0}).fit(X, y + (X[:, 0] > 1) * 1)
    assert without.predict_proba(X)[:, 2].max() < 1e-6


def test_the_name_of_a_mixed_kernel_can_be_typed_back():
    name = ck.SVMClassifier(kernel={"rbf": 1e6, "linear": 1}).fit(*XOR).kernel_
    assert ck.SVMClassifier(kernel=name).fit(*XOR).kernel_ == name == "linear+1e+06*rbf"
