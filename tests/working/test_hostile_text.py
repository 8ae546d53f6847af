"""Whatever a user's table holds is shown as text, in every slot of every format."""

import json
import re
from html.parser import HTMLParser
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chalklearn.language import listing, say
from chalklearn.working import (
    Axis,
    Formula,
    Guide,
    Plane,
    Plot,
    Points,
    Section,
    Sentence,
    Table,
    Tree,
    TreeNode,
    Working,
)
from chalklearn.working import maths as m
from chalklearn.working.render.figures import to_svg
from chalklearn.working.render.latex import latex
from chalklearn.working.render.stand_ins import encodable
from chalklearn.working.render.wording import harmless

NASTY = [
    *("<b>", "</style>", "</svg>", "-->", '" x="', "&amp;", "{{ 1 }}", "[a](b)", "![a](b)", "```"),
    *("$$", r"$\frac$", "\\", "**", "- ", "1. ", "1) ", "---", "# ", "> ", "~~", "    ", "\x1b[2J"),
    *"|_{}%^\n\r\0\u202e\ud800\uffff😀ก瓜",
]
hostile = st.lists(
    st.sampled_from(NASTY) | st.text(min_size=1, max_size=3), min_size=1, max_size=5
).map("".join)
markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
pytestmark = pytest.mark.filterwarnings("error")


def seeded(examples):
    return settings(derandomize=True, max_examples=examples, deadline=None)


def figures(text):
    nodes = [TreeNode(None, None, text, text, "test"), TreeNode(0, text, text, text, colour=0)]
    layers = [Points([0], [0], label=text, values=[1]), Guide("x", 0, text)]
    axis = Axis(text, ticks=[text])
    space = [Points([0], [0], label=text, names=[text], z=[0]), Plane((1, 0, 0), 0, text)]
    return [
        Tree("tree", nodes, text),
        Plot("plot", text, axis, axis, layers, text),
        Plot("space", text, axis, axis, space, z=axis),
    ]


def everywhere(text, with_figures=True):
    name = m.sub(m.var(text), m.row(m.name(text), m.op(text)))
    blocks = [
        Sentence(text),
        Sentence(text, "result"),
        Sentence(say("language.choose_from", names=listing([text, text])), "notice"),
        Table("table", [text, "b"], [[text, text], [text, "b"]], text, marked=[1]),
        Formula("formula", name, m.frac(text, text), m.call("f", text), text),
        *(figures(text) if with_figures else []),
    ]
    return Working(text, [Section(text + str(n), text, blocks[n::5]) for n in range(5)])


class Page(HTMLParser):
    """The elements of a page, with the names of their attributes, and its text."""

    def __init__(self, html):
        super().__init__()
        self.shape, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.shape.append((tag, {name for name, _ in attrs} - {"class", "mathvariant"}))

    def handle_data(self, data):
        self.text += data


@seeded(150)
@given(hostile)
def test_text_has_no_control_codes_and_fits_any_encoding(text):
    shown = everywhere(text).to_text("zh", 40)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]| \n", shown)
    for encoding in ("utf-8", "gbk", "cp1252"):
        encodable(shown, encoding).encode(encoding)


@seeded(150)
@given(hostile.filter(lambda text: harmless(text).strip()))
def test_markdown_keeps_its_shape(text):
    page = Page(markdown.render(everywhere(text).to_markdown("en")))
    usual = Page(markdown.render(everywhere("plain").to_markdown("en")))
    # A reader that knows no formulas takes LaTeX's underscores for emphasis.
    assert [x for x in page.shape if x[0] != "em"] == [x for x in usual.shape if x[0] != "em"]
    sentence = markdown.render(Working("T", [Sentence(text)]).to_markdown("en"))
    assert Page(sentence).text == f"T\n{harmless(text).strip()}\n"


@seeded(150)
@given(hostile)
def test_latex_has_only_our_commands(text):
    ours = r"\\text\{[^\\{}$%&#_^~]+\}|\\[#$%&_]|\\(lbrace|rbrace|backslash)\{\}|"
    ours += r"\\(hat|grave)\{\\ \}|\{([<>\[\]]|\\ast|\\sim|)\}"
    assert re.fullmatch(f"({ours})+", latex(text, "en"))


@seeded(80)
@given(hostile)
def test_html_keeps_its_shape(text):
    html = everywhere(text, with_figures=False).to_html("en")
    page = Page(html.encode().decode())
    assert page.shape == Page(everywhere("plain", with_figures=False).to_html("en")).shape
    assert harmless(text) in page.text


def test_html_with_figures_keeps_its_shape():
    def outside_figures(text):
        return Page(re.sub("<svg.*?</svg>", "", everywhere(text).to_html("en"))).shape

    assert outside_figures("".join(NASTY)) == outside_figures("plain")


@seeded(6)
@given(hostile)
@example("".join(NASTY))
def test_figures_are_well_formed(text):
    for figure in figures(text):
        assert fromstring(to_svg(figure, "en").text).get("aria-label") == harmless(text)


def test_saved_json_keeps_the_text_exactly(tmp_path):
    text = "".join(NASTY)
    everywhere(text).save(tmp_path / "w.json")
    assert json.loads((tmp_path / "w.json").read_text("utf-8"))["title"]["value"] == text
