"""A hook with its changers, as lines."""

from collections.abc import Sequence

from gamebook.formats.script.tree import Go, Line, Lines, Put, When
from gamebook.formats.script.values import UnreadValue, Value
from gamebook.formats.script.walking import values_within
from gamebook.formats.twine.harlowe.expressions import FALSE, TRUE, joined, negated, unread_value
from gamebook.formats.twine.harlowe.macros import ROLES
from gamebook.formats.twine.harlowe.page import Site, is_click, is_revision
from gamebook.formats.twine.harlowe.syntax import CodeTerm, Hook, MacroCode, MarkupNode, Prose, descendants
from gamebook.formats.twine.harlowe.translation import HarloweTranslation, is_only_prose
from gamebook.formats.twine.javascript.tokens import shortened

_MOST_CHANGERS = 4  # that are neither styles nor conditions; a hook with more is unknown
_DRAWN = ("passage link", "display", "print", "showing", "restart link", "input")


def is_condition(changer: CodeTerm) -> bool:
    """Whatever is not known to be some other changer may keep its hook from showing."""
    return changer.kind != "call" or ROLES.get(changer.text, "value") in ("condition", "value")


def condition(t: HarloweTranslation, hook: Hook) -> Value:
    """That of all its changers, leaving aside what an (else:) or (else-if:) asks of the hook before."""
    holds = joined("and", [_holds(t, changer) for changer in t.page.changers(hook) if is_condition(changer)])
    command = None if hook.is_written else hook.nodes[0]
    if isinstance(command, MacroCode) and ROLES.get(command.term.text) not in (None, *_DRAWN):
        return joined("or", [holds, UnreadValue(f"{shortened(command.term.source)} runs, having no hook around it")])
    return holds


def _holds(t: HarloweTranslation, changer: CodeTerm) -> Value:
    if changer.is_call("else", "testtrue", "testfalse"):
        return FALSE if changer.text == "testfalse" else TRUE
    if changer.is_call("if", "elseif", "unless") and len(changer.parts) == 1:
        holds = t.value(changer.parts[0])
        return negated(holds) if changer.text == "unless" else holds
    return t.value(changer) if t.survey.kinds_of(changer) <= {"boolean", "condition"} else unread_value(changer)


def placing(t: HarloweTranslation, node: MarkupNode) -> list[Line]:
    """Notes that the page has got as far as the node."""
    return [t.put(t.page.fact(site, "placed"), True) for site in t.page.aimed_at.get(node, ())]


def content(t: HarloweTranslation, hook: Hook) -> Lines:
    """What the hook does where it stands, once its conditions hold."""
    changers = [changer for changer in t.page.changers(hook) if not is_condition(changer)]
    if len(changers) > _MOST_CHANGERS:
        return t.unread(changers[0].source, hook)
    if hook.is_hidden or any(changer.text == "hidden" for changer in changers):
        return () if hook in t.page.aimed_at else _shown_unseen(t, hook)
    return _changed(t, hook, changers)


def _shown_unseen(t: HarloweTranslation, hook: Hook) -> Lines:
    """A hidden hook that nothing is known to be aimed at may yet be shown by code that was not followed."""
    calls = [call for name in ("show", "linkshow", "rerun") for _, call in t.survey.calls[name]]
    aims = [aim for call in calls for aim in call.parts[call.text == "linkshow" :]]
    is_named = any(aim.kind != "hook_name" or aim.text == hook.name for aim in aims)
    return t.unread(f"the hidden hook ?{hook.name}", *hook.nodes) if hook.name and is_named else ()


def _changed(t: HarloweTranslation, hook: Hook, changers: Sequence[CodeTerm]) -> Lines:
    if not changers:
        site = Site(hook)
        renewed = [t.put(t.page.fact(site, "replaced"), False)] if site in t.page.replaceable else []
        ran = [t.put(t.page.fact(site, "ran"), True)] if hook in t.page.aimed_at or hook in t.page.revising else []
        return (*renewed, *ran, *t.lines(hook.nodes, [*t.standing, *t.page.intact(site)]))
    call, rest = changers[0], changers[1:]
    role, first = ROLES[call.text], call.parts[0] if call.parts else None
    if role == "link":
        lines = _changed(t, hook, rest)
        if call.text == "linkrevealgoto" and first:
            named = [part for part in call.parts if not t.survey.is_changer(part)]
            lines += (Go(t.value(named[-1] if named else first), **t.place),)
        repeats = call.text in ("linkrepeat", "linkrerun") and not is_only_prose(lines)
        return (t.offer(t.label(first), lines, repeats),)
    if role in ("click", "revision"):
        return _aimed(t, hook, call, rest)
    if role == "timer":
        return _timed(t, hook, call, rest)
    if role == "loop":
        return _looped(t, hook, call, rest)
    return () if role == "verbatim" else _changed(t, hook, rest)


def seen(t: HarloweTranslation, call: CodeTerm, user: MarkupNode) -> Value:
    """Whether what the macro is aimed at is on the page."""
    sites = t.page.sites(call, user, t.passage.name)
    unknown = UnreadValue(f"the page has what {shortened(call.source)} is aimed at")
    if sites is None or any(site.node not in t.page.aimed_at for site in sites):
        return unknown
    found = [t.page.present(site, user, is_click(call)) for site in sites]
    is_written_here = any(t.page.home(site.node) == t.passage.name for site in sites)
    is_printed = not is_written_here and any(site.words and t.survey.may_print(site.words) for site in sites)
    return joined("or", [*found, unknown] if is_printed else found)


def click_label(t: HarloweTranslation, call: CodeTerm, user: MarkupNode) -> str:
    """The words that are clicked."""
    for site in t.page.sites(call, user, t.passage.name) or ():
        if isinstance(site.node, Hook) and site.node.name:
            words = "".join(part.text for part in descendants(site.node.nodes) if isinstance(part, Prose))
            return shortened(t.label(CodeTerm("string", words, ""))) or f"?{site.node.name}"
    return t.label(call.parts[0] if call.parts else None)


def _aimed(t: HarloweTranslation, hook: Hook, call: CodeTerm, rest: Sequence[CodeTerm]) -> Lines:
    page, sites = t.page, t.page.sites(call, hook, t.passage.name) or []
    standing = t.standing
    if is_revision(call):
        standing = page.standing(sites[0]) if len(sites) == 1 and not sites[0].words else []
    with t.changed(standing=standing):
        lines = _changed(t, hook, rest)
    is_prose = is_only_prose(lines)
    if call.text.endswith("replace"):
        gone = [other for site in sites for other in (site, *map(Site, page.replacers.get(site, ())))]
        lines = (*(t.put(page.fact(site, "replaced"), True) for site in dict.fromkeys(gone)), *lines)
    holds = seen(t, call, hook)
    if is_prose and any(isinstance(value, UnreadValue) for value in values_within(holds)):
        holds = TRUE
    if ROLES[call.text] == "revision":
        return t.when(holds, lines)
    with t.changed(standing=[]):
        return (t.offer(click_label(t, call, hook), lines, call.text.endswith("rerun") and not is_prose, holds),)


def _timed(t: HarloweTranslation, hook: Hook, call: CodeTerm, rest: Sequence[CodeTerm]) -> Lines:
    with t.changed(timer=hook):
        lines = _changed(t, hook, rest)
    stopped = t.page.fact(hook, "stopped")
    if is_only_prose([line for line in lines if not (isinstance(line, Put) and line.name == stopped.name)]):
        return lines
    label = f"wait {t.label(call.parts[0])}" if call.parts and call.text in ("live", "after") else "wait"
    if call.text == "live":
        is_once = t.put(stopped, True) in lines or not any(isinstance(line, Put | When) for line in lines)
        return (t.offer(label, lines),) if is_once else (t.offer(label, lines, True, negated(stopped)),)
    if call.text == "after":
        return (t.offer(label, lines),)
    if call.text != "event" or not call.parts or not call.parts[0].is_operator("when"):
        return (t.offer(label, lines, False, unread_value(call)),)
    test = call.parts[0].parts[-1]
    if test.is_operator(">", ">=") and test.parts[0].text == "time":
        return (t.offer(label, lines),)
    holds = t.value(test)
    if not t.page.may_copy(len(t.running), hook.nodes * 2):
        return t.unread(call.source, *hook.nodes)
    return (When(holds, lines, (t.offer(label, lines, False, holds),), shortened(call.source), **t.place),)


def _looped(t: HarloweTranslation, hook: Hook, call: CodeTerm, rest: Sequence[CodeTerm]) -> Lines:
    each = call.parts[0] if call.parts else call
    items = t.expressions.items(call.parts[1:])
    test = each.parts[1] if each.kind == "binary" and each.text == "where" else None
    variable = each.parts[0] if test or each.is_operator("each") else each
    variable = variable.parts[0] if variable.is_operator("each") else variable
    if items is None or variable.kind != "variable" or not t.page.may_copy(len(t.running), hook.nodes * len(items)):
        return t.unread(call.source, *hook.nodes, call)
    lines: list[Line] = []
    bound = t.expressions.bound
    for item in items:
        t.expressions.bound = {**bound, variable.text: bound.get(item.text, item) if item.kind == "variable" else item}
        with t.changed(running=[*t.running, hook]):
            lines += t.when(t.value(test, variable) if test else TRUE, _changed(t, hook, rest))
    t.expressions.bound = bound
    return tuple(lines)


def showing(t: HarloweTranslation, code: MacroCode) -> Lines:
    """(show:), (hide:), (rerun:) and (link-show:). A hidden hook runs when it is first shown."""
    call, page = code.term, t.page
    lines: list[Line] = []
    for site in page.sites(call, code, t.passage.name) or ():
        hook = site.node
        if not isinstance(hook, Hook) or site.words:
            continue
        if site in page.hideable and call.text != "rerun":
            lines.append(t.put(page.fact(site, "hidden"), call.text == "hide"))
        changers = page.changers(hook)
        may_wait = hook.is_hidden or any(is_condition(changer) or changer.text == "hidden" for changer in changers)
        if call.text == "rerun" or (call.text != "hide" and may_wait):
            waiting = TRUE if call.text == "rerun" else negated(page.fact(site, "ran"))
            lines += t.when(joined("and", [page.placed(site, code), waiting]), _run_again(t, hook, call))
    return (t.offer(t.label(call.parts[0]), lines),) if call.text == "linkshow" and call.parts else tuple(lines)


def _run_again(t: HarloweTranslation, hook: Hook, call: CodeTerm) -> Lines:
    if hook in t.running and call.text != "rerun":
        return ()
    if hook in t.running or not t.page.may_copy(len(t.running), hook.nodes):
        return t.unread(call.source, *hook.nodes)
    changers = [changer for changer in t.page.changers(hook) if not is_condition(changer)]
    home = t.survey.passages[t.page.home(hook) or t.passage.name]
    with t.changed(running=[*t.running, hook], standing=t.page.standing(Site(hook)), passage=home, at=hook.at):
        return _changed(t, hook, changers)
