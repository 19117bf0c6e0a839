"""The book for a hero who has some flags from the start, and never gains others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts, fault, flags_of, state_flag, with_constants
from gamebook.model.names import fold
from gamebook.model.rewriting import rewritten
from gamebook.model.wording import listed
from gamebook.support.errors import did_you_mean

Names = Iterable[str] | str


def with_hero(book: Book, have: Names, lack: Names) -> Book:
    """A word of a state is named as "mood=calm", or as "mood is calm"."""
    held, lacked = _find_flags(book, have), _find_flags(book, lack)
    _refuse_contradictions(book, held, lacked)
    if lacked:
        book = rewritten(book, lambda parts: _never_giving(lacked, parts))
    if not held:
        return book
    states = [group.flags for group in book.groups if group.exclusive]
    words = [word for state in states if set(state) & set(held) for word in state]
    skills = {flag for _, part in all_parts(book) if isinstance(part, s.Gain) and part.learned for flag in part.flags}
    gains = [s.Gain((flag,), learned=flag in skills or flag in words) for flag in held]
    return replace(book, setup=(*gains, *_set_up(book.setup, list(held), words)))


def with_plain_counts(book: Book) -> Book:
    """As a file can hold it: where picks have been taken from a param, the number that is left."""

    def plain(part: s.AnyPart) -> s.AnyPart:
        if not isinstance(part, s.Choose) or not isinstance(part.count, e.Op):
            return part
        return replace(part, count=with_constants(part.count, book.params))

    has_sums = any(plain(part) is not part for part in s.nested(book.setup))
    return rewritten(book, lambda parts: map(plain, parts)) if has_sums else book


def _find_flags(book: Book, names: Names) -> list[str]:
    typed = [names] if isinstance(names, str) else list(names)
    if not typed:
        return []
    known = {fold(flag): flag for flag in flags_of(book)}
    found = []
    for name in typed:
        state, _, word = name.partition("=")
        flag = known.get(fold(name)) or known.get(fold(state_flag(state.strip(), word.strip())))
        if flag is None:
            raise fault(book, None, f"the book has no flag named {name}", _advice(book, name, known.values()))
        found.append(flag)
    return list(dict.fromkeys(found))


def _advice(book: Book, name: str, flags: Iterable[str]) -> str:
    if fold(name) in map(fold, [*book.params, *(counter.name for counter in book.counters)]):
        return f"it is a number: give --set {name}=VALUE"
    for group in book.groups:
        if fold(group.name) == fold(name):
            return f"name one of its flags: {', '.join(group.flags)}"
    return did_you_mean(name, flags) or "`gamebook items` lists the flags"


def _refuse_contradictions(book: Book, held: list[str], lacked: list[str]) -> None:
    if both := [flag for flag in held if flag in lacked]:
        raise fault(book, None, f"the hero cannot both have and lack {listed(both)}")
    starting = {flag for part in book.setup if isinstance(part, s.Gain) for flag in part.flags}
    for group in book.groups:
        own = [flag for flag in held if flag in group.flags]
        if group.exclusive and len(own) > 1:
            raise fault(book, None, f"{group.name} holds one word at a time, so the hero cannot have {listed(own)}")
        if group.exclusive and not own and (first := starting.intersection(lacked, group.flags)):
            message = f"the hero starts with {min(first)}, and so cannot lack it"
            raise fault(book, None, message, f"start with another word: --have {group.name}=WORD")
        room = sum(room for member, room in group.members if member.name in own)
        if isinstance(group.maximum, e.Number) and room > group.maximum.value:
            raise fault(book, None, f"{group.name} holds {group.maximum.value}, so it has no room for {listed(own)}")


def _never_giving(flags: Sequence[str], parts: Iterable[s.AnyPart]) -> Iterator[s.AnyPart]:
    for part in parts:
        if isinstance(part, s.Gain | s.Choose):
            if left := tuple(flag for flag in part.flags if flag not in flags):
                yield replace(part, flags=left)
        elif not isinstance(part, s.Action) or part.effects:
            yield part


def _set_up(effects: s.Effects, unpaid: list[str], words: Sequence[str]) -> s.Effects:
    """The set-up, in which the `unpaid` flags use up picks, and none of the `words` of a state is given.

    A flag leaves `unpaid` at a choose that every play meets. One that only some plays meet spares no later one.
    """
    changed: list[s.AnyStatement] = []
    for place, part in enumerate(effects):
        if isinstance(part, s.Choose):
            part = _with_picks_used(part, unpaid, effects[place + 1 :])
        if isinstance(part, s.Do):  # its other uses keep their picks
            own = _set_up(part.effects, unpaid, words)
            changed += [part] if own == part.effects else own
        elif isinstance(part, s.If | s.May):
            part = replace(part, effects=_set_up(part.effects, list(unpaid), words))
            if isinstance(part, s.If) and (other := part.otherwise):
                part = replace(part, otherwise=replace(other, effects=_set_up(other.effects, list(unpaid), words)))
            changed.append(part)
        elif not isinstance(part, s.Choose) or part.count != e.FALSE:
            changed += [own for own in _never_giving(words, [part]) if isinstance(own, s.AnyStatement)]
    return tuple(changed)


def _with_picks_used(choose: s.Choose, unpaid: list[str], later: s.Effects) -> s.Choose:
    """Where there are too few picks, those flags wait that a later choose offers."""
    offered_later = {flag for part in s.nested(later) if isinstance(part, s.Choose) for flag in part.flags}
    paid = sorted((flag for flag in unpaid if flag in choose.flags), key=offered_later.__contains__)
    if isinstance(choose.count, e.Number):
        paid = paid[: int(choose.count.value)]
    unpaid[:] = [flag for flag in unpaid if flag not in paid]
    return replace(choose, count=e.apply("max", choose.count - len(paid), 0)) if paid else choose
