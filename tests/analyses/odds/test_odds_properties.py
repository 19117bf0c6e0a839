"""Every solver against the naive interpreter, on random small books."""

from collections import defaultdict
from functools import lru_cache, partial
from itertools import count
from types import SimpleNamespace

import pytest

from gamebook.engine.machine import Machine
from gamebook.engine.odds.explicit import ExplicitSolver
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.odds.solvers import solver_for
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model.statements import Change
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Assign, Begin, Decide, Enter, Stop, Throw
from tests.naive import FLAVOURS, Node, sample
from tests.naive.odds import Chain, best_values, random_rows


def grid_first(*arguments):
    """As for a big book. test_grid.py shows that the grid seldom hands a question on."""
    solver = solver_for(*arguments)
    solver._brief = None
    return solver


# Each is called with a Dataflow, a reader and a limit on memory.
SOLVERS = [
    pytest.param(ExplicitSolver, id="explicit"),
    pytest.param(partial(ExplicitSolver, exact=True), id="fractions"),
    pytest.param(grid_first, id="grid"),
]
SEEDS = range(5)
READERS = ("best", "random")
MEMORY = 2**30
LENGTHS = 25


@lru_cache(maxsize=1)
def prepared(seed, flavour):
    """The first book from this seed that can be both won and lost, if one of a few can."""
    for attempt in range(4):
        drawn = sample(f"odds {seed} {attempt}", flavour, limit=2000)
        if 0 < (best := best_values(drawn.game))[0] < 1:
            break
    program = lower(drawn.book)
    watched = {counter.name: program.slots[counter.name] for counter in drawn.book.counters}
    counters = sum(map(Dataflow(program).formulas.counter_bit, watched.values()))
    flow = Dataflow(program, watched=counters, tallied=counters)
    chain = Chain(drawn.game, random_rows(drawn.game))
    return SimpleNamespace(
        game=drawn.game,
        flow=flow,
        steps=program.steps,
        watched=watched,
        heroes=heroes(Machine(flow)),
        chain=chain,
        values={"best": best, "random": chain.values},
    )


@pytest.fixture(scope="module", params=[(s, f) for f in FLAVOURS for s in SEEDS], ids=lambda p: f"{p[1]}-{p[0]}")
def case(request):
    return prepared(*request.param)


@pytest.fixture(scope="module", params=SOLVERS)
def solved(request, case):
    """For a reader: the solver, and each hero with its solution."""

    @lru_cache
    def solve(reader):
        solver = request.param(case.flow, reader, MEMORY)
        return solver, [(hero, solver.solve(hero)) for hero in case.heroes]

    return solve


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-14)


def assert_same(found, expected):
    keys = {*found, *expected}
    assert {key: float(found.get(key, 0)) for key in keys} == close({key: expected.get(key, 0) for key in keys})


def add(totals, weight, amounts):
    for key, amount in amounts:
        totals[key] = totals.get(key, 0) + float(weight) * float(amount)
    return totals


def followed(case, hero, solution):
    """The chain of every step that a reader passes who does as `choose` says, and the place of each node."""
    machine = Machine(case.flow)
    places, game = [None, *hero.starts], [Node("chance", None, None, list(zip(hero.starts.values(), count(1))))]
    numbers = {place: number for number, place in enumerate(places)}
    while len(game) < len(places):
        place = places[len(game)]
        step, moves = case.steps[place[0]], machine.moves(*place)
        if isinstance(step, Decide):
            way = solution.choose(place)
            moves = [move for move in moves if move[0] == way]
            assert moves
        edges = []
        for move, chance in zip(moves, machine.chances(*place, moves), strict=True):
            if (after := machine.canonical(*move[1:])) not in numbers:
                numbers[after] = len(places)
                places.append(after)
            edges.append((chance, numbers[after]))
        kind = {Enter: "enter", Stop: "stop"}.get(type(step), "chance")
        game.append(Node(kind, getattr(step, "outcome", None), place, edges))
    return Chain(game, random_rows(game)), places


@pytest.mark.parametrize("reader", READERS)
def test_the_chance_of_winning(case, solved, reader):
    solver, solutions = solved(reader)
    assert float(sum(hero.chance * solution.win for hero, solution in solutions)) == close(case.values[reader][0])
    lots = [(hero, win) for lot in solver.groups(case.heroes) for hero, win in zip(lot, solver.wins(lot), strict=True)]
    assert float(sum(hero.chance * win for hero, win in lots)) == close(case.values[reader][0])


@pytest.mark.parametrize("reader", READERS)
def test_the_prospects_of_each_section(case, solved, reader):
    expected, found = defaultdict(float), defaultdict(float)
    for node, value in zip(case.game, case.values[reader], strict=True):
        if node.kind == "enter":
            expected[node.detail] = max(expected[node.detail], value)
    for _, solution in solved(reader)[1]:
        for section, chance in solution.section_values().items():
            found[section] = max(found[section], chance)
    assert_same(found, expected)


def test_the_random_readers_traffic(case, solved):
    steps, chain = case.steps, case.chain
    begins = [index for index, step in enumerate(steps) if isinstance(step, Begin)]
    passes, values, lengths, endless, longest = {}, {}, {}, 0, []
    for hero, solution in solved("random")[1]:
        traffic = solution.traffic(begins)
        add(passes, hero.chance, traffic.passes.items())
        for key, spread in traffic.values.items():
            add(values, hero.chance, [((*key, value), chance) for value, chance in spread.items()])
        add(lengths, hero.chance, [(n, chance) for n, chance in traffic.lengths.items() if n <= LENGTHS])
        endless += float(hero.chance * traffic.endless)
        longest += [traffic.longest] if traffic.lengths else []

    def by(kind, key):
        return add({}, 1, [(key(steps[index]), mean) for index, mean in passes.items() if type(steps[index]) is kind])

    assert endless == close(chain.endless)
    assert_same(by(Enter, lambda step: step.section), chain.totals("enter", lambda node: node.detail))
    assert_same(by(Stop, lambda step: step.outcome), chain.totals("stop", lambda node: node.detail))
    begun = by(Begin, lambda step: id(step.source))
    for kind in ("take", "body", "fight"):
        for source, mean in chain.totals(kind, lambda node: id(node.detail)).items():
            assert begun[source] == close(mean)
    for name, slot in case.watched.items():
        held = add({}, 1, [((steps[i].outcome, value), c) for (i, s, value), c in values.items() if s == slot])
        assert_same(held, chain.totals("stop", lambda node, name=name: (node.detail, node.sheet.counters[name])))
    expected = chain.lengths(LENGTHS)
    assert [lengths.get(n, 0) for n in expected] == pytest.approx(list(expected.values()), rel=1e-9, abs=1e-11)
    assert (None if None in longest else max(longest, default=None)) == chain.longest()


def test_following_the_best_reader_gives_all_that_is_claimed(case, solved):
    hero, solution = solved("best")[1][-1]
    traffic = solution.traffic()
    chain, places = followed(case, hero, solution)
    assert float(solution.win) == close(chain.values[0])
    some = range(1, len(places), len(places) // 40 + 1)
    assert [float(solution.value(places[n])) for n in some] == close([chain.values[n] for n in some])
    assert_same(traffic.passes, chain.totals("enter", step_of) | chain.totals("stop", step_of))
    assert (float(traffic.endless), traffic.longest) == (close(chain.endless), chain.longest())
    expected = chain.lengths(LENGTHS)
    found = [float(traffic.lengths.get(n, 0)) for n in expected]
    assert found == pytest.approx(list(expected.values()), rel=1e-9, abs=1e-11)


def step_of(node):
    return node.sheet[0]


def test_the_values_that_statements_set(case, solved):
    noted = [
        index
        for index, step in enumerate(case.steps)
        if isinstance(step, Assign | Throw) and isinstance(step.source, Change) and step.slot in case.watched.values()
    ]
    hero, solution = solved("best")[1][0]
    traffic = solution.traffic(noted)
    for index in set(noted) & set(traffic.passes):
        assert float(sum(traffic.values[index, case.steps[index].slot].values())) == close(traffic.passes[index])
    chain, _ = followed(case, hero, solution)
    expected = chain.totals("chance", lambda n: n.sheet and n.sheet[0])
    assert_same({i: traffic.passes.get(i, 0) for i in noted}, {i: expected.get(i, 0) for i in noted})


@pytest.mark.parametrize("reader", READERS)
def test_parties_share_out_the_chance_of_winning(solved, reader):
    _, solution = solved(reader)[1][-1]
    party, promised = None, solution.win
    for _ in range(8):
        parties, won = solution.onward(party)
        assert float(won + sum(map(solution.win_from, parties.values()))) == close(float(promised))
        if not parties:
            break
        party = max(parties.values(), key=solution.win_from)
        promised = solution.win_from(party)
