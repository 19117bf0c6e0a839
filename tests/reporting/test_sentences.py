"""A book's rules in a reader's words."""

import pytest

import gamebook
from gamebook.reporting.data import entries

HEADER = """format 2
rules fighting-fantasy
param toll = 3
counter "Gold Crowns" = 9
counter torches = 0
define "eat a meal": if rope: { stamina += 1 } else if lamp: stamina += 2
"""
FIGHT = 'fight "Orc" skill 6 stamina 5'


def outline(lines):
    texts = []
    for line in lines:
        texts += ["  " * line.depth + line.text, *(f"| {own}" for own in outline(line.workings))]
    return texts


def told(statements):
    book = gamebook.parse(f"{HEADER}section 1\n {statements}\n -> 2\nsection 2\n gain rope, lamp, old_key\n win")
    return outline(entries.entries(book)["1"].lines)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("gain rope, old_key", "Gain rope and old key."),
        ("lose 1 of rope, lamp", "Lose 1 of rope and lamp."),
        ("stamina -= 1d6", "Lose 1d6 stamina."),
        ("stamina += -2", "Lose 2 stamina."),
        ('"Gold Crowns" -= toll', "Lose 3 Gold Crowns."),
        ('"Gold Crowns" += 1', "Gain 1 Gold Crown."),
        ('"Gold Crowns" -= "Gold Crowns"', "Lose all your Gold Crowns."),
        ('"Gold Crowns" -= min(6, skill)', "Lose Gold Crowns equal to 6 or your skill, whichever is less."),
        ("torches += 1", "Gain 1 torches."),
        ("luck = initial luck", "Your luck goes back to its initial value."),
        ("luck += initial luck", "Your luck goes back to its initial value."),
        ("luck = (skill - 1) * 2 / (stamina + 1)", "Set your luck to (your skill - 1) × 2 ÷ (your stamina + 1)."),
        ("luck = skill - (stamina - 2)", "Set your luck to your skill - (your stamina - 2)."),
        (
            "luck += floor(0.5 * (initial luck - luck))",
            "Gain luck equal to half of the luck that you have lost, rounded down.",
        ),
        ("luck = -(skill - 20)", "Set your luck to -(your skill - 20)."),
        ("stamina -= 2 * (not lamp)", "Lose 2 stamina if you don't have lamp."),
        ("roll 1d6 + 2 * rope - lamp", "Roll 1d6, plus 2 if you have rope, minus 1 if you have lamp."),
        ("roll max(2 * rope * lamp, 1)", "Roll the greatest of: 2 if you have rope and lamp; 1."),
        ("test luck", "Test your luck."),
        ("if not rope and skill >= 9: goto 2", "If you don't have rope and your skill is at least 9: go to 2."),
        ("if skill = 9 or (rope and lamp): win", "If your skill is 9 or (you have rope and lamp): you win."),
        ("if not (rope or lamp): win", "If you have neither rope nor lamp: you win."),
        ("if not (rope and not lamp): win", "If you don't have rope or you have lamp: you win."),
        (
            "if not (skill < 9 or luck in 2..4): win",
            "If your skill is at least 9 and your luck is not from 2 to 4: you win.",
        ),
        ('if "Gold Crowns" >= toll: win', "If you have at least 3 Gold Crowns: you win."),
        ("if toll > 4: win", "If toll (here 3) is over 4: you win."),
        ('if not "Gold Crowns" > 0: win', "If you have no Gold Crowns: you win."),
        ('may "Rest" if visited(2): stamina += 2', "You may choose “Rest” if you have been to 2: gain 2 stamina."),
        ('may "Sip": luck += 1\n may "Sip": luck += 1', "You may choose “Sip” up to 2 times: gain 1 luck."),
        (f"{FIGHT} escape 2 after 3", "Fight Orc (skill 6, stamina 5); you may escape to 2 after round 3."),
        (f"{FIGHT} bonus -2 * lamp", "Fight Orc (skill 6, stamina 5); take 2 off your attack if you have lamp."),
        (f"{FIGHT} deals 1 + lamp", "Fight Orc (skill 6, stamina 5); your blows do double damage if you have lamp."),
        (f"{FIGHT} until hits >= 1", "Fight Orc (skill 6, stamina 5); it stops when you have dealt at least 1 hit."),
    ],
)
def test_a_statement(statement, words):
    assert told(statement) == [words]


def test_branches_are_set_apart_and_a_named_rule_keeps_its_workings():
    assert told('if not old_key: do "eat a meal"') == [
        "If you don't have old key:",
        "  Eat a meal.",
        "| If you have rope: gain 1 stamina.",
        "| Or else, if you have lamp: gain 2 stamina.",
    ]


def test_a_very_long_run_of_one_offer_is_told_line_by_line():
    assert len(told('may "Sip": luck += 1\n ' * 1200)) == 1200


def test_the_header_leaves_out_counters_that_start_at_nothing():
    said = outline(entries.header(gamebook.parse(HEADER + "section 1\n gain rope, lamp\n win")))
    assert "You start with 1d6 + 6 skill, and can’t go above that." in said and "torches" not in "".join(said)


def test_a_scripts_variables_are_not_things_that_one_has(tmp_path):
    (file := tmp_path / "a.ink").write_text(
        "VAR is_lit = false\nVAR nerve = 0\n* Light. \n ~ is_lit = true\n ~ nerve++\n* Wait.\n-\n"
        "{not is_lit and nerve < 1: Dark.}\n-> END"
    )
    said = [text.strip() for text in outline(entries.entries(gamebook.load(file))["(top)"].lines)]
    assert {"Now is_lit is true.", "Raise nerve by 1.", "If is_lit is false and nerve is under 1:"} <= set(said)
