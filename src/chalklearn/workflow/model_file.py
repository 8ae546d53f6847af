"""The model file: a zip of `model.json` and `.npy` arrays, with no pickle and no code."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from chalklearn.estimator import Estimator
from chalklearn.files import PathLike, replacing
from chalklearn.language import ChalkError
from chalklearn.workflow.registry import estimator_class

FORMAT = "chalklearn model"
VERSION = 1
MANIFEST = "model.json"
MOST_BYTES = 8 * 2**30  # unpacked
MOST_MANIFEST_BYTES = 2**29

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError, AttributeError, OverflowError),
)


def plain_parameters(model: Estimator) -> dict[str, Any]:
    return {name: _plain(value) for name, value in model.get_params().items()}


def _plain(value: Any) -> Any:
    """An object such as a splitter or a RandomState has done its work, and is stored as None."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str) or not np.iterable(value):
        return value if isinstance(value, str | int | float) else None
    if isinstance(value, Mapping):
        raise TypeError("The model file has no form for a parameter that is a dict.")
    items = [_plain(item) for item in value]
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def save(model: Estimator, path: PathLike) -> None:
    """Writes a fitted model. The file has its names and numbers, but none of the training rows."""
    name = type(model).__name__
    try:
        is_ours = estimator_class(name) is type(model)
    except KeyError:
        is_ours = False
    if not is_ours:
        raise ChalkError("workflow.cannot_save", name=name)
    facts, arrays = model._state()
    manifest = {"format": FORMAT, "version": VERSION, "class": name}
    manifest |= {"parameters": plain_parameters(model), "fitted": facts}
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as archive,
    ):
        with archive.open(MANIFEST, "w") as member:
            member.write(json.dumps(manifest, ensure_ascii=False, indent=1).encode())
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: PathLike) -> Any:
    """The model in a file that `save` wrote."""
    try:
        file = open(path, "rb")  # noqa: PTH123, SIM115
    except OSError as error:
        reason = error.strerror or str(error)
        raise ChalkError("workflow.cannot_open", path=str(path), reason=reason) from error
    with file:
        if file.read(2) != b"PK":
            raise ChalkError("workflow.foreign", path=str(path))
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, str(path))
        except ChalkError:
            raise
        except _DAMAGE as error:
            raise ChalkError("workflow.damaged", path=str(path)) from error


def _read(archive: zipfile.ZipFile, path: str) -> Estimator:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if MANIFEST not in sizes:
        raise ChalkError("workflow.foreign", path=path)
    if sum(sizes.values()) > MOST_BYTES or sizes[MANIFEST] > MOST_MANIFEST_BYTES:
        raise ChalkError("workflow.damaged", path=path)
    manifest = json.loads(archive.read(MANIFEST))
    if not isinstance(manifest, Mapping) or manifest.get("format") != FORMAT:
        raise ChalkError("workflow.foreign", path=path)
    if manifest["version"] > VERSION:
        raise ChalkError("workflow.newer", path=path, version=manifest["version"], ours=VERSION)
    try:
        cls = estimator_class(manifest["class"])
    except KeyError:
        raise ChalkError("workflow.unknown_class", path=path, name=str(manifest["class"])) from None
    arrays = {}
    for name in sizes.keys() - {MANIFEST}:
        with archive.open(name) as member:
            arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # the checksum is verified at the end
    return cls(**manifest["parameters"])._set_state(manifest["fitted"], arrays)
