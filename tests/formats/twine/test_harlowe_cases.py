from pathlib import Path

import pytest

import gamebook

STORIES = Path(__file__).parent / "stories"


def load(name):
    return gamebook.load(STORIES / name)


def findings(name):
    return {finding.code: finding for finding in gamebook.check(load(name)).findings}


@pytest.mark.parametrize(
    ("name", "route"),
    [
        ("header-exit.twee", ["Start", "Home"]),
        ("printed-link-harlowe.twee", ["Start", "Cave"]),
        ("stored-link.twee", ["Start", "Cave"]),
        ("variable-in-link.twee", ["Start", "east gate"]),
        ("space-in-names.html", ["Start", "Door"]),
        ("twine-story.json", ["Start", "Cave"]),
    ],
)
def test_a_clean_story_is_surely_won(name, route):
    assert (findings(name), gamebook.route(load(name), sure=True).route) == ({}, route)


def test_a_misspelt_variable():
    found = findings("misspelt-variable.twee")
    assert "$lanturn" in found["never-gained"].message and "did you mean $lantern" in found["never-gained"].message
    assert "unwinnable" in found


def test_a_dead_end_for_some():
    assert findings("conditional-dead-end.twee")["stuck"].section == "Loft"
    assert gamebook.odds(load("conditional-dead-end.twee")).win == 0.5


def test_playing_again_is_an_ending():
    assert findings("play-again.twee") == {}
    assert [ending.section for ending in gamebook.endings(load("play-again.twee")).endings] == ["Fish", "Nap"]


def test_harlowe_keeps_the_spaces_in_a_name():
    assert "broken-link" in findings("space-in-link.twee")
    assert list(load("space-in-names.html").sections) == ["Start", "Door", " Door"]


def test_a_bad_story_data_is_a_warning():
    [finding] = findings("bad-storydata.twee").values()
    assert (finding.severity, finding.line) == ("warning", 1) and "StoryData" in finding.message
