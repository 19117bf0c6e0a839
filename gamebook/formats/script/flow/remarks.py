"""The faults of a story that flows which its Book cannot tell of, since it leaves out what plainly never runs."""

from collections.abc import Iterator
from itertools import groupby

from gamebook.formats.script import tree as t
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.memory import StoryMemory
from gamebook.formats.script.walking import names_read
from gamebook.model import statements as s
from gamebook.model.book import Book, Remark, all_parts
from gamebook.model.wording import listed, missed_text


def flow_remarks(story: f.FlowStory, memory: StoryMemory, book: Book) -> Iterator[Remark]:
    yield from _never_set(story, memory, book)
    yield from _left_out(story, book)


def _never_set(story: f.FlowStory, memory: StoryMemory, book: Book) -> Iterator[Remark]:
    tested: dict[str, list[tuple[f.Knot, t.Placed]]] = {}
    for knot in story.knots:
        for line in knot.lines():
            if isinstance(line, f.FlowBranch | f.FlowOption):
                test = line.test if isinstance(line, f.FlowBranch) else line
                for name in names_read(test.condition):
                    tested.setdefault(name, []).append((knot, test if isinstance(test, t.When) else test.at))
    for name, spots in tested.items():
        if name in story.declared and name in memory.survey.gating and memory.survey.is_never_set(name):
            where = listed(dict.fromkeys(knot.name for knot, _ in spots), most=5)
            message = f"{name} is tested at {where}, but nothing sets it"
            yield _remark("never-gained", book, *spots[0], message, memory.never_set_flag(name))


def _left_out(story: f.FlowStory, book: Book) -> Iterator[Remark]:
    """One for each run of lines and choices that are nowhere in the book."""
    written = {
        (part.origin or book.sections[section].file, part.line)
        for section, part in all_parts(book)
        if section and isinstance(part, s.Say | s.Choice)
    }
    for knot in story.knots:
        words: dict[tuple[str, int], tuple[t.Placed, str]] = {}
        choices: set[tuple[str, int]] = set()
        for line in () if knot.is_function else knot.lines():
            if isinstance(line, f.Printing) or (isinstance(line, f.FlowOption) and not line.is_fallback):
                at = line if isinstance(line, f.Printing) else line.at
                words.setdefault((at.file, at.line), (at, line.text))
                choices.update([(at.file, at.line)] if isinstance(line, f.FlowOption) else [])
        for is_written, run in groupby(sorted(words), key=written.__contains__):
            if not is_written:
                first, *rest = run
                at, text = words[first]
                message = missed_text(text, first in choices, knot.name, [own[1] for own in rest if own in choices])
                yield _remark("impossible-line", book, knot, at, message)


def _remark(code: str, book: Book, knot: f.Knot, at: t.Placed, message: str, flag: str = "") -> Remark:
    return Remark(code, knot.name if knot.name in book.sections else None, message, flag, line=at.line, origin=at.file)
