"""Guesses at what a book's prose means for its rules. Each is some lines of an overlay, and none is applied unasked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gamebook.formats.guesses.conditions import asked_things
from gamebook.formats.guesses.counts import GOLD, MEALS, amounts
from gamebook.formats.guesses.guess import Guess
from gamebook.formats.guesses.language import Language, language_of
from gamebook.formats.guesses.prose import sentences_of
from gamebook.formats.guesses.sections import SectionGuesser
from gamebook.formats.guesses.things import Glossary, things_from
from gamebook.formats.overlays import with_lines
from gamebook.model import statements as s
from gamebook.model.book import Book, flag_uses, flags_of
from gamebook.model.names import fold
from gamebook.model.wording import counted, listed, name_text
from gamebook.rules.registry import stat_names

ORIGIN = "<guesses>"


def guesses(book: Book) -> list[Guess]:
    """Those that no overlay has answered, in the order of the book. One with no lines is a question of yes or no."""
    language = language_of(" ".join(section.text for section in book.sections.values()))
    if language is None or any(file.lower().endswith(".xml") for file in book.overlays):  # mechanics say it all
        return []
    prose = {key: sentences_of(language, own.text, book.sections) for key, own in book.sections.items()}
    asking = (one.text for own in prose.values() for one in own if one.targets or one.text.endswith("?"))
    asked = [thing for text in asking for thing in asked_things(language, text)]
    glossary, scores = Glossary(language, flags_of(book), asked), list(stat_names(book))
    found = [
        guess
        for key, section in book.sections.items()
        for guess in SectionGuesser(language, glossary, scores, section, prose[key]).guesses()
    ]
    found = _without_clashes(book, [guess for guess in _given_once(found) if not is_answered(book, guess)])
    return [*_counters(book, language, found), *_equipment(book, language, glossary), *found]


def is_answered(book: Book, guess: Guess) -> bool:
    """Whether an overlay has dealt with its sentence, or with all of its section."""
    quotes = (words for section, words in book.answered if section == guess.section)
    return any(fold(words) in fold(guess.sentence) or words == guess.quote for words in quotes)


def applicable(book: Book, found: Iterable[Guess], held: Iterable[str] = ()) -> list[Guess]:
    """Those with lines, but for a condition on a thing that nothing gives: the gain has probably been missed."""
    found = [guess for guess in found if guess.lines]
    given = {*flag_uses(book)[0], *(name for guess in found for name in guess.gains), GOLD, MEALS, *held}
    return [guess for guess in found if set(map(fold, guess.asks)) <= set(map(fold, given))]


def with_guesses(book: Book, found: Iterable[Guess]) -> Book:
    """The book with these laid over it, each marked by a todo."""
    return replace(with_lines(book, "".join(guess.marked() for guess in found), ORIGIN), stale=book.stale)


def guessed(book: Book, held: Iterable[str] = ()) -> Book:
    """The book with its guesses applied, and notes that say so. The hero will be given the flags in `held`."""
    every = [guess for guess in guesses(book) if guess.lines]
    found = applicable(book, every, held)
    notes = [f"applied {counted(len(found), 'guess', 'guesses')} from the prose, each marked todo"]
    if places := [str(guess.section) for guess in every if guess not in found]:
        notes.append(f"left out the conditions guessed at {listed(places)}, since nothing gives what they ask for")
    if not every:
        notes = ["there is nothing to guess: guesses are made from English prose that no overlay has dealt with"]
    return replace(with_guesses(book, found), notes=(*book.notes, *notes))


def _given_once(found: list[Guess]) -> Iterator[Guess]:
    """ "To take the gem, turn to 5" gives nothing itself if section 5 gives something."""
    given = {guess.section for guess in found if guess.gains}
    for guess in found:
        if guess.loses or guess.link not in given:
            yield guess


def _names(guess: Guess) -> set[str]:
    return set(map(fold, (*guess.gains, *guess.loses, *guess.asks)))


def _without_clashes(book: Book, found: list[Guess]) -> list[Guess]:
    """A guess cannot use as a flag what the book has declared, nor as a counter what it has as a flag."""
    counters = {fold(counter.name) for counter in book.counters}
    ours = {GOLD, MEALS, *map(fold, stat_names(book))}
    taken = {*map(fold, [*book.params, *book.defines, *(group.name for group in book.groups)]), *(counters - ours)}
    taken |= {GOLD, MEALS} & set(map(fold, flags_of(book)))
    return [guess for guess in found if not _names(guess) & taken]


def _counters(book: Book, language: Language, found: list[Guess]) -> Iterator[Guess]:
    """Gold and meals start at what the introduction says, or else at none."""
    used = set().union(*map(_names, found)) - {fold(counter.name) for counter in book.counters}
    for unit in sorted(used & {GOLD, MEALS}):
        sentences = (own.text for own in sentences_of(language, book.text) if language["starting"].search(own.text))
        said = ((text, number) for text in sentences for _, number in amounts(language, unit, text))
        sentence, number = next(said, (f"With how much does the hero start? The introduction gives no {unit}.", 0))
        yield Guess(None, sentence, (f"counter {unit} = {number}",), gains=(unit,))


def _equipment(book: Book, language: Language, glossary: Glossary) -> Iterator[Guess]:
    held = {fold(flag) for part in book.setup for flag in s.gained_by(part)}
    for sentence in sentences_of(language, book.text):
        verb = language["starting"].match(sentence.told)
        things = things_from(language, sentence.told, verb.end()) if verb else []
        names = [name for thing in things if glossary.is_thing(thing) for name in glossary.held_as(thing)]
        if names := [name for name in dict.fromkeys(names) if fold(name) not in held]:
            guess = Guess(None, sentence.text, (f"gain {', '.join(map(name_text, names))}",), tuple(names))
            yield from _without_clashes(book, [guess] * (not is_answered(book, guess)))
