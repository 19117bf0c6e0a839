"""A book that an importer puts together from model objects. It is checked by the code that checks a .book file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.groups import checked_group, checked_state
from gamebook.formats.book.header import Header
from gamebook.formats.book.scope import Scope, clean, id_of, text_of, words_of
from gamebook.formats.book.statements import StatementReader
from gamebook.formats.book.syntax import Complaint
from gamebook.formats.text import tidy
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, Group, Scene, Section, all_parts, state_flag
from gamebook.model.names import fold
from gamebook.model.readings import doubts
from gamebook.model.wording import counted
from gamebook.support import limits
from gamebook.support.errors import GamebookError, LimitError, Problem, did_you_mean


def literal(value: int | str) -> e.Expr:
    """A whole number as the reader gives it, where -3 is the negation of 3."""
    return e.Op("neg", (e.Number(-int(value)),)) if int(value) < 0 else e.Number(int(value))


def joined(op: str, terms: Iterable[e.Expr]) -> e.Expr:
    """One or more terms under `and`, `or`, `+`, `min` or `max`, with nothing worked out."""
    first, *rest = terms
    return e.Op(op, (first, *rest)) if rest else first


class DraftBlock:
    """Statements in order. One that has no line takes that of what holds it.

    >>> block = DraftBlock()
    >>> with block.when(e.Flag("key")):
    ...     block.add(s.Goto("2"))
    >>> with block.otherwise():
    ...     block.add(s.Ending("death"))
    >>> block.statements[0].otherwise.effects
    (Ending(outcome='death', label=''),)
    """

    def __init__(self) -> None:
        self.statements: list[s.AnyStatement] = []

    def add(self, *statements: s.AnyStatement, line: int = 0) -> None:
        self.statements += [replace(part, line=line) if line and not part.line else part for part in statements]

    def todo(self, note: str, line: int = 0) -> None:
        self.statements.append(s.Todo(note, line=line))

    @contextmanager
    def when(self, condition: e.Expr, line: int = 0) -> Iterator[None]:
        """What is added within happens only on this condition."""
        start = len(self.statements)
        yield
        self.statements[start:] = [s.If(condition, tuple(self.statements[start:]), line=line)]

    @contextmanager
    def otherwise(self, line: int = 0) -> Iterator[None]:
        """What is added within is the `else` of the last statement, which must be an `if` that has none."""
        start, opening = len(self.statements), self.statements[-1]
        assert isinstance(opening, s.If) and not opening.otherwise
        yield
        self.statements[start - 1 :] = [replace(opening, otherwise=s.Else(tuple(self.statements[start:]), line=line))]


class DraftPlace(DraftBlock):
    """A section or a scene. `ending` comes after all of the statements, whenever it is set."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.choices: list[s.Choice] = []
        self.ending: s.Ending | None = None

    def link(self, target: str | e.Expr, label: str = "", when: e.Expr | None = None, line: int = 0) -> None:
        self.choices.append(s.Choice(target, label, when, line=line))


class DraftScene(DraftPlace):
    """`GotoScene(name)` leads here, and so does a `Choice` with `scene=name`, whatever its target."""

    def __init__(self, name: str, line: int = 0, column: int = 0, origin: str = "") -> None:
        super().__init__(line)
        self.name, self.column, self.origin = name, column, origin


class DraftSection(DraftPlace):
    """`file` is for a book in several."""

    def __init__(self, id: str, title: str = "", text: str = "", line: int = 0, file: str = "") -> None:
        super().__init__(line)
        self.id, self.title, self.text, self.file = id, title, text, file
        self.scenes: list[DraftScene] = []

    def scene(self, name: str = "", line: int = 0, column: int = 0, origin: str = "") -> DraftScene:
        """A new scene. Its name is one word; with none, it is numbered."""
        self.scenes.append(DraftScene(name or f"_{len(self.scenes) + 1}", line or self.line, column, origin))
        return self.scenes[-1]


@dataclass
class Draft:
    """The fields of a Book, in any order and unchecked. A counter named as one of the rules' stats alters that stat.

    A `Do` is looked up by its name in `defines`, each of which can use only those before it.
    A state is an exclusive group of `state_flag`s, and the word that it starts with is a `Gain` in the set-up.
    """

    file: str
    title: str = ""
    author: str = ""
    text: str = ""
    start: str | None = None
    rules: str | None = None
    partial: bool = False
    params: dict[str, e.Rational] = field(default_factory=dict)
    counters: list[Counter] = field(default_factory=list)
    actions: list[s.Action] = field(default_factory=list)
    each: DraftBlock = field(default_factory=DraftBlock)
    setup: DraftBlock = field(default_factory=DraftBlock)
    sections: list[DraftSection] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    defines: dict[str, Sequence[s.AnyStatement]] = field(default_factory=dict)
    bonuses: list[s.Bonus] = field(default_factory=list)
    after_fight: DraftBlock = field(default_factory=DraftBlock)
    after_no_fight: DraftBlock = field(default_factory=DraftBlock)
    hidden: list[str] = field(default_factory=list)

    def section(self, id: str, title: str = "", text: str = "", line: int = 0, file: str = "") -> DraftSection:
        self.sections.append(DraftSection(id, title, text, line, file))
        return self.sections[-1]

    def build(self) -> Book:
        """The book, each name in its first spelling and all text tidied. Raises GamebookError at the first fault."""
        if len(self.sections) > limits.SECTIONS:
            raise LimitError(Problem(f"the book has over {limits.SECTIONS:,} sections, which is the limit", self.file))
        refuse_twins(((own.id, own.file, own.line) for own in self.sections), self.file)
        header = self._header()
        sections = {section.id: section for section in (self._section(own, header) for own in self.sections)}
        with self._at(0):
            if not sections:
                raise Complaint(0, "the book has no sections")
            if (start := "" if self.start is None else id_of(self.start)) and start not in sections:
                raise Complaint(0, f"there is no section {start}", did_you_mean(start, sections))
            title, author, text = text_of(self.title), text_of(self.author), _prose(self.text)
        book = header.book(sections, start, self.file)
        return replace(book, title=title, author=author, text=text, partial=self.partial)

    def imported(self, kind: str, *notes: str) -> Book:
        """The book, noting how much was read as `kind`. A section with no way out and no ending is an `end`."""
        for section in self.sections:
            leaves = any(isinstance(part, s.Jump) for part in section.statements)
            if not section.choices and not section.ending and not leaves:
                section.ending = s.Ending("end")
        book = self.build()
        links = sum(isinstance(part, s.Choice) for _, part in all_parts(book))
        read = f"read as {kind}: {counted(len(book.sections), 'section')}, {counted(links, 'choice')}"
        return replace(book, notes=(read, *not_understood(book), *notes))

    @contextmanager
    def _at(self, line: int, section: DraftSection | None = None) -> Iterator[None]:
        try:
            yield
        except Complaint as c:
            where = "" if c.line or line else f"in section {section.id}: " if section else "in the header: "
            file = (section and section.file) or self.file
            raise GamebookError(Problem(where + c.message, file, c.line or line, fix=c.fix)) from None

    def _header(self) -> Header:
        header = Header(Scope())
        constant = ExpressionReader(header.scope).constant
        with self._at(0):
            if self.rules:
                header.use_rules(self.rules)
            for name, value in self.params.items():
                header.declare_name(name, "param", 0)
                header.params[text_of(name)] = value
        for own in self.counters:
            with self._at(own.line):
                header.declare_name(own.name, "counter", own.line)
                usual = header.started(own.name, own.start, own.line)
                low = usual.minimum if own.minimum == e.FALSE else constant(own.minimum)
                high = (
                    e.Initial(usual.name)
                    if isinstance(own.maximum, e.Initial)
                    else own.maximum and constant(own.maximum)
                )
                counter = replace(usual, minimum=low, maximum=high or usual.maximum, fatal=own.fatal or usual.fatal)
                header.counters[fold(usual.name)] = counter
        for group in self.groups:
            with self._at(group.line):
                header.declare_name(group.name, "state" if group.exclusive else "group", group.line)
        for group in sorted(self.groups, key=lambda group: not group.exclusive):
            with self._at(group.line):
                _add_group(header, group)
        with self._at(0):
            header.hide(self.hidden)
            for name in self.defines:
                header.declare_define(name)
            for name, effects in self.defines.items():
                header.add_define(name, effects, 0)
            header.setup.read(self.setup.statements, 0)
            header.each.read(self.each.statements, 0)
            header.after_fight.read(self.after_fight.statements, 0)
            header.after_no_fight.read(self.after_no_fight.statements, 0)
        for bonus in self.bonuses:
            with self._at(bonus.line):
                header.add_bonus(bonus.value, bonus.condition, bonus.line)
        for action in self.actions:
            with self._at(action.line):
                header.add_action(action.label, action.condition, action.effects, action.line)
        return header

    def _section(self, own: DraftSection, header: Header) -> Section:
        with self._at(own.line, own):
            id, title, text = id_of(own.id), text_of(own.title), _prose(own.text)
            header.scope.open_section(id)
            names = [header.scope.add_scene(scene.name) for scene in own.scenes]
        body = self._body(own, own, ExpressionReader(header.scope, id, header.each.reader.rolled))
        scenes = tuple(
            Scene(
                name,
                *self._body(scene, own, ExpressionReader(header.scope, id)),
                line=scene.line,
                column=scene.column,
                origin=scene.origin,
            )
            for name, scene in zip(names, own.scenes, strict=True)
        )
        return Section(id, title, text, *body, own.file, scenes, line=own.line)

    def _body(
        self, own: DraftPlace, section: DraftSection, expressions: ExpressionReader
    ) -> tuple[s.Effects, tuple[s.Choice, ...]]:
        reader, choices = StatementReader(expressions), []
        with self._at(own.line, section):
            reader.read([*own.statements, own.ending] if own.ending else own.statements, own.line)
        for choice in own.choices:
            with self._at(choice.line or own.line, section):
                choices.append(reader.checked_choice(choice, choice.line or own.line))
        return tuple(reader.statements), tuple(choices)


def not_understood(book: Book) -> list[str]:
    """The note that counts the todos and the unknowns, if there are any."""
    found = doubts(book)
    todos = sum(doubt.is_todo for doubt in found)
    kinds = [("place", "todo", todos), ("condition", "unknown", len(found) - todos)]
    said = [f"{counted(number, noun)} not understood, and marked {mark}" for noun, mark, number in kinds if number]
    return ["; ".join([*said, "check --todos lists them"])] if said else []


def _add_group(header: Header, own: Group) -> None:
    if not own.exclusive:
        members = [(member.name, room) for member, room in own.members]
        header.add_group(checked_group(header.scope, own.name, members, own.maximum), own.line)
    elif own.counters or own.maximum or tuple(state_flag(own.name, word) for word in words_of(own)) != own.flags:
        raise Complaint(0, f"the state {own.name} can hold only the flags of its words")
    else:
        header.add_group(checked_state(header.scope, own.name, words_of(own)), own.line)


def refuse_twins(headings: Iterable[tuple[str, str, int]], book_file: str) -> None:
    """Raises GamebookError if two sections have one id. Each heading is an id, a file (or "") and a line (or 0)."""
    firsts: dict[str, str] = {}
    for id, file, line in headings:
        if (key := tidy(id)) in firsts:
            message = f"there is already a section {id}{firsts[key]}"
            raise GamebookError(Problem(message, file or book_file, line, fix="give one of them another id"))
        firsts[key] = f", on line {line}" * bool(line) + f" in {file}" * bool(file)


def _prose(text: str) -> str:
    return "\n".join([clean(line).rstrip() for line in text.splitlines()]).strip("\n")
