"""Exported SQL, run by a real database, predicts what the model predicts."""

import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sqlalchemy as sa
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError
from chalklearn.workflow.sql import inputs, trees
from chalklearn.workflow.sql.exporting import to_sql

SHOP, PRICE, DAY, TABLE = '店铺 "a\'b`c"', "price 5% \\ :x ?", "日期", '新 "订单" 100%'
SHOPS = ["O'Neil", 'say "hi"', "back\\slash\\", "50%s", "青绿😀", "AA", "Aa", "aa", "café", "a\nb"]
RESPELLED = [
    "o'neil",
    "O'NEIL",
    " 青绿😀\u3000",
    "aA",
    "CAFÉ",
    "cafe\u0301",
    "cafe",
    "new",
    "",
    "?",
]
LABELS = np.array(["好'瓜", "50% \\", '"; DROP TABLE data; --'])


def orders(rows, seed, shops=SHOPS, gaps=0.12):
    random = np.random.default_rng(seed)
    shop, price = random.integers(len(shops), size=rows), random.normal(50, 20, rows).round(2)
    day, member = random.integers(400, size=rows), random.random(rows) < 0.5
    year, second = random.integers(2015, 2026, rows), random.integers(10**12, size=rows)
    amount = shop % 3 * 20 + price + day / 9 + member * 25 + (year - 2020) ** 2 + second / 3e10
    frame = pl.DataFrame(
        {
            SHOP: [shops[k] for k in shop],
            PRICE: price,
            DAY: [date(2024, 1, 1) + timedelta(int(d)) for d in day],
            "member": member,
            "select": year,
            "at": [datetime(2025, 1, 1) + timedelta(microseconds=int(s)) for s in second],
        }
    )
    holed = [c.scatter(np.flatnonzero(random.random(rows) < gaps), None) for c in frame]
    return pl.DataFrame(holed), amount + random.normal(0, 3, rows)


def run(database, model, frame, table="data", **types):
    database.put(frame.with_columns(n=pl.int_range(frame.height)), table, **types)
    rows = database.run(to_sql(model, database.system, table))
    assert {len(row) for row in rows} == {frame.width + 2}
    return [row[-1] for row in sorted(rows, key=lambda row: row[-2])]


def assert_same(found, expected):
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(np.array(found, float), expected, rtol=1e-9, atol=1e-9)
    else:
        assert found == expected.tolist()


CLASSIFIERS = [ck.ID3Classifier(), ck.C45Classifier(), ck.CARTClassifier(), ck.RuleClassifier()]
CLASSIFIERS += [ck.LogisticRegression(C=1.0)]
REGRESSORS = [ck.CARTRegressor(), ck.LinearRegression(degree=3), ck.BayesianRegressor()]
REGRESSORS += [ck.LinearRegression(fit_intercept=False)]


@pytest.mark.parametrize("model", CLASSIFIERS + REGRESSORS, ids=repr)
@pytest.mark.parametrize("gaps", [0, 0.12])
def test_the_database_predicts_what_the_model_does(database, model, gaps):
    X, y = orders(150, 0, gaps=gaps)
    if model in CLASSIFIERS:
        y = LABELS[np.digitize(y, np.quantile(y, [0.35, 0.7]))]
    model.fit(X, pl.Series("好'的\"", y))
    new = pl.concat([X, orders(150, 1, SHOPS + RESPELLED, 0.25)[0], X.clear(1)])
    expected = model.predict(new)
    assert len(set(expected)) >= 3
    assert_same(run(database, model, new, TABLE), expected)


@pytest.mark.parametrize("prefer", ["a", "b"])
def test_a_tie_of_shares_goes_to_the_preferred_class(database, prefer):
    X = pl.DataFrame({"x": ["p"] * 3 + ["q"] * 3})
    model = ck.ID3Classifier(prefer=[prefer]).fit(X, list("aaabbb"))
    assert run(database, model, pl.DataFrame({"x": [None, "r", "q"]})) == [prefer, prefer, "b"]


def test_a_tie_of_scores_goes_to_the_first_declared_class(database):
    y = pl.Series(list("aabb"), dtype=pl.Enum(["b", "a"]))
    model = ck.LogisticRegression(C=1.0, fit_intercept=False)
    model.fit(pl.DataFrame({"x": [-2.0, -1.0, 1.0, 2.0]}), y)
    assert run(database, model, pl.DataFrame({"x": [-1.0, 0.0, None]})) == ["a", "b", "b"]


def test_codes_match_however_they_are_stored(database):
    X = pl.DataFrame({"x": ["0", "1", "10", "0.5", "1.1"]})
    model = ck.CARTRegressor(categorical=["x"]).fit(X, [1, 2, 3, 4, 5])
    texts = pl.DataFrame({"x": ["1", "10.00", "1.", "100", "TRUE", "false", "0.5", "1.10", "0.0"]})
    assert_same(run(database, model, texts), model.predict(texts))
    numbers = pl.DataFrame({"x": [1.0, 10.0, 0.0, 0.5, 1.1]})
    for stored in (sa.Double(), sa.Numeric(10, 2)):
        assert run(database, model, numbers, x=stored) == [2, 3, 1, 4, 5]
    assert run(database, model, pl.DataFrame({"x": [True, False]})) == [2, 1]


def test_ordered_categories_and_classes_that_are_not_text(database):
    sizes = pd.Categorical(["small", "medium", "large"] * 4, ["small", "medium", "large"], True)
    X, new = pd.DataFrame({"size": sizes}), pl.DataFrame({"size": ["LARGE", "small", "x", None]})
    for model, y in [
        (ck.CARTClassifier(), [True, True, False]),
        (ck.C45Classifier(), [-1, -1, 7]),
        (ck.LinearRegression(), [1.0, 2.0, 4.0]),
    ]:
        assert_same(run(database, model.fit(X, y * 4), new), model.predict(new))


def test_thresholds_keep_their_last_bit(database):
    x = np.sort(np.random.default_rng(0).normal(size=60) * np.logspace(-200, 200, 60))
    model = ck.CARTClassifier().fit(pl.DataFrame({"x": x}), np.arange(60) % 2)
    cuts = model.tree_.threshold[~model.tree_.is_leaf]
    new = pl.DataFrame({"x": [*cuts, *np.nextafter(cuts, np.inf)]})
    assert_same(run(database, model, new), model.predict(new))


def test_a_short_float_is_the_number_that_the_reader_gets(postgres):
    X = pl.DataFrame({"x": [0.1] * 4 + [0.2] * 4})
    model = ck.C45Classifier().fit(X, list("aaaabbbb"))
    new = pl.DataFrame({"x": [0.1, 0.2, np.nan]})
    assert run(postgres, model, new, x=sa.REAL()) == ["a", "b", "a"]


def test_times_with_a_zone(postgres, sqlite):
    X = pl.DataFrame({"at": [datetime(2026, 1, 1, hour) for hour in range(4)]})
    model = ck.LinearRegression().fit(X, [0.0, 1.0, 2.0, 3.0])
    for database in (postgres, sqlite):
        moment = "INSERT INTO data VALUES ('2026-01-01 10:00:00.000900+08:00')"
        database.run("CREATE TABLE data (at timestamptz)", moment)
        assert database.run(to_sql(model, database.system))[0][-1] == pytest.approx(2, abs=1e-9)


def test_numbers_as_text_and_declared_gaps(database, tmp_path):
    lines = ["x,k,y", *(f"{x},{k},{2 * x + 5 * (k == 'u')}" for x in range(5) for k in "uv")]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    fit = ["fit", f"{tmp_path}/t.csv", "--target=y", "--model=linear", "--no-holdout"]
    assert main([*fit, "--missing=-999,V", "--save", f"{tmp_path}/m.chalk"]) == 0
    new = pl.DataFrame({"x": [" 3 ", "1e1", "-999.0", "NA", "", "1,5", "2 kg"], "k": "u"})
    found = run(database, ck.load(tmp_path / "m.chalk"), new)
    assert found[:5] == pytest.approx([11, 25, 9, 9, 9])
    assert found[5:] == [None, None]


@pytest.mark.parametrize("model", [ck.ID3Classifier(), ck.CARTClassifier()], ids=repr)
def test_a_deep_tree(database, model, compiled):
    model.fit(pl.DataFrame({"x": np.arange(1100)}), np.arange(1100) % 2)
    assert model.get_depth() > 1000
    new = pl.DataFrame({"x": [0, 1, 700, 701, 1098, 1099, None]})
    assert_same(run(database, model, new), model.predict(new))


def test_postgresql_does_not_compile_the_model(postgres):
    """Its estimate of the cost decides that, and compiling a tree takes minutes."""
    X, y = orders(300, 0)
    postgres.put(X)
    costs = []
    for depth in (5, None):
        sql = to_sql(ck.CARTRegressor(max_depth=depth).fit(X, y), "postgresql")
        plan = postgres.run(f"EXPLAIN (FORMAT JSON) {sql}")[0][0][0]["Plan"]
        costs.append((len(sql), plan["Total Cost"]))
    assert costs[1][0] > 2 * costs[0][0]
    assert costs[1][1] < 1.2 * costs[0][1]


def test_a_bushy_tree(database, compiled):
    """Every test halves the leaves, which nests the most."""
    X = pl.DataFrame({f"b{k}": np.arange(2**11) >> k & 1 for k in range(11)})
    model = ck.CARTRegressor().fit(X, np.arange(2**11))
    assert model.get_depth() == 11
    assert run(database, model, X[::41]) == list(range(0, 2**11, 41))


def test_many_terms_and_classes(database):
    X = np.random.default_rng(0).normal(size=(1300, 48))
    frame = pl.DataFrame(X, [f"x{j}" for j in range(48)])
    model = ck.LinearRegression(degree=2).fit(X, X[:, 0] * X[:, 1] + X[:, 2] ** 3)
    assert_same(run(database, model, frame[:3]), model.predict(X[:3]))
    model = ck.ID3Classifier().fit(pl.DataFrame({"x": range(140)}), np.arange(140))
    new = pl.DataFrame({"x": [3, None]})
    assert_same(run(database, model, new), model.predict(new))


def test_a_model_that_reads_no_column(database):
    X = pl.DataFrame({"x": [1, 1, 1], "blank": pl.Series([None] * 3, dtype=pl.String)})
    for model in (ck.CARTClassifier(), ck.RuleClassifier(), ck.LinearRegression()):
        assert_same(run(database, model.fit(X, [1, 1, 4]), X), model.predict(X))


def test_a_lacking_column_is_an_error_and_not_a_constant(database):
    model = ck.CARTClassifier().fit(pl.DataFrame({"k": ["k", "m"]}), ["a", "b"])
    with pytest.raises(sa.exc.DBAPIError, match="olumn"):
        run(database, model, pl.DataFrame({"other": ["k"]}))


TEXT = st.text("aAbÉé好'\"`\\%_;-.01 \n", max_size=4)
NUMBER = st.integers(-3, 3).map(float) | st.floats(-1e6, 1e6).map(lambda x: round(x, 9))


@settings(max_examples=40)
@given(st.data(), st.sampled_from(CLASSIFIERS + REGRESSORS[::2]), TEXT)
def test_any_table(data, model, name):
    words = data.draw(st.lists(TEXT, min_size=2, max_size=4))
    word = st.sampled_from([*words, *map(str.upper, words)]) | st.none()
    X, new = (
        data.draw(st.lists(st.tuples(kind, NUMBER | st.none()), min_size=6, max_size=14))
        for kind in (word, word | TEXT)
    )
    X, new = [("ab", 0.0), ("b", 1.0), *X], X + new
    schema = {f"k{name}": pl.String, "x": pl.Float64}
    y = [0, 1, *(data.draw(st.integers(0, 2)) for _ in X[2:])]
    model.set_params(categorical=[0]).fit(pl.DataFrame(X, schema, orient="row"), y)
    with closing(sqlite3.connect(":memory:")) as connection:
        column = ("k" + name).replace("`", "``")
        connection.execute(f"CREATE TABLE data (`{column}` TEXT, x REAL)")
        connection.executemany("INSERT INTO data VALUES (?, ?)", new)
        found = np.array([row[-1] for row in connection.execute(to_sql(model))])
    model.set_params(categorical=None)
    frame = pl.DataFrame(new, schema, orient="row")
    clear = np.ones(len(new), bool)
    if isinstance(model, ck.LogisticRegression):  # rounding decides between scores this close
        clear = np.diff(np.sort(model.predict_proba(frame)))[:, -1] > 1e-9
    np.testing.assert_allclose(found[clear], model.predict(frame)[clear], rtol=1e-7, atol=1e-6)


def test_mysql_text_is_one_statement_with_the_values_intact():
    X, y = orders(60, 0)
    model = ck.CARTClassifier().fit(X, LABELS[np.digitize(y, [120, 150])])
    (tree,) = sqlglot.parse(to_sql(model, "mysql", "sales.a`b"), "mysql")
    plain = {node.this for node in tree.find_all(sqlglot.exp.Literal)}
    coded = {bytes.fromhex(node.this).decode() for node in tree.find_all(sqlglot.exp.HexString)}
    assert plain | coded >= {*SHOPS, *LABELS}
    assert not any("\\" in text for text in plain)
    assert [part.name for part in tree.find(sqlglot.exp.Table).parts] == ["sales", "a`b"]


def test_refusals(monkeypatch):
    X, y = pl.DataFrame({"x": [1, 2, 3, 4]}), list("abab")
    tree = ck.CARTClassifier().fit(X, y)
    with pytest.raises(ChalkError, match="NaiveBayes cannot be written as SQL"):
        to_sql(ck.NaiveBayes().fit(X, y))
    with pytest.raises(ValueError, match="not fitted"):
        to_sql(ck.CARTClassifier())
    with pytest.raises(ChalkError, match="oracle"):
        to_sql(tree, "oracle")
    with pytest.raises(ChalkError, match="name of a table"):
        to_sql(tree, table="")
    with pytest.raises(ChalkError, match="cannot hold"):
        to_sql(tree, table="a\0b")
    monkeypatch.setattr(inputs, "MOST_CHARACTERS", 100)
    with pytest.raises(ChalkError, match="longer than 100"):
        to_sql(tree)
    monkeypatch.setattr(trees, "MOST_LEAVES", 3)
    with pytest.raises(ChalkError, match="4 leaves"):
        to_sql(tree)


def test_the_command_agrees_with_predict(database, tmp_path, capsys):
    X, y = orders(120, 2)
    amounts = pl.Series("y", [Decimal(f"{value:.2f}") for value in y])
    database.put(X.with_columns(amounts), "orders", y=sa.Numeric(10, 2))
    model, out = f"{tmp_path}/m.chalk", tmp_path / "m.sql"
    assert main(["fit", database.url, "--target=y", "--model=linear", "--save", model]) == 0
    export = ["export", model, "--dialect", database.system, "--table", "orders"]
    assert main(export) == 2
    assert main([*export, "--sql", "--out", model]) == 2
    assert main([*export, "--sql", "--out", str(out)]) == 0
    capsys.readouterr()
    assert main([*export, "--sql"]) == 0
    assert capsys.readouterr().out == out.read_text("utf-8")
    assert main(["predict", model, database.url, "--json"]) == 0
    expected = json.loads(capsys.readouterr().out)["predictions"]
    found = ck.read_table(database.url, query=out.read_text("utf-8"))
    assert found.columns == [*X.columns, "y", "predicted_y"]
    assert found["predicted_y"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize("keep_case", [False, True])
def test_a_typists_slips_are_the_usual_category(database, keep_case):
    X = pl.DataFrame({"x": ["New York", "A班(全日制)", "yes", "other", "other", "other"]})
    model = ck.ID3Classifier(keep_case=keep_case).fit(X, list("abcddd"))
    slips = ["New\tYork", "new\r\nyork", "NEW  YORK", "New\u3000York", "A班（全日制）"]
    new = pl.DataFrame({"x": [*slips, "ｙｅｓ", "Yes.", "yes。", "yes..", "NewYork"]})
    expected = list("dddddddddd" if keep_case else "aaaabcccdd")
    assert run(database, model, new) == model.predict(new).tolist() == expected
