"""The macros that set variables, branch, loop, print and include."""

import re
from dataclasses import replace

from gamebook.formats.script.tree import Ask, Include, Lines, Put, Show, UnreadCode, When
from gamebook.formats.script.values import Collection, Constant, Operation, RandomPick, UnreadValue, Value, Variable
from gamebook.formats.twine.javascript.calls import joined
from gamebook.formats.twine.javascript.context import COMPUTED_MACRO, macro_key
from gamebook.formats.twine.javascript.expressions import text_of
from gamebook.formats.twine.javascript.tokens import CodeTokens, shortened, unquoted
from gamebook.formats.twine.sugarcube.markup import MacroUse, Markup, nested, pieces
from gamebook.formats.twine.sugarcube.scope import IS_MARKUP, each_line, macro_uses
from gamebook.formats.twine.sugarcube.writer import Writer, bound_with, equal
from gamebook.support import limits

_VARIABLE = re.compile(r"[$_][A-Za-z][\w$]*(?:\.[\w$]+)*")
_RANGE = re.compile(r"(?:(?:([$_]\w+)\s*,\s*)?([$_]\w+)\s+)?range\s+(.+)", re.DOTALL)
_COUNTED = re.compile(r"([$_]\w+) *(?:to|=) *(\d{1,9}) *; *\1 *(lte?|<=?)([^;]+); *(?:\1 *\+\+|\+\+\1|\1 *\+= *1) *")


def run(out: Writer, use: MacroUse) -> None:
    out.add(*out.code().run(use.code))


def unset(out: Writer, use: MacroUse) -> None:
    out.add(*(Put(name, Constant(None)) for name in _VARIABLE.findall(use.code)))


def plain(out: Writer, use: MacroUse) -> None:
    out.add(*out.body(use.body))


def silently(out: Writer, use: MacroUse) -> None:
    out.add(*out.body(use.body, replace(out.scope, is_silent=True)))


def capture(out: Writer, use: MacroUse) -> None:
    names = [name for name in _VARIABLE.findall(use.code) if name not in {*out.scope.bound, *out.index.context.holders}]
    out.add(*out.body(use.body, bound_with(out.scope, {name: out.kept(Variable(name)) for name in names})))


def if_(out: Writer, use: MacroUse) -> None:
    arms, otherwise = [], Lines()
    for clause in (use, *use.clauses):
        out.at = clause.at
        if clause.name != "else":
            if not {"=", "to"}.isdisjoint(CodeTokens(clause.code).texts):
                out.fault(clause, "sets a variable; to compare it, write `is`")
                if out.index.is_before_2_37:  # which shows an error in place of the whole macro
                    return None
            condition = out.value(clause.code, is_condition=True)
            arms.append((condition, out.body(clause.body), shortened(clause.code), clause.at))
        elif clause.code or clause is not use.clauses[-1]:
            return out.fault(clause, "must be the last clause, with no condition: <<elseif>> is one word")
        else:
            otherwise = out.body(clause.body)
    return out.choose(arms, otherwise)


def switch(out: Writer, use: MacroUse) -> None:
    value, arms, otherwise = out.value(use.code), [], Lines()
    value = value if isinstance(value, Variable) else out.kept(value)
    for clause in use.clauses:
        if clause.name == "default":
            otherwise = out.body(clause.body)
        else:
            tests = [equal(value, out.argument(piece)) for piece in pieces(clause.code, "arguments")]
            arms.append(
                (joined("or", tests), out.body(clause.body), shortened(f"{use.code} is {clause.code}"), clause.at)
            )
    out.choose(arms, otherwise)


def for_(out: Writer, use: MacroUse) -> None:
    rounds = _rounds(out, use)
    if rounds is None or not _has_room(out):
        head = _RANGE.fullmatch(use.code)
        written = [name for name in head.groups()[:2] if name] if head else out.index.context.scan(use.code).writes
        out.add(*[UnreadCode(shortened(str(use)), tuple(sorted(written)))] if written else ())
        return unsure(out, use, use.body)
    for bound in rounds:
        out.add(*out.body(use.body, bound_with(out.scope, bound)))
    return None


def _rounds(out: Writer, use: MacroUse) -> list[dict[str, Value]] | None:
    """The values of the loop's variables in each round, if they are known and few, and the body leaves them alone."""
    rounds: list[dict[str, Value]]
    if (head := _RANGE.fullmatch(use.code)) and isinstance(items := out.value(head[3]), Collection):
        rounds = [{head[1] or "": Constant(n), head[2] or "": out.kept(item)} for n, item in enumerate(items.items)]
    elif (head := _COUNTED.fullmatch(use.code)) and (end := text_of(out.value(head[4])) or "").isdigit():
        numbers = range(int(head[2]), int(end) + (head[3] in ("lte", "<=")))
        rounds = [{head[1]: Constant(n)} for n in numbers[: limits.SUGARCUBE_ROUNDS + 1]]
    else:
        return None
    rounds = [{name: value for name, value in bound.items() if name} for bound in rounds]
    for inner in macro_uses(use.body):
        if inner.name in ("break", "continue", "include") or inner.name in out.index.widgets:
            is_shared = inner.name in ("break", "continue", "include") or any(
                name in out.index.widgets[inner.name][0].source for bound in rounds[:1] for name in bound
            )
            if is_shared:
                return None
        elif rounds and not out.index.context.scan(inner.code).writes.isdisjoint(rounds[0]):
            return None
    return rounds if len(rounds) <= limits.SUGARCUBE_ROUNDS else None


def unsure(out: Writer, use: MacroUse, nodes: list[Markup]) -> None:
    """A body that runs an unknown number of times."""
    lines, words = out.body(nodes, replace(out.scope, must_inline=True)), shortened(str(use))
    written = {line.name for line in each_line(lines) if isinstance(line, Put | Ask)}
    if written := written - out.names.made_up:
        out.add(UnreadCode(words, tuple(sorted(written))))
    out.add(When(UnreadValue(words, tuple(sorted(out.index.context.scan(use.code).reads))), lines, words=words))


def include(out: Writer, use: MacroUse) -> None:
    if not (given := pieces(use.code, "arguments")):
        return out.fault(use, "names no passage")
    target, scope = out.argument(given[0]), out.scope
    name = text_of(target)
    line = out.here(Include(target if name is None else Constant(name)))
    if not (scope.is_silent or scope.standing or scope.must_inline) or (name and name not in out.index.passages):
        return out.add(line)
    if name is None or not _can_inline(out, name):
        return out.add(When(UnreadValue(shortened(str(use))), (line,), words=shortened(str(use))))
    out.names.used.add(name)
    inner = replace(scope, passage=out.index.passages[name], words=[], within=(*scope.within, name), printed_at=None)
    return out.add(*out.body(out.index.markup[name], inner))


def _can_inline(out: Writer, name: str) -> bool:
    return len(out.scope.within) < limits.SUGARCUBE_DEPTH and _has_room(out) and name not in out.scope.within


def _has_room(out: Writer) -> bool:
    return out.names.pieces_read <= limits.SUGARCUBE_PIECES and out.names.pieces_inlined <= limits.SUGARCUBE_INLINED


def print_(out: Writer, use: MacroUse) -> None:
    printed(out, out.value(use.code), use.code)


def printed(out: Writer, value: Value, code: str) -> None:
    """What is printed is markup in its turn."""
    words = shortened(code)
    if not _can_inline(out, key := f"print {code}"):
        return out.unread_markup(code, words)
    scope = replace(out.scope, within=(*out.scope.within, key), printed_at=out.scope.printed_at or out.at)

    def lines(text: str, holes: dict[str, Value]) -> Lines:
        return out.body(nested(text, out.index.containers), bound_with(scope, holes))

    if (text := text_of(value)) is not None and not IS_MARKUP.search(text):
        return out.say(text)
    if not _has_markup(value):
        out.say(code if _VARIABLE.fullmatch(code) else "…")
    elif isinstance(value, RandomPick) or (isinstance(value, Operation) and value.operator == "if"):
        options = value.options if isinstance(value, RandomPick) else value.operands[1:]
        if isinstance(value, RandomPick):
            pick = out.kept(RandomPick(tuple(map(Constant, range(len(options))))))
        tests = (
            [value.operands[0]]
            if isinstance(value, Operation)
            else [equal(pick, Constant(n)) for n in range(len(options) - 1)]
        )
        bodies = [lines(*_template(out, option)) for option in options]
        out.choose([(test, body, words, out.at) for test, body in zip(tests, bodies, strict=False)], bodies[-1])
    else:
        out.add(*lines(*_template(out, value)))
    if isinstance(value, UnreadValue) and IS_MARKUP.search(code):
        return None  # its links were noted when it was scanned
    for root in sorted(out.index.context.scan(code).roots()):
        for text in out.index.stored.get(root, ()):
            is_exact = value == Variable(root) and not re.search(rf"{re.escape(root)}\s*\+", out.index.text)
            test = equal(value, Constant(text)) if is_exact else UnreadValue(words, (root,))
            if text.count("[[") + text.count("<<") == text.count("]]") + text.count(">>"):
                out.add(When(test, lines(text, {}), words=words))
            else:
                out.unread_markup(text, words)
    return None


def _has_markup(value: Value) -> bool:
    if isinstance(value, Operation | RandomPick):
        return any(map(_has_markup, value.operands if isinstance(value, Operation) else value.options))
    return bool(IS_MARKUP.search(text_of(value) or ""))


def _template(out: Writer, value: Value) -> tuple[str, dict[str, Value]]:
    """Joined words as one text, with a hole for each value that is not fixed."""
    waiting, texts, holes = [value], [], dict[str, Value]()
    while waiting:
        part = waiting.pop()
        if isinstance(part, Operation) and part.operator == "+" and _has_markup(part):
            waiting += reversed(part.operands)
        elif (text := text_of(part)) is not None:
            texts.append(text)
        else:
            if _has_markup(part):
                out.add(UnreadCode("markup that is built in code", ("*",), leads_anywhere=True))
            texts.append(hole := f"_ʘ{len(out.scope.bound) + len(holes)}ʘ")
            holes[hole] = out.kept(part)
    return "".join(texts), holes


def widget(out: Writer, use: MacroUse) -> None:
    """A use of one. It is inlined, so that its links keep the arguments that they were made with."""
    definition, passage = out.index.widgets[use.name]
    if not _can_inline(out, key := f"<<{use.name}>>"):
        return out.unread_markup(definition.source + str(use), shortened(str(use)))
    values = [out.argument(piece) for piece in pieces(use.code, "arguments")]
    holders = out.index.context.holders
    is_quiet = not re.search(r"<<(?!if|else|/|print|=|-|switch|case)|\[\[", definition.source[2:])
    values = [v if isinstance(v, Variable) and (is_quiet or v.name in holders) else out.kept(v) for v in values]
    bound: dict[str, Value] = {}
    for name in ("_args", "$args"):
        bound |= {f"{name}.{n}": value for n, value in enumerate(values)}
        bound |= {name: Collection(tuple(values)), f"{name}.length": Constant(len(values))}
    within, contents = (*out.scope.within, key), (use.body, out.scope)
    scope = replace(
        out.scope, passage=passage, words=[], bound=bound, within=within, contents=contents, printed_at=None
    )
    return out.add(*out.body(definition.body, scope))


def custom(out: Writer, use: MacroUse) -> None:
    """A macro that a script defines. It may set the variables, and show or enter the passages, that it is given."""
    context, words = out.index.context, shortened(str(use))
    key = macro_key(use.name if macro_key(use.name) in context.definitions else COMPUTED_MACRO)
    is_defined = key in context.definitions
    if not is_defined and use.name not in out.index.script_text and "importScripts" not in out.index.script_text:
        out.fault(use, "is no macro of SugarCube's, and the story does not define it")
    given = pieces(use.code, "arguments")
    texts = [text_of(out.argument(p)) if p.kind == "LINK" else unquoted(p.text) or p.text for p in given]
    named = sorted({text for text in texts if text and text in out.index.passages})
    handed = {p.text for p in given if p.text in context.holders}
    handed |= {text for p in given if (text := unquoted(p.text)) and _VARIABLE.fullmatch(text)}
    scan = context.scan(key)
    line = scan.unread(words, out.scope.place(use.at))
    writes = handed if handed and line.writes == ("*",) else {*line.writes, *handed}
    targets = {*line.targets, *(named if line.leads_anywhere or not is_defined else ())}
    line = replace(line, writes=tuple(sorted(writes)), targets=tuple(sorted(targets)))
    line = replace(line, leads_anywhere=line.leads_anywhere and not named)
    out.add(*[line] if line.writes or line.targets or line.leads_anywhere else ())
    for name in sorted(scan.shows | set(named if scan.shows_any else ())):
        out.add(When(UnreadValue(words), (out.here(Include(Constant(name))),), words=words))
    if use.body:
        unsure(out, use, use.body)


def refreshed(out: Writer, use: MacroUse) -> None:
    """<<do>>, whose body runs again at each <<redo>>."""
    if "<<redo" in out.index.text or ":redo" in out.index.script_text:
        read = {name for inner in macro_uses(use.body) for name in out.index.context.scan(inner.code).reads}
        lines = out.body(use.body, replace(out.scope, must_inline=True))
        if not all(isinstance(line, Show | When) for line in each_line(lines)):
            written = {line.name for line in each_line(lines) if isinstance(line, Put | Ask)} - out.names.made_up
            out.add(UnreadCode("<<do>>", tuple(sorted(read | written))))
        out.add(*lines)
    else:
        plain(out, use)
