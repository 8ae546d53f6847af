"""Telling installed code, which is known by its name and version, from the user's own."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

INSTALLED = (Path(os.__file__).parent, Path(__file__).parents[2])


def module_name(name: object) -> str:
    """A worker process knows the main script by another name."""
    return "__main__" if name == "__mp_main__" else str(name)


def package(module: object) -> str:
    return module_name(module).partition(".")[0]


def is_library(module: object) -> bool:
    name = package(module)
    if name == "__main__" or name not in sys.modules:
        return False
    spec = getattr(sys.modules[name], "__spec__", None)
    return spec is not None and _is_installed(_place(spec))


def release(module: object) -> str:
    version = getattr(sys.modules.get(package(module)), "__dict__", {}).get("__version__")
    return version if isinstance(version, str) else sys.version


def library_name(thing: Any) -> str | None:
    """Where it can be imported from, if that is a library."""
    module, name = getattr(thing, "__module__", None), getattr(thing, "__qualname__", None)
    if not (isinstance(module, str) and isinstance(name, str) and is_library(module)):
        return None
    found: object = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return f"{module}.{name}" if found is thing else None


def own_import(name: str, namespace: Mapping[str, Any]) -> ModuleType | None:
    """The user's module that a function imports when it runs. A library is left unloaded."""
    with suppress(ImportError, ValueError):
        full = resolve_name(name, namespace.get("__package__"))
        spec = find_spec(package(full))
        if spec and (name != full or not _is_installed(_place(spec))):
            return import_module(full)
    return None


def _place(spec: Any) -> str:
    return str(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))


@lru_cache(maxsize=4096)
def _is_installed(place: str) -> bool:
    path = Path(place)
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    is_compiled = place in ("built-in", "frozen") or path.suffix in (".so", ".pyd")
    return in_packages or is_compiled or any(map(path.is_relative_to, INSTALLED))
