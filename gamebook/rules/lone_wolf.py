"""Lone Wolf: combat skill, endurance, and Joe Dever's Combat Results Table."""

from collections.abc import Sequence

from gamebook.model.expressions import TRUE, Count, Expr, Lookup, apply
from gamebook.rules.combat import dice, hurt, stat, weaken
from gamebook.rules.ruleset import Fighter, RuleSet
from gamebook.rules.script import (
    NOTHING,
    Script,
    assign,
    change,
    count_up,
    die,
    require_whole,
    sequence,
    set_word,
    when,
)
from gamebook.rules.steps import private

COMBAT_SKILL = Count("combat_skill")

# Endurance lost, foe/hero; K is killed outright. The rows are for the numbers 1 to 9, then 0.
# The columns are for ratios of -11 or less, -10 and -9, ..., -2 and -1, 0, 1 and 2, ..., 9 and 10, 11 or more.
_TABLE = """
     0/K  0/K  0/8  0/6  1/6  2/5  3/5  4/5  5/4  6/4  7/4  8/3  9/3
     0/K  0/8  0/7  1/6  2/5  3/5  4/4  5/4  6/3  7/3  8/3  9/3 10/2
     0/8  0/7  1/6  2/5  3/5  4/4  5/4  6/3  7/3  8/3  9/2 10/2 11/2
     0/8  1/7  2/6  3/5  4/4  5/4  6/3  7/3  8/2  9/2 10/2 11/2 12/2
     1/7  2/6  3/5  4/4  5/4  6/3  7/2  8/2  9/2 10/2 11/2 12/2 14/1
     2/6  3/6  4/5  5/4  6/3  7/2  8/2  9/2 10/2 11/1 12/1 14/1 16/1
     3/5  4/5  5/4  6/3  7/2  8/2  9/1 10/1 11/1 12/0 14/0 16/0 18/0
     4/4  5/4  6/3  7/2  8/1  9/1 10/0 11/0 12/0 14/0 16/0 18/0  K/0
     5/3  6/3  7/2  8/0  9/0 10/0 11/0 12/0 14/0 16/0 18/0  K/0  K/0
     6/0  7/0  8/0  9/0 10/0 11/0 12/0 14/0 16/0 18/0  K/0  K/0  K/0
"""
_NUMBERS = (*range(1, 10), 0)
_COLUMNS = 13
_KILLED = -1
_CELLS = [[_KILLED if loss == "K" else int(loss) for loss in cell.split("/")] for cell in _TABLE.split()]
_FOE_LOSES = tuple(foe for foe, _ in _CELLS)
_HERO_LOSES = tuple(hero for _, hero in _CELLS)
_COLUMN_OF_RATIO = tuple(6 + (abs(ratio) + 1) // 2 * (1 if ratio > 0 else -1) for ratio in range(-11, 12))

_ROW = Count(private("random number"))
_DRAW = assign(_ROW, dice(1, 10))


def _cell(foe: Fighter, bonus: Expr) -> Expr:
    ratio = COMBAT_SKILL + bonus - foe.stats["combat_skill"]
    column = Lookup(_COLUMN_OF_RATIO, apply("max", apply("min", ratio, 11), -11) + 11)
    return (_ROW - 1) * _COLUMNS + column


def _losses(table: tuple[int, ...], cell: Expr) -> tuple[Expr, Expr]:
    """The loss as the table has it; and with a K as 0, so that interval analysis sees that a blow never heals."""
    return Lookup(table, cell), Lookup(tuple(max(loss, 0) for loss in table), cell)


def _hurt_hero(foe: Fighter, bonus: Expr) -> Script:
    loss, points = _losses(_HERO_LOSES, _cell(foe, bonus))
    wounded = sequence(count_up("wounds"), hurt("endurance", points))
    killed = sequence(count_up("wounds"), _outright("takes", sequence(change("endurance", 0), die)))
    return when(points > 0, wounded, when(loss < 0, killed, NOTHING))


def _hurt_foe(foe: Fighter, bonus: Expr) -> Script:
    loss, points = _losses(_FOE_LOSES, _cell(foe, bonus))
    struck = when(points > 0, weaken(foe, points), _outright("deals", assign(foe.health, 0)))
    return when(apply("!=", loss, 0), sequence(count_up("hits"), struck))


def _outright(kind: str, kill: Script) -> Script:
    """A K kills, unless the fight says that this side loses nothing."""
    return lambda out, then: when(out.factors.get(kind, TRUE) > 0, kill)(out, then)


def _draw(bonus: Expr) -> Script:
    return sequence(require_whole(COMBAT_SKILL + bonus, "the combat ratio must be a whole number"), _DRAW)


def _round(foes: Sequence[Fighter], bonus: Expr) -> Script:
    # The hero is hurt first: if both fall in one round, the hero is dead.
    picked = set_word("hero_roll", Lookup(_NUMBERS, _ROW - 1))
    return sequence(_escape(foes, bonus), _hurt_foe(foes[0], bonus), picked)


def _escape(foes: Sequence[Fighter], bonus: Expr) -> Script:
    return sequence(_draw(bonus), _hurt_hero(foes[0], bonus))


LONE_WOLF = RuleSet(
    name="lone-wolf",
    stats=(
        stat("combat_skill", dice(1, 10) + 9),
        stat("endurance", dice(1, 10) + 19, capped=True, fatal=True),
    ),
    foe_stats={"combat_skill": None, "endurance": None},
    health="endurance",
    round=_round,
    escape=_escape,
)
