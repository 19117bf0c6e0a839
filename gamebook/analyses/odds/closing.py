"""The bounds on one question's odds, closed only as far as is asked."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from gamebook.analyses.common.rolled import Progress, Question
from gamebook.analyses.odds.thresholds import ACCURACY

if TYPE_CHECKING:  # slow to load
    from gamebook.engine.odds.bounds import HeroBounds


class Closing:
    """`lows` and `highs` are each hero's closest bounds so far. `progress` is told of each round's."""

    def __init__(self, question: Question, progress: Callable[[Progress], object] | None) -> None:
        self._question, self._progress = question, progress
        self.is_proved = True
        self.lows: Sequence[float] = [0.0] * len(question.heroes)
        self.highs: Sequence[float] = [1.0] * len(question.heroes)

    @property
    def means(self) -> tuple[float, float]:
        return self._mean(self.lows), self._mean(self.highs)

    @property
    def have_met(self) -> bool:
        """Whether every hero's agree, as nearly as floats do."""
        return all(high - low <= low * ACCURACY for low, high in zip(self.lows, self.highs, strict=True))

    def until(self, gap: Fraction | int, rounds: int | None = None) -> bool:
        """Close the bounds, for at most so many more rounds. Returns whether their means came within the gap."""
        for found in islice(self._rounds, rounds):
            self.lows, self.highs, self.is_proved = found
            low, high = self.means
            if self._progress:
                self._progress(Progress(0, len(self.lows), {}, (low, high)))
            if self.have_met or (gap and high - low <= gap):
                return True
        return False

    @cached_property
    def _rounds(self) -> "Iterator[HeroBounds]":
        from gamebook.engine.odds.bounds import closing_bounds

        return closing_bounds(self._question.compiled.search, len(self.lows), self._question.memory)

    def _mean(self, wins: Sequence[float]) -> float:
        return float(sum(hero.chance * Fraction(win) for hero, win in zip(self._question.heroes, wins, strict=True)))
