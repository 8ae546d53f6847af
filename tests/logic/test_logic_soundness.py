"""Learned rules against the meaning of a theory, found by trying every value of every variable."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st
from logic.logic_support import answers

from chalklearn import generalize
from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.rows import apply, derive

VALUES = (0, 1, 2)
PAIRS = list(itertools.product(VALUES, repeat=2))
COMPARE = {"<": int.__lt__, ">=": int.__ge__, "\\=": int.__ne__, "=": int.__eq__}
worlds = st.sets(st.tuples(st.sampled_from("ef"), *[st.sampled_from(VALUES)] * 2), min_size=3)


@st.composite
def theories(draw):
    """Clauses (head, positive, negated, comparisons) on three levels. `_` is any value."""
    clauses = []
    for level in (0, 0, 1, 1, 2, 2):
        names = st.sampled_from([*(f"p{lower}" for lower in reversed(range(level))), "e", "f"])
        terms = st.sampled_from(["X", "Y", "Z", 0, "X", "Y"])
        positive = draw(st.lists(st.tuples(names, terms, terms), min_size=1, max_size=2))
        bound = [term for goal in positive for term in goal[1:]] + [1]
        safe, loose = st.sampled_from(bound), st.sampled_from([*bound, "_"])
        negated = draw(st.lists(st.tuples(names, safe, loose), max_size=1))
        tests = draw(st.lists(st.tuples(st.sampled_from(list(COMPARE)), safe, safe), max_size=1))
        clauses.append(((f"p{level}", draw(safe), draw(safe)), positive, negated, tests))
    return clauses


def written(goal):
    return "{}({}, {})".format(*goal)


def text_of(clauses):
    lines = []
    for head, positive, negated, tests in clauses:
        body = [*map(written, positive), *(f"\\+ {written(goal)}" for goal in negated)]
        body += [f"{a} {sign} {b}" for sign, a, b in tests]
        lines.append(f"{written(head)} :- {', '.join(body)}.")
    return "\n".join(lines)


def facts_of(world):
    return "".join(f"{written(fact)}.\n" for fact in sorted(world))


def meaning(clauses, world):
    true = set(world)
    for head, positive, negated, tests in clauses:
        for x, y, z in itertools.product(VALUES, repeat=3):

            def ground(goal, any_value=None, env={"X": x, "Y": y, "Z": z}):  # noqa: B006
                return tuple(any_value if part == "_" else env.get(part, part) for part in goal)

            if (
                all(ground(goal) in true for goal in positive)
                and not any(ground(goal, v) in true for goal in negated for v in VALUES)
                and all(COMPARE[sign](a, b) for sign, a, b in map(ground, tests))
            ):
                true.add(ground(head))
    return {fact for fact in true if fact[0] == "p2"}


@settings(max_examples=60)
@given(theories(), worlds, st.lists(worlds, min_size=4, max_size=4))
def test_a_rule_covers_its_example_and_never_says_more_than_the_theory(clauses, example, others):
    theory, true = text_of(clauses), meaning(clauses, example)
    assert set(answers(facts_of(example) + theory, "p2(A, B)")) == set(map(written, true))
    for goal in sorted(true)[:2]:
        rule = str(generalize(theory, facts_of(example), written(goal)).rule)
        assert answers(facts_of(example) + rule, written(goal))  # with no theory
        for world in others:
            said = set(answers(facts_of(world) + rule, "p2(A, B)"))
            assert said <= set(map(written, meaning(clauses, world))), rule


CONDITIONS = {
    "a(0)": lambda a, b, c: a == 0,
    "\\+ a(1)": lambda a, b, c: a != 1,
    "c(red)": lambda a, b, c: c == "red",
    "c(C), C \\= red": lambda a, b, c: c != "red",
    "a(A), A > 0": lambda a, b, c: a > 0,
    "a(A), A >= 2": lambda a, b, c: a >= 2,
    "a(A), A =< 1": lambda a, b, c: a <= 1,
    "a(A), b(B), A < B": lambda a, b, c: a < b,
    "a(A), b(B), S is A + B, S =\\= 2": lambda a, b, c: a + b != 2,
    "odd": lambda a, b, c: b == 1 or c == "blue",
    "\\+ odd": lambda a, b, c: b != 1 and c != "blue",
    "(b(0) ; a(2))": lambda a, b, c: b == 0 or a == 2,
    "(b(2) -> c(red) ; a(1))": lambda a, b, c: c == "red" if b == 2 else a == 1,
}
ANSWERS = {"x": lambda a, b: "x", "y": lambda a, b: "y", "V": lambda a, b: b, "1": lambda a, b: 1}
lines = st.tuples(
    st.sampled_from(list(ANSWERS)), st.lists(st.sampled_from(list(CONDITIONS)), max_size=2)
)


@settings(max_examples=40)
@given(st.lists(lines, min_size=2, max_size=4))
def test_a_rule_for_rows_gives_the_first_answer_of_the_theory(clauses):
    theory = "t(X) :- u(X).\nodd :- b(1).\nodd :- c(blue).\n" + "\n".join(
        f"u({answer}) :- {', '.join([*body, 'b(V)' if answer == 'V' else 'true'])}."
        for answer, body in clauses
    )
    rows, rules = [], set()
    for (a, b), c in itertools.product(PAIRS, ("red", "blue", "green")):
        holding = (answer for answer, body in clauses if all(CONDITIONS[x](a, b, c) for x in body))
        first = next((ANSWERS[answer](a, b) for answer in holding), None)
        rows.append((row := {"a": a, "b": b, "c": c}, first))
        try:
            result = derive(theory, row, "t")
        except ChalkError as error:
            assert (first, error.message.key) == (None, "symbolic.logic_no_proof")
        else:
            assert result.answer == first == apply(str(result.rule), row, "t")[0]
            rules.add(str(result.rule))
    for rule, (row, first) in itertools.product(rules, rows):
        assert (apply(rule, row, "t") or [first])[0] == first, (rule, row)
