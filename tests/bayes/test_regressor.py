"""Bayesian regression against scikit-learn, and against the formulas in full matrices."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import BayesianRidge
from sklearn.preprocessing import PolynomialFeatures
from tree_support import book
from working_support import check, result_of, rows_of

import chalklearn as ck


def table(rows=40, columns=3, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns)) * random.uniform(0.5, 3, columns) + 2
    return X, X @ random.normal(size=columns) + 5 + random.normal(size=rows)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weight", [None, np.arange(40) % 3 + 0.5])
def test_scikit_learn(degree, intercept, weight):
    X, y = table()
    Z = PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    ours = ck.BayesianRegressor(scale=False, degree=degree, fit_intercept=intercept, tol=1e-9)
    peer = BayesianRidge(fit_intercept=intercept, tol=1e-12).fit(Z, y, weight)
    ours.fit(X, y, weight)
    for name in ("coef_", "intercept_", "alpha_", "lambda_", "sigma_"):
        assert getattr(ours, name) == approx(getattr(peer, name), rel=1e-5, abs=1e-9), name
    answers = ours.predict(X, return_std=True), peer.predict(Z, return_std=True)
    assert np.array(answers[0]) == approx(np.array(answers[1]), rel=1e-5)


@pytest.mark.parametrize("shape", [(12, 3), (5, 9)])
def test_fixed_precisions_give_the_textbook_posterior(shape):
    (X, y), new = table(*shape), table(*shape, seed=1)[0]
    model = ck.BayesianRegressor(noise_precision=4, prior_precision=2).fit(X, y)
    A, B = (np.column_stack([np.ones(len(X)), rows]) for rows in (X, new))
    covariance = np.linalg.inv(np.diag([0, *2 * X.var(axis=0) / y.var()]) + 4 * A.T @ A)
    assert [model.intercept_, *model.coef_] == approx(4 * covariance @ A.T @ y)
    assert model.sigma_ == approx(covariance[1:, 1:])
    mean, deviation = model.predict(new, return_std=True)
    assert deviation**2 == approx(1 / 4 + np.diag(B @ covariance @ B.T))
    assert model.predict_interval(new)[1] == approx(mean + 1.959964 * deviation)
    assert (model.alpha_, model.lambda_, model.n_iter_) == approx((4, 2, 0))


@pytest.mark.parametrize("fixed", [{}, {"noise_precision": 3.0}, {"prior_precision": 3.0}])
def test_the_evidence_is_at_its_peak(fixed):
    X, y = table(15)
    model = ck.BayesianRegressor(**fixed).fit(X, y)
    contrasts = np.linalg.svd(np.ones((15, 1)))[0][:, 1:].T  # which no intercept changes
    Z = contrasts @ X / X.std(axis=0) * y.std()

    def evidence(alpha, lambda_):
        return multivariate_normal(cov=np.eye(14) / alpha + Z @ Z.T / lambda_).logpdf(contrasts @ y)

    assert model.log_evidence_ == approx(evidence(model.alpha_, model.lambda_))
    for factor in (0.99, 1.01):
        if "noise_precision" not in fixed:
            assert evidence(model.alpha_ * factor, model.lambda_) < model.log_evidence_
        if "prior_precision" not in fixed:
            assert evidence(model.alpha_, model.lambda_ * factor) < model.log_evidence_


def test_the_higher_of_two_peaks_is_found():
    random = np.random.default_rng(0)
    a, d = random.normal(size=(2, 30))
    X, y = np.column_stack([a, a + d / 1000]), d + random.normal(size=30) / 100
    assert ck.BayesianRegressor(lambda_init=1).fit(X, y).score(X, y) < 0.2
    assert ck.BayesianRegressor().fit(X, y).score(X, y) > 0.99


def test_exact_data():
    X, y = book("celsius", "en")
    model = ck.BayesianRegressor().fit(X, y)
    assert (model.coef_[0], model.intercept_) == approx((1.8, 32), rel=1e-12)
    assert "lie exactly" in model.describe().to_text("en")
    assert ck.BayesianRegressor().fit(X, [7.0] * len(y)).predict([[1e3]]) == approx(7)


def test_raw_years():
    year = np.arange(2015.0, 2025)[:, None]
    y = (year[:, 0] - 2020) ** 2
    assert ck.BayesianRegressor(degree=2).fit(year, y).predict([[2025]]) == approx(25)
    given = ck.BayesianRegressor().fit(np.hstack([year, year**2]), y)
    assert given.predict([[2025, 2025**2]]) == approx(25)
    model = ck.BayesianRegressor().fit(*book("co2", "en"))
    assert model.coef_[0] == approx(1.53438, rel=1e-3)
    assert model.outside_range([[2015], [1990]]).tolist() == [True, False]
    assert "outside the training range" in model.explain_prediction([2015]).to_text("en")


@pytest.mark.parametrize(("offset", "scale"), [(1e6, 3), (0, 1e-80), (7e80, 1e80)])
def test_units_do_not_matter(offset, scale):
    X, y = table()
    moved = X * scale + offset
    mean, deviation = ck.BayesianRegressor(degree=2).fit(X, y).predict(X, True)
    found = ck.BayesianRegressor(degree=2).fit(moved, y * scale).predict(moved, True)
    assert np.array(found) / scale == approx(np.array([mean, deviation]), rel=1e-6)


@pytest.mark.parametrize(("rows", "columns"), [(6, 1), (30, 3), (15, 40)])
def test_the_intervals_hold_what_they_claim(rows, columns):
    inside = []
    for seed in range(60):
        X, y = table(rows + 50, columns, seed)
        low, high = ck.BayesianRegressor().fit(X[:rows], y[:rows]).predict_interval(X[rows:], 0.9)
        inside.append(np.mean((low < y[rows:]) & (y[rows:] < high)))
    assert np.mean(inside) == approx(0.9, abs=0.05)


def test_the_evidence_picks_the_degree():
    x = np.linspace(0, 4, 40)[:, None]
    y = (x[:, 0] - 1) ** 2 + np.random.default_rng(0).normal(size=40) / 4
    found = [ck.BayesianRegressor(degree=d).fit(x, y).log_evidence_ for d in (1, 2, 3, 6)]
    assert np.argmax(found) == 1


def test_the_rounds_shown_are_the_rounds_taken():
    X, y = table()
    model = ck.BayesianRegressor(scale=False).fit(X, y)
    working = model.explain_fit(X, y)
    check(working)
    lines = rows_of(working, "evidence.rounds")
    assert lines[-1][:3] == approx([model.n_iter_, model.alpha_, model.lambda_])
    peer = BayesianRidge(max_iter=1).fit(X, y)
    assert lines[1][1:3] == approx([peer.alpha_, peer.lambda_])
    low = result_of(model.explain_prediction(X[0]), "interval.low")
    assert low == approx(model.predict_interval(X[:1])[0][0])


def test_stopping_short_is_reported():
    with pytest.warns(ConvergenceWarning, match="had not settled after 1 round"):
        assert not ck.BayesianRegressor(max_iter=1).fit(*table()).converged_


def test_weights_that_add_up_to_one_are_shares():
    X, y = table()
    shares = ck.BayesianRegressor().fit(X, y, np.full(40, 1 / 40))
    assert shares.coef_ == approx(ck.BayesianRegressor().fit(X, y).coef_)


def test_copies_share_a_weight_that_stays_in_doubt():
    X = table()[0][:, [0, 0]]
    lines = rows_of(ck.BayesianRegressor().fit(X, 2 * X[:, 0]).describe(), "model.weights")
    assert [line[1] for line in lines] == approx([0, 1, 1])
    assert lines[0][2] == 0 and lines[1][2] > 0.5


def test_intervals_cover_new_rows_when_few_rows_are_spare():
    rng, covered = np.random.default_rng(0), []
    for X in rng.normal(size=(150, 30, 8)):
        y = 100 * X.sum(axis=1) + rng.normal(size=30)
        low, high = ck.BayesianRegressor().fit(X[:10], y[:10]).predict_interval(X[10:])
        covered.append((low < y[10:]) & (y[10:] < high))
    assert 0.9 < np.mean(covered) < 0.99
