"""The state of translating one passage."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypedDict

from gamebook.formats.script.tree import Ask, Line, Lines, Malformed, Offer, Placed, Put, Show, When
from gamebook.formats.script.values import Constant, Value, Variable
from gamebook.formats.script.walking import lines_within
from gamebook.formats.twine.harlowe.expressions import FALSE, TRUE, HarloweExpressions, joined, typed
from gamebook.formats.twine.harlowe.page import HarlowePage
from gamebook.formats.twine.harlowe.syntax import CodeTerm, Hook, MarkupNode
from gamebook.formats.twine.harlowe.unread import Touches
from gamebook.formats.twine.javascript.tokens import shortened
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.prose import plain_prose

_STYLE = re.compile(
    r"\*+|''|(?<!:)//|~~|\^\^|^ *#{1,6}|^ *(?:=+><=+|==+>|<=+>?|-{3,}|=+\|+=*|\|+=+\|?) *$", re.MULTILINE
)


class LinePlace(TypedDict):
    file: str
    line: int


def plain(markup: str) -> str:
    """Without its styles and HTML."""
    return plain_prose(_STYLE.sub("", markup))


def is_only_prose(lines: Sequence[Line]) -> bool:
    return all(isinstance(line, Show | Malformed | When) for line in lines_within(lines))


@dataclass
class HarloweTranslation:
    """`read` gives the lines of some markup. `standing` is what must hold for an offer made here to be on the page.

    `running` is the markup that is being read from somewhere else, and `timer` the (live:) hook that a (stop:) ends.
    """

    passage: TwinePassage
    page: HarlowePage
    touches: Touches
    refuses_javascript: bool
    read: Callable[["HarloweTranslation", Sequence[MarkupNode]], Lines]
    at: int = 0
    depth: int = 0
    is_printing: bool = False
    standing: list[Value] = field(default_factory=list)
    running: list[object] = field(default_factory=list)
    timer: Hook | None = None
    questions: list[Line] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.survey = self.page.survey
        here = None if self.passage.name in self.survey.shared else self.passage.name
        self.expressions = HarloweExpressions(self.survey, here, self.keep)

    @property
    def place(self) -> LinePlace:
        return {"file": self.passage.file, "line": self.passage.line_at(self.at)}

    def lines(self, nodes: Sequence[MarkupNode], standing: Sequence[Value] | None = None) -> Lines:
        with self.changed(at=self.at, questions=[], standing=self.standing if standing is None else list(standing)):
            return self.read(self, nodes)

    def elsewhere(self, key: object, nodes: Sequence[MarkupNode]) -> Lines | None:
        """The lines of markup that is written somewhere else; None if it runs within itself, or there is too much."""
        if key in self.running or not self.page.may_copy(len(self.running), nodes):
            return None
        with self.changed(running=[*self.running, key]):
            return self.lines(nodes)

    @contextmanager
    def changed(self, **values: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        yield
        vars(self).update(before)

    def value(self, term: CodeTerm, it: CodeTerm | None = None) -> Value:
        return self.expressions.value(term, it)

    def label(self, term: CodeTerm | None, otherwise: str = "") -> str:
        if term is None:
            return otherwise
        term = self.expressions.bound.get(term.text, term) if term.kind == "variable" else term
        return plain(term.text) if term.kind == "string" else shortened(term.source)

    def offer(self, label: str, lines: Sequence[Line], repeats: bool = False, *conditions: Value) -> Offer:
        holds = joined("and", [*self.standing, *conditions])
        return Offer(label, tuple(lines), repeats, None if holds == TRUE else holds, **self.place)

    def put(self, variable: Variable, value: Value | bool) -> Put:
        return Put(variable.name, Constant(value) if isinstance(value, bool) else value, **self.place)

    def when(self, condition: Value, lines: Sequence[Line], words: str = "") -> Lines:
        return tuple(lines) if condition == TRUE else (When(condition, tuple(lines), (), words, **self.place),)

    def unread(self, words: str, *parts: MarkupNode | CodeTerm) -> Lines:
        touched = self.touches.of(*parts)
        return (touched.line(shortened(words), Placed(**self.place)),) if touched else ()

    def side_effects(self, term: CodeTerm) -> Lines:
        """Those of the custom macros that working it out calls."""
        calls = [part for part in term.walk() if part.kind == "call" and part.text.startswith(("$", "_"))]
        return self.unread(calls[0].source, *calls) if calls else ()

    def malformed(self, message: str) -> Lines:
        return () if self.is_printing else (Malformed(message, **self.place),)

    def keep(self, call: CodeTerm, value: Value | None) -> Value:
        """A variable that holds the value, or else the player's answer, from before the present macro runs."""
        answer = self.page.fact(call, "picked")
        options = (TRUE, FALSE) if call.text == "confirm" else ()
        ask = Ask(answer.name, options, typed(call) == "number", **self.place)
        self.questions.append(self.put(answer, value) if value else ask)
        return answer
