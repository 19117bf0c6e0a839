"""What a win from each section needs, against a search of the book started there with each inventory."""

import random
from itertools import combinations

import pytest

import gamebook
from gamebook.api.compiling import compile_book
from gamebook.reporting.data import Missing, carrying
from gamebook.reporting.data.carrying import Doom

FLAGS = ("a", "b", "c")
INVENTORIES = [set(some) for size in range(4) for some in combinations(FLAGS, size)]


def study(text):
    return carrying.carrying(compile_book(gamebook.parse(text)))


def random_book(seed):
    """Its text, and its successor function. Section 0 lets the reader take any inventory anywhere."""
    pick = random.Random(seed)
    marks = {n: (pick.choice(("gain", "lose")), pick.choice(FLAGS)) for n in range(1, 7)}
    links = {n: [(pick.randint(1, 8), pick.choice(FLAGS), pick.random() < 0.8) for _ in range(2)] for n in marks}
    text = (
        "start 0\nsection 0\n" + "".join(f' may "{flag}": gain {flag}\n' for flag in FLAGS) + " -> 1, 2, 3, 4, 5, 6\n"
    )
    for n, (verb, flag) in marks.items():
        text += f"section {n}\n {verb} {flag}\n"
        text += "".join(f" -> {to} if {'not ' * (not held)}{name}\n" for to, name, held in links[n])

    def wins(n, held, seen):
        if n > 6 or (n, frozenset(held)) in seen:
            return n == 7
        seen.add((n, frozenset(held)))
        held = held | {marks[n][1]} if marks[n][0] == "gain" else held - {marks[n][1]}
        return any(wins(to, held, seen) for to, name, wanted in links[n] if (name in held) == wanted)

    return text + "section 7 win\nsection 8 death", wins


@pytest.mark.parametrize("seed", range(40))
def test_the_diagram_and_its_words_against_a_search(seed):
    text, wins = random_book(seed)
    found = study(text)
    for n in range(1, 7):
        winning = [held for held in INVENTORIES if wins(n, held, set())]
        assert (str(n) in found.dooms) == (not winning)
        if needs := found.needs.get(str(n)):
            assert set(needs.have) == set.intersection(*winning)
            assert set(needs.lack) == set(FLAGS).difference(*winning)
            assert not needs.ignores_numbers and not needs.ignores_history
            for held in INVENTORIES:
                node = needs.root
                while node > 1:
                    name, if_held, if_not = found.nodes[node - 2]
                    node = if_held if name in held else if_not
                options = [(needs.have + have, needs.lack + lack) for have, lack in needs.options or [([], [])]]
                is_told = any(held >= set(have) and held.isdisjoint(lack) for have, lack in options)
                assert node == is_told == (held in winning)


def test_a_doomed_section_names_what_is_wanting_and_the_last_safe_turning():
    found = study(
        "section 1 -> 2, 3\nsection 2\n gain key\n -> 5\nsection 3 -> 4\nsection 4 -> 5\n"
        "section 5\n -> 6 if key\n -> 7 otherwise\nsection 6 win\nsection 7 death"
    )
    assert found.dooms["4"] == Doom(True, ["key"], [("1", "3")])
    assert found.dooms["7"] == Doom(False, [], [("1", "3")])  # whoever has the key cannot turn from 5 to 7
    assert found.needs["5"].found_at == {"key": ["2"]} and found.needs["1"].found_at == {}


def test_it_says_what_it_ignores():
    found = study(
        "section 1 -> 2, 3\nsection 2 -> 3\nsection 3\n roll 1d6\n -> 4 if roll > 3 and visited(2)\n -> 5\n"
        "section 4 win\nsection 5 death"
    )
    ignored = {key: (needs.ignores_numbers, needs.ignores_history) for key, needs in found.needs.items()}
    assert (ignored["1"], ignored["3"], ignored["4"]) == ((True, False), (True, True), (False, False))


def test_a_diagram_too_big_for_the_page_is_a_stated_reason(monkeypatch):
    monkeypatch.setattr(carrying, "_MOST_NODES", 0)
    assert isinstance(study("section 1\n gain key\n -> 2\nsection 2 -> 3 if key\nsection 3 win"), Missing)
