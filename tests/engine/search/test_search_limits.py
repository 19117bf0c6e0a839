"""What the engine does when its budgets run out, and its heuristic and baseline, against brute force."""

import pytest

import gamebook
from benchmarks.plain_route import plain_route
from gamebook.analyses.analyze import forced
from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.budget import Budget
from gamebook.engine.search import heuristic
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.rules.lowering import lower
from tests.naive import FLAVOURS, cheapest, replay, sample


@pytest.fixture(scope="module", params=[(seed, flavour) for flavour in FLAVOURS for seed in range(10)], ids=str)
def case(request):
    return sample(*request.param)


def search_for(text):
    return RefinementSearch(lower(gamebook.parse(text)))


def test_making_do_gives_a_real_win_and_claims_no_more(case):
    search, best = RefinementSearch(lower(case.book)), cheapest(case.game)
    found = search.find(search.shortest(search.wins), Budget(0))
    assert (found.play is None) == (best is None)
    if found.play:
        assert not found.proved
        assert next(replay(case.game, sections_of(search.program, found.play)), None)


def test_a_guide_that_follows_no_flag_still_leads_to_a_shortest_win(case, monkeypatch):
    monkeypatch.setattr(heuristic, "_WORK_PER_NODE", 0)
    monkeypatch.setattr(heuristic, "_WORK_BESIDES", 0)
    best, result = cheapest(case.game), gamebook.route(case.book)
    assert (result.length, result.shortest) == (best and best.length, True)


@pytest.mark.parametrize("states", [0, 100, 1000])
def test_forced_sections_are_right_or_undecided(case, monkeypatch, states):
    route = gamebook.route(case.book).route
    if route:
        monkeypatch.setattr(forced, "STATES", states)
        search = RefinementSearch(lower(case.book))
        proved, undecided = forced.forced_sections(search, search.find(search.shortest(search.wins)).play)
        truth = {section for section in route if cheapest(case.game, avoid=[section]) is None}
        assert set(proved) <= truth <= {*proved, *undecided}
        assert set(proved).isdisjoint(undecided)


def test_the_scout_picks_the_kit_that_is_needed_much_later_and_eats_when_it_must():
    rooms = "".join(f"section {n}\n  health -= 3\n  -> {n + 1}\n" for n in range(1, 11))
    search = search_for(
        "counter health = 10 max initial fatal\ncounter meals = 4\nchoose 1 of trinket, tonic\n"
        'action "Eat" if meals > 0: meals -= 1; health += 3\n'
        'action "Admire" if trinket: lose trinket; health += 1\n'
        f'action "Drink" if tonic: lose tonic; health = initial health\n{rooms}section 11\n  win\n'
    )
    found = search.find(search.shortest(search.wins), Budget(0))
    assert len(sections_of(search.program, found.play)) == 11
    assert any(search.program.flag_names(at.flags) == ["tonic"] for at in found.play.from_start())


def test_the_guide_does_work_in_proportion_to_a_chain_of_keyed_short_cuts():
    def work(rooms):
        text = "".join(
            f"section a{n}\n  -> key{n}, door{n}\nsection key{n}\n  gain k{n}\n  -> door{n}\n"
            f"section door{n}\n  -> a{n + 1} if k{n}\n  -> long{n}\n"
            f"section long{n}\n  -> longer{n}\nsection longer{n}\n  -> a{n + 1}\n"
            for n in range(rooms)
        )
        search, budget = search_for(f"{text}section a{rooms}\n  win\n"), Budget(10**6)
        query = Query(search.wins, dict.fromkeys(search.program.entries.values(), 1))
        assert (
            heuristic.DistanceHeuristic(search.abstraction, query, budget).estimate(search.program.start, 0)
            == 3 * rooms + 1
        )
        return 10**6 - budget.left

    assert work(100) < 11 * work(10)


def test_the_plain_baseline_finds_the_same_route_or_reports_its_cap():
    book = gamebook.load("antevault")
    assert plain_route(book).length == 26
    assert plain_route(book, cap=10).capped
