"""The naive interpreter is the judge in other tests, so here it is held to figures from elsewhere."""

import pytest

import gamebook
from tests.naive import FLAVOURS, best_chance, cheapest, maps, random_book, replay, sample, spell_out


def game_of(*lines):
    return spell_out(gamebook.parse("\n".join(lines)))


# From the table published with Iain Johnston's "Optimal strategies in the Fighting Fantasy gaming system".
@pytest.mark.parametrize(
    ("lead", "luck", "stamina", "foe", "win"),
    [(0, 12, 2, 2, 0.75), (2, 8, 4, 10, 0.7027006), (-5, 7, 14, 12, 0.00100161)],
)
def test_fighting_fantasy_fights(lead, luck, stamina, foe, win):
    game = game_of(
        "rules fighting-fantasy",
        f"counter skill = {7 + lead}",
        f"counter stamina = {stamina}",
        f"counter luck = {luck}",
        f'section 1 fight "Foe" skill 7 stamina {foe}; win',
    )
    assert best_chance(game) == pytest.approx(win, abs=2e-6)


@pytest.mark.parametrize(
    ("ratio", "endurance", "foe", "win"), [(0, 3, 3, 0.6), (0, 20, 20, 0.99043), (-5, 20, 30, 0.34191)]
)
def test_lone_wolf_fights(ratio, endurance, foe, win):
    game = game_of(
        "rules lone-wolf",
        f"counter combat_skill = {15 + ratio}",
        f"counter endurance = {endurance}",
        f'section 1 fight "Foe" combat_skill 15 endurance {foe}; win',
    )
    assert best_chance(game) == pytest.approx(win, abs=1e-5)


def test_a_spent_key_is_fetched_again():
    game = game_of(
        "section 1",
        "-> 2",
        "-> 3 if key: lose key",
        'section 2 gain key; fight "Guard"',
        "-> 1",
        "section 3",
        "-> 4 if visited(3)",
        "-> 1 otherwise",
        "section 4 win",
    )
    assert cheapest(game) == (9, 2)
    assert list(replay(game, "121312134"))
    assert not list(replay(game, "1213134"))


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_weights_sum_to_one(flavour):
    for seed in range(5):
        for node in sample(seed, flavour).game:
            assert sum(weight for weight, _ in node.edges) == (node.kind != "stop")


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_random_books_are_a_fair_mix(flavour):
    samples = [sample(seed, flavour) for seed in range(20)]
    lengths = [(cost.length, maps.shortest_path_length(book)) for _, book, game in samples if (cost := cheapest(game))]
    assert 5 <= len(lengths) < len(samples)
    assert any(play > path for play, path in lengths)


def test_a_seed_gives_one_book():
    assert random_book(1) == random_book(1) != random_book(2)
