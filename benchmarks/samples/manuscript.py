"""One made-up manuscript, in each kind of file."""

import io
import textwrap
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.printing import Print, pdf_file

Sections = dict[int, list[str]]
_PROSE = "The passage winds on between dripping walls, and your lantern throws long shadows ahead of you. " * 6
_ODF = "urn:oasis:names:tc:opendocument:xmlns:"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def story(sections: int) -> Sections:
    book = {}
    for number in range(1, sections):
        near, far = number + 1, min(number + 7, sections)
        endings = (
            [f"Will you go left (turn to {near}) or right (turn to {far})?"],
            ["CAVE RAT SKILL 5 STAMINA 4", f"If you win, turn to {near}."],
            [f"Test your Luck. If you are Lucky, turn to {far}. If you are Unlucky, turn to {near}."],
            [f"If you have a rope, turn to {far}. Otherwise lose 2 STAMINA points and turn to {near}."],
        )
        book[number] = [_PROSE, *endings[number % 4]]
    return book | {sections: ["You have won."]}


def as_text(book: Sections, heading: str = "{}") -> bytes:
    return "".join("\n\n".join([heading.format(number), *text, ""]) for number, text in book.items()).encode()


def as_html(book: Sections) -> bytes:
    body = "".join(f"<h2>{number}</h2>\n<p>{'</p><p>'.join(text)}</p>\n" for number, text in book.items())
    return f"<html><body>{body}</body></html>".encode()


def as_docx(book: Sections) -> bytes:
    lines = (line for number, text in book.items() for line in (number, *text))
    return word_file("".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines))


def as_epub(book: Sections) -> bytes:
    return epub_file({f"{number}.xhtml": as_html({number: text}) for number, text in book.items()})


def as_odt(book: Sections) -> bytes:
    lines = (line for number, text in book.items() for line in (number, *text))
    return odt_file("".join(f"<text:p>{line}</text:p>" for line in lines))


def as_rtf(book: Sections) -> bytes:
    return b"{\\rtf1\\ansi " + as_text(book).replace(b"\n\n", b"\\par\n") + b"}"


def as_pdf(book: Sections) -> bytes:
    """In two columns, with a running head and page numbers."""
    lines: list[tuple[str, bool]] = []
    for number, text in book.items():
        lines += [
            (str(number), True),
            *[(row, False) for words in text for row in [*textwrap.wrap(words, 48, initial_indent=" "), ""]],
        ]
    pages = []
    for page, start in enumerate(range(0, len(lines), 100), 1):
        pages.append([Print("The Winding Passage", 250, 40), Print(str(page), 295, 800)])
        for place, (row, bold) in enumerate(lines[start : start + 100]):
            left = 50 + 260 * (place // 50) + 12 * row.startswith(" ")
            pages[-1].append(Print(row.strip(), left, 80 + 13 * (place % 50), bold=bold))
    return pdf_file(pages)


def odt_file(body: str, styles: str = "") -> bytes:
    names = " ".join(f'xmlns:{name}="{_ODF}{name}:1.0"' for name in ("office", "text", "style", "table"))
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    return _zipped({"content.xml": f"<office:document-content {names}>{content}</office:document-content>".encode()})


def word_file(body: str, **others: str) -> bytes:
    parts = {"document": f"<w:body>{body}</w:body>", **others}
    return _zipped(
        {f"word/{name}.xml": f'<w:{name} xmlns:w="{_WORD}">{xml}</w:{name}>'.encode() for name, xml in parts.items()}
    )


def epub_file(pages: dict[str, bytes]) -> bytes:
    items = "".join(f'<item id="p{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in sorted(pages))
    spine = "".join(f'<itemref idref="p{name}"/>' for name in pages)
    return _zipped(
        {
            "META-INF/container.xml": b'<container><rootfile full-path="text/book.opf"/></container>',
            "text/book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>".encode(),
            **{f"text/{name}": page for name, page in pages.items()},
        }
    )


def _zipped(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


SAMPLES = {
    "txt": lambda sections: as_text(story(sections)),
    "md": lambda sections: as_text(story(sections), "### {}"),
    "html": lambda sections: as_html(story(sections)),
    "docx": lambda sections: as_docx(story(sections)),
    "odt": lambda sections: as_odt(story(sections)),
    "rtf": lambda sections: as_rtf(story(sections)),
    "pdf": lambda sections: as_pdf(story(sections)),
    "epub": lambda sections: as_epub(story(sections)),
}
