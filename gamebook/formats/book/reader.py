"""A .book file to a Book, or to the list of everything that is wrong with it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gamebook.formats.book.diagnostics import HEADER_WORDS, OPENING_WORDS
from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.header import PREPARED, Header, likeliest_rules
from gamebook.formats.book.scope import Scope, clause_stats, id_of, text_of
from gamebook.formats.book.statements import StatementReader
from gamebook.formats.book.syntax import HEADING, BookNode, Complaint, has_comment, parse_line
from gamebook.formats.book.versions import VERSIONS
from gamebook.formats.source import Source
from gamebook.formats.text import NO_CHARACTER, tidy
from gamebook.model.book import Book, Scene, Section, with_constants
from gamebook.model.expressions import Expr, Number, Param, walk
from gamebook.model.names import fold
from gamebook.model.statements import Choice, Do, Effects
from gamebook.support import limits
from gamebook.support.errors import GamebookError, LimitError, Problem, did_you_mean, nearest


@dataclass(slots=True)
class LineBlock:
    """The header, a section or a scene. A line that could not be parsed has no node."""

    line: int = 0
    heading: BookNode | None = None
    id: str | None = None
    prose: list[str] = field(default_factory=list)
    lines: list[tuple[int, BookNode | None]] = field(default_factory=list)
    scenes: list["LineBlock"] = field(default_factory=list)


@dataclass(slots=True)
class _OnLine:
    """A context that ends at a complaint, and notes it. `contextmanager` would take several times as long."""

    line: int
    note: Callable[[int, Complaint], None]

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Complaint):
            self.note(self.line, error)
        return isinstance(error, Complaint)


def read(source: Source) -> Book:
    return read_book(source.decoded, source.file)


def read_book(text: str, file: str, origin: Callable[[int], int] = int) -> Book:
    """`origin` gives, for a line of the text, the line that the book's parts are to name."""
    text = tidy(text)
    if stray := NO_CHARACTER.search(text):  # an import's escapes can spell one, and no file could hold it
        before = text[: stray.start()].split("\n")
        line, column = len(before), len(before[-1]) + 1
        raise GamebookError(Problem(f"U+{ord(stray[0]):04X} is not a character", file, line, column, fix="remove it"))
    return BookReader(text.split("\n"), file, origin).read()


def read_expression(book: Book, text: str) -> Expr:
    """An expression that a user typed, over the book's own names."""
    scope = Scope.of(book)
    prefix = "roll "
    try:
        first, *rest = parse_line(prefix + tidy(text)).children
        if rest or first.data != "roll":
            raise Complaint(0, "this is not one expression")
        return ExpressionReader(scope).number(first.children[0])
    except Complaint as c:
        raise GamebookError(Problem(c.message, "", 0, 0, text, c.fix)) from None


class BookReader:
    most_problems, doubt = 1000, "is this a .book file?"

    def __init__(self, lines: list[str], file: str, origin: Callable[[int], int]) -> None:
        self.lines, self.file, self.origin = lines, file, origin
        self.problems: list[Problem] = []
        self.scope = Scope()
        self.header = Header(self.scope)
        self._parsed = lru_cache(maxsize=1000)(parse_line)  # a book says "death" and "test luck" again and again

    def read(self) -> Book:
        self._refuse_what_is_beyond_us()
        top, *blocks = self._blocks()
        self._name_sections(blocks)
        self._read_header([(line, node) for line, node in top.lines if node])
        sections = {section.id: section for section in map(self._section, blocks) if section}
        start = self._start(sections, sure=len(sections) == len(blocks))
        if not blocks and not self.problems:
            self.problems.append(Problem("the book has no sections", self.file, 1, 1, fix="begin one with: section 1"))
        if self.problems:
            raise self._failure()
        return replace(
            self.header.book(sections, start, self.file),
            title=self.header.text("title"),
            author=self.header.text("author"),
            text=prose_of(top),
            partial="partial" in self.header.once,
            comments=sum(map(has_comment, self.lines)),
        )

    def _on(self, line: int) -> _OnLine:
        return _OnLine(line, self._note)

    def _note(self, line: int, c: Complaint) -> None:
        self.problems.append(Problem(c.message, self.file, line, c.column, self.lines[line - 1], c.fix))
        if len(self.problems) >= self.most_problems:
            last = Problem(f"stopped after {self.most_problems:,} errors", self.file, fix=self.doubt)
            raise GamebookError(*self._failure().problems, last) from None

    def _failure(self) -> GamebookError:
        return GamebookError(*sorted(self.problems, key=lambda problem: (problem.line, problem.column)))

    def _refuse_what_is_beyond_us(self) -> None:
        sections = 0
        for line, text in enumerate(self.lines, 1):
            sections += bool(HEADING.match(text))
            newer = not sections and re.match(r"\s*format\s+([0-9]{1,9})\b", text, re.IGNORECASE)
            if newer and int(newer[1]) > VERSIONS[-1]:
                message = f"this book is in format {newer[1]}, and this gamebook reads format {VERSIONS[-1]}"
                raise GamebookError(Problem(message, self.file, line, newer.start(1) + 1, text, "upgrade gamebook"))
        if sections > limits.SECTIONS:
            raise LimitError(Problem(f"the book has over {limits.SECTIONS:,} sections, which is the limit", self.file))

    def _blocks(self) -> list[LineBlock]:
        blocks = [LineBlock()]
        stats = clause_stats(self.scope.rules)
        for line, text in enumerate(self.lines, 1):
            bare = text.strip()
            if bare.startswith(">"):
                blocks[-1].prose.append(bare[2:] if bare[1:2].isspace() else bare[1:])
            elif bare and not bare.startswith("#"):
                node = None
                with self._on(line):
                    node = self._parse(line, stats)
                if node and node.data == "rules":
                    stats = clause_stats(likeliest_rules(node.children[0]))
                if node and node.data == "section":
                    body = node.children[2]
                    blocks.append(LineBlock(line, node, lines=[(line, body)] if body else []))
                elif node and node.data == "scene":
                    body = node.children[1]
                    blocks[-1].scenes.append(LineBlock(line, node, lines=[(line, body)] if body else []))
                    with self._on(line):
                        if len(blocks) == 1:
                            raise Complaint(node, "a scene stands above the first section", "start one: section 1")
                elif not node and self._make_allowance(bare) == "section":
                    blocks.append(LineBlock(line))
                else:
                    (blocks[-1].scenes or blocks)[-1].lines.append((line, node))
                    if node and node.data in HEADER_WORDS and len(blocks) > 1:
                        self._make_allowance(bare)
        return blocks

    def _parse(self, line: int, stats: frozenset[str]) -> BookNode:
        return self._parsed(self.lines[line - 1], stats)

    def _make_allowance(self, text: str) -> str | None:
        """Guess what a faulty line was for, so that it brings no errors after it."""
        first, second, *_ = [*re.findall(r'["“][^"”]*|\w+', text[:200]), "", ""]
        keyword = "section" if text[0].isdigit() else nearest(first, OPENING_WORDS)
        name = second.lstrip('"“')
        if keyword in ("counter", "param", "group", "state"):
            self.scope.excuse(name, keyword)
        elif keyword == "define":
            self.scope.defines.setdefault(fold(name), Do(name, ()))
        elif keyword == "rules":
            self.scope.excuse_rules()
        return keyword

    def _name_sections(self, blocks: list[LineBlock]) -> None:
        first_lines: dict[tuple[bool, str], int] = {}
        for block in blocks:
            if block.heading:
                with self._on(block.line):
                    token = block.heading.children[0]
                    section = id_of(token)
                    keys = [(True, section)] if token.type == "TEXT" else [(True, section), (False, fold(section))]
                    for key in keys:
                        if first_lines.setdefault(key, block.line) != block.line:
                            message = f"there is already a section {section}, on line {first_lines[key]}"
                            raise Complaint(token, message, "give one of them another id")
                    block.id = section
                    self.scope.add_section(section)

    def _read_header(self, lines: list[tuple[int, BookNode]]) -> None:
        declared = []
        for line, node in sorted(lines, key=lambda entry: entry[1].data != "rules"):
            with self._on(line):
                self.header.declare(node, line)
                declared.append((line, node))
        for line, node in [entry for kind in PREPARED for entry in declared if entry[1].data == kind]:
            with self._on(line):
                self.header.prepare(node, self.origin(line))
        for line, node in sorted(declared, key=lambda entry: entry[0]):
            with self._on(line):
                self.header.read(node, self.origin(line))

    def _section(self, block: LineBlock) -> Section | None:
        self.scope.open_section(block.id or "0")
        scenes = self._scenes(block) if block.scenes else ()
        body = self._body(block, self.header.each.reader.rolled)
        if block.heading is None or block.id is None:
            return None
        title = text_of(block.heading.children[1])
        return Section(block.id, title, prose_of(block), *body, scenes=scenes, line=self.origin(block.line))

    def _scenes(self, block: LineBlock, may_repeat: bool = False) -> tuple[Scene, ...]:
        named = []
        for own in block.scenes:
            with self._on(own.line):
                assert own.heading
                named.append((self.scope.add_scene(own.heading.children[0], may_repeat), replace(own, id=block.id)))
        origin = self.scope.origin
        return tuple(Scene(name, *self._body(own), line=self.origin(own.line), origin=origin) for name, own in named)

    def _body(self, block: LineBlock, rolled: bool = False) -> tuple[Effects, tuple[Choice, ...]]:
        reader = StatementReader(ExpressionReader(self.scope, block.id or "0", rolled))
        sound = True  # the line above was read, so an else can be joined to it
        choices: list[Choice] = []
        for line, node in block.lines:
            known = len(self.problems)
            with self._on(line):
                if node is None:
                    pass
                elif node.data in HEADER_WORDS:
                    raise Complaint(node, f"{node.data} belongs in the header", "move it above the first section")
                elif node.data not in ("effects", "else_", "choice", "choices"):
                    raise Complaint(node, "a scene holds only statements and choices", "move this above the scenes")
                elif node.data in ("choice", "choices"):
                    for choice in reader.choices(node, self.origin(line)):
                        choices.append(choice)
                        self._check_jump(choice, block, node)
                elif choices:
                    choices.clear()  # said once, however many follow
                    fix = "move it above the section's choices, or start a new section here"
                    raise Complaint(node, "a statement comes after a choice", fix)
                elif node.data == "effects":
                    reader.read(node.children, self.origin(line))
                elif sound:
                    reader.read_else(node, self.origin(line))
            sound = node is not None and len(self.problems) == known and (sound or node.data != "else_")
            if not sound and _mentions_roll(self.lines[line - 1]):
                reader.reader = replace(reader.reader, rolled=True)
        return tuple(reader.statements), tuple(choices)

    def _check_jump(self, choice: Choice, block: LineBlock, node: BookNode) -> None:
        if isinstance(choice.target, str) or block.id is None:
            return
        if any(isinstance(part, Param) and part.name not in self.header.params for part in walk(choice.target)):
            return  # the param's own line has the error
        number = with_constants(choice.target, self.header.params, block.id)
        if not isinstance(number, Number) or number.value.denominator != 1:
            raise Complaint(node, "this hidden jump does not come to a whole number")
        if abs(number.value) >= 10**limits.DIGITS:
            raise Complaint(node, f"this hidden jump comes to over {limits.DIGITS:,} digits, which is the limit")

    def _start(self, sections: dict[str, Section], sure: bool) -> str:
        """Unless `sure`, some heading could not be read, and it may have been the start's."""
        if sure and "start" in self.header.once:
            line, node = self.header.once["start"]
            with self._on(line):
                start = self.scope.section(node.children[0])
                if start in sections:
                    return start
                raise Complaint(node.children[0], f"there is no section {start}", did_you_mean(start, sections))
        return ""


def _mentions_roll(text: str) -> bool:
    return any(nearest(word, ["roll"]) for word in re.findall(r"\w+", text[:200]))


def prose_of(block: LineBlock) -> str:
    return "\n".join(block.prose).strip("\n")
