"""Where each passage leads, once included passages, computed targets and links back are followed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from gamebook.formats.twine.reading import STRING, Exit, TwineReading, literal, shortened, strings
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_ASSIGNED = re.compile(rf"(?<![\w$])([$_]?\w++)\s*+(?:to\b|=|:)\s*+({STRING})")
_CODE = re.compile(r"^[$_]\w|\w\(.*\)$|[\"'] ?\+|\+ ?[\"']")
_BACK = re.compile(r"previous\(\)|\(history: ?\)'s last|last of \(history: ?\)")


@dataclass
class TwineWays:
    """`doubts` are the ways out that were not followed for sure, each with its offset in the passage."""

    links: list[Exit] = field(default_factory=list)
    doubts: list[tuple[str, int]] = field(default_factory=list)


class Exits:
    def __init__(self, readings: Mapping[str, TwineReading], code: str, file: str) -> None:
        self.file, self.followed, self.passages = file, 0, readings.keys()
        self.values: dict[str, dict[str, None]] = {}
        for variable, text in _ASSIGNED.findall(code):
            if (name := literal(text) or "") in readings:
                self.values.setdefault(variable, {})[name] = None
        widgets = {f"<<{name}>>": exits for reading in readings.values() for name, exits in reading.widgets.items()}
        written = widgets | {name: sorted([*r.exits, *r.calls], key=lambda e: e.at) for name, r in readings.items()}
        self.own = {
            name: [self._settled(e) for e in exits if self._matters(e, widgets)] for name, exits in written.items()
        }

    def targets(self, *kinds: str) -> set[str]:
        """The passages that exits of these kinds may name."""
        return {name for exits in self.own.values() for e in exits if e.kind in kinds for name in self._candidates(e)}

    def ways(self, names: list[str]) -> dict[str, TwineWays]:
        reached = {name: list(self.within(name)) for name in names}
        ways = {name: self._ways(exits) for name, exits in reached.items()}
        sources: dict[str, dict[str, None]] = {}
        for name, found in ways.items():
            for link in found.links:
                sources.setdefault(link.target, {})[name] = None
        for name, exits in reached.items():
            if back := next((exit for exit in exits if exit.kind == "back"), None):
                ways[name].links += [
                    replace(back, target=source, guard=f"the link back leads to {source}")
                    for source in sources.get(name, ())
                    if source != name
                ]
        return ways

    def within(self, name: str) -> Iterator[Exit]:
        """Its exits and those of all that it includes, which are placed at the include."""
        waiting, seen = self.own[name][::-1], {(name, False), (name, True)}
        while waiting:
            yield (exit := waiting.pop())
            self._count(1)
            for target in self._candidates(exit) if exit.kind == "include" else ():
                guard = exit.guard or (shortened(exit.target) if exit.computed else "")
                if target in self.own and (target, bool(guard)) not in seen:
                    seen.add((target, bool(guard)))
                    waiting += [replace(e, at=exit.at, guard=e.guard or guard) for e in reversed(self.own[target])]

    def _ways(self, exits: list[Exit]) -> TwineWays:
        ways = TwineWays()
        plain = {exit.target for exit in exits if exit.kind in ("link", "goto") and not exit.guard}
        for exit in exits:
            if doubt := self._doubt(exit):
                ways.doubts.append((doubt, exit.at))
            if exit.kind in ("link", "goto"):
                ways.links += [replace(exit, target=target) for target in self._candidates(exit)]
        jump = next((exit for exit in exits if exit.kind == "goto" and not exit.guard and not exit.computed), None)
        if jump and len(plain) > 1:
            ways.doubts.append((f"the passage goes to {jump.target} at once; its other links are left open", jump.at))
        return ways

    def _doubt(self, exit: Exit) -> str:
        if exit.kind == "unread":
            return f"{exit.target} were not read"
        if exit.computed:
            what = "an included passage" if exit.kind == "include" else "a link's target"
            left = "those that it may name are left open" if self._candidates(exit) else "it is not followed"
            return f"{what} is worked out in play, from {shortened(exit.target)}; {left}"
        if exit.kind == "include":
            return "" if exit.target in self.own else f"it includes {exit.target}, but no passage has that name"
        return ""

    def _matters(self, exit: Exit, widgets: Mapping[str, object]) -> bool:
        if exit.kind == "hint":
            return exit.target in self.passages
        return exit.target in widgets or not exit.target.startswith("<<")

    def _settled(self, exit: Exit) -> Exit:
        """Even [[a link]] may hold code, where no passage has that name."""
        if exit.kind == "hint":
            return replace(exit, kind="link")
        if exit.kind == "unread" or (exit.target in self.passages and not exit.computed):
            return exit
        if _BACK.fullmatch(exit.target):
            return replace(exit, kind="back", computed=False)
        return replace(exit, computed=exit.computed or bool(_CODE.search(exit.target[:200])))

    def _candidates(self, exit: Exit) -> list[str]:
        if not exit.computed:
            return [exit.target]
        held = [name for variable in re.findall(r"[$_]?\w+", exit.target) for name in self.values.get(variable, ())]
        self._count(len(held))
        return list(dict.fromkeys([*(name for name in strings(exit.target) if name in self.passages), *held]))

    def _count(self, exits: int) -> None:
        self.followed += exits
        if self.followed > limits.TWINE_LINKS:
            raise LimitError(Problem(f"its passages come to over {limits.TWINE_LINKS:,} links, the limit", self.file))
