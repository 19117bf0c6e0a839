"""An ink story and the files that it includes, and the book that they make."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from gamebook.formats.ink import parts as p
from gamebook.formats.ink.lowering import lowered
from gamebook.formats.ink.names import InkNames
from gamebook.formats.ink.parsing import InkParser
from gamebook.formats.ink.scanning import too_deep
from gamebook.formats.script.flow.flattening import flattened_flow
from gamebook.formats.script.tree import Placed
from gamebook.formats.signs import is_compiled_ink
from gamebook.formats.source import Source, folder_sources
from gamebook.model.book import Book
from gamebook.support import limits
from gamebook.support.errors import GamebookError, LimitError, Problem, did_you_mean


def read(source: Source) -> Book:
    if is_compiled_ink(source):
        refuse_compiled(source)
    try:
        files = _InkFiles(source)
        top = files.top_of(source, "")
        book = flattened_flow(lowered(InkNames(top, files.flows, files.declarations)), source.file, "ink")
    except GamebookError as error:
        raise type(error)(*(replace(own, file=own.file or source.file) for own in error.problems)) from None
    return replace(book, includes=tuple(files.includes), notes=(*book.notes, *files.notes))


def refuse_compiled(source: Source) -> NoReturn:
    raise source.error(
        "this is compiled ink, which has no lines to report", fix="name the .ink file that it was made from"
    )


class _InkFiles:
    """`flows` has the knots and stitches of each file. A part of the main file has "" as its file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.flows: list[list[p.InkFlow]] = []
        self.declarations: list[p.InkCode] = []
        self.notes: list[str] = []
        self.includes: list[str] = []
        self._read = {os.path.realpath(source.file)}
        self._bytes, self._depth = len(source.data), 0

    def top_of(self, source: Source, file: str) -> p.InkFlow:
        parser = InkParser(source.text, file, self._included)
        self.flows.append(flows := [])
        top, *rest = parser.flows()
        flows += rest
        self.declarations += parser.declarations
        self.notes += [f"{file} is {note}" for note in source.notes if file]
        return top

    def _included(self, name: str, at: Placed) -> list[p.InkPart]:
        """As in ink, every path is from the folder of the main file."""
        path = Path(self.source.file).parent / name.replace("\\", "/")
        if not os.path.isfile(path):
            beside = sorted(own.name for own in Path(self.source.file).parent.glob("*.ink"))
            raise p.slip(at, f"there is no file {path} to include", did_you_mean(name, beside))
        if (real := os.path.realpath(path)) in self._read:
            raise p.slip(at, f"{name} is part of the story already", "include each file once")
        self._read.add(real)
        self.includes.append(str(path))
        self._bytes, self._depth = self._bytes + os.path.getsize(path), self._depth + 1
        if self._bytes > limits.FILE_BYTES:
            raise LimitError(Problem(f"the story is over {limits.FILE_BYTES // 10**6} MB, the limit", at.file, at.line))
        if self._depth > limits.INK_NESTING:
            raise too_deep(at)
        [source] = folder_sources(self.source, [path])
        parts = self.top_of(source, str(path)).parts
        self._depth -= 1
        return parts
