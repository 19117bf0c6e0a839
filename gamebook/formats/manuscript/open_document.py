"""OpenDocument's .odt, as it reads with all tracked changes accepted."""

import re
from urllib.parse import unquote

from gamebook.formats.archive import open_zip
from gamebook.formats.manuscript.lines import Manuscript, Typist, raised
from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.source import Source

_UNREAD = {"tracked-changes", "annotation", "table-of-content", "number", "hidden-text", "title", "desc", "binary-data"}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_DEEPEST_STYLE = 20


def odt_manuscript(source: Source) -> Manuscript:
    archive = open_zip(source)
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise source.error("the file is locked with a password", fix="save it without one")
    parts = {name: parse_xml(source, archive.read(name)) for name in ("styles.xml", "content.xml") if name in names}
    body = parts["content.xml"].find("{*}body/{*}text") if "content.xml" in parts else None
    if body is None:
        raise source.error("this is not an OpenDocument text: it is a zip archive of something else")
    reader = _OdtReader(list(parts.values()))
    reader.read(body)
    title = parse_xml(source, archive.read("meta.xml")).findtext(".//{*}title") if "meta.xml" in names else ""
    return Manuscript(reader.typist.lines, title or "", notes=reader.typist.notes)


def _attribute(element: Element, name: str) -> str:
    """In any namespace."""
    return next((str(value) for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _whole(text: str, default: int) -> int:
    return int(text) if re.fullmatch("[0-9]{1,6}", text) else default


class _OdtReader:
    def __init__(self, parts: list[Element]) -> None:
        styles = (style for part in parts for style in part.iter("{*}style", "{*}list-style", "{*}outline-style"))
        self.styles = {_attribute(style, "name"): style for style in styles}
        self.typist = Typist()
        self.counts: dict[tuple[str, int], int] = {}
        self.label = ""  # the automatic number of the next paragraph
        self.in_row = False

    def read(self, parent: Element, link: str = "", bold: bool = False) -> None:
        self._write(parent.text, parent, link, bold)
        for element in parent.iterchildren():
            if isinstance(element.tag, str):
                self._element(element, link, bold)
            self._write(element.tail, parent, link, bold)

    def _element(self, element: Element, link: str, bold: bool) -> None:
        typist, tag = self.typist, element.tag.rpartition("}")[2]
        if tag in _UNREAD:
            return
        if "none" in (_attribute(element, "display"), self._look(element, "display")):
            typist.hide("".join(element.itertext()))
            return
        if self._look(element, "text-line-through-style") not in ("", "none"):
            typist.strike("".join(element.itertext()))
            return
        bold = weight == "bold" if (weight := self._look(element, "font-weight")) else bold
        match tag:
            case "p" | "h":
                self._paragraph(element, _whole(_attribute(element, "outline-level"), 1) * (tag == "h"), bold)
            case "list":
                self._list(element)
            case "table-row" if all(len(cell) < 2 for cell in element) and len(element) > 1:
                self.in_row = True  # on one line, as a foe's name and stats are
                self.read(element)
                self.in_row = False
                typist.end_line()
            case "note":
                typist.cite(name := str(len(typist.footnotes)))
                typist.footnotes[name].text = " ".join(element.xpath("*[local-name()='note-body']//text()"))
            case "bookmark" | "bookmark-start" | "reference-mark" | "reference-mark-start":
                typist.anchor(_attribute(element, "name"))
            case "bookmark-ref" | "reference-ref":
                self.read(element, _attribute(element, "ref-name"), bold)
            case "a" if (address := _attribute(element, "href")).startswith("#") and "|" not in unquote(address):
                self.read(element, unquote(address[1:]), bold)
            case _ if tag in _CHARACTERS:
                typist.write(_CHARACTERS[tag])
            case _:
                self.read(element, link, bold)

    def _write(self, text: str | None, parent: Element, link: str, bold: bool) -> None:
        if text and (text.strip() or self.typist.mid_line):
            lifted = re.match("super|[1-9]", self._look(parent, "text-position"))
            self.typist.write(re.sub(r"[ \t\r\n]+", " ", raised(text) if lifted else text), link, bold)

    def _paragraph(self, paragraph: Element, level: int, bold: bool) -> None:
        typist = self.typist
        if typist.mid_line and not self.in_row:  # a text box within another paragraph
            typist.end_paragraph()
        if level and not self.label and _attribute(paragraph, "is-list-header") != "true":
            self._count("Outline", level, paragraph)
        outer, typist.level = typist.level, min(level, 8)
        typist.write(self.label, bold=bold)
        self.label = ""
        self.read(paragraph, bold=bold)
        if self.in_row:
            typist.write("\t")
        else:
            typist.end_paragraph()
        typist.level = outer

    def _list(self, element: Element) -> None:
        lists = [element, *element.iterancestors("{*}list")]
        style = next(filter(None, (_attribute(own, "style-name") for own in lists)), "")
        if _attribute(lists[-1], "continue-numbering") != "true" and not _attribute(lists[-1], "continue-list"):
            self.counts.pop((style, len(lists)), None)
        for item in element.iterchildren("{*}list-item", "{*}list-header"):
            if item.tag.endswith("item") and item.find("{*}list") is not next(iter(item), item):
                self._count(style, len(lists), item)
            self.read(item)

    def _count(self, style: str, depth: int, item: Element) -> None:
        """Sets the label, if that level of the list is numbered in figures."""
        for level in self.styles.get(style, ()):
            if _attribute(level, "level") == str(depth) and _attribute(level, "num-format") == "1":
                following = self.counts.get((style, depth), _whole(_attribute(level, "start-value"), 1) - 1) + 1
                self.counts[style, depth] = count = _whole(_attribute(item, "start-value"), following)
                self.label = f"{_attribute(level, 'num-prefix')}{count}{_attribute(level, 'num-suffix')} "

    def _look(self, element: Element, name: str) -> str:
        """A property of its text, from its style or that style's parents."""
        parent = _attribute(element, "style-name")
        for _ in range(_DEEPEST_STYLE):
            if not parent or (style := self.styles.get(parent)) is None:
                break
            if (look := style.find("{*}text-properties")) is not None and (value := _attribute(look, name)):
                return value
            parent = _attribute(style, "parent-style-name")
        return ""
