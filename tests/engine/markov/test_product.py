from collections import defaultdict
from fractions import Fraction
from itertools import pairwise

import pytest

import gamebook
from tests.naive import FLAVOURS, sample


def test_the_treasure_trail_is_its_designers_chain():
    graph = gamebook.product_graph(gamebook.load("treasure-trail"))
    trail = [state for state in graph if state.section == "trail"]
    assert len(trail) == 7
    assert [graph.edges[a, b]["chance"] for a, b in pairwise(trail)] == [Fraction(n, 6) for n in range(6, 0, -1)]


def test_a_flag_that_nothing_ahead_reads_is_forgotten():
    book = gamebook.parse("section 1 gain a, b\n-> 2\nsection 2 -> 3 if a\nsection 3 win")
    assert [state.flags for state in gamebook.product_graph(book)] == [(), ("a",), ()]


def test_the_limit(dungeon):
    with pytest.raises(gamebook.LimitError, match="500 states"):
        gamebook.product_graph(dungeon, limit=500)


def naive_links(game):
    links, pending = set(), [(None, 0)]
    seen = set(pending)
    for source, number in pending:
        if game[number].kind == "enter":
            links.add((source, game[number].detail))
            source = game[number].detail
        pending += [
            new for _, after in game[number].edges if (new := (source, after)) not in seen and not seen.add(new)
        ]
    return links


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(10))
def test_it_has_the_links_that_plays_take_and_chances_that_add_up(seed, flavour):
    case = sample(seed, flavour)
    graph, rough = (gamebook.product_graph(case.book, counters=counters) for counters in (True, False))
    links, rough_links = (
        {(a.section, b.section) for a, b in g.edges} | {(None, state.section) for state in g.graph["starts"]}
        for g in (graph, rough)
    )
    assert links == naive_links(case.game)
    assert links <= rough_links
    totals = defaultdict(Fraction, {state: sum(stops.values()) for state, stops in graph.nodes(data="stops")})
    for source, _, chance in graph.edges(data="chance"):
        totals[source] += chance
    assert set(totals.values()) <= {1}
