"""A Markov chain's matrices as CSV files."""

from collections.abc import Iterator
from pathlib import Path

from scipy.sparse import csr_array

from gamebook.analyses.markov import MarkovChain
from gamebook.model.book import Book
from gamebook.render.spreadsheet import Cell, write_csv
from gamebook.support.errors import LimitError, Problem
from gamebook.support.files import FilePath, check_output

_MOST_STATES = 3_000


def matrix_paths(path: FilePath, book: Book) -> tuple[Path, Path]:
    """FILE.csv and FILE-fundamental.csv. It raises if either could not or must not be written."""
    first = check_output(path, book.files, [".csv"])
    return first, check_output(first.with_stem(f"{first.stem}-fundamental"), book.files, [".csv"])


def write_matrices(chain: MarkovChain, path: FilePath, book: Book) -> tuple[Path, Path]:
    """Writes the transition matrix, and the fundamental matrix beside it, and gives their paths."""
    first, second = matrix_paths(path, book)
    names = [*chain.states, *chain.endings]
    if len(names) > _MOST_STATES:
        message = f"the matrix has {len(names):,} rows, and the limit for a CSV file is {_MOST_STATES:,}"
        fix = "gamebook.markov_chain gives it as a sparse array, and odds --detail gives the mean visits"
        raise LimitError(Problem(message, book.file, fix=fix))
    fundamental = chain.fundamental  # if it is too big, nothing is written
    write_csv(first, _labelled(chain.transition, names), book)
    write_csv(second, _labelled(fundamental, chain.states), book)
    return first, second


def _labelled(matrix: csr_array, names: list[str]) -> Iterator[list[Cell]]:
    yield ["from \\ to", *names]
    for number, name in enumerate(names):
        yield [name, *(value or 0 for value in matrix[[number]].toarray()[0].tolist())]
