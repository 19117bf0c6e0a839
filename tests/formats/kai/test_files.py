import re
from importlib import import_module

import pytest
from click.testing import CliRunner

import gamebook
from gamebook import GamebookError
from gamebook.cli import main
from tests.formats.kai.pages import chance, foe, gate, gold, hurt, pick, to, todos, way

RULES = f"""{way("all", "disabled")}{pick("cap", "brew")}<meal/><object objectId="pearl" price="2" currency="lune"/>
<sell objectId="axe" price="1"/><drop backpackItemSlots="1"/><combat index="0" eludeTurn="1" immuneTurns="1"/>
<afterCombatTurn turn="2"><combat combatSkillModifier="-2"/></afterCombatTurn><afterElude>{way(8)}</afterElude>
<randomTableIncrement index="0" increment="1"/><tag id="wet"/><combatSkill count="1"/>
<afterCombats><randomTable index="0"><case from="0" to="4">{hurt(1)}</case></randomTable>{way(2)}
<randomTable index="1"><case value="9">{way(8)}</case></randomTable></afterCombats>"""
BUSY = {1: (foe() + to(2, 8), RULES), 2: gate('hasObject="pearl"', 'expression="[MONEY] > 0"')}
KIT = pick("axe", "net") + f'<randomTable>{gold("[RANDOM] + 10")}</randomTable><object objectId="meal" count="2"/>'


def refusal(text, mechanics):
    with pytest.raises(GamebookError) as caught:
        gamebook.load(text, overlays=[mechanics])
    return str(caught.value)


@pytest.mark.parametrize("format", ["book", "json"])
@pytest.mark.parametrize("number", [4, 6, 21])
def test_the_translation_reads_back_equal(load, format, number):
    book = load(BUSY, KIT, number, picks=1)
    assert gamebook.parse(gamebook.convert(book, to=format).text, format=format) == book


@pytest.mark.parametrize("command", ["analyze", "route", "items", "simulate --reader random", "draw -o map.dot"])
def test_commands_take_mechanics(write, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, mechanics, _ = write(BUSY, KIT, picks=1)
    result = CliRunner().invoke(main, [*command.split(), str(text), "--with", str(mechanics), "--have", "Hunting"])
    assert result.exit_code == 0, result.output


def test_the_mechanics_settle_what_the_import_left(load):
    assert not todos(load({1: ("<p>You lose 2 ENDURANCE points.</p>" + to(9), hurt(2))}))


@pytest.mark.parametrize(
    ("rule", "words"),
    [("<book4sect1/>", "book4sect1"), ('<message text="Take one only"/>', "Take one only"), (pick("moon"), "moon")],
)
def test_code_messages_and_strange_things_are_todos(load, rule, words):
    [note] = todos(load({1: (to(9), rule)}))
    assert words in note


def test_the_limit_on_a_sections_rules(load):
    rules = [f'<test hasTag="t{n}"><choiceState section="sect9" set="disabled"/></test>' for n in range(101)]
    assert gamebook.route(load({1: (to(9), "".join(rules[1:]))})).route == ["1", "9"]
    with pytest.raises(gamebook.LimitError, match=r"mechanics.xml:2: a section has over 200 rules"):
        load({1: (to(9), "".join(rules))})


def test_many_rules_that_each_may_replace_the_last(load):
    rule = '<test expression="[ENDURANCE] &gt; {}"><combat combatSkillModifier="{}"/></test>'
    many = load({1: (foe() + to(9), "".join(rule.format(n, n - 6) for n in range(30)))})
    assert chance(many, endurance=10) == chance(load({1: (foe() + to(9), rule.format(9, 3))}), endurance=10)


def test_objects_must_be_beside_the_mechanics(write):
    text, mechanics, objects = write({1: (to(9), "")})
    objects.unlink()
    assert "need objects.xml, which is not beside them" in refusal(text, mechanics)


def test_another_books_mechanics_are_refused(write):
    text, mechanics, _ = write({1: (to(9), way(40) + way(41))})
    assert "mechanics of book 4, which is not Salt" in refusal(text, mechanics)
    assert "not a Lone Wolf book" in refusal("deathtrap-dungeon", mechanics)


@pytest.mark.parametrize("number", range(1, 6))
def test_another_edition_does_without_our_overlay(load, number):
    book = load({1: (to(9), "")}, number=number)
    assert (list(book.sections), book.stale) == (["1", "8", "9"], ())
    assert gamebook.route(book).route == ["1", "9"]
    assert any("does not fit this edition" in note for note in book.notes)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (1, "<meal/>", "<meal>", r"mechanics.xml:\d.*not well-formed"),
        (1, "</mechanics>", "", r"mechanics.xml:\d.*cut off"),
        (1, 'book="4"', 'book="four"', r"mechanics.xml:1.*book's number"),
        (2, 'increment="4"', 'increment="four"', r"objects.xml:14.*tonic"),
        (2, 'id="net"', 'id="net" itemCount="1e99999999"', r"objects.xml:13.*net"),
        (2, 'id="net"', 'id="net" itemCount="-1"', r"objects.xml:13.*net"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(write, file, old, new, message):
    files = write({1: (to(9), "<meal/>")})
    files[file].write_text(files[file].read_text().replace(old, new))
    assert re.search(message, refusal(*files[:2]))


@pytest.mark.parametrize(
    "formula",
    [
        *("__import__('os').getcwd()", "9 ** 9 ** 9", "(" * 290 + "1" + ")" * 290, "1 / 0", "1 % 0", "1e999"),
        *("[MOON]", "", "True", "1" + "+1" * 400, "[MONEY]" + " % 7" * 100),
    ],
)
def test_a_hostile_formula_is_a_todo(load, formula):
    assert len(todos(load({1: (to(9), f'<endurance count="{formula}"/>')}))) == 1


@pytest.mark.parametrize("value", [None, "x", "-0.5", "9" * 5000], ids=lambda value: str(value)[:5])
def test_no_value_of_any_attribute_gives_a_traceback(write, value):
    text, mechanics, _ = write(BUSY, KIT, picks=1)
    whole = mechanics.read_text()
    for found in re.finditer(r' (\w+)="[^"]*"', whole):
        changed = "" if value is None else f' {found[1]}="{value}"'
        mechanics.write_text(whole[: found.start()] + changed + whole[found.end() :], encoding="utf-8")
        try:
            assert "9" in gamebook.load(text, overlays=[mechanics]).sections
        except GamebookError as error:
            assert "mechanics.xml" in str(error)


def test_a_live_report_watches_the_objects_too(write, monkeypatch):
    files, watched = write({1: (to(9), "")}), []
    monkeypatch.setattr(
        import_module("gamebook.reporting.live.saves"), "saves", lambda *paths, included: watched.extend(paths) or ()
    )
    CliRunner().invoke(main, ["report", str(files[0]), "--with", str(files[1]), "--live"])
    assert set(files) <= set(watched)


@pytest.mark.parametrize(("content", "message"), [("", "is empty"), ("<objects/>", "is not the mechanics")])
def test_other_xml_is_not_taken_for_an_overlay(write, content, message):
    text, mechanics, _ = write({1: (to(9), "")})
    mechanics.write_text(content)
    assert message in refusal(text, mechanics)


def test_rules_about_things_left_behind_read_back_equal(load):
    left, held = "[WEAPON-ITEMS-CNT-ON-SECTION]", "[WEAPON-ITEMS-CNT-ON-ACTIONCHART]"
    toll = f'{way(9, "disabled")}<test expression="{left} > 0 || {held} == 0">{way(9)}</test>'
    gift = f'<choiceSelected section="sect2"><endurance count="6 * {left}"/></choiceSelected>'
    book = load({1: (to(2), gift), 2: (to(9, 8), toll)}, pick("axe"))
    assert gamebook.parse(gamebook.convert(book, to="book").text) == book
    assert gamebook.route(book).route == ["1", "2", "9"]
    assert len(todos(book)) == 1


def test_a_way_that_code_opens_stays_open(load):
    closed, opened = (f'<choiceState section="all" set="{state}"/>' for state in ("disabled", "enabled"))
    book = load({1: (to(9), f"{closed}<disciplinePickerChoosed>{opened}</disciplinePickerChoosed>")})
    assert gamebook.route(book).route == ["1", "9"]
    assert len(todos(book)) == 1
