"""Terms as a message or a working shows them: short, and without the noise of floats."""

from itertools import islice

from chalklearn.symbolic.logic.terms import Struct, Term, Var, resolve, subterms, to_text

SHOWN_SYMBOLS = 60
SHOWN_DIGITS = 10
SHOWN_CHARACTERS = 240


def sketch(term: Term) -> Term:
    """A copy of the first symbols, which later bindings leave alone. Dots stand for the rest."""
    room = SHOWN_SYMBOLS

    def copy(part: Term) -> Term:
        nonlocal room
        part, room = resolve(part), room - 1
        if isinstance(part, Struct):
            return Struct(part.name, tuple(map(copy, part.args))) if room > 0 else Var("…")
        if isinstance(part, float):
            return rounded.get(part, part)
        if isinstance(part, int) and abs(part) >= 10**SHOWN_SYMBOLS:
            return Var(f"{str(part)[:SHOWN_DIGITS]}…")
        return Var(part.name) if isinstance(part, Var) else part

    floats = {part for part in islice(subterms(term), SHOWN_SYMBOLS) if type(part) in (int, float)}
    rounded = {x: float(f"{x:.{SHOWN_DIGITS}g}") if type(x) is float else x for x in floats}
    if len(set(rounded.values())) < len(rounded):  # 0.1 + 0.2 > 0.3 must not look false
        rounded = {}
    return copy(term)


def shown(term: Term) -> str:
    text = to_text(sketch(term))
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"
