"""The elements of a page that its CSS hides or strikes out. Rules for one medium, under `@media`, are not read."""

from collections.abc import Callable, Iterator
from typing import Any

import cssselect
import tinycss2
from lxml import etree

from gamebook.formats.markup import Element

_PROPERTIES = {name: name for name in ("display", "visibility", "text-decoration")} | {
    "text-decoration-line": "text-decoration"
}
_Rank = tuple[int, ...]  # as the cascade ranks a declaration: !important, inline, then by specificity


class PageStyles:
    """`sheet` gives the text of the style sheet at an address, or "" if it cannot be had."""

    def __init__(self, root: Element, sheet: Callable[[str], str]) -> None:
        self._values: dict[tuple[Element, str], tuple[_Rank, str]] = {}
        for element in root.xpath("//*[@hidden]"):
            self._values[element, "display"] = (), "none"
        for holder in root.iter("style", "link"):
            is_sheet = holder.tag == "style" or holder.get("rel", "").lower() == "stylesheet"
            if is_sheet and holder.get("media", "").lower() != "print":
                self._read_sheet(root, holder.text or "" if holder.tag == "style" else sheet(holder.get("href", "")))
        for element in root.xpath("//*[@style]"):
            self._apply([element], _declarations(element.get("style")), (1,))
        self.hidden = self._with("display", "none") | self._with("visibility", "hidden")
        self.struck = self._with("text-decoration", "line-through")
        outermost = [element for element in self.hidden if self.hidden.isdisjoint(element.iterancestors())]
        if 2 * sum(map(_length, outermost)) > sum(map(_length, root.iter("body"))):
            self.hidden = set()  # such a page shows one section at a time, as its links are followed

    def _with(self, name: str, word: str) -> set[Element]:
        return {element for (element, own), (_, value) in self._values.items() if own == name and word in value.split()}

    def _read_sheet(self, root: Element, text: str) -> None:
        for rule in tinycss2.parse_stylesheet(text):
            if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
                for elements, specificity in _selected(root, rule.prelude):
                    self._apply(elements, declarations, (0, *specificity))

    def _apply(self, elements: list[Element], declarations: list[tuple[str, str, bool]], rank: _Rank) -> None:
        for element in elements:
            for name, value, important in declarations:
                if (important, *rank) >= self._values.get((element, name), ((), ""))[0]:
                    self._values[element, name] = (important, *rank), value


def _length(element: Element) -> int:
    return len("".join(element.text_content().split()))


def _declarations(block: Any) -> list[tuple[str, str, bool]]:
    return [
        (
            _PROPERTIES[found.lower_name],
            tinycss2.serialize(found.value).lower(),
            found.important,
        )
        for found in tinycss2.parse_blocks_contents(block)
        if found.type == "declaration" and found.lower_name in _PROPERTIES
    ]


def _selected(root: Element, selectors: Any) -> Iterator[tuple[list[Element], _Rank]]:
    """As in a browser, a selector that is not understood selects nothing."""
    try:
        for selector in cssselect.parse(tinycss2.serialize(selectors)):
            if not selector.pseudo_element:
                yield root.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector)), selector.specificity()
    except (cssselect.SelectorError, etree.XPathError, RecursionError, ValueError):
        return
