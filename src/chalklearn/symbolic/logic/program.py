"""A theory and an example, checked and indexed for proving."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.builtins import BUILTINS, CONTROL, IF, LIBRARY, NOT, OR, UNSUPPORTED
from chalklearn.symbolic.logic.reading import read_clauses
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import (
    CONS,
    Clause,
    Predicate,
    Struct,
    Term,
    Var,
    arguments,
    is_a,
    predicate,
    predicate_text,
    resolve,
    variables,
)
from chalklearn.symbolic.logic.unifying import Entry

MOST_NESTING = 200  # of negations and branches within one clause
FEW_CLAUSES = 8  # so few are tried in turn, with no index


class Program:
    """A predicate's facts from the example come before its clauses from the theory.

    `stated` holds the predicates that an example may have facts for: those that this one has,
    those that are declared, and those that the theory calls and nothing defines.
    """

    def __init__(
        self, theory: Sequence[Entry], facts: Sequence[Entry], declared: Iterable[Predicate] = ()
    ) -> None:
        self.theory, self.facts = theory, facts
        self.declared = list(declared)
        own = _grouped([*facts, *theory])
        self.entries: dict[Predicate, list[Entry]] = dict(library())
        self.entries |= {key: [] for key in self.declared}
        self.entries |= own
        self.undefined: list[Predicate] = []
        for entry in theory:
            for key in map(predicate, calls(entry.clause.body)):
                if key in self.entries or key in BUILTINS:
                    continue
                if key in UNSUPPORTED:
                    name, line = predicate_text(key), entry.clause.line
                    raise ChalkError("symbolic.logic_unsupported", name=name, line=line)
                self.undefined.append(key)
                self.entries[key] = []
        self.stated = dict.fromkeys([*_grouped(facts), *self.declared, *self.undefined])
        self.defined = dict.fromkeys(_grouped(theory))
        self._indexes: dict[tuple[Predicate, int], dict[object, list[Entry]] | None] = {}

    def is_library(self, key: Predicate) -> bool:
        return key in library() and key not in self.defined and key not in self.stated

    def candidates(self, goal: Struct | str, key: Predicate) -> Sequence[Entry]:
        """The clauses that may match, in order, found by the first argument that has a value."""
        entries = self.entries.get(key, ())
        if len(entries) > FEW_CLAUSES:
            for position, argument in enumerate(map(resolve, arguments(goal))):
                if type(argument) is not Var and (index := self._index(key, position)):
                    return index.get(_outermost(argument), ())
        return entries

    def _index(self, key: Predicate, position: int) -> dict[object, list[Entry]] | None:
        if (key, position) not in self._indexes:
            index: dict[object, list[Entry]] = {}
            for entry in self.entries[key]:
                argument = arguments(entry.clause.head)[position]
                index.setdefault(_outermost(argument), []).append(entry)
            self._indexes[key, position] = None if Var in index else index
        return self._indexes[key, position]


def _outermost(term: Term) -> object:
    return Var if isinstance(term, Var) else predicate(term) if isinstance(term, Struct) else term


def _grouped(entries: Iterable[Entry]) -> dict[Predicate, list[Entry]]:
    groups: dict[Predicate, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(predicate(entry.clause.head), []).append(entry)
    return groups


@cache
def library() -> dict[Predicate, list[Entry]]:
    return _grouped(Entry(clause, "library") for clause in read_clauses(LIBRARY))


def calls(goals: Sequence[Term]) -> Iterator[Struct | str]:
    """The goals, with those inside negations and branches in place of these."""
    pending = list(reversed(goals))
    while pending:
        goal = resolve(pending.pop())
        if isinstance(goal, Struct) and predicate(goal) in CONTROL:
            pending += goal.args[::-1]
        elif isinstance(goal, Struct | str):
            yield goal


def theory_entries(clauses: Iterable[Clause]) -> list[Entry]:
    entries = []
    for clause in clauses:
        _check_head(clause)
        body = tuple(_plain(goal, clause.line, 0) for goal in clause.body)
        entries.append(Entry(Clause(clause.head, body, clause.line), "theory"))
    return entries


def example_entries(clauses: Sequence[Clause]) -> list[Entry]:
    for clause in clauses:
        _check_head(clause)
        if clause.body:
            raise ChalkError("symbolic.logic_rule_in_example", line=clause.line)
        for variable in variables(clause.head):
            raise ChalkError("symbolic.logic_open_fact", line=clause.line, name=variable.name)
    return [Entry(clause, "example") for clause in clauses]


def _check_head(clause: Clause) -> None:
    key = predicate(clause.head)
    if key in (NOT, ("not", 1)):
        raise ChalkError("symbolic.logic_negative_head", line=clause.line)
    if key in BUILTINS or key in CONTROL:
        raise ChalkError("symbolic.logic_redefined", name=predicate_text(key), line=clause.line)


def _plain(goal: Term, line: int, nesting: int) -> Term:
    """The goal with one way to write a negation, and an else for every if."""
    if nesting > MOST_NESTING:
        raise ChalkError("symbolic.logic_nested", line=line, limit=MOST_NESTING)
    if goal == "!":
        raise ChalkError("symbolic.logic_cut", line=line)
    if not isinstance(goal, Struct | str) or is_a(goal, CONS, 2):
        raise ChalkError("symbolic.logic_not_a_goal", line=line, goal=shown(goal))
    if isinstance(goal, str) or (key := predicate(goal)) not in CONTROL:
        return goal
    args = [_plain(argument, line, nesting + 1) for argument in goal.args]
    if key == IF:
        return Struct(";", (Struct("->", tuple(args)), "fail"))
    if key == OR and is_a(goal.args[0], *IF):
        return Struct(";", (arguments(args[0])[0], args[1]))
    if key == ("forall", 2):
        return negated(Struct(",", (args[0], negated(args[1]))))
    return negated(args[0]) if len(args) == 1 else Struct(goal.name, tuple(args))


def negated(goal: Term) -> Struct:
    return Struct("\\+", (goal,))
