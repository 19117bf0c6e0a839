"""The exact chances of dice."""

from fractions import Fraction
from functools import lru_cache

from gamebook.model.expressions import Rational
from gamebook.rules.steps import Contest


@lru_cache(maxsize=256)
def totals(count: int, sides: int) -> dict[int, Fraction]:
    """The chance of each total, from the lowest."""
    # The ways are the coefficients of ((1 - x^sides) / (1 - x))^count. Its derivative gives each from three before it.
    ways = [0] * sides + [1]
    for n in range(1, count * (sides - 1) + 1):
        last, dropped, earlier = ways[-1], ways[-sides], ways[-sides - 1]
        past = n - sides - count * sides
        ways.append(((n + count - 1) * last + past * dropped - (past + count - 1) * earlier) // n)
    throws = sides**count
    return {total: Fraction(number, throws) for total, number in enumerate(ways[sides:], count)}


def contest_chances(contest: Contest, lead: Rational) -> tuple[Fraction, Fraction, Fraction]:
    """The chance of each exit, given by how much the hero's score leads. They match the contest's guards."""
    hero, other = contest.hero, contest.other
    won, tied = _margins(hero.count, hero.sides, other.count, other.sides, lead)
    if contest.exits[0] == contest.exits[1]:
        return won + tied, Fraction(0), 1 - won - tied
    return won, tied, 1 - won - tied


@lru_cache(maxsize=4096)
def _margins(count: int, sides: int, other_count: int, other_sides: int, lead: Rational) -> tuple[Fraction, Fraction]:
    won = tied = Fraction(0)
    for mine, chance in totals(count, sides).items():
        for theirs, other_chance in totals(other_count, other_sides).items():
            if mine + lead > theirs:
                won += chance * other_chance
            elif mine + lead == theirs:
                tied += chance * other_chance
    return won, tied
