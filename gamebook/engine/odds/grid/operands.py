"""The operands of a block's ops: the steps' expressions, with the story flags filled in."""

from dataclasses import dataclass
from functools import cache

from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.static.formulas import Formula
from gamebook.model import expressions as e
from gamebook.rules import dice
from gamebook.rules.steps import Contest, Decide, is_never


@dataclass(eq=False, slots=True)
class Operand:
    """A compiled function of the side state and the axes, and a mask of what it reads. Equal ones are one object."""

    formula: Formula
    reads: int
    is_dice: bool = False


class Operands:
    def __init__(self, layout: Layout) -> None:
        self._story, self._flags, self._formulas = layout.story, layout.program.flags, layout.flow.formulas
        self._by_identity: dict[tuple[int, int], Operand] = {}
        self._contests: dict[object, Operand] = {}
        self._of = cache(lambda expr: Operand(self._formulas.compile(expr), self._formulas.reads(expr)))
        self.never, self.always = self._of(e.FALSE), self._of(e.TRUE)

    def of(self, expr: e.Expr, flags: int) -> Operand:
        key = id(expr), flags & self._formulas.reads(expr)  # `reads` keeps the expression, and so its id
        if key not in self._by_identity:
            self._by_identity[key] = self._of(self._filled(expr, flags))
        return self._by_identity[key]

    def counter(self, name: str) -> Operand:
        return self._of(e.Count(name))

    def chances(self, contest: Contest, flags: int) -> list[Operand]:
        """The chance of each exit."""
        hero, other, lead = contest.hero, contest.other, self._of(self._filled(contest.lead, flags))
        terms = lead, hero.count, hero.sides, other.count, other.sides, contest.exits[0] == contest.exits[1]
        by_lead = cache(lambda lead: [float(chance) for chance in dice.contest_chances(contest, lead)])

        def chance(way: int) -> Operand:
            operand = Operand(lambda f, c: by_lead(lead.formula(f, c))[way], lead.reads, is_dice=True)
            return self._contests.setdefault((way, terms), operand)

        return [self.never if way == 1 and terms[-1] else chance(way) for way in range(3)]

    def random_chances(self, decision: Decide, flags: int) -> list[Operand]:
        """The chance that the random reader takes each option."""
        guards = [(option.rank, self._filled(option.guard, flags)) for option in decision.options]

        def share(rank: int, guard: e.Expr) -> e.Expr:
            taken = guard & ~e.apply("or", *[other for its_rank, other in guards if its_rank < rank])
            rivals = e.apply("+", *[other for its_rank, other in guards if its_rank == rank])
            return taken if is_never(taken) else taken * e.apply("inv", e.apply("max", rivals, 1))

        return [self._of(share(*guard)) for guard in guards]

    def _filled(self, expr: e.Expr, flags: int) -> e.Expr:
        def leaf(node: e.Expr) -> e.Expr:
            bit = self._flags[node.name] & self._story if isinstance(node, e.Flag) else 0
            return e.Number(int(bool(flags & bit))) if bit else node

        return e.substitute(expr, leaf) if self._formulas.reads(expr) & self._story else expr
