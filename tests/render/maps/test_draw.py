"""What `draw` shows, read back from the SVG that it writes."""

import math
import os
import subprocess
import sys
import xml.etree.ElementTree as ET
from fractions import Fraction
from pathlib import Path

import pygraphviz
import pytest

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.model.wording import quoted
from gamebook.render.maps.drawing import draw_map
from gamebook.render.maps.frames import squared
from gamebook.render.maps.looks import FILLS
from gamebook.render.maps.picture import slug
from gamebook.render.maps.states import chance_words

SVG = "{http://www.w3.org/2000/svg}"
CAVE = """
title "The Cave"
section 1 -> 2, 3
section 2
  fight "Ogre"
  gain iron_key
  -> 3
section 3
  -> 4 if iron_key
  -> 5 otherwise
  -> 6
section 4 win "Gold"
section 5 death "Pit"
section 6 -> 7
section 7 -> 8
section 8 end "Home"
"""


class Svg:
    def __init__(self, path: Path) -> None:
        self.root = ET.parse(path).getroot()
        self.parts = {g.attrib["id"]: g for g in self.root.iter(f"{SVG}g") if "class" in g.attrib}

    def words(self, name: str = "map") -> str:
        return " ".join(" ".join(text.text or "" for text in self.parts[name].iter(f"{SVG}text")).split())

    def marked(self, *marks: str) -> set[str]:
        return {name for name, part in self.parts.items() if set(marks) <= set(part.attrib["class"].split())}

    def values(self, name: str, attribute: str) -> list[str]:
        return [part.attrib[attribute] for part in self.parts[name].iter() if attribute in part.attrib]

    def depth(self, name: str) -> float:
        return float(self.values(name, "y")[0])


@pytest.fixture
def drawn(tmp_path):
    def draw(text: str, **options) -> Svg:
        gamebook.draw(gamebook.parse(text), tmp_path / "map.svg", **options)
        return Svg(tmp_path / "map.svg")

    return draw


def test_sections_show_all_their_kinds_in_colour_and_in_words(drawn):
    svg = drawn(CAVE)
    for section, words, kinds in [
        (2, "2 fight Ogre + iron key", {"combat", "item"}),
        (3, "3 needs iron key", {"requirement"}),
        (4, "4 victory: Gold", {"win"}),
        (5, "5 † Pit", {"death"}),
        (8, "8 end: Home", {"end"}),
    ]:
        assert svg.words(f"node-{section}") == words
        assert {kind for kind, fill in FILLS.items() if fill in svg.values(f"node-{section}", "fill")} == kinds
    assert (svg.words("edge-3--4"), svg.words("edge-3--5")) == ("iron key", "otherwise")
    assert svg.marked("bottleneck") == {"node-1", "node-3", "node-4"}
    assert "The Cave" in svg.words() and "every win passes it" in svg.words() and "broken" not in svg.words()


def test_the_start_is_at_the_top_and_victory_at_the_bottom(drawn):
    svg = drawn(CAVE + "section 9 -> 1\n")
    downwards = sorted(svg.marked("node"), key=svg.depth)
    assert (downwards[0], downwards[-1]) == ("node-1", "node-4")


def test_the_route_is_the_real_one(drawn):
    assert drawn(CAVE, route=True).marked("edge", "route") == {"edge-1--2", "edge-2--3", "edge-3--4"}


def test_a_book_with_no_win_draws_and_says_why_it_has_no_route():
    drawing = gamebook.draw(gamebook.parse("section 1 death"), route=True, episodes=True)
    assert "route" in [caveat["key"] for caveat in drawing.to_dict()["caveats"]]


def test_a_route_found_elsewhere_is_marked(tmp_path):
    draw_map(compile_book(gamebook.parse(CAVE)), tmp_path / "map.svg", ["1", "3", "4"])
    assert Svg(tmp_path / "map.svg").marked("node", "route") == {"node-1", "node-3", "node-4"}


def test_broken_links_and_hidden_jumps_are_shown(drawn):
    svg = drawn("section 1\n  -> 99\n  -> (here + 1)\nsection 2 win")
    assert [svg.words(name) for name in svg.marked("node", "broken")] == ["99 not written"]
    assert svg.values("edge-1--2", "stroke-dasharray")
    assert "broken link" in svg.words() and "hidden jump" in svg.words()


@pytest.mark.parametrize(
    ("options", "kept", "connectors"),
    [
        ({"between": (2, 6)}, "236", {"from 1", "victory at 4", "† death at 5", "continues at 7"}),
        ({"between": (8, 8)}, "8", {"from 7"}),
        ({"around": 8}, "678", {"from 3"}),
    ],
)
def test_a_cut_out_shows_where_it_continues(drawn, options, kept, connectors):
    svg = drawn(CAVE, **options)
    assert svg.marked("node") - svg.marked("connector") == {f"node-{section}" for section in kept}
    assert set(map(svg.words, svg.marked("connector"))) == connectors


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"between": (6, 2)}, "did you mean --between 2 6"),
        ({"around": 99}, "there is no section 99"),
        ({"around": 1, "between": (1, 2)}, "give one of them"),
        ({"states": True, "episodes": True}, "leave out"),
        ({"output": "map.gif"}, ".svg"),
    ],
)
def test_what_cannot_be_drawn_is_refused(options, message):
    with pytest.raises(gamebook.GamebookError, match=message):
        gamebook.draw(gamebook.parse(CAVE), **options)


def test_the_poster_has_every_section_link_and_label_in_its_place():
    book = gamebook.load("deathtrap-dungeon")
    poster = pygraphviz.AGraph(string=gamebook.draw(book, episodes=True).dot)
    poster.layout("dot")
    frames = sorted(poster.subgraphs(), key=lambda frame: int(frame.name.rpartition("_")[2]))
    assert sorted(node for frame in frames for node in frame if node.isdigit()) == sorted(book.sections)
    assert len(frames) > 10 and "Episode 8 (2/" in poster.string()
    corners = [[float(number) for number in frame.graph_attr["bb"].split(",")] for frame in frames]
    assert corners == sorted(corners, key=lambda box: (-round(box[3] / 100), box[0]))
    links = {(a, b.rpartition("-")[2]) for a, b in poster.edges() if not a.startswith("from-")}
    assert links == set(gamebook.to_networkx(book).edges)
    for edge in poster.edges():
        if edge.attr["label"]:
            x, y = map(float, edge.attr["lp"].split(","))
            ends = [tuple(map(float, point.split(",")[-2:])) for point in edge.attr["pos"].split()]
            assert min(math.dist((x, y), end) for end in ends) < 150, edge


def test_the_frames_of_a_poster_make_an_even_grid():
    poster = pygraphviz.AGraph(string=gamebook.draw(gamebook.load("deathtrap-dungeon"), episodes=True).dot)
    even = pygraphviz.AGraph(string=squared(poster.draw(format="dot", prog="dot")).decode())
    boxes = [frame.graph_attr["bb"].split(",") for frame in even.subgraphs()]
    columns, rows = {(box[0], box[2]) for box in boxes}, {(box[1], box[3]) for box in boxes}
    assert len(rows) == 2 and len(columns) == math.ceil(len(boxes) / 2)
    edges = [edge for column in sorted(tuple(map(float, column)) for column in columns) for edge in column]
    assert edges == sorted(edges)


def test_the_poster_keeps_unreachable_sections(drawn):
    svg = drawn(CAVE + "section 9 -> 1\n", episodes=True)
    assert "Unreachable" in svg.words("panel-2") and svg.words("node-to-2-1") == "continues at 1 Episode 1"


HOSTILE = ['a"b', "a\\", "<b>", "a:b", "{a|b}", "&amp;", "&x;", "\\N", "\\l", "node", "]]>", "]", "é→", "--"]


@pytest.mark.parametrize("options", [{}, {"episodes": True}, {"states": True}])
def test_hostile_names_stay_text(drawn, options):
    lines = [f"title {quoted(' '.join(HOSTILE))}", "section 1", *(f"  -> {quoted(name)}" for name in HOSTILE)]
    for name in map(quoted, HOSTILE):
        lines += [f"section {name} {name}", f"  fight {name}", f"  gain {name}", f"  -> 2 if {name}"]
    svg = drawn("\n".join([*lines, "section 2 win", "section 3 death"]), **options)
    assert " ".join(HOSTILE) in svg.words()
    for name in HOSTILE:
        (node,) = [part for part in svg.marked("node") if part.split("-")[1] == slug(name)]
        assert svg.words(node) == f"{name} {name} needs {name} fight {name} + {name}"
        assert svg.values(node, "{http://www.w3.org/1999/xlink}title")[0].startswith(f"{name} {name}")
        if not options:
            assert svg.words(f"edge-{slug(name)}--2") == name


def test_states_carry_their_chances(drawn):
    svg = drawn(
        "section 1\n  roll 1d6\n  -> 2 if roll <= 4\n  -> 3 otherwise\nsection 2\n  gain key\n  -> 3\n"
        "section 3\n  -> 4 if key\nsection 4 win",
        states=True,
    )
    assert sorted(svg.words(name) for name in svg.marked("edge") if name.startswith("edge-1-")) == ["2/6", "4/6"]
    assert sorted(map(svg.words, svg.marked("requirement"))) == ["3 needs key", "3 needs key has key"]
    assert list(map(svg.words, svg.marked("fault"))) == ["3 stuck"]
    assert len(svg.marked("win")) == 1


def test_a_death_in_the_set_up_is_drawn(drawn):
    svg = drawn("roll 1d6\nif roll = 1: death\nsection 1 win", states=True)
    assert sorted(map(svg.words, svg.marked("edge"))) == ["1/6", "5/6"]
    assert len(svg.marked("death")) == 1


def test_chances_share_a_small_denominator():
    assert chance_words([Fraction(1, 2), Fraction(1, 3), Fraction(1, 6), Fraction(0)]) == ["3/6", "2/6", "1/6", "0"]
    assert chance_words([Fraction(1, 500), Fraction(1, 7**9)]) == ["1/500", "≈\N{NO-BREAK SPACE}2.48e-08"]


def test_the_dot_is_the_same_under_any_hash_seed():
    script = (
        "import gamebook as g; b = g.load('deathtrap-dungeon')\n"
        "print(ascii([g.draw(b, **o).dot for o in ({'episodes': True}, {'around': 55}, {'between': (37, 90)})]))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
