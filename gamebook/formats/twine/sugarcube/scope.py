"""Where a piece of markup stands, and what the reader of a story keeps of the whole."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gamebook.formats.script.tree import Line, Lines, Offer, Placed, When
from gamebook.formats.script.values import Value
from gamebook.formats.twine.javascript.context import CodeContext, place_in
from gamebook.formats.twine.javascript.tokens import CodeTokens, unquoted
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.sugarcube.markup import MacroUse, Markup, nested, pieces

CONTAINERS = {
    *("if", "switch", "for", "capture", "nobr", "silent", "silently", "widget", "type", "do", "done", "timed"),
    *("repeat", "link", "button", "click", "linkappend", "linkprepend", "linkreplace", "append", "prepend", "replace"),
    *("cycle", "listbox", "createaudiogroup", "createplaylist"),
}
IS_MARKUP = re.compile(r"\[\[|<<[A-Za-z=]|data-passage")
_REMOVED = re.compile(r"""<<(?:replace|remove)\s+["']?([^"'>]{1,200})""")


@dataclass(frozen=True)
class WidgetScope:
    """Links that are `is_silent` are never shown. `standing` must all hold for a link here to be on the page.

    `tail` gathers the lines that run once the passage, or the click, is done. `within` are the widgets and passages
    being inlined, `contents` is the body given to a widget, and `stop` is the flag that ends a loop or a timer.
    Printed markup has no offsets of its own, and is all `printed_at` one.
    """

    passage: TwinePassage
    tail: list[Line]
    words: list[str]
    bound: Mapping[str, Value] = field(default_factory=dict)
    is_silent: bool = False
    must_inline: bool = False
    standing: tuple[Value, ...] = ()
    within: tuple[str, ...] = ()
    contents: tuple[list[Markup], WidgetScope] | None = None
    stop: str = ""
    depth: int = 0
    printed_at: int | None = None

    def place(self, at: int) -> Placed:
        return place_in(self.passage, at if self.printed_at is None else self.printed_at)


class StoryIndex:
    """`removable` are the selectors of the elements that a macro empties. `stored` is the markup put in variables."""

    def __init__(self, passages: Sequence[TwinePassage], written: Sequence[TwinePassage], version: str) -> None:
        self.is_before_2_37 = () < tuple(map(int, re.findall(r"\d{1,9}", version))) < (2, 37)
        self.context = CodeContext(passages, has_is_not=self.is_before_2_37)
        self.passages = {passage.name: passage for passage in written}
        self.text = "\n".join(passage.text for passage in written)
        self.script_text = "\n".join(passage.text for passage in passages if passage.name not in self.passages)
        self.containers = CONTAINERS | set(re.findall(r"<</([\w-]+)>>", self.text)) - {"script", "else", "set"}
        self.markup = {name: nested(passage.text, self.containers) for name, passage in self.passages.items()}
        self.removable = {part.strip() for found in _REMOVED.findall(self.text) for part in found.split(",")}
        self.numbers = set(re.findall(r"([$_][\w.]++) *+(?:n?eq|[=!]=|[gl]te?|[<>]=?) *+-?\d", self.text))
        self.widgets: dict[str, tuple[MacroUse, TwinePassage]] = {}
        self.stored: dict[str, dict[str, None]] = {}
        for name, passage in self.passages.items():
            for use in macro_uses(self.markup[name]):
                if use.name == "widget" and (given := pieces(use.code, "arguments")):
                    self.widgets[unquoted(given[0].text) or given[0].text] = use, passage
                elif use.name in ("set", "run") and IS_MARKUP.search(use.code):
                    self._note_stored(CodeTokens(use.code))

    def _note_stored(self, tokens: CodeTokens) -> None:
        name = ""
        for index, token in enumerate(tokens.texts):
            if token[0] in "$_" and tokens.openers[index] < 0 and tokens[index - 1] in ("", ",", ";"):
                name = token
            elif name and (text := unquoted(token)) and IS_MARKUP.search(text):
                self.stored.setdefault(name, {})[text] = None


def macro_uses(nodes: Sequence[Markup]) -> Iterator[MacroUse]:
    waiting = list(nodes)[::-1]
    while waiting:
        if isinstance(node := waiting.pop(), MacroUse):
            yield node
            waiting += [*node.body, *node.clauses][::-1]


def each_line(lines: Lines) -> Iterator[Line]:
    waiting = list(lines)
    while waiting:
        yield (line := waiting.pop())
        if isinstance(line, When | Offer):
            waiting += line.lines if isinstance(line, Offer) else line.then + line.otherwise
