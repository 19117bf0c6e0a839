import pytest

import gamebook

SCORING = """
counter chips = 30
counter mult = 2
section hand
  -> hand if not a: gain a; mult += 4
  -> hand if not b: gain b; mult += 9
  -> hand if not c: gain c; mult *= 2
  -> hand if not d: gain d; mult *= 1.35
  -> score otherwise
section score win
"""


def route(text, **wishes):
    return gamebook.route(gamebook.parse(text.replace(" | ", "\n")), **wishes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            "gain key | section 1 | -> 2 if key: lose key | section 2 | -> 3 if key | section 3 win",
            None,
            id="a spent key opens one door",
        ),
        pytest.param(
            "section 1 -> 2, 3 | section 2 gain curse | -> 5 | section 3 -> 4 | section 4 -> 5 | section 5"
            " | if curse: death | win",
            "1 3 4 5",
            id="cursed item",
        ),
        pytest.param(
            "gain map | section 1 | -> 2 if map | -> 3 otherwise | section 2 lose map | -> 1 | section 3 win",
            "1 2 1 3",
            id="otherwise",
        ),
        pytest.param(
            'counter gold = 0 | section 1 | may "Buy" if gold >= 4: gold -= 4; gain boat | -> 2 | -> 3 if boat'
            " | section 2 gold += 2 | -> 1 | section 3 win",
            "1 2 1 2 1 3",
            id="a loop walked twice for the shop",
        ),
        pytest.param(
            "counter stamina = 4 fatal | section 1 -> 2, 3 | section 2 stamina -= 4 | -> 5 | section 3 stamina -= 3"
            " | -> 4 | section 4 -> 5 | section 5 win",
            "1 3 4 5",
            id="stamina runs out",
        ),
    ],
)
def test_shortest_win(text, expected):
    found = route(text)
    assert found.route == (expected and expected.split())
    assert found.shortest


def test_the_order_of_scoring_items():
    assert route(SCORING, maximize="chips * mult").value == 1215
    assert route(SCORING, minimize="chips * mult").value == 552


def test_a_score_with_no_best_says_so():
    found = route("counter gold = 0 | section 1 gold += 1 | -> 1, 2 | section 2 win", maximize="gold")
    assert found.value == found.length - 1
    assert "no best" in found.caveats[-1].why


def test_most_and_fewest_fights():
    text = 'section 1 -> 2, 3 | section 2 fight "A" | -> 5 | section 3 -> 4 | section 4 -> 5 | section 5 win'
    assert (route(text, maximize="fights").value, route(text, minimize="fights").route) == (1, ["1", "3", "4", "5"])


@pytest.mark.parametrize(
    ("score", "complaint"),
    [("chps", "did you mean chips"), ("visited(hand)", "counters|no section"), ("1 / (mult - mult)", "by zero")],
)
def test_a_bad_score(score, complaint):
    with pytest.raises(gamebook.GamebookError, match=complaint):
        route(SCORING, maximize=score)


def test_the_way_may_pass_its_goal_and_come_back():
    assert route("section 1 -> 2 | section 2 -> 3 | section 3 -> 2", to=2, via=[3]).route == ["1", "2", "3", "2"]


def test_the_walkthrough_says_what_to_fetch_and_what_to_roll(dungeon):
    steps = {step.section: step for step in gamebook.route(dungeon).steps}
    assert (steps["162"].gains, steps["162"].needed_at["sapphire"]) == (["iron_key", "sapphire"], ["31"])
    assert (steps["31"].needs, steps["186"].dice, steps["369"].fights) == (["sapphire"], ["be lucky"], ["Cave Troll"])


def test_the_walkthrough_takes_no_needless_wounds(dungeon):
    assert [step.does for step in gamebook.route(dungeon).steps if step.does] == []


@pytest.mark.parametrize(
    ("text", "wishes", "blocked"),
    [
        ("section 1 end", {}, "name one with --win"),
        ("section 1 end | section 2 win", {}, "no path leads from 1 to a win"),
        ("section 1 -> 2 | section 2 -> 3 | section 3 win", {"avoid": [2]}, "every path to a win passes 2"),
        ("section 1 -> 2, 3 | section 2 death | section 3 win", {"via": [2]}, "no path from 1 to a win passes 2"),
        (
            "section 1 -> 2 | section 2 -> 3 if key | section 3 win",
            {},
            "from 2 to 3: it needs key; no section gives key",
        ),
        ("section 1 if key: win", {}, "none wins there"),
    ],
)
def test_it_says_what_blocks_the_way(text, wishes, blocked):
    found = route(text, **wishes)
    assert found.route is None
    assert blocked in found.blocked


def test_a_fault_that_a_play_can_reach_names_its_line():
    with pytest.raises(gamebook.GamebookError, match=r"<text>:3: .*divides by zero"):
        route("counter x = 0 | section 1 | x = 1 / x | win")


def test_a_key_that_no_win_needs_can_shorten_one(benchmark_book):
    found = gamebook.route(benchmark_book("open-world-400"))
    assert (found.length, found.shortest) == (132, True)
