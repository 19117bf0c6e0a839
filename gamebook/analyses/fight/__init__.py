"""One fight with no book: the chance of winning it, and when to spend luck."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.odds.contract import Chance, Solution
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.assembler import initial_of
from gamebook.rules.steps import Decide, private

_MEMORY = 2**31


@dataclass(frozen=True)
class LuckAdvice:
    """Having won a round (`after` is "hit") or lost one ("wound"), test your luck if it is one of `luck`.

    Both staminas are as they stand before the blow. Foes are numbered from 1.
    """

    foe: int
    after: str
    stamina: int
    foe_stamina: int
    luck: list[int]


@dataclass(frozen=True)
class FightOdds(Result):
    """`win` is with luck spent as `spend_luck` says, and `without_luck` with none. Rules with no luck have neither.

    >>> import gamebook
    >>> gamebook.fight(skill=9, stamina=2, luck=12, foe="9/2", exact=True).without_luck
    Fraction(1, 2)
    """

    win: Chance
    without_luck: Chance | None = field(default=None, metadata=OPTIONAL)
    spend_luck: list[LuckAdvice] | None = field(default=None, metadata=OPTIONAL)
    caveats: list[Caveat] = field(default_factory=list)


def fight_odds(compiled: CompiledBook, hero: dict[str, int], foes: list[tuple[int, int]], exact: bool) -> FightOdds:
    """The book has a section for each foe, numbered from 1, and then a win."""
    flow, [rolled] = compiled.flow, compiled.heroes
    best = ExplicitSolver(flow, "best", _MEMORY, exact).solve(rolled)
    if "luck" not in hero:
        return FightOdds(best.win)
    plain = ExplicitSolver(flow, "random", _MEMORY, exact).solve(rolled)  # that reader never tests luck
    advice = sorted(_advice(flow, best, hero, foes), key=lambda entry: (entry.foe, entry.after))
    return FightOdds(best.win, plain.win, advice)


def _advice(flow: Dataflow, best: Solution, hero: dict[str, int], foes: list[tuple[int, int]]) -> Iterator[LuckAdvice]:
    """Covers every stamina and luck up to the hero's own, so that it holds however the fight has gone."""
    program = flow.program
    for index in flow.order:
        step = program.steps[index]
        if not isinstance(step, Decide) or step.kind != "luck":
            continue
        number, after = int(step.section or 0), "hit" if step.options[0].label == "Strike" else "wound"
        sheet = hero | {initial_of(name).name: value for name, value in hero.items()}
        for stamina, health in product(range(1, hero["stamina"] + 1), range(1, foes[number - 1][1] + 1)):
            worth_it = []
            for luck in range(hero["luck"] + 1):
                sheet |= {"stamina": stamina, "luck": luck, private("foe 0"): health}
                if best.choose((index, 0, tuple([sheet.get(name, 0) for name in program.slots]))):
                    worth_it.append(luck)
            if worth_it:
                yield LuckAdvice(number, after, stamina, health, worth_it)
