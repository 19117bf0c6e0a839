from itertools import pairwise

import pytest

import gamebook
from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.engine.flags.bit_blasting import replayed
from gamebook.engine.proofs import traps
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.rules.lowering import lower
from tests.naive import cheapest, sample
from tests.naive.journeys import journey

FLAVOURS = ("counters", "fighting-fantasy", "lone-wolf", "everything", "things", "scenes")


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_a_plan_of_the_digits_is_a_shortest_real_play(flavour):
    tried = 0
    for case in (sample(seed, flavour) for seed in range(6)):
        search = RefinementSearch(lower(case.book))
        if search.can_bit_blast:
            tried += 1
            query, best = search.shortest(search.wins), cheapest(case.game)
            plan = search.bit_blasted.abstract_plan(query, Budget(10**6))
            assert (plan is None) == (best is None)
            if plan:
                play = replayed(search.machine, search.bit_blasted.prove(query, Budget(10**6)))
                assert all(after[:4] in search.machine.moves(*at[1:4]) for at, after in pairwise(play.from_start()))
                assert play.step in search.wins
                assert query.cost(plan) == query.cost(at.step for at in play.from_start())
                assert len(sections_of(search.program, play)) == best.length
    assert tried


def test_traps_are_those_that_listing_the_states_finds(monkeypatch):
    def found(book):
        result = gamebook.check(book)
        assert not result.caveats
        return sorted(len(own.witness) for own in result.findings if own.code == "endless-loop")

    def give_up(*_):
        raise BudgetExhausted

    books = [sample(seed, "counters").book for seed in range(20)]
    listed = list(map(found, books))
    monkeypatch.setattr(traps._TrapSearch, "_unfold", give_up)
    monkeypatch.setattr(traps._TrapSearch, "is_safe", lambda *_: False)
    assert list(map(found, books)) == listed
    assert any(listed)


def test_check_settles_a_book_with_millions_of_states():
    assert not gamebook.check(gamebook.parse(journey(27))).caveats
