"""A memory at the command line, in reports and in model files."""

import io
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from working_support import check

import chalklearn as ck
from chalklearn.cli import main

TEXT = "丁:\n#####\n..#..\n..#..\n.##..\n\n口:\n#####\n#...#\n#...#\n#####\n"
STORED = Path(__file__).parent.parent / "workflow" / "stored"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("p.txt").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-16"))
    Path("q.txt").write_text("#####\n#...#\n?????\n???##\n")

    def run(command, expect=0):
        code = main(command.split())
        out, err = capsys.readouterr()
        assert code == expect, err
        return SimpleNamespace(out=out, err=err, json="--json" in command and json.loads(out))

    return run


def test_text_to_a_saved_memory_to_a_report(run):
    assert "2 are stable" in run("hopfield recall p.txt --save m").out
    done = run("hopfield recall m q.txt --lang zh --report r.html")
    assert "回忆出已存储的模式“口”" in done.out and "权值矩阵" not in done.out
    page = Path("r.html").read_text(encoding="utf-8")
    assert all(f'id="{id}"' in page for id in ("states", "energy.picture", "weights.picture"))
    (recall,) = run("hopfield recall m q.txt --json").json["recalls"]
    assert (recall["ending"], recall["nearest"], recall["flips"]) == ("stored", "口", 8)
    assert recall["state"][2] == [1, -1, -1, -1, 1]
    assert run("hopfield recall m --set rule=projection --json").json["rule"] == "projection"
    assert "Stability and capacity" in run("explain m").out
    for command in ("predict m golf", "explain m golf --row 1"):
        assert "hopfield recall m PROBES" in run(command, 2).err


def test_the_built_in_letters_with_noise(run):
    done = run("hopfield recall letters --noise 15% --json")
    assert [each["nearest"] for each in done.json["recalls"]] == list("ACHKLTXZ")
    assert "15 of its 100 pixels" in done.err
    assert "negative of “K”" in run("hopfield recall letters --try K --noise 1").out
    assert "Net input" not in run("hopfield recall letters --try A,K").out
    assert run("hopfield recall letters --try A,K --steps").out.count("Net input") == 2


def test_tables(run):
    Path("p.csv").write_text("name;a;b;c;d\nup;1;1;1;0\ndown;1;1;0;1\n")
    Path("q.csv").write_text("a,b,c,d\n?,1,1,0\n1,,0,1\n")
    Path("bare.csv").write_text("1,1,1,-1\n1,1,-1,1\n")
    result = run("hopfield recall p.csv q.csv --set shape=2,2 --json").json
    assert [each["nearest"] for each in result["recalls"]] == ["up", "down"]
    assert result["recalls"][0]["state"] == [[1, 1], [1, -1]]
    assert len(run("hopfield recall bare.csv --json").json["patterns"]) == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("none.txt", "no file none.txt"),
        (".", "is a folder"),
        ("letters q.txt", "In q.txt: The probe at line 1"),
        ("letters --try B", "No stored pattern is called “B”"),
        ("letters --noise 15", "--noise takes"),
        ("letters --noise nan", "--noise takes"),
        ("letters --try A --seed=-1", "seed must"),
        ("letters --set rul=hebb", "Did you mean “rule”"),
        ("p.txt q.txt --try 口", "not both"),
        ("p.txt q.txt --report q.txt", "would be lost"),
        ("tree.chalk", "not a Hopfield memory"),
    ],
)
def test_mistakes(run, arguments, words):
    Path("tree.chalk").write_bytes((STORED / "id3-1.chalk").read_bytes())
    assert words in run(f"hopfield recall {arguments}", 2).err


def test_workings_of_many_patterns_say_what_they_leave_out():
    patterns = np.random.default_rng(0).choice([1, -1], (110, 12, 12))
    memory = ck.Hopfield().fit(patterns)
    learning, recalls = memory.explain_fit(), memory.explain_recall(patterns)
    assert "12 of the 110 patterns" in learning.to_text("en")
    assert "first 100 of 110 probes" in recalls.to_text("en")
    check(learning)
    check(recalls)
    assert len(memory.describe(full=True).find("stability.patterns").rows) == 110


@pytest.fixture
def saved(tmp_path):
    memory = ck.Hopfield(order="random", random_state=None).fit(ck.Hopfield.letters())
    ck.save(memory, tmp_path / "m.chalk")
    return memory, tmp_path / "m.chalk"


def test_a_memory_comes_back_whole(saved):
    memory, back = saved[0], ck.load(saved[1])
    probe = memory.noisy("H", 0.4)
    assert back.get_params() == memory.get_params()
    assert back.explain_recall(probe).to_dict() == memory.explain_recall(probe).to_dict()
    assert back.explain_fit().to_dict() == memory.explain_fit().to_dict()


def test_a_stored_memory_of_format_1_still_opens():
    """This file must never be written again. It holds the built-in letters, as first drawn."""
    memory = ck.load(STORED / "hopfield-1.chalk")
    assert memory.names_ == list("ACHKLTXZ") and memory.rule_ == "projection"
    probe = "\n".join(["#" * 10] * 2 + ["....##...."] * 4 + ["?" * 10] * 4)
    assert (memory.recall(probe)[9] > 0).nonzero()[0].tolist() == [4, 5]


@pytest.mark.parametrize(
    "change",
    [
        *({"patterns": np.zeros((8, 10, 10), np.int8)}, {"patterns": np.ones((8, 100))}),
        *({"patterns": np.ones(8, np.int8)}, {"patterns": np.ones((1001, 2), np.int8)}),
        *({"names": ["A"]}, {"names": list(range(8))}, {"names": "ACHKLTXZ"}, {"columns": ["a"]}),
        *({"rule": "other"}, {"seed": -1}, {"seed": None}, {"update": "never"}),
    ],
)
def test_damaged_memories_are_refused(saved, change):
    with zipfile.ZipFile(saved[1]) as archive:
        manifest, array = json.loads(archive.read("model.json")), archive.read("patterns.npy")
    if "patterns" in change:
        np.save(buffer := io.BytesIO(), change["patterns"])
        array = buffer.getvalue()
    else:
        manifest["parameters" if "update" in change else "fitted"].update(change)
    with zipfile.ZipFile(saved[1], "w") as archive:
        archive.writestr("model.json", json.dumps(manifest))
        archive.writestr("patterns.npy", array)
    with pytest.raises(ck.ChalkError, match="damaged"):
        ck.load(saved[1])
