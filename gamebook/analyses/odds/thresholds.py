"""Whether a chance is at least some other, where it may have been rounded."""

from fractions import Fraction

from gamebook.engine.odds.contract import Chance
from gamebook.model.settings import Amount, as_number
from gamebook.support.errors import GamebookError, Problem

# A float's chance of winning is good to this share of itself.
ACCURACY = Fraction(1, 10**9)


def read_chance(amount: Amount | None, option: str = "--at-least") -> Fraction | None:
    if amount is None:
        return None
    text = str(amount).strip()
    try:
        chance = Fraction(as_number(text.removesuffix("%")), 100 if text.endswith("%") else 1)
    except ValueError:
        chance = Fraction(-1)
    if not 0 <= chance <= 1:
        raise GamebookError(Problem(f"{option} cannot be {text!r}", fix="give a chance from 0 to 1: 0.5, 1/2 or 50%"))
    return chance


def reaches(win: Chance, bar: Fraction) -> bool:
    """Rounding must not turn odds that are just enough into too little."""
    return win >= (bar if isinstance(win, Fraction) else bar * (1 - ACCURACY))
