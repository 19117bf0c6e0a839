import runpy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import gamebook
from gamebook import plugins as p
from gamebook.analyses.common import rolled
from gamebook.api.convert import writers
from gamebook.engine.machine import Machine
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.grid.layout import Layout
from gamebook.engine.odds.grid.solver import GridSolver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.static.dataflow import Dataflow
from gamebook.formats.registry import FORMATS
from gamebook.reporting.data import gathering
from gamebook.rules.lowering import lower
from gamebook.rules.registry import RULE_SETS
from gamebook.support import workers

CAVERN = runpy.run_path(str(Path(__file__).parent / "plugins/cavern/cavern.py"))
DUEL, PAIRS = CAVERN["DUEL"], CAVERN["PAIRS"]
RAT = 'rules duel\nsection 1\nfight "Rat" armour 7 life 4 bite 2\n-> 2\nsection 2 win'


@pytest.fixture(autouse=True)
def registered(own_plug_ins):
    p.register(DUEL)
    p.register(PAIRS)


@cache
def by_hand(might, vigour, life, may_swing):
    if vigour <= 0 or life <= 0:
        return Fraction(vigour > 0)

    def blow(penalty, damages):
        lands = Fraction(sum(face + might - penalty >= 7 for face in range(1, 9)), 8)
        after = sum(by_hand(might, vigour, life - damage, may_swing) for damage in damages) / len(damages)
        return lands * after + (1 - lands) * by_hand(might, vigour - 2, life, may_swing)

    return max(blow(0, [1]), blow(2, [1, 2, 3, 4]) * may_swing)


def mean(may_swing):
    return sum(by_hand(might, 5, 4, may_swing) for might in (1, 2, 3)) / 3


@pytest.mark.parametrize("reader", ["best", "random"])
def test_the_odds_are_those_worked_by_hand(reader):
    book, right = gamebook.parse(RAT), mean(reader == "best")
    assert mean(True) > mean(False)
    assert gamebook.odds(book, reader=reader, exact=True).win == right
    assert gamebook.odds(book, reader=reader).win == pytest.approx(right)
    low, high = gamebook.simulate(book, reader=reader, seed=2).interval
    assert low < right < high


def test_every_command_takes_the_rules(run):
    assert run("route", "-", "--json", book=RAT).json["route"] == ["1", "2"]
    assert run("check", "-", "--json", book=RAT).json["findings"] == []
    assert "swing" in run("odds", "-", "--detail", book=RAT).stdout
    assert "vigour" in run("convert", "-", "--to", "prism", book=RAT).stdout
    for format in ("book", "json"):
        text = run("convert", "-", "--to", format, book=RAT).stdout
        assert gamebook.parse(text, format=format) == gamebook.parse(RAT)
    Path("rat.book").write_text(RAT)
    played = run("play", "rat.book", "--seed", 1, "--hints", book="a\n" * 20)
    assert played.exit_code == 0 and "Jab" in played.stdout and "vigour" in played.stdout
    assert "as a book" in run("fight", "--rules", "duel", "--skill", 1, "--stamina", 5, "--foe", "7/4").stderr


def test_check_knows_what_the_rules_cannot_do():
    hopeless = gamebook.parse(RAT.replace("armour 7", "armour 12"))
    assert "unwinnable" in [finding.code for finding in gamebook.check(hopeless).findings]


def test_rules_that_only_this_program_knows_stay_in_it(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "shared", lambda *given: pytest.fail("a worker would not know the rules"))
    monkeypatch.setattr(gathering, "_MANY_STEPS", 0)
    monkeypatch.setattr(rolled, "_START_UP_SECONDS", 0)
    monkeypatch.setattr(ExplicitSolver, "groups", lambda self, heroes: [[hero] for hero in heroes])
    assert gamebook.report(gamebook.parse(RAT)).missing == {}
    assert gamebook.odds(gamebook.parse(RAT), exact=True).win == mean(True)


@pytest.mark.parametrize(
    ("round", "complaint"),
    [
        (lambda foes, bonus: p.hit(foes[0], foes[0].stats["horns"]), "KeyError: 'horns'"),
        (lambda foes, bonus: None, "they give None"),
        (lambda foes, bonus: p.hit(foes[0], p.hero("mite")), "the hero has no mite"),
        (lambda foes, bonus: p.wound("vigor", 1), "vigor"),
        (lambda foes, bonus: p.hit(foes[0], p.rolled("blow")), "has no roll"),
        (lambda foes, bonus: p.when(p.dice(1) > 3, p.hit(foes[0], 1)), "holds dice"),
        (lambda foes, bonus: p.when(p.hero("might") == 2, p.hit(foes[0], 1)), "equal"),
    ],
)
def test_a_slip_in_the_rules_names_them(round, complaint):
    p.register(replace(DUEL, round=round), replace=True)
    with pytest.raises(gamebook.GamebookError, match=f"<text>:3: the duel rules, from this program, .*{complaint}"):
        gamebook.odds(gamebook.parse(RAT))


def test_tables_and_equality():
    def round(foes, bonus):
        blow = p.hit(foes[0], p.lookup([0, 4], p.rolled("die") - 4))  # on a 5 or a 6
        slip = p.when(p.equal(p.rolled("die"), 1), p.change("vigour", 0), blow)
        return p.sequence(p.roll("die", 7 - p.dice(1)), slip)

    p.register(replace(DUEL, round=round), replace=True)
    assert gamebook.odds(gamebook.parse(RAT), exact=True).win == Fraction(2, 3)
    assert gamebook.odds(gamebook.parse(RAT)).win == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("plugin", "change"),
    [
        (DUEL, {"name": "My Duel"}),
        (DUEL, {"health": "hp"}),
        (DUEL, {"foe_stats": {"life": None, "bonus": 1}}),
        (DUEL, {"foe_stats": {"life": None, "wounds": 1}}),
        (DUEL, {"stats": ("might",)}),
        (PAIRS, {"extensions": ".pairs"}),
        (PAIRS, {"read": None, "write": None}),
    ],
)
def test_a_faulty_declaration_is_refused(plugin, change):
    with pytest.raises(gamebook.GamebookError, match=change.get("name", plugin.name)):
        replace(plugin, **change)


def test_a_name_in_use_is_refused():
    p.register(DUEL)
    with pytest.raises(gamebook.GamebookError, match="duel is already in use, by this program"):
        p.register(replace(DUEL))
    ours = [replace(PAIRS, name=row.name) for row in writers() if row.name != "pairs"]
    for plugin in (replace(DUEL, name="lone-wolf"), *ours):
        with pytest.raises(gamebook.GamebookError, match="already in use, by gamebook"):
            p.register(plugin, replace=True)
    assert RULE_SETS.origins["lone-wolf"] == FORMATS.origins["json"] == "gamebook"


@pytest.mark.parametrize("name", ["cave.pairs", "cave.txt", "cave"])
def test_a_format_is_known_by_extension_or_content(run, name):
    Path(name).write_text("pairs\n1 win\n")
    assert run("route", name, "--json").json["route"] == ["1", "win"]
    assert run("convert", name, "--to", "pairs", "-o", name).exit_code == 2


def test_a_shared_extension_stays_ours_unless_the_content_says_otherwise(run):
    p.register(replace(PAIRS, extensions=(".csv", ".json")), replace=True)
    Path("ours.csv").write_text("from,to\n1,2\n")
    Path("theirs.csv").write_text("pairs\n1 win\n")
    assert [list(gamebook.load(name).sections) for name in ("ours.csv", "theirs.csv")] == [["1", "2"], ["1", "win"]]
    assert gamebook.convert(gamebook.load("ours.csv"), "out.json").format == "json"


def test_a_slip_in_a_format_names_it(run):
    p.register(p.Format("odd", (".odd",), lambda source: 1 / 0, lambda book: "text", lambda source: 1 / 0))
    Path("a.odd").write_text("x")
    assert "a.odd: the format odd, from this program, fails on this: ZeroDivision" in run("check", "a.odd").stderr
    assert "must return the text and" in run("convert", "-", "--to", "odd", book="section 1 win").stderr
    assert "<stdin>:2: a link needs two ends" in run("check", "-", book="pairs\n1").stderr


def test_the_grid_solves_the_rules_too():
    flow = Dataflow(lower(gamebook.parse(RAT)))
    wins = GridSolver(Layout(flow), "best", 2**29).wins(heroes(Machine(flow)))
    assert list(wins) == pytest.approx([by_hand(might, 5, 4, True) for might in (1, 2, 3)])
