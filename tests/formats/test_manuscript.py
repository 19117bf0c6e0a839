"""Manuscripts: headings, link phrases and mechanics."""

import random
import textwrap

import pytest

from gamebook import GamebookError, check, parse
from gamebook.formats.manuscript import read_text
from gamebook.formats.source import Source
from gamebook.model import statements as s
from gamebook.model.expressions import unknowns
from gamebook.model.wording import expr_text

STORY = {
    1: "A fork. Left, turn to 2. Right, turn to 3.",
    2: "A pit. You are dead.",
    3: "A door. Turn to 4.",
    4: "You win.",
}
MAP = {"1": ["2", "3"], "2": [], "3": ["4"], "4": []}


def read(text, *phrases):
    return read_text(Source(text.encode(), "book.txt", link_phrases=phrases))


def typed(story=STORY, heading="{}\n"):
    return "".join(f"{heading.format(number)}{text}\n\n" for number, text in story.items())


def links(book):
    return {id: [choice.target for choice in section.choices] for id, section in book.sections.items()}


def todos(section):
    return [part.note for part in section.statements if isinstance(part, s.Todo)]


def first(text, *phrases):
    return read(typed(STORY | {1: text}), *phrases).sections["1"]


def rules(section):
    return [part for part in section.statements if not isinstance(part, s.Todo)]


def written(statements, system="fighting-fantasy"):
    book = parse(f"rules {system}\nsection 1\n{statements}\n-> 1\nsection 2 win")
    return list(book.sections["1"].statements)


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "{}\n",
            "{}.\n",
            "**{}**\n\n",
            "### {}\n",
            "- {} -\n",
            "[{}]\n",
            "({})\n",
            "§{}\n",
            "Section {}\n",
            "PAGE {}\n",
        ),
        *("{:03}\n", " " * 40 + "{}\n", "\f{}\n", "{}. ", "{}: ", "{}) ", "{} ", "{}\t", "**{}** ", "{} – "),
    ],
)
def test_headings_as_people_type_them(heading):
    book = read(typed(heading=heading))
    assert links(book) == MAP
    assert [section.text for section in book.sections.values()] == list(STORY.values())
    assert not any(map(todos, book.sections.values()))


def test_headings_of_several_looks_in_one_book():
    assert links(read(typed().replace("\n3\n", "\n3. ").replace("\n2\n", "\n**2**\n"))) == MAP


@pytest.mark.parametrize("order", [(1, 4, 2, 3), (3, 1, 4, 2), (4, 3, 2, 1)])
def test_sections_out_of_order(order):
    assert links(read(typed({number: STORY[number] for number in order}))) == MAP


@pytest.mark.parametrize("heading", ["{}\n", "{}. "])
@pytest.mark.parametrize(
    "front",
    [
        "How to fight:\n1. Take the dice.\n2. Throw them.\n3. Count.\n4. Compare.\n5. Repeat.\n\n",
        "Contents\n1 The fork ........ 2\n2 The pit ........ 2\n3 The door ........ 3\n\n",
        "Contents\n1\n2\n3\n4\n\nThe story\n\n",
    ],
)
def test_lists_and_contents_are_not_headings(front, heading):
    book = read(front + typed(heading=heading))
    assert [section.text for section in book.sections.values()] == list(STORY.values())


def test_a_list_inside_a_section():
    story = STORY | {1: "You may:\n1. Go left, turn to 2.\n2. Go right, turn to 3."}
    assert links(read(typed(story, "{}. "))) == MAP


@pytest.mark.parametrize("foot", ["\n\n{}\n\f", "\n\n" + " " * 80 + "{}\n", "\n\nPage {}\n\n", "\n\n- {} -\n\n"])
@pytest.mark.parametrize("seed", range(8))
def test_page_numbers_fall_anywhere(foot, seed):
    dice = random.Random(seed)
    wanted = {str(n): [str(n + 1), str(dice.choice([m for m in range(1, 21) if m != n + 1]))] for n in range(1, 20)}
    story = {
        n: "The road goes on. " * dice.randint(1, 30) + f"Turn to {a} or turn to {b}." for n, (a, b) in wanted.items()
    }
    rows = [row for line in typed(story | {20: "You win."}).split("\n") for row in textwrap.wrap(line, 44) or [""]]
    height = dice.randint(6, 30)
    pages = ["\n".join(rows[top : top + height]) for top in range(0, len(rows), height)]
    book = read("".join(page + foot.format(number) for number, page in enumerate(pages, 1)))
    assert links(book) == wanted | {"20": []}


@pytest.mark.parametrize("broken", ["turn to\n2.", "turn\nto 2.", "turn to\n2\n", "turn to\n\n2."])
def test_a_link_broken_over_a_line(broken):
    assert links(read(typed(STORY | {1: f"Left, {broken}\nRight, turn to 3."}))) == MAP


def test_a_lost_heading_and_a_second_one_are_not_passed_over():
    assert "3, which has no heading" in todos(read(typed().replace("\n3\n", "\n")).sections["2"])[0]
    book = read(typed() + "2\nAnother pit. Turn to 1.")
    assert any("2 looks like a heading" in note for section in book.sections.values() for note in todos(section))


@pytest.mark.parametrize(
    "phrase",
    [
        *("TURN TO 3", "go back to paragraph 3", "turning to #3", "Return to section 003", "→ 3", "turn to **3**"),
        *(
            "rendez-vous au 3",
            "rendez-vous alors au paragraphe 3",
            "vai al 3",
            "prosegui all’3",
            "vai al paragrafo n. 3",
        ),
        *(
            "pasa al 3",
            "ve a la sección 3",
            "weiter bei 3",
            "lies weiter bei Abschnitt 3",
            "vá para 3",
            "volte para o 3",
        ),
    ],
)
def test_the_usual_phrases(phrase):
    assert [choice.target for choice in first(f"Mist, {phrase}.").choices] == ["3"]


def test_a_second_link_without_its_verb():
    assert [choice.target for choice in first("Turn to 2 to swim, or to 3 to wade.").choices] == ["2", "3"]


@pytest.mark.parametrize("words", ["go to 3 different inns", "return to 4 STAMINA", "proceed to step 4", "go to 2.5"])
def test_numbers_that_are_no_links(words):
    assert [choice.target for choice in first(f"You {words}, then turn to 2.").choices] == ["2"]


def test_a_phrase_of_the_users_own():
    text = "1\nMørke. Bla til 2.\n\n2\nLys.\n"
    assert links(read(text, "bla til")) == {"1": ["2"], "2": []}
    with pytest.raises(GamebookError, match="--link-phrase"):
        read(text)


def test_findings_point_at_the_line_of_the_link():
    book = read(typed(STORY | {3: "A door.\nTurn to 4, or turn to\n9."}))
    assert [(f.code, f.line) for f in check(book).findings if f.code == "broken-link"] == [("broken-link", 10)]


def test_the_introduction_says_where_to_start():
    assert read("Begin: turn to 3.\n\n" + typed()).start == "3"
    book = read("Thieves turn to 3, and others turn to 1.\n\n" + typed())
    assert links(book)[book.start] == ["3", "1"]


@pytest.mark.parametrize(
    "block",
    [
        *("CAVE RAT SKILL 5 STAMINA 4", "CAVE RAT\tSkill: 5, Stamina: 4", "CAVE RAT\nSKILL 5\nSTAMINA 4"),
        *(
            "\tSKILL\tSTAMINA\nCAVE RAT\t5\t4",
            "It leaps. CAVE RAT (SKILL 5, STAMINA 4)",
            "CAVE RAT HABILETÉ : 5 ENDURANCE : 4",
        ),
    ],
)
def test_stat_blocks(block):
    assert list(first(f"Fight!\n\n{block}\n\nIf you win, turn to 2.").statements) == written(
        'fight "CAVE RAT" skill 5 stamina 4'
    )


def test_lone_wolf_stats():
    assert rules(first("Wolf: COMBAT SKILL 15 ENDURANCE 20\nTurn to 2.")) == written(
        'fight "Wolf" combat_skill 15 endurance 20', "lone-wolf"
    )


def test_a_fight_that_can_be_avoided():
    section = first("To pay, turn to 2.\n\nTHUG SKILL 5 STAMINA 4\n\nIf you win, turn to 3.")
    assert rules(section) == written('may "To pay": goto 2\nfight "THUG" skill 5 stamina 4')
    assert [choice.target for choice in section.choices] == ["3"]


def test_the_introductions_own_rules_are_marked():
    book = read("Roll one die for SKILL.\n\n" + typed(STORY | {1: "RAT SKILL 5 STAMINA 4\nTurn to 2."}))
    assert "rules were not read" in book.setup[0].note


@pytest.mark.parametrize(
    ("text", "statements", "guards"),
    [
        ("Test your Luck. If you are Lucky, turn to 3. If you are Unlucky, turn to 2.", "", ["lucky", "unlucky"]),
        ("Test your luck: if unlucky, turn to 2; otherwise turn to 3.", "", ["unlucky", "lucky"]),
        ("Test your Luck. If you're lucky, go to 3. If not, you slip. You are dead.", "if unlucky: death", ["lucky"]),
        ("Tenta la Fortuna. Se sei fortunato vai al 3. Se sei sfortunato vai al 2.", "", ["lucky", "unlucky"]),
    ],
)
def test_luck(text, statements, guards):
    section = first(text)
    assert list(section.statements) == written(f"test luck\n{statements}")
    assert [expr_text(choice.condition) for choice in section.choices] == guards


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            "Test your Luck. If you are Lucky, you find a coin. If you are Unlucky, you do not. Turn to 2.",
            "test of luck",
        ),
        ("Lose half of your STAMINA points. Turn to 2.", "score"),
        ("Roll one die. On an odd number, turn to 2.", "dice"),
        ("Add 20 to the number of this section, or turn to 2.", "work out"),
        ("Turn to the paragraph that you noted.", "work out"),
        ("Climb (turn to XX) or turn to 2.", "no number"),
        ("North (3), or turn to 2.", "3 may be a section"),
        ("If the rope snaps, you die. Turn to 2.", "condition"),
        ("Your friend:\nSKILL 9 STAMINA 12 LUCK 8\nTurn to 2.", "not read as a fight"),
        ("RAT SKILL 5 STAMINA 4\nBAT SKILL 4 STAMINA 4\nTurn to 2.", "one at a time"),
        ("RAT SKILL 5 STAMINA 4\nIts bite does double damage. Turn to 2.", "rule of the fight"),
    ],
)
def test_what_is_not_understood_is_left_open_and_marked(text, left):
    section = first(text)
    assert left in todos(section)[0]
    assert all(choice.condition is None or unknowns(choice.condition) for choice in section.choices)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You may Test your Luck. If you are Lucky, turn to 2. If you are Unlucky, turn to 3.", "unknown unknown"),
        ("Test your Luck. Turn to 2 if you are Lucky, or to 3 if you are Unlucky.", "unknown unknown"),
        ("If you have the key, turn to 2. If not, turn to 3.", "unknown otherwise"),
        ("If you have the key, turn to 2. To knock, turn to 3.", "unknown free"),
        ("If you have the key, turn to 2. Turn to 3.", "unknown unknown"),
        ("If you wish to knock, turn to 2. If not, turn to 3.", "free free"),
        ("Roll one die. On an odd number, turn to 2. On an even one, turn to 3.", "unknown unknown"),
        ("Do you have a lamp? If so, turn to 2.", "unknown"),
        ("When you are asked for the key, turn to 2.", "unknown"),
        ("Se hai la chiave, vai al 2.", "unknown"),
    ],
)
def test_a_condition_that_is_not_read_is_unknown(text, expected):
    ways = first(text).choices
    kinds = ["otherwise" if way.otherwise else "unknown" if unknowns(way.condition) else "free" for way in ways]
    assert kinds == expected.split()


def test_luck_after_a_fight():
    section = first(
        "RAT SKILL 5 STAMINA 4\nTest your Luck. If you are Lucky, turn to 2. If you are Unlucky, turn to 3."
    )
    assert list(section.statements) == written('fight "RAT" skill 5 stamina 4\ntest luck')


def test_labels():
    section = first("Which?\nThe red door … Turn to 2.\nTake the stairs (turn to 3).")
    assert [choice.label for choice in section.choices] == ["The red door", "Take the stairs"]


def test_a_plain_choice_needs_no_todo():
    assert not todos(first('"If I had a sword!" he sighs. If you wish to stay, turn to 2. If you open it, turn to 3.'))


@pytest.mark.parametrize(
    ("text", "outcome", "explained"),
    [
        ("The roof falls. Your adventure ends here.", "death", True),
        ("Vous êtes mort.", "death", True),
        ("Congratulations, you have won!", "win", True),
        ("You sail home.\n\nTHE END", "end", True),
        ("You walk down the hall.", "end", False),
        ("They think you are dead.", "end", False),
        ('"You are dead!" he shouts.', "end", False),
    ],
)
def test_endings(text, outcome, explained):
    book = read(typed(STORY | {2: text}))
    assert book.sections["2"].ending.outcome == outcome
    assert ("unexplained-ending" not in [finding.code for finding in check(book).findings]) == explained


def test_any_text_gives_a_book_or_a_message():
    pieces = ["1", "2", "3", "007", "4a", "\n", "\n\n", "\f", " ", ". ", '"', "\\", "turn to ", "Test your Luck. ", "#"]
    pieces += ["If you are lucky ", "if unlucky ", "RAT SKILL 5 STAMINA 4", "you are dead", "SKILL STAMINA\n", "٣"]
    read_as_books = 0
    for seed in range(400):
        try:
            read_as_books += bool(read("1\n" + "".join(random.Random(seed).choices(pieces, k=40))).sections)
        except GamebookError as error:
            assert "numbered sections" in str(error)
    assert read_as_books > 100
