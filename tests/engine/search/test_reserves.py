import random

import pytest

import gamebook
from gamebook.engine.budget import Budget
from gamebook.engine.search.astar import Query
from gamebook.engine.search.refinement import RefinementSearch
from gamebook.rules.lowering import lower
from tests.naive import cheapest, spell_out

HELPS = (
    'action "Eat" if meals > 0: meals -= 1; health += 2',
    'action "Eat" if meals >= 1: health += 1; meals -= 1; health += 1',
    'action "Drink" if potion: lose potion; health = initial health',
    'action "Drink" if potion and meals > 0: lose potion; health += 1d2',
    'action "Sip" if potion: health += 1',
    'action "Scrape" if meals >= 0: meals -= 1; health += 1',
    'action "Nibble" if meals > 0 or potion: meals -= 1; health += 1',
    'action "Brew" if meals > 0: meals -= 1; gain potion',
    'action "Gamble" if meals > 0: meals -= 1d2 - 1; health += 1',
)
EVENTS = ("health -= 1", "health -= 2", "health -= 3", "health -= 1d2", "health -= 1d3 - 2", "if not key: health -= 3")
FINDS = ("health += 2", "meals += 1", "gain potion", "gain key", "health = 3", "initial health += 1")


def is_ruled_out(book):
    search = RefinementSearch(lower(book))
    return search.reserves.rule_out(Query(search.wins, {}), Budget(100_000))


def gauntlet(seed):
    rng = random.Random(seed)
    lines = [f"counter health = {rng.choice((3, 4, '1d2 + 2'))} max initial fatal", "counter meals = 1 max 2"]
    lines += ["choose 1 of potion, key", rng.choice(HELPS[:4]), *rng.sample(HELPS, rng.randint(0, 1))]
    size = rng.randint(4, 12)
    for here in range(1, size):
        find = rng.choice(FINDS)
        is_found, turns_back = rng.random() < 0.25, rng.random() < 0.1 and not find.startswith("initial")
        lines += [f"section {here}", rng.choice(EVENTS), *[find] * is_found, f"-> {here + 1}"]
        lines += [f"-> {min(here + 2, size)} if key"] * (rng.random() < 0.2) + [f"-> {here}"] * turns_back
    return "\n".join([*lines, f"section {size} win\n"])


def test_no_book_that_can_be_won_is_ruled_out():
    books = [gamebook.parse(gauntlet(seed)) for seed in range(150)]
    ruled_out = list(filter(is_ruled_out, books))
    assert len(ruled_out) > 10
    assert not any(cheapest(spell_out(book, 50_000)) for book in ruled_out)


@pytest.mark.parametrize(("rooms", "is_too_far"), [(15, False), (17, True)])
def test_meals_and_a_potion_count_once_each(rooms, is_too_far):
    header = f"counter health = 5 max initial fatal\ncounter meals = 3\ngain potion\n{HELPS[0]}\n{HELPS[2]}\n"
    text = "".join(f"section {n}\n  health -= 1\n  -> {n + 1}\n" for n in range(1, rooms + 1))
    assert is_ruled_out(gamebook.parse(f"{header}{text}section {rooms + 1} win")) == is_too_far
