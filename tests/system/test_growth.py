"""Books that are large in one way get the right answer. Each of these once took minutes, or never finished."""

import itertools
import random
from collections import Counter
from fractions import Fraction

import networkx as nx
import pytest

import gamebook
from benchmarks.samples import extremes
from gamebook.analyses.items import no_return
from gamebook.render.maps import flow
from gamebook.rules import dice
from gamebook.rules.lowering import lower
from gamebook.support.graphs import dominators


def random_maps(count):
    for seed in range(count):
        size = 2 + seed % 25
        yield nx.gnm_random_graph(size, random.Random(seed).randint(size, 3 * size), seed=seed, directed=True)


def test_dominators_are_those_of_networkx():
    for graph in random_maps(600):
        expected = {node: above for node, above in nx.immediate_dominators(graph, 0).items() if node}
        assert dominators(0, graph.successors) == expected


def test_dominators_of_a_long_story_with_one_death():
    end = 50_000
    above = dominators(0, lambda n: [n + 1, -1] if 0 <= n < end else [])
    assert above == {n + 1: n for n in range(end)} | {-1: 0}


def test_a_back_link_is_loose_unless_it_returns_to_a_dominator():
    for graph in random_maps(150):
        tangled = {node for loop in nx.strongly_connected_components(graph) if len(loop) > 12 for node in loop}
        reached = {0, *nx.descendants(graph, 0)}

        def returns(source, target, graph=graph, reached=reached):
            return source in reached and (
                target == 0
                or (source != 0 and source not in nx.descendants(nx.restricted_view(graph, [target], []), 0))
            )

        expected = {link for link in flow.back_links(graph, 0) if link[0] in tangled and not returns(*link)}
        assert flow.loose_links(graph, 0) == expected


def test_the_flags_still_ahead_are_those_of_a_walk_from_each_section():
    for seed, shape in enumerate(random_maps(60)):
        draw = random.Random(seed)
        lines = [
            f"section {n + 1}\ngain key{draw.randrange(9)}\n" + "".join(f"-> {m + 1}\n" for m in shape[n] if m % 3)
            for n in shape
        ]
        book = gamebook.parse("gain key0\n" + "".join(lines))
        graph, program = gamebook.to_networkx(book), lower(book)
        found = no_return._still_ahead(program, graph)
        for section, entry in program.entries.items():
            ahead, behind = (
                {flag for other in others for flag in graph.nodes[other]["gains"]}
                for others in ({section, *nx.descendants(graph, section)}, nx.ancestors(graph, section))
            )
            assert set(program.flag_names(found[entry])) == ahead - behind - {"key0"}


def test_one_big_clique_is_listed():
    study = gamebook.analyze(gamebook.parse(extremes.clique(60)))
    assert (study.cliques, study.caveats) == ([[str(n) for n in range(1, 61)]], [])


def test_billions_of_cliques_are_cut_with_a_caveat():
    study = gamebook.analyze(gamebook.parse(extremes.clique(60, group=3)))
    [caveat] = study.caveats
    assert caveat.key == "cliques" and f"the first {len(study.cliques):,} found" in caveat.why
    assert {tuple((int(section) - 1) // 3 for section in clique) for clique in study.cliques} == {tuple(range(20))}


@pytest.mark.parametrize(("count", "sides"), list(itertools.product(range(5), (1, 2, 3, 6, 7))))
def test_totals_are_those_of_every_throw(count, sides):
    ways = Counter(map(sum, itertools.product(range(1, sides + 1), repeat=count)))
    assert list(dice.totals(count, sides).items()) == [(n, Fraction(ways[n], sides**count)) for n in sorted(ways)]


def test_dice_added_one_by_one_are_as_one_throw():
    apart, together = gamebook.parse(extremes.single_dice(30)), gamebook.parse(extremes.dice(30))
    assert gamebook.odds(apart, exact=True).win == gamebook.odds(together, exact=True).win
    assert gamebook.check(apart) == gamebook.check(together) == gamebook.Check([], [])


@pytest.mark.parametrize(
    "formula",
    [
        "1d2 - 1d3 + 1d2 / 2 + 1 + 1d3 + 1d2",
        "max(1d3, 1d2 + 1d2, 1d3, 2) * 2 - 1d2",
        "1d2 + (1d3 - (1d2 + 1d2 * 1d2 * 1d2 * 1d2))",
        "floor((1d3 + 1d2 + 1d2 + 1d3) / 1d2)",
    ],
)
def test_a_running_total_keeps_the_odds(formula):
    pieces = formula.split("1d")
    throws = list(itertools.product(*[range(1, int(piece[0]) + 1) for piece in pieces[1:]]))
    sums = [pieces[0] + "".join(f"{n}{rest[1:]}" for n, rest in zip(ns, pieces[1:], strict=True)) for ns in throws]
    over = sum(eval(text, {"floor": lambda value: value // 1}) > 4 for text in sums)
    book = gamebook.parse(f"section 1\nroll {formula}\n-> 2 if roll > 4\nsection 2 win")
    assert gamebook.odds(book, exact=True).win == Fraction(over, len(throws))


def test_many_throws_in_one_section():
    throws = "gold += 1d6\n" * 20
    book = gamebook.parse(f"counter gold = 0\nsection 1\n{throws}-> 2 if gold = 70\n-> 3\nsection 2 win\nsection 3 end")
    assert gamebook.check(book) == gamebook.Check([], [])


def test_a_long_table_is_checked_in_full():
    text = extremes.table(400)
    assert gamebook.check(gamebook.parse(text)) == gamebook.Check([], [])
    checked = gamebook.check(gamebook.parse(text.replace("roll = 300", "roll in 299..300")))
    assert [finding.message for finding in checked.findings] == ["at 1, a roll of 299 leads both to 300 and to 301"]


def test_a_simulation_takes_each_row_of_a_long_table_evenly():
    result = gamebook.simulate(gamebook.parse(extremes.table(50)), reader="random", plays=20_000, seed=1)
    assert result.win == pytest.approx(1 / 50, abs=0.004)


def test_brackets_at_the_limit_in_every_place():
    book = gamebook.parse(extremes.brackets(100))
    shallow = gamebook.parse(extremes.brackets(2))
    assert gamebook.route(book).route == ["1", "2"]
    assert gamebook.odds(book).win == pytest.approx(gamebook.odds(shallow).win)
    assert gamebook.check(book).findings == gamebook.check(shallow).findings


def test_a_door_that_needs_every_flag():
    ledger = gamebook.items(gamebook.parse(extremes.flags(60)))
    assert ledger.shopping_list == [f"key{n}" for n in range(1, 61)]
    assert [errand.found_at for errand in ledger.errands.values()] == [str(n) for n in range(1, 61)]
