"""The working is what the model computed, and its arithmetic can be done again by hand."""

import numpy as np
import pytest
from pytest import approx
from working_support import check, result_of, rows_of

from chalklearn import CurveFit
from chalklearn.language import ChalkError
from chalklearn.regression.curve.solvers import SOLVERS

# Treloar's enzyme treated with puromycin, as in Bates and Watts (1988).
X = {"S": np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)}
Y = np.array([76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200.0])
FORMULA, START = "V*S/(K+S)", np.array([205, 0.08])


def by_hand():
    (V, K), S = START, X["S"]
    J, r = np.c_[S / (K + S), -V * S / (K + S) ** 2], Y - V * S / (K + S)
    mixed, bent = r @ (-S / (K + S) ** 2), r @ (2 * V * S / (K + S) ** 3)
    return J, r, np.array([[0, mixed], [mixed, bent]])


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_first_step_and_the_last(solver):
    model = CurveFit(FORMULA, START, solver=solver).fit(X, Y)
    working, (J, r, bending) = model.explain_fit(X, Y, full=True), by_hand()
    check(working)
    assert np.array(rows_of(working, "first.rows"))[:, 4:] == approx(np.c_[r, J])
    table, A, g = rows_of(working, "steps.table"), J.T @ J, J.T @ r
    assert [line[-1] for line in rows_of(working, "first.sums")] == approx(g)
    control, D = table[1][-1], np.diag(np.diag(A))
    matrices = {"lm": A + control * D, "gauss_newton": A / control, "batch": D / control}
    matrices["newton"] = (A - bending) / control
    after = [result_of(working, f"first.new.{j}") for j in range(2)]
    if solver in matrices:
        assert after == approx(START + np.linalg.solve(matrices[solver], g))
    assert table[1][1:3] == after
    assert table[-1][:4] == [model.n_iter_, *model.params_.values(), model.sse_]
    assert {line[-1] for line in rows_of(working, "solvers.table")} == {"converged"}
    paths = [layer for layer in working.find("paths").layers if type(layer).__name__ == "Line"]
    assert paths[list(SOLVERS).index(solver)].x == [line[1] for line in table]


def test_a_prediction():
    model = CurveFit(FORMULA).fit(X, Y)
    working, (low, high) = model.explain_prediction({"S": 2}), model.predict_interval([2])
    check(working)
    assert result_of(working, "prediction") == model.predict([2])[0]
    assert result_of(working, "interval") == approx((high - low)[0] / 2)
    assert "1.1" in working.to_text("en") and "1.1" not in model.explain_prediction(1).to_text("en")


@pytest.mark.parametrize(
    ("formula", "start", "rows"),
    [
        ("a*exp(b*x)+c", [1, -1, 1], 9),
        ("a*exp(b*x)+c", None, 9),
        ("a*exp(b*x)", [5, -0.5], 9),
        ("a*exp(b*x)", None, 2),
        ("a/(x+b)", None, 6_000),
        ("a*x+b", None, 9),
    ],
)
def test_exact_fits_few_rows_and_many_show_no_noise(formula, start, rows):
    x = np.linspace(0, 4, rows)
    y = 5 * np.exp(-0.5 * x)
    model = CurveFit(formula, start).fit(x, y)
    for working in (model.explain_fit(x, y), model.describe(), model.explain_prediction(1.5)):
        check(working)


def test_a_target_that_never_varies():
    working = CurveFit("a*S+b").fit(X, Y * 0 + 0.3).explain_fit(X, Y * 0 + 0.3)
    check(working)
    assert rows_of(working, "parameters") == [["a", 0], ["b", approx(0.3)]]


def test_rows_keep_their_numbers_and_weights():
    table = {"S": np.r_[np.nan, X["S"][1:]], "T": np.arange(12.0)}
    weight = np.arange(1.0, 13)
    model = CurveFit(FORMULA + "+c*T").fit(table, Y, weight)
    working = model.explain_fit(table, Y, weight, row_numbers=range(101, 113))
    check(working)
    first = rows_of(working, "first.rows")[0]
    assert (first[0], first[-1]) == (102, 2) and "1 row has a gap" in working.to_text("en")
    with pytest.raises(ChalkError, match="not the table"):
        model.explain_fit(table, Y)


def test_the_page_has_its_pictures_and_names_stay_text():
    table = {"<b>S</b>": X["S"]}
    model = CurveFit("V*`<b>S</b>`/(K+`<b>S</b>`)").fit(table, Y)
    page = model.explain_fit(table, Y).to_html("zh")
    assert page.count("<figure") >= 4 and "<b>S" not in page


def test_the_deepest_formula_can_be_shown():
    model = CurveFit("a*" + "tanh(" * 47 + "b*S" + ")" * 47, [800, 2], solver="newton").fit(X, Y)
    working = model.describe()
    assert working.to_html("en").count(">tanh<") == 2 * 47
