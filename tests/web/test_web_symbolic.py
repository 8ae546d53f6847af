"""The pages for proofs, analogies, concepts and cases, used as a browser uses them."""

import tempfile

import numpy as np
import pytest
from web_support import Client, Stop, Stopping, cells, filled_in, refused, text_of

import chalklearn as ck
from chalklearn.progress import listening
from chalklearn.web.cells import cell_name

CRASHES = """id,system,browser,network,account,crashed
r1,Ubuntu,Chrome,wifi,guest,yes
r2,Fedora,Edge,wifi,guest,yes
r3,Debian,Edge,cable,guest,
r4,Windows,Firefox,wifi,guest,no
r5,Ubuntu,Chrome,cable,admin,no
"""
GROUPS = "system: Unix, Windows\nUnix: Linux, macOS\nLinux: Ubuntu, Fedora, Debian\n"
GROUPS += "browser: Chromium, Firefox\nChromium: Chrome, Edge"
BIKES = "frame,age,price\nsteel,2,310\nsteel,5,265\nalloy,5,\nsteel,8,130\nalloy,1,590\n"
BIKES += "alloy,4,350\nsteel,3,\nalloy,6,390\n"


@pytest.fixture(autouse=True)
def programs_write_here(server, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize(
    ("lang", "name", "rule"),
    [
        ("en", "cup", "cup(X) :- light(X), part(X, P), handle(P), part(X, B), flat_bottom(B), "),
        (
            "zh",
            "stack",
            "可叠放(X, Y) :- 体积(X, V), 密度(X, D), A is V * D, 属于(Y, 桌子), A < 5.",
        ),
    ],
)
def test_an_example_is_generalised_and_its_python_agrees(server, tmp_path, lang, name, rule):
    client = Client(server.address, lang)
    client.send("/generalize/example", name=name)
    page = client.post("/generalize/run", **filled_in(client.get("/generalize")))
    assert rule in text_of(page)
    page = client.get("/generalize?lang=en")
    assert str(client.repeat(page, tmp_path)["result"].rule).startswith(rule)
    assert client.download(page, "The rule")[1].decode().startswith(rule)


@pytest.mark.parametrize(
    ("path", "form", "field", "words"),
    [
        ("generalize", {"theory": "\np(X) :- q(X).\nr(X :- s."}, "theory", "ine 3"),
        ("generalize", {"example": "q(a).\nq(b c)."}, "example", "ine 2"),
        ("generalize", {"goal": "p(b)"}, "goal", "cannot be proved"),
        ("generalize", {"operational": "z"}, "operational", "z"),
        ("generalize", {"proof": "0"}, "proof", "from 1"),
        ("generalize", {"limit": "2000000"}, "limit", "1000000"),
        ("generalize", {"theory": "p(X) :- p(X).", "limit": "900"}, "theory", "without end"),
        ("generalize", {"theory": "%" * 200_001}, "theory", "200000"),
        ("analogy", {"target": "r(c, d).\nr(X, d)."}, "target", "ine 2"),
        ("analogy", {"source_3": "r(a,"}, "source_3", "ine 1"),
    ],
)
def test_a_mistake_is_beside_its_text(client, path, form, field, words):
    sound = {"theory": "p(X) :- q(X).", "example": "q(a).", "goal": "p(a)"}
    mistake = refused(
        client, f"/{path}/run", **sound | {"source": "r(a, b)"} | {"target": "r(c, d)"} | form
    )
    assert mistake.fields[0] == field and words in mistake.text.replace(",", "")


def test_a_search_that_would_take_long_is_cancelled(client):
    theory = "p :- between(1, 999, A), between(1, 999, B), between(1, 999, C), A + B + C < 0."
    form = {"theory": theory, "goal": "p", "limit": "1000000"}
    response = client.http.post("/generalize/run", data=form)
    job = response.json()["job"]
    client.http.post(f"/job/{job}/cancel")
    assert client.send(f"/job/{job}").status_code == 204


def test_the_other_searches_can_be_cancelled():
    pairs = np.random.default_rng(0).integers(16, size=(2, 60, 2))
    graphs = [
        [f"r({side}{a}, {side}{b})" for a, b in it] for side, it in zip("st", pairs, strict=True)
    ]
    with pytest.raises(Stop), listening(Stopping()):
        ck.map_analogy(*graphs)
    rows = np.vstack([np.zeros(40, int), np.eye(20, dtype=int).repeat(2, axis=1)])
    with pytest.raises(Stop), listening(Stopping()):  # G doubles with each negative
        ck.VersionSpace(max_boundary=10**6).fit(rows, [1] + [0] * 20)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_text_is_loaded_as_people_save_it(client, encoding):
    text = "吸引(太阳, 行星)。\r\n% </textarea><b>注释\r\n"
    page = client.post(
        "/analogy/load", {"text_file": ("源.txt", text.encode(encoding))}, into="source"
    )
    assert filled_in(page) == {"source": text.replace("\r", "")} and "<b>" not in page


def test_no_text_is_taken_for_a_path(client, tmp_path):
    (file := tmp_path / "facts.pl").write_text("p(X) :- q(X). q(hidden). r(hidden, b).")
    sound = {"theory": "p(X) :- q(X).", "example": "q(a).", "goal": "p(X)"}
    directives = [
        f":- {word}('{file.as_posix()}')." for word in ("consult", "include", "use_module")
    ]
    for text in (str(file), f":- ['{file.as_posix()}'].", *directives):
        for name in ("theory", "example"):
            mistake = refused(client, "/generalize/run", **sound | {name: text})
            assert mistake.fields[0] == name and "hidden" not in mistake.text
    for text in (str(file), str(tmp_path)):
        assert refused(client, "/analogy/run", source=text, target="r(c, d)").fields == ["source"]
    file.write_text("if dry > 6 then yes")
    client.send("/knowledge/start", how="empty", new_target=str(tmp_path / "water"))
    assert refused(client, "/knowledge/tell", rules=str(file)).fields[0] == "rules"
    assert refused(client, "/rote/start", how="upload", file=str(file)).text == "Choose a file."
    file.write_text(GROUPS)
    client.post("/table/paste", cells=CRASHES)
    mistake = refused(client, "/concept/run", target="crashed", hierarchy=str(file))
    assert mistake.fields[0] == "hierarchy" and list(tmp_path.iterdir()) == [file]


def test_an_analogy_selects_among_sources(client, tmp_path):
    form = filled_in(client.get("/analogy"))
    form |= {"source": "attracts(magnet, pin).", "source_3": form["source"]}
    page = client.post("/analogy/run", **form)
    assert "sun → nucleus, planet → electron" in text_of(page)
    analogy = client.repeat(page, tmp_path)["analogy"]
    assert analogy.source == "3" and analogy.mapping == {"sun": "nucleus", "planet": "electron"}
    assert b"orbits(electron, nucleus).  % verified" in client.download(page, "The inferences")[1]


def test_mitchells_version_space_votes_on_his_example(client):
    client.send("/table/built-in", name="enjoysport")
    page = client.post("/concept/run", target="EnjoySport", **filled_in(client.get("/concept")))
    assert "6 hypotheses fit" in text_of(page) and "2 of the 6" in text_of(page)
    assert "The new example gets EnjoySport = No." in text_of(page)
    page = client.post("/concept/run", target="EnjoySport", algorithm="find-s")
    assert "Sky = Sunny and AirTemp = Warm and Wind = Strong" in text_of(page)
    assert "hypotheses fit" not in text_of(page)


def test_a_concept_with_groups_gaps_and_an_identifier(client, tmp_path):
    client.post("/table/paste", cells=CRASHES)
    new = cells(system="macOS", browser="Edge", network="wifi", account="guest")
    page = client.post("/concept/run", target="crashed", hierarchy=GROUPS, **new)
    assert "9 of the 15" in text_of(page)
    ran = client.repeat(page, tmp_path)
    assert ran["space"].votes([ran["new"]]).tolist() == [9] and list(ran["numbers"]) == [1, 2, 4, 5]
    (tmp_path / "m.chalk").write_bytes(client.download(page, "Model")[1])
    assert ck.load(tmp_path / "m.chalk").general_ == ran["space"].general_
    for groups in ("system: Unix\n\nUnix", "system: A, B\nA: Ubuntu\nB: Ubuntu"):
        assert (
            refused(client, "/concept/run", target="crashed", hierarchy=groups).fields[0]
            == "hierarchy"
        )


def test_an_empty_version_space_shows_how_it_came_about(client, tmp_path):
    client.post("/table/paste", cells="a,b,c\nx,x,yes\ny,y,yes\nx,y,no\n")
    page = client.post("/concept/run", target="c")
    assert "also covers the negative row 3" in text_of(page)
    assert not hasattr(client.repeat(page, tmp_path)["space"], "model_")


def test_cases_are_typed_blank_or_in_a_file(client, tmp_path):
    client.post("/table/paste", cells=BIKES)
    form = {"target": "price", "task": "regress", "n_cases": "1", "adapt": "no"}
    page = client.post("/cases/run", solve="typed", **form | cells(frame="steel", age="7"))
    assert "price = 130" in text_of(page)
    assert [it.value for it in client.repeat(page, tmp_path)["answers"]] == [130]
    page = client.post("/cases/run", solve="blank", **form)
    (tmp_path / "a.csv").write_bytes(client.download(page, "Answers (CSV)")[1])
    assert ck.read_table(tmp_path / "a.csv")["predicted_price"].to_list() == [370, 310]
    page = client.post("/cases/run", solve="blank", row="7", **form)
    assert [it.value for it in client.repeat(page, tmp_path)["answers"]] == [310]
    (tmp_path / "新.csv").write_bytes(rows := "age,备注\n1,新车\n8,旧车\n".encode("gbk"))
    page = client.post("/cases/run", {"file": ("新.csv", rows)}, solve="file", **form)
    assert [it.value for it in client.repeat(page, tmp_path)["answers"]] == [590, 130]
    assert refused(client, "/cases/run", solve="typed", **form | cells(age="old")).fields[
        0
    ] == cell_name("age")
