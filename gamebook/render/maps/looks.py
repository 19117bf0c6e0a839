"""How each mark looks: the palette, the Graphviz attributes of nodes and arrows, the title and the legend."""

import textwrap
import zlib
from dataclasses import replace

from gamebook.render.maps.picture import Arrow, Note, Panel, Picture, PictureNode, Scale
from gamebook.render.maps.quoting import Markup, escaped

Attributes = dict[str, object]

PAPER, CARD, INK, PENCIL, FRAME = "#fbf7ee", "#ffffff", "#2b2622", "#6f675e", "#d5cab4"
ROUTE, ALARM = "#6a2c9e", "#c0182b"
ASH, SMOKE = "#dcd9d4", "#aaa59e"
_THREADS = ("#0b63b6", "#00796b", "#b4530a", "#a3217a", "#4d7012", "#3f3fb0")
# In the order in which they claim a node's ground. Its other kinds are bands on that ground.
FILLS = {
    "win": ROUTE,
    "death": "#cc3333",
    "end": "#f7a14a",
    "combat": "#ffe066",
    "item": "#a5d2f5",
    "requirement": "#a9dfa3",
}
HEAT = ("#fff4cf", "#fdd27f", "#f79a55", "#d1477a", "#5b2192")
_DARK_HEAT = 0.62
_DARK = ("win", "death", "hot")
_SANS, _SERIF = "Helvetica,Arial,sans-serif", "Times New Roman,Liberation Serif,serif"
_WIDTH, _LINES = 18, 8

GRAPH: Attributes = {"bgcolor": PAPER, "fontname": _SANS, "labelloc": "t", "pad": 0.4, "nodesep": 0.2, "ranksep": 0.26}
NODE: Attributes = {
    "shape": "box",
    "style": "rounded,filled",
    "fillcolor": CARD,
    "color": PENCIL,
    "fontcolor": INK,
    "fontname": _SANS,
    "fontsize": 13,
    "width": 0.5,
    "height": 0.32,
    "margin": "0.08,0.04",
}
ARROW: Attributes = {"color": PENCIL, "fontcolor": INK, "fontname": _SANS, "fontsize": 10, "arrowsize": 0.65}

# Later marks override earlier ones.
_NODE_MARKS: dict[str, Attributes] = {
    "death": {"style": "filled", "color": "#7d1616"},
    "end": {"shape": "note", "style": "filled", "color": "#96520c"},
    "start": {"margin": "0.3,0.1"},
    "bottleneck": {"peripheries": 2, "color": INK},
    "route": {"color": ROUTE, "penwidth": 2},
    "win": {"shape": "octagon", "style": "filled", "color": ROUTE},
    "focus": {"penwidth": 3},
    "doomed": {"color": SMOKE},
    "connector": {"shape": "box", "style": "rounded,dotted", "fontsize": 11},
    "broken": {"style": "filled,dashed", "color": ALARM, "fontcolor": ALARM, "penwidth": 1.6},
    "fault": {"style": "filled,dashed", "color": ALARM, "penwidth": 1.6},
}
_ARROW_MARKS: dict[str, Attributes] = {
    "loose": {"constraint": "false"},
    "hidden": {"style": "dashed"},
    "never": {"style": "dotted"},
    "doomed": {"color": SMOKE, "fontcolor": PENCIL},
    "no-return": {"color": ALARM, "fontcolor": ALARM, "penwidth": 2.4},
    "route": {"color": ROUTE, "penwidth": 3, "weight": 4, "arrowsize": 0.6},
    "broken": {"color": ALARM, "arrowhead": "tee"},
}
_KIND_KEYS = {
    "combat": "fight a foe",
    "item": "+ item",
    "requirement": "needs an item",
    "death": "† death",
    "end": "other end",
    "win": "victory",
}


def node_look(node: PictureNode) -> Attributes:
    if node.colour:
        return _recoloured(node, node.colour, _own_ground(node.colour))
    if node.heat is not None or "cold" in node.marks:
        return _recoloured(node, ASH if node.heat is None else heat_colour(node.heat), _heat_ground(node.heat or 0))
    if "doomed" in node.marks:
        grey = replace(node, notes=tuple(note if note.kind == "title" else Note(note.text) for note in node.notes))
        return {"label": _node_label(grey, ""), "fillcolor": ASH} | _marked(_NODE_MARKS, node.marks)
    ground = next((kind for kind in FILLS if kind in node.marks), "")
    look: Attributes = {"label": _node_label(node, ground)}
    if ground:
        look |= {"fillcolor": FILLS[ground], "fontcolor": _ink_on(ground)}
    return look | _marked(_NODE_MARKS, node.marks)


def _recoloured(node: PictureNode, fill: str, ground: str) -> Attributes:
    """The node keeps its shape and its words, and loses its kinds' colours."""
    plain = replace(node, notes=tuple(Note(n.text) if n.kind in FILLS else n for n in node.notes))
    look = {"label": _node_label(plain, ground), "fillcolor": fill, "fontcolor": _ink_on(ground)}
    return _marked(_NODE_MARKS, node.marks) | look


def _own_ground(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "hot" if 0.299 * red + 0.587 * green + 0.114 * blue < 140 else ""


def heat_colour(heat: float) -> str:
    place = heat * (len(HEAT) - 1)
    below = min(int(place), len(HEAT) - 2)
    cool, warm = (bytes.fromhex(colour[1:]) for colour in HEAT[below : below + 2])
    return "#" + bytes(round(a + (b - a) * (place - below)) for a, b in zip(cool, warm, strict=True)).hex()


def heat_ink(heat: float) -> str:
    return _ink_on(_heat_ground(heat))


def _heat_ground(heat: float) -> str:
    return "hot" if heat > _DARK_HEAT else ""


def arrow_look(arrow: Arrow) -> Attributes:
    label = "\n".join(f" {line} " for line in wrapped(arrow.label))
    # A loose one-way arrow may lie level, and on a poster Graphviz then drops its ordinary label in a corner.
    key = "xlabel" if "loose" in arrow.marks and "two-way" not in arrow.marks else "label"
    return ({key: label} if label else {}) | _marked(_ARROW_MARKS, arrow.marks)


def thread_look(thread: Arrow) -> Attributes:
    """An item keeps its colour from arrow to arrow."""
    colour = _THREADS[zlib.crc32(thread.label.encode()) % len(_THREADS)]
    return {"color": colour + "a0", "style": "dashed", "penwidth": 2, "arrowhead": "vee"}


def panel_look(panel: Panel) -> Attributes:
    rows = [_cell(_font(f"<b>{escaped(panel.title)}</b>", 26, face=_SERIF))]
    rows += [_cell(_text(panel.subtitle, 13, PENCIL, width=60))] if panel.subtitle else []
    return {"label": _table(rows), "style": "filled", "fillcolor": "#f4eddc", "color": FRAME, "margin": 16}


def banner(picture: Picture) -> Markup:
    """The title, over a legend of the marks that this picture uses."""
    scale = min(2.4, 1 + (len(picture.panels) - 1) / 6)
    size = round(12 * scale)
    title = "<br/>".join(map(escaped, wrapped(picture.title, 50)))
    rows = [_cell(_font(f"<b>{title}</b>", round(48 * scale), face=_SERIF))] if title else []
    rows.append(_cell(_text(picture.subtitle, round(14 * scale), PENCIL, width=100)))
    rows += _scale(picture.scale, size) if picture.scale else []
    rows += [_cell(_table(["".join(keys)], spacing=size // 2)) for keys in _legend(picture, size) if keys]
    return _table([*rows, f'<td height="{size}"></td>'], spacing=2)


def _scale(scale: Scale, size: int) -> list[str]:
    heats = [place / max(len(scale.figures) - 1, 1) for place in range(len(scale.figures))]
    keys = [(scale.cold, ASH, INK)]
    keys += [(f, heat_colour(h), heat_ink(h)) for f, h in zip(scale.figures, heats, strict=True)]
    cells = [_cell(_text(f, size, ink, 60), f'bgcolor="{fill}" cellpadding="{size // 2}"') for f, fill, ink in keys]
    return [_cell(_text(scale.meaning, size, INK, width=90), 'cellpadding="4"'), _cell(_table(["".join(cells)]))]


def _legend(picture: Picture, size: int) -> tuple[list[str], list[str]]:
    on_nodes = {mark for panel in picture.panels for node in panel.nodes for mark in node.marks}
    coloured = {m for panel in picture.panels for node in panel.nodes if "doomed" not in node.marks for m in node.marks}
    on_arrows = {mark for arrow in picture.arrows for mark in arrow.marks}

    def key(words: str, colour: str = INK, look: str = "") -> str:
        return _cell(_text(words, size, colour, width=60), f'cellpadding="{size // 3}" {look}')

    kinds = [key(words, _ink_on(k), f'bgcolor="{FILLS[k]}"') for k, words in _KIND_KEYS.items() if k in coloured]
    if picture.scale or picture.legend is not None:
        kinds = [key(words, _ink_on(_own_ground(fill)), f'bgcolor="{fill}"') for fill, words in picture.legend or ()]
    ringed = _table([key("bottleneck: every win passes it", look=f'border="1" bgcolor="{CARD}"')])
    others = [
        ("bottleneck" in on_nodes, _cell(ringed, 'border="1" cellpadding="3"')),
        ("route" in on_nodes, key("the route", ROUTE, f'border="3" color="{ROUTE}"')),
        ("doomed" in on_nodes, key("doomed: no win is left", look=f'bgcolor="{ASH}"')),
        ("no-return" in on_arrows, key("→ point of no return", ALARM)),
        (bool(picture.threads), key("- - > an item: found here, needed there", _THREADS[0])),
        ("hidden" in on_arrows, key("– – → hidden jump")),
        ("never" in on_arrows, key("····→ never taken at random")),
        ("connector" in on_nodes, key("continues elsewhere", look='border="1" style="dotted"')),
        ("broken" in on_nodes, key("broken link", ALARM, f'border="1" style="dashed" color="{ALARM}"')),
    ]
    return kinds, [cell for used, cell in others if used]


def _node_label(node: PictureNode, ground: str) -> str:
    heading = wrapped(node.heading) or [" "]
    if "connector" in node.marks or not node.notes:
        return "\n".join(heading + [line for note in node.notes for line in wrapped(note.text)])
    large = "win" in node.marks or "start" in node.marks
    top = _font(f"<b>{'<br/>'.join(map(escaped, heading))}</b>", 22 if large else 13, _ink_on(ground))
    return _table([_cell(top), *(_note_cell(note, ground) for note in node.notes)], spacing=1)


def _note_cell(note: Note, ground: str) -> str:
    if note.kind == "figure":
        return _cell(_font(f"<b>{escaped(note.text)}</b>", 15, _ink_on(ground)))
    if note.kind in FILLS and note.kind != ground:
        return _cell(_text(note.text, 11, _ink_on(note.kind)), f'bgcolor="{FILLS[note.kind]}" cellpadding="3"')
    text = _text(note.text, 11, _ink_on(ground))
    return _cell(f"<i>{text}</i>" if note.kind == "title" else text)


def _marked(looks: dict[str, Attributes], marks: tuple[str, ...]) -> Attributes:
    return {name: value for mark, look in looks.items() if mark in marks for name, value in look.items()}


def _ink_on(kind: str) -> str:
    return CARD if kind in _DARK else INK


def wrapped(text: str, width: int = _WIDTH) -> list[str]:
    lines = [line for part in text.split("\n") for line in textwrap.wrap(part, width, break_long_words=False)]
    lines = [line if len(line) <= 2 * width else line[: 2 * width] + "…" for line in lines]
    return lines if len(lines) <= _LINES else [*lines[: _LINES - 1], "…"]


def _text(text: str, size: int, colour: str, width: int = _WIDTH) -> str:
    return _font("<br/>".join(map(escaped, wrapped(text, width))), size, colour)


def _font(markup: str, size: int, colour: str = INK, face: str = "") -> str:
    typeface = f' face="{face}"' if face else ""
    return f'<font point-size="{size}" color="{colour}"{typeface}>{markup or " "}</font>'


def _cell(markup: str, look: str = "") -> str:
    return f"<td {look}>{markup}</td>" if look else f"<td>{markup}</td>"


def _table(rows: list[str], spacing: int = 0) -> Markup:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return Markup(f'<table border="0" cellpadding="0" cellspacing="{spacing}">{body}</table>')
