"""Figures and prose as the page shows them, to a reader who may never have met 2.2e-18."""

import re
from collections.abc import Mapping

from gamebook.engine.odds.contract import Chance
from gamebook.render.terminal import chances

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# A line this long was wrapped to fit the author's editor. A shorter one, as in verse, was ended on purpose.
_WRAPPED = re.compile(r"(?<=[^\n]{60})\n(?!\s*\n)")


def one_in(chance: Chance) -> str:
    """For a small chance, "1 in 4,500" or "1 in 4.5 × 10¹⁷"."""
    text = chances.one_in(chance).strip(" ()")
    return re.sub(r"e(\d+)", lambda power: f" × 10{power[1].translate(_RAISED)}", text)


def hero_text(stats: Mapping[str, object]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in stats.items())


def reflowed(prose: str) -> str:
    return _WRAPPED.sub(" ", prose)
