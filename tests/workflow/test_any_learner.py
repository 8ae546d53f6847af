"""What the workflow does for every family: defaults, folds, and parameters in files."""

import json
import math
import zipfile
from datetime import date

import numpy as np
import polars as pl
import pytest
from workflow.memorising import Memoriser, memoriser  # noqa: F401
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.language import to_words
from chalklearn.progress import Listener, listening

pytestmark = pytest.mark.usefixtures("memoriser")

TABLE = pl.DataFrame({"x": [1, 2, 2, 1, 2, 1, 1], "y": ["a", None, "a", "b", "b", "a", "c"]})


class Ear(Listener):
    def __init__(self):
        self.notices, self.tasks = [], []

    def notice(self, message):
        self.notices.append(to_words(message, "en"))

    def progress(self, task, done):
        self.tasks.append(to_words(task, "en"))


def fitted(**parameters):
    with listening(ear := Ear()):
        return ck.fit_table(TABLE, "y", model="memo", parameters=parameters), ear


def test_defaults_give_way_to_a_name_in_any_case():
    assert fitted()[0].model.least == 2
    model = fitted(LEAST=3, c=10)[0].model
    assert (model.least, model.C) == (3, 10)


def test_the_model_is_told_the_files_row_numbers():
    outcome = ck.fit_table(TABLE, "y", model="memo", validation_rows=[3])
    assert outcome.model.numbers_ == [1, 4, 5, 6, 7]


def test_folds_show_progress_but_no_notices():
    _, ear = fitted()
    assert ear.notices[1:] == ["6 rows"]
    assert ear.tasks.count("5 rows") == 6


def test_settings_that_need_every_row_give_a_model_with_no_score():
    outcome, ear = fitted(least=6)
    assert outcome.summary()["test"] is None and "no score" in repr(outcome)
    assert "has no score on unseen rows" in ear.notices[-1]
    report = outcome.report()
    check(report)
    assert rows_of(report, "score.table") == [["Training rows", 6, 0.5]]
    assert "has no score on unseen rows" in report.to_text("en")
    with pytest.raises(ck.ChalkError, match="from 1 to 6"):
        fitted(least=7)


def test_a_weight_for_a_class_of_one_row_does_not_stop_the_folds():
    assert fitted(class_weight={"c": 5})[0].summary()["test"]["folds"] == 6


def test_report_options_are_checked():
    outcome, _ = fitted()
    assert outcome.report(nodes=None) == outcome.report()
    with pytest.raises(ck.ChalkError, match="It is for id3, c45, cart"):
        outcome.report(nodes=[1])
    with pytest.raises(ck.ChalkError, match="no option colour"):
        outcome.report(colour=True)


def through_a_file(value, path):
    ck.save(Memoriser(C=value).fit([[0], [1]], [0, 1]), path)
    with zipfile.ZipFile(path) as archive:
        json.loads(archive.read("model.json"), parse_constant=pytest.fail)
    return ck.load(path).C


@pytest.mark.parametrize(
    "value",
    [
        math.inf,
        "inf",
        [1, -math.inf],
        {},
        {"rbf": 0.7, "linear": 0.3},
        {0: 1, 1: 5},
        {True: 2.0, False: 1},
        {1.0: 2, "1.0": 3, 2**62: math.inf},
        {"$float": "inf"},
        {"$pairs": [[1, 2]]},
    ],
    ids=repr,
)
def test_a_parameter_comes_back_exactly(value, tmp_path):
    assert repr(through_a_file(value, tmp_path / "m")) == repr(value)


def test_other_keys_become_pythons_own_or_names(tmp_path):
    weights = {np.int64(3): np.float32(2), date(2026, 1, 2): 1}
    assert repr(through_a_file(weights, tmp_path / "m")) == "{3: 2.0, '2026-01-02': 1}"
