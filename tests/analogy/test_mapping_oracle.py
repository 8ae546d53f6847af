"""The search against trying every one-to-one mapping. A term here is a tuple, or an object."""

import random
from collections import defaultdict
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

import chalklearn as ck
from chalklearn.symbolic.analogy.mapping import fact_texts

FUNCTIONS = ("f", "g")


def domains(objects):
    thing = st.sampled_from(objects)
    amount = st.tuples(st.sampled_from(FUNCTIONS), thing)
    plain = st.one_of(
        st.tuples(st.sampled_from(["p", "q"]), thing, thing),
        st.tuples(st.just("p"), thing, thing),
        st.tuples(st.just("hot"), thing),
        st.tuples(st.just("more"), amount, amount),
    )
    nested = st.recursive(
        plain, lambda part: st.tuples(st.sampled_from(["cause", "and"]), part, part), max_leaves=3
    )
    return st.lists(nested, min_size=2, max_size=7)


SOURCES, TARGETS = domains("abcd"), domains("axyz")


def written(term):
    return term if isinstance(term, str) else f"{term[0]}({', '.join(map(written, term[1:]))})"


def renamed(term, names):
    if isinstance(term, str):
        return names.get(term, term)
    parts = [renamed(part, names) for part in term[1:]]
    return (names.get(term[0], term[0]), *(sorted(parts, key=str) if term[0] == "and" else parts))


def inner(term):
    return term[1:] if term[0] in ("cause", "and") else ()


def statements(facts):
    return {s for fact in facts for s in (renamed(fact, {}), *statements(inner(fact)))}


def order(term):
    return 1 + max(map(order, inner(term)), default=0)


def symbols(term):
    if isinstance(term, str):
        return {term}
    return {s for part in term[1:] for s in symbols(part)} | ({term[0]} & set(FUNCTIONS))


def worth(source, target, names):
    nested = {part for whole in source for part in inner(whole)}
    matched = [s for s in source if renamed(s, names) in target]
    score = sum(2 * order(s) * (s[0] != "hot") + (s in nested) for s in matched)
    return score, sum((s[0] == "hot") + sum(names[x] == x for x in symbols(s)) for s in matched)


def best(source, target):
    source, target = statements(source), statements(target)
    return max(
        worth(source, target, dict(zip("abcdfg", objects + functions, strict=True)))
        for objects in permutations("axyz")
        for functions in permutations(FUNCTIONS)
    )


def text(facts):
    return "".join(f"{written(fact)}.\n" for fact in facts)


@settings(max_examples=150)
@given(SOURCES, TARGETS)
def test_the_mapping_is_the_best_of_all(source, target):
    result = ck.map_analogy(text(source), text(target))
    found = result.mapping | result.functions
    assert result.is_exhaustive and len(set(found.values())) == len(found)
    names = {name: found.get(name, f"no_{name}") for name in "abcdfg"}
    reached = worth(statements(source), statements(target), names)
    assert reached == best(source, target) and reached[0] == result.score
    for inference in result.inferences:
        assert fact_texts(inference.text) == [inference.text]
    assert result.working.to_text("zh")


@settings(max_examples=25)
@given(st.lists(SOURCES, min_size=2, max_size=4), TARGETS)
def test_recall_never_loses_the_best_source(sources, target):
    result = ck.map_analogy(dict(enumerate(map(text, sources))), text(target))
    scores = [best(source, target) for source in sources]
    assert scores[int(result.source)] == max(scores)


@settings(max_examples=25)
@given(SOURCES, TARGETS)
def test_observing_the_inferences_verifies_them_and_denying_them_refutes_them(source, target):
    claims = [each.text for each in ck.map_analogy(text(source), text(target)).inferences]
    for observed, status in ((claims, "verified"), ([f"not({c})" for c in claims], "refuted")):
        again = ck.map_analogy(text(source), text(target), observed).inferences
        assert all(each.status == status for each in again if each.text in claims)
        assert status == "refuted" or all(each.status == status for each in again)


@given(st.integers(0, 10**6))
def test_graphs_in_which_every_edge_could_match_every_other(seed):
    rng, scores = random.Random(seed), defaultdict(set)
    edges = [set(rng.sample(list(permutations(range(6), 2)), rng.randint(4, 14))) for _ in "st"]
    for image in permutations(range(6)):
        kept = [(a, b) for a, b in edges[0] if (image[a], image[b]) in edges[1]]
        scores[2 * len(kept)].add(frozenset((x, image[x]) for edge in kept for x in edge))
    result = ck.map_analogy(
        *([f"e({p}{a}, {p}{b})" for a, b in sorted(e)] for p, e in zip("st", edges, strict=True))
    )
    assert result.score == max(scores) and result.is_exhaustive is True
    assert result.is_ambiguous == (len(scores[max(scores)]) > 1)
