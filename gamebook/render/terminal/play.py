"""The screens of a play: its opening, the adventure sheet, and what the reader may answer."""

import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from rich.console import Console

from gamebook.analyses.common.result import Caveat
from gamebook.analyses.play import events as ev
from gamebook.analyses.play.menu import Menu, MenuItem
from gamebook.analyses.play.needs import spoken
from gamebook.analyses.play.sheet import AdventureSheet
from gamebook.model.book import Book
from gamebook.model.wording import listed, number_text, percent
from gamebook.render.terminal.page import Page, styled
from gamebook.render.terminal.story import prose, sentence

_HELP = (
    ("an option", "type what stands before it; Enter alone takes the only way on"),
    ("a section", "turn there, if the book has told you of a way that it does not print"),
    ("f, fight", "fight to the end, with no luck and no escape"),
    ("s, sheet", "show the adventure sheet"),
    ("u, undo", "take back your last answer; the dice will fall as they did"),
    ("q, quit", "stop"),
)
_QUESTIONS = {
    "choose": "Choose one",
    "lose": "You must give one up",
    "unknown": "The book does not say whether this is so. You decide:",
    "pause": "The book has gone a long way with nothing to decide, and may never stop.",
    "over": "Type u to undo, or Enter to leave.",
}
_SAME = 1e-9


def opening_page(book: Book, seed: int, has_hints: bool, caveats: list[Caveat]) -> Page:
    page = Page().text(styled(book.title or book.file, "bold"), f", by {book.author}" * bool(book.author))
    page.text(styled(f"Seed {seed}. Type ? for help, u to undo, q to quit.", "dim"))
    if has_hints:
        page.text(styled("Each hint is your chance of winning if you play perfectly from there; * is the best.", "dim"))
    for caveat in caveats if has_hints else ():
        page.text(styled(f"The hints are not exact: {caveat.why}.", "yellow"))
    prose(page.line(""), book.text)
    return page


def solving(is_slow: bool) -> AbstractContextManager[object]:
    """A spinner, which is erased when the work is done."""
    return Console(stderr=True).status("Working out the hints") if is_slow and sys.stderr.isatty() else nullcontext()


def help_page() -> Page:
    return Page().table(["", ""], _HELP, indent=2)


def note_page(words: str) -> Page:
    return Page().text(styled(words, "yellow"))


def add_sheet(page: Page, sheet: AdventureSheet) -> Page:
    limits = {name: f"/{number_text(limit)}" for name, limit in sheet.limits.items()}
    numbers = [f"{spoken(name)} {number_text(n)}{limits.get(name, '')}" for name, n in sheet.counters.items()]
    numbers += map(spoken, sheet.states)
    things = {"You have": sheet.carried, "You know": sheet.known, "Put away": sheet.put_away}
    lists = [f"{lead}: {', '.join(map(spoken, names))}" for lead, names in things.items() if names]
    for line in filter(None, (" · ".join(numbers), *lists)):
        page.text(styled(line, "blue"), indent=2)
    return page


def menu_page(menu: Menu, sheet: AdventureSheet, chances: Mapping[MenuItem, float]) -> Page:
    page, best = Page(), max(chances.values(), default=0)
    if menu.kind in ("choice", "action", "over"):
        add_sheet(page, sheet)
    elif menu.kind == "may":  # a shop makes several offers running
        add_sheet(page, replace(sheet, carried=[], known=[], put_away=[]))
    if menu.kind in _QUESTIONS:
        page.text(_QUESTIONS[menu.kind], f" ({menu.picks} in all)" * (menu.picks > 1), indent=2)
    if menu.planned:
        page.text("As you leave:", indent=2)
    for event in menu.planned:
        page.text(
            styled(*sentence(event)) if not isinstance(event, ev.Stopped) else "That would end the play.", indent=4
        )

    def is_best(offer: MenuItem) -> bool:
        return offer in chances and best > 0 and chances[offer] >= best * (1 - _SAME)

    # An action is starred only where it does better than leaving without it.
    starred = [offer for offer in menu.offers if is_best(offer) and not offer.is_planned]
    starred = starred or [offer for offer in menu.offers if is_best(offer)]
    rows = [_row(offer, chances, offer in starred) for offer in menu.shown]
    if menu.in_fight and not chances:
        options = [f"{offer.key or 'Enter'}: {offer.label}{_proviso(offer)}" for offer in menu.shown]
        page.text(styled(" · ".join([*options, "f: Fight to the end"]), "dim"), indent=2)
    elif rows:
        rows += [[styled("f", "bold"), "", "Fight to the end"]] * menu.in_fight
        page.table([">", ">", ""] if chances else [">", ""], rows, indent=2)
    if starred and all(offer.is_secret for offer in starred):
        page.text(styled(f"A way that is not printed gives {percent(best)}.", "green"), indent=2)
    return page


def _proviso(offer: MenuItem) -> str:
    return f" (only if this is so: {offer.hangs_on})" * bool(offer.hangs_on)


def _row(offer: MenuItem, chances: Mapping[MenuItem, float], is_best: bool) -> list[object]:
    hint = f"{'* ' * is_best}{percent(chances[offer])}" if offer in chances else ""
    hints = [styled(hint, "green" if is_best else "")] * bool(chances)
    if not offer.is_open:
        return [styled(f"({offer.key})", "dim"), *hints, styled(f"{offer.label} (needs {offer.needs})", "dim")]
    label = styled(offer.label).append_text(styled(_proviso(offer) + " (as you leave)" * offer.is_planned, "dim"))
    return [styled(offer.key or "Enter", "bold"), *hints, label]


def refusal(menu: Menu, answer: str) -> str:
    """Why an answer is no good. A hidden jump that is closed gets the same words as any wrong number."""
    if offer := menu.find(answer):
        return f"{answer} is closed: it needs {offer.needs}"
    keys = [offer.key or "Enter" for offer in menu.shown if offer.is_open] + ["f"] * menu.in_fight
    wrong = f"{answer} is not an option here" if answer else "there is more than one option here"
    return f"{wrong}: type {listed(keys or ['u', 'q'], 'or', most=20)}"


def parting_page(section: str | None, is_over: bool, seed: int) -> Page:
    where = "" if is_over else f"Stopped {f'at section {section}' if section else 'before the start'}. "
    return Page().text(styled(f"{where}--seed {seed} gives the same dice again.", "dim"))
