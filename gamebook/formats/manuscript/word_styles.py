"""Word's heading styles, and the automatic numbers that it shows but does not save."""

import re

from gamebook.formats.markup import Element

_DEEPEST_STYLE = 20  # a damaged file's styles can be based on each other


def attribute(element: Element, name: str) -> str:
    return str(element.get(f"{element.tag.rpartition('}')[0]}}}{name}", ""))


def setting(element: Element, *path: str) -> str | None:
    """The value of the element at that path below this one, if there is one."""
    found = None if element is None else element.find("/".join(f"{{*}}{step}" for step in path))
    return None if found is None else attribute(found, "val")


def _by(name: str, parent: Element, tag: str) -> dict[str, Element]:
    return {} if parent is None else {attribute(child, name): child for child in parent.iterchildren(f"{{*}}{tag}")}


def _whole(text: str | None) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else 0


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = _by("styleId", styles, "style")
        self._lists = _by("numId", numbering, "num")
        self._designs = _by("abstractNumId", numbering, "abstractNum")
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def is_contents(self, paragraph: Element) -> bool:
        return self._name(paragraph).startswith("toc ")

    def level(self, paragraph: Element) -> int:
        named = re.fullmatch("heading ([1-8])", self._name(paragraph))
        outline = self._inherited(paragraph, "outlineLvl")
        return int(named[1]) if named else _whole(outline) + 1 if outline and _whole(outline) < 8 else 0

    def next_number(self, paragraph: Element) -> str:
        """What Word shows before this paragraph, if that is in figures. Lists of one design share a count."""
        name = self._inherited(paragraph, "numPr", "numId") or ""
        if name not in self._lists:
            return ""
        depth = _whole(self._inherited(paragraph, "numPr", "ilvl"))
        design = setting(self._lists[name], "abstractNumId") or ""
        override = _by("ilvl", self._lists[name], "lvlOverride").get(str(depth))
        level = (_by("ilvl", self._designs.get(design), "lvl") | _by("ilvl", override, "lvl")).get(str(depth))
        counts = {above: count for above, count in self._counts.get(design, {}).items() if above <= depth}
        restart = None if (name, depth) in self._begun else setting(override, "startOverride")
        counts[depth] = (
            _whole(restart or setting(level, "start")) if restart or depth not in counts else counts[depth] + 1
        )
        self._counts[design] = counts
        self._begun.add((name, depth))
        if not (setting(level, "numFmt") or "decimal").startswith("decimal"):
            return ""
        return re.sub("%([1-9])", lambda at: str(counts.get(int(at[1]) - 1, 1)), setting(level, "lvlText") or "") + " "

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
