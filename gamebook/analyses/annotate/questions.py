"""What is open in a book, as questions for a person, and the overlay lines that their answers make."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gamebook.formats.guesses import is_answered
from gamebook.formats.guesses.guess import Guess, Slot
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts, find_section, flag_uses
from gamebook.model.names import fold
from gamebook.model.readings import Doubt
from gamebook.model.wording import id_text, listed, name_text, quoted
from gamebook.support.errors import GamebookError

_CONDITION = re.compile(r"if\s+((?:\"[^\"]*\"|[^\":])+)", re.IGNORECASE)
_BAR = re.compile(r"\|(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)")


@dataclass(frozen=True)
class OpenQuestion:
    """One with a `line` asks in which sections that line belongs. `hint` helps to find them."""

    guess: Guess
    line: str = ""
    hint: str = ""

    @property
    def key(self) -> tuple[str | None, str]:
        return self.guess.section, self.guess.sentence

    def accepted(self) -> str:
        return self.guess.block([*self.guess.lines, *self.guess.settles])

    def dismissed(self) -> str:
        """The sentence is no rule: its todos are done, and its links are open to all."""
        if self.guess.sentence.startswith(s.GUESSED):
            raise GamebookError("this guess has been drafted into the overlay: change or delete its lines there")
        return self.guess.block([*(slot.unconditional for slot in self.guess.slots), *self.guess.settles])

    def answered(self, book: Book, typed: str) -> str:
        """Lines are parted by |. A bare `if …` is the condition that the sentence asks about."""
        guess = self.guess
        if self.line:
            sections = [find_section(book, word) for word in typed.replace(",", " ").split()]
            return "".join(f"section {id_text(section)}\n  {self.line}\n" for section in sections)
        lines: list[str] = []
        for line in filter(None, map(str.strip, _BAR.split(typed))):
            condition = _CONDITION.fullmatch(line) if guess.slots else None
            lines += [slot.filled(condition[1]) for slot in guess.slots] if condition else [line]
        counters = [line for line in lines if guess.section and line.lower().startswith("counter ")]
        own = [line for line in lines if line not in counters]
        return "".join(f"{line}\n" for line in counters) + guess.block([*guess.settles, *own])


def of_doubt(doubt: Doubt) -> OpenQuestion:
    done = f"done {quoted(doubt.words)}"
    if doubt.is_guess:
        return OpenQuestion(Guess(doubt.section, doubt.words, (done,)))
    guess = Guess(doubt.section, doubt.words, ("death",) * (doubt.words == s.UNEXPLAINED_ENDING))
    return OpenQuestion(replace(guess, settles=(done,)) if doubt.is_todo else replace(guess, slots=(Slot(done),)))


def that_matter(book: Book, found: Sequence[Guess]) -> list[Guess]:
    """Without those that only give or take what nothing asks for."""
    nodes = (node for _, part in all_parts(book) for expr in s.expressions_of(part) for node in e.walk(expr))
    read = {node.name for node in nodes if isinstance(node, e.Flag | e.Count)}
    read |= {counter.name for counter in book.counters if counter.fatal}
    asked = set(map(fold, read.union(*(guess.asks for guess in found))))

    def matters(guess: Guess) -> bool:
        return bool(guess.slots or guess.settles or asked & set(map(fold, guess.gains + guess.loses)))

    kept = [guess for guess in found if matters(guess)]
    used = {name for guess in kept for name in guess.gains + guess.loses}
    return [guess for guess in found if guess in kept or (guess.section is None and used & set(guess.gains))]


def missing(book: Book) -> Iterator[OpenQuestion]:
    """The win, and the gain of each flag that is asked for, where the book has none."""
    if not any(isinstance(part, s.Ending) and part.outcome == "win" for _, part in all_parts(book)):
        ends = [key for key, own in book.sections.items() if own.ending and own.ending.outcome == "end"]
        yield OpenQuestion(
            Guess(None, "Which section wins?"), "win", f"it ends at {listed(ends, most=20)}" * bool(ends)
        )
    gained, tested = flag_uses(book)
    for flag in [flag for flag in tested if flag not in gained]:
        guess, word = Guess(None, f"Where does the hero get {flag}?"), max(fold(flag).split() or [""], key=len)
        asking = {section for section, _ in tested[flag]}
        naming = [key for key, own in book.sections.items() if word in fold(own.text) and key not in asking]
        if not is_answered(book, guess):
            hint = f"“{word}” is in {listed(naming, most=20)}" * bool(naming)
            yield OpenQuestion(guess, f"gain {name_text(flag)}", hint)
