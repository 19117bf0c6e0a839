"""Expressions as text, in the syntax of the format; and lists, counts and chances in words."""

from collections.abc import Callable, Iterable
from decimal import Decimal, localcontext
from fractions import Fraction
from textwrap import shorten
from typing import Literal

from gamebook.model import expressions as e
from gamebook.model.names import is_reserved, plain_id
from gamebook.support import limits

Spelling = Callable[[str], str]
TINY = 0.00001  # a smaller chance is not written as a percentage
_BINDING = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(e.COMPARISONS, 4), "+": 5, "*": 6, "neg": 7}
_LONGEST_QUOTE = 60


def listed(names: Iterable[str], joint: str = "and", most: int = 8) -> str:
    """As "a, b and c". A long list says how many it leaves out."""
    words = list(names)
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def missed_text(words: str, is_choice: bool, section: str, choices: Iterable[int] = ()) -> str:
    """That no play gets to a line or a choice with these words, or to the choices on some lines behind it."""
    lines = sorted(set(choices))
    others = f", or to the {'choices on lines' if lines[1:] else 'choice on line'} {listed(map(str, lines))}"
    quote = f"“{shorten(words, _LONGEST_QUOTE, placeholder='…')}”"
    return f"no play gets to {'the choice ' * is_choice}{quote} at {section}{others * bool(lines)}"


def percent(chance: float | Fraction, style: Literal["text", "page", "chart", "fight", "fixed"] = "text") -> str:
    """A chance as a percentage. Except in the style "fixed", only nothing is 0%, and only certainty 100%.

    >>> [percent(6.1728e-6, style) for style in ("text", "page", "chart", "fight", "fixed")]
    ['6.2e-6', '<0.001%', '6.2e-6', '0.0006173%', '0.0%']
    """
    share = 100 * float(chance)
    if style == "fixed":
        return f"{share:.1f}%"
    if style == "fight":
        return "over 99.99%" if 0.9999 < chance < 1 else f"{share:.4g}%"
    if style == "chart":
        if 0 < share < 0.01:
            return f"{share / 100:.1e}".replace("e-0", "e-")
        return ">99.9%" if 99.9 < share < 100 - 1e-9 else f"{share:.{3 if share >= 10 else 2}g}%"
    if chance <= 0 or chance >= 1 or (isinstance(chance, float) and chance > 1 - 1e-13):
        return "100%" if chance > 0 else "0%"
    if chance < TINY:
        return "<0.001%" if style == "page" else f"{as_decimal(chance):.1e}"
    if chance > 1 - TINY:
        return ">99.999%" if style == "page" else "over 99.999%"
    return f"{share:.3f}%" if chance > 0.999 else f"{share:#.3g}%"


def as_decimal(number: float | Fraction) -> Decimal:
    """A fraction may be too small for a float."""
    numerator, denominator = number.as_integer_ratio()
    return Decimal(numerator) / denominator


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def name_text(name: str) -> str:
    return name if name.isidentifier() and not is_reserved(name) else quoted(name)


def id_text(section: str) -> str:
    return section if f"_{section}".isidentifier() and section == plain_id(section) and section else quoted(section)


def number_text(value: e.Rational) -> str:
    """As a decimal where that is exact, else as a fraction."""
    places = value.denominator.bit_length()
    if value.denominator == 1 or 10**places % value.denominator:
        return str(value)
    with localcontext(prec=places + value.numerator.bit_length()):
        return f"{Decimal(value.numerator) / value.denominator:f}"


def expr_text(expr: e.Expr, name: Spelling = name_text, binding: int = 0, id: Spelling = id_text) -> str:
    """`name` spells the names, and `id` the sections; `binding` is how tightly the surroundings bind."""
    match expr:
        case e.Number(value):
            return f"({value})" if "/" in number_text(value) and binding else number_text(value)
        case e.Flag() | e.Count() | e.Param():
            return name(expr.name)
        case e.Initial():
            return f"initial {name(expr.name)}"
        case e.Visited(section):
            return f"visited({id(section)})"
        case e.Word(word):
            return {"foe_health": "health(foe)", "hero_roll": "roll(hero)"}.get(word, word)
        case e.Unknown(words):
            return f"unknown {quoted(words)}"
        case e.Here():
            return "here"
        case e.Dice(count, e.Number(int(sides))) if 1 <= sides <= limits.DIE_SIDES:
            return f"{count}d{sides}"
        case e.Dice(count, faces):
            return f"{count}d({_sum_text(faces, name, id)})"
        case e.Op(op, args) if op in _BINDING:
            text = _operation_text(op, args, name, id)
            return f"({text})" if _BINDING[op] <= binding else text
        case e.Op("inv", (divisor,)):
            return f"(1 / {expr_text(divisor, name, _BINDING['*'], id)})"
        case e.Op(function, args):
            return f"{function}({', '.join([_sum_text(arg, name, id) for arg in args])})"
    raise TypeError(f"{expr!r} has no place in a book")


def plain_text(expr: e.Expr) -> str:
    """For people: no quotes around names."""
    return expr_text(expr, str)


def unknowns_text(condition: e.Expr, wanted: bool = True) -> str:
    """What the unknowns of a condition must be, for it to hold."""
    if isinstance(condition, e.Unknown):
        return condition.words if wanted else f"not “{condition.words}”"
    is_negated = isinstance(condition, e.Op) and condition.op == "not"
    parts = [unknowns_text(part, wanted != is_negated) for part in e.children(condition)]
    is_either = isinstance(condition, e.Op) and (condition.op == "or") == wanted
    return ("; or " if is_either else "; ").join(dict.fromkeys(filter(None, parts)))


def _sum_text(expr: e.Expr, name: Spelling, id: Spelling) -> str:
    """Where the grammar wants a number, a condition needs brackets."""
    return expr_text(expr, name, _BINDING["="] if isinstance(expr, e.Op) else 0, id)


def _operation_text(op: str, args: tuple[e.Expr, ...], name: Spelling, id: Spelling) -> str:
    binding = _BINDING[op]
    if op in ("not", "neg"):
        return ("not " if op == "not" else "-") + expr_text(args[0], name, binding - 1, id)
    if op == "in":
        return "{} in {}..{}".format(*[expr_text(arg, name, binding, id) for arg in args])
    words = [expr_text(args[0], name, binding, id)]
    for arg in args[1:]:
        if isinstance(arg, e.Op) and (op, arg.op) in (("+", "neg"), ("*", "inv")):
            words += ["-" if op == "+" else "/", expr_text(arg.args[0], name, binding, id)]
        else:
            words += [op, expr_text(arg, name, binding, id)]
    return " ".join(words)
