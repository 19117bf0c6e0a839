"""The guesses about one section."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gamebook.formats.guesses.conditions import Requirement, requirement, slot_for
from gamebook.formats.guesses.counts import GOLD, SentenceEffects, amounts
from gamebook.formats.guesses.effects import EffectReader
from gamebook.formats.guesses.guess import Guess, Slot, quote_in
from gamebook.formats.guesses.language import Language
from gamebook.formats.guesses.prose import ProseSentence
from gamebook.formats.guesses.things import Glossary
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Section
from gamebook.model.names import fold
from gamebook.model.wording import id_text, name_text, quoted

_NEAR = 7  # sentences


class SectionGuesser:
    def __init__(
        self,
        language: Language,
        glossary: Glossary,
        scores: Sequence[str],
        section: Section,
        sentences: Sequence[ProseSentence],
    ) -> None:
        self._language, self._glossary, self._section, self._sentences = language, glossary, section, sentences
        notes = [part.note for part in section.statements if isinstance(part, s.Todo)]
        self._open_quotes = [words for note in notes if not note.startswith(s.GUESSED) and (words := quote_in(note))]
        self._scores = set(scores)
        self._reader = reader = EffectReader(language, glossary, scores, sentences)
        moved = {fold(thing.name) for part in section.parts() for thing in s.moved_by(part)}
        self._effects = [_unless_written(reader.read(at), moved) for at in range(len(sentences))]

    def guesses(self) -> Iterator[Guess]:
        at = 0
        while at < len(self._sentences):
            end = self._answers_end(at)
            guess = self._of_links(at, end) or self._of_effects(at)
            if guess:
                yield replace(guess, settles=self._settled(guess, at))
            at = end if guess and guess.slots else at + 1

    def _answers_end(self, at: int) -> int:
        """Past the "If so" and the "If not" that follow a sentence."""
        end = at + 1
        while end < len(self._sentences) and self._sentences[end].targets and self._answer(end):
            end += 1
        return end

    def _answer(self, at: int) -> str:
        return next((kind for kind in ("no", "yes") if self._language[kind].search(self._sentences[at].text)), "")

    def _of_links(self, at: int, end: int) -> Guess | None:
        language, first = self._language, self._sentences[at]
        asked = requirement(language, self._glossary, first.text) or self._implied(at)
        is_free = not asked and bool(language["offering"].search(first.text))
        if not asked and not (end > at + 1 and first.told.endswith("?")):
            return None
        if is_free and not any(map(self._is_unknown, self._sentences[at:end])):
            return None
        slots: list[Slot] = []
        whole = SentenceEffects()
        for own in range(at, end):
            sentence, effects = self._sentences[own], self._effects[own]
            negated = bool(asked and asked.negated) if own == at else self._answer(own) == "no"
            targets = sentence.targets[:1]  # what follows it is on other terms
            if own == at and asked and asked.price and not negated and GOLD not in effects.loses:
                effects.change(GOLD, -asked.price)
            if negated and self._is_open_to_all(at, own):
                targets, negated, effects = self._unasked_way(own) * (own == at), False, SentenceEffects()
            for target in targets:
                if slot := slot_for(self._section, target, negated, effects.lines):
                    slots.append(slot)
                    whole.gains += effects.gains * bool(slot.after)
                    whole.loses += effects.loses * bool(slot.after)
        if not slots:
            return None
        text = " ".join(sentence.text for sentence in self._sentences[at:end])
        lines = tuple(slot.filled(asked.condition) for slot in slots) if asked else ()
        lines = tuple(slot.unconditional for slot in slots) if is_free else lines
        names = asked.names if asked else ()
        return Guess(self._section.id, text, lines, tuple(whole.gains), tuple(whole.loses), names, tuple(slots))

    def _implied(self, at: int) -> Requirement | None:
        """A price, or "this item", that an earlier sentence names."""
        language, text = self._language, self._sentences[at].text
        if not self._sentences[at].targets:
            return None
        prices = [number for own in self._sentences[: at + 1] for _, number in amounts(language, GOLD, own.text)]
        is_short = bool(language["unable_to_pay"].search(text))
        price = self._effects[at].price
        if price or is_short or (prices and language["able_to_pay"].search(text)):
            cost = price or (prices or [1])[-1]
            return Requirement(f"{GOLD} >= {cost}", (GOLD,), is_short and not price, 0 if is_short else cost)
        verb = language["asking"].search(text)
        if verb and language["them"].match(text, verb.end() + 1) and (things := self._reader.last_named(at, True)):
            name = self._glossary.held_as(things[0])[0]
            return Requirement(name_text(name), (name,), bool(language["not"].search(verb[0])))
        return None

    def _unasked_way(self, at: int) -> tuple[str, ...]:
        """Where "If you lack it, or do not wish to use it" is one of two ways, the other one needs it."""
        others = [own for own in self._sentences if own.targets and own is not self._sentences[at]]
        if len(others) != 1 or self._language["asking"].search(others[0].text):
            return ()
        return () if self._implied(self._sentences.index(others[0])) else others[0].targets

    def _is_open_to_all(self, question: int, answer: int) -> bool:
        """Whether a reader who has the thing may go the way of those who lack it."""
        if self._language["declining"].search(self._sentences[answer].text):
            return True
        others = [own for own in self._sentences[:question] if own.targets and self._language["if"].match(own.text)]
        return answer > question and bool(others or self._language["optional"].search(self._sentences[question].text))

    def _is_marked(self, sentence: ProseSentence) -> bool:
        return any(sentence.text[:40] in part.note for part in self._section.parts() if isinstance(part, s.Todo))

    def _is_unknown(self, sentence: ProseSentence) -> bool:
        conditions = (s.condition_of(part) for part in self._section.parts())
        return any(sentence.text[:40] in words for own in conditions for words in e.unknowns(own))

    def _of_effects(self, at: int) -> Guess | None:
        language, sentence, effects = self._language, self._sentences[at], self._effects[at]
        lines = effects.lines
        if not lines or (set(effects.gains + effects.loses) <= self._scores and not self._is_marked(sentence)):
            return None  # the import reads scores, so a change that it left unmarked has been read, or removed
        luck = next((word for word in ("lucky", "unlucky") if language[word].search(sentence.text)), "")
        if luck:
            if not any(isinstance(part, s.Test) for part in self._section.statements):
                return None
            lines = [f"if {luck}: {line}" for line in lines]
        elif language["if"].match(sentence.text.lstrip("(")):
            if len(sentence.targets) == 1:
                ways = [way for way in self._section.choices if way.target == sentence.targets[0]]
                if len(ways) != 1 or ways[0].condition or ways[0].otherwise or ways[0].origin:
                    return None
                lines = [f"-> {id_text(sentence.targets[0])}: {'; '.join(lines)}"]
            elif sentence.targets or not language["optional"].search(sentence.text):
                return None
            elif effects.price:
                paid = "; ".join(line.rpartition(": ")[2] for line in lines)
                lines = [f"may {quoted(sentence.text[:60])} if {GOLD} >= {effects.price}: {paid}"]
        link = sentence.targets[0] if lines[0].startswith("->") else ""
        gains, loses = tuple(effects.gains), tuple(effects.loses)
        return Guess(self._section.id, sentence.text, tuple(lines), gains, loses, link=link)

    def _settled(self, guess: Guess, at: int) -> tuple[str, ...]:
        """A `done` for each todo that quotes only this sentence, or others that just speak of the same things."""
        if not (quotes := self._open_quotes):
            return ()
        things, near = self._effects[at].things, range(max(at - _NEAR, 0), min(at + _NEAR, len(self._sentences)))

        def belongs(own: int) -> bool:
            text = self._sentences[own].text
            is_echo = any(name in text for name in things) or (things and self._language["taking_them"].search(text))
            return own == at or bool(is_echo and not self._effects[own].lines and not self._sentences[own].targets)

        said = " ".join(self._sentences[own].text for own in near if belongs(own))
        settled = [words for words in quotes if words in guess.sentence or words in said]
        self._open_quotes = [words for words in quotes if words not in settled]
        return tuple(f"done {quoted(words)}" for words in settled)


def _unless_written(effects: SentenceEffects, moved: set[str]) -> SentenceEffects:
    """Nothing, if the section has a rule for each of these names already."""
    return SentenceEffects() if moved >= set(map(fold, effects.gains + effects.loses)) else effects
