"""The formats, one to a row. A reader's or writer's module is imported only when it is used."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from gamebook.formats.signs import (
    begins,
    has,
    is_book,
    is_compiled_ink,
    is_edge_list,
    is_manuscript,
    markup_with,
    zip_of,
)
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.support.errors import GamebookError, Problem, did_you_mean
from gamebook.support.registry import Registry


@dataclass(frozen=True)
class Format:
    """A kind of file. It needs `read`, `write` or both.

    `write` gives the text, and a caveat for each thing that it had to drop. `recognises` is a cheap look at the
    content, for a file whose extension is missing or is shared with another format.

    >>> Format("ids", (".ids",), write=lambda book: (" ".join(book.sections), [])).extensions
    ('.ids',)
    """

    name: str
    extensions: tuple[str, ...]
    read: Callable[[Source], Book] | None = None
    write: Callable[[Book], tuple[str, list[Caveat]]] | None = None
    recognises: Callable[[Source], bool] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9-]+", self.name):
            raise GamebookError(f"the format {self.name}: a name has only small letters, digits and hyphens")
        if isinstance(self.extensions, str) or not all(re.fullmatch(r"\.[a-z0-9_-]+", e) for e in self.extensions):
            raise GamebookError(f'the format {self.name}: extensions are a tuple, in small letters: (".abc",)')
        if not (self.read or self.write):
            raise GamebookError(f"the format {self.name}: it needs read, write or both")


def lazy(place: str) -> Callable[[Any], Any]:
    """The function at "package.module:function", within gamebook."""
    module, function = place.split(":")
    return lambda given: getattr(import_module(f"gamebook.{module}"), function)(given)


def _row(name: str, extensions: str, read: str, recognises: Callable[[Source], bool], write: str = "") -> Format:
    writer = lazy(f"formats.{write}") if write else None
    return Format(name, tuple(extensions.split()), lazy(f"formats.{read}"), writer, recognises)


# Where the content fits several rows, the first wins. The writers that need the map are in render/conversion.py.
_OURS = (
    _row("pdf", ".pdf", "manuscript:read_pdf", begins(b"%PDF-")),
    _row("rtf", ".rtf", "manuscript:read_rtf", begins(b"{\\rtf")),
    _row("odt", ".odt", "manuscript:read_odt", zip_of(b"mimetypeapplication/vnd.oasis.opendocument.text")),
    _row("docx", ".docx", "manuscript:read_docx", zip_of(b"word/document")),
    _row("epub", ".epub", "manuscript:read_epub", zip_of(b"META-INF/container.xml")),
    _row("twine", ".html .htm", "twine:read_html", markup_with(r"<tw-storydata[\s>]|id=.?store-?area")),
    _row("aon", ".xml", "aon:read", markup_with(r"<(!DOCTYPE )?gamebook[\s>]")),
    _row("graphml", ".graphml .xml", "maps:read_graphml", markup_with(r"<(\w{1,20}:)?graphml[\s>]")),
    _row("html", ".html .htm .xhtml", "manuscript:read_html", markup_with(r"<(html|body|p|div|h[1-6])[\s>]")),
    _row("twine-json", ".json", "twine:read_json", has(r'\A\s*\{\s*"', r'(?<!\\)"passages"\s*:\s*\[')),
    _row("ink-json", ".json", "ink:refuse_compiled", is_compiled_ink),
    _row("json", ".json", "json.reader:read", has(r'\A\s*\{\s*"'), write="json.writer:write"),
    _row("book", ".book", "book.reader:read", is_book, write="book.writer:write"),
    _row("twee", ".twee .tw", "twine:read_twee", has(r"^:: *[^\s:]", r"\[\[|^:: *Story(Title|Data)|<<|\(link")),
    _row("ink", ".ink", "ink:read", has(r"^[ \t]*={2,}[ \t]*\w", r"->[ \t]*(END|DONE)\b")),
    _row("dot", ".dot .gv", "maps:read_dot", has(r'^[ \t]*(strict +)?(di)?graph\b *("[^"\n]*"|\w+)?\s*\{')),
    _row("gamebook", ".gamebook", "gamebookformat:read", has(r"^\* +([0-9]+ +)?\w+ *$", r"\[\[\w+\]\]")),
    _row("csv", ".csv .tsv", "maps:read_csv", is_edge_list),
    _row("md", ".md .markdown", "manuscript:read_markdown", has(r"^#{1,6} *[0-9]+ *(\{.*)?$", r"\]\(#|\{#|\*\*")),
    _row("txt", ".txt", "manuscript:read_text", is_manuscript),
    _row("folder", "", "manuscript:read_folder", lambda source: bool(source.folder)),
)
FORMATS = Registry(Format, "gamebook.formats", _OURS)
FORMATS.reserve("mermaid", "prism")


def ours() -> list[Format]:
    return list(_OURS)


def called(name: str, formats: Sequence[Format], verb: str) -> Format:
    """The format that a user names, by its name or by an extension that only it has."""
    wanted = name.lower().removeprefix(".")
    found = [row for row in formats if row.name == wanted] or [row for row in formats if f".{wanted}" in row.extensions]
    if len(found) != 1:
        names = sorted(row.name for row in found or formats)
        fix = ("" if found else did_you_mean(name, names)) or f"choose from: {', '.join(names)}"
        raise GamebookError(Problem(f"cannot {verb} a format called {name}", fix=fix), *FORMATS.excuses(wanted))
    return found[0]
