"""A whole book: its header and its sections."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from gamebook.model.expressions import FALSE, Count, Expr, Flag, Here, Number, Op, Param, Rational, substitute, walk
from gamebook.model.names import fold, is_numeral, plain_id
from gamebook.model.statements import (
    Action,
    AnyPart,
    Bonus,
    Choice,
    Effects,
    Ending,
    Written,
    expressions_of,
    gained_by,
    is_link,
    lost_by,
    nested,
)
from gamebook.support import display_hook
from gamebook.support.errors import GamebookError, Problem, did_you_mean


@dataclass(frozen=True, slots=True)
class Counter(Written):
    """A number on the adventure sheet. `maximum` is None, a constant, or `Initial` of this counter."""

    name: str
    start: Expr
    minimum: Expr = FALSE
    maximum: Expr | None = None
    fatal: bool = False


@dataclass(frozen=True, slots=True)
class Group(Written):
    """Flags and counters that go by one name. Each member comes with the room that one of it takes.

    Whenever they take more room than `maximum`, the reader drops one until they fit.
    A state is an `exclusive` group of flags: gaining one loses the others.
    """

    name: str
    members: tuple[tuple[Flag | Count, int], ...]
    maximum: Expr | None = None
    exclusive: bool = False

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(member.name for member, _ in self.members if isinstance(member, Flag))

    @property
    def counters(self) -> tuple[str, ...]:
        return tuple(member.name for member, _ in self.members if isinstance(member, Count))

    @property
    def total(self) -> Expr:
        """The room that is taken."""
        terms = tuple(member if room == 1 else Op("*", (Number(room), member)) for member, room in self.members)
        return terms[0] if len(terms) == 1 else Op("+", terms)

    @property
    def limited_by(self) -> set[Flag | Count]:
        """The flags and counters that decide whether it is too full."""
        nodes = walk(self.total - self.maximum) if self.maximum else ()
        return {node for node in nodes if isinstance(node, Flag | Count)}


def state_flag(state: str, word: str) -> str:
    """The flag that is held while a state has this word."""
    return f"{state} is {word}"


def state_words(book: "Book") -> dict[str, tuple[str, str]]:
    """The state and the word that each state's flag stands for."""
    states = [group for group in book.groups if group.exclusive]
    return {flag: (own.name, flag.removeprefix(state_flag(own.name, ""))) for own in states for flag in own.flags}


@dataclass(frozen=True, slots=True)
class Scene(Written):
    """A place within a section that its plays can go to, without entering a section. No answer shows its `name`."""

    name: str
    statements: Effects = ()
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True, slots=True)
class Section(Written):
    """One numbered section. `text` is its prose. `file` is set where the book is spread over several."""

    id: str
    title: str = ""
    text: str = ""
    statements: Effects = ()
    choices: tuple[Choice, ...] = ()
    file: str = field(default="", compare=False, repr=False)
    scenes: tuple[Scene, ...] = ()

    @property
    def ending(self) -> Ending | None:
        """The ending that nothing guards; or, where scenes lead to no other section, the one that they all come to."""
        own = next((s for s in self.statements if isinstance(s, Ending)), None)
        if own or not self.scenes or any(map(is_link, self.parts())):
            return own
        endings = list(dict.fromkeys(part for part in self.parts() if isinstance(part, Ending)))
        if len({ending.outcome for ending in endings}) != 1:
            return None
        return replace(endings[0], label="") if endings[1:] else endings[0]

    @property
    def places(self) -> tuple["Place", ...]:
        """Itself, and then its scenes."""
        return self, *self.scenes

    def outer_parts(self) -> tuple[AnyPart, ...]:
        """Its statements and choices, and those of its scenes, without the parts inside them."""
        if not self.scenes:
            return own_parts(self)
        return tuple(part for place in self.places for part in own_parts(place))

    def parts(self) -> Iterator[AnyPart]:
        return nested(self.outer_parts())


Place = Section | Scene


def own_parts(place: Place) -> tuple[AnyPart, ...]:
    return *place.statements, *place.choices


@dataclass(frozen=True, slots=True)
class Stale(Written):
    """A line of an overlay that does not match the book. `section` is None in the header."""

    section: str | None
    message: str


@dataclass(frozen=True, slots=True)
class Remark(Written):
    """A finding that only an importer can make. One about a `flag` that nothing gives is said in place of the usual."""

    code: str
    section: str | None
    message: str
    flag: str = ""


@dataclass(frozen=True, kw_only=True, repr=False)
class Book:
    """A gamebook. `sections` maps ids to sections in the order of the file; `counters` begins with the rules' stats.

    `after_fight` happens on leaving a section in which a fight began, and `after_no_fight` on leaving any other.
    `hidden` names the flags, counters and states that no answer shows.
    `notes` say how much an import read, and what it left. `comments` counts those in its .book file.
    `overlays` are the files that were laid over it, and `stale` those of their lines that did not match.
    `remarks` are the faults that an import saw in its source, for `check` to report.
    `answered` has the sentences that they have dealt with, by section; no words stand for all of a section.

    >>> import gamebook
    >>> book = gamebook.load("deathtrap-dungeon")
    >>> book.rules, [choice.target for choice in book.sections[book.start].choices]
    ('fighting-fantasy', ['270', '66'])
    """

    sections: Mapping[str, Section]
    start: str
    title: str = ""
    author: str = ""
    text: str = ""
    rules: str | None = None
    params: Mapping[str, Rational] = field(default_factory=dict)
    counters: tuple[Counter, ...] = ()
    actions: tuple[Action, ...] = ()
    each: Effects = ()
    setup: Effects = ()
    partial: bool = False
    groups: tuple[Group, ...] = ()
    defines: Mapping[str, Effects] = field(default_factory=dict)
    bonuses: tuple[Bonus, ...] = ()
    after_fight: Effects = ()
    after_no_fight: Effects = ()
    hidden: tuple[str, ...] = ()
    file: str = field(default="", compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    comments: int = field(default=0, compare=False)
    includes: tuple[str, ...] = field(default=(), compare=False)
    overlays: tuple[str, ...] = field(default=(), compare=False)
    stale: tuple[Stale, ...] = field(default=(), compare=False)
    remarks: tuple[Remark, ...] = field(default=(), compare=False)
    answered: tuple[tuple[str | None, str], ...] = field(default=(), compare=False)

    @property
    def files(self) -> tuple[str, ...]:
        """Its own file, those that it includes, and then its overlays."""
        return self.file, *self.includes, *self.overlays

    @cached_property
    def unseen(self) -> frozenset[str]:
        """The hidden flags and counters, with the flags of the hidden states."""
        return frozenset(self.hidden).union(*[group.flags for group in self.groups if group.name in self.hidden])

    def __repr__(self) -> str:
        return f"<Book {self.title or self.file!r}: {len(self.sections)} sections>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return display_hook.show(self)


def header_parts(book: Book) -> Iterator[AnyPart]:
    return nested(header_of(book))


def header_of(book: Book) -> tuple[AnyPart, ...]:
    """The header's parts, without those inside them. A define's statements are where it is used."""
    return (*book.setup, *book.actions, *book.each, *book.after_fight, *book.after_no_fight, *book.bonuses)


def all_parts(book: Book) -> Iterator[tuple[str | None, AnyPart]]:
    """Every statement, choice and action, with its section; None in the header."""
    for part in header_parts(book):
        yield None, part
    for section in book.sections.values():
        for part in section.parts():
            yield section.id, part


Uses = dict[str, list[tuple[str | None, AnyPart]]]


def flag_uses(book: Book) -> tuple[Uses, Uses]:
    """Where each flag is given, and where each is tested."""
    gained: Uses = {}
    tested: Uses = {}
    for section, part in all_parts(book):
        for flag in gained_by(part):
            gained.setdefault(flag, []).append((section, part))
        for node in dict.fromkeys(
            node for expr in expressions_of(part) for node in walk(expr) if isinstance(node, Flag)
        ):
            tested.setdefault(node.name, []).append((section, part))
    return gained, tested


def flags_of(book: Book) -> list[str]:
    """Every flag that the book names."""
    gained, tested = flag_uses(book)
    lost = [flag for _, part in all_parts(book) for flag in lost_by(part)]
    return list(dict.fromkeys([*gained, *tested, *lost, *(flag for group in book.groups for flag in group.flags)]))


def fault(book: Book, part: Written | None, message: str, fix: str = "") -> GamebookError:
    return GamebookError(problem_at(book, part, message, fix))


def problem_at(book: Book, part: Written | None, message: str, fix: str = "") -> Problem:
    """At the part's own file and line; where the file has no lines, the message names the section."""
    holders = (
        section for section in book.sections.values() if any(p is part for p in (*section.places, *section.parts()))
    )
    section = next(holders, None) if part else None
    line = part.line if part else 0
    if part and part.origin:
        return Problem(message, part.origin, line, fix=fix)
    if section and not line:
        message = f"in section {section.id}: {message}"
    return Problem(message, (section and section.file) or book.file, line, fix=fix)


def with_constants(expr: Expr, params: Mapping[str, Rational], section: str | None = None) -> Expr:
    """The expression with the params, and `here`, filled in."""

    def leaf(node: Expr) -> Expr:
        if isinstance(node, Param):
            return Number(params[node.name])
        return Number(int(section)) if isinstance(node, Here) and section and is_numeral(section) else node

    return substitute(expr, leaf)


def target_of(book: Book, section: str, choice: Choice) -> str:
    """The id that a choice of this section leads to."""
    if isinstance(choice.target, str):
        return choice.target
    number = with_constants(choice.target, book.params, section)
    if not isinstance(number, Number) or number.value.denominator != 1:
        raise fault(book, choice, "this hidden jump does not come to a whole number")
    return str(number.value)


def find_section(book: Book, wanted: str | int) -> str:
    """The id of the section that a user means."""
    text = str(wanted)
    for candidate in (text, plain_id(text)):
        if candidate in book.sections:
            return candidate
    alike = [known for known in book.sections if fold(known) == fold(text)]
    if len(alike) == 1:
        return alike[0]
    raise fault(book, None, f"there is no section {text}", did_you_mean(text, book.sections))
