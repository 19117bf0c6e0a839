import re

import pytest

import gamebook

BOOK = gamebook.parse('section 1 -> 2, "the pit"\nsection 2 win\nsection "the pit" death')


def fills(dot):
    return re.findall(r'fillcolor="(#\w+)".*fontcolor="(#\w+)"', "\n".join(re.findall(r'.*id="node-.*', dot)))


def test_sections_take_the_colours_and_the_rest_are_white():
    dot = gamebook.draw(BOOK, colours={1: "navy", "the pit": (1, 1, 0)}, legend={"navy": "<mine>"}).dot
    assert fills(dot) == [("#000080", "#ffffff"), ("#ffffff", "#2b2622"), ("#ffff00", "#2b2622")]
    assert 'bgcolor="#000080"' in dot and "&lt;mine&gt;" in dot
    assert "#cc3333" not in dot  # nor is a death's red left in the legend


def test_they_combine_with_a_poster_and_its_route(tmp_path):
    gamebook.draw(BOOK, tmp_path / "map.svg", episodes=True, route=True, colours={2: "#123456"})
    assert 'fill="#123456"' in (tmp_path / "map.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"colours": {1: "reddish"}}, "'reddish' is not a colour"),
        ({"colours": {1: None}}, "None is not a colour"),
        ({"colours": {}, "legend": {"a death": "red"}}, "'a death' is not a colour"),
        ({"colours": {9: "red"}}, "section 9"),
        ({"legend": {"red": "mine"}}, "there are none"),
        ({"colours": {}, "states": True}, "cannot be shown"),
        ({"colours": {}, "doomed": True}, "cannot be shown"),
        ({"colours": {}, "heat": "odds"}, "cannot be shown"),
    ],
)
def test_bad_colours_are_refused(options, complaint):
    with pytest.raises(gamebook.GamebookError, match=complaint):
        gamebook.draw(BOOK, **options)
