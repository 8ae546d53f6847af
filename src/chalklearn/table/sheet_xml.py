"""What calamine does not tell about a zipped workbook, found in its XML.

Calamine lays a sheet out as a full rectangle, so one stray cell far from the table would take
more memory than there is. The size has to be known before it starts.
"""

import posixpath
import re
from typing import TypeAlias
from xml.etree import ElementTree
from zipfile import ZipFile

from chalklearn.language import ChalkError
from chalklearn.table.source import cell_name

MOST_CELLS = 20_000_000
MOST_UNZIPPED_BYTES = 1_000_000_000

Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # corners, as (row, column) from 0

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br=["\']([A-Z]+)(\d+)["\'][^>]*(?<!/)>(?!</)')
_UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def check_unzipped_size(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNZIPPED_BYTES:
        raise ChalkError("table.workbook_too_large", limit=MOST_UNZIPPED_BYTES // 10**6)


def check_extent(sheet: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        corner = cell_name(rows, columns)
        raise ChalkError("table.sheet_too_large", sheet=sheet, cell=corner, limit=MOST_CELLS)


def xlsx_sheet(archive: ZipFile, sheet: str) -> bytes:
    """The XML of the sheet with this name."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entries = {entry.get("name"): entry.attrib for entry in book.iterfind(".//{*}sheet")}
    ids = {key.rpartition("}")[2]: value for key, value in entries[sheet].items()}
    target = {link.get("Id"): link.attrib["Target"] for link in links}[ids["id"]]
    return archive.read(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/"))


def has_cells(xml: bytes) -> bool:
    return _FILLED_CELL.search(xml) is not None


def inspect_xlsx(xml: bytes, sheet: str) -> int:
    """Check a sheet's size, and count its formulas that were saved with no result."""
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    check_extent(sheet, rows, max(map(_column_number, letters), default=0))
    return len(_UNCALCULATED.findall(xml))


def _column_number(letters: bytes) -> int:
    return int(sum((code - ord("A") + 1) * 26**place for place, code in enumerate(letters[::-1])))


def inspect_ods(archive: ZipFile) -> dict[str, list[Merge]]:
    """Check the size of every sheet, as calamine loads them all, and find their merged cells."""
    merges: dict[str, list[Merge]] = {}
    found: list[Merge] = []
    row = column = rows = columns = 0
    filled = False
    with archive.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            tag = element.tag.removeprefix(_TABLE)
            if tag in ("table-cell", "covered-table-cell"):
                down, across = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                if down * across > 1:
                    found.append(((row, column), (row + down - 1, column + across - 1)))
                column += _count(element, "columns-repeated")
                if len(element) or any(key.endswith("}value-type") for key in element.attrib):
                    columns, filled = max(columns, column), True
            elif tag == "table-row":
                row += _count(element, "rows-repeated")
                rows = row if filled else rows
                column, filled = 0, False
                element.clear()
            elif tag == "table":
                name = element.get(f"{_TABLE}name", "")
                check_extent(name, rows, columns)
                merges[name], found = found, []
                row = rows = columns = 0
    return merges


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
