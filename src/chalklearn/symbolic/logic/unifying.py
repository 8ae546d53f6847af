"""Unification, with a trail for undoing it, and clauses prepared for being used many times."""

from typing import TypeAlias

from chalklearn.symbolic.logic.terms import Clause, Struct, Term, Var, resolve, subterms


class Exhausted(Exception):
    """The allowance of work is used up."""


class Pattern:
    """A part of a clause that has variables in it. Parts without any are shared, never copied."""

    __slots__ = ("args", "name")

    def __init__(self, name: str, args: "tuple[Template, ...]") -> None:
        self.name, self.args = name, args


Template: TypeAlias = Term | Pattern
Renaming: TypeAlias = dict[Var, Term]  # what a clause's variables stand for in one use of it


class Entry:
    """A clause as the prover uses it. `source` is "theory", "example" or "library"."""

    __slots__ = ("body", "clause", "head", "source")

    def __init__(self, clause: Clause, source: str) -> None:
        self.clause, self.source = clause, source
        self.head, self.body = _template(clause.head), [_template(goal) for goal in clause.body]


def _template(term: Term) -> Template:
    built: list[Template] = []
    for part in reversed(list(subterms(term))):
        if type(part) is Struct:
            args = tuple([built.pop() for _ in part.args])
            is_open = any(type(arg) in (Var, Pattern) for arg in args)
            built.append(Pattern(part.name, args) if is_open else part)
        else:
            built.append(part)
    return built[0]


class Bindings:
    """Binds variables and remembers which. Each symbol that it handles costs one unit of `work`,
    so that a theory that builds ever larger terms is stopped as soon as one that only loops.
    """

    def __init__(self, work: int) -> None:
        self.trail: list[Var] = []
        self.work = work

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise Exhausted

    def parts(self, term: Term) -> list[Term]:
        parts = list(subterms(term))
        self.spend(2 * len(parts))
        return parts

    def undo(self, mark: int) -> None:
        trail = self.trail
        while len(trail) > mark:
            trail.pop().value = None

    def bind(self, variable: Var, term: Term) -> bool:
        """With the occurs check: X = f(X) has no finite solution."""
        if type(term) is Struct and variable in self.parts(term):
            return False
        variable.value = term
        self.trail.append(variable)
        return True

    def unify(self, left: Term, right: Term) -> bool:
        """A failure may leave bindings, which the caller undoes."""
        pairs = [(left, right)]
        while pairs:
            left, right = pairs.pop()
            left, right = resolve(left), resolve(right)
            if left is right:
                continue
            if type(right) is Var:
                if not self.bind(right, left):
                    return False
            elif type(left) is Var:
                if not self.bind(left, right):
                    return False
            elif type(left) is Struct and type(right) is Struct:
                if left.name != right.name or len(left.args) != len(right.args):
                    return False
                self.spend(len(left.args))
                pairs += zip(left.args, right.args, strict=True)
            elif type(left) is not type(right) or left != right:
                return False
        return True

    def match(self, head: Template, goal: Term, renaming: Renaming) -> bool:
        """Unifies a goal with a fresh copy of a clause's head, without making the copy."""
        pairs = [(head, goal)]
        while pairs:
            part, term = pairs.pop()
            term = resolve(term)
            if type(part) is Var:
                if part not in renaming:
                    renaming[part] = term
                elif not self.unify(renaming[part], term):
                    return False
            elif not isinstance(part, Pattern):
                if not self.unify(part, term):
                    return False
            elif type(term) is Struct:
                if part.name != term.name or len(part.args) != len(term.args):
                    return False
                self.spend(len(part.args))
                pairs += zip(part.args[::-1], term.args[::-1], strict=True)
            elif type(term) is not Var or not self.bind(term, self.build(part, renaming)):
                return False
        return True

    def build(self, template: Template, renaming: Renaming) -> Term:
        """A copy, with a new variable for each that the renaming lacks."""
        holder = Struct("", ())
        pending: list[tuple[Struct, tuple[Template, ...]]] = [(holder, (template,))]
        while pending:
            copy, parts = pending.pop()
            args: list[Term] = []
            for part in parts:
                if isinstance(part, Pattern):
                    pending.append((inner := Struct(part.name, ()), part.args))
                    args.append(inner)
                elif type(part) is Var:
                    if part not in renaming:
                        renaming[part] = Var(part.name)
                    args.append(renaming[part])
                else:
                    args.append(part)
            copy.args = tuple(args)
            self.work -= len(args)
        return holder.args[0]
