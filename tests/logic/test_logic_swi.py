"""SWI-Prolog as the oracle: the same proofs in the same order, and rules that are sound there."""

import itertools
import random
import re

import pytest
from logic.logic_support import CASES, anonymous, answers, swi

from chalklearn import generalize
from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.program import Program, example_entries, theory_entries
from chalklearn.symbolic.logic.proving import Prover
from chalklearn.symbolic.logic.reading import read_clauses, read_term
from chalklearn.symbolic.logic.terms import Clause, Struct, make_list, predicate_text, variables

# The goals of a proof, parents first, by SWI-Prolog's own clauses and built-in predicates.
INTERPRETER = r"""
steps(true, S, S) :- !.
steps((A, B), S, E) :- !, steps(A, S, M), steps(B, M, E).
steps((I -> T ; F), S, E) :- !, (steps(I, S, M) -> steps(T, M, E) ; steps(F, S, E)).
steps((A ; B), S, E) :- !, (steps(A, S, E) ; steps(B, S, E)).
steps(\+ G, [\+ G|E], E) :- !, \+ holds(G).
steps(forall(A, B), [\+ (A, \+ B)|E], E) :- !, forall(A, B).
steps(G, [G|S], E) :- predicate_property(G, dynamic), !, clause(G, B), steps(B, S, E).
steps(G, [G|E], E) :- call(G).
holds(G) :- steps(G, _, []).
"""


def program_of(theory, example):
    return Program(theory_entries(read_clauses(theory)), example_entries(read_clauses(example)))


def declarations(keys):
    return "".join(f":- dynamic {predicate_text(key)}.\n" for key in keys)


def all_rules(case):
    for proof in itertools.count(1):
        try:
            yield generalize(*case[:3], proof=proof).rule
        except ChalkError as error:
            assert error.message.key == "symbolic.logic_fewer_proofs"
            return


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_proofs_agree(case, tmp_path):
    program = program_of(case.theory, case.example)
    ours = [
        anonymous(make_list([step.goal for step in steps if step.key != (";", 2)]))
        for steps in Prover(program).proofs(read_term(case.goal))
    ]
    text = declarations([*program.stated, *program.defined]) + f"{case.example}\n{case.theory}"
    (theirs,) = swi(tmp_path, text + INTERPRETER, f"S-steps({case.goal}, S, [])")
    assert ours == theirs != []


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_rules_are_sound_on_other_examples(case, tmp_path):
    draw, program = random.Random(0), program_of(case.theory, case.example)
    rules = [Clause(Struct(f"rule{n}", (r.head,)), r.body) for n, r in enumerate(all_rules(case))]
    things = sorted({v for values in case.values.values() for v in values if isinstance(v, str)})
    name, arity = rules[0].head.args[0].name, len(rules[0].head.args[0].args)
    given = arity - len(variables(read_term(case.goal)))
    goal = f"{name}({', '.join('AB'[:arity])})"
    inputs = ", ".join(f"member({v}, [o, {', '.join(things)}])" for v in "AB"[:given])
    clear = ", ".join(f"abolish_facts({predicate_text(key)})" for key in program.stated)
    worlds = []
    for _ in range(150):
        patterns = [pattern for pattern in case.facts * 3 if draw.random() < 0.7]
        facts = (re.sub(r"{(\w+)}", lambda m: str(draw.choice(case.values[m[1]])), pattern)
                 for pattern in patterns)  # fmt: skip
        worlds.append(f"world([{', '.join(facts)}]).")
    text = "\n".join([
        declarations(program.stated), case.theory, *map(str, rules), *worlds,
        "abolish_facts(N/A) :- functor(H, N, A), retractall(H).",
        f"each :- world(W), {clear}, maplist(assertz, W).",
    ])  # fmt: skip
    queries = [
        f"V-(each, {inputs}, rule{n}({goal}), ({goal} -> V = right ; V = wrong))"
        for n in range(len(rules))
    ]
    for rule, verdicts in zip(rules, swi(tmp_path, text, *queries), strict=True):
        assert set(verdicts) == {"right"}, rule


def wild_theory(draw, tag):
    """Any mixture of negations, branches and tests, in any order, even one that flounders."""

    def term():
        return draw.choice("XXYYZab")

    def goal(level, depth):
        kind = draw.random()
        if depth and kind < 0.4:
            shapes = [r"\+ {}", r"\+ {}", r"\+ ({}, {})", "({} ; {})", "({} -> {} ; {})"]
            return draw.choice(shapes).format(*(goal(level, depth - 1) for _ in range(3)))
        if kind > 0.85:
            return f"{term()} {draw.choice(TESTS)} {term()}"
        name = draw.choice(["e", "f", *(f"p{lower}" for lower in range(level))])
        return f"{name}_{tag}({term()}, {term()})"

    return "\n".join(
        f"p{level}_{tag}({term()}, {term()}) :- "
        + ", ".join(goal(level, 2) for _ in range(draw.randint(1, 3)))
        + "."
        for level in (0, 0, 1, 1, 2, 2)
    )


NAMES = ["e", "f", "p0", "p1", "p2", "r0", "r1", "r2"]
TESTS = ["=", "=", r"\=", "==", r"\=="]


def test_random_theories_agree_and_give_sound_rules(tmp_path, count=100, seed=0):
    draw, pairs = random.Random(seed), list(itertools.product("abc", repeat=2))
    texts, queries, expected, learned = [":- style_check(-singleton)."], [], [], 0
    texts += [":- style_check(-no_effect), style_check(-var_branches)."]
    # Interpreted, since 9.0.4 compiles a few such clauses to code that gives other answers.
    texts += [":- set_prolog_flag(optimise_unify, false).", INTERPRETER]
    for tag in range(count):
        theory, top = wild_theory(draw, tag), f"p2_{tag}"
        worlds = [
            [f"{n}_{tag}({x}, {y})" for n in "ef" for x, y in pairs if draw.random() < share]
            for share in [0.3, *[0.1, 0.3, 0.6] * 5]
        ]
        example = "".join(f"{fact}.\n" for fact in worlds[0])
        texts += [declarations((f"{name}_{tag}", 2) for name in NAMES), example, theory]
        queries.append(f"{top}(A, B)-holds({top}(A, B))")
        expected.append(answers(example + theory, f"{top}(A, B)"))
        for number, goal in enumerate([f"{top}(a, c)", f"{top}(c, c)", f"{top}(b, Open)"]):
            try:
                rule = generalize(theory, example, goal).rule
            except ChalkError as error:
                assert re.search("no_proof|flounders|commits|order_matters", error.message.key)
                continue
            learned += 1
            texts.append(str(Clause(Struct(f"r{number}_{tag}", rule.head.args), rule.body)))
            listed = ", ".join(f"[{', '.join(world)}]" for world in worlds)
            queries.append(
                f"({tag}, A, B, W)-(member(W, [{listed}]), retractall(e_{tag}(_, _)), "
                f"retractall(f_{tag}(_, _)), maplist(assertz, W), member(A, [a, b, c]), "
                rf"member(B, [a, b, c]), holds(r{number}_{tag}(A, B)), \+ holds({top}(A, B)))"
            )
            expected.append([])
    found = swi(tmp_path, "\n".join(texts), *queries)
    for query, theirs, ours in zip(queries, found, expected, strict=True):
        assert theirs == ours, query
    assert learned > count / 2


def test_arithmetic_agrees(tmp_path):
    numbers = ["7", "(-7)", "2", "(-2)", "0", "1", "2.5", "(-0.5)", "2.0", "12345678901234567890"]
    binary = ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "{} // {}", "{} mod {}", "{} rem {}"]
    binary += ["{} div {}", "min({}, {})", "max({}, {})", "gcd({}, {})"]
    unary = [
        "-",
        "abs",
        "sign",
        "round",
        "integer",
        "truncate",
        "floor",
        "ceiling",
        "sqrt",
        "float",
    ]
    sums = [f.format(a, b) for f in binary for a in numbers[:-1] for b in numbers[:-1]]
    sums += [
        f"{a} {f} {b}" for f in ("**", "^") for a in numbers[:-1] for b in ("3", "(-2)", "0.5")
    ]
    sums += [f"{f}({a})" for f in unary for a in numbers] + ["log(0)", "log(1)", "pi", "a + 1"]

    def ours(expression):
        try:
            return answers(f"v(V) :- V is {expression}.", "v(V)")
        except ChalkError:
            return ["v(error)"]

    theirs = swi(tmp_path, "", *(f"v(V)-catch(V is {each}, _, V = error)" for each in sums))
    assert dict(zip(sums, theirs, strict=True)) == {each: ours(each) for each in sums}


def test_library_and_tests_agree(tmp_path):
    goals = r"""member(X, [a, b, a]); memberchk(X, [a, b]); append(X, Y, [1, 2]); last([a, b], X);
    select(X, [a, b, c], Y); reverse([1, 2, 3], X); reverse(X, [1, 2]); length([a, b], X);
    length(X, 2); length([a], 2); nth0(X, [a, b], Y); nth1(2, [a, b], X); nth1(3, [a, b], X);
    sum_list([1, 2.5], X); max_list([1, 3, 2], X); min_list([2, 1], X); max_list([], X);
    between(1, 3, X); between(1, 3, 3); between(3, 1, X); 1 = 1.0; 1 =:= 1.0; 1 == 1.0; 1.0 @< 1;
    f(X, b) = f(a, Y); f(X) \= f(a); X \== Y; z @< f(a); g(a) @< f(a, a); 9 @< a; 甲 @> 乙;
    atom([]); atom(a); atomic(1); number(a); integer(1.0); float(1.0); is_list([a|X]); is_list([])
    """.split(";")  # noqa: SIM905
    theirs = swi(tmp_path, "", *(f"v(X, Y)-({goal})" for goal in goals))
    assert theirs == [answers(f"v(X, Y) :- {goal}.", "v(X, Y)") for goal in goals]


def test_written_terms_are_read_as_the_same_terms(tmp_path):
    texts = r"""a - (b - c); (a - b) - c; 2 ** -1; - 1; -(-(1)); 1 - -1; (-1) ^ 2; -(X); -(a) * b;
    \+ (a, b); f((a, b)); f((a :- b)); [a, b|c]; 'Hello world'; 'it''s'; 'a\nb'; 1.0e22; 1.0e-7;
    f(+); (mod) = (is); (table) = a; '1'; 'Ａ'; '甲 乙'; 甲1; ''; 'é'; 'É'""".split(";")  # noqa: SIM905
    queries = [f"y-(({text}) =@= ({anonymous(read_term(text))}))" for text in texts]
    assert dict(zip(texts, swi(tmp_path, "", *queries), strict=True)) == {t: ["y"] for t in texts}
