"""The PATTERNS and PROBES arguments of `hopfield recall`, and its result as JSON."""

import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chalklearn.cli import tables
from chalklearn.cli.options import Reading
from chalklearn.cli.texts import naming, read_text
from chalklearn.language import ChalkError, say, suggestion
from chalklearn.neural.memory.estimators import Hopfield
from chalklearn.neural.memory.intake import as_patterns, as_probes
from chalklearn.neural.memory.patterns import Patterns
from chalklearn.progress import notice
from chalklearn.table.naming import is_url
from chalklearn.workflow import model_file

BUILT_IN = "letters"
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".arff", ".parquet")
DATABASES = (".db", ".sqlite", ".sqlite3")


def open_memory(path: str, parameters: Mapping[str, Any], reading: Reading) -> Hopfield:
    """A saved memory is learned again from its own patterns if any parameter is given."""
    model = Hopfield()
    known = list(model.get_params())
    parameters = {name.lower(): value for name, value in parameters.items()}
    for name in sorted(parameters.keys() - set(known)):
        hint = suggestion(name, known)
        raise ChalkError("workflow.no_parameter", model="Hopfield", name=name, hint=hint)
    if is_saved(path):
        model = model_file.load(path)
        if not isinstance(model, Hopfield):
            raise ChalkError("cli.recall_not_a_memory", path=path, kind=type(model).__name__)
        if not parameters:
            return model
        patterns = model.memory_.patterns
    else:
        content = _content(path, reading)
        with naming(path):
            patterns = as_patterns(content)
    return model.set_params(**parameters).fit(patterns)


def open_probes(path: str, model: Hopfield, reading: Reading) -> Patterns:
    content = _content(path, reading)
    with naming(path):
        return as_probes(content, model.memory_.patterns).patterns


def noisy_probes(model: Hopfield, names: Sequence[str], share: float, seed: int) -> Patterns:
    """With no names, one for every stored pattern."""
    stored = model.memory_.patterns
    names = names or list(dict.fromkeys(stored.names))
    rows = np.array([model.noisy(name, share, seed).ravel() for name in names], np.int8)
    count = np.count_nonzero(rows[0] != stored.rows[stored.names.index(names[0])])
    notice(say("cli.recall_flipped", count=int(count), pixels=rows.shape[1]))
    return replace(stored, rows=rows, names=tuple(names))


def summary(model: Hopfield, probes: Patterns | None) -> dict[str, Any]:
    stable = zip(model.names_, model.stable_.tolist(), strict=True)
    matches = zip(probes.names, model.match(probes), strict=True) if probes else ()
    return {
        "rule": model.rule_,
        "shape": model.memory_.patterns.shape,
        "capacity": model.capacity_,
        "patterns": [{"name": name, "stable": is_stable} for name, is_stable in stable],
        "recalls": [
            {"probe": name} | match._asdict() | {"state": match.state.tolist()}
            for name, match in matches
        ],
    }


def is_saved(path: str) -> bool:
    """By its suffix, or else by what is in it: `--save` takes any name."""
    with suppress(OSError, zipfile.BadZipFile):
        if Path(path).is_file():
            with zipfile.ZipFile(path) as archive:
                return model_file.MANIFEST in archive.namelist() or path.endswith(".chalk")
    return path.endswith(".chalk")


def _content(path: str, reading: Reading) -> Any:
    """A frame if the suffix is a table's, and otherwise text."""
    file = Path(path)
    if path == BUILT_IN and not file.is_file():
        return Hopfield.letters()
    if file.suffix.lower() in TABLES + DATABASES or is_url(path) or reading.table or reading.query:
        return tables.open_table(path, tables.read_options(reading), "en").frame
    return read_text(path, reading.encoding)
