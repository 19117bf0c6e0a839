"""What a picture says, with nothing of how it looks: nodes, arrows, and the panels that frame them."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Note:
    """A line under a node's heading. `kind` is "title", "figure", or the kind of section that it tells of, if any."""

    text: str
    kind: str = ""


@dataclass(frozen=True)
class PictureNode:
    """`name` is made of `slug`s. `marks` are the node's kinds and roles: "death", "bottleneck", "route".

    `heat` is where it stands on the picture's scale, from 0 to 1. `colour`, as #rrggbb, is one that the user chose.
    """

    name: str
    heading: str
    notes: tuple[Note, ...] = ()
    marks: tuple[str, ...] = ()
    tooltip: str = ""
    heat: float | None = None
    colour: str = ""


@dataclass(frozen=True)
class Arrow:
    """`link` is the pair of sections that it joins, even where a connector stands for one of them."""

    source: str
    target: str
    label: str = ""
    marks: tuple[str, ...] = ()
    tooltip: str = ""
    link: tuple[str, str] | None = None


@dataclass
class Panel:
    """Nodes that are laid out together, in a frame if there is a title. `top` and `bottom` name some of them."""

    title: str = ""
    subtitle: str = ""
    nodes: list[PictureNode] = field(default_factory=list)
    top: list[str] = field(default_factory=list)
    bottom: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Scale:
    """What the heat of nodes means. `figures` are evenly spaced from 0 to 1; `cold` is for a node with none."""

    meaning: str
    figures: list[str]
    cold: str


@dataclass(frozen=True)
class Picture:
    """`threads` are arrows that are laid over the finished layout, and may join two panels.

    `legend` is the user's own colours, each with its words, in place of the kinds' colours.
    """

    title: str
    subtitle: str
    panels: list[Panel]
    arrows: list[Arrow]
    threads: list[Arrow] = field(default_factory=list)
    scale: Scale | None = None
    legend: list[tuple[str, str]] | None = None


def slug(section: str) -> str:
    """An id that is safe as a DOT name and an SVG id, and that no other section shares. It has no hyphen."""
    return re.sub(r"[^A-Za-z0-9_]", lambda match: f".{ord(match[0]):x}.", section) or "."
