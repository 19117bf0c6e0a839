import pytest

import gamebook
from gamebook.engine.budget import Budget
from gamebook.engine.proofs.contradictions import is_contradictory
from gamebook.engine.static.intervals import Bounds
from gamebook.rules.lowering import lower


@pytest.mark.parametrize(
    ("body", "ruled_out"),
    [
        ("-> 2 if gold <= 4\n-> 2 if gold >= 5", True),
        ("-> 2 if gold <= 4\n-> 2 if gold >= 6", False),
        ("gold *= 0.5\n-> 2 if gold <= 4\n-> 2 if gold >= 5", False),
        ("-> 2 if gold > 0\n-> 2 if gold = 0", True),
        ("-> 2 if gold <= debt\n-> 2 if gold > debt", True),
        ("-> 2 if gold < debt\n-> 2 if gold > debt", False),
        ("if gold >= 7: death\n-> 2 if gold <= 6", True),
        ("if gold >= 7: death\ngold += 1\n-> 2 if gold <= 6", False),
        ("if gold > debt: death\ndebt -= 1\n-> 2 if gold <= debt", False),
        ("if gold > 3: gain oar\n-> 2 if oar\n-> 2 if gold <= 3", True),
        ("if gold > 3: lose oar\n-> 2 if oar\n-> 2 if gold <= 3", False),
    ],
)
def test_a_section_cannot_be_stuck_if_its_guards_cover_every_case(body, ruled_out):
    header = 'counter gold = 2d6\ncounter debt = 1d6\nmay "Take it": gain oar\n'
    program = lower(gamebook.parse(f"{header}section 1\n{body}\nsection 2 win"))
    [stuck] = program.stops("stuck")
    assert is_contradictory(Bounds(program), stuck, Budget(10_000)) is ruled_out


def test_two_amounts_are_less_more_or_equal():
    counters = "".join(f"counter {name} = 1d1000\n" for name in "abcd")
    ways = "".join(f"  -> 2 if {test}\n" for test in ("a - b > c - d", "c - d > a - b", "c - d = a - b"))
    program = lower(gamebook.parse(f"{counters}section 1\n{ways}section 2 win"))
    assert [is_contradictory(Bounds(program), stop, Budget(10_000)) for stop in program.stops("stuck")] == [True]
