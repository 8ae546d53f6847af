"""Splitting, screening and scoring."""

from itertools import groupby

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

import chalklearn as ck
from chalklearn.holdout import fold_rows, split_rows
from chalklearn.workflow.screening import giveaways, infer_task, is_identifier

strata = st.lists(st.integers(0, 4), min_size=2, max_size=200).map(np.array)


@given(strata, st.integers(0, 99))
def test_a_split_is_a_stratified_partition_that_teaches_every_class(classes, seed):
    parts = split_rows(classes, (6, 2, 2), seed)
    assert sorted(np.concatenate(parts)) == list(range(len(classes)))
    assert set(classes[parts[0]]) == set(classes)
    for part, share in zip(parts, (0.6, 0.2, 0.2), strict=True):
        counts = np.bincount(classes[part], minlength=5)
        assert np.abs(counts - share * np.bincount(classes, minlength=5)).max() <= 2


@given(strata, st.integers(2, 10))
def test_folds_hold_out_each_row_once(classes, count):
    folds = fold_rows(classes, count, 0)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(classes)))
    assert all(
        len(held) and sorted([*train, *held]) == list(range(len(classes))) for train, held in folds
    )


@pytest.mark.parametrize(
    "name",
    [
        "id",
        "ID",
        "No.",
        "index",
        "编号",
        "序号",
        "学号",
        "学籍号",
        "序 号",
        "S/N",
        "student_id",
        "PassengerId",
        "column_1",
        "Unnamed: 0",
    ],
)
def test_identifiers(name):
    assert is_identifier(pl.Series(name, range(1, 9)))
    assert not is_identifier(pl.Series(name, [1, 2, 3, 3]))
    assert not is_identifier(pl.Series(name, [0.5, 1.5, 2.5]))


@pytest.mark.parametrize(
    "name", ["x", "year", "acid", "valid", "price index", "piano", "年龄", "信号"]
)
def test_real_features(name):
    assert not is_identifier(pl.Series(name, range(1, 11)))


def test_text_that_does_not_repeat_is_an_identifier():
    names = [f"pupil {i}" for i in range(100)]
    assert is_identifier(pl.Series("who", [*names, None, "pupil 1"]))
    assert not is_identifier(pl.Series("who", names * 2))
    assert is_identifier(pl.Series("comment", [*names[:30], *[None] * 70]))
    assert not is_identifier(pl.Series("town", [*names[:15], *names[:10]]))


def test_names_that_some_people_share_do_not_spoil_the_tree():
    iris = ck.datasets.load("iris", lang="en")
    names = [f"pupil {i}" for i in np.random.default_rng(0).permutation(150) % 120]
    plain, named = (
        ck.fit_table(it, "species") for it in (iris, iris.with_columns(who=pl.Series(names)))
    )
    assert named.summary() == plain.summary() | {"identifiers": ["who"]}


@pytest.mark.parametrize(("heading", "typed"), [("工龄\n（年）", "工龄(年)"), ("姓  名", "姓名")])
def test_a_wrapped_or_padded_heading_is_found_as_it_reads(heading, typed):
    outcome = ck.fit_table({"x": [1, 2, 8, 9], heading: list("aabb")}, typed)
    assert outcome.summary()["target"] == heading


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([0, 1, 2] * 5, "classify"),
        ([0.5, 1.5, 0.5], "classify"),
        (["a", "b"], "classify"),
        (range(8), "regress"),
        ([0.5, 1.5, 2.5] * 5, "regress"),
        ([*range(20)] * 5, "regress"),
    ],
)
def test_tasks(values, task):
    assert infer_task(pl.Series(values)) == task


def gives_away(column, target, task):
    return giveaways(column.to_frame("x"), target, task) == ["x"]


@given(st.lists(st.tuples(st.none() | st.integers(0, 3), st.sampled_from("abc")), min_size=2))
def test_give_aways_are_what_a_look_at_every_pair_of_rows_finds(rows):
    x, y = pl.Series([r[0] for r in rows], dtype=pl.Int64), pl.Series([r[1] for r in rows])
    is_settled = all(s == t for a, s in rows for b, t in rows if a == b)
    few = 2 * x.n_unique() <= len(rows)
    assert gives_away(x.cast(pl.String), y, "classify") == (is_settled and few)
    runs = [
        t for t, _ in groupby(t for _, t in sorted((9 if a is None else a, t) for a, t in rows))
    ]
    is_apart = is_settled and 1 < len(runs) == y.n_unique() <= len(rows) / 2
    assert gives_away(x, y, "classify") == is_apart


def test_give_aways():
    y = pl.Series([0, 1] * 5000)
    assert gives_away(50 * y, y, "classify") and gives_away(y.cast(pl.String), y, "classify")
    assert gives_away(y.replace(0, None), y, "classify")
    assert not gives_away((50 * y).scatter(1, 0), y, "classify")
    price = pl.Series(np.arange(100.0))
    assert gives_away(1.1 * price, price, "regress") and not gives_away(price % 7, price, "regress")
    assert not gives_away(price * 0, price, "regress")


def noisy(rows=500):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, rows))
    return pl.DataFrame({"x": x, "z": z, "y": np.where(x + rng.normal(size=rows) > 0.5, "b", "a")})


def test_the_test_rows_are_scored_once_and_choose_nothing():
    table = noisy()
    outcome = ck.fit_table(table, "y")
    summary, test = outcome.summary(), outcome._parts.test
    assert [summary["rows"][part] for part in ("train", "validation", "test")] == [300, 100, 100]
    assert summary["parameters"]["pruning"] == "ccp" and summary["test"]["method"] == "holdout"
    truth, answers = table["y"].gather(test), outcome.model.predict(table[test])
    assert summary["test"]["accuracy"] == metrics.accuracy_score(truth, answers)
    assert summary["test"]["confusion"] == metrics.confusion_matrix(truth, answers).tolist()
    assert summary["test"]["baseline"]["accuracy"] == (truth == "a").mean()
    assert "On the validation rows the error is least" in outcome.report().to_text("en")

    spoiled = table.with_columns(table["x"].clone().scatter(test, 99.0))
    assert ck.fit_table(spoiled, "y").model.tree_.same_as(outcome.model.tree_)


def test_regression_is_scored_beside_the_mean():
    table = noisy().drop("y").with_columns(z=pl.col("x") * 3 + pl.col("z"))
    outcome = ck.fit_table(table.to_dict(), "z", split=(8, 2))
    test, train = outcome._parts.test, outcome._parts.train
    truth, scores = table["z"].gather(test).to_numpy(), outcome.summary()["test"]
    misses = truth - outcome.model.predict(table[test])
    assert scores["rmse"] == approx(np.sqrt(np.mean(misses**2)))
    assert scores["baseline"]["mae"] == approx(
        np.abs(truth - table["z"].gather(train).mean()).mean()
    )
    assert outcome.report().find("score.residuals").layers[0].y == approx(misses)


@pytest.mark.parametrize(("rows", "options"), [(49, {}), (120, {"holdout": False})])
def test_learning_from_every_row_is_scored_by_cross_validation(rows, options):
    outcome = ck.fit_table(noisy(rows), "y", model="id3", **options)
    summary = outcome.summary()
    assert summary["rows"]["train"] == rows and summary["test"]["method"] == "cross_validation"
    assert summary["test"]["accuracy"] < 0.9 < summary["train"]["accuracy"]
    assert "-fold cross-validation the accuracy" in outcome.report().to_text("en")


@pytest.mark.parametrize("rows", [6, 60])
@pytest.mark.parametrize("pruning", [None, "rep", "pre", "ccp"])
def test_a_class_with_one_row(rows, pruning):
    for y in (["rare"] + ["a"] * (rows - 1), ["rare"] + ["a", "b"] * (rows // 2 - 1) + ["a"]):
        parameters = {"pruning": pruning, "prefer": ["rare"]}
        outcome = ck.fit_table({"x": range(rows), "y": y}, "y", parameters=parameters)
        assert "rare" in outcome.model.classes_
        assert "rare" in outcome.report().to_text("en")


def test_rows_are_named_as_in_the_users_table():
    table = {"x": [1, 2, 3, 4, 5], "y": ["a", None, "a", "b", "b"]}
    assert "D = {1, 3, 4, 5}" in ck.fit_table(table, "y").report().to_text("en")


@pytest.mark.parametrize("rows", [10, 30])
def test_the_baseline_of_a_balanced_table_is_one_half(rows):
    outcome = ck.fit_table({"x": range(rows), "y": ["a", "b"] * (rows // 2)}, "y")
    assert outcome.summary()["test"]["baseline"]["accuracy"] == 0.5
    assert "no better than the baseline" in outcome.report().to_text("en")


@pytest.mark.parametrize("options", [{}, {"split": (8, 2)}])
def test_the_rows_said_to_be_learned_are_those_at_the_root(options):
    outcome = ck.fit_table(noisy(40), "y", parameters={"pruning": "rep"}, **options)
    rows = outcome.summary()["rows"]
    assert rows["train"] == outcome.model.tree_.nodes.weight[0] == 3 * rows["validation"]
    assert "learned whole" not in outcome.report().to_text("en")


@pytest.mark.parametrize("seed", range(4))
def test_a_columns_kind_does_not_depend_on_the_split(seed):
    table = {"grade": [*"123456789"] * 10 + ["A", "B", "C"], "y": [0, 1, 1] * 31}
    assert ck.fit_table(table, "y", seed=seed).model.heading_.schema.columns[0].categories


@pytest.mark.parametrize(("codes", "classes"), [((0.0, 1.0), [0, 1]), ((0.5, 1.0), ["0.5", "1"])])
def test_classes_that_are_stored_as_floats(codes, classes):
    table = {"x": range(13), "y": [codes[0]] * 6 + [codes[1]] * 6 + [float("nan")]}
    assert ck.fit_table(table, "y", task="classify").model.classes_.tolist() == classes


def test_a_formula_may_use_a_column_that_looks_like_an_identifier():
    table = {"index": [1, 2, 3, 4], "t": [1, 0, 0, 2], "y": [5, 4, 6, 14]}
    outcome = ck.fit_table(table, "y", model="curve", parameters={"formula": "a*index + b*t"})
    assert outcome.model.params_ == pytest.approx({"a": 2, "b": 3})
