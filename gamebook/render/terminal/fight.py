"""One fight's odds, and a card that says when to spend luck."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby

from gamebook.analyses.fight import FightOdds, LuckAdvice
from gamebook.model.wording import percent
from gamebook.render.terminal.page import Page, styled

_MOMENTS = {"hit": "When you win a round", "wound": "When you lose a round"}
_COLUMNS = 12
_NEVER = "."


def fight_page(result: FightOdds, foes: Sequence[str], luck: int | None) -> Page:
    page = Page().line(styled(f"You win {percent(result.win, 'fight')} of the time.", "bold"))
    if isinstance(result.win, Fraction):
        page.line(f"Exactly {result.win}")
    if result.spend_luck is None or result.without_luck is None:
        return page
    if not result.spend_luck:
        return page.text("Testing your Luck never helps.")
    page.text(f"If you never test your Luck, {percent(result.without_luck, 'fight')}.").line("")
    page.text(
        "Find your stamina on the left and the foe's along the top, both before the blow. Test your Luck if it is as "
        "shown: 7+ is 7 or more. At a dot, or off the table, keep it."
    )
    for number, foe in enumerate(foes, 1):
        for after, moment in _MOMENTS.items():
            page.heading(moment, f"foe {number}, {foe}" if len(foes) > 1 else "")
            _card(page, [entry for entry in result.spend_luck if (entry.foe, entry.after) == (number, after)], luck)
    return page


def _card(page: Page, advice: list[LuckAdvice], luck: int | None) -> None:
    if not advice:
        page.text("Never test your Luck.", indent=2)
        return
    cells = {(entry.stamina, entry.foe_stamina): _lucks(entry.luck, luck) for entry in advice}
    mine, theirs = (range(max(staminas), 0, -1) for staminas in zip(*cells, strict=True))
    columns = _alike(theirs, lambda foe: [cells.get((you, foe)) for you in mine])
    for first in range(0, len(columns), _COLUMNS):
        shown = columns[first : first + _COLUMNS]

        def line(you: int, shown: list[list[int]] = shown) -> list[str]:
            return [cells.get((you, column[0]), _NEVER) for column in shown]

        if first:
            page.line("")
        rows = [[_span(row), *line(row[0])] for row in _alike(mine, line)]
        page.table([">you \\ foe", *(f">{_span(column)}" for column in shown)], rows, indent=2)


def _alike(numbers: Sequence[int], key: Callable[[int], object]) -> list[list[int]]:
    return [list(run) for _, run in groupby(numbers, key)]


def _lucks(values: list[int], most: int | None) -> str:
    runs = _alike(values, lambda value: value - values.index(value))
    return ",".join(f"{run[0]}+" if run[-1] == most else _span(run) for run in runs)


def _span(run: list[int]) -> str:
    return str(run[0]) if len(run) == 1 else f"{min(run)}-{max(run)}"
