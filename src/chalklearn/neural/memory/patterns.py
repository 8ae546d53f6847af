"""Patterns and probes in one form: rows of +1 and −1, with 0 for a pixel that is unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from chalklearn.language import ChalkError, Value, say
from chalklearn.table.intake import Array

MOST_PIXELS = 250_000
MOST_PATTERNS = 1_000
MOST_CELLS = 10_000_000  # the pixels of all patterns, or of all probes, together

Shape: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Patterns:
    """`shape` is that of one pattern: (pixels,) or (height, width). `columns` are a frame's."""

    rows: Array
    shape: Shape
    names: tuple[str, ...]
    columns: tuple[str, ...] = ()

    @property
    def is_bitmap(self) -> bool:
        return len(self.shape) == 2


class Item(NamedTuple):
    """One pattern as it was given. One that `is_open` may have lost blanks at its right edge."""

    pixels: Array
    place: Value
    name: str | None = None
    is_open: bool = False


def check_size(count: int, pixels: int, are_probes: bool) -> None:
    if pixels > MOST_PIXELS:
        raise ChalkError("neural.memory_too_wide", pixels=pixels, limit=MOST_PIXELS)
    if count > MOST_PATTERNS and not are_probes:
        raise ChalkError("neural.memory_too_many", count=count, limit=MOST_PATTERNS)
    if count * pixels > MOST_CELLS:
        raise ChalkError("neural.memory_too_large", limit=MOST_CELLS)


def stacked(items: Sequence[Item], known: Shape | None) -> Patterns:
    """Patterns of one shape; or probes, which must suit the `known` shape of a memory."""
    if not items:
        raise ChalkError("neural.memory_nothing")
    shape = known or _common_shape(items)
    check_size(len(items), math.prod(shape), known is not None)
    rows = np.empty((len(items), math.prod(shape)), np.int8)
    for row, item in zip(rows, items, strict=True):
        pixels = item.pixels
        if item.is_open and pixels.ndim == len(shape) and pixels.shape[-1] < shape[-1]:
            blanks = np.full((*pixels.shape[:-1], shape[-1] - pixels.shape[-1]), -1)
            pixels = np.concatenate([pixels, blanks], axis=-1)
        if not _fits(pixels.shape, shape):
            sizes = {"has": size_words(pixels.shape), "needs": size_words(shape)}
            if known:
                raise ChalkError("neural.memory_probe_size", place=item.place, **sizes)
            raise ChalkError("neural.memory_sizes", place=item.place, first=items[0].place, **sizes)
        row[:] = pixels.ravel()
        if known is None and not row.all():
            pixel = int(np.argmin(row != 0)) + 1
            raise ChalkError("neural.memory_unknown_stored", place=item.place, pixel=pixel)
        if not row.any():
            raise ChalkError("neural.memory_all_unknown", place=item.place)
    names = tuple(item.name or str(number) for number, item in enumerate(items, 1))
    return Patterns(rows, shape, names)


def _common_shape(items: Sequence[Item]) -> Shape:
    shape = items[0].pixels.shape
    if items[0].is_open:
        shape = (*shape[:-1], max(item.pixels.shape[-1] for item in items))
    if math.prod(shape) < 2:
        raise ChalkError("neural.memory_one_pixel")
    return shape


def _fits(given: Shape, shape: Shape) -> bool:
    """A row can stand for a bitmap of as many pixels, and a bitmap for a row."""
    return given == shape or (len(given) != len(shape) and math.prod(given) == math.prod(shape))


def size_words(shape: Shape) -> Value:
    if len(shape) == 1:
        return say("neural.memory_row_size", pixels=shape[0])
    return say("neural.memory_bitmap_size", height=shape[0], width=shape[1])
