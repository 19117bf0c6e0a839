"""Bytes to lines of text, however an editor saved them."""

import re
import unicodedata
from contextlib import suppress

from gamebook.support.errors import GamebookError, Problem

NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_TIDY = {"\u00a0": " ", "\u202f": " ", "\u2007": " ", "\ufeff": "", "\u200b": "", "\x1a": ""}


def detect_encoding(data: bytes) -> str:
    """The likeliest encoding. chardet names none for a text with many control codes, which a book may have."""
    if b"\0" not in data and b"\x1b" not in data:  # UTF-16 and ISO-2022, which have these, can be valid UTF-8 too
        with suppress(UnicodeError):
            data.decode()
            return "utf-8"
    import chardet  # it takes 0.15 s and 26 MB

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, prefer_superset=True, max_bytes=len(data) or 1, encoding_era=era)["encoding"] or "utf-8"


def decode(data: bytes, file: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in: `encoding`, or else the one detected.

    Raises GamebookError if there is no such encoding, or the bytes are not text in it.
    """
    used = detect_encoding(data) if encoding is None else encoding
    try:
        if not NO_CHARACTER.search(text := data.decode(used)):
            return text.removeprefix("\ufeff"), used
    except UnicodeError:
        pass
    except (LookupError, ValueError):
        fix = "give --encoding a name such as utf-8, cp1252 or shift_jis"
        raise GamebookError(Problem(f"there is no text encoding named {used!r}", file, fix=fix)) from None
    if encoding is not None:
        raise GamebookError(Problem(f"this is not {used} text", file, fix="name another --encoding, or leave it out"))
    fix = "save it as UTF-8 text, or name its encoding with --encoding"
    raise GamebookError(Problem("this is not a text file, or it is damaged", file, fix=fix))


def tidy(text: str) -> str:
    """In NFC, with plain spaces and plain line ends."""
    for odd, plain in _TIDY.items():  # far quicker than str.translate, once a text has one curly quote
        text = text.replace(odd, plain)
    text = unicodedata.normalize("NFC", text)
    return re.sub(r"\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
