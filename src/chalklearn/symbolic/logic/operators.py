"""SWI-Prolog's operators, which reading and writing share."""

from typing import NamedTuple


class Operator(NamedTuple):
    """A lower priority binds tighter. `left` and `right` are the highest an operand may have."""

    priority: int
    left: int
    right: int


def _table(*rows: tuple[int, str, str]) -> dict[str, Operator]:
    """In a shape such as yfx, `y` is a side on which the operator may be repeated."""
    return {
        name: Operator(priority, priority - (shape[0] != "y"), priority - (shape[-1] != "y"))
        for priority, shape, names in rows
        for name in names.split()
    }


INFIX = _table(
    (1200, "xfx", ":-"),
    (1100, "xfy", ";"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (700, "xfx", r"= \= == \== < > =< >= =:= =\= is @< @> @=< @>= =.."),
    (500, "yfx", r"+ - /\ \/ xor"),
    (400, "yfx", "* / // mod rem div << >>"),
    (200, "xfx", "**"),
    (200, "xfy", "^ :"),
)
PREFIX = _table(
    (1200, "fx", ":- ?-"),
    (1150, "fx", "dynamic discontiguous"),
    (900, "fy", r"\+ not"),
    (200, "fy", "- +"),
)
# Words that are operators to SWI-Prolog and plain atoms here. As an operand, each needs brackets.
RESERVED = {
    *("as", "divmod", "initialization", "meta_predicate", "module_transparent", "multifile"),
    *("public", "rdiv", "table", "tdiv", "thread_initialization", "thread_local", "tnot"),
    "volatile",
}
ARGUMENT = 999  # the highest priority that needs no brackets between commas
HIGHEST = 1200
