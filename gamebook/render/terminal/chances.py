"""Chances in a reader's words. One that is not 0 or 1 never looks as if it were."""

from decimal import Decimal
from fractions import Fraction

from gamebook.engine.odds.contract import Chance
from gamebook.model.wording import TINY, as_decimal, percent

_SMALL = 0.01
_LONGEST_FRACTION = 10**12


def how_often(chance: Chance) -> str:
    """The words that follow "wins", such as "46.2% of the time"."""
    if 0 < chance < TINY:
        return f"with a chance of {percent(chance)}{one_in(chance)}"
    return f"{percent(chance)} of the time{one_in(chance)}"


def one_in(chance: Chance) -> str:
    """For a small chance, " (1 in 4,500)"."""
    if not 0 < chance < _SMALL:
        return ""
    plays = 1 / as_decimal(chance)
    return f" (1 in {Decimal(f'{plays:.2e}'):,f})" if plays < 10**12 else f" (1 in {plays:.1e})".replace("e+", "e")


def exactly(number: Chance | None) -> str:
    """A fraction that is short enough to read, for beside its decimal; else empty."""
    is_short = isinstance(number, Fraction) and 1 < number.denominator < _LONGEST_FRACTION
    return str(number) if is_short else ""


def mean_text(mean: Chance | None) -> str:
    if mean is None:
        return "infinite"
    return f"{as_decimal(mean):,.0f}" if not -10_000 < mean < 10_000 else f"{float(mean):.5g}"
