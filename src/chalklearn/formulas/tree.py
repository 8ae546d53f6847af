"""A formula as a tree whose equal parts are one object, so each is computed once."""

from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakValueDictionary


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """`kind` is "number", "symbol", one of + - * / ^, "neg", or the name of a function.

    `names` are the symbols in it, and `size` counts its nodes as they would be written out.
    """

    kind: str
    parts: tuple["Node", ...]
    value: float
    name: str
    names: frozenset[str]
    depth: int
    size: int

    def equals(self, value: float) -> bool:
        return self.kind == "number" and self.value == value


_made: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()


def node(kind: str, *parts: Node, value: float = 0.0, name: str = "") -> Node:
    """Just as it is given. The functions below also simplify."""
    key = (kind, parts, value, name)
    if (found := _made.get(key)) is None:
        names = frozenset([name] if kind == "symbol" else ()).union(*(p.names for p in parts))
        depth = 1 + max((part.depth for part in parts), default=0)
        size = 1 + sum(part.size for part in parts)
        found = _made[key] = Node(kind, parts, value, name, names, depth, size)
    return found


def number(value: float) -> Node:
    """A number is never negative: its minus sign is a node of its own."""
    return node("neg", number(-value)) if value < 0 else node("number", value=abs(float(value)))


def symbol(name: str) -> Node:
    return node("symbol", name=name)


ZERO, ONE, TWO = number(0), number(1), number(2)


def negative(u: Node) -> Node:
    if u.kind == "neg":
        return u.parts[0]
    return u if u.equals(0) else node("neg", u)


def plus(u: Node, v: Node) -> Node:
    if u.equals(0) or v.equals(0):
        return v if u.equals(0) else u
    return minus(u, v.parts[0]) if v.kind == "neg" else node("+", u, v)


def minus(u: Node, v: Node) -> Node:
    if u.equals(0) or v.equals(0):
        return negative(v) if u.equals(0) else u
    if _is_plain(u) and _is_plain(v):
        return number(u.value - v.value)
    return plus(u, v.parts[0]) if v.kind == "neg" else node("-", u, v)


def times(u: Node, v: Node) -> Node:
    if u.equals(0) or v.equals(0):
        return ZERO
    if u.equals(1) or v.equals(1):
        return v if u.equals(1) else u
    if u.kind == "neg":
        return negative(times(u.parts[0], v))
    if v.kind == "neg":
        return negative(times(u, v.parts[0]))
    if v.kind == "/" and v.parts[0].equals(1):
        return over(u, v.parts[1])
    return node("*", v, u) if _is_plain(v) else node("*", u, v)


def over(u: Node, v: Node) -> Node:
    if u.equals(0) or v.equals(1):
        return u
    return negative(over(u.parts[0], v)) if u.kind == "neg" else node("/", u, v)


def power(u: Node, v: Node) -> Node:
    if v.equals(0) or v.equals(1):
        return ONE if v.equals(0) else u
    return node("^", u, v)


def in_order(roots: Iterable[Node]) -> list[Node]:
    """Each distinct node once, after its parts, from left to right. Nothing recurses."""
    done: dict[Node, None] = {}
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        top, is_ready = waiting.pop()
        if is_ready:
            done[top] = None
        elif top not in done:
            waiting += [(top, True), *((part, False) for part in reversed(top.parts))]
    return list(done)


def _is_plain(u: Node) -> bool:
    return u.kind == "number" and not u.name
