"""Loops that are too big to enumerate with all their variables."""

from pathlib import Path

import pytest

import gamebook
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.proofs.escapes import Escapes
from gamebook.engine.static.intervals import Bounds
from gamebook.rules.lowering import lower

SHOP = """counter gold = 5
section 1
  -> 2, 3
  -> 4 if sword
section 2
  gold += 1d6
  -> 1
section 3
  may "Buy" if {price}: gold -= 20; gain sword
  -> 1
section 4 win
"""


def outcome(book):
    result = gamebook.check(book)
    return {finding.code for finding in result.findings}, {caveat.key for caveat in result.caveats}


def test_a_counter_of_which_more_never_hurts_needs_only_a_cap():
    assert outcome(gamebook.parse(SHOP.format(price="gold >= 20"))) == ({"farming"}, set())


def test_a_counter_that_can_overshoot_is_not_capped():
    codes, doubts = outcome(gamebook.parse(SHOP.format(price="gold in 20..30")))
    assert "endless-loop" in codes | doubts


def test_a_loop_with_many_small_counters_is_proved_with_a_few_of_them():
    codes, doubts = outcome(gamebook.load(Path(__file__).with_name("bounded-counters.book")))
    assert "endless-loop" not in codes
    assert not doubts


@pytest.mark.parametrize(
    "clause",
    [
        "deals sword + 1",
        "each round: endurance -= 2 * (not sword)",
        "each round: endurance -= 1d3 * (sword and rounds > 2)",
        "deals 0 takes 0 until sword or rounds >= 3",
    ],
)
def test_a_fight_that_must_end_needs_no_search(clause):
    fight = f'fight "Wraith" combat_skill 22 endurance 30 {clause}'
    book = gamebook.parse(
        f'format 2\nrules lone-wolf\nsection 1\n  may "Take": gain sword\n  {fight}\n  -> 2\nsection 2 win'
    )
    assert not Escapes(Coverage(lower(book), [])).visits_with_endless_fights()


@pytest.mark.parametrize("until", ["rounds = 0", "rounds >= 3 and sword", "wounds >= 1"])
def test_an_until_that_may_never_hold_ends_no_fight(until):
    fight = f'fight "Ghost" skill 5 stamina 2 deals 0 takes 0 until {until}'
    head = "format 2\nrules fighting-fantasy\n"
    book = gamebook.parse(f'{head}section 1\n  may "Take": gain sword\n  {fight}\n  -> 2\nsection 2 win')
    assert Escapes(Coverage(lower(book), [])).visits_with_endless_fights()


def test_a_blow_by_the_combat_table_never_heals():
    fight = 'fight "Javek" combat_skill 15 endurance left until wounds >= 1\nleft = health(foe)'
    book = gamebook.parse(f"format 2\nrules lone-wolf\ncounter left = 15\nsection 1\n{fight}\n-> 1 if not slain")
    program = lower(book)
    assert Bounds(program).slots[program.slots["left"]].high == 15


def test_a_counter_that_each_lap_resets_is_not_farmed():
    bets = "".join(f'  may "Add {n}" if bet + {n} <= gold: bet += {n}\n' for n in (32, 16, 8, 4, 2, 1))
    text = f"counter gold = 1d50 max 50\ncounter bet = 0\nsection 1\n  bet = 0\n{bets}  -> 1 if bet > 3\n  -> 2\n"
    assert outcome(gamebook.parse(text + "section 2 win")) == (set(), set())
