"""Word's .docx, as it reads with all tracked changes accepted.

python-docx gives neither fields, nor automatic numbers, nor inserted text, so this walks the XML itself.
"""

import re
from dataclasses import dataclass

from gamebook.formats.archive import open_zip
from gamebook.formats.manuscript.lines import Manuscript, Typist
from gamebook.formats.manuscript.word_styles import Styles, attribute, setting
from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.source import Source

_UNREAD = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_REFERENCE = re.compile(r'\s*(?:(?:PAGE)?REF\s+|HYPERLINK\s+(?:""\s+)?\\l\s+)"?([^\s"]+)', re.IGNORECASE)
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OLD_WORD = b"\xd0\xcf\x11\xe0"


def word_manuscript(source: Source) -> Manuscript:
    if source.data.startswith(_OLD_WORD):
        raise source.error("this is an old .doc file, or one with a password", fix="save it as a plain .docx")
    archive = open_zip(source)

    def part(pattern: str) -> Element:
        names = [name for name in archive.namelist() if re.fullmatch(pattern, name)]
        return parse_xml(source, archive.read(names[0])) if names else None

    document, about = part(r"word/document\d*\.xml"), part(r"docProps/core\.xml")
    if document is None:
        raise source.error("this is not a Word document: it is a zip archive of something else")
    reader = _Reader(Styles(part(r"word/styles\.xml"), part(r"word/numbering\.xml")))
    reader.read(document)
    title, author = ("" if about is None else about.findtext(f"{{*}}{name}") or "" for name in ("title", "creator"))
    footnotes = document.find(".//{*}footnoteReference") is not None
    return Manuscript(reader.typist.lines, title, author, ("its footnotes were not read",) * footnotes)


@dataclass
class _Field:
    code: str = ""

    @property
    def anchor(self) -> str:
        found = _REFERENCE.match(self.code)
        return found[1] if found else ""


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.styles, self.typist = styles, Typist()
        self.fields: list[_Field] = []
        self.autonumber = 0

    def read(self, parent: Element, link: str = "", bold: bool = False) -> None:
        for element in parent.iterchildren("{*}*"):
            match element.tag.rpartition("}")[2]:
                case "p":
                    self._paragraph(element)
                case "tr" if all(len(cell.findall("{*}p")) == 1 for cell in element.iterchildren("{*}tc")):
                    self._row(element)
                case "r" if setting(element, "rPr", "vanish") in (None, "0", "false"):
                    self.read(element, link, setting(element, "rPr", "b") not in (None, "0", "false"))
                case "t":
                    anchor = link or "".join(field.anchor for field in self.fields[-1:])
                    self.typist.write(element.text or "", anchor, bold)
                case "bookmarkStart":
                    self.typist.anchor(attribute(element, "name"))
                case "hyperlink":
                    self.read(element, attribute(element, "anchor"))
                case "fldSimple":
                    self.fields.append(_Field(attribute(element, "instr")))
                    self.read(element, link)
                    self._end_field()
                case "fldChar" if attribute(element, "fldCharType") == "begin":
                    self.fields.append(_Field())
                case "fldChar" if attribute(element, "fldCharType") == "end":
                    self._end_field()
                case "instrText" if self.fields:
                    self.fields[-1].code += element.text or ""
                case tag if tag in _CHARACTERS:
                    self.typist.write(_CHARACTERS[tag])
                case tag if tag != "r" and tag not in _UNREAD:
                    self.read(element, link, bold)

    def _paragraph(self, paragraph: Element) -> None:
        if self.styles.is_contents(paragraph):
            return
        self.typist.level = self.styles.level(paragraph)
        self.typist.write(self.styles.next_number(paragraph))
        self.read(paragraph)
        self.typist.end_paragraph()
        self.typist.level = 0

    def _row(self, row: Element) -> None:
        """On one line, as a foe's name and stats are."""
        for paragraph in row.iterfind("{*}tc/{*}p"):
            self.typist.write(self.styles.next_number(paragraph))
            self.read(paragraph)
            self.typist.write("\t")
        self.typist.end_line()

    def _end_field(self) -> None:
        """Word saves the result of every field but AUTONUM."""
        if self.fields and self.fields.pop().code.strip().upper().startswith("AUTONUM"):
            self.autonumber += 1
            self.typist.write(f"{self.autonumber}. ")
