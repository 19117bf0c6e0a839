"""`either` and `counters`."""

import random

import pytest

import gamebook
from gamebook.analyses.items import either
from gamebook.engine.budget import BudgetExhausted
from tests.naive import FLAVOURS, sample
from tests.naive import endings as naive

SPEAR = "choose 1 of spear, kinship, hunting\nsection 1\n-> 2 if spear or kinship\nsection 2 win"


def test_one_of_two():
    found = gamebook.items(gamebook.parse(SPEAR))
    assert (found.either, found.shopping_list) == ([["kinship", "spear"]], [])


def test_a_win_that_holds_both_still_needs_one():
    book = gamebook.parse("section 1 gain a, b, c\n-> 2 if a or b or c\nsection 2 -> 3 if b or c\nsection 3 win")
    assert gamebook.items(book).either == [["b", "c"]]


def test_giving_up_is_a_caveat(monkeypatch):
    monkeypatch.setattr(either, "STATES", 0)
    assert "either" in [caveat.key for caveat in gamebook.items(gamebook.parse(SPEAR)).caveats]


def test_the_page(run):
    page = run("items", "-", book=f'counter gold = 1\ntodo "x"\n{SPEAR}').stdout
    assert page.startswith("This book is not all written down")
    assert "Every win needs one of these\n  kinship or spear" in page


def test_counters():
    text = (
        "counter gold = 3\neach: gold += 1\nsection 1 gold = gold * 2\n-> 2\nsection 2 -> 3 if gold > 1\nsection 3 win"
    )
    counters = gamebook.items(gamebook.parse(text)).to_dict()["counters"]
    assert counters == {"gold": {"set_in": ["1"], "tested_in": ["2"], "header": ["set"]}}


def corridor(seed):
    """Doors that each take one of several things, which are picked, found and lost on the way."""
    rng, flags = random.Random(seed), "abcdef"

    def some(least, most, joint=", "):
        return joint.join(rng.sample(flags, rng.randint(least, most)))

    lines = ["counter n = 0 max 3", f"choose {rng.randint(1, 2)} of {some(2, 4)}"]
    for here in range(1, 5):
        effects = [f"gain {some(1, 2)}", f'may "Take": gain {some(1, 2)}', f"choose 1 of {some(2, 3)}"]
        effects += [f"lose 1 of {some(2, 3)}", f"n += {some(1, 2, ' + ')}"]
        doors = [some(2, 3, " or "), some(2, 3, " or "), f"({some(2, 2, ' or ')}) and not {some(1, 1)}", "n > 0"]
        lines += [f"section {here}", *rng.sample(effects, 2)]
        lines += [f"-> {here + 1} if {door}" for door in rng.sample(doors, rng.randint(1, 2))]
    return gamebook.parse("\n".join([*lines, "section 5 win"]))


@pytest.mark.parametrize("flavour", [*FLAVOURS, *(f"corridor {n}" for n in range(6))])
@pytest.mark.parametrize("seed", range(5))
def test_against_brute_force(seed, flavour):
    book = sample(seed, flavour, 1000).book if flavour in FLAVOURS else corridor(f"{flavour} {seed}")
    found = gamebook.items(book)
    assert sorted(map(sorted, found.either)) == sorted(naive.either(book))
    assert "either" not in [caveat.key for caveat in found.caveats]


def test_a_pair_that_the_map_needs_is_found_when_the_search_gives_up(monkeypatch):
    def give_up(self):
        raise BudgetExhausted

    monkeypatch.setattr(either.Alternatives, "_settle", give_up)
    offers = "".join(f'may "Take it": gain {thing}\n' for thing in ("rope", "spear", "lamp", "horn"))
    ledger = gamebook.items(
        gamebook.parse(
            f"section 1\n{offers}-> 2 if spear or horn\n-> 3 if rope or lamp\nsection 2 win\nsection 3 death"
        )
    )
    assert ledger.either == [["horn", "spear"]]
    assert [caveat.key for caveat in ledger.caveats] == ["either"]
