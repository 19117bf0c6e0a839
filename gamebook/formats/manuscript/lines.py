"""What every kind of manuscript is turned into: lines of plain text, with their hyperlinks."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from gamebook.formats.text import tidy
from gamebook.model.wording import counted

BOLD = 9  # the level of a line in bold, which ranks below every heading style
_STRUCK = "struck-out text"


class Hyperlink(NamedTuple):
    start: int
    end: int
    anchor: str


@dataclass
class Aside:
    """Words that are no part of the running text."""

    text: str = ""
    kind: str = "a footnote"


@dataclass
class ManuscriptLine:
    """A blank one parts two paragraphs.

    `number` is its line in the user's file, or 0. `level` is that of its heading style, or 0. `anchors` name it for
    hyperlinks. `key` is set where the file itself says that a section of that id starts here.
    """

    text: str = ""
    number: int = 0
    level: int = 0
    page: int = 0
    key: str = ""
    anchors: list[str] = field(default_factory=list)
    links: list[Hyperlink] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    ending: str = ""
    file: str = ""  # of a heading, where each section has its own


@dataclass
class Manuscript:
    """`unread` are the anchors in what was left out, such as a table of contents."""

    lines: list[ManuscriptLine]
    title: str = ""
    author: str = ""
    notes: tuple[str, ...] = ()
    unread: Collection[str] = ()


class Typist:
    """Makes lines from runs of marked-up text."""

    def __init__(self) -> None:
        self.lines: list[ManuscriptLine] = []
        self.number = 0
        self.level = 0
        self.hidden = 0
        self._runs: list[tuple[str, str, bool]] = []
        self._anchors: list[str] = []
        self._asides: list[Aside] = []
        self.footnotes: defaultdict[str, Aside] = defaultdict(Aside)  # their words can come before or after the mark

    @property
    def mid_line(self) -> bool:
        return bool(self._runs)

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"left out hidden text in {counted(self.hidden, 'place')}",) * bool(self.hidden)

    def write(self, text: str, link: str = "", bold: bool = False) -> None:
        for index, run in enumerate(tidy(text).split("\n")):
            if index:
                self.end_line()
                self.number += bool(self.number)
            if run:
                self._runs.append((run, link, bold))

    def cite(self, footnote: str) -> None:
        self._asides.append(self.footnotes[footnote])

    def strike(self, text: str) -> None:
        if not self._asides or self._asides[-1].kind != _STRUCK:
            self._asides.append(Aside(kind=_STRUCK))
        self._asides[-1].text += text

    def hide(self, text: str) -> None:
        self.hidden += bool(text.strip())

    def anchor(self, name: str) -> None:
        """One that stands between lines belongs to the next."""
        self._anchors.append(name)

    def end_line(self) -> None:
        line = ManuscriptLine("".join(run for run, _, _ in self._runs), self.number, asides=self._asides)
        self._asides = []
        if line.text.strip():
            line.level = self.level or BOLD * all(bold for run, _, bold in self._runs if run.strip(" \t."))
            line.anchors, self._anchors = self._anchors, []
        end = 0
        for run, anchor, _ in self._runs:
            start, end = end, end + len(run)
            if line.links and line.links[-1][1:] == (start, anchor):
                start = line.links.pop().start
            if anchor:
                line.links.append(Hyperlink(start, end, anchor))
        self.lines.append(line)
        self._runs = []

    def end_paragraph(self) -> None:
        if self._runs or self._asides:
            self.end_line()
        if self.lines and self.lines[-1].text.strip():
            self.end_line()


def raised(text: str) -> str:
    """A superscript's figures must not join those of a section."""
    return re.sub(r"\A(?=[0-9])", "^", text)


def text_manuscript(text: str) -> Manuscript:
    """A form feed starts a page."""
    lines, page = [], 0
    for number, row in enumerate(text.split("\n"), 1):
        for index, part in enumerate(row.split("\f")):
            page += bool(index)
            lines.append(ManuscriptLine(part, number, page=page))
    heads = _running_heads(lines)
    if not heads:
        return Manuscript(lines)
    note = f"left out {counted(len(heads), 'running head')}, such as “{lines[min(heads)].text.strip()}”"
    return Manuscript([line for index, line in enumerate(lines) if index not in heads], notes=(note,))


def _running_heads(lines: list[ManuscriptLine]) -> set[int]:
    """The places of the words that are the first line, or the last, of most pages. A sentence is not one."""
    filled = [(line.page, index) for index, line in enumerate(lines) if line.text.strip()]
    heads: set[int] = set()
    for edges in (dict(filled), dict(reversed(filled))):
        alike = defaultdict(list)
        for index in edges.values():
            alike[" ".join(lines[index].text.split())].append(index)
        for words, places in alike.items():
            if len(places) > max(3, len(edges) / 2) and re.search(r"[^\W\d]", words) and not words.endswith("."):
                heads.update(places)
    return heads
