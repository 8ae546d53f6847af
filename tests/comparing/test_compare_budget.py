"""The budget, by a clock that only the stand-in learners move."""
# ruff: noqa: F811

import numpy as np
import pytest
from compare_support import CLOCK, FITS, Parity, by_model, line, register  # noqa: F401
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from working_support import check

import chalklearn as ck
from chalklearn.compute import Kernel
from chalklearn.progress import Listener, listening, notice
from chalklearn.workflow.compiling import COMPILING, spare_compiler
from chalklearn.workflow.registry import LEARNERS


def statuses(result):
    return {name: each["status"] for name, each in by_model(result).items()}


def test_a_slow_learner_and_a_broken_one_leave_the_rest_their_scores(register):
    register("slow", {"cost": 1000})
    register("broken", {"fails_from": 0})
    register("fair", {"cost": 0.5})
    result = ck.compare(line(), "y", budget=10)
    assert statuses(result) == {"slow": "out_of_time", "broken": "failed", "fair": "finished"}
    assert (result.recommended, result.reached_budget) == ("fair", True)
    assert result.seconds < 10.02
    text = result.working.to_text("en")
    assert "broken failed. MemoryError: no room" in text
    assert "Out of time, with no score: slow." in text
    check(result.working)


def test_time_that_the_others_leave_goes_to_a_slow_learner(register):
    register("slow", {"cost": 3})
    for name in "abcd":
        register(name)
    result = ck.compare(line(), "y", budget=10, folds=2)  # its first share is 2 seconds
    assert set(statuses(result).values()) == {"finished"}
    assert not result.reached_budget


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 0.05, 0.2, 0.5, 1, 50]), min_size=1, max_size=5))
def test_the_budget_holds_and_nobody_is_starved(register, costs):
    LEARNERS.clear()
    for k, cost in enumerate(costs):
        register(str(k), {"cost": cost})
    result = ck.compare(line(), "y", budget=3, folds=2)
    assert result.seconds < 3.02
    for k, cost in enumerate(costs):
        assert statuses(result)[str(k)] == "finished" or 2 * cost > 3 / len(costs) / 2


def test_a_large_table_goes_in_stages_on_a_stated_sample(register):
    register("slow", {"row_cost": 0.002, "slip": 7})
    register("quick", {"slip": 7})
    result = ck.compare(line(9000), "y", budget=5, folds=2, sample=4000)
    slow, quick = (by_model(result)[name] for name in ("slow", "quick"))
    assert (slow["status"], slow["rows"], quick["rows"]) == ("partial", 1000, 4000)
    assert slow["fold_scores"] == quick["fold_scores"]  # the held-out rows are the same
    assert {len(x) for x in FITS} == {500, 2000}
    assert all(np.mean(x % 2) == approx(0.5, abs=0.01) and x.max() > 8000 for x in FITS)
    text = result.working.to_text("en").replace(",", "")
    assert "sample of 4000 of the 9000 rows" in text
    assert "scored at a smaller one: slow" in text
    check(result.working)


def test_a_first_score_for_each_comes_before_a_larger_stage_for_any(register):
    register("slow", {"cost": 2})
    register("climbing", {"row_cost": 0.0005})
    found = statuses(ck.compare(line(8000), "y", budget=6.5, folds=2))
    assert found == {"slow": "partial", "climbing": "partial"}


def test_a_learner_that_fails_on_more_rows_is_not_recommended(register):
    register("greedy", {"fails_from": 900})
    register("worse", {"slip": 3})
    assert ck.compare(line(2000), "y", folds=2).recommended == "worse"


def test_with_no_score_nothing_is_recommended(register):
    register("slow", {"cost": 9})
    result = ck.compare(line(), "y", budget=1)
    assert (result.recommended, result.parameters, result.command) == (None, {}, None)
    check(result.working)
    with pytest.raises(ck.ChalkError, match="Raise --budget"):
        ck.fit_table(line(), "y", model="auto", budget=1)


def test_the_user_can_cancel_in_the_middle_of_a_fit(register):
    class Cancelling(Listener):
        def progress(self, task, done):
            if done > 0.1:
                raise LookupError

    register("slow", {"cost": 50})
    start = CLOCK.now
    with listening(Cancelling()), pytest.raises(LookupError):
        ck.compare(line(), "y", budget=10)
    assert CLOCK.now - start < 1.1


def test_compiling_is_outside_the_budget(register, monkeypatch):
    def fit(self, X, y, fit=Parity.fit):
        if not FITS:
            notice(COMPILING)
            CLOCK.now += 30
        return fit(self, X, y)

    monkeypatch.setattr(Parity, "fit", fit)
    register("cold", {"cost": 0.1})
    result = ck.compare(line(1200), "y", budget=5)
    assert (result.recommended, result.seconds) == ("cold", approx(0.5, abs=0.02))
    assert "about 30 s more" in result.working.to_text("en")


@pytest.mark.parametrize("shape", [(20, 3), (900, 12)])
def test_a_small_table_never_waits_for_the_compiler(shape, monkeypatch, tmp_path):
    monkeypatch.delenv("CHALKLEARN_TIER", raising=False)
    monkeypatch.setenv("CHALKLEARN_CACHE", str(tmp_path))
    kernel = Kernel(lambda: 0)
    assert not spare_compiler(lambda: kernel.tier(100.0).is_compiled, shape)
    assert kernel._is_worth(100.0)
