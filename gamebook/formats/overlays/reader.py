"""An overlay's file to the book that it makes, or to the list of everything that is wrong with it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.reader import BookReader, LineBlock, prose_of
from gamebook.formats.book.scope import id_of, text_of
from gamebook.formats.book.syntax import BookNode, Complaint, parse_line
from gamebook.formats.overlays.edits import Edit
from gamebook.formats.overlays.header import OverlayHeader
from gamebook.formats.overlays.lines import OWN_LINES, EditReader
from gamebook.formats.overlays.sections import edited
from gamebook.formats.source import Source
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Section, Stale, flags_of
from gamebook.model.names import fold
from gamebook.support import limits
from gamebook.support.datafiles import OVERLAY_GRAMMAR
from gamebook.support.errors import GamebookError, LimitError, Problem, did_you_mean

# One of an overlay's own words, joined by ";" as if it were a statement. Quoted text is matched only to be passed over.
_JOINED = re.compile(
    r'"(?:\\.|[^"\\])*"|#.*|;\s*(done|before|instead|add|remove)\b(?!\s*[-+*]?=)|\b(done)\s*(?:"[^"]*"\s*)?;',
    re.IGNORECASE,
)
# A comment that quotes the sentence which the lines below it deal with.
_ANSWERED = re.compile(r"\s*# “(.+?)…?”\s*")


class OverlayReader(BookReader):
    """Each heading is applied as it is read, so a later one sees what an earlier one did."""

    header: OverlayHeader
    most_problems, doubt = 20, "is this an overlay? --with takes no book or manuscript"

    def __init__(self, book: Book, overlay: Source) -> None:
        super().__init__(_text(overlay).split("\n"), overlay.file, int)
        self.header = OverlayHeader(book, overlay.file)
        self.scope, self._book = self.header.scope, book
        self._sections, self._stale = dict(book.sections), list(book.stale)
        self._answered = list(book.answered)
        self._has_faulty_header = False
        self._adding: set[int] = set()  # the lines that say "add section"

    def read(self) -> Book:
        self._refuse_what_is_beyond_us()
        top, *blocks = self._blocks()
        self._name_sections(blocks)
        had_rolled = _rolls(self._book.each)
        self._edit_header(top)
        for block in blocks:
            self._edit_section(block)
        if had_rolled and not _rolls(self._book.each) and not self.problems:
            for section in self._sections.values():
                self._refuse_if_unrolled(section, top.lines[0][0])
        start = self._start(self._sections, sure=all(block.id for block in blocks)) or self._book.start
        stale = tuple(sorted(self._stale[len(self._book.stale) :], key=lambda own: own.line))
        book = replace(self._book, sections=self._sections, start=start, stale=(*self._book.stale, *stale))
        book = replace(book, answered=(*self._answered, *self._quoted_sentences(blocks)))
        self._refuse_clashes(book)
        if self.problems:
            raise self._failure()
        if len(book.sections) > limits.SECTIONS:
            raise LimitError(Problem(f"this makes over {limits.SECTIONS:,} sections, which is the limit", self.file))
        return book

    def _quoted_sentences(self, blocks: list[LineBlock]) -> Iterator[tuple[str | None, str]]:
        headings, section = {block.line: block.id for block in blocks}, None
        for number, line in enumerate(self.lines, 1):
            section = headings.get(number, section)
            if found := _ANSWERED.fullmatch(line):
                yield section, found[1]

    def _parse(self, line: int, stats: frozenset[str]) -> BookNode:
        try:
            node = parse_line(self.lines[line - 1], stats, OVERLAY_GRAMMAR)
        except Complaint:
            for found in _JOINED.finditer(self.lines[line - 1]):
                if word := found.lastindex:
                    raise Complaint(found.start(word) + 1, f"{found[word]} must have a line of its own") from None
            raise
        if node.data != "add_section":
            return node
        self._adding.add(line)
        heading: BookNode = node.children[0]
        return heading

    def _name_sections(self, blocks: list[LineBlock]) -> None:
        known = set(self._sections)
        for block in blocks:
            if block.heading:
                with self._on(block.line):
                    id_of(block.heading.children[0])
                    block.id = self.scope.section(block.heading.children[0])
                    if block.line in self._adding and block.id not in known:
                        known.add(block.id)
                        self.scope.add_section(block.id)

    def _edit_header(self, top: LineBlock) -> None:
        ours: list[tuple[int, BookNode]] = []
        theirs: list[tuple[int, BookNode]] = []
        is_ours = False
        for line, node in top.lines:
            if node:
                is_ours = is_ours if node.data == "else_" else node.data in (*OWN_LINES, "remove_section")
                (ours if is_ours else theirs).append((line, node))
        before = len(self.problems)
        self._read_header(theirs)
        self._has_faulty_header = len(self.problems) > before
        reader = EditReader(None, ExpressionReader(self.scope), ExpressionReader(self.scope))
        for line, node in ours:
            with self._on(line):
                if node.data != "remove_section":
                    reader.read(node, line)
        edit = reader.edit()
        self._book = self.header.joined(edit)
        self._book = replace(self._book, text="\n".join(filter(None, [self._book.text, prose_of(top)])))
        self._sections = dict(self._book.sections)
        self._stale += edit.stale
        for line, node in ours:
            with self._on(line):
                if node.data == "remove_section":
                    self._remove_section(node.children[0], line)

    def _remove_section(self, token: str, line: int) -> None:
        section = self.scope.section(token)
        if section == self._book.start and "start" not in self.header.once:
            raise Complaint(token, f"the book starts at {section}", "name another start: start 2")
        if self._sections.pop(section, None) is None:
            self._miss(line, f"the book has no section {section} to remove")

    def _edit_section(self, block: LineBlock) -> None:
        own = self._sections.get(block.id or "")
        edit = self._edit_of(block, own)
        if block.heading is None or block.id is None:
            return
        if block.line in self._adding:
            if own:
                self._miss(block.line, f"the book already has a section {block.id}, so this one is left out")
                return
            own, edit.clears = Section(block.id, line=block.line, origin=self.file), True
        elif own is None:
            meant = "" if block.id.isdigit() else did_you_mean(block.id, self._sections)
            fix = meant or "to make one, write add before it"
            self._miss(block.line, f"the book has no section {block.id}, so these lines are left out; {fix}")
            return
        text = "\n".join(filter(None, [own.text, prose_of(block)]))
        own = replace(own, title=text_of(block.heading.children[1]) or own.title, text=text)
        self._sections[block.id] = section = edited(self._book, own, edit)
        self._stale += edit.stale
        self._answered += [(block.id, words) for words in [""] * edit.clears + [done.words for done in edit.dones]]
        self._refuse_if_unplayable(section, block.line)

    def _edit_of(self, block: LineBlock, own: Section | None) -> Edit:
        """In a section that the book has lost, nothing tells whether it rolled, so it is taken to have."""
        before = len(self.problems)
        self.scope.open_section(block.id or "0")
        for scene in own.scenes if own else ():
            self.scope.add_scene(scene.name)
        scenes = self._scenes(block, may_repeat=True)
        is_lost = own is None and block.line not in self._adding
        first = ExpressionReader(self.scope, block.id or "0", is_lost or _rolls(self._book.each))
        befores = [node.children[0] for _, node in block.lines if node and node.data == "before"]
        has_rolled = any(part.data == "roll" for effects in befores for part in effects.children)
        last = replace(first, rolled=first.rolled or has_rolled or _rolls(own.statements if own else ()))
        reader, is_sound = EditReader(block.id or "", first, last), True
        for line, node in block.lines:
            known = len(self.problems)
            with self._on(line):
                # What belongs to a faulty line brings no error of its own.
                if node and (is_sound or node.data not in ("else_", "instead")):
                    for link in reader.read(node, line):
                        self._check_jump(link, block, node)
            is_sound = node is not None and len(self.problems) == known
        is_spoilt = self._has_faulty_header or len(self.problems) > before
        return Edit(block.id) if is_spoilt else replace(reader.edit(), scenes=scenes)

    def _miss(self, line: int, message: str) -> None:
        self._stale.append(Stale(None, message, line=line, origin=self.file))

    def _refuse_if_unplayable(self, section: Section, line: int) -> None:
        """What a book's own file could not say."""
        parts = [*s.nested(self._book.each), *section.parts()]
        self._refuse_if_unrolled(section, line)
        with self._on(line):
            if lost := set(map(s.scene_of, parts)) - {"", *(scene.name for scene in section.scenes)}:
                raise Complaint(0, f"section {section.id} leads to the scene {min(lost)}, which is now removed")
        acts = [part for part in section.statements if not isinstance(part, s.Allow | s.Todo)]
        for part in acts[:-1]:
            with self._on(part.line if part.origin == self.file else line):
                if isinstance(part, s.Jump):
                    raise Complaint(0, "no play gets past this to the section's other statements", "remove them")

    def _refuse_if_unrolled(self, section: Section, line: int) -> None:
        with self._on(line):
            if _reads_unrolled((*self._book.each, *section.statements, *section.choices)):
                message = f"section {section.id} reads roll, and now never rolls before that"
                raise Complaint(0, message, "add: before: roll 2d6")
            for scene in section.scenes:
                if _reads_unrolled((*scene.statements, *scene.choices)):
                    message = f"the scene {scene.name} of section {section.id} reads roll, and never rolls before that"
                    raise Complaint(0, message, "write the scene anew, with a roll of its own")

    def _refuse_clashes(self, book: Book) -> None:
        """A new name may be one of the book's flags only if every line with that flag has been removed."""
        for key in (self.header.new_names.keys() & map(fold, flags_of(book))) - self.scope.excused:
            line, token = self.header.new_names[key]
            with self._on(line):
                fix = "use another name, or remove the lines that have it"
                raise Complaint(token, f"the book has {self.scope.spellings[key]} as a flag", fix)


def _text(overlay: Source) -> str:
    try:
        return overlay.text
    except GamebookError as error:  # --encoding is the book's alone
        raise GamebookError(replace(error.problems[0], fix="save it as UTF-8 text")) from None


def _reads_unrolled(parts: Iterable[s.AnyPart]) -> bool:
    """Whether some way through these reads `roll` before it rolls. What is rolled in a block holds only there."""
    for part in parts:
        if any(e.Word("roll") in e.walk(expr) for expr in s.expressions_of(part)):
            return True
        if _reads_unrolled(part.effects if isinstance(part, s.Holder) else ()):
            return True
        if any(_reads_unrolled([own]) for own in s.attached(part)):
            return True
        if _rolls([part]):
            return False
    return False


def _rolls(statements: Iterable[s.AnyPart]) -> bool:
    return any(_rolls(part.effects) if isinstance(part, s.Do) else isinstance(part, s.Roll) for part in statements)
