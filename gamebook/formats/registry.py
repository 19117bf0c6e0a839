"""The formats, one to a row. A reader's or writer's module is imported only when it is used."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from gamebook.formats.source import Source
from gamebook.model.book import Book


@dataclass(frozen=True)
class Format:
    """`recognises` is a cheap look at the content, for when the extension does not settle it."""

    name: str
    extensions: tuple[str, ...]
    read: Callable[[Source], Book] | None = None
    write: Callable[[Book], Any] | None = None
    recognises: Callable[[Source], bool] | None = None


def _lazy(module: str, function: str) -> Callable[[Any], Any]:
    return lambda given: getattr(import_module(f"gamebook.formats.{module}"), function)(given)


def _has(pattern: str) -> Callable[[Source], bool]:
    return lambda source: bool(re.search(pattern, source.glimpse, re.IGNORECASE | re.MULTILINE))


def _zip_of(member: bytes) -> Callable[[Source], bool]:
    return lambda source: source.data.startswith(b"PK") and member in source.data


# Where the content fits several rows, the first wins.
FORMATS = (
    Format("docx", (".docx",), _lazy("manuscript", "read_docx"), recognises=_zip_of(b"word/document")),
    Format("epub", (".epub",), _lazy("manuscript", "read_epub"), recognises=_zip_of(b"META-INF/container.xml")),
    Format("twine", (".html", ".htm"), _lazy("twine", "read_html"), recognises=_has(r"<tw-storydata\s")),
    Format("aon", (".xml",), _lazy("aon", "read"), recognises=_has(r"<(!DOCTYPE )?gamebook[\s>]")),
    Format("graphml", (".graphml", ".xml"), _lazy("maps", "read_graphml"), recognises=_has(r"<graphml[\s>]")),
    Format("html", (".html", ".htm", ".xhtml"), _lazy("manuscript", "read_html"), recognises=_has(r"\A\s*<[!?a-z]")),
    Format("twee", (".twee", ".tw"), _lazy("twine", "read_twee"), recognises=_has(r"^::")),
    Format("dot", (".dot", ".gv"), _lazy("maps", "read_dot"), recognises=_has(r"^ *(strict )?digraph\b")),
    Format("book", (".book",), _lazy("book.reader", "read"), recognises=_has(r"^ *section \S+ *(->|win|death)")),
    Format("gamebook", (".gamebook",), _lazy("gamebookformat", "read")),
    Format("csv", (".csv", ".tsv"), _lazy("maps", "read_csv")),
    Format("md", (".md", ".markdown"), _lazy("manuscript", "read_markdown")),
    Format("txt", (".txt",), _lazy("manuscript", "read_text")),
)
