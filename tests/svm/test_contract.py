"""The estimators as programs use them: the contract, bad input, threads and model files."""

import io
import math
import os
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.datasets import make_circles, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from tree_support import book, tables

import chalklearn as ck
from chalklearn.progress import Listener, listening


def test_grid_search_on_a_mixed_frame():
    search = GridSearchCV(ck.SVMClassifier(), {"C": [1e-6, 10]}, cv=3).fit(*book("watermelon_3.0"))
    assert search.best_params_ == {"C": 10}


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"kernel": "rfb"}, "Did you mean “rbf”"),
        ({"kernel": "0.5*rbf-linear"}, "is not understood"),
        ({"kernel": {"rbf": -1}}, "is not understood"),
        ({"kernel": np.dot}, "is not understood"),
        ({"C": 0}, "C must be a number above 0"),
        ({"C": math.nan}, "C must be a number above 0"),
        ({"gamma": "scal"}, "Did you mean “scale”"),
        ({"gamma": -1}, "gamma must be"),
        ({"degree": 2.5}, "degree must be a whole number"),
        ({"class_weight": {"yse": 2}}, "“yse”, which is not a class. Did you mean “yes”"),
        ({"class_weight": {"yes": 0}}, "Only one class has any weight"),
        ({"class_weight": "even"}, "class_weight cannot be"),
        ({"multi_class": "all"}, "multi_class cannot be"),
        ({"kernel": "poly", "degree": 99, "gamma": 1e6}, "too large to compute"),
        ({"cv": 1}, "cv must be"),
    ],
)
def test_a_bad_parameter_is_named(parameters, words):
    with pytest.raises(ck.ChalkError, match=words):
        ck.SVMClassifier(**parameters).fit(*book("golf", "en"))


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ({"a": [1, 2]}, ["u", "u"], "only one class"),
        ({"a": [1, math.inf]}, [0, 1], "“a”"),
        ({"a": [1, 1e200]}, [0, 1], "“a” has a value too large"),
        ({"a": range(602)}, np.arange(602) // 2, "301 classes.*multi_class=ovr"),
    ],
)
def test_a_bad_table_is_named(X, y, words):
    with pytest.raises(ck.ChalkError, match=words):
        ck.SVMClassifier(scale=False).fit(X, y)


def test_max_iter_bounds_the_steps():
    with pytest.warns(ConvergenceWarning, match="3 steps.*max_iter"):
        assert ck.SVMClassifier(max_iter=3).fit(*book("watermelon_3.0")).n_iter_.tolist() == [3]


def test_probabilities_are_there_only_if_fitted():
    model = ck.SVMClassifier().fit(*book("golf"))
    assert not hasattr(model.set_params(probability=True), "predict_proba")
    assert hasattr(model.fit(*book("golf")), "predict_proba")


def test_auto_finds_a_curve_for_rings_and_keeps_what_the_user_set():
    X, y = make_circles(80, noise=0.1, factor=0.3, random_state=0)
    assert ck.SVMClassifier(kernel="auto").fit(X, y).kernel_ in ("rbf", "poly")
    model = ck.SVMClassifier(kernel="auto", C=7, gamma=0.3).fit(X, y)
    assert (model.C_, model.gamma_) == (7, 0.3)
    assert ck.SVMRegressor(kernel="auto").fit(X, 3 * X[:, 0] + 1).kernel_ == "linear"


def test_auto_tries_only_the_largest_of_many_classes():
    y = np.repeat(np.arange(30), [2] * 20 + [6] * 10)
    X = y[:, None] + np.random.default_rng(0).uniform(0, 0.1, (len(y), 2))
    model = ck.SVMClassifier(kernel="auto", class_weight={29: 2}).fit(X, y)
    assert len(model.classes_) == 30 and (model.predict(X) == y)[y >= 20].all()
    assert "same 60 rows" in model.explain_fit(X, y).to_text("en")


def test_auto_keeps_the_default_where_folds_say_nothing():
    X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]
    model = ck.SVMClassifier(kernel="auto").fit(X, y)
    assert model.predict(X).tolist() == y
    assert "No candidate beats" in model.explain_fit(X, y).to_text("en")


def table(rows, classes, columns=8):
    return make_classification(rows, columns, n_informative=6, n_classes=classes, random_state=0)


def learned(model):
    return model.support_.tobytes(), model.dual_coef_.tobytes(), model.intercept_.tobytes()


@pytest.mark.parametrize(("rows", "columns"), [(300, 8), (1500, 8), (1500, 60)])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly+sigmoid"])
def test_both_tiers_fit_the_same_model_to_the_bit(kernel, rows, columns, monkeypatch):
    results = []
    for tier in ("python", "compiled"):
        monkeypatch.setenv("CHALKLEARN_TIER", tier)
        results.append(learned(ck.SVMClassifier(kernel=kernel).fit(*table(rows, 2, columns))))
    assert results[0] == results[1]


@pytest.mark.parametrize(("classes", "columns"), [(2, 8), (2, 60), (7, 8)])
def test_threads_never_change_the_answer(classes, columns, compiled):
    X, y = table(5000, classes, columns)
    with ThreadPoolExecutor(3) as pool:
        one, *others = pool.map(lambda n: ck.SVMClassifier(n_jobs=n).fit(X, y), (1, 2, 5))
    for other in others:
        assert learned(one) == learned(other)
        assert (one.decision_function(X) == other.decision_function(np.asfortranarray(X))).all()


@pytest.mark.parametrize(
    ("parameters", "classes"),
    [({}, 2), ({}, 7), ({"kernel": "linear"}, 2), ({"kernel": "auto"}, 2)],
)
def test_a_long_fit_reports_progress_and_can_be_cancelled(parameters, classes, compiled):
    class Impatient(Listener):
        def progress(self, task, done):
            if 0.1 < done < 1:
                raise KeyboardInterrupt

    model = ck.SVMClassifier(**parameters)
    with listening(Impatient()), pytest.raises(KeyboardInterrupt):
        model.fit(*table(5000, classes))
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    "model",
    [
        ck.SVMClassifier(probability=True, kernel={"rbf": 0.5, "linear": 2}),
        ck.SVMClassifier(kernel="linear", multi_class="ovr", class_weight="balanced"),
        ck.SVMRegressor(kernel="poly"),
    ],
    ids=repr,
)
@settings(max_examples=15)
@given(rows=tables())
def test_a_model_comes_back_whole(model, rows, tmp_path):
    X, y = rows[:2]
    ck.save(model.fit(X, y), tmp_path / "m.chalk")
    for back in (ck.load(tmp_path / "m.chalk"), pickle.loads(pickle.dumps(model))):
        assert back.get_params() == model.get_params()
        assert back.explain_prediction(X[0]).to_dict() == model.explain_prediction(X[0]).to_dict()
        assert back.explain_fit(X, y).to_dict() == model.explain_fit(X, y).to_dict()


def test_no_damaged_array_makes_a_model(tmp_path):
    X, y = book("watermelon_3.0")
    ck.save(ck.SVMClassifier(probability=True).fit(X, y), tmp_path / "m.chalk")
    with zipfile.ZipFile(tmp_path / "m.chalk") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    arrays = {k: np.load(io.BytesIO(v)) for k, v in members.items() if k.endswith(".npy")}
    damages = [(name, array[..., 1:]) for name, array in arrays.items() if array.ndim]
    damages += [
        (f"support_{part}.npy", arrays[f"support_{part}.npy"] + 9) for part in ("matrix", "target")
    ]
    for name, array in damages:
        np.save(content := io.BytesIO(), array)
        with zipfile.ZipFile(tmp_path / "bad.chalk", "w") as archive:
            for member, data in (members | {name: content.getvalue()}).items():
                archive.writestr(member, data)
        with pytest.raises(ck.ChalkError, match="damaged"):
            ck.load(tmp_path / "bad.chalk")


def test_a_classroom_regression_needs_no_compiler(tmp_path):
    code = """
import sys, numpy as np, chalklearn as ck
X = np.random.default_rng(0).normal(size=(2000, 9))
ck.SVMRegressor().fit(X, X[:, 0] * X[:, 1]).predict(X)
sys.exit("numba" in sys.modules)"""
    environment = {**os.environ, "CHALKLEARN_CACHE": str(tmp_path), "CHALKLEARN_TIER": ""}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
