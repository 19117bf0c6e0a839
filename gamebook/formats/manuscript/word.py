"""Word's .docx, as it reads with all tracked changes accepted.

python-docx gives neither fields, nor automatic numbers, nor inserted text, so this walks the XML itself.
"""

import re
from collections import Counter
from dataclasses import dataclass

from gamebook.formats.archive import open_zip
from gamebook.formats.manuscript.lines import Manuscript, Typist, raised
from gamebook.formats.manuscript.word_styles import Styles, attribute, is_on, setting
from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.source import Source

_UNREAD = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_REFERENCE = re.compile(r'\s*(?:(?:PAGE)?REF\s+|HYPERLINK\s+(?:""\s+)?\\l\s+)"?([^\s"]+)', re.IGNORECASE)
_COUNTING = re.compile(r'\s*(?:AUTONUM|(LISTNUM(?:\s+"?\w+)?))')
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "ptab": "\t", "noBreakHyphen": "-"}
_ARROWS = {"F0E0", "F0E8", "F0AE"}  # in Wingdings and Symbol: what Word makes of "-->" and "==>"
_DEEPEST_FIELD = 20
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
    reader = _WordReader(Styles(part(r"word/styles\.xml"), part(r"word/numbering\.xml")))
    if document.find(".//{*}altChunk") is not None:
        raise source.error("some of its text is in an embedded file", fix="open it in Word, and save it again")
    reader.read(document)
    for kind in ("footnote", "endnote"):
        notes = part(rf"word/{kind}s\.xml")
        for note in () if notes is None else notes.iterchildren(f"{{*}}{kind}"):
            reader.typist.footnotes[f"{kind}Reference {attribute(note, 'id')}"].text = _words(note)
    title, author = ("" if about is None else about.findtext(f"{{*}}{name}") or "" for name in ("title", "creator"))
    return Manuscript(reader.typist.lines, title, author, reader.typist.notes)


def _words(element: Element) -> str:
    return "".join(part.text or " " for part in element.iter("{*}t", "{*}p"))


def _is_one_line(row: Element) -> bool:
    """Whether it has a paragraph to each cell, and no more."""
    return len(row.findall(".//{*}p")) == len(row.findall("{*}tc")) == len(row.findall("{*}tc/{*}p"))


@dataclass
class _Field:
    code: str = ""
    showing: bool = False  # past its code, and into its result

    @property
    def anchor(self) -> str:
        found = _REFERENCE.match(self.code)
        return found[1] if found else ""


class _WordReader:
    def __init__(self, styles: Styles) -> None:
        self.styles, self.typist = styles, Typist()
        self.fields: list[_Field] = []
        self.counts: Counter[str] = Counter()
        self.boxes: list[Element] = []

    def read(self, parent: Element, link: str = "", bold: bool = False) -> None:
        for element in parent.iterchildren("{*}*"):
            match element.tag.rpartition("}")[2]:
                case "p":
                    self._paragraph(element)
                case "tr" if is_on(element, "trPr", "del"):
                    pass
                case "tr" if _is_one_line(element):
                    self._row(element)
                case "r":
                    self._run(element, link)
                case "t":
                    lifted = setting(parent, "rPr", "vertAlign") == "superscript"
                    self._write(raised(element.text or "") if lifted else element.text or "", link, bold)
                case "sym" if attribute(element, "char").upper() in _ARROWS:
                    self._write("→", link, bold)
                case "txbxContent" if self.typist.mid_line:
                    self.boxes.append(element)
                case "footnoteReference" | "endnoteReference" as tag:
                    self.typist.cite(f"{tag} {attribute(element, 'id')}")
                case "bookmarkStart":
                    self.typist.anchor(attribute(element, "name"))
                case "hyperlink":
                    elsewhere = any(name.endswith("}id") for name in element.attrib)
                    self.read(element, "" if elsewhere else attribute(element, "anchor"))
                case "fldSimple":
                    self.fields.append(_Field(attribute(element, "instr"), showing=True))
                    self.read(element, link)
                    self._end_field()
                case "fldChar" if attribute(element, "fldCharType") == "begin":
                    self.fields.append(_Field())
                case "fldChar" if attribute(element, "fldCharType") == "separate" and self.fields:
                    self.fields[-1].showing = True
                case "fldChar" if attribute(element, "fldCharType") == "end":
                    self._end_field()
                case "instrText" if self.fields:
                    self.fields[-1].code += element.text or ""
                case tag if tag in _CHARACTERS:
                    self.typist.write(_CHARACTERS[tag])
                case tag if tag not in _UNREAD:
                    self.read(element, link, bold)

    def _run(self, run: Element, link: str) -> None:
        looks = self.styles.looks(run)
        if looks & {"strike", "dstrike"}:
            self.typist.strike(_words(run))
        elif "vanish" in looks:
            self.typist.hide(_words(run))
        else:
            self.read(run, link, "b" in looks)

    def _write(self, text: str, link: str, bold: bool) -> None:
        """The result of a field that stands in another's code is not shown."""
        near = self.fields[-_DEEPEST_FIELD:]
        if all(field.showing for field in near):
            self.typist.write(text, link or next((field.anchor for field in near if field.anchor), ""), bold)

    def _paragraph(self, paragraph: Element) -> None:
        if self.styles.is_contents(paragraph):
            return
        if any(is_on(paragraph, "pPr", "rPr", gone) for gone in ("del", "moveFrom")):
            self.read(paragraph)  # with its end deleted, it has no number, and what is left of it joins the next
            return
        outer, self.typist.level = self.typist.level, self.styles.level(paragraph)
        self.typist.write(self.styles.next_number(paragraph))
        self.read(paragraph)
        self.typist.end_paragraph()
        self.typist.level = outer
        self._text_boxes()

    def _text_boxes(self) -> None:
        """One that is anchored within a paragraph is read after it."""
        boxes, self.boxes = self.boxes, []
        for box in boxes:
            self.read(box)

    def _row(self, row: Element) -> None:
        """On one line, as a foe's name and stats are."""
        for paragraph in row.iterfind("{*}tc/{*}p"):
            self.typist.write(self.styles.next_number(paragraph))
            self.read(paragraph)
            self.typist.write("\t")
        self.typist.end_line()
        self._text_boxes()

    def _end_field(self) -> None:
        """Word saves the result of every field but AUTONUM and LISTNUM. The lower levels of a list head no section."""
        code = self.fields.pop().code.upper() if self.fields else ""
        if (field := _COUNTING.match(code)) and not re.search(r"\\L\s*[2-9]", code):
            start, name = re.search(r"\\S\s*([0-9]{1,6})", code), field[1] or ""
            self.counts[name] = int(start[1]) if start else self.counts[name] + 1
            self.typist.write(f"{self.counts[name]}. ")
