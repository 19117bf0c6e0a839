"""The words on each page of a PDF, from PDFium."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass, field
from threading import Lock

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gamebook.formats.manuscript.pdf.spans import Span
from gamebook.formats.source import Source
from gamebook.formats.text import tidy
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_PDFIUM = Lock()  # it is not thread-safe
_HYPHENS = "\x02\ufffe\xad"  # PDFium's two marks for a hyphen that ends a line, and the soft hyphen
_WORD = re.compile(rf"[^\s\0{_HYPHENS}]+[{_HYPHENS}]?")
_NO_LETTER = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx", re.IGNORECASE)
_WIDE_GAP = 0.9  # of the type's size: more than a space, and less than the gap between columns
_AGAIN = "save or download it again"


@dataclass
class Printed:
    """`pictures` are the pages, counted from 1, that have a picture and no text."""

    pages: list[list[Span]] = field(default_factory=list)
    pictures: list[int] = field(default_factory=list)


def extract(source: Source) -> Printed:
    """Raises GamebookError if the file is damaged, locked or without text, and LimitError if it is too long."""
    printed, letters = Printed(), 0
    with _PDFIUM, closing(_opened(source)) as document:
        if len(document) > limits.PDF_PAGES:
            raise LimitError(Problem(f"it has over {limits.PDF_PAGES:,} pages, which is the limit", source.file))
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    text = page.get_textpage()
                    if (letters := letters + text.count_chars()) > limits.PDF_LETTERS:
                        message = f"it has over {limits.PDF_LETTERS:,} characters, which is the limit"
                        raise LimitError(Problem(message, source.file))
                    printed.pages.append(list(_TextPage(text).spans()))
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
    try:
        return pdfium.PdfDocument(source.data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise source.error("the file is locked with a password", fix="save it without one") from None
        raise source.error("the file is cut off or damaged", fix=_AGAIN) from None


class _TextPage:
    """Asks about words and not letters, since each call to PDFium costs more than the work that it does."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._page, count = page.raw, page.count_chars()
        self._text = page.get_text_range()
        if len(self._text) != count:  # it left some out, so places in it are not those of the letters
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self._words = [word.span() for word in _WORD.finditer(self._text)]
        sample = self._words[:: len(self._words) // 20 + 1]
        turns = Counter(self._turn(start) for start, _ in sample)
        self._upright = max(turns, key=turns.__getitem__, default=0)
        self._box, self._font = raw.FS_RECTF(), create_string_buffer(200)

    def spans(self) -> Iterator[Span]:
        span, first, end = None, 0, 0
        for start, stop in self._words:
            left, _ = self._extent(start)
            _, right = self._extent(stop - 1)
            is_next = start == end + 1 and self._text[end] == " "
            if span and is_next and -span.size < left - span.right < _WIDE_GAP * span.size:
                span.right, end = right, stop
                continue
            if span:
                yield from self._finished(span, first, end)
            span, first, end = Span("", left, right, self._base(start), self._size(start)), start, stop
        if span:
            yield from self._finished(span, first, end)

    def _finished(self, span: Span, start: int, end: int) -> Iterator[Span]:
        text = re.sub(f"[{_HYPHENS}]", "-", self._text[start:end])
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        span.text = tidy(_NO_LETTER.sub("", text)).strip()
        middle = start + len(self._text[start : (start + end) // 2 + 1].rstrip()) - 1
        span.base, span.size = self._base(middle), self._size(middle)  # the first letter may be a large initial
        span.bold = all(map(self._is_bold, (start, middle, end - 1)))
        if span.text and math.isfinite(span.left + span.right + span.base + span.size):
            yield span

    def _turn(self, index: int) -> int:
        """Quarter turns clockwise."""
        angle = raw.FPDFText_GetCharAngle(self._page, index)
        return round(angle / (math.pi / 2)) % 4 if math.isfinite(angle) else 0

    def _extent(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._page, index, box := self._box)
        low, high = (box.bottom, box.top) if self._upright % 2 else (box.left, box.right)
        return (-high, -low) if self._upright in (1, 2) else (low, high)

    def _base(self, index: int) -> float:
        raw.FPDFText_GetCharOrigin(self._page, index, x := c_double(), y := c_double())
        return (-y.value, -x.value, y.value, x.value)[self._upright]

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._page, index, matrix := raw.FS_MATRIX())
        return max(1.0, abs(float(raw.FPDFText_GetFontSize(self._page, index))) * math.hypot(matrix.c, matrix.d))

    def _is_bold(self, index: int) -> bool:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._page, index, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))
