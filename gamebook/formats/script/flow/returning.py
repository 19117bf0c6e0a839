"""Where the stack of tunnels matters. Many a story leaves a tunnel by a divert, and never comes back."""

from collections.abc import Iterator, Sequence

from gamebook.formats.script.flow import tree as f
from gamebook.support.graphs import reaching

_ROUNDS = 20
_Node = f.Label | str
_BACK, _ANY_ADDRESS, _ANY_ONWARD = "back", "any address", "any target of a return"


def returning_labels(story: f.FlowStory) -> set[f.Label]:
    """The labels from which play may come back out of the tunnel that it is in."""
    lines = [(label, own) for knot in story.knots for label in knot.labels for own in _live(label.lines)]
    onward: dict[_Node, list[_Node]] = {label: [] for label, _ in lines}
    onward |= {_ANY_ADDRESS: list(story.addresses.values()), _ANY_ONWARD: []}
    tunnels: list[tuple[f.Label, _Node, f.Label]] = []
    for label, line in lines:
        if isinstance(line, f.FlowOption):
            onward[label].append(line.body)
        elif isinstance(line, f.Divert):
            target = line.target if isinstance(line.target, f.Label) else _ANY_ADDRESS
            if line.kind == "return":
                onward[label].append(_BACK)
                onward[_ANY_ONWARD] += [target] if line.target else []
            elif line.kind == "tunnel" and line.after:
                tunnels.append((label, target, line.after))
            else:
                onward[label] += [target, line.after] if line.after else [target]
    # What follows a tunnel counts only once the tunnel is known to come back. Past a few rounds, all are taken to.
    for rounds_left in reversed(range(_ROUNDS)):
        found = reaching(onward, [_BACK])
        for label, target, after in tunnels:
            onward[label] += [after, _ANY_ONWARD] if target in found or not rounds_left else []
        if len(tunnels) == len(tunnels := [own for own in tunnels if own[1] not in found]):
            break
    return {label for label in reaching(onward, [_BACK]) if isinstance(label, f.Label)}


def _live(lines: Sequence[f.FlowLine]) -> Iterator[f.FlowLine]:
    """Those that do not stand below a jump or a halt."""
    for line in lines:
        yield line
        if isinstance(line, f.FlowBranch):
            yield from _live(line.then)
            yield from _live(line.otherwise)
        elif isinstance(line, f.Divert | f.Halt):
            return
