import pytest

import chalklearn as ck
from chalklearn.symbolic.rote import keeping


class Clock:
    """Each reading of the stopwatch takes a millisecond."""

    def __init__(self):
        self.now = 1.8e9

    def time(self):
        return self.now

    def perf_counter(self):
        self.now += 0.001
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(keeping, "time", clock := Clock())
    return clock


@pytest.fixture
def path(tmp_path):
    return tmp_path / "记忆 1.rote"


@pytest.fixture
def memory(path):
    with ck.RoteMemory(path) as memory:
        yield memory
