"""The sections of an imported book that have no way out, and do not say that they are endings."""

import re

from gamebook.analyses.check.context import CheckContext
from gamebook.model.book import Book
from gamebook.model.statements import UNEXPLAINED_ENDING
from gamebook.model.wording import listed

_CODE = "unexplained-ending"
_MID_SENTENCE = re.compile(r"(?:[,:;]|\b[^\W\dA-Z]+|[0-9])\Z")
_CHOICE = re.compile(r"\b(?:or|ou|o|oppure|oder)\b.*\?|\b(?:what|which \w+|where) (?:will|do) you\b.*\?", re.IGNORECASE)
_CLOSING = 200  # characters


def check_endings(context: CheckContext) -> None:
    """A warning for each that reads as cut short. The rest are nearly always true endings, and share one note."""
    plain = {}
    for doubt in context.unsettled:
        if doubt.words != UNEXPLAINED_ENDING or context.waives(_CODE, doubt.section):
            continue
        id = doubt.section or "the header"
        if doubt.section and not _is_cut_short(context.book, doubt.section):
            plain[id] = doubt.part
        else:
            message = f'{id} has no way out, and reads as cut short; was a "turn to" forgotten?'
            context.report(_CODE, doubt.section, doubt.part, message)
    for first in list(plain)[:1]:
        said = (
            "has no way out, and is taken as an ending"
            if len(plain) == 1
            else "have no way out, and are taken as endings"
        )
        context.report(_CODE, first, plain[first], f"{listed(plain)} {said}", severity="note")


def _is_cut_short(book: Book, id: str) -> bool:
    """Whether it has no text, stops in mid-sentence, or closes by offering a choice or naming a section."""
    text = book.sections[id].text.strip()[-_CLOSING:]
    last = re.split(r"[.!?]\W*\s(?=\w)", text)[-1]
    names_section = any(number in book.sections for number in re.findall(r"\b[0-9]+(?=\W*\Z)", last))
    return not text or names_section or bool(_MID_SENTENCE.search(last) or _CHOICE.search(last))
