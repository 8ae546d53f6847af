"""Rows and arguments as users give them, and columns that prove to hold something else."""

import csv
import io
from collections import namedtuple
from pathlib import Path

import pandas as pd
import pytest

import chalklearn as ck
from chalklearn.language import ChalkError


def test_an_answer_that_proves_to_be_a_gap(empty, said):
    empty.feedback({"x": "1"}, "NA")
    empty.feedback({"x": "2"}, "1.5")
    assert [piece.number for piece in empty.knowledge("case")] == [2]
    assert empty.ask({"x": 2}).value == 1.5 and len(empty.history()) == 1
    assert any("had no answer" in text and "#1" in text for text in said)


def test_retracting_a_stray_word_makes_numbers_again(empty, said):
    empty.feedback({"x": "unknown"}, "no")
    for j in range(24):
        empty.feedback({"x": f"{j}.50"}, "yes" if j > 11 else "no")
    assert sum("a case has “unknown”" in text for text in said) == 1
    empty.retract(1)
    assert empty.columns["x"] == "numeric"
    assert empty.ask({"x": 3.5}).source == "remembered"
    assert (empty.ask({"x": 99}).value, empty.ask({"x": 99}).source) == ("yes", "induced")


def test_codes_stay_codes_after_a_retraction(path):
    system = ck.LearningSystem(path, "y", categorical=["a"])
    system.observe({"a": ["x", "1", "2"], "b": ["x", "01", "02"], "y": ["p", "q", "p"]})
    system.retract(1)
    assert set(system.columns.values()) == {"categorical"}


def test_what_may_be_retracted(golf):
    assert golf.retract("12").numbers == [12]
    assert golf.retract(golf.knowledge("case")[:2], "#4-5").numbers == [1, 2, 4, 5]
    for wrong in (None, 3.5, True, "golf.csv"):
        with pytest.raises(ChalkError, match="not the number"):
            golf.retract(wrong)


def test_other_forms_of_tables_rows_and_sources(empty):
    empty.observe(csv.DictReader(io.StringIO("sky,play\nup,no\nlow,yes")), source=Path("a.csv"))
    assert len(empty.observe({"sky": "ok", "play": "no"}, source=2026).numbers) == 1
    assert empty.ask(namedtuple("Row", "sky")("ok")).value == "no"
    assert empty.retract(source=Path("a.csv")).numbers == [1, 2]


def test_categories_of_whole_numbers_are_answered_as_numbers(empty):
    empty.observe(pd.DataFrame({"x": [1, 2], "play": pd.Categorical([30, 40])}))
    assert empty.ask({"x": 2}).value == 40


def test_height_is_no_slip_for_weight(empty):
    empty.feedback({"weight": 70}, "no")
    empty.feedback({"height": 170}, "yes")
    with pytest.raises(ChalkError, match="Did you mean “height”"):
        empty.ask({"heigt": 170})
    with pytest.raises(ChalkError, match="more than one way"):
        empty.ask({"height": "1,700"})
