"""A model merged from parts is the model of the whole table."""

import json

import numpy as np
import polars as pl
import pytest
from parts_support import Heard, flats, write_parts
from sklearn import linear_model
from working_support import check

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.progress import listening
from chalklearn.table.parts import table
from chalklearn.workflow.partitions import profiling
from chalklearn.workflow.partitions.learning import fit_parts
from chalklearn.workflow.partitions.summing import is_held_out
from chalklearn.workflow.screening import is_identifier

FRAME = flats()
FEATURES = ["area", "age", "listed", "town"]


@pytest.fixture(scope="module", params=["csv", "parquet"])
def folder(request, tmp_path_factory):
    return write_parts(FRAME, tmp_path_factory.mktemp("flats") / "parts", request.param)


@pytest.fixture(scope="module")
def parquet(tmp_path_factory):
    return write_parts(FRAME, tmp_path_factory.mktemp("flats") / "parts", "parquet")


@pytest.mark.parametrize(
    ("model", "whole"),
    [
        ("linear", ck.LinearRegression()),
        ("linear", ck.LinearRegression(degree=2, alpha=0.5)),
        ("linear", ck.LinearRegression(categorical=["age"], fit_intercept=False)),
        ("bayes", ck.BayesianRegressor(degree=2)),
    ],
)
def test_regression(folder, model, whole):
    known = FRAME.drop_nulls("price")
    whole.fit(known[FEATURES], known["price"])
    outcome = fit_parts(folder, "price", model=model, parameters=whole.get_params(), ignore="sale")
    assert outcome.model.heading_.schema.columns == whole.heading_.schema.columns
    np.testing.assert_allclose(outcome.model.predict(FRAME), whole.predict(FRAME), rtol=1e-8)
    np.testing.assert_allclose(
        outcome.model.predict_interval(FRAME), whole.predict_interval(FRAME), rtol=1e-7
    )
    assert outcome.summary()["identifiers"] == ["flat_id", "ref"]
    assert outcome.summary()["rows"] == {"train": len(known), "without_target": 71}


def test_naive_bayes_with_a_class_in_one_part(folder):
    with listening(ours := Heard()):
        outcome = fit_parts(folder, "sale", model="bayes", ignore="price")
    with listening(theirs := Heard()):
        whole = ck.fit_table(FRAME.drop("price"), "sale", model="bayes", holdout=False).model
    assert outcome.model.classes_.tolist() == ["auction", "quick", "slow"]
    np.testing.assert_allclose(outcome.model.predict_proba(FRAME), whole.predict_proba(FRAME))
    assert ours.notices == theirs.notices
    check(outcome.report())


@pytest.mark.parametrize("values", [[0, 1, 2], [0.5, 1.5], [True, False]])
def test_classes_that_are_not_text(values, tmp_path):
    frame = FRAME.select("area", y=pl.Series(np.repeat(values, 1200 // len(values))))
    outcome = fit_parts(write_parts(frame, tmp_path / "p", "csv"), "y", model="bayes")
    frame.write_csv(tmp_path / "whole.csv")
    whole = ck.fit_table(ck.read_table(tmp_path / "whole.csv"), "y", model="bayes", holdout=False)
    assert outcome.model.classes_.tolist() == whole.model.classes_.tolist()
    np.testing.assert_allclose(outcome.model.theta_, whole.model.theta_)


def test_k_means(folder):
    settings = {"n_clusters": 4, "n_init": 2}
    outcome = fit_parts(folder, model="kmeans", parameters=settings, ignore=["price", "sale"])
    whole = ck.KMeans(**settings).fit(FRAME[FEATURES])
    np.testing.assert_allclose(outcome.model.cluster_centers_, whole.cluster_centers_, atol=1e-9)
    assert outcome.model.predict(FRAME).tolist() == whole.labels_.tolist()
    check(outcome.report())


def test_the_score_is_on_rows_not_yet_learned_however_the_table_is_cut(parquet, monkeypatch):
    known = FRAME.drop_nulls("price")
    X, y = known.select("area").to_numpy(), known["price"].to_numpy()
    test = is_held_out(0, len(y), 0.2, seed=3)
    errors = linear_model.LinearRegression().fit(X[~test], y[~test]).predict(X[test]) - y[test]
    for size in (2**20, 5000):
        monkeypatch.setattr(table, "PART_BYTES", size)
        outcome = fit_parts(parquet, "price", model="linear", use=["area", "price"], seed=3)
        scores = outcome.summary()["test"]
        assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
        assert scores["baseline"]["mae"] == pytest.approx(np.abs(y[test] - y[~test].mean()).mean())
    check(outcome.report())


def test_the_held_out_rows_do_not_follow_a_column_simulated_with_the_same_seed():
    column = np.random.default_rng(0).random(5000)
    assert column[is_held_out(0, 5000, 0.2, seed=0)].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("distinct", [10, 150_000, 200_000])
def test_identifiers_beyond_exact_counting(distinct):
    column = pl.Series("id", np.arange(200_000) % distinct)
    halves = [profiling.Profile.of(half, False) for half in (column[:70_000], column[70_000:])]
    profile = halves[0] + halves[1]
    assert profile.distinct == pytest.approx(distinct, rel=0.02)
    assert profile.is_identifier(len(column)) == is_identifier(column) == (distinct == 200_000)


@pytest.mark.parametrize(
    ("target", "arguments", "expected"),
    [
        ("price", {"model": "cart"}, "linear or bayes"),
        ("price", {"model": "kmeans"}, "no target"),
        (None, {"model": "linear"}, "--target"),
        ("prise", {"model": "linear"}, "price"),
        ("sale", {"model": "linear"}, "sale"),
        ("price", {"model": "linear", "parameters": {"degre": 2}}, "degree"),
        ("price", {"model": "linear", "parameters": {"solver": "stochastic"}}, "all the rows"),
        ("price", {"model": "linear", "use": ["price"]}, "no column but the target"),
    ],
)
def test_mistakes(parquet, target, arguments, expected):
    with pytest.raises(ck.ChalkError, match=expected):
        fit_parts(parquet, target, **arguments)


def test_the_commands(parquet, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit = ["fit", str(parquet), "--target", "price", "--model", "linear", "--lang", "en"]
    assert main([*fit, "--missing", "59", "--save", "m.chalk", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["parts"] == {"files": 4, "parts": 4, "workers": 0}
    assert ck.load("m.chalk").heading_.schema.markers == ("59",)
    assert main([*fit, "--steps"]) == 2
    assert "--steps needs the whole table" in capsys.readouterr().err
    assert main(["cluster", str(parquet / "*.parquet"), "--k", "3", "--out", "c.parquet"]) == 0
    assert pl.read_parquet("c.parquet")["cluster"].n_unique() == 3
