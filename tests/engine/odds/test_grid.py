"""The grid solver: the big books' figures, and its own corners against the explicit solver."""

import random

import pytest

import gamebook
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import Machine
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.grid.binding import Binder
from gamebook.engine.odds.grid.blocks import Segments
from gamebook.engine.odds.grid.layout import Layout, OutgrownError, UnsuitedError
from gamebook.engine.odds.grid.nodes import NodeGraph
from gamebook.engine.odds.grid.schedule import schedule
from gamebook.engine.odds.grid.solver import GridSolver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Begin
from tests.naive import FLAVOURS, sample

MEMORY = 2**30
HERO = "rules fighting-fantasy\ncounter skill = 8\ncounter stamina = 7\ncounter luck = 4\n"
MEALS = 'counter meals = 2\naction "Eat" if meals > 0: meals -= 1; stamina += 4\n'
POTION = 'gain potion\naction "Drink" if potion: lose potion; initial luck += 1; luck = initial luck\n'
RAT = 'fight "Rat" skill 8 stamina 5'


def close(value):
    return pytest.approx(value, rel=1e-9, abs=0)


def stats(*values):
    return dict(zip(("skill", "stamina", "luck"), values, strict=True))


def winnable(prospects):
    return {section: chance for section, chance in prospects.items() if chance}


def both(book, reader):
    flow = Dataflow(lower(book))
    return GridSolver(Layout(flow), reader, MEMORY), ExplicitSolver(flow, reader, MEMORY), heroes(Machine(flow))


@pytest.mark.parametrize(("name", "win"), [("dungeon-80", 0.9736470080825745), ("dungeon-400", 0.31662738719886474)])
def test_the_benchmark_books(benchmark_book, name, win):
    assert gamebook.odds(benchmark_book(name), set=stats(10, 20, 10)).win == close(win)


@pytest.mark.parametrize(
    ("hero", "win"),
    [
        ((12, 24, 12), close(0.978653901755)),
        ((10, 20, 10), close(0.0369770435801)),
        ((7, 14, 7), pytest.approx(2.2197e-18, rel=1e-4, abs=0)),
    ],
)
def test_deathtrap_dungeon(dungeon, hero, win):
    assert gamebook.odds(dungeon, set=stats(*hero)).win == win


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_the_grid_itself_solves_random_books(flavour):
    declined = 0
    for seed in range(12):
        for reader in ("best", "random"):
            grid, explicit, rolled = both(sample(f"grid {seed}", flavour, limit=2000).book, reader)
            try:
                assert grid.wins(rolled) == close(explicit.wins(rolled)), (seed, reader)
            except UnsuitedError:
                declined += 1
    assert declined <= 2


@pytest.mark.parametrize("reader", ["best", "random"])
@pytest.mark.parametrize(
    "story",
    [
        f"section 1\n{RAT} attacks 2 until foe_roll >= 11\n-> 3 if foe_roll in 3..4\n-> 2 otherwise",
        f'section 1\n{RAT} and "Bat" skill 7 stamina 3 damage 1 escape 3 after 2\n-> 2',
        f"section 1\n{RAT} damage 0 until wounds >= 2\n-> 2 if slain\n-> 3 otherwise",
        f"section 1\nstamina -= 1d3\ntest skill\n-> 4 if passed\n-> 1\nsection 4\n{RAT}\n-> 2",
        f"section 1 -> 4, 5\nsection 4\ntest luck\nif lucky: stamina += 2\n-> 1\nsection 5\n{RAT}\n-> 2",
        "section 1\nstamina -= 1d2; stamina -= 1d2; luck -= 1d2; stamina += 1d2; luck += 1d3\n"
        "test luck\n-> 2 if lucky\n-> 3 otherwise",
        f'section 1\nmay "Pray": initial stamina += 2; stamina += 1d3\n{RAT}\n'
        "-> 2 if stamina > initial stamina / 3\n-> 3",
        'section 1\nfight "Twin" skill skill stamina stamina\n-> 2',
        f'section 1\nmay "Pray": initial stamina += 2; stamina += 1d3\n{RAT} mock escape 3\n-> 4 if slain\n-> 3\n'
        f"section 4\n{RAT}\n-> 2",
    ],
)
def test_fights_and_loops_with_meals_and_a_potion(story, reader):
    grid, explicit, [hero] = both(
        gamebook.parse(f"{HERO}{MEALS}{POTION}{story}\nsection 2 win\nsection 3 death"), reader
    )
    solution, expected = grid.solve(hero), explicit.solve(hero)
    assert solution.win == close(expected.win)
    if reader == "best":
        assert winnable(solution.section_values()) == close(winnable(expected.section_values()))


@pytest.mark.parametrize("reader", ["best", "random"])
@pytest.mark.parametrize(
    "story",
    [
        "{giak} mock\nif not slain: endurance -= 3",
        "initial endurance += 2; endurance += 1d3\n{giak} mock",
        "kept = endurance\n{giak}\nkept -= endurance\nif kept > 3: death",
        '{giak} until rounds = 1\nkept = health(foe)\nfight "Giak" combat_skill 12 endurance kept',
        'endurance -= 1d3\nfight "Twin" combat_skill 9 endurance endurance',
    ],
)
def test_a_rare_copy_of_an_axis_leaves_it_an_axis(story, reader):
    giak = 'fight "Giak" combat_skill 12 endurance 9'
    book = gamebook.parse(
        "rules lone-wolf\ncounter combat_skill = 11\ncounter endurance = 1d2 + 9\ncounter kept = 0\n"
        f"section 1\n{story.format(giak=giak)}\n-> 2\nsection 2\n{giak}\nwin"
    )
    layout = Layout(Dataflow(lower(book)))
    assert layout.program.slots["endurance"] in layout.axes
    grid, explicit, rolled = both(book, reader)
    assert grid.wins(rolled) == close(explicit.wins(rolled))
    assert grid.solve(rolled[0]).traffic().passes == close(explicit.solve(rolled[0]).traffic().passes)


CHANGES = [
    *["stamina -= 1d3", "stamina += 2", "stamina = 3", "luck -= 1d2", "luck += 1", "luck = 2", "meals = 0"],
    *["skill -= 1", "skill += 1", "if stamina > luck: stamina -= 1", "if luck = 1: death", "meals -= 1; luck += meals"],
    *[RAT, f"{RAT} each round: stamina += 1", f"{RAT} until wounds >= 2\nif not slain: death"],
]
THROWS = [("test luck", "lucky"), ("test skill", "passed"), ("roll 2d6", "roll <= stamina"), ("roll 1d3", "roll > 1")]
ACTIONS = ["", POTION, 'action "Rest" if luck > 0: luck -= 1; stamina += 1d3; stamina -= 1\n']


def busy_book(seed):
    """A few sections that move every counter both ways, and lead back to each other."""
    rng = random.Random(seed)
    text = f"{HERO}{MEALS.replace('= 2', f'= {rng.randint(1, 4)}')}{rng.choice(ACTIONS)}"
    for section in range(1, 4):
        (throw, holds), others = rng.choice(THROWS), ", ".join(map(str, rng.sample([1, 2, 3, 5], rng.randint(1, 2))))
        changes = "\n".join(rng.sample(CHANGES, 2))
        text += f"section {section}\n{changes}\nstamina -= 1\n{throw}\n-> {section + 1} if {holds}\n-> {others}\n"
    return gamebook.parse(f"{text}section 4 win\nsection 5 death")


@pytest.mark.parametrize("seed", range(12))
def test_counters_that_move_both_ways_in_loops(seed, monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.rows._FEW_INSTRUCTIONS", 1)  # so that they outgrow their room
    grid, explicit, [hero] = both(busy_book(seed), "best")
    solution, expected = grid.solve(hero), explicit.solve(hero)
    assert solution.win == close(expected.win)
    assert winnable(solution.section_values()) == close(winnable(expected.section_values()))


def test_instructions_count_against_the_memory(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.rows._FEW_INSTRUCTIONS", 1)
    flow = Dataflow(lower(gamebook.parse(f"{HERO}section 1\n{RAT}\n-> 2\nsection 2 win")))
    layout, rolled = Layout(flow), heroes(Machine(flow))
    nodes = NodeGraph(Segments(layout, "best"), MEMORY)
    assert GridSolver(layout, "best", MEMORY, nodes).wins(rolled)[0] > 0
    with pytest.raises(OutgrownError):
        GridSolver(layout, "best", nodes.size * 8 // 7 + 40_000, nodes).wins(rolled)  # room for 100 rows


def test_endless_rounds_do_not_make_a_play_endlessly_long():
    book = gamebook.parse(f"{HERO}section 1\n{RAT} each round: luck -= 1\n-> 2\nsection 2 win")
    grid, _, [hero] = both(book, "random")
    noted = [index for index, step in enumerate(lower(book).steps) if isinstance(step, Begin)]
    assert grid.solve(hero).traffic(noted).longest == 2


def test_a_state_off_the_grid_gets_a_grid_of_its_own():
    book = gamebook.parse(f"{HERO}{MEALS}section 1\n{RAT}\n-> 2\nsection 2\n{RAT}\n-> 3\nsection 3 win")
    grid, explicit, [hero] = both(book, "best")
    program, [(_, flags, counters)] = lower(book), hero.starts
    place = program.entries["1"], flags, tuple(5 if i == program.slots["meals"] else c for i, c in enumerate(counters))
    assert grid.solve(hero).value(place) == close(explicit.solve(hero).value(place))


def test_heroes_solved_together_have_the_odds_that_they_have_alone(benchmark_book):
    book = benchmark_book("dungeon-80")
    together = gamebook.odds(book, set={"stamina": 14, "luck": 7}).heroes
    assert [hero.win for hero in together] == [gamebook.odds(book, set=hero.stats).win for hero in together]


def test_the_side_states_of_many_heroes_do_not_pile_up(monkeypatch):
    monkeypatch.setattr("gamebook.engine.odds.grid.binding.MOST_COLUMNS", 8)
    monkeypatch.setattr("gamebook.engine.odds.grid.solver.MOST_COLUMNS", 8)
    text = (
        f"rules fighting-fantasy\ncounter skill = 8\ncounter stamina = 4\n{POTION}section 1\n{RAT}\n-> 2\nsection 2 win"
    )
    grid, explicit, rolled = both(gamebook.parse(text), "best")
    assert grid.wins(rolled) == close(explicit.wins(rolled))


def test_a_fault_in_a_big_book_is_still_reported():
    book = gamebook.parse(f"{HERO}{MEALS}section 1\nroll 1d2 - 1\nstamina -= 2 / roll\n-> 2\nsection 2 win")
    grid, _, rolled = both(book, "best")
    with pytest.raises(UnsuitedError):
        grid.wins(rolled)


def test_too_little_memory_is_a_limit_and_names_the_cause(dungeon):
    with pytest.raises(gamebook.LimitError, match="--max-memory"):
        gamebook.odds(dungeon, set=stats(10, 20, 10), max_memory="20M", reader="random")


def test_blocks_and_plans_count_against_the_memory():
    compiled = CompiledBook(gamebook.parse(f"rules fighting-fantasy\nsection 1\n{RAT}\n-> 2\nsection 2 win"))
    (step, flags, counters), layout = next(iter(compiled.heroes[0].starts)), Layout(compiled.flow)
    nodes, binder, done = NodeGraph(Segments(layout, "best"), 2**30), Binder(layout), {}
    node = nodes.at(step, flags)
    assert 0 < nodes.segments.size < nodes.size
    nodes.memory, column = nodes.size, binder.column(binder.project((flags, counters), nodes.all[node].live))
    with pytest.raises(OutgrownError):
        schedule(nodes, binder, {node: 1 << column}, done)
    assert not done
