"""The events of a play, as a reader is told them."""

import re
from collections.abc import Iterable
from itertools import starmap

from gamebook.analyses.play import events as ev
from gamebook.analyses.play.needs import spoken
from gamebook.model.expressions import Rational
from gamebook.model.wording import listed, number_text
from gamebook.render.terminal.page import Page, styled

_ENDINGS = {
    "win": ("You have won.", "bold green"),
    "death": ("You are dead.", "bold red"),
    "end": ("Your adventure ends here.", "bold"),
    "stuck": ("You are stuck: no way on is open.", "bold yellow"),
    "unmapped": ("The book is not written beyond here.", "bold yellow"),
    "endless": ("From here the book goes round for ever, with nothing to decide.", "bold yellow"),
    "fault": ("The book asks for something that cannot be done.", "bold red"),
}


def tell(page: Page, story: Iterable[ev.Event]) -> Page:
    for event in story:
        match event:
            case ev.Entered(section):
                page.line("").text(styled(f"{section.id}  {section.title}", "bold cyan"))
                prose(page, event.text)
            case ev.Said(text):
                prose(page, text)
            case ev.Faced(foes, bonus, is_mock):
                for name, stats in foes:
                    numbers = ", ".join(f"{spoken(stat)} {number_text(value)}" for stat, value in stats.items())
                    numbers = numbers or "the book gives no stats, so you are taken to win"
                    page.text(styled(f"You fight {name}", "bold"), f": {numbers}", indent=2)
                if bonus:
                    page.text(f"You fight at {'+' * (bonus > 0)}{number_text(bonus)}.", indent=2)
                if is_mock:
                    page.text("It is a mock fight: it cannot kill you, and your wounds will not last.", indent=2)
            case ev.Round(number, own, standing, modifiers):
                sides = [[f"{spoken(name)} {number_text(n)}" for name, n in side] for side in (own.items(), standing)]
                aside = " against ".join(", ".join(side) for side in sides)
                page.text(styled(f"Round {number}", "bold"), styled(f" ({aside})", "dim"), indent=2)
                if modifiers:
                    page.text(f"This round, {listed(starmap(_modifier, modifiers))}.", indent=2)
            case ev.Stopped(outcome, label):
                words, style = _ENDINGS[outcome]
                if outcome == "unmapped" and label:
                    words, label = f"Section {label} is not written.", ""
                page.line("").text(styled(words, style), f" {label}" * (outcome != "fault"))
            case _:
                page.text(styled(*sentence(event)), indent=2)
    return page


def prose(page: Page, text: str) -> None:
    """An author's line ends are only where their editor's window ended; a blank line parts paragraphs."""
    for paragraph in filter(None, re.split(r"\n\s*\n", text.strip())):
        page.text(" ".join(paragraph.split())).line("")


def sentence(event: ev.Event) -> tuple[str, str]:
    """The words, and their style."""
    match event:
        case ev.Thrown(purpose, formula, faces, total):
            result = f" → {number_text(total)}" if total is not None and [total] != list(faces) else ""
            aim = f" for {spoken(purpose)}" * bool(purpose)
            throw = "pick from the Random Number Table" if event.is_picked else f"roll {formula}"
            return f"You {throw}{aim}: {_dice(faces)}{result}", ""
        case ev.Tested(stat, dice, passed):
            verdict = ("unlucky", "lucky") if stat.name.casefold() == "luck" else ("failed", "passed")
            words = f"You test your {spoken(stat.name)}: {_sum(dice)} against {number_text(stat.total)}"
            return f"{words}: {verdict[passed]}", "green" if passed else "red"
        case ev.Clashed(hero, foe, winner):
            verdict_text = "a tie" if winner is None else "you win" if winner is hero else "you lose"
            return f"{hero.name} {_sum(hero)}, {foe.name} {_sum(foe)}: {verdict_text}", ""
        case ev.Changed(name, before, after, foe_name):
            whose = f"{foe_name}'s" if foe_name else "Your"
            words = f"{whose} {spoken(name)}: {number_text(before)} → {number_text(after)}"
            return words + ", slain" * bool(foe_name and not after), "yellow" * (not foe_name)
        case ev.Marked(how, names):
            return f"You {how}: {listed(map(spoken, names), most=len(names))}", "yellow"
        case ev.Became(state, word):
            return f"Now {spoken(state)} is {spoken(word)}", "yellow"
        case ev.Overfilled(group, total, maximum):
            return (
                f"Too much in your {spoken(group)}: {number_text(total)}, with room for {number_text(maximum)}",
                "yellow",
            )
        case ev.Recovered(name, value):
            return f"The mock fight is over. Your {spoken(name)} is back to {number_text(value)}", "yellow"
        case ev.Acted(label):
            return label, "bold"
        case ev.Missed(label, needs):
            return f"{label} (needs {needs})", "dim"
        case ev.Postponed():
            return "What you planned to do waits: you will be asked again.", "dim"
        case ev.Unwritten(note):
            return f"Todo, left out of play: {note}", "magenta"
    raise TypeError(event)


def _modifier(kind: str, value: Rational) -> str:
    if kind == "bonus":
        return f"you fight at {'+' * (value > 0)}{number_text(value)} besides"
    if kind == "drains":
        return f"each foe also loses {number_text(max(value, 0))}"
    harm = f"{number_text(value)} times the harm" if value > 0 else "no harm"
    return f"you {'do' if kind == 'deals' else 'take'} {harm}"


def _dice(faces: ev.Faces) -> str:
    return "".join(f"[{face}]" for face in faces)


def _sum(score: ev.Score) -> str:
    base = f" {'-' if score.base < 0 else '+'} {number_text(max(score.base, -score.base))}" if score.base else ""
    return f"{_dice(score.faces)}{base} = {number_text(score.total)}"
