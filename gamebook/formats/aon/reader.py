"""From the file to a book."""

import re

from gamebook.formats.aon.conditions import mark_unknowns, price
from gamebook.formats.aon.disciplines import Disciplines
from gamebook.formats.aon.endings import ending_beside, read_ending
from gamebook.formats.aon.fights import read_fights, take_escape
from gamebook.formats.aon.hero import set_up
from gamebook.formats.aon.leftovers import leftovers
from gamebook.formats.aon.passage import AonPassage, AonWay, section_number
from gamebook.formats.aon.rolls import read_roll
from gamebook.formats.aon.text import plain, words
from gamebook.formats.aon.things import CarriedThings
from gamebook.formats.aon.wording import any_of
from gamebook.formats.draft import Draft, DraftSection, literal
from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.source import Source
from gamebook.model import statements as s
from gamebook.model.book import Book

_ANSWER = any_of(
    r"(?:(?:in)?correct|right) (?:answer|solution|combination)",
    r"(?:respuesta|solucion|combinacion) (?:parcialmente )?(?:in)?correcta",
)
# A footnote to the puzzle itself speaks of the answer too, but does not open like this.
_THIS_IS = re.compile(r"(?:this|esta)\b")


def read(source: Source) -> Book:
    root = parse_xml(source)
    if root.tag != "gamebook":
        raise source.error(f"this is not Project Aon XML: it starts with <{root.tag}>, not <gamebook>", root.sourceline)
    passages = [(id, AonPassage(page)) for page in root.iter("section") if (id := section_number(page.get("id")))]
    if not passages:
        raise source.error('this Project Aon file has no numbered sections, such as <section id="sect1">')
    orphans = _link_answers(dict(passages))
    draft = Draft(source.file, words(root.find("meta/title")), _author(root))
    disciplines = set_up(draft, {page.get("id"): page for page in root.iter("section")})
    things = CarriedThings((passage for _, passage in passages), disciplines.flags)
    last = max((id for id, _ in passages), key=int)
    for id, passage in passages:
        text = "\n\n".join(paragraph for _, paragraph in passage.paragraphs)
        section = draft.section(id, text=text, line=passage.element.sourceline)
        _fill(section, passage, disciplines, things)
        read_ending(passage, section, id == last)
        if id in orphans:
            section.todo("this is the answer to a puzzle, but the file does not say where the puzzle is")
            section.add(s.Allow(("unreachable",)))
    won = any(section.ending and section.ending.outcome == "win" for section in draft.sections)
    no_win = f"no section wins, since the last, {last}, leads on or is a dead end; name the win with --win"
    return draft.imported("Project Aon XML", *[no_win] * (not won))


def _author(root: Element) -> str:
    authors = root.findall("meta/creator[@class='author']") or root.findall("meta/creator[@class='short']")
    return " and ".join(map(words, authors))


def _link_answers(passages: dict[str, AonPassage]) -> set[str]:
    """Where a puzzle is not marked, a footnote to its answer may name it. Returns the answers that nothing leads to."""
    links = {(id, way.target) for id, passage in passages.items() for way in (*passage.ways, *passage.puzzles)}
    answers = {id: notes for id, passage in passages.items() if (notes := _answer_notes(passage))}
    for answer, notes in answers.items():
        for asked in (section_number(link.get("idref")) for note in notes for link in note.iter("a")):
            if asked in passages and asked != answer and (asked, answer) not in links:
                links.add((asked, answer))
                passages[asked].puzzles.append(AonWay(answer, "", passages[asked].element))
    return set(answers) - {target for _, target in links}


def _answer_notes(passage: AonPassage) -> list[Element]:
    notes = ((note, plain(words(note))) for note in passage.element.iterfind("footnotes/footnote"))
    return [note for note, text in notes if _THIS_IS.match(text) and _ANSWER.search(text)]


def _fill(section: DraftSection, passage: AonPassage, disciplines: Disciplines, things: CarriedThings) -> None:
    escape = take_escape(passage)
    if not (roll := read_roll(passage, disciplines)):
        disciplines.guard(passage.ways)
    mark_unknowns(passage, things)
    read_fights(passage, escape, section)
    if roll:
        section.add(roll)
    for note, element in leftovers(passage, things):
        section.todo(note, element.sourceline)
    for way in passage.ways:
        if not way.target:
            section.add(ending_beside(way), line=way.element.sourceline)
            continue
        choice = s.Choice(way.target, way.label, way.condition, way.otherwise, price(way), line=way.element.sourceline)
        section.choices.append(choice)
    for way in passage.puzzles:
        is_hidden = section_number(f"sect{way.target}")  # the text does not print the number
        section.link(literal(way.target) if is_hidden else way.target, when=way.condition, line=way.element.sourceline)
