"""Links, and the macros and variables that stand by themselves in a passage, as lines."""

import re
from functools import reduce

from gamebook.formats.script.tree import Go, Include, Line, Lines, Offer, Restart, UnreadCode
from gamebook.formats.script.values import Constant, RandomPick, UnreadValue, Value
from gamebook.formats.twine.harlowe import hooks
from gamebook.formats.twine.harlowe.assignments import assignments, bound, is_stored_code
from gamebook.formats.twine.harlowe.expressions import operation
from gamebook.formats.twine.harlowe.macros import CHANGERS, ROLES
from gamebook.formats.twine.harlowe.page import attach, is_click
from gamebook.formats.twine.harlowe.survey import bare, name_of
from gamebook.formats.twine.harlowe.syntax import CodeTerm, MacroCode, MarkupNode, PassageLink, Prose
from gamebook.formats.twine.harlowe.translation import HarloweTranslation, plain
from gamebook.formats.twine.javascript.tokens import shortened
from gamebook.support.errors import did_you_mean

_MOST_PIECES = 20  # of a computed name; one with more is unknown
_JAVASCRIPT = re.compile(r"[\w)\]]\.[A-Za-z]|\w\[|[=!]=|&&|\|\||\w\(")


def passage_link(t: HarloweTranslation, link: PassageLink) -> Offer:
    go = Go(_target(t, link.target), **t.place)
    return t.offer("" if link.label == link.target else plain(link.label), [go])


def _target(t: HarloweTranslation, written: str) -> Value:
    """A name that no passage has is read as markup."""
    passages = t.survey.passages
    nodes = [] if written in passages else t.survey.markup(written)
    if not any(isinstance(node, MacroCode) for node in nodes):
        others = [written.replace("\n", " "), *([plain(written)] if written == written.strip() else [])]
        return Constant(next((name for name in (written, *others) if name in passages), others[0]))
    pieces: list[Value] = []
    for node in nodes:
        if isinstance(node, MacroCode) and len(nodes) <= _MOST_PIECES:
            pieces.append(t.value(node.term.parts[0] if node.term.is_call("print") and node.term.parts else node.term))
        else:
            pieces.append(Constant(node.text) if isinstance(node, Prose) else UnreadValue(shortened(written)))
    return reduce(lambda a, b: operation("+", a, b), pieces) if len(nodes) <= _MOST_PIECES else UnreadValue(written)


def fault(t: HarloweTranslation, call: CodeTerm) -> Lines:
    """Before 3.3, Harlowe runs any JavaScript that is in a macro call. A story's own JavaScript can add macros."""
    if call.fault:
        is_script = not t.refuses_javascript and _JAVASCRIPT.search(call.source)
        return () if is_script else t.malformed(f"{shortened(call.source)} cannot be read: {call.fault}")
    if call.kind != "call" or call.text in ROLES or call.text[:1] in "$_" or call.text in t.survey.script_words:
        return ()
    guess = did_you_mean(call.text, ROLES)
    return t.malformed(f"Harlowe has no macro called {call.source.partition(':')[0]}:)" + f"; {guess}" * bool(guess))


def command(t: HarloweTranslation, code: MacroCode) -> Lines:
    call = code.term
    if call.kind != "call":
        return printed(t, call)
    role, last = ROLES.get(call.text), call.parts[-1] if call.parts else None
    if call.fault or role is None or role == "storylet link":
        return (*fault(t, call), *t.unread(call.source, call))
    match role:
        case "assignment":
            return assignments(t, call)
        case "input" | "dialog":
            shown = [part for part in call.parts if role == "dialog" and not part.is_operator("bind", "2bind")]
            return (*(printed(t, shown[0]) if shown else ()), *bound(t, call))
        case "showing":
            return hooks.showing(t, code)
        case "restart":
            return (Restart(**t.place),)
        case "stop":
            return (t.put(t.page.fact(t.timer, "stopped"), True),) if t.timer else ()
        case "forgetting":
            return (UnreadCode(shortened(call.source), ("*",), **t.place),)
        case "value":
            return printed(t, call)
        case "nothing" | "style":
            return ()
    if role in CHANGERS:
        return t.malformed(f"{shortened(call.source)} has no hook after it")
    if last is None:
        return t.malformed(f"{call.source} needs a value")
    if role == "print":
        return printed(t, last)
    if role == "display":
        return _displayed(t, last)
    target = _target(t, last.text) if last.kind == "string" and role == "passage link" else t.value(last)
    if isinstance(target, Constant) and isinstance(target.value, str) and target.value not in t.survey.passages:
        target = Constant(target.value.replace("\n", " "))
    action = Restart(**t.place) if role == "restart link" else Go(target, **t.place)
    if role == "jump":
        return (*t.side_effects(last), action)
    if is_click(call):
        return (t.offer(hooks.click_label(t, call, code), [action], False, hooks.seen(t, call, code)),)
    return (t.offer(t.label(call.parts[0]) if len(call.parts) > 1 or role == "restart link" else "", [action]),)


def _displayed(t: HarloweTranslation, name: CodeTerm) -> Lines:
    """Plain prose is copied in. So are lines within a hook that can leave the page, whose offers leave with it."""
    passage = t.survey.passages.get(name.text) if name.kind == "string" else None
    if passage is t.passage:
        return t.unread(f"{passage.name}, which displays itself", *t.survey.nodes[passage.name])
    if passage and (t.standing or all(isinstance(node, Prose) for node in t.survey.nodes[passage.name])):
        with t.changed(passage=passage, is_printing=False):
            if (lines := t.elsewhere(passage.name, t.survey.nodes[passage.name])) is not None:
                t.touches.used.add(passage.name)
                return lines
    return (Include(t.value(name), **t.place),)


def printed(t: HarloweTranslation, term: CodeTerm) -> Lines:
    """What printing it does, if it holds links or commands."""
    term = t.expressions.meant(term)
    t.touches.printed.update(filter(None, map(name_of, term.walk())))
    if not t.touches.of(term) and not (term.kind == "string" and "(" in term.text):
        return ()
    lines = _printed(t, term)
    return t.unread(term.source, term) if lines is None else lines


def _printed(t: HarloweTranslation, term: CodeTerm) -> Lines | None:
    if (nodes := _markup(t, term)) is not None:
        with t.changed(is_printing=True):
            return t.elsewhere(term, nodes)
    if term.is_call("either") and (options := t.expressions.items(term.parts)):
        pick = t.page.fact(term, "picked")
        numbers = [Constant(number) for number in range(len(options))]
        lines = _one_of(t, pick, list(zip(numbers, options, strict=True)))
        return lines and (t.put(pick, RandomPick(tuple(numbers))), *lines)
    if name := name_of(term):
        stored = {value.source: bare(value) for value in t.survey.stored.get(name, ()) if t.touches.of(value)}.values()
        # What a stored command was given is worked out when it is stored, and not when it is printed.
        if all(
            v.kind == "string" or (is_stored_code(v) and "variable" not in {p.kind for p in v.walk()}) for v in stored
        ):
            held = [(Constant(value.text if value.kind == "string" else value.source), value) for value in stored]
            return _one_of(t, t.value(term), held) or None
    return None


def _one_of(t: HarloweTranslation, held: Value, options: list[tuple[Constant, CodeTerm]]) -> Lines:
    lines: list[Line] = []
    for constant, option in options:
        if then := printed(t, option):
            lines += t.when(operation("=", held, constant), then)
    return tuple(lines)


def _markup(t: HarloweTranslation, term: CodeTerm) -> list[MarkupNode] | None:
    """That of a string, a code hook or a command; or of strings and variables that are added up to make links."""
    if term.hook:
        return attach(term.hook.nodes, t.survey)
    if is_stored_code(term) and term.text != "macro":
        return [MacroCode(t.at, term)]
    pieces = [t.expressions.meant(part) for part in term.walk() if not part.is_operator("+") and part.kind != "group"]
    if not all(piece.kind in ("string", "variable") for piece in pieces) or term.kind == "variable":
        return None
    is_fixed = all(piece.kind == "string" for piece in pieces)
    text = "".join(piece.text if piece.kind == "string" else f"(print: {piece.text})" for piece in pieces)
    if is_fixed or not any("(" in piece.text for piece in pieces):
        return attach(t.survey.markup(text), t.survey)
    return None
