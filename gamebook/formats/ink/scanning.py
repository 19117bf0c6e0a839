"""A position in an ink file, and the code that starts there."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from lark import Lark, UnexpectedInput

from gamebook.formats.ink.parts import InkCode, InkPart, Syntax, slip
from gamebook.formats.script.tree import Placed
from gamebook.support import limits
from gamebook.support.datafiles import GRAMMAR
from gamebook.support.errors import GamebookError, LimitError, Problem

# As in ink, even a string cannot hold the start of a comment.
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_CODE = re.compile(r'(?:[^"{}|:#\n\]]|\|\|)*')
# With no brackets around them, two bars after a divert part the arms of a sequence.
_DIVERTS = re.compile(r'(?:[^"{}|:#\n\]]|\|\|(?=[^(){}\n]{0,200}[()]))*')
_pattern = cache(re.compile)


@cache
def _parser() -> Lark:
    grammar = GRAMMAR.with_name("ink.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["heading", "declaration", "logic", "diverts", "expression"])


@lru_cache(maxsize=4096)
def _parsed(text: str, start: str) -> Syntax | None:
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput:
        return None


def _depth(tree: Syntax) -> int:
    level, depth = [tree], 0
    while level:
        level, depth = [own for node in level for own in node.children if isinstance(own, type(tree))], depth + 1
    return depth


class InkScanner:
    """`text` has no comments, and `position` is how much of it has been read."""

    def __init__(self, text: str, file: str) -> None:
        self.text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text) + "\n"
        self.file, self.position = file, 0
        self._starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        self._strings: dict[int, tuple[list[InkPart], int] | None] = {}
        self._depth = 0

    @property
    def here(self) -> Placed:
        line = bisect_right(self._starts, min(self.position, len(self.text) - 1))
        return Placed(file=self.file, line=line, column=self.position - self._starts[line - 1] + 1)

    def sees(self, pattern: str) -> re.Match[str] | None:
        return _pattern(pattern).match(self.text, self.position)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := self.sees(pattern):
            self.position = found.end()
        return found

    def expect(self, pattern: str, wanted: str) -> None:
        if not self.take(pattern):
            found = self.text[self.position : self.position + 30].partition("\n")[0].strip()
            raise slip(self.here, f"expected {wanted}, but found {f'“{found}”' if found else 'the end of the line'}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        try:
            if self._depth > limits.INK_NESTING:
                raise too_deep(self.here)
            yield
        finally:
            self._depth -= 1

    def code(self, start: str, wanted: str) -> InkCode:
        """The code that runs from here to the next thing that no code can hold."""
        if found := self.maybe_code(start):
            return found
        words = self.text[self.position : self.position + 60].partition("\n")[0].strip()
        raise slip(self.here, f"cannot read “{words}” as {wanted}" if words else f"expected {wanted}")

    def maybe_code(self, start: str, before: str = "") -> InkCode | None:
        """The same, or None if it does not parse or `before` does not follow it. That is taken too."""
        first, at, text = self.position, self.here, ""
        strings: list[list[InkPart]] = []
        while found := (_DIVERTS if start == "diverts" else _CODE).match(self.text, self.position):
            text, self.position = text + found[0], found.end()
            if start == "declaration" and (
                gap := self.take(r"\n\s*(?=,)" if text.rstrip()[-1] not in ",=" else r"\s+")
            ):
                text += gap[0]
            elif self.sees('"') and (string := self._string()) is not None:
                text += f'"{len(strings)}"'
                strings.append(string)
            else:
                break
        words = self.text[first : self.position].strip()
        if self.take(before) and (tree := _parsed(text, start)):
            if len(text) > limits.NESTING and _depth(tree) > limits.NESTING:
                raise too_deep(at, limits.NESTING)
            return InkCode(at, tree, strings, words)
        self.position = first
        return None

    def string_parts(self) -> list[InkPart]:
        """What stands between here and the closing quote."""
        raise NotImplementedError

    def _string(self) -> list[InkPart] | None:
        """Each is read only once, though what holds it may be tried both as code and as text."""
        if (first := self.position) not in self._strings:
            self._strings[first] = None
            self.position += 1
            try:
                parts = self.string_parts()
                self._strings[first] = (parts, self.position) if self.take('"') else None
            except LimitError:
                raise
            except GamebookError:
                pass
        parts_and_end = self._strings[first]
        self.position = parts_and_end[1] if parts_and_end else first
        return parts_and_end[0] if parts_and_end else None


def too_deep(at: Placed, limit: int = limits.INK_NESTING) -> LimitError:
    return LimitError(Problem(f"this is nested over {limit} deep, which is the limit", at.file, at.line))
