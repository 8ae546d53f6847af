"""The model file: a zip of `model.json` and `.npy` arrays, with no pickle and no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from chalklearn.estimator import Estimator
from chalklearn.files import PathLike, refuse_address, replacing
from chalklearn.language import ChalkError
from chalklearn.table.intake import Array
from chalklearn.workflow.parameters import plain_parameters, restored
from chalklearn.workflow.registry import estimator_class

FORMAT = "chalklearn model"
VERSION = 1
MANIFEST = "model.json"
MOST_BYTES = 8 * 2**30  # unpacked
MOST_MANIFEST_BYTES = 2**29
SMALL_BYTES = 2**20

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError, AttributeError, OverflowError),
)


def save(model: Estimator, path: PathLike) -> None:
    """Writes a fitted model.

    Some files hold rows of the training table, as kNN's and an SVM's do: share those only with
    people who may see the table. docs/model-files.md says which.
    """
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
    # Half of a surrogate pair has no UTF-8, and becomes JSON's escape for it.
    text = json.dumps(manifest, ensure_ascii=False).encode(errors="backslashreplace")
    size = len(text) + sum(array.nbytes for array in arrays.values())
    _check_fits(size, len(text))
    with replacing(path) as file:
        if size < SMALL_BYTES:  # zipfile seeks back after each member, which is quicker in memory
            _write(buffer := io.BytesIO(), text, arrays)
            file.write(buffer.getvalue())
        else:
            _write(file, text, arrays)


def _write(file: IO[bytes], manifest: bytes, arrays: Mapping[str, Array]) -> None:
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        with archive.open(MANIFEST, "w") as member:
            member.write(manifest)
        for key, array in arrays.items():
            archive.compression = zipfile.ZIP_DEFLATED if _is_sparse(array) else zipfile.ZIP_STORED
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        # The arrays' headers count too.
        _check_fits(sum(member.file_size for member in archive.infolist()), len(manifest))


def _is_sparse(array: Array) -> bool:
    """Large, and nine tenths zeros. Deflating other arrays takes long and saves little."""
    if array.nbytes < SMALL_BYTES:
        return False
    sample = array.flat[np.random.default_rng(0).integers(array.size, size=1_000)]
    return int(np.count_nonzero(sample)) <= 100


def _check_fits(total: int, manifest: int) -> None:
    if _is_too_large(total, manifest):
        raise ChalkError("workflow.model_too_large", **_limits())


def _is_too_large(total: int, manifest: int) -> bool:
    return total > MOST_BYTES or manifest > MOST_MANIFEST_BYTES


def _limits() -> dict[str, int]:
    return {"limit": MOST_BYTES // 2**30, "manifest": MOST_MANIFEST_BYTES // 2**20}


def load(path: PathLike) -> Any:
    """The model in a file that `save` wrote."""
    refuse_address(path)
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
    if _is_too_large(sum(sizes.values()), sizes[MANIFEST]):
        raise ChalkError("workflow.file_too_large", path=path, **_limits())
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
    return cls(**restored(manifest["parameters"]))._set_state(manifest["fitted"], arrays)
