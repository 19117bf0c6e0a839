"""A section's fights, test of luck, choices and ending. What is not plain enough to be a rule is only marked."""

import re
from itertools import pairwise

from gamebook.formats.draft import DraftSection
from gamebook.formats.manuscript import wording as w
from gamebook.formats.manuscript.boxes import tick_box
from gamebook.formats.manuscript.conditions import LinkConditions
from gamebook.formats.manuscript.endings import IN_DOUBT, outcome_of, outright
from gamebook.formats.manuscript.passages import ManuscriptPassage, shortened
from gamebook.formats.manuscript.phrases import Mention
from gamebook.formats.manuscript.scores import sure_changes
from gamebook.formats.manuscript.stat_blocks import StatBlock
from gamebook.formats.manuscript.things import GAIN_OR_LOSS
from gamebook.model import expressions as e
from gamebook.model import statements as s

_SPEECH = re.compile(r"“[^“”]*”|\"[^\"]*\"|«[^«»]*»|(?<!\w)[‘'](?:[^‘’']|['’](?=\w)){1,600}['’]")


class Mechanics:
    def __init__(self, passage: ManuscriptPassage, blocks: list[StatBlock], rules: str, id: str) -> None:
        self.passage, self.rules = passage, rules
        self.statements: list[tuple[int, s.AnyStatement]] = []
        self.guards: dict[Mention, e.Word] = {}
        self.foes = [block for block in blocks if block.name and block.rules == rules]
        self.conditions = LinkConditions(passage)
        self.jumps = False
        self.box, self.ticked = None if blocks else tick_box(passage), e.Flag(f"box {id}")
        # The text without what people say; the words that become rules are then blanked too.
        self.unread = list(_SPEECH.sub(lambda found: " " * len(found[0]), passage.text))
        for block in blocks:
            self._understood(block.start, block.end)
            if not block.name or block.rules != rules:
                passage.leave(block.start, "these stats were not read as a fight")

    def write(self, section: DraftSection) -> None:
        passage = self.passage
        self._scores()
        choices = self._fights()
        self._luck()
        if self.foes and len(choices) > 1 and not self.guards:
            for link in choices:
                if not w.VICTORY.search(passage.sentence_at(link.start).text):
                    passage.leave(link.start, "this link may cut the fight short, but was read as following it")
        self._leftovers()
        self._avoid(passage.links[: len(passage.links) - len(choices)])
        outcome = "" if passage.links else passage.ending or self._ending()
        if passage.ending and passage.links:
            passage.leave(0, "this section is marked as an ending, but has links")
        for place, statement in sorted(self.statements, key=lambda placed: placed[0]):
            section.add(statement, line=passage.line_at(place))
        for place, note in sorted(passage.todos.items()):
            section.todo(note, passage.line_at(place))
        for aside, line in passage.asides:
            if re.search("[0-9]", aside.text) or w.STAT.search(aside.text) or w.CONDITION.search(aside.text):
                section.todo(f"{aside.kind} was left out: “{shortened(' '.join(aside.text.split()))}”", line)
        self._offer(choices, section)
        if outcome:
            section.ending = s.Ending(outcome)
        elif not passage.links and not self.jumps:
            section.todo(s.UNEXPLAINED_ENDING)

    def _offer(self, choices: list[Mention], section: DraftSection) -> None:
        guards: dict[Mention, e.Expr] = {**self.conditions.needs, **self.conditions.found, **self.guards}
        rest = None if self.guards or self.box else self.conditions.otherwise(choices)
        if self.box:
            guards = {link: ~self.ticked & guards.get(link, e.TRUE) for link in choices} | {self.box.again: self.ticked}
        # A section that names a place twice offers one way there.
        ways = {(link.target, guards.get(link)): link for link in reversed(choices)}
        for (target, guard), link in sorted(ways.items(), key=lambda way: way[1]):
            label, line = self.passage.label(link), self.passage.line_at(link.end - 1)
            ticks = (s.Gain((self.ticked.name,)),) if self.box and link in self.box.ticking else ()
            condition = None if link == rest else guard
            section.choices.append(s.Choice(target, label, condition, link == rest, ticks, line=line))

    def _understood(self, start: int, end: int) -> None:
        self.unread[start:end] = " " * (end - start)

    def _scores(self) -> None:
        before = min([len(self.unread), *(foe.start for foe in self.foes)])
        for start, end, statements in sure_changes(self.passage, "".join(self.unread), before, self.rules):
            self.statements += [(start, statement) for statement in statements]
            self._understood(start, end)

    def _fights(self) -> list[Mention]:
        """Returns the links to choose from afterwards. One that comes first is a way to avoid the fight."""
        passage = self.passage
        if not self.foes:
            return passage.links
        self.statements += [(foe.start, foe.fight) for foe in self.foes]
        if len(self.foes) > 1 and not w.IN_TURN.search(passage.text):
            passage.todos[self.foes[0].start] = "these foes were read as fought one at a time; the text does not say so"
        last = self.foes[-1].end
        after = passage.links_in(last, len(passage.text))
        for won in w.VICTORY.finditer(passage.text, last):
            if len(after) == 1:
                self._understood(*won.span())
        for link in [] if after else passage.links:
            passage.leave(link.start, "this link comes before the fight, but was read as following it")
        return after or passage.links

    def _avoid(self, links: list[Mention]) -> None:
        for link in links:
            condition, leaving = self.conditions.found.get(link), (s.Goto(link.target),)
            if condition and not w.WILLING.search(self.passage.sentence_at(link.start).text):
                self.statements.append((link.start, s.If(condition, leaving)))
            else:
                label = self.passage.label(link) or "Avoid the fight"
                needs = condition or self.conditions.needs.get(link)
                self.statements.append((link.start, s.May(label, needs, leaving)))

    def _luck(self) -> None:
        passage = self.passage
        tests = list(w.LUCK_TEST.finditer(passage.text))
        if not tests:
            return
        test = tests[0]
        sentence = passage.sentence_at(test.start())
        results = sorted(
            (found.span(), word)
            for word, pattern in (("lucky", w.LUCKY), ("unlucky", w.UNLUCKY), ("", w.OTHERWISE))
            for found in pattern.finditer(passage.text, test.end())
        )
        order = passage.text[sentence.start : min([sentence.end, *(start for (start, _), _ in results)])]
        optional = w.NOT_JUST_ONCE.search(order) or passage.links_in(0, test.start())
        if len(tests) > 1 or optional or self.rules != "fighting-fantasy":
            passage.leave(test.start(), "this test of luck was not made a rule")
            return
        self.statements.append((test.start(), s.Test(e.Count("luck"))))
        self._understood(*test.span())
        if not self._guard(results) and not (results and len(passage.links_in(test.end(), len(passage.text))) > 1):
            passage.leave(test.start(), "what follows from this test of luck was not read")

    def _guard(self, results: list[tuple[tuple[int, int], str]]) -> bool:
        """Only where each of the two results has one link, or is a death, and nothing else leads on."""
        passage = self.passage
        if len(results) != 2 or results[0][1] in ("", results[1][1]) or passage.links_in(0, results[0][0][0]):
            return False
        if not passage.links or (self.foes and self.foes[-1].start > results[0][0][0]):
            return False
        words = ("lucky", "unlucky") if results[0][1] == "lucky" else ("unlucky", "lucky")
        bounds = pairwise([*(span for span, _ in results), (len(passage.text), 0)])
        guards: dict[Mention, e.Word] = {}
        deaths = []
        for word, ((_, start), (end, _)) in zip(words, bounds, strict=True):
            links, text = passage.links_in(start, end), passage.text[start:end]
            last = max(start, passage.sentence_at(start + len(text.rstrip()) - 1).start)
            if len(links) == 1 and not w.DEATH.search(text):
                guards[links[0]] = e.Word(word)
            elif not links and outright(w.DEATH, passage.text[last:end]) and not w.IF.search(text):
                deaths.append((last, end, word))
            else:
                return False
        self.guards = guards
        for start, end, word in deaths:
            self.statements.append((start, s.If(e.Word(word), (s.Ending("death"),))))
            self._understood(start, end)
        for span, _ in results:
            self._understood(*span)
        return True

    def _leftovers(self) -> None:
        passage = self.passage
        for sentence in passage.sentences:
            start, end, whole = sentence
            # Stray quotation marks must not hide the condition on a link.
            links = passage.links_in(start, end)
            text = "".join(self.unread[start:end])
            if self.box and sentence in self.box.sentences:
                continue
            if links and not text[links[0].end - start - 1].strip():
                text = whole
            changes = w.SCORE.search(text) and (w.CHANGE.search(text) or re.search(r"[-+−]\s?\d", text))
            throws = (w.DICE.search(text) or w.OTHER_TEST.search(text)) and not changes
            decides = throws and self.conditions.throw(sentence) and not self.foes
            self.conditions.read(sentence, text)
            is_loose = self.conditions.is_loose(sentence, text, bool(self.foes))
            if w.HIDDEN_JUMP.search(text):
                self.jumps = True
                passage.leave(start, "a section number to work out or remember was not followed")
            elif w.UNFINISHED_LINK.search(text):
                self.jumps = True
                passage.leave(start, "this link has no number in figures")
            elif w.DICE.search(text) and not decides:
                passage.leave(start, "this roll of the dice was not made a rule")
            elif changes:
                passage.leave(start, "this change to a score was not made a rule")
            elif w.OTHER_TEST.search(text) and not decides:
                passage.leave(start, "this test was not made a rule")
            elif is_loose:
                passage.leave(start, "what follows from this condition was not read")
            elif w.SHEET.search(text) and not (links and w.CONDITION.search(text) and not w.CHANGE.search(text)):
                passage.leave(start, "this change to the hero's sheet was not made a rule")
            elif self.foes and end > self.foes[0].start and w.FIGHT_RULE.search(text):
                passage.leave(start, "this rule of the fight was not read")
            elif passage.links and w.DEATH.search(text) and (w.IF.search(text) or not w.HEDGE.search(text)):
                passage.leave(start, "this may be a death, but the section was read as going on")
            elif passage.links and GAIN_OR_LOSS.search(text) and not (links and w.CONDITION.search(text)):
                passage.leave(start, "this gain or loss was not made a rule")

    def _ending(self) -> str:
        if self.jumps or self.foes:
            return ""
        said = ["".join(self.unread[start:end]).strip() for start, end, _ in self.passage.sentences]
        outcome = outcome_of([text for text in said if text])
        if outcome != IN_DOUBT:
            return outcome
        self.passage.leave(len(self.passage.text), "this ending reads as both a win and a death")
        return "end"
