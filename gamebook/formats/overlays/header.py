"""A book's header, joined by an overlay's."""

from dataclasses import replace

from gamebook.formats.book.header import Header, likeliest_rules
from gamebook.formats.book.scope import Scope, name_of
from gamebook.formats.book.syntax import Complaint
from gamebook.formats.overlays.edits import Edit
from gamebook.formats.overlays.lines import HEADER_PLACES
from gamebook.formats.overlays.removing import removed
from gamebook.formats.overlays.settling import settled_header, tell_unmatched
from gamebook.model import statements as s
from gamebook.model.book import Book, flags_of, header_of
from gamebook.model.names import fold
from gamebook.rules.registry import rules_named


class OverlayHeader(Header):
    """Begins with the book's rules and names. A counter or a param may be declared again."""

    def __init__(self, book: Book, file: str) -> None:
        super().__init__(Scope.of(book))
        self._book, self.scope.origin = book, file
        self.scope.rules = rules_named(book.rules) if book.rules else None
        self.params, self.hidden = dict(book.params), list(book.hidden)
        self.counters = {fold(counter.name): counter for counter in book.counters}
        self.new_names: dict[str, tuple[int, str]] = {}
        for flag in (*flags_of(book), *book.hidden):
            self.scope.spellings.setdefault(fold(flag), flag)
        for section in book.sections:
            self.scope.add_section(section)

    def declare_name(self, token: str, kind: str, line: int) -> None:
        name = name_of(token)
        known = self.scope.kinds.get(fold(name))
        is_alterable = known == kind and kind in ("counter", "param")
        if known and not is_alterable and fold(name) not in {*self.new_names, *self.scope.excused}:
            raise Complaint(token, f"the book already has a {known} named {name}", f"give this {kind} another name")
        super().declare_name(token, kind, line)
        self.new_names[fold(name)] = line, token

    def use_rules(self, token: str) -> None:
        """The rules' stats come first. A counter of the book's with the name of one gives it its starting value."""
        rules = likeliest_rules(token)
        if rules and self._book.rules not in (None, rules.name):
            raise Complaint(token, f"the book already has the {self._book.rules} rules", "leave this line out")
        own, self.counters = self.counters, {}
        try:
            super().use_rules(token)
        finally:
            for key, counter in own.items():
                stat = None if self._book.rules else self.counters.get(key)
                self.counters[key] = replace(stat, start=counter.start, line=counter.line) if stat else counter
        self.new_names |= dict.fromkeys(self.counters.keys() - own.keys(), (self.once["rules"][0], token))

    def joined(self, edit: Edit) -> Book:
        """The book with this header added to its own, from which `edit` first takes what it removes."""
        book, own = self._book, self.book({}, self._book.start, self.scope.origin)
        tell_unmatched([*header_of(book), *(part for effects in book.defines.values() for part in effects)], edit)
        kept = {place: removed(getattr(book, place), place, edit) for place in HEADER_PLACES}
        if edit.clears:
            words = {flag for group in book.groups if group.exclusive for flag in group.flags}
            starts = tuple(part for part in book.setup if isinstance(part, s.Gain) and words.issuperset(part.flags))
            kept = dict.fromkeys(HEADER_PLACES, ()) | {"setup": starts}
        kept["setup"] = (*edit.before, *kept["setup"])
        counters = [c if any(c is old for old in book.counters) else replace(c, origin=own.file) for c in own.counters]
        book = replace(
            book,
            title=self.text("title") or book.title,
            author=self.text("author") or book.author,
            partial=book.partial or "partial" in self.once,
            rules=own.rules,
            params=own.params,
            counters=tuple(counters),
            groups=own.groups,
            defines=own.defines,
            hidden=own.hidden,
            **{place: (*kept[place], *getattr(own, place)) for place in HEADER_PLACES},  # type: ignore[arg-type]
        )
        book = settled_header(book, edit)
        self.scope.defines |= Scope.of(book).defines
        return book
