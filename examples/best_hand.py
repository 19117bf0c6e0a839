"""The best of the 218 plays of an eight-card hand, with items in their best order: a book built in code."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import gamebook

RANKS = "23456789TJQKA"
ITEMS = {"mirror": "mult *= 2", "coin": "mult += 4", "prism": "mult *= 1.35", "crown": "mult += 9"}
SETS = {(): (5, 1), (2,): (10, 2), (2, 2): (20, 2), (3,): (30, 3), (2, 3): (40, 4), (4,): (60, 7)}
RUNS = {"straight": (30, 4), "flush": (35, 4), "straight flush": (100, 8)}
STRAIGHTS = [set(f"A{RANKS}"[low : low + 5]) for low in range(10)]


def chips_and_mult(cards: Sequence[str]) -> tuple[int, int]:
    """A card is a rank and a suit, such as "Kh". Only those that make the hand add their chips."""
    ranks = Counter(card[0] for card in cards)
    is_flush = len(cards) == 5 and len({card[1] for card in cards}) == 1
    if run := f"{'straight' * (set(ranks) in STRAIGHTS)} {'flush' * is_flush}".strip():
        (chips, mult), scoring = RUNS[run], list(ranks)
    else:
        chips, mult = SETS[tuple(sorted(count for count in ranks.values() if count > 1))]
        scoring = [rank for rank in ranks.elements() if ranks[rank] > 1] or [max(ranks, key=RANKS.index)]
    return chips + sum(11 if rank == "A" else min(RANKS.index(rank) + 2, 10) for rank in scoring), mult


def book_of(hand: str, items: dict[str, str]) -> gamebook.Book:
    builder = gamebook.BookBuilder("One hand").header("counter chips = 0").header("counter mult = 0")
    deal, table = builder.section("deal"), builder.section("table")
    for cards in (cards for size in range(1, 6) for cards in combinations(hand.split(), size)):
        chips, mult = chips_and_mult(cards)
        deal.link(" ".join(cards))
        builder.section(" ".join(cards)).do(f"chips = {chips}; mult = {mult}").link("table")
    for item, effect in items.items():
        table.link(item, when=f"not visited({item})")
        builder.section(item).do(effect).link("table")
    table.link("score", when="otherwise")
    builder.section("score").stop("win")
    return builder.build()


if __name__ == "__main__":
    for items in ({}, ITEMS):
        best = gamebook.route(book_of("Kh Ks Kd 2c 3h 4s 5d 6c", items), maximize="chips * mult")
        steps = [section for section in best.route or [] if section not in ("deal", "table", "score")]
        print(f"{best.value} points: {', then '.join(steps)}")
