"""The vector instructions into which a bound plan is translated for one grid.

Operands name registers, each of which holds a row: first the store's reserved rows, then the plan's inputs, and then
its points.

| kind | does |
|---|---|
| ADD, MAX | sets `length` cells to `a + (b + c)`, or to `max(a, b + c)` |
| RAISE | lifts them to those of the row BEST; if any rises, it marks the loops in the mask `number` |
| REPEAT | jumps back by `length` if the loop `number` is marked, and unmarks it |
| NEXT | jumps back by `length`, `number` times, and each time moves all operands on by `cell` cells |
| CLEAR | zeroes a row |
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gamebook.engine.odds.grid.binding import Whole
from gamebook.engine.odds.grid.store import RESERVED

ADD, MAX, RAISE, REPEAT, NEXT, CLEAR = range(6)
OF_SLAB, OF_SCC = 1, 2  # the loops
LENGTH, REGISTERS, PLAN = range(3)
_OPERAND = np.dtype([("register", "i4"), ("cell", "i4"), ("weights", "i8"), ("scale", "f8")], align=True)
_WHOLES = [(name, "i4") for name in ("kind", "length", "number", "register", "cell")]
INSTRUCTION = np.dtype([*_WHOLES, ("a", _OPERAND), ("b", _OPERAND), ("c", _OPERAND)], align=True)


class Code(NamedTuple):
    """One plan's instructions. `registers` has that of each point and input, and `rows` the store's row in each.

    `counts` has their LENGTH, which may be more than there is room for, how many REGISTERS they use, and which PLAN
    they are for, or 0. `zeros` marks the inputs that they take to be zero. `spare` is room to work in.
    """

    instructions: NDArray[Any]
    counts: NDArray[np.int64]
    registers: Whole
    rows: Whole
    zeros: Whole
    spare: Whole


def new_code(instructions: int, terms: int) -> Code:
    """Room for so many instructions, from a plan of so many terms. It has no more points than that, nor inputs."""
    lists = np.zeros((7, RESERVED + 2 * terms), np.int32)
    return Code(np.empty(instructions, INSTRUCTION), np.zeros(3, np.int64), lists[0], lists[1], lists[2], lists[3:])
