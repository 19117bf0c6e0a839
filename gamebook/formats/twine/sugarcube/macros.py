"""The table of macros, and the reading of a body piece by piece."""

import html
import re
from collections.abc import Callable
from dataclasses import replace

from gamebook.formats.script.tree import Include, Malformed, Put, UnreadCode
from gamebook.formats.script.values import Constant, Value
from gamebook.formats.twine.javascript.calls import operation
from gamebook.formats.twine.javascript.syntax import CodeSyntaxError
from gamebook.formats.twine.javascript.tokens import without_sigils
from gamebook.formats.twine.sugarcube import control, offers
from gamebook.formats.twine.sugarcube.markup import MacroUse, Markup, Piece
from gamebook.formats.twine.sugarcube.writer import Writer
from gamebook.support import limits


def _nothing(out: Writer, use: MacroUse) -> None:
    """It styles the page or plays a sound; or it is read elsewhere."""


_TABLE: dict[str, Callable[[Writer, MacroUse], None]] = {
    "set run remember": control.run,
    "unset forget": control.unset,
    "nobr type": control.plain,
    "silent silently": control.silently,
    "capture": control.capture,
    "if": control.if_,
    "switch": control.switch,
    "for": control.for_,
    "do": control.refreshed,
    "print = -": control.print_,
    "include display": control.include,
    "link button click": offers.link,
    "linkappend linkprepend linkreplace": offers.reveal,
    "goto": offers.goto,
    "back return": offers.back,
    "actions choice": offers.once,
    "replace remove append prepend": offers.fill,
    "done": offers.done,
    "timed": offers.timed,
    "repeat": offers.repeat,
    "stop": offers.stop,
    "textbox numberbox textarea": offers.typed,
    "checkbox radiobutton": offers.ticked,
    "cycle listbox": offers.listed,
    "widget break continue redo copy addclass removeclass toggleclass": _nothing,
    "audio cacheaudio createaudiogroup createplaylist masteraudio playlist removeaudiogroup removeplaylist": _nothing,
    "waitforaudio track setplaylist stopallaudio": _nothing,
}
MACROS = {name: meaning for names, meaning in _TABLE.items() for name in names.split()}
_TAG = re.compile(r"<(/?)([\w-]+)")
_ATTRIBUTE = re.compile(r"""\s([@\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_MEDIA = ("img", "audio", "video", "source", "track")


def read(out: Writer, nodes: list[Markup]) -> None:
    if out.scope.depth > limits.NESTING:
        nodes = [Piece("DEEP", "", node.at) for node in nodes[:1]]
    ends, place = _element_ends(nodes), 0
    out.names.pieces_read += len(nodes)
    out.names.pieces_inlined += len(nodes) if out.scope.within[1:] or out.scope.bound else 0
    while place < len(nodes):
        node, place = nodes[place], place + 1
        out.at = node.at
        try:
            if isinstance(node, MacroUse):
                is_widget = node.name in out.index.widgets
                MACROS.get(node.name, control.widget if is_widget else control.custom)(out, node)
            elif node.kind != "TAG":
                _piece(out, node)
            elif _element(out, node, nodes, slice(place, ends.get(place - 1, place))):
                place = ends.get(place - 1, place)
        except CodeSyntaxError as error:
            what = f"<<{node.name}>>" if isinstance(node, MacroUse) else node.text[:80]
            out.add(Malformed(f"the code in {what} is not valid: {error}"))
        except offers.MissingArgument:
            out.add(Malformed(f"{str(node)[:80]} lacks an argument"))


def _piece(out: Writer, piece: Piece) -> None:
    match piece.kind:
        case "TEXT":
            out.say(piece.text)
        case "VERBATIM":
            out.say(html.escape(re.sub(r'^(?:"""|\{\{\{|<nowiki>)|(?:"""|\}\}\}|</nowiki>)$', "", piece.text)))
        case "LINK" | "IMAGE":
            out.link(piece)
        case "VARIABLE" if piece.text == "_contents" and out.scope.contents:
            nodes, scope = out.scope.contents
            here = out.scope
            out.add(*out.body(nodes, replace(scope, is_silent=here.is_silent, standing=here.standing, tail=here.tail)))
        case "VARIABLE":
            is_known = re.split(r"[.\[]", piece.text)[0] in out.index.stored or out.scope.bound
            control.printed(out, out.value(piece.text), piece.text) if is_known else out.say(piece.text)
        case "SCRIPT":
            code = re.sub(r"^<+script[^>]*>+|<+/script>+$", "", piece.text)
            is_twinescript = "twinescript" in piece.text.partition(">")[0].lower()
            out.add(*out.code().run(code if is_twinescript else without_sigils(code)))
        case "FAULT":
            out.add(Malformed(piece.text))
        case "DEEP":
            words = f"markup that is nested over {limits.NESTING} deep, the limit"
            out.add(UnreadCode(words, ("*",), leads_anywhere=True))


def _element_ends(nodes: list[Markup]) -> dict[int, int]:
    """For each tag that opens an HTML element, the one that closes it."""
    ends, waiting = {}, dict[str, list[int]]()
    for place, node in enumerate(nodes):
        if isinstance(node, Piece) and node.kind == "TAG" and (tag := _TAG.match(node.text)):
            opened = waiting.setdefault(tag[2].lower(), [])
            if not tag[1]:
                opened.append(place)
            elif opened:
                ends[opened.pop()] = place
    return ends


def _element(out: Writer, tag: Piece, nodes: list[Markup], inside: slice) -> bool:
    """Reads an HTML tag, and says whether it read the element's contents too."""
    name = re.split(r"[\s/>]", tag.text[1:], maxsplit=1)[0].lower()
    given = {key.lower().replace("sc-eval:", "@"): "".join(texts) for key, *texts in _ATTRIBUTE.findall(tag.text)}
    out.say("\n" if name == "br" or tag.text.lower() == "</p>" else "")
    target: Value | None = Constant(given["data-passage"]) if "data-passage" in given else None
    target = out.value(given["@data-passage"]) if "@data-passage" in given else target
    if out.scope.passage.name == "StoryInterface":
        shown = target or (Constant(given["data-init-passage"]) if "data-init-passage" in given else None)
        if shown and name not in ("a", "button"):
            out.add(Include(shown))
            return False
    selectors = [f"#{given.get('id')}", *(f".{word}" for word in given.get("class", "").split())]
    flags = [offers.element_flag(out, selector) for selector in selectors if selector in out.index.removable]
    outer = out.scope
    out.add(*(Put(flag.name, Constant(None)) for flag in flags)) if flags else None
    out.scope = replace(outer, standing=(*outer.standing, *(operation("not", flag) for flag in flags)))
    handlers = [html.unescape(code) for key, code in given.items() if key.startswith("on")]
    if (handlers or (target and name not in _MEDIA)) and not outer.is_silent:
        label = out.label("".join(n.text for n in nodes[inside][:50] if isinstance(n, Piece))) or given.get("alt", name)
        lines = [
            line
            for code in (*map(without_sigils, handlers), given.get("data-setter", ""))
            for line in out.code().run(code)
        ]
        lines += [out.go(out.kept(target))] if target and name not in _MEDIA else []
        if lines:
            out.offer(label, tuple(lines), target is None)
    if flags:
        out.add(*out.body(nodes[inside]))
    out.scope = outer
    return bool(flags)
