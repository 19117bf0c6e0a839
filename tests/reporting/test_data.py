"""What `report` knows of a book: against brute force on seeded random books, and on books made for the purpose."""

import pickle

import pytest

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.engine.budget import Budget
from gamebook.engine.proofs import shortest_plays
from gamebook.reporting.data import Missing, chances, detours, gather, gathering, winnability, without
from gamebook.support import workers
from tests.naive import FLAVOURS, sample
from tests.naive.ledger import Rewritten
from tests.naive.questions import best_chance, cheapest, replay

GORGE = """
rules fighting-fantasy
section 1
  may "Take the rope": gain rope
  may "Take the key": gain key
  gain hat
  -> 2 "Climb" if rope
  -> 3
section 2
  fight "Troll" skill 8 stamina 6
  -> 4
section 3 -> 2
section 4
  -> 5 if key
  -> 6
section 5 win
section 6 death
section 7 -> 5
"""
# Only the gold, which the ledger does not follow, dooms a reader at 2.
TOLL = """
counter gold = 3
section 1
  -> 2
  -> 3
  -> 4
section 2
  gold -= 1
  -> 4
section 3 -> 4
section 4
  -> 5 if gold >= 3
  -> 6
section 5 win
section 6 death
"""


@pytest.fixture(scope="module")
def gorge():
    return gather(compile_book(gamebook.parse(GORGE)))


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(8))
def test_ways_hopes_and_odds_against_brute_force(seed, flavour):
    case = sample(seed, flavour, 1500)
    print(case.text)
    found = gather(compile_book(case.book))
    can_win = {section: cheapest(case.game, via=[section]) is not None for section in case.book.sections}
    assert found.hopes.can_win == can_win
    unaided = winnability.winnability(compile_book(case.book), found.route, *[Missing("")] * 4)
    assert unaided.can_win == can_win
    assert {section for play in found.wins.plays for section in play} == set(filter(can_win.get, can_win))
    assert all(next(replay(case.game, play), None) for play in found.wins.plays)
    for section in case.book.sections:
        if (cost := cheapest(case.game, to=section)) is None:
            assert section in found.ways.never
        else:
            path, arrival = found.ways.to(section), found.ways.arrivals[section]
            assert (len(path), arrival.length, arrival.shortest) == (cost.length, cost.length, True)
            assert next(replay(case.game, path, to=section), None)
    if not found.hero:
        assert found.chances.win == pytest.approx(best_chance(case.game), abs=1e-9)


@pytest.mark.parametrize("flavour", ["flags", "open-world", "everything"])
@pytest.mark.parametrize("seed", range(25))
def test_doing_without_against_brute_force(seed, flavour):
    case = sample(seed, flavour, 1500)
    print(case.text)
    found, best = without.doing_without(compile_book(case.book)), cheapest(case.game)
    assert isinstance(found, Missing) == (best is None)
    for name, fate in found.items() if best else ():
        game = Rewritten(case.book, name).game()
        cost = cheapest(game)
        assert fate.verdict == ("no win" if cost is None else "longer" if cost.length > best.length else "same")
        if fate.route:
            assert len(fate.route) == cost.length and next(replay(game, fate.route), None)
        if cost is None:
            reached = [
                section for section in dict.fromkeys(gamebook.route(case.book).route) if cheapest(game, to=section)
            ]
            assert fate.stopped_at == reached[-1:]


def test_what_becomes_of_you_without_each_item(gorge):
    assert {name: (fate.verdict, fate.route, fate.stopped_at) for name, fate in gorge.without.items()} == {
        "hat": ("same", None, []),
        "key": ("no win", None, ["4"]),
        "rope": ("longer", ["1", "3", "2", "4", "5"], []),
    }


def test_a_counter_can_doom_a_section():
    found = gather(compile_book(gamebook.parse(TOLL)))
    assert [section for section, can in found.hopes.can_win.items() if can] == ["1", "3", "4", "5"]
    assert "2" not in found.ledger.doomed


def test_the_odds_are_those_of_the_other_commands(gorge):
    odds = gamebook.odds(gorge.book, detail=True, set=gorge.hero)
    assert gorge.hero == {"skill": 10, "stamina": 19, "luck": 10}
    assert gorge.chances.win == pytest.approx(odds.win, rel=1e-9)
    assert gorge.fates.outcomes == pytest.approx(odds.outcomes)
    assert [(death.section, death.cause) for death in gorge.fates.deaths] == [("2", "Troll")]
    assert gorge.safest.route == gamebook.route(gorge.book, safest=True).route
    for hero in gorge.chances.landmarks.values():
        assert hero.win == pytest.approx(gamebook.odds(gorge.book, set=hero.stats).win, rel=1e-9)
    assert [hero.stats["skill"] for hero in gorge.chances.landmarks.values()] == [7, 10, 12]
    assert len(gorge.chances.heroes) == 396


def test_all_heroes():
    book = gamebook.parse(GORGE)
    stages = []
    found = gather(compile_book(book, set={"luck": 7}), True, None, stages.append).chances
    odds = gamebook.odds(book, set={"luck": 7})
    assert (found.heroes, found.mean) == (odds.heroes, odds.win) and len(found.heroes) == 66
    assert (stages[0].done, stages[-1].done, stages[-1].total) == (0, 66, 66)


def test_a_part_that_cannot_be_worked_out_says_why_and_the_rest_stands():
    book = gamebook.parse(
        "counter n = 0\nsection 1\n n += 1\n roll 1d6\n -> 1\n -> 2 if n * roll > n + 3\nsection 2 win"
    )
    found = gather(compile_book(book), max_memory="4M")
    for part in (found.chances, found.prospects, found.fates, found.safest):
        assert isinstance(part, Missing) and "states" in part.why and part.fix
    assert found.route.route == ["1", "2"] and found.hopes.can_win == {"1": True, "2": True}


def test_a_book_with_no_win():
    found = gather(compile_book(gamebook.parse("section 1\n gain key\n -> 2\nsection 2 death")))
    assert found.chances.win == 0 and not any(found.hopes.can_win.values())
    assert found.without == {} and found.route.blocked


def test_searches_that_give_up_say_so(monkeypatch):
    for module in (shortest_plays, winnability, without):
        monkeypatch.setattr(module, "_WORK", 0)
    found = gather(compile_book(gamebook.parse(TOLL)))
    assert found.hopes.can_win["2"] is None
    assert any("whether any win passes 2" in caveat.why for caveat in found.caveats)
    detour = "section 1\n -> 2\n -> 3 if key\nsection 2\n gain key\n -> 1\nsection 3 win"
    found = gather(compile_book(gamebook.parse(detour)))
    assert found.without["key"].verdict == "unknown"
    assert found.ways.to("3") == ["1", "2", "1", "3"] and not found.ways.arrivals["3"].shortest
    assert any("not proved shortest, to 3" in caveat.why for caveat in found.caveats)


@pytest.mark.parametrize("workers_start", [True, False])
def test_workers_give_the_same_dossier(gorge, monkeypatch, workers_start):
    started, start = [], workers._start

    def counted_start():
        if not workers_start:
            raise OSError
        started.append(start())
        return started[-1]

    monkeypatch.setattr(gathering, "_MANY_STEPS", 0)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "_start", counted_start)
    assert gather(compile_book(gorge.book)) == gorge == pickle.loads(pickle.dumps(gorge))
    assert [process.poll() is not None for process in started] == [True] * workers_start


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(6))
def test_detours_are_real_wins(seed, flavour, monkeypatch):
    monkeypatch.setattr(detours, "_CHEAP_WIN", 0)
    case = sample(seed, flavour, 1500)
    plays = winnability.winning_plays(compile_book(case.book)).plays
    assert all(next(replay(case.game, play), None) for play in plays)
    assert set().union(*plays) == {id for id in case.book.sections if cheapest(case.game, via=[id]) is not None}


def test_detours_alone_find_the_wins_beside_a_known_one():
    compiled = compile_book(gamebook.parse(TOLL))
    win = compiled.search.find(compiled.search.shortest(compiled.search.wins)).play
    found = detours.Detours(compiled, Budget(20_000)).around(win, ["1", "4", "5"], compiled.book.sections, 10**6)
    assert found == [["1", "3", "4", "5"]]


def test_choices_in_a_readers_words(gorge):
    climb, walk = gorge.entries["1"].choices
    assert (climb.target, climb.label, climb.condition, climb.flags) == ("2", "Climb", "if you have rope", ["rope"])
    assert (walk.target, walk.label, walk.condition) == ("3", "", "")


def test_a_chance_too_small_to_hold_is_not_called_nothing():
    rooms = "".join(f"section {n}\n roll 1d100\n if roll > 1: death\n -> {n + 1}\n" for n in range(1, 171))
    played = chances.play_out(compile_book(gamebook.parse(rooms + "section 171 win")), 1 << 30)
    assert played.chances.win == 0 and "too small" in played.chances.caveats[0].why
