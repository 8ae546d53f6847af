"""The thresholds of a search, checked."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from chalklearn.language import ChalkError, check_number

MOST_SETS = MOST_RULES = 1_000_000
SLACK = 1 - 1e-12  # 0.07 × 100 is 7.000000000000001 in floating point
SHARES = (0.9, 0.7, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001)


@dataclass(frozen=True)
class Limits:
    closed: bool = False
    max_length: int | None = None
    max_sets: int = MOST_SETS

    def __post_init__(self) -> None:
        check_whole("max_sets", self.max_sets)
        if self.max_length is not None:
            check_whole("max_length", self.max_length)


def check_whole(name: str, value: Any, least: int = 1) -> None:
    check_number(name, value, least, whole=True)


def number(value: Any) -> float:
    """A number or its text, which may end in a percent sign. Anything else is NaN."""
    text = str(value).strip()
    digits = text.rstrip("%％")
    try:
        found = float(digits.replace(",", "."))
    except ValueError:
        return float(value) if isinstance(value, Real) and value is not True else math.nan
    return found if digits == text else found / 100


def least_count(min_support: Any, total: int) -> int:
    """An integer is a count of baskets, and any other number a share of them."""
    if str(min_support).strip().isdecimal() and int(min_support):
        if int(min_support) > total:
            raise ChalkError("discovery.items_support_above", count=int(min_support), total=total)
        return int(min_support)
    if not 0 < (share := number(min_support)) <= 1:
        raise ChalkError("discovery.items_bad_support", value=str(min_support))
    return math.ceil(share * total * SLACK)


def counts_to_try(total: int) -> list[int]:
    """Falling counts, for when none is given. Below the last, most findings would be chance."""
    floor = min(total, max(2, min(10, total // 20)))
    shares = (*SHARES, 0.0005, 0.0002, 0.0001)
    return sorted({max(floor, least_count(share, total)) for share in shares}, reverse=True)
