"""Rules derived for the rows of a table."""

import math

import pytest
from working_support import check

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.rows import apply, columns_of, derive
from chalklearn.working import Working

LOANS = r"""
loan(yes) :- house(yes), \+ risky.
loan(ask) :- income(I), I > 5000.
loan(small) :- income(I), I > 2000.
loan(no).
risky :- arrears(yes).
"""
OWNER = {"house": "yes", "arrears": "no", "income": 100}
RULE = r"loan(yes) :- house(yes), \+ arrears(yes)."


def test_a_derived_rule_is_used_without_the_theory():
    result = derive(LOANS, OWNER | {"loan": "no", "name": "Li"}, "loan")
    assert (result.answer, str(result.rule)) == ("yes", RULE)
    assert columns_of(RULE) == {"house", "arrears"}
    answer, blocks = apply(RULE, {" HOUSE ": "Yes", "Arrears": "No"}, "Loan")
    assert answer == "yes"
    check(result.working)
    check(Working("", blocks))
    assert apply(RULE, OWNER | {"arrears": "YES"}, "loan") is None
    assert apply(RULE, OWNER, "another target") is None


def test_a_later_clause_is_not_learned_bare():
    rule = str(derive(LOANS, OWNER | {"house": "no", "income": 3000}, "loan").rule)
    guard = r"\+ (house(yes), \+ arrears(yes))"
    assert rule == f"loan(small) :- income(I), I > 2000, {guard}, I =< 5000."
    fallback = str(derive(LOANS, OWNER | {"house": "no"}, "loan").rule)
    assert apply(fallback, OWNER, "loan") is None


@pytest.mark.parametrize(
    ("theory", "expected"),
    [
        ("t(a) :- x(X), X > 9. t(b) :- x(X), X < 5.", "t(b) :- x(X), X < 5."),
        ("t(a) :- x(2), y(1). t(b) :- x(1).", "t(b) :- x(1)."),
        (r"t(a) :- y(2). t(b) :- \+ y(2).", r"t(b) :- \+ y(2)."),
        ("t(b) :- y(2). t(b) :- x(1.0).", "t(b) :- x(1)."),
        ("t(b) :- 'Floor'(F), F > 1, floor(G), G < 9.", "t(b) :- 'Floor'(F), F > 1, F < 9."),
    ],
)
def test_a_rule_says_no_more_than_it_must(theory, expected):
    assert str(derive(theory, {"x": 1.0, "y": 1, "FLOOR": 3}, "t").rule) == expected


@pytest.mark.parametrize("cell", [None, math.nan, " ", 3, True])
def test_a_negated_cell_that_is_empty_or_of_another_type_decides_nothing(cell):
    assert apply(RULE, OWNER | {"arrears": cell}, "loan") is None
    assert apply(r"t(a) :- x(X), X \= b.", {"x": cell}, "t") is None


def test_types():
    assert apply("t(Y) :- x(X), Y is X * 2.", {"x": 1.25}, "t")[0] == 2.5
    assert apply("t(a) :- x(true).", {"x": True}, "t")[0] == "a"
    assert apply("t(a) :- x(1).", {"x": True}, "t") is None
    assert apply(r"t(a) :- \+ (x(X), X > 1).", {"x": "many"}, "t") is None
    assert apply("t(a) :- gene('AA').", {"gene": "Aa"}, "t") is None
    assert apply("批准(是) :- '月 收入'(X), X > 1.", {"月 收入": 2}, "批准")[0] == "是"


def test_an_answer_that_rests_on_an_empty_cell_says_so():
    result = derive(LOANS, {"house": "yes"}, "loan", columns=["arrears"])
    assert str(result.rule) == RULE
    assert "no value for arrears" in result.working.to_text("en")


@pytest.mark.parametrize(
    ("theory", "words"),
    [
        ("t(a) :- x(X), X > 5.", "needs “1 > 5”"),
        (r"t(a) :- \+ x(yes).", "another type"),
        ("t([a]).", "one name or number"),
        (r"t(a) :- \+ x(1, 2).", "A column takes one"),
        ("t(a) :- x(N), number(N).", "Rename the column"),
        (r"t(a) :- x(X), \+ odd(X). odd(-1). odd(N) :- N > 1, M is N - 2, odd(M).", "recursion"),
    ],
)
def test_refusals(theory, words):
    with pytest.raises(ChalkError, match=words):
        derive(theory, {"x": 1, "Number": 2}, "t")
