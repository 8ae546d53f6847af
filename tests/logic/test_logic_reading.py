"""Prolog text as people type it, and terms written and read again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.operators import INFIX, PREFIX
from chalklearn.symbolic.logic.reading import read_clauses, read_source, read_term
from chalklearn.symbolic.logic.terms import Struct, make_list, spelling, to_text

CLEAN = r"高(X) :- 身高(X, H), H >= 1.8, \+ 坐(X)."
names = st.sampled_from([*INFIX, *PREFIX, "a", "甲", "Big", "[]"]) | st.text(max_size=3)
terms = st.recursive(
    names | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda parts: (
        st.builds(Struct, names.filter("[]".__ne__), st.tuples(parts) | st.tuples(parts, parts))
        | st.builds(make_list, st.lists(parts, max_size=2))
    ),
    max_leaves=6,
)


@given(terms)
def test_a_written_term_is_read_back(term):
    assert spelling(read_term(to_text(term))) == spelling(term)


@pytest.mark.parametrize(
    "typed",
    [
        "高（X）：－身高（X，H），H＞＝１．８，＼＋坐（X）。",
        "\ufeff% 注释\r\n高(X) :-\r\n\t身高(X、H), /* it's */ H >= 1.8,\r\n\t\\+ 坐(X).\r\n\x1a",
        "高(X) ← 身高(X, H) ∧ H ≥ 1.8 ∧ ¬坐(X)",
        "高 (X) :- ‘身高’(X,\u3000H), H>=1.8, not 坐(X).",
    ],
)
def test_ways_of_typing(typed):
    assert list(map(str, read_clauses(typed))) == [CLEAN]


def test_operators_group_as_in_prolog():
    assert read_term("1 - 2 - 3 * 4 ^ 5 ^ 6") == read_term("-(-(1, 2), *(3, ^(4, ^(5, 6))))")
    assert read_term(r"a, \+ b ; c -> d") == read_term(r"';'(','(a, '\\+'(b)), '->'(c, d))")


def test_declarations_and_lines():
    source = read_source(":- dynamic a/1, b/2.\n\nc.\nd :-\n c.")
    assert source.declared == [("a", 1), ("b", 2)]
    assert [clause.line for clause in source.clauses] == [3, 4]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a(1).\nb(1, 2.\n", "Line 2, column 2: this “(” is never closed"),
        ("a(1)\nb(2).", "Line 1, column 5: a full stop is missing"),
        ("甲(X) :- X <= 2.", "Line 1, column 11: Prolog has no “<=” here. Write “=<”"),
        ("a :- 1 < X < 3.", "Line 1, column 12: “<” cannot be chained"),
        ("a.\n  Likes(x).", "Line 2, column 3: “Likes” starts with a capital"),
        ("a('b).", "Line 1, column 3: this quotation mark"),
        ("a(end table).", "Line 1, column 7: a comma, an operator"),
        ("a :- b, .", "Line 1, column 9: a name, a number"),
        ("a. /* b", "Line 1, column 4: this comment"),
        (":- initialization(main).", "Line 1, column 1: the directive"),
    ],
)
def test_mistakes(text, words):
    with pytest.raises(ChalkError) as caught:
        read_clauses(text)
    assert words in str(caught.value)


def test_depth_costs_no_recursion():
    text = "f(" * 3000 + "a" + ")" * 3000
    assert to_text(read_term(text)) == text
