"""The odds of a book, and what becomes of its readers."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from gamebook.analyses.common.detail import Death, Length, Watch
from gamebook.analyses.common.rolled import HeroOdds, stats_text
from gamebook.analyses.odds import Odds
from gamebook.analyses.odds.picks import Picks
from gamebook.analyses.odds.strategy import Tip
from gamebook.engine.odds.contract import Chance
from gamebook.model.book import Book
from gamebook.model.expressions import Rational
from gamebook.model.wording import counted, listed, number_text, percent
from gamebook.render.terminal.chances import exactly, how_often, mean_text, one_in
from gamebook.render.terminal.page import Page, styled
from gamebook.render.terminal.trust import gaps, opening

_ROWS, _BAR = 12, 24
_OUTCOMES = {
    "win": "win",
    "death": "die",
    "end": "come to another ending",
    "stuck": "get stuck, with no open choice",
    "unmapped": "leave the map",
    "endless": "never stop",
}


def odds_page(result: Odds, book: Book) -> Page:
    wins = f"the {result.reader} reader " + (f"wins {how_often(result.win)}" if result.win else "never wins")
    whose = f"the mean of {len(result.heroes):,} heroes" if result.heroes else ""
    low, high = result.bounds or (result.win, result.win)
    if any(caveat.key == "bounds" for caveat in result.caveats):
        page = Page().heading(bounds_line(low, high), whose)
    elif percent(low) == percent(high):
        page = opening(book, "They make no difference to the chance of winning").heading("T" + wins[1:], whose)
    else:
        span = "could be anything" if (low, high) == (0, 1) else f"is between {percent(low)} and {percent(high)}"
        page = Page().heading(f"The chance of winning is not known: it {span}")
        page.text(f"The book has {gaps(book)}, which gamebook check --todos lists. An overlay can settle them.")
        page.line().text(f"If no todo matters and the reader decides each unknown, {wins}", f" ({whose})" * bool(whose))
    if isinstance(result.win, Fraction) and result.win.denominator > 1:
        page.line(f"exactly {result.win}")
    if result.at_least is not None:
        verdict = "Yes: that is at least" if result.enough else "No: that is under"
        page.text(f"{verdict} {exactly(result.at_least) or f'{100 * float(result.at_least):.12g}%'}.")
    if result.weakest and result.typical and result.strongest:
        heroes = {"weakest": result.weakest, "typical": result.typical, "strongest": result.strongest}
        _heroes(page.line(), list(heroes.items()))
    if result.even_odds:
        page.heading("The least stats that give even odds")
        _heroes(page, [("", hero) for hero in result.even_odds[: 2 * _ROWS]])
        _left_out(page, len(result.even_odds) - 2 * _ROWS, "even_odds")
    elif result.even_odds is not None:
        page.heading("No hero has even odds")
    return with_detail(page, result, book)


def bounds_line(low: Chance, high: Chance) -> str:
    span = f"about {percent(low)}" if percent(low) == percent(high) else f"between {percent(low)} and {percent(high)}"
    return f"The best reader wins {span} of the time"


def hero_line(name: str, hero: HeroOdds) -> str:
    return f"The {name} hero ({stats_text(hero.stats)}) wins {how_often(hero.win)}"


def _heroes(page: Page, heroes: Sequence[tuple[str, HeroOdds]]) -> None:
    rows = [[name, *hero.stats.values(), percent(hero.win), one_in(hero.win).strip()] for name, hero in heroes]
    page.table(["", *(f">{stat}" for stat in heroes[0][1].stats), ">wins", ""], rows, indent=2)


def with_detail(page: Page, result: Odds, book: Book) -> Page:
    """Adds the fields from `outcomes` on, those that the result has."""
    whose = f"for {stats_text(result.typical.stats)}" if result.typical else ""
    for picks in result.picks or ():
        _picks(page, picks, whose)
    if result.outcomes:
        page.heading("What becomes of readers", whose if result.detail_for == "typical" else "")
        _bars(page, [""], [([_OUTCOMES[name]], chance) for name, chance in result.outcomes.items() if chance])
    if result.deaths:
        _deaths(page, result.deaths)
    if result.endings:
        _endings(page, result.endings, book)
    if result.length:
        _length(page, result.length)
    for name, watched in (result.watch or {}).items():
        _watch(page, name, watched)
    for name, times in (result.tally or {}).items():
        _tally(page, name, times)
    if result.strategy:
        _strategy(page.heading("How to play", whose), result.strategy)
    return page


def _picks(page: Page, picks: Picks, whose: str) -> None:
    page.heading(f"What to choose: {len(picks.best)} of {len(picks.options)}", whose)
    advice = f"Take {listed(picks.best)}, and win {how_often(picks.win)}."
    if picks.win_by_dice is not None:
        advice = f"Pick to suit the dice that come before, and win {how_often(picks.win_by_dice)}."
        advice += f" Whatever the dice, {listed(picks.best)} would win {how_often(picks.win)}."
    page.text(f"{advice} The best odds for each:", indent=2)
    rows = []
    for own in picks.options:
        without = "" if own.without is None else percent(own.without)
        worth = "" if own.without is None else f"{round(100 * float(own.taken - own.without), 3) + 0.0:+.3f}"
        rows.append(
            [styled(own.name, "bold") if own.name in picks.best else own.name, percent(own.taken), without, worth]
        )
    page.table(["", ">with it", ">without", ">worth, in points"], rows, indent=2)


def _deaths(page: Page, deaths: Sequence[Death]) -> None:
    page.heading("Where readers die")
    _bars(page, [">section", "cause"], [([death.section, death.cause], death.chance) for death in deaths[:_ROWS]])
    _left_out(page, len(deaths) - _ROWS, "deaths")


def _endings(page: Page, endings: Mapping[str, Chance], book: Book) -> None:
    written = {name: section.ending for name, section in book.sections.items() if name in endings}
    rows = [
        ([name, ": ".join(filter(None, (ending.outcome, ending.label or book.sections[name].title)))], endings[name])
        for name, ending in written.items()
        if ending and ending.outcome != "death"
    ]
    if len(rows) > 1:
        page.heading("The other endings" if len(rows) < len(endings) else "The endings")
        _bars(page, [">section", "ending"], sorted(rows, key=lambda row: -row[1])[:_ROWS])
        _left_out(page, len(rows) - _ROWS, "endings")


def _length(page: Page, length: Length) -> None:
    if length.mean is None:
        page.heading("Some plays read on for ever")
    else:
        page.heading(f"A play reads {mean_text(length.mean)} sections on average", exactly(length.mean))
    if length.min is not None:
        most = "" if length.max is None else f", and the longest {length.max:,}"
        page.text(f"The shortest reads {counted(length.min, 'section')}{most}.", indent=2)
    if 1 < len(length.distribution) <= _ROWS:
        _bars(page, [">sections"], [([n], chance) for n, chance in length.distribution.items()])


def _watch(page: Page, name: str, watched: Watch) -> None:
    if watched.mean is None:
        page.heading(f"No play stops, so {name} has no last value")
        return
    page.heading(f"At the stop, {name} is {mean_text(watched.mean)} on average", exactly(watched.mean))
    rows = [([number_text(value)], chance) for value, chance in watched.distribution.items()]
    _bars(page, [f">{name}"], rows[: 3 * _ROWS])
    _left_out(page, len(rows) - 3 * _ROWS, "watch")
    means = [[section, mean_text(mean), exactly(mean)] for section, mean in watched.by_ending.items()]
    page.line().table([">stopping at", f">mean {name}", ""], means[:_ROWS], indent=2)
    _left_out(page, len(means) - _ROWS, "watch")


def _tally(page: Page, name: str, times: Mapping[Rational, Chance | None]) -> None:
    page.heading(f"How often a play sets {name} to each value" if times else f"No play sets {name}")
    rows = [[number_text(value), mean_text(mean), exactly(mean)] for value, mean in times.items()]
    if rows:
        page.table([f">{name}", ">times", ""], rows[: 3 * _ROWS], indent=2)
    _left_out(page, len(rows) - 3 * _ROWS, "tally")


def _strategy(page: Page, tips: Sequence[Tip]) -> None:
    places = [tip.section or ("any time" if tip.kind == "action" else "set-up") for tip in tips]
    page.table([">", ""], [(styled(at, "bold"), tip.advice) for at, tip in zip(places, tips, strict=True)], indent=2)


def _bars(page: Page, headings: Sequence[str], rows: Sequence[tuple[Sequence[object], Chance]]) -> None:
    top, has_fractions = max(chance for _, chance in rows), any(exactly(chance) for _, chance in rows)
    lines = [
        [*cells, percent(c), *[exactly(c)] * has_fractions, styled("█" * round(_BAR * c / top), "cyan")]
        for cells, c in rows
    ]
    titles = [*headings, ">chance" if any(headings) else ">", *[">"] * has_fractions, ""]
    page.table(titles, lines, indent=2)


def _left_out(page: Page, number: int, key: str) -> None:
    if number > 0:
        page.text(styled(f"and {number:,} more, under {key} in --json", "dim"), indent=2)
