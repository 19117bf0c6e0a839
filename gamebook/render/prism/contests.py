"""The chances of a contest, as a table over the hero's lead."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from gamebook.engine.static.spans import Span, span
from gamebook.model import expressions as e
from gamebook.render.prism.tidy import tidy
from gamebook.rules import dice
from gamebook.rules.steps import Contest

_AGAINST_A_FOE = ("beat {foe}", "tie with {foe}", "lose to {foe}")
_ALONE = ("pass {stat} test", "tie {stat} test", "fail {stat} test")


@dataclass(frozen=True)
class ContestOdds:
    """A chance that depends on the sheet: that of the first case whose condition holds."""

    name: str
    cases: tuple[tuple[e.Expr, Fraction], ...]


def contest_odds(contest: Contest, way: int, lead: e.Expr, counters: Mapping[str, Span]) -> Fraction | ContestOdds:
    cases = []
    for condition, margin in _margins(contest, lead, span(lead, counters)):
        cases.append((tidy(condition, counters), dice.contest_chances(contest, margin)[way]))
        if cases[-1][0] == e.TRUE:
            break
    if len({chance for _, chance in cases}) == 1:
        return cases[0][1]
    name = (_AGAINST_A_FOE if contest.other.name else _ALONE)[way]
    return ContestOdds(name.format(foe=contest.other.name, stat=contest.hero.name), tuple(cases))


def _margins(contest: Contest, lead: e.Expr, held: Span) -> Iterator[tuple[e.Expr, e.Rational]]:
    """Rising bounds on the lead, each with a lead that stands for all since the bound before."""
    reach = sum(side.count * side.sides for side in (contest.hero, contest.other)) + 1
    for whole in range(-reach, reach):
        if held.scale != 1 and held.low < whole:
            yield lead < whole, whole - Fraction(1, 2)
        if held.low <= whole:
            yield lead <= whole, whole
    yield e.TRUE, reach
