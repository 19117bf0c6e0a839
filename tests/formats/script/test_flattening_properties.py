"""Flattened random stories, against the naive interpreter."""

import pytest

import gamebook
from gamebook.formats.script.flattening import flattened
from gamebook.model import readings
from tests.naive.script import Interpreter
from tests.naive.stories import FEATURES, StoryMaker


def made(seed, features=FEATURES):
    maker = StoryMaker(seed, features)
    story = maker.story()
    try:
        return flattened(story, "story.twee", "a story"), Interpreter(story, maker.unread)
    except OverflowError:
        pytest.skip("too many states for the naive interpreter")


def lengths(book):
    routes = {name: gamebook.route(book, to=name).route for name in book.sections}
    return {name: len(route) for name, route in routes.items() if route}


def of_kind(truth, kind):
    return {name: length for (own, name), length in truth.lengths().items() if own == kind}


@pytest.mark.parametrize("seed", range(20))
def test_a_story_plays_as_the_naive_interpreter_does(seed):
    book, truth = made(seed)
    assert lengths(book) == of_kind(truth, "enter")
    checked = gamebook.check(book)
    stuck = {finding.section for finding in checked.findings if finding.code in ("stuck", "dice-gap")}
    assert stuck == of_kind(truth, "stuck").keys()
    assert gamebook.odds(book, reader="random").win == pytest.approx(truth.chance_to_win(), abs=1e-6)
    assert not [name for name in book.hidden for finding in checked.findings if name in finding.message]


@pytest.mark.parametrize("seed", range(10))
def test_the_truth_lies_between_the_sure_and_the_hopeful_reading(seed):
    book, truth = made(seed, FEATURES | {"unread"})
    sure, true, hopeful = lengths(readings.sure(book)), of_kind(truth, "enter"), lengths(book)
    assert sure.keys() <= true.keys() <= hopeful.keys()
    assert all(true[name] <= length for name, length in sure.items())
    assert all(hopeful[name] <= length for name, length in true.items())


@pytest.mark.parametrize("seed", range(8))
def test_a_flattened_story_converts_and_reads_back(seed, tmp_path):
    book = flattened(StoryMaker(seed, FEATURES | {"unread"}).story(), "story.twee", "a story")
    gamebook.convert(book, tmp_path / "story.book")
    assert gamebook.load(tmp_path / "story.book") == book
