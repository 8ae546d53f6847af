"""A memory in a model file: its patterns and its rule. The weights are computed again."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from chalklearn.neural.memory.model import Memory
from chalklearn.neural.memory.patterns import Patterns, check_size
from chalklearn.table.intake import Array


def packed(memory: Memory, seed: int) -> tuple[dict[str, Any], dict[str, Array]]:
    patterns = memory.patterns
    facts = {
        "rule": memory.network.rule if memory.rejected is None else "auto",
        "names": patterns.names,
        "columns": patterns.columns,
        "seed": seed,
    }
    return facts, {"patterns": patterns.rows.reshape(-1, *patterns.shape)}


def unpacked(facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> tuple[Memory, int]:
    """Raises ValueError or KeyError unless they make a memory."""
    stack, names, columns, seed = (
        arrays["patterns"],
        facts["names"],
        facts["columns"],
        facts["seed"],
    )
    count, size = len(stack), math.prod(stack.shape[1:])
    check_size(count, size, are_probes=False)
    is_sound = (
        stack.dtype == np.int8
        and stack.ndim in (2, 3)
        and count >= 1
        and size >= 2
        and (np.abs(stack) == 1).all()
        and len(names) == count
        and len(set(columns)) == len(columns) in (0, size)
        and all(isinstance(text, str) for text in names + columns)
        and facts["rule"] in ("auto", "hebb", "projection")
        and isinstance(seed, int)
        and seed >= 0
    )
    if not is_sound:
        raise ValueError("the patterns do not make a memory")
    patterns = Patterns(stack.reshape(count, size), stack.shape[1:], tuple(names), tuple(columns))
    return Memory.learn(patterns, facts["rule"]), seed
