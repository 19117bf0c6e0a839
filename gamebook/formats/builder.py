"""The public builder of books. Its pieces are lines of the .book format, so one parser checks them all."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from gamebook.formats.book.reader import read_book
from gamebook.formats.book.spelling import target_text
from gamebook.formats.book.syntax import HEADING
from gamebook.formats.draft import refuse_twins
from gamebook.formats.text import tidy
from gamebook.model.book import Book
from gamebook.model.wording import quoted
from gamebook.support.errors import GamebookError, Problem

_Line = tuple[str, int]  # with the line of the user's file that it stands for, or 0


def _label(text: str) -> str:
    """Any words as quoted text, on one line."""
    return quoted(" ".join(text.split()))


def _prose(text: str) -> list[_Line]:
    return [(f"> {line}", 0) for line in text.splitlines()]


class SectionBuilder:
    """A section that `BookBuilder.section` has begun. Its statements, choices and ending can be given in any order.

    Each method returns the section, so calls chain. `line` is for a format's reader: errors and findings then point
    to that line of the user's file.

    >>> builder = BookBuilder()
    >>> _ = builder.section(1).do("gain rope").link(2, "Climb down", when="rope", then="lose rope")
    >>> _ = builder.section(2).stop("win")
    >>> builder.build().sections["1"].choices[0].label
    'Climb down'
    """

    def __init__(self, id: str | int, title: str = "", text: str = "", line: int = 0, file: str = "") -> None:
        self.id, self.title, self.text, self.line, self.file = str(id), title, text, line, file
        self.statements: list[_Line] = []
        self.choices: list[_Line] = []
        self.ending: _Line | None = None

    def do(self, statement: str, line: int = 0) -> Self:
        """Add a statement as a .book file has it: `gain rope`, `if gold > 3: win`."""
        self.statements.append((statement, line or self.line))
        return self

    def todo(self, note: str, line: int = 0) -> Self:
        """Note something that is not written down. Every answer about plays then carries a caveat."""
        return self.do(f"todo {_label(note)}", line)

    def link(self, target: str | int, label: str = "", *, when: str = "", then: str = "", line: int = 0) -> Self:
        """Add a choice. `when` is a condition, or "otherwise"; `then` is its effects: `gold -= 3; gain rope`."""
        guard = when if when in ("", "otherwise") else f"if {when}"
        words = filter(None, ["->", target_text(str(target)), label and _label(label), guard])
        self.choices.append((" ".join(words) + (then and f": {then}"), line or self.line))
        return self

    def stop(self, outcome: str, label: str = "", line: int = 0) -> Self:
        """End the play here, after the statements. `outcome` is "win", "death" or "end"."""
        self.ending = f"{outcome} {_label(label) if label else ''}", line or self.line
        return self

    def _lines(self) -> Iterator[_Line]:
        yield from _prose(self.text)
        yield from self.statements
        yield from [self.ending] if self.ending else ()
        yield from self.choices


class BookBuilder:
    """Builds a book in code. Statements and conditions are written as in a .book file; ids and labels are any text.

    The start is `start`, or else section 1, or else the first. `file` names the book in errors.

    >>> import gamebook
    >>> builder = BookBuilder("The toll").header("counter gold = 1d6")
    >>> _ = builder.section(1).link("bridge", when="gold >= 3").link("river", when="otherwise")
    >>> _ = builder.section("bridge").stop("win")
    >>> _ = builder.section("river").stop("death")
    >>> gamebook.odds(builder.build(), exact=True).win
    Fraction(2, 3)
    """

    def __init__(
        self,
        title: str = "",
        author: str = "",
        text: str = "",
        *,
        start: str | int | None = None,
        file: str = "<built>",
    ) -> None:
        self.file, self.title, self.author, self.text, self.start = file, title, author, text, start
        self.sections: list[SectionBuilder] = []
        self._header: list[_Line] = []

    def header(self, text: str, line: int = 0) -> Self:
        """Add a header line as a .book file has it: `rules lone-wolf`, `counter gold = 3`."""
        self._header.append((text, line))
        return self

    def section(self, id: str | int, title: str = "", text: str = "", line: int = 0, file: str = "") -> SectionBuilder:
        """Begin a section. `text` is its prose, and `file` is for a book that is spread over several."""
        self.sections.append(SectionBuilder(id, title, text, line, file))
        return self.sections[-1]

    def build(self) -> Book:
        """The book so far. Raises GamebookError with every faulty statement, and the section that it is in."""
        refuse_twins(((own.id, own.file, own.line) for own in self.sections), self.file)
        lines = list(self._lines())

        def placed(problem: Problem) -> Problem:
            if not 0 < problem.line <= len(lines):
                return problem
            _, origin, section = lines[problem.line - 1]
            where = "" if origin else f"in section {section.id}: " if section else "in the header: "
            file = (section and section.file) or problem.file
            return replace(problem, message=where + problem.message, file=file, line=origin, column=0)

        try:
            book = read_book("\n".join(text for text, _, _ in lines), self.file, lambda line: lines[line - 1][1])
        except GamebookError as error:
            raise type(error)(*map(placed, error.problems)) from None
        pairs = zip(book.sections.values(), self.sections, strict=True)
        return replace(book, sections={section.id: replace(section, file=own.file) for section, own in pairs})

    def _lines(self) -> Iterator[tuple[str, int, SectionBuilder | None]]:
        named = {"title": self.title, "author": self.author}
        header = [(f"{key} {_label(value)}", 0) for key, value in named.items() if value]
        header += [(f"start {target_text(str(self.start))}", 0)] if self.start is not None else []
        for section in (None, *self.sections):
            if section:
                if "\n" in tidy(section.id):
                    raise self._fault(section, f"the section id {section.id!r} holds a line end")
                title = _label(section.title) if section.title else ""
                yield f"section {target_text(section.id)} {title}", section.line, section
            for piece, origin in section._lines() if section else (*header, *_prose(self.text), *self._header):
                for text in tidy(piece).split("\n"):
                    if HEADING.match(text):
                        raise self._fault(section, f"a statement cannot begin a section: {text}", "call section()")
                    yield text, origin, section

    def _fault(self, section: SectionBuilder | None, message: str, fix: str = "") -> GamebookError:
        file, line = (section.file, section.line) if section else ("", 0)
        return GamebookError(Problem(message, file or self.file, line, fix=fix))
