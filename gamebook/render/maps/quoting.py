"""Keeps a book's words as text in DOT, where pydot's own quoting would not."""

import html
import re

# What XML or UTF-8 cannot hold.
_UNWRITABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """An HTML-like label, its words already `escaped`."""


def quoted(value: object) -> str:
    """Any name or attribute value, as DOT."""
    if isinstance(value, Markup):
        return f"<{value}>"
    # Graphviz reads entities and backslashes even in a quoted string.
    text = _writable(str(value)).replace("&", "&amp;").replace("\\", "\\\\")
    return '"' + text.replace('"', '\\"').replace("\n", "\\n") + '"'


def tooltip(value: object) -> str:
    """Graphviz reads a tooltip's backslashes twice."""
    return quoted(str(value).replace("\\", "\\\\"))


def escaped(text: str) -> str:
    """Words for the inside of a `Markup`."""
    # Graphviz expands \N there too, and takes a lone "]" for the end of a CDATA section.
    return html.escape(_writable(text)).replace("\\", "\\\\").replace("]", "&#93;")


def _writable(text: str) -> str:
    return _UNWRITABLE.sub(" ", text)
