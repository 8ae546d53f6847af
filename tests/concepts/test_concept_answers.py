"""Version spaces against Mitchell's example, and against listing every hypothesis."""

import math
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.language import ChalkError
from chalklearn.symbolic.concepts import counting, planning

SPORT = ck.datasets.load("enjoysport")
X, Y = SPORT.drop("EnjoySport"), SPORT["EnjoySport"]
NEW = [
    ["Sunny", "Warm", "Normal", "Strong", "Cool", "Change"],
    ["Rainy", "Cold", "Normal", "Weak", "Warm", "Same"],
    ["Sunny", "Warm", "Normal", "Weak", "Warm", "Same"],
    ["Sunny", "Cold", "Normal", "Strong", "Warm", "Same"],
]


def as_set(hypotheses):
    found = {frozenset(each.items()) for each in hypotheses}
    assert len(found) == len(hypotheses)
    return found


def test_enjoysport():
    model = ck.VersionSpace().fit(X, Y)
    sky, air, wind = {"Sky": "Sunny"}, {"AirTemp": "Warm"}, {"Wind": "Strong"}
    assert (model.specific_, model.general_) == ([sky | air | wind], [sky, air])
    assert model.hypotheses() == [sky | air | wind, sky | air, sky | wind, air | wind, sky, air]
    assert (model.votes(NEW).tolist(), model.n_hypotheses_) == ([6, 0, 3, 2], 6)
    assert model.predict(NEW).tolist() == ["Yes", "No", "No", "No"]
    assert model.predict_proba(NEW)[3].tolist() == [4 / 6, 2 / 6]
    assert ck.VersionSpace(algorithm="find-s").fit(X, Y).specific_ == model.specific_


def test_enjoysport_step_by_step():
    values = {"Sky": ["Sunny", "Cloudy", "Rainy"], "Wind": ["Strong", "Weak"]}
    model = ck.VersionSpace(hierarchies=values).fit(X, Y)
    working = model.explain_fit(X, Y)
    check(working)
    assert "there are 973 hypotheses" in working.to_text("en")
    assert [row[-1] for row in rows_of(working, "summary")] == [64, 32, 28, 6]
    shown = [
        [text.strip("⟨⟩").replace(",", "") for _, text in rows_of(working, f"boundaries-{k}")]
        for k in (1, 2, 3, 4)
    ]
    sky, air, third = "Sunny ? ? ? ? ?", "? Warm ? ? ? ?", "Sunny Warm ? Strong Warm Same"
    assert shown == [
        ["Sunny Warm Normal Strong Warm Same", "? ? ? ? ? ?"],
        [third, "? ? ? ? ? ?"],
        [third, sky, air, "? ? ? ? ? Same"],
        ["Sunny Warm ? Strong ? ?", sky, air],
    ]
    assert np.isnan(working.find("space").layers[0].x).sum() == 7  # the edges of figure 2.3
    experiment = model.plan_experiment()
    assert (experiment.yes, experiment.no, experiment.row["Wind"]) == (3, 3, "Weak")
    assert model.plan_experiment(among=NEW).index == 2
    assert model.plan_experiment(among=NEW[:2]) is None


@st.composite
def problems(draw):
    """Each column's value → its group; and rows, mostly labelled by a hidden conjunction."""
    trees = {}
    for name in "abcd"[: draw(st.integers(1, 4))]:
        trees[name], is_flat = {}, draw(st.booleans())
        for k in range(draw(st.integers(1, 3 if is_flat else 5))):
            trees[name][f"{name}{k}"] = (
                None if is_flat else draw(st.sampled_from([None, *trees[name]]))
            )
    cells = {name: st.sampled_from([*tree, *tree, *tree, None]) for name, tree in trees.items()}
    rows = draw(st.lists(st.fixed_dictionaries(cells), min_size=1, max_size=8))
    source = draw(st.sampled_from(rows))
    hidden = {n: draw(st.sampled_from([None, *upward(trees[n], source[n])])) for n in trees}
    labels = [covers(trees, {n: v for n, v in hidden.items() if v}, row) for row in rows]
    if draw(st.integers(0, 3)) == 3:
        labels = [draw(st.booleans()) for _ in rows]
    return trees, rows, labels


def upward(tree, value):
    return [] if value is None else [value, *upward(tree, tree[value])]


def covers(trees, hypothesis, row):
    return all(value in upward(trees[name], row.get(name)) for name, value in hypothesis.items())


def fitting(trees, rows, labels):
    every = product(*([None, *tree] for tree in trees.values()))
    hypotheses = [{n: v for n, v in zip(trees, values, strict=True) if v} for values in every]
    return [h for h in hypotheses if [covers(trees, h, row) for row in rows] == labels]


def learner(trees):
    groups = {n: {g: [v for v in tree if tree[v] == g] for g in tree} for n, tree in trees.items()}
    return ck.VersionSpace(hierarchies=groups)


@settings(max_examples=150)
@given(problems())
def test_the_space_is_what_enumeration_finds(problem):
    trees, rows, labels = problem
    space, model = fitting(*problem), learner(trees)
    if not space and any(labels):
        with pytest.raises(ChalkError, match="No conjunction") as caught:
            model.fit(rows, labels)
        reason = caught.value.message.values["reason"]
        named = reason.values.get("reason", reason).values
        positives = named["positives"].items if "positives" in named else [named["positive"]]
        chosen = [number - 1 for number in (*positives, named["negative"])]
        for spared in (None, *chosen[:-1] * (len(chosen) > 2)):
            rest = [k for k in chosen if k != spared]
            fits = fitting(trees, [rows[k] for k in rest], [labels[k] for k in rest])
            assert bool(fits) == (spared is not None)
        assert rows_of(model.explain_attempt(rows, labels), "summary")[-1][-1] == 0
        return
    model.fit(rows, labels)
    empty = [] if any(labels) else [dict.fromkeys(trees)]
    top = [h for h in space if not any(g != h and covers(trees, g, h) for g in space)]
    bottom = [h for h in space if all(covers(trees, g, h) for g in space)]
    assert model.specific_ == (empty or bottom)
    assert as_set(model.general_) == as_set(top or empty)
    assert as_set(model.hypotheses()) == as_set(space + empty)
    size = len(space + empty)
    assert model.n_hypotheses_ == size

    leaves = [[None, *(v for v in tree if v not in tree.values())] for tree in trees.values()]
    instances = [dict(zip(trees, values, strict=True)) for values in product(*leaves)]
    votes = [sum(covers(trees, h, row) for h in space) for row in instances]
    assert model.votes(instances).tolist() == votes
    best, experiment = min(abs(2 * yes - size) for yes in votes), model.plan_experiment()
    if best == size:
        assert experiment is None
    else:
        assert (abs(experiment.yes - experiment.no), experiment.is_best) == (best, True)
        assert experiment.yes == votes[instances.index(experiment.row)]

    summary = rows_of(model.explain_fit(rows, labels), "summary")
    sizes = [
        len(fitting(trees, rows[:k], labels[:k])) + (not any(labels[:k]))
        for k in range(1, len(rows) + 1)
    ]
    assert ([row[-1] for row in summary], summary[-1][-2]) == (sizes, len(top))


def one_positive(negatives):
    """Its cells are all 1."""
    rows = np.vstack([np.ones(negatives.shape[1], int), negatives])
    return rows, np.arange(len(rows)) == 0


@pytest.mark.parametrize("seed", range(6))
def test_entangled_spaces_of_eleven_columns(seed):
    every = np.array(list(product([0, 1], repeat=11)))  # as hypotheses, 1 is a condition
    negatives = (np.random.default_rng(seed).random((5 + 6 * seed, 11)) < 0.65).astype(int)
    negatives = negatives[negatives.min(axis=1) == 0]
    space = every[(every @ (1 - negatives).T > 0).all(axis=1)]
    votes = (space.astype(float) @ (1 - every).T == 0).sum(axis=0)
    model = ck.VersionSpace().fit(*one_positive(negatives))
    assert model.votes(every).tolist() == votes.tolist()
    experiment = model.plan_experiment()
    assert abs(experiment.yes - experiment.no) == abs(2 * votes - len(space)).min()


def pairs(count, width):
    """Each negative differs from the positive in two columns of its own: G doubles with each."""
    return one_positive(1 - np.eye(count, width // 2, dtype=int).repeat(2, axis=1))


def test_counts_beyond_64_bits_are_exact():
    model = ck.VersionSpace().fit(*pairs(10, 200))
    assert (len(model.general_), model.n_hypotheses_) == (2**10, 3**10 * 2**180)
    row = [0] + [1] * 198 + [0]
    assert model.votes([row]).tolist() == [3**9 * 2**179]
    assert math.isclose(model.predict_proba([row])[0, 1], 1 / 6)
    assert model.plan_experiment().yes * 2 == model.n_hypotheses_
    check(model.explain_fit(*pairs(10, 200)))
    with pytest.raises(ChalkError, match="at most 100000 can be listed"):
        model.hypotheses()


def test_a_boundary_that_explodes_is_refused():
    with pytest.raises(ChalkError, match="the limit is 10000"):
        ck.VersionSpace().fit(*pairs(40, 80))
    assert len(ck.VersionSpace(max_boundary=8).fit(*pairs(3, 6)).general_) == 8
    with pytest.raises(ChalkError, match="the limit is 7 "):
        ck.VersionSpace(max_boundary=7).fit(*pairs(3, 6))
    assert len(ck.VersionSpace(algorithm="find-s").fit(*pairs(40, 80)).specific_[0]) == 80


def test_a_boundary_that_explodes_only_in_the_order_of_the_table_is_learned():
    rows = np.random.default_rng(0).integers(0, 4, (3000, 20))
    labels = (rows[:, 3] == 1) & (rows[:, 7] == 2)
    order = np.argsort(labels, kind="stable")
    model = ck.VersionSpace().fit(rows[order], labels[order])
    assert model.specific_ == model.general_ == [{"x3": 1, "x7": 2}]
    text = model.explain_fit(rows[order], labels[order]).to_text("en")
    assert "the positives come first" in text
    assert "1 hypothesis is left" in text


def test_searches_that_are_cut_short_say_so(monkeypatch):
    monkeypatch.setattr(planning, "MOST_EFFORT", 0)
    model = ck.VersionSpace().fit(*pairs(5, 10))
    experiment = model.plan_experiment()
    assert (experiment.is_best, experiment.yes) == (False, model.votes([experiment.row])[0])
    monkeypatch.setattr(counting, "MOST_EFFORT", 0)
    model = ck.VersionSpace().fit(X, Y)
    assert "too entangled" in model.describe().to_text("en")
    with pytest.raises(ChalkError, match="too entangled"):
        model.predict(X)


def test_examples_that_do_not_fit_are_named():
    rows = [["p", "p"], ["q", "q"], ["p", "p"], ["p", "q"], ["q", "p"]]
    expected = "positive rows 1, 2 also covers the negative row 4. One that covers every"
    with pytest.raises(ChalkError, match=re.escape(expected)):
        ck.VersionSpace().fit(rows, [1, 1, 1, 0, 0])
    with pytest.raises(ChalkError, match="Rows 10 and 30 have the same values"):
        ck.VersionSpace().fit(rows[:3], [1, 0, 0], row_numbers=[10, 20, 30])
