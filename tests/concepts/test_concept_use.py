"""Labels, hierarchies as people type them, model files and the command."""

import json
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from sklearn.base import clone
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError

STORED = Path(__file__).parent.parent / "workflow" / "stored" / "version-space-1.chalk"
TOYS = pl.DataFrame(
    {
        "shape": ["triangle", "square", "circle", "square"],
        "colour": ["red", "red", "red", "blue"],
        "size": [1, 1, 2, 1],
    }
)
LIKED = pl.Series("liked", ["yes", "yes", "no", "no"])
NESTED = {"shape": {"polygon": ["triangle", {"quad": ["square", "kite"]}], "round": ["circle"]}}
TEXT = "shape: polygon, round\npolygon: triangle, quad\nquad: square, kite\nround: circle\n"
NEW = {"shape": ["kite", "circle", "star"], "colour": ["red", "red", None], "size": [2, 1, 1]}


def is_the_toys_model(model):
    assert model.specific_ == [{"shape": "polygon", "colour": "red", "size": 1}]
    assert model.general_ == [{"shape": "polygon", "colour": "red"}, {"colour": "red", "size": 1}]
    return (model.votes(NEW).tolist(), model.n_hypotheses_) == ([1, 1, 0], 3)


@pytest.mark.parametrize(
    "hierarchies",
    [
        NESTED,
        {0: {"polygon": ("Triangle", "quad"), "quad": {"square", "kite"}, "round": "circle"}},
        TEXT,
        "\ufeff# toys\r\n\r\nSHAPE\r\n  polygon ：triangle、 “quad”，\r\n\tquad = square;kite。",
    ],
)
def test_ways_to_write_a_hierarchy(hierarchies, tmp_path):
    model = clone(ck.VersionSpace(hierarchies=hierarchies)).fit(TOYS, LIKED)
    assert is_the_toys_model(model)
    ck.save(model, tmp_path / "m.chalk")
    back = ck.load(tmp_path / "m.chalk")
    assert is_the_toys_model(back)
    assert back.explain_fit(TOYS, LIKED).to_text() == model.explain_fit(TOYS, LIKED).to_text()


def test_a_file_of_format_1_still_opens():
    """It stands for what users have stored, and is never written again."""
    model = ck.load(STORED)
    assert is_the_toys_model(model)
    check(model.explain_fit(TOYS, LIKED))


@pytest.mark.parametrize(
    ("hierarchies", "words"),
    [
        ("shap: a, b", "line 1 is not a column. Did you mean “shape”"),
        ("shape: a\n  square\n", "Line 2 of the hierarchy, “square”"),
        ("shape:\na: square\nb: square", "under both “a” and “b”"),
        ("shape:\na: b\nb: a", "under itself"),
        ({"shape": {"?": ["square"]}}, "means a missing value"),
        ({"shape": {f"g{k}": f"g{k + 1}" for k in range(5000)}}, "more than 50 levels"),
        (["shape"], "must be a dict"),
    ],
)
def test_mistakes_in_a_hierarchy(hierarchies, words):
    with pytest.raises(ChalkError, match=words):
        ck.VersionSpace(hierarchies=hierarchies).fit(TOYS, LIKED)


def test_likely_misspellings_get_a_notice(caplog):
    ck.VersionSpace(hierarchies="shape:\npolygon: triangle, sqare\ncolor: red").fit(TOYS, LIKED)
    assert "If it means the column “colour”" in caplog.text
    assert "does not list circle, square" in caplog.text


def test_numbers_and_dates_are_values():
    days = [date(2026, 5, day) for day in (1, 1, 2)]
    table = {"doors": [2, 3, 5], "day": days, "litres": [1.5, 1.5, 2.0]}
    model = ck.VersionSpace(hierarchies={"doors": {"few": [2, 3]}}).fit(table, [1, 1, 0])
    assert model.specific_ == [{"doors": "few", "day": days[0], "litres": 1.5}]
    row = {"doors": 3.0, "day": days[0], "litres": 1.6}
    assert model.votes([row]).tolist() == [3]
    assert "“1.6” in column “litres” was never seen" in model.explain_prediction(row).to_text("en")


@pytest.mark.parametrize(
    ("labels", "positive", "answers"),
    [
        (["是", "否"], None, ["是", "否"]),
        ([True, False], None, [True, False]),
        ([1, -1], None, [1, -1]),
        (["Yes"], None, ["Yes", "No"]),
        ([True], None, [True, False]),
        (["no", "yes"], "NO", ["no", "yes"]),
        (["a", "b", "c"], "a", ["a", "not a"]),
        ([0, 1, 2], 0, ["0", "not 0"]),
    ],
)
def test_the_positive_class(labels, positive, answers):
    rows = [["p"], ["q"], ["r"]]
    model = ck.VersionSpace(positive=positive).fit(rows[: len(labels)], labels)
    assert model.predict(rows[:2]).tolist() == answers
    assert model.classes_[model.predict_proba(rows[:1]).argmax()] == model.positive_ == answers[0]
    assert model.score(rows[: len(labels)], labels) == 1


def test_an_unclear_positive_class_is_asked_for():
    with pytest.raises(ChalkError, match=r"--positive.*ham, spam"):
        ck.VersionSpace().fit([["p"], ["q"]], ["spam", "ham"])


def test_the_working_of_a_vote():
    model = ck.VersionSpace(hierarchies=NESTED).fit(TOYS, LIKED)
    working = model.explain_prediction({"shape": "kite", "colour": "red", "size": 2})
    check(working)
    votes = [row[2:] for row in rows_of(working, "votes")]
    assert votes == [["no", "size = 1"], ["yes", None], ["no", "size = 1"]]
    assert "<svg" in model.explain_fit(TOYS, LIKED).to_html("zh")
    with pytest.raises(ChalkError, match="not the table"):
        model.explain_fit(TOYS.reverse(), LIKED)


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TOYS.with_row_index("id").with_columns(LIKED).write_csv("toys.csv")
    pl.DataFrame(NEW).write_csv("new.csv")
    Path("groups.txt").write_text(TEXT, "utf-16")
    line = "concept toys.csv --hierarchy groups.txt --vote new.csv --save m.chalk --json"
    assert main(line.split()) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["hypotheses"], found["votes"], found["positive"]) == (3, [1, 1, 0], "yes")
    assert is_the_toys_model(ck.load("m.chalk"))
    assert main(["predict", "m.chalk", "toys.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"] == LIKED.to_list()
    assert main(["explain", "m.chalk", "new.csv", "--row", "1", "--lang", "zh"]) == 0
    assert "3 个假设中有 1 个覆盖" in capsys.readouterr().out


def test_the_command_shows_where_the_space_becomes_empty(tmp_path, capsys):
    (tmp_path / "t.csv").write_text(
        "sky,wind,go\nsun,low,yes\nsun,low,\nrain,high,yes\nsun,high,no\n"
    )
    assert main(["concept", str(tmp_path / "t.csv"), "--steps"]) == 2
    out, error = capsys.readouterr()
    assert "No hypothesis is left" in out
    assert "rows 1, 3 also covers the negative row 4" in error
