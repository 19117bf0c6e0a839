"""What every solver of odds can be asked, and the shape of its answers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Protocol

from gamebook.engine.machine import MachineState
from gamebook.model.expressions import Rational

Reader = Literal["best", "random"]
Chance = float | Fraction
# The chance of each state in which plays are about to enter one section. Only its own solver can read it.
Occupancy = Any

# Options whose chances of winning differ by less than this share are tied.
TIE = 1e-12


@dataclass(frozen=True)
class Hero:
    """One way to roll the rules' stats. `starts` are the states once every counter is declared; they sum to 1."""

    stats: Mapping[str, Rational]
    chance: Fraction
    starts: Mapping[MachineState, Fraction]


@dataclass
class Traffic:
    """What one hero's plays do, on average. Infinity is `math.inf`.

    `passes` is the mean number of times that a play comes to each Enter step, Stop step and noted step; those that
    it never comes to are left out. `values` splits that by what a counter holds, keyed by (step, slot): for each
    watched counter at each Stop, and for the counter that a noted Assign or Throw has just set.
    `lengths` is the chance of stopping after each number of sections, or None if that was too much to work out.
    `longest` is the greatest length with a chance above zero; None if there is none, or if it is not known.
    """

    passes: dict[int, Chance] = field(default_factory=dict)
    values: dict[tuple[int, int], dict[Rational, Chance]] = field(default_factory=dict)
    endless: Chance = 0
    lengths: dict[int, Chance] | None = None
    longest: int | None = None


class Solution(Protocol):
    """The win probabilities and the policy of one hero, for one reader."""

    @property
    def win(self) -> Chance: ...

    @property
    def may_be_slow(self) -> bool:
        """Whether `traffic` would follow, lap by lap, a loop in which plays may stay for very long."""

    def value(self, state: MachineState) -> Chance:
        """The reader's chance of winning from any state at all, in a fight or out of one."""

    def choose(self, state: MachineState) -> int:
        """The exit that the best reader takes from a state at a Decide step. It never loops where it could win."""

    def traffic(self, noted: Collection[int] = ()) -> Traffic:
        """`noted` are Begin, Assign or Throw steps. The watched counters are those of the solver's Dataflow."""

    def section_values(self) -> dict[str, Chance]:
        """For each section, the best chance of winning over the states in which any play can enter it.

        One that no play enters, or only plays with no chance left, may be left out.
        """

    def onward(self, occupancy: Occupancy | None) -> tuple[dict[str, Occupancy], Chance]:
        """The occupancy of each section entered next, and the chance of winning before that. None is the start."""

    def win_from(self, occupancy: Occupancy) -> Chance:
        """The chance of being in one of the occupancy's states and going on to win."""


class Solver(Protocol):
    """Made from a Dataflow, a Reader and a limit on memory in bytes. Past a limit, any method raises LimitError."""

    def groups(self, heroes: Sequence[Hero]) -> list[list[Hero]]:
        """The heroes, in groups that are best solved together, and best taken in this order."""

    def wins(self, heroes: Sequence[Hero]) -> Sequence[Chance]:
        """Each hero's chance of winning, in their order."""

    def solve(self, hero: Hero) -> Solution: ...
