import random

import pytest

import gamebook
from gamebook.formats.script.tree import Malformed
from gamebook.formats.script.walking import lines_within
from gamebook.formats.twine import harlowe
from gamebook.formats.twine.passage import TwinePassage
from gamebook.model.readings import doubts


def story(text, version="3.3.9"):
    data = f':: StoryData\n{{"format": "Harlowe", "format-version": "{version}"}}'
    return gamebook.parse(f":: Start\n{text}\n:: Goal [win]\nDone.\n{data}", format="twee")


def wins(text):
    """Whether a play gets to Goal, where all of the story must be understood."""
    book = story(text)
    assert not doubts(book)
    return gamebook.route(book).route is not None


SETUP = '(set: $n to 3, $w to "oak", $yes to true, $bag to (a: "rope", "lamp"), $me to (dm: "hp", 2, "job", "cook"))'


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("$n is 3", True),
        ("$n is not 3", False),
        ("$n is 1 or 2", False),
        ("$n is 1 or 3", True),
        ("$n > 1 and < 3", False),
        ("$n > 1 and it < 4", True),
        ("$n is not > 2", False),
        ("$n and 5 > 4", False),
        ("$yes or $n is 1 and $n is 2", False),
        ("not $yes", False),
        ("1 + $n * 2 is 7", True),
        ("$n - -1 is 4 and $n % 2 is 1", True),
        ("(min: $n, 2) is 2", True),
        ('$w + "s" is "oaks"', True),
        ('$w is "elm" or "ash"', False),
        ('$w is in (a: "elm", "oak")', True),
        ('$bag contains "rope" and "map"', False),
        ('$bag does not contain "map"', True),
        ('"lamp" is not in $bag', False),
        ('$bag contains all of (a: "rope", "lamp")', True),
        ('$bag contains any of (a: "map", "key")', False),
        ("$bag's length is 2", True),
        ("$me's hp is 2 and job of $me is 'cook'", True),
        ('$me\'s "hp" > 2', False),
        ('$me contains "hp"', True),
        ('$me contains "mp"', False),
        ("$never is 0", True),
        ("(cond: $n is 1, 5, $yes, 6, 7) is 6", True),
        ("visits is 1", True),
        ('(visited: "Start")', True),
        ('(history:) contains "Start"', False),
        ('(passage:)\'s name is "Start"', True),
        ('(passage:)\'s tags contains "win"', False),
        ("(random: 1, 3) is 4", False),
        ("(either: ...(range: 1, 4)) is 4", True),
    ],
)
def test_conditions(condition, holds):
    assert wins(f"{SETUP}(if: {condition})[[[Goal]]]") is holds


@pytest.mark.parametrize(
    ("text", "is_won"),
    [
        ("(put: 1 into $a)(set: $a to it + 1)(set: $a += 1)(if: $a is 3)[[Goal]]", True),
        ("(set: $a to 1)(set: $a to 2, $b to $a)(if: $b is 2)[[Goal]]", True),
        ("(show: ?h)|h)[ [[Goal]] ]", False),
        ("(if: (random: 1, 2) is 1 and it is 2)[[Goal]]", False),
        ("(set: $a to 1)(move: $a into $b)(if: $a is 0 and $b is 1)[[Goal]]", True),
        ("(set: $m to (dm: \"a\", 1))(set: $m's a to it + 1)(if: $m's a is 2)[[Goal]]", True),
        ('(set: $m to (dm: "a", 1))(set: $k to $m)(if: $k\'s a is 1)[[Goal]]', True),
        ('(set: $b to (a: "x"))(set: $b to it - (a: "x"))(if: $b contains "x")[[Goal]]', False),
        ("(set: _t to 1)[[Next]]\n:: Next\n(if: _t is 1)[[Goal]]", False),
        ("(if: true)[a] text (else-if: true)[b] text (else:)[[Goal]]", False),
        ("(if: false)[a] text (else-if: false)[b] text (else:)[[Goal]]", True),
        ("(if: false)[]" + "(else-if: false)[]" * 300 + "(else:)[[Goal]]", True),
        ("(if: true)+(unless: true)+(color: red)[ [[Goal]] ]", False),
        ("(set: $c to (if: false))$c[ [[Goal]] ]", False),
        ('(set: $c to (font: "Arial"))$c[ [[Goal]] ]', True),
        ("(set: $b to false)$b[ [[Goal]] ]", False),
        ("(if: false)[==\n[[Goal]]", False),
        ("|h)[ [[Goal]] ]", False),
        ('|h)[ [[Goal]] ](link: "a")[(show: ?h)]', True),
        ('(hidden:)[ [[Goal]] ]<h|(link-show: "a", ?H)', True),
        ('(if: false)[|h)[ [[Goal]] ]](link-show: "a", ?h)', False),
        ("|h>[ [[Goal]] ](hide: ?h)", False),
        ("|h>[ [[Goal]] ](replace: ?h)[gone]", False),
        ("|h>[ [[Goal]] ](append: ?h)[more]", True),
        ('|h>[(link: "a")[(set: $a to 1)(replace: ?h)[]](link: "b")[(if: $a is 1)[[Goal]]]]', False),
        ('(link: "a")[(set: $a to it + 1)(if: $a is 2)[[Goal]]]', False),
        ('(link-repeat: "a")[(set: $a to it + 1)(if: $a is 2)[[Goal]]]', True),
        ('(link-reveal-goto: "a", "Next")[(set: $a to 1)]\n:: Next\n(if: $a is 1)[[Goal]]', True),
        ('(if: false)[a door](click: "door")[[Goal]]', False),
        ('(link: "look")[a door](click: "door")[[Goal]]', True),
        ('On(click-replace: "On")[On(click-replace: "On")[[Goal]]]', True),
        ("(if: false)[door]<d|(click: ?d)[[Goal]]", False),
        ("(if: true)[door]<d|(click: ?d)[[Goal]]", True),
        ('(click-goto: ?page, "Goal")', True),
        ('(goto: "Out")[[Goal]]\n:: Out', False),
        ('(set: $to to "Goal")(redirect: $to)', True),
        ('(display: "Part")(if: $a is 1)[[Goal]]\n:: Part\n(set: $a to 1)', True),
        ("(for: each _i, 1, 2, 3)[(set: $a to it + _i)](if: $a is 6)[[Goal]]", True),
        ('(for: _i where _i is not "Goal", "Goal", "Start")[(link-goto: _i)]', False),
        ('(set: $p to (lowercase: (prompt: "?", "")))(if: $p is "owl")[[Goal]]', True),
        ('(if: (confirm: "?"))[[Goal]]', True),
        ('(dropdown: bind $d, "a", "b")[[Next]]\n:: Next\n(if: $d is "b")[[Goal]]', True),
        ('(cycling-link: bind $d, "a", "b")[[Next]]\n:: Next\n(if: $d is "c")[[Goal]]', False),
        ('(checkbox: bind $d, "a")[[Next]]\n:: Next\n(if: $d)[[Goal]]', True),
        ('(input-box: bind $d)[[Next]]\n:: Next\n(if: $d is "x")[[Goal]]', True),
        ('(dialog: bind $d, "?", "a", "b")(if: $d is "b")[[Goal]]', True),
        ('(after: 2s)[(goto: "Goal")]', True),
        ("(live: 1s)[(set: $a to it + 1)(if: $a is 2)[(stop:)](if: $a is 3)[[Goal]]]", False),
        ('(event: when $a is 1)[[Goal]](link: "a")[(set: $a to 1)]', True),
        ("(event: when $a is 1)[[Goal]]", False),
        ("(if: $a is 2)[[Goal]]\n:: S [startup]\n(set: $a to 1)\n:: H [header]\n(set: $a to it * 2)", True),
        ('[[Next]]\n:: Next\n:: F [footer]\n(if: (passage:)\'s name is "Next")[(goto: "Goal")]', True),
        ('(link-undo: "a")(link: "b")[(restart:)]', False),
        ('(set: $l to "[[Goal]]")$l', True),
        ('(set: $l to "[[Goal]]")(set: $l to "")$l', False),
        ('(set: $g to "Goal")(print: "[[Go->" + $g + "]]")', True),
        ('(either: "no", "[[Goal]]")', True),
        ("`[[Goal]]` <!-- [[Goal]] --> (verbatim:)[ [[Goal]] ]", False),
        ('(enchant: ?page, (bg: #123) + (text-style: "bold"))(t8n: "dissolve")[[Goal]]', True),
    ],
    ids=lambda given: str(given)[:60],
)
def test_macros(text, is_won):
    assert wins(text) is is_won


def test_a_custom_macro_makes_only_what_it_sets_unknown():
    defined = "(set: $a to 0, $b to 0, $m to (macro: num-type _n, [(set: $a to _n)(out-data: '')]))($m: 1)"
    assert not wins(defined + "(if: $b is 1)[[Goal]]")
    book = story(defined + "(if: $a is 1)[[Goal]]")
    assert gamebook.route(book).route and not gamebook.route(book, sure=True).route


def test_a_custom_macro_may_show_a_hidden_hook():
    assert gamebook.route(story("(set: $m to (macro: [(out:)[(show: ?h)]]))|h)[ [[Goal]] ]($m:)")).route


@pytest.mark.parametrize(
    "text", ["(set: $a to 1)(set: $a to 2, $b to $a)(if: $b is 1)[[Goal]]", "(append: ?h)[ [[Goal]] ]|h>[old]"]
)
def test_what_only_harlowe_1_does(text):
    assert gamebook.route(story(text, "1.2.3")).route and not wins(text)


def test_counting_replays_does_not_hide_the_endings():
    book = story("(if: $seen is 1)[Again!](set: $seen to 1)[[Nap]]\n:: Nap\n[[Play again->Start]]")
    assert "Nap" in [ending.section for ending in gamebook.endings(book).endings]
    assert wins("(if: $seen is 1)[[Goal]](set: $seen to 1)[[Nap]]\n:: Nap\n[[Play again->Start]]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(set: $a to 1", "never closed"),
        ("(if: $a eq 1)[a]", "eq is not expected"),
        ("(iff: $a)[a]", "did you mean if"),
        ("(set: $a is 1)", "sets nothing"),
        ("(if: $a) a", "no hook after it"),
        ("(else:)[a]", "no (if:) before it"),
    ],
)
def test_a_malformed_macro_has_its_line_and_the_rest_is_read(text, cause):
    [passage] = harlowe.script([TwinePassage("Start", [], f"One.\n{text}\n[[Goal]]", 1, 2)], "3.3.9").passages
    [fault] = [line for line in lines_within(passage.lines) if isinstance(line, Malformed)]
    assert fault.line == 3 and cause in fault.message
    assert gamebook.route(story(f"{text}\n[[Goal]]")).route == ["Start", "Goal"]


def test_any_jumble_of_markup_is_read():
    macros = "set if else else-if link click replace show hide for live event print display goto either dropdown macro"
    pieces = [f"({name}:" for name in macros.split()] + [")", ")", ")[", ")[", "]", "]", "[", "|h>[", "|h)[", "[=="]
    pieces += ["$a", "_b", " to ", " is ", "'s ", "it", ",", "1", '"a"', "?h", "[[Goal]]", "+", "...", "bind ", "a"]
    for seed in range(300):
        text = "".join(random.Random(seed).choices(pieces, k=25))
        assert "Start" in story(text).sections, text
