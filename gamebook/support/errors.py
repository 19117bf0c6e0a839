"""What the library raises, and how a fault is shown with its place."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_EXCERPT = 160


class PageNumber(int):
    """What stands for the line in a file that has pages and no lines."""


def line_name(line: int) -> str:
    return f"{'page' if isinstance(line, PageNumber) else 'line'} {line}"


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong: where, what, and the likely fix. A line or column of 0 is not known.

    >>> import gamebook
    >>> print(gamebook.Problem("a link needs two ends", "cave.pairs", line=2))
    cave.pairs:2: a link needs two ends
    """

    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    text: str = ""
    fix: str = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        if isinstance(self.line, PageNumber):
            place = f"{self.file}, {line_name(self.line)}"
        lines = [f"{place}: {self.message}" if place else self.message]
        if self.text:
            start = max(0, self.column - _EXCERPT // 2) if len(self.text) > _EXCERPT else 0
            excerpt = self.text[start : start + _EXCERPT]
            lines.append("  " + "".join(c if c.isprintable() else " " for c in excerpt))
            if self.column:
                lines.append("  " + " " * (self.column - 1 - start) + "^")
        if self.fix:
            lines.append(f"  {self.fix}")
        # A message may quote the book, whose words must not reach a terminal as control codes.
        return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))


class GamebookError(Exception):
    """A book, or a question about one, that cannot be answered. `problems` lists everything that is wrong.

    >>> import gamebook
    >>> try:
    ...     gamebook.load("treasure-trial")
    ... except gamebook.GamebookError as error:
    ...     print(error.problems[0].fix)
    did you mean treasure-trail?
    """

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class LimitError(GamebookError):
    """The question is too big to answer exactly. The message says what to do instead.

    >>> import gamebook
    >>> try:
    ...     gamebook.product_graph(gamebook.load("treasure-trail"), limit=2)
    ... except gamebook.LimitError:
    ...     print("too big")
    too big
    """


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is likeliest to be a misspelling of."""
    folded = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(word.casefold()[:100], folded, n=1, cutoff=0.65)
    return folded[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    match = nearest(word, known)
    return f"did you mean {match}?" if match else ""
