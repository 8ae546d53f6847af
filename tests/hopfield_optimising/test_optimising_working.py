"""The workings of programs and tours, and the two commands."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from working_support import check, result_of, rows_of

from chalklearn import datasets, hopfield_solve, hopfield_tour
from chalklearn.cli import main

WYNDOR = ["max 3*x + 5*y", "x <= 4", "2*y <= 12", "3*x + 2*y <= 18", "x, y >= 0"]


@pytest.mark.parametrize(
    "problem",
    [
        WYNDOR,
        "min (x - 1)^2",
        "min (x - 1e6)^2 + y^2; x + y = 5e5",
        "min (x-2)^2 + (y-1)^2; x^2 + y^2 >= 9",
        "max sqrt(a) + sqrt(b) + sqrt(c) + sqrt(d); a + b + c + d <= 1",
    ],
)
def test_a_programs_working_holds_together(problem):
    working = hopfield_solve(problem, restarts=1).working
    check(working)
    assert all(row[-1] == 0 for row in rows_of(working, "balance"))
    heights = np.array(working.find("energy-plot").layers[0].y)
    assert np.nanmax(np.diff(heights)) <= 1e-12 * np.nanmax(np.abs(heights))


def test_the_steps_can_be_followed_by_hand():
    rows = np.array([row[:7] for row in rows_of(hopfield_solve(WYNDOR).working, "step-table")])
    _, time_step, x, y, *force, energy = rows.T
    broken = np.maximum([x - 4, 2 * y - 12, 3 * x + 2 * y - 18], 0)
    assert broken.any()
    assert energy == approx(-3 * x - 5 * y + 5 * (broken**2).sum(axis=0))
    assert np.array(force) == approx([[3], [5]] - 10 * np.array([[1, 0, 3], [0, 2, 2]]) @ broken)
    assert np.diff([x, y]) == approx((time_step * force)[:, 1:])


def test_the_picture_shades_the_feasible_region():
    band = hopfield_solve(WYNDOR).working.find("landscape").layers[0]
    area = np.nansum(np.subtract(band.high, band.low)) * (band.x[1] - band.x[0])
    assert area == approx(4 * 6 - 2 * 3 / 2, rel=0.02)


def test_a_tours_working_shows_the_run_that_gave_it():
    tour = hopfield_tour(datasets.load("ten_cities"), restarts=2)
    working = tour.working
    check(working)
    matrix = np.array([row[1:-1] for row in rows_of(working, "permutation")[:-1]])
    order = matrix.argmax(axis=0)
    lengths = np.array([row[1:] for row in rows_of(working, "lengths")])
    legs = {frozenset(pair) for pair in zip(order, np.roll(order, 1), strict=True)}
    assert legs == {
        frozenset(pair) for pair in zip(tour.order, np.roll(tour.order, 1), strict=True)
    }
    last = rows_of(working, "stages")[-1]
    assert last[3:7] == approx([0, lengths[order, np.roll(order, -1)].sum(), 0, -10], abs=2e-3)
    assert result_of(working, "length") == approx(2.690671)
    assert "not proved" in str(tour)


def test_results_show_in_a_notebook_with_names_as_text():
    tour = hopfield_tour({"<b>": [0, 3, 4], "B": [3, 0, 5], "C": [4, 5, 0]}, restarts=0)
    for page in (tour._repr_html_(), hopfield_solve('min ("<b>" - 1)^2')._repr_html_()):
        assert "&lt;b&gt;" in page and "<b>" not in page


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, expect=0):
        code = main(["hopfield", *arguments])
        out, err = capsys.readouterr()
        assert code == expect, err
        return err if expect else json.loads(out) if "--json" in arguments else out

    return run


def test_solve(run):
    assert run("solve", *WYNDOR, "--json")["values"] == {"x": 2, "y": 6}
    assert "最初几步" in run("solve", *WYNDOR, "--steps", "--lang", "zh", "--report", "r.html")
    assert "<svg" in Path("r.html").read_text(encoding="utf-8")
    assert run("solve", "max x", "-x >= -2", "--json")["objective"] == 2
    assert run("solve", "min (x^2 - 4)^2", "--start", "x=-3", "--json")["values"] == {"x": -2}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_solve_from_a_file(run, encoding):
    text = "最大化 2桌子＋3椅子\r\n约束条件：\r\n桌子＋2椅子≤8\r\n4桌子≤16\r\n4椅子≤12\r\n"
    Path("问题.txt").write_bytes(text.encode(encoding))
    assert run("solve", "问题.txt", "--json")["values"] == {"桌子": 4, "椅子": 2}
    assert run("solve", "问题.txt", "桌子 <= 2", "--json")["objective"] == 13
    assert "问题.txt" in run("solve", "问题.txt", "--report", "问题.txt", expect=2)


def test_tour(run):
    assert run("tour", "ten_cities", "--json", "--seed", "3")["length"] == approx(2.690671)
    Path("roads.csv").write_text(
        ",甲,乙,丙,丁\n甲,-,5,4,3\n乙,5,-,3,4\n丙,4,3,-,5\n丁,3,4,5,-\n", "utf-8"
    )
    assert "甲 → 丙 → 乙 → 丁 → 甲" in run("tour", "roads.csv", "--steps", "--lang", "zh")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["solve"], "Type the problem"),
        (["solve", "missing.txt"], "missing.txt"),
        (["solve", "max x"], "unbounded"),
        (["solve", "max x", "x <= 1", "--step"], "no option --step"),
        (["solve", "min x^2", "--start", "3"], "--start"),
        (["tour", "iris"], "150 cities"),
    ],
)
def test_mistakes_exit_with_2(run, arguments, words):
    assert words in run(*arguments, expect=2)
