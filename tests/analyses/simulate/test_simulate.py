"""`simulate`: its estimates against exact answers, and its arithmetic against the machine's."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binomtest

import gamebook
from gamebook.analyses.simulate import wilson
from gamebook.engine.simulation import plays as engine
from gamebook.engine.simulation.sheets import Sheets
from gamebook.engine.static.formulas import Formulas
from gamebook.model import expressions as e
from gamebook.rules.lowering import lower
from tests import naive
from tests.naive.odds import Chain, random_rows

PLAYS = 4000
FLAVOURS = [flavour for flavour in naive.FLAVOURS if flavour != "open-world"]


def is_likely(estimate, chance, plays=PLAYS):
    return binomtest(round(estimate * plays), plays, min(1.0, max(0.0, float(chance)))).pvalue > 1e-5


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(6))
def test_the_random_reader_fares_as_in_the_naive_game(seed, flavour):
    text, book, game = naive.sample(seed, flavour, 1500)
    result = gamebook.simulate(book, plays=PLAYS, seed=seed, reader="random", max_length=300)
    chain = Chain(game, random_rows(game))
    outcomes = chain.totals("stop", lambda node: node.detail)
    outcomes["endless"] = chain.endless
    assert all(is_likely(share, outcomes[outcome]) for outcome, share in result.outcomes.items()), text
    if not chain.endless:
        assert all(is_likely(result.length.distribution.get(n, 0), c) for n, c in chain.lengths(8).items()), text
        visits = chain.totals("enter", lambda node: node.detail)
        assert all(result.visits.get(s, 0) == pytest.approx(n, rel=0.15, abs=0.05) for s, n in visits.items()), text


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(6))
def test_the_policy_wins_as_often_as_it_claims(seed, flavour):
    text, book, game = naive.sample(seed, flavour, 1500)
    result = gamebook.simulate(book, plays=PLAYS, seed=seed, max_length=200)
    assert is_likely(result.win, gamebook.odds(book).win), text
    assert is_likely(result.win, naive.best_chance(game)), text


def test_the_treasure_trail():
    result = gamebook.simulate(gamebook.load("treasure-trail"), plays=50_000, watch="result", tally="result")
    assert result.interval[0] < 899 / 1944 < result.interval[1]
    assert result.visits["trail"] == pytest.approx(1223 / 324, abs=0.03)
    assert (result.length.min, result.length.max) == (3, 8)
    assert is_likely(result.length.distribution[3], 1 / 6, 50_000)
    assert result.watch["result"].by_ending == pytest.approx({"intel": 7, "loot": 1808 / 209}, abs=0.03)
    clues = [1 / 6, 1 / 3, 17 / 36, 61 / 108, 11 / 18, 203 / 324]
    assert [result.tally["result"][clue] for clue in range(1, 7)] == pytest.approx(clues, abs=0.015)


@pytest.mark.parametrize("reader", ["best", "random"])
def test_each_rolled_hero_gets_its_own_odds_over_several_batches(reader, monkeypatch):
    monkeypatch.setattr(engine, "_BATCH_PLAYS", 5000)
    book = gamebook.parse(
        "rules fighting-fantasy\ncounter skill = 1d3 + 6\ncounter stamina = 2d2 + 3\ncounter luck = 9\n"
        'section 1\nfight "Orc" skill 8 stamina 5\nwin'
    )
    result, claimed = gamebook.simulate(book, plays=12_000, reader=reader), gamebook.odds(book, reader=reader)
    assert len(claimed.heroes) == 9
    for seen, hero in zip(result.heroes, claimed.heroes, strict=True):
        assert seen.stats == hero.stats
        assert is_likely(seen.chance, hero.chance, 12_000)
        assert is_likely(seen.win, hero.win, round(seen.chance * 12_000))


def random_expression(rng, depth):
    if not depth:
        return rng.choice([e.Count("a"), e.Count("b"), e.Flag("key"), e.Number(rng.choice([3, 2**40, Fraction(2, 7)]))])
    op = rng.choice(list(e.OPERATIONS))
    args = [random_expression(rng, depth - 1) for _ in range(3)]
    if op == "inv":
        return e.Op(op, (args[0] * args[0] + 1,))
    count = 1 if op in ("neg", "floor", "ceil", "not") else 2 if op in e.COMPARISONS - {"in"} else 3
    return e.Op(op, tuple(arg > 0 if op in e.LOGIC else arg for arg in args[:count]))


@pytest.mark.parametrize("numbers", [[-3, 0, 1, 5], [1 - 2**31, 2**31 - 1, 7], [2**62, -(10**30), Fraction(-7, 2)]])
def test_arithmetic_is_the_machines(numbers):
    program = lower(gamebook.parse("counter a = 0\ncounter b = 0\ngain key\nsection 1 win"))
    formulas, rng, who = Formulas(program), random.Random(1), np.arange(12)
    sheets = Sheets(formulas, len(who))
    for name in "ab":
        sheets.write(program.slots[name], who, np.array([rng.choice(numbers) for _ in who]))
    sheets.mark(who[::2], program.flags["key"], 0)
    distinct, which = sheets.distinct(who, formulas.everything)
    for _ in range(300):
        expr = random_expression(rng, rng.randint(1, 3))
        found = np.broadcast_to(sheets.number(expr, who), len(who)).tolist()
        assert found == [formulas.compile(expr)(*distinct[sheet]) for sheet in which], expr


@pytest.mark.parametrize("reader", ["best", "random"])
def test_fractions_huge_numbers_and_many_flags_stay_exact(reader):
    flags = [f"f{n}" for n in range(100)]
    book = gamebook.parse(
        f"counter n = 0\ncounter big = 1\ncounter third = 0\ngain {', '.join(flags)}\nlose f70\n"
        "section 1\nn += 1; big *= 1000; third += 1/3\n-> 1 if n < 30\n-> 2 otherwise\n"
        "section 2\n-> 3 if f99 and f64 and not f70 and third = 10 and big + 1 > big\n-> 4 otherwise\n"
        "section 3 win\nsection 4 death"
    )
    result = gamebook.simulate(book, plays=5, reader=reader, watch="big", tally="third")
    assert result.win == 1
    assert result.watch["big"].distribution == {1000**30: 1}
    assert list(result.tally["third"]) == [Fraction(n, 3) for n in range(1, 31)]


def test_a_counter_with_no_bound():
    book = gamebook.parse(
        "counter gold = 0\nsection 1\ngold += 1\n-> 1, 2\nsection 2\nif gold / 2 = floor(gold / 2): win\nend"
    )
    result = gamebook.simulate(book, plays=PLAYS, reader="random", watch="gold")
    assert is_likely(result.win, 1 / 3)
    assert result.watch["gold"].mean == pytest.approx(2, abs=0.1)


def test_an_open_world(benchmark_book):
    result = gamebook.simulate(benchmark_book("open-world-400"), plays=200, reader="random", max_length=100)
    assert result.outcomes["endless"] == 1
    assert sum(result.visits.values()) == pytest.approx(100)


@pytest.mark.parametrize(
    "text",
    [
        "section 1 -> 2, 3\nsection 2 -> 2\nsection 3 win",
        'rules fighting-fantasy\nsection 1 -> 2, 3\nsection 2\nfight "Mist" skill 40 stamina 2 damage 0\nwin\n'
        "section 3 win",
    ],
)
def test_a_play_that_never_stops_is_cut_and_said_to_be(text):
    result = gamebook.simulate(gamebook.parse(text), plays=PLAYS, reader="random", max_length=50)
    assert is_likely(result.outcomes["endless"], 1 / 2)
    assert math.isclose(sum(result.outcomes.values()), 1)
    assert (result.interval[1], result.length.max) == (1, None)
    assert any("after 50 sections" in caveat.why for caveat in result.caveats)


@pytest.mark.parametrize(("wins", "plays"), [(0, 10), (10, 10), (1, 1), (81, 263), (3, 100_000)])
def test_the_interval_is_wilsons(wins, plays):
    assert wilson(wins, plays) == pytest.approx(tuple(binomtest(wins, plays).proportion_ci(method="wilson")))


def test_the_seed_decides_the_bytes(run):
    first, again, other = (
        run("simulate", "deathtrap-dungeon", "--reader", "random", "--plays", 300, "--seed", seed, "--json")
        for seed in (1, 1, 2)
    )
    assert first.stdout == again.stdout
    assert first.json["endings"] != other.json["endings"]
    assert {"win", "outcomes", "visits", "length", "heroes", "plays", "seed", "interval"} < first.json.keys()


def test_the_page_leads_with_the_answer(run):
    assert "8 of 8 plays" in run("simulate", "-", "--plays", 8, book="section 1 win").stdout.splitlines()[0]


@pytest.mark.parametrize(
    ("options", "book", "complaint"),
    [
        (["--plays", 0], "section 1 win", "--plays cannot be 0"),
        (["--seed", -1], "section 1 win", "--seed cannot be -1"),
        (["--watch", "gold"], "section 1 win", "no counter named gold"),
        (["--chart", "a.gif"], "section 1 win", ".png, .svg, .pdf"),
        ([], "counter x = 1d2 - 1\nsection 1\nx = 1 / x\nwin", ":3: a play can get here, and then this divides"),
        (["--watch", "x"], "counter x = 2\nsection 1\nx *= x\n-> 1", ":3: this number grows past"),
    ],
)
def test_bad_input(run, options, book, complaint):
    result = run("simulate", "-", "--reader", "random", *options, book=book)
    assert (result.exit_code, complaint in result.stderr) == (2, True), result.stderr


def test_the_seals_book_answers_at_least(run):
    book = gamebook.load("three-seals")
    claimed = gamebook.odds(book).win
    assert claimed == pytest.approx(naive.best_chance(naive.spell_out(book, 200_000)), rel=1e-9)
    assert is_likely(gamebook.simulate(book, plays=PLAYS).win, claimed)
    assert [run("odds", "three-seals", "--at-least", p).exit_code for p in (0.6, 0.7)] == [0, 1]
