"""Which words of a visit a section reads, and which of their values it can tell apart."""

import math
from collections.abc import Iterable

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.rules.assembler import Assembler, Span, word

_TALLIES = ("rounds", "hits", "wounds", "foe_roll", "hero_roll")


def words_read(out: Assembler, parts: Iterable[s.AnyPart]) -> dict[e.Expr, Span | None]:
    """A word that is only compared with constants need not count past them."""
    spans: dict[e.Expr, Span | None] = {}
    for part in parts:
        expressions = s.expressions_of(part)
        if isinstance(part, s.Fight):
            turns = [part.escape_after, *(modifier.rounds for modifier in part.modifiers)]
            expressions += [e.Word("rounds") >= number for number in turns if number]
        for holder in e.walk(e.Op("and", tuple(expressions))) if expressions else ():
            for read in e.children(holder):
                if isinstance(read, e.Word):
                    span = _span(out, holder, read)
                    known = spans.get(word(read.word), span)
                    spans[word(read.word)] = span and known and (min(span[0], known[0]), max(span[1], known[1]))
    return spans


def _span(out: Assembler, holder: e.Expr, read: e.Word) -> Span | None:
    if read.word not in _TALLIES or not isinstance(holder, e.Op) or holder.op not in e.COMPARISONS:
        return None
    others = [out.resolve(arg) for arg in holder.args if arg is not read]
    bounds = [other.value for other in others if isinstance(other, e.Number)]
    if len(bounds) < len(others):
        return None
    inclusive = holder.op in (">=", "<") and holder.args[0] is read
    high = max(0, math.ceil(max(bounds)) if inclusive else math.floor(max(bounds)) + 1)
    # A count must be kept from 0 up, but a die's low faces are all alike.
    return max(0, math.ceil(min(bounds)) - 1) if read.word == "foe_roll" else 0, high
