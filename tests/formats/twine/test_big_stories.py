"""Past a limit on inlining, a story still loads, and what was not written out is unknown."""

import pytest

import gamebook
from gamebook.support import limits


def test_includes_that_double_are_cut_short():
    levels = "".join(f':: {n}\nA <<include "{n + 1}">><<include "{n + 1}">>\n' for n in range(30))
    text = f':: Start\n<<include "0">><<if $key>>[[End]]<</if>>\n{levels}'
    text += ":: 30\n<<set $key to 1>>\n:: End [win]\nC\n"
    book = gamebook.parse(text, format="twee")
    assert gamebook.route(book).assumes
    assert gamebook.route(book, sure=True).route is None


def story(format, text):
    return gamebook.parse(f':: StoryData\n{{"format": "{format}"}}\n:: End [win]\nC\n:: Start\n{text}', format="twee")


@pytest.mark.parametrize(
    ("format", "include"),
    [("Harlowe", '(display: "@")'), ("SugarCube", '<<include "@">>'), ("Chapbook", '{embed passage: "@"}')],
)
@pytest.mark.parametrize("length", [limits.INCLUDES, 400])
def test_a_long_chain_of_includes(format, include, length):
    book = story(format, "".join(f"{include}\n:: @\n".replace("@", str(n)) for n in range(length)) + "[[End]]")
    assert gamebook.route(book, sure=True).route == (["Start", "End"] if length == limits.INCLUDES else None)


def test_every_modifier_of_a_block_counts():
    text = "key: false\n--\n" + "[ifalways x]\n" * 30 + "[if key]\n[[End]]"
    assert gamebook.route(story("Chapbook", text)).route is None
    with pytest.raises(gamebook.LimitError, match="over 100 modifiers"):
        story("Chapbook", "[if key]\n" * 101 + "[[End]]")


@pytest.mark.parametrize("macro", ["(show: ?way)", "(click: ?way)[x]", '(replace: "door")[x]'])
def test_many_macros_aimed_at_many_hooks_are_refused(macro):
    line = f"|way)[A door. [[End]]] {macro}\n"
    assert "End" in story("Harlowe", line * 3).sections
    with pytest.raises(gamebook.LimitError, match="aimed at over 10,000 places"):
        story("Harlowe", line * 101)


def test_a_long_setting_is_read_whole():
    text = f"key{' ' * 6000}: true\n--\n[if key]\n[[End]]"
    assert gamebook.route(story("Chapbook", text), sure=True).route == ["Start", "End"]


@pytest.mark.parametrize(("opening", "closing"), [("(", " % 7)"), ("Math.abs(", ")")])
def test_an_operator_that_repeats_its_operand_does_not_double_without_end(opening, closing):
    def route(depth):
        test = f"{opening * depth}$n{closing * depth} is 1"
        return gamebook.route(story("SugarCube", f"<<set $n to random(1)>><<if {test}>>[[End]]<</if>>"))

    assert (bool(route(2).assumes), bool(route(30).assumes)) == (False, True)


def test_a_widget_past_the_limit_is_unknown(monkeypatch):
    text = ":: Start\n<<w>><<w>><<if $n is 2>>[[End]]<</if>>\n:: End [win]\nC\n:: StoryInit\n<<set $n to 0>>\n"
    text += ':: Tools [widget]\n<<widget "w">><<set $n += 1>><</widget>>\n'
    assert gamebook.route(gamebook.parse(text, format="twee"), sure=True).route == ["Start", "End"]
    monkeypatch.setattr(limits, "SUGARCUBE_INLINED", 0)
    assert gamebook.route(gamebook.parse(text, format="twee")).assumes
