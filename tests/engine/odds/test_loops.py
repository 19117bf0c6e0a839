"""Loops that settle slowly, or that have a very rare way out."""

import random

import numpy as np
import pytest
from scipy.sparse import csr_array

import gamebook
from gamebook.engine.machine import Machine
from gamebook.engine.markov.decisions import Process, UnprovedError, best_values
from gamebook.engine.odds.grid import equations
from gamebook.engine.odds.grid.layout import Layout, UnsuitedError
from gamebook.engine.odds.grid.solver import GridSolver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.rare_exits import with_rare_exits
from gamebook.engine.odds.solvers import is_proved, solver_for
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.lowering import lower
from tests.naive import FLAVOURS, odds, sample, spell_out

HERO = "rules fighting-fantasy\ncounter skill = 9\ncounter stamina = 6\ncounter luck = 3\n"
MEALS = 'counter meals = 2\naction "Eat" if meals > 0: meals -= 1; stamina += 4\n'
TOSS = "section 8\nroll 1d2\n-> 9 if roll = 1\n-> 10 otherwise\nsection 9 win\nsection 10 death\n"
# Each can be tried for ever, and so is sure to win. The toss beside it gives a half at once.
SIXES = (
    "counter run = 0 max 22\nsection 1\n-> 8, 2\n{}\nsection 2\nroll 1d6\n"
    "if roll = 6: run += 1\nif roll < 6: run = 0\n{}\n-> 1\n" + TOSS
)
RARE = {
    "a streak": SIXES.format("", "if run = 22: win"),
    "a streak that may be cashed": SIXES.format("-> 9 if run = 22", ""),
    "one throw": "section 1 -> 8, 2\nsection 2\nroll 22d6\n-> 9 if roll = 132\n-> 1 otherwise\n" + TOSS,
    "a chain of throws": "section 1 -> 8, 20\n"
    + "".join(f"section {n}\nroll 1d100\n-> {n + 1} if roll = 1\n-> 1 otherwise\n" for n in range(20, 29))
    + "section 29 win\n"
    + TOSS,
}
CASINO = """rules fighting-fantasy
counter gold = 50 max 200
counter provisions = 4
action "Eat" if provisions > 0: provisions -= 1; stamina += 4
section 1
  fight "Thug" skill 8 stamina 8
  -> 2
section 2
  -> 3 "Gamble" if gold > 0
  -> 4 "Buy ship" if gold >= 200
  -> 6 "Give up"
section 3
  roll 1d6
  if roll <= 3: gold += 1
  if roll > 3: gold -= 1
  -> 2
section 4
  fight "Pirate" skill 9 stamina 10
  -> 5
section 5 win
section 6 end
"""


def flow_of(text):
    return Dataflow(lower(gamebook.parse(text)))


def mean(solver, flow):
    rolled = heroes(Machine(flow))
    return sum(float(hero.chance) * win for hero, win in zip(rolled, solver.wins(rolled), strict=True))


def test_a_long_game_of_chance():
    answer = gamebook.odds(gamebook.parse(CASINO), set={"skill": 9, "stamina": 18, "luck": 9})
    assert (round(answer.win, 8), answer.caveats) == (0.23625381, [])


def test_a_bet_is_solved_once_for_all_cells_and_a_skill_at_a_time(monkeypatch):
    sizes, solve = [], equations.best_values
    monkeypatch.setattr(equations, "best_values", lambda its: sizes.append(its.moves.shape[1]) or solve(its))
    flow = flow_of(CASINO.replace("counter gold", "counter stamina = 18\ncounter luck = 9\ncounter gold"))
    wins = GridSolver(Layout(flow), "best", 2**30).wins(heroes(Machine(flow)))
    assert round(wins[2], 8) == 0.23625381
    assert len(sizes) >= 6
    assert max(sizes) < 3_000  # of 950,000 for each skill


def gamble(seed):
    """A bet before a fight. In some, a meal or a potion cannot wait until the bet is over."""
    pick = random.Random(seed).choice
    action = pick(
        [
            *["", ""],
            'gain tonic\naction "Drink" if tonic: lose tonic; stamina = initial stamina',
            'action "Buy" if gold > 0 and meals < 2: gold -= 1; meals += 1',
            'action "Rest" if not aboard and luck > 1: luck -= 1; stamina += 1',
        ]
    )
    loss = pick([*["gold -= 1"] * 5, "gold -= 1; stamina -= 2", "gold -= 1; meals = 0", "gold -= min(stamina, 2)"])
    other = pick(["-> 6", "-> 7", "-> 5 if gold = 4 and luck > 1", "-> 8"])
    meals, boarding, storm = MEALS.replace("2", "1 max 2"), pick(["", ": gain aboard"]), pick(["", " - gold + 4"])
    return gamebook.parse(
        f"{HERO.replace('= 3', '= 2')}counter gold = 2 max 4\n{meals}{action}\n"
        f"section 1\nstamina -= 1d4\n-> 2\nsection 2\n-> 3 if gold > 0\n-> 4 if gold >= 3{boarding}\n{other}\n"
        f"section 3\nroll 1d3\nif roll = 1: gold += 1\nif roll > 1: {loss}\n-> 2\n"
        f"section 4\nstamina -= 1d6{storm}\n-> 5\nsection 5 win\nsection 6 end\n"
        "section 7\nstamina -= 2d6\n-> 5\nsection 8\nroll 1d20\n-> 5 if roll = 1\n-> 6 otherwise"
    )


@pytest.mark.parametrize("seed", range(24))
def test_bets_against_the_naive_odds(seed, monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.layout._FEW_CELLS", 0)  # so gold is no axis, as in a bigger book
    book = gamble(seed)
    flow, expected = Dataflow(lower(book)), odds.best_values(spell_out(book))[0]
    [hero] = heroes(Machine(flow))
    solution = GridSolver(Layout(flow), "best", 2**30).solve(hero)
    assert solution.win == pytest.approx(expected, rel=1e-9, abs=0)
    passes = solution.traffic().passes
    assert sum(passes.get(stop, 0) for stop in flow.program.stops("win")) == pytest.approx(expected, rel=1e-9, abs=0)


def test_an_action_that_is_barred_after_a_loop_is_not_put_off():
    flow = flow_of(
        f'{HERO}action "Rest" if not aboard and luck > 0: luck -= 1; stamina += 1\n'
        "section 1\nstamina -= 3\n-> 2\nsection 2\nroll 1d2\n-> 2 if roll = 1\n"
        "-> 3 otherwise: gain aboard\nsection 3\nstamina -= 1d6\n-> 4 if aboard\nsection 4 win"
    )
    assert mean(GridSolver(Layout(flow), "best", 2**30), flow) == pytest.approx(
        odds.best_values(spell_out(flow.program.book))[0]
    )


def test_the_readers_of_a_long_game_are_followed(monkeypatch):
    monkeypatch.setattr("gamebook.engine.markov.decisions._MOST_POLICIES", 10)
    monkeypatch.setattr("gamebook.engine.odds.solvers._FEW_STATES", 2_000)
    monkeypatch.setattr("gamebook.engine.odds.explicit.plays._LENGTH_WORK", 0)
    monkeypatch.setattr("gamebook.engine.odds.solvers._Portfolio._full", None)
    monkeypatch.setattr("gamebook.analyses.odds._SAMPLE_SECTIONS", 1_000)
    book = gamebook.parse(CASINO.replace("200", "70"))
    answer = gamebook.odds(book, watch="gold", set={"skill": 12, "stamina": 4, "luck": 2})
    assert answer.outcomes["win"] == pytest.approx(answer.win, rel=1e-9)
    assert answer.visits["3"] == pytest.approx(50 * 20 * (answer.visits["4"] + answer.visits["6"]), rel=1e-9)
    assert answer.length.distribution == {}
    assert "plays are too long" in answer.caveats[0].why


@pytest.mark.parametrize("things", ["", "group pack max 2: a, b, c, d, e, f, g, h\n"], ids=["grid", "diagrams"])
@pytest.mark.parametrize("name", RARE)
def test_a_very_rare_way_out_is_not_overlooked(name, things):
    flow = flow_of(things + RARE[name])
    solver = solver_for(flow, "best", 2**30)
    solver._brief = None
    assert mean(solver, flow) == pytest.approx(1, rel=1e-9)
    assert is_proved(solver)


PACK = "group pack max 2: a, b, c, d, e, f, g, h\ncounter idle = 0\n"


@pytest.mark.parametrize("name", RARE)
def test_the_diagrams_do_not_take_a_very_rare_way_out_as_proved(name, monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.solvers._FEW_INVENTORIES", 0)
    answer = gamebook.odds(gamebook.parse(PACK + RARE[name]))
    assert "too big to solve as equations" in answer.caveats[0].why


def test_nor_one_within_a_section(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.solvers._FEW_INVENTORIES", 0)
    story = (
        "counter run = 0 max 22\nsection 1\ngoto scene throwing\nscene throwing\n"
        'may "Stop": goto 8\nroll 1d6\nif roll = 6: run += 1\nif roll < 6: run = 0\n'
        "if run = 22: goto 9\ngoto scene throwing\n"
    )
    assert "too big to solve as equations" in gamebook.odds(gamebook.parse(PACK + story + TOSS)).caveats[0].why


@pytest.mark.parametrize("again", ["goto 1", "goto scene betting"])
@pytest.mark.parametrize("wins", [2, 5])
def test_the_diagrams_prove_a_game_that_can_be_played_for_ever(wins, again, monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.solvers._FEW_INVENTORIES", 0)
    story = (
        "counter gold = 2 max 6\nsection 1\ngoto scene betting\nscene betting\n"
        f'may "Bet" if gold > 0: roll 1d6; if roll <= {wins}: {{ gold += 1 }} else: {{ gold -= 1 }}; {again}\n'
        "-> 8 if gold >= 5\n"
    )
    answer, ratio = gamebook.odds(gamebook.parse(PACK + story + TOSS)), (6 - wins) / wins
    assert with_rare_exits(flow_of(PACK + story + TOSS))
    assert (answer.win, answer.caveats) == (pytest.approx((1 - ratio**2) / (1 - ratio**5) / 2, rel=1e-9), [])


def test_a_loop_that_is_too_big_to_prove_has_a_caveat(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.loops._PROVED_STATES", 0)
    monkeypatch.setattr("gamebook.engine.odds.solvers._FEW_STATES", 0)
    [caveat] = gamebook.odds(gamebook.parse(RARE["one throw"])).caveats
    assert "too big to solve as equations" in caveat.why


@pytest.mark.parametrize(
    "story",
    [
        'fight "A" skill 8 stamina 8 and "B" skill 7 stamina 6 and "C" skill 7 stamina 6',
        'fight "A" skill 8 stamina 8 until wounds >= 2',
        "stamina -= 1d6 + 1\ntest luck\ntest skill\n-> 1 if lucky and passed",
    ],
)
def test_loops_that_cost_something_need_no_equations(story):
    assert not with_rare_exits(flow_of(f"{HERO}{MEALS}section 1\n{story}\n-> 2\nsection 2 win"))


def test_deathtrap_dungeon_needs_none(dungeon):
    assert not with_rare_exits(Dataflow(lower(dungeon)))


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_equations_against_the_naive_odds(flavour, monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.layout.with_rare_exits", lambda flow: frozenset(flow.order))
    declined = 0
    for seed in range(8):
        drawn = sample(f"loops {seed}", flavour, limit=1500)
        flow = Dataflow(lower(drawn.book))
        try:
            win = mean(GridSolver(Layout(flow), "best", 2**30), flow)
        except UnsuitedError:
            declined += 1
        else:
            assert win == pytest.approx(odds.best_values(drawn.game)[0], rel=1e-9, abs=0), seed
    assert declined <= 1


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_the_policy_of_the_equations_wins_as_often_as_the_naive_one(flavour, monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.layout.with_rare_exits", lambda flow: frozenset(flow.order))
    for seed in range(4):
        drawn = sample(f"loops {seed}", flavour, limit=1500)
        flow = Dataflow(lower(drawn.book))
        solver, wins = solver_for(flow, "best", 2**30), flow.program.stops("win")
        solver._brief = None
        passes = [(hero.chance, solver.solve(hero).traffic().passes) for hero in heroes(Machine(flow))]
        won = sum(float(share) * own.get(stop, 0) for share, own in passes for stop in wins)
        assert won == pytest.approx(odds.best_values(drawn.game)[0], rel=1e-9, abs=0), seed


def process(options):
    """From each option's owner, its chance of each state, and its reward."""
    owners, moves, rewards = map(np.array, zip(*options, strict=True))
    return Process(owners, csr_array(moves), rewards.astype(float), moves.sum(axis=1) < 1)


def test_an_end_component_gets_its_best_way_out():
    options = [(0, [0.5, 0.5, 0], 0), (0, [0, 0, 0], 0.25), (1, [1, 0, 0], 0), (1, [0, 0, 0], 0.5), (2, [0, 0, 1], 0)]
    assert best_values(process(options)).tolist() == [0.5, 0.5, 0]


def test_a_stay_too_long_for_floats_is_not_taken_as_proved():
    with pytest.raises(UnprovedError):
        best_values(process([(0, [0, 1], 0), (0, [0, 0], 0.5), (1, [1 - 1e-12, 0], 1e-12)]))


@pytest.mark.parametrize("clause", ["", " mock", " until rounds = 3"])
def test_a_fight_by_the_table_needs_no_equations(clause):
    story = f'section 1\nfight "Giak" combat_skill 12 endurance 9{clause}\nwin'
    assert not with_rare_exits(flow_of(f"rules lone-wolf\n{story}"))
