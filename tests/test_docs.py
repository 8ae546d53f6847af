"""The manual's examples run as they are printed, its links lead somewhere, and it omits nothing.

`.ci/run` also builds the site, with `mkdocs build --strict`.
"""

import html
import re
import runpy
import shlex
from functools import cache
from pathlib import Path

import pytest
from docs_support import FENCE, PAGES, ROOT, SCHOOLS, language, read, write_class_lists
from markdown_it import MarkdownIt

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.cli.app import _app
from chalklearn.language.catalogue import catalogue

COMMAND = re.compile(r"(?:python -m uv run (?:--no-dev )?|uv run |python -m )?chalklearn (.*)")
# What installs, tests, times or starts a server is not run from a test.
TOOL = re.compile(
    r"(env (-u \w+ )+)?(python3? -m )?(pip|uv|venv|dask|source) |python (--version|benchmarks/)"
)
HOOKS = ROOT / "docs" / "hooks"


@pytest.mark.parametrize("page", [page for page in PAGES if FENCE.search(read(page))])
def test_examples(page, tmp_path, monkeypatch, capsys):
    """A page's examples run in one folder, in the order in which a reader meets them."""
    monkeypatch.chdir(tmp_path)
    blocks, school = FENCE.findall(read(page)), SCHOOLS[language(page)]
    everything = "".join(code for _, code in blocks)
    if school["files"][0] in everything:
        write_class_lists(language(page), with_absences=school["absent"] in everything)
    for syntax, code in blocks:
        if syntax == "python":
            Path("example.py").write_text(code, encoding="utf-8")
            capsys.readouterr()
            runpy.run_path("example.py")
            assert capsys.readouterr().out
            continue
        for line in re.split(r" && |\n", code.strip()):
            if command := COMMAND.fullmatch(line):
                _run(command[1])
            elif syntax == "sh":
                assert TOOL.match(line), line


def _run(command):
    bare = re.sub(r'"[^"$`]*"', "", command)
    assert not re.search(r"""[][()<>|&;*?^$`'{}\\]""", bare), f"a shell needs quotes: {command}"
    words = shlex.split(command)
    if words[0] == "serve":  # it never ends; tests/web starts it
        _app("en").parse_args(words)
        return
    assert main(words) == 0, command
    for name in re.findall(r"--(?:report|save|out) (\S+)", command):
        assert Path(name).stat().st_size, command


@pytest.mark.parametrize("page", ["docs/start.md", "docs/start.zh.md"])
def test_the_guide_names_the_workbenchs_own_buttons(page):
    labels = {entry[language(page)] for entry in catalogue("web").values()}
    named = set(re.findall(r"\*\*(.+?)\*\*", read(page)))
    assert len(named) > 5
    assert named <= labels


def test_both_readmes_have_the_same_pages():
    def pages(name):
        linked = re.findall(r"\]\((docs/[\w-]+)(?:\.zh)?\.md", read(name))
        return {f"{page}.md" for page in linked}

    english = {page for page in PAGES if page.startswith("docs/") and language(page) == "en"}
    assert pages("README.md") == pages("README.zh.md") == english


@cache
def _tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


def _anchors(path):
    """As GitHub and the site make them."""
    tokens = _tokens(path)
    titles = [tokens[n + 1].content for n, each in enumerate(tokens) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors(page):
    parser, path = MarkdownIt(), ROOT / page
    for token in (child for parent in _tokens(path) for child in parent.children or ()):
        link = token.attrGet("href") or token.attrGet("src")
        if link and not link.startswith("http"):
            address, _, anchor = parser.normalizeLinkText(link).partition("#")
            target = path.parent / address if address else path
            assert target.exists(), link
            assert not anchor or anchor in _anchors(target), link


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_a_page_names_exist(page):
    """A page gives the end of a path, under a heading that says where it starts."""
    named = re.findall(r"`(?:\.\./)?([\w/]+\.py)`", read(page))
    named += re.findall(r"\bbenchmarks/\w+\.py", read(page))
    lost = {name for name in named if not any(path.endswith(f"/{name}") for path in _sources())}
    assert {name for name in lost if not name.startswith("centroid/")} == set()  # a guide's own


@cache
def _sources():
    folders = ("src", "tests", "benchmarks", "docs", "tools")
    return [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_command_reference_has_each_command_and_option_of_the_help(lang, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    reference = runpy.run_path(str(HOOKS / "command_reference.py"))["command_reference"](lang)
    sections = dict(re.findall(r"^#+ (.+)\n((?:(?!#).*\n?)*)", reference, re.MULTILINE))
    _, shared = sections.popitem()
    waiting, seen = [[]], set()
    for path in waiting:
        assert main([*path, "--help", "--lang", lang]) == 0
        shown = capsys.readouterr().out
        if re.search("─ (Commands|命令) ─", shown):
            waiting += [[*path, name] for name in re.findall(r"^│ ([a-z]+) ", shown, re.MULTILINE)]
        else:
            text = sections[" ".join(path)]
            text += shared if "](#" in text else ""
            options = re.findall(r"^│ [* ]{0,3}(?:[A-Z-]+ )?(--[a-z-]+)", shown, re.MULTILINE)
            assert set(options) == set(re.findall(r"^\| `(--[a-z-]+)", text, re.MULTILINE)), path
            assert "|  |" not in text, path  # an option with no help
            summary = text.strip().splitlines()[0]
            assert re.sub(r"\s", "", html.unescape(summary)) in re.sub(r"\s", "", shown), path
        seen.add(" ".join(path))
    assert seen == {"", *sections}
    for text in sections.values():  # an option that is named like a command has help of its own
        assert f"| {text.strip().splitlines()[0]} |" not in reference


def test_the_api_reference_has_each_public_name_with_a_docstring():
    reference = runpy.run_path(str(HOOKS / "api_reference.py"))["api_reference"]()
    assert sorted(re.findall(r"^::: .*\.(\w+)$", reference, re.MULTILINE)) == sorted(ck.__all__)
    assert [name for name in ck.__all__ if not getattr(ck, name).__doc__] == []
