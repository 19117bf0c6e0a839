"""The explicit solver where solvers go wrong: loops, ties, faint chances and limits."""

import math
from fractions import Fraction

import pytest

import gamebook
from gamebook.engine.machine import Machine
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.limits import NoBoundError
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.statements import Change
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Assign, Decide


class Solved:
    def __init__(self, text, reader="best", memory=2**30, **options):
        self.program = lower(gamebook.parse(text))
        flow = Dataflow(self.program)
        self.solution = ExplicitSolver(flow, reader, memory, **options).solve(heroes(Machine(flow))[0])
        self.win = self.solution.win

    def visits(self):
        passes = self.solution.traffic().passes
        return {section: passes[index] for section, index in self.program.entries.items() if index in passes}


def near(value):
    return pytest.approx(float(value), rel=1e-9, abs=0)


def walk(size, up):
    """From 1, a step up on a d6 of `up` or less, else down. The top wins, and 0 kills."""
    return f"""counter x = 1 max {size} fatal
    section 1 roll 1d6
      if roll <= {up}: x += 1
      if roll > {up}: x -= 1
      if x = {size}: win
      -> 1"""


@pytest.mark.parametrize(("size", "up"), [(5, 2), (200, 2), (200, 3), (200, 4), (1500, 3)])
def test_the_gamblers_ruin(size, up):
    ratio = Fraction(6 - up, up)
    expected = Fraction(1, size) if ratio == 1 else (ratio - 1) / (ratio**size - 1)
    assert Solved(walk(size, up)).win == near(expected)
    assert Solved(walk(size, up), exact=True).win == expected


def valley(depth):
    """The dice pull five to one towards the middle. One rim wins and the other kills."""
    return f"""param mid = {depth}
    counter x = mid
    section 1 roll 1d6
      if x = 0: death
      if x = 2 * mid: win
      -> 2 if x > mid and roll = 1 or x < mid and roll > 1 or x = mid and roll > 3
      -> 3 otherwise
    section 2 x += 1
      -> 1
    section 3 x -= 1
      -> 1"""


def test_a_way_out_that_is_past_the_range_of_floats():
    solved = Solved(valley(500))
    assert solved.win == near(0.5)
    with pytest.raises(gamebook.LimitError, match="--exact"):
        solved.visits()


def test_a_big_loop_that_is_very_rarely_left():
    rough, exact = Solved(valley(100)), Solved(valley(100), exact=True)
    assert rough.win == near(0.5)
    assert rough.visits()["1"] == near(exact.visits()["1"]) and rough.visits()["1"] > 1e60
    assert rough.solution.traffic().lengths is None


@pytest.mark.parametrize("gamble_first", [True, False])
@pytest.mark.parametrize(("prize", "expected"), [("win", 1), ("death", 0.5)])
def test_a_faint_chance_counts_when_it_can_be_tried_for_ever(gamble_first, prize, expected):
    choices = "\n".join(["-> gamble", "-> run"][:: 1 if gamble_first else -1])
    solved = Solved(f"""counter sixes = 0
    section hall sixes = 0
      {choices}
    section run roll 1d6
      sixes += 1
      if roll = 6 and sixes = 30: {prize}
      -> run if roll = 6
      -> hall otherwise
    section gamble roll 1d2
      if roll = 1: win
      death""")
    assert solved.win == near(expected)
    assert ("gamble" in solved.visits()) == (prize == "death")


def test_the_first_way_is_taken_unless_it_circles():
    text = "section 1\n-> 2\n-> 4\nsection 2\n-> 1\n-> 3\nsection 3 win\nsection 4 win"
    assert Solved(text).visits() in ({"1": 1, "2": 1, "3": 1}, {"1": 1, "4": 1})
    text = "section 1\n-> 2\n-> 5\nsection 2\n-> 3\n-> 4\nsection 3 -> 2\nsection 4 win\nsection 5 win"
    assert Solved(text).visits() == {"1": 1, "2": 1, "4": 1}


def test_no_meal_is_eaten_just_to_get_out_of_a_circle():
    solved = Solved("""counter meals = 3
    action "Eat" if meals > 0: meals -= 1
    section 1
      -> 1
      -> 2
    section 2 win""")
    eating = [index for index, step in enumerate(solved.program.steps) if isinstance(step.source, Change)]
    assert eating and not set(eating) & set(solved.solution.traffic(eating).passes)
    assert solved.visits() == {"1": 1, "2": 1}


def test_a_reader_with_no_chance_ends_the_play():
    solved = Solved("section 1\n-> 1\n-> 2\n-> 3\nsection 2 -> 2\nsection 3 death")
    assert solved.visits() == {"1": 1, "3": 1}


def test_plays_that_never_stop():
    solved = Solved("section 1\n-> 1\n-> 2\n-> 3\nsection 2 -> 2\nsection 3 win", "random", exact=True)
    traffic = solved.solution.traffic()
    assert solved.visits() == {"1": Fraction(3, 2), "2": math.inf, "3": Fraction(1, 2)}
    assert (traffic.endless, traffic.longest) == (Fraction(1, 2), None)
    assert traffic.lengths == {n: Fraction(1, 3 ** (n - 1)) for n in range(2, len(traffic.lengths) + 2)}
    assert 0 < Fraction(1, 2) - sum(traffic.lengths.values()) < 1e-12


def test_a_state_that_no_play_reaches_can_be_asked_about():
    solved = Solved("counter gold = 0\nsection 1\n-> 2\n-> 3 if gold > 5\nsection 2 death\nsection 3 win")
    [fork] = [index for index, step in enumerate(solved.program.steps) if isinstance(step, Decide)]
    poor, rich = ((fork, 0, (gold,) * len(solved.program.slots)) for gold in (0, 9))
    assert (solved.solution.value(poor), solved.solution.choose(poor)) == (0, 0)
    assert (solved.solution.value(rich), solved.solution.choose(rich)) == (1, 1)


def test_a_value_that_nothing_reads_can_be_noted():
    solved = Solved("counter a = 0\ncounter b = 0\nsection 1 a = 1d2\n-> 2\nsection 2 b = a + 5\nwin")
    slot = solved.program.slots["b"]
    [noted] = [i for i, s in enumerate(solved.program.steps) if isinstance(s, Assign) and s.section == "2"]
    assert solved.solution.traffic([noted]).values == {(noted, slot): {6: 0.5, 7: 0.5}}


def test_a_fault_that_a_play_reaches_is_an_error():
    with pytest.raises(gamebook.GamebookError, match="a play can get here"):
        Solved("counter a = 0\nsection 1 roll 1d2\na = 1 / (roll - 1)\nwin")


FARM = "counter gold = 0{}\nsection 1 gold += 1d3\n{}\n-> 1\n-> 2 if gold >= 10\nsection 2 win"


@pytest.mark.parametrize("reader", ["best", "random"])
def test_a_counter_with_no_bound_is_named(reader):
    with pytest.raises(NoBoundError, match=r"(?s)1: gold has no bound.*give it a max.*simulate"):
        Solved(FARM.format("", ""), reader, most_states=500)
    assert Solved(FARM.format(" max 50", ""), reader).win == near(1)


def test_rounds_have_no_bound():
    with pytest.raises(NoBoundError, match=r"(?s)rounds has no bound.*fixed number"):
        Solved(
            "rules fighting-fantasy\ncounter stamina = 2\ncounter luck = 0\nsection 1\n"
            'fight "Orc" skill 8 stamina 2\nif rounds > skill: death\nwin',
            most_states=3000,
        )


@pytest.mark.parametrize(
    ("cap", "line"), [(" max 90000", ""), ("", "if gold > 90000: death"), ("", "if gold in 90000..90005: death")]
)
def test_a_far_bound_is_not_taken_for_none(cap, line):
    with pytest.raises(gamebook.LimitError, match=r"too many states.*gold \(") as caught:
        Solved(FARM.format(cap, line), most_states=500)
    assert not isinstance(caught.value, NoBoundError)


def test_flags_are_blamed():
    names = [f"gem{n}" for n in range(30)]
    offers = "\n".join(f'may "Take": gain {name}' for name in names)
    with pytest.raises(gamebook.LimitError, match=r"(?s)in 2 MB.*the flags gem0, gem1.*--max-memory.*--to prism"):
        Solved(f"section 1\n{offers}\nif {' and '.join(names)}: win\ndeath", memory=2_000_000)
