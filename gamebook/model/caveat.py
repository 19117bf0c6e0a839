"""Why an answer is not exact, or what a written file leaves out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caveat:
    """Why the answer under `key` is not exact."""

    key: str
    why: str
