"""One page of HTML, typed out as lines."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from lxml import etree

from gamebook.formats.manuscript.lines import Typist, raised
from gamebook.formats.manuscript.web_styles import PageStyles
from gamebook.formats.markup import Element

_BLOCK = re.compile(
    "p|div|h[1-6]|li|[ou]l|d[ltd]|table|section|article|aside|nav|main|figure|figcaption|blockquote|pre|center|hr"
    "|header|footer|body"
)
_UNREAD = {"head", "script", "style", "template", "svg"}
_CONTENTS = {"toc", "page-list", "pagelist", "landmarks"}
_PAGE_MARKS = {"pagebreak", "pagenum"}
# As EPUB, pandoc, LibreOffice and Word name them.
_NOTE_MARK = re.compile(r"noteref|footnote-?ref|sd(?:foot|end)noteanc|mso(?:foot|end)notereference")
_NOTE = re.compile(r"(?:sd|mso)?(?:foot|end|rear)note(?:s|text)?")
_WORD_NOTE = re.compile(r"#_(?:ftn|edn)[0-9]+")
_SHORT_ROW = 200


def _roles(element: Element) -> set[str]:
    names = " ".join(element.get(name, "") for name in ("epub:type", "role", "class"))
    return {name.removeprefix("doc-") for name in names.lower().split()}


def _names(element: Element) -> list[str]:
    return [name for name in (element.get("id"), element.get("name")) if name]


def _is_one_line(row: Element) -> bool:
    """Whether its cells are a few words each, as a foe's name and stats are."""
    cells = row.findall("td") + row.findall("th")
    plain = len(cells) > 1 and next(row.iter("br", "table", "h1", "h2", "h3", "h4", "h5", "h6"), None) is None
    return plain and all(len(cell.findall(".//p")) < 2 for cell in cells) and len(_words(row)) < _SHORT_ROW


def _words(element: Element) -> str:
    return " ".join(element.text_content().split())


def beside(page: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(address))) if address else page


class WebPage:
    """Line ends in the source are kept: many pages are plain text with a few tags put round it."""

    def __init__(self, typist: Typist, name: str, numbered: bool) -> None:
        self.typist, self.name, self.numbered = typist, name, numbered
        self.link, self.bold = "", 0
        self.counts: list[int] = []
        self.row: Element = None  # the row that is being put on one line
        self.unread: set[str] = set()

    def read(self, root: Element, sheet: Callable[[str], str] = lambda _: "") -> None:
        """`sheet` gives the text of the style sheet at an address."""
        styles = PageStyles(root, sheet)
        self.typist.anchor(f"{self.name}#")
        walk, aside = etree.iterwalk(root, events=("start", "end")), None
        for event, element in walk:
            if event == "end":
                if element is not aside:
                    self._close(element)
                self._write(element.tail or "")
            elif self._set_aside(element, styles):
                aside = element
                walk.skip_subtree()
            else:
                self._open(element)

    def skip(self, element: Element) -> None:
        self.unread.update(f"{self.name}#{name}" for part in element.iter() for name in _names(part))

    def _set_aside(self, element: Element, styles: PageStyles) -> bool:
        """Deals with what is no part of the running text."""
        tag, roles = element.tag, _roles(element)
        address = element.get("href", "") if tag == "a" else ""
        if any(map(_NOTE_MARK.fullmatch, roles)) or _WORD_NOTE.fullmatch(address) or (address and "footnote" in roles):
            for mark in element.iter("a"):
                self.typist.cite(self._anchor(mark.get("href", "")))
        elif tag != "body" and any(map(_NOTE.fullmatch, roles)):
            self._footnotes(element)
        elif tag in ("s", "strike", "del") or element in styles.struck:
            self.typist.strike(element.text_content())
        elif roles & _PAGE_MARKS and self._is_page_mark(element):
            for name in _names(element):
                self.typist.anchor(f"{self.name}#{name}")
        elif tag not in _UNREAD and element in styles.hidden:
            self.typist.hide(element.text_content())
        elif tag not in _UNREAD and not (roles & _CONTENTS and tag != "body"):
            return False
        self.skip(element)
        return True

    def _is_page_mark(self, element: Element) -> bool:
        """A class called pagebreak is as often on the heading or the section that starts a page."""
        styled = "pagebreak" in element.get("class", "").lower() and _BLOCK.fullmatch(element.tag)
        return not styled and len(_words(element)) < 20

    def _footnotes(self, notes: Element) -> None:
        """One that no mark has cited belongs where it stands."""
        cited = False
        for part in notes.iter():
            for name in _names(part):
                cited |= f"{self.name}#{name}" in self.typist.footnotes
                whole = part.getparent() if part.tag in ("a", "span", "sup") and part is not notes else part
                self.typist.footnotes[f"{self.name}#{name}"].text = _words(whole)
        if not cited:
            self.typist.footnotes[key := f"{self.name} {len(self.typist.footnotes)}"].text = _words(notes)
            self.typist.cite(key)

    def _anchor(self, address: str) -> str:
        page, _, name = address.partition("#")
        return f"{beside(self.name, page)}#{unquote(name)}"

    def _write(self, text: str) -> None:
        self.typist.write(text if self.row is None else re.sub(r"\s+", " ", text), self.link, self.bold > 0)

    def _open(self, element: Element) -> None:
        tag, typist = str(element.tag), self.typist
        if _BLOCK.fullmatch(tag) and self.row is None:
            typist.end_paragraph()
        elif tag in ("br", "tr"):
            typist.end_line()
            self.row = element if tag == "tr" and _is_one_line(element) else None
        if self.numbered:
            typist.number = max(typist.number, element.sourceline or 0)
        for name in _names(element):
            typist.anchor(f"{self.name}#{name}")
        if tag == "a" and (address := element.get("href")) and ":" not in address.partition("#")[0]:
            self.link = self._anchor(address)
        elif re.fullmatch("h[1-6]", tag):
            typist.level = int(tag[1])
        elif tag in ("td", "th"):
            typist.write("\t")
        elif tag == "ol":
            self.counts.append(_whole(element.get("start"), 1) - 1)
        elif tag == "li" and element.getparent().tag == "ol" and element.getparent().get("type", "1") == "1":
            self.counts[-1] = _whole(element.get("value"), self.counts[-1] + 1)
            typist.write(f"{self.counts[-1]}. ")
        self.bold += tag in ("b", "strong")
        self._write(raised(element.text or "") if tag == "sup" else element.text or "")

    def _close(self, element: Element) -> None:
        tag = str(element.tag)
        if _BLOCK.fullmatch(tag) and self.row is None:
            self.typist.end_paragraph()
        if element is self.row:
            self.row = None
        elif tag == "a":
            self.link = ""
        elif re.fullmatch("h[1-6]", tag):
            self.typist.level = 0
        elif tag == "ol":
            self.counts.pop()
        self.bold -= tag in ("b", "strong")


def _whole(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else default
