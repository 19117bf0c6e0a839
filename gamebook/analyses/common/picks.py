"""Ten-sided dice as Lone Wolf's Random Number Table, which runs from 0 to 9."""

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter
from gamebook.model.simplifying import simplified
from gamebook.rules.lone_wolf import LONE_WOLF
from gamebook.rules.steps import Program, Throw


def number_picked(program: Program, step: Throw, face: int, dice: int = 1) -> int | None:
    """What the table shows where so many dice of this throw total `face`. None if they are plain dice.

    The Combat Results Table reads a 10 as 0. A formula such as `1d10 - 1` or `1d10 + 9` counts from 0. One that adds
    no constant counts from 1, as the book does where it says "0 = 10", so it is left as it is.
    """
    if program.book.rules != LONE_WOLF.name or step.sides != e.Number(10):
        return None
    match step.source:
        case s.Fight():
            return face % 10
        case s.Roll(formula) | s.Change(_, _, formula) | Counter(_, formula) if _adds_constant(simplified(formula)):
            return face - dice
    return None


def _adds_constant(formula: e.Expr) -> bool:
    return isinstance(formula, e.Op) and formula.op == "+" and any(isinstance(term, e.Number) for term in formula.args)
