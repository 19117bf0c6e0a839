"""What every fight has in common, whatever the rules: the foes' stats, the rounds, `escape` and `until`."""

from gamebook.model.book import fault
from gamebook.model.expressions import FALSE, TRUE, Count, Expr, Number, Word, apply
from gamebook.model.statements import Fight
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
    when,
)
from gamebook.rules.steps import Option, private
from gamebook.support import limits

FIGHT_WORDS = ("rounds", "hits", "wounds", "foe_roll", "slain")
_RESET = sequence(*[set_word(name, 0) for name in FIGHT_WORDS])


def foe_health(index: int) -> Count:
    """Where a fight keeps what is left of its first foe, its second, and so on."""
    return Count(private(f"foe {index}"))


def fight_script(out: Assembler, fight: Fight, flee: Script) -> Script:
    """`flee` leaves the section for the fight's escape."""
    if not fight.has_stats:
        return sequence(begin, _RESET, set_word("slain", 1))
    rules = rules_named(out.book.rules or "")
    opening: list[Script] = [begin]
    foes = [_fighter(out, rules, fight, index, opening) for index in range(len(fight.foes))]
    bonus = _fixed(out, fight.bonus or FALSE, "bonus", opening)
    standing = apply("or", *[foe.alive for foe in foes])
    until = fight.until or FALSE

    def rounds(again: Script) -> Script:
        goes_on = sequence(computable(until), when(until, NOTHING, again))
        is_over = sequence(set_word("slain", 1), computable(until))
        exchange = sequence(set_word("foe_roll", 0), scripted(rules, rules.round, foes, bonus), count_up("rounds"))
        fight_on = sequence(exchange, when(standing, goes_on, is_over))
        if fight.escape is None:
            return fight_on
        may_flee = TRUE if fight.escape_after is None else Word("rounds") >= fight.escape_after
        parting = scripted(rules, rules.escape, foes, bonus)
        escape = Option(f"Escape to {fight.escape}", may_flee, rank=1), sequence(parting, flee)
        return decide("escape", (Option("Fight"), fight_on), escape)

    healths = [dict(foe.stats)[rules.health] for foe in fight.foes]
    surely_standing = any(isinstance(health := out.resolve(h), Number) and health.value > 0 for h in healths)
    return sequence(*opening, _RESET, when(TRUE if surely_standing else standing, loop(rounds), set_word("slain", 1)))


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
    if name == "bonus" and not out.is_whole(value):
        out.fractional.add(kept)
    opening.append(assign(kept, value))
    return kept
