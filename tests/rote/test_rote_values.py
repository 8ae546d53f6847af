"""Keys and answers come back exactly, from this release's files and from the first one's."""

import enum
import json
import shutil
import sqlite3
from collections import OrderedDict, namedtuple
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from uuid import UUID

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError
from chalklearn.symbolic.rote.codec import decode, digest, encode

# These are in stored-1.rote, which stands for what users have stored and is never written again.
VALUES = [
    *(None, True, 1, 1.0, 1 + 0j, "1", b"1", bytearray(b"1"), Decimal("1.0"), Fraction(1)),
    *(0.0, -0.0, float("nan"), float("inf"), -(7**900), "", "西瓜\0\ud800", range(1, 9, 2)),
    *((), [], {}, set(), frozenset(), (1,), [1], {1}, ((1,), 2), ((1, 2),), {1: "a", "1": (None,)}),
    *(date(2026, 1, 2), datetime(2026, 1, 2), datetime(2026, 1, 2, tzinfo=UTC), timedelta(-1, 5)),
    *(time(1, 30, fold=1, tzinfo=timezone(timedelta(hours=8), "CST")), UUID(int=1), Path("a/b")),
    *(np.int8(1), np.float64(1), np.True_, np.array(1, "<i8"), np.datetime64("2026-01")),
    *(np.ones((2, 3), "<f4"), np.ones((3, 2), "<f4"), np.array(["甲"]), np.zeros(2, "<i2, <f8")),
]


def spelling(value):
    """By `repr`, which shows types."""
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tobytes()))
    if isinstance(value, set | frozenset):
        return repr((type(value), sorted(map(spelling, value))))
    if isinstance(value, list | tuple | dict):
        parts = value.items() if isinstance(value, dict) else value
        return repr((type(value), list(map(spelling, parts))))
    return repr(value)


def holds_the_values(memory):
    assert [memory[key][0] for key in VALUES] == list(range(len(VALUES)))
    pairs = [(spelling(key), spelling(answer[1])) for key, answer in memory.items()]
    return pairs == [(spelling(value),) * 2 for value in VALUES]


def test_equal_values_of_other_types_are_other_keys(path):
    with ck.RoteMemory(path) as memory:
        for number, value in enumerate(VALUES):
            memory[value] = number, value
    assert holds_the_values(ck.RoteMemory(path))


def test_a_file_of_format_1_still_opens(path):
    shutil.copy(Path(__file__).with_name("stored-1.rote"), path)
    memory = ck.RoteMemory(path, version="first")
    assert holds_the_values(memory)
    assert "expired" not in memory
    assert "square(x=12)" in memory.explain("square").to_text("en")
    memory["new"] = 1
    assert memory.statistics()["stored"] == len(VALUES) + 3


ATOMS = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(), st.complex_numbers(), st.text()),
    *(st.binary(), st.dates(), st.datetimes(timezones=st.none() | st.timezones()), st.times()),
    *(st.timedeltas(), st.fractions(), st.decimals(allow_nan=False)),
)
ANY = st.recursive(
    ATOMS | st.sets(ATOMS, max_size=3) | arrays.arrays(arrays.scalar_dtypes(), (2, 1)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(ATOMS, inner),
    max_leaves=6,
)


@given(ANY, ANY)
def test_any_value_comes_back(value, other):
    back = decode(encode(value))
    assert spelling(back) == spelling(value)
    assert digest(back) == digest(value)
    assert spelling(value) == spelling(other) or digest(value) != digest(other)


def test_large_values(memory):
    array, changed = np.arange(10**5), np.arange(10**5)
    changed[50_000] = 0
    memory[array] = 10**5000
    assert (memory[array[::-1].copy()[::-1]], memory.recall(changed)) == (10**5000, None)
    memory[array.reshape(2, -1)] = 2
    assert memory[np.asfortranarray(array.reshape(2, -1))] == 2
    memory[{"a": 1, "b": 2}] = array
    memory[{"b": 2, "a": 1}][0] = 9  # a copy
    assert memory[{"a": 1, "b": 2}][0] == 0
    assert "int(16610 bits)" in memory.explain().to_text("en")


def nested(levels):
    value = []
    for _ in range(levels):
        value = [value]
    return value


@pytest.mark.parametrize(
    "value",
    [
        *(object(), OrderedDict(), namedtuple("Pair", "a b")(1, 2), enum.IntEnum("E", "a").a, len),
        *(np.array([None]), np.ma.array([1]), pl.DataFrame({"a": [1]}), nested(5000)),
    ],
    ids=type,
)
def test_anything_else_is_refused(memory, value):
    same, constant = memory(lambda x: 1), memory(lambda: value, ignore="value")
    for attempt in (lambda: memory.store([value], 1), lambda: same(value), constant):
        with pytest.raises(ChalkError, match=r"cannot be stored exactly|100 levels"):
            attempt()
    assert len(memory) == 0


def test_a_damaged_answer_is_not_given(memory, path):
    memory["a"] = 1
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("UPDATE contents SET value = ?", [encode(2)])
    assert memory.recall("a") is None
    assert "damaged" in memory.explain_last().to_text("en")


def test_another_file_is_left_alone(path):
    path.write_text("a,b\n1,2\n")
    with pytest.raises(ChalkError, match="is not a rote memory"):
        ck.RoteMemory(path)
    assert path.read_text() == "a,b\n1,2\n"


def test_the_commands(path, capsys):
    def run(command, *words):
        assert main(["rote", command, str(path), *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert main(["rote", "show", str(path)]) == 2
    assert not path.exists()
    assert run("store", "[6, 7]", "42", "--typed")["stored"]
    assert ck.RoteMemory(path)[[6, 7]] == 42
    run("store", "rate", "7.10", "--environment", "March", "--max-age", "30 天")
    assert run("recall", "rate", "--environment", "March")["value"] == "7.10"
    stale = run("recall", "rate", "--environment", "April")
    assert not stale["found"]
    assert "was 'March', and is now 'April'" in str(stale["working"]).replace("\\", "")
    assert (run("show")["hits"], run("forget", "--stale")["forgotten"]) == (2, 0)
    assert main(["rote", "forget", str(path)]) == 2
    assert run("forget", "--all")["forgotten"] == 2
