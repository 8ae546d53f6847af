import json

import pytest
from analogy.analogy_examples import ATOM, HEAT, SOLAR, WATER
from working_support import check, result_of, rows_of

import chalklearn as ck
from chalklearn.language import ChalkError
from chalklearn.symbolic.analogy import alignment
from chalklearn.symbolic.analogy.mapping import fact_texts

ORBIT = "revolves(electron, nucleus)"
WHY = f"cause(and(greater(mass(nucleus), mass(electron)), attracts(nucleus, electron)), {ORBIT})"


def statuses(*arguments):
    result = ck.map_analogy(*arguments)
    check(result.working)
    return {inference.text: inference.status for inference in result.inferences}


def test_the_atom_is_like_the_solar_system():
    result = ck.map_analogy(SOLAR, ATOM)
    assert result.mapping == {"sun": "nucleus", "planet": "electron"}
    assert result.functions == {"mass": "mass"}
    assert statuses(SOLAR, ATOM) == {ORBIT: "unverified", WHY: "unverified"}
    assert result.is_exhaustive and not result.is_ambiguous
    steps = [block.id for block in result.working.blocks if hasattr(block, "id")]
    assert steps == ["recall", "select", "map", "transfer", "verify"]
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()


def test_heat_flows_like_water_though_coffee_looks_like_water():
    result = ck.map_analogy(WATER, HEAT)
    assert result.mapping == {
        "beaker": "coffee",
        "vial": "ice_cube",
        "water": "heat",
        "pipe": "bar",
    }
    assert result.functions == {"pressure": "temperature"}
    cause = "greater(temperature(coffee), temperature(ice_cube))"
    assert list(statuses(WATER, HEAT)) == [f"cause({cause}, flow(coffee, ice_cube, heat, bar))"]
    points = [row[2] for row in rows_of(result.working, "matches")]
    assert sum(points) == result_of(result.working, "score") == result.score == 6


@pytest.mark.parametrize(
    ("observed", "orbit", "why"),
    [
        (ORBIT, "verified", "unverified"),
        (WHY, "verified", "verified"),
        (f"not({ORBIT})", "refuted", "refuted"),
        (f"\\+ {ORBIT}.", "refuted", "refuted"),
        (f"not(not({ORBIT}))", "verified", "unverified"),
        (f"not({WHY})", "unverified", "refuted"),
        (f"implies(cold(electron), {ORBIT})", "unverified", "unverified"),
        ("revolves(nucleus, electron)", "unverified", "unverified"),
        ("greater(mass(electron), mass(nucleus))", "unverified", "refuted"),
        ([ORBIT, f"not({ORBIT})"], "refuted", "refuted"),
    ],
)
def test_verification(observed, orbit, why):
    assert statuses(SOLAR, ATOM, observed) == {ORBIT: orbit, WHY: why}


def test_the_target_itself_refutes_and_a_contradiction_is_named():
    assert statuses(SOLAR, f"{ATOM} not({ORBIT}).")[ORBIT] == "refuted"
    result = ck.map_analogy(SOLAR, f"{ATOM} not({ORBIT}).", ORBIT)
    assert "contradict" in result.working.to_text("en")


@pytest.mark.parametrize(
    ("claim", "observed", "status"),
    [
        ("not(q({}))", "not(q(x))", "verified"),
        ("not(q({}))", "q(x)", "refuted"),
        ("or(q({0}), r({0}))", "r(x)", "verified"),
        ("or(q({0}), r({0}))", "not(r(x))", "unverified"),
        ("or(q({0}), r({0}))", "not(r(x)). not(q(x)).", "refuted"),
        ("not(and(q({0}), r({0})))", "q(x). r(x).", "refuted"),
    ],
)
def test_compound_claims(claim, observed, status):
    found = statuses(f"cause(p(a, b), {claim.format('a')}).", "p(x, y).", observed)
    assert found[claim.format("x")] == status


def test_a_negated_fact_does_not_match_its_opposite():
    assert ck.map_analogy("likes(a, b).", "not(likes(x, y)).").mapping == {}


def test_one_relation_outweighs_any_number_of_attributes():
    source = "pulls(a, b)." + "".join(f" p{i}(a)." for i in range(100))
    target = "pulls(x, y)." + "".join(f" p{i}(y)." for i in range(100))
    assert ck.map_analogy(source, target).mapping == {"a": "x", "b": "y"}


def test_a_system_outweighs_more_loose_relations():
    loose = "r1({0}, {1}). r2({0}, {1}). r3({0}, {1}). r4({0}, {1})."
    source = "cause(p(a, b), q(a, b)). " + loose.format("a", "b")
    target = "cause(p(x, y), q(x, y)). " + loose.format("y", "x")
    assert ck.map_analogy(source, target).mapping == {"a": "x", "b": "y"}


def test_attributes_break_a_tie_and_a_tie_that_remains_is_reported():
    source, target = "likes(a, b). tall(a).", "likes(x, y). likes(z, y)."
    assert ck.map_analogy(source, target).is_ambiguous
    result = ck.map_analogy(source, target + " tall(z).")
    assert result.mapping["a"] == "z" and not result.is_ambiguous


def test_flat_facts():
    solar = "attracts(sun, planet). revolves(planet, sun). yellow(sun)."
    assert list(statuses(solar, "attracts(nucleus, electron).")) == [ORBIT]
    earth = "has_air(earth). has_life(earth). barren(moon)."
    assert list(statuses(earth, "has_air(mars).")) == ["has_life(mars)"]


def test_a_chain_of_causes_is_followed():
    source = "cause(p(a, b), q(b)). cause(q(b), r(a)). cause(s(a), t(a))."
    expected = {"q(y)", "r(x)", "cause(p(x, y), q(y))", "cause(q(y), r(x))"}
    assert set(statuses(source, "p(x, y).")) == expected


def test_an_object_with_no_partner_is_made_up_or_found():
    source, target = "cause(gravity, pulls(sun, earth)).", "pulls(x, y)."
    assert statuses(source, target) == {"cause('gravity?', pulls(x, y))": "unverified"}
    seen = "cause(charge, pulls(x, y))"
    assert statuses(source, target, seen) == {seen: "verified"}
    # x is taken, so the source's own x cannot stay x.
    assert "q('x?')" in statuses("cause(p(a, b), q(x)).", "p(x, y).")


def test_the_best_of_several_sources_is_selected():
    decoy = "greater(a, b). flow(a, b). liquid(a). flat_top(a)."
    result = ck.map_analogy({"solar": SOLAR, "decoy": decoy, "water": WATER}, HEAT)
    assert result.source == "water"
    check(result.working)
    assert ck.map_analogy([WATER, SOLAR], ATOM).source == "2"
    assert ck.map_analogy(fact_texts(SOLAR), ATOM).score == ck.map_analogy(SOLAR, ATOM).score


def test_facts_as_people_type_them():
    typed = "\ufeff吸引（太阳，行星）\r\n\r\n非（静止（行星））。 % 注释\r\n吸引( 太阳,行星 )\r\n"
    assert fact_texts(typed) == ["吸引(太阳, 行星)", "not(静止(行星))"]
    assert fact_texts("and(p(a), q(b)). and(q(b), p(a)).") == ["and(p(a), q(b))"]
    assert fact_texts("p(1). p('1'). p(1.0). p('A b').") == ["p(1)", "p('1')", "p(1.0)", "p('A b')"]


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("", "no facts"),
        ("p(a).\np(Sun).", "Line 2: Sun is a variable"),
        ("p(a)\nq(a) :- p(a)", "Line 2 is a rule"),
        ("raining.", "not about any object"),
        ("p([a, b]).", "list"),
        ("p(a", "(?i)line 1"),
        ("p(" * 3000 + "a" + ")" * 3000, "nested"),
        (None, "Facts are text"),
    ],
    ids=range(8),
)
def test_mistakes_say_where(target, words):
    with pytest.raises(ChalkError, match=words) as caught:
        ck.map_analogy(SOLAR, target)
    assert str(caught.value).startswith("In the target")


def test_limits(monkeypatch):
    ring = "".join(f"e(a{i}, a{(i + 1) % 400}). " for i in range(400))
    with pytest.raises(ChalkError, match="too many ways"):
        ck.map_analogy(ring, ring)
    monkeypatch.setattr(alignment, "MOST_WORK", 100_000)
    source = "".join(f"e(a{i}, a{(i + 1) % 12}). " for i in range(12))
    target = "".join(f"e(b{i}, b{i // 3 * 3 + (i + 1) % 3}). " for i in range(12))
    result = ck.map_analogy(source, target)
    assert not result.is_exhaustive
    assert len(set(result.mapping.values())) == len(result.mapping) > 0
    assert "not exhaustive" in result.working.to_text("en")
