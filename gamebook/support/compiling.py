"""Tells whoever shows progress that the solver's code is being compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], object]] = []


def announce() -> None:
    for listener in _listeners:
        listener()


@contextmanager
def listening(listener: Callable[[], object]) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
