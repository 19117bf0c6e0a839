import pytest

import gamebook
from gamebook.model.expressions import Flag, Unknown


def book(start, more=""):
    return gamebook.parse(f"title = Fen\n{more}\n* out\nAway.\n* 1 gate\n{start}\n* home\nHome.", format="gamebook")


def wins(start, more=""):
    return gamebook.route(book(start, more), to="home").route is not None


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("[has item]key[/has] [[home]]", False),
        ("[has item]key[/has] [[out]] [[home]]", True),
        ("[found item]key[/found] [has item]key[/has] [[home]]", True),
        ("[add code]key[/add] [has item]key[/has] [[home]]", False),
        ("[add code]owl[/add] [hasnot code]owl[/hasnot] [[home]]", False),
        ("[add code]owl[/add] [has code]owl[/has] [[xor out]] [[home]]", False),
        ("[has code]owl[/has] [[xor out]] [[home]]", True),
        ("[add code]owl[/add] [has code]owl[/has] [[auto out]] [[home]]", False),
        ("[add code]owl[/add] [[home]] [has code]owl[/has] [[auto out]]", True),
        ("[add code]owl[/add] [[out]] [has code]owl[/has] [[auto out]] [[home]]", False),
        ("[add item]key[/add] [has item]key[/has] [[home]] [drop item]key[/drop]", True),
        ("[add item]key[/add] [drop item]key[/drop] [add item]key[/add] [has item]key[/has] [[home]]", False),
        ("[set gold]5[/set] [[home]] [cost gold]5[/cost]", True),
        ("[set gold]5[/set] [min gold]1[/min] [[home]] [cost gold]5[/cost]", False),
        ("[set gold]5[/set] [init gold]9[/init] [morethan gold]5[/morethan] [[home]]", False),
        ("[dec gold]2[/dec] [lessthan gold]0[/lessthan] [[home]]", True),
        ("[found item]key[/found] [trade item]gem[/trade] [has item]key[/has] [[home]]", False),
    ],
)
def test_tags(start, expected):
    assert wins(start) == expected


def test_the_introduction_is_the_set_up():
    assert wins("[atleast gold]3[/atleast] [[home]]", "= Rules\nTake [set gold]3[/gold] coins. See [[out]].")


def test_a_random_link():
    assert gamebook.odds(book("[random]Pick[/random] [[out]] [[home]] [[out]]"), win=["home"]).win == pytest.approx(
        1 / 3
    )


def test_prose_and_what_is_not_understood():
    read = book("A [b]wide[b]\nfen. [spell x]Fly[/spell] [[home][back]].", "* out :TXT:\nOnly in print.")
    gate = read.sections["gate"]
    assert (read.title, read.start, gate.text) == ("Fen", "gate", "A wide fen. Fly back.")
    assert [(todo.line, todo.note) for todo in gate.statements] == [(8, "[spell x]Fly is not understood")]
    assert "out (line 2)" in read.notes[-1]


def test_of_several_tests_before_a_link_the_earlier_are_unknown():
    [way] = book("[has item]oar[/has] [has item]boat[/has] [[home]]").sections["gate"].choices
    assert way.condition == Flag("boat") & Unknown("[has item]oar")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("* a\n\nSee [[b", ":3: .*not closed"), ("* a\n* a", "second section"), ("Hello", "in no section")],
)
def test_refusals(text, cause):
    with pytest.raises(gamebook.GamebookError, match=cause):
        gamebook.parse(text, format="gamebook")


@pytest.mark.parametrize(("middle", "gold"), [("", 9), ("[set gold]2[/set]", 2), ("[inc gold]1[/inc]", 1)])
def test_init_acts_once_and_needs_no_flag(middle, gold):
    test = f"[atleast gold]{gold}[/atleast] [[shop]]\n* shop\n[lessthan gold]{gold + 1}[/lessthan] [[home]]"
    start = f"{middle} [[bank]]\n* bank\n[init gold]9[/init] [init gold]7[/init] {test}"
    assert wins(start)
    assert "begun" not in repr(book(start).sections)


def test_init_after_a_set_that_was_skipped():
    start = "[hasnot item]key[/hasnot] [[auto bank]] [set gold]1[/set] [[bank]]"
    assert wins(f"{start}\n* bank\n[init gold]9[/init] [atleast gold]9[/atleast] [[home]]")
