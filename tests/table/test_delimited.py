"""Encodings, separators and quotes, in small files and in large ones."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chalklearn import read_table
from chalklearn.language import ChalkError
from chalklearn.table import delimited

MELONS = (
    "色泽,密度,好瓜\n青绿,0.697,是\n乌黑,0.774,是\n浅白,0.245,否\n青绿,0.243,否\n乌黑,0.36,否\n"
)
PLAIN = "name,size\nAnn,1.5\nBob,2\n"


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_encodings(desk, encoding):
    found = desk.columns(MELONS.encode(encoding))
    assert found["色泽"] == ["青绿", "乌黑", "浅白", "青绿", "乌黑"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("姓名,分\n张三,1\n", "gbk"),
        ("x,类\n1,是\n2,否\n", "gbk"),
        ("name,city\nRenée,Zürich\nJosé,Málaga\n", "cp1252"),
        ("item,price €\ncafé,3\n", "cp1252"),
    ],
)
def test_short_files_in_old_encodings(desk, text, encoding):
    assert desk.columns(text.encode(encoding)) == desk.columns(text)


def test_utf8_wins_however_odd_it_looks(desk):
    assert desk.columns("x\n✅✅\n") == {"x": ["✅✅"]}


def test_a_doubtful_encoding_is_shown(desk):
    assert "“Zürich”" in desk.notices("city\nZürich\n".encode("cp1252"))
    assert not desk.notices(MELONS.encode("gbk"))


def test_encoding_overrides(desk):
    assert desk.columns("顏色\n綠\n".encode("big5"), encoding="big5") == {"顏色": ["綠"]}
    assert "Line 1" in desk.error(MELONS.encode("gbk"), encoding="utf-8")
    assert "--encoding" in desk.error(PLAIN.encode("utf-16-le"))


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", ",\n")),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "name;size\nAnn;1,5\nBob;2,0\n",
        "Sizes, by name\n" + PLAIN.replace(",", "\t"),
        '"name", "size"\n"Ann", "1.5"\n"Bob", "2"',
    ],
)
def test_dialects(desk, text):
    assert desk.columns(text) == {"name": ["Ann", "Bob"], "size": [1.5, 2.0]}


@pytest.mark.parametrize(("separator", "option"), [("  ", "space"), ("，", "，")])
def test_other_separators_are_suggested(desk, separator, option):
    text = PLAIN.replace(",", separator)
    assert f"--separator {option}" in desk.notices(text)
    assert desk.columns(text, separator=option) == desk.columns(PLAIN)


def test_quotes(desk):
    text = 'a,b\n"x, ""y""\nz",1\n5" disk,2\n="007",3\n'
    assert desk.columns(text)["a"] == ['x, "y"\nz', '5" disk', "007"]
    assert "line 3" in desk.error('a,b\nx,1\n"y,2\nz,3\n')


def test_short_rows_are_pointed_out(desk):
    assert "Row 3 has fewer cells" in desk.notices("a,b,c\n1,2,3\n4,5\n6,7,8\n")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("<html><table><tr><td>1</td></tr></table></html>", "web page"),
        ('[{"a": 1, "b": 2}]', "not in a format"),
        (b"%PDF-1.7", "not in a format"),
        (bytes(range(256)) * 4, "--encoding"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"\xd0\xcf\x11\xe0 broken", "damaged"),
        (b"PAR1\x15 broken", "damaged"),
    ],
)
def test_files_that_are_not_tables(desk, content, said):
    assert said in desk.error(content, name="export.xls")


def test_text_under_a_workbook_name(desk):
    content = MELONS.replace(",", "\t").encode("utf-16")
    assert desk.columns(content, name="export.xls") == desk.columns(MELONS)


def large(last_row, title=""):
    """Over the size at which Polars reads, with all that is unusual in the last row."""
    text = title + "n,x,word\n" + "12,0.25,some text of a fair length\n" * 6000 + last_row + "\n"
    assert len(text) > delimited.LARGE
    return text


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("1,2,w", (1, 2.0, "w")),
        ("007,2,w", ("007", 2.0, "w")),
        ('"007",2,w', ("007", 2.0, "w")),
        ("110101199003070011,2,w", ("110101199003070011", 2.0, "w")),
        ("1.5,NA,?", (1.5, None, None)),
        ("1,nan,'=x", (1, None, "=x")),
        ('1,"1,200.5", "w"', (1, 1200.5, "w")),
        ('1,2,5" disk', (1, 2.0, '5" disk')),
        ("72000,1500,\n\n,,", (72000, 1500.0, None)),
        ("1,2,青绿", (1, 2.0, "青绿")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_the_last_row_of_a_large_file_counts(desk, row, values, encoding):
    table = desk.load(large(row, title='"Two\nlines"\n\n').encode(encoding))
    assert table.frame.shape == table.cells.shape == (6001, 3)
    assert table.frame.row(-1) == values
    assert table.cells.row(0) == ("12", "0.25", "some text of a fair length")


@pytest.mark.parametrize(
    ("row", "said"), [("1,12 kg,w", "B6002"), ("1,inf,w", "B6002"), ("1,2,w,4", "D6002")]
)
def test_errors_in_a_large_file_name_the_cell(desk, row, said):
    assert said in desk.error(large(row))


@pytest.mark.parametrize("row", [("007", 1), (1, "007"), (1, "110101199003070011"), (0, -5)])
def test_codes_at_the_end_of_a_large_file_of_whole_numbers(desk, row):
    text = "a,b\n" + "123456789,123456789\n" * 11_000 + ",".join(map(str, row))
    assert desk.load(text).frame.row(-1) == row


def test_categories_in_a_large_file_keep_their_digits(desk):
    assert desk.columns(large("1,2.50,w"), categorical="x")["x"][-1] == "2.50"


CELLS = [
    "1",
    "-2",
    "007",
    "1.5",
    "1.250",
    '"1,5"',
    "1e3",
    "",
    " ",
    "NA",
    "x",
    " y",
    '"a\nb"',
    "'=z",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n"]),
)
def test_large_and_small_files_follow_the_same_rules(desk, rows, end):
    text = end.join(["Title", "", "a,b,c", *["3,0.5,w"] * 110, *map(",".join, rows)])

    def outcome():
        try:
            frame = desk.load(text).frame
        except ChalkError as error:
            return str(error)
        return frame.schema, frame.rows()

    small = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE", 500)
        assert outcome() == small


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('ab10.,,;-"%/: \t\n\n\r=合计', max_size=40) | st.binary(max_size=40))
def test_any_content_gives_a_table_or_a_message(desk, content):
    try:
        assert desk.load(content).frame.height
    except ChalkError as error:
        assert error.to_text("zh")


def test_a_quoted_number_far_down_a_large_file_of_numbers(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "1.5,2.5\n" * 40_000 + '"3.5","1,234.5"\n')
    assert read_table(tmp_path / "t.csv").row(-1) == (3.5, 1234.5)
