"""Changing what a column is taken to hold, when later cases or a retraction show otherwise."""

import json
from collections.abc import Collection

from chalklearn.language import listing, say
from chalklearn.progress import notice
from chalklearn.symbolic.instruction.cells import Cell, is_plain_number, is_word
from chalklearn.table import gaps
from chalklearn.table.kinds import Kind
from chalklearn.table.names import match_column
from chalklearn.workflow.knowledge import pieces
from chalklearn.workflow.knowledge.cases import restate
from chalklearn.workflow.knowledge.store import Store

ENOUGH_NUMBERS = 20  # beside one word, to take that word for a slip


def set_kind(name: str, kind: Kind, store: Store) -> None:
    """What was induced from the column as it was is withdrawn, so that relearning is due."""
    state = store.state
    before, state.columns[name] = state.columns.get(name, kind), kind
    if before == kind:
        return
    if kind == "categorical":
        notice(say("workflow.kb_now_words", name=name))
    elif name == state.target:
        _drop_unanswered(store)
    restate(store, name)
    store.all("UPDATE knowledge SET place = NULL WHERE kind = 'induced'")
    state.learned_from, state.unlearned, state.unindexed = 0, state.cases, state.cases


def _drop_unanswered(store: Store) -> None:
    """An answer such as NA proves to be a gap, once the others are numbers or dates."""
    marked = "kind = 'case' AND answer IN (SELECT value FROM json_each(?))"
    markers = json.dumps(list(gaps.MARKERS))
    numbers = [n for (n,) in store.all(f"SELECT number FROM knowledge WHERE {marked}", markers)]
    if numbers:
        pieces.remove(store, numbers)
        store.state.cases -= len(numbers)
        cases = listing([f"#{number}" for number in numbers], limit=10)
        notice(say("workflow.kb_were_gaps", target=store.state.target, cases=cases))


def _spellings(name: str, store: Store, limit: int = -1) -> list[str]:
    found = store.all("SELECT spelling FROM words WHERE name = ? LIMIT ?", name, limit)
    return [word for (word,) in found]


def with_words(store: Store) -> list[str]:
    """The columns that hold categories because of a word in them."""
    return [
        name
        for name in store.state.columns
        if any(map(is_word, _spellings(name, store)))
        and not match_column(name, store.state.categorical)
    ]


def reconsider(name: str, store: Store) -> None:
    """A column whose last word has been retracted holds numbers again."""
    words = set(_spellings(name, store)) - gaps.MARKERS
    if words and all(map(is_plain_number, words)):
        set_kind(name, "numeric", store)


def point_out_stray(name: str, added: Collection[Cell | None], store: Store) -> None:
    """A word in the first row makes categories of all the numbers that follow it."""
    if not all(isinstance(cell, str) and is_plain_number(cell) for cell in added):
        return
    known = _spellings(name, store, ENOUGH_NUMBERS + 2)
    words = [word for word in known if is_word(word)]
    is_declared = match_column(name, store.state.categorical)
    if len(known) == ENOUGH_NUMBERS + 1 and len(words) == 1 and not is_declared:
        notice(say("workflow.kb_stray_word", name=name, word=words[0]))
