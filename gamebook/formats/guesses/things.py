"""The names of things in a sentence, and which of them mean one thing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from gamebook.formats.guesses.language import Language

_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_ASIDE = re.compile(r"\([^()]{0,200}\)")
_LONGEST_NAME = 5  # words


@dataclass(frozen=True)
class NamedThing:
    """A noun phrase. `head` is the stem of its noun, and `marks` those of the words that tell it from others."""

    name: str
    head: str
    marks: frozenset[str]
    start: int = 0
    end: int = 0
    article: str = ""  # "indefinite", "definite" or neither
    count: int = 1

    @property
    def is_capitalised(self) -> bool:
        return self.name[0].isupper()

    def covers(self, other: "NamedThing") -> bool:
        """Whether the other is one of these, as an iron key is a key."""
        return self.head == other.head and self.marks <= other.marks


def thing_at(language: Language, text: str, start: int = 0) -> NamedThing | None:
    """The noun phrase that begins here. If some of its words have capitals, they alone are the name."""
    words = language.words
    tokens = list(_TOKEN.finditer(text, start, start + 160))
    article, count = "", 1
    while tokens and (kind := _article(language, tokens[0][0])):
        article, count, tokens = article or kind, language.number(tokens[0][0]) or count, tokens[1:]

    def run(among: list[re.Match[str]]) -> list[re.Match[str]]:
        def is_naming(token: re.Match[str]) -> bool:
            word = token[0].lower()
            is_small = word in words["breaking"] or word in words["joining"] or _article(language, word)
            return word[0].isalpha() and not is_small

        return list(takewhile(is_naming, among))[:_LONGEST_NAME]

    if not (whole := run(tokens)):
        return None
    rest = tokens[len(whole) :]
    tail = run(rest[1:]) if rest and rest[0][0] in words["joining"] else []
    if tail and language.stem(whole[-1][0]) in words["containers"]:
        whole, tail = tail, []
    first, end = _noun(language, whole), (tail or whole)[-1].end()
    if tail and first[-1] is whole[-1] and first[-1][0][0].isupper() <= tail[0][0][0].isupper():
        tail = _noun(language, tail)
    else:
        tail = []
    head = language.stem(first[-1][0])
    marks = frozenset(language.stem(token[0]) for token in first + tail) - {head}
    return NamedThing(text[first[0].start() : (tail or first)[-1].end()], head, marks, start, end, article, count)


def _noun(language: Language, tokens: list[re.Match[str]]) -> list[re.Match[str]]:
    """The words up to the noun: those with capitals, or else as far as the last that is known for a thing."""
    capitals = [at for at, token in enumerate(tokens) if token[0][0].isupper()]
    known = [at for at, token in enumerate(tokens) if language.stem(token[0]) in language.words["things"]]
    if capitals and not tokens[capitals[-1]][0].endswith(("'s", "’s")):
        return tokens[capitals[0] : max(capitals + known) + 1]
    return tokens[: known[-1] + 1] if known and len(tokens) - known[-1] == 2 and tokens[-1][0][-1] in "sdg" else tokens


def _article(language: Language, word: str) -> str:
    if word.lower() in language.words["definite"]:
        return "definite"
    return "indefinite" if word.lower() in language.words["indefinite"] or language.number(word) else ""


def things_from(language: Language, text: str, start: int) -> list[NamedThing]:
    """The list that begins here: "a rope, a lamp on a chain and two keys"."""
    text = _ASIDE.sub(lambda aside: " " * len(aside[0]), text)
    joint = f"(?:{language.sources['and']}|{language.sources['or']})"
    onward = re.compile(rf"(?: +[^\W\d]+){{0,5}}?(?: *,(?: {joint})?| +{joint}) ")
    found: list[NamedThing] = []
    while thing := thing_at(language, text, start):
        is_known = thing.head in language.words["things"] and not _is_verb(language, text, thing.end)
        if found and not (thing.article or thing.is_capitalised or is_known):
            break
        found.append(thing)
        if not (gap := onward.match(text, thing.end)):
            break
        start = gap.end()
    return found


def _is_verb(language: Language, text: str, end: int) -> bool:
    """Whether an article follows the word that ends here, as in "and note the number"."""
    return bool((following := _TOKEN.search(text, end)) and _article(language, following[0]))


def things_in(language: Language, text: str) -> Iterator[NamedThing]:
    """Every noun phrase that has an article."""
    for token in _TOKEN.finditer(text):
        if _article(language, token[0]) and (thing := thing_at(language, text, token.start())):
            yield thing


class Glossary:
    """The things that a book asks for. Each goes by the first name that it was given."""

    def __init__(self, language: Language, flags: Iterable[str], asked: Iterable[NamedThing]) -> None:
        self._language = language
        self._names: dict[tuple[str, frozenset[str]], tuple[NamedThing, str]] = {}
        for flag in flags:
            if thing := thing_at(language, flag.replace("_", " ")):
                self._names.setdefault((thing.head, thing.marks), (thing, flag))
        asked = sorted(asked, key=lambda thing: -len(thing.marks))
        for thing in asked:
            if thing.article != "definite" or len(self._fuller(thing)) != 1:
                self._names.setdefault((thing.head, thing.marks), (thing, thing.name))
        self._heads = {head for head, _ in self._names}
        self.uses_capitals = 2 * sum(thing.is_capitalised for thing in asked) > len(asked) > 2

    def is_thing(self, thing: NamedThing) -> bool:
        """Whether its noun is known for something that can be carried."""
        return is_concrete(self._language, thing) and (
            thing.head in self._heads or thing.head in self._language.words["things"]
        )

    def is_asked(self, thing: NamedThing) -> bool:
        return any(own.covers(thing) for own, _ in self._names.values())

    def asked_as(self, thing: NamedThing) -> str:
        own = self._names.get((thing.head, thing.marks))
        return own[1] if own else [*self._fuller(thing), thing.name][0]

    def held_as(self, thing: NamedThing) -> list[str]:
        """The flags that it stands for: an iron key also opens a door that asks for any key."""
        wider = [name for own, name in self._names.values() if own.covers(thing)]
        return wider or (fuller if len(fuller := self._fuller(thing)) == 1 else [thing.name])

    def _fuller(self, thing: NamedThing) -> list[str]:
        return [name for own, name in self._names.values() if thing.covers(own)]


def is_concrete(language: Language, thing: NamedThing) -> bool:
    return thing.head not in language.words["abstract"] and thing.head not in language.words["generic"]
