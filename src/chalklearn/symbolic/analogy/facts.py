"""Facts as typed, into nodes: objects, and the statements and functions that are built on them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from chalklearn.language import ChalkError, Message
from chalklearn.symbolic.logic.reading import read_clauses
from chalklearn.symbolic.logic.terms import CONS, Clause, Struct, Term, Var, atom_text, to_text

MOST_FACTS, MOST_PARTS, DEEPEST, WIDEST = 5_000, 50_000, 30, 50
NEGATIONS = {"not", "\\+", "非", "并非"}
CONJUNCTIONS = {"and", ",", "且", "并且"}
UNORDERED = CONJUNCTIONS | {"or", ";", "或", "或者"}
# To state one of these is to state its parts as well.
ASSERTING = CONJUNCTIONS | {"cause", "causes", "because", "leads_to", "导致", "引起", "因为"}
CONNECTIVES = ASSERTING | UNORDERED | {"implies", "->", "enables", "prevents", "蕴含", "阻止"}

Facts: TypeAlias = str | Sequence[str]


class Symbol(NamedTuple):
    """What a mapping pairs: an object, or the name of a function. `kind` tells 1 from 1.0."""

    name: str | int | float
    is_function: bool
    kind: type = str


@dataclass(frozen=True, repr=False)
class Node:
    """An object if it has no `args`. `not(p(a))` is the node `p(a)` with `is_negated`.

    Nodes are equal if their `key` is, in which the parts of an `and` or an `or` are sorted.
    """

    name: str | int | float = field(compare=False)
    args: tuple["Node", ...] = field(default=(), compare=False)
    is_negated: bool = field(default=False, compare=False)
    key: str = field(init=False)

    def __post_init__(self) -> None:
        key = atom_text(self.name) if isinstance(self.name, str) else repr(self.name)
        if self.args:
            keys = [part.key for part in self.args]
            key += f"({','.join(sorted(keys) if self.name in UNORDERED else keys)})"
        object.__setattr__(self, "key", "~" * self.is_negated + key)

    @property
    def term(self) -> Term:
        if not self.args:
            return self.name
        term = Struct(str(self.name), tuple(part.term for part in self.args))
        return Struct("not", (term,)) if self.is_negated else term

    @cached_property
    def text(self) -> str:
        return to_text(self.term)

    @cached_property
    def symbol(self) -> Symbol:
        """For an object or a function."""
        return Symbol(self.name, bool(self.args), type(self.name))

    @property
    def opposite(self) -> "Node":
        return Node(self.name, self.args, not self.is_negated)

    @property
    def is_conjunction(self) -> bool:
        """Whether it says no more than its parts do."""
        return self.name in CONJUNCTIONS and len(self.asserted) == len(self.args) > 0

    @property
    def asserted(self) -> list["Node"]:
        """The parts that are true if this is."""
        is_asserting = self.name in ASSERTING and not self.is_negated
        return [part for part in self.args if part.args] if is_asserting else []

    def walk(self) -> Iterator["Node"]:
        """Its parts, the innermost first, and then itself."""
        for part in self.args:
            yield from part.walk()
        yield self

    def __repr__(self) -> str:
        return self.text


def fact_texts(facts: Facts) -> list[str]:
    """Each fact once, as Prolog with no full stop, spelled as an inference's `text` is."""
    return [fact.text for fact in read_facts(facts)]


def read_facts(facts: Facts) -> list[Node]:
    """A text, or a list of texts. Facts that stand one to a line need no full stops."""
    texts = [facts] if isinstance(facts, str) else facts
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        raise ChalkError("symbolic.analogy_not_text", kind=type(facts).__name__)
    clauses = [clause for text in texts for clause in _clauses(text)]
    if len(clauses) > MOST_FACTS:
        raise ChalkError("symbolic.analogy_many_facts", count=len(clauses), limit=MOST_FACTS)
    nodes = [_fact(clause) for clause in clauses]
    if sum(1 for node in nodes for _ in node.walk()) > MOST_PARTS:
        raise ChalkError("symbolic.analogy_many_parts", limit=MOST_PARTS)
    return list(dict.fromkeys(nodes))


def held(facts: Iterable[Node]) -> list[Node]:
    """The facts and all that they assert, each part before its whole."""
    return list(dict.fromkeys(node for fact in facts for node in (*held(fact.asserted), fact)))


@contextmanager
def located(where: Message) -> Iterator[None]:
    """A mistake says which set of facts it is in."""
    try:
        yield
    except ChalkError as error:
        raise ChalkError("symbolic.analogy_in", where=where, message=error.message) from None


def _clauses(text: str) -> list[Clause]:
    try:
        return read_clauses(text)
    except ChalkError as error:
        if error.message.key == "symbolic.logic_syntax":
            with suppress(ChalkError):
                lines = enumerate(text.splitlines(), 1)
                return [Clause(c.head, c.body, n) for n, line in lines for c in read_clauses(line)]
        raise


def _fact(clause: Clause) -> Node:
    if clause.body:
        raise ChalkError("symbolic.analogy_rule", line=clause.line)
    node = _node(clause.head, clause.line, 1)
    if not node.args:
        raise ChalkError("symbolic.analogy_bare_word", line=clause.line, word=node.text[:60])
    return node


def _node(term: Term, line: int, depth: int) -> Node:
    if isinstance(term, Var):
        raise ChalkError("symbolic.analogy_variable", line=line, name=term.name)
    if not isinstance(term, Struct):
        return Node(term)
    if term.name == CONS:
        raise ChalkError("symbolic.analogy_list", line=line)
    if depth > DEEPEST or len(term.args) > WIDEST:
        raise ChalkError("symbolic.analogy_deep", line=line, deepest=DEEPEST, widest=WIDEST)
    args = tuple(_node(part, line, depth + 1) for part in term.args)
    if term.name in NEGATIONS and len(args) == 1 and args[0].args:
        return args[0].opposite
    return Node(term.name, args)
