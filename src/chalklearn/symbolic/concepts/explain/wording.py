"""Hypotheses and counts as a reader sees them."""

from collections.abc import Sequence

from chalklearn.language import Listing, Value, listing, quantity, say
from chalklearn.symbolic.concepts.conditions import Conditions, Hypothesis
from chalklearn.table.spelling import label_value

MOST_SLOTS = 8  # with more columns than this, a hypothesis names its conditions instead
MOST_CONDITIONS = 30


def cell(conditions: Conditions, condition: int) -> str:
    value = conditions.value(condition)
    return "?" if value is None else label_value(value)


def bracketed(conditions: Conditions, hypothesis: Hypothesis | None) -> Value:
    """⟨Sunny, ?, ?⟩ as in the textbooks."""
    if hypothesis is None:
        return "∅"
    if conditions.width > MOST_SLOTS:
        return in_words(conditions, hypothesis)
    return "⟨" + ", ".join(cell(conditions, c) for c in conditions.spread(hypothesis)) + "⟩"


def in_words(conditions: Conditions, hypothesis: Hypothesis | None) -> Value:
    if hypothesis is None:
        return say("symbolic.concept_nothing")
    if not hypothesis:
        return say("symbolic.concept_anything")
    names = conditions.schema.names
    tests = [
        f"{names[conditions.column[c]]} {'=∈'[c in conditions.children]} {cell(conditions, c)}"
        for c in hypothesis
    ]
    return listing(tests, "and", MOST_CONDITIONS)


def several(conditions: Conditions, hypotheses: Sequence[Hypothesis], most: int = 6) -> Value:
    shown = tuple(bracketed(conditions, each) for each in hypotheses[:most])
    return Listing(shown, "semicolon", len(hypotheses) - len(shown))


def amount(count: int) -> Value:
    """Every digit, while they can be taken in."""
    if count < 10**15:
        return count
    if count < 10**300:
        return quantity(float(count))
    return f"{str(count)[0]}.{str(count)[1:6]}e{len(str(count)) - 1}"


def cut_short(shown: int, count: int) -> Value:
    return say("symbolic.concept_first", shown=shown, count=count) if shown < count else None
