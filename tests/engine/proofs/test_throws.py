import pytest

import gamebook
from gamebook.engine.machine import Machine
from gamebook.engine.proofs.throws import no_throw_reaches
from gamebook.engine.static.dataflow import Dataflow
from gamebook.rules.lowering import lower


@pytest.mark.parametrize(
    ("roll", "high", "ruled_out"),
    [
        ("1d10 - 1", "5..9", True),
        ("1d10 - 1", "5..8", False),
        ("1d4 + 1d6 - 1", "5..9", True),
        ("1d10 - 1 + 2 * oar", "5..11", True),
        ("1d10 - 1 + 2 * oar", "5..9", False),
        ("1d10 - 1 + gold", "5..9", False),
    ],
)
def test_a_gap_is_ruled_out_from_the_throw_alone(roll, high, ruled_out):
    text = f'counter gold = 1d2 - 1\nmay "Take it": gain oar\nsection 1\nroll {roll}\n-> 2 if roll in 0..4\n'
    program = lower(gamebook.parse(f"{text}-> 3 if roll in {high}\nsection 2 death\nsection 3 win"))
    [stuck] = program.stops("stuck")
    assert no_throw_reaches(Machine(Dataflow(program)), stuck) is ruled_out
