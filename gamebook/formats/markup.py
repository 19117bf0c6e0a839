"""XML and HTML, parsed without the network and without reading any other file."""

import re
from typing import Any

from lxml import etree, html

from gamebook.formats.source import Source, decode_part
from gamebook.support.errors import LimitError, Problem

Element = Any  # lxml has no types of its own
_CUT_OFF = "the file stops short: it seems to be cut off"
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def parse_xml(source: Source, data: bytes | None = None) -> Element:
    """The root of the file, or of `data` from inside it. Comments are dropped.

    An entity other than XML's own five is not expanded: it stays as an `etree.Entity` child, with its `.name`.
    """
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    text = _text(source, data)
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        line = error.lineno if data is None else 0
        cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        if re.search("amplification|entity.*loop|nesting", cause, re.IGNORECASE):
            raise LimitError(Problem("its entities expand to far more than a book holds", source.file)) from None
        if text.lstrip().startswith("<") and _is_cut_off(text):
            raise source.error(_CUT_OFF, line) from None
        raise source.error(f"this is not well-formed XML: {cause}", line) from None


def parse_html(source: Source, data: bytes | None = None) -> Element:
    """The `html` element of the file, or of `data` from inside it. Comments are dropped."""
    text = _text(source, data)
    if re.search(r"</?[a-z][^<>]*\Z", text[-2000:], re.IGNORECASE):
        raise source.error(_CUT_OFF, text.count("\n") + 1 if data is None else 0)
    parser = html.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = html.document_fromstring(text.encode(), parser)
    except etree.LxmlError:
        raise source.error("there is nothing in this HTML") from None
    for error in parser.error_log.filter_from_fatals():
        raise source.error(f"cannot read all of this HTML: {error.message.strip()}", error.line if data is None else 0)
    return root


def _text(source: Source, data: bytes | None) -> str:
    """Without the declaration, since an editor that saves in another encoding leaves the old one there."""
    text = source.decoded if data is None else decode_part(source, data)
    if not text.strip():
        raise source.error("the file is empty")
    return _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)


def _is_cut_off(text: str) -> bool:
    root = re.search(r"<([A-Za-z][\w:.-]*)", text)
    return not root or f"</{root[1]}" not in text
