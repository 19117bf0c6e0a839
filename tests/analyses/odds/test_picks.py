"""What to choose in the set-up."""

from fractions import Fraction

import pytest

import gamebook
from gamebook.engine.odds import solvers
from gamebook.render.terminal.odds import odds_page
from gamebook.types import Pick, Picks

STORY = """
section 1
  roll 1d10
  -> 2 if roll <= 1 + 4 * sword + 2 * shield + map + 2 * (rope and luck_ = 1)
  -> 3 otherwise
section 2 win
section 3 death
"""
BOOK = "format 2\ncounter luck_ = 1d2\nchoose 2 of map, shield, sword\nchoose 1 of lamp, rope" + STORY


def tenths(*numbers):
    return [Fraction(number, 10) for number in numbers]


def test_each_option_is_worth_the_best_with_it_less_the_best_without():
    first, second = gamebook.odds(gamebook.parse(BOOK), detail=True, exact=True).picks
    options = [Pick("sword", *tenths(8, 5)), Pick("shield", *tenths(8, 7)), Pick("map", *tenths(7, 8))]
    assert first == Picks(["sword", "shield"], Fraction(8, 10), None, options)
    assert second == Picks(["rope"], Fraction(8, 10), None, [Pick("rope", *tenths(8, 7)), Pick("lamp", *tenths(7, 8))])


def test_picks_that_should_suit_the_dice():
    story = "section 1\n-> 2 if sword and knack = 1 or axe and knack > 1\nsection 2 win"
    book = gamebook.parse(f"counter knack = 1d4\nchoose 1 of sword, axe\n{story}")
    answer = gamebook.odds(book, detail=True, exact=True)
    assert (answer.picks[0].best, answer.picks[0].win, answer.picks[0].win_by_dice) == (["axe"], Fraction(3, 4), 1)


def test_what_the_hero_has_is_no_option():
    first, _ = gamebook.odds(gamebook.parse(BOOK), detail=True, have=["map"]).picks
    assert (first.best, [own.name for own in first.options]) == (["sword"], ["sword", "shield"])


def test_no_picks_without_detail_or_a_choose():
    assert gamebook.odds(gamebook.parse(BOOK)).picks is None
    assert gamebook.odds(gamebook.parse("section 1 win"), detail=True).picks is None


def test_the_diagrams_agree_and_say_what_they_leave_out(monkeypatch):
    book = gamebook.parse(BOOK.replace("choose 2", "group pack max 2: map, shield, sword, rope\nchoose 2"))
    plain = gamebook.odds(book, detail=True)
    monkeypatch.setattr(solvers, "_MANY_THINGS", 1)
    monkeypatch.setattr(solvers, "_FEW_INVENTORIES", 1)
    found = gamebook.odds(book, detail=True)
    assert [(own.best, own.win) for own in found.picks] == [(own.best, pytest.approx(own.win)) for own in plain.picks]
    assert found.outcomes is None
    assert [caveat.key for caveat in found.caveats] == ["outcomes"]
    assert odds_page(found, book)
