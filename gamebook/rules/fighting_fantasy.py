"""Fighting Fantasy: skill, stamina and luck."""

from collections.abc import Sequence

from gamebook.model.expressions import Count, Dice, Expr, Number, Word, apply
from gamebook.rules.combat import dice, hurt, stat, weaken
from gamebook.rules.ruleset import Fighter, RuleSet
from gamebook.rules.script import (
    NOTHING,
    Script,
    assign,
    contest,
    count_up,
    decide,
    if_read,
    sequence,
    set_word,
    test,
    when,
)
from gamebook.rules.steps import Option, Side, private

SKILL, LUCK = Count("skill"), Count("luck")
BLOW, LUCKY_BLOW, UNLUCKY_BLOW = 2, 4, 1
ESCAPE_WOUND = 2


def _round(foes: Sequence[Fighter], bonus: Expr) -> Script:
    def against(target: Fighter) -> Script:
        others = [
            when(foe.alive, _exchange(foe, bonus, won=NOTHING))
            for foe in foes
            for _ in range(attacks(foe) - (foe is target))
        ]
        return sequence(_exchange(target, bonus, won=_hit(target)), *others)

    if len(foes) == 1:
        return against(foes[0])
    return decide("target", *[(Option(f"Attack {f.name}", f.alive, rank), against(f)) for rank, f in enumerate(foes)])


def attacks(foe: Fighter) -> int:
    number = foe.stats["attacks"]
    assert isinstance(number, Number)
    return int(number.value)


def _exchange(foe: Fighter, bonus: Expr, won: Script) -> Script:
    hero = Side("You", SKILL + bonus, 2)
    lost = sequence(count_up("wounds"), _wound(foe.stats["damage"]))
    thrown = Count(private("foe's dice"))
    apart = sequence(
        assign(thrown, Dice(2, Number(6)), low_is_good=True),
        set_word("foe_roll", apply("max", Word("foe_roll"), thrown)),
        contest(hero, Side(foe.name, foe.stats["skill"] + thrown), won=won, tied=NOTHING, lost=lost),
    )
    together = contest(hero, Side(foe.name, foe.stats["skill"], 2), won=won, tied=NOTHING, lost=lost)
    return if_read("foe_roll", apart, together)


def _hit(foe: Fighter) -> Script:
    plain, lucky, unlucky = (weaken(foe, blow) for blow in (BLOW, LUCKY_BLOW, UNLUCKY_BLOW))
    return sequence(count_up("hits"), _with_luck("Strike", "Test your Luck to strike harder", plain, lucky, unlucky))


def _wound(damage: Expr) -> Script:
    plain, lucky, unlucky = (hurt("stamina", loss) for loss in (damage, apply("max", damage - 1, 0), damage + 1))
    return _with_luck("Take the wound", "Test your Luck to soften it", plain, lucky, unlucky)


def _with_luck(accept: str, gamble: str, plain: Script, lucky: Script, unlucky: Script) -> Script:
    tested = Option(gamble, rank=1), test(LUCK, "luck", lucky, unlucky)
    return decide("luck", (Option(accept), plain), tested, is_optional_help=True, is_finite=True)


FIGHTING_FANTASY = RuleSet(
    name="fighting-fantasy",
    stats=(
        stat("skill", dice(1) + 6, capped=True),
        stat("stamina", dice(2) + 12, capped=True, fatal=True),
        stat("luck", dice(1) + 6, capped=True),
    ),
    foe_stats={"skill": None, "stamina": None, "damage": 2, "attacks": 1},
    health="stamina",
    round=_round,
    escape=lambda foes, bonus: sequence(count_up("wounds"), _wound(Number(ESCAPE_WOUND))),
    foes_together=True,
    has_foe_roll=True,
    least={"damage": 0, "attacks": 1},
    fixed_stats=frozenset({"attacks"}),
)
