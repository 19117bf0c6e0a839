"""One page's words and hyperlinks, from PDFium."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double, c_float, c_int, create_string_buffer
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from gamebook.formats.manuscript.pdf.spans import Destination, SpanLink, TextSpan
from gamebook.formats.text import tidy

_HYPHENS = "\x02\ufffe\xad"  # PDFium's two marks for a hyphen that ends a line, and the soft hyphen
_WORD = re.compile(rf"[^\s\0{_HYPHENS}]+[{_HYPHENS}]?")
_NO_LETTER = re.compile("[\0-\x1f\x7f-\x9f\uffff]")
_PLAIN = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
    | dict.fromkeys(_HYPHENS, "-")
    | dict.fromkeys("\uf0e0\uf0e8\uf0ae", "→")  # in Wingdings and Symbol
)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx", re.IGNORECASE)
# As shares of the type's size. A wide gap is more than a space, and less than the gap between columns.
_NO_GAP, _WIDE_GAP = 0.06, 0.9


class _Word(NamedTuple):
    start: int
    end: int
    left: float
    right: float


class _Hotspot(NamedTuple):
    top: float
    bottom: float
    left: float
    right: float
    destination: Destination


class TextPage:
    """Asks about words and not letters, since each call to PDFium costs more than the work that it does."""

    def __init__(self, text: pdfium.PdfTextPage) -> None:
        self._page, self._raw, count = text.page, text.raw, text.count_chars()
        self._text = text.get_text_range()
        if len(self._text) != count:  # it left some out, so places in it are not those of the letters
            codes = (raw.FPDFText_GetUnicode(self._raw, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        self._words = [word.span() for word in _WORD.finditer(self._text)]
        turns = Counter(self._turn(start) for start, _ in self._words[:: len(self._words) // 20 + 1])
        self._turns = max(turns, key=turns.__getitem__, default=0)
        self._box, self._font = raw.FS_RECTF(), create_string_buffer(200)
        self._hotspots = sorted(self._hyperlinks(), key=lambda spot: spot.top)
        self._tallest = max((spot.bottom - spot.top for spot in self._hotspots), default=0)

    def spans(self) -> list[TextSpan]:
        runs: list[list[_Word]] = []
        size = 0.0
        for word in self._split():
            last = runs[-1][-1] if runs else None
            if last and self._text[last.end : word.start] == " " and -size < word.left - last.right < _WIDE_GAP * size:
                runs[-1].append(word)
            else:
                runs.append([word])
                size = self._size(word.start)
        spans = map(self._span, runs)
        return [span for span in spans if span.text and math.isfinite(span.left + span.right + span.base + span.size)]

    def _split(self) -> Iterator[_Word]:
        """PDFium takes a column of single figures for one word that runs downwards."""
        for start, end in self._words:
            is_number = end - start > 1 and self._text[start:end].isdigit()
            stacked = is_number and abs(self._base(start) - self._base(end - 1)) > self._size(start) / 2
            for low, high in pairwise(range(start, end + 1)) if stacked else [(start, end)]:
                yield _Word(low, high, self._extent(low)[0], self._extent(high - 1)[1])

    def _span(self, words: list[_Word]) -> TextSpan:
        middle = words[len(words) // 2].end - 1  # the first letter may be a large initial
        bold = all(map(self._is_bold, (words[0].start, middle, words[-1].end - 1)))
        left = words[0].left
        span = TextSpan("", left, max(left, words[-1].right), self._base(middle), self._size(middle), bold)
        height = span.base - 0.3 * span.size
        low = bisect_left(self._hotspots, height - self._tallest, key=lambda spot: spot.top)
        high = bisect_right(self._hotspots, height, key=lambda spot: spot.top)
        spots = [spot for spot in self._hotspots[low:high] if height <= spot.bottom]
        for last, word in zip([None, *words], words, strict=False):
            if not (text := _cleaned(self._text[word.start : word.end])):
                continue
            # PDFium adds spaces of its own within words whose letters are set one by one.
            if last and span.text and not (word.left - last.right < _NO_GAP * span.size and self._is_added(last.end)):
                span.text += " "
            for spot in spots:
                overlap = min(spot.right, word.right) - max(spot.left, word.left)
                if overlap > 0.5 * min(spot.right - spot.left, word.right - word.left):
                    span.links.append(SpanLink(len(span.text), len(span.text) + len(text), spot.destination))
                    break
            span.text += text
        return span

    def _hyperlinks(self) -> Iterator[_Hotspot]:
        """Those that lead to a place in this file."""
        place, link, box, document = c_int(), raw.FPDF_LINK(), raw.FS_RECTF(), self._page.pdf
        while raw.FPDFLink_Enumerate(self._page, place, link):
            action = raw.FPDFLink_GetAction(link)
            if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
                continue
            target = raw.FPDFLink_GetDest(document, link)
            page = raw.FPDFDest_GetDestPageIndex(document, target) if target else -1
            if page < 0 or not raw.FPDFLink_GetAnnotRect(link, box):
                continue
            has_x, has_y, x, y = c_int(), c_int(), c_float(), c_float()
            raw.FPDFDest_GetLocationInPage(target, has_x, has_y, c_int(), x, y, c_float())
            point = self._upright(x.value, y.value) if has_y.value else (-math.inf, -math.inf)
            across, down = zip(self._upright(box.left, box.top), self._upright(box.right, box.bottom), strict=True)
            yield _Hotspot(min(down), max(down), min(across), max(across), Destination(page + 1, *point))

    def _turn(self, index: int) -> int:
        """Quarter turns clockwise."""
        angle = raw.FPDFText_GetCharAngle(self._raw, index)
        return round(angle / (math.pi / 2)) % 4 if math.isfinite(angle) else 0

    def _upright(self, x: float, y: float) -> tuple[float, float]:
        """How far across and down a point is, with the page turned so that its text is upright."""
        return ((x, -y), (-y, -x), (-x, y), (y, x))[self._turns]

    def _extent(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._raw, index, box := self._box)
        low, high = (box.bottom, box.top) if self._turns % 2 else (box.left, box.right)
        return (-high, -low) if self._turns in (1, 2) else (low, high)

    def _base(self, index: int) -> float:
        raw.FPDFText_GetCharOrigin(self._raw, index, x := c_double(), y := c_double())
        return self._upright(x.value, y.value)[1]

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._raw, index, matrix := raw.FS_MATRIX())
        return max(1.0, abs(float(raw.FPDFText_GetFontSize(self._raw, index))) * math.hypot(matrix.c, matrix.d))

    def _is_added(self, index: int) -> bool:
        return bool(raw.FPDFText_IsGenerated(self._raw, index) == 1)

    def _is_bold(self, index: int) -> bool:
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._raw, index, self._font, len(self._font), None)
        return bool(_BOLD.search(self._font.value))


def _cleaned(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    word = word.translate(_PLAIN).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return tidy(_NO_LETTER.sub("", word))
