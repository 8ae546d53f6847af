"""Checking a typed rule against the schema: its names, the kinds of its values, and its words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chalklearn.language import ChalkError, Message, listing, say, suggestion
from chalklearn.symbolic.instruction import regions
from chalklearn.symbolic.instruction.cells import KINDS, Cell, key_of, misspelt, read_cell, shown
from chalklearn.symbolic.instruction.examples import Examples
from chalklearn.symbolic.instruction.parser import Test, Typed, Word
from chalklearn.symbolic.instruction.rules import ORDERS, Condition, Rule
from chalklearn.table.names import match_column

ENOUGH_EXAMPLES = 10  # to take a word that none of them has for a mistake
_RUN_ON = re.compile(r"[^\W\d].*[=<>≤≥≠＝＜＞]")  # sunny humidity > 75
_OPENS = {"≤": ("<=", "≤"), "≥": (">=", "≥"), "<": ("<",), ">": (">",)}


class Doubt(NamedTuple):
    """Something in a rule that the examples do not have. It `may_come` later, or never can."""

    message: Message
    is_likely_mistake: bool
    may_come: bool = True


def bind(typed: Typed, examples: Examples, named: Sequence[str] = ()) -> Rule:
    """`named` are the columns that only other rules have. Quotes say that a new word is meant."""
    if typed.target is None:  # then no
        target = rf"(?<![a-z0-9]){re.escape(examples.target)}(?![a-z0-9])|[=<>≤≥≠]"
        if not typed.answer.is_quoted and re.search(target, typed.answer.text, re.IGNORECASE):
            raise typed.mistake(typed.answer, say("symbolic.told_needs_answer"))
    elif not any(
        match_column(name, [examples.target])
        for name in (typed.target.text, typed.target.text.removeprefix("就").strip())
    ):
        problem = say("symbolic.told_other_target", name=typed.target.text, target=examples.target)
        raise typed.mistake(typed.target, problem)
    binder = _Binder(typed, examples, list(dict.fromkeys([*examples.table.columns, *named])))
    alternatives = [
        tuple(dict.fromkeys(map(binder.condition, each))) for each in typed.alternatives
    ]
    for conditions in alternatives:
        if regions.example(conditions) is None:
            words = listing([condition.words() for condition in conditions], "and")
            raise ChalkError("symbolic.told_impossible", conditions=words)
    answer = binder.value(examples.target, typed.answer, "=")
    return Rule(tuple(dict.fromkeys(alternatives)), answer)


def doubts(rule: Rule, examples: Examples) -> list[Message]:
    """What a rule names that no example has."""
    if examples.table.is_empty():
        return []
    found = _doubts([*rule.conditions, Condition(examples.target, "=", (rule.answer,))], examples)
    messages: list[Message] = []
    for doubt in found:
        messages += [doubt.message] * (doubt.message not in messages)
    return messages


def _doubts(conditions: Sequence[Condition], examples: Examples) -> Iterator[Doubt]:
    for name, sign, values in conditions:
        yield from _of_name(name, examples)
        for value in values:
            yield from _of_value(name, sign, value, examples)


def _of_name(name: str, examples: Examples) -> Iterator[Doubt]:
    known = [column for column in examples.table.columns if column != examples.target]
    if known and name not in known and name != examples.target:
        message = say("symbolic.told_no_column", name=name, hint=suggestion(name, known))
        yield Doubt(message, examples.is_whole or bool(misspelt(name, known)))


def _of_value(name: str, sign: str, value: Cell, examples: Examples) -> Iterator[Doubt]:
    kind = examples.kind(name)
    words = examples.words(name) if kind == "categorical" else []
    if words and sign in ORDERS:
        message = say("symbolic.told_no_order", name=name, words=listing(words, limit=8))
        yield Doubt(message, True, False)
    elif words and key_of(value) not in map(key_of, words):
        text = key_of(value)
        message = say("symbolic.told_no_word", name=name, word=text, hint=suggestion(text, words))
        yield Doubt(message, len(examples.table) >= ENOUGH_EXAMPLES or bool(misspelt(text, words)))
    elif kind in ("numeric", "date") and KINDS[type(value)] != kind:
        key = "symbolic.told_needs_number" if kind == "numeric" else "symbolic.told_needs_date"
        yield Doubt(say(key, name=name, word=shown(value)), True, False)
    elif sign in ORDERS and isinstance(value, str):
        yield Doubt(say("symbolic.told_needs_order", sign=sign, word=value), True, False)


class _Binder(NamedTuple):
    typed: Typed
    examples: Examples
    names: list[str]

    def condition(self, test: Test) -> Condition:
        word, sign, words = test
        name = match_column(word.text, self.names) or word.text
        if match_column(name, [self.examples.target]):
            raise self.typed.mistake(word, say("symbolic.told_tests_target", name=name))
        if name not in self.names:
            self._refuse(word, _of_name(name, self.examples))
            self.names.append(name)
        if sign in ORDERS and len(words) > 1:
            raise self.typed.mistake(words[1], say("symbolic.told_one_value", sign=sign))
        if sign in ORDERS and self.examples.kind(name) == "categorical":
            # A band such as <=30 is a word, and "age <= 30" can mean nothing else.
            bands = [opening + words[0].text for opening in _OPENS[sign]]
            for band in self.examples.words(name):
                if band.replace(" ", "") in bands:
                    return Condition(name, "=", (band,))
        values = dict.fromkeys(self.value(name, each, sign) for each in words)
        return Condition(name, sign, tuple(values))

    def value(self, name: str, word: Word, sign: str) -> Cell:
        kind = self.examples.kind(name)
        try:
            value = read_cell(name, word.text, kind if kind == "categorical" else None)
        except ChalkError:
            problem = say("symbolic.told_unclear", word=word.text)
            raise self.typed.mistake(word, problem) from None
        if value is None:
            raise self.typed.mistake(word, say("symbolic.told_needs_value"))
        if kind == "categorical":
            spelt = (w for w in self.examples.words(name) if key_of(w) == key_of(value))
            if known := next(spelt, None):
                return known
        if not word.is_quoted and _RUN_ON.search(word.text):
            raise self.typed.mistake(word, say("symbolic.told_runs_on", word=word.text))
        self._refuse(word, _of_value(name, sign, value, self.examples))
        return value

    def _refuse(self, word: Word, found: Iterator[Doubt]) -> None:
        for message, is_likely_mistake, may_come in found:
            if not may_come:
                raise self.typed.mistake(word, message)
            if is_likely_mistake and not word.is_quoted:
                remedy = say("symbolic.told_quote_it")
                raise self.typed.mistake(word, listing([message, remedy], "space"))
