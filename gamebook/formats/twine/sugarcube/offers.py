"""The macros that put something on the page for the player to take, or take it off again."""

import re
from dataclasses import replace

from gamebook.formats.script.tree import Ask, Line, Lines, Put, Restart, UnreadCode, When
from gamebook.formats.script.values import Collection, Constant, PassageName, Value, Variable
from gamebook.formats.twine.javascript.calls import operation
from gamebook.formats.twine.javascript.expressions import text_of
from gamebook.formats.twine.javascript.tokens import shortened
from gamebook.formats.twine.sugarcube.markup import MacroUse, Piece, pieces
from gamebook.formats.twine.sugarcube.writer import Writer, equal, link_of

_AT_ONCE = re.compile(r"0+(?:\.[01]\d*)?s|\.[01]\d*s|1?\d?\dms")  # too soon for a player to do anything else first


class MissingArgument(Exception):
    """A macro lacks an argument that it needs."""


def _given(use: MacroUse, least: int) -> list[Piece]:
    if len(given := pieces(use.code, "arguments")) < least:
        raise MissingArgument
    return given


def _label_and_target(out: Writer, given: list[Piece]) -> tuple[str, Value | None]:
    if given[0].kind in ("LINK", "IMAGE"):
        label, name, _ = link_of(given[0])
        return out.label(label) or name, out.target(name)
    return out.label(given[0].text), out.argument(given[1]) if given[1:] else None


def link(out: Writer, use: MacroUse) -> None:
    label, target = _label_and_target(out, _given(use, 1))
    out.say(label)
    if not out.scope.is_silent:
        going = () if target is None else (out.go(out.kept(target)),)
        out.offer(label, (*out.later(use.body, replace(out.scope, is_silent=True)), *going), target is None)


def reveal(out: Writer, use: MacroUse) -> None:
    out.say(label := out.label(_given(use, 1)[0].text))
    if not out.scope.is_silent:
        out.offer(label, out.later(use.body, out.scope))


def goto(out: Writer, use: MacroUse) -> None:
    out.add(out.go(out.argument(_given(use, 1)[0]), is_deferred=True))


def back(out: Writer, use: MacroUse) -> None:
    """<<back>> undoes turns, and <<return>> makes a new one."""
    given = _given(use, 0)
    label, target = _label_and_target(out, given) if given else (use.name.title(), None)
    if not out.scope.is_silent:
        previous = PassageName(is_previous=True)
        line = Restart() if use.name == "back" else out.go(out.kept(target or previous))
        out.offer(label, (line,), False, *() if target else [operation("!=", previous, Constant(""))])


def once(out: Writer, use: MacroUse) -> None:
    """Each link of <<actions>> can be taken once in a play, and just one of a passage's <<choice>> links."""
    given = _given(use, 1)
    if use.name == "choice" and given[0].kind not in ("LINK", "IMAGE"):
        name, label = (text_of(out.argument(piece)) or piece.text for piece in (given[0], given[:2][-1]))
        given = [Piece("LINK", f"[[{label}|{name}]]", 0)]
    for piece in given:
        if piece.kind not in ("LINK", "IMAGE"):
            piece = Piece("LINK", f"[[{text_of(out.argument(piece)) or piece.text}]]", 0)
        key = link_of(piece)[1] if use.name == "actions" else out.scope.passage.name
        flag = out.names.named(f"{use.name} {key}", is_temporary=False)
        outer = out.scope
        out.scope = replace(outer, standing=(*outer.standing, operation("not", Variable(flag))))
        out.link(piece, (Put(flag, Constant(True)),))
        out.scope = outer


def element_flag(out: Writer, selector: str) -> Variable:
    """Unset while the element holds what it was made with; after that, it says which macro last filled it."""
    return Variable(out.names.named(f"contents of {selector}"))


def fill(out: Writer, use: MacroUse) -> None:
    """<<replace>>, <<remove>>, <<append>> and <<prepend>>. What they put on the page shows, wherever they stand."""
    standing = []
    for selector in (text_of(out.argument(_given(use, 1)[0])) or "").split(","):
        if (selector := selector.strip()) in out.index.removable:
            flag = element_flag(out, selector)
            if use.name in ("replace", "remove"):
                out.add(Put(flag.name, mark := Constant(f"{out.scope.passage.name} {use.at}")))
                standing.append(equal(flag, mark))
            else:
                standing.append(equal(flag, out.kept(flag)))
    out.add(*out.body(use.body, replace(out.scope, is_silent=False, standing=tuple(standing[:1]))))


def done(out: Writer, use: MacroUse) -> None:
    _at_end(out, out.later(use.body, replace(out.scope, is_silent=True)))


def _at_end(out: Writer, lines: Lines) -> None:
    out.add(Put(flag := out.names.fresh("is due"), Constant(True)))
    out.scope.tail.append(out.here(When(Variable(flag), lines)))


def timed(out: Writer, use: MacroUse) -> None:
    clauses, delay = [use, *use.clauses], _given(use, 1)[0].text.strip("\"'")
    if not use.clauses and _AT_ONCE.fullmatch(delay):
        return _at_end(out, out.later(use.body, out.scope))
    waited = Variable(out.names.fresh("timers run"))
    if use.clauses:
        out.add(Put(waited.name, Constant(0)))
    for count, clause in enumerate(clauses):
        delay = (clause.code.split() or [delay])[0].strip("\"'")
        lines: list[Line] = [Put(waited.name, Constant(count + 1))] if use.clauses else []
        turn = [equal(waited, Constant(count))] if use.clauses else []
        outer, inner = out.scope, out.later(clause.body, out.scope)
        out.scope = replace(outer, standing=())  # a timer runs on when its element is gone
        out.offer(f"wait {delay}", (*lines, *inner), False, *turn)
        out.scope = outer
    return None


def repeat(out: Writer, use: MacroUse) -> None:
    flag, delay = out.names.fresh("is stopped"), _given(use, 1)[0].text.strip("\"'")
    out.offer(
        f"wait {delay}", out.later(use.body, replace(out.scope, stop=flag)), True, operation("not", Variable(flag))
    )


def stop(out: Writer, use: MacroUse) -> None:
    if out.scope.stop:
        out.add(Put(out.scope.stop, Constant(True)))


def _receiver(out: Writer, use: MacroUse, given: list[Piece]) -> str:
    """The variable that an input sets; or "", once it is noted as not known."""
    code = text_of(out.argument(given[0])) or ""
    if re.fullmatch(r"[$_][A-Za-z][\w$]*(?:\.[\w$]+)*", code):
        return code
    if code[:1] in ("$", "_") or not code:
        out.add(UnreadCode(shortened(str(use)), (code.partition("[")[0] or "*",)))
    else:
        out.fault(use, 'needs the name of a variable, in quotes, as in "$name"')
    return ""


def typed(out: Writer, use: MacroUse) -> None:
    given = _given(use, 2)
    if name := _receiver(out, use, given):
        default = out.argument(given[1])
        is_number = use.name == "numberbox" or name in out.index.numbers  # `eq` and `gt` take "12" for 12
        if is_number and isinstance(default, Constant) and isinstance(default.value, str):
            default = (
                Constant(int(default.value)) if re.fullmatch(r"-?\d{1,30}|", default.value or "x") else Constant(0)
            )
        out.add(Put(name, default))
        targets = [out.kept(out.argument(piece)) for piece in given[2:] if piece.text.strip("\"'") != "autofocus"]
        if not out.scope.is_silent:
            out.offer(f"type {name}", (Ask(name, is_number=is_number),), True)
            if targets and use.name != "textarea":
                out.offer("press Enter", (out.go(targets[0]),))


def ticked(out: Writer, use: MacroUse) -> None:
    """<<checkbox>> has two values, and <<radiobutton>> one."""
    count = 2 if use.name == "checkbox" else 1
    given = _given(use, count + 1)
    if name := _receiver(out, use, given):
        values = tuple(out.kept(out.argument(piece)) for piece in given[1 : count + 1])
        words = {piece.text.strip("\"'") for piece in given[count + 1 :]}
        if "checked" in words:
            out.add(Put(name, values[-1]))
        elif count == 2:
            cleared = out.here(Put(name, values[0]))
            out.add(When(equal(Variable(name), values[1]), (), (cleared,)) if "autocheck" in words else cleared)
        if not out.scope.is_silent:
            out.offer(f"pick {name}", (Ask(name, values),), True)


def listed(out: Writer, use: MacroUse) -> None:
    given, values, first = _given(use, 1), list[Value](), 0
    if not (name := _receiver(out, use, given)):
        return None
    for clause in use.clauses:
        if clause.name == "option":
            option = _given(clause, 1)
            if option[1:] and option[-1].text == "selected":
                first, option = len(values), option[:-1]
            values.append(out.kept(out.argument(option[:2][-1])))
        elif isinstance(items := out.value(clause.code), Collection):
            values += map(out.kept, items.items)
        else:
            return out.add(UnreadCode(shortened(str(clause)), (name,)))
    if not values:
        return out.fault(use, "has no options")
    default = out.here(Put(name, values[first]))
    if any(piece.text == "autoselect" for piece in given):
        default = When(operation("contains", Collection(tuple(values)), Variable(name)), (), (default,))
    out.add(default)
    return None if out.scope.is_silent else out.offer(f"pick {name}", (Ask(name, tuple(values)),), True)
