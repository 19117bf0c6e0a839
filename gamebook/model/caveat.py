"""Why an answer is not exact, or what a written file leaves out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caveat:
    """Why the answer under `key` is not exact.

    >>> import gamebook
    >>> gamebook.simulate(gamebook.load("treasure-trail"), plays=10).caveats
    [Caveat(key='plays', why='every figure is an estimate, from 10 plays')]
    """

    key: str
    why: str
