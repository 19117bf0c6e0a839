"""The solver on decision diagrams, against the naive one."""

import itertools
import random
from dataclasses import replace

import pytest

import gamebook
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import Machine
from gamebook.engine.odds import solvers
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.grid.layout import OutgrownError, UnsuitedError
from gamebook.engine.odds.symbolic import diagrams, solver
from gamebook.engine.odds.symbolic.solver import SymbolicValues
from gamebook.model.book import Counter
from gamebook.model.expressions import FALSE
from gamebook.rules.steps import Enter
from gamebook.support.graphs import distances
from tests.naive import FLAVOURS, sample
from tests.naive.questions import best_chance
from tests.naive.rules import spell_out

HERO = "format 2\nrules lone-wolf\ncounter combat_skill = 12\ncounter endurance = 7\n"
WOLF = 'fight "Wolf" combat_skill 14 endurance 9'

PICKS = (
    f"{HERO}counter luck = 0\ngroup pack max 1: sword, herb\nbonus 2 if sword\nbonus 1 if deft\n"
    'may "Train": roll 1d3; luck = roll; roll 1d3; if roll > luck: gain deft\nmay "Pack": gain sword; gain herb\n'
    f"section 1\nif not herb: endurance -= 1\n{WOLF}\n-> 2\nsection 2 win"
)


def close(value):
    return pytest.approx(float(value), rel=1e-9, abs=0)


def win(book, axis=None, memory=2**30):
    compiled = CompiledBook(book)
    axis = compiled.program.slots["endurance"] if axis is None else axis
    shares = [(state, hero.chance * share) for hero in compiled.heroes for state, share in hero.starts.items()]
    values = SymbolicValues(compiled.flow, dict(shares), axis, memory)
    assert values.is_proved
    return sum(float(share) * values.value(state) for state, share in shares)


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_random_books_with_any_counter_as_the_axis(flavour, monkeypatch):
    monkeypatch.setattr(diagrams, "_FIRST_SIZE", 8)  # so that it grows, and frees, all the time
    monkeypatch.setattr(diagrams, "_LEAST_GARBAGE", 0)
    declined = 0
    for seed in range(8):
        _, book, game = sample(f"symbolic {seed}", flavour, limit=1500)
        book = book if book.counters else replace(book, counters=(Counter("idle", FALSE),))
        axis = random.Random(seed).randrange(len(book.counters) or 1)
        try:
            assert win(book, axis) == close(best_chance(game)), seed
        except UnsuitedError:
            declined += 1
    assert declined <= 3


@pytest.mark.parametrize(
    "story",
    [
        # What is best left behind is not what was found first, and one thing is a curse.
        "group pack max 2: sword, herb, skull, rope\nbonus 4 if sword\nbonus -3 if skull\n"
        'action "Chew" if herb: lose herb; endurance += 4\n'
        "section 1\ngain skull, rope\ngain herb\ngain sword\nendurance -= 3\n-> 2\n"
        f"section 2\n{WOLF}\n-> 9 if rope\nsection 9 win",
        f"section 1\n{WOLF} escape 2 after 1\n-> 9\nsection 2\nendurance += 2\n-> 1\nsection 9 win",
        f"section 1\n{WOLF}\n-> 9 if rounds <= 2\n-> 2 otherwise\nsection 2\n{WOLF}\n-> 9\nsection 9 win",
        f"section 1\n{WOLF} until roll(hero) = 1\n-> 9 if slain and roll(hero) != 1\nsection 9 win",
        f"section 1\n{WOLF} each round: {{ if roll(hero) = 0: endurance += 3 }}\n-> 9 if roll(hero) > 4\nsection 9 win",
        "counter gold = 2 max 9\n"
        'action "Bet" if gold in 1..8: roll 1d3; if roll = 1: { gold += 2 } else: { gold -= 1 }\n'
        "section 1\n-> 9 if gold >= 7\nsection 9 win",
    ],
)
def test_corners(story):
    book = gamebook.parse(HERO + story)
    assert 0 < win(book) == close(best_chance(spell_out(book)))


def packing(seed):
    """Finds that overfill a pack, some bulky or cursed; knacks that may exclude each other; a changing skill."""
    rng = random.Random(seed)
    finds = ["gain sword", "gain skull, rope", "herbs += 2", "herbs += 1; gain rope", "gain sword, skull"]
    tests = [
        "if skull: endurance -= 3",
        "if herbs = 2: endurance -= 2",
        "if not rope: endurance -= 2",
        "lose 1 of pack",
    ]
    knacks = ["if roll = 1: { gain deft } else: { gain sly }", "if roll <= 2: { gain deft }; if roll >= 2: gain sly"]
    return gamebook.parse(
        f"{HERO}counter herbs = 0 max 3\n"
        f"group pack max {rng.randint(2, 3)}: {rng.randint(1, 2)} * sword, skull, rope, herbs\n"
        f"bonus 2 if sword\nbonus {rng.choice([-2, 0, 2])} if skull\nbonus 2 if deft\nbonus 1 if sly\n"
        f'action "Chew" if herbs > 0: herbs -= 1; endurance += 2\n'
        f'may "Train": roll 1d3; {knacks[seed % 2]}\n'
        f"section 1\n{rng.choice(finds)}\nendurance -= 3\n-> 2, 3\n"
        f"section 2\nroll 1d2\nif roll = 1: combat_skill -= 2\n{rng.choice(finds)}\n-> 3\n"
        f"section 3\n{rng.choice(finds)}\n{rng.choice(tests)}\n"
        f'fight "Rat" combat_skill 15 endurance 4 {rng.choice(["", "escape 4"])}\n-> 4\n'
        "section 4\nroll 1d4\nif combat_skill = 12: endurance -= roll\n-> 9\nsection 9 win"
    )


@pytest.mark.parametrize("seed", range(12))
def test_dropping_things_and_flags_that_exclude_each_other(seed, monkeypatch):
    if seed % 4 > 1:  # as in a big book
        monkeypatch.setattr("gamebook.engine.odds.symbolic.reachable._BIG", 0)
        monkeypatch.setattr("gamebook.engine.odds.symbolic.ordering._MANY_SUMS", 1)
    book = packing(seed)
    assert win(book) == close(best_chance(spell_out(book)))


def test_the_number_of_a_round():
    story = 'section 1\nfight "Rat" combat_skill 1 endurance 99 until rounds = 1\n-> 2 if roll(hero) < 3\nsection 2 win'
    assert gamebook.odds(gamebook.parse(HERO + story)).win == close(0.3)


def stowing(seed):
    """Two packs that fill at once, in which any of the things may hurt."""
    rng = random.Random(seed)
    things = ["axe", "bow", "cup", "drum", "eggs"]
    sizes = [f"{rng.randint(1, 3)} * {thing}" for thing in things]
    score = " + ".join(f"{rng.randint(-2, 3)} * {thing}" for thing in things)
    return gamebook.parse(
        f"{HERO}counter eggs = 0 max 3\ngroup belt max 3: {', '.join(sizes[:2])}\n"
        f"group sack max {rng.randint(2, 5)}: {', '.join(sizes[2:])}\n"
        "section 1\nroll 1d4\neggs = roll - 1\ngain axe, bow, cup, drum\n-> 2\n"
        f"section 2\nroll 1d20\n-> 3 if roll <= 9 + {score} - 4 * (cup and eggs = 1)\nsection 3 win"
    )


@pytest.mark.parametrize("seed", range(30))
def test_things_that_hurt_are_dropped_only_from_a_full_pack(seed):
    book = stowing(seed)
    assert win(book) == close(best_chance(spell_out(book)))


def errands(seed):
    """Potions that one purse buys, drunk between harms and tests that may or may not tell when; dice read together."""
    rng = random.Random(seed)
    actions = [
        'action "Sip" if flasks > 0: flasks -= 1; endurance += 2',
        'action "Rub" if salve: lose salve; endurance += 3',
        rng.choice(
            ["", 'action "Pawn" if salve: lose salve; gold += 1', 'action "Use" if salve: lose salve; gain ash']
        ),
    ]
    events = [
        "endurance -= 2",
        "endurance += 1",
        "if endurance >= 6: endurance -= 4",
        "if flasks = 1: endurance -= 3",
        "lose salve",
        "if ash: endurance += 2",
        "flasks += 1",
        'may "Buy a flask" if gold >= 2: gold -= 2; flasks += 1\nmay "Buy salve" if gold >= 1: gold -= 1; gain salve',
        "roll 1d3\nbefore = roll\nroll 1d3\nif roll > before: endurance -= roll",
        'before = endurance\nfight "Rat" combat_skill 15 endurance 3\nif endurance < before: endurance += 1',
        'may "Gulp" if flasks > 0: flasks -= 1; endurance += 3\n' * rng.randint(2, 3),
        "",
    ]
    story = [f"section {n}\n{event}\n-> {n + 1}, {min(n + 2, 6)}" for n, event in enumerate(rng.sample(events, 4), 2)]
    head = f"{HERO}counter flasks = {rng.randint(0, 2)} max 3\ncounter gold = 3 max 4\ncounter before = 0"
    first = f"section 1\nendurance -= 3\n{events[7]}\n-> 2"
    last = "section 6\nroll 1d9\nendurance -= roll\n-> 7 if flasks + gold < 4 or ash\nsection 7 win"
    return gamebook.parse("\n".join([head, *actions, first, *story, last]))


@pytest.mark.parametrize("seed", range(16))
def test_potions_purses_and_dice_that_are_read_together(seed):
    book = errands(seed)
    assert 0 < win(book) == close(best_chance(spell_out(book)))


def diving(seed):
    """A throw that a fight reads, or that is read with the endurance. What lies between may or may not let it wait."""
    rng = random.Random(seed)
    between = ["", "", "endurance -= 1", "lose deft", "if air = 2: endurance -= 2", "air += deft", "roll 1d2"]
    between += ['may "Drink" if tonic: lose tonic; combat_skill += 3', "if tonic: air = 1", "gain deft"]
    throws = ["roll 1d3 + deft", "roll 1d3 + deft", "roll 1d2 + air", "roll 1d3 + (endurance > 5)"]
    return gamebook.parse(
        f"{HERO}counter air = 1 max 5\nbonus 1 if deft\nsection 1\nroll 1d3\nendurance -= roll\n"
        f"if roll = 1: gain deft\nif roll = {rng.choice([2, 4])}: gain tonic\n-> 2\n"
        f"section 2\n{rng.choice(throws)}\nair = roll\n{rng.choice(between)}\n"
        f"{WOLF} {rng.choice(['', 'escape 3'])} each round: endurance -= (air <= 0); air -= 1\n"
        f"-> 9 {rng.choice(['', 'if air > -2', 'if deft or endurance > 1', 'if roll < 3'])}\n"
        "section 3\nroll 1d9 + (endurance > 3)\n-> 9 if roll > 7\nsection 9 win"
    )


@pytest.mark.parametrize("seed", range(24))
def test_a_throw_that_a_fight_reads(seed):
    book = diving(seed)
    assert 0 < win(book) == close(best_chance(spell_out(book)))


def test_a_throw_that_a_fight_reads_has_a_bonus_on_a_later_lap():
    book = gamebook.parse(
        f"{HERO}counter air = 0 max 5\nsection 1\nroll 1d2 + 3 * deft\nair = roll\n"
        f"{WOLF} each round: endurance -= (air <= 0); air -= 1\n-> 2\n"
        "section 2\nendurance += 7\n-> 9 if visited(3)\n-> 3 otherwise\nsection 3\ngain deft\n-> 1\nsection 9 win"
    )
    assert 0 < win(book) == close(best_chance(spell_out(book)))


def test_the_chance_from_every_state_of_the_set_up():
    compiled = CompiledBook(gamebook.parse(PICKS))
    [hero] = compiled.heroes
    values = SymbolicValues(compiled.flow, hero.starts, compiled.program.slots["endurance"], 2**30)
    plain, machine = ExplicitSolver(compiled.flow, "best", 2**30).solve(hero), Machine(compiled.flow)

    def onward(state):
        is_in_the_story = isinstance(compiled.flow.program.steps[state[0]], Enter)
        return [] if is_in_the_story else [machine.canonical(*move[1:]) for move in machine.moves(*state)]

    states = distances(hero.starts, onward)
    assert len({plain.value(state) for state in states}) > 3
    assert all(values.value(state) == close(plain.value(state)) for state in states)


def test_a_fight_with_more_cases_after_it_than_ways_to_end():
    story = f"section 1\n{WOLF}\nroll 1d20\n-> 9 if roll <= gold + endurance - 7\nsection 9 win"
    book = gamebook.parse(f"{HERO}counter gold = 1d20\n{story}")
    assert 0 < win(book) == close(best_chance(spell_out(book)))


def hoard(things):
    """Each thing may be taken, half can be carried, and the last door opens to thing 0 with thing 1."""
    names = [f"thing{number}" for number in range(things)]
    offers = "\n".join(f'may "Take {name}": gain {name}' for name in names)
    story = f"section 1\n{offers}\n-> 2\nsection 2\n{WOLF}\n-> 3 if thing0 and thing1\nsection 3 win"
    return gamebook.parse(f"{HERO}group pack max {things // 2}: {', '.join(names)}\nbonus 2 if thing2\n{story}")


def test_things_that_make_no_difference_cost_nothing():
    assert gamebook.odds(hoard(24)).win == close(best_chance(spell_out(hoard(6))))


def test_diagrams_that_outgrow_the_memory_give_way_to_bounds(monkeypatch):
    solves = []

    def outgrow(*arguments):
        solves.append(arguments)
        raise OutgrownError

    monkeypatch.setattr(solver, "SymbolicValues", outgrow)
    monkeypatch.setattr(solvers, "_FEW_INVENTORIES", 0)
    answer, truth = gamebook.odds(hoard(8), detail=True), float(best_chance(spell_out(hoard(6))))
    assert 0 < answer.bounds[0] <= truth * (1 + 1e-9) and truth <= answer.bounds[1] * (1 + 1e-9)
    assert len(solves) == 1 and answer.outcomes is None and "outcomes" in [caveat.key for caveat in answer.caveats]


def test_garbage_is_freed_when_a_backup_finds_no_room(monkeypatch):
    monkeypatch.setattr(diagrams, "_FIRST_SIZE", 8)
    book = errands(3)
    assert win(book, memory=40_000) == close(best_chance(spell_out(book)))


def test_the_forward_pass_tries_again_too(monkeypatch):
    after, calls = solver.Reachable._after, itertools.count()

    def every_other_time(*arguments):
        if next(calls) % 2 == 0:
            raise OutgrownError
        return after(*arguments)

    monkeypatch.setattr(solver.Reachable, "_after", every_other_time)
    book = errands(3)
    assert win(book) == close(best_chance(spell_out(book)))


def test_fights_count_towards_the_memory():
    fights = "".join(f"section {n}\n{WOLF}\n-> {n + 1}\n" for n in range(1, 30))
    assert win(gamebook.parse(f"{HERO}section 1\n{WOLF}\nwin"), memory=2**17)
    with pytest.raises(OutgrownError):
        win(gamebook.parse(f"{HERO}{fights}section 30 win"), memory=2**17)


def test_it_declines_what_it_cannot_do_exactly():
    for story in ("counter n = 1\nsection 1\nn += 1\n-> 1\n-> 2 if n = 0", "counter n = 1/2\nsection 1\n-> 2 if n > 0"):
        with pytest.raises(UnsuitedError):
            win(gamebook.parse(f"{story}\nsection 2 win"), 0)


def test_it_keeps_within_its_memory(monkeypatch):
    monkeypatch.setattr(diagrams, "_FIRST_SIZE", 8)
    with pytest.raises(OutgrownError):
        win(hoard(12), memory=2000)
