import re

import pytest
from click.testing import CliRunner

import gamebook
from gamebook.cli import main


def text(statements):
    return f"rules lone-wolf\nsection 1\n{statements}\n-> 3 otherwise\nsection 2 win\nsection 3 death"


def played(tmp_path, statements, seed):
    (path := tmp_path / "reeds.book").write_text(text(statements))
    arguments = ["play", str(path), "--seed", str(seed), "--set", "combat_skill=10", "--set", "endurance=20"]
    return CliRunner().invoke(main, arguments, input="\n" * 9).output


@pytest.mark.parametrize(
    ("formula", "total", "told"),
    [
        ("1d10 - 1", 0, "pick 0"),
        ("1d10 - 1", 9, "pick 9"),
        ("1d10 + 2", 7, "pick 4"),
        ("2d10 - 2", 18, "pick 2 numbers that total 18"),
        ("1d10", 10, "roll 10 on 1d10"),
        ("1d6 - 1", 0, "roll 1 on 1d6"),
    ],
)
def test_a_route_gives_the_number_to_pick(formula, total, told):
    first, _ = gamebook.route(gamebook.parse(text(f"roll {formula}\n-> 2 if roll = {total}"))).steps
    assert first.dice == [told]


@pytest.mark.parametrize("seed", range(6))
def test_play_shows_the_number_that_the_book_reads(tmp_path, seed):
    output = played(tmp_path, "roll 1d10 - 1\nendurance -= roll + 1\n-> 2 if roll > 4", seed)
    assert int(re.search(r"Table: \[(\d)\]\n", output)[1]) + 1 == 20 - int(re.search(r"20 → (\d+)", output)[1])
    output = played(tmp_path, 'fight "Eel" combat_skill 10 endurance 13\n-> 2 if slain', seed)
    picked, left = int(re.search(r"Table: \[(\d)\]", output)[1]), int(re.search(r"13 → (\d+)", output)[1])
    assert 13 - left == [12, 3, 4, 5, 6, 7, 8, 9, 10, 11][picked]
