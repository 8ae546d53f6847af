"""Mistakes that a user can put right."""

import math
from collections.abc import Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from chalklearn.language.values import Message, Value, listing, say
from chalklearn.language.words import resolve_language, to_words


class ChalkError(ValueError):
    """Says what is wrong, where, and what to do. `str` gives English; see also `to_text`."""

    def __init__(self, key: str, /, **values: Value) -> None:
        super().__init__(key)
        self.message = Message(key, values)

    def to_text(self, lang: str | None = None) -> str:
        return to_words(self.message, resolve_language(lang))

    def __str__(self) -> str:
        return self.to_text("en")


def suggestion(typed: str, names: Sequence[str]) -> Message:
    """A sentence that offers the name nearest to a mistyped one, or else lists the names."""
    folded = {name.casefold(): name for name in names}
    starting = [name for key, name in folded.items() if key.startswith(typed.casefold().strip())]
    if len(starting) == 1 and len(typed) > 1:
        return say("language.did_you_mean", name=starting[0])
    # A cutoff of one half lets a two-character Chinese name match with one character wrong.
    cutoff = 0.5 if len(typed) <= 4 else 0.6
    for nearest in get_close_matches(typed.casefold().strip(), folded, n=1, cutoff=cutoff):
        return say("language.did_you_mean", name=folded[nearest])
    return say("language.choose_from", names=listing(list(names), limit=20))


def check_number(
    name: str, value: Any, least: float, most: float = math.inf, *, whole: bool = False
) -> None:
    """Refuses a parameter that is not a number from `least` to `most`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if is_number and least <= value <= most:
        return
    kind = say("whole_number") if whole else say("number")
    if most == math.inf:
        raise ChalkError("below_range", name=name, value=str(value), kind=kind, least=least)
    raise ChalkError(
        "outside_range", name=name, value=str(value), kind=kind, least=least, most=most
    )
