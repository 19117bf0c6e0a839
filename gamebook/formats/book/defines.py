"""What `do` stands for, and the limits on it."""

from gamebook.formats.book.scope import Scope, name_of
from gamebook.formats.book.syntax import Complaint
from gamebook.model import statements as s
from gamebook.model.names import fold
from gamebook.support import limits
from gamebook.support.errors import did_you_mean


def use_of(scope: Scope, token: str, depth: int) -> s.Do:
    """The define of this name, for a place that has `depth` blocks around it."""
    name = name_of(token)
    if fold(name) not in scope.defines:
        fix = did_you_mean(name, [own.name for own in scope.defines.values() if own])
        fix = fix or f"add above the first section: define {name}: …"
        raise Complaint(token, f"there is no define named {name}", fix)
    if (define := scope.defines[fold(name)]) is None:
        fix = "a define can use only those above it, and so never itself"
        raise Complaint(token, f"{name} is not defined yet at this line", fix)
    if scope.expanded > limits.EXPANDED:  # it has been said
        return s.Do(define.name, ())
    level: list[s.AnyPart] = [define]
    while level:
        level = [inner for part in level for holder, _ in s.branches(part) for inner in holder.effects]
        scope.expanded, depth = scope.expanded + len(level), depth + 1
        if scope.expanded > limits.EXPANDED:
            message = f"the uses of defines come to over {limits.EXPANDED:,} statements, which is the limit"
            raise Complaint(token, message)
    if depth > limits.NESTING:
        raise Complaint(token, f"this is nested too deep: the limit is {limits.NESTING} of do, if and else if")
    return define
