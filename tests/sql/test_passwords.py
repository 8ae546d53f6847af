"""A password is used, and is never shown or stored."""

import logging
import re
import zipfile
from pathlib import Path
from urllib.parse import quote

import pytest
from database_support import PASSWORD, USER
from hypothesis import given
from hypothesis import strategies as st

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError
from chalklearn.language.passwords import without_password
from chalklearn.table.database.addresses import locate
from chalklearn.table.naming import source_name

PIECES = re.compile("(?i)" + "|".join(re.findall(r"[A-Z][a-z]\d", PASSWORD)))
FORMS = [
    "postgresql://{user}:{password}@{place}",
    "postgres://{user}:{password}@{place}?sslmode=disable",
    "postgresql+psycopg://{user}@{place}?password={password}&sslmode=disable",
    " jdbc:postgresql://{place}?user={user}&password={password}\n",
]
MISTYPED = [
    "postgresql:/{user}:{password}@{place}",
    "postgresql//{user}:{password}@{place}",
    "postgresql:\\\\{user}:{password}@{place}",
    "postgresql：//{user}：{password}＠{place}",
    "postgresq://{user}:{password}@{place}",
    "postgresql+nothing://{user}:{password}@{place}",
    "'postgresql://{user}:{password}@{place}'",
    "{user}:{password}@{place}",
    "postgresql://{user}:{password}@127.0.0.1:port/postgres",
    "postgresql://{user}:{password}@{place}_not_there",
    "postgresql://{user}:{password}!@{place}",
    "postgresql://{user}:{password}@{place}?sslmode=perhaps",
    "postgresql://{user}:{password}@{place}?connect_timeout=soon",
    "postgresql://{user}@{place}?password={password}!",
    "host=127.0.0.1 user={user} password={password}",
    "Server=127.0.0.1;Uid={user};Pwd={password};",
]


def address(form, server, password=PASSWORD):
    return form.format(user=USER, password=password, place=f"127.0.0.1:{server.port}/postgres")


def assert_hidden(*texts):
    assert not [text for text in texts if PIECES.search(text)]


def assert_raises_discreetly(work):
    with pytest.raises(ChalkError) as caught:
        work()
    error = caught.value
    assert_hidden(error.to_text("zh"), repr(error.message))
    while error:
        assert_hidden(str(error), repr(error))
        error = error.__cause__ or error.__context__


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("password", [PASSWORD, quote(PASSWORD, safe="")], ids=["raw", "coded"])
def test_odd_characters_need_no_escaping(postgresql, form, password):
    url = address(form, postgresql, password)
    assert ck.read_table(url, query="SELECT current_user").item() == USER
    assert_hidden(source_name(url), repr(locate(url)))


@pytest.mark.parametrize("form", MISTYPED)
def test_a_mistyped_address(postgresql, form, capsys, caplog):
    for name in ("", "sqlalchemy", "psycopg"):
        caplog.set_level(logging.DEBUG, name)
    url = address(form, postgresql)
    assert_raises_discreetly(lambda: ck.read_table(url))
    assert main(["inspect", url]) == 2
    assert_hidden(*capsys.readouterr(), caplog.text, source_name(url))


def test_an_address_where_python_expects_something_else(postgresql, sqlite):
    url = address(FORMS[0], postgresql)
    sqlite.put(golf := ck.datasets.load("golf"))
    model = ck.CARTClassifier().fit(golf.drop("play"), golf["play"])
    for work in [
        lambda: ck.read_table(Path(url)),
        lambda: ck.read_table(sqlite.url, table=url),
        lambda: ck.read_table(sqlite.url, query=url),
        lambda: ck.read_table(sqlite.url, use=url),
        lambda: model.predict(url),
        lambda: ck.save(model, url),
    ]:
        assert_raises_discreetly(work)


@pytest.mark.parametrize(
    "line",
    [
        "URL",
        "kb URL",
        "inspect golf URL",
        "inspect --url=URL",
        "inspect --url URL",
        "inspect golf --header-row URL",
        "inspect golf --lang URL",
        "inspect golf --use URL",
        "inspect golf --report URL",
        "inspect golf --json=URL",
        "inspect postgresql://ann@127.0.0.1 -pZq7",
        "inspect postgresql://ann@127.0.0.1 --password=Zq7",
        "inspect postgresql://ann@127.0.0.1 Zq7",
        "predict postgresql://ann:Zq7 Xv9@127.0.0.1/shop",
        "predict URL golf",
        "explain URL",
        "export URL --sql",
        "fit golf --target URL",
        "fit golf --model URL",
        "fit golf --set URL",
        "fit golf --save URL",
        "analogy URL URL",
        "kb observe URL golf --target play",
    ],
)
def test_an_address_anywhere_on_the_command_line(line, postgresql, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for form in (FORMS[0], FORMS[2], "{user}:{password}@{place}"):
        assert main([word.replace("URL", address(form, postgresql)) for word in line.split()]) == 2
        assert_hidden(*capsys.readouterr())
    assert not list(tmp_path.iterdir())


def test_nothing_that_is_written_has_it(postgres, postgresql, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    postgres.put(ck.datasets.load("golf"))
    url = address(FORMS[0], postgresql)
    for words in [
        ["inspect", url, "--report=i.html", "--report=i.json"],
        ["fit", url, "--target=play", "--save=m.chalk", "--report=f.md", "--json"],
        ["predict", "m.chalk", url, "--out=p.csv"],
        ["explain", "m.chalk", url, "--row=1"],
        ["kb", "observe", "base.kb", url, "--target=play"],
    ]:
        assert main(words) == 0
    assert_hidden(*capsys.readouterr())
    assert source_name(url) in Path("i.json").read_text("utf-8")
    assert source_name(url).encode() in Path("base.kb").read_bytes()
    with zipfile.ZipFile("m.chalk") as archive:
        contents = [archive.read(name) for name in archive.namelist()]
    contents += [path.read_bytes() for path in tmp_path.iterdir() if path.suffix != ".chalk"]
    assert not [piece for piece in (b"Zq7@", b"Gm1%") if piece in b"".join(contents)]


ODD = st.lists(st.sampled_from([*"@/?#:&= \\,;'[]5", "://", "Ω"]), max_size=6).map("".join)


@given(ODD, ODD, st.sampled_from(FORMS))
def test_any_password_is_parsed_whole_and_hidden_whole(start, end, form):
    password = f"{start}Ω{end}".rstrip()
    url = form.format(user="ann", password=password, place="host:5432/shop")
    server = locate(url)
    assert (server.password, server.host, server.database) == (password, "host", "shop")
    assert "Ω" not in without_password(url) + source_name(url) + without_password(str(Path(url)))


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("folder/a@b.csv", "a@b.csv"),
        ("C:/Users/ann@work/x.csv", "x.csv"),
        ("sqlite:///C:/ann@work/shop.db?mode=ro", "shop.db"),
        ("postgresql://ann@host:5432/shop", "postgresql://ann@host:5432/shop"),
        ("postgresql://[::1]:5432/shop?sslmode=require", "postgresql://[::1]:5432/shop"),
        ("mysql://ann:p@ss@host/shop", "mysql://ann:***@host/shop"),
        ("mysql://ann:secret/shop", "mysql://ann:***"),
    ],
)
def test_names(data, name):
    assert source_name(data) == name
