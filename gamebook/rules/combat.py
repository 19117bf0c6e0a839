"""The words that a combat system is written in. Each checks what it is given, and then is a few of script.py's."""

from collections.abc import Mapping, Sequence

from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.model.expressions import Expr, Operand, apply, as_expr
from gamebook.rules import script
from gamebook.rules.ruleset import Fighter
from gamebook.rules.script import NOTHING, Script, assign, count_up, scaled
from gamebook.rules.steps import Option, is_private, private
from gamebook.support import limits
from gamebook.support.errors import GamebookError


def dice(count: int, sides: int = 6) -> Expr:
    """The total of some dice. It may stand in `stat`, `roll`, `hit`, `wound` and `change`.

    >>> damage = dice(2, 4) + 1
    """
    if not (1 <= count <= limits.DICE and 1 <= sides <= limits.DIE_SIDES):
        raise GamebookError(f"throw from 1 to {limits.DICE} dice, with from 1 to {limits.DIE_SIDES:,} sides")
    return e.Dice(count, e.Number(sides))


def stat(name: str, start: Operand, *, capped: bool = False, fatal: bool = False) -> Counter:
    """Declare one of the hero's stats. If `capped` it never rises above its start; if `fatal`, the hero dies at 0.

    >>> stat("vigour", dice(2) + 6, capped=True, fatal=True).name
    'vigour'
    """
    return Counter(name, as_expr(start), maximum=e.Initial(name) if capped else None, fatal=fatal)


def hero(name: str) -> Expr:
    """The present value of one of the hero's stats.

    >>> is_hurt = hero("vigour") < 4
    """
    return e.Count(name)


def roll(name: str, value: Operand) -> Script:
    """Throw dice, and keep the result for `rolled`. `play` shows the name.

    >>> swing = roll("attack", dice(1, 20))
    """
    return assign(_kept(name), value)


def rolled(name: str) -> Expr:
    """The result of this round's last `roll` of that name.

    >>> is_critical = rolled("attack") >= 20
    """
    return _kept(name)


def _kept(name: str) -> e.Count:
    return e.Count(private(f"{name} "))  # the space keeps it apart from the names that fights use


def is_roll(counter: str) -> bool:
    return is_private(counter) and counter.endswith(" ")


def sequence(*scripts: Script) -> Script:
    """One thing after another.

    >>> swing = sequence(roll("attack", dice(2)), when(rolled("attack") < 7, wound("vigour", 2)))
    """
    return script.sequence(*scripts)


def change(name: str, value: Operand) -> Script:
    """Set one of the hero's stats, within its limits. If it is fatal and comes to 0, the hero dies.

    >>> tire = change("might", hero("might") - 1)
    """
    return script.change(name, value)


def when(condition: Expr, yes: Script, no: Script = NOTHING) -> Script:
    """`yes` if the condition holds, else `no`. Conditions are made with <, <=, >, >=, &, | and ~.

    >>> poison = when(rolled("attack") <= 1, wound("vigour", 1))
    """
    if not isinstance(condition, Expr):
        raise GamebookError(f"a condition is {condition!r} before the fight begins: for x == y, write equal(x, y)")
    return script.when(condition, yes, no)


def hit(foe: Fighter, amount: Operand) -> Script:
    """The foe loses health, and the book's `hits` counts one more. An amount below 0 is 0.

    >>> def round(foes, bonus):
    ...     return hit(foes[0], dice(1) + bonus)
    """
    return sequence(count_up("hits"), weaken(foe, _not_negative(amount)))


def wound(name: str, amount: Operand) -> Script:
    """The hero loses from this stat, and the book's `wounds` counts one more. An amount below 0 is 0.

    >>> bite = wound("vigour", dice(1) - hero("armour"))
    """
    return sequence(count_up("wounds"), hurt(name, _not_negative(amount)))


def weaken(foe: Fighter, amount: Operand) -> Script:
    """The foe loses by a blow, which the fight's `deals` multiplies."""
    return scaled("deals", amount, lambda loss: assign(foe.health, apply("max", foe.health - loss, 0)))


def hurt(name: str, amount: Operand) -> Script:
    """The hero loses by a blow, which the fight's `takes` multiplies."""
    return scaled("takes", amount, lambda loss: change(name, e.Count(name) - loss))


def _not_negative(amount: Operand) -> Expr:
    return apply("max", amount, 0)


def choose(options: Mapping[str, Script]) -> Script:
    """The reader picks one, by its label. The best reader picks well; put the plain one first.

    >>> breather = choose({"Press on": NOTHING, "Rest": change("vigour", hero("vigour") + 1)})
    """
    if not options or not all(options):
        raise GamebookError("choose needs at least one option, and a label for each")
    return script.decide("tactic", *[(Option(label, rank=i), does) for i, (label, does) in enumerate(options.items())])


def equal(one: Operand, other: Operand) -> Expr:
    """The condition that two numbers are the same, which Python's == cannot say.

    >>> is_double = equal(rolled("red"), rolled("white"))
    """
    return apply("=", one, other)


def lookup(table: Sequence[int], index: Operand) -> Expr:
    """A table's cell, counted from 0. An index past either end gives the cell at that end.

    >>> damage = lookup([0, 0, 1, 1, 2, 4], rolled("attack") - 1)
    """
    if not table or not all(isinstance(cell, int) for cell in table):
        raise GamebookError("a table is a list of whole numbers, with at least one")
    return e.Lookup(tuple(table), apply("max", apply("min", apply("floor", index), len(table) - 1), 0))
