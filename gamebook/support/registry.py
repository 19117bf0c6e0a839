"""Holds things of one kind by name: ours, those that a program registers, and those that packages bring."""

from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from gamebook.support.errors import GamebookError, Problem


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)
OURS, REGISTERED = "gamebook", "this program"


class Registry(Generic[Item]):
    """Entry points take time to look through, so that is done only once something is wanted that is not at hand.

    `origins` says where each item came from. `faults` says, by its name, why an entry point was left out.
    """

    def __init__(self, kind: type[Item], group: str, ours: Iterable[Item]) -> None:
        self.kind, self.group = kind, group
        self.at_hand: dict[str, Item] = {}
        self.origins: dict[str, str] = {}
        self.faults: list[tuple[str, Problem]] = []
        self._has_looked = False
        for item in ours:
            self.add(item, OURS)

    def add(self, item: Item, origin: str = REGISTERED, replace: bool = False) -> None:
        owner = self.origins.get(item.name)
        if self.at_hand.get(item.name) is item:
            return
        if owner == OURS or (owner and not replace):
            fix = "give it another name" + ", or pass replace=True" * (owner != OURS and origin == REGISTERED)
            raise GamebookError(Problem(f"the name {item.name} is already in use, by {owner}", fix=fix))
        self.at_hand[item.name], self.origins[item.name] = item, origin

    def reserve(self, *names: str) -> None:
        """Names of ours that are kept elsewhere."""
        self.origins |= dict.fromkeys(names, OURS)

    def find(self, name: str) -> Item | None:
        return self.at_hand.get(name) or self.all().get(name)

    def all(self) -> dict[str, Item]:
        if not self._has_looked:
            self._has_looked = True  # first, for a plug-in may read a book as it is imported
            self._look()
        return self.at_hand

    def excuses(self, name: str = "") -> list[Problem]:
        """Why something may be missing: the fault of the entry point of that name, or else those of them all."""
        own = [problem for entry, problem in self.faults if entry == name]
        return own or [problem for _, problem in self.faults]

    def _look(self) -> None:
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=self.group), key=lambda entry: (entry.name, entry.value)):
            package = f"the package {entry.dist.name if entry.dist else entry.module}"
            try:
                item = entry.load()
                if not isinstance(item, self.kind):
                    raise GamebookError(f"{entry.value} is not a {self.kind.__name__}")
                if item.name != entry.name:
                    raise GamebookError(f"{entry.value} is named {item.name}, and its entry point must be too")
                self.add(item, package)
            except (Exception, SystemExit) as error:
                message = f"the plug-in {entry.name} ({self.group}, from {package}) is left out: {cause(error)}"
                self.faults.append((entry.name, Problem(message, fix="mend, upgrade or uninstall that package")))


def cause(error: BaseException) -> str:
    """What went wrong in a plug-in's code, on one line."""
    if isinstance(error, GamebookError):
        return "; ".join(problem.message for problem in error.problems)
    return f"{type(error).__name__}: {error}"
