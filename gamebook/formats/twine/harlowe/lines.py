"""A run of prose, links, macros and hooks, as lines."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from gamebook.formats.script.tree import Line, Lines, Placed, Show, When
from gamebook.formats.script.values import UnreadValue, Value, Variable
from gamebook.formats.twine import javascript
from gamebook.formats.twine.harlowe import commands, hooks
from gamebook.formats.twine.harlowe.expressions import TRUE, joined, negated
from gamebook.formats.twine.harlowe.macros import ROLES
from gamebook.formats.twine.harlowe.syntax import Hook, MacroCode, MarkupNode, PassageLink, Prose, ScriptTag
from gamebook.formats.twine.harlowe.translation import HarloweTranslation, plain
from gamebook.formats.twine.javascript.tokens import shortened
from gamebook.support import limits


def words_of(node: MarkupNode) -> str:
    """Its markup as the player may see it, with every hook shown."""
    if isinstance(node, Hook):
        return "".join([*(words_of(MacroCode(0, changer)) for changer in node.changers), *map(words_of, node.nodes)])
    if isinstance(node, MacroCode):
        term = node.term
        is_shown = term.kind == "call" and term.parts and (term.text.startswith("link") or term.text == "print")
        if is_shown and term.parts[0].kind == "string":
            return "" if "[" in term.parts[0].text or ":" in term.parts[0].text else term.parts[0].text
        shown = term.parts[0] if is_shown else term
        return "" if shown.kind in ("call", "unparsed") else shortened(shown.source)
    return node.text if isinstance(node, Prose) else node.label if isinstance(node, PassageLink) else ""


def read_lines(t: HarloweTranslation, nodes: Sequence[MarkupNode]) -> Lines:
    lines: list[Line] = []
    words: list[str] = []
    runs = _runs(t, nodes)
    nested = {run[0]: run for run in runs if _is_plain(t, run, nodes)}
    done = {hook for run in nested.values() for hook in run}
    flags = {hook: t.page.fact(run[0], "shown") for run in runs if run[0] not in nested for hook in run}

    def show() -> None:
        lines.extend(Show(text, **t.place) for text in plain("".join(words)).split("\n\n") if text)
        words.clear()

    for node in nodes:
        t.at = t.at if t.is_printing else node.at
        found: Sequence[Line] = ()
        if isinstance(node, Hook):
            show()
            if node in nested:
                found = _nested(t, nested[node])
            elif node not in done:
                found = _flagged(t, node, flags[node]) if node in flags else hooks.content(t, node)
        else:
            words.append(words_of(node))
            found = _single(t, node)
            if isinstance(node, MacroCode) and ROLES.get(node.term.text) in ("jump", "display"):
                show()
        lines += [*hooks.placing(t, node), *t.questions, *found]
        t.questions.clear()
    show()
    return tuple(lines)


def _single(t: HarloweTranslation, node: Prose | PassageLink | MacroCode | ScriptTag) -> Lines:
    match node:
        case Prose():
            return ()
        case PassageLink():
            return (commands.passage_link(t, node),)
        case MacroCode():
            return commands.command(t, node)
        case ScriptTag():
            code = javascript.effects(node.code, Placed(**t.place), t.survey.passages)
            return (code,) if code else ()
        case _:
            assert_never(node)


def _follows(t: HarloweTranslation, hook: Hook) -> str:
    """ "else" or "elseif", if it has one."""
    return next((changer.text for changer in t.page.changers(hook) if changer.is_call("else", "elseif")), "")


def _runs(t: HarloweTranslation, nodes: Sequence[MarkupNode]) -> list[list[Hook]]:
    """Each hook that has changers, with the (else-if:) and (else:) hooks that look back to it."""
    runs: list[list[Hook]] = []
    for hook in (node for node in nodes if isinstance(node, Hook) and node.changers):
        if runs and _follows(t, hook):
            runs[-1].append(hook)
        else:
            runs.append([hook])
    return runs


def _is_plain(t: HarloweTranslation, run: list[Hook], nodes: Sequence[MarkupNode]) -> bool:
    """Whether it is one if-else, with nothing between its hooks, and leaves the tree shallow enough."""
    if len(run) == 1:
        return True
    if t.depth + len(run) > limits.NESTING or any(_follows(t, hook) == "else" for hook in run[:-1]):
        return False
    first = bisect_left(nodes, run[0].at, key=lambda node: node.at)
    between = [node for node in nodes[first : bisect_left(nodes, run[-1].at, key=lambda n: n.at)] if node not in run]
    is_blank = all(isinstance(node, Prose) and not plain(node.text) for node in between)
    return is_blank and not any(hook in t.page.aimed_at for hook in run[1:])


def _branch(t: HarloweTranslation, hook: Hook, is_first: bool) -> tuple[Lines, When]:
    """What runs before the hook's condition is tested, and the hook under its own condition."""
    t.at = t.at if t.is_printing else hook.at
    before: list[Line] = []
    with t.changed(questions=[]):
        holds = hooks.condition(t, hook)
        for changer in hook.changers:
            before += [*commands.fault(t, changer), *t.side_effects(changer)]
        if is_first and _follows(t, hook):
            before += t.malformed(f"{shortened(hook.changers[0].source)} has no (if:) before it")
            holds = joined("and", [holds, UnreadValue("an (else:) with no (if:) shows its hook")])
        words = shortened("+".join(changer.source for changer in hook.changers))
        when = When(holds, hooks.content(t, hook), (), words, **t.place)
        return (*before, *t.questions), when


def _nested(t: HarloweTranslation, run: list[Hook]) -> Lines:
    lines: Lines = ()
    with t.changed(depth=t.depth + len(run)):
        branches = [_branch(t, hook, hook is run[0]) for hook in run]
    for before, when in reversed(branches):
        lines = (
            (*before, *when.then) if when.condition == TRUE and not lines else (*before, replace(when, otherwise=lines))
        )
    return lines


def _flagged(t: HarloweTranslation, hook: Hook, shown: Variable) -> Lines:
    """`shown` says whether the last hook was shown. An (else-if:) that fails leaves it as it is."""
    follows = _follows(t, hook)
    before, when = _branch(t, hook, False)
    holds: Value = joined("and", [negated(shown), when.condition]) if follows else when.condition
    otherwise = () if follows == "elseif" else (t.put(shown, False),)
    return (*before, replace(when, condition=holds, then=(t.put(shown, True), *when.then), otherwise=otherwise))
