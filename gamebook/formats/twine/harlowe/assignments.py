"""(set:), (put:), (move:), and the macros that bind a variable to what the player types or picks."""

from collections.abc import Iterator
from dataclasses import replace

from gamebook.formats.script.tree import Ask, Line, Lines, Put, UnreadCode
from gamebook.formats.script.values import Constant, Value
from gamebook.formats.script.walking import names_read
from gamebook.formats.twine.harlowe.expressions import FALSE, TRUE, negated, typed, unread_value
from gamebook.formats.twine.harlowe.macros import ROLES
from gamebook.formats.twine.harlowe.survey import assignment, bare, entries, name_of, owner_of
from gamebook.formats.twine.harlowe.syntax import CodeTerm
from gamebook.formats.twine.harlowe.translation import HarloweTranslation
from gamebook.formats.twine.javascript.tokens import shortened


def is_stored_code(term: CodeTerm) -> bool:
    """Whether it is a command, a changer, a code hook or a custom macro. A variable holds one as its source."""
    is_code = term.kind == "call" and (
        term.text == "macro" or ROLES.get(term.text, "value") not in ("value", "nothing")
    )
    return is_code or term.kind == "code_hook"


def assignments(t: HarloweTranslation, call: CodeTerm) -> Lines:
    lines: list[Line] = [*t.side_effects(call)]
    for part in call.parts:
        if not (pair := assignment(part)):
            lines += t.malformed(f"{shortened(call.source)} sets nothing: it needs “to” or “into”")
            continue
        target, value = t.expressions.meant(pair[0]), pair[1]
        if target.kind == "call":
            lines += t.unread(call.source, part)
        elif name := name_of(target):
            lines += tuple(_simultaneous(t, _put(t, name, value, target), lines))
        else:
            lines += _unknown(t, owner_of(target), part)
        if call.text == "move":
            lines += [Put(value.text, Constant(0), **t.place)] if value.kind == "variable" else []
            lines += _unknown(t, owner_of(value), call) if value.is_operator("'s") else ()
    return tuple(lines)


def _simultaneous(t: HarloweTranslation, lines: Lines, earlier: list[Line]) -> Iterator[Line]:
    """Harlowe 1 works out all of a macro's values before it sets any variable."""
    changed = {line.name for line in earlier if t.page.is_harlowe_1 and isinstance(line, Put | Ask)}
    for line in lines:
        if isinstance(line, Put) and not changed.isdisjoint(names_read(line.value)):
            yield replace(line, value=t.keep(CodeTerm("variable", line.name, line.name), line.value))
        else:
            yield line


def _unknown(t: HarloweTranslation, name: str, term: CodeTerm) -> Lines:
    unread = unread_value(term)
    return (UnreadCode(unread.words, (name,), reads=unread.reads, **t.place),) if name else ()


def _put(t: HarloweTranslation, name: str, value: CodeTerm, it: CodeTerm) -> Lines:
    value, kinds = bare(value), t.survey.kinds_of(value)
    if (fields := entries(value)) is not None:
        return (Put(name, Constant(None), **t.place), *_fields(t, name, fields, it))
    is_update = value.is_operator("+") and (value.parts[0].text == "it" or name_of(value.parts[0]) == name)
    if is_update and (fields := entries(value.parts[1])) is not None:
        return _fields(t, name, fields, it)
    if name in t.survey.fields and value.kind not in ("number", "string"):
        return _copied(t, name, value) or _unknown(t, name, value)
    if typed(value):
        return (Ask(name, (), typed(value) == "number", **t.place),)
    held: Value
    if value.is_call("if", "unless") and len(value.parts) == 1:
        held = t.value(value.parts[0], it) if value.text == "if" else negated(t.value(value.parts[0], it))
    elif is_stored_code(value) and "condition" not in kinds:
        held = Constant(value.source)
    else:
        held = t.value(value, it)
    return (Put(name, held, **t.place),)


def _fields(t: HarloweTranslation, name: str, fields: list[tuple[str, CodeTerm]], it: CodeTerm) -> Lines:
    return tuple(line for key, held in fields for line in _put(t, f"{name}.{key}", held, it))


def _copied(t: HarloweTranslation, name: str, value: CodeTerm) -> Lines:
    """A copy of a datamap that is always written out, and has no datamap in it."""
    source = name_of(value) or name
    fields = t.survey.fields.get(source, {})
    is_written_out = all(entries(stored) is not None for stored in t.survey.stored.get(source, ()))
    if source == name or not fields or not is_written_out or any(field in t.survey.fields for field in fields):
        return ()
    copies = [(field.removeprefix(f"{source}."), CodeTerm("variable", field, field)) for field in fields]
    return (Put(name, Constant(None), **t.place), *_fields(t, name, copies, value))


def bound(t: HarloweTranslation, call: CodeTerm) -> Lines:
    """A dialog asks at once. Any other input sets its first value, and the player may then change it."""
    if not call.parts or not (bind := call.parts[0]).is_operator("bind", "2bind"):
        return ()
    name, terms = name_of(bind.parts[0]), t.expressions.items(call.parts[1:])
    if not name or terms is None or call.text.startswith("force"):
        return _unknown(t, owner_of(bind.parts[0]), call)
    options = tuple(t.value(term) for term in terms)
    if ROLES[call.text] == "dialog":
        return (Ask(name, options[1:] or (Constant("OK"),), **t.place),)
    label = t.label(terms[0]) if terms else name
    if call.text == "checkbox":
        options = (FALSE, TRUE)
    first: Value = options[0] if options else Constant("")
    if call.text.startswith("input"):
        texts = [term.text for term in terms if term.kind == "string" and len(set(term.text) - {"="}) != 1]
        first, options, label = Constant(texts[-1] if texts else ""), (), f"type {name}"
    start = () if bind.text == "2bind" else (Put(name, first, **t.place),)
    return (*start, t.offer(label, [Ask(name, options, **t.place)]))
