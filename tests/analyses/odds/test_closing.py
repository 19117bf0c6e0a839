"""Bounds for books that do not fit, and refusals where there are none."""

import random
import tracemalloc

import pytest

import gamebook
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.odds.bounds import closing_bounds
from tests.naive import FLAVOURS, sample, spell_out
from tests.naive.odds import best_values

HERO = {"skill": 10, "stamina": 20, "luck": 10}


def carrying(things, room, seed=0, life=10):
    """The shortest win takes nothing, but each thing saves a toss for a wound."""
    order = random.Random(seed).sample(range(things), things)
    takes = [f'may "Take" if load < {room}: gain thing{n}; load += 1' for n in range(things)]
    tosses = [f"if not thing{n}: life -= 1d2 - 1" for n in order]
    sections = [f"section {n}\n{line}\n-> {n + 1}" for n, line in enumerate([*takes, *tosses], 1)]
    counters = f"counter life = {life} max {life} fatal\ncounter load = 0 max {room}\n"
    return counters + "\n".join(sections) + f"\nsection {2 * things + 1} win"


def rounds_of(book):
    compiled = CompiledBook(book)
    chances = [float(hero.chance) for hero in compiled.heroes]
    rounds = closing_bounds(compiled.search, len(chances), 2**30)
    return [tuple(sum(map(float.__mul__, chances, wins)) for wins in found[:2]) for found in rounds]


def assert_they_hold(rounds, true):
    assert all(low <= true * (1 + 1e-9) and true <= high * (1 + 1e-9) for low, high in rounds)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_bounds_hold_the_naive_chance(flavour):
    for seed in range(10):
        drawn = sample(f"bounds {seed}", flavour, limit=1500)
        assert_they_hold(rounds_of(drawn.book), best_values(drawn.game)[0])


@pytest.mark.parametrize("seed", range(3))
def test_they_close_where_the_shortest_way_is_not_the_best(seed):
    book = gamebook.parse(carrying(7, 3, seed, life=2))
    rounds = rounds_of(book)
    assert_they_hold(rounds, best_values(spell_out(book, 100_000))[0])
    assert rounds[0][0] < rounds[-1][0]
    assert rounds[0][1] > rounds[-1][1]


def test_with_many_things_the_last_low_bound_keeps_only_to_the_first_picks(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.bounds._FEWEST", 100)  # as if the other rounds were too big

    def book(start):
        pack = f"group pack max 8: {', '.join(f'thing{n}' for n in range(8))}"
        toss = "section 17\nroll 1d4\n-> 18 if roll <= 2 + b\nsection 18"
        return gamebook.parse(f"{pack}\n{start}\n{carrying(8, 3, life=2).replace('section 17', toss)}")

    kept = [best_values(spell_out(book(f"gain {own}"), 100_000))[0] for own in "ab"]
    *_, before, last = rounds_of(book("choose 1 of a, b"))
    assert before[0] < last[0] in [pytest.approx(float(own), rel=1e-9) for own in kept]


def test_an_open_world_is_won_for_sure(benchmark_book):
    answer = gamebook.odds(benchmark_book("open-world-400"))
    assert (answer.win, answer.bounds, answer.caveats) == (1, (1, 1), [])


def test_its_detail_is_left_out(benchmark_book):
    answer = gamebook.odds(benchmark_book("open-world-400"), detail=True, max_memory="30M")
    assert (answer.win, answer.outcomes, [caveat.key for caveat in answer.caveats]) == (1, None, ["outcomes"])


def test_the_random_readers_chance_is_kept_when_the_detail_does_not_fit(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.solvers._FEW_STATES", 0)
    monkeypatch.setattr("gamebook.engine.odds.grid.distributions._MOST_VISITS", 0)
    book = gamebook.parse("section 1 -> 2, 3\nsection 2 death\nsection 3 win")
    answer = gamebook.odds(book, reader="random", detail=True)
    assert (answer.win, answer.outcomes, [caveat.key for caveat in answer.caveats]) == (0.5, None, ["outcomes"])


def test_eight_things_of_twenty_four():
    answer = gamebook.odds(gamebook.parse(carrying(24, 8)))
    assert (round(answer.win, 8), answer.caveats) == (0.77275085, [])


def test_a_book_that_does_not_fit_gets_bounds(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.solvers._Portfolio.diagrams", lambda *given: None)
    book, told = gamebook.parse(carrying(24, 8)), []
    answer = gamebook.odds(book, max_memory="3M", at_least=0.8, progress=told.append)
    assert 0 < answer.win == answer.bounds[0] < 0.77275086 < answer.bounds[1]
    assert [caveat.key for caveat in answer.caveats] == ["bounds", "enough"]
    assert "too many states to solve in 3 MB" in answer.caveats[0].why
    assert told[-1].bounds == answer.bounds


def test_within_stops_early():
    answer = gamebook.odds(gamebook.parse(carrying(24, 8)), within="80%")
    low, high = answer.bounds
    assert answer.win == low < 0.77275085 < high <= low + 0.8
    assert "--within" in answer.caveats[0].why


def test_within_goes_on_to_the_exact_chance():
    book = gamebook.parse(carrying(7, 5, life=2))
    assert gamebook.odds(book, within=0) == gamebook.odds(book)


def test_bounds_allow_for_todos_too():
    book = gamebook.parse(carrying(24, 8).replace("section 30\n", 'section 30\ntodo "a trap"\n'))
    answer = gamebook.odds(book, within=0.9)
    assert answer.bounds[0] == 0 < answer.win < answer.bounds[1] == 1


@pytest.mark.parametrize(
    "options", [{"within": 2}, {"within": 0.1, "exact": True}, {"within": 0.1, "reader": "random"}]
)
def test_a_gap_that_cannot_be_used(options):
    with pytest.raises(gamebook.GamebookError, match="--within cannot"):
        gamebook.odds(gamebook.load("treasure-trail"), **options)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("section 1\nroll 100d10000\n-> 2 if roll > 500000\n-> 1 otherwise", "100d10000 has 999,901 totals"),
        ("counter gold = 100d10000\nsection 1 -> 2 if gold > 500000", "can start in over"),
    ],
)
def test_a_big_roll_is_refused_before_it_is_listed(text, why):
    gamebook.odds(gamebook.parse(carrying(2, 1)), within=0)  # so that imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(gamebook.LimitError, match=why):
            gamebook.odds(gamebook.parse(f"{text}\nsection 2 win"), max_memory="200M")
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_the_advice_for_a_long_retry_weighs_each_throw_once(monkeypatch):
    from gamebook.analyses.common.solved import Solved

    weighed, weigh = [], Solved.win_chances
    monkeypatch.setattr(Solved, "win_chances", lambda *given: weighed.append(1) or weigh(*given))
    book = gamebook.parse("section 1\nroll 1d100\n-> 2 if roll = 1\n-> 1 otherwise\nsection 2 win")
    assert gamebook.odds(book, detail=True).length.mean == pytest.approx(101)
    assert len(weighed) == 1


def test_the_command_gives_the_bounds(run):
    assert "The best reader wins between" in run("odds", "-", "--within", "0.8", book=carrying(24, 8)).stdout
