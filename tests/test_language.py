"""Rounding, wording and errors."""

import sys
from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chalklearn.language import (
    ChalkError,
    Number,
    listing,
    percent,
    quantity,
    resolve_language,
    say,
    score,
    suggestion,
    to_words,
)
from chalklearn.language.numbers import number_text

seeded = settings(derandomize=True, max_examples=300, deadline=None)
finite = st.floats(allow_nan=False, allow_infinity=False)
styles = st.sampled_from(["plain", "score"])


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Number(77.5), "77.5"),
        (Number(3.0), "3"),
        (Number(0.1 + 0.2), "0.3"),
        (Number(-0.0), "0"),
        (Number(1234567.891), "1234568"),
        (Number(1.2e-7), "1.2e-07"),
        (Number(6.02214076e23), "6.02214e+23"),
        (Number(sys.float_info.max), "1.79769e+308"),
        (Number(float("nan")), "nan"),
        (Number(0.1234564, at_least=0.1234562), "0.1234564"),
        (score(0.38059), "0.381"),
        (Number(1 / 3, at_least=1 / 3), "0.333334"),
        (Number(0.1234561, at_least=0.1234561), "0.1234561"),
        (score(1), "1.000"),
        (score(0), "0.000"),
        (score(0.006046), "0.006"),
        (score(0.000489), "0.00049"),
        (score(0.38059, apart=[0.38071]), "0.3806"),
        (score(0.38059, apart=[0.38059]), "0.381"),
        (percent(3 / 7), "42.9%"),
        (percent(0.1 + 0.2, apart=[0.3]), "30.0%"),
        (quantity(0.1 + 0.2, apart=[0.3]), "0.3"),
        (percent(0.99996, apart=[1]), "99.996%"),
    ],
)
def test_numbers_as_shown(number, text):
    assert number_text(number) == text


@seeded
@given(finite, styles)
def test_a_shown_number_is_close_to_the_exact_one(value, style):
    error = abs(float(number_text(Number(value, style))) - value)
    if style == "score" and 1e-3 <= abs(value) < 1e9:
        assert error <= 5.1e-4
    else:
        assert error <= abs(value) * (5.1e-2 if style == "score" and abs(value) < 1 else 5.1e-6)


@seeded
@given(finite, st.integers(0, 52), styles)
def test_numbers_kept_apart_are_shown_in_their_true_order(value, closeness, style):
    low, high = sorted((value, value * (1 - 2.0**-closeness)))
    shown_low = float(number_text(Number(low, style, (high,))))
    shown_high = float(number_text(Number(high, style, (low,))))
    assert (shown_low < shown_high) == (low < high)


@seeded
@given(finite, st.integers(0, 52))
def test_a_threshold_still_lies_between_its_neighbours(value, closeness):
    low, high = sorted((value, value * (1 - 2.0**-closeness)))
    middle = low / 2 + high / 2
    if low <= middle < high:
        assert low <= float(number_text(Number(middle, apart=(high,), at_least=low))) < high


@seeded
@given(
    st.floats(), st.sampled_from(["plain", "score", "percent"]), st.lists(st.floats(), max_size=3)
)
def test_any_number_can_be_shown(value, style, apart):
    text = number_text(Number(value, style, tuple(apart)))
    assert text.isascii()
    assert not (text.startswith("-") and float(text.rstrip("%")) == 0)


@pytest.mark.parametrize(
    ("value", "english", "chinese"),
    [
        (None, "", ""),
        ("{name}", "{name}", "{name}"),
        (np.int64(10**18), "1000000000000000000", "1000000000000000000"),
        (np.float32(0.1), "0.1", "0.1"),
        (date(2024, 2, 29), "2024-02-29", "2024-02-29"),
        (datetime(2024, 2, 29, 8, 30), "2024-02-29 08:30:00", "2024-02-29 08:30:00"),
        (listing(["a", "b"], "set"), "{a, b}", "{a, b}"),
        (listing(["a", "b"], "and"), "a and b", "a 且 b"),
        (listing([1, 2, 3, 4], limit=2), "1, 2, … 2 more", "1、2……另有 2 项"),
        (say("working.tree_label", count=1), "A tree with 1 node", "一棵有 1 个节点的树"),
        (say("working.tree_label", count=3), "A tree with 3 nodes", "一棵有 3 个节点的树"),
    ],
)
def test_values_in_words(value, english, chinese):
    assert (to_words(value, "en"), to_words(value, "zh")) == (english, chinese)


def test_each_piece_of_text_is_escaped_once():
    message = say("language.choose_from", names=listing(["a:b", "c"]))
    escaped = to_words(message, "en", lambda text: text.replace(":", "::"))
    assert escaped == "The choices are:: a::b, c."


@pytest.mark.parametrize(
    ("variables", "lang"),
    [
        ({"LANG": "zh_CN.GBK"}, "zh"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US", "LC_MESSAGES": "zh_TW"}, "zh"),
    ],
)
def test_the_default_language_is_the_systems(monkeypatch, variables, lang):
    for name in ("LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert resolve_language(None) == lang


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match="'en' or 'zh'"):
        resolve_language("fr")


def test_an_error_speaks_both_languages():
    error = ChalkError("language.did_you_mean", name="好瓜")
    assert str(error) == "Did you mean “好瓜”?"
    assert error.to_text("zh") == "是不是“好瓜”？"


@pytest.mark.parametrize(
    ("typed", "sentence"),
    [
        ("好爪", "Did you mean “好瓜”?"),
        ("petal lenght", "Did you mean “Petal Length”?"),
        ("zzz", "The choices are: 好瓜, Petal Length."),
    ],
)
def test_suggestions(typed, sentence):
    assert to_words(suggestion(typed, ["好瓜", "Petal Length"]), "en") == sentence
