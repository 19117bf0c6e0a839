"""A map with two links from each section, as DOT, CSV and GraphML."""


def _links(sections: int) -> list[tuple[int, int]]:
    return [(n, to) for n in range(1, sections) for to in (n + 1, n + 2) if to <= sections]


def _dot(sections: int) -> bytes:
    fights = "".join(f"{n} [fillcolor=yellow];\n" for n in range(5, sections, 5))
    return ("digraph {\n" + fights + "".join(f"{a} -> {b};\n" for a, b in _links(sections)) + "}\n").encode()


def _csv(sections: int) -> bytes:
    return ("From,To\n" + "".join(f"{a},{b}\n" for a, b in _links(sections)) + f"{sections},\n").encode()


def _graphml(sections: int) -> bytes:
    nodes = "".join(f'<node id="{n}"/>\n' for n in range(1, sections + 1))
    edges = "".join(f'<edge source="{a}" target="{b}"/>\n' for a, b in _links(sections))
    return f'<graphml><graph edgedefault="directed">{nodes}{edges}</graph></graphml>'.encode()


SAMPLES = {"dot": _dot, "csv": _csv, "graphml": _graphml}
