"""What a function's code does and reads, whatever file and line it is on."""

import dis
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from chalklearn.symbolic.rote.codec import digest

GLOBALS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
CELLS = ("LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF")
ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM")
OPERANDS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_FAST", "LOAD_FAST_BORROW", "LOAD_FAST_CHECK")
ADDERS = ("append", "appendleft", "extend", "add", "update")


class Reading(NamedTuple):
    """Each name → whether the code only ever adds to it, as in `calls += 1` or `log.append(x)`."""

    digest: bytes
    globals: dict[str, bool]
    cells: dict[str, bool]
    attributes: dict[str, bool]
    imports: list[str]  # with a dot before a relative one for each level


@lru_cache(maxsize=4096)
def read_code(code: CodeType) -> Reading:
    found = Reading(digest([sys.implementation.cache_tag, code], _spelled), {}, {}, {}, [])
    places = dict.fromkeys(GLOBALS, found.globals) | dict.fromkeys(CELLS, found.cells)
    places |= dict.fromkeys(ATTRIBUTES, found.attributes)
    for inner in _nested(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for k, step in enumerate(steps):
            if (names := places.get(step.opname)) is not None:
                names[step.argval] = names.get(step.argval, True) and _adds(steps[k + 1 : k + 4])
            elif step.opname == "IMPORT_NAME":
                found.imports.append("." * steps[k - 2].argval + step.argval)
    return found


def _adds(after: Sequence[dis.Instruction]) -> bool:
    """Whether what was just loaded is added to, and not looked at. In doubt, it is looked at."""
    if after and after[0].opname in ATTRIBUTES:
        return after[0].argval in ADDERS
    if len(after) < 3 or after[0].opname not in OPERANDS:
        return False
    is_item = all((step.opname, step.arg) == ("COPY", 2) for step in after[1:])  # x[k] += …
    return is_item or (after[1].opname, after[1].argrepr) == ("BINARY_OP", "+=")


def _nested(code: CodeType) -> Iterator[CodeType]:
    pending = [code]
    while pending:
        yield (inner := pending.pop())
        pending += [constant for constant in inner.co_consts if isinstance(constant, CodeType)]


def _spelled(constant: object) -> bytes:
    if not isinstance(constant, CodeType):
        return repr(constant).encode()  # Ellipsis, or a slice
    names = "code consts names varnames freevars cellvars exceptiontable flags argcount"
    names += " posonlyargcount kwonlyargcount"
    return digest([getattr(constant, f"co_{name}") for name in names.split()], _spelled)
