"""Each section's statements and choices, in a reader's words."""

from dataclasses import replace
from typing import assert_never

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, Section, target_of, with_constants
from gamebook.model.hiding import EARLIER, as_told
from gamebook.model.rewriting import rewritten
from gamebook.model.wording import listed, number_text, plain_text
from gamebook.reporting.data.contents import Entry, StatementLine, Turning

_KINDS = {s.Fight: "fight", s.Gain: "gain", s.Choose: "gain", s.Lose: "lose", s.Roll: "dice", s.Test: "dice"}
_KINDS |= {s.Ending: "ending", s.Todo: "todo"}
_ENDINGS = {"win": "you win", "death": "you die", "end": "the story ends"}
_COMPARISONS = {"=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}
_MODIFIERS = {"bonus": "your attack is changed by {}", "deals": "what the foe loses is multiplied by {}"}
_MODIFIERS |= {"takes": "what you lose is multiplied by {}", "drains": "the foe also loses {} in each round"}
_WORDS = {"passed": "you passed the test", "failed": "you failed the test", "slain": "the foe is slain"}
_WORDS |= {"lucky": "you are lucky", "unlucky": "you are unlucky"}
_WORDS |= {"otherwise": "no other way is open", EARLIER.word: f"you have made {EARLIER.word}"}
_NO_OTHER_WAY = e.Word("otherwise")


def entry(book: Book, section: Section) -> Entry:
    """A scene's name may be made up, so scenes are told as numbered parts."""
    numbers = {scene.name: f"part {number}" for number, scene in enumerate(section.scenes, 2)}
    if book.hidden:
        section = as_told(Book(sections={"": section}, start="", hidden=tuple(book.unseen))).sections[""]
    if numbers:
        alone = Book(sections={section.id: section}, start=section.id)
        section = rewritten(alone, lambda parts: [_renamed(part, numbers) for part in parts]).sections[section.id]
    lines: list[StatementLine] = []
    for place, name in zip(section.places, ["", *numbers.values()], strict=True):
        lines += [StatementLine("other", f"{name.capitalize()}:")] if name else []
        lines += _lines(book, place.statements)
        lines += [_line(book, _offer(section, choice, book)) for choice in place.choices if numbers]
    ways = [choice for place in section.places for choice in place.choices if not choice.scene]
    return Entry(section.title, section.text, lines, [_turning(book, section, choice) for choice in ways])


def _renamed(part: s.AnyPart, names: dict[str, str]) -> s.AnyPart:
    return replace(part, scene=names[part.scene]) if isinstance(part, s.Choice | s.GotoScene) and part.scene else part


def _offer(section: Section, choice: s.Choice, book: Book) -> s.May:
    """A choice, to be told among the statements of its scene."""
    onward = s.GotoScene(choice.scene) if choice.scene else s.Goto(target_of(book, section.id, choice))
    condition = _NO_OTHER_WAY if choice.otherwise else choice.condition
    return s.May(choice.label, condition, (*choice.effects, onward))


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
        text = f"In a fight, your attack is changed by {plain_text(bonus.value)}{_if(bonus.condition)}."
        lines.append(StatementLine("fight", text, _flags(bonus)))
    rules = {"in every section": book.each, "after a fight": book.after_fight}
    for when, parts in (rules | {"after a section with no fight": book.after_no_fight}).items():
        lines += [_line(book, part, f"{when}: ") for part in parts if not isinstance(part, s.Allow)]
    return lines


def _counter(counter: Counter) -> str:
    most = "" if counter.maximum is None else f"; it cannot rise above {plain_text(counter.maximum)}"
    return f"You start with {_amount(counter.start)} {counter.name}{most}."


def _lines(book: Book, statements: s.Effects) -> list[StatementLine]:
    return [_line(book, part) for part in statements if not isinstance(part, s.Allow)]


def _line(book: Book, part: s.AnyStatement | s.Action, lead: str = "") -> StatementLine:
    text, inside = lead + _told(book, part), list(s.nested([part]))
    kind = next((_KINDS[type(inner)] for inner in inside if type(inner) in _KINDS), "other")
    targets = [inner.target for inner in inside if isinstance(inner, s.Goto)]
    targets += [inner.escape for inner in inside if isinstance(inner, s.Fight) and inner.escape]
    return StatementLine(kind, text[:1].upper() + text[1:] + "." * (text[-1] not in ".!?…”"), _flags(part), targets)


def _turning(book: Book, section: Section, choice: s.Choice) -> Turning:
    condition = "otherwise" if choice.otherwise else _if(choice.condition).strip()
    effects = [line.text for line in _lines(book, choice.effects)]
    return Turning(target_of(book, section.id, choice), choice.label, condition, effects, _flags(choice), choice.hidden)


def _flags(part: s.AnyPart) -> list[str]:
    names: list[str] = []
    for inner in s.nested([part]):
        names += [node.name for expr in s.expressions_of(inner) for node in e.walk(expr) if isinstance(node, e.Flag)]
        names += inner.flags if isinstance(inner, s.Gain | s.Lose | s.Choose | s.Stash) else ()
    return list(dict.fromkeys(names))


def _told(book: Book, part: s.AnyStatement | s.Action) -> str:
    match part:
        case s.Gain(flags, learned):
            return f"{'learn' if learned else 'gain'} {_all(flags)}"
        case s.Choose(flags, count):
            return f"choose {plain_text(with_constants(count, book.params))} of {_things(book, flags)}"
        case s.Lose(flags, count, counters):
            some = f"{plain_text(with_constants(count, book.params))} of " if count else "all of " * bool(counters)
            return f"lose {some}{_things(book, (*flags, *counters))}"
        case s.Stash(flags, counters, restores):
            return f"{'get back' if restores else 'hand over'} {_things(book, (*flags, *counters))}"
        case s.Do(_, effects):
            return _effects(book, effects)
        case s.Change(counter, "+=" | "-=" as operator, value):
            return f"{'gain' if operator == '+=' else 'lose'} {_amount(value)} {plain_text(counter)}"
        case s.Change(counter, operator, value):
            verb = "is multiplied by" if operator == "*=" else "becomes"
            return f"your {plain_text(counter)} {verb} {plain_text(value)}"
        case s.Roll(value):
            return f"roll {plain_text(value)}"
        case s.Test(against):
            return f"test {'your' if isinstance(against, e.Count) else 'against'} {plain_text(against)}"
        case s.Fight():
            return _fight(book, part)
        case s.If(condition, effects, otherwise):
            rest = f"; otherwise: {_effects(book, otherwise.effects)}" if otherwise else ""
            return f"if {_clause(condition)}: {_effects(book, effects)}{rest}"
        case s.May(label, condition, effects) | s.Action(label, condition, effects):
            when = "between sections, " * isinstance(part, s.Action)
            return f"{when}you may{f' choose “{label}”' * bool(label)}{_if(condition)}: {_effects(book, effects)}"
        case s.Goto(target):
            return f"go to {target}"
        case s.GotoScene(scene):
            return f"go on at {scene}"
        case s.Say(text):
            return f"“{text}”"
        case s.Ending(outcome, label):
            return _ENDINGS[outcome] + f": {label}" * bool(label)
        case s.Todo(note):
            return "not written down" + f": {note}" * bool(note)
        case s.Allow():
            return "nothing happens"
        case _:
            assert_never(part)


def _effects(book: Book, effects: s.Effects) -> str:
    """A guard inside another is bracketed, so that what follows it does not seem to be guarded by it."""
    told = [(part, _told(book, part)) for part in effects if not isinstance(part, s.Allow)]
    words = [f"({text})" if isinstance(part, s.If | s.May) and len(told) > 1 else text for part, text in told]
    return "; ".join(words) or "nothing happens"


def _fight(book: Book, fight: s.Fight) -> str:
    words = ["fight " + _all([_foe(foe) for foe in fight.foes])]
    if fight.bonus is not None:
        words.append(f"your attack is changed by {plain_text(fight.bonus)}")
    for modifier in fight.modifiers:
        span = f" until the end of round {plain_text(modifier.rounds)}" if modifier.rounds else ""
        words.append(_MODIFIERS[modifier.kind].format(plain_text(modifier.value)) + span)
    if fight.without:
        words.append(f"you get no bonus from {_things(book, fight.without)}")
    if fight.mock:
        words.append("it does you no lasting harm")
    if fight.each_round:
        words.append(f"after each round: ({_effects(book, fight.each_round.effects)})")
    if fight.until is not None:
        words.append(f"it stops when {_clause(fight.until)}")
    if fight.escape is not None:
        after = "" if fight.escape_after is None else f" after round {plain_text(fight.escape_after)}"
        words.append(f"you may escape to {fight.escape}{after}{_if(fight.flight.condition if fight.flight else None)}")
    if fight.flight and fight.flight.effects:
        words.append(f"if you do: ({_effects(book, fight.flight.effects)})")
    return "; ".join(words)


def _foe(foe: s.Foe) -> str:
    stats = ", ".join(f"{name} {plain_text(value)}" for name, value in foe.stats)
    return foe.name + f" ({stats})" * bool(stats)


def _if(condition: e.Expr | None) -> str:
    return "" if condition is None else f" if {_clause(condition)}"


def _clause(condition: e.Expr, inside: bool = False) -> str:
    match condition:
        case e.Flag(name):
            return f"you have {name}"
        case e.Op("not", (e.Flag(name),)):
            return f"you don't have {name}"
        case e.Unknown(words):
            return f"“{words}” (not known)"
        case e.Visited(section):
            return f"you have been to {section}"
        case e.Op("not", (e.Visited(section),)):
            return f"you have not been to {section}"
        case e.Word(word) if word in _WORDS:
            return _WORDS[word]
        case e.Op("and" | "or" as joint, parts):
            if all(isinstance(part, e.Flag) for part in parts):
                text = "you have " + listed(map(plain_text, parts), joint, len(parts))
            else:
                text = f" {joint} ".join(_clause(part, inside=True) for part in parts)
            return f"({text})" if inside else text
        case e.Op("=", (e.Word("foe_roll"), e.Number() as face)):
            return f"the foe rolls {plain_text(face)}"
        case e.Op("in", (subject, low, high)):
            return f"{_subject(subject)} is from {plain_text(low)} to {plain_text(high)}"
        case e.Op(comparison, (left, right)) if comparison in _COMPARISONS:
            return f"{_subject(left)} {_COMPARISONS[comparison]} {_subject(right)}"
    return plain_text(condition)


def _subject(expr: e.Expr) -> str:
    lead = "your " if isinstance(expr, e.Count | e.Initial) else "the " if expr == e.Word("roll") else ""
    return lead + plain_text(expr)


def _amount(value: e.Expr) -> str:
    return plain_text(value) if isinstance(value, e.Number | e.Dice) else f"({plain_text(value)})"


def _things(book: Book, names: tuple[str, ...]) -> str:
    """Things, with a group's name in place of all its members."""
    for group in book.groups:
        members = {*group.flags, *group.counters}
        if len(members) > 1 and members <= set(names):
            names = (f"your {group.name}", *(name for name in names if name not in members))
    return _all(names)


def _all(names: tuple[str, ...] | list[str]) -> str:
    return listed(names, most=len(names))
