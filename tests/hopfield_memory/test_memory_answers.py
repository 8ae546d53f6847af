"""Hopfield recall against hand calculations, and against the textbook loop in exact fractions."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from working_support import check, result_of, rows_of

import chalklearn as ck

RULES = st.sampled_from(["hebb", "projection"])


@st.composite
def memories(draw, unknown=False):
    """Patterns so small that ties, repeats and dependent ones are common; and a probe."""
    size = draw(st.integers(2, 9))
    pattern = st.lists(st.sampled_from([1, -1]), min_size=size, max_size=size)
    probe = st.lists(st.sampled_from([1, -1, None][: 2 + unknown]), min_size=size, max_size=size)
    return draw(st.lists(pattern, min_size=1, max_size=5)), draw(probe.filter(any))


def exact_weights(patterns, rule):
    """Hebb's sum of outer products, or the projection by Gram–Schmidt."""
    rows = [np.array([Fraction(x) for x in pattern]) for pattern in patterns]
    if rule == "hebb":
        weights = sum(np.outer(row, row) for row in rows)
    else:
        weights = np.outer(rows[0], rows[0]) * 0
        for row in rows:
            if (rest := row - weights @ row).any():
                weights = weights + np.outer(rest, rest) / (rest @ rest)
    np.fill_diagonal(weights, 0)
    return weights


def sign(net, old):
    return 1 if net > 0 else -1 if net < 0 else old or -1


def textbook_flips(weights, probe):
    state, flips = np.array([x or 0 for x in probe], object), []
    while True:
        count = len(flips)
        for i in range(len(state)):
            net = weights[i] @ state
            if sign(net, state[i]) != state[i]:
                state[i] = sign(net, state[i])
                flips.append([i + 1, float(net), float(-state @ weights @ state / 2)])
        if len(flips) == count:
            return state.tolist(), flips


def test_four_pixels_by_hand():
    """w12 = 1 + 1, w13 = 1 − 1, w34 = −1 − 1. From (−1, 1, 1, 1): h1 = 2, then h3 = −2."""
    memory = ck.Hopfield().fit([[1, 1, 1, -1], [1, 1, -1, 1]])
    weights = [[0, 2, 0, 0], [2, 0, 0, 0], [0, 0, 0, -2], [0, 0, -2, 0]]
    assert memory.rule_ == "hebb" and memory.weight_matrix().tolist() == weights
    assert [row[1:] for row in rows_of(memory.explain_fit(), "weights")] == weights
    assert result_of(memory.explain_fit(), "weight") == 2
    working = memory.explain_recall([-1, 1, 1, 1])
    assert result_of(working, "energy") == 4 and result_of(working, "net") == 2
    assert rows_of(working, "flips") == [[1, 1, 2, -1, 1, 0], [1, 3, -2, 1, -1, -4]]
    assert rows_of(working, "distances") == [["1", 2, 2], ["2", 2, 0]]
    assert memory.recall([-1, 1, 1, 1]).tolist() == [1, 1, -1, 1]
    assert memory.set_params(order=[4, 1, 2, 3]).recall([-1, 1, 1, 1]).tolist() == [1, 1, 1, -1]


@given(memories(unknown=True), RULES)
def test_every_flip_is_that_of_exact_arithmetic(case, rule):
    patterns, probe = case
    memory, weights = ck.Hopfield(rule).fit(patterns), exact_weights(patterns, rule)
    np.testing.assert_allclose(memory.weight_matrix(), weights.astype(float), atol=1e-12)
    assert memory.stable_.tolist() == [not textbook_flips(weights, row)[1] for row in patterns]
    state, flips = textbook_flips(weights, probe)
    assert memory.recall(probe).tolist() == state
    working = memory.explain_recall(probe, full=True)
    shown = [[row[1], row[2], row[5]] for row in rows_of(working, "flips")] if flips else []
    np.testing.assert_allclose(shown, flips, atol=1e-9)
    check(working)
    check(memory.explain_fit(patterns))


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_a_memory_wider_than_the_look_ahead(rule):
    rng = np.random.default_rng(1)
    patterns, probe = rng.choice([1, -1], (4, 150)).tolist(), rng.choice([1, -1], 150).tolist()
    weights = ck.Hopfield(rule).fit(patterns).weight_matrix()
    state, flips = textbook_flips(weights.round(12), probe)
    (match,) = ck.Hopfield(rule).fit(patterns).match(probe)
    assert match.state.tolist() == state and match.flips == len(flips) > 50


@given(memories(), RULES, st.integers(0, 99))
def test_energy_never_rises_under_asynchronous_updates(case, rule, seed):
    patterns, probe = case
    memory = ck.Hopfield(rule, order="random", random_state=seed).fit(patterns)
    weights, state = exact_weights(patterns, rule), np.array(probe, object)
    working = memory.explain_recall(probe, full=True)
    energy = -state @ weights @ state / 2
    for _, pixel, _, _, after, shown in (
        rows_of(working, "flips") if memory.match(probe)[0].flips else ()
    ):
        state[pixel - 1] = after
        earlier, energy = energy, -state @ weights @ state / 2
        assert energy < earlier and shown == pytest.approx(float(energy), abs=1e-9)
    assert state.tolist() == memory.recall(probe).tolist()
    assert not textbook_flips(weights, state)[1]


@given(memories(unknown=True), RULES)
def test_synchronous_updates_end_at_the_first_repeated_state(case, rule):
    patterns, probe = case
    weights, seen = exact_weights(patterns, rule), [[x or 0 for x in probe]]
    while seen[-1] not in seen[:-1]:
        seen.append(list(map(sign, weights @ np.array(seen[-1], object), seen[-1])))
    memory = ck.Hopfield(rule, update="synchronous").fit(patterns)
    (match,) = memory.match(probe)
    assert match.state.tolist() == seen[-1]
    assert (match.ending == "cycle") == (seen[-1] != seen[-2])
    check(memory.explain_recall(probe))


@pytest.mark.parametrize("settings", [{}, {"order": "random"}, {"update": "synchronous"}])
def test_letters_with_15_percent_flipped_are_recalled(settings):
    memory, rng = ck.Hopfield(**settings).fit(ck.Hopfield.letters()), np.random.default_rng(0)
    letters = memory.patterns_.repeat(25, axis=0)
    noise = rng.permuted(np.tile([-1] * 15 + [1] * 85, (len(letters), 1)), axis=1)
    assert np.array_equal(memory.recall(letters * noise.reshape(letters.shape)), letters)


def test_alike_patterns_move_to_the_projection_rule(caplog):
    patterns = np.ones((3, 12), int)
    patterns[1, 10:] = patterns[2, 8:10] = -1
    assert ck.Hopfield("hebb").fit(patterns).stable_.tolist() == [True, False, False]
    assert "2 of 3 patterns are not stable" in caplog.text
    memory = ck.Hopfield().fit(patterns)
    assert memory.rule_ == "projection" and "projection rule is used instead" in caplog.text
    assert memory.stable_.all() and np.array_equal(memory.recall(patterns), patterns)
    assert [row[-1] for row in rows_of(memory.describe(), "stability.patterns")] == [0, 2, 2]


def test_each_kind_of_ending():
    three = np.array([[1] * 8 + [-1] * 8, [1, 1, -1, -1] * 4, [1, -1] * 8])
    memory = ck.Hopfield().fit(dict(zip("abc", three, strict=True)))
    mixture = np.sign(three[0] + three[1] - three[2])
    ends = memory.match([three[1], -three[2], mixture])
    assert [(end.ending, end.nearest, end.distance) for end in ends] == [
        *[("stored", "b", 0), ("inverted", "c", 0), ("spurious", "a", 4)]
    ]
    assert "majority of a, b, the negative of c" in memory.explain_recall(mixture).to_text("en")

    swinging = ck.Hopfield(update="synchronous").fit([[1, -1]])
    assert "swings between two states" in swinging.explain_recall([1, 1]).to_text("en")
    with pytest.warns(ConvergenceWarning, match="did not come to rest"):
        swinging.recall([1, 1])
    assert swinging.set_params(max_iter=1).match([1, 1])[0].ending == "unfinished"
    assert swinging.set_params(update="asynchronous").match([1, 1])[0].ending == "inverted"


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        ([[1, 1, -1], [1, 1, -1]], "is the same as"),
        ([[1, 1, 1, 1], [1, 1, -1, 1]], "Pixel 3 is joined to no other"),
        ([[1, 1], [1, -1]], "every weight is 0"),
    ],
)
def test_fit_says_when_a_memory_is_weak(patterns, words, caplog):
    ck.Hopfield("projection").fit(patterns)
    assert words in caplog.text


def test_a_zero_net_input_stays_zero_in_the_largest_memory():
    """Each pattern differs from the first in one pixel, whose weights are then all zero."""
    rng = np.random.default_rng(0)
    patterns = np.tile(rng.choice([1, -1], 250_000).astype(np.int8), (40, 1))
    patterns[np.arange(1, 40), np.arange(39)] *= -1
    probes = patterns[:4].copy()
    probes[:, :39] = rng.choice([1, -1], (4, 39))
    memory = ck.Hopfield("projection").fit(patterns)
    assert memory.stable_.all() and [end.flips for end in memory.match(probes)] == [0] * 4


def test_ten_thousand_pixels_need_no_square_matrix():
    patterns = np.random.default_rng(0).choice([1, -1], (20, 100, 100))
    tracemalloc.start()
    memory = ck.Hopfield("projection").fit(patterns)
    probe = memory.noisy("7", 0.15)
    assert np.array_equal(memory.recall(probe), patterns[6])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (probe != patterns[6]).sum() == 1500 and peak < 30e6
    assert "first 40 of 1500 flips" in memory.explain_recall(probe).to_text("en")


def test_a_random_order_is_repeatable_and_depends_on_the_seed():
    patterns, probe = [[1, 1, 1, -1], [1, 1, -1, 1]], [1, 1, 1, 1]
    ends = set()
    for seed in [*range(8), None]:
        memory = ck.Hopfield(order="random", random_state=seed).fit(patterns)
        ends.add(end := tuple(memory.recall(probe)))
        assert {tuple(row) for row in memory.recall([probe] * 5)} == {end}
    assert ends == set(map(tuple, patterns))
    with pytest.raises(NotFittedError):
        clone(memory).recall(probe)
