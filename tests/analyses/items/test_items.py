"""`items` on known books and small ones, and what `draw` shows of it."""

import random
import re

import pytest

import gamebook
from gamebook.analyses.items import necessity, no_return
from gamebook.analyses.items.no_return import PointOfNoReturn
from gamebook.analyses.items.shopping import Errand
from gamebook.engine.proofs import inventories, losing_regions

FORK = """
section 1 -> 2, 3
section 2
  gain key
  -> 3
section 3 -> 4
section 4
  -> 5 if key
  -> 6 otherwise
section 5 win
section 6 death
"""


def ledger(text):
    return gamebook.items(gamebook.parse(text))


def roles(found):
    return {name: item.role for name, item in found.items.items()}


def test_antevault():
    found = gamebook.items(gamebook.load("antevault"))
    assert [(set(row.held), row.reach, set(row.won)) for row in found.passes] == [
        (set(), 26, {"Key", "Tide", "Echo"}),
        ({"Key", "Tide", "Echo"}, 35, {"Prism"}),
        ({"Key", "Tide", "Echo", "Prism"}, 35, set()),
    ]
    assert [(door.source, door.target, door.needs) for door in found.doors if door.required] == [("16", "26", ["Echo"])]
    assert (found.shopping_list, found.no_return, found.caveats) == (["Echo"], [], [])


def test_deathtrap_dungeon(dungeon):
    found = gamebook.items(dungeon)
    role = roles(found)
    assert {name for name in role if role[name] == "essential"} == set(found.shopping_list)
    assert found.shopping_list == ["emerald", "spirit_poem", "iron_key", "sapphire", "diamond"]
    assert [role[name] for name in ("goblet", "chainmail", "mallet", "rope")] == [*["unused"] * 3, "optional"]
    missing = {(point.source, point.target): point.missing for point in found.no_return}
    assert (missing["37", "239"], missing["344", "107"]) == (["emerald"], ["spirit_poem"])
    assert [found.errands[name].last_moment for name in ("emerald", "spirit_poem")] == ["239", "107"]
    assert [found.items[name].been_here for name in ("visited_alcove", "sword", "rope")] == [True, False, False]
    assert [caveat.key for caveat in found.caveats] == ["passes"]


def test_an_open_world(benchmark_book):
    found = gamebook.items(benchmark_book("open-world-400"))
    assert (len(found.shopping_list), found.passes[-1].reach, found.no_return) == (6, 400, [])
    assert sum(len(flags) == 2 for flags in found.either) == 9
    assert all(caveat.why.endswith("more sets of three") for caveat in found.caveats)


def test_a_missed_key():
    found = ledger(FORK)
    assert found.no_return == [PointOfNoReturn("1", "3", ["key"], True, 3)]
    assert (found.errands, found.doomed) == ({"key": Errand("2", "3", "4")}, ["6"])


def test_a_counter_can_make_an_item_essential():
    text = "counter gold = 0\nsection 1\n  gain purse\n  if purse: gold += 1\n  -> 2 if gold > 0\nsection 2 win"
    assert roles(ledger(text)) == {"purse": "essential"}


def test_nothing_is_essential_where_no_play_wins():
    found = ledger(FORK.replace("gain key", "gain lamp"))
    assert roles(found) == {"key": "unobtainable", "lamp": "unused"}
    assert (found.winnable, found.shopping_list, [door.required for door in found.doors]) == (False, [], [False])


def test_a_way_back_that_needs_another_key_is_no_way_back():
    found = ledger(
        "section 1\n  -> 2\n  -> 3\n  -> 4 if red\n  -> 5 if blue\nsection 2\n  gain red\n  -> 1\n"
        "section 3\n  gain blue\n  -> 1\nsection 4\n  -> 1 if blue\nsection 5 win"
    )
    assert (found.no_return, found.caveats) == ([PointOfNoReturn("1", "4", ["blue"], False, 1)], [])


def two_way_world(rng):
    """Nearly every door opens the same way from both sides."""
    locks = ["", "", " if a", " if b", " if a and c", " if b or c"]
    rooms = {room: [f"gain {rng.choice('abc')}"] * rng.randint(0, 1) for room in range(1, 7)}
    for room in [*range(2, 7), rng.randint(2, 6)]:
        other, lock = rng.randint(1, room - 1), rng.choice(locks)
        rooms[other].append(f"-> {room}{lock}")
        rooms[room].append(f"-> {other}{lock if rng.random() < 0.9 else rng.choice(locks)}")
    for ending in (7, 8):
        rooms[rng.randint(1, 6)].append(f"-> {ending}{rng.choice(locks)}")
    sections = ["\n  ".join([f"section {room}", *lines]) for room, lines in rooms.items()]
    return "\n".join([*sections, "section 7 win", "section 8 death"])


@pytest.mark.parametrize("seed", range(40))
def test_the_short_cut_for_free_roaming_changes_nothing(seed, monkeypatch):
    text = two_way_world(random.Random(seed))
    quick = ledger(text)
    monkeypatch.setattr(no_return, "free_roam", lambda book: None)
    slow = ledger(text)
    assert (quick.no_return, quick.doomed) == (slow.no_return, slow.doomed)


@pytest.mark.parametrize(
    ("module", "name", "value", "key"),
    [
        (necessity, "STATES", 0, "items"),
        (losing_regions, "_WORK", 0, "no_return"),
        (inventories, "_WORK", -1000, "no_return"),
    ],
)
def test_a_limit_is_owned_up_to(monkeypatch, module, name, value, key):
    monkeypatch.setattr(module, name, value)
    assert key in [caveat.key for caveat in ledger(FORK).caveats]


def test_the_command(run):
    page = run("items", "-", book=FORK)
    assert page.exit_code == 0
    assert re.search(r"key +2 +before you turn to 3 +4", page.stdout)
    assert page.stdout.index("shopping list") < page.stdout.index("point of no return")
    assert run("items", "-", "--json", book=FORK).json == ledger(FORK).to_dict()
    assert "No play wins" in run("items", "-", book="section 1 death").stdout


@pytest.mark.parametrize("episodes", [False, True])
def test_item_arrows_move_nothing(tmp_path, episodes):
    def drawn(**view):
        gamebook.draw(gamebook.load("antevault"), tmp_path / "map.svg", episodes=episodes, **view)
        return (tmp_path / "map.svg").read_text("utf-8").replace("&#45;", "-")

    def depths(svg):
        """How far each section lies below the start: the legend may be of another size."""
        found = dict(re.findall(r'id="node-(\d+)".*?<text[^>]* y="([^"]+)"', svg, re.DOTALL))
        return {section: float(y) - float(found["0"]) for section, y in found.items()}

    plain, threaded = drawn(), drawn(items=True)
    assert re.findall(r'id="item-25--(\d+)"', threaded) == ["16", "26"]
    assert depths(threaded) == pytest.approx(depths(plain), abs=1)


def test_the_doomed_are_greyed_out(tmp_path):
    gamebook.draw(gamebook.parse(FORK), tmp_path / "map.svg", doomed=True)
    svg = (tmp_path / "map.svg").read_text("utf-8").replace("&#45;", "-")
    assert re.findall(r'id="node-(\d+)" class="[^"]*doomed', svg) == ["6"]
    assert re.findall(r'id="edge-([^"]+)" class="[^"]*no-return', svg) == ["1--3"]
    assert "point of no return" in svg


def test_item_arrows_between_sections_with_awkward_names(tmp_path):
    name = 'é \\" pos=\\"1,2\\"' + " long" * 60
    book = gamebook.parse(f'section "{name}"\n  gain key\n  -> 2\nsection 2\n  -> 3 if key\nsection 3 win')
    gamebook.draw(book, tmp_path / "map.svg", items=True)
    assert (tmp_path / "map.svg").read_text("utf-8").replace("&#45;", "-").count('class="edge item-arrow"') == 1
