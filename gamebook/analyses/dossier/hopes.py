"""For each section, whether some play that enters it goes on to win."""

from collections.abc import Collection

import networkx as nx

from gamebook.analyses import shape
from gamebook.analyses.dossier.contents import Hopes
from gamebook.analyses.result import Caveat, todo_caveats
from gamebook.analyses.walkthrough import sections_of
from gamebook.engine.finder import STATES, Finder
from gamebook.engine.goals import through_any
from gamebook.engine.search import Budget, Quest
from gamebook.graph import to_networkx
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.rules.lowering import lower

_WORK = STATES


def find_hopes(book: Book, hopeful: Collection[str] = (), hopeless: Collection[str] = ()) -> Hopes:
    """What other analyses have proved `hopeful` or `hopeless` needs no search."""
    graph = to_networkx(book)
    ahead = {s for layer in nx.bfs_layers(graph.reverse(copy=False), shape.winning_sections(graph)) for s in layer}
    known = dict.fromkeys([*(book.sections.keys() - ahead), *hopeless], False) | dict.fromkeys(hopeful, True)
    if undecided := [section for section in book.sections if section not in known]:
        _settle(book, undecided, known)
    caveats = todo_caveats(book, "hopes")
    if left := [section for section in undecided if section not in known]:
        caveats.append(Caveat("hopes", f"the search gave up on whether any win passes {listed(left)}"))
    return Hopes({section: known.get(section) for section in book.sections}, caveats)


def _settle(book: Book, sections: list[str], known: dict[str, bool]) -> None:
    """Looks for a win through any of the sections that are left, until there is none."""
    program, marks = through_any(lower(book), sections)
    finder, budget = Finder(program, marks.values()), Budget(_WORK)
    batches = [sections]
    while batches and budget.left > 0:
        if not (batch := [section for section in batches.pop() if section not in known]):
            continue
        others = set(marks.values()).difference(marks[section] for section in batch)
        with budget.attempt(_WORK // 4) as share:
            if win := finder.prove(Quest(finder.wins, {}, others), share):
                known |= dict.fromkeys(sections_of(program, win), True)
                batches.append(batch)
            else:
                known |= dict.fromkeys(batch, False)
            continue
        batches += [batch[::2], batch[1::2]] if len(batch) > 1 else []
