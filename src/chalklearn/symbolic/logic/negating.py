"""A negation made operational: a goal fails exactly when every way of proving it fails."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.builtins import NOT, TESTS
from chalklearn.symbolic.logic.program import calls
from chalklearn.symbolic.logic.regressing import (
    MOST_ASSUMED,
    Criterion,
    Regression,
    equations,
    renamed,
)
from chalklearn.symbolic.logic.terms import (
    Predicate,
    Struct,
    Term,
    Var,
    arguments,
    is_a,
    operands,
    predicate,
    variables,
)
from chalklearn.symbolic.logic.tidying import denied, simplified
from chalklearn.symbolic.logic.unifying import Bindings, Exhausted

MOST_STEPS = 2000  # in all the ways of proving one negated goal
MOST_NESTING = 30
MOST_WORK = 50 * MOST_ASSUMED


@dataclass
class Negations:
    """`opened` pairs each negation with what replaced it, and `kept` holds those that had to stay
    in the theory's terms: a recursive goal can be proved in endlessly many ways.
    """

    criterion: Criterion
    opened: list[tuple[Term, list[Term]]] = field(default_factory=list)
    kept: list[Term] = field(default_factory=list)
    _given_up: set[Predicate] = field(default_factory=set)
    _steps: int = 0

    def operational(
        self, conditions: Sequence[Term], known: Collection[Var], nesting: int = 0
    ) -> list[Term]:
        """The same conditions, with no predicate of the theory left inside a negation."""
        found: list[Term] = []
        known = set(known)
        for condition in conditions:
            if not is_a(condition, *NOT):
                found.append(condition)
                if not (isinstance(condition, Struct) and predicate(condition) in TESTS):
                    known.update(variables(condition))
            elif not self.theory_predicates(condition):
                found.append(condition)
            elif nesting:
                found += self._opened(condition, known, nesting)
            else:
                found += self._opened_or_kept(condition, known)
        return found

    def theory_predicates(self, condition: Term) -> set[Predicate]:
        defined, named = self.criterion.program.defined, self.criterion.named
        keys = map(predicate, calls([condition]))
        return {key for key in keys if key in defined and key not in named}

    def _opened_or_kept(self, negation: Term, known: Collection[Var]) -> list[Term]:
        keys, self._steps = self.theory_predicates(negation), 0
        if not keys <= self._given_up:
            try:
                self.opened.append((negation, self._opened(negation, known, 0)))
                return self.opened[-1][1]
            except (ChalkError, Exhausted):
                self._given_up |= keys
        self.kept.append(negation)
        return [negation]

    def _opened(self, negation: Term, known: Collection[Var], nesting: int) -> list[Term]:
        (goal,) = arguments(negation)
        outer = [variable for variable in variables(goal) if variable in known]
        found: list[Term] = []
        for steps in self.criterion.possible_proofs(*operands(goal)):
            self._steps += len(steps)
            if self._steps > MOST_STEPS or nesting > MOST_NESTING:
                raise Exhausted
            copies: dict[Var, Var] = {}
            goals = operands(renamed(goal, copies=copies))
            way = Regression(self.criterion, Bindings(MOST_WORK), {copies[v] for v in outer})
            way.follow(goals, steps)
            conditions = [*equations((v, copies[v]) for v in outer), *way.conditions]
            conditions = self.operational(conditions, outer, nesting + 1)
            if (needed := simplified(conditions, outer)) is not None:
                found.append(denied(needed))
        return found
