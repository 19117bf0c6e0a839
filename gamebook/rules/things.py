"""The things that a reader carries: gaining, choosing, losing, putting away, and running out of room."""

from collections.abc import Iterable, Sequence

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Group, fault
from gamebook.model.names import fold
from gamebook.rules.assembler import Assembler, stashed
from gamebook.rules.script import NOTHING, Script, assign, change, decide, loop, mark, sequence, sourced, when
from gamebook.rules.steps import Option
from gamebook.support import limits

Offers = list[tuple[Option, Script]]


def gain(out: Assembler, flags: Sequence[str]) -> Script:
    """Gaining one word of a state loses its others. Of two words that are gained at once, the last stays."""
    replaced: set[str] = set()
    for flag in flags:
        replaced = (replaced | out.state_of.get(flag, frozenset())) - {flag}
    return mark(gain=[flag for flag in flags if flag not in replaced], lose=list(replaced))


def choose(out: Assembler, statement: s.Choose) -> Script:
    offers = [(Option(f"Take {name}", ~e.Flag(flag)), gain(out, [flag])) for flag, name in _named(out, statement.flags)]
    return sequence(*[_pick("choose", offers)] * min(_how_many(out, "choose", statement), len(offers)))


def lose(out: Assembler, statement: s.Lose) -> Script:
    if statement.count is None:
        return sequence(mark(lose=statement.flags), *[change(name, _least(out, name)) for name in statement.counters])
    offers, number = _losses(out, statement.flags, statement.counters), _how_many(out, "lose", statement)
    if statement.counters and number > limits.PICKS:
        raise fault(out.book, statement, f"this loses over {limits.PICKS:,} things one by one, which is the limit")
    return sequence(*[_pick("lose", offers)] * (number if statement.counters else min(number, len(offers))))


def stash(out: Assembler, statement: s.Stash) -> Script:
    moves = []
    for name in statement.flags:
        away = stashed(name)
        back = when(e.Flag(away), sequence(mark(lose=[away]), gain(out, [name])))
        moves.append(back if statement.restores else when(e.Flag(name), mark(gain=[away], lose=[name])))
    for name in statement.counters:
        held, kept, least = e.Count(name), e.Count(stashed(name)), _least(out, name)
        if statement.restores:
            moves += [change(name, held + kept), assign(kept, 0)]
        else:
            moves += [assign(kept, kept + held - least), change(name, least)]
    return sequence(*moves)


def making_room(out: Assembler, raised: Iterable[e.Expr], lowered: Iterable[e.Expr] = ()) -> Script:
    """The reader drops things from each group that these changes, or what is dropped for them, have made too full."""
    raised, lowered = set(raised), set(lowered)
    limited = [(group, group.maximum) for group in out.book.groups if group.maximum]
    groups: list[Group] = []
    while more := [
        group
        for group, maximum in limited
        if group not in groups and (raised & out.limited_by[group.name] or lowered.intersection(e.walk(maximum)))
    ]:
        groups += more
        lowered.update(member for group in more for member, _ in group.members)
    return _keep_within(out, [group for group, _ in limited if group in groups])


def _keep_within(out: Assembler, groups: Sequence[Group]) -> Script:
    """The reader drops one thing after another from the first group that is too full, until all fit."""

    def dropping(again: Script) -> Script:
        script = NOTHING
        for group in reversed(groups):
            if group.maximum is not None:
                offers = _losses(out, group.flags, group.counters)
                is_too_full = (group.total > group.maximum) & e.apply("or", *[option.guard for option, _ in offers])
                script = sourced(group, when(is_too_full, sequence(decide("lose", *offers), again), script))
        return script

    return loop(dropping) if any(group.maximum for group in groups) else NOTHING


def _losses(out: Assembler, flags: Sequence[str], counters: Sequence[str]) -> Offers:
    offers = [(Option(f"Give up {name}", e.Flag(flag)), mark(lose=[flag])) for flag, name in _named(out, flags)]
    for name, shown in _named(out, counters, len(flags)):
        count = e.Count(name)
        offers.append((Option(f"Give up one of {shown}", count > _least(out, name)), change(name, count - 1)))
    return offers


def _named(out: Assembler, things: Sequence[str], before: int = 0) -> list[tuple[str, str]]:
    """Each with the words for it in a list of options, where a hidden one goes by its place."""
    return [(own, f"option {at}" if own in out.book.unseen else own) for at, own in enumerate(things, before + 1)]


def _pick(kind: str, offers: Offers) -> Script:
    return when(e.apply("or", *[option.guard for option, _ in offers]), decide(kind, *offers), NOTHING)


def _least(out: Assembler, counter: str) -> e.Expr:
    return out.counters[fold(counter)].minimum


def _how_many(out: Assembler, verb: str, statement: s.Choose | s.Lose) -> int:
    number = out.resolve(statement.count or e.FALSE)
    if not isinstance(number, e.Number) or number.value < 0 or number.value.denominator != 1:
        raise fault(out.book, statement, f"the number to {verb} must be a whole number, 0 or more")
    return int(number.value)
