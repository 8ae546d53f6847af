"""Plain text and the terminal."""

import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console
from working.samples import chain, entropy_formula, plots, watermelon

from chalklearn.language import listing, score
from chalklearn.working import Formula, Section, Sentence, Table, Tree, TreeNode, Working
from chalklearn.working import maths as m
from chalklearn.working.render.linear import linear
from chalklearn.working.render.stand_ins import encodable
from chalklearn.working.render.text import print_working

X, Y, HALF = m.var("x"), m.var("y"), m.frac(1, 2)


def lines(block, width=None, lang="en"):
    return Working("T", [block]).to_text(lang, width).splitlines()[3:]


def test_a_formula_is_shown_in_symbols_in_numbers_and_as_a_result():
    assert lines(entropy_formula("e", [8, 9])) == [
        "  Ent(D) = −Σₖ pₖ log₂ pₖ",
        "         = −(8/17 × log₂(8/17) + 9/17 × log₂(9/17))",
        "         = 0.998",
    ]


def test_missing_steps_are_left_out():
    assert lines(Formula("f", X, None, None, 0)) == ["  x = 0"]


def test_a_long_sum_breaks_between_its_terms():
    shown = lines(entropy_formula("e", list(range(1, 13))), width=70)
    assert max(map(cell_len, shown)) <= 70
    assert {line.split()[0] for line in shown[2:-1]} == {"+"}


@pytest.mark.parametrize(
    ("expr", "text"),
    [
        (m.frac(m.joined("+", [X, 1]), m.row(2, Y)), "(x + 1)/(2 y)"),
        (m.frac(HALF, HALF), "(1/2)/(1/2)"),
        (m.frac(m.call("Gain", X, "a"), m.call("IV", "a")), "Gain(x, a)/IV(a)"),
        (m.frac("rows kept", 2), "(rows kept)/2"),
        (m.row(HALF, X), "(1/2) x"),
        (m.row(1, m.op("/"), HALF), "1 / (1/2)"),
        (m.sup(HALF, 2), "(1/2)²"),
        (m.sup(-3, 2), "(−3)²"),
        (m.joined("−", [-1, -2]), "−1 − (−2)"),
        (m.sub(X, "左"), "x_左"),
        (m.sup(X, m.joined("+", [Y, 1])), "x^(y + 1)"),
        (m.sqrt(m.size(X)), "√(|x|)"),
        (m.sup(m.norm(m.row(X, m.op("−"), Y)), 2), "‖x − y‖²"),
        (m.row(m.signed(-2), m.op("×"), m.signed(3), m.op("+"), m.signed(-1)), "(−2) × 3 + (−1)"),
        (m.sup(m.group(m.sup(X, m.var("p"))), m.frac(1, m.var("p"))), "(xᵖ)^(1/p)"),
        (m.row(m.sub(m.var("α"), 12), m.call("max", 0, -2)), "α₁₂ max(0, −2)"),
        (m.sup(m.sub(m.var("K"), m.joined(",", [1, 12])), m.op("*")), "K₁,₁₂*"),
        (m.added([1] * 13), "1 + " * 12 + "⋯"),
    ],
)
def test_linear_formulas_have_the_brackets_they_need(expr, text):
    assert linear(expr, "en") == text


def test_tables_align_chinese_and_decimal_points():
    rows = [["纹理", score(0.3806), 9], ["touch", score(0.00061), 12]]
    assert lines(Table("t", ["特征", "gain", "n"], rows, marked=[0])) == [
        "  特征      gain   n",
        "  ──────────────────",
        "✓ 纹理   0.381     9",
        "  touch  0.00061  12",
    ]


@pytest.mark.parametrize("width", [1, 20, 50, 80])
def test_nothing_in_a_table_is_cut_off(width):
    names = [f"a_long_column_name_{index}" for index in range(9)]
    numbers = [10**9 + index for index in range(8)]
    values = [f"value{index}" for index in range(30)]
    shown = lines(Table("t", names, [[listing(values), *numbers]]), width)
    assert {*names, *values, *map(str, numbers)} <= set(re.findall(r"\w+", "\n".join(shown)))
    assert width < 50 or max(map(cell_len, shown)) <= width


def test_chinese_wraps_but_not_before_its_punctuation():
    sentence = "纹理的信息增益最大，因此用“纹理”划分。" * 9
    for width in range(14, 40):
        shown = lines(Sentence(sentence), width)
        assert "".join(shown) == sentence
        assert all(cell_len(x) <= width and x[0] not in "，。”" and x[-1] != "“" for x in shown)


def test_a_tree_is_an_outline():
    nodes = [
        TreeNode(None, None, "a", kind="test", marked=True),
        TreeNode(0, "≤ 1", "b", kind="test"),
        TreeNode(1, "red", "9 more", kind="folded"),
        TreeNode(0, "> 1", "no", "3 rows", marked=True),
    ]
    assert lines(Tree("t", nodes)) == [
        "  a ✓",
        "  ├─ ≤ 1 → b",
        "  │  └─ red → [+] 9 more",
        "  └─ > 1 → no  (3 rows) ✓",
    ]


def test_a_deep_tree_continues_in_parts():
    shown = lines(chain(1500))
    assert sum("→" in line for line in shown) == 3000
    assert max(map(len, shown)) < 90
    text = "\n".join(shown)
    assert re.findall(r"(x\d+) … see part (\d+)", text) == [
        (node, part) for part, node in re.findall(r"Part (\d+):\n  (x\d+)", text)
    ]


def test_folded_sections_are_shown_and_plots_are_not():
    text = watermelon().to_text("zh", 80)
    assert "Gain(D, 纹理)" in text
    assert not re.search(" $|\x1b", text, re.MULTILINE)
    assert lines(Section("s", "Pictures", plots())) == []


def printed(working, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding, newline="")
    print_working(working, "en", Console(file=file, width=80, legacy_windows=False, **options))
    return file.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("encoding", ["gbk", "cp1252", "ascii"])
def test_a_legacy_console_gets_stand_ins(encoding):
    table = Table("t", ["a"], [["x ≤ 1"]], marked=[0])
    text = printed(Working("T", [entropy_formula("e", [8, 9]), table, chain(20)]), encoding)
    assert "p_k log_2 p_k" in text
    assert "\n* x" in text
    assert not re.search(r"[?\\]", text)


def test_only_what_the_encoding_lacks_is_replaced():
    assert encodable("α² − 瓜", "gbk") == "α^2 - 瓜"
    assert encodable("α² − 瓜", "cp1252") == "alpha² - \\u74dc"
    assert encodable("‖w‖ ε γ ξ₃ φ", "ascii") == "||w|| epsilon gamma xi_3 phi"


def test_users_text_is_not_markup_on_a_terminal():
    working = Working("T", [Sentence("[usd] [/] :smile: \x1b[2J", "result")])
    text = printed(working, force_terminal=True, color_system="standard")
    assert "\x1b[1m[usd] [/] :smile: \\x1b[2J\x1b[0m" in text
