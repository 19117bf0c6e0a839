"""A combat system of your own, solved by `odds`. Each round the hero jabs or lunges, and a foe who lives hits back."""

from collections.abc import Sequence

import gamebook
from gamebook import plugins
from gamebook.plugins import Expr, Fighter, Script, choose, dice, hit, roll, rolled, sequence, stat, when, wound


def duel(foes: Sequence[Fighter], bonus: Expr) -> Script:
    foe = foes[0]
    jab = when(rolled("attack") >= 3, hit(foe, 1))
    lunge = when(rolled("attack") >= 6, hit(foe, 4))
    attack = roll("attack", dice(1) + bonus)
    riposte = sequence(roll("parry", dice(1)), when(rolled("parry") <= 3, wound("vigour", foe.stats["damage"])))
    return sequence(choose({"Jab": sequence(attack, jab), "Lunge": sequence(attack, lunge)}), when(foe.alive, riposte))


DUELLING = plugins.RuleSet(
    name="duelling",
    stats=(stat("vigour", 6, fatal=True),),
    foe_stats={"vigour": None, "damage": 1},  # a default, or None where the book must say
    health="vigour",
    round=duel,
)
BOOK = """
rules duelling
section 1
  fight "The Count" vigour 5 damage 2
  win
"""

if __name__ == "__main__":
    plugins.register(DUELLING)
    book = gamebook.parse(BOOK)
    print("choosing well:", gamebook.odds(book, exact=True).win)
    # In a fight, the random reader takes the first option.
    print("always jabbing:", gamebook.odds(book, reader="random", exact=True).win)
