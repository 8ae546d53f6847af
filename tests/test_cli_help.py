"""The help pages, and what a run spares by not writing them."""

import io
import re
import subprocess
import sys

import pytest

from chalklearn.cli import app, main

PATHS = [[], *([name] for name in [*map(app._name, app.COMMANDS), *app.GROUPS])]
PATHS += [[group, app._name(each)] for group in app.GROUPS for each in app.GROUPS[group]]
ENGLISH = (
    r"Usage|Commands|Parameters|Arguments|Display|\[required|\[choices|\[default"
    r"|\b(COMMAND|OPTIONS|ARGS|STR|INT|FLOAT|CHOICE)\b"
)


@pytest.fixture
def page(monkeypatch):
    def page(*words, encoding="utf-8"):
        monkeypatch.setenv("COLUMNS", "200")
        monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
        assert main(words) == 0
        return stream.buffer.getvalue().decode(encoding)

    return page


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_no_chinese_page_has_an_english_heading_or_label(page, encoding):
    for path in PATHS:
        shown = page(*path, "--help", "--lang", "zh", encoding=encoding)
        assert shown.startswith(" ".join(["用法：chalklearn", *path]))
        assert not re.search(ENGLISH, shown), path


@pytest.mark.parametrize(
    ("lang", "parts"),
    [
        ("en", ["fit [OPTIONS] DATA", " Arguments ", "[required]", "[choices: en, zh]"]),
        ("zh", ["fit [选项] DATA", " 参数 ", "[必填]", "[可选值：en、zh]", "--seed 整数"]),
    ],
)
def test_the_labels(page, lang, parts):
    shown = page("fit", "-h", "--lang", lang)
    assert [part for part in parts if part not in shown] == []


def test_a_console_with_no_chinese_gets_english(page):
    for path in PATHS:
        assert page(*path, "--help", "--lang", "zh", encoding="cp1252").startswith("Usage: ")


def test_a_page_is_the_same_as_from_the_parser_of_every_command(page):
    for path in PATHS:
        shown = page(*path, "--help", "--lang", "en")
        sys.stdout = io.StringIO()  # `page` puts the real one back
        app._app("en")([*path, "--help"])
        assert shown == sys.stdout.getvalue()


def test_a_run_has_only_its_own_command_and_no_help():
    assert [name for name in app._app("en", ["kb", "list"])["kb"] if name[0] != "-"] == ["list"]
    code = "import sys; from chalklearn.cli import main; assert main(['inspect', 'golf']) == 0; "
    code += "assert 'chalklearn.cli.help' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
