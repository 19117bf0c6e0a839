"""A passage's text to its prose, links, hooks and macro calls."""

import re
from itertools import pairwise

from gamebook.formats.twine.harlowe.syntax import (
    CodeTerm,
    Hook,
    MacroCode,
    MarkupNode,
    PassageLink,
    Prose,
    ScriptTag,
    canonical,
    parsed,
    unparsed,
)
from gamebook.support import limits

_NAME = r"[$_](?=\d*[^\W\d])\w++"
_TOKEN = re.compile(
    r"\[\[(?!\[)(?P<link>(?:[^\]]|\](?!\])){1,1000}+)\]\]"
    r"|(?P<macro>\([$_]?[^\W\d][\w-]*+:(?!/))"
    rf"|(?P<variable>(?<![\w$]){_NAME}|\$(?=[^\W\d])\w++)(?P<fields>(?:'s +\w++){{0,9}})"
    r"|(?:\|(?P<before>[\w-]++)(?P<front>[>)]))?(?P<open>\[=*+)"
    r"|(?P<close>\])(?:(?P<back>[<(])(?P<after>[\w-]++)\|)?"
    r"|(?P<span><!--|<(?i:script|style)\b[^<>]*+>|`++)"
    r"""|(?P<tag></?[A-Za-z][\w-]*+(?:"[^"<]*+"|'[^'<]*+'|[^'"<>])*+>)"""
    r"|\{=*+|\}"
)
_IN_CODE = re.compile(r"""(?<=[\w)\]"'])'s(?=[\s(])|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|<!--|[()\["']""", re.DOTALL)
_HANDLER = re.compile(r"""\son\w+\s*=\s*(?:"([^"]*)"|'([^']*)')""")


class NestedTooDeep(Exception):
    """Its one argument is the offset."""


def read_markup(text: str) -> list[MarkupNode]:
    """Raises NestedTooDeep past the limit. As in Harlowe, a [ that is never closed is only text."""
    return _MarkupReader(text).nodes(0, 0)[0]


def split_link(inside: str) -> tuple[str, str]:
    """The label and the target, with their spaces."""
    if arrow := re.match(r"(.*)(?:->|\|)(.*)", inside, re.DOTALL):
        return arrow[1], arrow[2]
    target, arrowed, label = inside.partition("<-")
    return (label, target) if arrowed else (inside, inside)


class _MarkupReader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.unclosed: set[int] = set()
        self.missing: set[str] = set()

    def nodes(self, place: int, depth: int) -> tuple[list[MarkupNode], int | None]:
        """Up to the end; or with a `depth`, up to the ] of a code hook, with the offset after it if there is one."""
        hooks, endless = [Hook(place)], set()
        while found := _TOKEN.search(self.text, place):
            nodes, at = hooks[-1].nodes, found.start()
            nodes += [Prose(place, self.text[place:at])] if at > place else []
            place = found.end()
            if depth + len(hooks) > limits.NESTING or len(self.unclosed) > limits.NESTING:
                raise NestedTooDeep(at)
            if found["open"]:
                hooks.append(Hook(at, [], canonical(found["before"] or ""), found["front"] == ")"))
                nodes.append(hooks[-1])
                endless |= {hooks[-1]} if "=" in found["open"] else set()
            elif found["close"] and (depth or not endless.issuperset(hooks[1:])):
                while hooks[-1] in endless:
                    hooks.pop()
                if len(hooks) == 1:
                    return hooks[0].nodes, at + 1
                hook = hooks.pop()
                if found["after"]:
                    hook.name, hook.is_hidden = canonical(found["after"]), found["back"] == "("
            elif found["macro"]:
                code, place = self._macro(found, depth + len(hooks))
                nodes.append(code)
            else:
                place = self._other(found, nodes)
        hooks[-1].nodes += [Prose(place, self.text[place:])] if place < len(self.text) else []
        for outer, hook in reversed(list(pairwise(hooks))):
            if hook not in endless:
                outer.nodes[-1:] = [Prose(hook.at, "["), *hook.nodes]
        return hooks[0].nodes, None

    def _other(self, found: re.Match[str], nodes: list[MarkupNode]) -> int:
        at = found.start()
        if found["link"]:
            nodes.append(PassageLink(at, *split_link(found["link"])))
        elif found["variable"]:
            term = CodeTerm("variable", found["variable"], found["variable"])
            for key in found["fields"].replace("'s ", " ").split():
                term = CodeTerm("binary", "'s", f"{term.source}'s {key}", (term, CodeTerm("word", key, key)))
            nodes.append(MacroCode(at, term))
        elif found["tag"]:
            nodes += [ScriptTag(at, one or other) for one, other in _HANDLER.findall(found[0])]
            nodes.append(Prose(at, found[0]))
        elif found["span"]:
            tag = re.match(r"<(\w+)", found[0])
            closer = f"</{tag[1]}>" if tag else "-->" if found[0] == "<!--" else found[0]
            if (end := self._find(closer, found.end())) is None:
                nodes.append(Prose(at, found[0]))
                return found.end()
            inside = self.text[found.end() : end]
            if closer.lower() == "</script>":
                nodes.append(ScriptTag(at, inside))
            elif closer.startswith("`"):
                nodes.append(Prose(at, re.sub(r"[^\w\s]", lambda sign: f"&#{ord(sign[0])};", inside)))
            return end + len(closer)
        elif found["close"]:
            nodes.append(Prose(at, found[0]))
        return found.end()

    def _find(self, closer: str, place: int) -> int | None:
        if closer not in self.missing and (end := self.text.find(closer, place)) >= 0:
            return end
        self.missing.add(closer)
        return None

    def _macro(self, front: re.Match[str], depth: int) -> tuple[MacroCode, int]:
        start, brackets = front.start(), 1
        place: int | None = None if start in self.unclosed else front.end()
        blanked, hooks = [front[0]], {}
        while place is not None and (found := _IN_CODE.search(self.text, place)) and found[0] not in ('"', "'"):
            blanked.append(self.text[place : found.start()])
            if found[0] == "[":
                nodes, place = self.nodes(found.end(), depth + 1)
                hooks[found.start() - start] = Hook(found.start(), nodes)
                blanked.append("[" + " " * ((place or 0) - found.end() - 1) + "]")
            elif found[0] == "<!--":
                end = self._find("-->", found.end())
                place = end and end + 3
                blanked.append(" " * ((place or 0) - found.start()))
            else:
                place, brackets = found.end(), brackets + (found[0] == "(") - (found[0] == ")")
                blanked.append(found[0])
                if not brackets:
                    return MacroCode(start, parsed(self.text[start:place], "".join(blanked), hooks)), place
        self.unclosed.add(start)
        words = self.text[start : start + 80].partition("\n")[0].partition("[")[0]
        return MacroCode(start, unparsed(words, "it is never closed")), front.end()
