"""Bytes to lines of text, however an editor saved them."""

import codecs
import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from gamebook.support.errors import GamebookError, Problem

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_TIDY = {"\u00a0": " ", "\u202f": " ", "\u2007": " ", "\ufeff": "", "\u200b": "", "\x1a": ""}
_DECLARED = re.compile(rb"""\s*<.{0,2000}?\b(?:encoding|charset)=["']?([\w-]{1,30})""", re.DOTALL | re.IGNORECASE)
_LATIN = "a-zA-ZÀ-ÖØ-öø-ÿ"
# What other encodings look like when taken for Windows-1252: runs of accents, and signs or capitals inside words.
_GARBLED = re.compile(
    f"[À-ÿ]{{4}}|[{_LATIN}][‚ƒ„ˆ‰‹˜›¡-¥§¨¬¯±³µ¶¸¹¼-¿×÷†‡][{_LATIN}]|[a-z][À-ÖØ-ÞŠŒŽŸ]|[ƒˆ˜¤¦¨¬¯¸][^\\x00-\\x7f]|\ufffd"
)
_SAMPLE = 200_000


class Decoding(NamedTuple):
    """`guess` names the encoding, if the file itself did not tell it."""

    text: str
    guess: str = ""


def decode(data: bytes, file: str) -> str:
    return decoding(data, file).text


def decoding(data: bytes, file: str) -> Decoding:
    """UTF-16, UTF-32, or lines that are each in UTF-8 or else in one older encoding."""
    with suppress(UnicodeError):
        wide = _wide_encoding(data)
        found = Decoding(data.decode(wide)) if wide else _narrow(data.removeprefix(codecs.BOM_UTF8))
        if "\0" not in found.text:
            return found
    raise GamebookError(Problem("this is not a text file, or it is damaged", file, fix="save it as UTF-8 text"))


def _narrow(data: bytes) -> Decoding:
    """One line pasted from an old file must not garble the accents of all the others."""
    if (whole := _attempt(data, "utf-8")) is not None:
        return Decoding(whole)
    lines = [(line, _attempt(line, "utf-8")) for line in data.splitlines(True)]
    old = b"".join(line for line, text in lines if text is None)
    declared = _declared_encoding(data, old)
    encoding = declared or _likeliest_encoding(old)
    text = "".join(line.decode(encoding) if text is None else text for line, text in lines)
    return Decoding(text, "" if declared else re.sub("^CP(?=125)", "Windows-", encoding.upper().replace("_", "-")))


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        return None


def _declared_encoding(data: bytes, old: bytes) -> str | None:
    """That of XML or HTML, if it fits. As in browsers, Latin-1 means Windows-1252."""
    name = found[1].decode() if (found := _DECLARED.match(data)) else ""
    if not name or _attempt(old, name) is None or _attempt(b"<a>", name) != "<a>":
        return None
    return "cp1252" if codecs.lookup(name).name == "iso8859-1" and _attempt(old, "cp1252") else name


def _likeliest_encoding(old: bytes) -> str:
    sample = old[:_SAMPLE].decode("cp1252", "replace")
    accents = len(sample) - len(sample.encode("ascii", "ignore"))
    fits = _attempt(old, "cp1252") is not None
    if b"\0" in old or (fits and len(_GARBLED.findall(sample)) <= max(1, accents // 20)):
        return "cp1252"
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    best = from_bytes(old, cp_exclusion=["utf_16", "utf_16_be", "utf_16_le"], preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"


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
    for odd, plain in _TIDY.items():  # far quicker than str.translate, once a text has one curly quote
        text = text.replace(odd, plain)
    text = unicodedata.normalize("NFC", text)
    return re.sub(r"\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), text)
