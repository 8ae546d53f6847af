"""What learned rules save, and where they cost more than they save: the utility problem.

Rules are learned from 30 goals and put before the theory. Then 300 other goals are proved, with
and without them.
"""

import random
from functools import partial

from chalklearn.symbolic.logic.learning import learn
from chalklearn.symbolic.logic.program import Program, example_entries, theory_entries
from chalklearn.symbolic.logic.proving import LIMIT, Prover
from chalklearn.symbolic.logic.reading import read_clauses, read_term
from chalklearn.symbolic.logic.regressing import Criterion

TRAINING, TESTS = 30, 300
STACKING = """
safe_to_stack(X, Y) :- lighter(X, Y).
lighter(X, Y) :- weight(X, WX), weight(Y, WY), WX < WY.
weight(X, W) :- volume(X, V), density(X, D), W is V * D.
weight(X, 5) :- type(X, endtable).
"""
PATHS = "path(X, Y) :- edge(X, Y).\npath(X, Y) :- edge(X, Z), path(Z, Y).\n"


def stacking(draw):
    """Mitchell's theory, with boxes to put on end tables."""
    facts = [f"volume(b{n}, {draw.randint(1, 9)}). density(b{n}, {draw.randint(1, 15) / 10})."
             for n in range(100)] + [f"type(t{n}, endtable)." for n in range(40)]  # fmt: skip
    return STACKING, facts, [f"safe_to_stack(b{b}, t{t})" for b in range(100) for t in range(40)]


def taxonomy(draw, leaves):
    """Four levels of four kinds each. The things that are asked about are of `leaves` kinds."""
    clauses, level = ["wanted(X) :- k(X)."], ["k"]
    for _ in range(4):
        clauses += [f"{kind}(X) :- {kind}{n}(X)." for kind in level for n in range(4)]
        level = [f"{kind}{n}" for kind in level for n in range(4)]
    clauses += [f"{kind}(X) :- label(X, {kind})." for kind in level]
    usual = draw.sample(level, leaves)
    facts = [f"label(x{n}, {draw.choice(usual)})." for n in range(400)]
    return "\n".join(clauses) + "\n", facts, [f"wanted(x{n})" for n in range(400)]


def paths(draw):
    """Each length of path gives its own rule, and each rule searches the graph again."""
    edges = [
        (a, b) for a in range(40) for b in range(a + 1, min(a + 9, 40)) if draw.random() < 0.25
    ]
    goals = [f"path({a}, {b})" for a in range(40) for b in range(40) if a != b]
    return PATHS, [f"edge({a}, {b})." for a, b in edges], goals


# The problem, whether the goals asked have a proof, and the speed-up that must be reached.
CASES = {
    "Safe to stack": (stacking, True),
    "Taxonomy of 256 kinds, 4 of them met": (partial(taxonomy, leaves=4), True),
    "Taxonomy of 256 kinds, all of them met": (partial(taxonomy, leaves=256), True),
    "Paths in a graph": (paths, True),
    "Safe to stack, goals with no proof": (stacking, False),
    "Paths, goals with no proof": (paths, False),
}


def attempt(program, goal):
    prover = Prover(program)
    return next(prover.proofs(goal), None) is not None, prover.inferences


def inferences(program, goals):
    return sum(attempt(program, goal)[1] for goal in goals)


def prepared(problem, provable):
    """The theory alone; with the learned rules; their number; and the goals to ask."""
    theory, facts, goals = problem(draw := random.Random(0))
    facts = example_entries(read_clauses("\n".join(facts)))
    plain = Program(theory_entries(read_clauses(theory)), facts)
    draw.shuffle(goals)
    split = {True: [], False: []}
    for goal in map(read_term, goals):
        split[attempt(plain, goal)[0]].append(goal)
    lessons = (learn(Criterion(plain), goal, LIMIT).rule for goal in split[True][:TRAINING])
    rules = list(dict.fromkeys(map(str, lessons)))
    taught = Program(theory_entries(read_clauses("\n".join([*rules, theory]))), facts)
    asked = split[provable][TRAINING : TRAINING + TESTS]
    assert len(asked) == TESTS
    assert all(attempt(taught, goal)[0] == provable for goal in asked)
    return plain, taught, len(rules), asked


if __name__ == "__main__":
    print("| Problem | Rules | Theory alone | With the rules | Ratio |\n|---|--:|--:|--:|--:|")
    for name, (problem, provable) in CASES.items():
        plain, taught, count, asked = prepared(problem, provable)
        before, after = (inferences(program, asked) / TESTS for program in (plain, taught))
        print(f"| {name} | {count} | {before:.1f} | {after:.1f} | {before / after:.2f}× |")
