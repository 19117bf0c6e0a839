"""HTML, and the EPUB that holds several pages of it."""

import posixpath
import re
from functools import partial
from urllib.parse import unquote
from zipfile import ZipFile

from gamebook.formats.archive import open_zip
from gamebook.formats.manuscript.lines import Manuscript, Typist
from gamebook.formats.manuscript.web_page import WebPage, beside
from gamebook.formats.markup import parse_html, parse_xml
from gamebook.formats.source import Source
from gamebook.model.wording import counted


def html_manuscript(source: Source) -> Manuscript:
    root, typist = parse_html(source, _as_html(source.data) if b"<![CDATA[" in source.data else None), Typist()
    page = WebPage(typist, posixpath.basename(source.file), numbered=True)
    page.read(root)
    author = root.xpath("string(//meta[@name='author']/@content)")
    return Manuscript(typist.lines, root.findtext("head/title") or "", str(author), typist.notes, page.unread)


def epub_manuscript(source: Source) -> Manuscript:
    archive, typist = open_zip(source), Typist()
    container = parse_xml(source, _member(archive, "META-INF/container.xml", source))
    path = unquote(container.xpath("string(//*[local-name()='rootfile']/@full-path)"))
    package = parse_xml(source, _member(archive, path, source))
    items = {item.get("id"): item for item in package.iter("{*}item")}
    locked = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in archive.namelist() else b""
    if re.search(rb"\.x?html?[\"']", locked):
        raise source.error("its text is locked with DRM, and cannot be read")
    unread: set[str] = set()
    pictures = 0
    for name in dict.fromkeys(entry.get("idref") for entry in package.iter("{*}itemref")):
        if name not in items:
            raise source.error(f"this EPUB is damaged: it lists a chapter, {name}, that it does not have")
        if "html" not in items[name].get("media-type", "html"):
            pictures += 1
            continue
        page = WebPage(typist, beside(path, items[name].get("href", "")), numbered=False)
        root = parse_html(source, _as_html(_member(archive, page.name, source)))
        if "nav" in items[name].get("properties", "").split():
            page.skip(root)
        else:
            page.read(root, partial(_sheet, archive, page.name))
        unread |= page.unread
    title, author = (package.findtext(f".//{{*}}{name}") or "" for name in ("title", "creator"))
    notes = (f"left out, not being HTML: {counted(pictures, 'page')}",) * bool(pictures)
    return Manuscript(typist.lines, title, author, notes + typist.notes, unread)


def _as_html(xhtml: bytes) -> bytes:
    """To an HTML parser, <title/> and <a/> would stay open, and CDATA would be a comment."""
    first, *rest = xhtml.split(b"<![CDATA[")
    parts = (part.partition(b"]]>") for part in rest)
    first += b"".join(text.replace(b"&", b"&amp;").replace(b"<", b"&lt;") + after for text, _, after in parts)
    return re.sub(rb"<(?!br)([\w:]+)(\s[^<>]*)?/>", rb"<\1\2></\1>", first)


def _sheet(archive: ZipFile, page: str, address: str) -> str:
    try:
        return archive.read(beside(page, address)).decode("utf-8-sig", "replace")
    except KeyError:
        return ""


def _member(archive: ZipFile, name: str, source: Source) -> bytes:
    try:
        return archive.read(name)
    except KeyError:
        raise source.error(f"this is not an EPUB, or it is damaged: it has no {name or 'list of chapters'}") from None
