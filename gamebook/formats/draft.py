"""A book put together piece by piece. The pieces are lines of the .book format, so one parser checks them all."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from gamebook.errors import GamebookError, Problem
from gamebook.formats.book.reader import read_book
from gamebook.formats.text import tidy
from gamebook.model import statements as s
from gamebook.model.book import Book, Section, all_parts
from gamebook.model.names import is_numeral, plain_id
from gamebook.model.wording import counted, quoted

Part = TypeVar("Part", bound=s.Written)
_Line = tuple[str, int]  # with the line of the user's file that it stands for, or 0


def label_text(text: str) -> str:
    """Any words as quoted text, on one line."""
    return quoted(" ".join(text.split()))


def target_text(section: str) -> str:
    """Quotes keep apart ids that differ only in case."""
    return section if is_numeral(section) and section == plain_id(section) else quoted(section)


@dataclass
class DraftSection:
    """Its statements, choices and ending can be given in any order."""

    id: str
    title: str = ""
    text: str = ""
    line: int = 0
    file: str = ""
    statements: list[_Line] = field(default_factory=list)
    choices: list[_Line] = field(default_factory=list)
    ending: _Line | None = None

    def do(self, statement: str, line: int = 0) -> None:
        """A statement as a .book file has it: `gain rope`."""
        self.statements.append((statement, line or self.line))

    def todo(self, note: str, line: int = 0) -> None:
        self.do(f"todo {label_text(note)}", line)

    def link(self, target: str, label: str = "", rest: str = "", line: int = 0) -> None:
        """`rest` is what may follow the label: `if rope: lose rope`, `otherwise`."""
        self.choices.append(
            (f"-> {target_text(target)} {label_text(label) if label else ''} {rest}", line or self.line)
        )

    def stop(self, outcome: str, label: str = "", line: int = 0) -> None:
        """`outcome` is "win", "death" or "end"."""
        self.ending = f"{outcome} {label_text(label) if label else ''}", line or self.line

    def lines(self) -> Iterator[_Line]:
        yield f"section {target_text(self.id)} {label_text(self.title) if self.title else ''}", self.line
        yield from _prose(self.text)
        yield from self.statements
        yield from [self.ending] if self.ending else ()
        yield from self.choices


class Draft:
    def __init__(self, file: str, title: str = "", author: str = "", text: str = "") -> None:
        self.file, self.title, self.author, self.text = file, title, author, text
        self.start: str | None = None
        self.sections: list[DraftSection] = []
        self._header: list[_Line] = []

    def header(self, text: str, line: int = 0) -> None:
        """A header line as a .book file has it: `rules lone-wolf`."""
        self._header.append((text, line))

    def section(self, id: str, title: str = "", text: str = "", line: int = 0, file: str = "") -> DraftSection:
        """`file` is for a book that is spread over several."""
        self.sections.append(DraftSection(id, title, text, line, file))
        return self.sections[-1]

    def imported(self, kind: str, *notes: str) -> Book:
        """The book, noting how much was read as `kind`. `notes` say what else was read or left.

        A section with no way out and no ending is an `end`.
        """
        for section in self.sections:
            if not section.choices and not section.ending:
                section.stop("end")
        book = self.book()
        parts = [part for _, part in all_parts(book)]
        links, todos = (sum(isinstance(part, kind) for part in parts) for kind in (s.Choice, s.Todo))
        read = f"read as {kind}: {counted(len(book.sections), 'section')}, {counted(links, 'choice')}"
        left = [f"{counted(todos, 'place')} not understood, and marked todo; check --todos lists them"] if todos else []
        return replace(book, notes=(read, *left, *notes))

    def book(self) -> Book:
        self._refuse_twins()
        named = {"title": self.title, "author": self.author}
        lines = [(f"{key} {label_text(value)}", 0) for key, value in named.items() if value]
        lines += [(f"start {target_text(self.start)}", 0)] if self.start is not None else []
        lines += [*_prose(self.text), *self._header]
        places: list[DraftSection] = []
        for section in self.sections:
            own_lines = list(section.lines())
            lines += own_lines
            places += [section] * len(own_lines)
        origins = [0, *(origin for _, origin in lines)]
        try:
            book = traced(read_book("\n".join(text for text, _ in lines), self.file), origins)
        except GamebookError as error:
            files = [""] * (len(origins) - len(places)) + [section.file for section in places]
            raise type(error)(
                *[replace(p, file=files[p.line] or p.file, line=origins[p.line], column=0) for p in error.problems]
            ) from None
        pairs = zip(book.sections.values(), self.sections, strict=True)
        return replace(book, sections={section.id: replace(section, file=own.file) for section, own in pairs})

    def _refuse_twins(self) -> None:
        """The parser would name a line of the draft, which the user has never seen."""
        firsts: dict[str, DraftSection] = {}
        for section in self.sections:
            if (first := firsts.setdefault(tidy(section.id), section)) is not section:
                where = f", on line {first.line}" * bool(first.line) + f" in {first.file}" * bool(first.file)
                message, fix = f"there is already a section {section.id}{where}", "give one of them another id"
                raise GamebookError(Problem(message, section.file or self.file, section.line, fix=fix))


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
