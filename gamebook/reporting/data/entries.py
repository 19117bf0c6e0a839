"""Each section's statements and choices, in a reader's words."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, Section, target_of
from gamebook.model.hiding import as_told, veiled
from gamebook.model.rewriting import rewritten, with_expressions
from gamebook.model.wording import number_text, plain_text
from gamebook.reporting.data.sentences import amount, if_clause, spaced, told

_KINDS = {s.Fight: "fight", s.Gain: "gain", s.Choose: "gain", s.Lose: "lose", s.Roll: "dice", s.Test: "dice"}
_KINDS |= {s.Ending: "ending", s.Todo: "todo"}


@dataclass(frozen=True)
class StatementLine:
    """A statement in a reader's words. `kind` is "fight", "gain", "lose", "dice", "ending", "todo" or "other".

    `flags` are the items that it names, and `targets` the sections that it can lead to.
    A passage of a scripted story is an outline, whose lines have a `depth`, and may also be "say", "branch", "part" or
    "offer". `scene` is the part that a line heads, or leads to.
    """

    kind: str
    text: str
    flags: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    depth: int = 0
    scene: str = ""


@dataclass(frozen=True)
class Turning:
    """A choice. `label` is the author's, if any; `condition` is as "if you have rope", "otherwise" or "".

    `effects` say what taking it does, and `flags` are the items that it names. `target` may be off the map.
    """

    target: str
    label: str
    condition: str
    effects: list[str]
    flags: list[str]
    hidden: bool


@dataclass(frozen=True)
class Entry:
    """A section as a reader meets it: its prose, what happens there, and its choices.

    If it `says`, its lines hold the prose, branch by branch.
    """

    title: str
    text: str
    lines: list[StatementLine]
    choices: list[Turning]
    says: bool


def entry(book: Book, section: Section) -> Entry:
    """A scene's name may be made up, so scenes are told as numbered parts."""
    numbers = {scene.name: f"part {number}" for number, scene in enumerate(section.scenes, 2)}
    alone = Book(sections={section.id: section}, start=section.id, hidden=tuple(book.unseen))
    alone = as_told(alone)
    if any(group.exclusive for group in book.groups):
        alone = with_expressions(alone, lambda expr: veiled(book, expr))
    if numbers:
        alone = rewritten(alone, lambda parts: [_renamed(part, numbers) for part in parts])
    section = alone.sections[section.id]
    says = any(isinstance(part, s.Say) for part in section.parts())
    lines: list[StatementLine] = []
    for place, name in zip(section.places, ["", *numbers.values()], strict=True):
        lines += [StatementLine("part", name.capitalize(), scene=name)] if name else []
        lines += _outline(book, place.statements) if says or numbers else _lines(book, place.statements)
        lines += [line for choice in place.choices if numbers for line in _offer(book, section, choice)]
    ways = [choice for place in section.places for choice in place.choices if not choice.scene]
    return Entry(section.title, section.text, lines, [_turning(book, section, choice) for choice in ways], says)


def _outline(book: Book, statements: s.Effects, depth: int = 0) -> Iterator[StatementLine]:
    """A line for each statement, with the branches of an `if` set apart under their conditions."""
    for part in statements:
        if isinstance(part, s.If):
            yield from _branches(book, part, depth)
        elif isinstance(part, s.Say):
            yield StatementLine("say", part.text, depth=depth)
        elif not isinstance(part, s.Allow):
            scene = part.scene if isinstance(part, s.GotoScene) else ""
            yield replace(_line(book, part), depth=depth, scene=scene)


def _branches(book: Book, first: s.If, depth: int) -> Iterator[StatementLine]:
    rest: s.Effects = (first,)
    while len(rest) == 1 and isinstance(part := rest[0], s.If):
        words = f"{'If' if part is first else 'Or else, if'}{if_clause(part.condition).removeprefix(' if')}:"
        yield StatementLine("branch", spaced(book, words), _flags(s.If(part.condition, ())), depth=depth)
        yield from _outline(book, part.effects, depth + 1)
        rest = part.otherwise.effects if part.otherwise else ()
    if rest:
        yield StatementLine("branch", "Otherwise:", depth=depth)
        yield from _outline(book, rest, depth + 1)


def _renamed(part: s.AnyPart, names: dict[str, str]) -> s.AnyPart:
    return replace(part, scene=names[part.scene]) if isinstance(part, s.Choice | s.GotoScene) and part.scene else part


def _offer(book: Book, section: Section, choice: s.Choice) -> Iterator[StatementLine]:
    """A choice, to be told among the statements of its scene, and then what follows from taking it."""
    way = _turning(book, section, choice)
    yield StatementLine("offer", way.label or "Go on", targets=[] if choice.scene else [way.target], scene=choice.scene)
    if way.condition:
        yield StatementLine("branch", f"Offered {way.condition}.", way.flags, depth=1)
    yield from _outline(book, choice.effects, 1)


def header(book: Book) -> list[StatementLine]:
    book = as_told(book)
    lines = [
        StatementLine("other", f"The book sets {name} to {number_text(value)}.") for name, value in book.params.items()
    ]
    lines += [StatementLine("other", _counter(counter)) for counter in book.counters] + _lines(book, book.setup)
    lines += [_line(book, action) for action in book.actions]
    for group in book.groups:
        if group.maximum is not None:
            lines.append(StatementLine("other", f"Your {group.name} can hold {plain_text(group.maximum)}."))
    for bonus in book.bonuses:
        text = f"In a fight, your attack is changed by {plain_text(bonus.value)}{if_clause(bonus.condition)}."
        lines.append(StatementLine("fight", text, _flags(bonus)))
    rules = {"in every section": book.each, "after a fight": book.after_fight}
    for when, parts in (rules | {"after a section with no fight": book.after_no_fight}).items():
        lines += [_line(book, part, f"{when}: ") for part in parts if not isinstance(part, s.Allow)]
    return [replace(line, text=spaced(book, line.text)) for line in lines]


def _counter(counter: Counter) -> str:
    most = "" if counter.maximum is None else f"; it cannot rise above {plain_text(counter.maximum)}"
    return f"You start with {amount(counter.start)} {counter.name}{most}."


def _lines(book: Book, statements: s.Effects) -> list[StatementLine]:
    return [_line(book, part) for part in statements if not isinstance(part, s.Allow)]


def _line(book: Book, part: s.AnyStatement | s.Action, lead: str = "") -> StatementLine:
    text, inside = spaced(book, lead + told(book, part)), list(s.nested([part]))
    kind = next((_KINDS[type(inner)] for inner in inside if type(inner) in _KINDS), "other")
    targets = [inner.target for inner in inside if isinstance(inner, s.Goto)]
    targets += [inner.escape for inner in inside if isinstance(inner, s.Fight) and inner.escape]
    return StatementLine(kind, text[:1].upper() + text[1:] + "." * (text[-1] not in ".!?…”"), _flags(part), targets)


def _turning(book: Book, section: Section, choice: s.Choice) -> Turning:
    condition = "otherwise" if choice.otherwise else spaced(book, if_clause(choice.condition).strip())
    effects = [line.text for line in _lines(book, choice.effects)]
    return Turning(target_of(book, section.id, choice), choice.label, condition, effects, _flags(choice), choice.hidden)


def _flags(part: s.AnyPart) -> list[str]:
    names: list[str] = []
    for inner in s.nested([part]):
        names += [node.name for expr in s.expressions_of(inner) for node in e.walk(expr) if isinstance(node, e.Flag)]
        names += inner.flags if isinstance(inner, s.Gain | s.Lose | s.Choose | s.Stash) else ()
    return list(dict.fromkeys(names))
