"""Which changers belong to which hooks, and what each click, revision and (show:) is aimed at."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gamebook.formats.script.values import Value, Variable
from gamebook.formats.twine.harlowe.expressions import TRUE, joined, negated
from gamebook.formats.twine.harlowe.macros import CHANGERS, ROLES
from gamebook.formats.twine.harlowe.survey import HarloweSurvey, bare
from gamebook.formats.twine.harlowe.syntax import (
    CodeTerm,
    Hook,
    MacroCode,
    MarkupNode,
    PassageLink,
    Prose,
    descendants,
)
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

Fact = Literal["placed", "replaced", "hidden", "ran", "stopped", "shown", "picked"]
_DEEPEST_COPY = 8
_WHOLE_PAGE = ("page", "passage")
_BUILT_IN = (*_WHOLE_PAGE, "sidebar", "link")


@dataclass(frozen=True)
class Site:
    """A hook, or some `words` in a piece of prose."""

    node: MarkupNode
    words: str = ""


def attach(nodes: list[MarkupNode], survey: HarloweSurvey) -> list[MarkupNode]:
    """Moves each run of changers into the hook after it, at every depth. A link or command after one gets a hook."""
    for level in [nodes, *(part.nodes for part in descendants(nodes) if isinstance(part, Hook))]:
        done: list[MarkupNode] = []
        run: list[MarkupNode] = []
        for node in level:
            codes = [code for code in run if isinstance(code, MacroCode)]
            if run and isinstance(node, Prose) and node.text.strip(" \t\n\\") in ("", "+"):
                run.append(node)
            elif isinstance(node, MacroCode) and _may_attach(node.term, survey):
                if not (run and isinstance(run[-1], Prose) and "+" in run[-1].text):
                    done += run
                    run = []
                run.append(node)
            elif codes and _takes(node, codes[0].term, survey):
                hook = node if isinstance(node, Hook) else Hook(node.at, [node], is_written=False)
                hook.at, hook.changers, run = codes[0].at, [code.term for code in codes], []
                done.append(hook)
            else:
                done += [*run, node]
                run = []
        level[:] = done + run
    return nodes


def _may_attach(term: CodeTerm, survey: HarloweSurvey) -> bool:
    kinds = survey.kinds_of(term)
    return bool(kinds & {*CHANGERS, "boolean"}) or not (kinds or term.text in ROLES)


def _takes(node: MarkupNode, first: CodeTerm, survey: HarloweSurvey) -> bool:
    if isinstance(node, Hook):
        return not node.changers
    return isinstance(node, PassageLink | MacroCode) and survey.is_changer(first)


class HarlowePage:
    """Each fact about a hook is a made-up variable, which lasts for one page."""

    def __init__(self, survey: HarloweSurvey, is_harlowe_1: bool) -> None:
        self.survey, self.is_harlowe_1, self._copied = survey, is_harlowe_1, 0
        self.made_up: dict[tuple[object, Fact], str] = {}
        self.roots = {name: Hook(0, attach(nodes, survey)) for name, nodes in survey.nodes.items()}
        self._names: dict[MarkupNode, str] = {root: name for name, root in self.roots.items()}
        self.parents: dict[MarkupNode, Hook] = {}
        self.aimed_at: dict[MarkupNode, dict[Site, None]] = defaultdict(dict)
        self.replacers: dict[Site, list[Hook]] = defaultdict(list)
        self.revising: set[Hook] = set()
        self.hideable: set[Site] = set()
        self.replaceable: set[Site] = set()
        self._aims: Counter[str] = Counter()
        self._parts = {name: list(descendants([root])) for name, root in self.roots.items()}
        for hook in (part for parts in self._parts.values() for part in parts if isinstance(part, Hook)):
            self.parents.update(dict.fromkeys(hook.nodes, hook))
        for name, parts in self._parts.items():
            for part in parts:
                if isinstance(part, Hook):
                    for call in self.changers(part):
                        self._note(call, part, name)
                elif isinstance(part, MacroCode) and _is_aimed(part.term):
                    self._note(part.term, part, name)

    def fact(self, about: object, fact: Fact) -> Variable:
        return Variable(self.made_up.setdefault((about, fact), f"{fact} {len(self.made_up)}"))

    def may_copy(self, depth: int, nodes: Sequence[MarkupNode]) -> bool:
        """Whether there is room to translate them once more, within `depth` other copies."""
        if depth >= _DEEPEST_COPY or self._copied > limits.EXPANDED:
            return False
        self._copied += 1 + sum(1 for _ in descendants(nodes))
        return True

    def changers(self, hook: Hook) -> list[CodeTerm]:
        """With each that is stored in a variable written out, if it is a fixed one. Styles are left out."""
        found, waiting, seen = [], hook.changers[::-1], set()
        while waiting:
            if self.survey.kinds_of(term := bare(waiting.pop())) == {"style"} or term in seen:
                continue
            seen.add(term)
            stored = self.survey.only(term)
            is_fixed = self.survey.is_changer(stored) and all(part.kind != "variable" for part in stored.walk())
            if term.is_operator("+") or (is_fixed and stored is not term):
                waiting += reversed(term.parts) if term.is_operator("+") else [stored]
            else:
                found.append(term)
        return found

    def sites(self, call: CodeTerm, user: MarkupNode, passage: str) -> list[Site] | None:
        """What the macro is aimed at; None if that is not all known."""
        found: list[Site] = []
        aims = call.parts[1:] if call.text == "linkshow" else call.parts
        for aim in aims[:1] if is_click(call) else aims:
            for term in (part for part in aim.walk() if not part.is_operator("+") and part.kind != "group"):
                if term.kind == "hook_name" and term.text in _BUILT_IN:
                    is_whole = term.text in _WHOLE_PAGE
                    found.append(Site(self.roots[passage]) if is_whole else Site(self.roots[passage], term.text))
                    continue
                sites = [site for site in self._matches(term, passage) if user not in [*self.around(site.node)]]
                if not sites:
                    return None
                found += sites
        return found or None

    def around(self, node: MarkupNode) -> Iterator[Hook]:
        """The hooks that it lies in, from the inside out."""
        while outer := self.parents.get(node):
            yield (node := outer)

    def home(self, node: MarkupNode) -> str | None:
        """The passage that it is written in, unless it is in a string or a code hook."""
        return self._names.get([node, *self.around(node)][-1])

    def placed(self, site: Site, user: MarkupNode, is_clicked: bool = False) -> Value:
        """Whether the page has got as far as the site, given that it has got to `user`."""
        if site.node not in self.parents:
            return TRUE
        guard = next(h for h in self.around(site.node) if h.is_hidden or self.changers(h) or h not in self.parents)
        is_in_time = is_clicked or self.is_harlowe_1 or site.node.at <= user.at
        return TRUE if is_in_time and guard in [*self.around(user)] else self.fact(site, "placed")

    def present(self, site: Site, user: MarkupNode, is_clicked: bool) -> Value:
        """Whether it is on the page. A hook that is not shown is there, but has nothing to click."""
        holds, hook = [self.placed(site, user, is_clicked), *self.standing(site)], site.node
        if is_clicked and isinstance(hook, Hook) and (hook.is_hidden or self.changers(hook)):
            holds.append(joined("or", [self.fact(own, "ran") for own in (site, *map(Site, self.replacers[site]))]))
        return joined("and", holds)

    def standing(self, site: Site) -> list[Value]:
        """That the site has not been taken off the page. A hook is still there when its content is replaced."""
        conditions = self.intact(site) if site.words else self.unhidden(site)
        for hook in self.around(site.node):
            conditions += self.intact(Site(hook))
            if any(is_revision(call) for call in self.changers(hook)):
                break
        return conditions

    def intact(self, site: Site) -> list[Value]:
        return self.unhidden(site) + ([negated(self.fact(site, "replaced"))] if site in self.replaceable else [])

    def unhidden(self, site: Site) -> list[Value]:
        return [negated(self.fact(site, "hidden"))] if site in self.hideable else []

    def _matches(self, aim: CodeTerm, passage: str) -> Iterator[Site]:
        for name in self.survey.page_of(passage):
            for part in self._parts[name]:
                if aim.kind == "hook_name" and isinstance(part, Hook) and part.name == aim.text:
                    yield Site(part)
                elif aim.kind == "string" and aim.text and isinstance(part, Prose) and aim.text in part.text:
                    yield Site(part, aim.text)

    def _note(self, call: CodeTerm, user: MarkupNode, passage: str) -> None:
        if not _is_aimed(call):
            return
        sites = self.sites(call, user, passage) or ()
        self._aims[passage] += sum(self.home(site.node) == passage for site in sites)
        if self._aims[passage] > limits.HARLOWE_AIMS:  # each is written out, so many hooks of one name cost its square
            source = self.survey.passages[passage]
            message = f"the macros of {passage} are aimed at over {limits.HARLOWE_AIMS:,} places in it, the limit"
            raise LimitError(Problem(message, source.file, source.line_at(user.at), fix="give each hook its own name"))
        for site in sites:
            self.aimed_at[site.node][site] = None
            self.hideable.update([site] if call.text == "hide" else [])
            if is_revision(call) and isinstance(user, Hook) and not site.words:
                self.replacers[site].append(user)
                self.revising.add(user)
            if call.text.endswith("replace"):
                self.replaceable.add(site)
            if site in self.replaceable:
                self.replaceable.update(map(Site, self.replacers[site]))


def _is_aimed(call: CodeTerm) -> bool:
    return call.kind == "call" and (ROLES.get(call.text) in ("revision", "showing") or is_click(call))


def is_click(call: CodeTerm) -> bool:
    return call.text in ROLES and call.text.startswith(("click", "mouse"))


def is_revision(call: CodeTerm) -> bool:
    """Whether its hook is shown at what it is aimed at, and not where it is written."""
    return ROLES.get(call.text) in ("click", "revision") and call.text.endswith(("replace", "append", "prepend"))
