"""The exact chances of dice."""

from fractions import Fraction
from functools import lru_cache
from itertools import accumulate

from gamebook.model.expressions import Rational
from gamebook.rules.steps import Contest


@lru_cache(maxsize=256)
def totals(count: int, sides: int) -> dict[int, Fraction]:
    """The chance of each total, from the lowest."""
    ways = [1]
    for _ in range(count):
        running = [0] * sides + list(accumulate(ways + [0] * (sides - 1)))
        ways = [running[i + sides] - running[i] for i in range(len(running) - sides)]
    return {count + i: Fraction(number, sides**count) for i, number in enumerate(ways)}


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
