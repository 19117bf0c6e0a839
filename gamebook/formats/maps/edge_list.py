"""A list of links in a spreadsheet: each row is a section, then where it leads."""

import re
from itertools import zip_longest

from gamebook.formats.maps.kinds import kind_named, kinds_listed
from gamebook.formats.maps.sketch import ENDINGS, MapWay, Place, Sketch
from gamebook.formats.maps.table import NUMBER, CsvRow, read_rows, roles_of
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.names import plain_id
from gamebook.model.wording import counted, listed

_NOTHING = re.compile(r"[-–—]*|n/?a|nan|none|null", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_UNITS = re.compile(r"[(\[][^()]*[)\]]|-*")
_FAULT = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_OR = re.compile(r",? (?:or|and|ou|et|o|e|y|oppure|oder|und) | ?& ?", re.IGNORECASE)
_SHAPE = "each row should hold a section, then the sections that it leads to"
_PREAMBLE = 10


def read_csv(source: Source) -> Book:
    rows = read_rows(source)
    header, first, roles = _layout(rows)
    body = [row for row in rows[first:] if not (first and row.cells == rows[header].cells)]
    if rows and not rows[0].cells[0] and len(rows[0].cells) > 2 and all(map(NUMBER.fullmatch, rows[0].cells[1:])):
        raise source.error("this looks like a matrix, not a list of links", rows[0].line, _SHAPE)
    reader = _EdgeListReader(source, roles, body)
    for row in body:
        reader.add(row)
    sketch = reader.sketch
    links = [(place.id, way.target) for place in sketch.places.values() for way in place.ways]
    if sum(tail == head for tail, head in links) * 2 > len(links) or not links:
        raise source.error("this is not a list of links between sections", fix=_SHAPE)
    if first:
        sketch.notes.append(f"read as a title or header: {counted(first, 'row')} above line {body[0].line}")
    if roles:
        unread = [name for name, role in zip(rows[header].cells, roles, strict=True) if name and role == "other"]
        sketch.notes += [f"columns left out: {listed(unread)}"] if unread else []
    if reader.continued:
        sketch.notes.append(f"a row with no section goes with the one above: see line {listed(reader.continued)}")
    entered = {head for _, head in links} | {"start"}
    for place in sketch.places.values():
        if reader.numbered and not NUMBER.fullmatch(place.id) and not {place.id, place.id.casefold()} & entered:
            place.doubts.append("this is no section's number, and nothing leads here: it may be a slip, or a remark")
    _add_unlisted(sketch)
    return sketch.book(source, "a list of links")


def _layout(rows: list[CsvRow]) -> tuple[int, int, list[str]]:
    """Which row is the header, which is the first link, and the columns' roles if a header gives them."""
    targets = {cell.casefold() for row in rows for cell in row.cells[1:] if cell} | {"start"}
    numbered = _is_numbered([row.cells[0] for row in rows])
    names, first = {row.cells[0] for row in rows}, None
    for number, row in enumerate(rows[:_PREAMBLE]):
        name, *others = row.cells
        roles = roles_of(row.cells, numbered)
        # A section may be named like a heading, but then other rows name it too.
        named = {cell for cell, role in zip(row.cells, roles, strict=False) if cell and role in ("source", "target")}
        if roles and all(named.isdisjoint(other.cells) or other.cells == row.cells for other in rows):
            units = numbered and rows[number + 1 :] and all(map(_UNITS.fullmatch, rows[number + 1].cells))
            return number, number + 1 + bool(units), roles
        is_link = bool(NUMBER.fullmatch(name) or name.casefold() in targets or (name and any(others) and not numbered))
        is_link |= any(others) and all(cell in names for cell in others if cell)
        if is_link and first is None:
            first = number
        if is_link and numbered:
            break
    return (first or 0) - 1, first or 0, []


def _is_numbered(names: list[str]) -> bool:
    return 2 * sum(bool(NUMBER.fullmatch(name)) for name in names) >= sum(map(bool, names))


class _EdgeListReader:
    def __init__(self, source: Source, roles: list[str], rows: list[CsvRow]) -> None:
        self.source, self.roles, self.sketch = source, roles or ["source", "target"], Sketch()
        column = self.roles.index("source")
        names = [row.cells[column] for row in rows if len(row.cells) > column]
        self.numbered = _is_numbered(names)
        # A spreadsheet does not mind letter case.
        self.spellings = {name.casefold(): name for name in reversed(names)}
        self.place: Place | None = None
        self.continued: list[str] = []

    def add(self, row: CsvRow) -> None:
        cells: dict[str, list[str]] = {}
        for cell, role in zip_longest(row.cells, self.roles):
            if cell and not _NOTHING.fullmatch(cell):
                cells.setdefault(role or ("target" if self.roles[-1] == "target" else "beyond"), []).append(cell)
        name = cells.get("source", [""])[0]
        if _FAULT.fullmatch(name):
            raise self.source.error(f"this row's section is the spreadsheet error {name}", row.line)
        if name.startswith("#") or (self.numbered and _TOTAL.fullmatch(name)):
            self.sketch.notes.append(f"left out: line {row.line}, which begins {name}")
            return
        if name:  # merged cells leave the name on the first of their rows
            key = self._id(name)
            self.place = self.sketch.places.setdefault(key, Place(key, line=row.line))
        if self.place is None:
            raise self.source.error("this row names no section", row.line, _SHAPE)
        if not name and "target" in cells:
            self.continued.append(str(row.line))
        self._fill(self.place, cells, row.line)

    def _fill(self, place: Place, cells: dict[str, list[str]], line: int) -> None:
        read = {cell: self._targets(cell) for cell in cells.get("target", [])}
        targets = [target for found in read.values() for target in found]
        remarks = [cell for cell, found in read.items() if not found]
        label, condition, title, kinds = (", ".join(cells.get(r, [])) for r in ("label", "condition", "title", "kinds"))
        place.title = place.title or title
        place.kinds += kinds_listed(kinds)
        for remark in [*remarks, *cells.get("beyond", [])]:
            if (kind := kind_named(remark)) in ENDINGS and not targets:
                place.kinds.append(kind)
                place.ending = remark if " " in remark else ""
            elif len(targets) == 1 and not label and not re.search(r"\d|^#", remark):
                label = remark
            else:
                place.doubts.append(f"line {line} has “{remark}”, which is not read as a link")
        place.ways += [MapWay(target, label, condition, line) for target in targets]

    def _targets(self, cell: str) -> list[str]:
        if NUMBER.fullmatch(cell) or cell.casefold() in self.spellings:
            return [self._id(cell)]
        parts = [part for part in re.split(r"[,;|/ ]+" if self.numbered else r" ?[,;|] ?", self._listed(cell)) if part]
        if self.numbered and not all(NUMBER.fullmatch(part) or part.casefold() in self.spellings for part in parts):
            return []
        return [self._id(part) for part in parts]

    def _listed(self, cell: str) -> str:
        """With "2 or 3" as "2,3". A name can have such a word in it, so names are parted only if all have rows."""
        parts = _OR.split(cell)
        return ",".join(parts) if self.numbered or all(part.casefold() in self.spellings for part in parts) else cell

    def _id(self, name: str) -> str:
        if whole := re.fullmatch(r"([0-9]+)([.,]0+)?", name):
            return plain_id(whole[1])
        return self.spellings.setdefault(name.casefold(), name)


def _add_unlisted(sketch: Sketch) -> None:
    """Many lists give an ending no row. In one that does, a section without a row may be a slip."""
    lists_endings = any(not place.ways for place in sketch.places.values())
    ways = [way for place in sketch.places.values() for way in place.ways if way.target not in sketch.places]
    for way in ways:
        doubts = ["no row says where this section leads, or that it is an ending"] if lists_endings else []
        sketch.places.setdefault(way.target, Place(way.target, line=way.line, doubts=doubts))
    if ways:
        sketch.notes.append(f"read as endings, having no row: {listed(dict.fromkeys(way.target for way in ways))}")
