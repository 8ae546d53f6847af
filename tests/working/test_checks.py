"""Formulas of distances and kernels in each notation, and the checks that workings rely on."""

import math

import pytest
from working_support import arithmetic, check

from chalklearn.language import Number
from chalklearn.working import Formula, Sentence, Table, Working
from chalklearn.working import maths as m
from chalklearn.working.render.latex import latex
from chalklearn.working.render.mathml import mathml

MINUS = m.op("−")


@pytest.mark.parametrize(
    ("expr", "in_latex", "in_mathml"),
    [
        (m.norm(m.var("w")), r"\left\lVert w\right\rVert", "‖</mo><mi>w</mi><mo"),
        (m.sup(m.sub(m.var("α"), 12), 2), "α_{12}^{2}", "<msubsup><mi>α</mi><mn>12</mn><mn>2<"),
        (m.sup(9, m.frac(1, m.var("p"))), "{9}^{1 / p}", "/</mo><mi>p</mi>"),
        (m.call("φ", -1), "φ (-1)", "<mi>φ</mi>"),
        (m.call("tanh", 1), r"\mathrm{tanh} (1)", "<mi>tanh</mi>"),
    ],
)
def test_notation(expr, in_latex, in_mathml):
    assert latex(expr, "en") == in_latex
    assert in_mathml in mathml(expr, "en")


@pytest.mark.parametrize(
    ("expr", "value"),
    [
        (m.row(2, m.signed(-3), m.op("+"), m.size(-4)), -2),
        (m.row(MINUS, 2, m.call("max", 0, m.row(1, MINUS, -2)), m.call("min", 5, 4)), -24),
        (m.row(m.call("exp", 1), m.op("·"), m.call("sign", -3)), -math.e),
        (m.sup(m.call("tanh", 1), 2), math.tanh(1) ** 2),
        (m.sup(m.group(m.added([1, 7])), m.frac(1, 3)), 2),
        (m.row(6, m.op("/"), 3, m.log2(8)), 6),
        (m.frac(2, m.norm(m.group(m.joined(",", [3, -4])))), 0.4),
    ],
)
def test_arithmetic(expr, value):
    assert arithmetic(expr) == pytest.approx(value)


@pytest.mark.parametrize(
    "blocks",
    [
        [Table("t", ["a"], [[1]])] * 2,
        [Table("t", ["a"], [[1, 2]])],
        [Formula("f", "f", None, m.added([1, 2]), 4)],
        [Formula("f", "f", None, m.added([1, math.nan]), 4)],
        [Sentence(2.2e-16)],
        [Sentence(Number(0.1 + 0.2, apart=(0.3,)))],
    ],
)
def test_a_faulty_working_is_caught(blocks):
    with pytest.raises(AssertionError):
        check(Working("T", blocks))
