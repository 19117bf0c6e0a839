"""Word's heading styles, and the automatic numbers that it shows but does not save."""

import re

from gamebook.formats.markup import Element

_LOOKS = ("b", "vanish", "strike", "dstrike")
_DEEPEST_STYLE = 20  # a damaged file's styles can be based on each other


def attribute(element: Element, name: str) -> str:
    return str(element.get(f"{element.tag.rpartition('}')[0]}}}{name}", ""))


def setting(element: Element, *path: str) -> str | None:
    """The value of the element at that path below this one, if there is one."""
    for step in path:
        element = None if element is None else next(element.iterchildren(f"{{*}}{step}"), None)
    return None if element is None else attribute(element, "val")


def is_on(element: Element, *path: str) -> bool:
    return setting(element, *path) not in (None, "0", "false", "off")


def _by(name: str, parent: Element, tag: str) -> dict[str, Element]:
    return {} if parent is None else {attribute(child, name): child for child in parent.iterchildren(f"{{*}}{tag}")}


def _whole(text: str | None) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else 0


def _with_own_looks(holder: Element, inherited: set[str]) -> set[str]:
    own = {look for look in _LOOKS if setting(holder, "rPr", look) is not None}
    return inherited - own | {look for look in own if is_on(holder, "rPr", look)}


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = _by("styleId", styles, "style")
        self._lists = _by("numId", numbering, "num")
        self._designs = _by("abstractNumId", numbering, "abstractNum")
        self._counts: dict[str, dict[int, int]] = {}
        self._looks: dict[str, set[str]] = {}
        self._begun: set[tuple[str, int]] = set()

    def is_contents(self, paragraph: Element) -> bool:
        return self._name(paragraph).startswith("toc ")

    def level(self, paragraph: Element) -> int:
        named = re.fullmatch("heading ([1-8])", self._name(paragraph))
        outline = self._inherited(paragraph, "outlineLvl")
        return int(named[1]) if named else _whole(outline) + 1 if outline and _whole(outline) < 8 else 0

    def looks(self, run: Element) -> set[str]:
        """Which of bold, hidden and struck out it is, by its own settings or else by its styles.

        A look that both its character style and its paragraph's style set is off (ECMA-376, 17.7.3).
        """
        paragraph = next(run.iterancestors("{*}p"), None)
        styled = self._style_looks(setting(run, "rPr", "rStyle")) ^ self._style_looks(
            setting(paragraph, "pPr", "pStyle")
        )
        return _with_own_looks(run, styled)

    def _style_looks(self, name: str | None, depth: int = 0) -> set[str]:
        if name not in self._styles or depth > _DEEPEST_STYLE:
            return set()
        if name not in self._looks:
            style = self._styles[name]
            self._looks[name] = _with_own_looks(style, self._style_looks(setting(style, "basedOn"), depth + 1))
        return self._looks[name]

    def next_number(self, paragraph: Element) -> str:
        """What Word shows before this paragraph, if that is in figures. Lists of one design share a count."""
        name = self._inherited(paragraph, "numPr", "numId") or ""
        if name not in self._lists:
            return ""
        design = self._design(name)
        levels = _by("ilvl", self._designs.get(design), "lvl")
        depth = _whole(self._depth(paragraph, levels))
        override = _by("ilvl", self._lists[name], "lvlOverride").get(str(depth))
        level = (levels | _by("ilvl", override, "lvl")).get(str(depth))
        counts = {
            other: count
            for other, count in self._counts.get(design, {}).items()
            if other <= depth or depth >= _whole(setting(levels.get(str(other)), "lvlRestart") or str(other))
        }
        restart = None if (name, depth) in self._begun else setting(override, "startOverride")
        counts[depth] = (
            _whole(restart or setting(level, "start")) if restart or depth not in counts else counts[depth] + 1
        )
        self._counts[design] = counts
        self._begun.add((name, depth))
        if not (setting(level, "numFmt") or "decimal").startswith("decimal"):
            return ""
        return re.sub("%([1-9])", lambda at: str(counts.get(int(at[1]) - 1, 1)), setting(level, "lvlText") or "") + " "

    def _design(self, name: str) -> str:
        """A design can be only a pointer to a list style, whose own list has the levels."""
        design = setting(self._lists[name], "abstractNumId") or ""
        style = self._styles.get(setting(self._designs.get(design), "numStyleLink") or "")
        return setting(self._lists.get(setting(style, "pPr", "numPr", "numId") or ""), "abstractNumId") or design

    def _depth(self, paragraph: Element, levels: dict[str, Element]) -> str | None:
        """A level can claim the paragraphs of a style."""
        style = setting(paragraph, "pPr", "pStyle")
        claimed = next((depth for depth, level in levels.items() if style and setting(level, "pStyle") == style), None)
        return setting(paragraph, "pPr", "numPr", "ilvl") or claimed or self._inherited(paragraph, "numPr", "ilvl")

    def _name(self, paragraph: Element) -> str:
        return (setting(self._styles.get(setting(paragraph, "pPr", "pStyle") or ""), "name") or "").lower()

    def _inherited(self, paragraph: Element, *path: str) -> str | None:
        holder, parent = paragraph, setting(paragraph, "pPr", "pStyle")
        for _ in range(_DEEPEST_STYLE):
            if (value := setting(holder, "pPr", *path)) is not None or parent not in self._styles:
                return value
            holder = self._styles[parent]
            parent = setting(holder, "basedOn")
        return None
