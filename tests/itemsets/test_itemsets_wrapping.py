"""Labels and brackets never become part of an item, wherever a line was cut into cells."""

import pytest
import xlsxwriter

import chalklearn as ck

LINES = "tea milk|milk jam|tea|milk tea rye|jam|rye tea milk jam|jam rye|milk|tea rye|rye"
BASKETS = [line.split() for line in LINES.split("|")]
SHAPES = [
    "T{n}: {{{commas}}}",
    "T{n}: {{{commas}}},,",
    "T{n}: {commas}",
    "T{n}：{commas}",
    "T{n}: {spaces}",
    "T{n},{{{commas}}}",
    "T{n} {{{commas}}}",
    "T{n},{python}",
    "T{n} {commas}",
    "T{n} {spaces}",
    "Till {n},({commas})",
    "{{{commas}}}",
    "{python}",
    "（{chinese})",
    "{n}. {commas}",
    "({n}) {commas}",
    "{n} {spaces}",
    "{n}、{chinese}",
    "T{n}\u3000{chinese}",
    "T{n}00 {commas}",
    "T{n} - {commas}",
    "T{n} = {commas}",
    "T{n} = {{{commas}}}",
    "Basket {n}: {commas}",
    "Customer {n} {commas}",
    "- {commas}",
    "•{chinese}",
    "<{commas}>",
    "{commas}.",
    "{chinese}。",
    "T{n}: {commas};",
]


def sets(source, **options):
    found = ck.frequent_itemsets(source, min_support=1, **options)
    return {frozenset(row["itemset"]): row["support"] for row in found.rows(named=True)}


def typed(shape, baskets=BASKETS):
    marks = {"commas": ", ", "spaces": " ", "chinese": "、"}
    return [
        shape.format(n=n, python=basket, **{name: m.join(basket) for name, m in marks.items()})
        for n, basket in enumerate(baskets, 1)
    ]


@pytest.fixture(params=["text", "cut at commas", "one cell"])
def saved(request, tmp_path):
    def saved(lines):
        if request.param == "text":
            (path := tmp_path / "baskets.csv").write_text("\n".join(lines), encoding="utf-8")
            return path
        with xlsxwriter.Workbook(path := tmp_path / "baskets.xlsx") as book:
            sheet = book.add_worksheet()
            for row, line in enumerate(lines):
                for column, cell in enumerate(
                    line.split(",") if "cut" in request.param else [line]
                ):
                    sheet.write_string(row, column, cell)
        return path

    return saved


@pytest.mark.parametrize("above", [[], ["TID,Items"], ["March sales", "", "TID: Items"]])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_baskets_are_those_that_were_typed(saved, shape, above):
    assert sets(saved([*above, *typed(shape)])) == sets(BASKETS)


@pytest.mark.parametrize("shape", ["{{{commas}}}", "T{n}: {commas}", "{n}. {commas}"])
def test_an_empty_basket_counts(saved, shape):
    baskets = [*BASKETS, [], ["tea"]]
    assert sets(saved(typed(shape, baskets))) == sets(baskets)


@pytest.mark.parametrize("shape", ["{{{commas}}}", "T{n}: {commas}"])
def test_a_line_that_was_left_bare_is_a_basket(saved, shape):
    assert sets(saved([*typed(shape), "tea, jam"])) == sets([*BASKETS, ["tea", "jam"]])


@pytest.mark.parametrize("saved", ["text", "cut at commas"], indirect=True)
def test_a_ruled_line_is_no_basket(saved):
    assert sets(saved(["Corner Shop", "======", *typed("{commas}"), "------"])) == sets(BASKETS)


def test_a_markdown_table(tmp_path):
    lines = ["| TID | Items |", "|---|---|", *typed("| T{n} | {commas} |")]
    (path := tmp_path / "baskets.txt").write_text("\n".join(lines), encoding="utf-8")
    assert sets(path) == sets(BASKETS)


def test_any_line_above_lists_is_no_basket(saved):
    assert sets(saved(["Who,Bought", *typed("T{n},{{{commas}}}")])) == sets(BASKETS)


@pytest.mark.parametrize("item", ["{} (1 kg)", "({})", "2 {}", "fresh: {}"])
def test_items_keep_their_own_signs(saved, item):
    baskets = [[item.format(name) for name in basket] for basket in BASKETS]
    assert sets(saved([",".join(basket) for basket in baskets])) == sets(baskets)


@pytest.mark.parametrize("lines", [["I1 I4", "I2 I5", "I3 I4 I5"], ["1 4", "2 5", "3 4 5"]])
def test_first_items_that_count_up_are_items(saved, lines):
    assert len(sets(saved(lines))) == len(sets(map(str.split, lines)))


@pytest.mark.parametrize("saved", ["text", "cut at commas"], indirect=True)
@pytest.mark.parametrize("name", ["{}. Li", "Q{}: done", "2026-03-01T1{}:30", "13/3/2026 {}:30"])
def test_a_table_whose_first_column_counts_up_is_a_table(saved, name):
    rows = [f"{name.format(n)},{'ab'[n % 2]},{'uv'[n > 4] if n else ''}" for n in range(9)]
    path = saved(["who,team,room", *rows])
    assert sets(path) == sets(path, form="table")


@pytest.mark.parametrize("saved", ["text", "cut at commas"], indirect=True)
@pytest.mark.parametrize("above", [["March sales"], ["三月购物篮记录", ""]])
def test_a_title_above_orders_that_have_no_header(saved, above):
    rows = [f"{n},{item}" for n, basket in enumerate(BASKETS, 1001) for item in basket]
    assert sets(saved([*above, *rows])) == sets(BASKETS)
