"""Learning from a whole table.

The boundaries do not depend on the order of the rows, but the work does. So the positives come
first, and then the negatives, nearest to S first. Rows that would change nothing are skipped.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chalklearn.language import ChalkError, Message, listing, say
from chalklearn.symbolic.concepts.conditions import Conditions, Hypothesis
from chalklearn.symbolic.concepts.elimination import Elimination, generalised
from chalklearn.table.intake import Array


class Examples(NamedTuple):
    """`rows` hold conditions, and `numbers` say what the user calls each row."""

    conditions: Conditions
    rows: Array
    is_positive: Array
    numbers: Array


def find_s(examples: Examples) -> Iterator[tuple[int, Hypothesis]]:
    """Each positive row that changes S, and S after it."""
    specific, left = None, np.flatnonzero(examples.is_positive)
    while len(left):
        specific = generalised(examples.conditions, specific, examples.rows[left[0]])
        yield int(left[0]), specific
        left = left[~examples.conditions.covers(specific, examples.rows)[left]]


def most_specific(examples: Examples) -> Hypothesis | None:
    return [None, *(specific for _, specific in find_s(examples))][-1]


def near_misses(examples: Examples, specific: Hypothesis | None) -> Iterator[int]:
    """The negative rows, without any that every hypothesis rejects once it rejects an earlier one.

    That is so if, of the conditions that cover S, it meets only some that the earlier one meets.
    """
    conditions, left = examples.conditions, np.flatnonzero(~examples.is_positive)
    if specific is None:
        yield from left.tolist()
        return
    met = np.zeros((len(specific), len(left)), np.int8)  # how many, in each column
    for k, own in enumerate(specific):
        cells = examples.rows[left, conditions.column[own]]
        met[k] = conditions.meets(cells, conditions.path(own)).sum(axis=0)
    order = np.argsort(-met.sum(axis=0), kind="stable")
    left, met = left[order], met[:, order]
    while len(left):
        yield int(left[0])
        tells_more = (met > met[:, :1]).any(axis=0)
        left, met = left[tells_more], met[:, tells_more]


def eliminate(examples: Examples, specific: Hypothesis | None, limit: int) -> Elimination:
    if clash := contradiction(examples, specific):
        raise ChalkError("symbolic.concept_no_fit", reason=clash)
    state = Elimination(examples.conditions, limit, specific)
    for index in near_misses(examples, specific):
        state.negative(examples.rows[index])
    return state


def contradiction(examples: Examples, specific: Hypothesis | None) -> Message | None:
    """If S covers negatives: one of them, and a few positives that cannot be covered without it."""
    conditions, rows, numbers = examples.conditions, examples.rows, examples.numbers
    if specific is None:
        return None
    wrong = np.flatnonzero(conditions.covers(specific, rows) & ~examples.is_positive)
    if not len(wrong):
        return None
    negative, positives = wrong[0], np.flatnonzero(examples.is_positive)
    twins = positives[(rows[positives] == rows[negative]).all(axis=1)]
    number = int(numbers[negative])
    if len(twins):
        reason = say("symbolic.concept_twins", positive=int(numbers[twins[0]]), negative=number)
    else:
        culprits = numbers[_culprits(examples, positives, rows[negative])].tolist()
        shown = listing(culprits, limit=30)
        reason = say(
            "symbolic.concept_clash", positives=shown, count=len(culprits), negative=number
        )
    if len(wrong) == 1:
        return reason
    others = listing(numbers[wrong[1:]].tolist(), limit=10)
    return say("symbolic.concept_more_clashes", reason=reason, rows=others, count=len(wrong) - 1)


def _culprits(examples: Examples, positives: Array, negative: Array) -> Array:
    """Positives whose generalisation covers the negative, none of which can be spared."""
    conditions, rows = examples.conditions, examples.rows[positives]
    first, met = conditions.packed(rows[0]), conditions.met_by(negative)
    # Each of these conditions of the first positive rejects the negative, so a row must fail it.
    exits = [c for own in first for c in [c for c in conditions.path(own) if c not in met][-1:]]
    fails = np.array([~conditions.covers((c,), rows) for c in exits]).reshape(-1, len(rows))
    chosen = [0]
    while len(fails):
        chosen.append(int(fails.sum(axis=0).argmax()))
        fails = fails[~fails[:, chosen[-1]]]
    for spare in list(chosen) if len(chosen) <= 30 else ():
        specific = None
        for index in (rest := [index for index in chosen if index != spare]):
            specific = generalised(conditions, specific, rows[index])
        if specific is not None and met.issuperset(specific):
            chosen = rest
    return positives[sorted(chosen)]
