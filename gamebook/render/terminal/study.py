"""The page of `analyze`: the study of a book, on one screen."""

from collections.abc import Sequence

from gamebook.analyses.analyze import Analysis
from gamebook.analyses.endings import Endings
from gamebook.graph import broken_links, foes_in, holds_a_win
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed, percent
from gamebook.render.terminal.endings import list_endings
from gamebook.render.terminal.page import Page, styled
from gamebook.render.terminal.trust import list_assumptions, opening

_IDS_SHOWN = 120
_GROUPS_SHOWN = 4


def study_page(study: Analysis, book: Book, picture: str | None = None, endings: Endings | None = None) -> Page:
    """`endings` are for a story with no win, and stand in place of the ways to one."""
    kinds = {kind: len(sections) for kind, sections in study.kinds.items()}
    reach = "all reachable" if study.reachable == study.sections else f"{study.reachable:,} reachable"
    page = opening(book, "So what is said of plays may not hold for the real book").heading(
        study.title or "Untitled book"
    )
    page.text(f"{counted(study.sections, 'section')}, {reach}; {counted(study.links, 'link')}.")
    page.text(
        f"{counted(kinds['death'], 'death')} ({percent(study.death_density, 'fixed')} of the sections), "
        f"{counted(kinds['end'], 'other end')} and {counted(kinds['win'], 'win')}. Sections with a fight: "
        f"{kinds['combat']:,}; with an item: {kinds['item']:,}; with a requirement: {kinds['requirement']:,}."
    )
    if broken := [f"{source} → {target}" for source, target in broken_links(book)]:
        page.text(f"Links to sections that are not written: {listed(broken)}.")
    if study.naive_route or any(holds_a_win(book, section) for section in book.sections.values()):
        _ways_to_win(page, study, book)
    elif endings:
        list_endings(page, endings, book)
        page.line("").text("None is a win. Name one with --win ID to see its bottlenecks.")
    else:
        page.heading("No section holds a win").text("Name one with --win ID to see bottlenecks and routes.", indent=2)
    _groups(page, study.cliques, "clique", "sections that all link to each other")
    _groups(page, study.loops, "loop", "strongly connected sections")
    return page.heading(f"The map is in {picture}") if picture else page


def _ways_to_win(page: Page, study: Analysis, book: Book) -> None:
    unproved = any(caveat.key == "route" for caveat in study.caveats)
    if study.naive_route is None:
        page.heading("No path on the map leads to a win")
        return
    naive = f"the naive route, which ignores items and dice, takes {len(study.naive_route):,}"
    if study.route is None:
        page.heading("No winning play was found" if unproved else "No play wins", naive)
        page.text("`gamebook route` says what blocks the way.", indent=2)
    else:
        length = counted(len(study.route), "section")
        win = "hoped-for win" if study.assumes else "win"
        page.heading(f"The shortest {win} {'found ' if unproved else ''}takes {length}", naive)
        page.text(_ids(study.route), indent=2)
        if study.assumes:
            list_assumptions(page, study.assumes)
    page.heading(f"Every path to a win passes {counted(len(study.bottlenecks), 'bottleneck')}", "dominators")
    page.text(_ids(study.bottlenecks), indent=2)
    bottlenecks = set(study.bottlenecks)
    if more := [section for section in study.forced or () if section not in bottlenecks]:
        page.heading(f"Every real win also passes {counted(len(more), 'more section')}", "forced")
        page.text(_ids(more), indent=2)
    if study.forced_fights:
        page.heading(f"No win avoids {counted(len(study.forced_fights), 'section')} with a fight")
        foes = [f"{listed(foes_in(book.sections[section]))} at {section}" for section in study.forced_fights]
        page.text(listed(foes, most=30), indent=2)
    page.heading(counted(len(study.episodes), "episode"), "each begins at a bottleneck")
    rows = [[e.first, len(e.sections), e.fights, e.items, e.deaths, *_density(e.death_density)] for e in study.episodes]
    page.table([">from", ">sections", ">fights", ">items", ">deaths", ">deadly", ""], rows, indent=2)


def _density(share: float) -> tuple[str, object]:
    return percent(share, "fixed"), styled("█" * min(40, round(100 * share)), "red")


def _groups(page: Page, groups: list[list[str]], noun: str, meaning: str) -> None:
    if groups:
        page.heading(counted(len(groups), noun), meaning)
    for group in groups[:_GROUPS_SHOWN]:
        page.text(_ids(group, 20), indent=2)
    if len(groups) > _GROUPS_SHOWN:
        page.text(f"and {len(groups) - _GROUPS_SHOWN:,} more (--json has them all)", indent=2)


def _ids(sections: Sequence[str], most: int = _IDS_SHOWN) -> str:
    joint = ", " if any(" " in section for section in sections) else " "
    rest = f" and {len(sections) - most:,} more (--json has them all)" if len(sections) > most else ""
    return joint.join(sections[:most]) + rest
