"""How names and section ids are compared and ordered."""

import re
import unicodedata
from collections.abc import Iterable

RESERVED = frozenset(
    {"and", "or", "not", "in", "if", "otherwise", "initial", "here", "visited", "min", "max", "floor", "ceil"}
    | {"fatal", "of", "roll", "passed", "failed", "lucky", "unlucky", "rounds", "hits", "wounds", "foe_roll", "slain"}
)


def fold(name: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFC", name.casefold()).replace("_", " ").replace("’", "'")


def is_reserved(word: str) -> bool:
    return word.casefold() in RESERVED or re.fullmatch(r"[dD][0-9]+", word) is not None


def is_numeral(text: str) -> bool:
    return text.isascii() and text.isdigit()


def plain_id(text: str) -> str:
    """An unquoted section id as it is stored: 007 is 7."""
    return text.lstrip("0") or "0" if is_numeral(text) else text


def natural_key(text: str) -> tuple[list[tuple[int, int, str]], str]:
    """Sorts 2 before 10, and numbers before words."""
    runs = [text] if is_numeral(text) else re.findall(r"[0-9]+|[^0-9]+", text)
    return [(0, len(n := r.lstrip("0")), n) if is_numeral(r) else (1, 0, r.casefold()) for r in runs], text


def in_order(ids: Iterable[str]) -> list[str]:
    return sorted(ids, key=natural_key)
