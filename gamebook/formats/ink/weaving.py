"""Weave: which lines belong to each choice and gather, and where their loose ends lead."""

from gamebook.formats.ink import parts as p
from gamebook.formats.ink.scanning import too_deep
from gamebook.support import limits

Parts = list[p.InkPart]
_Point = p.InkChoice | p.InkGather


def woven(parts: Parts, depth: int | None = None) -> Parts:
    """What runs from the top of these parts. The rest is put in the bodies of its choices and gathers.

    `depth` is that of the outermost choices; by default, that of the first.
    """
    first = next((own.depth for own in parts if isinstance(own, _Point)), 1)
    return _weave(parts, depth or first, 0)[0]


def _weave(parts: Parts, depth: int, level: int) -> tuple[Parts, list[Parts]]:
    """What runs from the top, and the runs whose ends are still loose."""
    top: Parts = []
    gathered = into = top
    loose: list[Parts] = []
    has_choices, is_below_gather, at = False, False, 0
    while at < len(parts):
        part, at = parts[at], at + 1
        if isinstance(part, p.InkWeave) or (isinstance(part, _Point) and part.depth > depth):
            if level >= limits.INK_NESTING:
                raise too_deep(part.at)
            if isinstance(part, p.InkWeave):
                inner, ends = _weave(part.parts, 1, level + 1)
            else:
                first = at - 1
                while at < len(parts) and not (isinstance(own := parts[at], _Point) and own.depth <= depth):
                    at += 1
                inner, ends = _weave(parts[first:at], part.depth, level + 1)
            into.append(p.InkWeave(part.at, inner))
            loose = [own for own in loose if own is not into] + ends
            into = gathered
        elif isinstance(part, p.InkChoice):
            gathered.append(part)
            _weave_arms(part.rest)
            loose = [own for own in loose if own is not gathered] if is_below_gather else loose
            loose.append(into := part.body)
            has_choices, is_below_gather = True, False
        elif isinstance(part, p.InkGather):
            for end in loose:
                if end is not gathered:
                    end.append(p.LooseEnd(part.at, part))
            gathered.append(part)
            if has_choices:
                gathered = part.body = []
            loose, into, has_choices, is_below_gather = [gathered], gathered, False, True
        else:
            into.append(part)
            _weave_arms([part])
    return top, loose


def _weave_arms(parts: Parts) -> None:
    """The loose ends within braces lead to no gather outside them."""
    for part in parts:
        if isinstance(part, p.InkConditional | p.InkSequence) and not part.is_inline:
            part.arms = [woven(arm) for arm in part.arms]
        elif isinstance(part, p.InkConditional | p.InkSequence):
            _weave_arms([own for arm in part.arms for own in arm])
        elif isinstance(part, p.InkLine):
            _weave_arms(part.parts)
