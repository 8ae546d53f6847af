"""Writing files so that a failure loses nothing."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from chalklearn.language import ChalkError

PathLike: TypeAlias = str | os.PathLike[str]


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work, an output that is an input or another output, or has no folder."""
    taken = [Path(path).resolve() for path in inputs]
    for output in filter(None, outputs):
        path = Path(output).resolve()
        for other in taken:
            if path == other or (path.exists() and other.exists() and path.samefile(other)):
                raise ChalkError("output_is_input", path=str(output))
        if not path.parent.is_dir():
            raise ChalkError("no_folder", path=str(output))
        taken.append(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it has been written whole."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ChalkError("not_a_file", path=str(path))
    partial = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            if partial.exists():
                partial.unlink()
    except OSError as error:
        reason = error.strerror or str(error)
        raise ChalkError("cannot_write", path=str(path), reason=reason) from error
