"""What format 2 adds, besides else and braces: what it means, how it is written, and how a slip in it is told."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

import gamebook
from gamebook import plugins as p
from gamebook.formats.book.writer import write
from gamebook.formats.draft import Draft
from gamebook.formats.json.writer import write as write_json
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter, Group
from gamebook.support import limits
from tests.formats.test_format_errors import assert_one_error

PACK = "counter meals = 2\ngroup pack max 4: rope, meals, 2 * tent\n"
MOOD = "state mood = calm of calm, angry\n"
RAT = 'fight "Rat" life 8'


@pytest.fixture(autouse=True)
def steady_rules(own_plug_ins):
    """With no dice: in each round the hero loses 1 of 10, and then the foe loses 2 and the bonus."""

    def exchange(foes, bonus):
        return p.sequence(p.wound("vigour", 1), p.hit(foes[0], 2 + bonus))

    stats = [p.stat("vigour", 10, fatal=True)]
    p.register(p.RuleSet(name="steady", stats=stats, foe_stats={"life": None}, health="life", round=exchange))


def parsed(header, body, goal):
    text = f"rules steady\ncounter n = 0\n{header}\nsection 1\n{body}\n-> 2\nsection 2\nif {goal}: win\nend"
    return gamebook.parse(text)


def noting(fight):
    return f"{fight}\nn = rounds"


# The header, the first section, what wins in the second, and the best reader's chance.
EXAMPLES = [
    ("", 'if unknown "paid": gain a', "a", 1),
    ("define eat: n += 1d2\ndefine feast: { do eat; do EAT }", "do feast", "n = 3", Fraction(1, 2)),
    ("define leave: goto 2\ndefine idle: { }", "do idle; do leave; n = 1", "n = 0", 1),
    (PACK, "gain rope, tent", "rope and tent and meals = 1", 1),
    (PACK, "gain rope, tent", "rope and tent and meals = 2", 0),
    (PACK, "meals += 1d4", "pack = 4", Fraction(3, 4)),
    (PACK, "gain rope; lose pack", "pack = 0", 1),
    (PACK, "gain rope; lose 2 of pack", "rope and meals = 0", 1),
    (PACK, "gain rope; lose 2 of pack", "rope and meals > 0", 0),
    (PACK, "gain rope; stash pack; n = pack; meals += 1; restore pack", "n = 0 and rope and meals = 3", 1),
    ("group pack max 2 * bag: a, b", "gain bag, pack; n = pack; lose bag", "n = 2 and pack = 0", 1),
    ("group arms: axe, bow", "choose 1 of arms", "arms = 1 and bow", 1),
    ("group arms: axe", "gain arms", "arms = 1", 1),
    ("", "n = 5; lose all n", "n = 0", 1),
    ("", "n = 5; lose 2 of n", "n = 3", 1),
    ("", "n = 5; stash n; n = 1; restore n", "n = 6", 1),
    (MOOD, "roll 1d3; if roll = 1: mood = angry", "mood = calm", Fraction(2, 3)),
    (MOOD, "mood = angry", "mood != calm and mood = Angry", 1),
    ("state mood of calm, angry", "gain a", "mood != calm and mood != angry", 1),
    ("bonus 2 if axe", "gain axe\n" + noting(RAT), "n = 2", 1),
    ("bonus 2 if axe\ngroup arms: axe, bow", "gain axe\n" + noting(f"{RAT} without arms"), "n = 4", 1),
    ("", noting(f"{RAT} bonus 2 for 1"), "n = 3", 1),
    ("", noting(f"{RAT} deals 2"), "n = 2", 1),
    ("", noting(f"{RAT} drains 1 for 2"), "n = 3", 1),
    ("", f"{RAT} takes 0 for 3", "vigour = 9", 1),
    ("", f"{RAT} takes 2 takes 0 for 1", "vigour = 4", 1),
    ("", 'fight "Ogre" life 99 mock', "vigour = 10", 1),
    ("", f"{RAT} each round: n += rounds", "n = 10", 1),
    ("", f"{RAT} each round: {{ n += 1 }} until n = 2; n = health(foe)", "n = 4", 1),
    ("", f"gain horse; {RAT} escape 2 after 1 if horse: n = 7", "n = 7", 1),
    ("", f"{RAT} escape 2 if horse: {{ n = 7 }} each round: gain a", "n = 7", 0),
    ("after fight: n = rounds\nafter no fight: n = 9", RAT, "n = 4", 1),
    ("after fight: n = 1\nafter no fight if a: n = 9\nelse: n = 8", "gain b", "n = 8", 1),
]


@pytest.mark.parametrize(("header", "body", "goal", "chance"), EXAMPLES)
def test_the_odds_and_the_round_trips(header, body, goal, chance, tmp_path):
    book = parsed(header, body, goal)
    assert gamebook.odds(book, exact=True).win == chance
    text, as_json = write(book)[0], write_json(book)[0]
    assert text.startswith("format 2\n")
    assert gamebook.parse(text) == book
    assert json.loads(as_json)["version"] == 2
    (tmp_path / "book.json").write_text(as_json)
    assert gamebook.load(tmp_path / "book.json") == book


def test_the_writer_keeps_the_names_of_groups_and_states():
    body = ["lose pack", "stash a, pack, n", "lose all n", "mood = angry", "if pack > 1 and mood != calm: gain a"]
    lines = [line.strip() for line in write(parsed(PACK + MOOD, "\n".join(body), "a"))[0].split("\n")]
    assert {*body, *(PACK + MOOD).split("\n")} <= set(lines)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('n = ^unknown "x"', "unknown cannot stand in a number"),
        ('if (not ^unknown "x") + 1 > 0: win', "unknown cannot stand in a number"),
        ('bonus 1 if ^unknown "x"', "standing bonus"),
        ("if unknown ^paid: gain a", "the words go in quotes"),
        ("define meal: n += 1\ndo ^meel", "did you mean meal?"),
        ("define a: do ^a\ndo a", "never itself"),
        ("define a: do ^b\ndefine b: gain x", "only those above it"),
        ("define a: gain x\ndefine ^A: gain y", "already a define"),
        ("define a: ^gold += 1\ndo a", "no counter named gold"),
        ("define a: gain^\ndo a", "expected a name"),
        ("define a: if x: goto 1\n^do a", "the set-up cannot hold goto, and a has one"),
        ("after fight: ^goto 1", "after fight cannot hold goto"),
        ("after ^battle: gain a", "after no fight"),
        ("section 2\n^group g: a", "belongs in the header"),
        ("group g: a, ^a\nlose g\nn = g", "2 * a"),
        ("group g: 0 * ^a", "1 or more"),
        ("group g: a\ngroup h: ^g", "only flags and counters"),
        ("group g max ^g: a", "before its members are known"),
        ("group g max ^d6: a", "dice stand only"),
        ("group g max ^rounds: a", "cannot read rounds"),
        ("group g ^a, b\nlose g", "write: group pack"),
        ("group ^n: a", "already declared"),
        ("group ^vigour: a", "one of the hero's stats"),
        (PACK + "gain ^pack", "holds the counter meals"),
        (PACK + "^pack += 1", "pack is a group, not a counter"),
        (PACK + "if ^pack: gain a", "a number, not a condition"),
        (PACK + "if count^(pack) > 1: gain a", "its count: pack"),
        ("lose ^n", "n -= 1"),
        ("state mood = ^sad of calm, angry", "it can be calm or angry"),
        ("state mood of calm, ^Calm\nmood = calm", "twice"),
        (MOOD + "mood = ^angri", "did you mean angry?"),
        (MOOD + "mood += ^calm", "holds a word"),
        (MOOD + "if mood > ^1: gain a", "holds a word"),
        (MOOD + "if ^mood: gain a", "mood = WORD"),
        (MOOD + "gain ^mood", "mood = WORD"),
        (f"section 2 {RAT} mock ^mock", "already has its mock"),
        (f"section 2 {RAT} ^for 2", "for N follows"),
        (f"section 2 {RAT} deals 2 for ^1.5", "whole number"),
        (f"section 2 {RAT} ^deal 2", "did you mean deals?"),
        (f"section 2 {RAT} each round: ^{RAT}", "a round cannot hold fight"),
        (f"define a: {RAT}\nsection 2 {RAT} escape 1: ^do a", "an escape cannot hold fight"),
        ("each ^round: n += 1", "belongs to a fight"),
        ("n = health^(rat)", "health(foe)"),
    ],
)
def test_one_slip_is_one_error(text, said):
    assert_one_error(f"rules steady\ncounter n = 0\n{text}\nsection 1 win", said)


@pytest.mark.parametrize(("uses", "said"), [(2, "which is the limit"), (1, "nested too deep")])
def test_defines_cannot_grow_without_limit(uses, said, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED", 20_000)
    chain = [f"define x{n + 1}: " + f"do x{n}; " * uses for n in range(150)]
    with pytest.raises(gamebook.GamebookError, match=said):
        gamebook.parse("\n".join(["define x0: gain a", *chain, "section 1 do x150; win"]))


def test_a_draft_holds_what_a_file_does():
    rope, n, doubt = e.Flag("rope"), e.Count("n"), e.Unknown("paid")
    draft = Draft("x", rules="steady", counters=[Counter("n", e.FALSE)], bonuses=[s.Bonus(e.TRUE, rope)])
    draft.groups += [Group("pack", ((rope, 2), (n, 1)), e.Number(4)), Group("mood", ((e.Flag("mood is calm"), 1),))]
    draft.groups[1] = replace(draft.groups[1], exclusive=True)
    draft.defines["rob"] = [s.Lose((), counters=("n",)), s.Stash(("rope",), ("n",))]
    draft.after_fight.add(s.Do("rob", ()))
    modifiers = (s.Modifier("bonus", e.TRUE), s.Modifier("takes", e.FALSE, e.TRUE))
    clauses = {"flight": s.Clause(doubt, ()), "each_round": s.Clause(None, (s.Todo("poison"),))}
    rat = s.Foe("Rat", (("life", e.Number(8)),))
    fight = s.Fight((rat,), escape="1", modifiers=modifiers, without=("rope",), mock=True, origin="o", **clauses)
    draft.section("1").add(fight)
    book = draft.imported("a test")
    assert book == gamebook.parse(f"""rules steady
        counter n = 0
        group pack max 4: 2 * rope, n
        state mood of calm
        bonus 1 if rope
        define rob: lose all n; stash pack
        after fight: do rob
        section 1
        {RAT} bonus 1 takes 0 for 1 without rope mock escape 1 if unknown "paid" each round: todo "poison"
        end""")
    assert book.sections["1"].statements[0].origin == "o"
    assert "1 place not understood, and marked todo; 1 condition not understood, and marked unknown" in book.notes[1]


def test_the_builder_takes_the_same_lines():
    builder = gamebook.BookBuilder().header(MOOD).header("define rage: mood = angry")
    builder.section(1).do("do rage").link(2, when="mood = angry")
    builder.section(2).stop("win")
    assert gamebook.odds(builder.build(), exact=True).win == 1


@pytest.mark.parametrize(
    ("body", "warned"),
    [(f"{RAT} bonus (rounds < 1)", 1), (f"{RAT}\n{RAT} bonus hits", 0), (f"{RAT} deals hits", 1)],
)
def test_a_bonus_that_reads_its_own_fight_is_a_warning(body, warned):
    findings = gamebook.check(parsed("", body, "vigour > 0")).findings
    assert sum(finding.code == "fixed-bonus" and "for N" in finding.message for finding in findings) == warned
