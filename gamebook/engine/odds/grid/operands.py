"""The operands of a block's ops: the steps' expressions, with the story flags filled in."""

from dataclasses import dataclass
from functools import cache
from itertools import product

from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.static.formulas import Formula
from gamebook.model import expressions as e
from gamebook.rules import dice
from gamebook.rules.steps import Assign, Contest, Decide, is_never


@dataclass(eq=False, slots=True)
class Operand:
    """A compiled function of the side state and the axes, and a mask of what it reads. Equal ones are one object."""

    formula: Formula
    reads: int
    is_dice: bool = False


class Operands:
    def __init__(self, layout: Layout) -> None:
        self._story, self._flags, self._formulas = layout.story, layout.program.flags, layout.flow.formulas
        self._layout = layout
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

    def cases(self, step: Assign, flags: int) -> tuple[Operand, ...]:
        """If the step sets the side state from axes: for each value of theirs, its condition and then what is set."""
        layout, names = self._layout, list(self._layout.program.slots)
        read = self._formulas.slots_in(self._formulas.reads(step.value) & layout.gridded)
        if not read or step.slot in layout.axes:
            return ()
        found: list[e.Expr] = []
        for values in product(*[layout.cases[slot] for slot in read]):
            case: dict[e.Expr, e.Expr] = {
                e.Count(names[slot]): e.Number(n) for slot, n in zip(read, values, strict=True)
            }
            found.append(e.apply("and", *[e.apply("=", *pair) for pair in case.items()]))
            found.append(_given(self._filled(step.value, flags), case))
        return tuple(map(self._of, found))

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


def _given(expr: e.Expr, values: dict[e.Expr, e.Expr]) -> e.Expr:
    return e.substitute(expr, lambda leaf: values.get(leaf, leaf))
