"""Storm, in exact arithmetic, agrees with the naive interpreter about the PRISM models of small books."""

import pytest

import gamebook
from tests.naive import FLAVOURS, best_chance, sample, spell_out

stormpy = pytest.importorskip("stormpy", "2", reason='Storm is not installed: pip install ".[bench]"')

FF = "rules fighting-fantasy\ncounter skill = 7\ncounter stamina = 5\ncounter luck = 3\n"
LW = "rules lone-wolf\ncounter combat_skill = 1d2 + 10\ncounter endurance = 9\n"
WIN = "\nsection 2 win\n"
BOOKS = {
    "foes together": FF + 'section 1\nfight "A" skill 6 stamina 3 and "B" skill 5 stamina 2 attacks 2\n-> 2' + WIN,
    "escape": FF + 'section 1\nfight "A" skill 9 stamina 4 escape 2 after 2\n-> 2' + WIN,
    "until": FF + 'section 1\nfight "A" skill 7 stamina 5 until foe_roll >= 11 or hits = 2\n-> 2 if not slain' + WIN,
    "half a point of bonus": FF + 'section 1\nroll 1d3\nfight "A" skill 8 stamina 3 bonus roll / 2\n-> 2' + WIN,
    "a foe that is rolled": FF + 'section 1\nroll 1d3\nfight "A" skill 5 + roll stamina roll damage roll\n-> 2' + WIN,
    "a potion that raises a cap": FF
    + 'gain potion\naction "Drink" if potion: lose potion; initial luck += 3; luck = initial luck\n'
    + "section 1\ntest luck\nstamina -= 2\n-> 2 if lucky\n-> 1"
    + WIN,
    "lone wolf": LW + 'section 1\nfight "A" combat_skill 14 endurance 12 escape 2 after 2 until wounds > 2\n-> 2' + WIN,
    "trade": "counter gems = 1d3\ncounter gold = 0\n"
    + 'action "Sell" if gems > 0: gems -= 1; gold += 1d2\nsection 1 -> 2 if gold >= 4'
    + WIN,
    "tenths": "counter x = 0.1\nsection 1\nx += 1d3 / 10\nx *= 1.5\n-> 2 if x = 0.45" + WIN,
    "division": "counter x = 1d6 - 4 min -3\ncounter y = 0 min -9\nsection 1\nif x != 0: y = 5 / x\n"
    + "-> 2 if floor(y) = -3 or ceil(y) = 3 or 1 / (2 * x + 1) < -0.9"
    + WIN,
    "signs": "counter x = 1d5 - 3 min -2\ncounter y = 1d2\nsection 1\n-> 2 if 1 - (x - y) * -2 - -x > -(y + 3)" + WIN,
    "a die that grows": "counter n = 1d3\nsection 1\nn += 1\nroll 2d(n)\n-> 2 if roll in 4..5" + WIN,
    "flags as numbers": "choose 1 of a, b\nsection 1\nroll 1d6 + 2 * a - b\n-> 2 if roll > 5" + WIN,
    "a circle with no way out": "section 1\nroll 1d4\nif roll = 1: goto 2\ngoto 3\nsection 3 goto 3" + WIN,
    "a ring of corridors": 'counter x = 1d4\ncounter tries = 1\naction "Try" if tries > 0: tries -= 1; x = 1d4\n'
    + "section 1 -> 3\nsection 3 -> 4\nsection 4\n-> 2 if x = 4\n-> 5\nsection 5 -> 6\nsection 6 -> 5"
    + WIN,
    "many conditions": "counter x = 1d20\ncounter y = 1\nsection 1\n"
    + "".join(f"if x > {n}: y += y; y -= x\n y += {n}\n" for n in range(1, 20, 2))
    + "-> 2 if y > 100"
    + WIN,
}
NAMES = ["at", "WIN", "module", "true", "true name", "init", "F", "min x", "max2", "é", "鍵", "剣", "a-b", "a+b", "1st"]


@pytest.fixture
def storm(tmp_path):
    """Builds a book's model, checks that it is a sound MDP, and gives a function from a property to its value."""

    def build(book, **settings):
        path = tmp_path / "book.prism"
        gamebook.convert(book, path, **settings)
        program = stormpy.parse_prism_program(path)
        options = stormpy.developer.BuilderOptions(True, True)
        options.set_exploration_checks(True)  # chances sum to 1, and no variable leaves its range
        model = stormpy.build_model[stormpy.Rational](program, options=options)
        assert not list(model.labeling.get_states("deadlock"))

        def ask(question):
            result = stormpy.model_checking(model, stormpy.parse_property(question, program))
            return float(result.get_value(model.initial_states[0]))

        return ask

    return build


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(8))
def test_random_books(storm, flavour, seed):
    text, book, game = sample(seed, flavour)
    ask = storm(book)
    assert ask('Pmax=? [F "win"]') == pytest.approx(best_chance(game), abs=1e-9), text
    outcomes = {node.detail for node in game if node.kind == "stop"}
    for outcome in ("death", "end", "stuck", "unmapped", "fault"):
        assert (ask(f'Pmax=? [F "{outcome}"]') > 0) == (outcome in outcomes), text


@pytest.mark.parametrize("name", BOOKS)
def test_hard_cases(storm, name):
    book = gamebook.parse(BOOKS[name])
    chance = best_chance(spell_out(book, 100_000))
    assert 0 < chance < 1
    assert storm(book)('Pmax=? [F "win"]') == pytest.approx(chance, abs=1e-9)


def test_any_name_is_safe(storm):
    held = [f'"{name}"' for name in NAMES]
    finds = "".join(
        f"section s{i} {name}\nroll 1d2\nif roll = 1: gain {name}\ngoto s{i + 1}\n" for i, name in enumerate(held)
    )
    for first in range(0, len(held), 5):
        doors = f"section s{len(held)} -> 2 if {' and '.join(held[first : first + 5])}"
        assert storm(gamebook.parse(finds + doors + WIN))('Pmax=? [F "win"]') == 1 / 32


def test_a_published_fight(storm):
    """From Iain Johnston's table in "Optimal strategies in the Fighting Fantasy gaming system"."""
    book = gamebook.parse('rules fighting-fantasy\nsection 1\nfight "Foe" skill 8 stamina 10\n-> 2' + WIN)
    ask = storm(book, set={"skill": 10, "stamina": 4, "luck": 8})
    assert ask('Pmax=? [F "win"]') == pytest.approx(0.7027006, abs=2e-6)


def test_rolled_stats_are_dice_at_the_start(storm):
    book = gamebook.parse("rules fighting-fantasy\nsection 1 -> 2 if skill = 12 and stamina = 24 and luck > 9" + WIN)
    assert storm(book)('Pmax=? [F "win"]') == pytest.approx(1 / 6 / 36 / 2, abs=1e-15)


def test_a_fault_has_its_own_label(storm):
    ask = storm(gamebook.parse("counter x = 1d4 - 1\nsection 1\nx = floor(6 / x)\n-> 2" + WIN))
    assert (ask('Pmax=? [F "fault"]'), ask('Pmax=? [F "win"]')) == (1 / 4, 3 / 4)


def test_an_endless_play_is_never_over(storm):
    assert storm(gamebook.parse(BOOKS["a circle with no way out"]))('Pmax=? [G !"over"]') == 3 / 4
