"""Rules of thumb: a few words that tell the adventure sheets on which something was done from the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gamebook.model.expressions import Rational
from gamebook.model.wording import number_text

# A flag's value is a bool.
Sheet = dict[str, Rational]
_CLAUSES = 3


class _Bound(NamedTuple):
    name: str
    limit: Rational
    is_least: bool

    def holds(self, sheet: Sheet) -> bool:
        value = sheet.get(self.name, self.limit)
        return value >= self.limit if self.is_least else value <= self.limit

    def __str__(self) -> str:
        if isinstance(self.limit, bool):
            return f"you {'have' if self.limit else 'lack'} {self.name}"
        return f"{self.name} is {number_text(self.limit)} or {'more' if self.is_least else 'less'}"


def rule_of_thumb(done: Sequence[Sheet], others: Sequence[Sheet]) -> str:
    """A condition that holds on every sheet of `done`, and on as few `others` as can be. Empty if there are none."""
    bounds = list(_bounds(done))
    clauses: list[_Bound] = []
    while others and bounds and len(clauses) < _CLAUSES:
        best = min(bounds, key=lambda bound: sum(map(bound.holds, others)))
        left = list(filter(best.holds, others))
        if len(left) > 0.9 * len(others):
            break
        clauses.append(best)
        others = left
    condition = f"if {' and '.join(map(str, clauses))}" if clauses else ""
    if not others:
        return condition
    share = min(max(round(100 * len(done) / (len(done) + len(others))), 1), 99)
    return f"{condition} ({share}% of such times)" if condition else f"{share}% of the time"


def _bounds(sheets: Sequence[Sheet]) -> Iterator[_Bound]:
    for name in sheets[0]:
        if all(name in sheet for sheet in sheets):
            values = [sheet[name] for sheet in sheets]
            yield from (_Bound(name, min(values), True), _Bound(name, max(values), False))


def span(name: str, values: Sequence[Rational]) -> str:
    """As "stamina is 4 to 15"; empty if there are no values."""
    ends = dict.fromkeys(map(number_text, (min(values), max(values)))) if values else {}
    return f"{name} is {' to '.join(ends)}" if ends else ""
