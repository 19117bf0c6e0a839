"""A section's prose as sentences, each with the links that it holds."""

import re
from collections.abc import Container
from dataclasses import dataclass

from gamebook.formats.guesses.language import Language

_BREAK = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][)’”'\"])) (?=[^a-z])|\n ")
_UNSTOPPED = re.compile(r" [A-Z][a-z]")  # after a link that has no full stop
_SPEECH = re.compile(r"“[^“”]{0,900}”|\"[^\"]{0,900}\"|(?<!\w)[‘'`](?:[^‘’'`]|['’](?=\w)){1,900}['’]")
_LONGEST = 1500  # characters of a sentence that are read


@dataclass(frozen=True)
class ProseSentence:
    """`told` is the text with what people say blanked out. `is_list` marks the paragraph after a colon."""

    text: str
    told: str
    targets: tuple[str, ...]
    is_list: bool = False


def sentences_of(language: Language, prose: str, targets: Container[str] = ()) -> list[ProseSentence]:
    """A bare "Turn to 5" is joined to an "If…" before it that has no link of its own."""
    link = re.compile(rf"(?:{language.sources['link']} (?:\w+ )??|\()(\d+)\b", re.IGNORECASE)
    found: list[ProseSentence] = []
    for paragraph in re.split(r"\n\s*\n", prose):
        whole = " ".join(paragraph.split())
        told, at = _SPEECH.sub(_blanked, whole), 0
        is_list = bool(found) and _is_list(whole, found[-1].text)
        ended = link.sub(_ended, whole)
        for piece in [whole] if is_list else _BREAK.split(ended):
            text = piece[:_LONGEST]
            own = ProseSentence(
                text, told[at : at + len(text)], tuple(to for to in link.findall(text) if to in targets), is_list
            )
            if at and own.targets and link.match(text) and _hangs(language, found[-1]):
                last = found.pop()
                own = ProseSentence(f"{last.text} {text}", f"{last.told} {own.told}", own.targets)
            found.append(own)
            at += len(piece) + 1
    return [sentence for sentence in found if sentence.text]


def _is_list(paragraph: str, before: str) -> bool:
    """Its entries are parted by semicolons. A colon before it, and no full stop after it, each make it likelier."""
    return before.endswith(":") + (";" in paragraph) + (not paragraph.endswith((".", "’", "”", "!", "?"))) > 1


def _ended(link: re.Match[str]) -> str:
    return link[0] + "\n" * bool(_UNSTOPPED.match(link.string, link.end()))


def _blanked(speech: re.Match[str]) -> str:
    """One word in quotes is a name, and stays."""
    return " " * len(speech[0]) if " " in speech[0] else speech[0]


def _hangs(language: Language, sentence: ProseSentence) -> bool:
    return not sentence.targets and bool(language["if"].match(sentence.told))
