"""Runs a plug-in's format so that a slip in it is an error that names it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gamebook.formats.registry import FORMATS, Format
from gamebook.formats.source import Source
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.support.errors import GamebookError, Problem
from gamebook.support.registry import OURS, cause


def plugged_in() -> list[Format]:
    """The formats that are not ours. Whatever goes wrong in one is an error that names it."""
    return [_guarded(row) for name, row in FORMATS.all().items() if FORMATS.origins[name] != OURS]


def _guarded(row: Format) -> Format:
    def guard(work: Callable[[Any], Any] | None, is_sound: Callable[[Any], bool], wanted: str) -> Any:
        def run(given: Source | Book) -> Any:
            assert work
            whose = f"the format {row.name}, from {FORMATS.origins[row.name]},"
            try:
                made = work(given)
            except GamebookError:
                raise
            except Exception as error:
                raise GamebookError(Problem(f"{whose} fails on this: {cause(error)}", given.file)) from error
            if not is_sound(made):
                raise GamebookError(Problem(f"{whose} must return {wanted}", given.file))
            return made

        return work and run

    def read(source: Source) -> Book:
        book: Book = guard(row.read, lambda made: isinstance(made, Book), "a Book")(source)
        return replace(book, file=source.file)  # so that no command writes over it

    def recognises(source: Source) -> bool:
        """It is shown files of other formats, which its failure must not keep from being read."""
        try:
            return bool(row.recognises and row.recognises(source))
        except Exception:
            return False

    write = guard(row.write, _is_writing, "the text and a list of caveats")
    return replace(row, read=row.read and read, write=write, recognises=recognises)


def _is_writing(made: object) -> bool:
    match made:
        case (str(), list(caveats)):
            return all(isinstance(caveat, Caveat) for caveat in caveats)
    return False
