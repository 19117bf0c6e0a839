"""What the checks share: the book, what its plays can reach, and the findings so far."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain
from operator import or_

from gamebook.analyses.common.result import OPTIONAL, Caveat
from gamebook.analyses.common.walkthrough import sections_of
from gamebook.engine.compiled import CompiledBook
from gamebook.engine.proofs.coverage import Coverage
from gamebook.engine.search.goals import probing
from gamebook.engine.search.refinement import Found
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Place, Scene, all_parts, target_of
from gamebook.model.names import in_order
from gamebook.model.wording import listed
from gamebook.rules.saturation import capped, saturation_bounds
from gamebook.rules.steps import Begin, Branch, Decide, Program, Step, Stop


@dataclass(frozen=True)
class Finding:
    """A fault, or a thing worth a look. `section` is None in the header.

    `witness` is the sections of a shortest play that shows it, where there is one. `behind` are the sections that
    no play enters because of it. `line` is 0 where the file has no lines; `file` is set for a book in a folder, and
    for a line of an overlay. A finding is not `proved` if a todo or an unknown could overturn it.
    `page` is set for a PDF.
    """

    code: str
    severity: str
    section: str | None
    line: int
    message: str
    witness: list[str] | None = None
    behind: list[str] = field(default_factory=list)
    file: str | None = field(default=None, metadata=OPTIONAL)
    proved: bool = True
    page: int | None = field(default=None, metadata=OPTIONAL)


class CheckContext:
    """`taken` has the steps at which each choice, `goto`, `if`, `may` and action happens, and `offered` those at which
    it could; both are keyed by the part's identity. `stuck` is keyed by the identity of a section or a scene.
    `holders` has the section or scene of each choice. `overlaps` are the steps at which choices might overlap.
    """

    def __init__(self, compiled: CompiledBook) -> None:
        compiled = compiled.with_prose
        book, plain = compiled.book, compiled.program
        self.book, self.graph = book, compiled.graph
        self.unsettled = compiled.doubts
        self.findings: list[Finding] = []
        self._doubts: dict[str, list[str]] = {}
        self._uncapped, probes = probing(plain, dict(_overlap_conditions(plain)))
        self.caps = saturation_bounds(book)
        self.program = capped(self._uncapped, self.caps)
        self.overlaps = list(probes.values())
        self.taken: dict[int, list[int]] = {}
        self.offered: dict[int, list[int]] = {}
        self.stuck: dict[int, list[int]] = {}
        self.unmapped: dict[tuple[str | None, str], list[int]] = {}
        self._index_steps()
        places = [place for section in book.sections.values() for place in section.places]
        self.holders = {id(choice): place for place in places for choice in place.choices}
        wins, entries = self.program.stops("win"), self.program.entries.values()
        singles = [[step] for step in (*entries, *self.overlaps)]
        allowances = [(section, part) for section, part in all_parts(book) if isinstance(part, s.Allow)]
        self._waived = {(section, code) for section, part in allowances for code in part.codes}
        self.coverage = self._covering([wins, *singles, *self.stuck.values(), *self.unmapped.values()])
        self.bounds = self.coverage.bounds
        self._pieces: dict[int, Hashable] = {}
        self._copies: dict[Hashable, list[s.Written]] = {}
        self._reported: dict[tuple[str, Hashable], s.Written] = {}
        scenes = [(own.id, scene) for own in book.sections.values() for scene in own.scenes]
        for section, part in chain(all_parts(book), scenes):
            if part.column > 0:
                file = part.origin or (section and book.sections[section].file) or book.file
                self._pieces[id(part)] = piece = type(part).__name__, file, part.line, part.column
                self._copies.setdefault(piece, []).append(part)

    def _covering(self, groups: list[list[int]]) -> Coverage:
        """The coverage of these groups and of every part. No search is made for a part on which no finding rests."""
        waived = dict(self._waived_parts())
        deferred: list[list[int]] = []
        for key, steps in chain(self.taken.items(), self.offered.items()):
            (deferred if key in waived else groups).append(steps)
        coverage = Coverage(self.program, groups, deferred)
        # Whether a flag is ever gained decides which findings follow from which.
        seen = reduce(or_, [play.flags for play in coverage.plays.values()])
        unseen = {flag for flag, bit in self.program.flags.items() if not seen & bit}
        coverage.settle([self.taken[key] for key in self.taken if not unseen.isdisjoint(waived.get(key, ()))])
        return coverage

    def _waived_parts(self) -> Iterator[tuple[int, list[str]]]:
        """The identity and the gains of each part that is allowed to be impossible, and that hides no other fault."""
        for section, part in all_parts(self.book):
            is_waived = isinstance(part, s.If | s.May | s.Action) and self.waives("impossible-condition", section)
            if is_waived and not any(isinstance(own, s.Choice | s.Jump | s.Say | s.Fight) for own in s.nested([part])):
                for branch, _ in s.branches(part):
                    yield id(branch), [flag for own in s.nested(branch.effects) for flag in s.gained_by(own)]

    def _index_steps(self) -> None:
        for index, step in enumerate(self.program.steps):
            if isinstance(step, Begin):
                self.taken.setdefault(id(step.source), []).append(index)
            elif isinstance(step, Branch) and isinstance(step.source, s.If):
                self.offered.setdefault(id(step.source), []).append(index)
            elif isinstance(step, Decide) and step.kind in ("choice", "may"):
                for option in step.options:
                    if option.source is not None:
                        self.offered.setdefault(id(option.source), []).append(index)
            elif isinstance(step, Decide) and isinstance(step.source, s.Fight) and step.kind == "escape":
                if step.source.flight:
                    self.offered.setdefault(id(step.source.flight), []).append(index)
                    # Its condition is met even if the parting blow kills.
                    self.taken.setdefault(id(step.source.flight), []).append(step.exits[1])
            elif isinstance(step, Stop) and step.outcome == "stuck":
                self.stuck.setdefault(id(step.source), []).append(index)
            elif isinstance(step, Stop) and step.outcome == "unmapped":
                self.unmapped.setdefault((step.section, step.label), []).append(index)
        # Where a play may be stuck, the choices are weighed first, and offered only if one is open.
        for stops in self.stuck.values():
            weighed = [earlier for stop in stops for earlier in self.program.predecessors[stop]]
            self.offered |= {id(choice): weighed for choice in place_of(self.program.steps[stops[0]]).choices}

    @cached_property
    def is_in_progress(self) -> bool:
        """Whether a map that says it is `partial` still has something to fill in."""
        return self.book.partial and bool(self.unmapped)

    def uncapped(self) -> Coverage:
        """For questions about how high a counter goes."""
        if not self.caps:
            return self.coverage
        coverage = Coverage(self._uncapped, [])
        coverage.ruled_out = self.coverage.ruled_out
        return coverage

    def is_entered(self, section: str) -> bool | None:
        return self.coverage.happens([self.program.entries[section]])

    def is_reached(self, place: Place) -> bool | None:
        return self.happens(place) if isinstance(place, Scene) else self.is_entered(place.id)

    def happens(self, part: s.Written) -> bool | None:
        return self.coverage.happens(self.taken.get(id(part), ()))

    def piece(self, part: s.Written) -> Hashable:
        """What the copies of one piece of an author's source have in common."""
        return self._pieces.get(id(part), id(part))

    def never_happens(self, part: s.Written) -> bool:
        """Whether that is proved of it, and of every copy of it. Nothing is said of a part that no author wrote."""
        copies = self._copies.get(self.piece(part), [part])
        return part.column != s.MADE_UP and all(self.happens(copy) is False for copy in copies)

    def is_undecided(self, part: s.Written) -> bool:
        """Whether a finding hangs on it: an author wrote it, and neither it nor a copy is known to happen."""
        if self.happens(part) is not None or part.column == s.MADE_UP:
            return False
        return not any(map(self.happens, self._copies.get(self.piece(part), ())))

    def waives(self, code: str, section: str | None) -> bool:
        return not self._waived.isdisjoint([(section, code), (None, code)])

    def shown_by(self, code: str, section: str | None, steps: Collection[int]) -> Found | None:
        """A shortest play to one of these steps, if there is a play and the code is not waived."""
        if self.waives(code, section):
            return None
        if (happens := self.coverage.happens(steps)) is None:
            self.doubt(code, section)
        return self.coverage.shortest(steps) if happens else None

    def report(
        self,
        code: str,
        section: str | None,
        where: s.Written | int,
        message: str,
        shown: Found | None = None,
        behind: Iterable[str] = (),
        severity: str = "",
    ) -> None:
        """`where` is the part that is at fault, or a line of the section. Of its copies, only one is reported."""
        if self.waives(code, section):
            return
        witness = sections_of(self.program, shown.play) if shown and shown.play else None
        if shown and not shown.proved:
            self.doubt("witness", section)
        part = s.Written(line=where) if isinstance(where, int) else where
        if part.column > 0 and self._reported.setdefault((code, self.piece(part)), part) is not part:
            return
        own = self.book.sections[section] if section else None
        file = part.origin or (own and (own.origin or own.file)) or None
        severity = severity or s.CODES[code]
        self.findings.append(Finding(code, severity, section, part.line, message, witness, in_order(behind), file))

    def doubt(self, code: str, section: str | None) -> None:
        if not self.waives(code, section):
            self._doubts.setdefault(code, []).append(section or "the header")

    @property
    def caveats(self) -> list[Caveat]:
        caveats = []
        for code, places in self._doubts.items():
            what = "shortening the play shown" if code == "witness" else "proving or ruling out this fault"
            caveats.append(Caveat(code, f"the search gave up before {what}, at {listed(in_order(set(places)))}"))
        return caveats


def on_roll_alone(choice: s.Choice) -> bool:
    leaves = {node for node in e.walk(choice.condition or e.TRUE) if not isinstance(node, e.Op | e.Number | e.Param)}
    return leaves == {e.Word("roll")}


def place_of(step: Step) -> Place:
    """The section or scene whose choices are offered at this step, or are all closed."""
    assert isinstance(step.source, Place)
    return step.source


def rolled_choices(book: Book, step: Step) -> dict[int, tuple[str, str]]:
    """The ways of a decision that depend on the roll alone, with the section and the scene to which each leads."""
    choices = enumerate(place_of(step).choices)
    return {i: (target_of(book, step.section or "", own), own.scene) for i, own in choices if on_roll_alone(own)}


def _overlap_conditions(program: Program) -> Iterator[tuple[int, e.Expr]]:
    """That the roll opens the way to two places. They are counted, for a long table has too many pairs."""
    for index, step in enumerate(program.steps):
        if isinstance(step, Decide) and step.kind == "choice":
            ways: dict[tuple[str, str], list[e.Expr]] = {}
            for place, target in rolled_choices(program.book, step).items():
                ways.setdefault(target, []).append(step.options[place].guard)
            if len(ways) > 1:
                opens = [e.apply("or", *guards) for guards in ways.values()]
                yield index, e.apply("and", *opens) if len(opens) == 2 else e.apply("+", *opens) >= 2
