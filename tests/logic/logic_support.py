"""Theories that several tests use, and running our prover and SWI-Prolog."""

import os
import shutil
import subprocess
from typing import NamedTuple

import pytest

from chalklearn.symbolic.logic.program import Program, theory_entries
from chalklearn.symbolic.logic.proving import Prover
from chalklearn.symbolic.logic.reading import read_clauses, read_term
from chalklearn.symbolic.logic.terms import Var, split_list, substitute, to_text


class Case(NamedTuple):
    """`facts` are patterns, in which each {name} is drawn from `values` to make other examples."""

    theory: str
    example: str
    goal: str
    facts: list[str]
    values: dict[str, list[object]]


STACK = Case(
    r"""safe_to_stack(X, Y) :- lighter(X, Y).
    safe_to_stack(_, Y) :- \+ fragile(Y).
    lighter(X, Y) :- weight(X, WX), weight(Y, WY), WX < WY.
    weight(X, W) :- volume(X, V), density(X, D), W is V * D.
    weight(X, 5) :- type(X, endtable).
    fragile(X) :- material(X, glass).""",
    """on(obj1, obj2). owner(obj1, fred). owner(obj2, louise). type(obj1, box).
    type(obj2, endtable). color(obj1, red). color(obj2, blue). volume(obj1, 2).
    density(obj1, 0.3). material(obj1, cardboard). material(obj2, wood).""",
    "safe_to_stack(obj1, obj2)",
    ["volume({o}, {n})", "density({o}, {n})", "type({o}, {t})", "material({o}, {m})"],
    {"o": ["a", "b", "c"], "n": [0.5, 1, 2, 5], "t": ["box", "endtable"], "m": ["glass", "wood"]},
)
CASES = {
    "stack": STACK,
    "cup": Case(
        """cup(X) :- liftable(X), stable(X), open_vessel(X).
        liftable(X) :- light(X), part(X, P), kind(P, handle).
        stable(X) :- part(X, P), kind(P, bottom), flat(P).
        open_vessel(X) :- part(X, P), (kind(P, hollow) ; kind(P, bowl)).""",
        """light(c). part(c, h). part(c, b). part(c, v). kind(h, handle). kind(b, bottom).
        kind(v, bowl). kind(v, hollow). flat(b).""",
        "cup(c)",
        ["light({o})", "flat({o})", *["part({o}, {o})", "kind({o}, {k})"] * 2],
        {"o": ["a", "b"], "k": ["handle", "bottom", "bowl", "hollow"]},
    ),
    "family": Case(
        r"""ancestor(X, Y) :- parent(X, Y).
        ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).
        heir(X, Y) :- ancestor(X, Y), X \= Y, \+ parent(Y, _), \+ ancestor(exile, Y).""",
        "parent(ann, bob). parent(bob, cy). parent(cy, di). parent(ann, di).",
        "heir(ann, Who)",
        [
            "parent({old}, {middle})",
            "parent({middle}, {young})",
            "parent(a, {young})",
            "parent(b, c)",
        ],
        {"old": ["a", "a", "a", "exile"], "middle": ["b", "c"], "young": ["d", "e", "f"]},
    ),
    "tax": Case(
        r"""due(P, T) :- taxable(P, A), (A > 3000 -> T is 90 + (A - 3000) / 10 ; T is A * 3 // 100).
        taxable(P, A) :- pay(P, G), allowance(P, L), A is max(0, G - L).
        allowance(P, L) :- children(P, N), L is 5 * 1000 + N * 1000.
        allowance(P, 5000) :- \+ children(P, _).""",
        "pay(li, 7500). pay(li, 12005). children(li, 2).",
        "due(li, Tax)",
        ["pay({p}, {g})", "children({p}, {n})"],
        {"p": ["a", "b", "c", "d"], "g": [100, 7999, 8000, 9001], "n": [0, 2]},
    ),
    "lists": Case(
        r"""fits(O) :- items(O, L), total(L, W), W =< 20, length(L, N), between(1, 3, N), safe(L).
        total([], 0).
        total([I|Is], W) :- mass(I, M), total(Is, R), W is M + R.
        safe(L) :- forall(member(I, L), \+ banned(I)).
        banned(I) :- class(I, C), memberchk(C, [gas, acid]).
        banned(knife).""",
        "items(o, [pen, ink]). mass(pen, 2). mass(ink, 3). class(ink, liquid).",
        "fits(o)",
        ["items(o, [{i}, {i}])", "mass({i}, {m})", "mass({i}, {m})", "class({i}, {c})"],
        {"i": ["a", "b", "c", "knife"], "m": [1, 9, 15], "c": ["gas", "toy", "toy", "toy"]},
    ),
    "奖学金": Case(
        r"""可获奖(X) :- 成绩优秀(X), \+ 有问题(X).
        成绩优秀(X) :- 成绩(X, 数学, A), 成绩(X, 语文, B), (A + B) / 2 >= 85.
        有问题(X) :- 处分(X, _), \+ 已撤销(X).
        有问题(X) :- 成绩(X, _, S), S < 60.""",
        "成绩(小明, 数学, 92). 成绩(小明, 语文, 81). 处分(小明, 警告). 已撤销(小明).",
        "可获奖(小明)",
        ["成绩({x}, 数学, {s})", "成绩({x}, 语文, {s})", "处分({x}, 警告)", "已撤销({x})"],
        {"x": ["甲", "乙", "丙"], "s": [55, 85, 90, 99]},
    ),
}


def anonymous(term):
    return to_text(substitute(term, lambda _: Var()))


def answers(text, goal):
    """Each answer of our prover, in order."""
    term, program = read_term(goal), Program(theory_entries(read_clauses(text)), [])
    return [anonymous(term) for _ in Prover(program).proofs(term)]


def swi(folder, text, *queries):
    """For each query `Template-Goal`, what SWI-Prolog finds. It must load `text` in silence."""
    if not shutil.which("swipl"):
        assert not os.environ.get("CHALKLEARN_NEEDS_SWIPL"), "swipl is not on the path"
        pytest.skip("needs SWI-Prolog")
    lines = [":- encoding(utf8).", ":- style_check(-discontiguous).", text]
    lines += [":- style_check(-singleton).", *(f"query({query})." for query in queries)]
    lines += [
        "main :- set_stream(user_output, encoding(utf8)), forall(query(T-G), "
        "(findall(T, G, L), write_term(L, [quoted(true), spacing(next_argument)]), nl))."
    ]
    (path := folder / "run.pl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    command = ["swipl", "-q", "-f", "none", "-g", "main", "-t", "halt", str(path)]
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=60
    )
    assert (done.returncode, done.stderr[:2000]) == (0, "")
    found = [[anonymous(item) for item in split_list(read_term(line))[0]]
             for line in done.stdout.splitlines()]  # fmt: skip
    assert len(found) == len(queries)
    return found
