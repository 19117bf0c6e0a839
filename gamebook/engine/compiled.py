"""A book with all that the analyses work out from it, so that nothing is worked out twice."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from gamebook.engine.machine import Machine
from gamebook.engine.odds.contract import Hero
from gamebook.engine.odds.heroes import heroes
from gamebook.engine.static.dataflow import Dataflow
from gamebook.engine.static.intervals import Bounds
from gamebook.model import readings
from gamebook.model.book import Book, all_parts
from gamebook.model.settings import Amount, with_values
from gamebook.model.statements import only_says
from gamebook.rules.lowering import lower
from gamebook.rules.steps import Program

if TYPE_CHECKING:  # these are slow to load, and not every question needs them
    import networkx as nx

    from gamebook.engine.search.refinement import RefinementSearch


class CompiledBook:
    """Each part is made on first use, and must not be changed. Parts hold closures, so only the book is pickled.

    Unless it `has_prose`, its program leaves out the `if`s that only choose prose, so that no search tracks them.
    """

    def __init__(self, book: Book, has_prose: bool = False) -> None:
        self.book, self.has_prose = book, has_prose

    def __reduce__(self) -> tuple[type[CompiledBook], tuple[Book, bool]]:
        return CompiledBook, (self.book, self.has_prose)

    def with_values(self, values: Mapping[str, Amount]) -> CompiledBook:
        """The book with these params or starting values fixed: one hero of many, or one row of a sweep."""
        return CompiledBook(with_values(self.book, values), self.has_prose) if values else self

    @cached_property
    def with_prose(self) -> CompiledBook:
        """For playing and checking, which need every line."""
        is_whole = self.has_prose or not any(only_says(part) for _, part in all_parts(self.book))
        return self if is_whole else CompiledBook(self.book, has_prose=True)

    @cached_property
    def doubts(self) -> list[readings.Doubt]:
        return readings.doubts(self.book)

    @cached_property
    def sure(self) -> CompiledBook:
        """The sure reading, which for a book with no todo and no unknown is the book itself."""
        return CompiledBook(readings.sure(self.book)) if self.doubts else self

    @cached_property
    def graph(self) -> nx.DiGraph:
        from gamebook.graph import to_networkx

        return to_networkx(self.book)

    @cached_property
    def program(self) -> Program:
        return lower(self.book, self.has_prose)

    @cached_property
    def flow(self) -> Dataflow:
        return Dataflow(self.program)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.program)

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.flow)

    @cached_property
    def heroes(self) -> list[Hero]:
        return heroes(self.machine)

    @cached_property
    def search(self) -> RefinementSearch:
        from gamebook.engine.search.refinement import RefinementSearch

        return RefinementSearch(self.program, flow=self.flow)
