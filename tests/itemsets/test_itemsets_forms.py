"""The same baskets, however they are kept, give the same sets."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import xlsxwriter

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError

LINES = "tea milk|milk jam|tea|milk tea rye|jam|rye tea milk jam|jam rye|milk|tea rye|rye"
BASKETS = [line.split() for line in LINES.split("|")]
ITEMS = ["jam", "milk", "rye", "tea"]
EXPECTED = ck.frequent_itemsets(BASKETS, 2).rows()
PAIRS = [(f"A{at}", item) for at, basket in enumerate(BASKETS) for item in basket]
TICKS = {item: [item in basket for basket in BASKETS] for item in ITEMS}
IDS = list(range(10))


def joined(sign):
    return [sign.join(basket) for basket in BASKETS]


def long(*names):
    return pl.DataFrame(PAIRS, list(names), orient="row")


IN_MEMORY = {
    "sets": [set(basket) for basket in BASKETS],
    "arrays": [np.array(basket) for basket in BASKETS],
    "dict": dict(enumerate(BASKETS)),
    "untidy": [[" Tea", "milk ", "milk", None, "", np.nan], *BASKETS[1:]],
    "columns": long("order", "item").to_dict(as_series=False),
    "columns of ticks": TICKS,
    "quantities": [dict.fromkeys(basket, 2) for basket in BASKETS],
    "records": long("order", "item").to_dicts(),
    "lines": joined(", "),
    "series": pd.Series(BASKETS),
    "list column": pl.DataFrame({"n": IDS, "bought": BASKETS}),
    "pandas list column": pd.DataFrame({"id": IDS, "bought": BASKETS}),
    "padded": pd.DataFrame([[*basket, None, None, None][:4] for basket in BASKETS]),
    "spaces": pl.DataFrame({"tid": IDS, "items": joined(" ")}),
    "chinese": pl.DataFrame({"订单号": IDS, "金额": IDS, "购买商品": joined("、")}),
    "printed lists": pl.DataFrame({"x": list(map(str, BASKETS))}),
    "long": long("order_id", "what"),
    "long, shuffled": long("InvoiceNo", "Description").sample(fraction=1, shuffle=True, seed=1),
    "long, wide": long("订单编号", "商品名称").with_columns(商品编号=1, 会员号=2, 数量=3),
    "booleans": pd.DataFrame(TICKS),
    "ones": pl.DataFrame({"id": IDS, **TICKS}).cast(pl.Int64),
    "ticks": pl.DataFrame({k: ["√" if x else None for x in v] for k, v in TICKS.items()}),
}


@pytest.mark.parametrize("name", IN_MEMORY)
def test_in_memory(name):
    assert ck.frequent_itemsets(IN_MEMORY[name], 2).rows() == EXPECTED


def test_accents_are_one_item_however_they_are_encoded():
    assert ck.frequent_itemsets([["caf\xe9"], ["cafe\u0301"]], 2)["count"].to_list() == [2]


def test_matrices_of_ticks():
    matrix = np.array(list(TICKS.values()), int).T
    for given in (matrix, matrix.tolist(), scipy.sparse.csr_array(matrix)):
        assert ck.frequent_itemsets(given, 2)["count"].to_list() == [row[2] for row in EXPECTED]


FILES = {
    "commas": joined(","),
    "spaces": joined("  "),
    "semicolons": joined("; "),
    "tabs": joined("\t"),
    "chinese marks": [*joined("、")[:5], *joined("，")[5:]],
    "padded": [",".join([*basket, "", "", ""][:4]) for basket in BASKETS],
    "headed": ["Shop export", "", "Item 1,Item 2,Item 3,Item 4", *joined(","), ""],
    "numbered columns among others": [
        "item2,item1,note,item4,item3",
        *("{1},{0},paid,{3},{2}".format(*basket, "", "", "") for basket in BASKETS),
    ],
    "one column": ["items", *(f'"{line}"' for line in joined(","))],
    "labelled": [f"T{at}00,{line}" for at, line in enumerate(joined(","))],
    "labelled and joined": [f"{at},{line}" for at, line in enumerate(joined("、"))],
    "colons": [f"T{at}: {{{line}}}" for at, line in enumerate(joined(", "))],
    "spaced labels": ["TID items", *(f"T{at} {line}" for at, line in enumerate(joined(" ")))],
    "column of spaces": ["tid,items", *(f"T{at},{line}" for at, line in enumerate(joined(" ")))],
    "unquoted": ["tid,items", *(f"T{at},{line}" for at, line in enumerate(joined(",")))],
    "with other columns": ["day,items,paid", *(f"Mon,{line},2.5" for line in joined(";"))],
    "long": ["order,item", *map(",".join, PAIRS)],
    "long with no header": [f"{order[1:]},{item}" for order, item in PAIRS],
    "ones": [",".join(ITEMS), *(",".join(str(int(i in b)) for i in ITEMS) for b in BASKETS)],
}


@pytest.mark.parametrize("name", FILES)
def test_files(name, tmp_path):
    (path := tmp_path / "baskets.csv").write_bytes("\r\n".join(FILES[name]).encode("utf-8-sig"))
    assert ck.frequent_itemsets(path, 2).rows() == EXPECTED


def test_the_items_of_a_survey_are_columns_of_a_table():
    answers = {"item1": ["agree", "unsure"] * 5, "item2": ["agree"] * 10, "sex": ["f", "m"] * 5}
    assert ["item2 = agree"] in ck.frequent_itemsets(pl.DataFrame(answers), 2)["itemset"].to_list()


def test_codes_that_are_mostly_numbers(tmp_path):
    orders = [*range(5000, 5060), "C5060"]
    lines = [f"{order},{item},2.5" for order in orders for item in (71, 72)]
    (path := tmp_path / "sales.csv").write_text("\n".join(["InvoiceNo,StockCode,Price", *lines]))
    assert ck.frequent_itemsets(path, 1.0).row(-1) == ([71, 72], 2, 61, 1.0)


def test_a_workbook_with_a_basket_to_a_row(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "baskets.xlsx") as book:
        sheet = book.add_worksheet()
        for at, basket in enumerate(BASKETS):
            sheet.write_row(at, 0, basket)
    assert ck.frequent_itemsets(path, 2).rows() == EXPECTED


def test_an_ordinary_table_is_binned_with_true_labels():
    ages = [20, 21, 22, 30, 31, 32, 40, 41, 42, None]
    table = pl.DataFrame({"id": IDS, "age": ages, "pet": ["cat"] * 3 + ["dog"] * 6 + ["Cat"]})
    found = ck.frequent_itemsets(table, 3)
    assert {" & ".join(items): count for items, count in found["itemset", "count"].rows()} == {
        **{"age ≤ 22": 3, "22 < age ≤ 32": 3, "age > 32": 3, "pet = cat": 4, "pet = dog": 6},
        **{"age ≤ 22 & pet = cat": 3, "22 < age ≤ 32 & pet = dog": 3, "age > 32 & pet = dog": 3},
    }
    assert "Columns not used: id" in found.summary().to_text("en")


@pytest.mark.parametrize("name", ["golf", "planets", "watermelon_2.0"])
def test_a_table_in_a_file_is_not_taken_for_baskets(name, tmp_path):
    ck.datasets.load(name, "zh").write_csv(path := tmp_path / "table.csv")
    assert "form “table”" in ck.frequent_itemsets(path, 0.3).summary().to_text("en")


@pytest.mark.parametrize(
    ("table", "words", "settled"),
    [
        (long("who", "what"), "two ways", {"form": "long"}),
        (long("who", "item").with_columns(day=1), None, {"basket": ["who", "day"]}),
        (long("order", "a").with_columns(b=1), None, {"basket": "order", "item": "a"}),
        (long("order", "item").with_columns(invoice=1), "order, invoice", {"basket": "order"}),
        (long("order", "item").with_columns(product=1), "item, product", {"item": "item"}),
    ],
)
def test_doubt_is_a_question_that_a_keyword_settles(table, words, settled):
    if words:
        with pytest.raises(ChalkError, match=words):
            ck.frequent_itemsets(table, 2)
    assert ck.frequent_itemsets(table, 2, **settled).rows() == EXPECTED


@pytest.mark.parametrize("given", [[], [[], []], [[None]], None, 5, [1, 2], [["a"], "b"]])
def test_what_is_no_baskets_is_refused(given):
    with pytest.raises(ChalkError, match="list of baskets"):
        ck.frequent_itemsets(given, 1)


def test_the_command(tmp_path, capsys):
    out, report = tmp_path / "rules.csv", tmp_path / "report.html"
    line = ["associate", "allelectronics", "--min-confidence", "70%", "--json", "--lang", "zh"]
    assert main([*line, "--out", str(out), "--report", str(report)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["min_count"], found["n_itemsets"], len(found["rules"])) == (2, 13, 6)
    assert ck.read_table(out).row(0)[:3] == ("商品5", "商品1, 商品2", 2)
    assert report.read_text("utf-8").count("<svg") == 3


def test_the_command_on_two_equal_baskets(tmp_path, capsys):
    (path := tmp_path / "twins.txt").write_text((",".join(f"g{i}" for i in range(30)) + "\n") * 2)
    assert main(["associate", str(path)]) == 2
    assert "--closed" in capsys.readouterr().err
    assert main(["associate", str(path), "--closed", "--json"]) == 0
    assert [each["size"] for each in json.loads(capsys.readouterr().out)["itemsets"]] == [30]
    assert main(["associate", str(path), "--closed", "--min-lift", "2"]) == 2


def test_a_classroom_table_never_imports_the_compiler():
    code = "import sys, chalklearn as ck; ck.association_rules(ck.datasets.load('loan')).explain()"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numba' not in sys.modules"], check=True)
