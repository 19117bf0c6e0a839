"""`route` and `analyze` against brute force, on seeded random books."""

import random
from itertools import pairwise

import pytest

import gamebook
from gamebook.model.readings import doubts
from tests.naive import FLAVOURS, cheapest, goals, maps, replay, sample

SEEDS = range(14)
SCORES = {
    "gold": lambda sheet: sheet.counters["gold"],
    "stamina + 2 * luck": lambda sheet: sheet.counters["stamina"] + 2 * sheet.counters["luck"],
    "endurance": lambda sheet: sheet.counters["endurance"],
    "gold * health - health": lambda sheet: (sheet.counters["gold"] - 1) * sheet.counters["health"],
}


@pytest.fixture(scope="module", params=[f"{flavour} {seed}" for flavour in FLAVOURS for seed in SEEDS])
def case(request):
    flavour, seed = request.param.split()
    return sample(seed, flavour)


@pytest.fixture(autouse=True)
def show_the_book_on_failure(case):
    print(case.text)


@pytest.fixture
def rng(case):
    return random.Random(case.text)


def fights_in(result):
    return sum(len(step.fights) for step in result.steps)


def assert_exact(case, result):
    """Its one caveat is that the book has unknowns, if it does."""
    assert ["unknown condition" in caveat.why for caveat in result.caveats] == [True] * bool(doubts(case.book))


def check_route(case, fights_first=False, **wishes):
    """The route is as cheap as any, and a play can follow it with just the fights that it lists."""
    result = gamebook.route(case.book, **wishes, minimize="fights" if fights_first else None)
    best = cheapest(case.game, **wishes, fights_first=fights_first)
    assert_exact(case, result)
    assert (result.route is None) == (best is None), wishes
    if best is not None:
        assert result.shortest
        assert (result.length, fights_in(result)) == best, wishes
        assert [step.section for step in result.steps] == result.route
        assert best in [cost for cost, _ in replay(case.game, result.route, to=wishes.get("to"))], wishes
        assert set(wishes.get("via", ())) <= set(result.route)
        assert set(wishes.get("avoid", ())).isdisjoint(result.route)


def check_path(book, path):
    """It is a shortest path on the map from the start to a win."""
    assert (path and len(path)) == maps.shortest_path_length(book)
    if path:
        assert path[0] == book.start
        assert path[-1] in maps.winning(book)
        assert all(target in maps.links(book)[source] for source, target in pairwise(path))


def test_shortest_win(case):
    check_route(case)


def test_fewest_fights(case):
    check_route(case, fights_first=True)


def test_via(case, rng):
    check_route(case, via=rng.sample(list(case.book.sections), rng.randint(1, 3)))


def test_avoid(case, rng):
    check_route(case, avoid=rng.sample(list(case.book.sections)[1:-1], rng.randint(1, 2)))


def test_to(case, rng):
    check_route(case, to=rng.choice(list(case.book.sections)))


def test_wishes_together(case, rng):
    to, via, avoid = rng.sample(list(case.book.sections)[1:], 3)
    check_route(case, fights_first=rng.random() < 0.5, to=rng.choice([to, None]), via=[via], avoid=[avoid])


@pytest.mark.parametrize(("wish", "best_of"), [("minimize", min), ("maximize", max)])
def test_best_score(case, rng, wish, best_of):
    counters = {counter.name for counter in case.book.counters}
    fitting = [text for text in SCORES if set(filter(str.isalpha, text.split())) <= counters]
    text = rng.choice(fitting) if fitting else "7"
    score = SCORES.get(text, lambda _: 7)
    result = gamebook.route(case.book, **{wish: text})
    wins = [(score(sheet), cost.length) for cost, sheet in goals(case.game)]
    assert_exact(case, result)
    assert (result.route is None) == (not wins)
    if wins:
        value = best_of(value for value, _ in wins)
        assert result.shortest
        assert (result.value, result.length) == min(win for win in wins if win[0] == value), text
        plays = [(score(sheet), *cost) for cost, sheet in replay(case.game, result.route)]
        assert (value, result.length) in [play[:2] for play in plays], text


def test_ignoring_items(case):
    check_path(case.book, gamebook.route(case.book, ignore_items=True).route)


def test_analysis_of_the_map(case):
    study = gamebook.analyze(case.book)
    assert study.bottlenecks == maps.bottlenecks(case.book)
    assert sorted(map(sorted, study.cliques)) == sorted(map(sorted, maps.cliques(case.book)))
    assert list(map(len, study.cliques)) == sorted(map(len, study.cliques), reverse=True)
    assert sorted(map(sorted, study.loops)) == sorted(map(sorted, maps.loops(case.book)))
    check_path(case.book, study.naive_route)


def test_forced_sections(case):
    study, best = gamebook.analyze(case.book), cheapest(case.game)
    assert_exact(case, study)
    if best is None:
        assert (study.route, study.forced, study.forced_fights) == (None, None, None)
    else:
        assert best in [cost for cost, _ in replay(case.game, study.route)]
        forced = [id for id in dict.fromkeys(study.route) if cheapest(case.game, avoid=[id]) is None]
        assert study.forced == forced
        assert study.forced_fights == [id for id in forced if id in maps.fighting(case.book)]
