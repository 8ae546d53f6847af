import json
from pathlib import Path

import pytest
from analogy.analogy_examples import ATOM, HEAT, SOLAR, WATER

import chalklearn as ck
from chalklearn.cli import main

RENTS = "id,area,district,rent\n" + "".join(
    f"{n},{area},{district},{'' if n in (2, 9) else 100 + 10 * area + 50 * (district == 'north')}\n"
    for n, (area, district) in enumerate(zip(range(30, 150, 10), ["north", "south"] * 6), 1)  # noqa: B905
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("known").mkdir()
    files = {"known/solar.pl": SOLAR, "known/water.txt": WATER, "known/heat (2).pl": HEAT}
    for name, text in (files | {"rents.csv": RENTS, "new.csv": "Area\n55\n5000\n"}).items():
        Path(name).write_text(text, encoding="utf-8")

    def run(*arguments):
        code = main([*arguments, "--json"])
        out, err = capsys.readouterr()
        return json.loads(out) if code == 0 else err

    return run


def test_sources_from_files_or_a_folder(run):
    target = "known/heat (2).pl"
    several = run("analogy", "known/solar.pl", "known/water.txt", target, "--report", "r.html")
    assert several == run("analogy", "known", target)
    assert several["source"] == "water" and several["mapping"]["pipe"] == "bar"
    assert Path("r.html").read_text(encoding="utf-8").count("<svg") >= 2


def test_typed_facts(run):
    result = run("analogy", "known/solar.pl", ATOM, "--observed", "revolves(electron, nucleus)")
    assert [each["status"] for each in result["inferences"]] == ["verified", "unverified"]


def test_blank_targets_are_solved_and_cases_keep_their_row_numbers(run):
    answers = run("cases", "rents.csv", "--target", "rent")["answers"]
    assert [(each["row"], round(each["value"])) for each in answers] == [(2, 500), (9, 1250)]
    assert not {2, 9} & {case for each in answers for case in each["cases"]}


def test_ask_and_a_saved_case_base(run):
    ask = "--ask", "area=55，District=North"
    first = run("cases", "rents.csv", "--target", "rent", *ask, "--save", "r.chalk")
    assert first["answers"][0]["value"] == pytest.approx(700) and "id" not in first["weights"]
    assert run("cases", "r.chalk", *ask) == first
    run("cases", "r.chalk", "new.csv", "--out", "o.csv")
    assert ck.read_table("o.csv")["supported"].cast(str).to_list() == ["true", "false"]
    assert len(run("predict", "r.chalk", "rents.csv")["predictions"]) == 12
    assert run("explain", "r.chalk", "rents.csv", "--row", "2")["blocks"]


def test_a_typed_number_is_read_as_the_table_was(run):
    Path("de.csv").write_text("a;y\n1,5;3,5\n2,5;5,5\n3,25;7\n4,5;9,5\n", encoding="utf-8")
    run("cases", "de.csv", "--target", "y", "--save", "de.bin")
    assert run("cases", "de.bin", "--ask", "a=2,750")["answers"][0]["value"] == pytest.approx(6)
    assert "2750.5" in run("cases", "de.bin", "--ask", "a=old")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["analogy", "known/solar.pl", "atom (2).pl"], "atom (2).pl"),
        (["analogy", "rents.csv", ATOM], "rents.csv"),
        (["analogy", "known/water.txt", ATOM, "--report", "known/water.txt"], "would be lost"),
        (["cases", "rents.csv"], "--target"),
        (["cases", "rents.csv", "--target", "rent", "--ask", "aera=5"], "“area”"),
        (["cases", "rents.csv", "--target", "rent", "--ask", "55"], "COLUMN=VALUE"),
        (["cases", "rents.csv", "--target", "rent", "--row", "1"], "2, 9"),
        (["cases", "rents.csv", "--target", "rent", "--set", "n_case=3"], "n_cases"),
        (["cases", "golf", "new.csv"], "outlook"),
    ],
)
def test_mistakes(run, arguments, words):
    assert words in run(*arguments)
