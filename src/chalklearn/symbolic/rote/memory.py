"""Rote learning: answers stored by their inputs, and recalled instead of being worked out again."""

import math
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import partial, wraps
from itertools import count
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeAlias, TypeVar, overload

from chalklearn.files import PathLike
from chalklearn.language import ChalkError, suggestion
from chalklearn.symbolic.rote import amounts
from chalklearn.symbolic.rote.codec import decode
from chalklearn.symbolic.rote.identity import Outside, Wrapping, wrapping_of
from chalklearn.symbolic.rote.keeping import Keeper, Setting, computing
from chalklearn.symbolic.rote.questions import Caller, for_key
from chalklearn.symbolic.rote.records import GROUPS, Kind
from chalklearn.working import Working

P = ParamSpec("P")
T = TypeVar("T")
Duration: TypeAlias = float | str | timedelta | None


class RoteMemory(Outside):
    """Answers in a file: `memory[key] = value`, or `@memory` on a function. See docs/rote.md.

    An answer is stale after `max_age`, or under another `version`, which may be a function that
    gives the current one. The file keeps its size limits, which are 1 GB and no count at first.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        max_age: Duration = None,
        version: Any = None,
        max_bytes: float | str | None = None,
        max_entries: float | None = None,
    ) -> None:
        if callable(path):
            raise ChalkError("symbolic.rote_needs_path")
        self.path, self.version = Path(path).resolve(), version
        self.max_age = amounts.seconds("max_age", max_age)
        most_bytes = amounts.size("max_bytes", max_bytes)
        entries = None if max_entries is None else amounts.count("max_entries", max_entries, 1)
        self._keeper = Keeper(path)
        self._shelf = self._keeper.shelf
        if entries or most_bytes:
            no_count = entries == amounts.LARGEST
            self._shelf.limit(
                0 if no_count else entries, most_bytes, Setting.current(None, None).now
            )

    def store(
        self, key: Any, value: Any, *, cost: Duration = None, max_age: Duration = None
    ) -> bool:
        """`cost` is how long the answer took to find. One with no cost is the last to be forgotten.

        False says that the memory is full of answers that are worth more.
        """
        seconds, setting = amounts.seconds("cost", cost), self._setting(max_age)
        return self._keeper.tell(for_key(key), setting, key, value, seconds)

    def recall(self, key: Any, default: Any = None) -> Any:
        """The default, if there is no answer or it is stale."""
        event, value = self._keeper.look_up(for_key(key), self._setting())
        return value if event.is_hit else default

    def forget(self, key: Any) -> bool:
        """Says whether there was an answer."""
        return self._shelf.forget(for_key(key).slot, Setting.current(None, None).now)

    def items(self) -> Iterator[tuple[Any, Any]]:
        """The keys and answers given to `store` that still hold, oldest first."""
        for written in self._shelf.keys():  # noqa: SIM118
            try:
                key = decode(written)
            except ValueError as error:
                raise ChalkError("symbolic.file_damaged", path=str(self.path)) from error
            event, value = self._keeper.look_up(for_key(key), self._setting(), is_noted=False)
            if event.is_hit:
                yield key, value

    @overload
    def remember(self, function: Callable[P, T], /, **options: Any) -> Callable[P, T]: ...
    @overload
    def remember(self, /, **options: Any) -> Callable[[Callable[P, T]], Callable[P, T]]: ...
    def remember(  # type: ignore[misc]
        self,
        function: Any = None,
        /,
        *,
        max_age: Duration = None,
        version: Any = None,
        ignore: str | Iterable[str] = (),
        always: bool = False,
        trial: int = 20,
    ) -> Any:
        """The decorator. `ignore` names arguments, variables and attributes that do not matter.

        An answer is stored if it took longer to compute than to store and recall. The first `trial`
        are stored in any case, which measures those costs; with `always`, all are.
        """
        age, trials = amounts.seconds("max_age", max_age), amounts.count("trial", trial, 0)
        ignored = frozenset([ignore] if isinstance(ignore, str) else ignore)
        if function is None:
            options = {"max_age": age, "version": version, "always": always, "trial": trials}
            return partial(self.remember, ignore=ignored, **options)
        if isinstance(function, staticmethod | classmethod | property) or not callable(function):
            raise ChalkError("symbolic.rote_not_function", kind=type(function).__name__)
        caller, keeper, computed = Caller(function, ignored), self._keeper, count()

        @wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            setting = self._setting(age, version)
            question = caller.question(args, kwargs)
            event, value = keeper.look_up(question, setting)
            if event.is_hit:
                return value
            with computing(setting) as run:
                value = function(*args, **kwargs)
            excuse = Kind.ALWAYS if always else Kind.TRIAL if next(computed) < trials else None
            keeper.latest = [event, *keeper.offer(question, setting, value, run, excuse)]
            return value

        def versions() -> bytes:
            return self._setting(age, version).version

        vars(wrapper)["_rote"] = Wrapping(wrapper, function, caller.name, ignored, versions)
        return wrapper

    __call__ = remember

    def prune(self) -> int:
        """Forgets answers that are too old, and if the memory has a version, those of another."""
        setting = self._setting()
        oldest = -math.inf if self.max_age is None else setting.now - self.max_age
        version = b"" if self.version is None else setting.version[:32]
        return self._shelf.prune(setting.now, oldest, version)

    def clear(self, function: Any = None) -> int:
        """Forgets everything, or all about one function, and says how many answers that was."""
        return self._shelf.clear(self._name(function))

    def statistics(self, function: Any = None) -> dict[str, int]:
        """How many hits, misses, and stale, stored, declined and forgotten answers there were."""
        totals = self._shelf.totals(self._name(function))
        return {
            group: sum(total.events for total in totals if total.kind in kinds)
            for group, kinds in GROUPS.items()
        }

    def explain(self, function: Any = None, *, full: bool = False) -> Working:
        """What was looked up, stored and forgotten, and why; the costs; and what is held now."""
        from chalklearn.symbolic.rote.explain import explain

        return explain(self._shelf, self._name(function), full)

    def explain_last(self) -> Working:
        """What the latest call, `recall` or `store` through this object did, and why."""
        from chalklearn.symbolic.rote.explain import explain_events

        return explain_events(self._keeper.latest)

    def close(self) -> None:
        """Lets go of the file until it is next needed."""
        self._shelf.flush()
        self._shelf.database.close()

    def __getitem__(self, key: Any) -> Any:
        if (value := self.recall(key, nothing := object())) is nothing:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        self.store(key, value)

    def __delitem__(self, key: Any) -> None:
        if not self.forget(key):
            raise KeyError(key)

    def __contains__(self, key: Any) -> bool:
        return self._keeper.look_up(for_key(key), self._setting(), is_noted=False)[0].is_hit

    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in self.items())

    def __len__(self) -> int:
        """Every answer in the file, those of functions and stale ones too."""
        return self._shelf.state().entries

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process opens the file for itself."""
        return partial(type(self), max_age=self.max_age, version=self.version), (self.path,)

    def __repr__(self) -> str:
        return f"RoteMemory({str(self.path)!r})"

    def _setting(self, max_age: Duration = None, version: Any = None) -> Setting:
        age = amounts.seconds("max_age", self.max_age if max_age is None else max_age)
        return Setting.current(age, self.version, version)

    def _outside_state(self) -> object:
        return self._shelf.state().changes, self._setting().version

    def _name(self, function: Any) -> str | None:
        """From a decorated function, or from its name, with or without its module."""
        if function is None:
            return None
        if wrapping := wrapping_of(getattr(function, "__func__", function)):
            return wrapping.name
        typed = str(getattr(function, "__qualname__", function))
        names = sorted({total.name for total in self._shelf.totals(None)} - {""})
        found = [name for name in names if f".{name}".endswith(f".{typed}")]
        if len(found) != 1 and typed not in names:
            hint = suggestion(typed, found or names) if names else None
            raise ChalkError("symbolic.rote_no_function", name=typed, hint=hint)
        return typed if typed in names else found[0]
