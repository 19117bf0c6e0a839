"""A book put together piece by piece. The pieces are lines of the .book format, so one parser checks them all."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self, TypeVar

from gamebook.formats.book.reader import read_book
from gamebook.formats.text import tidy
from gamebook.model import statements as s
from gamebook.model.book import Book, Section, all_parts
from gamebook.model.names import is_numeral, plain_id
from gamebook.model.wording import counted, quoted
from gamebook.support.errors import GamebookError, Problem

Part = TypeVar("Part", bound=s.Written)
_Line = tuple[str, int]  # with the line of the user's file that it stands for, or 0
_HEADING = re.compile(r"\s*section\b(?!\s*[-+*]?=)", re.IGNORECASE)


def label_text(text: str) -> str:
    """Any words as quoted text, on one line."""
    return quoted(" ".join(text.split()))


def target_text(section: str) -> str:
    """Quotes keep apart ids that differ only in case."""
    return section if is_numeral(section) and section == plain_id(section) else quoted(section)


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
        return self.do(f"todo {label_text(note)}", line)

    def link(self, target: str | int, label: str = "", *, when: str = "", then: str = "", line: int = 0) -> Self:
        """Add a choice. `when` is a condition, or "otherwise"; `then` is its effects: `gold -= 3; gain rope`."""
        guard = when if when in ("", "otherwise") else f"if {when}"
        words = filter(None, ["->", target_text(str(target)), label and label_text(label), guard])
        self.choices.append((" ".join(words) + (then and f": {then}"), line or self.line))
        return self

    def stop(self, outcome: str, label: str = "", line: int = 0) -> Self:
        """End the play here, after the statements. `outcome` is "win", "death" or "end"."""
        self.ending = f"{outcome} {label_text(label) if label else ''}", line or self.line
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
        self._refuse_twins()
        lines = list(self._lines())

        def placed(problem: Problem) -> Problem:
            if not 0 < problem.line <= len(lines):
                return problem
            _, origin, section = lines[problem.line - 1]
            where = "" if origin else f"in section {section.id}: " if section else "in the header: "
            file = (section and section.file) or problem.file
            return replace(problem, message=where + problem.message, file=file, line=origin, column=0)

        try:
            book = read_book("\n".join(text for text, _, _ in lines), self.file)
        except GamebookError as error:
            raise type(error)(*map(placed, error.problems)) from None
        book = traced(book, [0, *(origin for _, origin, _ in lines)])
        pairs = zip(book.sections.values(), self.sections, strict=True)
        return replace(book, sections={section.id: replace(section, file=own.file) for section, own in pairs})

    def _lines(self) -> Iterator[tuple[str, int, SectionBuilder | None]]:
        named = {"title": self.title, "author": self.author}
        header = [(f"{key} {label_text(value)}", 0) for key, value in named.items() if value]
        header += [(f"start {target_text(str(self.start))}", 0)] if self.start is not None else []
        for section in (None, *self.sections):
            if section:
                if "\n" in tidy(section.id):
                    raise self._fault(section, f"the section id {section.id!r} holds a line end")
                title = label_text(section.title) if section.title else ""
                yield f"section {target_text(section.id)} {title}", section.line, section
            for piece, origin in section._lines() if section else (*header, *_prose(self.text), *self._header):
                for text in tidy(piece).split("\n"):
                    if _HEADING.match(text):
                        raise self._fault(section, f"a statement cannot begin a section: {text}", "call section()")
                    yield text, origin, section

    def _refuse_twins(self) -> None:
        """The parser would name a line of the draft, which the user has never seen."""
        firsts: dict[str, SectionBuilder] = {}
        for section in self.sections:
            if (first := firsts.setdefault(tidy(section.id), section)) is not section:
                where = f", on line {first.line}" * bool(first.line) + f" in {first.file}" * bool(first.file)
                message = f"there is already a section {section.id}{where}"
                raise self._fault(section, message, "give one of them another id")

    def _fault(self, section: SectionBuilder | None, message: str, fix: str = "") -> GamebookError:
        file, line = (section.file, section.line) if section else ("", 0)
        return GamebookError(Problem(message, file or self.file, line, fix=fix))


def imported(draft: BookBuilder, kind: str, *notes: str) -> Book:
    """The book, noting how much was read as `kind`. `notes` say what else was read or left.

    A section with no way out and no ending is an `end`.
    """
    for section in draft.sections:
        if not section.choices and not section.ending:
            section.stop("end")
    book = draft.build()
    parts = [part for _, part in all_parts(book)]
    links, todos = (sum(isinstance(part, kind) for part in parts) for kind in (s.Choice, s.Todo))
    read = f"read as {kind}: {counted(len(book.sections), 'section')}, {counted(links, 'choice')}"
    left = [f"{counted(todos, 'place')} not understood, and marked todo; check --todos lists them"] if todos else []
    return replace(book, notes=(read, *left, *notes))


def traced(book: Book, origins: list[int]) -> Book:
    """The book with each line number swapped for its entry in `origins`."""
    header: dict[str, Any] = {
        name: tuple(_traced(part, origins) for part in getattr(book, name))
        for name in ("counters", "actions", "each", "setup")
    }
    return replace(book, sections={id: _traced(section, origins) for id, section in book.sections.items()}, **header)


def _prose(text: str) -> list[_Line]:
    return [(f"> {line}", 0) for line in text.splitlines()]


def _traced(part: Part, origins: list[int]) -> Part:
    """With the lines of the user's own file."""
    inner = ("statements", "choices") if isinstance(part, Section) else ("effects",) * isinstance(part, s.Guarded)
    changes: dict[str, Any] = {name: tuple(_traced(p, origins) for p in getattr(part, name)) for name in inner}
    return replace(part, line=origins[part.line], **changes)
