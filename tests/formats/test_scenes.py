"""Scenes, `say`, and the copies that an importer makes of one piece of source."""

import pytest

import gamebook
from gamebook.formats.draft import Draft
from gamebook.model import expressions as e
from gamebook.model import statements as s

TALK = """hidden asked
section 1
  > All of it.
  say "He waits."
  goto scene talk
  scene talk
    -> scene talk "Ask" if not asked: learn asked; say "Nothing, to you."
    -> 2 "Board" if asked
section 2 win
"""


def found(book):
    return [(finding.code, finding.line) for finding in gamebook.check(book).findings]


def test_the_words_are_still_free():
    book = gamebook.parse(
        "counter say = 0\ncounter scene = 0\ncounter hidden = 0\nsection 1\nsay = 1; scene += 1; hidden = 2\n"
        'if say = 2: goto scene\n-> scene "Go"\n-> scene if hidden > 1\n-> scene otherwise\nsection scene win'
    )
    assert {choice.target for choice in book.sections["1"].choices} == {"scene"}
    assert "format 2" not in gamebook.convert(book, to="book").text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("section 1 goto scene tabel\nscene table win", "did you mean table"),
        ("section 1 goto scene a\nsection 2\nscene a win", "section 1 has no scene a"),
        ("section 1 win\nscene a win\nscene A win", "already has a scene"),
        ("scene a\nsection 1 win", "above the first section"),
        ("each: goto scene a\nsection 1\nscene a win", "the header cannot lead to a scene"),
        ("section 1 roll 1d6; goto scene a\nscene a\n-> 1 if roll = 1", "roll"),
        ('section 1 win\nscene "a b"', "one word"),
    ],
)
def test_what_is_refused(text, message):
    with pytest.raises(gamebook.GamebookError, match=message):
        gamebook.parse(text)


def test_a_route_shows_the_labels_and_counts_no_scene():
    route = gamebook.route(gamebook.parse(TALK))
    assert (route.length, route.steps[0].does, route.steps[0].choice) == (2, ["Ask"], "Board")


def test_play_shows_what_is_said(run, tmp_path):
    (tmp_path / "a.book").write_text(TALK)
    shown = run("play", "a.book", book="a\n2\n").stdout
    before, after = shown.split("Nothing, to you.")
    assert "He waits." in before and "Board" not in before and "Ask" not in after and "You have won" in after
    assert "All of it" not in shown and "talk" not in shown


@pytest.mark.parametrize(
    "command",
    ["analyze", "route", "items", "endings", "odds --detail", "simulate --plays 5", "play", "convert --to prism"],
)
def test_a_loop_with_no_decision_hangs_nothing(run, tmp_path, command):
    text = "section 1 roll 1d2; if roll = 1: goto 2\ngoto scene a\n"
    text += "scene a goto scene b\nscene b goto scene a\nsection 2 win"
    (tmp_path / "a.book").write_text(text)
    assert run(*command.split(), "a.book").exit_code == 0
    assert found(gamebook.parse(text)) == [("endless-loop", 1)]
    assert gamebook.odds(gamebook.parse(text)).win == 0.5


def test_one_cause_gives_one_finding():
    text = """counter gold = 1
    section 1
      if gold > 1: say "Rich."; goto scene a
      if gold = 1: { say "Poor." } else: { say "Broke."; say "Quite." }
      win
      scene a say "Behind a gate."; win
      scene c say "Behind a scene."; win
      scene b goto scene c"""
    assert found(gamebook.parse(text)) == [("impossible-condition", 3), ("impossible-line", 4), ("impossible-line", 8)]


def test_an_overlay_adds_replaces_and_reaches_into_scenes(tmp_path):
    (tmp_path / "a.book").write_text(TALK)
    (tmp_path / "a.overlay").write_text(
        "section 1\nremove -> scene talk\n-> 2 if key\nadd -> scene pay\nremove goto scene talk\nscene pay end\n"
        "section 1\nscene PAY gain key; goto scene talk"
    )
    meant = 'section 1 say "He waits."\n> All of it.\n-> scene pay\nscene talk -> 2 "Board" if key\n'
    meant += "scene pay gain key; goto scene talk"
    book = gamebook.load(tmp_path / "a.book")
    assert not book.stale and book.sections["1"] == gamebook.parse(meant).sections["1"]


@pytest.mark.parametrize(("amounts", "expected"), [((1, 1), [("impossible-condition", 7)]), ((1, 3), [])])
def test_a_piece_is_impossible_only_if_every_copy_is(amounts, expected):
    draft = Draft("story.twee", counters=[gamebook.types.Counter("gold", e.Number(0))])
    for number, amount in enumerate(amounts, 1):
        section = draft.section(str(number), line=number)
        scene = section.scene(line=8, column=2)
        scene.add(s.Say("Rich.", line=8, column=2), s.Goto(str(number + 1)))
        section.add(s.Change(e.Count("gold"), "=", e.Number(amount)))
        section.add(s.If(e.Count("gold") > 2, (s.GotoScene(scene.name),), line=7, column=1))
        section.link(str(number + 1), line=9)
    draft.section("3").ending = s.Ending("win")
    assert [finding for finding in found(draft.build()) if finding[1] != 9] == expected
