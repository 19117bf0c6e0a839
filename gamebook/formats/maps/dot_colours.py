"""Graphviz's numbered colours, which are those of the ColorBrewer schemes."""

import re

_NUMBERED = re.compile(r"(?:/(\w*)/)?([0-9]{1,2})(;.*)?")


def resolved(colours: str, scheme: str) -> str:
    """A list of colours, with `1` in that scheme, or `/set19/1` in any, as `#rrggbb`. The others are as given."""
    parts = [(part, _NUMBERED.fullmatch(part)) for part in colours.split(":")]
    return ":".join((found and _brewer(found[1] or scheme, int(found[2]))) or part for part, found in parts)


def _brewer(scheme: str, number: int) -> str:
    """A scheme's name ends in its size. A graded one is sampled, which gives the hue but not the exact shade."""
    from matplotlib import colormaps, colors

    for name in colormaps:
        if (size := re.fullmatch(f"{re.escape(name.lower())}([3-9]|1[012])", scheme)) and 0 < number <= int(size[1]):
            shades = colormaps[name]
            is_graded = not isinstance(shades, colors.ListedColormap)
            return colors.to_hex(shades((number - 0.5) / int(size[1]) if is_graded else number - 1))
    return ""
