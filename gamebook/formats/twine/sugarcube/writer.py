"""What all macros need: code, arguments, links and offers, and the lines of a body."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from gamebook.formats.script.tree import Go, Line, Lines, Malformed, Offer, Put, Show, When
from gamebook.formats.script.values import Constant, PassageName, UnreadValue, Value, Variable
from gamebook.formats.twine.javascript.calls import LOOKUPS, joined, operation
from gamebook.formats.twine.javascript.expressions import placed, text_of
from gamebook.formats.twine.javascript.scanning import link_parts
from gamebook.formats.twine.javascript.statements import Statements
from gamebook.formats.twine.javascript.syntax import CodeSyntaxError
from gamebook.formats.twine.javascript.tokens import shortened, unquoted
from gamebook.formats.twine.prose import is_address, plain_prose
from gamebook.formats.twine.sugarcube.markup import MacroUse, Markup, Piece
from gamebook.formats.twine.sugarcube.scope import StoryIndex, WidgetScope

_IS_CODE = re.compile(r"""[$_][A-Za-z]|(?:setup|settings|State)[.\[]|[\w.]+\(.*\)$|["'`]""")
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")
# In printed markup, this stands for the value of an expression. It is a name, so that code can use it too.
HOLE = re.compile(r"(_ʘ\d+ʘ)")


class StoryNames:
    """The variables that the dialect makes up, and the passages that it shows without a line that says so."""

    def __init__(self) -> None:
        self.made_up: set[str] = set()
        self.temporary: set[str] = set()
        self.used: set[str] = set()
        self.pieces_read = 0  # for the present passage
        self.pieces_inlined = 0  # for the whole story

    def fresh(self, purpose: str, is_temporary: bool = True) -> str:
        return self.named(f"{purpose} {len(self.made_up)}", is_temporary)

    def named(self, purpose: str, is_temporary: bool = True) -> str:
        self.made_up.add(name := f"({purpose.replace('.', '·')})")
        self.temporary.update([name] if is_temporary else ())
        return name


class Writer:
    """Gathers the lines of one body. `at` is the offset of the piece being read."""

    def __init__(
        self, index: StoryIndex, names: StoryNames, scope: WidgetScope, read: "Callable[[Writer, list[Markup]], None]"
    ) -> None:
        self.index, self.names, self.scope, self._read = index, names, scope, read
        self.lines: list[Line] = []
        self.at = 0
        self._text: list[str] = []
        self._text_at = 0

    def say(self, text: str) -> None:
        if not self.scope.is_silent and self.scope.passage.name != "StoryMenu":  # which keeps only its links
            self._text_at = self._text_at if self._text else self.at
            self._text.append(text := HOLE.sub("…", text))
            self.scope.words.append(text)

    def add(self, *lines: Line) -> None:
        """Those that have no place yet are put at the present piece."""
        if shown := plain_prose("".join(self._text)):
            self.lines.append(placed(Show(shown), self.scope.place(self._text_at)))
        self._text.clear()
        self.lines += map(self.here, lines)

    def here(self, line: Line) -> Line:
        return line if line.line else placed(line, self.scope.place(self.at))

    def body(self, nodes: Sequence[Markup], scope: WidgetScope | None = None) -> Lines:
        inner = Writer(self.index, self.names, replace(scope or self.scope, depth=self.scope.depth + 1), self._read)
        self._read(inner, list(nodes))
        inner.add()
        return tuple(inner.lines)

    def later(self, nodes: Sequence[Markup], scope: WidgetScope) -> Lines:
        """The lines of a body that runs by itself: a passage, a click or a timer."""
        scope = replace(scope, tail=[])
        return (*self.body(nodes, scope), *scope.tail)

    def code(self) -> Statements:
        return Statements(self.index.context, self.scope.place(self.at), self.scope.bound)

    def value(self, code: str, is_condition: bool = False) -> Value:
        """Raises CodeSyntaxError."""
        reader = self.code()
        try:
            value = reader.evaluate(code, is_condition)
        except CodeSyntaxError:
            if not HOLE.search(code):
                raise
            value = reader.unread(code)
        if reader.lines:
            self.add(*reader.lines)
        return value

    def unread_markup(self, text: str, words: str) -> None:
        reader = self.code()
        reader.unread(json.dumps(text), words)
        self.add(*reader.lines)

    def kept(self, value: Value) -> Value:
        """The value as it is now, for use later on this page."""
        if isinstance(value, Constant | PassageName | UnreadValue):
            return value
        self.add(Put(name := self.names.fresh("value"), value))
        return Variable(name)

    def argument(self, piece: Piece) -> Value:
        """As SugarCube reads it: a bare word is text, unless it is a variable, a number or a constant."""
        text = piece.text
        if piece.kind in ("LINK", "IMAGE"):
            return self.target(link_of(piece)[1]) or Constant("")
        if piece.kind == "QUOTED":
            return self._filled(unquoted(text) or "")
        if piece.kind == "BACKQUOTED":
            return self.value(text[1:-1]) if text[1:-1].strip() else Constant(None)
        if _NUMBER.fullmatch(text):
            return Constant(Fraction(text) if Fraction(text).denominator > 1 else int(Fraction(text)))
        if text in ("true", "false", "null", "undefined"):
            return LOOKUPS[text]
        return self.value(text) if re.match(r"[$_][^\W\d]|(?:setup|settings)[.\[]", text) else self._filled(text)

    def _filled(self, text: str) -> Value:
        values = [self.scope.bound.get(part, Constant(part)) if HOLE.fullmatch(part) else Constant(part)
                  for part in HOLE.split(text) if part]  # fmt: skip
        return joined("+", values) if values else Constant("")

    def target(self, text: str) -> Value | None:
        """Where a link leads: the passage of that name, or else the value of the text as code. None for an address."""
        if text in self.index.passages or HOLE.search(text):
            return self._filled(text)
        if not text or is_address(text):
            return None
        try:
            return self.value(text) if _IS_CODE.match(text) else Constant(text)
        except CodeSyntaxError:
            return Constant(text)

    def label(self, text: str) -> str:
        """Where it is code whose value is not fixed, it is shown as written."""
        if re.fullmatch(r"""[$_][\w\[\]]+|"[^"]*"|'[^']*'|`.*`""", text):
            try:
                known = text_of(self.code().evaluate(text.strip("`")))
            except CodeSyntaxError:
                known = None
            text = text if known is None else known
        return " ".join(plain_prose(HOLE.sub("…", text)).split())

    def go(self, target: Value, is_deferred: bool = False) -> Line:
        name = text_of(target)
        return self.here(Go(target if name is None else Constant(name), is_deferred))

    def offer(self, label: str, lines: Lines, repeats: bool = False, *also: Value) -> None:
        standing = [*self.scope.standing, *also]
        self.add(Offer(label, tuple(map(self.here, lines)), repeats, joined("and", standing) if standing else None))

    def link(self, piece: Piece, before: Lines = ()) -> None:
        label, name, setter = link_of(piece)
        label = self.label(label)
        self.say(label if piece.kind == "LINK" else "")
        if not self.scope.is_silent and (target := self.target(name)) is not None:
            self.offer(label or name, (*before, *self.code().run(setter), self.go(self.kept(target))))

    def choose(self, arms: Sequence[tuple[Value, Lines, str, int]], otherwise: Lines = ()) -> None:
        """The first arm whose condition holds. Each has its condition, its lines, its words and its offset."""
        group, rest = arms[:20], arms[20:]
        if rest:  # a long chain goes on beside itself, not ever deeper
            self.add(Put(flag := self.names.fresh("no arm yet"), Constant(False)))
        while group:
            lines = (self.here(Put(flag, Constant(True))),) if rest else otherwise
            for condition, then, words, at in reversed(group):
                lines = (placed(When(condition, then, lines, words), self.scope.place(at)),)
            if group[0] is not arms[0]:
                lines = (When(Variable(flag), (self.here(Put(flag, Constant(False))), *lines)),)
            self.add(*lines)
            group, rest = rest[:20], rest[20:]
        self.add(*() if arms else otherwise)

    def fault(self, use: MacroUse, reason: str) -> None:
        self.add(Malformed(f"{shortened(str(use))} {reason}"))


def link_of(piece: Piece) -> tuple[str, str, str]:
    """The label, the target and the setter of a link or a picture. A plain picture has no target."""
    if piece.kind == "IMAGE":
        picture, target, setter = [*piece.text[:-2].split("[", 2)[2].split("][", 2), "", ""][:3]
        return picture.rpartition("|")[0], target.strip(), setter
    inside, setter = [*re.split(r"(?<![$_]args\[\d)\]\[", piece.text[2:-2], maxsplit=1), ""][:2]
    if "|" in inside and "->" not in inside.partition("|")[0]:
        label, _, target = inside.partition("|")
        return label.strip(), target.strip().removeprefix("~"), setter
    return *link_parts(inside), setter


def equal(one: Value, other: Value) -> Value:
    return operation("=", one, other)


def bound_with(scope: WidgetScope, more: Mapping[str, Value]) -> WidgetScope:
    return replace(scope, bound={**scope.bound, **more})
