"""Against the lesson, NIST, statsmodels and scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from nist import linear_sets
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures, scale
from tree_support import book, tables
from working_support import check, result_of, rows_of

import chalklearn as ck
from chalklearn.features import gram
from chalklearn.features.kernels.sums import add_rows

SOLVERS = ["least_squares", "batch", "stochastic", "minibatch", "newton"]
YEARS = np.arange(2015.0, 2025)[:, None]


@pytest.mark.parametrize("is_scaled", [True, False])
@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_gives_the_lessons_lines(solver, is_scaled, tier):
    model = ck.LinearRegression(solver=solver, scale=is_scaled).fit(*book("co2"))
    assert (model.coef_[0], model.intercept_) == approx((1.53438095, -2698.877143), rel=1e-8)
    expected = [308.510, 316.181, 385.229, 392.900]
    assert model.predict([[1960], [1965], [2010], [2015]]) == approx(expected, abs=5e-4)
    assert (model.summary()["sse"], model.summary()["r2"]) == approx(
        (11.203448, 0.995488), abs=1e-6
    )
    check(model.explain_fit(*book("co2")))
    model.fit(*book("celsius"))
    assert (model.coef_[0], model.intercept_) == approx((1.8, 32), rel=1e-10)
    check(model.explain_fit(*book("celsius")))
    assert model.fit(YEARS, np.arange(5, 24, 2)).predict([[2025]]) == approx(25, abs=1e-7)


def test_the_table_that_a_student_writes():
    working = ck.LinearRegression().fit(*book("co2")).explain_fit(*book("co2"))
    assert rows_of(working, "sums.table")[0] == approx(
        [1, 1970, 325.68, -17.5, -25.025, 306.25, 437.9375, 626.250625]
    )
    assert rows_of(working, "sums.table")[-1] == approx(
        ["Σ", 15900, 2805.64, 0, 0, 1050, 1611.1, 2483.2446]
    )
    assert (result_of(working, "sums.x"), result_of(working, "sums.y")) == approx((1987.5, 350.705))
    exact = ck.LinearRegression().fit(*book("celsius"))
    assert (exact.coef_[0], exact.intercept_, exact.summary()["sse"]) == (1.8, 32, 0)
    assert "Yes, exactly" in exact.explain_fit(*book("celsius")).to_text("en")


@pytest.mark.parametrize(
    ("number", "line", "verdict"),
    [
        (1, (0.500091, 3.000091, 0.666542), "Yes, as far as"),
        (2, (0.500000, 3.000909, 0.666242), "No: the rows bend"),
        (3, (0.499727, 3.002455, 0.666324), "row 3 is an outlier"),
        (4, (0.499909, 3.001727, 0.666707), "row 8 lies so far"),
    ],
)
def test_anscombes_tables_get_one_line_and_four_verdicts(number, line, verdict):
    table = book(f"anscombe_{number}")
    model = ck.LinearRegression().fit(*table)
    assert (model.coef_[0], model.intercept_, model.summary()["r2"]) == approx(line, abs=1e-6)
    working = model.explain_fit(*table)
    check(working)
    found, evidence, *_ = working.find("linearity").blocks
    assert verdict in ck.Working("", [found]).to_text("en") and evidence.id == "linearity.table"


def test_keplers_law_in_logarithms():
    """Mercury to Saturn, rounded."""
    a, years = [0.387, 0.723, 1, 1.524, 5.203, 9.537], [0.241, 0.615, 1, 1.881, 11.862, 29.457]
    assert ck.LinearRegression().fit(np.log(a)[:, None], np.log(years)).coef_ == approx(
        1.5, abs=1e-3
    )


def test_straight_noisy_rows_are_seldom_accused():
    rng, accused = np.random.default_rng(0), 0
    for _ in range(100):
        X = rng.normal(size=(40, 2))
        y = X.sum(axis=1) + rng.normal(size=40)
        accused += "Yes, as far" not in ck.LinearRegression().fit(X, y).explain_fit(X, y).to_text(
            "en"
        )
    assert accused <= 6


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_year_and_its_square(solver):
    y = (YEARS[:, 0] - 2020) ** 2
    given = ck.LinearRegression(solver=solver).fit(np.c_[YEARS, YEARS**2], y)
    assert given.summary()["r2"] == approx(1) and given.predict([[2025, 2025**2]]) == approx(25)
    made = ck.LinearRegression(degree=2, solver=solver).fit(YEARS, y)
    assert made.predict([[2025]]) == approx(25) and made.coef_ == approx([-4040, 1])


def test_a_copy_is_named_and_left_out(caplog):
    X = {"x": [1, 2, 3, 4, 5], "copy": [1, 2, 3, 4, 5]}
    model = ck.LinearRegression().fit(X, [2.1, 3.9, 6.2, 7.8, 10])
    assert model.coef_ == approx([1.97, 0]) and "(collinear): copy" in caplog.text


@pytest.mark.parametrize("solver", SOLVERS[1:])
def test_too_large_a_step_is_an_error(solver):
    with pytest.raises(ck.ChalkError, match=r"diverges.*or less"):
        ck.LinearRegression(solver=solver, learning_rate=2.5).fit(YEARS, np.arange(5, 24, 2))


def test_a_few_steps_as_the_textbook_takes_them():
    """θ ← θ − η·Xᵀ(Xθ − y)/n, on the raw column."""
    X, y, theta = np.array([[1, 1], [1, 2], [1, 4.0]]), np.array([2, 3, 7.0]), np.zeros(2)
    model = ck.LinearRegression(solver="batch", scale=False, learning_rate=0.1, max_iter=3)
    with pytest.warns(ConvergenceWarning, match="3 rounds"):
        model.fit(X[:, 1:], y)
    for line in rows_of(model.explain_fit(X[:, 1:], y), "descent.table"):
        gradient = X.T @ (X @ theta - y) / 3
        theta -= 0.1 * gradient
        assert line[1:] == approx([*gradient, *theta, np.mean((X @ theta - y) ** 2) / 2])
    assert [model.intercept_, *model.coef_] == approx(theta)
    with pytest.raises(ck.ChalkError, match="scale=True"):
        model.fit(YEARS, YEARS[:, 0])


@pytest.mark.parametrize("name", linear_sets.NAMES)
def test_nists_digits(name):
    nist = linear_sets.read(name)
    for X, degree, least in ((nist.X, nist.degree, 13), (nist.powers, 1, 7)):
        found = (
            ck.LinearRegression(degree=degree, fit_intercept=nist.intercept)
            .fit(X, nist.y)
            .summary()
        )
        assert linear_sets.digits([t["estimate"] for t in found["terms"]], nist.estimates) >= least
        assert linear_sets.digits([t["standard_error"] for t in found["terms"]], nist.errors) >= 7
        assert found["r2"] == approx(nist.r2, abs=1e-9)


def mixed(rows=80):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"area": rng.normal(90, 20, rows), "region": rng.choice(list("nsw"), rows)})
    X["year"] = rng.integers(1990, 2020, rows)
    return X, 3 * X.area + 20 * X.region.eq("s") + X.year + rng.normal(0, 15, rows)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_summary_is_statsmodels(is_weighted, intercept):
    X, y = mixed()
    weights = np.arange(len(y)) % 4 + 1.0 if is_weighted else np.ones(len(y))
    model = ck.LinearRegression(fit_intercept=intercept).fit(X, y, weights)
    cells = pd.get_dummies(X.region, drop_first=intercept).astype(float)
    cells = np.c_[np.ones((len(y), int(intercept))), X.area, cells, X.year]
    peer, found = sm.WLS(y.to_numpy(), cells, weights, hasconst=intercept).fit(), model.summary(0.9)
    expected = np.c_[peer.params, peer.bse, peer.tvalues, peer.pvalues, peer.conf_int(0.1)]
    assert_allclose([list(term.values())[1:] for term in found["terms"]], expected, rtol=1e-7)
    assert [found[k] for k in ("r2", "adjusted_r2", "f", "f_p", "sse")] == approx(
        [peer.rsquared, peer.rsquared_adj, peer.fvalue, peer.f_pvalue, peer.ssr], rel=1e-6
    )
    frame = peer.get_prediction(cells[:9], weights=weights.mean()).summary_frame()
    assert_allclose(model.predict_interval(X[:9]), frame[["obs_ci_lower", "obs_ci_upper"]].T)
    assert_allclose(
        model.predict_interval(X[:9], mean=True), frame[["mean_ci_lower", "mean_ci_upper"]].T
    )


def test_gaps_and_new_categories():
    X, y = mixed()
    X.loc[::9, "area"], X.loc[::11, "region"] = np.nan, None
    model = ck.LinearRegression().fit(X, y)
    filled = X.fillna({"area": X.area.mean(), "region": "~"}).assign(y=y)
    assert_allclose(model.predict(X), smf.ols("y ~ area + region + year", filled).fit().predict())
    assert model.terms_ == ["area", "region = s", "region = w", "region is missing", "year"]
    X, y = mixed()
    typical = pd.DataFrame({"area": [np.nan], "region": ["east"], "year": [np.nan]})
    assert ck.LinearRegression().fit(X, y).predict(typical) == approx(y.mean())


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", [(60, 3), (8, 12)])
def test_ridge_is_scikit_learns(shape, solver):
    rng = np.random.default_rng(0)
    X, y = rng.normal(3, np.arange(1, shape[1] + 1), shape), rng.normal(size=shape[0])
    weights = rng.uniform(1, 2, len(y))
    raw = ck.LinearRegression(alpha=4, scale=False, solver=solver).fit(X, y, weights)
    assert_allclose(raw.coef_, Ridge(4).fit(X, y, weights).coef_, atol=1e-7)
    scaled = ck.LinearRegression(alpha=4, solver=solver).fit(X, y)
    assert_allclose(scaled.predict(X), Ridge(4).fit(scale(X), y).predict(scale(X)), atol=1e-7)
    check(scaled.explain_fit(X, y)), check(raw.explain_fit(X, y, weights))


def test_a_degree_brings_the_products_too():
    rng = np.random.default_rng(0)
    X, y = rng.normal(2, 1, (60, 3)), rng.normal(size=60)
    expected = np.linalg.lstsq(PolynomialFeatures(3).fit_transform(X), y)[0]
    model = ck.LinearRegression(degree=3).fit(X, y)
    assert_allclose([model.intercept_, *model.coef_], expected, atol=1e-9)
    assert model.terms_[3:5] == ["x0²", "x0 × x1"]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "change", ["none", "exact", "far", "copy", "constant", "gap", "tiny", "huge"]
)
@pytest.mark.parametrize("columns", [1, 7, 8, 30])
def test_the_one_pass_over_a_large_table(columns, change, order, compiled, monkeypatch):
    monkeypatch.setattr(gram, "SMALL", 100), monkeypatch.setattr(gram, "TASK_CELLS", 20_000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3001, columns)).round(3)
    X[:, -1] = {"copy": X[:, 0], "constant": 0.1}.get(change, X[:, -1])
    y = X @ np.arange(1, columns + 1) + 5 + rng.normal(size=len(X)) * (change != "exact")
    if change == "gap":
        X[1234, 0] = np.delete(X[:, 0], 1234).mean()
    cells = np.c_[np.ones(len(y)), X]
    expected = cells @ np.linalg.lstsq(cells, y)[0]
    X[1234, 0] = np.nan if change == "gap" else X[1234, 0]
    X = np.array(
        X * {"tiny": 1e-170, "huge": 1e170}.get(change, 1) + 1e6 * (change == "far"), order=order
    )
    one, two = (ck.LinearRegression(n_jobs=n).fit(X, y) for n in (1, 2))
    assert_allclose(one.predict(X), expected, atol=1e-7)
    assert one.summary()["sse"] == approx(((y - expected) ** 2).sum(), rel=1e-9, abs=1e-12)
    assert (one.coef_ == two.coef_).all() and not one.outside_range(X).any()
    assert one.outside_range(np.nanmax(X, axis=0, keepdims=True) * 1.000001)
    X[2999, -1] = np.inf
    with pytest.raises(ck.ChalkError, match="3000"):
        one.fit(X, y)


@pytest.mark.parametrize("late", ["c", None])
def test_a_category_that_comes_late_in_a_long_table_has_a_term(late):
    X = pl.DataFrame({"kind": ["a", "b"] * 3000 + [late] * 2})
    model = ck.LinearRegression().fit(X, [1.0, 2.0] * 3000 + [6.0, 8.0])
    assert_allclose(model.predict(X[-4:]), [1, 2, 7, 7])


def test_the_kernel_of_sums(tier):
    X, y = np.random.default_rng(0).integers(-9, 9, (2, 70, 9)).astype(float)
    sums, low, high = np.zeros((16, 16)), np.full(16, np.inf), np.full(16, -np.inf)
    cells, y, room = np.append(X, np.zeros(16)), y[:, 0].copy(), np.zeros((64, 16))
    add_rows.tier(0)(cells, 0, 9, y, np.ones(17), room, sums, low, high)
    A = np.c_[X - 1, y - 1, np.ones(70)]
    assert (np.tril(sums[:11, :11]) == np.tril(A.T @ A)).all()
    assert (low[:9] == X.min(axis=0)).all() and (high[:9] == X.max(axis=0)).all()


@given(tables(regression=True), st.integers(1, 22), st.booleans(), st.booleans())
def test_parts_give_the_model_of_the_whole(table, cut, intercept, merges):
    X, y, weights = table[0], np.array(table[1]), np.array(table[2] or [1.0] * len(table[1]))
    parts = [
        (X[part], y[part], weights[part])
        for part in (slice(cut % (len(y) - 1) + 1), slice(cut % (len(y) - 1) + 1, None))
    ]
    whole, ours, other = (ck.LinearRegression(fit_intercept=intercept, alpha=0.1) for _ in range(3))
    whole.fit(X, y, weights), ours.partial_fit(*parts[0])
    ours.merge(other.fit(*parts[1])) if merges else ours.partial_fit(*parts[1])
    assert ours.terms_ == whole.terms_
    assert_allclose(ours.coef_, whole.coef_, atol=1e-8)
    assert_allclose(ours.predict(X), whole.predict(X), atol=1e-8)
    assert ours.explain_fit(X, y, weights).find("steps")


@pytest.mark.parametrize("merges", [True, False])
def test_a_ridge_polynomial_in_parts_is_that_of_the_whole(merges):
    random = np.random.default_rng(0)
    X, weights = random.lognormal(size=(60, 2)), random.uniform(1, 3, 60)
    y = X[:, 0] ** 2 - X[:, 1] + random.normal(size=60)
    whole, ours, other = (ck.LinearRegression(degree=3, alpha=5) for _ in range(3))
    whole.fit(X, y, weights), ours.partial_fit(X[:20], y[:20], weights[:20])
    rest = X[20:], y[20:], weights[20:]
    ours.merge(other.fit(*rest)) if merges else ours.partial_fit(*rest)
    assert_allclose(ours.coef_, whole.coef_, atol=1e-9)


def test_a_polynomial_in_parts_one_row_at_a_time(tmp_path):
    X = pl.DataFrame({"year": YEARS[:, 0], "kind": list("bbbbacacac")})
    y, model = (
        (YEARS[:, 0] - 2020) ** 3 + (X["kind"] == "c").to_numpy(),
        ck.LinearRegression(degree=3),
    )
    for row in range(10):
        ck.save(model.partial_fit(X[row], y[row : row + 1]), tmp_path / "m.chalk")
        model = ck.load(tmp_path / "m.chalk")
    assert model.predict({"year": [2025], "kind": ["c"]}) == approx(126)
    with pytest.raises(ck.ChalkError, match="summed for degree 3"):
        model.set_params(degree=2).partial_fit(X, y)


STEPS, MANY = np.arange(1.0, 21), np.linspace(0, 40, 200)


@pytest.mark.parametrize(
    ("X", "y", "parameters", "verdict"),
    [
        ({"x": STEPS[:5]}, 2 ** STEPS[:5], {}, "Perhaps not"),
        ({"x": MANY}, MANY + 5 * np.sin(MANY), {}, "rise and fall"),
        ({"x": STEPS, "g": list("ab") * 10}, STEPS * ([1, 3] * 10), {}, "x × [g = b] would"),
        ({"x": STEPS}, 1.8 * STEPS + 32, {"fit_intercept": False}, "need an intercept"),
        ({"x": STEPS}, np.r_[2 * STEPS[:-1], 200], {}, "every row but row 20"),
        (
            {"x": [8] * 10 + [19], "g": list("abababababa")},
            STEPS[:11] % 3,
            {},
            "row 11 lies so far",
        ),
        ({"x": np.arange(2e5)}, np.r_[0, 1e9, np.arange(2, 2e5)], {}, "row 2 is an outlier"),
    ],
)
def test_other_verdicts(X, y, parameters, verdict):
    working = ck.LinearRegression(**parameters).fit(X, y).explain_fit(X, y)
    assert verdict in ck.Working("", [working.find("linearity")]).to_text("en")


def test_a_spread_that_grows_is_seldom_taken_for_a_bend():
    rng, accused = np.random.default_rng(0), 0
    for x in rng.lognormal(size=(40, 200, 1)):
        y = x[:, 0] * rng.normal(3, 0.5, 200)
        accused += "adding" in ck.LinearRegression().fit(x, y).explain_fit(x, y).to_text().lower()
    assert accused <= 2


def test_the_verdict_is_in_the_plain_report():
    outcome = ck.fit_table(ck.datasets.load("anscombe_2"), "y", model="linear")
    assert "the rows bend" in outcome.report(steps=False).to_text("en")


def test_a_small_difference_of_large_columns_is_collinear():
    start = 1.7e9 + np.array([0.1, 100.7, 250.3, 300.9, 420.2, 555.6])
    length = np.array([1.2, 2.4, 0.7, 4.1, 3.3, 1.8])
    model = ck.LinearRegression().fit(
        np.c_[start, start + length, length], length * 2 + STEPS[:6] % 2 / 9
    )
    assert model.coef_ == approx([-2, 2, 0], abs=0.05)


def test_parts_that_begin_with_one_tiny_value_or_an_empty_column():
    model = ck.LinearRegression(degree=3)
    for i in range(1, 9):
        model.partial_fit([[i * 1e-9]], [i**3])
    assert model.predict([[9e-9]]) == approx(729)
    model = ck.LinearRegression().partial_fit(pd.DataFrame({"g": [np.nan] * 2}), [5, 7])
    model.partial_fit(pd.DataFrame({"g": ["u", "v"]}), [1, 2])
    assert model.predict(pd.DataFrame({"g": ["u", "v", None]})) == approx([1, 2, 6])
