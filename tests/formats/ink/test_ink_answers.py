"""What the commands say of an ink story."""

import pytest

import gamebook
from gamebook.model.readings import doubts


def story(text):
    return gamebook.parse(text, format="ink")


def findings(text):
    return [(own.code, own.line) for own in gamebook.check(story(text)).findings if own.severity != "note"]


def test_the_sections_are_the_knots_and_stitches():
    book = story("-> a\n=== a\n-> say ->\n-> ask ->\n-> s\n= s\n-> END\n=== say\nHi.\n->->\n=== ask\n* x\n- ->->")
    assert list(book.sections) == ["(top)", "a", "a.s", "ask"]
    assert gamebook.route(book, to="a.s").route == ["(top)", "a", "ask", "a", "a.s"]


def test_choices_below_a_divert_that_is_always_taken_are_one_finding():
    book = story("-> a\n=== a\n{not b: -> b}\n* One -> c\n* Two -> c\n=== b\n-> END\n=== c\n-> END")
    [found] = gamebook.check(book).findings
    assert (found.code, found.line, found.behind, found.proved) == ("impossible-line", 4, ["c"], True)
    assert found.message == "no play gets to the choice “One” at a, or to the choice on line 5"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-> END\nNever.", [("impossible-line", 2)]),
        ("VAR n = 0\n~ n++\n* {n > 1} a\n* b", [("impossible-choice", 3)]),
        ("VAR key = false\n* {key} a\n* b", [("never-gained", 2)]),
        ("-> END\n=== lost\nHi. -> END", [("unreachable", 2)]),
        ("-> k\n=== k\nOne.\nTwo.", [("stuck", 4)]),
        ("-> k\n=== k\n* a -> k", [("stuck", 3)]),
        ("-> t ->\nNever.\n=== t\n-> END", [("impossible-line", 2)]),
        ("VAR n = 0\n* a\n~ n++\n* b\n- -> k\n=== k\n{n > 0: -> END}\n{n < 1: -> END}", []),
        ("VAR n = 0\n~ n = 0\n-> t(1) ->\n-> t(n) ->\n=== t(x)\n{x > 0: Some.}\n->->", []),
        ("VAR n = 0\n- (top)\n+ a\n~ n++\n+ {n > 2} b\n~ n--\n+ c -> END\n- -> top", []),
        ("-> k.s\n=== k\n= s\n-> END", []),
        ("{f(1)}\n=== function f(x)\n{x > 1: Unused.}", []),
    ],
)
def test_findings(text, expected):
    assert findings(text) == expected


def test_running_out_of_content_is_said_so():
    [found] = gamebook.check(story("-> k\n=== k\nOne.")).findings
    assert found.message.endswith("the story runs out of content") and found.witness == ["(top)", "k"]


def test_each_end_is_an_ending_with_the_kind_of_its_tag():
    text = (
        "-> k\n=== k\n* Rich. # win\n  -> END\n* Poor. -> DONE\n* {k > 1} Never. -> END\n* -> j\n=== j\n# death\n-> END"
    )
    found = [(own.section, own.label, own.kind, own.reachable) for own in gamebook.endings(story(text)).endings]
    assert sorted(found) == [
        ("j", "line 10", "death", False),
        ("k", "Never.", "end", False),
        ("k", "Poor.", "end", True),
        ("k", "Rich.", "win", True),
    ]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('It rains. "Go <i>home</i>."\n-> END', ["Go home."]),
        ("So " + "on and " * 20 + "off.\n-> END", ["…" + "on and " * 6 + "off."]),
        ("* A\n  The end. -> END\n* B\n  The end. -> END", ["The end. (line 4)", "The end. (line 6)"]),
        ("{RANDOM(1, 2) > 1:\n  Heads.\n  -> END\n}\n-> END", ["Heads.", "line 7"]),
        ("-> fall ->\nUp. -> END\n=== fall\n{RANDOM(1, 2) > 1: Down. -> END}\n->->", ["Up.", "fall: Down."]),
    ],
)
def test_an_ending_is_called_by_its_last_words(text, labels):
    assert sorted(own.label for own in gamebook.endings(story("-> k\n=== k\n" + text)).endings) == labels


def test_chance():
    assert gamebook.odds(story("{RANDOM(1, 6) > 4: # win}\n-> END")).win == pytest.approx(1 / 3)
    pick = "LIST l = (a), b, (c), (d)\n~ l -= d\n{LIST_RANDOM(l) == a: # win}\n-> END"
    assert gamebook.odds(story(pick)).win == pytest.approx(1 / 2)


def test_a_choice_is_remembered_only_where_a_play_can_come_back():
    assert story("* a\n* b\n- * c\n- -> END").hidden == ()
    assert len(story("- (top)\n* a -> top\n* b -> END").hidden) == 1


@pytest.mark.parametrize(
    "text",
    [
        "EXTERNAL luck()\n{luck(): A.|B.}\n* {luck()} a\n* b\n=== function luck\n~ return false",
        "EXTERNAL ring()\nVAR rung = false\n~ ring()\n* {rung} a\n* b\n=== function ring\n~ rung = true",
        "VAR x = 0.5\n~ x = x * 2\n* {x > 7} a\n* b",
        "* {f(RANDOM(1, 3)) > 9} a\n* b\n=== function f(x)\n{x < 1:\n~ return 0\n}\n~ return f(x - 1)",
        "~ SEED_RANDOM(1)\n* {RANDOM(1, 2) == 1} a\n* b",
        "~ temp x = 1\n{true:\n* a\n{x > 1: -> END|-> DONE}\n}\n~ x = 2",
        "-> k\n=== k\n+ a\n  -> k ->\n  ->->\n+ b ->->",
        "<- k\n=== k\n+ a -> END\n- (more)\n=== j\n<- j",
    ],
)
def test_what_is_not_modelled_is_marked(text):
    book = story(text)
    assert doubts(book)
    assert not [own for own in gamebook.check(book).findings if own.code == "impossible-choice" and own.proved]


def test_the_title_and_the_author_are_tags():
    book = story("# title: The Well\n# author: A. N. Other\nDark.")
    assert (book.title, book.author) == ("The Well", "A. N. Other")
