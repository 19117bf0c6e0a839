"""Lets a notebook show books and results, though they know nothing of drawing."""

from collections.abc import Callable
from typing import Any

# Gives a book's or a result's forms, by their media types. The package's top sets it.
show: Callable[[Any], dict[str, str]]
