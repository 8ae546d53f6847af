"""The file: its format, crashes, several writers, and the commands."""

import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import chalklearn as ck
from chalklearn.cli.app import main
from chalklearn.language import ChalkError

WRITER = """
import sys, chalklearn as ck
system = ck.LearningSystem(sys.argv[1], target="y")
for j in range(int(sys.argv[3])):
    system.feedback({"who": sys.argv[2], "x": j}, "high" if j > 9 else "low")
    if j % 10 == 0:
        system.tell(f'if "who" = "{sys.argv[2]}" and x = {-j - 1} then y = low')
    print(j, flush=True)
"""


def writer(path, name, count):
    command = [sys.executable, "-c", WRITER, str(path), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def is_whole(system, name, count):
    answers = [system.ask({"who": name, "x": j}) for j in range(count)]
    return all(
        a.source == "remembered" and (a.value == "high") == (j > 9) for j, a in enumerate(answers)
    )


def test_two_processes_write_at_once_and_one_is_killed(path):
    with writer(path, "ann", 60) as steady, writer(path, "bob", 10**6) as doomed:
        returned = [doomed.stdout.readline() for _ in range(45)]
        doomed.kill()
        returned += doomed.stdout.readlines()
        assert len(steady.stdout.readlines()) == 60
    assert steady.returncode == 0 and all(returned)
    system = ck.LearningSystem(path)
    assert is_whole(system, "ann", 60) and is_whole(system, "bob", len(returned))
    assert system.counts()["case"] - 60 - len(returned) in (0, 1)
    assert system.counts()["told"] >= 11
    assert len(system.history()) == system.counts()["case"]
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_threads_share_a_system(path):
    system = ck.LearningSystem(path, "y")

    def feed(name):
        for j in range(15):
            system.feedback({"who": name, "x": j}, "high" if j > 9 else "low")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(feed, "abc"))
    assert all(is_whole(system, name, 15) for name in "abc")


def test_format_1_opens_whole(path):
    """The file stands for what users have stored, and is never written again."""
    shutil.copy(Path(__file__).parent / "stored" / "format-1.kb", path)
    system = ck.LearningSystem(path)
    assert system.target == "游玩"
    assert system.counts() == COUNTS | {"finding": 0}
    for row, value, source in ASKED:
        answer = system.ask(row)
        assert (answer.value, answer.source) == (value, source)
    assert [(p.hits, p.misses) for p in system.knowledge("told")] == [(0, 1), (0, 0)]
    assert system.history()["was_right"].to_list() == [False]
    assert system.columns["日期"] == "date"
    assert system.knowledge("derived")[0].source == "天气.pl"
    assert system.knowledge("reference")[0].content == "fills(ice)"
    assert "晴" in system.report().to_text("zh")
    system.feedback({"天气": "雪"}, "否")
    assert ck.LearningSystem(path).ask({"天气": "雪"}).value == "否"


COUNTS = {"case": 29, "told": 2, "derived": 1, "induced": 3, "fact": 1, "reference": 2}
ASKED = [
    ({"天气": "晴", "湿度": 99, "日期": "2026-05-01"}, "是", "remembered"),
    ({"天气": "晴", "湿度": 98}, "否", "told"),
    ({"日期": "2027-01-01"}, "否", "told"),
    ({"天气": "雹"}, "否", "told"),
    ({"温度": 101}, "否", "derived"),
    ({"天气": "多云", "湿度": 50}, "是", "induced"),
]


def test_other_files_are_refused_and_left_alone(golf, path, tmp_path):
    with pytest.raises(ChalkError, match="answers “play”, not “windy”"):
        ck.LearningSystem(path, "windy")
    with pytest.raises(ChalkError, match="no knowledge base at"):
        ck.LearningSystem(tmp_path / "absent.kb")
    assert not (tmp_path / "absent.kb").exists()
    (table := tmp_path / "t.csv").write_text("a,play\n1,2\n")
    with closing(sqlite3.connect(other := tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE t (a)")
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for file, words in ((table, "is not a"), (other, "is not a"), (path, "format 99")):
        before = file.read_bytes()
        with pytest.raises(ChalkError, match=words):
            ck.LearningSystem(file, "play")
        assert file.read_bytes() == before


def test_text_stays_text(empty):
    name, word = "a\"'); DROP TABLE knowledge; --^.*$", "<script>$.x{0}"
    for j in range(12):
        empty.feedback(
            {name: word if j % 2 else "plain", "*": j, "^a$": j % 3}, "yes" if j % 2 else "no"
        )
    empty.tell("if `*` > 100 then play = no")
    assert empty.ask({name: word, "*": 1.5, "^a$": 1}).value == "yes"
    assert "<script>$" not in empty.report().to_html("en")


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        assert main(["kb", *words, "--json"]) == code
        out, error = capsys.readouterr()
        return error if code else json.loads(out)

    Path("规则.txt").write_bytes(
        "1、如果天气=晴且湿度>75那么游玩=否\r\n2、如果天气=多云那么游玩=是\r\n".encode("gbk")
    )
    Path("t.pl").write_text("游玩(否) :- 温度(T), T > 100.", "utf-8")
    assert run("tell", "a.kb", "--file", "规则.txt")["numbers"] == [1, 2]
    assert len(run("observe", "a.kb", "golf")["numbers"]) == 14
    assert run("ask", "a.kb", "天气＝晴，湿度=80")["source"] == "told"
    assert not run("feedback", "a.kb", "天气=晴", "湿度=80", "--answer", "是")["was_right"]
    assert run("ask", "a.kb", "湿度=80", "天气=晴")["value"] == "是"
    run("derive", "a.kb", "t.pl", "温度=120")
    assert run("ask", "a.kb", "温度=101")["source"] == "derived"
    assert run("list", "a.kb", "--kind", "told")["knowledge"][0]["misses"] == 1
    assert run("retract", "a.kb", "--source", "规则.txt")["numbers"] == [1, 2]
    assert run("retract", "a.kb", "#3-4,6")["numbers"] == [3, 4, 6]
    assert run("report", "a.kb", "--report", "r.html")["counts"]["case"] == 12
    assert len(run("practise", "b.kb", "golf", "--target", "play", "--shuffle")["numbers"]) == 14
    assert "NAME=VALUE" in run("ask", "a.kb", "晴", code=2)
    assert "would be lost" in run("report", "a.kb", "--report", "a.kb", code=2)
    assert "no column “plya”" in run("observe", "c.kb", "golf", "--target", "plya", code=2)
    assert "Line 2" in run(
        "tell", "c.kb", "if a = 1 then paly = no", "if a = 2 then play = no", code=2
    )
    assert not Path("c.kb").exists()
    assert run("tell", "c.kb", "规则.txt")["numbers"] == [1, 2]
    for cells in (["天气=晴 湿度=80"], ["'天气=晴'", "湿度", "=", "80", "--full"]):
        assert run("ask", "c.kb", *cells)["number"] == 1
    assert "NAME=VALUE" in run("ask", "c.kb", "天气=晴 wind speed=3", code=2)


@pytest.mark.parametrize("opener", ["LearningSystem", "RoteMemory", "load"])
def test_an_address_given_for_a_file_does_not_show_its_password(opener):
    with pytest.raises(ChalkError) as caught:
        getattr(ck, opener)("postgresql://ann:hunter2@localhost/shop")
    assert "hunter2" not in str(caught.value) and "postgresql://ann" in str(caught.value)
