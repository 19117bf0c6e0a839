"""Rules of thumb: a few words that tell the adventure sheets on which something was done from the others."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gamebook.model.expressions import Rational
from gamebook.model.wording import number_text

# A flag's value is a bool.
Sheet = dict[str, Rational]
_CLAUSES, _LIMITS_TRIED = 3, 12
_WORTH_A_CLAUSE = 1.03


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
    """A condition that holds on most sheets of `done`, and on as few `others` as can be. Empty if there are none."""
    total, in_all = len(done), len(done) + len(others)
    clauses: list[_Bound] = []

    def merit(bound: _Bound | None) -> float:
        right, wrong = (sum(map(bound.holds, some)) if bound else len(some) for some in (done, others))
        return right / (total + right + wrong)

    while others and len(clauses) < _CLAUSES:
        best = max(_bounds(done), key=merit, default=None)
        if best is None or merit(best) < _WORTH_A_CLAUSE * merit(None):
            break
        clauses.append(best)
        done, others = list(filter(best.holds, done)), list(filter(best.holds, others))
    if not clauses or len(others) > len(done):
        return f"{min(max(round(100 * total / in_all), 1), 99)}% of the time" if total < in_all else ""
    return f"{'mostly ' if others or len(done) < total else ''}if {' and '.join(_in_words(clauses))}"


def _bounds(sheets: Sequence[Sheet]) -> Iterator[_Bound]:
    """The widest come first, and so win a tie."""
    for name in sheets[0]:
        if all(name in sheet for sheet in sheets):
            values = sorted({sheet[name] for sheet in sheets})
            for low, high in islice(zip(values, reversed(values), strict=True), _LIMITS_TRIED):
                yield from (_Bound(name, low, True), _Bound(name, high, False))


def _in_words(clauses: Sequence[_Bound]) -> Iterator[str]:
    tightest = {(bound.name, bound.is_least): bound for bound in clauses}
    for name in dict.fromkeys(bound.name for bound in clauses):
        ends = [bound for bound in tightest.values() if bound.name == name]
        yield span(name, [bound.limit for bound in ends]) if len(ends) > 1 else str(ends[0])


def span(name: str, values: Sequence[Rational]) -> str:
    """As "stamina is 4 to 15"; empty if there are no values."""
    ends = dict.fromkeys(map(number_text, (min(values), max(values)))) if values else {}
    return f"{name} is {' to '.join(ends)}" if ends else ""
