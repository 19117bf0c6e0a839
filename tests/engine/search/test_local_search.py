from itertools import pairwise

import pytest

import gamebook
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.machine import Machine
from gamebook.engine.search.astar import Query, astar
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.rules.lowering import lower

LONG_FIGHT = """format 2
rules lone-wolf
section 1
  may "Take": gain torch
  fight "Scout" combat_skill 12 endurance 22
  -> 2 if rounds > {rounds} and torch
  -> 3
section 2 win
section 3 death
"""


def search_for(rounds):
    return RefinementSearch(lower(gamebook.parse(LONG_FIGHT.format(rounds=rounds))))


def is_a_play(machine, play):
    return all(after[:4] in machine.moves(*at[1:4]) for at, after in pairwise(play.from_start()))


def test_it_finds_a_play_that_needs_poor_dice():
    search = search_for(4)
    play = search.any_play(Query(search.wins, {}), Budget(20_000))
    assert play.step in search.wins
    assert is_a_play(search.machine, play)


def test_it_claims_nothing_where_it_finds_no_play():
    search = search_for(60)
    with pytest.raises(BudgetExhausted):
        search.any_play(Query(search.wins, {}), Budget(5_000))


def test_a_search_with_shortcuts_returns_every_step():
    search = search_for(6)
    machine = Machine(search.flow, search.program.flags["torch"])
    play = astar(machine, Query(search.wins, {}), None, Budget(1_000))
    assert play.step in search.wins
    assert is_a_play(machine, play)
