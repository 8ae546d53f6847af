"""Which of the source's facts are carried over, and what they become in the target."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from chalklearn.symbolic.analogy.domains import Domain
from chalklearn.symbolic.analogy.facts import Node, Symbol, held
from chalklearn.symbolic.analogy.matching import Match, Pairs, find_matches
from chalklearn.symbolic.analogy.search import MOST_WORK, best_matches, pairs_of


class Transfer(NamedTuple):
    """`carried` has each fact of the source that is new to the target, and what it becomes.

    `pairs` extends the mapping, which had no partner for the symbols in `identified`, which known
    facts then supplied, nor for those in `unknown`, which have a made-up name.
    """

    carried: dict[Node, Node]
    left_behind: list[Node]
    is_systematic: bool
    pairs: Pairs
    identified: Pairs
    unknown: Pairs


def transfer(
    source: Domain, target: Domain, matches: list[Match], observed: list[Node]
) -> Transfer:
    matched, pairs = {match.source for match in matches}, pairs_of(matches)
    system = _system(source, matched)
    chosen = system or _nearby(source, matched, pairs)
    stated = set(target.held)
    known = {match.source for match in matches if match.target in stated}
    new = [node for node in source.held if node in chosen and node not in known]
    new = [node for node in new if not node.is_conjunction]  # its parts say it all
    left_behind = [fact for fact in source.facts if fact not in chosen and fact not in matched]

    facts = [*target.facts, *observed]
    names, taken = set(_symbols(source, facts)), set(pairs.values())
    for each in _symbols(source, new):
        is_general = each.is_function or each.kind is not str
        if each not in pairs and each not in taken and (each in names or is_general):
            pairs[each] = each
    identified = _identify(source, new, held(facts), pairs)
    pairs |= identified
    names |= set(pairs.values())
    unknown = {each: _made_up(each, names) for each in _symbols(source, new) if each not in pairs}
    pairs |= unknown
    carried = {node: translated(source, node, pairs) for node in new}
    return Transfer(carried, left_behind, bool(system), pairs, identified, unknown)


def _system(source: Domain, matched: set[Node]) -> set[Node]:
    """The statements that are joined to a matched one through the statements that hold them."""
    links = defaultdict(list)
    for whole in source.statements:
        for part in source.parts(whole):
            links[whole].append(part)
            links[part].append(whole)
    reached = {node for node in matched if node in links}
    pending = list(reached)
    while pending:
        fresh = set(links[pending.pop()]) - reached
        reached |= fresh
        pending += fresh
    return reached


def _nearby(source: Domain, matched: set[Node], pairs: Pairs) -> set[Node]:
    """Where no system is matched: the relations of mapped objects, and the attributes of objects
    that already share one.
    """
    alike = {node.args[0] for node in matched if source.is_attribute(node)}
    chosen = [
        fact
        for fact in source.facts
        if (
            fact.args[0] in alike
            if source.is_attribute(fact)
            else any(not node.args and node.symbol in pairs for node in fact.walk())
        )
    ]
    return set(held(chosen))


def _symbols(source: Domain, facts: Sequence[Node]) -> list[Symbol]:
    nodes = (node for fact in facts for node in fact.walk())
    return list(dict.fromkeys(n.symbol for n in nodes if not n.args or source.is_function(n)))


def _identify(source: Domain, new: list[Node], known: list[Node], pairs: Pairs) -> Pairs:
    """Partners for unmapped objects, such that as many carried facts as possible are known."""
    taken = set(pairs.values())
    still_open = [node for node in new if not pairs.keys() >= set(_symbols(source, [node]))]
    matches = [
        match
        for match in find_matches(source, still_open, known)
        if all(pairs[a] == b if a in pairs else b not in taken for a, b in match.pairs.items())
    ]
    found = best_matches(matches, [1] * len(matches), MOST_WORK // 10)
    return {old: partner for old, partner in pairs_of(found.matches).items() if old not in pairs}


def _made_up(old: Symbol, names: set[Symbol]) -> Symbol:
    """`'gravity?'` is whatever plays gravity's part. The name is added to `names`."""
    new = old
    while new == old or new in names:
        new = Symbol(f"{new.name}?", old.is_function)
    names.add(new)
    return new


def translated(source: Domain, node: Node, pairs: Pairs) -> Node:
    is_free = not node.args or source.is_function(node)
    name = pairs[node.symbol].name if is_free else node.name
    return Node(name, tuple(translated(source, a, pairs) for a in node.args), node.is_negated)
