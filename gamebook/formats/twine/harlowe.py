"""Harlowe: (macro: …) and the [hooks] that macros attach to."""

import re
from dataclasses import dataclass, replace

from gamebook.formats.twine.reading import Exit, Kind, TwineReading, arguments, literal, shortened

_TOKEN = re.compile(
    r"\[\[(?!\[)(?P<link>[^\]]{1,1000})\]\]"
    r"|\((?P<macro>[$_]?[A-Za-z][\w-]*):(?!//)"
    r"|(?P<changer>(?<!\w)[$_]\w+|\|\w+\))(?=\[)"
    r"|(?P<open>\[=*)|(?P<close>\])"
    r"|\|\w+>|[<(]\w+\||[{}]"
)
_CONDITIONS = {"if", "unless", "elseif", "else", "event", "for", "loop", "hidden", "more"}
_PROMPTS = ("link", "click", "mouseover", "mouseout")
# The kind of exit, and which argument names the passage.
_EXITS: dict[str, tuple[Kind, int]] = {
    "goto": ("goto", 0),
    "redirect": ("goto", 0),
    "display": ("include", 0),
    "linkgoto": ("link", -1),
    "linkrevealgoto": ("link", -1),
    "clickgoto": ("link", -1),
    "mouseovergoto": ("link", -1),
    "mouseoutgoto": ("link", -1),
}
_BACK = {"undo", "linkundo", "clickundo", "mouseoverundo", "mouseoutundo"}
_UNREAD = {"linkstorylet", "openstorylets", "loadgame"}


@dataclass(frozen=True)
class _Hook:
    """`prompt` is the text that the reader clicks to see it."""

    guard: str = ""
    prompt: str | None = None


def read(text: str) -> TwineReading:
    reading = TwineReading()
    text = reading.masked(text, {}, {"``": "``", "`": "`"})
    hooks, coming, place, sound = [_Hook()], _Hook(), 0, True
    while found := _TOKEN.search(text, place):
        between, place = text[place : found.start()], found.end()
        if between.strip(" \n+\\"):
            coming = hooks[-1]
        reading.words.append("" if between.strip() == "+" else between)
        if found["macro"] and sound:
            if call := arguments(text, place):
                place = call[1]
                coming = _macro(reading, found, call[0], text[found.start() : place], coming, hooks[-1])
            else:
                sound = False
                reading.exits.append(Exit("unread", f"{found[0]} is never closed, so later macros", found.start()))
        elif found["changer"]:
            coming = replace(coming, guard=found[0])
        elif found["link"]:
            reading.link(found["link"], found.start(), coming.guard)
            coming = hooks[-1]
        elif found["open"]:
            hooks.append(coming)
        elif found["close"]:
            hooks[max(len(hooks) - 1, 1) :] = []
            coming = hooks[-1]
    reading.words.append(text[place:])
    return reading


def _macro(
    reading: TwineReading, found: re.Match[str], given: list[str], code: str, coming: _Hook, hook: _Hook
) -> _Hook:
    """Notes where the macro leads, and gives the hook that would follow it."""
    name, at = re.sub("[-_]", "", found["macro"].lower()), found.start()
    label = (literal(given[0]) if given else "") or ""
    prompts = name.startswith(_PROMPTS)
    reading.words.append(label if name.startswith("link") else "")
    if name in _CONDITIONS:
        return replace(coming, guard=shortened(code))
    if name in _EXITS and given:
        kind, position = _EXITS[name]
        if kind == "goto":
            reading.to("goto" if hook.prompt is None else "link", given[0], at, hook.prompt or "", hook.guard)
        else:
            guard = coming.guard if kind == "link" else hook.guard
            reading.to(kind, given[position], at, label if len(given) > 1 else "", guard)
        return hook
    if name in _BACK:
        reading.exits.append(Exit("back", "", at, label))
    elif name in _UNREAD or "(open-storylets:" in code:
        reading.exits.append(Exit("unread", f"the passages that {shortened(code)} offers", at))
    else:
        reading.code(code, at)
        reading.hints(code if name.startswith("$") else "", at, f"{found[0]})")
    return replace(coming, prompt=label) if prompts or name in ("live", "after") else coming
