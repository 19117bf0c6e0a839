"""Chances in a reader's words. One that is not 0 or 1 never looks as if it were."""

from decimal import Decimal
from fractions import Fraction

from gamebook.engine.odds.contract import Chance

_SMALL, _TINY = 0.01, 0.00001
_LONGEST_FRACTION = 10**12


def chance_text(chance: Chance) -> str:
    """As 46.2%, 0.0312% or 2.2e-18."""
    if chance <= 0 or chance >= 1 or (isinstance(chance, float) and chance > 1 - 1e-13):
        return "100%" if chance > 0 else "0%"
    if chance < _TINY:
        return f"{_decimal(chance):.1e}"
    if chance > 1 - _TINY:
        return "over 99.999%"
    return f"{100 * float(chance):.3f}%" if chance > 1 - _SMALL / 10 else f"{100 * float(chance):#.3g}%"


def how_often(chance: Chance) -> str:
    """What follows "wins"."""
    if 0 < chance < _TINY:
        return f"with a chance of {chance_text(chance)}{one_in(chance)}"
    return f"{chance_text(chance)} of the time{one_in(chance)}"


def one_in(chance: Chance) -> str:
    """For a small chance, " (1 in 4,500)"."""
    if not 0 < chance < _SMALL:
        return ""
    plays = 1 / _decimal(chance)
    return f" (1 in {Decimal(f'{plays:.2e}'):,f})" if plays < 10**12 else f" (1 in {plays:.1e})".replace("e+", "e")


def exactly(number: Chance | None) -> str:
    """A fraction that is short enough to read, for beside its decimal; else empty."""
    is_short = isinstance(number, Fraction) and 1 < number.denominator < _LONGEST_FRACTION
    return str(number) if is_short else ""


def mean_text(mean: Chance | None) -> str:
    if mean is None:
        return "infinite"
    return f"{_decimal(mean):,.0f}" if not -10_000 < mean < 10_000 else f"{float(mean):.5g}"


def _decimal(number: Chance) -> Decimal:
    """A fraction may be too small for a float."""
    numerator, denominator = number.as_integer_ratio()
    return Decimal(numerator) / denominator
