"""GraphML, DOT and Mermaid hold the map, keep any words as text, and say what they leave out."""

import re

import networkx as nx
import pygraphviz
import pytest
from lxml import etree

import gamebook
from tests.formats.test_round_trip import hostile_book

BOOK = gamebook.parse("""title "A <b> & c"
start 2
section 2 "The \\"gate\\""
  > Two lines
  > of prose.
  fight "Orc"; gain key; todo "a riddle"
  -> end "Run]-->|x|" if key
  -> 3, 4, 99
section 3 death "Ouch"
section 4 win
section end end
""")


def written(format, book=BOOK):
    return gamebook.convert(book, to=format).text


def test_graphml_has_plain_data():
    graph = nx.parse_graphml(written("graphml"))
    assert (graph.graph["title"], graph.graph["start"]) == ("A <b> & c", "2")
    assert (graph.nodes["2"]["kinds"], graph.nodes["2"]["todo"]) == ("combat,item,requirement", "a riddle")
    assert graph.nodes["2"]["text"] == "Two lines\nof prose."
    assert graph.edges["2", "end"]["label"] == "Run]-->|x| if key"


def test_graphml_has_looks_for_yed():
    root = etree.fromstring(written("graphml").encode())
    assert [label.text for label in root.iter("{*}NodeLabel")] == ["2", "3", "4", "end"]
    assert len({fill.get("color") for fill in root.iter("{*}Fill")}) == 4
    assert len({(box.get("x"), box.get("y")) for box in root.iter("{*}Geometry")}) == 4


@pytest.mark.parametrize("format", ["graphml", "dot"])
def test_the_map_reads_back(format):
    again = gamebook.parse(written(format), format=None)
    before, after = gamebook.to_networkx(BOOK), gamebook.to_networkx(again)
    assert (again.start, set(after.edges)) == ("2", set(before.edges))
    for key in ("kinds", "title"):
        assert dict(after.nodes(data=key)) == dict(before.nodes(data=key))


def test_mermaid():
    assert written("mermaid").splitlines()[2:9] == [
        '  s1(["2<br>The #34;gate#34;"]):::combatSection',
        '  s2["3"]:::deathSection',
        '  s3{{"4"}}:::winSection',
        '  s4["end"]:::endSection',
        '  s1 -->|"Run#93;#45;#45;#62;#124;x#124; if key"| s4',
        "  s1 --> s2",
        "  s1 --> s3",
    ]


def test_a_map_too_big_for_mermaid_is_said_to_be(dungeon):
    assert "maxEdges" in gamebook.convert(dungeon, to="mermaid").caveats[-1].why


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("graphml", "1 link to sections that are not written (2 → 99)"),
        ("dot", "the sections' prose, the words of the choices and 1 todo"),
        ("mermaid", "the sections' prose, the words of the endings, 1 todo and 1 link"),
    ],
)
def test_what_is_left_out_is_said(format, lost):
    rules, rest = (caveat.why for caveat in gamebook.convert(BOOK, to=format).caveats)
    assert rules.startswith("only the map")
    assert rest.startswith(f"left out: {lost}")
    assert gamebook.convert(gamebook.parse("section 1 -> 2\nsection 2 win"), to=format).caveats == []


def test_hostile_words_stay_text():
    text = r'"(?:[\w ,.?\'/]|#[0-9]+;|<br>)*"'
    line = rf"accTitle: .*|classDef .*|s\d+[(\[{{]+{text}[)\]}}]+(:::\w+)?|s\d+ -->(\|{text}\|)? s\d+"
    for seed in range(30):
        book = hostile_book(seed)
        graph, read = gamebook.to_networkx(book), nx.parse_graphml(written("graphml", book))
        assert (len(read), len(read.edges)) == (len(graph), len(graph.edges))
        drawn = pygraphviz.AGraph(string=written("dot", book))
        assert sum("broken" not in (node.attr["class"] or "") for node in drawn.nodes()) == len(graph)
        assert all(re.fullmatch(line, row.strip()) for row in written("mermaid", book).split("\n")[1:-1])
