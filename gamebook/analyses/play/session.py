"""A play in progress: it tells what has happened, takes the reader's decisions, and takes them back."""

from dataclasses import dataclass, field

from gamebook.analyses.common.caveats import todo_caveats
from gamebook.analyses.common.memory import memory_bytes
from gamebook.analyses.common.result import OPTIONAL, Caveat, Result
from gamebook.analyses.play import events as ev
from gamebook.analyses.play.hints import Hints
from gamebook.analyses.play.menu import Menu, MenuItem, Menus
from gamebook.analyses.play.narrator import Story
from gamebook.analyses.play.sheet import AdventureSheet
from gamebook.analyses.play.stepper import Position, Stepper
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.machine import fault_at
from gamebook.support.errors import GamebookError


@dataclass(frozen=True)
class Choosable:
    answer: str
    label: str
    needs: str | None
    chance: float | None = field(metadata=OPTIONAL)


@dataclass(frozen=True)
class Played(Result):
    """`outcome` is None while the play goes on. `answers` repeat it, with the same `seed`."""

    seed: int
    outcome: str | None
    section: str | None
    route: list[str]
    answers: list[str]
    sheet: AdventureSheet
    options: list[Choosable]
    caveats: list[Caveat]


class Session:
    """`no_hints` says why hints were wanted and cannot be had."""

    def __init__(
        self, compiled: CompiledBook, seed: int, hints: bool = False, max_memory: int | str | None = None
    ) -> None:
        book, compiled = compiled.book, compiled.with_prose
        self.book, self.seed, self.wants_hints, self.no_hints = book, seed, hints, ""
        self.caveats = todo_caveats(book, "outcome")
        self._compiled, self._memory = compiled, memory_bytes(max_memory)
        self._stepper = Stepper(compiled.machine, seed)
        self._menus = Menus(self._stepper)
        self._hints: Hints | None = None
        self._past: list[tuple[Position, str]] = []
        self._at = self._stepper.run(Position(self._stepper.machine.first[1:4]))

    @property
    def story(self) -> Story:
        """What has happened since the last decision."""
        return self._at.story

    @property
    def section(self) -> str | None:
        return self._at.section

    @property
    def outcome(self) -> str | None:
        return self.story[-1].outcome if self.story and isinstance(self.story[-1], ev.Stopped) else None

    @property
    def is_unsolved(self) -> bool:
        """Whether the next call of `chances` must first solve the book."""
        return self.wants_hints and not self._hints and not self.no_hints

    def sheet(self) -> AdventureSheet:
        return self._stepper.clerk.sheet(self._at.state)

    def menu(self) -> Menu:
        return Menu("over", []) if self.outcome else self._menus.at(self._at)

    def check(self) -> None:
        """Raises the book's fault, if the play has met one."""
        if self.outcome == "fault":
            raise fault_at(self._stepper.machine.program, self._stepper.steps[self._at.state[0]])

    def chances(self) -> dict[MenuItem, float]:
        """The hint for each open offer, or none at all. The first call solves the book."""
        if not self.wants_hints or self.no_hints or self.outcome or self._at.rolled is None:
            return {}
        try:
            self._hints = self._hints or Hints(self._compiled, self._stepper, self._at.rolled, self._memory)
            return self._hints.chances(self._at, self.menu())
        except GamebookError as error:
            self._hints, self.no_hints = None, error.problems[0].message
            return {}

    def take(self, offer: MenuItem) -> None:
        """An open offer of the present menu."""
        at = self._at.onward()
        if offer.is_planned:
            at.plan += (offer.way,)
        elif self.menu().kind != "pause":
            self._stepper.take(at, offer.way)
        self._move_on(at, offer.key)

    def fight_on(self) -> None:
        """Finish this fight with no luck and no escape, against the first foe standing."""
        at = self._at.onward()
        at.fights_on = True
        self._move_on(at, "fight")

    def undo(self) -> bool:
        """False if there is nothing to take back."""
        if not self._past:
            return False
        self._at, _ = self._past.pop()
        return True

    def result(self) -> Played:
        chances = self.chances()
        stories = [*(at.story for at, _ in self._past), self.story]
        return Played(
            self.seed,
            self.outcome,
            self.section,
            [event.section.id for story in stories for event in story if isinstance(event, ev.Entered)],
            [answer for _, answer in self._past],
            self.sheet(),
            [Choosable(o.key, o.label, None if o.is_open else o.needs, chances.get(o)) for o in self.menu().shown],
            self.caveats + [Caveat("options", f"no hints: {self.no_hints}")] * bool(self.no_hints),
        )

    def _move_on(self, at: Position, answer: str) -> None:
        self._stepper.run(at)
        self._past.append((self._at, answer))
        self._at = at
