"""The message catalogues.

Each package keeps its own in `locale/*.toml`, with the languages side by side:

    gaps.en = "{count} {count:cell is|cells are} empty."
    gaps.zh = "有 {count} 个单元格为空。"

In `chalklearn/table/locale/`, that is the key `table.gaps`. A key with no dot belongs to
`chalklearn/locale/`.
"""

import tomllib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent


@cache
def catalogue(folder: str) -> dict[str, dict[str, str]]:
    """Name → language → template, for one package."""
    entries: dict[str, dict[str, str]] = {}
    for path in sorted((PACKAGE / folder / "locale").glob("*.toml")):
        entries |= tomllib.loads(path.read_text(encoding="utf-8"))
    return entries


def template(key: str, lang: str) -> str:
    folder, _, name = key.rpartition(".")
    return catalogue(folder)[name][lang]
