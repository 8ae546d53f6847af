"""Sets and rules as they are shown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from chalklearn.discovery.itemsets.search import Search
from chalklearn.language import Listing, Message, Value, listing, say
from chalklearn.working import Block, Sentence

MOST_ITEMS = 40


def braced(names: Sequence[Any]) -> Listing:
    return listing([str(name) for name in names], "set", MOST_ITEMS)


def named(search: Search, ranks: Iterable[int]) -> Listing:
    return braced([search.names[spot] for spot in sorted(search.spots[list(ranks)].tolist())])


def rule(row: Mapping[str, Any]) -> Message:
    left, right = braced(row["antecedent"]), braced(row["consequent"])
    return say("discovery.items_rule", left=left, right=right)


def left_out(shown: int, count: int) -> list[Block]:
    text: Value = say("discovery.items_some", shown=shown, count=count)
    return [Sentence(text)] if shown < count else []
