"""A screen of text and tables. A book's own words are always text: never markup, never a control code."""

from collections.abc import Iterable, Sequence
from typing import Self

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gamebook.analyses.common.result import Caveat

_WIDEST = 110


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means "the answer is no"


def styled(text: object, style: str = "") -> Text:
    return text if isinstance(text, Text) else Text(harmless(str(text)), style)


def harmless(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


class Page:
    """Each method adds to the page and returns it."""

    def __init__(self) -> None:
        self._parts: list[tuple[RenderableType, bool]] = []

    def heading(self, text: str, aside: str = "") -> Self:
        if self._parts:
            self.line("")
        return self.text(styled(text, "bold"), styled(f" ({aside})" if aside else "", "dim"))

    def text(self, *pieces: object, indent: int = 0) -> Self:
        """A paragraph, wrapped to the screen."""
        self._parts.append((Padding(Text.assemble(*map(styled, pieces)), (0, 0, 0, indent), expand=False), True))
        return self

    def line(self, *pieces: object) -> Self:
        """One line, however long, for other programs to pick up."""
        self._parts.append((Text.assemble(*map(styled, pieces)), False))
        return self

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> Self:
        """A heading that begins with > is over a column of numbers."""
        table = Table(box=None, pad_edge=False, header_style="dim", show_header=any(h.lstrip(">") for h in headings))
        for heading in headings:
            is_number = heading.startswith(">")
            table.add_column(styled(heading.lstrip(">")), justify="right" if is_number else "left", overflow="fold")
        for row in rows:
            table.add_row(*map(styled, row))
        self._parts.append((Padding(table, (0, 0, 0, indent), expand=False), True))
        return self

    def with_caveats(self, caveats: Sequence[Caveat]) -> Self:
        if caveats:
            self.heading("Not exact")
        for caveat in caveats:
            self.text(styled(f"{caveat.key}: ", "yellow"), caveat.why, indent=2)
        return self

    def show(self) -> None:
        console = _Console(highlight=False)
        console.width = min(console.width, _WIDEST) if console.is_terminal else _WIDEST
        with console.capture() as captured:
            for part, wraps in self._parts:
                console.print(part, soft_wrap=not wraps)
        console.file.write("".join(line.rstrip(" ") + "\n" for line in captured.get().splitlines()))
