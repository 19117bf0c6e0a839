"""Chapbook: variables above `--`, then blocks of text under [modifiers], with {inserts}."""

import re
from collections.abc import Callable, Iterator, Sequence

from lark import Token

from gamebook.formats.script.tree import (
    Ask,
    Go,
    Include,
    Line,
    Lines,
    Malformed,
    Offer,
    Put,
    Restart,
    ScriptPassage,
    ScriptStory,
    Show,
    UnreadCode,
    When,
)
from gamebook.formats.script.values import Collection, Constant, PassageName, Value, Variable
from gamebook.formats.twine.javascript.calls import operation
from gamebook.formats.twine.javascript.context import CodeContext, place_in
from gamebook.formats.twine.javascript.expressions import placed, text_of
from gamebook.formats.twine.javascript.scanning import link_parts
from gamebook.formats.twine.javascript.statements import Statements
from gamebook.formats.twine.javascript.syntax import CodeSyntaxError, parsed, parser, parts, word
from gamebook.formats.twine.javascript.tokens import shortened, unquoted
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.prose import is_address, is_text, plain_prose
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_SEPARATOR = re.compile(r"^--$", re.MULTILINE)
_SETTING = re.compile(r"([^(:]*+)(\(.+\))?\s*+:(.*)")
_CONDITION = re.compile(r"(if|ifalways|ifnever|unless)\s+(.*)|else", re.IGNORECASE)
_UNSEEN = re.compile(r"note(\s+to\s+myself)?|n\.?b\.?|todo|fixme|css", re.IGNORECASE)
_STYLE = re.compile(r"after\s.*|align\s.*|append|cont(inued?|'d)?", re.IGNORECASE)
_MARGIN = re.compile(r"config\.(?:header|footer)\.\w+")
_INSERTS = (
    "link to",
    "back link",
    "restart link",
    "reveal link",
    "embed passage",
    "text input",
    "cycling link",
    "dropdown menu",
)
_NAMED = re.compile(r"""^\s*([A-Za-z_$][\w$]*+)[^:\n]*+:|(?:\bfor:|state\.set\()\s*["']([\w$]+)""", re.MULTILINE)
_TESTED = re.compile(r"^\[(?:if|unless)\s+!?([A-Za-z_$][\w$]*+)(?!\()", re.MULTILINE)
_ENGINE = {
    "config",
    "sound",
    "trail",
    "passage",
    "story",
    "random",
    "now",
    "browser",
    "engine",
    "Math",
    "typeof",
    "true",
    "false",
    "window",
}
_ELSE = "(last condition)"


def script(passages: Sequence[TwinePassage], version: str) -> ScriptStory:
    written = {passage.name: passage for passage in passages if is_text(passage)}
    names = {name for passage in passages for name in _variables(passage.text)} - _ENGINE
    story = _ChapbookReader(CodeContext(passages, names or {"\n"}))
    read = tuple(story.passage(passage) for passage in written.values())
    made_up = frozenset({_ELSE, *story.made_up})
    return ScriptStory(read, "", menu=tuple(story.menu), scripts=tuple(story.context.scripts()), made_up=made_up)


def _variables(text: str) -> Iterator[str]:
    end = found.start() if (found := _SEPARATOR.search(text)) else 0
    yield from (found[2] or found[1] for found in _NAMED.finditer(text) if found[2] or found.start() < end)
    yield from re.findall(r"""\bfor:\s*["']([\w$]+)""", text) + _TESTED.findall(text)


def _tokens(text: str, start: str) -> list[Token]:
    return [
        token for token in parser("chapbook", "vars", "text").parse(text, start).children if isinstance(token, Token)
    ]


class _ChapbookReader:
    def __init__(self, context: CodeContext) -> None:
        self.context = context
        self.menu: list[Line] = []
        self.made_up: set[str] = set()
        self.words: list[str] = []

    def passage(self, passage: TwinePassage) -> ScriptPassage:
        self.source, self.words = passage, []
        self._has_else = bool(re.search(r"\belse\s*[];]", passage.text, re.IGNORECASE))
        above, below = [*_SEPARATOR.split(passage.text), None][:2]
        lines = (
            [] if below is None else [line for token in _tokens(above or "", "vars") for line in self._setting(token)]
        )
        lines += self._blocks(passage.text if below is None else below, 0 if below is None else len(above or "") + 2)
        text = plain_prose("".join(self.words))
        return ScriptPassage(passage.name, tuple(lines), text, file=passage.file, line=passage.line)

    def _code(self, at: int) -> Statements:
        return Statements(self.context, place_in(self.source, at))

    def _setting(self, token: Token) -> Lines:
        code, found = self._code(at := token.start_pos or 0), _SETTING.fullmatch(token)
        if not found:
            code.add(Malformed(f"“{shortened(token)}” is in the vars section, but has no colon"))
            return tuple(code.lines) if token.strip() else ()
        name, condition, value = found[1].strip(), found[2], found[3]
        try:
            test = code.evaluate(condition, is_condition=True) if condition else None
            lines = (
                self._margin(name, value, at) if _MARGIN.fullmatch(name) else self._code(at).run(f"{name} = ({value})")
            )
        except CodeSyntaxError as error:
            return (placed(Malformed(f"“{shortened(token)}” is not valid code: {error}"), code.place),)
        return (*code.lines, placed(When(test, lines, words=shortened(condition[1:-1])), code.place)) if test else lines

    def _margin(self, name: str, value: str, at: int) -> Lines:
        """A header or a footer, whose links stay on each later page until it is set again."""
        code, words = self._code(at), self.words
        text, self.words = text_of(code.evaluate(value)), []
        shown = tuple(line for line in self._blocks(text or "", at, is_quoted=True) if not isinstance(line, Show))
        self.words, mark = words, Constant(text)
        self.made_up.add(flag := f"({name.replace('.', ' ')})")
        if shown and (line := When(operation("=", Variable(flag), mark), shown)) not in self.menu:
            self.menu.append(placed(line, code.place))
        code.unread(value) if text is None else None
        return (*code.lines, placed(Put(flag, mark), code.place))

    def _blocks(self, text: str, offset: int, is_quoted: bool = False) -> Iterator[Line]:
        modifiers: list[tuple[str, int]] = []
        block: list[Token] = []
        for token in [*_tokens(text, "text"), Token("MODIFIERS", "[]", len(text))]:
            if token.type != "MODIFIERS":
                block.append(token)
                continue
            if "".join(block).strip():
                yield from self._block(block, modifiers, lambda t: offset + (0 if is_quoted else t.start_pos or 0))
                modifiers = []
            at = offset + (0 if is_quoted else token.start_pos or 0)
            block = []
            modifiers += [(part.strip(), at) for part in re.findall(r'(?:"[^"]*"|[^;])+', token[1:-1])]

    def _block(self, block: list[Token], modifiers: list[tuple[str, int]], at: Callable[[Token], int]) -> Lines:
        if any(_UNSEEN.fullmatch(modifier) for modifier, _ in modifiers):
            return ()
        if any(modifier.lower() == "javascript" for modifier, _ in modifiers):
            lines = self._code(at(block[0])).run("".join(block))
        else:
            lines = tuple(self._content(block, at))
        if len(modifiers) > limits.NESTING:
            message = f"a block of {self.source.name} has over {limits.NESTING} modifiers, the limit"
            raise LimitError(Problem(message, self.source.file, self.source.line_at(modifiers[0][1])))
        for modifier, start in reversed(modifiers):
            code = self._code(start)
            if found := _CONDITION.fullmatch(modifier):
                try:
                    lines = self._guarded(lines, found, code)
                except CodeSyntaxError as error:
                    lines = (placed(Malformed(f"[{shortened(modifier)}] is not valid code: {error}"), code.place),)
            elif not _STYLE.fullmatch(modifier) and any("modifiers" in script for _, script in self.context.loose):
                lines = (placed(When(code.unread("", f"[{modifier}]"), lines, words=modifier), code.place),)
        return lines

    def _guarded(self, lines: Lines, found: re.Match[str], code: Statements) -> Lines:
        """[else] turns the last condition over, however far above it that is."""
        kind = (found[1] or "else").lower()
        fixed: dict[str, Value] = {"else": Variable(_ELSE), "ifalways": Constant(True), "ifnever": Constant(False)}
        test = fixed.get(kind) or code.evaluate(found[2], is_condition=True)
        test = operation("not", test) if kind in ("else", "unless") else test
        yes, no = ((placed(Put(_ELSE, Constant(holds)), code.place),) for holds in (True, False))
        words = shortened(found[2] if kind == "if" else found[0])
        code.add(When(test, yes + lines + yes, no, words) if self._has_else else When(test, lines, (), words))
        return tuple(code.lines)

    def _content(self, block: list[Token], at: Callable[[Token], int]) -> Iterator[Line]:
        first, lines = len(self.words), list[Line]()
        for token in block:
            code = self._code(at(token))
            if token.type == "LINK":
                label, target = link_parts(token[2:-2])
                self._link(code, label, Constant(target))
            elif token.type == "INSERT" and re.search(r"\s", token[1:-1].strip()):
                self._insert(code, token[1:-1].strip())
            else:
                self.words.append(token)
            lines += code.lines
        if shown := plain_prose("".join(self.words[first:])):
            yield placed(Show(shown), place_in(self.source, at(block[0])))
        yield from lines

    def _link(self, code: Statements, label: str, target: Value) -> None:
        self.words.append(label)
        name = text_of(target)
        if name is None or name in self.context.tags or not is_address(name):
            code.add(Offer(plain_prose(label), (placed(Go(target), code.place),)))

    def _insert(self, code: Statements, text: str) -> None:
        keyword = re.split("[:,]", text, maxsplit=1)[0]
        rest = text[len(keyword) :]
        kind = next((kind for kind in _INSERTS if " ".join(keyword.lower().split()).startswith(kind)), "")
        code.code = "{first" + rest + "}" if rest.startswith(":") else "{" + rest[1:] + "}"
        if not kind:
            code.unread(code.code, f"{{{text}}}")
            return
        try:
            tree = parsed(code.code, "sequence")
        except CodeSyntaxError as error:
            code.add(Malformed(f"{{{shortened(text)}}} is not valid code: {error}"))
            return
        if tree is None or tree.data != "object":
            code.add(UnreadCode(shortened(f"{{{text}}}"), ("*",), leads_anywhere=True))
            return
        self._known_insert(code, kind, {unquoted(word(p)) or word(p): code.value(parts(p)[0]) for p in parts(tree)})

    def _known_insert(self, code: Statements, kind: str, given: dict[str, Value]) -> None:
        first = given.get("first", Constant(""))
        name, label = text_of(first) or "", text_of(given.get("label", first))
        if kind == "link to":
            self._link(code, label or "…", first)
        elif kind == "back link":
            self._link(code, label or "Back", PassageName(is_previous=True))
        elif kind == "restart link":
            code.add(Offer(label or "Restart", (placed(Restart(), code.place),)))
        elif kind == "embed passage":
            code.add(Include(first))
        elif kind == "reveal link":
            self.words.append(name)
            shown = Include(given["passage"]) if "passage" in given else Show(text_of(given.get("text", first)) or "…")
            links = [self._code(0)]
            links[0].place = code.place
            for inside in re.findall(r"\[\[([^\[\]]+)\]\]", shown.text if isinstance(shown, Show) else ""):
                self._link(links[0], link_parts(inside)[0], Constant(link_parts(inside)[1]))
            code.add(Offer(name, (placed(shown, code.place), *links[0].lines)))
        elif name and kind == "text input":
            code.add(When(operation("defined", Variable(name)), (), (placed(Put(name, Constant("")), code.place),)))
            code.add(Offer(f"type {name}", (placed(Ask(name), code.place),), repeats=True))
        elif name and isinstance(choices := given.get("choices"), Collection) and choices.items:
            is_chosen = operation("contains", choices, Variable(name))
            code.add(When(is_chosen, (), (placed(Put(name, choices.items[0]), code.place),)))
            code.add(Offer(f"pick {name}", (placed(Ask(name, choices.items), code.place),), repeats=True))
        elif name:
            code.add(UnreadCode(f"{{{kind} for: {name}}}", (name,)))
