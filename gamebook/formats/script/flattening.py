"""A ScriptStory to a Book."""

from collections.abc import Sequence
from dataclasses import replace

from gamebook.formats.draft import Draft, DraftSection
from gamebook.formats.script import tree as t
from gamebook.formats.script.capping import with_caps
from gamebook.formats.script.finishing import finish
from gamebook.formats.script.memory import PREVIOUS
from gamebook.formats.script.outline import StoryOutline
from gamebook.formats.script.remarks import StoryRemarks
from gamebook.formats.script.sections import SectionWriter
from gamebook.formats.script.statements import StatementWriter
from gamebook.formats.script.terms import term_of
from gamebook.model import statements as s
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.support.errors import GamebookError, Problem, did_you_mean


def flattened(story: t.ScriptStory, file: str, kind: str, notes: Sequence[str] = ()) -> Book:
    """The book that plays as the story does, noted as read as `kind`. Raises GamebookError if it has no start."""
    names = [passage.name for passage in story.passages]
    if story.start not in names:
        message = f"the story starts at {story.start}, but no passage has that name"
        raise GamebookError(Problem(message, file, fix=did_you_mean(story.start, names)))
    outline = StoryOutline(story, file)
    draft = Draft(file, story.title, story.author, start=story.start)
    folded: dict[int, bool] = {}
    _write_setup(outline, draft, folded)
    shown = {target for script in story.scripts for target in script.targets}
    for name, page in outline.pages.items():
        passage = outline.survey.passages[name]
        section = draft.section(name, "", passage.text, passage.line, passage.file)
        if name in shown or passage.is_used:
            section.add(s.Allow(("unreachable",)))
        SectionWriter(outline, page, section, folded).write()
    finish(draft, outline.memory)
    book = with_caps(draft.imported(kind, *notes))
    return replace(book, remarks=tuple(StoryRemarks(outline, folded, book)))


def _write_setup(outline: StoryOutline, draft: Draft, folded: dict[int, bool]) -> None:
    story, memory = outline.story, outline.memory
    writer = StatementWriter(outline, "", DraftSection(""), folded)
    for script in story.scripts:
        if script.leads_anywhere or script.targets:
            where = "any other" if script.leads_anywhere else listed(script.targets, "or", most=5)
            draft.setup.add(writer.at(script, s.Todo(f"a script may lead from any passage to {where}: {script.words}")))
    for name in sorted(name for name in outline.unset if not outline.survey.is_never_set(name)):
        draft.setup.add(*memory.storage(name).assignment(term_of(story.unset)))
    if story.start in outline.looking_back:
        draft.setup.add(*memory.storage(PREVIOUS + story.start).assignment(""))
    draft.setup.add(*writer.statements(outline.setup.blocks[0].steps))
