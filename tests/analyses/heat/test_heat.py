"""`draw --heat`."""

import re

import pytest

import gamebook
from gamebook.render.maps.looks import ASH, HEAT

FORK = gamebook.parse(
    "section 1 -> 2, 4\nsection 2\nroll 1d4\n-> 3 if roll = 1\n-> 4 otherwise\nsection 3 win\nsection 4 death\n"
    "section 5 -> 3"
)


def figures(dot):
    """Each section's figure and colour."""
    lines = [line for line in dot.splitlines() if 'id="node-' in line]
    patterns = r'id="node-(\w+)"', r'point-size="15"[^>]*><b>(.*?)</b>', r'fillcolor="(#\w+)"'
    return {name: tuple(look) for name, *look in ([re.search(p, line)[1] for p in patterns] for line in lines)}


def test_odds_are_the_best_readers():
    found = figures(gamebook.draw(FORK, heat="odds").dot)
    cold = "0%", ASH
    assert found == {"1": ("25%", HEAT[1]), "2": ("25%", HEAT[1]), "3": ("100%", HEAT[-1]), "4": cold, "5": cold}


def test_visits_are_the_random_readers():
    drawing = gamebook.draw(FORK, heat="visits")
    assert [figure for figure, _ in figures(drawing.dot).values()] == ["×1", "×0.5", "×0.12", "×0.88", "×0"]
    assert "random reader" in drawing.dot and not drawing.caveats


def test_a_book_that_never_stops_and_cannot_be_won():
    book = gamebook.parse("section 1 -> 1")
    assert figures(gamebook.draw(book, heat="visits").dot) == {"1": ("×∞", HEAT[-1])}
    assert figures(gamebook.draw(book, heat="odds").dot) == {"1": ("0%", ASH)}


def test_the_legend_names_the_typical_hero(run):
    book = 'rules fighting-fantasy\nsection 1\nfight "Rat" skill 9 stamina 2\nwin'
    assert run("draw", "-", "--heat", "odds", "--route", "-o", "a.svg", book=book).exit_code == 0
    with open("a.svg", encoding="utf-8") as picture:
        assert re.search(r"typical hero: skill (9|10), stamina 19, luck (9|10)", picture.read())


def test_visits_are_estimated_in_a_book_too_big_to_solve():
    book = gamebook.parse(
        "counter n = 0\nsection 1\nn += 1\n-> 1, 2\nsection 2\nif n / 2 = floor(n / 2): win\nend",
    )
    drawing = gamebook.draw(book, heat="visits", max_memory="2M")
    assert float(figures(drawing.dot)["1"][0][1:]) == pytest.approx(2, abs=0.1)
    assert "estimated" in drawing.dot and "too big" in drawing.caveats[0].why


@pytest.mark.parametrize("more", [{"heat": "warm"}, {"heat": "odds", "doomed": True}, {"heat": "odds", "states": True}])
def test_what_does_not_go_with_it(more):
    with pytest.raises(gamebook.GamebookError, match="--heat"):
        gamebook.draw(FORK, **more)
