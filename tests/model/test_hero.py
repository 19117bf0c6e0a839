from fractions import Fraction

import pytest

import gamebook

ENDS = "\nsection 2 win\nsection 3 death"
BODY = "\nsection 1\n-> 2 if a and b\n-> 3" + ENDS


def wins(header, **settings):
    return gamebook.odds(gamebook.parse(header + BODY), exact=True, **settings).win


@pytest.mark.parametrize(
    ("header", "settings", "chance"),
    [
        ("choose 2 of a, b, c", {}, 1),
        ("choose 2 of a, b, c", {"have": "A"}, 1),
        ("choose 2 of a, b, c", {"have": "c"}, 0),
        ("choose 2 of a, b, c", {"lack": ["b"]}, 0),
        ("choose 1 of a, b, c", {"have": ["a", "b"]}, 1),
        ("choose 1 of a", {"have": "b"}, 1),
        ("choose 1 of c, a\nchoose 2 of a, b, c", {"have": "c"}, 1),
        ("gain a\nchoose 1 of c, d\nchoose 1 of c, b", {"have": ["c", "d"]}, 0),
        ("roll 1d3\nif roll = 1: choose 3 of a, b, c\nelse: choose 2 of a, b, c", {"have": "c"}, Fraction(1, 3)),
        ('may "Train": choose 2 of a, b, c', {"have": "c"}, 0),
        ("param n = 2\nchoose n of a, b, c", {"have": "c"}, 0),
        ("param n = 2\nchoose n of a, b, c", {"have": "c", "set": {"n": 3}}, 1),
        ('gain a\naction "Find": gain b', {"lack": "b"}, 0),
    ],
)
def test_the_hero_has_and_lacks(header, settings, chance):
    assert wins(header, **settings) == chance
    text = gamebook.convert(gamebook.parse(header + BODY), to="book", **settings).text
    assert gamebook.odds(gamebook.parse(text), exact=True).win == chance


def test_a_sweep_still_varies_the_picks():
    book = gamebook.parse("param n = 2\nchoose n of a, b, c" + BODY)
    assert [row["win"] for row in gamebook.sweep(book, {"n": [2, 3]}, have="c").to_dict()["rows"]] == [0, 1]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"have": "lanturn"}, "did you mean lantern?"),
        ({"lack": "gold"}, "--set gold=VALUE"),
        ({"have": "a", "lack": "A"}, "cannot both have and lack a"),
    ],
)
def test_a_hero_who_cannot_be_is_refused(settings, words):
    with pytest.raises(gamebook.GamebookError) as raised:
        wins("counter gold = 1\ngain lantern", **settings)
    assert words in str(raised.value)


def test_a_word_of_a_state_replaces_the_starting_word():
    book = gamebook.parse("state mood = calm of calm, angry\nsection 1\n-> 2 if mood = angry\n-> 3 otherwise" + ENDS)
    assert [gamebook.odds(book, have=have).win for have in ((), "mood=angry", "mood is calm")] == [0, 1, 0]
    assert "state mood = angry of" in gamebook.convert(book, to="book", have="mood = angry", lack="mood=calm").text
    for settings in ({"have": ["mood=calm", "mood=angry"]}, {"lack": "mood=calm"}):
        with pytest.raises(gamebook.GamebookError, match="mood"):
            gamebook.odds(book, **settings)


def test_a_define_keeps_its_picks_outside_the_set_up():
    text = "define pick: choose 1 of a, b, c\ndo pick\nsection 1 do pick\n-> 2 if a and b\n-> 3" + ENDS
    assert [gamebook.odds(gamebook.parse(text), have=flag).win for flag in "ac"] == [1, 0]
