"""The textbook's rule, what stays and what is generalised, and what is refused."""

import json

import pytest
from logic.logic_support import CASES, STACK
from working_support import check, rows_of

from chalklearn import generalize
from chalklearn.cli import main
from chalklearn.language import ChalkError

MITCHELL = (
    "safe_to_stack(X, Y) :- volume(X, V), density(X, D), WX is V * D, type(Y, endtable), WX < 5."
)
PATHS = "path(X, Y) :- edge(X, Y).\npath(X, Y) :- edge(X, Z), path(Z, Y)."


def rule(*given, **options):
    return str(generalize(*given, **options).rule)


def refusal(*given, **options):
    with pytest.raises(ChalkError) as caught:
        generalize(*given, **options)
    assert caught.value.to_text("zh") != str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("operational", [None, ["volume", "density/2", "type", "is", "<"]])
def test_safe_to_stack(operational):
    """Mitchell 1997, table 11.1."""
    result = generalize(*STACK[:3], operational)
    assert str(result.rule) == MITCHELL
    assert rows_of(result.working, "conditions")[-1] == ["0.6 < 5", "WX < 5"]
    tree = result.working.find("proof-tree").nodes
    assert [(node.parent, node.label) for node in tree] == [
        (None, "safe_to_stack(obj1, obj2)"),
        (0, "lighter(obj1, obj2)"),
        (1, "weight(obj1, 0.6)"),
        (2, "volume(obj1, 2)"),
        (2, "density(obj1, 0.3)"),
        (2, "0.6 is 2 * 0.3"),
        (1, "weight(obj2, 5)"),
        (6, "type(obj2, endtable)"),
        (1, "0.6 < 5"),
    ]
    # Those nine, the second weight's dead end at volume; and the head with five conditions.
    assert (result.inferences, result.rule_inferences) == (10, 6)


def test_in_the_books_order_negation_as_failure_gives_the_other_rule_first():
    first, second, *rest = STACK.theory.splitlines()
    given = "\n".join([second, first, *rest]), STACK.example, STACK.goal
    assert rule(*given) == r"safe_to_stack(_, Y) :- \+ material(Y, glass)."
    assert rule(*given, ["fragile"]) == r"safe_to_stack(_, Y) :- \+ fragile(Y)."
    assert rule(*given, proof=2) == MITCHELL
    assert "only 2 proofs" in refusal(*given, proof=3)


def test_the_criterion_sets_how_far_the_proof_is_opened():
    assert rule(*STACK[:3], "weight").endswith(":- weight(X, WX), weight(Y, WY), WX < WY.")
    edges = "edge(a, b). edge(b, c)."
    assert rule(PATHS, edges, "path(a, c)") == "path(X, Y) :- edge(X, Z), edge(Z, Y)."
    assert rule(PATHS, edges, "path(a, c)", ["path"]) == "path(X, Y) :- edge(X, Z), path(Z, Y)."
    together = STACK.theory + STACK.example, "", STACK.goal
    assert rule(*together, "volume，density, type/2") == MITCHELL
    assert "The example has no facts" in generalize(*together).working.to_text("en")


@pytest.mark.parametrize(
    ("theory", "example", "goal", "expected"),
    [
        ("p(X, Y) :- q(X), q(Y).", "q(a).", "p(a, a)", "p(X, Y) :- q(X), q(Y)."),
        ("p(X, Y) :- q(X), X = Y.", "q(a).", "p(a, a)", "p(X, X) :- q(X)."),
        ("p(X) :- q(X, A), B is 5 * 12, A > B, 1 < 2.", "q(a, 99).", "p(a)",
         "p(X) :- q(X, A), A > 60."),
        ("p(X) :- q(X, C), member(C, [r, g]).", "q(a, g).", "p(a)",
         "p(X) :- q(X, C), member(C, [r, g])."),
        ("p(X) :- w(X, 5).\nw(X, 5) :- t(X).", "w(a, 5). t(a).", "p(a)", "p(X) :- w(X, 5)."),
        (r"p(X) :- q(X), \+ r(X). r(b). r(c).", "q(a).", "p(a)", r"p(X) :- q(X), X \= b, X \= c."),
        (r"p(X) :- q(X), \+ r(X). r(X) :- s(X).", "q(a). r(b).", "p(a)",
         r"p(X) :- q(X), \+ r(X), \+ s(X)."),
        (r"p(X) :- q(X), \+ r(Y), s(Y). s(a).", "q(a).", "p(a)", r"p(X) :- q(X), \+ r(_)."),
        ("p(X, T) :- q(X, A), (A > 9 -> T = hi ; T = lo).", "q(a, 1).", "p(a, T)",
         "p(X, lo) :- q(X, A), A =< 9."),
        (["p(X) :- q(X)", "r(a)."], ["q(a)"], "?- p(a).", "p(X) :- q(X)."),
        ("轻于（_甲，_乙）←重量（_甲，A），重量（_乙，B），A＜B。",
         "重量（盒，０．６）。重量（桌，5）。", "轻于（盒，桌）？",
         "轻于(_甲, _乙) :- 重量(_甲, A), 重量(_乙, B), A < B."),
    ],
)  # fmt: skip
def test_rules(theory, example, goal, expected):
    assert rule(theory, example, goal) == expected


def test_answers_and_a_negation_that_needs_the_theory():
    result = generalize(*CASES["tax"][:3])
    assert (result.answer, result.answers, result.goal) == (15, {"Tax": 15}, "due(li, 15)")
    assert result.is_operational
    recursive = generalize(*CASES["family"][:3])
    assert not recursive.is_operational
    assert "needs the theory beside it" in recursive.working.to_text("en")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("obj1, 2)", "obj1, 20)"), "“lighter(obj1, obj2)”, line 3 needs “6.0 < 5”"),
        (("density", "densty"), "no fact or rule for density/2. Is “densty/2” meant"),
        (("endtable", "chair"), "there is only type(obj2, chair), type(obj1, box)"),
    ],
)
def test_a_failed_proof_names_the_subgoal_of_each_clause(change, words):
    example = STACK.example.replace("wood", "glass").replace(*change)
    text = refusal(STACK.theory, example, STACK.goal)
    assert words in text
    assert "but “fragile(obj2)” can be proved" in text


def test_a_dead_end_inside_a_goal_that_was_proved_is_not_blamed():
    theory = "p :- q, last.\nq :- a, a, a, missing.\nq :- a."
    text = refusal(theory, "a.", "p")
    assert "“last”" in text
    assert "missing" not in text


@pytest.mark.parametrize(
    ("theory", "example", "goal", "words"),
    [
        (
            "p(X) :- q(X).\np(X) :- q(X), !.",
            "q(a).",
            "p(a)",
            "Line 2: a rule learned through a cut",
        ),
        ("p(X) :- findall(Y, q(Y), X).", "q(a).", "p(a)", "findall/3 is not supported"),
        ("p(X) :- q(X), X.", "q(a).", "p(a)", "“X” cannot be a condition"),
        (r"p(X) :- \+ r(X), q(X).", "q(a).", "p(Y)", "before X has a value"),
        ("p :- (q(X) -> true), X = a.", "q(a).", "p", "only the first X"),
        ("p :- memberchk(X, [a, b]), q(X).", "q(a).", "p", "only the first X"),
        ("p(X) :- X > 3, q(X).", "q(5).", "p(Y)", "has no value yet"),
        ("p :- q(Y), Y > 3.", "q(big).", "p", "“big” is not a number"),
        ("p :- q(Y), 1 / Y > 3.", "q(0).", "p", "1 / 0 is not defined"),
        ("p :- X is 9 ** (9 ** 9), X > 0.", "", "p", "too large"),
        ("p(X) :- q(X).", "q(Fred).", "p(a)", "In the example: Line 1: “Fred”"),
        ("q(a).", "p(X) :- q(X).", "p(a)", "holds only facts"),
        ("p(X) :- q(X).", r"\+ q(a).", "p(a)", "cannot state a negation"),
        ("p(X) :- q(X).", "w = 5.", "p(a)", "built into Prolog"),
        ("p(X) :- q(X).", "p(a).", "p(a)", "nothing to explain"),
        ("p(x) :- q(x).", "q(a).", "p(a)", "for a variable, write X"),
        ("p(X) :- q(X).", "q(a).", "p(a), q(a)", "In the goal"),
        ("p(X) :- q(X).", "q(a)\nq(b).", "p(a)", "In the example: Line 1, column 5"),
        ("rules.pl", "q(a).", "p(a)", "give its contents"),
        ("p :- X = f(X).", "", "p", "that is false"),
    ],
)
def test_refusals(theory, example, goal, words):
    assert words in refusal(theory, example, goal)


def test_an_operational_goal_that_leaves_its_variable_open():
    theory = r"p :- any(X), X \== a, X = a. any(_)."
    assert "before its variable has a value" in refusal(theory, "", "p", ["any"])


def test_bad_options():
    assert "Did you mean “weight/2”" in refusal(*STACK[:3], ["wieght"])
    assert "limit must be a whole number" in refusal(*STACK[:3], limit=0)


@pytest.mark.parametrize(
    ("theory", "words"),
    [
        ("p :- q(a).\nq(X) :- q(Y), e(Y, X).", "line 2 of the theory probably calls itself"),
        (r"p :- \+ p.", "levels deep"),
        ("p :- q(a).\nq(X) :- Y = f(X, X), q(Y).", "was stopped"),
        ("p :- between(1, 1000000000, X), X < 0.", "the work of 3000 inferences"),
        ("p :- e(A), e(B), e(C), e(D), A > 9.", "too many combinations"),
    ],
)
def test_a_search_without_end_is_stopped(theory, words):
    assert words in refusal(theory, [f"e({n})" for n in range(10)], "p", limit=3000)


def test_a_deep_proof_needs_no_recursion_and_its_working_is_cut_short():
    result = generalize(PATHS, [f"edge({n}, {n + 1})" for n in range(1200)], "path(0, 1200)")
    assert len(result.rule.body) == 1200
    assert len(result.working.find("proof-tree").nodes) == 40
    assert "2360 more are left out" in result.working.to_text("en")
    assert len(result.explain(full=True).find("proof-tree").nodes) == 2400


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_workings(case):
    check(generalize(*case[:3]).working)


def test_floats_are_shown_short_unless_that_would_mislead():
    working = generalize("p :- q(A), B is A * 3, B < 1, B > 0.3.", "q(0.1).", "p").working
    shown = [row[0] for row in rows_of(working, "conditions")]
    assert shown[2:] == ["0.3 < 1", "0.30000000000000004 > 0.3"]


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    case = CASES["奖学金"]
    (tmp_path / "理论 (1).pl").write_bytes(case.theory.replace("\n", "\r\n").encode("gbk"))
    given = ["generalize", "理论 (1).pl", case.example, case.goal]
    assert main([*given, "--json", "--operational", "有问题,成绩优秀", "--report", "r.html"]) == 0
    assert json.loads(capsys.readouterr().out)["rule"] == r"可获奖(X) :- 成绩优秀(X), \+ 有问题(X)."
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<svg") == 2
    assert main([*given, "--steps", "--lang", "zh"]) == 0
    assert "概括解释结构" in capsys.readouterr().out
    assert main([*given[:3], "可获奖(小红)"]) == 2
    assert "成绩(小红, 数学, A)" in capsys.readouterr().err
    assert main(["generalize", "lost.pl", *given[2:]]) == 2
    assert "lost.pl" in capsys.readouterr().err
