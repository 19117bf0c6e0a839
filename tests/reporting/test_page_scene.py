"""The report's map and file, without a browser."""

import re
from itertools import combinations, pairwise

import pytest

import gamebook
from gamebook.analyses.common import shape
from gamebook.api.compiling import compile_book
from gamebook.model.wording import percent
from gamebook.reporting.data import gather
from gamebook.reporting.page import words
from gamebook.reporting.page.labels import Labels
from gamebook.reporting.page.page import report_page
from gamebook.reporting.page.scene import scene


def touches(box, x, y):
    return abs(x - box["at"][0]) <= box["w"] / 2 + 3 and abs(y - box["at"][1]) <= box["h"] / 2 + 3


@pytest.mark.parametrize("name", ["antevault", "drowned-bell", "deathtrap-dungeon"])
def test_every_link_joins_its_sections_and_no_sections_overlap(name):
    graph = gamebook.to_networkx(book := gamebook.load(name))
    episodes = shape.episodes(graph)
    drawn = scene(graph, episodes, Labels(book))
    boxes, links = {box["id"]: box for box in drawn["boxes"]}, drawn["links"]
    ways = [(link["a"], link["b"]) for link in links if link["down"]]
    ways += [(link["b"], link["a"]) for link in links if link.get("up")]
    assert sorted(ways) == sorted(graph.edges)
    for link in links:
        assert touches(boxes[link["a"]], *link["course"][:2]) and touches(boxes[link["b"]], *link["course"][-2:])
    for a, b in combinations(boxes.values(), 2):
        assert (
            abs(a["at"][0] - b["at"][0]) > (a["w"] + b["w"]) / 2 or abs(a["at"][1] - b["at"][1]) > (a["h"] + b["h"]) / 2
        )
    if name == "deathtrap-dungeon":
        heights = [[boxes[section]["at"][1] for section in episode.sections] for episode in episodes]
        assert all(max(upper) < min(lower) for upper, lower in pairwise(heights))


def test_only_a_live_page_may_make_a_request():
    dossier = gather(compile_book(gamebook.parse("section 1 -> 2\nsection 2 win")))
    still, live = report_page(dossier), report_page(dossier, live=True)
    assert "default-src &#39;none&#39;" in still
    assert not re.search(r"connect-src|fetch\(|https?://", still)
    assert "connect-src &#39;self&#39;" in live


def test_tiny_chances_and_wrapped_prose_read_well():
    assert (percent(2.2e-18, "page"), words.one_in(2.2e-18)) == ("<0.001%", "1 in 4.5 × 10¹⁷")
    line = "word " * 14 + "end"
    assert words.reflowed(f"{line}\n{line}\n\nA verse\nof two lines") == f"{line} {line}\n\nA verse\nof two lines"
