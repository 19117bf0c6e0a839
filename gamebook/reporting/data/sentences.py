"""Statements and conditions in a reader's words."""

import re
from typing import assert_never

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, with_constants
from gamebook.model.hiding import EARLIER
from gamebook.model.wording import listed, plain_text

_ENDINGS = {"win": "you win", "death": "you die", "end": "the story ends"}
_COMPARISONS = {"=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}
_MODIFIERS = {"bonus": "your attack is changed by {}", "deals": "what the foe loses is multiplied by {}"}
_MODIFIERS |= {"takes": "what you lose is multiplied by {}", "drains": "the foe also loses {} in each round"}
_WORDS = {"passed": "you passed the test", "failed": "you failed the test", "slain": "the foe is slain"}
_WORDS |= {"lucky": "you are lucky", "unlucky": "you are unlucky"}
_WORDS |= {"otherwise": "no other way is open", EARLIER.word: f"you have made {EARLIER.word}"}
# A state's flag, such as "door is open", or a list's, such as "$bag has key", is a clause already.
_VERB = re.compile(r" (is|has) ")


def spaced(book: Book, text: str) -> str:
    """With "combat skill" for the counter `combat_skill`."""
    for name in (counter.name for counter in book.counters if "_" in counter.name):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", lambda found: found[0].replace("_", " "), text)
    return text


def told(book: Book, part: s.AnyStatement | s.Action) -> str:
    match part:
        case s.Gain(flags) if all(map(_VERB.search, flags)):
            return f"now {_all(flags)}"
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
            return f"{'gain' if operator == '+=' else 'lose'} {amount(value)} {plain_text(counter)}"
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
            return f"{when}you may{f' choose “{label}”' * bool(label)}{if_clause(condition)}: {_effects(book, effects)}"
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
    each = [(part, told(book, part)) for part in effects if not isinstance(part, s.Allow)]
    words = [f"({text})" if isinstance(part, s.If | s.May) and len(each) > 1 else text for part, text in each]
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
        words.append(
            f"you may escape to {fight.escape}{after}{if_clause(fight.flight.condition if fight.flight else None)}"
        )
    if fight.flight and fight.flight.effects:
        words.append(f"if you do: ({_effects(book, fight.flight.effects)})")
    return "; ".join(words)


def _foe(foe: s.Foe) -> str:
    stats = ", ".join(f"{name} {plain_text(value)}" for name, value in foe.stats)
    return foe.name + f" ({stats})" * bool(stats)


def if_clause(condition: e.Expr | None) -> str:
    return "" if condition is None else f" if {_clause(condition)}"


def _clause(condition: e.Expr, inside: bool = False) -> str:
    match condition:
        case e.Flag(name) if _VERB.search(name):
            return name
        case e.Op("not", (e.Flag(name),)) if _VERB.search(name):
            return _VERB.sub(lambda verb: " is not " if verb[1] == "is" else " does not have ", name, count=1)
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
            if all(isinstance(part, e.Flag) and not _VERB.search(part.name) for part in parts):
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


def amount(value: e.Expr) -> str:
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
