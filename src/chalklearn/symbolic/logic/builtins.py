"""The predicates that no theory has to define, and those of Prolog that none may use."""

from collections.abc import Callable
from typing import Any

from chalklearn.symbolic.logic.arithmetic import COMPARISONS, evaluate
from chalklearn.symbolic.logic.terms import NIL, Predicate, Struct, Term, Var, resolve, split_list
from chalklearn.symbolic.logic.unifying import Bindings

NOT, OR, IF, UNIFY, IS = ("\\+", 1), (";", 2), ("->", 2), ("=", 2), ("is", 2)
CONTROL = {NOT, OR, IF, (",", 2), ("not", 1), ("forall", 2)}
Builtin = Callable[..., bool]  # takes the Bindings, and then the goal's arguments


def _order(bindings: Bindings, term: Term) -> list[tuple[Any, ...]]:
    """Sorts as Prolog's standard order does: variables, numbers, atoms, and then compounds."""
    return [
        (0, id(part)) if isinstance(part, Var)
        else (3, len(part.args), part.name) if isinstance(part, Struct)
        else (2, part) if isinstance(part, str)
        else (1, part, isinstance(part, int))
        for part in bindings.parts(term)
    ]  # fmt: skip


def _numeric(sign: str) -> Builtin:
    return lambda b, x, y: COMPARISONS[sign](evaluate(b.parts(x)), evaluate(b.parts(y)))


def _ordered(sign: str) -> Builtin:
    return lambda b, x, y: COMPARISONS[sign](_order(b, x), _order(b, y))


def _typed(*kinds: type) -> Builtin:
    return lambda _, x: isinstance(resolve(x), kinds)


def _differ(bindings: Bindings, left: Term, right: Term) -> bool:
    mark = len(bindings.trail)
    is_unified = bindings.unify(left, right)
    bindings.undo(mark)
    return not is_unified


def _is_list(bindings: Bindings, term: Term) -> bool:
    items, tail = split_list(term)
    bindings.spend(len(items))
    return tail == NIL


# A test binds nothing, and its answer depends on what is bound at the moment when it is made.
TESTS: dict[Predicate, Builtin] = {
    ("\\=", 2): _differ,
    ("==", 2): _ordered("=:="),
    ("\\==", 2): _ordered("=\\="),
    **{(f"@{sign}", 2): _ordered(sign) for sign in ("<", ">", "=<", ">=")},
    ("atom", 1): lambda _, x: isinstance(resolve(x), str) and resolve(x) != NIL,
    ("atomic", 1): _typed(str, int, float),
    ("number", 1): _typed(int, float),
    ("integer", 1): _typed(int),
    ("float", 1): _typed(float),
    ("is_list", 1): _is_list,
}
BUILTINS: dict[Predicate, Builtin] = {
    ("true", 0): lambda _: True,
    ("fail", 0): lambda _: False,
    ("false", 0): lambda _: False,
    UNIFY: Bindings.unify,
    IS: lambda b, x, y: b.unify(x, evaluate(b.parts(y))),
    **{(sign, 2): _numeric(sign) for sign in COMPARISONS},
    **TESTS,
}

# A theory may define any of these for itself, so they call each other only by names with a $.
LIBRARY = r"""
member(X, [X|_]).
member(X, [_|T]) :- member(X, T).
memberchk(X, [H|T]) :- (X = H -> true ; memberchk(X, T)).
append([], L, L).
append([H|T], L, [H|R]) :- append(T, L, R).
select(X, [X|T], T).
select(X, [H|T], [H|R]) :- select(X, T, R).
last([X], X).
last([_|T], X) :- last(T, X).
reverse(L, R) :- '$reverse'(L, R, [], R).
'$reverse'([], [], R, R).
'$reverse'([H|T], [_|Room], A, R) :- '$reverse'(T, Room, [H|A], R).
length(L, N) :- '$length'(L, 0, N).
'$length'([], N, N).
'$length'([_|T], I, N) :- \+ (integer(N), I >= N), J is I + 1, '$length'(T, J, N).
nth0(N, L, X) :- '$nth'(L, 0, N, X).
nth1(N, L, X) :- '$nth'(L, 1, N, X).
'$nth'([X|_], N, N, X).
'$nth'([_|T], I, N, X) :- \+ (integer(N), I >= N), J is I + 1, '$nth'(T, J, N, X).
sum_list(L, S) :- '$sum'(L, 0, S).
'$sum'([], S, S).
'$sum'([H|T], A, S) :- B is A + H, '$sum'(T, B, S).
max_list([H|T], M) :- '$max'(T, H, M).
'$max'([], M, M).
'$max'([H|T], A, M) :- B is max(A, H), '$max'(T, B, M).
min_list([H|T], M) :- '$min'(T, H, M).
'$min'([], M, M).
'$min'([H|T], A, M) :- B is min(A, H), '$min'(T, B, M).
between(L, H, X) :- (number(X) -> _ is X // 1, L =< X, X =< H ; '$between'(L, H, X)).
'$between'(L, H, L) :- L =< H.
'$between'(L, H, X) :- L < H, M is L + 1, '$between'(M, H, X).
"""
FIRST_ONLY = ("memberchk", 2)

# Left undefined, these would fail without a word, and the proof would differ from Prolog's.
UNSUPPORTED = {
    (name, int(arity))
    for entry in r"""
    var/1 nonvar/1 ground/1 compound/1 callable/1 string/1 functor/3 arg/3 copy_term/2 =../2 :/2
    call/1 call/2 call/3 call/4 once/1 ignore/1 catch/3 throw/1 *->/2 dif/2 repeat/0 halt/0 :-/2
    findall/3 findall/4 bagof/3 setof/3 aggregate_all/3 maplist/2 maplist/3 maplist/4 foldl/4
    include/3 exclude/3 assert/1 asserta/1 assertz/1 retract/1 retractall/1 clause/2 compare/3
    write/1 writeln/1 print/1 nl/0 tab/1 format/1 format/2 read/1 succ/2 plus/3 sort/2 sort/4
    msort/2 keysort/2 permutation/2 delete/3 subtract/3 subset/2 union/3 intersection/3 flatten/2
    sumlist/2 numlist/3 list_to_set/2 max_member/2 min_member/2 append/2 nextto/3 atom_length/2
    atom_concat/3 atom_chars/2 atom_codes/2 atom_number/2 sub_atom/5 atomic_list_concat/2
    """.split()  # noqa: SIM905
    for name, _, arity in [entry.rpartition("/")]
}
