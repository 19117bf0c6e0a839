"""What a closed option needs, in a reader's words."""

from collections.abc import Callable, Mapping

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book
from gamebook.model.hiding import EARLIER, reads_hidden
from gamebook.model.wording import expr_text, listed

States = Mapping[str, tuple[str, str]]
_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_BOUNDS = {
    "=": "of exactly {}",
    "!=": "other than {}",
    "<": "under {}",
    "<=": "of {} or less",
    ">": "over {}",
    ">=": "of {} or more",
}
_WORDS = {
    "passed": ("a passed test", "no passed test"),
    "failed": ("a failed test", "no failed test"),
    "lucky": ("you to be lucky", "you not to be lucky"),
    "unlucky": ("you to be unlucky", "you not to be unlucky"),
    "slain": ("every foe slain", "a foe left alive"),
}
_NUMBERS = {"roll": "a roll", "foe_roll": "a foe's roll", "foe_health": "a foe's health", "hero_roll": "a roll"}


def spoken(name: str) -> str:
    return name.replace("_", " ")


def needs(book: Book, part: s.Written | None, holds: Callable[[e.Expr], bool], states: States) -> str:
    """Only what is lacking now. Empty where the book gives no condition, as for an escape."""
    if isinstance(part, s.Choice) and part.otherwise:
        return "every other way to be closed"
    condition = s.condition_of(part) if part else None
    return "" if condition is None else _lacking(book, condition, True, holds, states)


def _lacking(
    book: Book, condition: e.Expr, wanted: bool, holds: Callable[[e.Expr], bool], states: States, inner: bool = False
) -> str:
    match condition:
        case e.Op("not", (opposite,)):
            return _lacking(book, opposite, not wanted, holds, states, inner)
        case e.Op("and" | "or" as op, args):
            unmet = [arg for arg in args if not holds(arg if wanted else ~arg)] or list(args)
            parts = dict.fromkeys(_lacking(book, arg, wanted, holds, states, inner or len(unmet) > 1) for arg in unmet)
            text = listed(parts, "and" if (op == "and") == wanted else "or", most=len(parts))
            return f"({text})" if inner and len(parts) > 1 else text
        case _ if reads_hidden(book, condition):
            return EARLIER.word
        case e.Flag(name) if name in states:
            state, word = map(spoken, states[name])
            return f"{state} {'' if wanted else 'not '}to be {word}"
        case e.Flag(name):
            return spoken(name) if wanted else f"you not to have {spoken(name)}"
        case e.Visited(section):
            return f"you {'' if wanted else 'not '}to have been to {section}"
        case e.Word(word) if word in _WORDS:
            return _WORDS[word][not wanted]
        case e.Op("in", (value, low, high)):
            return f"{_number(value)} {'of' if wanted else 'outside'} {_number(low)} to {_number(high)}"
        case e.Op(op, (value, bound)) if op in _BOUNDS:
            return f"{_number(value)} {_BOUNDS[op if wanted else _OPPOSITE[op]].format(_number(bound))}"
    return f"{_number(condition)} to be {'true' if wanted else 'false'}"


def _number(value: e.Expr) -> str:
    return _NUMBERS.get(value.word, value.word) if isinstance(value, e.Word) else expr_text(value, spoken)
