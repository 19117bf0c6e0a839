"""One fight, against published figures."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.engine.machine import Machine
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.static.dataflow import Dataflow


# Iain Johnston, "Optimal strategies in the Fighting Fantasy gaming system" (arXiv 2002.10172).
@pytest.mark.parametrize(
    ("lead", "luck", "stamina", "foe", "win"),
    [
        (0, 12, 2, 2, 0.75),
        (0, 12, 12, 12, 0.8956654),
        (0, 12, 24, 20, 0.9424022),
        (0, 7, 14, 15, 0.5267049),
        (-1, 9, 20, 12, 0.7557842),
        (-2, 12, 24, 12, 0.7763671),
        (-3, 10, 18, 10, 0.2859918),
        (-5, 7, 14, 12, 0.00100161),
        (2, 8, 4, 10, 0.7027006),
    ],
)
def test_fighting_fantasy(lead, luck, stamina, foe, win):
    assert gamebook.fight(skill=10 + lead, stamina=stamina, luck=luck, foe=(10, foe)).win == pytest.approx(
        win, abs=1e-6
    )


@pytest.mark.parametrize(
    ("ratio", "endurance", "foe", "win"),
    [(0, 3, 3, 0.6), (0, 20, 20, 0.99043), (0, 20, 30, 0.949595), (-5, 20, 30, 0.34191)],
)
def test_lone_wolf(ratio, endurance, foe, win):
    result = gamebook.fight(skill=15 + ratio, stamina=endurance, foe=f"15/{foe}", rules="lone-wolf")
    assert result.to_dict() == {"win": pytest.approx(win, abs=1e-6), "caveats": []}


# Joe Dever's Combat Results Table: for each range of ratios, the foe's and the hero's losses on 1 to 9, then 0.
COMBAT_RESULTS = {
    (-15, -11): "0/K 0/K 0/8 0/8 1/7 2/6 3/5 4/4 5/3 6/0",
    (-10, -9): "0/K 0/8 0/7 1/7 2/6 3/6 4/5 5/4 6/3 7/0",
    (-8, -7): "0/8 0/7 1/6 2/6 3/5 4/5 5/4 6/3 7/2 8/0",
    (-6, -5): "0/6 1/6 2/5 3/5 4/4 5/4 6/3 7/2 8/0 9/0",
    (-4, -3): "1/6 2/5 3/5 4/4 5/4 6/3 7/2 8/1 9/0 10/0",
    (-2, -1): "2/5 3/5 4/4 5/4 6/3 7/2 8/2 9/1 10/0 11/0",
    (0, 0): "3/5 4/4 5/4 6/3 7/2 8/2 9/1 10/0 11/0 12/0",
    (1, 2): "4/5 5/4 6/3 7/3 8/2 9/2 10/1 11/0 12/0 14/0",
    (3, 4): "5/4 6/3 7/3 8/2 9/2 10/2 11/1 12/0 14/0 16/0",
    (5, 6): "6/4 7/3 8/3 9/2 10/2 11/1 12/0 14/0 16/0 18/0",
    (7, 8): "7/4 8/3 9/2 10/2 11/2 12/1 14/0 16/0 18/0 K/0",
    (9, 10): "8/3 9/3 10/2 11/2 12/2 14/1 16/0 18/0 K/0 K/0",
    (11, 15): "9/3 10/2 11/2 12/2 14/1 16/1 18/0 K/0 K/0 K/0",
}


@pytest.mark.parametrize(
    ("ratio", "cells"), [(r, cells) for ends, cells in COMBAT_RESULTS.items() for r in sorted({*ends})]
)
def test_the_combat_results_table(ratio, cells):
    """One round, against foes with just enough endurance to survive each loss, and just too little."""
    losses = [[99 if loss == "K" else int(loss) for loss in cell.split("/")] for cell in cells.split()]
    book = gamebook.parse(f"""rules lone-wolf
    param foe = 1
    counter combat_skill = {20 + ratio}
    counter endurance = 30
    section 1 fight "Foe" combat_skill 20 endurance foe until rounds >= 1
      if slain: win
      end""")
    for foe in {1, 40, *(min(40, lost + more) for lost, _ in losses for more in (0, 1))} - {0}:
        expected = defaultdict(Fraction)
        for theirs, mine in losses:
            expected["death" if mine == 99 else "win" if theirs >= foe else "end", max(0, 30 - mine)] += Fraction(1, 10)
        assert stops(book, foe) == expected


def stops(book, foe):
    program = compile_book(book, set={"foe": foe}).program
    slot = program.slots["endurance"]
    flow = Dataflow(program, Dataflow(program).formulas.counter_bit(slot))
    traffic = ExplicitSolver(flow, "random", 2**30, exact=True).solve(*heroes(Machine(flow))).traffic()
    found = defaultdict(Fraction)
    for (index, _), spread in traffic.values.items():
        for endurance, chance in spread.items():
            found[program.steps[index].outcome, endurance] += chance
    return found


def test_following_the_advice_wins_as_often_as_is_claimed():
    foes = [(9, 5), (7, 4)]
    result = gamebook.fight(skill=8, stamina=7, luck=9, foe=foes, exact=True)
    advised = {(a.foe, a.after, a.stamina, a.foe_stamina, luck) for a in result.spend_luck for luck in a.luck}
    throws = [a + b for a, b in product(range(1, 7), repeat=2)]

    @cache
    def win(number, mine, theirs, luck, heeds):
        if mine <= 0:
            return 0
        if theirs <= 0:
            return 1 if number == len(foes) else win(number + 1, mine, foes[number][1], luck, heeds)
        lucky = Fraction(sum(throw <= luck for throw in throws), 36)

        def blow(after, plain, good, bad):
            def then(losses, left):
                return win(number, mine - losses[0], theirs - losses[1], left, heeds)

            if heeds and (number, after, mine, theirs, luck) in advised:
                return lucky * then(good, luck - 1) + (1 - lucky) * then(bad, luck - 1)
            return then(plain, luck)

        margins = [8 + a - foes[number - 1][0] - b for a, b in product(throws, repeat=2)]
        hits, wounds = sum(m > 0 for m in margins), sum(m < 0 for m in margins)
        total = hits * blow("hit", (0, 2), (0, 4), (0, 1)) + wounds * blow("wound", (2, 0), (1, 0), (3, 0))
        return Fraction(total, hits + wounds)

    assert (result.win, result.without_luck) == (win(1, 7, 5, 9, True), win(1, 7, 5, 9, False))


def test_the_command(run):
    hero = "fight", "--skill", 9, "--stamina", 2, "--luck", 12, "--foe", "9/2"
    assert run(*hero, "--json", "--exact").json["win"] == "3/4"
    lines = run(*hero).stdout.splitlines()
    assert lines[:2] == ["You win 75% of the time.", "If you never test your Luck, 50%."]
    assert lines[lines.index("When you lose a round") + 2].split() == ["2", "2+"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--luck 5 --foe 9", "SKILL/STAMINA"),
        ("--luck 5 --foe 9/x", "SKILL/STAMINA"),
        ("--luck 5 --foe 9/0", "a foe's stamina must be"),
        ("--luck -1 --foe 9/8", "luck must be"),
        ("--foe 9/8", "luck is missing"),
        ("--luck 5 --foe 9/8 --rules lone-wolf", "have no luck"),
        ("--foe 9/8 --rules lonewolf", "did you mean lone-wolf"),
        ("--luck 12 --foe 9/99999", "too long"),
    ],
)
def test_bad_input(run, options, words):
    result = run("fight", "--skill", 9, "--stamina", 10, *options.split())
    assert result.exit_code == 2
    assert words in result.stderr
