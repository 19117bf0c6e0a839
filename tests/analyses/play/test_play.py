"""`gamebook play`, as a user meets it."""

import re
import sys

import pytest

import gamebook

FF = "rules fighting-fantasy\n"
HERO = ("--set", "skill=9", "--set", "stamina=20", "--set", "luck=9")
MEAL = 'counter food = 2\ncounter life = 5\naction "Eat" if food > 0: food -= 1; life += 4\n'
TO_THE_PEAL = "2 y n n 1 3 4 1 5 10 11 12 13 f 14 15 19 20 15 24 25 27 n 28 30 39"


@pytest.fixture
def play(run, tmp_path):
    """Answers are parted by spaces, and _ is Enter."""

    def invoke(text, answers="", *options, seed=1):
        (tmp_path / "a.book").write_text(text, encoding="utf-8")
        name = text if text == "drowned-bell" else "a.book"
        lines = "".join(f"{answer.strip('_')}\n" for answer in answers.split())
        return run("play", name, "--seed", seed, *options, book=lines)

    return invoke


def test_the_bundled_adventure_is_played_to_its_win(play):
    shown = play("drowned-bell", TO_THE_PEAL, seed=5)
    assert shown.exit_code == 0
    assert "You have won. The homeward peal" in shown.stdout
    assert "39" not in shown.stdout.partition("> 39")[0], "the hidden jump was given away"
    result = play("drowned-bell", TO_THE_PEAL, "--json", seed=5).json
    assert result["outcome"] == "win"
    assert result["route"] == ["1", *(answer for answer in TO_THE_PEAL.split() if answer.isdigit())]
    assert result["sheet"]["carried"] == ["lantern"]
    assert play("drowned-bell", " ".join(a or "_" for a in result["answers"]), "--json", seed=5).json == result


def test_the_seed_that_is_printed_repeats_the_play(run):
    first = run("play", "drowned-bell", book="5\n6\n").stdout
    assert run("play", "drowned-bell", "--seed", re.search(r"Seed (\d+)", first)[1], book="5\n6\n").stdout == first


def test_undo_does_not_reroll(play):
    book = "counter n = 0\nsection 1 -> 2\nsection 2\n n += 1d10000\n -> 1"
    straight = play(book, "2 1 2", "--json").json
    assert play(book, "u 2 u 2 1 2 u u u 2 1 2", "--json").json == straight
    assert play(book, "2 1 2", "--json", seed=2).json["sheet"] != straight["sheet"]


def test_death_can_be_undone(play):
    assert play("section 1 -> 2, 3\nsection 2 death\nsection 3 win", "2 u 3", "--json").json["route"] == ["1", "3"]


def test_a_number_is_a_section_and_never_a_place_in_the_menu(play):
    book = "section 1 -> 3, 2\nsection 2 death\nsection 3 win"
    assert play(book, "2", "--json").json["outcome"] == "death"
    wrong = play(book, "? 1 3")
    assert wrong.exit_code == 2
    assert wrong.stderr == "<stdin>:2: in section 1, 1 is not an option here: type 3 or 2\n"


def test_named_sections_get_menu_numbers(play):
    book = "section hall -> cellar, roof\nsection cellar death\nsection roof win"
    assert [play(book, answer, "--json").json["outcome"] for answer in ("1", "2", "Roof")] == ["death", "win", "win"]


def test_two_ways_to_one_section_are_told_apart(play):
    book = "section 1\n -> 2 if key: gain a\n -> 2: gain b\n -> 2: gain c\nsection 2 win"
    assert [play(book, answer, "--json").json["sheet"]["carried"] for answer in ("2", "2.2")] == [["b"], ["c"]]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("iron_key and rope", "iron key"),
        ("gold >= 3 or (lamp and oil)", "gold of 3 or more or (lamp and oil)"),
        ("not (rope or lamp)", "you not to have rope"),
        ("not gold < 1", "gold of 1 or more"),
        ("gold > 0 and 6 / gold > 2", "gold over 0 and 6 / gold over 2"),
        ("visited(2)", "you to have been to 2"),
        ("gold in 2..4", "gold of 2 to 4"),
    ],
)
def test_a_closed_choice_says_what_is_lacking(play, condition, words):
    book = f"counter gold = 0\ngain rope\nsection 1\n -> 2 if {condition}\n -> 1\nsection 2 win"
    refused = play(book, "2")
    assert f"(needs {words})" in refused.stdout
    assert f"2 is closed: it needs {words}" in refused.stderr


def test_a_hidden_jump_is_shown_only_when_it_is_all_there_is(play):
    book = "section 1\n -> 2 if {}\n -> (here + 40) if {}\nsection 2 death\nsection 41 win"
    assert "41" not in play(book.format("not a", "not a")).stdout
    assert "Turn to 41" in play(book.format("a", "not a")).stdout
    assert "41 is not an option here" in play(book.format("not a", "a"), "41").stderr
    hinted = play(book.format("not a", "not a"), "", "--hints").stdout
    assert "A way that is not printed gives 100%" in hinted
    assert "41" not in hinted


def test_an_action_takes_effect_after_the_choice_and_opens_none(play):
    book = MEAL + "section 1\n -> 2\n -> 3 if life > 5\nsection 2 -> 3\nsection 3 win"
    assert "3 is closed" in play(book, "_ a 3").stderr
    result = play(book, "_ a a 2 3", "--json").json
    assert result["sheet"]["counters"] == {"food": 0, "life": 13}
    assert play(book, "_ 2 3").stdout.count("Go on") == 1, "only the set-up has no choice to offer actions beside"


def test_actions_are_offered_again_when_there_is_news(play):
    book = MEAL + "section 1 -> 2: {}\nsection 2 win"
    assert play(book.format("gain hat"), "_ 2", "--json").json["outcome"] == "win"
    assert play(book.format("life -= 3"), "_ 2 a _", "--json").json["sheet"]["counters"] == {"food": 1, "life": 6}
    assert "Eat (needs food over 0)" in play(book.format("food = 0"), "_ a 2").stdout
    assert "you will be asked again" in play(book.format("life -= 1d2"), "_ a 2").stdout


def test_an_action_that_cannot_be_worked_out_yet_is_not_offered(play):
    book = 'counter n = 1\naction "Nap" if 6 / n > 9: n += 1\nsection 1\n n = 0\n -> 2: n = 1\nsection 2 win'
    assert play(book, "2", "--json").json["outcome"] == "win"


@pytest.mark.parametrize("until", ["", "until foe_roll > 20", "until foe_roll < 2"])
def test_a_fight_shows_true_dice_that_add_up(play, until):
    book = FF + f'section 1\n fight "Ogre" skill 8 stamina 12 bonus 1 {until}\n win'
    shown = play(book, "f", *HERO).stdout
    clashes = re.findall(r"You \[(\d)]\[(\d)] \+ 10 = (\d+), Ogre \[(\d)]\[(\d)] \+ 8 = (\d+): (.*)", shown)
    assert len(clashes) == shown.count("Round") >= 6
    for *numbers, verdict in clashes:
        a, b, mine, c, d, theirs = map(int, numbers)
        assert (a + b + 10, c + d + 8) == (mine, theirs)
        assert verdict == ("you win" if mine > theirs else "a tie" if mine == theirs else "you lose")
    assert shown.count("Ogre's stamina") == shown.count("you win") == 6


def test_targets_luck_and_escape(play):
    book = FF + 'section 1\n fight "Rat" skill -20 stamina 2 and "Bat" skill -20 stamina 4 escape 2\nsection 2 end'
    shown = play(book, "_ b l e _", "--set", "luck=12", "--set", "stamina=20").stdout
    for words in ("Bat's stamina: 4 → 0, slain", "Your luck: 12 → 11", "Your stamina: 20 → 18", "ends here"):
        assert words in shown


def test_the_sheet_keeps_what_can_no_longer_matter(play):
    sheet = play("counter n = 3 max 9\nsection 1\n gain hat; learn tune; n += 1\n win", "", "--json").json["sheet"]
    flags = {"carried": ["hat"], "known": ["tune"], "states": [], "put_away": []}
    assert sheet == {"counters": {"n": 4}, "limits": {"n": 9}, **flags}


@pytest.mark.parametrize(
    ("book", "answers", "outcome", "words"),
    [
        ("section 1 -> 1", "", None, "Stopped at section 1"),
        ("section 1 -> 2\nsection 2 win", "q 2", None, "Stopped at section 1"),
        ("section 1 -> 1 if key", "", "stuck", "Turn to 1 (needs key)\n\nYou are stuck"),
        ("section 1 -> 7", "7", "unmapped", "Section 7 is not written"),
        ('section 1\n todo "a riddle"\n win', "", "win", "left out of play: a riddle"),
        ("section 1 goto 1", "", "endless", "round for ever"),
        ("counter n = 0\nsection 1\n n += 1d6\n goto 1", "_", None, "may never stop"),
        ("counter n = 0 fatal\nsection 1 win", "", "death", "You are dead"),
    ],
)
def test_every_way_of_stopping(play, book, answers, outcome, words):
    shown = play(book, answers, "--hints")
    assert (shown.exit_code, words in shown.stdout) == (0, True)
    assert play(book, answers, "--json").json["outcome"] == outcome


def test_answers_left_over_are_reported(play):
    assert "from line 2 on were not used" in play("section 1 -> 2\nsection 2 win", "2 3 4").stderr


def test_a_fault_is_an_error_with_its_line_and_spoils_only_the_hints_until_then(play):
    book = "counter n = 0\nsection 1 -> 2, 3\nsection 2\n n = 1 / n\n win\nsection 3 win"
    failed = play(book, "2")
    assert (failed.exit_code, failed.stderr.startswith("a.book:4:")) == (2, True)
    shown = play(book, "3", "--hints").stdout
    assert "Playing on without hints" in shown
    assert "You have won" in shown


def test_hints_show_the_moment_that_the_game_is_thrown_away(play):
    book = "section 1 -> 2, 4\nsection 2\n roll 1d4\n -> 3 if roll = 1\n -> 4 otherwise\nsection 3 win\nsection 4 death"
    assert [option["chance"] for option in play(book, "", "--hints", "--json").json["options"]] == [0.25, 0]
    assert re.search(r"2 +\* 25.0% +Turn to 2\n +4 +0% +Turn to 4", play(book, "", "--hints").stdout)


def test_hints_are_for_the_hero_that_was_rolled(play):
    result = play("drowned-bell", "", "--hints", "--json", "--set", "gold=5", seed=3).json
    expected = gamebook.odds(gamebook.load("drowned-bell"), set=result["sheet"]["counters"]).win
    assert max(option["chance"] for option in result["options"]) == pytest.approx(expected)


def test_a_book_too_big_for_hints_is_still_played(run):
    result = run("play", "deathtrap-dungeon", "--hints", "--max-memory", "1M", "--json", book="a\n270\n").json
    assert result["route"] == ["1", "270"]
    assert "too many states" in result["caveats"][0]["why"]


def test_a_book_on_standard_input_needs_a_terminal(run):
    refused = run("play", "-", book="section 1 win")
    assert (refused.exit_code, "save the book to a file" in refused.stderr) == (2, True)


def test_a_books_text_sends_no_control_codes(play):
    bad = "\x1b[2J\x07\x9b[bold]"
    book = FF + f'title "{bad}"\ncounter n = 1\nsection 1 "{bad}"\n > {bad}\n gain "{bad}"\n -> 2 "{bad}"\nsection 2\n'
    shown = play(book + f' fight "{bad}" skill 1 stamina n / 2\n win', "2")
    assert "is not a whole number" in shown.stderr
    assert shown.stdout.count("[bold]") >= 5
    assert not set(shown.stdout + shown.stderr) & set("\x1b\x07\x9b")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_a_wrong_answer_is_asked_again(tmp_path):
    import os
    import pty
    import subprocess

    (tmp_path / "a.book").write_text("section 1 -> 2\nsection 2 win")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"9\n2\n\n")
    command = [sys.executable, "-m", "gamebook", "play", tmp_path / "a.book"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert re.search(r"9 is not an option here.*You have won", done.stdout, re.DOTALL)
