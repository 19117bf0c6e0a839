"""A route as a walkthrough."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from rich.text import Text

from gamebook.analyses.common.walkthrough import RouteStep
from gamebook.analyses.route import Route
from gamebook.model.book import Book
from gamebook.model.wording import counted, listed, percent
from gamebook.render.terminal.chances import how_often
from gamebook.render.terminal.page import Page, styled
from gamebook.render.terminal.trust import route_opening


def route_page(found: Route, book: Book, wishes: Mapping[str, Any]) -> Page:
    """`wishes` are the options that the route was asked for with."""
    page = Page() if wishes.get("ignore_items") else route_opening(book, found.route is not None, found.assumes)
    if found.route is None:
        kind = "sure route" if wishes.get("sure") else "route"
        return page.heading(f"There is no {kind}" if found.shortest else f"No {kind} was found").text(found.blocked)
    page.heading(_headline(found, wishes))
    if wishes.get("ignore_items"):
        page.text("It ignores items, counters and dice, so a real play may not be able to follow it.")
    elif found.chance is not None:
        hoping = "If all that it assumes is so, the" if found.assumes else "The"
        page.text(
            f"{hoping} chance of winning by just these sections is {percent(found.chance)}. "
            "With other dice, other deeds may be best: gamebook odds --detail says when."
        )
    elif any(step.dice or step.fights for step in found.steps):
        page.text("The dice fall as well as they can.")
    rows: list[tuple[object, Text]] = []
    if found.setup and (preparations := list(_events(found.setup))):
        rows.append(("set-up", Text("; ").join(preparations)))
    runs_on = False
    for step, onward in zip(found.steps, [*found.route[1:], None], strict=True):
        events, turn = list(_events(step)), _turn(step, onward, book)
        is_plain = turn == f"turn to {onward}"
        if runs_on and is_plain and not events:
            rows[-1][1].append(styled(f" → {onward}"))
        else:
            rows.append((styled(step.section, "bold"), Text("; ").join([*events, styled(turn)])))
        runs_on = is_plain
    return page.line().table([">", ""], rows)


def _headline(found: Route, wishes: Mapping[str, Any]) -> str:
    fights = sum(len(step.fights) for step in found.steps)
    size = counted(len(found.steps), "section") + (f" and {counted(fights, 'fight')}" if fights else "")
    what = f"way to {wishes['to']}" if wishes.get("to") else "win"
    what = ("sure " if wishes.get("sure") else "hoped-for " if found.assumes else "") + what
    for wish, word in (("minimize", "least"), ("maximize", "most")):
        if wishes.get(wish):
            return f"The {what} with the {word} {wishes[wish]} has {found.value}, and takes {size}"
    if wishes.get("safest"):
        if found.assumes:
            return f"The likeliest {what} takes {size}"
        return f"The best reader wins {how_often(found.value or 0)}, and the likeliest way takes {size}"
    if wishes.get("ignore_items"):
        return f"The naive route takes {size}"
    return f"The shortest {what} {'' if found.shortest else 'found '}takes {size}"


def _events(step: RouteStep) -> Iterator[Text]:
    for words in step.assumes:
        yield styled(f"assumes “{words}”", "yellow")
    for foes in step.fights:
        yield styled(f"fight {foes}", "yellow")
    for throw in step.dice:
        yield styled(throw, "magenta")
    for deed, times in Counter(step.does).items():
        yield styled(f"“{deed}”" + (f" ×{times}" if times > 1 else ""))
    if step.needs:
        yield styled(f"needs {listed(step.needs)}", "green")
    for flag in step.gains:
        later = list(dict.fromkeys(step.needed_at.get(flag, [])))
        yield styled(f"get {flag} (needed at {listed(later)})", "bold blue") if later else styled(f"get {flag}", "blue")
    if step.loses:
        yield styled(f"lose {listed(step.loses)}")


def _turn(step: RouteStep, onward: str | None, book: Book) -> str:
    if onward is None:
        ending = book.sections[step.section or ""].ending
        return ": ".join(filter(None, (ending.outcome, ending.label))) if ending else "you are there"
    choice = step.choice or ""
    if choice == f"Escape to {onward}":
        return f"escape to {onward}"
    label = "" if choice in (f"Turn to {onward}", f"Go to {onward}") else f" “{choice}”"
    said = {"", "lucky", "unlucky", "passed", "failed", " and ".join(step.needs)}
    return f"turn to {onward}{label}" + ("" if step.condition in said else f" ({step.condition})")
