"""The files that a name stands for: one file, a folder of them, or a pattern."""

import glob
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

from chalklearn.files import PathLike
from chalklearn.language import ChalkError, listing
from chalklearn.language.passwords import has_password, is_url, without_password
from chalklearn.table.formats import SQLITE, START, format_of, reading
from chalklearn.table.parts.part import File

Data: TypeAlias = PathLike | Sequence[PathLike]

SUFFIXES = (".csv", ".tsv", ".parquet", ".pq")  # of the files that count in a folder
LARGE_BYTES = 32 * 2**20  # of text; a file up to here is read whole
LARGE_CELLS = 5_000_000  # of Parquet, whose size on disk says little

_NOT_DATA = (".", "_", "~$")  # hidden files, Spark's _SUCCESS, and Excel's locks
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def is_many(data: str) -> bool:
    """Whether the name is a folder, or a pattern that is not itself a file's name."""
    with suppress(OSError, ValueError):
        path = Path(data)
        return bool(data) and (path.is_dir() or (_is_pattern(data) and not path.exists()))
    return False


def is_large(data: str) -> bool:
    """Whether the name is of a CSV or Parquet file that is better not read whole."""
    from chalklearn.table.parts.parquet import shape_of

    with suppress(ChalkError, ValueError), reading(path := Path(data)):  # the reader will say why
        found = path.is_file() and _format(path)
        if found == "parquet":
            rows, schema = shape_of(path)
            return rows * len(schema) > LARGE_CELLS or path.stat().st_size > LARGE_BYTES
        return found == "delimited" and path.stat().st_size > LARGE_BYTES
    return False


def find_paths(data: Data) -> list[tuple[Path, Path]]:
    """Each file, with the folder that it was sought in. `part-2` comes before `part-10`."""
    names = data if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    found: dict[Path, Path] = {}
    for name in map(str, names):
        if _is_address(name):
            raise ChalkError("table.parts_format", path=without_password(name))
        if not is_many(name):
            found[Path(name)] = Path(name).parent
            continue
        if (root := Path(name)).is_dir():
            paths = [path for path in root.rglob("*") if path.suffix.lower() in SUFFIXES]
        else:
            root = next(folder for folder in root.parents if not _is_pattern(str(folder)))
            paths = list(map(Path, glob.glob(name, recursive=True)))  # noqa: PTH207
        paths = [path for path in paths if path.is_file() and _is_data(path.relative_to(root))]
        if not paths and root == Path(name):
            raise ChalkError("table.parts_none", path=name, suffixes=listing(SUFFIXES, "or"))
        if not paths:
            raise ChalkError("table.parts_no_match", pattern=name)
        found |= dict.fromkeys(sorted(paths, key=_in_order), root)
    return list(found.items())


def find_files(data: Data) -> tuple[list[File], bool]:
    """The files that hold anything, and whether they are Parquet."""
    paths, files = find_paths(data), []
    formats: dict[str, str] = {}
    for path, root in paths:
        with reading(path):
            if path.exists() and not path.is_file():
                raise ChalkError("not_a_file", path=str(path))
            label = str(path) if len(paths) > 1 else None
            file = File(path.absolute(), path.stat().st_size, label, _keys(path.relative_to(root)))
        if file.size:
            with file.reading():
                formats.setdefault(_format(path), str(path))
            files.append(file)
    if not files:
        raise ChalkError("table.empty_file")
    for other in sorted(formats.keys() - {"parquet", "delimited"}):
        raise ChalkError("table.parts_format", path=formats[other])
    if len(formats) > 1:
        raise ChalkError("table.parts_mixed", text=formats["delimited"], other=formats["parquet"])
    return files, "parquet" in formats


def _format(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(START)
    return "sqlite" if start.startswith(SQLITE) else format_of(path, start)


def _is_address(name: str) -> bool:
    return is_url(name) or (has_password(name) and not os.path.exists(name))  # noqa: PTH110


def _is_pattern(name: str) -> bool:
    return not _is_address(name) and any(sign in name for sign in "*?[")


def _is_data(path: Path) -> bool:
    return not any(name.startswith(_NOT_DATA) for name in path.parts)


def _in_order(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split("([0-9]+)", path.as_posix().casefold())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], str(path)


def _keys(path: Path) -> tuple[tuple[str, str | None], ...]:
    pairs = (name.partition("=") for name in path.parts[:-1])
    return tuple(
        (unquote(key), None if text == _NO_KEY else unquote(text))
        for key, sign, text in pairs
        if key and sign
    )
