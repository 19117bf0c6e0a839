"""The text of the model: its constants, formulas, one module and its labels."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from gamebook.analyses.common.caveats import book_caveats
from gamebook.analyses.common.result import Caveat
from gamebook.engine.static.dataflow import Dataflow
from gamebook.model import expressions as e
from gamebook.model.book import Book
from gamebook.model.statements import Fight, Written
from gamebook.render.prism.commands import Command, Composer, Run, Variable
from gamebook.render.prism.contests import ContestOdds
from gamebook.render.prism.names import Names, comment, display_name
from gamebook.render.prism.notation import Notation
from gamebook.render.prism.ranges import find_ranges
from gamebook.rules.lowering import lower
from gamebook.rules.steps import OUTCOMES, Stop
from gamebook.support.errors import line_name

_LABELS = [outcome for outcome in OUTCOMES if outcome != "endless"]
_ENDINGS = [*_LABELS, "fault"]


def to_prism(book: Book) -> tuple[str, list[Caveat]]:
    """The model's text, and caveats for where it says less than the book."""
    model = _Model(book)
    return "\n".join(model.lines()) + "\n", [*book_caveats(book), *model.faults()]


class _Model:
    def __init__(self, book: Book) -> None:
        self.book, self.flow = book, Dataflow(lower(book))
        self.steps, ranges = self.flow.program.steps, find_ranges(self.flow)
        composer = Composer(self.flow, ranges)
        self.counters, self.places = ranges.counters, composer.places()
        sections = {section: number for number, section in enumerate([None, *book.sections])}
        rank = {step: -number for number, step in enumerate(self.flow.order)}
        ordered = sorted(self.places, key=lambda place: (sections[self._section(place)], rank[place]))
        self.numbers = {place: number for number, place in enumerate(ordered)}
        used = 0
        for place in self.places:
            used |= self.flow.live[place]
        kept = {variable: bit for variable, bit in composer.bits.items() if used & bit}
        self.constants = [v for v in kept if isinstance(v, e.Count) and self.counters[v.name].is_fixed]
        self.variables = {variable: bit for variable, bit in kept.items() if variable not in self.constants}
        names = Names()
        self.module, self.at = names.fresh("reader"), names.fresh("at")
        self.endings = {outcome: names.fresh(outcome.upper()) for outcome in _ENDINGS}
        self.identifiers: dict[e.Expr, str] = {variable: names.fresh(display_name(variable.name)) for variable in kept}
        self.notation = Notation(names, self.identifiers, self.counters)

    def lines(self) -> Iterator[str]:
        module = list(self._module())  # first, for it gathers the formulas
        yield comment(f"{self.book.title or 'A gamebook'}, as a Markov decision process.")
        yield comment('The best reader\'s chance of winning is Pmax=? [F "win"].')
        yield from ("", "mdp", "")
        for number, name in enumerate(self.endings.values(), len(self.places)):
            yield f"const int {name} = {number};"
        for constant in self.constants:
            yield f"const int {self.identifiers[constant]} = {self._idle(constant)};{self._remark(constant)}"
        yield ""
        if self.notation.formulas:
            yield from (*(f"formula {name} = {text};" for text, name in self.notation.formulas.items()), "")
        yield from (f"module {self.module}", *(f"  {line}".rstrip() for line in module), "endmodule", "")
        # By number, for Storm's symbolic engines cannot read a constant in a label.
        for number, outcome in enumerate(_ENDINGS, len(self.places)):
            yield f'label "{outcome}" = {self.at}={number};'
        yield f'label "over" = {self.at}>={len(self.places)};'

    def faults(self) -> list[Caveat]:
        ends = {run.step for commands in self.places.values() for command in commands for _, run in command.results}
        stops = [step for end in sorted(ends) if isinstance(step := self.steps[end], Stop) and step.outcome == "fault"]
        faults = {(at.line, _line(at), stop.label) for stop in stops for at in [stop.source or Written()]}
        why = 'if a play can fail at {} ({}), it ends there with the label "fault"'
        return [Caveat("fault", why.format(place, label)) for _, place, label in sorted(faults)]

    def _module(self) -> Iterator[str]:
        first, last = self._place(self.flow.program.start), self.endings[_ENDINGS[-1]]
        yield f"{self.at} : [0..{last}] init {first}; {comment('where the reader is')}"
        for variable in self.variables:
            kind = "bool"
            if isinstance(variable, e.Count):
                low, high, scale = self.counters[variable.name]
                kind = f"[{low * scale}..{high * scale}]"
            yield f"{self.identifiers[variable]} : {kind} init {self._idle(variable)};{self._remark(variable)}"
        for place in self.numbers:
            yield from ("", comment(self._heading(place)))
            for command in self.places[place]:
                yield from self._command(place, command)
        yield from ("", comment("The play is over."), f"[] {self.at}>={self.endings[_ENDINGS[0]]} -> true;")

    def _section(self, place: int) -> str | None:
        """The actions before a section count as part of it."""
        entered = [command.opening.entered for command in self.places[place]]
        return next((section for section in entered if section is not None), self.steps[place].section)

    def _heading(self, place: int) -> str:
        step, section = self.steps[place], self._section(place)
        if section is None:
            return "The set-up" if place == self.flow.program.start else "Between sections"
        title = self.book.sections[section].title
        heading = f"Section {section}" + (f', "{title}"' if title else "")
        if isinstance(step.source, Fight):
            heading += ": fighting " + " and ".join(foe.name for foe in step.source.foes)
        return heading + (f" ({_line(step.source)})" if step.source and step.source.line else "")

    def _command(self, place: int, command: Command) -> Iterator[str]:
        guard = " & ".join([f"{self.at}={self.numbers[place]}", *self._conditions(command.opening)])
        remark = f" {comment('; '.join(command.opening.labels))}" if command.opening.labels else ""
        # Totals of the dice that come to the same thing are one result.
        merged: dict[tuple[str, str], list[Fraction | ContestOdds]] = {}
        for chance, run in command.results:
            merged.setdefault((" & ".join(self._conditions(run)), self._update(place, run)), []).append(chance)
        if len(merged) == 1:
            yield f"[] {guard} -> {next(iter(merged))[1]};{remark}"
            return
        yield f"[] {guard} ->{remark}"
        for number, ((condition, update), chances) in enumerate(merged.items(), 1):
            chance_text = f"({condition} ? {self._sum(chances)} : 0)" if condition else self._sum(chances)
            yield f"   {'+' if number > 1 else ' '} {chance_text} : {update}{';' if number == len(merged) else ''}"

    def _sum(self, chances: list[Fraction | ContestOdds]) -> str:
        terms = [self.notation.table(odds.name, odds.cases) for odds in chances if isinstance(odds, ContestOdds)]
        if fixed := sum(chance for chance in chances if isinstance(chance, Fraction)):
            terms.append(str(fixed))
        return terms[0] if len(terms) == 1 else f"({'+'.join(terms)})"

    def _conditions(self, run: Run) -> list[str]:
        return [self.notation.condition(condition, binding=1) for condition in run.conditions]

    def _update(self, place: int, run: Run) -> str:
        """A run's PRISM update. Dead variables are reset, so that equivalent states are one."""
        before, after = self.flow.live[place], self.flow.live[run.step]
        changes = {} if run.step == place else {self.at: self._place(run.step)}
        for variable, bit in self.variables.items():
            if after & bit and run.values.get(variable, variable) != variable:
                changes[self.identifiers[variable]] = self.notation.value(variable, run.values[variable])
            elif before & bit and not after & bit:
                changes[self.identifiers[variable]] = self._idle(variable)
        return " & ".join(f"({name}'={value})" for name, value in changes.items()) or "true"

    def _place(self, index: int) -> str:
        step = self.steps[index]
        return self.endings[step.outcome] if isinstance(step, Stop) else str(self.numbers[index])

    def _idle(self, variable: Variable) -> str:
        """A variable's value at the start, and wherever it is dead."""
        if isinstance(variable, e.Flag):
            return "false"
        low, high, scale = self.counters[variable.name]
        return str(0 if low <= 0 <= high else low * scale)

    def _remark(self, variable: Variable) -> str:
        name, scale = (
            display_name(variable.name),
            self.counters[variable.name].scale if isinstance(variable, e.Count) else 1,
        )
        if scale > 1:
            return " " + comment(f"{name}, times {scale}")
        return "" if self.identifiers[variable] == name.replace(" ", "_") else " " + comment(name)


def _line(part: Written) -> str:
    return line_name(part.line) + f" of {Path(part.origin).name!r}" * bool(part.origin)
