"""The structure of a set of facts, and what each statement in it is worth to an analogy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from typing import TypeAlias

from chalklearn.symbolic.analogy.facts import CONNECTIVES, UNORDERED, Node, held

POINTS_PER_ORDER = 2

Shape: TypeAlias = tuple[object, int, bool]  # name, number of arguments, whether negated


def find_functions(facts: Iterable[Node]) -> set[object]:
    """Names such as `mass` in `greater(mass(sun), mass(planet))`: they take one argument, stand
    inside a relation, and are never stated, negated or joined by a connective.
    """
    inside: set[object] = set()
    stated: set[object] = set()
    for fact in facts:
        stated |= {fact.name} if len(fact.args) == 1 else set()
        for node in fact.walk():
            for part in node.args:
                if len(part.args) == 1:
                    is_statement = part.is_negated or node.name in CONNECTIVES
                    (stated if is_statement else inside).add(part.name)
    return inside - stated


def shape(node: Node) -> Shape:
    return node.name, len(node.args), node.is_negated


class Domain:
    """`statements` are all relations and attributes, nested or not, each after its parts."""

    def __init__(self, facts: list[Node], functions: Set[object]) -> None:
        self.facts, self.functions, self.held = facts, functions, held(facts)
        nodes = dict.fromkeys(node for fact in facts for node in fact.walk())
        self.objects = [node for node in nodes if not node.args]
        self.statements = [node for node in nodes if node.args and not self.is_function(node)]
        self.orders: dict[Node, int] = {}
        self.nested: set[Node] = set()
        for node in self.statements:
            parts = list(self.parts(node))
            self.orders[node] = 1 + max((self.orders[part] for part in parts), default=0)
            self.nested.update(parts)

    def is_function(self, node: Node) -> bool:
        return len(node.args) == 1 and node.name in self.functions

    def parts(self, node: Node) -> Iterator[Node]:
        """The statements directly inside a node."""
        for part in node.args:
            if self.is_function(part):
                yield from self.parts(part)
            elif part.args:
                yield part

    def skeleton(self, node: Node) -> str:
        """The node without its objects and the names of its functions. Matches have the same."""
        parts = [self.skeleton(part) for part in node.args]
        head = shape(node) if parts and not self.is_function(node) else ""
        return f"{head}({','.join(sorted(parts) if node.name in UNORDERED else parts)})"

    def is_attribute(self, node: Node) -> bool:
        return len(node.args) == 1 and self.orders[node] == 1

    def points(self, node: Node) -> int:
        """2 × its order for a relation and 0 for an attribute; 1 more inside another statement."""
        own = 0 if self.is_attribute(node) else POINTS_PER_ORDER * self.orders[node]
        return own + (node in self.nested)

    def promise(self, target: "Domain") -> tuple[int, int]:
        """How many statements could match by name, and the most that they could score."""
        room, points = Counter(map(shape, target.statements)), []
        for node in sorted(self.statements, key=self.points, reverse=True):
            if room[shape(node)]:
                room[shape(node)] -= 1
                points.append(self.points(node))
        return len(points), sum(points)
