"""PDF, which holds only letters and their places: the lines, their order and the paragraphs are worked out."""

from gamebook.formats.manuscript.lines import Manuscript
from gamebook.formats.manuscript.pdf.columns import in_columns
from gamebook.formats.manuscript.pdf.extraction import extract
from gamebook.formats.manuscript.pdf.margins import without_margins
from gamebook.formats.manuscript.pdf.paragraphs import manuscript_lines
from gamebook.formats.source import Source
from gamebook.model.wording import counted, listed


def pdf_manuscript(source: Source) -> Manuscript:
    """A line's `number` is its page, counted from 1 as a viewer counts."""
    printed = extract(source)
    pages, notes = without_margins(printed.pages)
    if unread := [str(page) for page in printed.pictures]:
        notes.append(f"{counted(len(unread), 'page')} with a picture and no text could not be read: {listed(unread)}")
    return Manuscript(manuscript_lines([in_columns(page) for page in pages]), notes=tuple(notes))
