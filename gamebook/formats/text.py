"""Bytes to lines of text, however an editor saved them."""

import codecs
import re
import unicodedata
from contextlib import suppress

from gamebook.errors import GamebookError, Problem

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TIDY = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u2007": " ", "\ufeff": None, "\u200b": None, "\x1a": None})


def decode(data: bytes, file: str) -> str:
    """UTF-16, UTF-32, or lines that are each in UTF-8 or else Windows-1252."""
    with suppress(UnicodeDecodeError):
        wide = _wide_encoding(data)
        text = data.decode(wide) if wide else "".join(map(_narrow, data.removeprefix(codecs.BOM_UTF8).splitlines(True)))
        if "\0" not in text:
            return text
    raise GamebookError(Problem("this is not a text file, or it is damaged", file, fix="save it as UTF-8 text"))


def _narrow(line: bytes) -> str:
    """One line pasted from an old file must not garble the accents of all the others."""
    try:
        return line.decode("utf-8")
    except UnicodeDecodeError:
        return line.decode("cp1252")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > 4 * min(even, odd) and max(even, odd) > min(len(data), 2000) // 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def tidy(text: str) -> str:
    """In NFC, with plain spaces and plain line ends."""
    return re.sub(r"\r*\n|\r", "\n", unicodedata.normalize("NFC", text.translate(_TIDY)))
