"""What a sentence gives and takes away: things and codewords, besides what is counted."""

import re
from collections.abc import Sequence
from functools import cached_property

from gamebook.formats.guesses.counts import GOLD, MEALS, CountReader, SentenceEffects, amounts
from gamebook.formats.guesses.language import Language
from gamebook.formats.guesses.prose import ProseSentence
from gamebook.formats.guesses.things import Glossary, NamedThing, is_concrete, thing_at, things_from, things_in
from gamebook.model.wording import name_text, quoted

_LOOK_BACK, _NAMING = 6, 30  # how many sentences back "it" may reach, and "the key"


def codewords(language: Language, text: str) -> list[str]:
    after = (re.match(r"\W{1,3}([^\W\d]\w*)", text[found.end() :]) for found in language["codeword"].finditer(text))
    return [word[1] for word in after if word and word[1].lower() not in language.words["breaking"]]


class EffectReader:
    """Reads one section's sentences, in order. A thing is given once, by the first sentence that gives it."""

    def __init__(
        self, language: Language, glossary: Glossary, scores: Sequence[str], sentences: Sequence[ProseSentence]
    ) -> None:
        self._language, self._glossary, self._sentences = language, glossary, sentences
        self._given: list[NamedThing] = []
        self._counts = CountReader(language, scores)

    def read(self, at: int) -> SentenceEffects:
        sentence, effects = self._sentences[at], SentenceEffects()
        if sentence.text.endswith("?"):
            return effects
        if sentence.is_list:
            self._list(sentence.text, effects)
            return effects
        self._counts.read(sentence.told, effects)
        self._things(at, effects)
        return effects

    def _things(self, at: int, effects: SentenceEffects) -> None:
        language, text = self._language, self._sentences[at].told
        is_erased = bool(language["erasing"].search(text))
        if (words := codewords(language, text)) and (is_erased or language["noting"].search(text)):
            if not language["asking"].search(text):
                (effects.loses if is_erased else effects.gains).extend(words)
                effects.lines.append(f"{'lose' if is_erased else 'learn'} {_spelt(words)}")
            return
        lost = [thing for thing in self._after("losing", at) if self._glossary.is_thing(thing)]
        if is_erased and not lost and not effects.loses:
            lost = self.last_named(at, may_be_owned=True)
        if names := [name for thing in lost for name in self._glossary.held_as(thing)]:
            effects.loses += names
            effects.lines.append(f"lose {_spelt(names)}")
        if not is_erased:
            is_optional = bool(language["optional"].search(text)) and not self._sentences[at].targets
            self._give(self._taken(at), effects, is_optional)

    def _taken(self, at: int) -> list[NamedThing]:
        language, text = self._language, self._sentences[at].told
        is_noted = bool(language["sheet"].search(text))
        is_meant = bool(language["optional"].search(text) or language["buy"].search(text))
        named = [
            thing
            for thing in self._after("taking", at)
            if self._is_portable(thing, is_noted) or (is_meant and self._glossary.is_thing(thing))
        ]
        them = language["taking_them"].search(text)
        if named or not them or _is_denied(language, text, them.start()):
            return named or self._found_outright(at)
        earlier = range(at, max(at - _LOOK_BACK, -1), -1)
        if any(self._sentences[before].is_list for before in earlier) or (is_noted and self._given):
            return []
        if is_noted and (self._counts.counted or language["paying"].search(text)) and not language["take"].search(text):
            return []
        found = [[own for own in self._after("finding", before) if self._is_portable(own, False)] for before in earlier]
        if language["several"].search(text) and any(found):
            return [thing for things in reversed(found) for thing in things]
        if last := found[0] or self.last_named(at):
            return last
        unknown = (
            own for before in earlier[:3] for own in self._after("finding", before) if is_concrete(language, own)
        )
        is_likely = is_noted or not self._glossary.uses_capitals
        return [own for own in unknown if own.article == "indefinite" and is_likely][:1]

    def _found_outright(self, at: int) -> list[NamedThing]:
        """To find a thing is to have it, if its capitals mark it, or if the book asks for it and says no more."""
        language, glossary = self._language, self._glossary
        found = [own for own in self._after("finding", at) if own.article == "indefinite"]
        if glossary.uses_capitals:
            return [own for own in found if self._is_portable(own, False)]
        found += self._after("lying", at)
        later = (own.told for own in self._sentences[at + 1 :])
        if not found or any(language[verb].search(text) for text in later for verb in ("taking", "taking_them")):
            return []
        return [own for own in found if glossary.is_asked(own)]

    def _is_portable(self, thing: NamedThing, is_noted: bool) -> bool:
        if self._glossary.uses_capitals and not is_noted:
            return thing.is_capitalised and self._glossary.is_thing(thing)
        is_named = is_concrete(self._language, thing) and bool(thing.article or thing.is_capitalised)
        return self._glossary.is_thing(thing) or (is_noted and is_named)

    def _after(self, verb: str, at: int) -> list[NamedThing]:
        """The things that follow such a verb, each by the fullest name that the section has given it."""
        language, text = self._language, self._sentences[at].told
        verbs = [found for found in language[verb].finditer(text) if not _is_denied(language, text, found.start())]
        if verb == "taking":
            verbs = [found for found in verbs if _is_heros_deed(language, text, found)]
        things = [thing for found in verbs for thing in things_from(language, text, found.end())]
        if verb == "taking":  # what is the hero's already is no gain
            things = [own for own in things if not _is_owned(language, text, own)]
        return [self._in_full(thing, at) for thing in things]

    @cached_property
    def _named(self) -> list[list[NamedThing]]:
        return [list(things_in(self._language, sentence.text)) for sentence in self._sentences]

    def _in_full(self, thing: NamedThing, at: int) -> NamedThing:
        if thing.article != "definite":
            return thing
        named = (own for things in self._named[max(at - _NAMING, 0) : at + 1] for own in things)
        fuller = [own for own in named if thing.covers(own) and own.is_capitalised >= thing.is_capitalised]
        return max([thing, *fuller], key=lambda own: (own.is_capitalised, len(own.marks)))

    def last_named(self, at: int, may_be_owned: bool = False) -> list[NamedThing]:
        """What "it" stands for: the nearest thing that is known, or else that has a capital."""
        near = self._sentences[max(at - _LOOK_BACK, 0) : at + 1]
        named = [
            thing
            for sentence in reversed(near)
            for thing in things_in(self._language, sentence.text)
            if is_concrete(self._language, thing)
            and (may_be_owned or not _is_owned(self._language, sentence.text, thing))
        ]
        has_capital = [own for own in named if own.is_capitalised and own.article == "indefinite"]
        known = [own for own in named if self._is_portable(own, False)]
        is_noted = bool(self._language["sheet"].search(self._sentences[at].told))
        is_offered = is_noted or self._language["optional"].search(self._sentences[at].told)
        lower = [own for own in named if is_offered and self._glossary.is_thing(own)]
        return [self._in_full(own, at) for own in (known or has_capital * is_noted or lower)[:1]]

    def _give(self, things: list[NamedThing], effects: SentenceEffects, is_optional: bool, price: int = 0) -> None:
        for thing in things:
            if any(thing.covers(own) or own.covers(thing) for own in self._given):
                continue
            self._given.append(thing)
            names = self._glossary.held_as(thing)
            effects.gains += names
            effects.things.append(thing.name)
            line = f"gain {_spelt(names)}"
            if price:
                line = f"may {quoted(f'Buy {thing.name}')} if {GOLD} >= {price}: {GOLD} -= {price}; {line}"
                effects.loses.append(GOLD)
            elif is_optional:
                line = f"may {quoted(f'Take {thing.name}')}: {line}"
            effects.lines.append(line)

    def _list(self, text: str, effects: SentenceEffects) -> None:
        for entry in re.sub(r"\([^()]*\)", "", text).split(";"):
            gold, meals = (amounts(self._language, unit, entry.strip()) for unit in (GOLD, MEALS))
            thing = thing_at(self._language, entry)
            if meals and not gold:
                effects.change(MEALS, meals[0][1])
            elif gold and not gold[0][0]:
                effects.change(GOLD, gold[0][1])
            elif thing and is_concrete(self._language, thing) and (";" in text or self._glossary.is_thing(thing)):
                self._give([thing], effects, True, gold[0][1] if gold else 0)


def _is_denied(language: Language, text: str, verb: int) -> bool:
    """Whether a "not" comes just before the verb."""
    return bool(language["not"].search(" ".join(text[:verb].rpartition(",")[2].split()[-3:])))


def _is_heros_deed(language: Language, text: str, verb: re.Match[str]) -> bool:
    """Not if the sentence opens with someone else, and has not come to "you"."""
    subject = thing_at(language, text)
    return not (subject and subject.article) or bool(language["you"].search(text, 0, verb.end()))


def _is_owned(language: Language, text: str, thing: NamedThing) -> bool:
    return bool(
        language["yours"].search(text, thing.start, thing.end) or language["from_you"].match(text, thing.end + 1)
    )


def _spelt(names: list[str]) -> str:
    return ", ".join(map(name_text, dict.fromkeys(names)))
