"""The win with the highest score, for `route --maximize` and `--minimize`."""

from collections.abc import Callable
from typing import NamedTuple

from gamebook.engine.machine import SearchNode
from gamebook.engine.search.refinement import Found
from gamebook.engine.static.formulas import Formulas
from gamebook.formats.book.reader import read_expression
from gamebook.model import expressions as e
from gamebook.model.settings import find_name
from gamebook.rules.assembler import Assembler
from gamebook.rules.steps import Program, is_private
from gamebook.support.errors import GamebookError, Problem

_SEARCHES = 60
_STEPS_IN_A_PLAY = 10_000


class Best(NamedTuple):
    """`doubt` says why there may be a better score."""

    found: Found
    doubt: str = ""


def read_score(program: Program, text: str) -> e.Expr:
    """What a user typed, as an expression over the program's counters and flags."""
    book = program.book
    names = [*(counter.name for counter in book.counters), *(name for name in program.flags if not is_private(name))]

    def known(leaf: e.Expr) -> e.Expr:
        if isinstance(leaf, e.Dice | e.Word | e.Here | e.Visited):
            raise GamebookError(Problem("a score is made of counters, params and flags", text=text))
        return e.Flag(find_name(book, leaf.name, names, "counter")) if isinstance(leaf, e.Flag) else leaf

    return Assembler(book, []).resolve(e.substitute(read_expression(book, text), known))


def score_of(program: Program, score: e.Expr, play: SearchNode) -> e.Rational:
    return e.exact(Formulas(program).compile(score)(play.flags, play.counters))


def highest(program: Program, score: e.Expr, found: Found, shortest_with: Callable[[e.Expr], Found]) -> Best:
    """Ask for a better score than the best so far, in ever longer strides, until there is none."""
    stride = 0
    for _ in range(_SEARCHES):
        assert found.play is not None
        if len(found.play.from_start()) > _STEPS_IN_A_PLAY + len(program.steps):
            break
        better = shortest_with(score > score_of(program, score, found.play) + stride)
        if better.play is not None:
            found, stride = better, 2 * stride + 1
        elif stride:
            stride = 0
        else:
            return Best(found, "" if better.proved else "the search gave up before proving that none is better")
    return Best(found, "ever longer plays went on beating it, so there may be no best; give the counter a max")
