"""What every fight has in common, whatever the rules: the foes' stats, the rounds, and the fight's clauses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gamebook.model.book import Book, fault
from gamebook.model.expressions import FALSE, TRUE, Count, Expr, Flag, Number, Word, apply, possibly, substitute
from gamebook.model.statements import Clause, Fight, Modifier
from gamebook.rules.assembler import Assembler
from gamebook.rules.guarding import scripted
from gamebook.rules.registry import rules_named
from gamebook.rules.ruleset import Fighter, RuleSet
from gamebook.rules.script import (
    NOTHING,
    Script,
    assign,
    begin,
    computable,
    count_up,
    decide,
    loop,
    require,
    require_whole,
    sequence,
    set_word,
    settle,
    when,
)
from gamebook.rules.steps import Option, private
from gamebook.rules.unknowns import assuming, either_way, evaluable
from gamebook.support import limits

FIGHT_WORDS = ("rounds", "hits", "wounds", "foe_roll", "hero_roll", "foe_health", "slain")
_RESET = sequence(*[set_word(name, 0) for name in FIGHT_WORDS])


def foe_health(index: int) -> Count:
    """Where a fight keeps what is left of its first foe, its second, and so on."""
    return Count(private(f"foe {index}"))


def before_mock(counter: str) -> Count:
    """Where a mock fight keeps what a fatal counter was."""
    return Count(private(f"{counter} before the fight"))


def fight_script(out: Assembler, fight: Fight, body: Callable[[Clause], Script], leave: Script) -> Script:
    """`body` gives the script of a clause's effects, and `leave` turns to the section of the fight's escape."""
    if not fight.has_stats:
        return sequence(begin, _RESET, set_word("slain", 1))
    rules = rules_named(out.book.rules or "")
    opening: list[Script] = [begin]
    foes = [_fighter(out, rules, fight, index, opening) for index in range(len(fight.foes))]
    modifiers = [Modifier("bonus", _fixed(out, whole_bonus(out.book, fight), "bonus", opening))]
    for index, modifier in enumerate(fight.modifiers):
        value = modifier.value if modifier.kind == "bonus" else apply("max", modifier.value, 0)
        modifiers.append(replace(modifier, value=_fixed(out, value, f"{modifier.kind} {index}", opening)))
    standing = apply("or", *[foe.alive for foe in foes])
    note_health = set_word("foe_health", apply("+", *[foe.health for foe in foes]))
    until, flight = fight.until or FALSE, (fight.flight and fight.flight.condition) or TRUE

    def exchange(bonus: Expr, drain: Expr) -> Script:
        drained = [assign(foe.health, apply("max", foe.health - drain, 0)) for foe in foes if drain != FALSE]
        return sequence(scripted(rules, rules.round, foes, bonus), *drained)

    def rounds(flee: Script, again: Script) -> Script:
        is_over = sequence(set_word("slain", 1), evaluable(until))
        fight_on = sequence(
            set_word("foe_roll", 0),
            _by_round(out, fight, modifiers, exchange),
            count_up("rounds"),
            note_health,
            body(fight.each_round) if fight.each_round else NOTHING,
            when(standing, either_way(until, NOTHING, again), is_over),
        )
        if fight.escape is None:
            return fight_on
        may_flee = TRUE if fight.escape_after is None else Word("rounds") >= fight.escape_after
        parting = _by_round(out, fight, modifiers, lambda bonus, _: scripted(rules, rules.escape, foes, bonus))
        option = Option(f"Escape to {fight.escape}", may_flee & possibly(flight), rank=1)
        escape = option, sequence(assuming(flight), parting, flee)
        return sequence(evaluable(flight), decide("escape", (Option("Fight"), fight_on), escape))

    healths = [dict(foe.stats)[rules.health] for foe in fight.foes]
    surely_standing = any(isinstance(health := out.resolve(h), Number) and health.value > 0 for h in healths)

    def fighting(flee: Script) -> Script:
        return when(TRUE if surely_standing else standing, loop(partial(rounds, flee)), set_word("slain", 1))

    flee = sequence(body(fight.flight) if fight.flight else NOTHING, leave)
    fought = _mock(out, fighting, flee, note_health) if fight.mock else fighting(flee)
    return sequence(*opening, _RESET, note_health, fought)


def whole_bonus(book: Book, fight: Fight) -> Expr:
    """The fight's own bonus and the book's standing ones."""
    standing = [bonus.value * bonus.condition if bonus.condition else bonus.value for bonus in book.bonuses]
    barred = set(map(Flag, fight.without))
    kept = [substitute(value, lambda leaf: FALSE if leaf in barred else leaf) for value in standing]
    return apply("+", fight.bonus or FALSE, *kept)


def _by_round(out: Assembler, fight: Fight, modifiers: list[Modifier], part: Callable[[Expr, Expr], Script]) -> Script:
    """`part`, under the modifiers that last as long as the present round. It is given their bonus and their drain."""

    def under(active: list[Modifier]) -> Script:
        def joined(op: str, kind: str) -> Expr:
            values = [modifier.value for modifier in active if modifier.kind == kind]
            return values[0] if len(values) == 1 else apply(op, *values)

        def emit(out: Assembler, then: int) -> int:
            out.factors = {kind: joined("*", kind) for kind in ("deals", "takes")}
            first = part(joined("+", "bonus"), joined("+", "drains"))(out, then)
            out.factors = {}
            return first

        return emit

    lasts = [_last_round(out, fight, modifier) for modifier in modifiers]
    script = under([modifier for modifier in modifiers if modifier.rounds is None])
    for end in sorted({last for last in lasts if last is not None}, reverse=True):
        active = [modifier for modifier, last in zip(modifiers, lasts, strict=True) if last is None or last >= end]
        script = when(Word("rounds") < end, under(active), script)
    return script


def _last_round(out: Assembler, fight: Fight, modifier: Modifier) -> int | None:
    if modifier.rounds is None:
        return None
    number = out.resolve(modifier.rounds)
    if not isinstance(number, Number) or number.value < 0 or number.value.denominator != 1:
        raise fault(out.book, fight, "the number of rounds must be a whole number, 0 or more")
    return int(number.value)


def _mock(out: Assembler, fighting: Callable[[Script], Script], flee: Script, note_health: Script) -> Script:
    """The fight ends where the hero would die. However it ends, each fatal counter is put back as it was."""
    kept = {Count(own.name): before_mock(own.name) for own in out.book.counters if own.fatal}
    out.fractional.update(copy for counter, copy in kept.items() if not out.is_whole(counter))

    def emit(out: Assembler, then: int) -> int:
        over = _put_back(out, then)
        out.fallen = note_health(out, over)
        first = fighting(breaking_off(flee))(out, over)
        out.fallen = None
        return first

    return sequence(*[assign(copy, counter) for counter, copy in kept.items()], emit)


def breaking_off(leave: Script) -> Script:
    """Ends any mock fight that is under way, and then leaves."""

    def emit(out: Assembler, then: int) -> int:
        fallen, out.fallen = out.fallen, None
        first = leave(out, then)
        out.fallen = fallen
        return first if fallen is None else _put_back(out, first)

    return emit


def _put_back(out: Assembler, then: int) -> int:
    fatal = [counter for counter in out.book.counters if counter.fatal]
    return sequence(*[settle(counter, before_mock(counter.name), harmless=True) for counter in fatal])(out, then)


def _fighter(out: Assembler, rules: RuleSet, fight: Fight, index: int, opening: list[Script]) -> Fighter:
    foe = fight.foes[index]
    written, stats = dict(foe.stats), {}
    health = foe_health(index)
    for stat, default in rules.foe_stats.items():
        value = written.get(stat) or Number(default or 0)
        whose = f"the {stat} of {foe.name}"
        opening += [computable(value), require_whole(value, f"{whose} is not a whole number")]
        if stat in rules.least:
            opening.append(require(value >= rules.least[stat], f"{whose} is below {rules.least[stat]}"))
        if stat == rules.health:
            opening.append(assign(health, apply("max", value, 0)))
            continue
        stats[stat] = _fixed(out, value, f"foe {index} {stat}", opening)
        number = stats[stat]
        if stat in rules.fixed_stats and not (isinstance(number, Number) and number.value <= limits.FOE_ATTACKS):
            raise fault(out.book, fight, f"{whose} must be a number up to {limits.FOE_ATTACKS}")
    return Fighter(foe.name, health, stats)


def _fixed(out: Assembler, value: Expr, name: str, opening: list[Script]) -> Expr:
    """A fight's expressions are worked out once, as it starts."""
    if isinstance(constant := out.resolve(value), Number):
        return constant
    kept = Count(private(name))
    if not name.startswith("foe") and not out.is_whole(value):
        out.fractional.add(kept)
    opening.append(assign(kept, value))
    return kept
