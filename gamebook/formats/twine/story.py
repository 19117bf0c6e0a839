"""A story's passages, and the book that they make."""

import re
from dataclasses import dataclass, field, replace

from gamebook.formats.script.flattening import flattened
from gamebook.formats.script.tree import Malformed, ScriptStory, UnreadCode
from gamebook.formats.source import Source
from gamebook.formats.twine import dialects
from gamebook.formats.twine.passage import TwinePassage
from gamebook.formats.twine.prose import is_text, plain_prose
from gamebook.model.book import Book
from gamebook.support.errors import LimitError, did_you_mean

_OUTCOMES = {"win": "win", "victory": "win", "death": "death"}


@dataclass
class Story:
    """`faults` are those of its file, which become warnings."""

    title: str = ""
    author: str = ""
    format: str = ""
    version: str = ""
    start: str = ""
    passages: list[TwinePassage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[Malformed] = field(default_factory=list)

    def book(self, source: Source, kind: str) -> Book:
        texts = self._texts()
        if not texts:
            raise source.error("this story has no passages of text")
        code = "\n".join(passage.text for passage in texts.values())
        dialect = dialects.named(self.format) or dialects.guessed(code)
        try:
            story = dialect.script(self.passages, self.version)
        except LimitError as error:
            raise LimitError(
                *(replace(problem, file=problem.file or source.file) for problem in error.problems)
            ) from None
        scripts = story.scripts
        if self.format and not dialects.named(self.format):
            scripts += (UnreadCode(f"the story format {self.format} is not known", leads_anywhere=True),)
        story = replace(
            story,
            passages=tuple(replace(own, outcome=_outcome(texts.get(own.name))) for own in story.passages),
            start=self._start(story, source),
            title=self.title,
            author=plain_prose(self.author),
            setup=(*self.faults, *story.setup),
            scripts=scripts,
        )
        is_known = dialects.named(self.format) or re.search(dialect.sign, code)
        return flattened(story, source.file, f"{kind} ({dialect.name})" if is_known else kind, self.notes)

    def _texts(self) -> dict[str, TwinePassage]:
        """Of two with one name, compilers keep the last."""
        texts: dict[str, TwinePassage] = {}
        for passage in filter(is_text, self.passages):
            if earlier := texts.get(passage.name):
                where = " of ".join(filter(None, [f"line {earlier.line}", earlier.file]))
                message = f"an earlier passage called {passage.name}, at {where}, was left out"
                self.faults.append(Malformed(message, file=passage.file, line=passage.line))
            texts[passage.name] = passage
        return texts

    def _start(self, story: ScriptStory, source: Source) -> str:
        names = [passage.name for passage in story.passages]
        if (start := story.start or self.start) and start not in names:
            fix = did_you_mean(start, names) or "if the story is in several files, name their folder"
            raise source.error(f"the story starts at {start}, but no passage has that name", fix=fix)
        if start or "Start" in names:
            return start or "Start"
        ordinary = [passage.name for passage in story.passages if not passage.is_apart]
        if not (start := next((name for name in ("start", "1") if name in names), next(iter(ordinary + names), ""))):
            raise source.error("this story has no passages of text")
        self.notes.append(f"the start is taken to be {start}; --start names another")
        return start


def _outcome(passage: TwinePassage | None) -> str:
    return next(filter(None, (_OUTCOMES.get(tag.lower()) for tag in passage.tags)), "") if passage else ""
