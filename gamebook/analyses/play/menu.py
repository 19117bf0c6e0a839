"""What the reader may answer. A number is always a section's, unless the book's sections have names."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, product
from string import ascii_lowercase

from gamebook.analyses.play import events as ev
from gamebook.analyses.play.needs import spoken
from gamebook.analyses.play.stepper import Position, Stepper
from gamebook.engine.machine import MachineState
from gamebook.model import statements as s
from gamebook.model.book import Group, Place, target_of
from gamebook.model.hiding import EARLIER
from gamebook.model.names import fold, plain_id
from gamebook.rules.steps import Decide, NoOp

COMMANDS = {"f": "fight", "s": "sheet", "u": "undo", "q": "quit", "h": "help", "?": "help"}
_KEYS = {"may": ("n", "y"), "unknown": ("n", "y"), "luck": ("", "l"), "escape": ("", "e")}
_SPELT_OUT = {"n": "no", "y": "yes", "l": "luck", "e": "escape"}


@dataclass(frozen=True)
class MenuItem:
    """`key` is what to type, and empty for Enter. `is_planned`: an action, to be taken on leaving the section.

    `hangs_on` has the words of the unknowns without which it would be closed.
    """

    key: str
    label: str
    way: int
    target: str = ""
    is_open: bool = True
    needs: str = ""
    is_secret: bool = False
    is_planned: bool = False
    hangs_on: str = ""


@dataclass(frozen=True)
class Menu:
    """`kind` is the Decide step's, or "pause". `planned` is what the actions already planned would do now."""

    kind: str
    offers: list[MenuItem]
    in_fight: bool = False
    planned: list[ev.Event] = field(default_factory=list)
    picks: int = 1  # how many things the book has the reader take or give up here, one at a time

    @property
    def shown(self) -> list[MenuItem]:
        return [offer for offer in self.offers if not offer.is_secret]

    @property
    def default(self) -> MenuItem | None:
        """What Enter takes: the option that does least in a fight, or the only way on."""
        ways = [offer for offer in self.shown if offer.is_open and not offer.is_planned]
        return next((offer for offer in ways if not offer.key or len(ways) == 1), None)

    def find(self, answer: str) -> MenuItem | None:
        """By its key, else by its section or its label. An open offer comes before a closed one."""
        if not answer:
            return self.default
        wanted = fold(plain_id(answer))
        offers = sorted(self.offers, key=lambda offer: not offer.is_open)
        keyed = [o for o in offers if wanted in (fold(o.key), _SPELT_OUT.get(o.key) if self.kind in _KEYS else None)]
        return next(iter(keyed or [o for o in offers if wanted in (fold(o.target), fold(o.label))]), None)


class Menus:
    def __init__(self, stepper: Stepper) -> None:
        self._stepper, self._book = stepper, stepper.machine.program.book
        self._is_numbered = 2 * sum(id[:1].isdecimal() for id in self._book.sections) > len(self._book.sections)
        decisions = [(i, step) for i, step in enumerate(stepper.steps) if isinstance(step, Decide)]
        self._actions = next(((i, step) for i, step in decisions if step.kind == "action"), None)

    def at(self, at: Position) -> Menu:
        step = self._stepper.steps[at.state[0]]
        if not isinstance(step, Decide):
            return Menu("pause", [MenuItem("", "Go on", 0)])
        ways = self._stepper.open_ways(at.state)
        if step.kind == "choice":
            actions, planned = self._plannable(at)
            return Menu("choice", [*self._choices(at, step, ways), *actions], planned=planned)
        keys = _KEYS.get(step.kind) or (["", *_letters(len(step.options))] if step.kind == "action" else None)
        keys = keys or _letters(len(step.options))
        offers = [MenuItem(keys[w], step.options[w].label, w, hangs_on=self._hangs_on(step, w, at.state)) for w in ways]
        if step.kind == "unknown":
            return Menu(step.kind, offers[::-1])
        if isinstance(step.source, Group):
            return Menu(step.kind, [replace(offer, label=spoken(offer.label)) for offer in offers])
        if isinstance(step.source, s.Choose | s.Lose) and step.source.count:
            picks = self._stepper.clerk.value(step.source.count, at.state)
            return Menu(step.kind, [replace(offer, label=spoken(offer.label)) for offer in offers], picks=picks)
        if isinstance(fight := step.source, s.Fight) and step.kind == "escape":
            offers[-1] = replace(offers[-1], target=fight.escape or "")
        elif step.kind == "action":
            target = self._stepper.steps[step.exits[0]].section or ""
            offers[0] = replace(offers[0], label=f"Go on to {target}", target=target)
        return Menu(step.kind, offers[::-1] if step.kind == "may" else offers, isinstance(step.source, s.Fight))

    def _hangs_on(self, step: Decide, way: int, state: MachineState) -> str:
        part = step.options[way].source
        if isinstance(step.source, s.Fight) and step.kind == "escape" and way:
            part = step.source.flight
        guard = s.condition_of(part) if part else None
        if step.kind == "choice" and isinstance(step.source, Place):
            guard = s.choice_guards(step.source.choices)[way]
        return self._stepper.clerk.hangs_on(guard, state) if guard else ""

    def _choices(self, at: Position, step: Decide, ways: list[int]) -> list[MenuItem]:
        choices = [option.source for option in step.options if isinstance(option.source, s.Choice)]
        keeps_secrets = any(not choices[way].hidden for way in ways)
        offers = []
        for way, choice in enumerate(choices):
            target, is_open = "" if choice.scene else target_of(self._book, at.section or "", choice), way in ways
            needs = "" if is_open else self._stepper.clerk.needs(choice, at.state)
            if is_open or not (choice.hidden or needs == EARLIER.word):
                is_secret = choice.hidden and keeps_secrets
                offer = MenuItem(target, step.options[way].label, way, target, is_open, needs, is_secret)
                offers.append(replace(offer, hangs_on=self._hangs_on(step, way, at.state)) if is_open else offer)
        if not self._is_numbered:
            places = count(1)
            return [offer if offer.is_secret else replace(offer, key=str(next(places))) for offer in offers]
        actions = len(self._actions[1].options) - 1 if self._actions else 0
        letters = iter(_letters(actions + len(offers))[actions:])
        return [offer if offer.target else replace(offer, key=next(letters)) for offer in _told_apart(offers)]

    def _plannable(self, at: Position) -> tuple[list[MenuItem], list[ev.Event]]:
        """The actions that would be open if the reader left now, after those already planned."""
        if self._actions is None:
            return [], []
        index, step = self._actions
        head = index  # the loop of actions begins a little earlier, by checking that their conditions can be worked out
        while not isinstance(self._stepper.steps[head], NoOp):
            head = self._stepper.machine.program.predecessors[head][0]
        trial = self._stepper.run(replace(at, state=(head, *at.state[1:]), story=[]), False, halt=index)
        ways = self._stepper.open_ways(trial.state)[1:] if trial.state[0] == index else []
        keys = _letters(len(step.options))
        offers = [
            MenuItem(
                keys[way - 1],
                step.options[way].label,
                way,
                is_planned=True,
                hangs_on=self._hangs_on(step, way, trial.state),
            )
            for way in ways
        ]
        return offers, trial.story if at.plan else []


def _told_apart(offers: list[MenuItem]) -> Iterator[MenuItem]:
    """A second open way to section 12 is 12.2, and a named section is "to cellar", apart from any command."""
    used: Counter[str] = Counter()
    for offer in offers:
        used[offer.target] += offer.is_open
        key = offer.key if offer.key[:1].isdecimal() else f"to {offer.key}"
        yield replace(offer, key=f"{key}.{used[offer.target]}" if offer.is_open and used[offer.target] > 1 else key)


def _letters(number: int) -> list[str]:
    letters = [letter for letter in ascii_lowercase if letter not in COMMANDS]
    keys = ("".join(spelt) for length in count(1) for spelt in product(letters, repeat=length))
    return [next(keys) for _ in range(number)]
