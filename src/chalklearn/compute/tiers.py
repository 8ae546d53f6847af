"""One kernel source, two tiers.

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
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from inspect import isfunction
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from chalklearn.language import say
from chalklearn.progress import notice, pulse

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Seconds of plain Python that a kernel may use in one process before it changes tier.
PATIENCE_UNCOMPILED = 4.0  # compiling takes about twice this, but is done once per machine
PATIENCE_LARGE = 0.02  # another kernel has had that much work, so this is no classroom
PATIENCE_CACHED = 0.25  # about what it costs to import Numba and load the cache
PATIENCE_LOADED = 0.005  # and to load one more kernel

OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_lock = threading.Lock()
_numba_at_work = _is_large_work = False
_may_compile = ContextVar("may_compile", default=True)


@contextmanager
def without_compiling() -> Iterator[None]:
    """Kernels use what has been compiled already, and are otherwise plain Python."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


def helper(function: F) -> F:
    """Marks a function that kernels call. It stays an ordinary Python function."""
    _unregistered.append((function, {}))
    return function


def inlined(function: F) -> F:
    """A helper in a hot loop, or with so many arguments that calling it would cost."""
    _unregistered.append((function, {"forceinline": True}))
    return function


def view(function: F) -> F:
    """A helper that returns part of an array. That needs the memory manager, unless the helper is
    written out in its caller.
    """
    _unregistered.append((function, {"inline": "always", "_nrt": True}))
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

    def expect(self, seconds: float) -> bool:
        """Before many jobs that would take `seconds` in all: changes tier now if they would."""
        return self._is_worth(seconds) and self._charge(seconds) is not None

    def _is_worth(self, seconds: float) -> bool:
        if (forced := os.environ.get("CHALKLEARN_TIER")) in ("python", "compiled"):
            return forced == "compiled"
        if self._compiled:
            return True
        seconds += self._seconds
        if seconds > (PATIENCE_LOADED if _numba_at_work else PATIENCE_CACHED) and self._was_cached:
            return True
        patience = PATIENCE_LARGE if _is_large_work else PATIENCE_UNCOMPILED
        return seconds > patience and (_may_compile.get() or self._is_cached())

    def _charge(self, seconds: float) -> Callable[P, R] | None:
        """The compiled kernel, if it is worth having after this much more work."""
        global _is_large_work
        is_worth = self._is_worth(seconds)
        self._seconds += seconds if seconds < np.inf else 0.0  # as for a compiled one's companion
        if not is_worth:
            return None
        _is_large_work = _is_large_work or self._seconds > PATIENCE_UNCOMPILED
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or self._compile()
        return self._compiled

    @cached_property
    def _was_cached(self) -> bool:
        return self._is_cached()

    def _is_cached(self) -> bool:
        return any(self._cache.glob(f"*/*.{self.python.__name__}-*.nbc"))

    @cached_property
    def _cache(self) -> Path:
        """A folder named after every source file beside the kernel's own, or beside a helper's.

        Numba looks only at the kernel's file, and would miss a change to a helper in another.
        """
        from platformdirs import user_cache_path

        folders = sorted(_folders(self.python) | {Path(__file__).parent})
        digest = hashlib.sha256(ascii((folders, _versions())).encode())
        for path in (path for folder in folders for path in sorted(folder.glob("*.py"))):
            digest.update(path.read_bytes())
        root = os.environ.get("CHALKLEARN_CACHE") or user_cache_path("chalklearn", appauthor=False)
        return Path(root) / digest.hexdigest()[:16]

    def _compile(self) -> Callable[P, R]:
        if not self._is_cached():
            _announce_compiling()
        numba = _import_numba()
        from chalklearn.compute.helpers import KernelCompiler

        compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **OPTIONS)(self.python)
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
        pulse()
        if self._compiled is None and self._credit <= 0:
            self._compiled = self._kernel._charge(0.0)
        if self._compiled is None:
            start = time.perf_counter()
            with np.errstate(all="ignore"):  # as silent about infinities as compiled code is
                result = self._kernel.python(*args, **kwargs)
            self._credit -= time.perf_counter() - start
            if self._credit < 0:  # what the estimate missed counts too, for later jobs as well
                self._kernel._seconds, self._credit = self._kernel._seconds - self._credit, 0.0
            return result
        try:
            return self._compiled(*args, **kwargs)
        except (EOFError, UnpicklingError, OSError):  # the cache is damaged, or the disk is full
            shutil.rmtree(self._kernel._cache, ignore_errors=True)
            return self._compiled(*args, **kwargs)


def _folders(function: Callable[..., Any]) -> set[Path]:
    """Where a function and the helpers that it calls are written."""
    found = [function]
    for each in found:
        called = (each.__globals__.get(name) for name in each.__code__.co_names)
        found += [other for other in called if isfunction(other) and other not in found]
    return {Path(each.__code__.co_filename).parent for each in found}


@cache
def _versions() -> tuple[str, str]:
    from importlib.metadata import version

    return sys.version, version("numba")


@cache
def _announce_compiling() -> None:
    notice(say("compute.compiling"))


def _import_numba() -> Any:
    """Numba, with every helper made known to it."""
    global _numba_at_work
    import numba
    from numba.extending import overload, register_jitable

    from chalklearn.compute.helpers import HelperCompiler

    if not _numba_at_work:
        from chalklearn.compute import bitsets, objects, products, vectors

        vectors.register()
        products.register(OPTIONS)
        bitsets.register(OPTIONS)
        objects.register()
        overload(unsigned, jit_options=OPTIONS)(lambda index: lambda index: numba.uint64(index))
        _numba_at_work = True
    while _unregistered:
        function, inlining = _unregistered.pop()
        register_jitable(**OPTIONS | inlining, pipeline_class=HelperCompiler)(function)
    return numba
