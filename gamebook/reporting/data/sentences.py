"""Statements in a reader's words."""

from dataclasses import replace
from typing import assert_never

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.wording import listed
from gamebook.reporting.data.phrases import Phrasing, Term, signed, split_sum

_ENDINGS = {"win": "you win", "death": "you die", "end": "the story ends"}
_MULTIPLES = {e.FALSE: "no", e.Number(2): "double", e.Number(3): "treble", e.apply("inv", 2): "half"}


def told(words: Phrasing, part: s.AnyStatement | s.Action) -> str:
    match part:
        case s.Gain(flags) | s.Lose(flags, None, ()) if not any(words.is_thing(e.Flag(name)) for name in flags):
            clauses = [words.clause(e.Flag(name), isinstance(part, s.Gain)) for name in flags]
            return f"now {listed(clauses, most=len(clauses))}"
        case s.Gain(flags, learned):
            return f"{'learn' if learned else 'gain'} {words.names(flags)}"
        case s.Choose(flags, count):
            return f"choose {words.number(count)} of {_things(words, flags)}"
        case s.Lose(flags, count, counters):
            some = f"{words.number(count)} of " if count else "all of " * bool(counters)
            return f"lose {some}{_things(words, (*flags, *counters))}"
        case s.Stash(flags, counters, restores):
            return f"{'get back' if restores else 'hand over'} {_things(words, (*flags, *counters))}"
        case s.Do(_, effects):
            return told_effects(words, effects)
        case s.Change():
            return _change(words, part)
        case s.Roll(value):
            return f"roll {words.number(value)}"
        case s.Test(against):
            return f"test {'against ' * (not isinstance(against, e.Count))}{words.number(against)}"
        case s.Fight():
            return _fight(words, part)
        case s.If(condition, effects, otherwise):
            rest = f"; otherwise: {told_effects(words, otherwise.effects)}" if otherwise else ""
            return f"if {words.clause(condition)}: {told_effects(words, effects)}{rest}"
        case s.May() | s.Action():
            return f"{offered(words, part)}: {told_effects(words, repeats(part)[1])}"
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


def told_effects(words: Phrasing, effects: s.Effects) -> str:
    """A guard inside another is bracketed, so that what follows it does not seem to be guarded by it."""
    each = [(part, told(words, part)) for part in effects if not isinstance(part, s.Allow)]
    texts = [f"({text})" if isinstance(part, s.If | s.May) and len(each) > 1 else text for part, text in each]
    return "; ".join(texts) or "nothing happens"


def offered(words: Phrasing, offer: s.May | s.Action) -> str:
    """What the reader may do, without what follows from it."""
    when, times = "between sections, " * isinstance(offer, s.Action), repeats(offer)[0]
    what = f" choose “{offer.label}”" * bool(offer.label) + f" up to {times} times" * (times > 1)
    return f"{when}you may{what}{words.if_clause(offer.condition)}"


def repeats(offer: s.May | s.Action) -> tuple[int, s.Effects]:
    """How often it is made, where it ends by making itself again, and what it does each time."""
    if offer.effects and isinstance(inner := offer.effects[-1], s.May):
        times, effects = repeats(inner)
        if replace(inner, effects=effects) == replace(offer, effects=offer.effects[:-1]):
            return times + 1, effects
    return 1, offer.effects


def attack_change(words: Phrasing, value: e.Expr) -> str:
    """As "add 2 to your attack, and take 4 off your attack if you have no sword"."""
    always, sometimes = split_sum(words.folded(value))
    clauses = []
    for term, condition in [*((term, None) for term in always), *sometimes]:
        is_loss, size = signed(term)
        if isinstance(size, e.Op):
            text = f"{'take off' if is_loss else 'add to'} your attack {words.number(size)}"
        else:
            text = f"take {words.number(size)} off" if is_loss else f"add {words.number(size)} to"
            text += " your attack"
        clauses.append(text + words.if_clause(condition))
    return "; and ".join(clauses)


def _change(words: Phrasing, change: s.Change) -> str:
    counter, operator, value = change.counter, change.operator, words.folded(change.value)
    subject, start = words.number(counter), e.Initial(counter.name)
    noun = "initial " * isinstance(counter, e.Initial) + counter.name
    always, sometimes = split_sum(value)
    if operator == "*=":
        return f"multiply {subject} by {words.number(value)}"
    if (operator, value) == ("=", start) or (operator == "+=" and _restores(words, counter, always, sometimes)):
        return f"{subject} goes back to its initial value"
    if operator == "=":
        return f"set {subject} to {words.number(value)}"
    if not always and len(sometimes) == 1:
        [(value, condition)] = sometimes
        return _change(words, replace(change, value=value)) + words.if_clause(condition)
    is_negative, size = signed(value)
    is_loss = is_negative != (operator == "-=")
    if words.is_scripted:
        return f"{'lower' if is_loss else 'raise'} {subject} by {words.number(size)}"
    if is_loss and size == counter:
        return f"lose all {subject}"
    return f"{'lose' if is_loss else 'gain'} {words.so_many(size, noun)}"


def _restores(words: Phrasing, counter: e.Expr, always: list[e.Expr], sometimes: list[Term]) -> bool:
    """Whether gaining this sum brings a counter to its initial value."""
    if not isinstance(counter, e.Count) or sometimes:
        return False
    start = e.Initial(counter.name)
    ranges = ((own.minimum, own.maximum) for own in words.book.counters if own.name == counter.name)
    is_capped = (e.FALSE, start) in ranges
    return always == [start, -counter] or (is_capped and always == [start])


def _fight(words: Phrasing, fight: s.Fight) -> str:
    texts = ["fight " + listed([_foe(words, foe) for foe in fight.foes], most=len(fight.foes))]
    if fight.bonus is not None:
        texts.append(attack_change(words, fight.bonus))
    for modifier in fight.modifiers:
        span = f"until the end of round {words.number(modifier.rounds)}, " if modifier.rounds else ""
        texts.append(span + _modifier(words, modifier))
    if fight.without:
        texts.append(f"you get no bonus from {_things(words, fight.without, 'or')}")
    if fight.mock:
        texts.append("it does you no lasting harm")
    if fight.each_round:
        texts.append(f"after each round, {_bracketed(words, fight.each_round.effects)}")
    if fight.until is not None:
        texts.append(f"it stops when {words.clause(fight.until)}")
    if fight.escape is not None:
        after = "" if fight.escape_after is None else f" after round {words.number(fight.escape_after)}"
        when = words.if_clause(fight.flight.condition if fight.flight else None)
        texts.append(f"you may escape to {fight.escape}{after}{when}")
    if fight.flight and fight.flight.effects:
        texts.append(f"if you do, {_bracketed(words, fight.flight.effects)}")
    return "; ".join(texts)


def _bracketed(words: Phrasing, effects: s.Effects) -> str:
    return f"({text})" if ";" in (text := told_effects(words, effects)) or ":" in text else text


def _modifier(words: Phrasing, modifier: s.Modifier) -> str:
    value = words.folded(modifier.value)
    if modifier.kind == "bonus":
        return attack_change(words, value)
    if modifier.kind == "drains":
        return f"in each round the foe also loses {words.number(value)}"
    blows, when = "your blows" if modifier.kind == "deals" else "the foe’s blows", ""
    match split_sum(value):
        case [e.TRUE], [(e.Number() as more, condition)]:
            value, when = more + 1, words.if_clause(condition)
    if value in _MULTIPLES:
        return f"{blows} do {_MULTIPLES[value]} damage{when}"
    return f"the damage of {blows} is multiplied by {words.number(value)}{when}"


def _foe(words: Phrasing, foe: s.Foe) -> str:
    stats = ", ".join(f"{words.name(name)} {words.number(value)}" for name, value in foe.stats)
    return foe.name + f" ({stats})" * bool(stats)


def _things(words: Phrasing, names: tuple[str, ...], joint: str = "and") -> str:
    """Things, with a group's name in place of all its members."""
    for group in words.book.groups:
        members = {*group.flags, *group.counters}
        if len(members) > 1 and members <= set(names):
            names = (f"your {group.name}", *(name for name in names if name not in members))
    return words.names(names, joint)
