"""The rules that differ between the four series of Lone Wolf books, for a hero who starts at one of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Series:
    """`disciplines` gives the name for each code. The other strings are codes, or "" where the series has no such one.

    The `weaponskill` discipline adds `skill` with `skilled_kinds` kinds of weapon: 0 means one, picked by the dice.
    The `surge` adds `surge_bonus` at `surge_cost` a round. At no cost, `mindblast` adds `mindblast_bonus`.
    """

    first_book: int
    disciplines: Mapping[str, str]
    picks: int
    weaponskill: str
    skill: int
    skilled_kinds: int
    hunting: str
    healing: str
    mindshield: str
    mindblast: str
    mindblast_bonus: int = 2
    surge: str = ""
    surge_bonus: int = 0
    surge_cost: int = 0
    unarmed: int = -4
    backpack: int = 8
    healing_limit: int = 0


_KAI = {
    "camflage": "Camouflage",
    "hunting": "Hunting",
    "sixthsns": "Sixth Sense",
    "tracking": "Tracking",
    "healing": "Healing",
    "wepnskll": "Weaponskill",
    "mindshld": "Mindshield",
    "mndblst": "Mindblast",
    "anmlknsp": "Animal Kinship",
    "mindomtr": "Mind Over Matter",
}
_MAGNAKAI = {
    "wpnmstry": "Weaponmastery",
    "anmlctrl": "Animal Control",
    "curing": "Curing",
    "invsblty": "Invisibility",
    "hntmstry": "Huntmastery",
    "pthmnshp": "Pathsmanship",
    "psisurge": "Psi-surge",
    "psiscrn": "Psi-screen",
    "nexus": "Nexus",
    "dvnation": "Divination",
}
_GRAND_MASTER = {
    "wpnmstry": "Grand Weaponmastery",
    "anmlmstr": "Animal Mastery",
    "deliver": "Deliverance",
    "assimila": "Assimilance",
    "hntmstry": "Grand Huntmastery",
    "pthmnshp": "Grand Pathsmanship",
    "kaisurge": "Kai-surge",
    "kaiscrn": "Kai-screen",
    "nexus": "Grand Nexus",
    "gnosis": "Telegnosis",
    "magi": "Magi-magic",
    "alchemy": "Kai-alchemy",
}
_NEW_ORDER = _GRAND_MASTER | {
    "astrolgy": "Astrology",
    "herbmst": "Herbmastery",
    "element": "Elementalism",
    "bardsman": "Bardsmanship",
}

KAI = Series(
    first_book=1,
    disciplines=_KAI,
    picks=5,
    weaponskill="wepnskll",
    skill=2,
    skilled_kinds=0,
    hunting="hunting",
    healing="healing",
    mindshield="mindshld",
    mindblast="mndblst",
)
MAGNAKAI = Series(
    first_book=6,
    disciplines=_MAGNAKAI,
    picks=3,
    weaponskill="wpnmstry",
    skill=3,
    skilled_kinds=3,
    hunting="hntmstry",
    healing="curing",
    mindshield="psiscrn",
    mindblast="psisurge",
    surge="psisurge",
    surge_bonus=4,
    surge_cost=2,
)
GRAND_MASTER = Series(
    first_book=13,
    disciplines=_GRAND_MASTER,
    picks=4,
    weaponskill="wpnmstry",
    skill=5,
    skilled_kinds=2,
    hunting="hntmstry",
    healing="deliver",
    mindshield="kaiscrn",
    mindblast="kaisurge",
    mindblast_bonus=4,
    surge="kaisurge",
    surge_bonus=8,
    surge_cost=1,
    unarmed=0,
    backpack=10,
)
NEW_ORDER = replace(
    GRAND_MASTER, first_book=21, disciplines=_NEW_ORDER, picks=5, skilled_kinds=1, healing="", healing_limit=10
)

# The kind of weapon that each number from 0 to 9 gives a Kai Lord's Weaponskill.
ROLLED_KINDS = [
    "dagger",
    "spear",
    "mace",
    "shortsword",
    "warhammer",
    "sword",
    "axe",
    "sword",
    "quarterstaff",
    "broadsword",
]
KINDS = (*dict.fromkeys(ROLLED_KINDS), "bow")

# The disciplines of each Magnakai lore-circle, and what it adds to combat skill and to endurance.
CIRCLES = {
    "circleFire": (("wpnmstry", "hntmstry"), 1, 2),
    "circleLight": (("anmlctrl", "curing"), 0, 3),
    "circleSolaris": (("invsblty", "hntmstry", "pthmnshp"), 1, 3),
    "circleSpirit": (("psisurge", "psiscrn", "nexus", "dvnation"), 3, 3),
}

# How many coins of each currency make a Gold Crown.
COINS = {"crown": 1, "noble": 1, "ain": 1, "orla": 2, "lune": 4, "sheasutorq": 4, "kika": 10, "ren": 10}


def series_of(book: int) -> Series:
    return next(series for series in (NEW_ORDER, GRAND_MASTER, MAGNAKAI, KAI) if book >= series.first_book)
