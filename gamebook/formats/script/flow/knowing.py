"""Copy propagation: what hidden variables hold in terms of others, so that a function's result is a condition."""

from __future__ import annotations

from itertools import islice

from gamebook.formats.script import values as v
from gamebook.formats.script.walking import values_within

_LARGEST = 40  # parts of a value
_MOST = 50  # values at a time; the oldest is forgotten


class KnownValues:
    """Each value stands until a variable that it reads is set."""

    def __init__(self, before: KnownValues | None = None) -> None:
        self._values: dict[str, tuple[v.Value, frozenset[str]]] = dict(before._values) if before else {}

    def get(self, name: str) -> v.Value | None:
        return self._values[name][0] if name in self._values else None

    def forget(self, name: str) -> None:
        """The variable is being set."""
        self._values = {key: own for key, own in self._values.items() if key != name and name not in own[1]}

    def note(self, name: str, value: v.Value) -> None:
        """The variable holds this now. One that is large, or may differ when it is next read, is not noted."""
        parts = [value] if isinstance(value, v.Collection) else list(islice(values_within(value), _LARGEST + 1))
        reads = frozenset(own.name for own in parts if isinstance(own, v.Variable))
        if (
            len(parts) > _LARGEST
            or name in reads
            or any(isinstance(own, v.RandomNumber | v.UnreadValue) for own in parts)
        ):
            return
        self._values[name] = value, reads
        if len(self._values) > _MOST:
            del self._values[next(iter(self._values))]

    def merged(self, otherwise: KnownValues, test: str = "") -> KnownValues:
        """What is known after an `if`, of which this is the first arm. `test` names its condition, noted before."""
        found, condition = KnownValues(), self.get(test) and otherwise.get(test)
        for name, own in self._values.items():
            if name == test or not (other := otherwise.get(name)):
                continue
            if other is own[0] or (other == own[0] and repr(other) == repr(own[0])):
                found._values[name] = own
            elif condition:
                found.note(name, v.Operation("if", (condition, own[0], other)))
        return found
