import pytest

import gamebook
from gamebook.formats.guesses import guessed, guesses
from gamebook.formats.overlays import with_lines

ENDS = "\n\n2\nYou have won.\n\n3\nYou are dead.\n"
GATE = "If you have the iron key, turn to 3. If not, turn to 4.\n\n3\nYou have won.\n\n4\nYou are dead.\n"
KEY = f"1\nYou find a key of iron and you pocket it. Turn to 2.\n\n2\n{GATE}"


def manuscript(text):
    return gamebook.parse(text, format="txt")


def lines_of(book, section="1"):
    return [line for guess in guesses(book) if guess.section == section for line in guess.lines]


@pytest.mark.parametrize(
    ("prose", "lines"),
    [
        ("You pick up the silver dagger.", ['gain "silver dagger"']),
        ("You find a coil of rope, which you may take.", ['may "Take rope": gain rope']),
        ("You find a lantern on a hook and a map. You take them.", ["gain lantern", "gain map"]),
        ("The hermit hands you a bone whistle.", ['gain "bone whistle"']),
        ("Cross the rope off your Adventure Sheet.", ["lose rope"]),
        ("Note the codeword ‘Raven’ on your Adventure Sheet.", ["learn Raven"]),
        ("You find 12 Gold Pieces in the purse.", ["gold += 12"]),
        ("You pay the ferryman two gold coins.", ["gold -= 2"]),
        ("There is enough food for three Meals.", ["meals += 3"]),
        (
            "You must now eat a Meal or lose 3 STAMINA points.",
            ["if meals >= 1: { meals -= 1 } else: { stamina -= 3 }"],
        ),
        ("Lose 4 STAMINA points and 1 SKILL point for the fall.", ["skill -= 1", "stamina -= 4"]),
        (
            "You see:\n\nSword—4 Gold Crowns; 2 Meals",
            ['may "Buy Sword" if gold >= 4: gold -= 4; gain Sword', "meals += 2"],
        ),
        ("You take a deep breath, and take the left path.", []),
        ("You do not take the sword.", []),
        ("The guards have time to grab the swords.", []),
        ("You take the rope from your backpack.", []),
        ("“Take the sword,” he says.", []),
        ("The room costs 3 Gold Pieces.", []),
    ],
)
def test_effects(prose, lines):
    book = manuscript(f"1\n{prose}\n\nTurn to 2.{ENDS}RAT SKILL 4 STAMINA 4\n")
    assert lines_of(book) == lines
    assert not guessed(book).stale


@pytest.mark.parametrize(
    ("prose", "lines"),
    [
        ("If you have a lamp or a torch, turn to 2. If not, turn to 3.", ["-> 2 if lamp or torch"]),
        ("Do you carry a pin and a doll? If so, go to 2 If not, go to 3", ["-> 2 if pin and doll"]),
        ("If you have the codeword Raven, turn to 2. Otherwise, turn to 3.", ["-> 2 if Raven"]),
        ("If you do not have a rope, turn to 3. If you have a rope, turn to 2.", ["-> 3 if not rope", "-> 2 if rope"]),
        ("If you wish to pay him 3 Gold Pieces, turn to 2. To leave, turn to 3.", ["-> 2 if gold >= 3: gold -= 3"]),
        ("Do you have four scales? If so, turn to 2. If not, turn to 3.", []),
        ("If you have met the hermit, turn to 2. If not, turn to 3.", []),
    ],
)
def test_conditions(prose, lines):
    found = lines_of(manuscript(f"1\n{prose}{ENDS}"))
    assert found[: len(lines)] == lines
    assert all(line.startswith("-> 3 if not") for line in found[len(lines) :])


def test_two_names_for_one_thing():
    assert lines_of(manuscript(KEY)) == ['gain "iron key"']
    assert lines_of(manuscript(KEY.replace("key of iron", "brass key"))) == ['gain "brass key"']
    assert lines_of(manuscript(KEY.replace("the iron key", "a key"))) == ["gain key"]


def test_a_guess_is_never_sure_or_proved():
    book = manuscript(KEY)
    found = gamebook.route(book, guess=True)
    assert [(own.section, own.words) for own in found.assumes] == [
        ("1", "guessed: gain 'iron key'"),
        ("2", "guessed: -> 3 if 'iron key'"),
    ]
    assert "2 guesses" in found.caveats[0].why
    assert gamebook.route(book, guess=True, sure=True).route is None
    assert gamebook.odds(book, guess=True).bounds == (0, 1)
    impossible = [own for own in gamebook.check(book, guess=True).findings if own.code.startswith("impossible")]
    assert impossible
    assert not any(own.proved for own in impossible)


@pytest.mark.parametrize(
    "overlay", ["gain iron_key", "done", 'done "pocket it"', "# “You find a key of iron and you pocket it.”"]
)
def test_an_overlay_wins(overlay):
    assert lines_of(with_lines(manuscript(KEY), f"section 1\n{overlay}\n", "own")) == []


@pytest.mark.parametrize("overlay", ["-> 3", "-> 3 if luck", 'done "iron key"', 'done "iron key" if other'])
def test_an_overlays_link_wins(overlay):
    assert lines_of(with_lines(manuscript(KEY), f"section 2\n{overlay}\n", "own"), "2") == []


def test_a_condition_on_what_nothing_gives_is_left_out_unless_the_hero_has_it():
    book = manuscript(f"1\nTurn to 2.\n\n2\n{GATE}")
    assert "left out the conditions guessed at 2" in guessed(book).notes[-1]
    [assumed] = gamebook.route(book, guess=True, have="iron key").assumes
    assert assumed.words.startswith("guessed: -> 3")


def test_guessing_twice_changes_nothing(tmp_path):
    (tmp_path / "key.txt").write_text(KEY)
    once = gamebook.load(tmp_path / "key.txt", guess=True)
    assert once == guessed(once) != manuscript(KEY)


def test_the_introduction_gives_the_set_up():
    book = manuscript(f"You start with a sword and 10 Gold Pieces.\n\n1\nYou pay 2 Gold Pieces. Turn to 2.{ENDS}")
    assert lines_of(book, None) == ["counter gold = 10", "gain sword"]


def test_other_languages_get_no_guesses():
    assert guesses(manuscript("1\nPrendi la chiave. Vai al 2.\n\n2\nHai vinto.\n")) == []
