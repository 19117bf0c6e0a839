"""The kinds of file that people keep beside a book, and which of them an output would destroy."""

from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from threading import Lock

PDFIUM = Lock()  # it is not thread-safe
# Not .txt or .xml, which people give to files of any kind.
_NAMED = {
    "a book": ".book",
    "an overlay": ".overlay",
    "a JSON file": ".json",
    "a manuscript": ".docx .doc .odt .rtf .epub .md .markdown",
    "a PDF": ".pdf",
    "a web page": ".html .htm .xhtml",
    "a Twee story": ".twee .tw",
    "an ink story": ".ink",
    "a gamebookformat book": ".gamebook",
    "a table": ".csv .tsv",
    "a spreadsheet's own file": ".xlsx .xls .ods",
    "a DOT map": ".dot .gv",
    "a GraphML map": ".graphml",
    "a Mermaid map": ".mmd .mermaid",
    "a PRISM model": ".prism .nm",
    "a picture": ".png .svg .jpg .jpeg",
}
KINDS = {suffix: kind for kind, suffixes in _NAMED.items() for suffix in suffixes.split()}
_REPORT = (b"<!doctype html>", b'http-equiv="Content-Security-Policy"', b'<meta name="color-scheme"')


def other_kind(path: Path, own: Collection[str]) -> str | None:
    """What `path` is, or is named as, if that is not an output whose names end in one of `own`."""
    suffix = path.suffix.lower()
    if suffix not in own:
        return KINDS.get(suffix)
    # A report or a picture has the same ending as a published story or a manuscript.
    with suppress(OSError):
        if suffix in (".html", ".htm") and path.is_file() and _is_other_page(path):
            return "a web page that is no report"
        if suffix == ".pdf" and path.is_file() and _pages(path) > 1:
            return "a PDF of several pages"
    return None


def _is_other_page(path: Path) -> bool:
    with path.open("rb") as stream:
        head = stream.read(4096)
    return b"<" in head and not all(sign in head for sign in _REPORT)


def _pages(path: Path) -> int:
    import pypdfium2 as pdfium

    with PDFIUM, suppress(pdfium.PdfiumError), closing(pdfium.PdfDocument(path)) as document:
        return len(document)
    return 0
