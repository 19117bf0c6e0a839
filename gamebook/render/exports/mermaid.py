"""A Mermaid flowchart, for a wiki or a README."""

import re

from gamebook.graph import to_networkx
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.render.exports.marks import UNWRITABLE, colours, ground, link_label, losses

# What every version of Mermaid draws, without its host being set up for more.
_MOST_EDGES, _MOST_TEXT = 500, 50_000


def write(book: Book) -> tuple[str, list[Caveat]]:
    graph = to_networkx(book)
    # A section's own id may be a word of Mermaid's, such as "end".
    names = {section: f"s{number}" for number, section in enumerate(dict.fromkeys([book.start, *graph]), 1)}
    lines = [f"accTitle: {title}"] if (title := _title(book.title)) else []
    kinds = {}
    for section, name in names.items():
        node = graph.nodes[section]
        label = "<br>".join(map(_text, filter(None, [section, node["title"]])))
        shape = '(["{}"])' if section == book.start else '{{{{"{}"}}}}' if "win" in node["kinds"] else '["{}"]'
        if kind := ground(node):
            kinds[kind] = "classDef {}Section fill:{},color:{}".format(kind, *colours(kind))
        lines.append(name + shape.format(label) + (f":::{kind}Section" if kind else ""))
    for source, target, edge in graph.edges(data=True):
        label = _text(link_label(edge)).strip()
        lines.append(f"{names[source]} -->" + (f'|"{label}"|' if label else "") + f" {names[target]}")
    text = "flowchart TD\n" + "".join(f"  {line}\n" for line in (*lines, *kinds.values()))
    caveats = losses(book, graph, kept=("labels",))
    if graph.number_of_edges() > _MOST_EDGES or len(text) > _MOST_TEXT:
        why = f"Mermaid may refuse over {_MOST_EDGES} links or {_MOST_TEXT:,} characters"
        caveats.append(Caveat("text", f"{why}: raise its maxEdges and maxTextSize, or use draw"))
    return text, caveats


def _title(words: str) -> str:
    """No entity code is read in `accTitle`, so a word joiner, which has no width, breaks up what would be syntax."""
    pattern = r"#(?=\w+;)|%(?=%\{)|<(?=\S)|&(?=#?\w+;)|(?:styl(?=e)|classDe(?=f))(?=.*#)|directio(?=n )"
    return re.sub(pattern, "\\g<0>\u2060", " ".join(UNWRITABLE.sub(" ", words).split()))


def _text(words: str) -> str:
    """Signs go as entity codes, so that none is read as syntax, Markdown or HTML; so does the space in a direction."""
    pattern = r"[^\w ,.?'/]|_|(?<=direction) |(?<=[0-9])\."
    return re.sub(pattern, lambda sign: f"#{ord(sign[0])};", UNWRITABLE.sub(" ", words))
