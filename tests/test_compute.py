"""Tiers and threads."""

import itertools
import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import chalklearn as ck
from chalklearn import compute
from chalklearn.language import say
from chalklearn.progress import Listener, listening
from chalklearn.svm.kernels.tiles import add_sums
from chalklearn.trees import growth, merging, sorting
from chalklearn.trees.kernels.layout import cells_of
from chalklearn.trees.kernels.routing import LANES, descend

ESTIMATORS = [ck.ID3Classifier, ck.C45Classifier, ck.CARTClassifier, ck.CARTRegressor]


def mixed_table(rows, gaps):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 8))
    X[:, 2:5] = np.round(X[:, 2:5])
    X[:, 5], X[:, 6] = rng.integers(0, 5, rows), rng.integers(0, 20, rows)
    y = np.digitize(X[:, 0] * X[:, 2] + X[:, 5] % 2 + rng.normal(size=rows) / 2, [0, 1])
    X[rng.uniform(size=X.shape) < gaps] = np.nan
    return X, y


def learned(model):
    tree = model.tree_
    return [a.tobytes() for a in (tree.routes.limits, tree.nodes.value, tree.nodes.impurity)]


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("cls", ESTIMATORS)
def test_both_tiers_agree_to_the_bit(cls, gaps, monkeypatch):
    X, y = mixed_table(300, gaps)
    results = []
    for tier in ("python", "compiled"):
        monkeypatch.setenv("CHALKLEARN_TIER", tier)
        model = cls(categorical=[5, 6]).fit(X, y)
        results.append([*learned(model), model.predict(X).tobytes()])
    assert results[0] == results[1]


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("cls", ESTIMATORS)
def test_threads_never_change_the_answer(cls, gaps, compiled):
    X, y = mixed_table(30_000, gaps)
    one, *others = (cls(categorical=[5, 6], n_jobs=n).fit(X, y) for n in (1, 2, 5))
    for other in others:
        assert learned(one) == learned(other)
        assert (one.predict(X) == other.predict(np.asfortranarray(X))).all()


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("cls", [ck.ID3Classifier, ck.C45Classifier])
def test_a_thread_takes_many_small_branches_at_once(cls, gaps, compiled, monkeypatch):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(400, size=30_000), rng.normal(size=(30_000, 2))])
    y = np.where(X[:, 0] % 7, X[:, 0] % 3, X[:, 1] > X[:, 2]).astype(int)
    X[:, 1:][rng.random((30_000, 2)) < gaps] = np.nan
    X[:5, 0] = np.nan if gaps else 0
    one = cls(categorical=[0], n_jobs=1, pruning=None).fit(X, y)
    assert one.tree_.nodes.n_children[0] == 400
    counts, join = [], growth.join_parts
    monkeypatch.setattr(growth, "join_parts", lambda p, *a: counts.append(len(p)) or join(p, *a))
    assert learned(one) == learned(cls(categorical=[0], n_jobs=2, pruning=None).fit(X, y))
    assert 1 < counts[0] < 30


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("parameters", [{}, {"min_samples_leaf": 7, "min_samples_split": 40}])
@pytest.mark.parametrize("cls", ESTIMATORS)
def test_merging_equal_rows_never_changes_the_tree(cls, parameters, weighted, tier, monkeypatch):
    X, y = mixed_table(4000 if tier == "python" else 20_000, 0.03)
    X = np.clip(X[:, 2:6], -1, 3)
    weights = np.random.default_rng(0).uniform(1, 2, len(y)) if weighted else None
    assert merging.repeats(X, y, len(y) // 2)
    model = cls(
        categorical=[3], pruning=None, max_depth=5 if tier == "python" else None, **parameters
    )
    with_merging = model.fit(X, y, weights).tree_
    monkeypatch.setattr(merging, "FEWEST_ROWS", 10**9)
    monkeypatch.setattr(sorting, "FEWEST_ROWS", 10**9)
    without = model.fit(X, y, weights).tree_
    assert np.array_equal(with_merging.routes.links, without.routes.links)
    for name in ("value", "impurity", "stop"):
        expected = getattr(without.nodes, name)
        np.testing.assert_allclose(getattr(with_merging.nodes, name), expected, atol=1e-9)


def leaves(_=None):
    return ck.CARTClassifier(n_jobs=2).fit(*mixed_table(20_000, 0)).get_n_leaves()


def test_fitting_from_two_threads(compiled):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(leaves, range(4))) == [leaves()] * 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_fitting_after_a_fork(compiled):
    expected, context = leaves(), multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=lambda: results.put(leaves()), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0 and results.get() == expected


def run(code, **environment):
    settings = {k: v for k, v in os.environ.items() if k != "CHALKLEARN_TIER"} | environment
    done = subprocess.run(
        [sys.executable, "-c", code], env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_a_classroom_table_never_imports_numba(tmp_path):
    X, y = mixed_table(500, 0.02)
    pl.DataFrame(X).with_columns(y=y).write_csv(tmp_path / "t.csv")
    arguments = ["fit", str(tmp_path / "t.csv"), "--target", "y", "--steps"]
    code = f"import sys, chalklearn.cli as c; c.main({arguments!r}); print('numba' in sys.modules)"
    assert run(code, CHALKLEARN_CACHE=str(tmp_path)).stdout.endswith("False\n")


PREDICT_MANY = """
import numpy as np, chalklearn as ck
from chalklearn.trees.kernels.routing import descend
model = ck.CARTClassifier().fit([[0], [1]], [0, 1])
print(model.predict(np.ones((2_000_000, 1))).sum(), descend.tier(0).is_compiled)
"""


def test_a_large_job_compiles_once_and_says_so(tmp_path):
    first, second = (run(PREDICT_MANY, CHALKLEARN_CACHE=str(tmp_path)) for _ in range(2))
    assert first.stdout == second.stdout == "2000000 True\n"
    assert "Compiling" in first.stderr and second.stderr == ""


def test_a_newly_compiled_kernel_shares_no_helper_with_the_process(compiled, tmp_path, monkeypatch):
    """A shared name would be linked to the helper's first copy, which is not optimised."""
    monkeypatch.setattr(add_sums, "_compiled", None)
    monkeypatch.setattr(add_sums, "_cache", tmp_path)
    X, y = mixed_table(300, 0)
    ck.SVMClassifier(kernel="rbf").fit(X, y).predict(X)
    code = "\n".join(add_sums._compiled.inspect_llvm().values())
    helpers = re.findall(r"^define (\w+) .*@\S*(?:fill_tile|apply_curve)", code, re.MULTILINE)
    assert set(helpers) == {"internal"}


def test_no_folder_need_be_writable(tmp_path):
    (tmp_path / "file").touch()
    done = run(PREDICT_MANY, CHALKLEARN_CACHE=str(tmp_path / "file" / "cache"))
    assert done.stdout == "2000000 True\n"
    assert not list(Path(ck.__file__).parent.rglob("*.nb[ic]"))


def test_long_work_reports_progress_and_can_be_cancelled(compiled):
    class Impatient(Listener):
        def progress(self, task, done):
            if task.key == "trees.growing" and done > 0:
                raise KeyboardInterrupt

    with listening(Impatient()), pytest.raises(KeyboardInterrupt):
        leaves()


def test_progress_ends_even_if_another_thread_does_all_the_work(monkeypatch):
    class Watcher(Listener):
        def progress(self, task, done):
            seen.append(done)

    def submit_and_wait(self, work):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work, None)

    seen = []
    monkeypatch.setattr(compute.Workers, "_submit", submit_and_wait)
    with listening(Watcher()), compute.Workers(2) as workers:
        assert workers.map(abs, [-1, -2, -3], say("trees.growing")) == [1, 2, 3]
    assert seen == [1.0]


def test_a_damaged_cache_is_made_again(tmp_path):
    run(PREDICT_MANY, CHALKLEARN_CACHE=str(tmp_path))
    for index in (indices := list(tmp_path.rglob("*.nbi"))):
        index.write_bytes(b"")
    assert indices and run(PREDICT_MANY, CHALKLEARN_CACHE=str(tmp_path)).stdout == "2000000 True\n"


def test_a_job_that_outruns_its_estimate_changes_tier(monkeypatch):
    monkeypatch.delenv("CHALKLEARN_TIER", raising=False)
    job = compute.Kernel(descend.python).tier(0)
    model, reached = ck.CARTClassifier().fit([[0], [1]], [0, 1]), np.zeros(1, np.int64)
    arguments = model.tree_.routes, cells_of(np.ones((1, 1))), 0, np.empty(LANES, np.int64), reached
    clock = itertools.count(step=10)
    monkeypatch.setattr(compute.tiers, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    job(*arguments)
    assert not job.is_compiled
    job(*arguments)
    assert job.is_compiled and reached[0] == 2


@pytest.fixture
def fresh(monkeypatch):
    """Kernels as in a new process. Compiling one only says so."""
    monkeypatch.delenv("CHALKLEARN_TIER", raising=False)
    monkeypatch.setattr(compute.tiers, "_is_large_work", False)
    monkeypatch.setattr(compute.tiers, "_numba_at_work", False)

    def kernel(is_cached):
        made = compute.Kernel(lambda: "plain")
        made._is_cached, made._compile = lambda: is_cached, lambda: lambda: "compiled"
        return made

    return kernel


@pytest.mark.parametrize(("is_cached", "plain_calls"), [(True, 3), (False, 41)])
def test_a_loop_of_small_jobs_changes_tier_by_the_time_that_they_took(
    is_cached, plain_calls, fresh, monkeypatch
):
    kernel, clock = fresh(is_cached), itertools.count(step=0.099)
    monkeypatch.setattr(compute.tiers, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    tiers = [kernel.tier(0)() for _ in range(50)]
    assert tiers == ["plain"] * plain_calls + ["compiled"] * (50 - plain_calls)


def test_a_kernel_from_the_cache_does_not_hurry_another_to_the_compiler(fresh, monkeypatch):
    assert fresh(True).tier(1).is_compiled
    monkeypatch.setattr(compute.tiers, "_numba_at_work", True)
    assert not fresh(False).tier(1).is_compiled
    assert fresh(True).tier(5).is_compiled
    assert fresh(False).tier(1).is_compiled


def test_a_command_starts_without_the_libraries_that_it_does_not_use():
    code = """
import sys
from chalklearn.cli import run
sys.argv[1:] = ["fit", "golf", "--model", "bayes"]
try:
    run()
except SystemExit as end:
    print(end.code, sorted(sys.modules.keys() & {"pandas", "scipy.stats", "sklearn.metrics"}))
import pandas, scipy.stats, sklearn.metrics, sklearn.utils.fixes
print(scipy.stats.rankdata([5, 3]), sklearn.utils.fixes.scipy.stats.mode([1, 2, 2]).mode)
"""
    assert run(code).stdout.endswith("0 []\n[2. 1.] 2\n")
