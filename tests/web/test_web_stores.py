"""The pages for the knowledge base and the rote memory, used as a browser uses them."""

import re
import sqlite3
import tempfile
from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect
from web_support import Client, Stop, Stopping, cells, filled_in, refused, text_of

import chalklearn as ck
from chalklearn.progress import listening
from chalklearn.symbolic.rote.codec import encode, is_plain
from chalklearn.symbolic.vetting import vet
from chalklearn.web.cells import cell_name
from chalklearn.workflow.knowledge.store import LAYOUT

FOREVER = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r"


@pytest.fixture(autouse=True)
def programs_write_here(server, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def saved(client, page, folder):
    name, content = client.fetch(client.send(f"/{page}/download"))
    (folder / name).write_bytes(content)
    return folder / name


def altered(path, script):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(script)
    return {"file": (path.name, path.read_bytes())}


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    path = tmp_path_factory.mktemp("garden") / "garden.kb"
    with ck.LearningSystem(path, "water") as system:
        system.observe({"soil": ["clay", "sand"], "dry": [1, 5], "water": ["no", "yes"]})
        system.tell("if dry > 6 then yes")
    return path.read_bytes()


def test_a_file_that_is_no_text_is_named(client, garden):
    mistake = refused(client, "/knowledge/load", {"text_file": ("a.docx", garden)}, into="rules")
    assert mistake.fields == ["rules"] and mistake.text.startswith("a.docx is not plain text")


def test_the_learning_loop_and_the_python_that_repeats_it(client, tmp_path):
    client.send("/knowledge/start", how="empty", new_target="water")
    assert "does not know" in text_of(client.post("/knowledge/ask", cells="soil=sand, dry=4"))
    page = client.post("/knowledge/tell", rules="if soil = sand and dry >= 3 then yes", origin="Li")
    assert cell_name("dry") in page
    page = client.post("/knowledge/ask", **cells(soil="sand", dry="4"))
    assert "water = yes, by the told rule #1" in text_of(page)
    held = re.findall(r'type="hidden" name="(column|cell)" value="([^"]*)"', page)
    row = {name: [value for key, value in held if key == name] for name in ("column", "cell")}
    client.post("/knowledge/feedback", answer="no", **row)
    for verb, rows in (("observe", "clay,1,no\nloam,9,yes"), ("practise", "sand,8,yes\nclay,2,no")):
        client.post("/table/paste", cells=f"soil,dry,water\n{rows}")
        client.post(f"/knowledge/{verb}", shuffle="on")
    client.post("/knowledge/derive", theory="water(yes) :- dry(D), D > 20.", cells="dry=30")
    client.post("/knowledge/analogize", **filled_in(client.get("/analogy")))
    client.post("/knowledge/retract", numbers="#3 - 4")
    client.post("/knowledge/retract", origin="Li")
    client.send("/knowledge/undo")
    assert "Of 3 rows" in text_of(client.post("/knowledge/report"))
    assert "more numbers" in refused(client, "/knowledge/retract", numbers="1-9999999 " * 99).text
    page = client.post("/knowledge/list")
    for number in (1, 2):
        name, content = client.download(page, f"{number}_pasted.txt")
        (tmp_path / name).write_bytes(content)
    with (
        client.repeat(page, tmp_path)["system"] as again,
        ck.LearningSystem(saved(client, "knowledge", tmp_path)) as kept,
    ):
        assert [(it.hits, it.misses) for it in kept.knowledge("told")] == [(1, 1)]
        assert [it.number for it in kept.knowledge("case")] == [2, 5, 6]
        assert kept.counts()["derived"] == kept.counts()["fact"] == 1
        assert repr(again.knowledge()) == repr(kept.knowledge())
        assert again.history().equals(kept.history())


def test_the_example_base_fills_in_every_form_in_chinese(server):
    client = Client(server.address, "zh")
    client.send("/knowledge/start", how="example")
    form = filled_in(client.get("/knowledge"))
    assert "湿度 > 85" in text_of(client.post("/knowledge/tell", rules=form["rules"]))
    client.post("/knowledge/derive", theory=form["theory"], cells=form.pop("cells"))
    assert "游玩 = 否" in text_of(client.post("/knowledge/ask", **form))
    mistake = refused(
        client, "/knowledge/tell", rules="如果 天气 = 雨 那么 是\n\n如果 气压 > 3 那么 否"
    )
    assert mistake.fields[0] == "rules" and "第 3 行" in mistake.text


def test_changes_are_lost_only_on_request(client, server, garden, tmp_path):
    upload = {"file": ("garden.kb", garden)}
    client.send("/knowledge/start", upload, how="upload")
    page = client.post("/knowledge/tell", rules="if dry < 1 then no")
    assert "It has changes that are not downloaded" in page
    assert refused(client, "/knowledge/start", upload, how="upload").fields == ["discard"]
    assert "garden.kb" not in Client(server.address).get("/knowledge")
    name, content = client.download(page, "The uploaded file")
    (tmp_path / name).write_bytes(content)
    assert client.repeat(page, tmp_path)["change"].number == 4
    assert (tmp_path / name).read_bytes() == garden
    client.post("/knowledge/tell", rules="if soil = sand and dry > 2 then yes")
    saved(client, "knowledge", tmp_path)
    client.send("/knowledge/start", upload, how="upload")
    client.post("/knowledge/retract", numbers="3")
    client.send("/knowledge/start", how="empty", new_target="x", discard="on")
    assert "x.kb" in client.get("/knowledge")


def test_a_change_that_fails_halfway_leaves_no_trace(client, garden, tmp_path):
    client.send("/knowledge/start", {"file": ("garden.kb", garden)}, how="upload")
    refused(client, "/knowledge/feedback", column="soil", cell="", answer="", categorical="dry")
    assert saved(client, "knowledge", tmp_path).read_bytes() == garden


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("PRAGMA application_id = 7", "is not a"),
        ("PRAGMA user_version = 9", "Upgrade"),
        (f"DROP TABLE state; CREATE VIEW state (json) AS {FOREVER}", "not safe"),
        (f"CREATE TRIGGER t AFTER INSERT ON origins BEGIN SELECT ({FOREVER}); END", "not safe"),
        ("CREATE VIRTUAL TABLE extra USING fts5(text)", "not safe"),
        ("UPDATE state SET json = '[1'", "damaged"),
        ("DELETE FROM state", "damaged"),
        ("UPDATE knowledge SET content = '{}' WHERE kind = 'told'", "damaged"),
        ("""UPDATE knowledge SET content = '{"dry":"wet"}' WHERE number = 1""", "damaged"),
        ("UPDATE knowledge SET content = hex(zeroblob(1000001)) WHERE number = 3", "too much"),
        ("UPDATE origins SET time = 'noon'", "damaged"),
    ],
)
def test_a_strangers_base_is_checked(client, garden, tmp_path, script, words):
    (path := tmp_path / "theirs.kb").write_bytes(garden)
    mistake = refused(client, "/knowledge/start", altered(path, script), how="upload")
    assert mistake.fields == ["file"] and words in mistake.text and "theirs.kb" in mistake.text


@pytest.mark.parametrize("page", ["knowledge", "rote"])
def test_a_file_of_another_kind_or_cut_short_is_refused(client, garden, page):
    client.send(f"/{page}/start", how="empty", new_target="mine")
    before = client.fetch(client.send(f"/{page}/download"))
    wrong = garden if page == "rote" else garden[:4096] + bytes(len(garden) - 4096)
    for content in (b"", b"a,b\n1,2\n" * 99, before[1][:5000], wrong):
        mistake = refused(client, f"/{page}/start", {"file": ("f.db", content)}, how="upload")
        assert re.match(r"f\.db is (not|damaged)", mistake.text)
    assert client.fetch(client.send(f"/{page}/download")) == before


def test_checking_a_large_file_can_be_cancelled(garden, tmp_path):
    (path := tmp_path / "large.kb").write_bytes(garden)
    numbers = FOREVER.replace("FROM r)", "FROM r LIMIT 30000)").replace("max(n)", "n, '', 1, 1, 1")
    altered(path, f"INSERT INTO trials {numbers}")
    vet(path, LAYOUT)
    with pytest.raises(Stop), listening(Stopping()):
        vet(path, LAYOUT)


def test_answers_are_stored_recalled_and_forgotten(client, tmp_path):
    client.send("/rote/start", how="example")
    assert "17 × 23 → 391" in text_of(client.post("/rote/recall", **filled_in(client.get("/rote"))))
    assert "changes that are not downloaded." not in client.post("/rote/status")
    client.post("/rote/store", key="[1, 2]", value="3", typed="on", max_age="1天")
    client.post("/rote/store", key="fare", value="39", environment="winter")
    assert "no answer" in text_of(client.post("/rote/recall", key="fare", environment="summer"))
    assert "Forgot 1 answer" in text_of(client.post("/rote/forget", what="key", key="17 × 23"))
    client.post("/rote/forget", what="all")
    client.post("/rote/undo")
    assert refused(client, "/rote/store", key="a", value="b", cost="long").fields[0] == "cost"
    ran = client.repeat(client.post("/rote/recall", key="[1,2]", typed="on"), tmp_path)
    expected = [("48 × 52", "2496"), ("99 × 99", "9801"), ([1, 2], 3)]
    for path in (ran["path"], saved(client, "rote", tmp_path)):
        with ck.RoteMemory(path) as memory:
            assert list(memory.items()) == expected and len(memory) == 4
    assert ran["answer"] == 3


def test_a_strangers_memory_gives_only_plain_answers(client, tmp_path):
    with ck.RoteMemory(path := tmp_path / "theirs.rote") as memory:
        memory["plain"], memory["array"] = {"A": [b"A", 1.5]}, [(np.zeros(2),)]
    client.send("/rote/start", altered(path, ""), how="upload")
    assert "{'A': [b'A', 1.5]}" in text_of(client.post("/rote/recall", key="plain"))
    assert "Recall it in Python" in refused(client, "/rote/recall", key="array").text
    assert not is_plain(encode(2**900_000))
    files = altered(path, "UPDATE journal SET kind = 'odd'")
    assert "damaged" in refused(client, "/rote/start", files, how="upload").text


def test_a_base_is_taught_from_a_file_and_downloaded_in_a_browser(tab, tmp_path):
    tab.goto("/knowledge")
    expect(tab.get_by_label("Knowledge base (.kb)")).to_be_hidden()
    tab.get_by_role("button", name="Start").click()
    tab.get_by_text("Tell it rules", exact=True).click()
    (rules := tmp_path / "规则.txt").write_bytes(
        "# 天气规则\r\n如果 outlook = rain 那么 no".encode("gbk")
    )
    tab.get_by_label("Load a file into “Rules”").set_input_files(rules)
    expect(tab.locator("#text-rules")).to_have_value("# 天气规则\n如果 outlook = rain 那么 no")
    expect(tab.locator("#verb-tell pre")).to_have_text("1\n2")
    tab.get_by_role("button", name="Check and store").click()
    expect(tab.locator("#shelf")).to_contain_text("changes that are not downloaded")
    with tab.expect_download() as download:
        tab.locator("#shelf-download").click()
    expect(tab.locator("#shelf")).not_to_contain_text("changes that are not downloaded")
    with ck.LearningSystem(download.value.path()) as system:
        assert system.counts()["told"] == 1
