"""Programs: the answers against SciPy and the books, and what is never given as an answer."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linprog, minimize

from chalklearn import ChalkError, hopfield_solve
from chalklearn.neural.optimising import network

WYNDOR = "max 3*x + 5*y; x <= 4; 2*y <= 12; 3*x + 2*y <= 18; x, y >= 0"


def linear(coefficients):
    return " + ".join(f"{float(c)!r}*x{j}" for j, c in enumerate(coefficients))


def test_a_linear_program_and_its_shadow_prices():
    found = hopfield_solve(WYNDOR)
    assert (found.values, found.objective) == ({"x": 2, "y": 6}, 36)
    assert (found.kind, found.is_global) == ("linear", True)
    assert [each["price"] for each in found.constraints] == approx([0, 1.5, 1, 0, 0])
    assert [each["tight"] for each in found.constraints] == [False, True, True, False, False]


@pytest.mark.parametrize("goal", ["min (x-3)^2 + 2*y^2", "max 1 - (x-3)^2 - 2*y^2"])
@pytest.mark.parametrize("constraint", ["x + y <= {}", "y - x >= {}", "x + 2*y = {}"])
def test_a_price_is_the_slope_by_the_right_side(goal, constraint):
    low, found, high = (hopfield_solve(goal, constraint.format(b)) for b in (0.99, 1, 1.01))
    assert found.constraints[0]["price"] == approx((high.objective - low.objective) / 0.02)


@settings(max_examples=80)
@given(st.integers(0, 2**32 - 1), st.booleans(), st.sampled_from([0, 4]))
def test_random_programs_agree_with_scipy(seed, is_quadratic, spread):
    """Small whole coefficients make many degenerate. Variables and rows have units of their own."""
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 6, 2)
    A, E, c, L = (random.integers(-3, 4, shape) * 1.0 for shape in [(m, n), (m % 2, n), n, (2, n)])
    L *= is_quadratic
    inside = random.integers(0, 4, n)
    b, d = A @ inside + random.integers(-1, 3, m), E @ inside
    signs = -np.eye(n)[random.random(n) < 0.7]
    A, b = np.vstack([A, signs]), np.append(b, np.zeros(len(signs)))
    units, (size, *sizes) = (10.0 ** random.integers(-spread, spread + 1, k) for k in (n, 20))
    squares = "".join(f" + {size / 2}*({linear(row / units)})^2" for row in L if row.any())
    rows = [*zip(A, ["<="] * len(A), b, strict=True), *zip(E, "=", d, strict=False)]
    lines = [
        f"min {linear(c / units * size)}{squares}",
        *(
            f"{linear(a / units * k)} {s} {r * k}"
            for (a, s, r), k in zip(rows, sizes, strict=False)
        ),
    ]

    feasible = linprog(0 * c, A, b, E, d, bounds=(None, None))
    level = np.vstack([E, L])
    if feasible.status == 2:
        with pytest.raises(ChalkError, match="is infeasible"):
            hopfield_solve(lines)
    elif linprog(c, A, 0 * b, level, np.zeros(len(level)), bounds=(-1, 1)).fun < -1e-9:
        with pytest.raises(ChalkError, match="is unbounded"):
            hopfield_solve(lines)
    else:
        constraints = [{"type": "ineq", "fun": lambda x: b - A @ x}]
        constraints += [{"type": "eq", "fun": lambda x: E @ x - d}] * bool(E.any())
        expected = minimize(
            lambda x: c @ x + np.sum((L @ x) ** 2) / 2,
            feasible.x,
            method="SLSQP",
            constraints=constraints,
            tol=1e-12,
        )
        found = hopfield_solve(lines)
        x = np.array(list(found.values.values())) / units
        assert found.objective / size == approx(expected.fun, rel=1e-5, abs=1e-5)
        assert (A @ x <= b + 1e-8).all() and E @ x == approx(d, abs=1e-8)


@pytest.mark.parametrize(
    ("problem", "values"),
    [
        ("max 30000*x + 50000*y; x <= 4e6; 2*y <= 12e6; 3*x + 2*y <= 18e6", [2e6, 6e6]),
        ("min (x - 1e6)^2 + (y - 0.001)^2", [1e6, 1e-3]),
        ("max x + y; x <= 1e30; y <= 1e30; x + 2*y <= 4; 2*x + y <= 5", [2, 1]),
        ("min 1e-12*x; x >= 3", [3]),
        ("min x + 1e12/x; x >= 1", [1e6]),
        ("min exp(x) - 1e6*x", [math.log(1e6)]),
        ("max exp(x); x <= 50", [50]),
        ("min 100*(y - x^2)^2 + (1 - x)^2", [1, 1]),
        ("max x + y; x^2 + y^2 = 1", [0.5**0.5] * 2),
        ("max x^0.3*y^0.7; 2*x + 5*y <= 10000", [1500, 1400]),
        ("max ln(x - 1000) + ln(1002 - x)", [1001]),
        ("min x^3; x >= 0", [0]),
        (  # Hock and Schittkowski's problem 71
            "min a*d*(a+b+c) + c; a*b*c*d >= 25; a^2+b^2+c^2+d^2 = 40; a,b,c,d >= 1; a,b,c,d <= 5",
            [1, 4.7429994, 3.8211503, 1.3794082],
        ),
    ],
)
def test_known_optima(problem, values):
    assert list(hopfield_solve(problem).values.values()) == approx(values, rel=1e-6)


@pytest.mark.parametrize(
    ("problem", "objective"),
    [
        ("max x*y; x + y <= 10; x, y >= 0", 25),
        ("max x*y*z; x*y + y*z + x*z <= 12; x, y, z >= 0", 8),
        ("min x^4 - 2*x^2 + y^2", -1),
        ("min cos(x)", -1),
        ("min x^3; x >= -1", -1),
    ],
)
def test_a_start_on_a_saddle_or_a_top_is_left(problem, objective):
    found = hopfield_solve(problem, restarts=0)
    assert found.objective == approx(objective)
    assert not found.is_global and "local" in str(found)
    assert "pushed off" in found.working.to_text("en")


def test_restarts_find_the_deeper_valley_and_a_start_keeps_its_own():
    problem = "min x^4 - 8*x^2 + x"
    deep, _, shallow = np.sort(np.roots([4, 0, -16, 1]))
    assert hopfield_solve(problem, start={"x": 3}).values["x"] == approx(shallow)
    assert hopfield_solve(problem, start={"x": 3}, restarts=12).values["x"] == approx(deep)


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("min x; x + y <= 9; x >= 1; x <= 0.999999", "is infeasible.*: x ≥ 1; x ≤ 0.999999\\."),
        ("min x; x^2 + y^2 <= 1; x + y >= 3", "is infeasible"),
        ("min x; sin(x) >= 2", "seems infeasible"),
        ("max x; x - y <= 1; y >= 0", "is unbounded.*x grows, y grows"),
        ("min x^2 - y^2", "is unbounded"),
        ("max x*y; 0 <= y <= 1; x >= 0", "is unbounded"),
        ("min x^3", "seems unbounded.*x falls"),
        ("min x^3 - 3*x", "seems unbounded.*local optimum"),
        ("min 1/x; x >= 1", "seems unbounded"),
        ("min exp(x)", "levelled off"),
        ("min sqrt(x); x >= 0", "did not settle.*edge"),
        ("min ln(-1 - x^2)", "has no value"),
    ],
)
def test_no_solution(problem, words):
    with pytest.raises(ChalkError, match=words):
        hopfield_solve(problem)


def test_a_run_that_is_cut_short_is_no_solution(monkeypatch):
    monkeypatch.setattr(network, "MOST_STEPS", 1)
    with pytest.raises(ChalkError, match="did not settle"):
        hopfield_solve("min 100*(y - x^2)^2 + (1 - x)^2", restarts=0)


@pytest.mark.parametrize(
    "problem",
    [
        ["Maximize z = 3x + 5y", "subject to", "x<=4", "2y<=12", "3x+2y<=18", "x,y>=0", "end"],
        "max: 3x + 5y; c1: 0 <= x <= 4; c2: 6 >= y >= 0; c3: 3x + 2y =< 18;",
        "max f(x, y) = 3*x +\n 5*y  # profit\ns.t. x ≦ 4, y ≤ 6 and 3 x + 2 y < 18.",
        "最大化 z＝3x＋5y\n约束条件：x≤4，2y≤12；3x＋2y≤18 且 x、y≥0。",
        "目标函数：max(3x + 5y) 约束 x <= 4, y <= 6, 3(x + y) - y == 18",
        "max 3x + 5y st x <= 4, y <= 6, 3x + 2y <= 1.8e1\nx free",
        "max 3x\n + 5y\n-inf <= x <= 4  (1)\ny <= 6  (2)\n3x + 2y <= 18 ③",
    ],
)
def test_the_ways_that_people_type_one_problem(problem):
    found = hopfield_solve(problem)
    assert (found.values, found.objective) == ({"x": 2, "y": 6}, 36)


def test_names():
    found = hopfield_solve('max 2桌子 + "a, b ≥ #1"; 桌子 <= 4; "a, b ≥ #1" <= 3')
    assert found.values == {"桌子": 4, "a, b ≥ #1": 3}
    assert hopfield_solve("min x₁₀ + x₂; x10, x2 >= 1").values == {"x2": 1, "x10": 1}
    assert hopfield_solve("max z = 2*x; z <= 5").values == {"x": 2.5, "z": 5}


def test_a_sum_of_many_terms():
    terms = [f"(x{i} - x{j} - {i - j})^2" for i in range(12) for j in range(i)]
    found = hopfield_solve("min " + " + ".join(terms), "x0 = 0")
    assert list(found.values.values()) == approx(range(12))
    assert "⋯" in found.working.to_text()


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("", "no objective"),
        ("3*x + y; x <= 1", "no objective"),
        ("max x; min y", "two objectives"),
        ("max x <= 3", "no = or ≤"),
        ("max 3", "no variable"),
        ("max x; x + 1", "needs one of"),
        ("max x; x <= 1,000", "comma"),
        ("max x; 0 <= x, y <= 4", "not clear"),
        ("max x; x <= (2", "x ≤ \\(2.*never closed"),
        ("max 1/2x; x <= 1", "write 2\\*x"),
        ("max 3e+2f; e + f <= 1", "write 2\\*x"),
        ("max 2xy; x + y <= 1", "write x\\*y"),
        ("min abs(x)", "corner"),
        ("min x; max(x, y) <= 3", "corner"),
        ("max x; x <= 2.5; int x", "whole numbers"),
        ("max x; x <= 2.5; x 为整数", "whole numbers"),
        ("min __import__('os')", "no function"),
        ("min " + " + ".join(f"x{j}^2" for j in range(41)), "41 variables"),
        (None, "as text"),
        ([1, 2], "as text"),
    ],
)
def test_mistakes(problem, words):
    with pytest.raises(ChalkError, match=words):
        hopfield_solve(problem)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"start": {"xx": 1}}, "Did you mean “x”"),
        ({"start": {"x": math.nan}}, "finite"),
        ({"start": {"x": -1}}, "has no value"),
        ({"start": [1]}, "by name"),
        ({"restarts": -1}, "restarts must be"),
        ({"random_state": 1.5}, "random_state must be"),
    ],
)
def test_bad_settings(options, words):
    with pytest.raises(ChalkError, match=words):
        hopfield_solve("min x - ln(x)", **options)


@given(
    st.lists(st.sampled_from([*"xy012+-*/^(),;<>=\"'.: \n", "max ", "s.t.", "ln("]), max_size=12)
)
def test_any_text_gives_an_answer_or_a_sentence(pieces):
    try:
        found = hopfield_solve("min x^2" + "".join(pieces), restarts=0)
    except ChalkError as error:
        assert error.to_text("zh") != error.to_text("en")
    else:
        assert math.isfinite(found.objective)


@pytest.mark.parametrize(
    "problem",
    ["min exp(x) + (y-x)^2", "min 1 + 1/x + (y-x)^2; x >= 1", "min 1/x + (y-x)^2; x >= 1; y = x"],
)
def test_a_valley_whose_floor_falls_for_ever_has_no_optimum(problem):
    with pytest.raises(ChalkError):
        hopfield_solve(problem, restarts=1)
