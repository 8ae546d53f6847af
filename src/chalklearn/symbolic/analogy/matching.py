"""Every way in which one source statement could correspond to one target statement."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from chalklearn.language import ChalkError
from chalklearn.symbolic.analogy.domains import Domain, shape
from chalklearn.symbolic.analogy.facts import UNORDERED, Node, Symbol

MOST_MATCHES = 100_000
MOST_COMPARISONS = 1_000_000
MOST_WAYS = 6_000  # for one pair of statements; seven like parts of an `and` have 5,040


Pairs: TypeAlias = dict[Symbol, Symbol]


class Match(NamedTuple):
    """The two statements correspond if every symbol of the source's is mapped as in `pairs`."""

    source: Node
    target: Node
    pairs: Pairs


def find_matches(domain: Domain, sources: Sequence[Node], targets: Iterable[Node]) -> list[Match]:
    """Relations match only by name, and so must their parts. Functions may differ in name."""
    alike: dict[str, list[Node]] = defaultdict(list)
    for node in targets:
        alike[domain.skeleton(node)].append(node)
    namesakes = [alike[domain.skeleton(node)] for node in sources]
    if sum(map(len, namesakes)) > MOST_MATCHES:
        raise too_many()
    aligner, matches = _Aligner(domain), []
    for source, others in zip(sources, namesakes, strict=True):
        for target in others:
            ways = list(aligner.align(source, target, {}))
            if len(ways) > 1:
                ways = list({frozenset(pairs.items()): pairs for pairs in ways}.values())
            matches += [Match(source, target, pairs) for pairs in ways]
        if len(matches) > MOST_MATCHES:
            raise too_many()
    return matches


def too_many() -> ChalkError:
    return ChalkError("symbolic.analogy_many_matches", limit=MOST_MATCHES)


class _Aligner:
    def __init__(self, domain: Domain) -> None:
        self._is_function, self._comparisons = domain.is_function, 0

    def align(self, source: Node, target: Node, pairs: Pairs) -> Iterator[Pairs]:
        """Each one-to-one extension of `pairs` that turns the source node into the target node."""
        self._comparisons += 1 + len(pairs) // 8
        if self._comparisons > MOST_COMPARISONS:
            raise too_many()
        is_free = not source.args or self._is_function(source)
        if len(source.args) != len(target.args):
            return
        if is_free and (not target.args or self._is_function(target)):
            old, new = source.symbol, target.symbol
            if old not in pairs and new not in pairs.values():
                pairs = pairs | {old: new}
            elif pairs.get(old) != new:
                return
        elif shape(source) != shape(target):
            return
        # Each way so far: its pairs, and the arguments of the target that it has not used.
        ways = [(pairs, target.args)]
        for part in source.args:
            ways = [
                (longer, left[:place] + left[place + 1 :])
                for shorter, left in ways
                for place in range(len(left) if source.name in UNORDERED else 1)
                for longer in self.align(part, left[place], shorter)
            ]
            if len(ways) > MOST_WAYS:
                raise too_many()
        yield from (pairs for pairs, _ in ways)
