"""The numbers, against statsmodels, scikit-learn and arithmetic written out in full."""

import json

import numpy as np
import pandas as pd
import pytest
import sklearn.linear_model
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit, softmax
from sklearn.preprocessing import StandardScaler

import chalklearn as ck
from chalklearn.compute import Workers
from chalklearn.regression.logistic import blocks
from chalklearn.regression.logistic.problem import Problem


def table(rows, columns, classes, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    scores = X @ random.normal(size=(columns, classes)) / np.sqrt(columns)
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    return X * random.uniform(0.1, 50, columns) + random.normal(size=columns) * 20, y


def peer(X, y, constant=True):
    return sm.MNLogit(y, sm.add_constant(X) if constant else X).fit(disp=0, tol=1e-12)


@pytest.mark.parametrize(("classes", "columns"), [(2, 1), (2, 60), (3, 4), (13, 2)])
def test_loss_gradient_and_hessian(classes, columns, tier):
    X, y = table(300, columns, classes)
    random, model = np.random.default_rng(1), ck.LogisticRegression()
    w = random.integers(1, 3, len(y)) / 2
    heading, rows = model._learn_table(X, y, w)
    with Workers(2) as workers:
        problem = Problem.of(heading, rows, model._recipe(heading, np.bincount(y)), False, workers)
        theta = random.normal(size=problem.likelihood.unknowns)
        point = problem.likelihood.at(theta, True)
    Z = problem.summary.terms.dense(X)
    p = softmax(np.c_[0 * w, Z @ theta.reshape(classes - 1, -1).T], axis=1)
    errors = (p - np.eye(classes)[y])[:, 1:] * w[:, None]
    hessian = sum(
        weight * np.kron(np.diag(q) - np.outer(q, q), np.outer(z, z))
        for weight, q, z in zip(w, p[:, 1:], Z, strict=True)
    )
    assert point.loss == approx(-w @ np.log(p[np.arange(len(y)), y]), rel=1e-12)
    assert point.gradient == approx((errors.T @ Z).ravel(), abs=1e-10)
    np.testing.assert_allclose(point.hessian, hessian, atol=1e-10)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_summary_is_that_of_statsmodels(classes, tier):
    X, y = table(400, 3, classes)
    ours, theirs = ck.LogisticRegression().fit(X, y), peer(X, y)
    assert ours.estimates_ == approx(theirs.params.T, rel=1e-6)
    assert ours.odds_ratios_ == approx(np.exp(theirs.params.T[:, 1:]))
    assert ours.standard_errors_ == approx(theirs.bse.T, rel=1e-6)
    assert ours.z_values_ == approx(theirs.tvalues.T, rel=1e-6)
    assert ours.p_values_ == approx(theirs.pvalues.T, rel=1e-5)
    assert ours.confidence_intervals(0.9) == approx(theirs.conf_int(0.1), rel=1e-5)
    assert ours.predict_proba(X) == approx(theirs.predict(), abs=1e-7)
    assert ours.log_likelihood_ == approx(theirs.llf)
    assert ours.null_log_likelihood_ == approx(theirs.llnull)
    assert ours.pseudo_r2_ == approx(theirs.prsquared)
    assert ours.lr_statistic_ == approx(theirs.llr)
    assert ours.lr_p_value_ == approx(theirs.llr_pvalue, rel=1e-4, abs=0)
    records = json.loads(json.dumps(ours.summary(), allow_nan=False))["terms"]
    assert [record["p"] for record in records] == approx(theirs.pvalues.T.ravel(), rel=1e-5)
    assert ours.converged_ and not ours.separated_


def test_spector_and_mazzeo_by_logit():
    data = sm.datasets.spector.load_pandas()
    ours = ck.LogisticRegression().fit(data.exog, data.endog)
    theirs = sm.Logit(data.endog, sm.add_constant(data.exog)).fit(disp=0)
    assert np.r_[ours.intercept_, ours.coef_[0]] == approx(theirs.params.to_numpy())
    assert ours.p_values_[0] == approx(theirs.pvalues.to_numpy())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("C", [0.03, 5.0, np.inf])
@pytest.mark.parametrize("intercept", [True, False])
def test_penalty_and_weights_are_those_of_scikit_learn(classes, C, intercept):
    X, y = table(200, 4, classes)
    w = np.random.default_rng(0).uniform(0, 2, len(y))
    given = {"C": C, "fit_intercept": intercept, "class_weight": {0: 2.5}}
    ours = ck.LogisticRegression(scale=False, **given).fit(X, y, w)
    theirs = sklearn.linear_model.LogisticRegression(solver="newton-cg", tol=1e-10, **given)
    theirs.fit(X, y, w)
    assert ours.coef_ == approx(theirs.coef_, abs=1e-6)
    assert ours.intercept_ == approx(theirs.intercept_, abs=1e-5)
    assert ours.decision_function(X) == approx(theirs.decision_function(X), abs=1e-5)
    assert np.isnan(ours.p_values_).all()


def test_the_penalty_is_on_standardised_columns_and_shared_by_copies():
    X, y = table(200, 3, 3)
    X = np.c_[X, X[:, 0] * 1000]
    Z = StandardScaler().fit_transform(X)
    theirs = sklearn.linear_model.LogisticRegression(C=0.1, solver="newton-cg", tol=1e-10).fit(Z, y)
    ours = ck.LogisticRegression(C=0.1).fit(X, y)
    assert ours.coef_ * X.std(axis=0) == approx(theirs.coef_, abs=1e-6)


def test_weights_count_rows():
    X, y = table(100, 2, 3)
    w = np.arange(100) % 4
    ours, theirs = ck.LogisticRegression().fit(X, y, w), peer(X.repeat(w, 0), y.repeat(w))
    assert ours.standard_errors_ == approx(theirs.bse.T, rel=1e-6)
    assert ours.pseudo_r2_ == approx(theirs.prsquared)


def test_another_reference_class_changes_the_estimates_but_not_the_model():
    X, y = table(300, 2, 3)
    ours, plain = (ck.LogisticRegression(reference_class=k).fit(X, y) for k in (2, None))
    theirs = peer(X, (y + 1) % 3)
    assert ours.estimates_ == approx(theirs.params.T, rel=1e-6)
    assert ours.standard_errors_ == approx(theirs.bse.T, rel=1e-6)
    assert ours.coef_ == approx(plain.coef_) and ours.reference_class_ == 2


def test_years_and_their_powers(tier):
    random = np.random.default_rng(0)
    t = random.integers(-5, 5, 500) * 1.0
    y = random.random(500) < expit(1 - t**2 / 8)
    X = np.vander(t + 2020, 4, increasing=True)[:, 1:]
    ours, theirs = ck.LogisticRegression().fit(X, y), peer(np.c_[t, t**2, t**3], y * 1)
    assert ours.predict_proba(X) == approx(theirs.predict(), abs=1e-6)
    assert ours.p_values_[0, 3] == approx(theirs.pvalues[3, 0], rel=1e-5)


def test_categories_gaps_and_a_collinear_column():
    X, y = table(300, 2, 2)
    frame = pd.DataFrame({"a": X[:, 0], "kind": list("uvw") * 100, "b": X[:, 1]})
    frame.loc[::7, "a"] = np.nan
    filled = pd.get_dummies(frame.fillna({"a": frame["a"].mean()}), drop_first=True, dtype=float)
    theirs = peer(filled[["a", "kind_v", "kind_w", "b"]].to_numpy(), y)
    ours = ck.LogisticRegression().fit(frame.assign(twice=2 * frame["b"]), y)
    assert ours.terms_ == ["a", "kind = v", "kind = w", "b", "twice"]
    assert ours.estimates_[0] == approx([*theirs.params[:, 0], 0], rel=1e-6)
    assert ours.standard_errors_[0] == approx([*theirs.bse[:, 0], np.nan], rel=1e-6, nan_ok=True)


@pytest.mark.parametrize(("classes", "order"), [(2, "C"), (3, "F")])
def test_a_long_table_starts_from_a_sample_and_ends_at_the_same_answer(classes, order, tier):
    X, y = table(45_001, 6, classes)
    X = np.asarray(X, order=order)
    ours, alone = (ck.LogisticRegression(n_jobs=jobs).fit(X, y) for jobs in (3, 1))
    theirs = peer(X, y)
    assert ours.estimates_ == approx(theirs.params.T, rel=1e-5)
    assert ours.standard_errors_ == approx(theirs.bse.T, rel=2e-4)
    assert ours.log_likelihood_ == approx(theirs.llf, abs=1e-6)
    assert (ours.coef_ == alone.coef_).all()
    assert "evenly spaced rows" in ours.explain_fit(X, y).to_text("en")


def test_parts_that_are_not_kept_are_laid_out_again(monkeypatch):
    X, y = table(3000, 1, 2)
    frame = {"x": X[:, 0], "kind": list("abcdefghij") * 300}
    kept = ck.LogisticRegression().fit(frame, y)
    monkeypatch.setattr(blocks, "ALWAYS_KEPT", 0)
    monkeypatch.setattr(blocks, "PART_CELLS", 1)
    assert ck.LogisticRegression().fit(frame, y).coef_ == approx(kept.coef_, rel=1e-9)
