"""Every public estimator in scikit-learn's hands. A new one is found here with no change."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator, clone, is_clusterer, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import chalklearn as ck
from chalklearn.symbolic.rules import screening

PUBLIC = [getattr(ck, name) for name in ck.__all__]
CLASSES = [it for it in PUBLIC if isinstance(it, type) and hasattr(it, "fit")]
# These cannot take arbitrary data: they need a formula, patterns of ±1, or a concept with no noise.
EXEMPT = [ck.CurveFit("a * size + b"), ck.Hopfield(), ck.VersionSpace()]
DEFAULTS = [cls() for cls in CLASSES if cls not in map(type, EXEMPT)]
# Parameters that lead to another task, solver or search.
VARIANTS = [
    ck.CaseBase("regress"),
    ck.KNNClassifier("auto", algorithm="kd_tree", weights="distance"),
    ck.KNNRegressor("auto", algorithm="kd_tree", weights="distance"),
    ck.LinearRegression(alpha=1, solver="newton"),
    ck.SVMClassifier(kernel="linear", probability=True, multi_class="ovr"),
    ck.SVMRegressor(kernel="linear"),
]
# The checks would train a network too slowly in plain Python.
QUICK = [it for it in DEFAULTS if not isinstance(it, ck.BPClassifier | ck.BPRegressor)]
ROWS = 60


def test_every_class_that_fits_is_an_estimator():
    assert len(DEFAULTS) >= 18
    assert all(issubclass(cls, BaseEstimator) for cls in CLASSES)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "tier"),
    [
        pytest.param(model, tier, id=f"{model!r}-{tier}")
        for tier, models in [("python", QUICK), ("compiled", DEFAULTS + VARIANTS)]
        for model in models
    ],
    indirect=["tier"],
)
def test_check_estimator_with_no_check_excused_or_skipped(model, tier, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    monkeypatch.setattr(screening, "FEWEST_ROWS", 50)  # so that the checks' tables reach it
    tags = get_tags(model)
    assert not (tags.no_validation or tags.non_deterministic or tags._skip_test)
    assert not getattr(tags.classifier_tags or tags.regressor_tags, "poor_score", False)
    results = check_estimator(model, on_skip=None, on_fail=None)
    assert {it["check_name"]: it["exception"] for it in results if it["status"] != "passed"} == {}
    assert len(results) > 40


def mixed(library, model):
    """Numbers, text, categories, truth values, dates and gaps. `kind` decides the target."""
    rng = np.random.default_rng(0)
    kind = rng.permutation(ROWS) % 3
    cells = {
        "note": [f"row {row}" for row in range(ROWS)],
        "size": [None, *(3 * kind + rng.random(ROWS))[1:]],
        "色泽": [*np.array(["青绿", "乌黑", "浅白"])[kind[:-1]].tolist(), None],
        "grade": np.array(["low", "mid", "high"])[kind].tolist(),
        "code": [*np.array([20, 30, 10])[kind[:-2]].tolist(), None, None],
        "ripe": (kind == 1).tolist(),
        "day": [date(2026, 1, 1) + timedelta(30 * int(k) + i % 5) for i, k in enumerate(kind)],
    }
    y = 10.0 * kind + rng.random(ROWS) if is_regressor(model) else np.array(list("好中差"))[kind]
    if library == "polars":
        types = {"grade": pl.Enum(["low", "mid", "high"]), "size": pl.Float64}
        return pl.DataFrame(cells, schema_overrides=types), pl.Series("y", y)
    index = rng.permutation(ROWS) + 100  # a label is not a position
    grades = pd.CategoricalDtype(["low", "mid", "high"])
    types = {"grade": grades, "code": "Int64", "day": "datetime64[s]"}
    return pd.DataFrame(cells, index).astype(types), pd.Series(y, index, name="y")


def take(table, rows):
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


def columns(library):
    """Scales one column, leaves out `note`, and hands on a frame of the same library."""
    steps = [("scaled", StandardScaler(), ["size"]), ("left_out", "drop", ["note"])]
    step = ColumnTransformer(steps, remainder="passthrough", verbose_feature_names_out=False)
    return step.set_output(transform=library)


@pytest.mark.parametrize("model", DEFAULTS + VARIANTS[:1], ids=repr)
def test_a_pipeline_is_searched_on_mixed_frames(model, compiled):
    if "n_clusters" in model.get_params():
        model = clone(model).set_params(n_clusters=3)
    scoring = "r2" if is_regressor(model) else "accuracy"
    scorer = get_scorer("adjusted_rand_score" if is_clusterer(model) else scoring)
    grid, answers = {"model__categorical": [None, ["code"]]}, []
    for library in ("pandas", "polars"):
        X, y = mixed(library, model)
        pipeline = Pipeline([("columns", columns(library)), ("model", model)])
        search = GridSearchCV(pipeline, grid, scoring=scorer, cv=KFold(2), error_score="raise")
        search.fit(X, y)
        assert search.best_score_ > 0.8
        assert list(search.best_estimator_[-1].feature_names_in_) == list(X.columns[1:])

        train, test = next(KFold(2).split(X))
        by_hand = clone(pipeline).set_params(model__categorical=["code"])
        by_hand.fit(take(X, train), take(y, train))
        score = scorer(by_hand, take(X, test), take(y, test))
        assert search.cv_results_["split0_test_score"][1] == score
        answers.append(search.predict(X).tolist())
    assert answers[0] == (pytest.approx(answers[1]) if is_regressor(model) else answers[1])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_clusters_feed_a_later_step(library):
    X, y = mixed(library, ck.NaiveBayes())
    pipeline = make_pipeline(columns(library), ck.KMeans(3), ck.NaiveBayes())
    pipeline.set_output(transform=library).fit(X, y)
    assert pipeline.score(X, y) == 1
    assert list(pipeline[-1].feature_names_in_) == list(pipeline[:-1].get_feature_names_out())


@pytest.mark.parametrize("model", DEFAULTS + EXEMPT, ids=repr)
def test_a_clone_has_the_parameters_and_nothing_learned(model):
    X, y = mixed("polars", model)
    tables = {
        ck.Hopfield: ([[1, -1, 1, -1], [1, 1, -1, -1]],),
        ck.VersionSpace: (X.select("grade"), X["ripe"]),
        ck.CurveFit: (X[1:].select("size"), y[1:]),
    }
    table = tables.get(type(model), (X[:12].drop("note"), y[:12]))
    copy = clone(clone(model).fit(*table))
    assert copy.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        copy.describe()


@pytest.mark.parametrize("model", [*QUICK, *VARIANTS[4:], ck.BPClassifier(2)], ids=repr)
def test_logarithms_come_with_probabilities_and_row_numbers_are_counted(model):
    X, y = np.arange(12.0)[:, None], np.arange(12) // 6
    has_chances = hasattr(model, "predict_proba")
    assert hasattr(model, "predict_log_proba") == has_chances
    model = clone(model).fit(X, y)
    assert hasattr(model, "predict_log_proba") == has_chances
    if has_chances:
        assert np.exp(model.predict_log_proba(X)) == pytest.approx(model.predict_proba(X))
    if not isinstance(model, ck.NaiveBayes | ck.BayesianRegressor | ck.CaseBase):  # no use for them
        with pytest.raises(ck.ChalkError, match="2 numbers for 12 rows"):
            model.explain_fit(X, y, row_numbers=[5, 6])
