"""What simulated plays did, counted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from gamebook.engine.odds.contract import Traffic
from gamebook.engine.simulation.sheets import Column
from gamebook.model.expressions import Rational


@dataclass
class Tallies:
    """The fields of a Traffic, as totals over all plays. `rolled` and `won` count plays by the hero's stats."""

    passes: Counter[int] = field(default_factory=Counter)
    values: dict[tuple[int, int], Counter[Rational]] = field(default_factory=lambda: defaultdict(Counter))
    lengths: Counter[int] = field(default_factory=Counter)
    cut: int = 0
    rolled: Counter[tuple[Rational, ...]] = field(default_factory=Counter)
    won: Counter[tuple[Rational, ...]] = field(default_factory=Counter)

    def traffic(self) -> Traffic:
        plays = self.rolled.total()
        return Traffic(
            passes={step: count / plays for step, count in sorted(self.passes.items())},
            values={key: {v: n / plays for v, n in sorted(self.values[key].items())} for key in sorted(self.values)},
            endless=self.cut / plays,
            lengths={length: count / plays for length, count in sorted(self.lengths.items())},
            longest=None if self.cut else max(self.lengths),
        )


def frequencies(column: Column) -> Counter[int]:
    if column.dtype == object:
        return Counter(column.tolist())
    values, counts = np.unique(column, return_counts=True)
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))
