"""Each example is run as a user would run it, and its answers are held against outside figures or a plain count."""

import ast
import re
import runpy
import subprocess
import sys
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from os import environ
from pathlib import Path

import pytest

import gamebook
from tests import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def example(tmp_path, monkeypatch, capsys):
    """Runs one in an empty folder, and gives its names and the lines that it printed."""
    monkeypatch.chdir(tmp_path)
    return lambda name: (runpy.run_path(EXAMPLES / name, run_name="__main__"), capsys.readouterr().out.splitlines())


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda script: script.name)
def test_an_example_is_listed_tested_and_uses_only_public_names(script):
    assert f"]({script.name})" in (EXAMPLES / "README.md").read_text()
    assert f"test_{script.stem}" in globals()
    for node in ast.walk(ast.parse(script.read_text())):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "gamebook":
            assert node.attr in gamebook.__all__
        if isinstance(node, ast.ImportFrom) and node.module.startswith("gamebook"):
            assert node.module in ("gamebook", "gamebook.plugins")


def test_near_death(example):
    names, printed = example("near_death.py")
    on_the_map = {0: [36, 38], 1: [8, 30], 2: [7, 28, 29], 3: [6, 9, 27]}
    turns = names["turns_from_death"](names["book"])
    assert {n: sorted(int(section) for section in turns if turns[section] == n) for n in on_the_map} == on_the_map
    assert "31" not in turns
    assert printed == ["10 of 40 sections are within three turns of a death"]
    assert Path("near-death.png").read_bytes().startswith(b"\x89PNG")


def test_two_books(example):
    _, printed = example("two_books.py")
    rows = {name: cells for name, *cells in (re.split(r"  +", line) for line in printed)}
    assert rows["sections"] == ["40", "400"]
    assert rows["shortest win"][1] == "98"
    assert rows["death density"] == ["5.0%", "7.5%"]
    assert rows["chance to win"][1] == "0.0369770436"
    bell = gamebook.load("drowned-bell")
    read = set(gamebook.route(bell).route)
    unavoidable = [section for section in read if gamebook.route(bell, avoid=[section]).route is None]
    assert rows["linearity"][0] == f"{len(unavoidable) / len(read):.1%}"


def duel(tactics):
    """The hero's chance, for tactics of (chance to hit, damage). A round in which both miss is played again."""
    half = Fraction(1, 2)

    @cache
    def chance(hero, foe):
        if hero <= 0:
            return 0

        def trying(hits, damage):
            left = foe - damage
            landed = 1 if left <= 0 else half * (chance(hero, left) + chance(hero - 2, left))
            return (hits * landed + (1 - hits) * half * chance(hero - 2, foe)) / (1 - (1 - hits) * half)

        return max(trying(*tactic) for tactic in tactics)

    return chance(6, 5)


def test_own_combat():
    # In a process of its own, for it registers its rules.
    command, paths = [sys.executable, EXAMPLES / "own_combat.py"], {**environ, "PYTHONPATH": str(ROOT)}
    printed = subprocess.run(command, env=paths, capture_output=True, text=True, check=True).stdout.splitlines()
    jab, lunge = (Fraction(4, 6), 1), (Fraction(1, 6), 4)
    assert printed == [f"choosing well: {duel([jab, lunge])}", f"always jabbing: {duel([jab])}"]
    assert duel([jab, lunge]) > max(duel([jab]), duel([lunge]))


def trails_until_a_repeat(riddles):
    """Goes forward a trail at a time, adding up the chance that the campaign is still going."""

    def trail(heard, rolls, chance, ends):
        for result in range(1 + rolls, 7 + rolls):
            if result > 6:
                ends[heard] += chance / 6
            elif result < 6:
                trail(heard, rolls + 1, chance / 6, ends)
            elif heard < riddles:
                trail(heard + 1, rolls + 1, chance / 6 * (1 - heard / riddles), ends)
        return ends

    places = range(riddles + 1)
    onward = [trail(heard, 0, 1, [0] * len(places)) for heard in places]
    going, total = [1] + [0] * riddles, 0
    while sum(going) > 1e-12:
        total += sum(going)
        going = [sum(going[before] * onward[before][after] for before in places) for after in places]
    return total


def test_treasure_trail(example):
    names, printed = example("treasure_trail.py")
    assert names["fundamental"] == pytest.approx(names["chain"].fundamental.toarray()[:7, :7])
    assert names["mean_trails"](wanted=5) == 5 / Fraction(899, 1944)
    assert printed[-3:] == [
        f"A trail takes {1223 / 324:.4f} rolls on average",
        f"Of 20 riddles, one repeats after {trails_until_a_repeat(20):.4f} trails",
        f"Five pieces of intel take {5 * 1944 / 899:.4f} trails",
    ]


def test_best_hand(example):
    names, printed = example("best_hand.py")
    hand = "Kh Ks Kd 2c 3h 4s 5d 6c"
    plays = [names["chips_and_mult"](cards) for size in range(1, 6) for cards in combinations(hand.split(), size)]
    assert len(plays) == len(names["book_of"](hand, {}).sections["deal"].choices) == 218

    def scored(chips, mult, order):
        for plus, times in order:
            mult = (mult + plus) * times
        return chips * mult

    orders = list(permutations([(4, 1), (9, 1), (0, 2), (0, Fraction("1.35"))]))
    best = max(scored(*play, order) for play in plays for order in orders)
    assert printed[0] == "200 points: 2c 3h 4s 5d 6c"
    assert re.fullmatch(rf"{best} points: Kh Ks Kd(, then (coin|crown)){{2}}(, then (mirror|prism)){{2}}", printed[1])

    kings = names["book_of"]("Kh Ks", names["ITEMS"])
    assert gamebook.route(kings, maximize="chips * mult").value == 1215
    assert gamebook.route(kings, via=["Kh Ks"], minimize="chips * mult").value == 552


@pytest.mark.parametrize(
    ("cards", "chips", "mult"),
    [
        ("9c Ah 2s", 5 + 11, 1),
        ("Kh Ks 4c", 30, 2),
        ("Kh Ks 4c 4d 9s", 20 + 28, 2),
        ("7h 7s 7c", 30 + 21, 3),
        ("Ah 2s 3c 4d 5s", 30 + 25, 4),
        ("Th Js Qc Kd As", 30 + 51, 4),
        ("Qh Ks Ac 2d 3s", 5 + 11, 1),
        ("2h 4h 6h 8h Jh", 35 + 30, 4),
        ("2h 2s 3c 3d 3s", 40 + 13, 4),
        ("5h 5s 5c 5d As", 60 + 20, 7),
        ("2h 3h 4h 5h 6h", 100 + 20, 8),
    ],
)
def test_each_kind_of_hand(cards, chips, mult):
    assert runpy.run_path(EXAMPLES / "best_hand.py")["chips_and_mult"](cards.split()) == (chips, mult)
