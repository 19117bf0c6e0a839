"""`check` against brute force, on seeded random books: every finding, every absence of one, and every witness."""

import os
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import count

import pytest

import gamebook
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import all_parts, own_parts
from tests.naive import FLAVOURS, TooBig, maps, random_book
from tests.naive.faulty import faulty_book
from tests.naive.findings import THROWS, Plays, first_tests, given, read_by

SEEDS = int(os.environ.get("CHECK_SEEDS", "12"))
BOOKS = [f"{flavour} {seed}" for flavour in FLAVOURS for seed in range(SEEDS)]
BOOKS += [f"faulty {seed}" for seed in range(10 * SEEDS)]
BOOKS += ["open-world 158"]  # a lone door that eats its key, far from the start


class Case:
    def __init__(self, name):
        flavour, seed = name.split()
        for attempt in (f"{seed}.{number}" for number in count()):
            self.text = faulty_book(attempt) if flavour == "faulty" else random_book(attempt, flavour)
            self.book = gamebook.parse(self.text)
            with suppress(TooBig):
                self.plays = Plays(self.book)
                break
        self.result = gamebook.check(self.book)
        unwritten = any(self.plays.broken_links()) or self.without_exit()
        # In a map in progress, what is still to be written may put things right.
        self.may_be_quiet = self.book.partial and bool(unwritten)
        self.is_quiet = self.book.partial and bool(self.plays.nodes("stop", "unmapped"))

    @property
    def is_beyond_proof(self):
        is_spent = any(f"{name} -=" in self.text for name in self.plays.farmed())
        return is_spent and any(caveat.key in s.CODES for caveat in self.result.caveats)

    def found(self, *codes):
        return [finding for finding in self.result.findings if finding.code in codes]

    def without_exit(self):
        def is_exit(part):
            return isinstance(part, s.Choice | s.Jump) or (isinstance(part, s.Fight) and part.escape)

        return [place for place in self.places if not any(map(is_exit, s.nested(own_parts(place))))]

    @property
    def places(self):
        return [place for section in self.book.sections.values() for place in section.places]

    def place_at(self, line):
        return max((place for place in self.places if place.line <= line), key=lambda place: place.line)

    def check_witness(self, finding, nodes):
        """A play that enters just these sections gets to one of the nodes, and none does so sooner."""
        if not nodes:
            assert finding.witness is None, finding
        else:
            assert len(finding.witness) == self.plays.shortest(nodes), finding
            assert self.plays.replay(finding.witness) & nodes, finding


case_of = cache(Case)


def test_the_samples_hold_every_code():
    counts = Counter(finding.code for name in BOOKS for finding in case_of(name).result.findings)
    assert set(s.CODES) - set(counts) == {
        "unexplained-ending",
        "stale-overlay",
        "fixed-bonus",
        "malformed",
        "misspelt-name",
    }
    assert min(counts[code] for code in ("stuck", "dice-gap", "endless-loop", "farming", "dice-overlap")) >= 5


def exact_and_well_formed(case):
    assert all(caveat.key not in s.CODES for caveat in case.result.caveats)
    for finding in case.result.findings:
        assert finding.severity == s.CODES[finding.code] or (not finding.proved and finding.severity == "warning")
        assert finding.proved or case.found("todo")
        assert 0 < finding.line <= case.text.count("\n"), finding
        assert finding.witness is None or case.plays.replay(finding.witness), finding


def broken_links(case):
    expected = {} if case.book.partial else {part.line: nodes for _, part, nodes in case.plays.broken_links()}
    assert sorted(finding.line for finding in case.found("broken-link")) == sorted(expected)
    for finding in case.found("broken-link"):
        case.check_witness(finding, expected[finding.line])


def dead_ends(case):
    plays, bare = case.plays, {place.line for place in case.without_exit()}
    stuck = {place.line for place in case.places if plays.within(place, "stop", "stuck")}
    assert sorted(f.line for f in case.found("no-exit")) == sorted(() if case.book.partial else bare)
    assert sorted(case.place_at(f.line).line for f in case.found("stuck", "dice-gap")) == sorted(stuck - bare)
    for finding in case.found("no-exit", "stuck", "dice-gap"):
        place = case.place_at(finding.line)
        case.check_witness(finding, plays.within(place, "stop", "stuck"))
        assert finding.code == "no-exit" or finding.code in plays.stuck_codes(place), finding


def unwinnable(case):
    hopeless = not case.plays.nodes("stop", "win") and not case.plays.nodes("stop", "unmapped")
    assert len(case.found("unwinnable")) == (bool(maps.winning(case.book)) and hopeless)


def endless_loops(case):
    plays, findings = case.plays, case.found("endless-loop")
    trapped, traps, shown = plays.trapped(), plays.traps(), set()
    for finding in findings:
        entries = {number for number in trapped if plays.game[number].sheet.section == finding.witness[-1]}
        assert entries, finding
        if case.book.sections[finding.section].scenes:  # only some of its scenes may be on this loop
            assert plays.replay(finding.witness) & entries, finding
        else:
            case.check_witness(finding, entries)
        shown |= {plays.game[number].sheet.section for number in plays.after(entries) & trapped}
    circles = {frozenset(plays.game[number].sheet.section for number in trap) for trap in traps}
    loops = maps.loops(case.book) | {frozenset([id]) for id, own in case.book.sections.items() if own.scenes}
    assert all(any(circle <= loop and loop & shown for loop in loops) for circle in circles)
    assert len(findings) <= len(circles) + sum(len(own.scenes) for own in case.book.sections.values())


def unreachable_sections(case):
    lost = case.book.sections.keys() - case.plays.on_the_map()
    listed = {id for finding in case.found("unreachable") for id in (finding.section, *finding.behind)}
    listed -= case.plays.on_the_map()
    assert listed == lost or (case.may_be_quiet and not listed)
    for finding in case.found("unreachable"):
        assert set(finding.behind) & lost <= maps.distances(case.book, finding.section).keys()
        others = [other for other in case.found("unreachable") if other is not finding]
        assert not any(finding.section in maps.distances(case.book, other.section) for other in others)


def impossible_sections(case):
    missed = case.plays.on_the_map() - case.plays.entered
    listed = [id for finding in case.result.findings for id in finding.behind]
    listed += [finding.section for finding in case.found("impossible-section")]
    assert len(listed) == len(set(listed))
    listed = set(listed) - (case.book.sections.keys() - case.plays.on_the_map())
    assert listed <= missed if case.may_be_quiet else listed == missed


def impossible_lines(case):
    plays, entered = case.plays, [case.book.sections[id] for id in case.plays.entered]
    missed = {scene.line for section in entered for scene in section.scenes if not plays.at("scene", scene)}
    says = [part for section in entered for part in section.parts() if isinstance(part, s.Say)]
    missed |= {say.line for say in says if not plays.at("reach", say)}
    told = {f.line for f in case.found("impossible-line")}
    assert told <= missed
    assert not missed or case.may_be_quiet or case.found(*(code for code in s.CODES if s.CODES[code] != "note"))


def impossible_parts(case):
    plays = case.plays
    unused = {part.line: (section, part, asked) for section, part, asked in reversed([*plays.unused_parts()])}
    actions = {action.line for action in case.book.actions if not plays.at("body", action)}
    findings = {finding.line: finding for finding in case.found("impossible-choice", "impossible-condition")}
    for line in findings.keys() - actions:
        assert line in unused, findings[line]
        section, part, _ = unused[line]
        assert section is None or section in plays.entered, findings[line]
        assert (findings[line].code == "impossible-choice") == isinstance(part, s.Choice)
        if isinstance(part.condition, e.Flag):
            assert part.condition.name in given(case.book), "never-gained has said so already"
        if case.is_quiet:
            deciding = plays.place_of(part).choices if getattr(part, "otherwise", False) else [part]
            assert any(e.Word(word) in read_by(one) for one in deciding for word in THROWS), findings[line]
    if not case.may_be_quiet:
        for line, (section, part, asked) in unused.items():
            if asked and line not in findings:
                assert plays.knock_on(section, part), f"line {line} is not reported"
                assert case.found(*(code for code in s.CODES if s.CODES[code] != "note"))


def flags(case):
    tests, gifts = first_tests(case.book), given(case.book)
    missing, idle = case.found("never-gained"), case.found("never-used")
    if case.is_quiet or (case.may_be_quiet and not missing and not idle):
        assert missing + idle + case.found("unreachable") == []
        return
    states = [group.flags for group in case.book.groups if group.exclusive and tests.keys() & set(group.flags)]
    unused = gifts.difference(tests, *states)
    assert sorted(finding.line for finding in missing) == sorted(tests[flag] for flag in tests.keys() - gifts)
    assert len(idle) == len(unused)
    for findings, names in ((missing, tests.keys() - gifts), (idle, unused)):
        assert all(any(name in finding.message for finding in findings) for name in names)


def dice_overlaps(case):
    assert {finding.section for finding in case.found("dice-overlap")} == case.plays.overlapping()


def farming(case):
    farmed = case.plays.farmed()
    assert bool(case.found("farming")) == bool(farmed)
    assert all(any(name in finding.message for name in farmed) for finding in case.found("farming"))


def loose_ends(case):
    parts = [part for _, part in all_parts(case.book)]
    bare = [part.line for part in parts if isinstance(part, s.Fight) and not part.has_stats and case.book.rules]
    assert [finding.line for finding in case.found("missing-stats")] == bare
    doubted = {p.line for p in parts if isinstance(p, s.Todo) or any(isinstance(x, e.Unknown) for x in read_by(p))}
    assert {finding.line for finding in case.found("todo")} == doubted


@pytest.fixture(scope="module", params=BOOKS)
def case(request):
    return case_of(request.param)


@pytest.mark.parametrize(
    "agrees_on",
    [
        exact_and_well_formed,
        broken_links,
        dead_ends,
        unwinnable,
        endless_loops,
        unreachable_sections,
        impossible_sections,
        impossible_lines,
        impossible_parts,
        flags,
        dice_overlaps,
        farming,
        loose_ends,
    ],
)
def test_check_agrees_with_brute_force(case, agrees_on):
    print(*(f"{number:3} {line}" for number, line in enumerate(case.text.splitlines(), 1)), sep="\n")
    print(*case.result.findings, *case.result.caveats, sep="\n")
    if case.is_beyond_proof:
        pytest.skip("a counter is both farmed and spent, and the caveats say what is unproved")
    agrees_on(case)
