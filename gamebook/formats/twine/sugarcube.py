"""SugarCube, and Twine 1's Sugarcane: <<macros>>, some with a body up to <</macro>>."""

import re
from dataclasses import dataclass, replace

from gamebook.formats.twine.reading import STRING, Exit, Kind, TwineReading, literal, shortened

_INSIDE = r"(?:[^\]\n]|\](?!\])){1,1000}+"
_LINK = rf"\[\[(?!\[)(?P<link>{_INSIDE})\]\]|\[[<>]?img\[(?P<image>{_INSIDE})\]\]"
_TOKEN = re.compile(
    rf"<<(?P<macro>/?[A-Za-z][\w-]*+|[=-])(?P<given>(?:\\[\"\']|{STRING}|(?!>>|<<).)*+)>>|{_LINK}"
    r"""|<[A-Za-z][^<>]*?\s(?P<live>@|sc-eval:)?data-passage\s*=\s*(?P<passage>"[^"<>]*"|'[^'<>]*')[^<>]*+>""",
    re.DOTALL,
)
_ARGUMENT = re.compile(rf"{_LINK}|{STRING}|`[^`]*`|\S+")
_CODE = re.compile(r"[$_`]|(setup|settings|State)\b|\w+\(")
_CONDITIONS = {"if", "switch", "for"}
_BRANCHES = {"else", "elseif", "case", "default"}
_PROMPTS = {"link", "button", "click", "linkappend", "linkprepend", "linkreplace", "timed", "repeat"}
_STAYING = {"set", "run", "print", "=", "-", "option", "cycle", "listbox", "checkbox", "radiobutton", "audio", "type"}
_EXITS: dict[str, Kind] = {"goto": "goto", "include": "include", "display": "include", "choice": "link"}


@dataclass(frozen=True)
class _Body:
    """`prompt` is the text that the reader clicks to run it. `reading` takes what is found in it."""

    macro: str
    reading: TwineReading
    guard: str = ""
    prompt: str | None = None


def read(text: str) -> TwineReading:
    reading = TwineReading()
    hidden = {"/*": "*/", "/%": "%/", "<<script": "<</script>>"}
    text = reading.masked(text, hidden, {'"""': '"""', "{{{": "}}}", "<nowiki>": "</nowiki>"})
    bodies, place = [_Body("", reading)], 0
    for found in _TOKEN.finditer(text):
        body, name = bodies[-1], found["macro"] or ""
        body.reading.words.append(text[place : found.start()])
        place = found.end()
        if name.startswith(("/", "end")):
            if body.macro == name.removeprefix("/").removeprefix("end") and len(bodies) > 1:
                bodies.pop()
        elif name in _BRANCHES and body.macro in _CONDITIONS:
            bodies[-1] = replace(body, guard=shortened(found[0]))
        elif name:
            bodies += filter(None, [_macro(found, body)])
        elif found["passage"]:
            if not found[0].lower().startswith(("<img", "<audio", "<video", "<source")):
                code = found["passage"][1:-1] if found["live"] else found["passage"]
                body.reading.to("link", code, found.start(), guard=body.guard)
        else:
            _follow("link", found, found.start(), body)
    reading.words.append(text[place:])
    return reading


def _macro(found: re.Match[str], body: _Body) -> _Body | None:
    """Notes where the macro leads, and gives the body that it opens, if that matters."""
    name, at, reading = found["macro"], found.start(), body.reading
    if name in _CONDITIONS:
        return replace(body, macro=name, guard=shortened(found[0]))
    given = list(_ARGUMENT.finditer(found["given"]))
    label = (literal(given[0][0]) if given else "") or ""
    if name == "widget" and given:
        inner = TwineReading()
        reading.widgets[label or given[0][0]] = inner.calls = inner.exits  # one widget may call another
        return _Body(name, inner)
    if name in _PROMPTS:
        reading.words.append(label)
        if name in ("link", "button", "click") and given and (len(given) > 1 or given[0].lastgroup):
            _follow("link", given[0 if given[0].lastgroup else 1], at, body, label)
        return replace(body, macro=name, prompt=label)
    if name in _EXITS and given:
        kind = "link" if name == "goto" and body.prompt is not None else _EXITS[name]
        if name == "goto" and len(given) > 1:
            reading.to(kind, found["given"], at, body.prompt or "", body.guard)
        else:
            _follow(kind, given[0], at, body, body.prompt or "")
    elif name == "actions":
        for argument in given:
            _follow("link", argument, at, replace(body, guard="<<actions>>, which offers it once"))
    elif name in ("back", "return"):
        if given and (len(given) > 1 or given[0].lastgroup):
            _follow("link", given[-1], at, body, label)
        else:
            reading.exits.append(Exit("back", "", at, label))
    else:
        reading.words.append("\n" * (name == "br"))
        reading.calls.append(Exit("include", f"<<{name}>>", at, guard=body.guard))
        reading.code(found["given"], at)
        if name not in _STAYING:
            reading.hints(found["given"], at, f"<<{name}>>")
        for argument in given if name not in _STAYING else ():
            if argument.lastgroup:
                _follow("link", argument, at, replace(body, guard=f"<<{name}>>"))
    return None


def _follow(kind: Kind, found: re.Match[str], at: int, body: _Body, label: str = "") -> None:
    """A link, a picture that may be one, or a macro's argument: there a bare word is a passage's name."""
    if found["link"]:
        body.reading.link(found["link"], at, body.guard, kind)
    elif found["image"]:
        body.reading.link(found["image"].partition("][")[2], at, body.guard, kind)
    elif literal(found[0]) is None and not _CODE.match(found[0]):
        body.reading.exits.append(Exit(kind, found[0], at, label, body.guard))
    else:
        body.reading.to(kind, found[0].strip("`"), at, label, body.guard)
