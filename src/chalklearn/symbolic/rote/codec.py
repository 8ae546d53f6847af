"""Values as bytes and back, with their exact types. The format is in docs/rote.md, and is fixed.

A value is a tag of one byte, the length of its body in eight bytes, and the body. The body of a
container is its items, one after another.
"""

import hashlib
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from io import SEEK_END, BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np

from chalklearn.language import ChalkError

MOST_LEVELS = 100
HEAD = struct.Struct("<cQ")
MOST_PLAIN = 100_000  # bytes
SHORT = 256  # in a digest, a longer body is replaced by its hash


class Kind(NamedTuple):
    tag: bytes
    write: Callable[..., Any]
    read: Callable[[Any], Any]


def _fields(tag: bytes, cls: Callable[..., Any], names: str) -> Kind:
    def read(parts: list[Any]) -> Any:
        return cls(*parts[:-1], fold=parts[-1]) if names.endswith("fold") else cls(*parts)

    return Kind(tag, lambda value: [getattr(value, name) for name in names.split()], read)


def _npy(array: Any, file: BytesIO) -> None:
    np.lib.format.write_array(file, np.asarray(array), allow_pickle=False)


def _from_npy(body: bytes) -> Any:
    return np.lib.format.read_array(BytesIO(body), allow_pickle=False)


_CLOCK = "hour minute second microsecond tzinfo fold"
ARRAY, SCALAR = Kind(b"A", _npy, _from_npy), Kind(b"a", _npy, lambda body: _from_npy(body)[()])
ATOMS: dict[type, Kind] = {
    type(None): Kind(b"n", lambda _: b"", lambda _: None),
    bool: Kind(b"?", lambda flag: bytes([flag]), any),
    int: Kind(
        b"i",
        lambda number: number.to_bytes(number.bit_length() // 8 + 1, "little", signed=True),
        lambda body: int.from_bytes(body, "little", signed=True),
    ),
    float: Kind(b"f", struct.Struct("<d").pack, lambda body: struct.unpack("<d", body)[0]),
    str: Kind(
        b"s",
        lambda text: text.encode("utf-8", "surrogatepass"),
        lambda body: str(body, "utf-8", "surrogatepass"),
    ),
    bytes: Kind(b"b", bytes, bytes),
    bytearray: Kind(b"B", bytes, bytearray),
}
CONTAINERS: dict[type, Kind] = {
    tuple: Kind(b"(", iter, tuple),
    list: Kind(b"[", iter, list),
    set: Kind(b"S", iter, set),
    frozenset: Kind(b"F", iter, frozenset),
    dict: Kind(
        b"{",
        lambda pairs: [part for pair in pairs.items() for part in pair],
        lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    ),
    complex: _fields(b"c", complex, "real imag"),
    range: _fields(b"r", range, "start stop step"),
    Fraction: _fields(b"/", Fraction, "numerator denominator"),
    date: _fields(b"d", date, "year month day"),
    time: _fields(b"t", time, _CLOCK),
    datetime: _fields(b"D", datetime, f"year month day {_CLOCK}"),
    timedelta: _fields(b"e", timedelta, "days seconds microseconds"),
    timezone: Kind(b"z", lambda zone: zone.__getinitargs__(), lambda parts: timezone(*parts)),
    ZoneInfo: _fields(b"Z", ZoneInfo, "key"),
    Decimal: Kind(b".", lambda number: [str(number)], lambda parts: Decimal(*parts)),
    UUID: Kind(b"u", lambda uuid: [str(uuid)], lambda parts: UUID(*parts)),
    type(Path()): Kind(b"p", lambda path: [path.as_posix()], lambda parts: Path(*parts)),
}
_ATOM_TAGS = {kind.tag: kind for kind in (*ATOMS.values(), ARRAY, SCALAR)}
_CONTAINER_TAGS = {kind.tag: kind for kind in CONTAINERS.values()}


def refuse(value: object) -> NoReturn:
    kind = type(value).__qualname__
    if isinstance(value, np.ndarray):
        kind += f"[{value.dtype}]"
    raise ChalkError("symbolic.rote_bad_type", kind=kind)


class TooLarge(Exception):
    """Writing stopped, as the value takes at least `size` bytes."""

    def __init__(self, size: int) -> None:
        self.size = size


def _container(value: Any, level: int) -> Kind | None:
    kind = CONTAINERS.get(type(value))
    if not kind or (type(value) is ZoneInfo and value.key is None):
        return None
    if level >= MOST_LEVELS:
        raise ChalkError("symbolic.rote_too_deep", limit=MOST_LEVELS)
    return kind


def _numpy_kind(value: Any) -> Kind:
    return ARRAY if type(value) is np.ndarray else SCALAR


def _write(file: BytesIO, value: Any, level: int, most: float) -> None:
    """Each body is written once, in its place, and not at all if the file would pass `most`."""
    cls, start = type(value), file.tell() + HEAD.size
    least = len(value) if cls in (str, bytes, bytearray) else 0
    if start + (least := value.nbytes if cls is np.ndarray else least) > most:
        raise TooLarge(start + least)
    if kind := ATOMS.get(cls):
        body = kind.write(value)
        file.writelines([HEAD.pack(kind.tag, len(body)), body])
        return
    file.write(bytes(HEAD.size))
    if kind := _container(value, level):
        ends = [start]
        for part in kind.write(value):
            _write(file, part, level + 1, most)
            if cls in (set, frozenset):
                ends.append(file.tell())
        _sort(file, ends)
    elif _is_plain_numpy(value):
        kind = _numpy_kind(value)
        kind.write(value, file)
    else:
        refuse(value)
    end = file.seek(0, SEEK_END)
    file.seek(start - HEAD.size)
    file.write(HEAD.pack(kind.tag, end - start))
    file.seek(end)


def _sort(file: BytesIO, ends: list[int]) -> None:
    """Puts the stretches between these places in order."""
    file.seek(ends[0])
    parts = sorted(file.read(end - start) for start, end in pairwise(ends))
    file.seek(ends[0])
    file.writelines(parts)


class _Digester(NamedTuple):
    other: Callable[[Any], bytes]
    minds_order: bool

    def write(self, value: Any, level: int = 0) -> bytes:
        if kind := ATOMS.get(type(value)):
            tag, body = kind.tag, kind.write(value)
        elif kind := _container(value, level):
            parts = [self.write(part, level + 1) for part in kind.write(value)]
            tag, body = kind.tag, b"".join(self._ordered(type(value), parts))
        elif _is_plain_numpy(value):
            tag, body = _numpy_kind(value).tag, self._array(value)
        else:
            tag, body = b"*", self.other(value)
        size = len(body)
        return bytes(
            HEAD.pack(tag, size) + (hashlib.sha256(body).digest() if size > SHORT else body)
        )

    def _ordered(self, cls: type, parts: list[bytes]) -> Iterable[bytes]:
        if cls is dict and not self.minds_order:
            return sorted(map(bytes.__add__, parts[::2], parts[1::2]))
        return sorted(parts) if cls in (set, frozenset) else parts

    def _array(self, array: Any) -> bytes:
        # Not from the .npy, which varies with the order in memory and with NumPy's release.
        flat = np.ascontiguousarray(array).reshape(-1)
        cells = flat.view(np.uint8).data if array.nbytes else b""
        return self.write((array.dtype.descr, array.shape)) + hashlib.sha256(cells).digest()


def _is_plain_numpy(value: Any) -> bool:
    is_scalar = isinstance(value, np.generic) and type(value) is value.dtype.type
    return (is_scalar or type(value) is np.ndarray) and not value.dtype.hasobject


def encode(value: Any, most: float = math.inf) -> bytes:
    """Raises TooLarge once it is plain that there would be more than `most` bytes."""
    _write(file := BytesIO(), value, 0, most)
    return file.getvalue()


def digest(value: Any, other: Callable[[Any], bytes] = refuse, minds_order: bool = True) -> bytes:
    """Equal only for values of the same types and contents. `other` spells any other type."""
    return hashlib.sha256(_Digester(other, minds_order).write(value)).digest()


def decode(data: bytes) -> Any:
    """Raises ValueError if `encode` did not write it."""
    try:
        (value,) = _read(memoryview(data), 0)
    except (struct.error, LookupError, TypeError, ArithmeticError, EOFError) as error:
        raise ValueError("not a stored value") from error
    return value


def is_plain(data: bytes) -> bool:
    """Whether it is small, with no array and no named time zone, whose rules are in a file."""
    start = 0
    while start + HEAD.size <= len(data) <= MOST_PLAIN:
        tag, size = HEAD.unpack_from(data, start)
        if tag in (ARRAY.tag, SCALAR.tag, CONTAINERS[ZoneInfo].tag):
            return False
        start += HEAD.size + (size if tag in _ATOM_TAGS else 0)
    return len(data) <= MOST_PLAIN


def _read(data: memoryview, level: int) -> Iterator[Any]:
    start = 0
    while start < len(data):
        tag, size = HEAD.unpack_from(data, start)
        start += HEAD.size + size
        if start > len(data) or level > MOST_LEVELS:
            raise ValueError("a value is cut short, or too deep")
        body = data[start - size : start]
        if tag in _ATOM_TAGS:
            yield _ATOM_TAGS[tag].read(body)
        else:
            yield _CONTAINER_TAGS[tag].read(list(_read(body, level + 1)))
