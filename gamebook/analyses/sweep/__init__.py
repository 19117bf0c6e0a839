"""`sweep`: the odds for every setting of some params or starting values."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.analyses.common.rolled import Question
from gamebook.analyses.odds import Odds, odds
from gamebook.analyses.sweep.together import Setting, odds_together
from gamebook.engine.odds.contract import Chance
from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.settings import Amount, as_number, find_name
from gamebook.support.errors import GamebookError, LimitError, Problem

Vary = Mapping[str, Iterable[Amount] | Amount]
_MOST_ROWS = 10_000


@dataclass(frozen=True, kw_only=True)
class Row(Odds):
    """The odds with the values in `set`. `last` is the part of `tally` that a play ends with."""

    set: dict[str, int | float | Fraction]
    last: dict[str, dict[Rational, Chance]] | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True)
class Sweep(Result):
    """A row for each setting; the last name varies fastest. `caveats` gathers those of the rows.

    `kept` names the copy of a file that the table replaced, if one was kept.

    >>> import gamebook
    >>> [row.set for row in gamebook.sweep(gamebook.load("treasure-trail"), {"stop": [1, 2]}).rows]
    [{'stop': 1}, {'stop': 2}]
    """

    rows: list[Row]
    caveats: list[Caveat]
    kept: str | None = field(default=None, metadata=OPTIONAL)


def sweep(question: Question, axes: Mapping[str, Sequence[Rational]], report: Callable[[float], object]) -> Sweep:
    wanted = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    watched, tallied = question.watch, question.tally
    found = None if question.detail or watched or tallied else odds_together(question, wanted, report)
    if found is None:
        found, question = [], replace(question, watch=tuple(dict.fromkeys([*watched, *tallied])))
        for setting in wanted:
            try:
                answer = odds(replace(question, compiled=question.compiled.with_values(setting)))
            except GamebookError as error:
                values = ", ".join(f"{name}={_plain(value)}" for name, value in setting.items())
                raise type(error)(*error.problems, f"the sweep stopped at {values}") from None
            found.append(answer)
            report(len(found) / len(wanted))
    rows = [_row(setting, answer, watched) for setting, answer in zip(wanted, found, strict=True)]
    return Sweep(rows, list(dict.fromkeys(caveat for row in rows for caveat in row.caveats)))


def read_axes(book: Book, vary: Vary, fixed: Iterable[str] = ()) -> dict[str, list[Rational]]:
    """The values of each varied name, as the book spells it."""
    known = [*book.params, *(counter.name for counter in book.counters)]
    taken = [find_name(book, name, known, "param or counter") for name in fixed]
    axes: dict[str, list[Rational]] = {}
    for typed, given in vary.items():
        name = find_name(book, typed, known, "param or counter")
        if name in axes or name in taken:
            raise GamebookError(Problem(f"{name} is given twice", fix="give it one --vary, or one --set"))
        parts = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
        values = (value for part in parts for value in _values(name, part))
        axes[name] = list(itertools.islice(values, _MOST_ROWS + 1))
        if not axes[name] or len(set(axes[name])) < len(axes[name]):
            raise GamebookError(Problem(f"--vary gives {name} {'a value twice' if axes[name] else 'no values'}"))
    if not axes:
        raise GamebookError(Problem("there is nothing to vary", fix="give --vary NAME=4,6,8 or --vary NAME=7..11"))
    if math.prod(map(len, axes.values())) > _MOST_ROWS:
        raise LimitError(Problem(f"the sweep has over {_MOST_ROWS:,} settings, which is the limit"))
    return axes


def _values(name: str, part: Amount) -> Iterable[Rational]:
    low, dots, high = str(part).partition("..")
    try:
        first, last = as_number(low), as_number(high if dots else low)
        if last < first or (last - first).denominator != 1 or high.startswith("."):
            raise ValueError(part)
    except ValueError:
        fix = "give numbers, or ranges that go up by ones: 4,6,8 or 7..11"
        raise GamebookError(Problem(f"--vary cannot give {name} the value {part!r}", fix=fix)) from None
    return (first + step for step in range(int(last - first) + 1))


def _plain(value: Rational) -> int | float | Fraction:
    """A decimal where that loses nothing."""
    is_decimal = isinstance(value, Fraction) and abs(value) < 2**53 and as_number(float(value)) == value
    return float(value) if is_decimal else value


def _row(setting: Setting, answer: Odds, watched: Sequence[str]) -> Row:
    """The tallied counters were watched too, to learn which of their values plays end with."""
    finals = answer.watch or {}
    last = {
        name: {
            v: c if (n := times[v]) is None else min(c, n) for v, c in finals[name].distribution.items() if v in times
        }
        for name, times in (answer.tally or {}).items()
    }
    answer = replace(answer, watch={name: finals[name] for name in watched} or None)
    return Row(**vars(answer), set={name: _plain(value) for name, value in setting.items()}, last=last or None)
