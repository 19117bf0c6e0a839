"""A game graph, and how to unfold one.

A *step* is a function from a sheet to a `Move`; a step and a sheet together are a state of play.
"""

from fractions import Fraction
from typing import NamedTuple

from tests.naive.sheet import Sheet

HALF = Fraction(1, 2)


class Move(NamedTuple):
    """What happens next. Each option is (weight, step, sheet)."""

    kind: str
    detail: object
    sheet: Sheet
    options: list


class Node(NamedTuple):
    """A state of play. `edges` are (weight, index of a node), and their weights sum to 1 except at a stop.

    kind      detail
    chance    None; the weights are the dice's
    decision  what is decided; the weights are the random reader's, and may be 0
    stop      the outcome, at `sheet.section`
    enter     the section's id
    scene     the Scene that begins
    fight     the Fight that begins
    flee      the Fight from which the hero tries to escape
    take      the Choice taken
    body      the If, Else, May, Action, Do or Clause whose effects now run
    set       (counter, its clamped value), after an assignment
    """

    kind: str
    detail: object
    sheet: Sheet
    edges: list


class Game(list):
    """Every node that a play can reach. Play begins at node 0."""

    def __repr__(self):
        return f"<Game of {len(self)} nodes>"


class TooBig(Exception):
    """The book has more states than the caller will wait for."""


def unfold(step, sheet, limit):
    states = [(step, sheet)]
    numbers = {states[0]: 0}
    game = Game()
    for step, sheet in states:
        move = step(sheet)
        edges = []
        for option in move.options:
            number = numbers.setdefault(option[1:], len(states))
            if number == len(states):
                states.append(option[1:])
            edges.append((option[0], number))
        game.append(Node(move.kind, move.detail, move.sheet, edges))
        if len(states) > limit:
            raise TooBig
    return game


def mark(kind, detail, then, sheet):
    return Move(kind, detail, sheet, [(1, then, sheet)])


def stop(outcome, sheet):
    return Move("stop", outcome, sheet, [])


def chance(sheet, options):
    merged = {}
    for weight, *state in options:
        state = tuple(state)
        merged[state] = merged[state] + weight if state in merged else weight
    return Move("chance", None, sheet, [(weight, *state) for state, weight in merged.items()])


def either(condition, yes, no, sheet):
    """The reader decides, if the condition hangs on an unknown."""
    if len(verdicts := sheet.verdicts(condition)) == 2:
        return decision("unknown", sheet, [(HALF, yes, sheet), (HALF, no, sheet)])
    return yes(sheet) if True in verdicts else no(sheet)


def decision(about, sheet, options):
    return Move("decision", about, sheet, options)
