"""The lines under one heading of an overlay, or its own lines in the header, to an Edit."""

from dataclasses import replace

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.header import Header
from gamebook.formats.book.scope import text_of
from gamebook.formats.book.statements import StatementReader
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.formats.overlays.edits import Done, Edit, Removal
from gamebook.model import statements as s

# What the grammar makes of the lines that only an overlay has.
OWN_LINES = ("done", "before", "instead", "add", "remove", "remove_all")
HEADER_PLACES = ("setup", "actions", "each", "after_fight", "after_no_fight", "bonuses")
_LINKS = ("choice", "choices")
_CONFINED = {"setup": "the set-up", "after_fight": "after fight", "after_no_fight": "after no fight"}


class EditReader:
    """`first` reads expressions before the section's own statements, and `last` after them."""

    def __init__(self, section: str | None, first: ExpressionReader, last: ExpressionReader) -> None:
        self._edit, self._scope, self._last = Edit(section), last.scope, last
        self._before = StatementReader(first, _CONFINED["setup"] if section is None else "")
        self._after = StatementReader(last)
        self._above: StatementReader | None = None  # which took the line above, for an else to join
        self._instead: dict[int, StatementReader] = {}  # by the number of the removal
        self._follows = ""  # "remove" on the line after one, or "unread" if that names what the book lacks

    def edit(self) -> Edit:
        removals = list(self._edit.removals)
        for number, reader in self._instead.items():
            removals[number] = replace(removals[number], instead=tuple(reader.statements))
        before, after = tuple(self._before.statements), tuple(self._after.statements)
        return replace(self._edit, removals=removals, before=before, after=after)

    def read(self, node: BookNode, line: int) -> list[s.Choice]:
        """Gives the links on the line."""
        edit, parts, links = self._edit, node.children, []
        above, follows, self._above, self._follows = self._above, self._follows, None, ""
        match node.data:
            case "effects":
                self._read_into(self._after, node, line)
            case "before":
                self._read_into(self._before, parts[0], line)
            case "instead":
                self._read_into(self._replacing(node, follows), parts[0], line)
            case "else_":
                self._above = above
                (above or StatementReader(self._last)).read_else(node, line)
            case "choice" | "choices":
                edit.links += (links := self._choices(node, line))
            case "add":
                edit.added += (links := self._choices(parts[0], line))
            case "done":
                edit.dones.append(self._done(node, line))
            case "remove":
                self._remove(parts[0], line)
            case "remove_all":
                edit.clears = True
            case _:
                raise _misplaced(node)
        return links

    def _read_into(self, reader: StatementReader, effects: BookNode, line: int) -> None:
        self._above = reader
        reader.read(effects.children, line)

    def _choices(self, node: BookNode, line: int) -> list[s.Choice]:
        if self._edit.section is None:
            raise Complaint(node, "a link stands above the first section", "name its section first: section 1")
        return self._after.choices(node, line)

    def _done(self, node: BookNode, line: int) -> Done:
        words, guard = [*node.children, None, None][:2]
        if words is not None and not text_of(words).strip():
            raise Complaint(words, "there are no words here", "a bare done settles all of the section's todos")
        condition = guard and self._after.reader.condition(guard)
        return Done(text_of(words), condition, line=line, origin=self._scope.origin)

    def _replacing(self, node: BookNode, follows: str) -> StatementReader:
        if follows == "unread":
            return StatementReader(self._last)
        if not follows or not isinstance(self._edit.removals[-1].part, s.Statement):
            fix = "put it just below one; to replace a link, an action or a bonus, write the new one as it is"
            raise Complaint(node, "this follows no remove of a statement", fix)
        reader = StatementReader(self._last, _CONFINED.get(self._edit.removals[-1].place, ""))
        return self._instead.setdefault(len(self._edit.removals) - 1, reader)

    def _remove(self, node: BookNode, line: int) -> None:
        edit, origin = self._edit, self._scope.origin
        if edit.section is not None and node.data not in ("effects", *_LINKS):
            raise _misplaced(node)
        if edit.section is None and node.data not in ("effects", "action", "each", "after", "bonus"):
            fix = (
                "the header's statements, actions, each, after and bonus lines can; declare a counter again to alter it"
            )
            raise Complaint(node, "this cannot be removed from the header", fix)
        excused, rules_excused = set(self._scope.excused), self._scope.rules_excused
        try:
            found = self._to_remove(node, line)
        except Complaint as complaint:  # it may name a counter that the book no longer has
            self._scope.excused, self._scope.rules_excused = excused, rules_excused
            edit.misses(
                s.Written(line=line, origin=origin), f"{edit.place} has no such line to remove: {complaint.message}"
            )
            self._follows = "unread"
        else:
            edit.removals += [Removal(place, part, line=line, origin=origin) for place, part in found]
            self._follows = "remove"

    def _to_remove(self, node: BookNode, line: int) -> list[tuple[str, s.AnyPart]]:
        """Each part that the line stands for, with the field of the section or the book that would hold it."""
        if self._edit.section is None:
            header = Header(self._scope)
            header.read(node, line)
            book = header.book({}, "1", self._scope.origin)
            return [(place, part) for place in HEADER_PLACES for part in getattr(book, place)]
        reader = StatementReader(replace(self._last, rolled=True))
        if node.data in _LINKS:
            return [("choices", choice) for choice in reader.choices(node, line)]
        reader.read(node.children, line)
        return [("statements", statement) for statement in reader.statements]


def _misplaced(node: BookNode) -> Complaint:
    return Complaint(node, f"{node.data.replace('_', ' ')} belongs in the header", "move it above the first section")
