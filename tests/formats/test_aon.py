import re

import pytest

import gamebook
from gamebook import GamebookError
from gamebook.formats.aon import read
from gamebook.formats.source import Source
from gamebook.model.expressions import Unknown
from gamebook.model.statements import UNEXPLAINED_ENDING, Allow, Todo

HEAD = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE gamebook SYSTEM "gamebook.dtd" [<!ENTITY % links SYSTEM "links.mod"> %links;]>
<gamebook><meta><title>Salt <ch.ampersand/> Ash</title><creator class="author">A. Scribe</creator></meta>"""
PICK = '<p>The plank sags. Pick a number from the <a idref="random">Random Number Table</a>{}</p>'


def page(id, body, title="", notes=""):
    notes = f"<footnotes><footnote><p>{notes}</p></footnote></footnotes>" if notes else ""
    return f'\n<section id="{id}"><meta><title>{title}</title></meta>{notes}<data>{body}</data></section>'


def rules(intro="<p>You know two of the skills below.</p>", names=("Hunting", "Nexus (Advanced)", "Curación")):
    scores = "<p>Add 25 to the number for COMBAT SKILL.</p><p>Add 30 to this number for ENDURANCE.</p>"
    listed = page("mksumary", "", "Old lore") + "".join(page(f"d{at}", "", name) for at, name in enumerate(names))
    return page("gamerulz", scores + page("discplnz", intro + listed))


def choice(to, text, link="turn to"):
    return f'<choice idref="sect{to}">{text} <link-text>{link} {to}</link-text>.</choice>'


def combat(name="Eel", health="endurance"):
    stats = f'<enemy-attribute class="combatskill">11</enemy-attribute><enemy-attribute class="{health}">9'
    return f"<combat><enemy>{name}</enemy>{stats}</enemy-attribute></combat>"


def xml(first, front=None, notes=""):
    rest = page("sect2", "<deadend>Gulls.</deadend>", notes=notes) + page("sect3", "<p>Home.</p>")
    return HEAD + (rules() if front is None else front) + page("numbered", page("sect1", first) + rest) + "</gamebook>"


def book(*args, **options):
    return read(Source(xml(*args, **options).encode("latin-1"), "salt.xml", encoding="latin-1"))


def todos(section):
    return [part.note for part in section.statements if isinstance(part, Todo)]


def meaning(section):
    played = [part for part in section.statements if not isinstance(part, Todo | Allow)]
    ways = [(way.target, way.condition, way.otherwise) for way in section.choices]
    return re.sub(r"Unknown\(words=(['\"]).*?\1\)", "Unknown", repr((played, ways)))


def assert_reads(body, expected, left=0):
    section = book(body).sections["1"]
    wanted = gamebook.parse(
        f"rules lone-wolf\nsection 1\n{expected}".replace("|", "\n").replace("?", 'unknown "x"')
    ).sections["1"]
    assert meaning(section) == meaning(wanted)
    assert len(todos(section)) == left


def test_the_set_up_follows_the_rules_pages():
    intro = "<p>You have all ten of the basic Kai Disciplines.</p><p>You know two of the skills below.</p>"
    found = book(choice(3, ""), rules(intro))
    wanted = gamebook.parse(
        "rules lone-wolf\ncounter combat_skill = 1d10 + 24\ncounter endurance = 1d10 + 29\nparam disciplines = 2\n"
        "choose disciplines of Hunting, Nexus, Curación\nsection 1 win"
    )
    assert (found.title, found.author) == ("Salt & Ash", "A. Scribe")
    assert (found.counters, found.params, found.setup[-1]) == (wanted.counters, wanted.params, wanted.setup[-1])


def test_disciplines_with_no_rule_for_choosing_are_unknown():
    found = book(choice(2, "If you possess Hunting,") + choice(3, "If not,"), rules("<p>Some lore.</p>"))
    ways = [(way.condition, way.otherwise) for way in found.sections["1"].choices]
    assert ways == [(Unknown("If you possess Hunting"), False), (None, True)]
    assert any("Disciplines" in part.note for part in found.setup)


@pytest.mark.parametrize(
    ("pick", "low", "high", "expected"),
    [
        (".", "If it is 0<ch.endash/>4,", "If it is 5 or more,", "1d10 - 1|-> 2 if roll in 0..4|-> 3 if roll >= 5"),
        (" (0 = 10).", "If it is below 10,", "If you pick 10,", "1d10|-> 2 if roll < 10|-> 3 if roll = 10"),
        (" and add 3.", "If it is 4 or less,", "If it is above 4,", "1d10 + 2|-> 2 if roll <= 4|-> 3 if roll > 4"),
        (".", "Si está entre 0 y 4,", "Si es 5 o más de 5,", "1d10 - 1|-> 2 if roll in 0..4|-> 3 if roll >= 5"),
        (
            ". If you possess Hunting or Nexus, add 2 to the number. If you possess Nexus, deduct 1.",
            "If your total is now 3 or lower,",
            "If it is 4 or higher,",
            "1d10 - 1 + 2 * max(Hunting, Nexus) - 1 * Nexus|-> 2 if roll <= 3|-> 3 if roll >= 4",
        ),
    ],
)
def test_ranges_become_rolls(pick, low, high, expected):
    assert_reads(PICK.format(pick) + choice(2, low) + choice(3, high), f"roll {expected}")


@pytest.mark.parametrize(
    ("pick", "low", "left"),
    [
        (". If you carry an Oar, add 2.", "If it is 0-4,", 0),
        (" and double it.", "If it is 0-4,", 1),
        (". Pick a number from the Random Number Table.", "If it is 0-4,", 0),
        (".", "If it is 0, 2, or 4,", 0),
        (".", "If it is 0-4, or if you are barefoot,", 0),
    ],
)
def test_a_throw_is_read_whole_or_not_known(pick, low, left):
    assert_reads(PICK.format(pick) + choice(2, low) + choice(3, "If it is 5-9,"), "-> 2 if ?|-> 3 if ?", left)


@pytest.mark.parametrize(
    ("first", "second", "expected", "left"),
    [
        ("If you have the Kai Discipline of Hunting,", "If you do not,", "-> 2 if Hunting|-> 3 if not Hunting", 0),
        ("If you possess Nexus and wish to use it,", "If you do not,", "-> 2 if Nexus|-> 3", 0),
        ("If you wish to use your skill of Hunting,", "If you wish to wade,", "-> 2 if Hunting|-> 3", 0),
        ("If you possess Nexus,", "If you do not have this skill, or choose not to use it,", "-> 2 if Nexus|-> 3", 0),
        ("Si posees la disciplina de Curacion,", "Si no,", "-> 2 if Curación|-> 3 if not Curación", 0),
        (
            "If you possess Hunting or Nexus,",
            "If you have neither of these skills,",
            "-> 2 if Hunting or Nexus|-> 3 if not Hunting and not Nexus",
            0,
        ),
        ("If you possess Hunting, or an Oar,", "If you do not,", "-> 2 if ?|-> 3 otherwise", 0),
        ("If you possess Hunting and the rank of Pilot,", "If you do not,", "-> 2 if ?|-> 3 otherwise", 0),
        ("If you possess Grand Nexus,", "If you do not,", "-> 2 if ?|-> 3 otherwise", 0),
        ("If you wish to use Hunting, or an Oar,", "If you'd rather see if it floats,", "-> 2 if ?|-> 3", 0),
        ("If you have an Oar and wish to use it,", "If you do not,", "-> 2 if ?|-> 3 if ?", 0),
        ("If you have an Oar,", "If you do not have one, or do not wish to use it,", "-> 2 if ?|-> 3", 0),
        ("If you wish to show him your Oar,", "If you wish to leave the Oar alone,", "-> 2 if ?|-> 3", 0),
    ],
)
def test_disciplines_become_flags(first, second, expected, left):
    assert_reads(choice(2, first) + choice(3, second), expected, left)


EEL = 'fight "Eel" combat_skill 11 endurance 9'


@pytest.mark.parametrize(
    ("foes", "evade", "expected", "left"),
    [
        (1, "If you wish to evade combat,", f"{EEL} escape 2|-> 3", 0),
        (2, "You can evade the eels at any time;", f"{EEL} escape 2|{EEL} escape 2|-> 3", 0),
        (1, "You may evade it after three rounds;", f"{EEL} escape 2 after 3|-> 3", 0),
        (1, "Puedes eludir la anguila tras el primer asalto;", f"{EEL} escape 2 after 1|-> 3", 0),
        (2, "You may evade them after three rounds;", f"{EEL} escape 2 if ?|{EEL} escape 2 if ?|-> 3", 0),
        (1, "If you wish to avoid the eel at any time by diving,", f"{EEL} escape 2|-> 3", 0),
        (1, "If you carry an Oar, you may evade;", f"{EEL} escape 2 if ?|-> 3", 0),
        (1, "If it bites you twice,", f"{EEL}|-> 2 if ?|-> 3", 0),
    ],
)
def test_fights_and_evading(foes, evade, expected, left):
    assert_reads(combat() * foes + choice(2, evade) + choice(3, "If you win the fight,"), expected, left)


def test_odd_fights_are_marked():
    assert_reads(combat(health="target") + choice(3, ""), 'fight "Eel"|-> 3', left=1)
    assert_reads(combat(health="RESISTENCIA") + choice(3, ""), f"{EEL}|-> 3")
    assert_reads(
        choice(2, "If you wish to swim off,") + combat() + choice(3, ""),
        f'may "If you wish to swim off": goto 2|{EEL}|-> 3',
    )


def test_puzzles_are_hidden_jumps():
    assert_reads('<puzzle idrefs="sect2 sect3">Count the masts.</puzzle>', "-> (2) if ?|-> (3) if ?")
    found = book("<p>Cuenta.</p>", notes='Esta es la respuesta correcta a la <a idref="sect1">1</a>.').sections["1"]
    assert meaning(found) == meaning(gamebook.parse('section 1 -> (2) if unknown "x"').sections["1"])


@pytest.mark.parametrize(
    ("body", "expected", "left"),
    [
        ("<deadend>Mud.</deadend>", "death", 0),
        ("<choice>Tu vida acaba en el barro.</choice>", "death", 0),
        ("<p>So your life ends, in mud.</p>", "death", 0),
        ("<p>You row home: you have failed.</p>", "end", 0),
        ("<choice>Las anguilas cenan.</choice>", "end", 0),
        ("<choice>Cuenta y pasa a la sección del total.</choice>", "end", 2),
        (choice(3, "") + "<deadend>Or else, mud.</deadend>", "-> 3", 1),
        (choice(3, "If you float,") + "<deadend>If not, mud.</deadend>", "if ?: death|-> 3 if ?", 0),
        (choice(3, "If you row,") + "<choice>If you sink, you have failed.</choice>", "if ?: end|-> 3 if ?", 0),
        (
            PICK.format(".") + choice(3, "If it is 0-6,") + "<choice>If it is 7-9, you drown.</choice>",
            "roll 1d10 - 1|if roll in 7..9: death|-> 3 if roll in 0..6",
            0,
        ),
        (choice(3, "If not 9, your life ends here. With a 9,"), "-> 3 if ?", 1),
        ("<p>On a bad day, your life ends here.</p>" + choice(3, ""), "-> 3", 1),
        ('<choice idref="sect3"><link-text>Turn to 2</link-text>.</choice>', "-> 3", 1),
        ("<p>Lose 2 <typ>ENDURANCE</typ> points.</p><ul><li>Oar</li></ul>" + choice(3, ""), "-> 3", 2),
    ],
)
def test_endings_and_what_is_left(body, expected, left):
    assert_reads(body, expected, left)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("In the surf you sadly lose your Backpack and Weapons.", 1),
        ("You take the Shell.", 1),
        ("The tide has left a Tarred Oar.", 1),
        ("You hurl the Oar at the gulls.", 1),
        ("The Oar is heavy.", 0),
        ("You take the path to Saltby.", 0),
    ],
)
def test_a_thing_that_changes_hands_is_marked(text, left):
    assert_reads(f"<p>{text}</p>" + choice(3, "If you have an Oar,"), "-> 3 if ?", left)


def test_the_price_of_a_way_is_a_todo_on_that_way():
    found = book(choice(3, "If you wish to jump, lose 2 ENDURANCE points and") + choice(2, "If you wish to stay,"))
    assert [[type(effect) for effect in way.effects] for way in found.sections["1"].choices] == [[Todo], []]


def test_an_answer_with_no_puzzle_is_not_called_unreachable():
    found = book(choice(3, ""), notes="This is the correct answer to the ferryman.")
    assert {finding.code for finding in gamebook.check(found).findings} == {"todo"}
    assert "unreachable" in {finding.code for finding in gamebook.check(book(choice(3, ""))).findings}


def test_the_last_section_wins_and_findings_point_into_the_file():
    found = book("<p>Fog.</p>")
    assert [found.sections[id].statements[-1].outcome for id in "123"] == ["end", "death", "win"]
    assert todos(found.sections["1"]) == [UNEXPLAINED_ENDING]
    assert 'id="sect1"' in xml("").splitlines()[found.sections["1"].line - 1]


def test_characters_and_entities_read_as_text():
    body = (
        "<p><quote>Caf<ch.eacute/></quote>&emdash;ñ &inclusion.tide; <choose><when>ebb</when>"
        "<otherwise>ebb</otherwise></choose></p><illustration><meta>A gull</meta></illustration>"
    )
    section = book(body + choice(3, "")).sections["1"]
    assert section.text.splitlines()[0] == "\u2018Café\u2019—ñ [inclusion.tide] ebb"
    assert "gull" not in section.text
    assert todos(section) == ["the text of &inclusion.tide; is not read"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_other_encodings_give_the_same_book(encoding, newline):
    body = choice(3, "Si posees Curación,")
    assert read(Source(xml(body).replace("\n", newline).encode(encoding), "salt.xml")) == book(body)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), (xml("")[:-30], "cut off"), ("<svg/>", "not Project Aon"), ("<gamebook/>", "no numbered sections")],
)
def test_bad_files_are_refused(text, cause):
    with pytest.raises(GamebookError, match=cause):
        read(Source(text.encode(), "salt.xml"))


@pytest.mark.parametrize("command", [["odds"], ["simulate", "--plays", "20"], ["route", "--safest"]])
def test_no_answer_about_a_raw_import_leads_with_a_percentage(command, run):
    hero = ["--set", "combat_skill=9", "--set", "endurance=9"]
    lines = run(*command, "-", *hero, book=xml(combat() + choice(3, "If you have an Oar,"))).stdout.splitlines()
    headline = next(line for line in lines if line.startswith("The"))
    assert "%" not in headline


def test_nor_does_the_report(tmp_path):
    gamebook.report(book(choice(3, "If you have an Oar,"), front=""), tmp_path / "salt.html")
    text = (tmp_path / "salt.html").read_text("utf-8")
    assert "This book is not all written down" in text
    assert "to win, played well" not in text
