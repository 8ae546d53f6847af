"""A function gets its own answers, and only while they are what it would compute."""

import importlib
import math
import sqlite3
import sys
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pytest

from chalklearn.language import ChalkError


def test_a_call_is_the_same_however_it_is_spelled(memory):
    calls = []

    @memory(ignore="verbose")
    def power(base, exponent=2, *, verbose=False):
        """Raises."""
        calls.append(base)
        return base**exponent

    answers = [power(3), power(3, 2), power(exponent=2, base=3, verbose=sys), power(3.0)]
    assert (list(map(repr, answers)), calls) == (["9", "9", "9", "9.0"], [3, 3.0])
    assert (power.__name__, power.__doc__) == ("power", "Raises.")
    assert memory.clear(power) == 2
    with pytest.raises(TypeError, match=r"power.*base"):
        power()


def test_none_is_an_answer_and_an_error_is_not(memory):
    calls = 0

    @memory
    def check(x):
        nonlocal calls
        calls += 1
        1 / x

    assert (check(1), check(1), calls) == (None, None, 1)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            check(0)
    assert calls == 3


def test_recursion(memory):
    calls = [0]

    @memory(always=True)
    def fib(n):
        calls[0] += 1
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    assert (fib(300), calls) == (sum(math.comb(299 - k, k) for k in range(150)), [301])


def test_closures_lambdas_and_partials_are_kept_apart(memory):
    def pick(table):
        return memory(lambda k: table[k])

    functions = [
        *(pick([1]), pick([2]), pick(np.array([3])), memory(lambda k: k + 4)),
        *(memory(lambda k: k + 5), memory(lambda k, by=6: k + by), memory(lambda k, by=7: k + by)),
        *(memory(partial(max, 8)), memory(partial(max, 9)), memory({0: 10}.get)),
    ]
    assert [f(0) for f in functions * 2] == [*range(1, 11)] * 2
    assert memory.statistics()["hits"] == 10


def test_methods_go_by_the_state_of_their_object(memory):
    @dataclass
    class Shop:
        rate: float
        calls: int = 0

        def tax(self, amount):
            return amount * self.rate

        @memory
        def price(self, amount):
            self.calls += 1
            return amount + self.tax(amount)

    class DutyFree(Shop):
        def tax(self, amount):
            return 0

    class Slotted:
        __slots__ = ("rate",)

        def __init__(self, rate):
            self.rate = rate

        def __getstate__(self):
            return None

        def get(self, _):
            return self.rate

    shop, twin = Shop(0.5), Shop(0.5)
    assert [it.price(10) for it in (shop, shop, twin, Shop(1), DutyFree(0.5))] == [
        15,
        15,
        15,
        20,
        10,
    ]
    assert (shop.calls, twin.calls) == (1, 0)
    shop.rate = 2
    assert shop.price(10) == 30
    assert [memory(Slotted(rate).get)(0) for rate in (1, 2)] == [1, 2]


def test_what_is_added_to_still_counts_if_it_is_read(memory):
    class Log:
        def __init__(self, *items):
            self.items = list(items)

        def first(self):
            return self.items[0]

        @memory
        def push(self, item):
            self.items.append(item)
            return self.first()

    assert (Log("a").push(0), Log("b").push(0)) == ("a", "b")


SCRIPT = """
import enum, functools, logging, math, re
import rote_helpers
from rote_helpers import shift
RATES = {"a": 2}
WORD, log = re.compile("a+"), logging.getLogger("prices")
class Unit(enum.Enum):
    ONE = 1
class Base:
    factor = 1
    @property
    def part(self): return 10
@functools.lru_cache
def inner(x): return x + 100
def price(x, extra=0):
    import rote_late
    log.debug(x)
    rates = sum(RATES[k] for k in WORD.findall("a b"))
    parts = inner(x), rote_helpers.bonus(), shift(x), rote_late.FEE, Base.factor, Base().part
    return rates * x * Unit.ONE.value + sum(parts) + extra + math.floor(1.5)
"""
HELPERS = "STEP = 3\ndef bonus(): return 1000\ndef shift(x): return x + STEP\nUNUSED = 0\n"


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("+ extra", "- 1", True),
        ("extra=0", "extra=1", True),
        ('"a": 2', '"a": 2.5', True),
        ('"a+"', '"z"', True),
        ("ONE = 1", "ONE = 2", True),
        ("factor = 1", "factor = 2", True),
        ("return 10\n", "return 11\n", True),
        ("x + 100", "x + 101", True),
        ("return 1000", "return 1001", True),
        ("STEP = 3", "STEP = 4", True),
        ("FEE = 5", "FEE = 6", True),
        ("floor", "ceil", True),
        ("UNUSED = 0", "UNUSED = 1", False),
        ("def price(x, extra=0):", "\n\ndef price(x, extra=0):  # a comment\n", False),
    ],
)
def test_an_edit_makes_answers_stale(memory, tmp_path, monkeypatch, old, new, matters):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    files, answers = {"rote_main": SCRIPT, "rote_helpers": HELPERS, "rote_late": "FEE = 5"}, []
    for edit in (old, new):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text.replace(old, edit))
        importlib.invalidate_caches()
        price = importlib.import_module("rote_main").price
        answers += [memory(price)(7), memory(price)(7)]
        assert answers[-2:] == [price(7)] * 2
        for name in files:
            del sys.modules[name]
    assert (answers[0] != answers[-1], memory.statistics()["hits"]) == (matters, 3 - matters)


def test_a_global_that_changes_between_calls(memory):
    namespace = {"__name__": "notebook", "memory": memory, "RATES": {"a": 1}}
    exec("@memory\ndef rate(k): return RATES[k]", namespace)
    assert namespace["rate"]("a") == 1
    namespace["RATES"]["a"] = 2
    assert namespace["rate"]("a") == 2
    assert "something that it reads, has changed" in memory.explain_last().to_text("en")


def test_a_function_that_reads_the_memory(memory):
    doubled = memory(lambda: 2 * memory["rate"])
    for rate in (1, 2):
        memory["rate"] = rate
        assert doubled() == 2 * rate


def test_other_decorators_and_libraries(memory):
    cubed = memory(lru_cache(lambda x: x**3))
    functions = [cubed, memory(math.factorial), memory(np.square), memory(np.sum), memory(abs)]
    assert [f(4) for f in functions * 2] == [64, 24, 16, 4, 4] * 2
    assert memory.statistics()["hits"] == 5


def test_what_cannot_be_watched_is_refused_by_name(memory):
    connection = sqlite3.connect(":memory:")

    def ask(x):
        return connection.execute("SELECT ?", [x]).fetchone()

    with pytest.raises(ChalkError, match=r'ignore=\["connection"\]'):
        memory(ask)(1)
    assert memory(ask, ignore="connection")(1) == (1,)
    connection.close()
    with pytest.raises(ChalkError, match="generator"):
        memory(lambda: (yield))
