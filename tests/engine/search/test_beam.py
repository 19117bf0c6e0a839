from itertools import pairwise

import pytest

import gamebook
from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.budget import Budget
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.rules.lowering import lower
from tests.naive import FLAVOURS, cheapest, replay, sample


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_its_plays_are_real_wins_and_it_finds_most(flavour):
    winnable = found = 0
    for seed in range(10):
        case = sample(seed, flavour)
        search = RefinementSearch(lower(case.book))
        play = search.cheap_play(search.shortest(search.wins), Budget(100_000))
        winnable += cheapest(case.game) is not None
        if play:
            found += 1
            assert play.step in search.wins
            assert all(after[:4] in search.machine.moves(*at[1:4]) for at, after in pairwise(play.from_start()))
            assert next(replay(case.game, sections_of(search.program, play)), None)
    assert found >= winnable / 2


def test_a_last_fight_gets_every_bonus_that_it_needs():
    """One pick in 15,504 wins, and to a hero who lacks any one of its five things the fight looks just as hopeless."""
    things = [f"thing{n}" for n in range(20)]
    rooms = "".join(f'section {n}\n  fight "Rat" combat_skill 9 endurance 9\n  -> {n + 1}\n' for n in range(1, 9))
    text = (
        f"format 2\nrules lone-wolf\nchoose 5 of {', '.join(things)}\n"
        f"bonus 30 * {' * '.join(things[3::4])}\nbonus max({', '.join(things)})\n{rooms}"
        'section 9\n  fight "Dragon" combat_skill 50 endurance 50 until rounds = 6\n  -> 10 if slain\n  -> 11\n'
        "section 10 win\nsection 11 death\n"
    )
    found = gamebook.route(gamebook.parse(text))
    assert (found.length, found.shortest) == (10, True)
    assert set(found.setup.gains) == set(things[3::4])
