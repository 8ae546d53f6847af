"""A table as aligned lines of text. Cells wrap and columns move down, but nothing is cut off."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from chalklearn.working.render.wrapping import unbreakable, wrap

GAP = "  "
NARROWEST = 14  # a column of text is not squeezed below this many cells


def column_widths(grid: Sequence[Sequence[str]], room: int) -> list[int]:
    """Each column's width. The widest give way first, down to their longest word."""
    columns = list(zip(*grid, strict=True))
    natural = [max(map(cell_len, column)) for column in columns]
    least = [
        max((cell_len(word) for cell in column for word in unbreakable(cell)), default=0)
        for column in columns
    ]
    for limit in range(max(room, NARROWEST), NARROWEST - 1, -1):
        widths = [max(low, min(high, limit)) for low, high in zip(least, natural, strict=True)]
        if span(widths) <= room:
            break
    return widths


def panels(widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns in sets that fit side by side. Each set repeats the first, to name its rows."""
    sets = [[0]]
    for index in range(1, len(widths)):
        if len(sets[-1]) > 1 and span([widths[column] for column in [*sets[-1], index]]) > room:
            sets.append([0])
        sets[-1].append(index)
    return sets


def span(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def row_lines(cells: Sequence[str], widths: Sequence[int], right: Sequence[bool]) -> Iterator[str]:
    wrapped = [
        [cell] if cell_len(cell) <= width else wrap(cell, width, cell_len)
        for cell, width in zip(cells, widths, strict=True)
    ]
    for line in zip_longest(*wrapped, fillvalue=""):
        yield GAP.join(map(_padded, line, widths, right))


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding
