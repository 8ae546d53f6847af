"""Everything but its arguments that a function's answer may depend on, as two digests.

`held` is what tells one function from another of the same name: its closure, its defaults, and a
method's object. Answers that differ in it are stored side by side. `whole` adds the code, and the
globals that it reads, through every function and class of the user's that it reaches. An answer
whose `whole` differs is stale. Objects are only looked at, and never stored.
"""

import copyreg
import hashlib
import io
import threading
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from types import FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from chalklearn.language import ChalkError
from chalklearn.symbolic.rote import libraries
from chalklearn.symbolic.rote.bytecode import read_code
from chalklearn.symbolic.rote.codec import digest

MOST_OBJECTS = 1_000_000
TALLIES = (int, float, list, set, dict, deque, Counter, defaultdict)
INERT = (type(threading.Lock()), type(threading.RLock()), weakref.WeakKeyDictionary)
UNWRAPPED: dict[type, Callable[[Any], Any]] = {
    MethodType: lambda method: (method.__func__, method.__self__),
    staticmethod: lambda method: method.__func__,
    classmethod: lambda method: method.__func__,
    property: lambda attribute: attribute.fget,
    cached_property: lambda attribute: attribute.func,
    MappingProxyType: dict,
    weakref.ref: lambda reference: reference(),
}


class Outside:
    """An object of ours, which says for itself what an answer that used it depends on."""

    def _outside_state(self) -> object:
        raise NotImplementedError


class Wrapping(NamedTuple):
    """Kept on a decorated function as `_rote`."""

    wrapper: Callable[..., Any]
    function: Callable[..., Any]
    name: str
    ignored: frozenset[str]
    version: Callable[[], object]


class Identity(NamedTuple):
    held: bytes
    whole: bytes


def wrapping_of(function: object) -> Wrapping | None:
    found = vars(function).get("_rote") if isinstance(function, FunctionType) else None
    return found if found and found.wrapper is function else None  # `wraps` copies it outward


def identify(function: Callable[..., Any], owner: object, ignored: frozenset[str]) -> Identity:
    """An attribute that the function only adds to, such as a counter, is left out, unless some
    code that it reaches turns out to read it.
    """
    inner = getattr(function, "__func__", function)
    attributes = read_code(inner.__code__).attributes if isinstance(inner, FunctionType) else {}
    tallies = {name for name, is_tally in attributes.items() if is_tally}
    is_named = libraries.library_name(inner) or not isinstance(inner, FunctionType)
    home = None if is_named else libraries.package(inner.__module__)
    while True:
        walk = _Walk(home, tallies)
        identity = walk.run((function, owner), ignored)
        if not (read := {name for name in tallies if walk.attributes.get(name) is False}):
            return identity
        tallies -= read


class _Walk:
    """Breadth first, so that neither a cycle nor a long chain of objects is a problem."""

    def __init__(self, home: str | None, tallies: set[str]) -> None:
        self.home, self.tallies = home, tallies
        self.attributes: dict[str, bool] = {}  # as in a Reading, over all code so far
        self._hasher = hashlib.sha256()
        self._numbers: dict[tuple[int, frozenset[str]], tuple[int, object]] = {}
        self._objects: deque[tuple[str, object, frozenset[str]]] = deque()
        self._later: deque[tuple[str, object, frozenset[str]]] = deque()
        self._modules: list[tuple[ModuleType, set[str], frozenset[str]]] = []
        self._name, self._ignored = "self", frozenset[str]()  # of what is being looked at

    def run(self, roots: object, ignored: frozenset[str]) -> Identity:
        self._ignored = ignored
        self._add("self", roots)
        self._drain()
        held = self._hasher.digest()
        while self._later or self._open_modules():
            name, value, self._ignored = self._later.popleft()
            self._add(name, value)
            self._drain()
        return Identity(held, self._hasher.digest())

    def _add(self, name: str, value: object) -> None:
        self._name = name
        try:
            self._hasher.update(digest(value, self._number))
        except ChalkError as error:
            raise self._unknown() from error

    def _defer(self, name: str, value: object) -> None:
        self._later.append((name, (name, value), self._ignored))

    def _number(self, thing: object) -> bytes:
        key = id(thing), self._ignored
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers), thing  # kept, so that its id stays its own
            self._objects.append((self._name, thing, self._ignored))
        return b"%d" % self._numbers[key][0]

    def _drain(self) -> None:
        while self._objects:
            self._name, thing, self._ignored = self._objects.popleft()
            if len(self._numbers) > MOST_OBJECTS:
                raise self._unknown()
            name = self._name
            self._add(name, self._parts(thing, name))

    def _parts(self, thing: Any, name: str) -> object:
        cls = type(thing)
        if cls in UNWRAPPED:
            return cls.__name__, UNWRAPPED[cls](thing)
        if wrapping := wrapping_of(thing):
            self._ignored = wrapping.ignored
            self._defer(name, wrapping.version())
            return wrapping.function, self._kept(vars(thing))
        if isinstance(thing, ModuleType):
            if self._is_own(thing.__name__):
                self._modules.append((thing, set(), self._ignored))
            return self._origin(thing.__name__, "")
        if isinstance(thing, type):
            return self._class(thing)
        if callable(thing) and libraries.library_name(thing) and not self._is_own(thing.__module__):
            return self._origin(thing.__module__, thing.__qualname__)
        if isinstance(thing, FunctionType):
            return self._function(thing)
        if isinstance(thing, Outside):
            self._defer(name, thing._outside_state())
            return cls.__name__
        if isinstance(thing, INERT) or _is_output(thing):
            return cls.__name__
        if not self._is_own(cls.__module__) and "__wrapped__" in getattr(thing, "__dict__", ()):
            return cls, thing.__wrapped__
        return self._state(thing)

    def _function(self, function: FunctionType) -> object:
        code, namespace = read_code(function.__code__), function.__globals__
        module = namespace.get("__name__")
        cells = {}
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):  # it has no value yet
                cells[name] = cell.cell_contents
        for name, value in self._read(code.cells, cells):
            self._add(name, (name, value))
        self._defer(function.__name__, code.digest)
        if self._is_own(module):
            for name, value in self._read(code.globals, namespace):
                self._defer(name, value)
            for name in code.imports:
                self._defer(name, libraries.own_import(name, namespace))
        if function.__name__ not in ("__repr__", "__eq__"):  # a dataclass's read every field
            for name, is_tally in code.attributes.items():
                self.attributes[name] = self.attributes.get(name, True) and is_tally
        positional = function.__code__.co_varnames[: function.__code__.co_argcount]
        defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        for name, value in (defaults | (function.__kwdefaults__ or {})).items():
            if name not in self._ignored:
                self._add(name, (name, value))
        unnamed = code.digest if function.__name__ == "<lambda>" else None
        return self._origin(module, function.__qualname__), unnamed, self._kept(vars(function))

    def _read(self, names: Mapping[str, bool], values: Mapping[str, Any]) -> Iterator[Any]:
        for name, is_tally in names.items():
            is_used = name in values and name not in self._ignored
            if is_used and not (is_tally and type(values[name]) in TALLIES):
                yield name, values[name]

    def _class(self, cls: type) -> object:
        if self._is_own(cls.__module__) or "<locals>" in cls.__qualname__:
            self._defer(cls.__name__, (cls.__bases__, type(cls)))
            for name, value in self._kept(vars(cls)).items():
                is_bookkeeping = name.endswith("__") and not callable(value)
                is_slot = type(value).__name__ in ("member_descriptor", "getset_descriptor")
                if not (is_bookkeeping or is_slot or name.startswith(("_abc_", "__annotate"))):
                    self._defer(name, value)
        return self._origin(cls.__module__, cls.__qualname__)

    def _state(self, thing: Any) -> object:
        """As `copy` would take it apart."""
        cls = type(thing)
        try:
            reducer = copyreg.dispatch_table.get(cls)
            reduced = reducer(thing) if reducer else thing.__reduce_ex__(4)
        except Exception as error:
            raise self._unknown() from error
        if isinstance(reduced, str):
            return cls, reduced, getattr(thing, "__module__", None)
        make, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        if self._is_own(cls.__module__) or cls is SimpleNamespace:
            # A dict, and perhaps slots; with whatever its own `__getstate__` would leave out.
            states = state, object.__getstate__(thing)
            parts = [part for it in states for part in (it if type(it) is tuple else (it,))]
            merged = {k: v for part in parts if type(part) is dict for k, v in part.items()}
            for name, value in sorted(self._kept(merged).items()):
                self._add(name, (name, value))
            state = [part for part in parts if type(part) is not dict]
        return cls, make, arguments, state, list(items or ()), list(pairs or ())

    def _kept(self, attributes: Mapping[Any, Any]) -> dict[str, Any]:
        return {
            str(name): value
            for name, value in list(attributes.items())
            if name not in self._ignored
            and name not in ("_rote", "__signature__")
            and not (name in self.tallies and type(value) in TALLIES)
        }

    def _open_modules(self) -> bool:
        """Of the user's modules, whatever has a name that any of the code uses as an attribute."""
        for module, done, self._ignored in self._modules:  # noqa: B020
            for name, value in self._read(self.attributes, vars(module)):
                if name not in done:
                    done.add(name)
                    self._defer(name, value)
        return bool(self._later)

    def _is_own(self, module: object) -> bool:
        return libraries.package(module) == self.home or not libraries.is_library(module)

    def _origin(self, module: object, name: str) -> tuple[str, str]:
        if not self._is_own(module):
            self._defer(name, libraries.release(module))
        return libraries.module_name(module), name

    def _unknown(self) -> ChalkError:
        return ChalkError("symbolic.rote_unknown_state", name=self._name)


def _is_output(thing: object) -> bool:
    return isinstance(thing, io.IOBase) and (thing.closed or not thing.readable())
