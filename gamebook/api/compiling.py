"""The first step of every public function."""

from dataclasses import replace
from typing import Unpack

from gamebook.engine.compiled import CompiledBook
from gamebook.model.book import Book, find_section
from gamebook.model.hero import with_hero
from gamebook.model.settings import Settings, find_sections, with_values, with_wins


def compile_book(book: Book, **settings: Unpack[Settings]) -> CompiledBook:
    """The book with the settings applied, ready for any analysis. Nothing below api/ takes settings."""
    if not isinstance(book, Book):
        raise TypeError(f"expected a Book, not {type(book).__name__}: call gamebook.load or gamebook.parse first")
    if unknown := settings.keys() - Settings.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    have = settings.get("have") or ()
    have = [have] if isinstance(have, str) else list(have)
    if settings.get("guess"):
        from gamebook.formats.guesses import guessed

        book = guessed(book, have)
    book = with_values(book, settings.get("set") or {})
    if (start := settings.get("start")) is not None:
        book = replace(book, start=find_section(book, start))
    if wins := find_sections(book, settings.get("win")):
        book = with_wins(book, wins)
    return CompiledBook(with_hero(book, have, settings.get("lack") or ()))
