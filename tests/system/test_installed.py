"""Our wheel and two plug-in packages, installed with no network in a folder outside the checkout."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from tests import ROOT

DUEL = """rules duel
section 1
  fight "Rat" armour 7 life 4 bite 2
  -> 2
section 2 win
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    packages = [ROOT, ROOT / "tests/plugins/cavern", ROOT / "tests/plugins/rubble"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", folder, *packages], check=True)
    return folder


@pytest.fixture
def python(site, tmp_path):
    (tmp_path / "rat.book").write_text(DUEL)
    (tmp_path / "cave.pairs").write_text("pairs\n1 2\n1 death\n2 win\n")

    def run(*arguments, typed=""):
        env = {**os.environ, "PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, input=typed, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def command(python):
    return lambda line, typed="": python("-m", "gamebook", *line.split(), typed=typed)


def test_the_wheel_holds_all_that_is_not_code(site, python):
    assert Path(python("-c", "import gamebook; print(gamebook.__file__)").stdout.strip()).is_relative_to(site)
    homes = {"gamebook": "gamebook", "grammar": "gamebook/_data/grammar", "books": "gamebook/_data/books"}
    wanted = [
        site / installed / path.relative_to(ROOT / home)
        for home, installed in homes.items()
        for path in (ROOT / home).rglob("*")
        if path.suffix in (".typed", ".lark", ".book", ".html", ".css", ".js")
    ]
    assert len({path.suffix for path in wanted}) == 6
    assert [path for path in wanted if not path.is_file()] == []


def test_a_package_adds_a_format(command, tmp_path):
    assert json.loads(command("route cave.pairs --json").stdout)["route"] == ["1", "2", "win"]
    written = command("convert - -o out.pairs", typed="pairs\n1 win\n")
    assert "only the links" in written.stderr
    assert (tmp_path / "out.pairs").read_text() == "pairs\n1 win\n"


def test_a_package_adds_a_combat_system(command):
    # The random reader always jabs, and must land four before missing three.
    lands = [Fraction(2 + might, 8) for might in (1, 2, 3)]
    right = sum(p**4 * (1 + 4 * (1 - p) + 10 * (1 - p) ** 2) for p in lands) / 3
    assert json.loads(command("odds rat.book --reader random --exact --json").stdout)["win"] == str(right)
    assert "Swing" in command("play rat.book --seed 1", typed="q\n").stdout


def test_a_worker_knows_a_package_s_rules(python):
    script = """
import gamebook
from gamebook.support.workers import shared
from gamebook.rules.registry import rules_are_importable
book = gamebook.load("rat.book")
print(rules_are_importable(book), [answer.route for _, answer in shared(gamebook.route, {0: book}, 1)])
"""
    assert python("-c", script).stdout == "True [['1', '2']]\n"


def test_broken_plug_ins_are_named(command):
    listed = command("plugins --json")
    found = json.loads(listed.stdout)
    assert listed.returncode == 1
    assert {("pairs", "the package cavern"), ("duel", "the package cavern")} <= {
        (row["name"], row["from"]) for row in found["plugins"]
    }
    causes = {fault.split()[2]: fault for fault in found["faults"] if "the package rubble" in fault}
    assert "already in use, by gamebook" in causes["json"]
    assert "already in use, by gamebook" in causes["prism"]
    assert "AttributeError" in causes["lost"]
    assert "No module named 'no_such_module'" in causes["absent"]
    assert "is not a RuleSet" in causes["misfit"]


@pytest.mark.parametrize(("line", "name"), [("check -", "absent"), ("check rat.book --format lost", "lost")])
def test_asking_for_a_broken_plug_in_says_why_it_is_missing(command, line, name):
    done = command(line, typed="rules absent\nsection 1 win")
    assert done.returncode == 2
    assert f"the plug-in {name} (" in done.stderr
    assert done.stderr.count("the plug-in") == 1 and "Traceback" not in done.stderr


def test_an_ordinary_book_is_read_without_looking_for_plug_ins(python):
    script = "import sys, gamebook; gamebook.load('deathtrap-dungeon'); print({'cavern', 'rubble'} & set(sys.modules))"
    assert python("-c", script).stdout == "set()\n"
