"""The whole document: what was read, what was found, and if asked, how."""

from chalklearn.discovery.itemsets.explain import levels, rules
from chalklearn.discovery.itemsets.explain.wording import braced, left_out
from chalklearn.discovery.itemsets.levels import RECORDED
from chalklearn.discovery.itemsets.rules import Derivation
from chalklearn.discovery.itemsets.search import Search
from chalklearn.language import Value, percent, say
from chalklearn.working import Block, Section, Sentence, Table, Working

MOST_LISTED, MOST_STEPS = 20, 30


def report(search: Search, derivation: Derivation | None, steps: bool, full: bool) -> Working:
    listed, most = (None, RECORDED) if full else (MOST_LISTED, MOST_STEPS)
    share = percent(search.least / search.total)
    size = say("discovery.items_data", total=search.total, items=len(search.every_item))
    key = "discovery.items_chosen" if search.is_chosen else "discovery.items_threshold"
    if search.notes:
        size = say("discovery.items_data_or_form", data=size)
    texts = [*search.notes, size, say(key, least=search.least, share=share)]
    blocks: list[Block] = [*map(Sentence, texts)]
    if derivation:
        blocks.append(rules.found(derivation, listed))
    blocks.append(_sets(search, listed))
    if steps:
        blocks.append(levels.steps(search, most))
        blocks += rules.steps(derivation, most, listed) if derivation else []
    return Working(say("discovery.items_title") if derivation else _title(search), blocks)


def _title(search: Search) -> Value:
    return say("discovery.items_closed_sets" if search.limits.closed else "discovery.items_sets")


def _sets(search: Search, most: int | None) -> Section:
    if not len(search):
        top = int(search.item_counts.max())
        key = "discovery.items_no_sets" if top < search.least else "discovery.items_all_longer"
        return Section("sets", _title(search), [Sentence(say(key, count=top), "notice")])
    sets = search.frame
    key = "discovery.items_closed_found" if search.limits.closed else "discovery.items_sets_found"
    blocks: list[Block] = [Sentence(say(key, count=len(sets), size=sets["size"][-1]), "result")]
    is_thinned = most is not None and len(sets) > most and sets["size"][-1] > 1
    if is_thinned:
        sets = sets.filter(sets["size"] > 1).sort("count", descending=True, maintain_order=True)
    rows: list[list[Value]] = [
        [braced(items), count, percent(support)] for items, _, count, support in sets[:most].rows()
    ]
    header = [
        say("discovery.items_a_set"),
        say("discovery.items_count"),
        say("discovery.items_support"),
    ]
    blocks.append(Table("set-list", header, rows))
    if is_thinned:
        blocks.append(Sentence(say("discovery.items_commonest", shown=len(rows))))
    else:
        blocks += left_out(len(rows), len(sets))
    return Section("sets", _title(search), blocks)
