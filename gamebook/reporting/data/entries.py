"""Each section's statements and choices, in a reader's words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, Section, target_of
from gamebook.model.hiding import EARLIER, as_told, veiled
from gamebook.model.rewriting import rewritten, with_expressions
from gamebook.model.wording import number_text
from gamebook.reporting.data.phrases import Phrasing
from gamebook.reporting.data.sentences import attack_change, offered, repeats, told, told_effects

_KINDS = {s.Fight: "fight", s.Gain: "gain", s.Choose: "gain", s.Lose: "lose", s.Roll: "dice", s.Test: "dice"}
_KINDS |= {s.Ending: "ending", s.Todo: "todo"}
_MOST_MERGED = 50  # each is nested in the last


@dataclass(frozen=True)
class StatementLine:
    """A statement in a reader's words. `kind` is "fight", "gain", "lose", "dice", "ending", "todo" or "other".

    `flags` are the items that it names, and `targets` the sections that it can lead to.
    Lines make an outline: each has a `depth`, and may also be "say", "branch", "part" or "offer". `scene` is the part
    that a line heads, or leads to. A line that only names a rule has the `workings` of that rule.
    """

    kind: str
    text: str
    flags: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    depth: int = 0
    scene: str = ""
    workings: list["StatementLine"] = field(default_factory=list)


@dataclass(frozen=True)
class Turning:
    """A choice. `label` is the author's, if any; `condition` is as "if you have rope", "otherwise" or "".

    `effects` say what taking it does, and `flags` are the items that it names. `target` may be off the map.
    """

    target: str
    label: str
    condition: str
    effects: list[StatementLine]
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


def entries(book: Book) -> dict[str, Entry]:
    words = Phrasing(book)
    return {id: _entry(words, section) for id, section in book.sections.items()}


def _entry(words: Phrasing, section: Section) -> Entry:
    """A scene's name may be made up, so scenes are told as numbered parts."""
    book, numbers = words.book, {scene.name: f"part {number}" for number, scene in enumerate(section.scenes, 2)}
    alone = as_told(Book(sections={section.id: section}, start=section.id, hidden=tuple(book.unseen)))
    if any(group.exclusive for group in book.groups):
        alone = with_expressions(alone, lambda expr: veiled(book, expr))
    if numbers:
        alone = rewritten(alone, lambda parts: [_renamed(part, numbers) for part in parts])
    section = alone.sections[section.id]
    says = any(isinstance(part, s.Say) for part in section.parts())
    lines: list[StatementLine] = []
    for place, name in zip(section.places, ["", *numbers.values()], strict=True):
        lines += [StatementLine("part", name.capitalize(), scene=name)] if name else []
        lines += _outline(words, place.statements)
        lines += [line for choice in place.choices if numbers for line in _offer(words, section, choice)]
    ways = [choice for place in section.places for choice in place.choices if not choice.scene]
    return Entry(section.title, section.text, lines, [_turning(words, section, choice) for choice in ways], says)


def _outline(words: Phrasing, parts: Iterable[s.AnyStatement | s.Action], depth: int = 0) -> Iterator[StatementLine]:
    """A line for each statement, or several for one that would make too long a sentence."""
    for part in _merged(parts):
        if isinstance(part, s.If) and (part.condition, part.otherwise) == (EARLIER, None) and _only_moves(part.effects):
            yield _line(f"after some earlier choices, {told_effects(words, part.effects)}", part.effects, depth)
        elif isinstance(part, s.If) and not all(_is_short(branch.effects) for branch, _ in s.branches(part)):
            yield from _branches(words, part, depth)
        elif isinstance(part, s.Do) and not _is_short(part.effects):
            yield _named(words, part, words.name(part.name), part.effects, depth)
        elif isinstance(part, s.May | s.Action) and not _is_short(effects := repeats(part)[1]):
            yield _named(words, part, offered(words, part), effects, depth)
        elif isinstance(part, s.Say):
            yield StatementLine("say", part.text, depth=depth)
        elif not isinstance(part, s.Allow):
            yield _line(told(words, part), [part], depth)


def _merged(parts: Iterable[s.AnyStatement | s.Action]) -> Iterator[s.AnyStatement | s.Action]:
    """An offer that is made several times running becomes one that makes itself again."""
    for part, run in ((part, list(run)) for part, run in groupby(parts)):
        if isinstance(part, s.May) and len(run) <= _MOST_MERGED:
            yield reduce(lambda inner, _: replace(part, effects=(*part.effects, inner)), run[1:], part)
        else:
            yield from run


def _only_moves(effects: s.Effects) -> bool:
    return len(effects) == 1 and isinstance(effects[0], s.GotoScene)


def _is_short(effects: s.Effects) -> bool:
    """Whether they read well as a clause: with no prose, no move to another part and no branches."""
    return not any(isinstance(part, s.If | s.May | s.Say | s.GotoScene | s.Todo) for part in s.nested(effects))


def _named(words: Phrasing, part: s.AnyPart, name: str, effects: s.Effects, depth: int) -> StatementLine:
    return replace(_line(name, [part], depth), targets=[], workings=list(_outline(words, effects)))


def _branches(words: Phrasing, first: s.If, depth: int) -> Iterator[StatementLine]:
    rest: s.Effects = (first,)
    while rest:
        if len(rest) == 1 and isinstance(part := rest[0], s.If):
            lead = f"{'If' if part is first else 'Or else, if'} {words.clause(part.condition)}:"
            test, effects = [s.If(part.condition, ())], part.effects
            rest = part.otherwise.effects if part.otherwise else ()
        else:
            lead, test, effects, rest = "Otherwise:", [], rest, ()
        if _is_short(effects):
            yield _line(f"{lead} {told_effects(words, effects)}", [*test, *effects], depth)
        else:
            yield StatementLine("branch", lead, _flags(test), depth=depth)
            yield from _outline(words, effects, depth + 1)


def _renamed(part: s.AnyPart, names: dict[str, str]) -> s.AnyPart:
    return replace(part, scene=names[part.scene]) if isinstance(part, s.Choice | s.GotoScene) and part.scene else part


def _offer(words: Phrasing, section: Section, choice: s.Choice) -> Iterator[StatementLine]:
    """A choice, to be told among the statements of its scene, and then what follows from taking it."""
    way = _turning(words, section, choice)
    targets = [] if choice.scene else [way.target]
    yield StatementLine("offer", choice.shown(way.target), targets=targets, scene=choice.scene)
    if way.condition:
        yield StatementLine("branch", f"Offered {way.condition}.", way.flags, depth=1)
    yield from _outline(words, choice.effects, 1)


def header(book: Book) -> list[StatementLine]:
    """A counter that starts at nothing and has no limit goes without saying."""
    words = Phrasing(book := as_told(book))
    texts = [f"the book sets {words.name(name)} to {number_text(value)}" for name, value in book.params.items()]
    texts += [_counter(words, own) for own in book.counters if own.start != e.FALSE or own.maximum is not None]
    lines = [*(_line(text) for text in texts), *_outline(words, [*book.setup, *book.actions])]
    for group in book.groups:
        if group.maximum is not None:
            lines.append(_line(f"the limit of your {words.name(group.name)} is {words.number(group.maximum)}"))
    for bonus in book.bonuses:
        when = "" if bonus.condition is None else f"if {words.clause(bonus.condition)}, "
        text = f"in a fight, {when}{attack_change(words, bonus.value)}"
        lines.append(_line(text, [bonus]))
    rules = {"In every section:": book.each, "After a fight:": book.after_fight}
    for when, parts in (rules | {"After a section with no fight:": book.after_no_fight}).items():
        if inside := list(_outline(words, parts, 1)):
            lines += [StatementLine("branch", when), *inside]
    return lines


def _counter(words: Phrasing, counter: Counter) -> str:
    most = counter.maximum and ("that" if isinstance(counter.maximum, e.Initial) else words.number(counter.maximum))
    if words.is_scripted:
        return f"at first {counter.name} is {words.number(counter.start)}" + f", counted up to {most}" * bool(most)
    return f"you start with {words.so_many(counter.start, counter.name)}" + f", and can’t go above {most}" * bool(most)


def _line(text: str, parts: Sequence[s.AnyPart] = (), depth: int = 0) -> StatementLine:
    """The sentence that tells of these parts."""
    inside = list(s.nested(parts))
    kind = next((_KINDS[type(inner)] for inner in inside if type(inner) in _KINDS), "other")
    targets = [inner.target for inner in inside if isinstance(inner, s.Goto)]
    targets += [inner.escape for inner in inside if isinstance(inner, s.Fight) and inner.escape]
    scene = next((part.scene for part in parts if isinstance(part, s.GotoScene)), "")
    sentence = text[:1].upper() + text[1:] + "." * (text[-1] not in ".!?…”")
    return StatementLine(kind, sentence, _flags(parts), targets, depth, scene)


def _turning(words: Phrasing, section: Section, choice: s.Choice) -> Turning:
    condition = "otherwise" if choice.otherwise else words.if_clause(choice.condition).strip()
    target, effects = target_of(words.book, section.id, choice), list(_outline(words, choice.effects))
    return Turning(target, choice.label, condition, effects, _flags([choice]), choice.hidden)


def _flags(parts: Sequence[s.AnyPart]) -> list[str]:
    names: list[str] = []
    for inner in s.nested(parts):
        names += [node.name for expr in s.expressions_of(inner) for node in e.walk(expr) if isinstance(node, e.Flag)]
        names += inner.flags if isinstance(inner, s.Gain | s.Lose | s.Choose | s.Stash) else ()
    return list(dict.fromkeys(names))
