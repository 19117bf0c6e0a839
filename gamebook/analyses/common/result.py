"""What every answer has in common."""

from dataclasses import dataclass, fields, is_dataclass
from fractions import Fraction
from typing import Any

from gamebook.model.caveat import Caveat as Caveat
from gamebook.support import display_hook

# Marks a field that the JSON leaves out when it is None.
OPTIONAL = {"optional": True}
# Stands for a section where a play stops before it has entered any.
SET_UP = "(set-up)"


class Result:
    """An answer. Its fields are the keys of the command's JSON; `caveats` is empty when all is exact.

    >>> import gamebook
    >>> gamebook.odds(gamebook.load("treasure-trail"), exact=True).to_dict()
    {'reader': 'best', 'win': '899/1944', 'caveats': [], 'bounds': ['899/1944', '899/1944']}
    """

    caveats: list[Caveat]

    def to_dict(self) -> dict[str, Any]:
        """The answer as plain data, ready for `json.dumps`."""
        return dict(_plain(self))

    def _repr_html_(self) -> str:
        return display_hook.show(self)["text/html"]


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        shown = [f for f in fields(value) if not f.name.startswith("_")]
        entries = [(f, getattr(value, f.name)) for f in shown]
        return {f.name: _plain(v) for f, v in entries if v is not None or not f.metadata.get("optional")}
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Fraction) else value


@dataclass(frozen=True)
class Stage:
    """`done` of `total` pieces of work are done, and `waiting` names one that is not."""

    done: int
    total: int
    waiting: str
