"""Prints the nearest ASCII for a letter that the console cannot show, and no code that it would obey."""

import codecs
import io
import re
import sys
import unicodedata

_PLAIN = dict(zip("→←·—–…“”„‘’×≈†•█░", ["->", "<-", "|", "-", "-", "...", *'"""\'\'x~+*#.'], strict=True))
# Letters that Unicode does not spell as a plain letter with an accent.
_PLAIN |= dict(zip("ßæÆœŒþÞıøØłŁđĐðÐ", ["ss", "ae", "AE", "oe", "OE", "th", "Th", *"ioOlLdDdD"], strict=True))
# Click takes a stream called "ascii" for a mistake, and writes UTF-8 to it. By another name, it is left alone.
_SEVEN_BIT = "seven_bit"


def spelled_out(text: str) -> str:
    """With each control character but the tab and the line end as its code: `U+001B`."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f]", lambda found: f"U+{ord(found[0]):04X}", text)


def adapt_to_console() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_ascii = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding=_SEVEN_BIT if is_ascii else None, errors="plain")


def _seven_bit(name: str) -> codecs.CodecInfo | None:
    if name != _SEVEN_BIT:
        return None
    same = codecs.lookup("ascii")
    return codecs.CodecInfo(
        same.encode, same.decode, None, None, same.incrementalencoder, same.incrementaldecoder, name
    )


def _plain_letters(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    plain = (_PLAIN.get(c) or unicodedata.normalize("NFKD", c).encode("ascii", "ignore").decode() for c in letters)
    return "".join(text or "?" for text in plain), error.end


codecs.register(_seven_bit)
codecs.register_error("plain", _plain_letters)
