"""Fits against NIST's certified values, SciPy, statsmodels, and curves whose truth is known."""

import numpy as np
import pytest
from nist import nonlinear_sets as nist
from pytest import approx
from scipy.optimize import curve_fit

from chalklearn import CurveFit
from chalklearn.language import ChalkError
from chalklearn.regression.curve.solvers import SOLVERS

YEARS, STEPS = np.arange(1990.0, 2025), np.linspace(0, 10, 41)


def noisy(y, share=0.02, seed=0):
    return y + np.random.default_rng(seed).normal(0, share * y.std(), len(y))


def test_all_of_nists_sets_are_here():
    assert len(nist.NAMES) == 27


@pytest.mark.parametrize("name", nist.NAMES)
def test_nist(name):
    case = nist.read(name)
    for start in case.starts:
        model = CurveFit(case.formula, start).fit(case.X, case.y)
        assert nist.digits(model.params_, case.values) >= 6
        # Lanczos1's residuals are rounding errors, so its standard errors are too.
        assert nist.digits(model.standard_errors_, case.errors) >= (2 if name == "Lanczos1" else 5)
    # Terms such as two peaks may change places, so the minimum is known by its SSE.
    assert CurveFit(case.formula).fit(case.X, case.y).sse_ == approx(case.sse, rel=1e-8, abs=1e-20)


def test_a_decay_needs_no_start():
    x = np.arange(100, 1101, 200)
    model = CurveFit("a*exp(b*x)").fit(x[:, None], 5 * np.exp(-0.002 * x))
    assert model.params_ == approx({"a": 5, "b": -0.002}, rel=1e-10)


SHAPES = [
    ("a*exp(b*x)", lambda x, a, b: a * np.exp(b * x), YEARS, [3e-42, 0.05]),
    ("a*exp(b*x)+c", lambda x, a, b, c: a * np.exp(b * x) + c, YEARS, [2e88, -0.1, 20]),
    ("a*x^b", lambda x, a, b: a * x**b, STEPS * 1e6, [3, 0.75]),
    (
        "L/(1+exp(-k*(x-m)))",
        lambda x, L, k, m: L / (1 + np.exp(k * (m - x))),
        YEARS,
        [9e6, 0.4, 2008],
    ),
    ("L/(1+exp(a-k*x))", lambda x, L, a, k: L / (1 + np.exp(a - k * x)), YEARS, [90, 602, 0.3]),
    ("V*x/(K+x)", lambda x, V, K: V * x / (K + x), STEPS * 1e-6, [4e-3, 2e-6]),
    ("a/(1+(x/c)^h)", lambda x, a, c, h: a / (1 + (x / c) ** h), STEPS, [100, 3, 0.8]),
    (
        "a*exp(-(x-m)^2/(2*s^2))",
        lambda x, a, m, s: a * np.exp(-((x - m) ** 2) / (2 * s**2)),
        YEARS,
        [40, 2013, 2],
    ),
    ("a*sin(w*x+p)+c", lambda x, a, w, p, c: a * np.sin(w * x + p) + c, STEPS, [2, 5, 1, 7]),
    ("a*sin(2*pi*x/T)", lambda x, a, T: a * np.sin(2 * np.pi * x / T), STEPS, [2, 1.7]),
]


@pytest.mark.parametrize(("formula", "function", "x", "truth"), SHAPES, ids=[s[0] for s in SHAPES])
def test_found_starts_do_as_well_as_scipy_from_the_truth(formula, function, x, truth):
    y = noisy(function(x, *truth))
    best, _ = curve_fit(function, x, y, truth, maxfev=20_000, xtol=1e-14, ftol=1e-14)
    for seed in range(3):
        model = CurveFit(formula, random_state=seed).fit(x, y)
        assert list(model.params_.values()) == approx(best, rel=1e-3, abs=0)


def test_a_sine_on_years_has_the_slowest_of_its_aliases():
    y = noisy(3 * np.sin(2 * np.pi * YEARS / 11 + 1) + 50)
    found = CurveFit("a*sin(w*x+p)+c").fit(YEARS, y).params_
    assert [found["a"], found["w"]] == approx([3, 2 * np.pi / 11], rel=0.02)
    assert abs(found["p"]) < 2 * np.pi


def test_some_starts_may_be_given():
    y = 2 * np.exp(-((STEPS - 2) ** 2)) + 3 * np.exp(-((STEPS - 8) ** 2))
    model = CurveFit("a*exp(-(x-m)^2)", {"m": 2.5}).fit(STEPS, y)
    assert (model.start_["m"], model.params_) == (2.5, approx({"a": 2, "m": 2}, rel=1e-6))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("start", [None, [3, -1, 1]])
def test_every_solver_agrees_with_scipy(solver, start):
    x = STEPS[::3]
    y, weight = noisy(5 * np.exp(-0.5 * x) + 2), 1 + x
    best, covariance = curve_fit(SHAPES[1][1], x, y, [5, -0.5, 2], weight**-0.5, ftol=1e-14)
    model = CurveFit("a*exp(b*x)+c", start, solver=solver).fit(x, y, weight)
    assert list(model.params_.values()) == approx(best, rel=1e-5)
    assert model.covariance_ == approx(covariance, rel=1e-3)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_takes_raw_years(solver):
    years = np.arange(2015, 2025)
    model = CurveFit("a*x+b", [0, 0], solver=solver).fit(years, np.arange(5, 24, 2))
    assert model.predict([2025]) == approx(25)
    assert ("valley" in model.explain_fit(years, np.arange(5, 24, 2)).to_text("en")) == (
        solver in ("batch", "stochastic")
    )


def test_a_linear_formula_agrees_with_statsmodels():
    from statsmodels.regression.linear_model import OLS

    X = np.random.default_rng(1).normal(size=(20_000, 3))  # more than one block of rows
    y, design = (
        noisy(X[:, 0] + 0.01 * X[:, 2] ** 2, 1),
        np.c_[X[:, 0], X[:, 2] ** 2, np.ones(len(X))],
    )
    model, peer = CurveFit("a*x0 + b*x2^2 + c").fit(X, y), OLS(y, design).fit()
    assert list(model.params_.values()) == approx(peer.params, abs=1e-7)
    assert list(model.p_values_.values()) == approx(peer.pvalues, rel=1e-4)
    assert np.array([*model.confidence_intervals(0.9).values()]) == approx(
        peer.conf_int(0.1), abs=1e-7
    )
    assert (model.r2_, model.sse_) == approx((peer.rsquared, peer.ssr))
    expected = peer.get_prediction(design[:5] * [9, 81, 1]).conf_int(obs=True, alpha=0.2)
    assert np.transpose(model.predict_interval(X[:5] * 9, 0.8)) == approx(expected)


def test_newtons_step_uses_the_whole_hessian():
    from chalklearn.regression.curve.curve import Curve
    from chalklearn.regression.curve.problem import Problem

    problem = Problem(Curve("a*exp(b*x)", "x", "ab"), STEPS[None], np.cos(STEPS), 1 + STEPS)
    theta = np.array([2, -0.3])
    changes = [
        problem.at(theta - h).downhill - problem.at(theta + h).downhill for h in np.eye(2) / 1e6
    ]
    assert problem.hessian(problem.at(theta)) == approx(np.array(changes) / 2e-6, rel=1e-6)


@pytest.mark.parametrize(
    ("model", "y", "words"),
    [
        (CurveFit("a*exp(b*x)", [1, 1], max_iter=2), 2**STEPS, "did not converge.*max_iter"),
        (CurveFit("a*exp(b*x)+c"), 2 * STEPS, "did not converge.*runs off"),
        (CurveFit("a*x+b", [0, 0], solver="batch", learning_rate=5), STEPS, "diverged"),
        (CurveFit("a*x+b", [0, 0], solver="stochastic", learning_rate=50), STEPS, "diverged"),
        (CurveFit("a*exp(k*x+b)+c"), noisy(2**STEPS), "told apart: a, b\\."),
        (CurveFit("a*b*x", [1, 1], solver="gauss_newton"), noisy(STEPS), "told apart: a, b\\."),
        (CurveFit("a*x+b*max(x-50, 0)"), noisy(STEPS), "does not depend on b"),
        (CurveFit("a*exp(b*x)+c"), STEPS * 0 + 3, "does not depend on b|told apart"),
        (CurveFit("a*exp(b*(x+2000))"), 2**STEPS, "an origin"),
        (CurveFit("a*ln(x)+b"), STEPS, "x0 = 0 \\(number 1 .*logarithm.*remove that row"),
        (
            CurveFit("a*sqrt(b-x)", [1, 5]),
            STEPS,
            "x0 = 5.25 \\(number 22 .*root.*b = 5.*other start",
        ),
        (CurveFit("a*exp(b*x)", [1, 99]), STEPS, "too large"),
        (CurveFit("sqrt(x-b)", [0]), STEPS, "derivative by b"),
    ],
)
def test_a_failed_fit_is_an_error_and_no_model(model, y, words):
    with pytest.raises(ChalkError, match=words) as caught:
        model.fit(STEPS, y)
    assert caught.value.to_text("zh") and not hasattr(model, "params_")
