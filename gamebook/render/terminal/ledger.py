"""The page of `items`: what a win needs, the points of no return, and where each item is found and used."""

from collections.abc import Sequence

from gamebook.analyses.items import Item, Ledger
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed
from gamebook.render.terminal.page import Page, styled
from gamebook.render.terminal.trust import opening

_ROWS = 12
_ROLES = {"essential": "bold", "unobtainable": "red", "optional": ""}


def ledger_page(ledger: Ledger, book: Book) -> Page:
    page = opening(book, "So a win may need more than this, or less").heading(book.title or "Untitled book")
    _shopping_list(page, ledger)
    _either(page, ledger)
    _points_of_no_return(page, ledger)
    if ledger.items:
        _items(page, ledger.items)
        _doors(page, ledger)
        page.heading(counted(len(ledger.passes), "pass", "passes"), "walk everywhere, collect, repeat")
        rows = [
            [number, listed(row.held, most=3) or "nothing", row.reach, listed(row.won, most=5) or "nothing: stop"]
            for number, row in enumerate(ledger.passes, 1)
        ]
        _table(page, [">pass", "held", ">in reach", "won"], rows)
    _counters(page, ledger)
    return page


def _either(page: Page, ledger: Ledger) -> None:
    if ledger.either:
        page.heading("Every win needs one item from each line" if ledger.either[1:] else "Every win needs one of these")
        _table(page, [""], [[listed(flags, "or")] for flags in ledger.either])


def _counters(page: Page, ledger: Ledger) -> None:
    rows = [
        [name, _places(use.set_in, "set" in use.header), _places(use.tested_in, "tested" in use.header)]
        for name, use in ledger.counters.items()
    ]
    if rows:
        page.heading(counted(len(rows), "counter")).table(["counter", "set at", "tested at"], rows, indent=2)


def _shopping_list(page: Page, ledger: Ledger) -> None:
    if ledger.winnable is False:
        page.heading("No play wins, so nothing is essential")
        page.text("`gamebook route` says what blocks the way.", indent=2)
    elif not ledger.shopping_list:
        doubted = any(caveat.key == "items" for caveat in ledger.caveats)
        page.heading("No item is proved essential" if doubted else "No one item is needed to win")
    elif not ledger.errands:
        page.heading("No win was found, but any would need these").text(listed(ledger.shopping_list, most=60), indent=2)
    else:
        page.heading(f"To win you must collect {counted(len(ledger.errands), 'item')}", "the shopping list")
        rows = [
            [
                number,
                styled(name, "bold"),
                errand.found_at or "the start",
                f"before you turn to {errand.last_moment}" if errand.last_moment else "any time before it is needed",
                errand.needed_at or "-",
            ]
            for number, (name, errand) in enumerate(ledger.errands.items(), 1)
        ]
        page.table([">", "item", "found at", "last moment", "needed at"], rows, indent=2)


def _points_of_no_return(page: Page, ledger: Ledger) -> None:
    if not ledger.no_return:
        if ledger.winnable is not False:
            doubted = any(caveat.key == "no_return" for caveat in ledger.caveats)
            page.heading("No point of no return was found" if doubted else "There is no point of no return")
        return
    title = counted(len(ledger.no_return), "point of no return", "points of no return")
    page.heading(title, "the reader is doomed, and reads on")
    rows = []
    for point in ledger.no_return:
        missing = listed(point.missing, "and/or", 4) or "-"
        rows.append([f"{point.source} → {point.target}", point.wander, "everyone" if point.always else "some", missing])
    _table(page, ["link", ">sections left", "dooms", "for want of"], rows)


def _items(page: Page, items: dict[str, Item]) -> None:
    page.heading(counted(len(items), "item"))
    rows = [
        [
            name,
            styled(role, style),
            _places(item.gained_in, "gained" in item.header),
            _places(item.tested_in, "tested" in item.header),
            _places(item.lost_in, "lost" in item.header),
        ]
        for role, style in _ROLES.items()
        for name, item in items.items()
        if item.role == role and not item.been_here
    ]
    if rows:
        page.table(["item", "role", "found at", "asked for at", "lost at"], rows, indent=2)
    if unused := [name for name, item in items.items() if item.role == "unused"]:
        page.text(f"Never asked for: {listed(unused, most=60)}.", indent=2)
    if folded := sum(item.been_here for item in items.values()):
        page.text(styled(f'Left out: {counted(folded, "flag")} with no use but to mark "been here".', "dim"), indent=2)


def _doors(page: Page, ledger: Ledger) -> None:
    required = [[f"{door.source} → {door.target}", door.condition] for door in ledger.doors if door.required]
    doors, meaning = counted(len(ledger.doors), "door"), "links that depend on an item"
    if required:
        page.heading(f"Every win uses {len(required):,} of the {doors}", meaning)
        _table(page, ["door", "needs"], required)
    elif ledger.doors:
        page.heading(f"{doors}, none marked as required", meaning)


def _places(sections: list[str], in_header: bool) -> str:
    return listed(["the header"] * in_header + sections, most=4) or "-"


def _table(page: Page, headings: list[str], rows: Sequence[Sequence[object]]) -> None:
    page.table(headings, rows[:_ROWS], indent=2)
    if len(rows) > _ROWS:
        page.text(f"and {len(rows) - _ROWS:,} more (--json has them all)", indent=2)
