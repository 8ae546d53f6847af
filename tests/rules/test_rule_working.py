"""The workings of a rule list, and its model file."""

from math import log2
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from rules.rule_support import book, machines, passes, tables
from working_support import check, result_of, rows_of

import chalklearn as ck
from chalklearn.symbolic.rules.model import RuleList

STORED = Path(__file__).parent.parent / "workflow" / "stored" / "rules-1.chalk"
STORED_RULES = [
    "if shake > 0.6 and age > 12.5 then state = fails (55 rows, 1 wrong)",
    "if kind = press and heat > 69.85 then state = fails (34 rows, 3 wrong)",
    "otherwise state = runs (311 rows, 10 wrong)",
]


def test_golf_by_the_formulas():
    X, y = book("golf")
    working = ck.RuleClassifier().fit(X, y).explain_fit(X, y)
    gain = approx(3 * (log2(3 / 5) - log2(5 / 14)))
    assert rows_of(working, "class-1.rule-1.step-1.candidates")[:2] == [
        ["outlook = sunny", 3, 2, gain],
        ["humidity > 82.5", 3, 2, gain],
    ]
    assert "outlook = sunny ties with humidity > 82.5" in working.to_text("en")
    possible = 3 + 2 + sum(2 * (X[name].n_unique() - 1) for name in ("temperature", "humidity"))
    rule = (1 + 2 * log2(possible / 2) + (possible - 2) * log2(possible / (possible - 2))) / 2
    exceptions = 2 * log2(11 / 2) + 9 * log2(11 / 9)
    assert result_of(working, "class-1.rule-1.length") == approx(rule + exceptions)
    assert result_of(working, "class-1.rule-2.length") == approx(2 * rule)


def test_pruning_can_be_checked_from_the_rows_that_are_named():
    X, y = machines(150)
    numbers = np.arange(150) + 1001
    working = ck.RuleClassifier().fit(X, y).explain_fit(X, y, row_numbers=numbers)
    named = working.find("class-1.rule-1").blocks[0].text.items[1].values["rows"].items
    held = X.with_columns(y)[np.array(named) - 1001].to_dicts()
    lines = rows_of(working, "class-1.rule-1.pruning")
    for text, p, n, worth in lines:
        parts = [part.split() for part in text.split(" and ")]
        conditions = [(name, sign, v if sign == "=" else float(v)) for name, sign, v in parts]
        states = [row["state"] for row in held if passes(conditions, row)]
        assert (p, n) == (states.count("fails"), states.count("runs"))
        assert worth == approx((p - n) / (p + n + 2))
    best = np.argmax([line[-1] for line in lines])
    assert list(working.find("class-1.rule-1.pruning").marked) == [best]


@settings(max_examples=20)
@given(table=tables(40), pruning=st.sampled_from(["holdout", "length", None]), odd=st.booleans())
def test_every_working_adds_up(table, pruning, odd):
    X, y = table
    weight = np.random.RandomState(0).uniform(0.2, 3, len(y)) if odd else None
    model = ck.RuleClassifier(pruning=pruning).fit(X, y, weight)
    check(model.explain_fit(X, y, weight, full=True))
    check(prediction := model.explain_prediction(X[0]))
    assert rows_of(prediction, "path.table")[-1][0] == model.apply(X[0])[0] + 1


def test_a_long_working_says_what_it_leaves_out():
    X, _ = machines(600)
    y = (X["heat"] // 10).cast(int) + X["age"] // 10 * 10
    model = ck.RuleClassifier(pruning=None).fit(X, y)
    assert "more classes is left out" in model.explain_fit(X, y).to_text("en")
    X, y = machines(1000, noise=0.3)
    model = ck.RuleClassifier(pruning=None).fit(X, y)
    count = len(model.rules())
    assert [line[0] for line in rows_of(model.describe(), "rules.table")][-2:] == [29, count]
    assert len(rows_of(model.describe(full=True), "rules.table")) == count > 30


def test_a_prediction_names_what_fails():
    model = ck.RuleClassifier().fit(*book("golf"))
    row = {"outlook": "sunny", "temperature": 70, "humidity": 77.500001, "windy": True}
    cells = rows_of(model.explain_prediction(pl.DataFrame(row)), "path.table")[0][2]
    assert cells == "outlook: sunny, humidity: 77.500001"
    text = model.explain_prediction(pl.DataFrame(row | {"outlook": "fog"})).to_text("en")
    assert "outlook: fog (a new category)" in text and "so the default answers" in text


def test_another_table_or_other_parameters_are_refused():
    X, y = book("golf")
    model = ck.RuleClassifier().fit(X, y)
    with pytest.raises(ck.ChalkError, match="not the table"):
        model.explain_fit(X[1:], y[1:])
    with pytest.raises(ck.ChalkError, match="parameters have changed"):
        model.set_params(max_rules=1).explain_fit(X, y)


def test_through_the_workflow():
    X, y = machines(400)
    outcome = ck.fit_table(X.with_columns(y), "state", model="rules")
    assert outcome.summary()["test"]["accuracy"] > 0.85
    check(report := outcome.report())
    assert report.find("class-1.rule-1") and "FOIL 增益" in report.to_text("zh")


@settings(max_examples=15)
@given(table=tables())
def test_a_model_comes_back_whole(table, tmp_path):
    model = ck.RuleClassifier(random_state=None, pruning="holdout").fit(*table)
    ck.save(model, tmp_path / "规则.chalk")
    back = ck.load(tmp_path / "规则.chalk")
    assert back.explain_fit(*table).to_dict() == model.explain_fit(*table).to_dict()


def test_a_stored_model_still_opens():
    """The file must never be written again: it stands for what users have stored."""
    (X, y), model = machines(400), ck.load(STORED)
    assert [rule.to_text("en") for rule in model.rules()] == STORED_RULES
    assert np.sum(model.predict(X) != y.to_numpy()) == sum(rule.errors for rule in model.rules())
    assert model.explain_fit(X, y).find("steps")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sizes", [2, 1, 1]),
        ("sizes", []),
        ("columns", [0, 2, 0, 4]),
        ("signs", [0, 1, 2, 2]),
        ("values", [3, 77.5, 1, 1]),
        ("values", [2, np.nan, 1, 1]),
        ("answers", [0, 0, 2]),
        ("counts", np.zeros((3, 2))),
    ],
)
def test_damaged_arrays_are_refused(name, value):
    model = ck.RuleClassifier().fit(*book("golf"))
    with pytest.raises(ValueError, match=r"list of rules|does not suit"):
        RuleList.from_arrays(model.list_.to_arrays() | {name: np.array(value)}, model.heading_)
