"""Regression: the steps of a proof, taken again from a goal whose constants are variables.

The theory's clauses are unified as they were in the proof, and the example's facts are not, so
what is left unproved at the leaves is the weakest condition under which the same proof works.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.builtins import FIRST_ONLY, NOT, OR, TESTS, UNIFY
from chalklearn.symbolic.logic.program import Program, negated
from chalklearn.symbolic.logic.proving import Prover, Step, branches
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import (
    Clause,
    Predicate,
    Struct,
    Term,
    Var,
    arguments,
    joined,
    operands,
    resolve,
    substitute,
    variables,
)
from chalklearn.symbolic.logic.unifying import Bindings, Entry, Renaming

MOST_CONDITIONS = 5000
MOST_ASSUMED = 20_000  # inferences, in listing the ways in which a goal could be proved


@dataclass
class Criterion:
    """Where regression stops: at the example's facts, at built-in predicates, and at `named`."""

    program: Program
    named: Collection[Predicate] = ()

    def opens(self, step: Step) -> bool:
        return step.source == "theory" and step.key not in self.named

    @cached_property
    def any_example(self) -> Program:
        """The program in which every operational goal is true."""
        keys = dict.fromkeys([*self.program.stated, *self.named])
        heads = [Struct(n, tuple(Var() for _ in range(arity))) if arity else n for n, arity in keys]
        theory = [
            entry
            for key in self.program.defined
            if key not in self.named
            for entry in self.program.entries[key]
            if entry.source == "theory"
        ]
        return Program(theory, [Entry(Clause(head), "example") for head in heads])

    def possible_proofs(self, *goals: Term) -> Iterator[list[Step]]:
        """In Prolog's order, the steps of every proof that some example could give."""
        prover = Prover(self.any_example, MOST_ASSUMED, assuming=True)
        return prover.proofs(*operands(renamed(joined(goals))))


class Node(NamedTuple):
    """A step of the proof, and the general goal that stands in its place."""

    step: Step
    goal: Term
    is_condition: bool


@dataclass
class Regression:
    """`known` holds the variables that have a value whenever a proof reaches the present step.
    `wanted` holds those that the asker leaves open.
    """

    criterion: Criterion
    bindings: Bindings
    known: set[Var]
    wanted: Sequence[Term] = ()
    nodes: list[Node] = field(default_factory=list)
    conditions: list[Term] = field(default_factory=list)

    def follow(self, goals: Sequence[Term], steps: Sequence[Step], open_root: bool = False) -> None:
        pending, closed_at = list(reversed(goals)), None
        for step in steps:
            if closed_at is not None and step.depth > closed_at:
                continue
            goal, closed_at, mark = pending.pop(), None, len(self.bindings.trail)
            if step.key == OR:
                pending += reversed(self._branch(step, goal, pending))
            elif step.key == UNIFY:
                self.bindings.unify(*arguments(goal))
                self.nodes.append(Node(step, goal, False))
            elif self.criterion.opens(step) or (open_root and step.parent is None):
                pending += reversed(self._body(step, goal))
                self.nodes.append(Node(step, goal, False))
            elif step.key == NOT or step.key in TESTS:
                self._require(step, self._frozen(step, goal))
            else:
                if step.key == FIRST_ONLY and self.criterion.program.is_library(step.key):
                    self._check_commitment(step, goal, pending)
                self._require(step, goal)
                self.known.update(variables(goal))
                closed_at = step.depth
            for variable in self.bindings.trail[mark:]:
                if variable in self.known:
                    self.known.update(variables(variable))

    def _body(self, step: Step, goal: Term) -> list[Term]:
        assert isinstance(step.choice, Entry)
        renaming: Renaming = {}
        self.bindings.match(step.choice.head, goal, renaming)  # it matched a more special goal
        for written, value in renaming.items():
            if isinstance(value := resolve(value), Var) and value.name == "_":
                value.name = written.name
        return [self.bindings.build(part, renaming) for part in step.choice.body]

    def _branch(self, step: Step, goal: Term, pending: Sequence[Term]) -> list[Term]:
        condition, then, otherwise = branches(goal)
        if condition and step.choice == 0:
            self._check_commitment(step, joined(condition), [*then, *pending])
        elif condition:
            self._require(step, self._frozen(step, negated(joined(condition))))
        return otherwise if step.choice else [*condition, *then]

    def _require(self, step: Step, condition: Term) -> None:
        if len(self.conditions) == MOST_CONDITIONS:
            raise ChalkError("symbolic.logic_rule_too_long", limit=MOST_CONDITIONS)
        self.nodes.append(Node(step, condition, True))
        self.conditions.append(condition)

    def _frozen(self, step: Step, test: Term) -> Term:
        """A test sees the bindings of its moment. A variable with no value yet gets a stand-in,
        or a later step would turn "there is no q" into the weaker "a is not q".
        """
        self._refuse_shared(step, test, self.wanted, "symbolic.logic_flounders")
        return renamed(test, self.known)

    def _check_commitment(self, step: Step, goal: Term, later: Sequence[Term]) -> None:
        """Only the first answer of `goal` counts, and a rule cannot say which is the first."""
        self._refuse_shared(step, goal, [*later, *self.wanted], "symbolic.logic_commits")

    def _refuse_shared(self, step: Step, goal: Term, others: Sequence[Term], key: str) -> None:
        if unknown := [variable for variable in variables(goal) if variable not in self.known]:
            elsewhere = {part for other in others for part in self.bindings.parts(other)
                         if type(part) is Var}  # fmt: skip
            for variable in unknown:
                if variable in elsewhere:
                    raise ChalkError(key, goal=shown(goal), name=variable.name, line=step.line)


def renamed(term: Term, kept: Collection[Var] = (), copies: dict[Var, Var] | None = None) -> Term:
    """A copy with new variables, but for those that are `kept`. `copies` records them."""
    new = {} if copies is None else copies
    return substitute(term, lambda v: v if v in kept else new.setdefault(v, Var(v.name)))


def equations(copies: Iterable[tuple[Var, Var]]) -> list[Term]:
    """What has been done to the copy of each variable, as conditions on the variable itself."""
    found: list[Term] = []
    pairs = list(copies)
    originals = {original for original, _ in pairs}
    for original, copy in pairs:
        if isinstance(value := resolve(copy), Var) and value not in originals:
            value.value = original
        else:
            found.append(Struct("=", (original, value)))
    return found
