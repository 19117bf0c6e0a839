"""What a sentence asks the hero to have, and the overlay line that puts a condition on a link."""

from dataclasses import dataclass

from gamebook.formats.guesses.counts import GOLD, MEALS, amounts
from gamebook.formats.guesses.effects import codewords
from gamebook.formats.guesses.guess import Slot
from gamebook.formats.guesses.language import Language
from gamebook.formats.guesses.things import Glossary, NamedThing, is_concrete, things_from
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Section
from gamebook.model.wording import id_text, name_text, quoted


@dataclass(frozen=True)
class Requirement:
    """`condition` is what is asked, in an overlay's words. With `negated`, the sentence is for those who fail it."""

    condition: str
    names: tuple[str, ...]
    negated: bool
    price: int = 0


def asked_things(language: Language, text: str) -> list[NamedThing]:
    if not (verb := language["asking"].search(text)):
        return []
    words = {word.lower() for word in codewords(language, text)}
    things = things_from(language, text[: _clause_end(language, text, verb.end())], verb.end())
    return [
        thing
        for thing in things
        if is_concrete(language, thing)
        and (thing.article or thing.is_capitalised)
        and not words & {thing.head, *thing.marks, *thing.name.lower().split()}
    ]


def _clause_end(language: Language, text: str, start: int) -> int:
    ends = (language[kind].search(text, start) for kind in ("optional", "link"))
    return min((found.start() for found in ends if found), default=len(text))


def requirement(language: Language, glossary: Glossary, text: str) -> Requirement | None:
    if not (verb := language["asking"].search(text)):
        return None
    clause = text[verb.end() : _clause_end(language, text, verb.end())]
    if language["other_conditions"].search(clause):
        return None
    things = asked_things(language, text)
    flags = list(dict.fromkeys([*map(glossary.asked_as, things), *codewords(language, clause)]))
    counts = {unit: found[0][1] for unit in (GOLD, MEALS) if (found := amounts(language, unit, clause))}
    terms = [*map(name_text, flags), *(f"{unit} >= {number}" for unit, number in counts.items())]
    if not terms or any(thing.count > 1 for thing in things):  # a flag cannot count
        return None
    is_any = language["or"].search(text, verb.end(), things[-1].end if things else len(text))
    return Requirement(
        (" or " if is_any else " and ").join(terms), (*flags, *counts), bool(language["not"].search(verb[0]))
    )


def slot_for(section: Section, target: str, negated: bool, effects: list[str]) -> Slot | None:
    """None if the way there is no longer open to a guess: an overlay has written it, or the import understood it."""
    ways = [part for part in section.parts() if isinstance(part, s.Guarded) and _leads(part, target)]
    if len(ways) != 1 or ways[0].origin:
        return None
    way, after = ways[0], f": {'; '.join(effects)}" * bool(effects)
    unknowns = e.unknowns(way.condition)
    everywhere = [words for part in section.parts() for words in e.unknowns(s.condition_of(part))]
    is_quotable = len(unknowns) == 1 and all(own == unknowns[0] for own in everywhere if unknowns[0] in own)
    if isinstance(way, s.Choice) and (way.condition is None or isinstance(way.condition, e.Unknown)):
        is_shared = is_quotable and everywhere.count(unknowns[0]) > 1
        if effects or not (way.otherwise or way.effects or is_shared):
            return Slot(f"-> {id_text(target)}", negated, after)
    is_its_own = way.condition is not None and unknowns and way.condition != ~e.Unknown(unknowns[0])
    return Slot(f"done {quoted(unknowns[0])}", negated) if is_quotable and is_its_own else None


def _leads(part: s.Guarded, target: str) -> bool:
    return part.target == target if isinstance(part, s.Choice) else s.Goto(target) in part.effects
