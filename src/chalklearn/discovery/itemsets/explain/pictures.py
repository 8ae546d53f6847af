"""The items' counts, the tree of candidates, and where the rules lie."""

import numpy as np

from chalklearn.discovery.itemsets.explain.wording import named, rule
from chalklearn.discovery.itemsets.rules import Derivation
from chalklearn.discovery.itemsets.search import Search
from chalklearn.language import say
from chalklearn.working import Axis, Bars, Block, Guide, Plot, Points, Tree, TreeNode
from chalklearn.working.plots import evenly, sampled

MOST_BARS, MOST_NODES, MOST_NAMED = 20, 45, 12


def item_bars(search: Search) -> Plot:
    top = np.argsort(-search.item_counts, kind="stable")[:MOST_BARS]
    names = Axis(None, ticks=[str(search.every_item[at]) for at in top])
    least = Guide("x", search.least, say("discovery.items_least"))
    layers = [Bars(search.item_counts[top].tolist()), least]
    caption = say("discovery.items_bars")
    return Plot("items", caption, Axis(say("discovery.items_count")), names, layers)  # type: ignore[arg-type]


def lattice(search: Search) -> list[Block]:
    """Each candidate under the set that it extends, if there are few enough to draw."""
    first = search.levels[1]
    if not 0 < len(first) + sum(level.joined for level in search.levels[2:]) <= MOST_NODES:
        return []
    counts = dict(zip(map(tuple, first.items.tolist()), first.counts.tolist(), strict=True))
    for level in search.levels[2:]:
        assert level.trail is not None
        items, _, found = (part.tolist() for part in level.trail)
        counts |= zip(map(tuple, items), found, strict=True)
    nodes = [TreeNode(None, None, named(search, []), search.total, "test")]
    places: dict[tuple[int, ...], int] = {(): 0}
    for items in sorted(counts):  # which is depth first
        places[items], count = len(nodes), counts[items]
        parent, label = places[items[:-1]], named(search, items)
        if count < 0:
            nodes.append(TreeNode(parent, None, label, say("discovery.items_cut"), "folded"))
        else:
            nodes.append(TreeNode(parent, None, label, count, colour=int(count < search.least)))
    return [Tree("candidates", nodes, say("discovery.items_tree"))]


def rule_points(derivation: Derivation) -> Plot:
    rules = derivation.frame[evenly(len(derivation.frame))].reverse()  # the best are drawn on top
    is_apart = not rules.select("count", "confidence").is_duplicated().any()
    names = [*map(rule, rules.iter_rows(named=True))] if len(rules) <= MOST_NAMED else None
    points = Points(
        rules["support"].to_list(),
        rules["confidence"].to_list(),
        values=rules["lift"].to_list(),
        names=names if is_apart else None,
    )
    caption = sampled(say("discovery.items_points"), len(rules), len(derivation.frame))
    x, y = Axis(say("discovery.items_support")), Axis(say("discovery.items_confidence"))
    return Plot("rule-map", caption, x, y, [points], shade=say("discovery.items_lift"))
