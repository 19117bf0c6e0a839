"""A Book to JSON."""

import json
from typing import Any

from gamebook.formats.book.spelling import Spelling
from gamebook.formats.book.versions import version_of
from gamebook.formats.book.writer import lost_comments
from gamebook.formats.json import NAME
from gamebook.model.book import Book, Place, Section
from gamebook.model.caveat import Caveat
from gamebook.model.statements import Choice


def write(book: Book) -> tuple[str, list[Caveat]]:
    spelling = Spelling(book)
    document = {
        "format": NAME,
        "version": version_of(book),
        "title": book.title,
        "author": book.author,
        "text": book.text,
        "rules": book.rules,
        "start": book.start,
        "partial": book.partial,
        "header": list(spelling.declarations()),
        "sections": [_section(section, spelling) for section in book.sections.values()],
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n", lost_comments(book)


def _section(section: Section, spelling: Spelling) -> dict[str, Any]:
    own = {"id": section.id, "title": section.title, "text": section.text} | _body(section, spelling)
    scenes = [{"name": scene.name} | _body(scene, spelling) for scene in section.scenes]
    return own | {"scenes": scenes} if scenes else own


def _body(place: Place, spelling: Spelling) -> dict[str, Any]:
    return {
        "statements": [spelling.statement(statement) for statement in place.statements],
        "choices": [_choice(choice, spelling) for choice in place.choices],
    }


def _choice(choice: Choice, spelling: Spelling) -> dict[str, Any]:
    way = {"target": choice.target} if isinstance(choice.target, str) else {"jump": spelling.number(choice.target)}
    return ({"scene": choice.scene} if choice.scene else way) | {
        "label": choice.label,
        "condition": "" if choice.condition is None else spelling.condition(choice.condition),
        "otherwise": choice.otherwise,
        "effects": spelling.effects(choice.effects),
    }
