"""`sweep`, its table and the charts."""

import csv
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

import gamebook
from gamebook.analyses.common import rolled
from gamebook.render.charts import odds_chart
from gamebook.render.charts.canvas import BLUE, ORANGE

DUEL = (
    "rules fighting-fantasy\ncounter skill = 1d3 + 6\ncounter stamina = 2d2 + 3\ncounter luck = {}\n"
    'section 1\nfight "Orc" skill 8 stamina 3\nwin'
)


def words(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_the_treasure_trails_lengths_and_what_ends_them():
    vary = {"Sides": [4, 6, 8], "stop": "7,9..11"}
    rows = gamebook.sweep(gamebook.load("treasure-trail"), vary, tally="result", exact=True).rows
    rolls = {(row.set["sides"], row.set["stop"]): str(row.visits["trail"]) for row in rows}
    known = {(6, 7): "1223/324", (4, 7): "167/32", (8, 7): "42037/16384", (6, 9): "1871/324", (8, 11): "818547/131072"}
    assert len(rolls) == 12 and known.items() < rolls.items()
    for row in rows:
        assert row.last["result"] == {value: n for value, n in row.tally["result"].items() if value >= row.set["stop"]}
        assert row.watch is None


def test_a_value_may_end_only_some_plays():
    book = gamebook.parse("param p = 0\ncounter x = 0\nsection 1\nx = 1d2\n-> 1, 2\nsection 2 win")
    [row] = gamebook.sweep(book, {"p": 0}, reader="random", tally="x", exact=True).rows
    assert (row.tally, row.last) == ({"x": {1: 1, 2: 1}}, {"x": {1: Fraction(1, 2), 2: Fraction(1, 2)}})


@pytest.mark.parametrize(
    ("luck", "vary", "solvers"),
    [
        ("1d2 + 5", {"stamina": "5..7", "skill": "9,7"}, 1),
        ("1d2 + 5", {"skill": 8, "stamina": "5,6", "luck": "6,7"}, 1),
        ("skill - 1d2", {"skill": "7..8"}, 1),
        ("skill - 1d2", {"luck": "6..7"}, 2),
        ("1d2 + 5", {"skill": "9..10"}, 2),
    ],
)
def test_heroes_share_a_solver_and_each_row_is_what_odds_says(luck, vary, solvers, monkeypatch):
    book, made, solver_for, shares = gamebook.parse(DUEL.format(luck)), [], rolled.solver_for, []
    monkeypatch.setattr(rolled, "solver_for", lambda *args: made.append(args) or solver_for(*args))
    rows = gamebook.sweep(book, vary, exact=True, at_least="0.9", progress=shares.append).to_dict()["rows"]
    assert (len(made), shares[-1]) == (solvers, 1)
    for row in rows:
        values = row.pop("set")
        assert row == gamebook.odds(book, set=values, exact=True, at_least="0.9").to_dict()


def test_one_command_draws_the_grid_and_writes_the_table(run):
    options = ["--vary", "sides=4,6", "--vary", "stop=7..8", "--tally", "result", "--exact"]
    result = run("sweep", "treasure-trail", *options, "--chart", "grid.svg", "--csv", "grid.csv")
    assert "899/1944" in result.stdout
    assert {"sides 6, stop 7", "mean length 4.77 · set 3.77 times"} < set(words("grid.svg"))
    assert all(Path("grid.svg").read_text().count(colour) > 16 for colour in (BLUE, ORANGE))
    row = list(csv.DictReader(Path("grid.csv").read_text().splitlines()))[2]
    assert [row[key] for key in ("sides", "stop", "win", "result = 3")] == ["6", "7", "899/1944", "17/36"]


@pytest.mark.parametrize("more", [[], ["--vary", "stop=7,8"], ["--vary", "stop=7", "--vary", "rolls=0,1"]])
def test_lines_and_heat_maps_carry_their_figures(run, more):
    result = run("sweep", "treasure-trail", "--vary", "sides=4,6", *more, "--chart", "a.svg")
    assert "46.2%" in result.stdout
    assert {"sides", "55.5%", "46.2%"} < set(words("a.svg"))


def test_at_least_wants_every_setting(run):
    statuses = [run("sweep", "treasure-trail", "--vary", "sides=4,6", "--at-least", p).exit_code for p in (0.4, 0.5)]
    assert statuses == [0, 1]


def test_the_odds_chart_has_a_panel_for_each_part_and_dollars_stay_text(tmp_path):
    book = gamebook.parse('title "From $5 to $\\\\frac \a"\n' + DUEL.format("1d2 + 5").replace("Orc", "$x^$"))
    odds_chart(gamebook.odds(book, watch="stamina", tally="luck"), tmp_path / "a.svg", book)
    text = "\n".join(words(tmp_path / "a.svg"))
    titles = ["How plays end", "Length", "stamina at the stop", "luck is set to", "by skill and stamina", "by luck"]
    assert all(part in text for part in ["From $5 to $\\frac", "1 $x^$", *titles])


@pytest.mark.parametrize(
    "text",
    [
        "counter x = 0\nsection 1\nx = 1\n-> 1",
        "counter x = 0\nsection 1 win",
        f"counter x = 0\nsection 1\nx = 1d3 + 1{'0' * 400}/1{'0' * 100}\nwin",
        "counter x = 0\nsection 1\nx = 1d2 / 3 + 1000 * 1d2\nwin",
    ],
)
def test_odd_figures_can_be_charted(run, text):
    options = ["--watch", "x", "--tally", "x", "--chart", "a.svg", "--json"]
    for command in (["simulate", "-", "--max-length", 5], ["sweep", "-", "--vary", "x=0"]):
        assert run(*command, *options, book=text).exit_code == 0
        assert "x" in words("a.svg")
        os.remove("a.svg")


def test_the_same_input_gives_the_same_bytes(tmp_path):
    script = (
        "import gamebook, sys; from gamebook.render.charts import odds_chart; b = gamebook.load('treasure-trail')\n"
        "for kind in ('png', 'svg', 'pdf'): odds_chart(gamebook.simulate(b), f'{sys.argv[1]}.{kind}', b)"
    )
    for seed in "12":
        settings = {**os.environ, "PYTHONHASHSEED": seed, "SOURCE_DATE_EPOCH": seed}
        subprocess.run([sys.executable, "-c", script, tmp_path / seed], env=settings, check=True)
    for kind, mark in (("png", b"PNG"), ("svg", b"xml"), ("pdf", b"PDF")):
        first, second = ((tmp_path / f"{seed}.{kind}").read_bytes() for seed in "12")
        assert first == second and mark in first[:8]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "nothing to vary"),
        (["--vary", "side=4"], "did you mean sides?"),
        (["--vary", "sides=8..4"], "the value '8..4'"),
        (["--vary", "sides=4,,6"], "the value ''"),
        (["--vary", "sides=0...5"], "the value '0...5'"),
        (["--vary", "sides=4,3..5"], "a value twice"),
        (["--vary", "sides=4", "--set", "Sides=6"], "sides is given twice"),
        (["--vary", "sides=1..1e99"], "over 10,000 settings"),
        (["--vary", "sides=6,0", "--csv", "a.csv"], "stopped at sides=0"),
        (["--vary", "sides=1..101", "--tally", "result", "--chart", "a.png"], "101 panels"),
        (["--vary", "sides=4", "--csv", "a.csv", "--chart", "no/a.png"], "there is no folder"),
        (["--vary", "sides=4", "--csv", "a.png", "--chart", "a.png"], "the same file"),
    ],
)
def test_bad_input_writes_nothing(run, options, complaint):
    result = run("sweep", "treasure-trail", *options)
    assert (result.exit_code, complaint in result.stderr, os.listdir()) == (2, True, []), result.stderr
