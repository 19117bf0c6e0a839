"""HTML, and the EPUB that holds several pages of it."""

import posixpath
import re
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from gamebook.formats.archive import open_zip
from gamebook.formats.manuscript.lines import Manuscript, Typist
from gamebook.formats.markup import Element, parse_html, parse_xml
from gamebook.formats.source import Source

_BLOCK = re.compile("p|div|h[1-6]|li|[ou]l|d[ltd]|table|section|article|blockquote|pre|center|hr|header|footer|body")
_UNREAD = {"head", "script", "style", "template", "svg"}
_UNREAD_ROLE = re.compile(r"\b(?:pagebreak|pagenum|toc|page-list|landmarks|noteref|footnote)\b")


def html_manuscript(source: Source) -> Manuscript:
    root, typist = parse_html(source), Typist()
    _Page(typist, posixpath.basename(source.file), numbered=True).read(root)
    author = root.xpath("string(//meta[@name='author']/@content)")
    return Manuscript(typist.lines, root.findtext("head/title") or "", str(author))


def epub_manuscript(source: Source) -> Manuscript:
    archive, typist = open_zip(source), Typist()
    container = parse_xml(source, _member(archive, "META-INF/container.xml", source))
    path = str(container.xpath("string(//*[local-name()='rootfile']/@full-path)"))
    package = parse_xml(source, _member(archive, path, source))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    locked = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in archive.namelist() else b""
    if re.search(rb"\.x?html?[\"']", locked):
        raise source.error("its text is locked with DRM, and cannot be read")
    for name in dict.fromkeys(entry.get("idref") for entry in package.iter("{*}itemref")):
        if name not in items:
            raise source.error(f"this EPUB is damaged: it lists a chapter, {name}, that it does not have")
        if "html" in items[name].get("media-type", "html") and "nav" not in items[name].get("properties", "").split():
            page = _beside(path, items[name].get("href", ""))
            # To an HTML parser, <title/> and <a/> would stay open.
            data = re.sub(rb"<(?!br)(\w+)(\s[^<>]*)?/>", rb"<\1\2></\1>", _member(archive, page, source))
            _Page(typist, page, numbered=False).read(parse_html(source, data))
    return Manuscript(typist.lines, package.findtext(".//{*}title") or "", package.findtext(".//{*}creator") or "")


def _member(archive: ZipFile, name: str, source: Source) -> bytes:
    try:
        return archive.read(name)
    except KeyError:
        raise source.error(f"this is not an EPUB, or it is damaged: it has no {name or 'list of chapters'}") from None


def _beside(page: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(address))) if address else page


class _Page:
    """Line ends in the source are kept: many pages are plain text with a few tags put round it."""

    def __init__(self, typist: Typist, name: str, numbered: bool) -> None:
        self.typist, self.name, self.numbered = typist, name, numbered
        self.link, self.bold = "", 0
        self.counts: list[int] = []

    def read(self, root: Element) -> None:
        self.typist.anchor(f"{self.name}#")
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            role = " ".join(element.get(name, "") for name in ("epub:type", "role", "class"))
            unread = element.tag in _UNREAD or _UNREAD_ROLE.search(role)
            if event == "end":
                if not unread:
                    self._close(element)
                self.typist.write(element.tail or "", self.link, self.bold > 0)
            elif unread:
                walk.skip_subtree()
            else:
                self._open(element)

    def _open(self, element: Element) -> None:
        tag, typist = str(element.tag), self.typist
        if _BLOCK.fullmatch(tag):
            typist.end_paragraph()
        elif tag in ("br", "tr"):
            typist.end_line()
        if self.numbered:
            typist.number = max(typist.number, element.sourceline or 0)
        for name in filter(None, (element.get("id"), element.get("name"))):
            typist.anchor(f"{self.name}#{name}")
        if tag == "a" and (address := element.get("href")) and ":" not in address.partition("#")[0]:
            page, _, name = address.partition("#")
            self.link = f"{_beside(self.name, page)}#{unquote(name)}"
        elif re.fullmatch("h[1-6]", tag):
            typist.level = int(tag[1])
        elif tag in ("td", "th"):
            typist.write("\t")
        elif tag == "ol":
            self.counts.append(_whole(element.get("start"), 1) - 1)
        elif tag == "li" and element.getparent().tag == "ol":
            self.counts[-1] = _whole(element.get("value"), self.counts[-1] + 1)
            typist.write(f"{self.counts[-1]}. ")
        self.bold += tag in ("b", "strong")
        typist.write(element.text or "", self.link, self.bold > 0)

    def _close(self, element: Element) -> None:
        tag = str(element.tag)
        if _BLOCK.fullmatch(tag):
            self.typist.end_paragraph()
        if tag == "a":
            self.link = ""
        elif re.fullmatch("h[1-6]", tag):
            self.typist.level = 0
        elif tag == "ol":
            self.counts.pop()
        self.bold -= tag in ("b", "strong")


def _whole(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else default
