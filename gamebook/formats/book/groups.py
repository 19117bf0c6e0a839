"""Groups and states, parsed or drafted, checked against the book's names."""

from collections.abc import Sequence

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.scope import Scope, name_of
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.model import expressions as e
from gamebook.model.book import Group, state_flag
from gamebook.model.wording import plain_text


def checked_group(
    scope: Scope, token: str, written: Sequence[tuple[str, e.Rational]], maximum: BookNode | e.Expr | None
) -> Group:
    """`written` has each member's name, with the room that one of it takes."""
    name = scope.look_up(token)[0]
    members: dict[e.Flag | e.Count, int] = {}
    for member, room in written:
        own, kind = scope.look_up(member)
        if kind not in ("flag", "counter"):
            raise Complaint(member, f"{own} is a {kind}, and a group holds only flags and counters")
        if (thing := (e.Flag if kind == "flag" else e.Count)(own)) in members:
            raise Complaint(member, f"{own} is in {name} twice", f"if it takes the room of two, write: 2 * {own}")
        if room < 1 or room.denominator != 1:
            raise Complaint(member, f"the room that {own} takes must be a whole number, 1 or more")
        members[thing] = int(room)
    if not members:
        raise Complaint(token, f"{name} has no members")
    cap = None if maximum is None else ExpressionReader(scope).number(maximum)
    for part in e.walk(cap or e.FALSE):
        if isinstance(part, e.Word):
            message = f"the max of a group cannot read {plain_text(part)}, which lasts only for a section"
            raise Complaint(maximum, message, "keep it in a counter")
    return Group(name, tuple(members.items()), cap)


def checked_state(scope: Scope, token: str, words: Sequence[str]) -> Group:
    name = scope.look_up(token)[0]
    flags: dict[str, None] = {}
    for word in words:
        flag, kind = scope.look_up(state_flag(name, name_of(word)))
        if flag in flags:
            raise Complaint(word, f"{name} has the word {name_of(word)} twice")
        if kind != "flag" or not flag.startswith(state_flag(name, "")):
            raise Complaint(word, f"this word is kept in the flag {flag}, but that name is taken", "rename one of them")
        flags[flag] = None
    if not flags:
        raise Complaint(token, f"{name} has no words")
    return Group(name, tuple((e.Flag(flag), 1) for flag in flags), exclusive=True)
