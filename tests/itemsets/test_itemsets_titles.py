"""A line above the baskets is never counted, nor a basket dropped, without a word."""

import json

import pytest
import xlsxwriter

from chalklearn.cli import main

LINES = "tea milk|milk jam|tea|milk tea rye|jam|rye tea milk jam|jam rye|milk|tea rye|rye"
BASKETS = [line.split() for line in LINES.split("|")]
EVEN = [line.split() for line in ["tea milk jam", "milk jam rye", "rye tea jam"] * 3]
KINDS = {"csv": ",", "txt": " ", "tsv": "\t", "xlsx": None}
TITLES = [
    "Supermarket sales, March 2026",
    "三月购物篮记录",
    "Sales of tea and milk",
    "三月商品清单",
]


@pytest.fixture(params=KINDS)
def read(request, tmp_path, capsys):
    def read(rows, *options):
        path = tmp_path / f"baskets.{request.param}"
        if separator := KINDS[request.param]:
            path.write_text("\n".join(map(separator.join, rows)), encoding="utf-8")
        else:
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        line = ["associate", str(path), "--sets", "--min-support", "1", "--json", "--lang", "en"]
        assert main([*line, *options]) == 0
        out, err = capsys.readouterr()
        return (json.loads(out)["baskets"], json.loads(out)["itemsets"]), err

    return read


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize("baskets", [BASKETS, EVEN])
def test_a_title_changes_nothing(read, title, gap, baskets):
    found, said = read([[title], *gap, *baskets])
    assert read(baskets) == (found, "")
    assert "Line 1 was taken for a title" in said
    assert title in said


def test_any_lines_that_an_empty_row_sets_off_are_titles(read):
    found, said = read([[], ["Corner Shop"], ["Wuhan"], [], *BASKETS])
    assert found == read(BASKETS)[0]
    assert "Line 3 was taken for a title" in said


def test_a_title_that_sounds_like_a_header_does_not_hide_the_header(read):
    assert read([["March baskets"], ["items"], *BASKETS])[0] == read(BASKETS)[0]


@pytest.mark.parametrize("title", ["Corner Shop", "Our tea and milk this week"])
@pytest.mark.parametrize("baskets", [BASKETS, EVEN])
def test_a_doubtful_line_is_counted_and_the_notice_says_how_to_skip_it(read, title, baskets):
    rows = [[], [title], *baskets]
    (count, _), said = read(rows)
    assert count == len(baskets) + 1
    assert title in said
    assert "--header-row 2" in said
    assert read(rows, "--header-row", "2") == read(baskets)


def test_a_title_that_comes_again_is_doubted(read):
    assert "Line 1 was read as a basket" in read([["March sales"], *BASKETS] * 2)[1]


@pytest.mark.parametrize("above", [[], [["三月购物篮记录"]]])
@pytest.mark.parametrize("first", ["tea", "caviar", "数据线", "books"])
def test_a_basket_of_one_item_is_kept(read, above, first):
    baskets = [[first], *BASKETS, ["books", "tea"]]
    assert read([*above, *baskets])[0] == read(baskets[::-1])[0]


@pytest.mark.parametrize("rows", [[["books"]], [["caviar"], []], [["gift baskets"]]])
def test_a_basket_that_is_skipped_is_quoted_and_can_be_had_back(read, rows):
    assert f"skipped: “{rows[0][0]}”" in read([*rows, *BASKETS])[1]
    assert read([*rows, *BASKETS], "--header-row", "0")[0][0] == len(BASKETS) + 1


@pytest.mark.parametrize("read", ["csv", "xlsx"], indirect=True)
def test_a_title_above_a_long_table(read):
    pairs = [[f"A{at}", item] for at, basket in enumerate(BASKETS) for item in basket]
    assert read([[TITLES[0]], ["order", "item"], *pairs])[0] == read(BASKETS)[0]


@pytest.mark.parametrize("read", ["csv", "xlsx"], indirect=True)
def test_the_header_of_a_table_is_no_title(read):
    rows = [
        ["net sales", "stock", "demand"],
        [],
        *[["low", "high", "mid"], ["high", "mid", "low"]] * 3,
    ]
    (_, sets), _ = read(rows)
    assert ["net sales = low"] in [each["itemset"] for each in sets]
