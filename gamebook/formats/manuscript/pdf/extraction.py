"""The words on each page of a PDF, from PDFium."""

from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gamebook.formats.manuscript.pdf.spans import TextSpan
from gamebook.formats.manuscript.pdf.streams import check_unpacked
from gamebook.formats.manuscript.pdf.text_page import TextPage
from gamebook.formats.source import Source
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem
from gamebook.support.kinds import PDFIUM

_AGAIN = "save or download it again"


@dataclass
class Printed:
    """`pictures` are the pages, counted from 1, that have a picture and no text."""

    pages: list[list[TextSpan]] = field(default_factory=list)
    pictures: list[int] = field(default_factory=list)


def extract(source: Source) -> Printed:
    """Raises GamebookError if the file is damaged, locked or without text, and LimitError if it is too long."""
    printed, letters = Printed(), 0
    with PDFIUM, closing(_opened(source)) as document:
        if len(document) > limits.PDF_PAGES:
            raise LimitError(Problem(f"it has over {limits.PDF_PAGES:,} pages, which is the limit", source.file))
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    text = page.get_textpage()
                    if (letters := letters + text.count_chars()) > limits.PDF_LETTERS:
                        message = f"it has over {limits.PDF_LETTERS:,} characters, which is the limit"
                        raise LimitError(Problem(message, source.file))
                    printed.pages.append(TextPage(text).spans())
                    if not printed.pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        printed.pictures.append(number)
            except pdfium.PdfiumError:
                raise source.error(f"page {number} is damaged", fix=_AGAIN) from None
    if not any(printed.pages):
        fix = "put it through text recognition (OCR), such as OCRmyPDF, and read the result"
        raise source.error("there is no text in this PDF: it may be a scan, which holds only pictures", fix=fix)
    return printed


def _opened(source: Source) -> pdfium.PdfDocument:
    if b"%PDF-" not in source.data[:1024]:
        raise source.error("this is not a PDF: it does not begin as one does")
    check_unpacked(source)
    try:
        return pdfium.PdfDocument(source.data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise source.error("the file is locked with a password", fix="save it without one") from None
        raise source.error("the file is cut off or damaged", fix=_AGAIN) from None
