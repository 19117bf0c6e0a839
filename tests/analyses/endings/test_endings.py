"""`endings`, on small books and against brute force."""

import random
import re
from importlib import import_module

import pytest
from click.testing import CliRunner

import gamebook
from gamebook.cli import main
from gamebook.model.readings import doubts, sure
from tests.naive import FLAVOURS, sample
from tests.naive import endings as naive


def told(text):
    return {(e.section, e.kind): e for e in gamebook.endings(gamebook.parse(text)).endings}


def reachable(text):
    return {key: ending.reachable for key, ending in told(text).items()}


def test_guarded_endings_and_those_of_the_header_are_listed():
    text = 'each if curse: death\nsection 1\nmay "Look": gain curse\nif gem: win\n-> 2\nsection 2 end'
    assert reachable(text) == {("1", "win"): False, ("2", "end"): True, (None, "death"): True}
    assert told(text)[None, "death"].needs == ["curse"]


def test_a_todo_unsettles_what_lies_beyond_it_and_what_seems_out_of_reach():
    found = told(
        'section 1 -> 2, 3\nsection 2\ntodo "a gift"\n-> 4\n-> 5 if key\nsection 3 death\nsection 4 end\nsection 5 win'
    )
    assert [(e.reachable, e.route) for e in found.values()] == [
        (True, ["1", "3"]),
        (None, ["1", "2", "4"]),
        (None, None),
    ]
    assert [(a.section, a.words) for a in found["4", "end"].assumes] == [("2", "a gift")]


def test_a_todo_that_no_play_meets_unsettles_nothing():
    assert reachable('section 1 -> 3\nsection 2\ntodo "x"\nwin\nsection 3 end') == {
        ("2", "win"): False,
        ("3", "end"): True,
    }


def test_an_ending_is_reached_despite_its_own_todo():
    assert reachable('section 1 -> 2\nsection 2\ntodo "is this the end?"\nend') == {("2", "end"): True}


def test_a_sure_route_is_given_though_a_hopeful_one_is_shorter():
    [ending] = told(
        'section 1 -> 2, 3\nsection 2\ntodo "x"\n-> 5\nsection 3 -> 4\nsection 4 -> 5\nsection 5 win'
    ).values()
    assert (ending.reachable, ending.route, ending.assumes) == (True, ["1", "3", "4", "5"], [])


def test_starting_again_is_an_ending_but_an_errand_from_a_hub_is_not():
    found = told("section 1\n-> 2, 3\n-> 4 if key\nsection 2 gain key\n-> 1\nsection 3 -> 1\nsection 4 win")
    assert {key: e.restarts for key, e in found.items()} == {("3", "end"): True, ("4", "win"): False}


def test_play_again_in_a_twine_story():
    story = ":: Start\n[[Left]] [[Right]]\n\n:: Left\nYou fall. [[Play again->Start]]\n\n:: Right\nHome at last."
    found = gamebook.endings(gamebook.parse(story, format="twee")).endings
    assert [(e.section, e.reachable, e.length) for e in found] == [("Left", True, 2), ("Right", True, 2)]


def test_a_search_that_gives_up_says_so(monkeypatch):
    monkeypatch.setattr(import_module("gamebook.analyses.endings.needs"), "STATES", -1)
    found = gamebook.endings(gamebook.parse("section 1 gain key\n-> 2 if key\nsection 2 win"))
    assert (found.endings[0].needs, [caveat.key for caveat in found.caveats]) == ([], ["needs"])


def test_the_page(tmp_path):
    path = tmp_path / "a.book"
    path.write_text('section 1 -> 2, 3\nsection 2 win "[b]Home"\nsection 3\ntodo "a toll"\n-> 4\nsection 4 death')
    page = CliRunner().invoke(main, ["endings", str(path)]).stdout
    assert page.startswith("This book is not all written down")
    assert "2 endings: 1 in reach and 1 not settled." in page
    assert "[b]Home" in page
    assert "assumes “a toll” at 3" in page


def key_of(ending):
    return ending.section, None if ending.restarts else ending.kind


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(8))
def test_against_brute_force(seed, flavour):
    book = sample(seed, flavour, 1500).book
    found, lengths = gamebook.endings(book), naive.lengths(book)
    surely = naive.lengths(sure(book)) if doubts(book) else lengths
    deprived = {flag: naive.lengths(book, [flag]) for flag in naive.flags_of(book)}
    assert [caveat for caveat in found.caveats if "gave up" in caveat.why] == []
    assert {key for key in lengths if key[1]} <= {(ending.section, ending.kind) for ending in found.endings}
    for ending in found.endings:
        key = key_of(ending)
        reachable = True if key in surely else None if key in lengths else False
        assert (ending.reachable, ending.length) == (reachable, surely.get(key, lengths.get(key)))
        assert set(ending.needs) == {flag for flag in deprived if key in lengths and key not in deprived[flag]}


@pytest.mark.parametrize("seed", range(30))
def test_what_is_settled_holds_whatever_a_todo_hides(seed):
    case, rng = sample(seed, "flags"), random.Random(seed)
    hidden = re.sub(r"(?m)^  (gain|lose) .*", lambda line: rng.choice([line[0], '  todo "hidden"']), case.text)
    lengths = naive.lengths(case.book)
    for ending in gamebook.endings(gamebook.parse(hidden)).endings:
        assert ending.reachable in (None, key_of(ending) in lengths)
