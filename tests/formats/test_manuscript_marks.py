"""What a manuscript asks for, gives and takes is read or marked, and so is how it starts and ends."""

import pytest

from gamebook import check, load
from gamebook.model import expressions as e
from gamebook.model import statements as s
from tests.formats.test_manuscript import MAP, STORY, first, links, read, todos, typed
from tests.formats.test_manuscript_links import CASES


def marked(section):
    return [choice.target for choice in section.choices if e.unknowns(choice.condition)]


def test_silent_conditions():
    sections = load(CASES / "silent-conditions.txt").sections
    assert [marked(sections[id]) for id in "126"] == [["2", "3"], ["5"], ["7"]]
    assert sections["1"].choices[0].condition == e.Unknown("Will you use: A mirror")
    assert "goes up in flames" in todos(sections["3"])[0]


@pytest.mark.parametrize(
    "text",
    [
        "Does the witch have a hold on you? If so, go to 2. To flee, go to 3.",
        "Is the squire with you? If so, turn to 2. To flee, go to 3.",
        "Do you wear a charm? If so, turn to 2. To flee, go to 3.",
        "Are you in possession of a key? If so, turn to 2. To flee, go to 3.",
        "Will you offer it: a jewel? Turn to 2. Nothing? Turn to 3.",
        "If you wish to use your rope, turn to 2. To use the stairs, turn to 3.",
        "To pay the toll, turn to 2. If you refuse to pay, turn to 3.",
    ],
)
def test_a_way_that_needs_something_is_unknown(text):
    assert marked(first(text)) == ["2"]


@pytest.mark.parametrize(
    "text",
    [
        "Do you drink it? If so, turn to 2. If not, turn to 3.",
        "Are you sure you wish to enter? If so, turn to 2. If not, turn to 3.",
        "Do you go:\n\nNorth? Go to 2.\nSouth? Go to 3.",
        "You take the left path. He gives you a nod. Turn to 2.",
    ],
)
def test_a_free_way_is_not_marked(text):
    assert (marked(first(text)), todos(first(text))) == ([], [])


@pytest.mark.parametrize(
    "text", ["You pocket it.", "She hands you a lamp.", "You put the gem in your pack.", "A thief steals your gold."]
)
def test_a_gain_or_loss_is_a_todo(text):
    assert todos(first(f"{text} Turn to 2.")) == [f"this gain or loss was not made a rule: “{text}”"]


def test_a_box_is_a_flag_and_the_rules_are_not_the_start():
    book = load(CASES / "tick-boxes.txt")
    assert (book.start, links(book)) == ("1", {"1": ["2", "3"], "2": ["1", "3"], "3": [], "4": []})
    again, onward = book.sections["2"].choices
    assert (again.condition, again.effects) == (e.Flag("box 2"), ())
    assert (onward.condition, onward.effects) == (~e.Flag("box 2"), (s.Gain(("box 2",)),))
    assert "link in the introduction" in book.setup[0].note


def test_a_box_that_is_ticked_on_one_way_only():
    text = "If there is a tick in the box, turn to 2. To rob him, tick the box and turn to 3. To leave, turn to 4."
    assert [bool(choice.effects) for choice in first(text).choices] == [False, True, False]


@pytest.mark.parametrize("heading", ["☐ {}\n", "\x02{}\n", "{} [ ] [ ]\n"])
def test_boxes_in_headings(heading):
    book = read(typed(heading=heading))
    assert (links(book), book.sections["4"].text) == (MAP, "You win.")


def test_running_heads_are_left_out():
    book = read("\f".join(f"THE FORK by A. Writer\n\n{number}\n{text}\n" for number, text in STORY.items()))
    assert (links(book), book.sections["3"].text) == (MAP, STORY[3])
    assert "left out 4 running heads, such as “THE FORK by A. Writer”" in book.notes


def test_a_list_in_the_rules_does_not_stand_for_a_lost_heading():
    rules = "".join(f"{number}. Roll the dice.\n" for number in range(1, 6))
    story = {number: f"Turn to {number + 1}." for number in range(2, 9)} | {9: "You win."}
    assert list(read(f"{rules}\nYou set out.\n\n{typed(story)}").sections) == list("23456789")


def test_a_victory_is_not_read_as_a_death():
    sections = load(CASES / "victory-as-death.txt").sections
    assert [sections[id].ending.outcome for id in "23"] == ["end", "death"]
    assert "both a win and a death" in todos(sections["2"])[0]
    assert first("Your mission ends in glorious victory.").ending.outcome == "win"
    assert first("The troll is free. You are dead.").ending.outcome == "death"


def test_a_jump_that_was_not_followed_may_lead_to_the_win():
    result = check(load(CASES / "puzzle-jump.txt"))
    assert result.passed and not any("no play wins" in finding.message for finding in result.findings)


def test_a_section_that_is_cut_off_points_to_the_puzzle():
    story = STORY | {1: "Roll two dice and turn to 2.", 2: "Go to the section of her age."}
    assert "settle the todo at 2" in next(
        f.message for f in check(read(typed(story))).findings if f.code == "unwinnable"
    )


@pytest.mark.parametrize("cut", ["You open the door and", "Will you fight or run?", "Head for 4.", "You can:"])
def test_true_endings_share_a_note_and_one_cut_short_is_a_warning(cut):
    story = {1: "Turn to 2, turn to 3 or turn to 4.", 2: "The sea has you.", 3: cut, 4: "Was it all a dream?"}
    found = [finding for finding in check(read(typed(story))).findings if finding.code == "unexplained-ending"]
    assert sorted((finding.severity, finding.message) for finding in found) == [
        ("note", "2 and 4 have no way out, and are taken as endings"),
        ("warning", '3 has no way out, and reads as cut short; was a "turn to" forgotten?'),
    ]


@pytest.mark.parametrize("text", ["Turn now to the paragraph of her age.", "Se lo sai vai al paragrafo relativo."])
def test_a_number_to_work_out_is_a_todo(text):
    assert "to work out" in todos(first(text))[0]
