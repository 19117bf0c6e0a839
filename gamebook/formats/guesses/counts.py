"""What a sentence does to gold, meals and the hero's scores."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gamebook.formats.guesses.language import Language, whole_words
from gamebook.model.wording import name_text

GOLD, MEALS = "gold", "meals"


@dataclass
class SentenceEffects:
    """Overlay statements, with the names that they raise and lower. `price` is what the reader must be able to pay."""

    lines: list[str] = field(default_factory=list)
    gains: list[str] = field(default_factory=list)
    loses: list[str] = field(default_factory=list)
    things: list[str] = field(default_factory=list)  # those given, as the prose names them
    price: int = 0

    def change(self, counter: str, by: int) -> None:
        self.lines.append(f"{name_text(counter)} {'-' if by < 0 else '+'}= {abs(by)}")
        (self.loses if by < 0 else self.gains).append(counter)


def amounts(language: Language, unit: str, text: str) -> list[tuple[int, int]]:
    """Where each "3 Gold Pieces" or "two Meals" begins, and its number."""
    pattern = whole_words(f"({language.sources['number']}) {language.sources[unit]}")
    return [(found.start(), language.number(found[1]) or 0) for found in pattern.finditer(text)]


class CountReader:
    """Reads one section's sentences, in order. `counted` has the changes so far."""

    def __init__(self, language: Language, scores: Sequence[str]) -> None:
        self._language, self._scores = language, scores
        self.counted: set[tuple[str, int]] = set()

    def read(self, text: str, effects: SentenceEffects) -> None:
        self._money(text, effects)
        self._meals(text, effects)
        self._score(text, effects)

    def _money(self, text: str, effects: SentenceEffects) -> None:
        language = self._language
        if language["all_gold"].search(text):
            effects.lines.append(f"{GOLD} = 0")
            effects.loses.append(GOLD)
        for start, number in amounts(language, GOLD, text):
            before = text[:start]
            if language["paying"].search(before) and not language["not"].search(before):
                effects.price = number
                self._count(GOLD, -number, effects)
            elif language["asking"].search(before):
                if language["paying"].search(text) or language["buy"].search(text):
                    self._count(GOLD, -number, effects)
                    return
            elif language["getting"].search(before) and not _is_price(language, text, start):
                self._count(GOLD, number, effects)

    def _meals(self, text: str, effects: SentenceEffects) -> None:
        language = self._language
        for start, number in amounts(language, MEALS, text):
            if language["eating"].search(text[:start]):
                hunger = SentenceEffects()
                self._score(text[start:], hunger)
                eat = f"{MEALS} -= {number}"
                fed = f"if {MEALS} >= {number}: {{ {eat} }} else: {{ {'; '.join(hunger.lines)} }}"
                effects.lines.append(fed if hunger.lines else eat)
                effects.loses += [MEALS, *hunger.loses]
            elif language["getting"].search(text[:start]) and not language["if"].match(text):
                self._count(MEALS, number, effects)

    def _count(self, counter: str, by: int, effects: SentenceEffects) -> None:
        """A find that is named twice is one find."""
        if by < 0 or (counter, by) not in self.counted:
            effects.change(counter, by)
        self.counted.add((counter, by))

    def _score(self, text: str, effects: SentenceEffects) -> None:
        language = self._language
        if effects.lines or any(language[doubt].search(text) for doubt in ("if", "not", "passing", "their_score")):
            return
        for score, found in self._named_scores(text):
            verbs = [
                (verb.start(), sign)
                for sign, kind in ((-1, "lowering"), (1, "raising"))
                for verb in language[kind].finditer(text, 0, found.start())
            ]
            number = language["points"].search(text, 0, found.start())
            size = (number and language.number(number[1])) or next(
                map(int, re.findall(r"^ \w+ (\d{1,3})\b", text[found.end() :])), 0
            )
            if verbs and language["initial"].search(text) and max(verbs)[1] > 0 and not size:
                effects.lines.append(f"{name_text(score)} = initial {name_text(score)}")
                effects.gains.append(score)
            elif verbs and size:
                effects.change(score, max(verbs)[1] * size)

    def _named_scores(self, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        for score in self._scores:
            if found := whole_words(re.escape(score).replace("_", " ")).search(text):
                yield score, found


def _is_price(language: Language, text: str, amount: int) -> bool:
    """Or else the hero's own money."""
    return bool(language["price"].search(text, 0, amount)) or any(
        language[kind].search(text, amount) for kind in ("rate", "from_you")
    )
