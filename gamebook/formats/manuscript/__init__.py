"""Manuscripts: numbered sections that say "turn to 212". Each kind of file becomes lines for one reader."""

from gamebook.formats.manuscript.reading import read_manuscript
from gamebook.formats.source import Source
from gamebook.model.book import Book


def read_text(source: Source) -> Book:
    from gamebook.formats.manuscript.lines import text_manuscript

    return read_manuscript(text_manuscript(source.text), source)


def read_markdown(source: Source) -> Book:
    from gamebook.formats.manuscript.markdown import markdown_manuscript

    return read_manuscript(markdown_manuscript(source.text), source)


def read_docx(source: Source) -> Book:
    from gamebook.formats.manuscript.word import word_manuscript

    return read_manuscript(word_manuscript(source), source)


def read_html(source: Source) -> Book:
    from gamebook.formats.manuscript.web import html_manuscript

    return read_manuscript(html_manuscript(source), source)


def read_epub(source: Source) -> Book:
    from gamebook.formats.manuscript.web import epub_manuscript

    return read_manuscript(epub_manuscript(source), source)


def read_pdf(source: Source) -> Book:
    from gamebook.formats.manuscript.pdf import pdf_manuscript

    return read_manuscript(pdf_manuscript(source), source)


def read_odt(source: Source) -> Book:
    from gamebook.formats.manuscript.open_document import odt_manuscript

    return read_manuscript(odt_manuscript(source), source)


def read_rtf(source: Source) -> Book:
    from gamebook.formats.manuscript.rich_text import rtf_manuscript

    return read_manuscript(rtf_manuscript(source), source)


def read_folder(source: Source) -> Book:
    from gamebook.formats.manuscript.folder import folder_manuscript

    if not source.folder:
        raise source.error("this is a file, not a folder", fix="leave out --format")
    return read_manuscript(folder_manuscript(source), source)
