"""Plain DOT, a line for each section and link, to edit or to read back. `draw` makes the pictures."""

from gamebook.graph import to_networkx
from gamebook.model.book import Book
from gamebook.model.caveat import Caveat
from gamebook.render.exports.marks import colours, ground, link_label, losses, todos, writable_ids
from gamebook.render.maps.quoting import quoted


def write(book: Book) -> tuple[str, list[Caveat]]:
    graph = to_networkx(book)
    ids, notes = writable_ids(graph), todos(book)
    lines = ["graph" + _attributes(label=book.title, labelloc="t", root=ids[book.start])]
    lines += ["node" + _attributes(shape="box", style="rounded,filled", fillcolor="white")]
    for section in dict.fromkeys([book.start, *graph]):
        node = graph.nodes[section]
        fill, ink = colours(kind) if (kind := ground(node)) else ("", "")
        label = "\n".join(filter(None, [section, node["title"]]))
        marks = {"kinds": ",".join(node["kinds"]), "todo": notes.get(section, "")}
        lines.append(quoted(ids[section]) + _attributes(label=label, fillcolor=fill, fontcolor=ink, **marks))
    for source, target, edge in graph.edges(data=True):
        lines.append(f"{quoted(ids[source])} -> {quoted(ids[target])}{_attributes(label=link_label(edge))}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n", losses(book, graph)


def _attributes(**values: str) -> str:
    given = ", ".join(f"{name}={quoted(value)}" for name, value in values.items() if value)
    return f" [{given}]" if given else ""
