"""Whom the server answers, and what a page cannot make it do."""

import io
import re
import socket
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import httpx
import pytest
from web_support import Client, Mistake, serving, text_of

from chalklearn.cli import main
from chalklearn.web import desks
from chalklearn.web.settings import Settings
from chalklearn.web.site import PAGES

SECRET = "name,mark\nsecret-cell,1\nother,2\n"


def plain(server, **options):
    address = f"http://127.0.0.1:{server.port}"
    return httpx.Client(base_url=address, trust_env=False, verify=False, **options)


def test_it_listens_on_loopback_alone(server):
    assert server._socket.getsockname()[0] == "127.0.0.1"
    assert server.address == f"http://127.0.0.1:{server.port}/"


@pytest.mark.parametrize(
    ("host", "alone", "with_a_class"),
    [
        ("localhost", True, True),
        ("[::1]", True, True),
        ("192.0.2.7", False, True),
        ("example.test", False, False),
        ("127.0.0.1.example.test", False, False),
        ("example.test@localhost", False, False),
    ],
)
def test_the_host_is_checked(server, shared, host, alone, with_a_class):
    for each, allowed in ((server, alone), (shared, with_a_class)):
        headers = {"host": f"{host}:{each.port}"}
        reply = plain(each).get(f"/?token={each.settings.class_token}", headers=headers)
        assert (reply.status_code != 403) == allowed


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://127.0.0.1:1"])
def test_a_post_needs_our_own_origin(server, origin):
    headers = {"origin": origin} if origin else {}
    reply = plain(server).post("/table/built-in", data={"name": "golf"}, headers=headers)
    assert reply.status_code == 403


def test_a_class_needs_the_token(shared):
    stranger = plain(shared)
    for path in ("/", "/table", "/static/frame.css", "/?token=", "/?token=错", "/file/x"):
        assert stranger.get(path).status_code == 403
    reply = stranger.get(shared.class_addresses[0] + "&lang=zh", follow_redirects=True)
    assert reply.status_code == 200 and "token" not in str(reply.url) and "数据表" in reply.text
    assert "httponly" in reply.headers["set-cookie"].lower()


def test_one_browser_cannot_reach_another(shared):
    ann, bob = Client(shared.class_addresses[0]), Client(shared.address)
    page = ann.post("/table/paste", cells=SECRET + "third,1\nfourth,2\n")
    origin = re.search(r'name="origin" value="(\w+)"', page)[1]
    fitted = ann.post("/fit/run", target="mark", model="id3", shown_columns="yes")
    link = re.search(r'hx-post="(/download/[^"]+)"', fitted)[1]
    file = re.search(r"/file/\w+", ann.send(link).headers["hx-trigger"])[0]
    assert "secret-cell" in ann.get(file)

    assert not any("secret-cell" in bob.get(f"/{name}") for name in PAGES)
    assert bob.http.get(file).status_code == 404
    for path, form in ((link, {}), ("/table/read", {"origin": origin}), ("/fit/run", {})):
        with pytest.raises(Mistake):
            bob.post(path, **form)


def test_a_made_up_cookie_is_not_adopted(server):
    name = f"chalk-desk-{server.port}"
    assert plain(server).get("/", headers={"cookie": f"{name}=mine"}).cookies[name] != "mine"


def test_no_path_or_address_is_opened(client, tmp_path):
    path, base = tmp_path / "marks.csv", tmp_path / "marks.db"
    path.write_text(SECRET)
    with closing(sqlite3.connect(base)) as connection:
        connection.executescript("create table t (a); insert into t values ('secret-cell')")
    for text in (str(path), f"sqlite:///{base}", "../../marks.csv"):
        tries = [
            ("/table/built-in", None, {"name": text}),
            ("/table/paste", None, {"cells": text}),
            ("/table/upload", None, {"file": text}),
            ("/table/upload", {"file": (text, b"a,b\n1,2\n")}, {}),
        ]
        for action, files, form in tries:
            assert "secret-cell" not in client.http.post(action, data=form, files=files).text
    assert path.read_text() == SECRET
    assert client.http.get("/static/..%2Fapp.py").status_code == 404


def test_a_message_names_the_users_file_not_the_servers(client):
    with pytest.raises(Mistake) as raised:
        client.post("/predict/open", {"model_file": ("我的.chalk", b"not a model")})
    assert "我的.chalk" in raised.value.text and "chalklearn-" not in raised.value.text
    assert raised.value.fields[0] == "model_file"


def test_uploads_are_limited():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", bytes(16 * 2**20))
    with serving(replace(Settings(), most_megabytes=1)) as small:
        client = Client(small.address)
        reply = client.http.post("/table/upload", files={"file": ("a.csv", b"1\n" * 600_000)})
        assert reply.status_code == 413
        with pytest.raises(Mistake, match=r"a\.xlsx unpacks to more than 15 MB"):
            client.post("/table/upload", {"file": ("a.xlsx", packed.getvalue())})
        assert "2 rows" in text_of(client.post("/table/paste", cells=SECRET))


@pytest.mark.parametrize(("path", "field"), [("optimise", "problem"), ("compare", "set")])
def test_a_text_box_is_limited(client, path, field):
    client.post("/table/built-in", name="golf")
    with pytest.raises(Mistake, match="200000 characters") as raised:
        client.post(f"/{path}/run", aim="program", target="play", **{field: "x\n" * 100_001})
    assert raised.value.fields[0] == field


def test_a_long_field_must_come_in_parts(client, monkeypatch):
    monkeypatch.setattr("chalklearn.web.app.MOST_ESCAPED", 1_000)
    cells = "a,b\n" + "1,2\n" * 300
    assert client.http.post("/table/paste", data={"cells": cells}).status_code == 400
    assert "300 rows" in text_of(client.post("/table/paste", {"cells": (None, cells)}))


def test_an_endless_view_can_be_cancelled(client, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.execute(
            "create view v as with recursive r(n) as (select 1 union all select n + 1 from r) "
            "select n from r where n < 0"
        )
    reply = client.http.post("/table/upload", files={"file": (tmp_path / "a.db").read_bytes()})
    job = f"/job/{reply.json()['job']}"
    client.http.post(f"{job}/cancel")
    assert client.send(job).status_code == 204


def test_a_desk_in_use_is_not_given_away(tmp_path, monkeypatch):
    monkeypatch.setattr(desks, "MOST_DESKS", 2)
    room = desks.Desks(tmp_path)
    first, idle = room.of(None), room.of(None)
    first.is_used = True
    third = room.of(None)
    assert room.of(first.id) is first and third is not idle
    third.is_used = True
    with pytest.raises(ValueError, match="already serves 2 browsers"):
        room.of(idle.id)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_page_opens_with_nothing_from_elsewhere(server, lang):
    client = Client(server.address, lang)
    for has_table in (False, True):
        if has_table:
            client.post("/table/built-in", name="golf")
        for name in ("", *PAGES):
            reply = client.http.get(f"/{name}").raise_for_status()
            assert "default-src 'self'" in reply.headers["content-security-policy"]
            assert ("菜单" in reply.text) == (lang == "zh")
            assert not re.search(r'(src|href)="(https?:)?//', reply.text)
            for asset in re.findall(r'"(/static/[^"]+)"', reply.text) * has_table:
                client.http.head(asset).raise_for_status()
    assert client.http.get("/nothing").status_code == 404


def test_a_port_in_use_is_a_sentence(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "Give another --port" in capsys.readouterr().err
    assert main(["serve", "--no-browser", "--port", "70000"]) == 2


def test_only_the_teacher_is_told_where_python_is(shared, monkeypatch):
    monkeypatch.setattr("chalklearn.working.render.word.pandoc.find_spec", lambda _: None)
    for address, is_told in ((shared.address, True), (shared.class_addresses[0], False)):
        client = Client(address)
        client.post("/table/built-in", name="golf")
        with pytest.raises(Mistake) as raised:
            client.download(client.post("/fit/run", target="play", model="id3"), "Word")
        client.http.close()
        assert ("pip install" in raised.value.text) == is_told
