"""Past a limit on inlining, a story still loads, and what was not written out is unknown."""

import gamebook
from gamebook.support import limits


def test_includes_that_double_are_cut_short():
    levels = "".join(f':: {n}\nA <<include "{n + 1}">><<include "{n + 1}">>\n' for n in range(30))
    text = f':: Start\n<<include "0">><<if $key>>[[End]]<</if>>\n{levels}'
    text += ":: 30\n<<set $key to 1>>\n:: End [win]\nC\n"
    book = gamebook.parse(text, format="twee")
    assert gamebook.route(book).assumes
    assert gamebook.route(book, sure=True).route is None


def test_a_widget_past_the_limit_is_unknown(monkeypatch):
    text = ":: Start\n<<w>><<w>><<if $n is 2>>[[End]]<</if>>\n:: End [win]\nC\n:: StoryInit\n<<set $n to 0>>\n"
    text += ':: Tools [widget]\n<<widget "w">><<set $n += 1>><</widget>>\n'
    assert gamebook.route(gamebook.parse(text, format="twee"), sure=True).route == ["Start", "End"]
    monkeypatch.setattr(limits, "SUGARCUBE_INLINED", 0)
    assert gamebook.route(gamebook.parse(text, format="twee")).assumes
