"""A law's working, its predictions, bad input, and the command."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError

X = np.random.default_rng(0).uniform(1, 9, (3, 30))
NOISE = np.random.default_rng(1).lognormal(0, 0.01, 30)


def test_keplers_terms_are_those_of_bacon():
    planets = ck.datasets.load("planets", "en").rename(
        {"semi_major_axis_au": "a", "period_days": "T"}
    )
    working = ck.find_laws(planets).working
    check(working)
    rows = rows_of(working, "law-1-terms")
    assert [row[1:3] for row in rows] == [
        ["T", "rises with a"],
        ["T / a", "rises with a"],
        ["T / a^2", "falls with a"],
        ["T^2 / a^3", "none with a"],
    ]
    a, T = planets["a"].to_numpy(), planets["T"].to_numpy()
    terms = [T, T / a, T / a**2, T**2 / a**3]
    assert [row[3] for row in rows] == approx(
        [np.polyfit(np.log(a), np.log(t), 1)[0] for t in terms]
    )
    assert rows[0][3] == approx(1.499944, abs=1e-6)
    assert [row[-1] for row in rows_of(working, "law-1-values")] == approx(terms[-1])


@pytest.mark.parametrize(
    ("y", "shown"),
    [
        (X[0] * X[1] ** (1 / 3) / X[2] * NOISE, "y = a × b^(1/3) / c"),
        (-2 / (X[0] * X[1]), "y = −2 / (a × b)"),
        (X[0] ** 0.71 * X[1], "no simple fraction"),
        ((X[1] - 2 * X[0]) * NOISE, "y = b − 2 × a"),
        (X[0] * X[1] + 4, "y is linear in a × b"),
        (NOISE, "No law was found"),
    ],
)
def test_the_working_of_each_form(y, shown):
    laws = ck.find_laws({"a": X[0], "b": X[1], "c": X[2], "y": y}, "y")
    check(laws.working)
    assert shown in laws.working.to_text("en")
    assert json.loads(json.dumps(laws.to_dict(), allow_nan=False))["rows"] == 30


def test_a_near_miss_says_why():
    assert "by chance" in str(ck.find_laws({"I": [1, 2, 3, 4], "V": [2, 4, 6, 8]}))
    assert "is below 0.99" in str(ck.find_laws({"x": X[0], "y": X[0] + X[1] / 4}, min_r2=0.99))


def test_predictions_are_by_name_and_nan_where_undefined():
    (law,) = ck.find_laws({"a": X[0], "b": X[1], "y": X[0] ** 0.5 / X[1]}, "y")
    rows = pl.DataFrame({"note": list("wxyz"), "b": [2, 0, 1, None], "a": [16, 1, -1, 1]})
    assert law.predict(rows) == approx([2, np.nan, np.nan, np.nan], nan_ok=True)
    with pytest.raises(ChalkError, match="b"):
        law.predict(rows.drop("b"))
    (unnamed,) = ck.find_laws(np.column_stack([X[0], 3 * X[0]]))
    assert unnamed.predict([[2, 0]]) == approx([6])


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"a": [1, 2, 3], "b": [2, 4, 6]}, {}, "at least 4"),
        ({"a": X[0], "b": ["x"] * 30, "c": [1] * 30}, {}, "the table has 1"),
        ({"a": X[0], "b": X[1], "c": [1] * 30}, {"target": "c"}, "not a column of numbers"),
        ({"mass": X[0], "b": X[1]}, {"target": "mas"}, "Did you mean"),
        ({"a": X[0], "b": X[1]}, {"target": X[2]}, "must be the name"),
        ({"a": X[0], "b": [*X[1, 1:].round(2), "12 kg"]}, {}, "12 kg"),
        ({"a": X[0], "b": X[1]}, {"min_r2": 95}, "min_r2"),
        (np.tile(X[0], (101, 1)).T, {}, "at most 100"),
    ],
)
def test_mistakes_are_named(table, options, cause):
    with pytest.raises(ChalkError, match=cause):
        ck.find_laws(table, **options)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = {"编号": range(30), "年份": range(1990, 2020), "电流<b>": X[0], "电阻": X[1]}
    text = pl.DataFrame(table | {"电压": X[0] * X[1]}).write_csv()
    Path("电路.csv").write_bytes(text.encode("gbk"))
    assert main(["laws", "电路.csv", "--json", "--lang", "zh", "--report", "r.html"]) == 0
    out, err = capsys.readouterr()
    assert [law["text"] for law in json.loads(out)["laws"]] == ["电压 = 电流<b> × 电阻"]
    page = Path("r.html").read_text(encoding="utf-8")
    assert "编号" in err and 'id="law-1-picture"' in page and "电流<b>" not in page
    assert main(["laws", "planets", "--steps", "--lang", "en"]) == 0
    assert "is constant" in capsys.readouterr().out
    assert main(["laws", "planets", "--target", "planet"]) == 2
