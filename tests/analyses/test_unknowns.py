"""Conditions and effects of a known book are hidden. What is then said to be sure must hold in the known book."""

from dataclasses import replace
from fractions import Fraction
from itertools import count
from random import Random

import pytest

import gamebook
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.rewriting import rewritten
from gamebook.types import Assumption
from tests.naive import FLAVOURS, best_chance, cheapest, replay, sample

CASES = [(seed, flavour) for flavour in FLAVOURS for seed in range(4)]


def can_be_played(game, route, **goal):
    return next(replay(game, route, **goal), None) is not None


def hidden(book, seed):
    dice, numbers = Random(seed), count()
    conditions, effects = dice.choice([(0.3, 0), (0.15, 0.03), (0, 0.06)])

    def veiled(condition):
        if dice.random() < conditions:
            return e.Unknown(f"condition {next(numbers)}")
        if isinstance(condition, e.Op) and condition.op in e.LOGIC:
            return e.Op(condition.op, tuple(map(veiled, condition.args)))
        return condition

    def hide(parts):
        kept, todos = [], []
        for part in parts:
            if not isinstance(part, s.Action) and dice.random() < effects:
                todos.append(s.Todo(f"effect {next(numbers)}"))
            elif isinstance(part, s.Guarded) and part.condition:
                kept.append(replace(part, condition=veiled(part.condition)))
            else:
                kept.append(part)
        return [*kept, *todos]

    return rewritten(book, hide)


@pytest.mark.parametrize(("seed", "flavour"), CASES)
def test_what_is_sure_holds_in_the_true_book(seed, flavour):
    _, book, game = sample(seed, flavour, 1500)
    rough = hidden(book, seed)
    for reader, true in (("best", best_chance(game)), ("random", gamebook.odds(book, reader="random").win)):
        low, high = gamebook.odds(rough, reader=reader).bounds
        assert low - 1e-9 <= true <= high + 1e-9
    sure, hopeful = gamebook.route(rough, sure=True), gamebook.route(rough)
    if sure.route:
        assert can_be_played(game, sure.route) and not sure.assumes
    if hopeful.route and not hopeful.assumes:
        assert can_be_played(game, hopeful.route) and sure.length == hopeful.length
    true_faults = {(f.code.replace("dice-gap", "stuck"), f.section) for f in gamebook.check(book).findings}
    for finding in gamebook.check(rough).findings:
        if not finding.proved:
            assert finding.severity != "error"
        elif finding.code == "unwinnable":
            assert cheapest(game) is None
        elif finding.code in ("unreachable", "impossible-section", "impossible-choice", "impossible-line"):
            unentered = [*finding.behind, *[finding.section] * (finding.code in ("unreachable", "impossible-section"))]
            assert all(cheapest(game, to=section) is None for section in unentered)
        elif finding.code in ("stuck", "dice-gap", "dice-overlap"):
            assert (finding.code.replace("dice-gap", "stuck"), finding.section) in true_faults
            assert can_be_played(game, finding.witness, to=finding.section)
        elif finding.code == "endless-loop":
            assert any(code == finding.code for code, _ in true_faults)


FERRY = """
section 1
  -> 2 if unknown "the ferryman was paid"
  -> 3
  -> 4 "Swim"
section 2 win
section 3
  todo "the toll"
  -> 2
section 4
  roll 1d6
  -> 2 if roll > 4
  -> 5 otherwise
section 5 death
"""


def test_a_route_says_what_it_assumes_and_a_sure_one_assumes_nothing():
    book = gamebook.parse(FERRY)
    hopeful, sure = gamebook.route(book), gamebook.route(book, sure=True)
    assert (hopeful.route, hopeful.assumes) == (["1", "2"], [Assumption("1", "the ferryman was paid")])
    assert hopeful.steps[0].assumes == ["the ferryman was paid"] and gamebook.analyze(book).assumes == hopeful.assumes
    assert (sure.route, sure.assumes) == (["1", "4", "2"], [])


@pytest.mark.parametrize("order", ["2, 3", "3, 2"])
def test_of_equal_routes_it_gives_the_one_that_assumes_least(order):
    book = gamebook.parse(f'section 1 -> {order}\nsection 2\n todo "?"\n -> 4\nsection 3 -> 4\nsection 4 win')
    assert gamebook.route(book).route == ["1", "3", "4"]


def test_an_unknown_that_makes_no_difference_is_not_assumed():
    book = gamebook.parse('gain key\nsection 1\n -> 2 if key or unknown "you can pick locks"\nsection 2 win')
    assert gamebook.route(book).assumes == [] and gamebook.odds(book).bounds == (1, 1)


def test_the_bounds_of_the_odds():
    assert gamebook.odds(gamebook.parse(FERRY), exact=True).bounds == (Fraction(1, 3), 1)
    assert gamebook.odds(gamebook.load("treasure-trail"), exact=True).bounds == (Fraction(899, 1944),) * 2


def test_a_todo_after_a_deadly_fight_may_have_saved_the_hero():
    text = 'rules fighting-fantasy\nsection 1\n fight "Giant" skill 30 stamina 9\n todo "bow"\n -> 2\nsection 2 win'
    assert gamebook.odds(gamebook.parse(text), set={"skill": 7, "stamina": 14, "luck": 7}).bounds == (0, 1)


def test_a_todo_may_give_the_key():
    book = gamebook.parse('section 1\n todo "You find a key"\n -> 2 if key\nsection 2 win')
    result = gamebook.check(book)
    unproved = {finding.code: finding for finding in result.findings if not finding.proved}
    assert result.passed and unproved.keys() == {"unwinnable", "never-gained", "stuck"}
    assert "settle the todo at 1, “You find a key”" in unproved["unwinnable"].message


def test_a_fault_with_a_sure_witness_stays_an_error():
    book = gamebook.parse(
        'section 1 -> 2, 3\nsection 2\n todo "?"\n -> 4\nsection 3 -> 5\nsection 5 -> 4\nsection 4 -> 1 if no'
    )
    [stuck] = [finding for finding in gamebook.check(book).findings if finding.code == "stuck"]
    assert (stuck.severity, stuck.proved, stuck.witness) == ("error", True, ["1", "3", "5", "4"])


def test_the_text_leads_with_how_far_it_can_be_trusted(run):
    assert run("odds", "-", book=FERRY).stdout.startswith("The chance of winning is not known: it is between 33.3% and")
    for command in ("route", "analyze", "simulate", "items", "endings"):
        assert "1 todo and 1 unknown" in run(command, "-", book=FERRY).stdout.splitlines()[0]
    assert "the ferryman was paid [todo]" in run("check", "-", "--todos", book=FERRY).stdout
    blocked = run("route", "-", "--sure", "--avoid", "4", book=FERRY)
    assert blocked.exit_code == 1 and "There is no sure route" in blocked.stdout
