"""Staleness, what pays, the size limit, and several users of one file."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.language import ChalkError


@pytest.mark.parametrize("age", [3600, "1h", "60 分钟", timedelta(hours=1)])
def test_age(path, clock, age):
    memory = ck.RoteMemory(path, max_age=age)
    memory["price"] = 5
    clock.now += 3590
    assert (memory["price"], ck.RoteMemory(path, max_age=60).recall("price")) == (5, None)
    clock.now += 20
    assert (memory.recall("price"), ck.RoteMemory(path).recall("price")) == (None, None)
    assert "it is 1 h old, and held for 1 h" in memory.explain_last().to_text("en")
    clock.now -= 10_000
    assert "price" not in memory
    clock.now += 10_000
    assert (memory.prune(), len(memory)) == (1, 0)


def test_versions(path):
    world = {"release": 1}
    memory = ck.RoteMemory(path, version=lambda: world["release"])
    release = memory(lambda: world["release"], ignore="world")
    memory["a"] = release()
    assert (memory["a"], "a" in ck.RoteMemory(path)) == (1, False)
    world["release"] = 2
    assert (memory.recall("a"), release()) == (None, 2)
    assert "环境的版本原为 1，现为 2" in memory.explain_last().to_text("zh")
    assert (ck.RoteMemory(path).prune(), memory.prune(), len(memory)) == (0, 1, 1)


def test_an_answer_is_no_fresher_than_those_that_it_used(memory, clock):
    world = {"rate": 1, "release": 1}
    rate = memory(
        lambda: world["rate"], ignore="world", max_age=60, version=lambda: world["release"]
    )
    price = memory(lambda: 10 * rate())
    rate()
    clock.now += 50
    world["rate"] = 2
    assert price() == 10
    clock.now += 20
    assert price() == 20
    world.update(rate=3, release=2)
    assert price() == 30


def test_only_what_pays_is_kept(memory, clock):
    @memory(ignore="clock", trial=2)
    def work(seconds, size=0):
        clock.now += seconds
        return bytes(size)

    calls = [(0, 1), (0, 2), (0, 3), (0.05, 0), (0.05, 5 * 10**6), (5, 5 * 10**6)]
    for call in calls:
        work(*call)
    outcomes = [row[-1].split(":")[0] for row in rows_of(memory.explain(), "journal")[1::2]]
    assert outcomes[2:] == ["Not stored", "Stored", "Not stored", "Stored"]
    assert all(outcome.startswith("Stored on trial") for outcome in outcomes[:2])
    for call in calls:
        work(*call)
    counts = {"hits": 4, "misses": 8, "stale": 0, "stored": 4, "declined": 4, "forgotten": 0}
    assert memory.statistics("work") == counts
    check(memory.explain(work))
    assert memory.explain().find("pays")


def test_the_least_valuable_goes_first(path, clock):
    memory = ck.RoteMemory(path, max_entries=4)
    memory["told"] = 0
    for key, cost, size in [("used", 1, 1), ("cheap", 2, 1), ("bulky", 9, 10**5)]:
        memory.store(key, bytes(size), cost=cost)
    for _ in range(3):
        memory.recall("used")
    assert memory.store("expiring", 0, cost=100, max_age=1)
    assert list(memory) == ["told", "used", "cheap", "expiring"]
    clock.now += 2
    assert memory.store("dear", 0, cost=50)
    assert not memory.store("trivial", 0, cost=0.001)
    assert ck.RoteMemory(path).store("next", 0, cost=3)  # the file keeps its limit
    assert list(memory) == ["told", "used", "dear", "next"]
    for k in range(200):  # what is never used again goes in the end
        memory.store(k, 0, cost=3)
    assert list(memory) == ["told", 197, 198, 199]
    with pytest.raises(ChalkError, match="the limit is 1000"):
        ck.RoteMemory(path, max_bytes="1 kB").store("huge", bytes(1000))


FILES = count()


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 9), st.none() | st.integers(0, 900)), max_size=30))
def test_it_is_a_dict_that_forgets_the_oldest(tmp_path, steps):
    expected = {}
    with ck.RoteMemory(tmp_path / f"{next(FILES)}.rote", max_bytes=3000) as memory:
        for key, size in steps:
            expected.pop(key, None)
            if size is None:
                memory.forget(key)
            else:
                expected[key] = memory[key] = bytes(size)
            held = list(memory.items())
            assert held == list(expected.items())[len(expected) - len(held) :]
            assert len(held) == len(memory) >= min(len(expected), 2)
            assert sum(len(value) + 250 for _, value in held) <= 3000
            expected = dict(held)


def test_threads(memory):
    square = memory(lambda x: x * x, always=True)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(square, [*range(50)] * 6)) == [x * x for x in range(50)] * 6
    counts = memory.statistics()
    assert (len(memory), counts["hits"] + counts["misses"]) == (50, 300)
    assert len(pickle.loads(pickle.dumps(memory))) == 50  # as it goes to a worker process


WRITER = """
import itertools, sys, chalklearn as ck
memory = ck.RoteMemory(sys.argv[1])
@memory(always=True)
def kind(x):
    return x in {"a", "b", "c"}
for k in itertools.count():
    kind(k), memory.store((sys.argv[2], k), k)
    print(k, flush=True)
"""


def test_two_processes_write_at_once_and_are_killed(path):
    command = [sys.executable, "-c", WRITER, path]
    writers = {name: subprocess.Popen([*command, name], stdout=subprocess.PIPE) for name in "ab"}
    try:
        for writer in writers.values():
            for _ in range(100):
                assert writer.stdout.readline()
    finally:
        for writer in writers.values():
            writer.kill()
    printed = {
        name: [*range(100), *map(int, w.stdout.read().split())] for name, w in writers.items()
    }
    for writer in writers.values():
        writer.communicate()
    memory = ck.RoteMemory(path)
    assert all(memory[name, k] == k for name, numbers in printed.items() for k in numbers)
    assert memory.statistics("kind")["stale"] == 0  # both take it for the same function


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_keeps_writing_after_its_parent_closes(memory):
    memory["parent"] = 1
    (ready, is_ready), (closed, is_closed) = os.pipe(), os.pipe()
    if not (child := os.fork()):
        try:
            memory["before"] = 2
            os.write(is_ready, b".")
            os.read(closed, 1)
            memory["after"] = 3
        finally:
            os._exit(0)
    os.close(is_ready)
    os.read(ready, 1)
    memory.close()
    os.write(is_closed, b".")
    os.waitpid(child, 0)
    for end in (ready, closed, is_closed):
        os.close(end)
    assert list(memory) == ["parent", "before", "after"]
