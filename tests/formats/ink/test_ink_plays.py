"""What an ink story prints and offers. `python -m tests.runtimes.ink --cases` holds the same stories against inkjs."""

import pytest

import gamebook
from gamebook.model.readings import doubts
from tests.formats.ink.cases import PLAYS
from tests.naive.ink_stories import random_ink
from tests.runtimes.following import Follower


def turns_of(script):
    """A turn is its text, and then after a bar either how it stops or the lines on offer, the one taken first."""
    for turn in script:
        text, _, after = turn.rpartition("|")
        is_stop = after in ("end", "stuck")
        offers = [] if is_stop else [f":{line}" for line in after.split()]
        yield {"text": text, "offers": offers, "stop": after * is_stop} | ({} if is_stop else {"pick": 0})


@pytest.mark.parametrize("name", PLAYS)
def test_a_story_plays_as_in_ink(name):
    story, *script = PLAYS[name]
    book = gamebook.parse(story, format="ink")
    assert not doubts(book)
    assert Follower(book).fault(list(turns_of(script))) == ""


@pytest.mark.parametrize("script", [["A.|2 3", "B.|end"], ["A.|2", "C.|end"], ["A.|2", "B.|stuck"]])
def test_a_wrong_play_is_told_from_a_right_one(script):
    assert Follower(gamebook.parse("A.\n* B.", format="ink")).fault(list(turns_of(script)))


@pytest.mark.parametrize("seed", range(4))
def test_a_random_story_reads_back_equal_as_a_book(seed):
    book = gamebook.parse(random_ink(seed), format="ink")
    assert gamebook.parse(gamebook.convert(book, to="book").text) == book
