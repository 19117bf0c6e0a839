"""The script tree.

On entering a passage, its lines run from the top. They show text, change variables, and put offers on the page. Then
the player takes an offer, and its lines run, which may add more offers. That goes on until a `Go` leaves the page.
A page with no offer left is where the story stops.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from gamebook.formats.script.values import Constant, Value


@dataclass(frozen=True, slots=True)
class Placed:
    """Where it is written. `file` is "" in a story of one file, and `column` counts from 1."""

    file: str = field(default="", compare=False, repr=False, kw_only=True)
    line: int = field(default=0, compare=False, repr=False, kw_only=True)
    column: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Show(Placed):
    """A paragraph of prose, as plain text."""

    text: str


@dataclass(frozen=True, slots=True)
class Put(Placed):
    """An assignment. To set a whole object, a dialect puts None in its name and then a value in each field."""

    name: str
    value: Value


@dataclass(frozen=True, slots=True)
class Ask(Placed):
    """The player types or picks a value, at once. With no `options`, it can be any word, or any number."""

    name: str
    options: tuple[Value, ...] = ()
    is_number: bool = False


@dataclass(frozen=True, slots=True)
class When(Placed):
    """An `if`, with its `else`. `words` is the condition as the author wrote it."""

    condition: Value
    then: Lines
    otherwise: Lines = ()
    words: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Offer(Placed):
    """A link, a button, or a timer to wait for. Once taken it is gone from the page, unless it `repeats`.

    A plain link to a passage is an offer whose lines are one `Go`. One with `only_while` can be taken, and counts as
    being on the page, only at times when that holds.
    """

    label: str
    lines: Lines
    repeats: bool = False
    only_while: Value | None = None


@dataclass(frozen=True, slots=True)
class Go(Placed):
    """Enters a passage. If it `is_deferred`, the lines that are running finish first, and the last such `Go` wins."""

    target: Value
    is_deferred: bool = False


@dataclass(frozen=True, slots=True)
class Include(Placed):
    """Runs the lines of a passage or a widget here, without entering it. A dialect `Put`s any arguments first."""

    target: Value


@dataclass(frozen=True, slots=True)
class Restart(Placed):
    """Starts the story again with nothing kept, or undoes a turn: neither gets a player anywhere new."""


@dataclass(frozen=True, slots=True)
class UnreadCode(Placed):
    """Code that was not understood, with all that it may do.

    It may set the variables that it `writes`, where an object's name covers its fields and "*" covers all. It may lead
    to the passages among its `targets`, or with `leads_anywhere` to any. Code that can do neither is left out.
    """

    words: str
    writes: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    leads_anywhere: bool = False
    reads: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Malformed(Placed):
    """Code that the story's own runtime would refuse. It does nothing, and is a warning."""

    message: str


Line = Show | Put | Ask | When | Offer | Go | Include | Restart | UnreadCode | Malformed
Lines = tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class ScriptPassage(Placed):
    """`text` is all of its prose. One that `is_apart` (a widget, a header, a dialog) is no section unless entered.

    `outcome` is "win" or "death" if its tags say so. It `is_used` if the story can show it in some other way.
    """

    name: str
    lines: Lines
    text: str = ""
    outcome: str = ""
    is_apart: bool = False
    is_used: bool = False


@dataclass(frozen=True)
class ScriptStory:
    """`setup` runs once, before the start. `header` and `footer` run around the lines of each passage entered.

    `menu` runs after the footer, and stands beside the page: its offers do not keep a page from being an ending.
    `scripts` may run at any time. `unset` is the value of a variable before it is set. The `temporary` variables are
    unset on entering a passage, and the `made_up` ones are the dialect's own, which no answer may show.
    """

    passages: tuple[ScriptPassage, ...]
    start: str
    title: str = ""
    author: str = ""
    setup: Lines = ()
    header: Lines = ()
    footer: Lines = ()
    menu: Lines = ()
    scripts: tuple[UnreadCode, ...] = ()
    unset: Constant = field(default_factory=lambda: Constant(None))
    temporary: frozenset[str] = frozenset()
    made_up: frozenset[str] = frozenset()
