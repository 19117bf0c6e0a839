"""What is on the map but in no play. One cause gives one finding, with all that follows from it listed under it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gamebook.analyses.check.context import CheckContext
from gamebook.analyses.check.lines import check_says, missed_scenes, missed_stretches, scenes_behind, stretch_message
from gamebook.analyses.check.reasons import Reasons, meant_by, rests_on_dice
from gamebook.analyses.common import shape
from gamebook.graph import links
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Section, flag_uses, header_of, own_parts, target_of
from gamebook.model.names import in_order
from gamebook.model.wording import listed
from gamebook.support.errors import line_name


@dataclass(eq=False)
class _Gate:
    """A guarded part that plays come to, and none gets through. `lacks` is what no play gains."""

    section: str | None
    part: s.Guarded
    lacks: list[str]
    behind: list[str] = field(default_factory=list)


def check_impossible(context: CheckContext) -> None:
    _Impossible(context).report()


def check_winnable(context: CheckContext) -> None:
    graph, coverage = context.graph, context.coverage
    wins = shape.winning_sections(graph)
    ends = [*context.program.stops("win"), *context.program.stops("unmapped")]
    if not wins or coverage.happens(ends):
        return
    if coverage.happens(ends) is None:
        context.doubt("unwinnable", wins[0])
        return
    causes = [f for f in context.findings if f.section in wins or not set(wins).isdisjoint(f.behind)]
    message = "no play wins"
    if shape.reachable(graph).isdisjoint(wins):
        message += f": no path from the start leads to {listed(wins, 'or')}"
    elif causes := [finding for finding in causes if finding.code.startswith(("impossible", "never-gained"))]:
        cause = causes[0]
        place = line_name(cause.line) if cause.line and not cause.file else f"section {cause.section}"
        message += f"; see {place}: {cause.message}"
    elif entered := [id for id in wins if context.is_entered(id)]:
        message += f": plays enter {listed(entered)}, but none gets as far as the win there"
    context.report("unwinnable", wins[0], graph.nodes[wins[0]]["line"], message)


class _Impossible:
    def __init__(self, context: CheckContext) -> None:
        self.context, self.book, self.reasons = context, context.book, Reasons(context)
        self.gained, self.tested = flag_uses(self.book)
        self.on_map = on_map = shape.reachable(context.graph)
        self.unclaimed = {own: None for own in context.graph if own in on_map and context.is_entered(own) is False}
        for own in on_map:
            if context.is_entered(own) is None:
                context.doubt("impossible-section", own)
        # The flags of which every source lies where no play goes.
        self.lost = set(self.tested) - set(self._gained_in_play())
        gates = list(self._gates(None, header_of(self.book)))
        for section in self.book.sections.values():
            for place in section.places:
                if context.is_reached(place):
                    gates += self._gates(section.id, own_parts(place))
        # A part of a define is one gate, however many sections use it.
        first = {id(gate.part): gate for gate in reversed(gates)}
        self.gates = [gate for gate in gates if first[id(gate.part)] is gate and context.never_happens(gate.part)]
        self.closed = set(first)

    def report(self) -> None:
        if self.context.is_in_progress:
            for gate in [gate for gate in self.gates if rests_on_dice(gate.part.condition)]:
                self._report_gate(gate)
            return
        self._report_lines()
        for flag in self.tested:
            if flag not in self.gained and flag not in self.book.unseen:
                self._report_never_gained(flag)
        self._blame_unreachable()
        # First the gates that follow from no other; what is left then waits on itself, such as a key behind its door.
        for gate in [gate for gate in self.gates if not gate.lacks]:
            self._report_gate(gate)
        gated = self._spread([target for gate in self.gates for target in self._targets(gate)], claim=False)
        while ungated := [id for id in self.unclaimed if id not in gated]:
            self._report_section(ungated)
        while self.gates:
            self._report_gate(next(filter(self._hides_its_key, self.gates), self.gates[0]))

    def _report_lines(self) -> None:
        for section, scene in missed_scenes(self.context, self.closed):
            behind = self._spread(self._links_within(section, own_parts(scene)))
            message = f"no play gets to this part of {section.id}"
            self.context.report("impossible-line", section.id, scene, message, behind=behind)
        told = set(self.closed)
        for section, run in missed_stretches(self.context, self.closed):
            behind = self._spread(self._links_within(section, run))
            message = stretch_message(self.context, section, run)
            self.context.report("impossible-line", section.id, run[0], message, behind=behind)
            told.update(map(id, s.nested(run)))
        check_says(self.context, told)

    def _blame_unreachable(self) -> None:
        """What waits on a flag that is given off the map is listed under the section that nothing leads to."""
        for finding in self.context.findings:
            if finding.code == "unreachable":
                waiting = self._follow_ups({finding.section or "", *finding.behind})
                finding.behind[:] = in_order([*finding.behind, *waiting])
        self._follow_ups(self.book.sections.keys() - self.on_map)

    def _report_never_gained(self, flag: str) -> None:
        places = self.tested[flag]
        section, part = next(
            (place for place in places if not self.context.waives("never-gained", place[0])), places[0]
        )
        where = listed(dict.fromkeys(section or "the header" for section, _ in places))
        unused = sorted(self.gained.keys() - self.tested.keys())
        meant = meant_by(self.book, flag, unused) or meant_by(self.book, flag, self.gained)
        message = f"{flag} is asked for at {where}, but nothing gives it" + (
            f"; did you mean {meant}?" if meant else ""
        )
        behind = self._follow_ups(set(), {flag})
        if remark := next((own for own in self.book.remarks if own.flag == flag), None):
            self.context.report(remark.code, remark.section or section, remark, remark.message, behind=behind)
        else:
            self.context.report("never-gained", section, part, message, behind=behind)

    def _report_gate(self, gate: _Gate) -> None:
        part, here = gate.part, f" at {gate.section}" if gate.section else ""
        copies = [own for own in self.gates if self.context.piece(own.part) == self.context.piece(part)]
        if not copies:
            return
        self.gates = [own for own in self.gates if own not in copies]
        behind = [id for own in copies for id in self._claim(own)]
        reason = self.reasons.why(gate.section, part, behind)
        behind += self._follow_ups(set(behind), set().union(*map(self._given_within, copies)))
        if isinstance(part, s.Choice):
            target = target_of(self.book, gate.section or "", part)
            code, subject = "impossible-choice", f"the choice from {gate.section} to {target}"
            if part.scene:
                subject = f'"{part.label}"{here}' if part.label else f"this choice{here}"
        elif isinstance(part, s.Clause):
            code, subject = "impossible-condition", f"the escape{here}"
        else:
            code, subject = (
                "impossible-condition",
                f"this if{here}" if isinstance(part, s.If) else f'"{part.label}"{here}',
            )
        self.context.report(code, gate.section, part, f"{subject} {reason}", behind=behind)

    def _report_section(self, ids: list[str]) -> None:
        graph = self.context.graph
        sources = {id: [p for p in graph.pred[id] if self.context.is_entered(p) is not False] for id in ids}
        first = next((id for id in ids if sources[id] or id == self.book.start), ids[0])
        cause = f"every play at {listed(sources[first])} stops or turns away before it can"
        behind = self._spread([first])[1:]
        behind += self._follow_ups({first, *behind})
        message = f"no play enters {first}: {cause if sources[first] else 'the hero dies in the set-up'}"
        self.context.report("impossible-section", first, graph.nodes[first]["line"], message, behind=behind)

    def _follow_ups(self, sections: set[str], flags: set[str] | None = None) -> list[str]:
        """Folds away the gates that want these flags, or what lies in these sections. Returns what is behind them."""
        behind: list[str] = []
        flags = set(flags or ())
        while True:
            flags |= {flag for flag in self.lost if any(place in sections for place, _ in self.gained.get(flag, ()))}
            following = [gate for gate in self.gates if not flags.isdisjoint(gate.lacks)]
            if not following:
                return behind
            for gate in following:
                self.gates.remove(gate)
                behind += self._claim(gate)
                flags |= self._given_within(gate)
            sections = set(behind)

    def _given_within(self, gate: _Gate) -> set[str]:
        return {flag for part in s.nested(gate.part.effects) for flag in s.gained_by(part)} & self.lost

    def _hides_its_key(self, gate: _Gate) -> bool:
        if not gate.lacks:
            return False
        behind = self._spread(self._targets(gate), claim=False)
        return any(place in behind for flag in gate.lacks for place, _ in self.gained.get(flag, ()))

    def _claim(self, gate: _Gate) -> list[str]:
        return self._spread(self._targets(gate))

    def _targets(self, gate: _Gate) -> list[str]:
        return self._links_within(self.book.sections[gate.section or self.book.start], [gate.part])

    def _links_within(self, section: Section, parts: Sequence[s.AnyPart]) -> list[str]:
        behind = [part for scene in scenes_behind(self.context, section, parts).values() for part in own_parts(scene)]
        inside = set(map(id, s.nested([*parts, *behind])))
        return [
            link.target
            for link in links(self.book, section)
            if id(link.part) in inside or (isinstance(link.part, s.Fight) and id(link.part.flight) in inside)
        ]

    def _spread(self, firsts: list[str], claim: bool = True) -> list[str]:
        """These sections and those that they lead to, as far as no play enters them and no finding has them."""
        found = dict.fromkeys(id for id in firsts if id in self.unclaimed)
        pending = list(found)
        while pending:
            for target in self.context.graph[pending.pop()]:
                if target in self.unclaimed and target not in found:
                    found[target] = None
                    pending.append(target)
        for id in found if claim else ():
            del self.unclaimed[id]
        return list(found)

    def _gates(self, section: str | None, parts: tuple[s.AnyPart, ...]) -> Iterator[_Gate]:
        context = self.context
        for part in parts:
            if isinstance(part, s.Guarded):
                yield from self._gate(section, part)
            elif isinstance(part, s.Fight) and part.flight and part.flight.condition and context.happens(part):
                yield from self._gate(section, part.flight)
            for branch, _ in s.branches(part):
                if context.happens(branch):
                    yield from self._gates(section, branch.effects)

    def _gate(self, section: str | None, part: s.Guarded) -> Iterator[_Gate]:
        happens = self.context.happens(part)
        if self.context.is_undecided(part):
            self.context.doubt("impossible-choice" if isinstance(part, s.Choice) else "impossible-condition", section)
        elif happens is False and self._is_come_to(section, part):
            yield _Gate(section, part, self._lacks(section, part))

    def _is_come_to(self, section: str | None, part: s.Guarded) -> bool:
        steps = self.context.offered.get(id(part))
        if isinstance(part, s.Choice):
            steps = [*(steps or ()), *self.context.stuck.get(id(self.context.holders[id(part)]), ())]
        return steps is None or self.context.coverage.happens(steps) is not False

    def _lacks(self, section: str | None, part: s.Guarded) -> list[str]:
        """The flags that no play gains, if it is for want of them that the condition is false."""
        condition = part.condition or e.TRUE
        without = e.substitute(
            condition, lambda leaf: e.FALSE if isinstance(leaf, e.Flag) and leaf.name in self.lost else leaf
        )
        if isinstance(part, s.Choice) and part.otherwise and section is not None:
            others = [c.condition for c in self.context.holders[id(part)].choices if c.condition and not c.hidden]
            return [flag for other in others for flag in e.asked_flags(other, wanted=False) if flag in self.lost]
        return (
            [n.name for n in e.walk(condition) if isinstance(n, e.Flag) and n.name in self.lost]
            if without == e.FALSE
            else []
        )

    def _gained_in_play(self) -> Iterator[str]:
        def within(parts: tuple[s.AnyPart, ...]) -> Iterator[str]:
            for part in parts:
                yield from s.gained_by(part)
                for branch, _ in s.branches(part):
                    if self.context.happens(branch) is not False:
                        yield from within(branch.effects)

        yield from within(header_of(self.book))
        for section in self.book.sections.values():
            for place in section.places:
                if self.context.is_reached(place) is not False:
                    yield from within(own_parts(place))
