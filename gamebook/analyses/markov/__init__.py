"""The random reader's plays as an absorbing Markov chain: its transition and fundamental matrices."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gamebook.engine.compiled import CompiledBook
from gamebook.engine.markov.chains import is_closed
from gamebook.engine.markov.linear_systems import system_of
from gamebook.engine.markov.product import State, product_graph
from gamebook.model.wording import id_text, number_text
from gamebook.support.errors import LimitError, Problem
from gamebook.support.graphs import sccs

Rows = dict[int, dict[int, float]]
_Line = tuple[NDArray[np.intp], NDArray[np.float64]]  # the columns of one row of a matrix, and what is in them

STATES = 50_000
_MOST_ENTRIES = 10_000_000


@dataclass(frozen=True, eq=False)
class MarkovChain:
    """`states` names each way to enter a section, in the book's order, and `endings` each way to stop.

    `transition` and `start` run over the states and then the endings, which are never left. `endless` names the
    states that go round for ever once they are reached.

    >>> import gamebook
    >>> book = gamebook.parse("section 1 -> 2, 3\\nsection 2 death\\nsection 3 win")
    >>> gamebook.markov_chain(book).fundamental.toarray()[0].tolist()
    [1.0, 0.5, 0.5]
    """

    states: list[str]
    endings: list[str]
    endless: list[str]
    start: NDArray[np.float64]
    transition: csr_array
    _rows: Rows = field(repr=False)
    _file: str = field(repr=False)

    @cached_property
    def fundamental(self) -> csr_array:
        """The mean visits to each state from each, the first included; infinite for an `endless` one that is reached.

        Past ten million entries that are not zero, it raises LimitError.
        """
        rows, size = self._rows, len(self.states)
        lines: dict[int, _Line] = {}
        entries, is_endless = 0, np.zeros(size, dtype=bool)
        for part in _parts(rows):
            below = {after for state in part for after in rows[state] if after in lines}
            columns = np.unique(np.concatenate([part, *(lines[after][0] for after in below)]))
            entries += len(part) * len(columns)
            if entries > _MOST_ENTRIES:
                message = f"the fundamental matrix has over {_MOST_ENTRIES:,} entries, which is the limit"
                raise LimitError(Problem(message, self._file, fix="odds --detail gives its row for the start"))
            if is_closed(rows, part):
                is_endless[part] = True
                lines |= dict.fromkeys(part, (columns, np.ones(len(part))))
            else:
                lines |= _visits_from(part, rows, lines, columns)
        return _matrix([lines[state] for state in range(size)], is_endless)


def markov_chain(compiled: CompiledBook, limit: int = STATES) -> MarkovChain:
    book = compiled.book
    graph = product_graph(compiled.flow, limit, any_reader=False)
    sections = {section: number for number, section in enumerate(book.sections)}
    states = sorted(graph, key=lambda state: (sections[state.section], state))
    stops = sorted({*graph.graph["stops"], *(stop for _, stops in graph.nodes(data="stops") for stop in stops)})
    numbers = {node: number for number, node in enumerate([*states, *stops])}

    def numbered(chances: Mapping[object, Fraction]) -> dict[int, float]:
        return dict(sorted((numbers[node], float(chance)) for node, chance in chances.items() if float(chance)))

    rows = {
        numbers[state]: numbered(
            {after: edge["chance"] for after, edge in graph[state].items()} | graph.nodes[state]["stops"]
        )
        for state in states
    }
    start = np.zeros(len(numbers))
    for number, chance in numbered(graph.graph["starts"] | graph.graph["stops"]).items():
        start[number] = chance
    square = [*rows.values(), *({numbers[stop]: 1.0} for stop in stops)]
    names = list(_told_apart(_name(state, book.unseen) for state in states))
    return MarkovChain(
        states=names,
        endings=[f"{outcome} at {id_text(section)}" for outcome, section in stops],
        endless=[names[n] for n in sorted(n for part in _parts(rows) if is_closed(rows, part) for n in part)],
        start=start,
        transition=_matrix([(np.array(list(row)), np.array(list(row.values()))) for row in square]),
        _rows=rows,
        _file=book.file,
    )


def _told_apart(names: Iterable[str]) -> Iterator[str]:
    """States that differ only in what is hidden are numbered, from the second on."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield f"{name} #{seen[name]}" if seen[name] > 1 else name


def _name(state: State, unseen: Container[str]) -> str:
    sheet = [flag for flag in state.flags if flag not in unseen]
    sheet += [f"{name} {number_text(value)}" for name, value in state.counters if name not in unseen]
    return f"{state.section} ({', '.join(sheet)})" if sheet else state.section


def _parts(rows: Rows) -> list[list[int]]:
    return list(sccs(rows, lambda state: [after for after in rows[state] if after in rows]))


def _visits_from(part: list[int], rows: Rows, lines: dict[int, _Line], columns: NDArray[np.intp]) -> dict[int, _Line]:
    """A state's row is its own visit, and a share of the row of each state that it leads to."""
    direct = {state: (columns == state).astype(float) for state in part}
    for state in part:
        for after, chance in rows[state].items():
            if after in lines:
                direct[state][np.searchsorted(columns, lines[after][0])] += chance * lines[after][1]
    loop = system_of(rows, part)
    return {
        state: (columns, np.asarray(row, float)) for state, row in (loop.payoffs(direct) if loop else direct).items()
    }


def _matrix(lines: list[_Line], is_infinite: NDArray[np.bool_] | None = None) -> csr_array:
    if not lines:
        return csr_array((0, 0))
    columns, values = (np.concatenate(arrays) for arrays in zip(*lines, strict=True))
    if is_infinite is not None:
        values[is_infinite[columns]] = np.inf
    return csr_array((values, columns, np.cumsum([0, *(len(line[0]) for line in lines)])), shape=(len(lines),) * 2)
