"""A Book to a tidy .book file."""

from collections.abc import Iterator

from gamebook.formats.book.spelling import Spelling, label
from gamebook.formats.book.versions import version_of
from gamebook.model.book import Book, Place, Section
from gamebook.model.caveat import Caveat
from gamebook.model.wording import counted


def write(book: Book) -> tuple[str, list[Caveat]]:
    spelling = Spelling(book)
    blocks = [_opening(book, spelling), prose(book.text), list(spelling.declarations())]
    blocks += [list(_section(section, spelling)) for section in book.sections.values()]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n", lost_comments(book)


def lost_comments(book: Book) -> list[Caveat]:
    return [Caveat("text", f"left out: the original's {counted(book.comments, 'comment')}")] if book.comments else []


def prose(text: str) -> list[str]:
    return [f"> {line}".rstrip() for line in text.split("\n")] if text else []


def _opening(book: Book, spelling: Spelling) -> list[str]:
    values = {
        "format": version if (version := version_of(book)) > 1 else "",
        "title": label(book.title),
        "author": label(book.author),
        "rules": book.rules,
        "start": "" if book.start == "1" else spelling.id(book.start),
    }
    return [f"{key} {value}" for key, value in values.items() if value] + ["partial"] * book.partial


def _section(section: Section, spelling: Spelling) -> Iterator[str]:
    yield f"section {spelling.id(section.id)} {label(section.title)}".rstrip()
    yield from (f"  {line}" for line in [*prose(section.text), *_body(section, spelling)])
    for scene in section.scenes:
        yield f"  scene {scene.name}"
        yield from (f"    {line}" for line in _body(scene, spelling))


def _body(place: Place, spelling: Spelling) -> list[str]:
    statements = (line for statement in place.statements for line in spelling.lines(statement))
    return [*statements, *map(spelling.choice, place.choices)]
