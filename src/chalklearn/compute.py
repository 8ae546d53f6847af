"""One kernel source, two tiers; and threads. This is the only module that imports Numba.

A kernel is a plain function over arrays, numbers and named tuples. Small jobs run it as it is.
Large ones compile it, without Numba's memory manager: a kernel allocates nothing, so that
threads share arrays with no reference counting. When it needs more room it says so and returns.
"""

import hashlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache, cached_property
from inspect import isfunction
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Generic, ParamSpec, Self, TypeVar

from chalklearn.language import ChalkError, Message, say
from chalklearn.progress import notice, progress

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

# Seconds of plain Python that a kernel may use in one process before it changes tier.
PATIENCE_UNCOMPILED = 4.0  # compiling takes several times this, but is done once per machine
PATIENCE_CACHED = 0.5  # about what it costs to import Numba and load the cache
PATIENCE_LOADED = 0.02  # Numba is at work already

OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[tuple[Callable[..., Any], bool]] = []
_lock = threading.Lock()
_numba_at_work = False


def helper(function: F) -> F:
    """Marks a function that kernels call. It stays an ordinary Python function."""
    _unregistered.append((function, False))
    return function


def inlined(function: F) -> F:
    """A helper in a hot loop, or with so many arguments that calling it would cost."""
    _unregistered.append((function, True))
    return function


def unsigned(index: Any) -> Any:
    """Promises that an index is not negative, which saves compiled code a test at each use."""
    return index


class Kernel(Generic[P, R]):
    """Decorates a function that Python calls. `kernel.tier(seconds)` gives the one to call."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.python = function
        self._compiled: Callable[P, R] | None = None
        self._seconds = 0.0

    def tier(self, seconds: float) -> "Job[P, R]":
        """What to call for a job that would take about `seconds` in plain Python."""
        return Job(self, seconds)

    def _charge(self, seconds: float) -> Callable[P, R] | None:
        """The compiled kernel, if it is worth having after this much more work."""
        forced = os.environ.get("CHALKLEARN_TIER")
        if forced == "python":
            return None
        self._seconds += seconds
        if self._compiled is None and (forced == "compiled" or self._worth_compiling()):
            with _lock:
                self._compiled = self._compiled or self._compile()
        return self._compiled

    def _worth_compiling(self) -> bool:
        if self._seconds > (PATIENCE_LOADED if _numba_at_work else PATIENCE_UNCOMPILED):
            return True
        return self._seconds > PATIENCE_CACHED and self._is_cached()

    def _is_cached(self) -> bool:
        return any(self._cache.glob(f"*/*.{self.python.__name__}-*.nbc"))

    @cached_property
    def _cache(self) -> Path:
        """A folder named after every source file beside the kernel's own, or beside a helper's.

        Numba looks only at the kernel's file, and would miss a change to a helper in another.
        """
        from importlib.metadata import version

        from platformdirs import user_cache_path

        folders = sorted(_folders(self.python))
        digest = hashlib.sha256(ascii((folders, sys.version, version("numba"))).encode())
        for path in [Path(__file__), *(p for f in folders for p in sorted(f.glob("*.py")))]:
            digest.update(path.read_bytes())
        root = os.environ.get("CHALKLEARN_CACHE") or user_cache_path("chalklearn", appauthor=False)
        return Path(root) / digest.hexdigest()[:16]

    def _compile(self) -> Callable[P, R]:
        if not self._is_cached():
            _announce_compiling()
        numba = _import_numba()
        compiled = numba.njit(nogil=True, **OPTIONS)(self.python)
        with suppress(OSError):  # with no folder to write to, each process compiles anew
            self._cache.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._cache).close()
            theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._cache)
            try:
                compiled.enable_caching()
            finally:
                numba.config.CACHE_DIR = theirs
        return compiled


class Job(Generic[P, R]):
    """A kernel in the tier that suits one job. If plain Python outruns the estimate, as on a very
    deep tree, a later call changes tier. So long work should be done in several calls.
    """

    def __init__(self, kernel: Kernel[P, R], seconds: float) -> None:
        self._kernel, self._credit = kernel, seconds
        self._compiled = kernel._charge(seconds)

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None and self._credit < 0:
            self._compiled, self._credit = self._kernel._charge(-self._credit), 0.0
        if self._compiled is None:
            start = time.perf_counter()
            result = self._kernel.python(*args, **kwargs)
            self._credit -= time.perf_counter() - start
            return result
        try:
            return self._compiled(*args, **kwargs)
        except (EOFError, UnpicklingError, OSError):  # the cache is damaged, or the disk is full
            shutil.rmtree(self._kernel._cache, ignore_errors=True)
            return self._compiled(*args, **kwargs)


def _folders(function: Callable[..., Any]) -> set[Path]:
    """Where a function and the helpers that it calls are written."""
    called = (function.__globals__.get(name) for name in function.__code__.co_names)
    below = (_folders(other) for other in called if isfunction(other) and other is not unsigned)
    return {Path(function.__code__.co_filename).parent}.union(*below)


@cache
def _announce_compiling() -> None:
    notice(say("compiling"))


def _import_numba() -> Any:
    """Numba, with every helper made known to it."""
    global _numba_at_work
    import numba
    from numba.extending import overload, register_jitable

    if not _numba_at_work:
        overload(unsigned, jit_options=OPTIONS)(lambda index: lambda index: numba.uint64(index))
        _numba_at_work = True
    while _unregistered:
        function, inline = _unregistered.pop()
        register_jitable(forceinline=inline, **OPTIONS)(function)
    return numba


def count_threads(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs == 0:
        raise ChalkError("no_jobs")
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count

    return max(1, int(cpu_count()) + 1 + (n_jobs or -1))


class Workers:
    """Threads for compiled kernels. They last for one job, so a fork between jobs is safe.

    A long task should return early once `stopped` is set: the job failed or was interrupted.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self.stopped = False
        self._pool = ThreadPoolExecutor(max(1, count - 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopped = True
        self._pool.shutdown()

    def map(
        self, function: Callable[[T], R], items: Iterable[T], task: Message | None = None
    ) -> list[R]:
        """The results in the items' order, with progress reported under the name `task`."""
        numbered = list(enumerate(items))
        queue, total = iter(numbered), len(numbered)
        results: dict[int, R] = {}

        def work(task: Message | None) -> None:
            for place, item in queue:  # taking from a list's iterator is atomic
                if self.stopped:
                    return
                results[place] = function(item)
                if task:
                    progress(task, len(results) / total)

        # This thread works too: waking it for each result would cost more than a small item.
        others = [
            self._pool.submit(copy_context().run, work, None)
            for _ in range(min(self.count, total) - 1)
        ]
        work(task)
        for other in others:
            other.result()
        return [results[place] for place in range(total)]

    def shares(self, length: int) -> list[tuple[int, int]]:
        """`range(length)` cut into one (start, end) for each thread."""
        count = self.count
        return [(length * i // count, length * (i + 1) // count) for i in range(count)]
