"""`items` against brute force, on seeded random books."""

import random

import networkx as nx
import pytest

import gamebook
from gamebook.model.readings import doubts
from tests.naive import FLAVOURS, ledger, sample, spell_out

SEEDS = range(12)


def studied(seed, flavour):
    case = sample(seed, flavour)
    print(case.text)
    found = gamebook.items(case.book)
    others = [c for c in found.caveats if c.key != "passes" and "partial" not in c.why]
    assert {"unknown condition" in c.why for c in others} == ({True} if doubts(case.book) else set())
    return case, found


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", SEEDS)
def test_roles_doors_and_the_shopping_list(seed, flavour):
    case, found = studied(seed, flavour)
    roles = ledger.roles(case.book)
    assert {name: item.role for name, item in found.items.items()} == roles
    assert sorted(found.shopping_list) == sorted(name for name in roles if roles[name] == "essential")
    doors = {(door.source, door.target): door.required for door in found.doors}
    assert {link for link in doors if doors[link]} == ledger.required(case.game, doors)
    able = nx.ancestors(ledger.visits(case.game), "win") - {"start"}
    for name, errand in found.errands.items():
        hopeful = [case.game[number].sheet for number in able if case.game[number].detail == errand.last_moment]
        assert all(name in sheet.flags for sheet in hopeful)


@pytest.mark.parametrize(
    ("flavour", "seed"), [*(("flags", n) for n in range(120)), *(("open-world", n) for n in SEEDS)]
)
def test_points_of_no_return(flavour, seed):
    case, found = studied(seed, flavour)
    graph = gamebook.to_networkx(case.book)
    wins = [section for section, wins in graph.nodes(data="wins") if wins]
    points, doomed = ledger.no_return(case.game, set(wins).union(*(nx.ancestors(graph, win) for win in wins)))
    assert {(p.source, p.target): (p.always, p.wander) for p in found.no_return} == {
        link: point[:2] for link, point in points.items()
    }
    assert set(found.doomed) == doomed
    assert [p.wander for p in found.no_return] == sorted((p.wander for p in found.no_return), reverse=True)
    if flavour == "flags" and not case.book.actions and "visited" not in case.text:
        for point in found.no_return:
            sheets = points[point.source, point.target][2]
            assert set(point.missing) == ledger.missing(case.book, graph, point.target, sheets, list(found.items))


@pytest.mark.parametrize("seed", range(40))
def test_passes_are_exact_or_an_upper_bound(seed):
    case = sample(seed, "open-world")
    # Half of the books are made plain, so that the claim to be exact is put to the test.
    plain = [line.partition(" and not")[0].partition(": lose")[0] for line in case.text.splitlines()]
    book = gamebook.parse("\n".join(plain)) if random.Random(seed).random() < 0.5 else case.book
    found = gamebook.items(book)
    assert [(set(row.held), row.reach, set(row.won)) for row in found.passes] == ledger.passes(book)
    game, last = spell_out(book), found.passes[-1]
    entered = {node.detail for node in game if node.kind == "enter"}
    assert len(entered) <= last.reach
    assert all(node.sheet.flags <= set(last.held) for node in game)
    if not found.caveats:
        assert len(entered) == last.reach
        assert any(node.sheet.flags == set(last.held) for node in game)


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize("seed", range(8))
def test_no_play_gets_further_than_the_last_pass(seed, flavour):
    case, found = studied(seed, flavour)
    assert len({node.detail for node in case.game if node.kind == "enter"}) <= found.passes[-1].reach
    assert all(node.sheet.flags <= set(found.passes[-1].held) for node in case.game)
