"""The grammar against Python's own arithmetic, and the derivatives against finite differences."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from working_support import arithmetic

from chalklearn.formulas.derivatives import derivative
from chalklearn.formulas.display import shown
from chalklearn.formulas.evaluation import Program, first_undefined
from chalklearn.formulas.functions import FUNCTIONS
from chalklearn.formulas.parser import parse
from chalklearn.language import LANGUAGES, ChalkError, quantity
from chalklearn.working.render.linear import linear


def value(formula, limits=False, **names):
    return float(Program([formula])({k: np.float64(v) for k, v in names.items()}, limits=limits)[0])


def texts(functions):
    def longer(inner):
        return st.one_of(
            st.builds("({}{}{})".format, inner, st.sampled_from("+-*/"), inner),
            st.builds("{}{}{}".format, inner, st.sampled_from("+-*/"), inner),
            st.builds("({})**{}".format, inner, st.sampled_from(["2", "-1", "b", "3"])),
            st.builds("-{}".format, inner),
            st.builds("{}({})".format, st.sampled_from(functions), inner),
        )

    return st.recursive(st.sampled_from(["a", "b", "x", "2.0", "0.5"]), longer, max_leaves=7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -9),
        ("2^x^2", 512),
        ("2**-x*4", 0.5),
        ("12/x/2 - 1 - 1", 0),
        ("（ｘ＋１）×２÷４ − 1", 1),
        ("x² + x⁻¹ + √x²", 9 + 1 / 3 + 3),
        ("[x + 1]*{x - 1}", 8),
        ("1.5e2 + .5 + 1.E-1", 150.6),
        ("e^x + PI + π", math.exp(3) + 2 * math.pi),
        ("LOG(x) + lg(100) + log2(8) + atan(1)", math.log(3) + 5 + math.pi / 4),
        ("y = max(x，4) - min(x, 4)", 1),
    ],
)
def test_what_a_formula_means(text, expected):
    assert value(parse(text).right, x=3) == approx(expected)


def test_names():
    parsed = parse("产量 = a*温度 + `mass (kg)` + “长度（米）” + e + e^k")
    assert list(parsed.mentions) == ["产量", "a", "温度", "mass (kg)", "长度（米）", "e", "k"]
    assert parse("pi*e^k", taken=["pi", "e"]).right.names == {"pi", "e", "k"}
    assert [parse(f"a {sign} 1").relation for sign in ("<=", "≥", "==")] == ["≤", "≥", "="]


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("a*exp(b*x", "a*exp▶(b*x", "never closed"),
        ("a*(b+x])", "a*(b+x▶])", "closes none"),
        ("2x+b", "2▶x+b", "2*x"),
        ("a*x+", "a*x+▶", "number or a name"),
        ("a*/x", "a*▶/x", "number or a name"),
        ("a*epx(x)", "a*▶epx(x)", "Did you mean “exp”"),
        ("a(x+1)", "▶a(x+1)", "a*("),
        ("sin x", "sin ▶x", "sin(x)"),
        ("1,5*x", "1▶,5*x", "1.5"),
        ("max(x)", "▶max(x)", "2 arguments"),
        ("a*x%", "a*x▶%", "no meaning"),
        ("a*'x", "a*▶'x", "closing quote"),
        ("y=a=x", "y=a▶=x", "only one"),
        ("1e999*x", "▶1e999*x", "too large"),
        ("x.real", "x▶.real", "no meaning"),
    ],
)
def test_a_mistake_is_pointed_at(text, marked, words):
    with pytest.raises(ChalkError) as caught:
        parse(text)
    assert f"character {marked.index('▶') + 1}: “{marked}”" in str(caught.value)
    assert words in str(caught.value)


def test_limits():
    for text, words in (("x+" * 600 + "x", "1201 characters"), ("-" * 900 + "x", "more than 50")):
        with pytest.raises(ChalkError, match=words):
            parse(text)
    assert parse("(" * 450 + "x" + ")" * 450).right.name == "x"


@settings(max_examples=400)
@given(st.text("ab温e1.+-*/^()[],=<'`² √x", max_size=12) | st.text(max_size=8))
def test_any_text_is_a_formula_or_a_mistake(text):
    try:
        formula = parse(text).right
    except ChalkError as error:
        assert all(error.to_text(lang) for lang in LANGUAGES)
    else:
        assert linear(shown(formula), "en")


@settings(max_examples=150)
@given(texts(["exp", "tanh", "abs"]), st.sampled_from([1.3, -1.3]))
def test_values_and_shown_brackets_agree_with_python(text, a):
    names = {"a": a, "b": 2.0, "x": -0.7}
    try:
        expected = eval(text, {"exp": math.exp, "tanh": math.tanh} | names)
    except ArithmeticError:
        assume(False)
    formula = parse(text).right
    assert value(formula, **names) == approx(expected)
    numbers = {name: quantity(number) for name, number in names.items()}
    assert arithmetic(shown(formula, numbers)) == approx(expected)


def check_slope(formula, name, at):
    def difference(step):
        ends = [value(formula, **at | {name: at[name] + side * step}) for side in (1, -1)]
        return (ends[0] - ends[1]) / (2 * step)

    slope, expected = derivative(formula, name), difference(1e-5)
    is_smooth = abs(value(formula, **at)) < 1e3 and difference(1e-4) == approx(expected, 1e-4, 1e-6)
    if is_smooth:
        assert value(slope, True, **at) == approx(expected, rel=1e-4, abs=1e-6)
    return slope if is_smooth else None


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_functions_derivatives(name):
    text = f"{name}(a*b)" if len(FUNCTIONS[name].slopes) == 1 else f"{name}(a*b, a^2)"
    for at in ({"a": 0.4, "b": 0.9}, {"a": 0.9, "b": 0.4}):
        assert check_slope(check_slope(parse(text).right, "a", at), "b", at)


@settings(max_examples=200)
@given(texts(["exp", "ln", "sqrt", "sin", "arctan", "tanh"]), st.floats(0.31, 0.47))
def test_first_and_second_derivatives(text, a):
    at = {"a": a, "b": 1.37, "x": 0.83}
    if slope := check_slope(parse(text).right, "a", at):
        check_slope(slope, "b", at)


def test_a_derivative_takes_its_limit_at_zero():
    slope = derivative(parse("x^b + b").right, "b")
    assert value(slope, True, x=0, b=0.5) == 1


def test_derivatives_read_as_written_by_hand():
    formula = parse("a*exp(-b*x) + c*x^3").right
    slopes = [linear(shown(derivative(formula, name)), "en") for name in "abc"]
    assert slopes == ["exp(−b · x)", "−a · x · exp(−b · x)", "x³"]


def test_the_part_to_blame():
    formula = parse("1/(1 + exp(900*x)) + a*ln(x - 2)").right
    assert first_undefined(formula, {"x": np.float64(1), "a": np.float64(1)}).kind == "ln"
