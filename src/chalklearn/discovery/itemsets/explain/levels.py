"""Apriori's levels, from the candidates and counts that the search recorded."""

import numpy as np

from chalklearn.discovery.itemsets.counting import natural
from chalklearn.discovery.itemsets.explain.pictures import item_bars, lattice
from chalklearn.discovery.itemsets.explain.wording import braced, left_out, named
from chalklearn.discovery.itemsets.levels import Level
from chalklearn.discovery.itemsets.search import Search
from chalklearn.language import Value, percent, say
from chalklearn.working import Block, Section, Sentence, Table

OPEN_LEVELS = 5


def steps(search: Search, most: int) -> Section:
    rows: list[list[Value]] = [
        [number, braced(items)] for number, items in enumerate(search.first_baskets, 1)
    ]
    header = [say("discovery.items_basket"), say("discovery.items_items")]
    blocks: list[Block] = [Table("baskets", header, rows), *left_out(len(rows), search.total)]
    blocks.append(Sentence(say("discovery.items_principle")))
    if search.limits.closed:
        blocks.append(Sentence(say("discovery.items_generators")))
    blocks.append(_first(search, most))
    blocks += [_later(search, level, most) for level in search.levels[2:]]
    last = search.levels[-1]
    if len(last) > 1:
        blocks.append(Sentence(say("discovery.items_longest", size=last.size)))
    else:
        blocks.append(Sentence(say("discovery.items_ends", size=last.size)))
    blocks += [*_overview(search), *lattice(search)]
    if search.closures:
        blocks.append(_closures(search, most))
    return Section("steps", say("discovery.items_steps"), blocks)


def _header() -> list[Value]:
    return [
        say("discovery.items_candidate"),
        say("discovery.items_count"),
        say("discovery.items_fate"),
    ]


def _fate(search: Search, count: int, is_kept: bool) -> Value:
    if count < search.least:
        return say("discovery.items_rare", least=search.least)
    return say("discovery.items_frequent" if is_kept else "discovery.items_no_generator")


def _first(search: Search, most: int) -> Section:
    level, counts = search.levels[1], search.item_counts
    shown = np.argsort(-counts, kind="stable")[:most].tolist()
    if len(shown) == len(counts):
        shown.sort(key=lambda at: natural(search.every_item[at]))
    kept = set(search.names.gather(search.spots[level.items[:, 0]]))
    names = [search.every_item[at] for at in shown]
    rows: list[list[Value]] = [
        [braced([name]), count, _fate(search, count, name in kept)]
        for name, count in zip(names, counts[shown].tolist(), strict=True)
    ]
    marked = [at for at, name in enumerate(names) if name in kept]
    blocks: list[Block] = [
        Sentence(say("discovery.items_singles", count=len(counts), frequent=level.frequent)),
        Table("level-1-candidates", _header(), rows, marked=marked),
        *left_out(len(rows), len(counts)),
        item_bars(search),
    ]
    if search.is_rarest_first:
        blocks.append(Sentence(say("discovery.items_rarest_first")))
    return Section("level-1", say("discovery.items_level", size=1), blocks)


def _later(search: Search, level: Level, most: int) -> Section:
    assert level.trail is not None
    size, trail = level.size, level.trail
    kept = set(map(tuple, level.items[: len(trail.items)].tolist()))
    rows: list[list[Value]] = []
    marked = []
    for items, lacking, count in zip(*(part[:most].tolist() for part in trail), strict=True):
        if count < 0:
            subset = named(search, [*items[:lacking], *items[lacking + 1 :]])
            key = "discovery.items_not_kept" if search.limits.closed else "discovery.items_pruned"
            rows.append([named(search, items), None, say(key, subset=subset)])
        else:
            marked += [len(rows)] * (tuple(items) in kept)
            rows.append([named(search, items), count, _fate(search, count, tuple(items) in kept)])
    if size == 2:
        text = say("discovery.items_pairs", joined=level.joined, frequent=level.frequent)
    else:
        text = say(
            "discovery.items_joined",
            below=size - 1,
            joined=level.joined,
            pruned=level.joined - level.counted,
            counted=level.counted,
            frequent=level.frequent,
        )
    blocks: list[Block] = [Sentence(text if rows else say("discovery.items_no_join"))]
    if rows:
        blocks.append(Table(f"level-{size}-candidates", _header(), rows, marked=marked))
    blocks += left_out(len(rows), level.joined)
    title = say("discovery.items_level", size=size)
    return Section(f"level-{size}", title, blocks, folded=size > OPEN_LEVELS)


def _overview(search: Search) -> list[Block]:
    header = [
        say("discovery.items_size"),
        say("discovery.items_candidates"),
        say("discovery.items_were_pruned"),
        say("discovery.items_were_counted"),
        say("discovery.items_frequent"),
        *[say("discovery.items_generator")] * search.limits.closed,
    ]
    rows = [
        [each.size, each.joined, each.joined - each.counted, each.counted, each.frequent, len(each)]
        for each in search.levels[1:]
    ]
    rows = [row[: len(header)] for row in rows]
    return [Table("levels", header, rows, say("discovery.items_overview"))]


def _closures(search: Search, most: int) -> Section:
    header = [
        say("discovery.items_generator"),
        say("discovery.items_closure"),
        say("discovery.items_count"),
        say("discovery.items_support"),
    ]
    rows: list[list[Value]] = [
        [named(search, generator), named(search, closure), count, percent(count / search.total)]
        for generator, closure, count in search.closures[:most]
    ]
    blocks: list[Block] = [
        Sentence(say("discovery.items_closures")),
        Table("closures", header, rows),
    ]
    blocks += left_out(len(rows), sum(map(len, search.levels)))
    return Section("closing", say("discovery.items_closing"), blocks)
