"""Which names in a formula are columns, and which are parameters to be fitted."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from chalklearn.formulas.functions import FUNCTIONS, SYNONYMS, function_named
from chalklearn.formulas.parser import Parsed, mistake
from chalklearn.language import ChalkError, Message, listing, say, suggestion
from chalklearn.table.names import match_column

MOST_PARAMETERS = 40


def bind(
    parsed: Parsed, columns: Sequence[str], target: str, declared: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """Each variable's column, and the parameters in the order in which they are written.

    A mistyped column would become a parameter, so a name that is nearly a column's is an error,
    unless the user has `declared` it a parameter by giving it a start.
    """
    _check_left(parsed, columns, target)
    names = [name for name in parsed.mentions if name in parsed.right.names]
    variables = _variables(names, columns, declared)
    parameters = [name for name in names if name not in variables]
    for name in parameters:
        if name not in declared and (problem := _doubt(parsed, name, columns, target)):
            raise parsed.mistake(name, problem)
    if not variables:
        raise ChalkError("regression.curve_no_column", columns=listing(list(columns), limit=20))
    if not parameters:
        raise ChalkError("regression.curve_no_parameter", names=listing(list(variables)))
    if len(parameters) > MOST_PARAMETERS:
        count = len(parameters)
        raise ChalkError("regression.curve_many_parameters", count=count, limit=MOST_PARAMETERS)
    return variables, parameters


def _check_left(parsed: Parsed, columns: Sequence[str], target: str) -> None:
    """Any single name may stand for the target, except that of another column."""
    left = parsed.left
    if left and (parsed.relation != "=" or left.kind != "symbol" or left.name in columns):
        raise mistake(parsed.text, 0, say("regression.curve_left_side", target=target))


def _variables(
    names: list[str], columns: Sequence[str], declared: Collection[str]
) -> dict[str, str]:
    """In a*A^b, a is not the column A. A letter's case is overlooked only as a last resort."""
    found = {name: name for name in names if name in columns}
    others = [name for name in names if name not in found and name not in declared]
    if len(columns) == 1 and "x" in names and "x" not in [*columns, *declared] and "x0" in columns:
        return {"x": "x0"}  # an array's only column, which leaves x0 free for a midpoint
    loose = {n: c for n in others if (c := match_column(n, columns)) and c not in found}
    found |= {name: column for name, column in loose.items() if len(name) > 1}
    if not found and len(columns) == 1 and "x" in names:
        return {"x": columns[0]}
    return found or (loose if "x" in loose or "x" not in names else {})


def _doubt(parsed: Parsed, name: str, columns: Sequence[str], target: str) -> Message | None:
    if parsed.mentions[name].is_quoted:
        return say("table.no_column", name=name, hint=suggestion(name, columns))
    if name == target or (parsed.left and name == parsed.left.name):
        return say("regression.curve_target_inside", name=name)
    if name == "x":
        return say("regression.curve_which_x", columns=listing(list(columns), limit=20))
    if function_named(name) and name.lower() not in ("max", "min"):
        return say("formulas.needs_brackets", name=name)
    if meant := _pulled_apart(name, [*columns, "x"]):
        return say("regression.curve_run_together", name=name, meant=meant)
    if "x0" in columns and len(columns) > 1 and re.fullmatch(r"x\d+", name):
        return say("table.no_column", name=name, hint=suggestion(name, columns))
    unused = [column for column in columns if column not in parsed.right.names]
    for column in columns:
        is_capital = name.lower() == column and column in unused
        if is_capital or _is_near(name.casefold(), column.casefold(), column in unused):
            return say("regression.curve_near_column", name=name, column=column)
    return None


def _pulled_apart(name: str, variables: list[str]) -> str | None:
    """`bx`, `a2x`, `ωt`, `blnx` and `bx2`, with their signs. `Vmax` and `x0` are plain names."""
    functions = "|".join(f for f in [*FUNCTIONS, *SYNONYMS] if f not in ("max", "min"))
    for variable in variables:
        pattern = rf"([A-Za-zα-ω]\d?)??((?i:{functions}))?{re.escape(variable)}([2-9])?"
        found = re.fullmatch(pattern, name)
        if found and (found[1] or found[2]):
            factor, function, exponent = found.groups()
            meant = f"{function}({variable})" if function else variable
            return f"{factor}*" * bool(factor) + meant + f"^{exponent}" * bool(exponent)
    return None


def _is_near(name: str, column: str, is_unused: bool) -> bool:
    """`time0` beside `time` is a parameter. `mass` for `mass (kg)`, and `tmie`, are slips."""
    if len(name) < (3 if name.isascii() else 2) or (column in name and not is_unused):
        return False
    if is_unused and column.startswith(name):
        return True
    # One wrong character of two is a slip in Chinese, unless the column is there as well.
    enough = 0.5 if is_unused and not name.isascii() else 0.75
    return SequenceMatcher(None, name, column).ratio() >= enough
