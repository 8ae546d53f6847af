"""What is asked of a memory: a key, or a call of a function."""

import inspect
import reprlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chalklearn.language import ChalkError
from chalklearn.symbolic.rote.codec import digest, refuse
from chalklearn.symbolic.rote.identity import identify
from chalklearn.symbolic.rote.libraries import module_name

LONGEST_LABEL = 80
OWNERS = ("self", "cls")
ANY_ARGUMENTS = inspect.signature(lambda *args, **kwargs: None)


class Question(NamedTuple):
    """`slot` is where the answer is filed. `name` is the function's, and empty for a key."""

    slot: bytes
    name: str
    inputs: str
    code: bytes = b""


class _Labels(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        bits = x.bit_length()  # Python refuses to print a long one
        return super().repr_int(x, level) if bits < 2000 else f"int({bits} bits)"

    def repr_ndarray(self, x: np.ndarray[Any, Any], level: int) -> str:
        if x.size <= 6:
            return f"array({self.repr1(x.tolist(), level)})"
        return f"array({' × '.join(map(str, x.shape))} {x.dtype})"


_LABELS = _Labels()
_LABELS.maxlevel, _LABELS.maxstring, _LABELS.maxother = 3, 60, 60


def label(value: object) -> str:
    """A short spelling, for the working."""
    return _shortened(_LABELS.repr(value))


def spelled(value: object) -> str:
    """In full, where Python will print it."""
    try:
        return value if isinstance(value, str) else repr(value)
    except ValueError:
        return label(value)


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"


def for_key(key: object) -> Question:
    """A dict is the same key in any order."""
    return Question(digest(("", key), minds_order=False), "", label(key))


class Caller:
    """Turns the calls of one function into questions. Here the order of a dict matters, since the
    function can see it.
    """

    def __init__(self, function: Callable[..., Any], ignored: frozenset[str]) -> None:
        self.function, self.ignored = function, ignored
        named: Any = function
        while isinstance(named, partial):
            named = named.func
        named = named if hasattr(named, "__qualname__") else type(named)
        self.name = f"{module_name(getattr(named, '__module__', ''))}.{named.__qualname__}"
        lazy = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
        if any(test(function) for test in lazy):
            raise ChalkError("symbolic.rote_lazy", name=named.__qualname__)
        try:
            self._signature = inspect.signature(function, follow_wrapped=False)
        except ValueError:
            self._signature = ANY_ARGUMENTS
        self._defaults = [parameter.default for parameter in self._signature.parameters.values()]
        first = next(iter(inspect.signature(named).parameters), "") if _is_plain(function) else ""
        self._is_method = first in OWNERS and first not in ignored

    def question(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Question:
        owner = args[0] if self._is_method and args else None
        try:
            bound = self._signature.bind(
                *(None, *args[1:]) if owner is not None else args, **kwargs
            )
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        bound.apply_defaults()
        given = {name: it for name, it in bound.arguments.items() if name not in self.ignored}
        try:
            arguments = digest(given, self._default)
        except ChalkError as error:
            raise ChalkError(
                "symbolic.rote_bad_argument", name=self.name, reason=error.message
            ) from None
        identity = identify(self.function, owner, self.ignored)
        shown = [(name, it) for name, it in given.items() if owner is None or name not in OWNERS]
        inputs = _shortened(", ".join(f"{name}={label(value)}" for name, value in shown))
        slot = digest((self.name, identity.held, arguments))
        return Question(slot, self.name, inputs, identity.whole)

    def _default(self, value: object) -> bytes:
        """A default may be of any type, since it is part of the function's identity."""
        places = (k for k, default in enumerate(self._defaults) if default is value)
        return next((b"%d" % k for k in places), None) or refuse(value)


def _is_plain(function: object) -> bool:
    return inspect.isfunction(function) and inspect.isfunction(inspect.unwrap(function))
