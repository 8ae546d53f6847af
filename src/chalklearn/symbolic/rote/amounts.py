"""Lengths of time and sizes, as people give them."""

import math
import re
from collections.abc import Mapping
from datetime import timedelta
from numbers import Real
from typing import Any

from chalklearn.language import ChalkError, check_number

SECONDS = {
    unit: seconds
    for units, seconds in {
        "ms 毫秒": 0.001,
        " s sec secs second seconds 秒": 1,
        "m min mins minute minutes 分 分钟": 60,
        "h hr hrs hour hours 时 小时 个小时": 3600,
        "d day days 天 日": 86_400,
        "w week weeks 周 星期": 604_800,
    }.items()
    for unit in units.split(" ")
}
BYTES = {"": 1, "b": 1, "bytes": 1, "字节": 1} | {
    letter + ending: base**power
    for power, letter in enumerate("kmgt", 1)
    for ending, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
LARGEST = 2**62


def seconds(name: str, given: object) -> float | None:
    if given is None:
        return None
    found = _amount(given.total_seconds() if isinstance(given, timedelta) else given, SECONDS)
    if not found >= 0:
        raise ChalkError("symbolic.rote_bad_time", name=name, value=str(given))
    return min(found, float(LARGEST))


def size(name: str, given: object) -> int | None:
    if given is None:
        return None
    if not (found := _amount(given, BYTES)) >= 1:
        raise ChalkError("symbolic.rote_bad_size", name=name, value=str(given))
    return int(min(found, LARGEST))


def count(name: str, given: Any, least: int) -> int:
    if given == math.inf:
        return LARGEST
    check_number(name, given, least, whole=True)
    return min(int(given), LARGEST)


def _amount(given: object, units: Mapping[str, float]) -> float:
    """NaN for what cannot be read."""
    if isinstance(given, Real) and not isinstance(given, bool):
        return float(given)
    typed = (
        re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(\D*?)\s*", given) if isinstance(given, str) else None
    )
    return float(typed[1]) * units.get(typed[2].lower(), math.nan) if typed else math.nan
