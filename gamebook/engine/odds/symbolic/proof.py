"""Upper bounds for loops, after optimistic value iteration (Hartmanns and Kaminski, 2020).

Iteration from zero gives lower bounds, and cannot tell a loop that has settled from one with a very rare way out. So
it then goes on with each throw's mean raised by more than rounding can lose, but never above the throw's best outcome.
Values that this no longer changes are upper bounds. A rare way out to something better keeps them rising.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gamebook.engine.odds.symbolic.kernels import Floats

# Factors that make up for the rounding of floats, and for that of leaves.
OVER_FLOATS, OVER_LEAVES = 1 + 2.0**-45, 1 + 2.0**-40
_CLOSE = 1 + 2.0**-32


@dataclass
class Proof:
    """It `holds` while every loop's bounds have been close. While it `is_raising`, backups give upper bounds."""

    holds: bool = True
    is_raising: bool = False


def raised_mean(chances: Sequence[Fraction], *outcomes: Floats) -> Floats:
    mean = sum(float(chance) * own for chance, own in zip(chances, outcomes, strict=True))
    raised: Floats = np.minimum(mean * OVER_LEAVES, np.max(outcomes, axis=0))
    return raised


def are_apart(lower: Floats, upper: Floats) -> Floats:
    """1 where they are too far apart to count as one chance."""
    return (upper > lower * _CLOSE).astype(float)
